#include "passes/cache_cost.h"

#include "support/integers.h"

enum {
    UNHIDDEN_DIVISOR = 3, /* this share of the lesser of a stage's work and its traffic is not hidden */
    LEAST_SHARERS = 2     /* one core has too few misses in flight to draw more of the external memory's bandwidth */
};

struct cached_group {
    const struct chain *chain;
    const struct tiling *tiling;
    const struct layout *layout;
    const struct schedule *schedule;
    const struct memory *outer_cache;
    int64_t external_mb_per_s; /* for one core */
    int64_t miss_share;        /* of what one step leaves in the private cache, how much the next finds gone */
};

/* Lines are lost long before a cache is full, since they do not spread evenly over its sets. */
static int64_t miss_share(const struct chip *chip, const struct layout *layout)
{
    const int64_t size = chip->roles[ROLE_INNER] == NO_MEMORY ? 0 : chip->memories[chip->roles[ROLE_INNER]].size;
    int64_t footprint = 0;

    for (int i = 0; i < layout->operand_count; i++)
        footprint += layout->operands[i].bytes;
    return min_i64(max_i64(footprint - size / 2, 0) * SHARE / max_i64(size, 1), SHARE);
}

/* The shares of a whole tile's work that a stage lacks in the last tile along an axis. */
static int64_t stage_shortfall(int extent, int tile, int stage_size, int granule)
{
    const int last = (int)divide_up_i64((int64_t)stage_size * ((extent - 1) % tile + 1), tile);

    granule = max_int(granule, 1);
    return SHARE - (int64_t)round_up(last, granule) * SHARE / round_up(stage_size, granule);
}

/* How many whole tiles a stage's calls amount to, in shares, in the busiest part. */
static int64_t stage_shares(const struct cached_group *group, int index)
{
    const struct layout *layout = group->layout;
    const struct schedule *schedule = group->schedule;
    const struct stage_layout *stage = &layout->stages[index];
    const struct shape shape = group->chain->nodes[group->chain->count - 1].shape;
    const struct tile_shape tile = group->tiling->tile, granule = group->tiling->kernels[index]->granule;
    const int rows = schedule->rolls ? stage->rolled_rows : stage->tile.rows;
    int64_t shares = (int64_t)schedule->pixel_count * SHARE;

    shares -= schedule->pixel_count / layout->row_tiles * stage_shortfall(shape.rows, tile.rows, rows, granule.rows);
    if (schedule->pixel_count == layout->row_tiles * layout->col_tiles)
        shares -= layout->row_tiles * stage_shortfall(shape.cols, tile.cols, stage->tile.cols, granule.cols) * shares /
                  ((int64_t)schedule->pixel_count * SHARE);
    if (index < group->chain->anchor)
        return shares * (schedule->changes[schedule->paces[ALONG_PIXELS]] / schedule->pixel_count);
    if (schedule->filter_count < layout->filter_tiles)
        return shares * schedule->filter_count;
    return times_shares(shares, (int64_t)schedule->filter_count * SHARE -
                                    stage_shortfall(shape.channels, tile.channels, tile.channels, granule.channels));
}

static int64_t stage_calls(const struct cached_group *group, int index)
{
    const int anchor = group->chain->anchor;
    const enum pace pace = index < anchor ? group->schedule->paces[ALONG_PIXELS] : PACE_TILE;

    return group->schedule->changes[index == anchor ? PACE_STEP : pace];
}

static int64_t fetch_cycles(const struct cached_group *group, int64_t bytes, int64_t working_set)
{
    const bool is_cached = working_set <= group->outer_cache->size / 2;

    return bytes * group->chain->chip->clock_mhz /
           (is_cached ? group->outer_cache->mb_per_s : group->external_mb_per_s);
}

