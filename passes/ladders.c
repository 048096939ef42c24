#include "passes/ladders.h"

#include "support/integers.h"

#include <string.h>

static void add_size(struct ladder *ladder, int size)
{
    int at = 0;

    while (at < ladder->count && ladder->sizes[at] < size)
        at++;
    if (at < ladder->count && ladder->sizes[at] == size)
        return;
    memmove(&ladder->sizes[at + 1], &ladder->sizes[at], (size_t)(ladder->count++ - at) * sizeof size);
    ladder->sizes[at] = size;
}

/* Sizes that cut `extent` into 1, 2, 3, 4, then 8, 16, ... nearly equal tiles; a fine ladder adds 6, 12, 24, ... */
static void add_cuts(struct ladder *ladder, int extent, int unit, bool fine)
{
    for (int64_t tiles = 1; tiles < 2 * (int64_t)divide_up(extent, unit); tiles *= 2) {
        add_size(ladder, min_int(extent, round_up((int)divide_up_i64(extent, tiles), unit)));
        if (tiles == 2 || (fine && tiles > 2))
            add_size(ladder, min_int(extent, round_up((int)divide_up_i64(extent, tiles + tiles / 2), unit)));
    }
}

/* The output tile that makes every stage's tile a multiple of its kernel's granule. */
static struct ladder pixel_ladder(const struct chain *chain, const struct tiling *tiling, bool rows)
{
    const struct shape shape = chain->nodes[chain->count - 1].shape;
    const int extent = rows ? shape.rows : shape.cols;
    struct ladder ladder = {0};
    int64_t unit = 1, scale = 1;

    for (int i = chain->count - 1; i >= 0 && scale <= INT32_MAX; i--) {
        const struct tile_shape granule = tiling->kernels[i]->granule;

        unit = max_i64(unit, divide_up_i64(rows ? granule.rows : granule.cols, scale));
        scale *= (rows ? chain->maps[i].rows : chain->maps[i].cols).step;
    }
    add_cuts(&ladder, extent, (int)unit, rows);
    add_size(&ladder, 1);
    if (rows) /* one tile for each core, whatever their number */
        add_size(&ladder, min_int(extent, round_up(divide_up(extent, chain->chip->cores), (int)unit)));
    return ladder;
}

static struct ladder channel_ladder(const struct chain *chain, const struct tiling *tiling)
{
    const int all = chain->nodes[chain->anchor].shape.channels, granule = channel_granule(chain, tiling);
    const int group = chain->maps[chain->anchor].channels.block;
    struct ladder ladder = {0};
    int whole_groups = group;

    while (whole_groups % granule != 0 && whole_groups < all)
        whole_groups += group;
    add_cuts(&ladder, all, whole_groups, true);
    add_cuts(&ladder, group, granule, true);
    return ladder;
}

static struct ladder depth_ladder(const struct chain *chain, const struct tiling *tiling)
{
    const int anchor = chain->anchor;
    struct ladder ladder = {0};

    add_cuts(&ladder, chain->maps[anchor].channels.window, max_int(tiling->kernels[anchor]->granule.depth, 1), false);
    return ladder;
}

void tile_ladders(const struct chain *chain, const struct tiling *tiling, const int pinned[CHOICE_COUNT],
                  struct ladder ladders[TILE_AXES])
{
    ladders[CHOICE_ROWS] = pixel_ladder(chain, tiling, true);
    ladders[CHOICE_COLS] = pixel_ladder(chain, tiling, false);
    ladders[CHOICE_CHANNELS] = channel_ladder(chain, tiling);
    ladders[CHOICE_DEPTH] = depth_ladder(chain, tiling);
    for (int axis = 0; axis < TILE_AXES; axis++)
        if (pinned[axis] != UNPINNED)
            ladders[axis] = (struct ladder){{pinned[axis]}, 1};
}