/* Weights have left every cache since the last frame, unless they are few. */
static int64_t weight_cycles(const struct cached_group *group, const struct operand *operand)
{
    const struct schedule *schedule = group->schedule;
    const int64_t loads = schedule->changes[schedule->paces[operand->along]];
    const int64_t blocks = (int64_t)(operand->along & ALONG_FILTERS ? schedule->filter_count : 1) *
                           (operand->along & ALONG_DEPTH ? group->layout->depth_tiles : 1);
    const int64_t reloaded =
        operand->bytes * (loads - blocks) +
        times_shares(operand->bytes * (stage_calls(group, operand->stage) - loads), group->miss_share);

    return fetch_cycles(group, operand->bytes * blocks, INT64_MAX) +
           fetch_cycles(group, reloaded, group->layout->blob_bytes);
}

/* A tensor comes from, or goes to, an outer cache at best. A buffer is written and read there when it is lost. */
static int64_t operand_cycles(const struct cached_group *group, const struct operand *operand)
{
    const struct node *node = &group->chain->nodes[operand->stage];
    const int64_t calls = stage_calls(group, operand->stage);
    const int64_t loads = operand->travels ? group->schedule->changes[group->schedule->paces[operand->along]] : 0;
    const struct shape shape = operand->kind == OPERAND_OUT ? node->shape : operand_view(group->chain, operand)->shape;
    const int64_t touches = operand->in_place ? max_i64(calls - loads, 0) : 2 * calls;

    if (operand->kind == OPERAND_WEIGHTS || operand->kind == OPERAND_BIAS)
        return weight_cycles(group, operand);
    if (operand->kind == OPERAND_SCRATCH || operand->kind == OPERAND_INNER)
        return 0; /* the kernel's own estimate has it */
    return fetch_cycles(group, operand->used_bytes * loads, shape_elements(shape) * element_bytes(node->type)) +
           fetch_cycles(group, times_shares(operand->used_bytes * touches, group->miss_share), operand->bytes);
}

struct estimate cached_estimate(const struct chain *chain, const struct tiling *tiling, const struct layout *layout,
                                const struct schedule *schedule, const struct tile_cost *cost)
{
    const struct chip *chip = chain->chip;

    if (tiling->kernels[0]->estimate)
        return tiling->kernels[0]->estimate(chip, chain->graph, chain->nodes, chain->count, tiling);
    const int sharers = max_int(tiling->pixel_parts * tiling->filter_parts, LEAST_SHARERS);
    const struct cached_group group = {chain,
                                       tiling,
                                       layout,
                                       schedule,
                                       &chip->memories[chip->roles[ROLE_TILES]],
                                       max_i64(chip->memories[chip->roles[ROLE_EXTERNAL]].mb_per_s / sharers, 1),
                                       miss_share(chip, layout)};
    const int stripes = schedule->rolls ? divide_up(schedule->pixel_count, layout->row_tiles) : 0;
    struct estimate estimate = {.compute_cycles = schedule->changes[PACE_STEP] * STEP_CYCLES};
    int64_t traffic[MOST_STAGES] = {0}, hidden = 0;

    for (int i = 0; i < layout->operand_count; i++) {
        const struct operand *operand = &layout->operands[i];
        const int64_t cycles = operand_cycles(&group, operand);

        /* A copy into a buffer has no work to hide behind. */
        if (operand->travels && !operand->in_place)
            estimate.compute_cycles +=
                cost->transfers[i].issue_cycles * schedule->changes[schedule->paces[operand->along]];
        else
            traffic[operand->stage] += cycles;
        estimate.transfer_cycles += cycles;
    }
    for (int i = 0; i < chain->count; i++) {
        const int64_t whole = cost->stages[i].whole_cycles, each = stripes ? cost->stages[i].rolled_cycles : whole;
        const int64_t work = times_shares(each, stage_shares(&group, i)) + (whole - each) * stripes;
        const int64_t overlap = min_i64(work, traffic[i]);

        estimate.compute_cycles += work;
        hidden += overlap - overlap / UNHIDDEN_DIVISOR;
    }
    estimate.cycles = estimate.compute_cycles + estimate.transfer_cycles - hidden + chip->barrier_cycles;
    return estimate;
}
