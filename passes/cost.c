#include "passes/cost.h"

#include "passes/copy_cost.h"
#include "support/integers.h"

#include <string.h>

/* Padding and kept rows, which the core writes itself. */
static int64_t border_cycles(const struct chain *chain, const struct layout *layout, int stage)
{
    const struct chip *chip = chain->chip;
    const struct operand *src = stage_operand(layout, stage, OPERAND_SRC);
    const struct region_map *map = &chain->maps[stage];
    const struct tile_shape tile = layout->stages[stage].tile;
    const int64_t pixels = (int64_t)axis_map_span(map->rows, tile.rows) * 2 * map->cols.pad / layout->col_tiles +
                           (stage > 0 ? (int64_t)kept_rows(chain, stage) * axis_map_span(map->cols, tile.cols) : 0);
    const int64_t bytes = pixels * src->pixel * element_bytes(src->type);

    /* The memory's rate is for reads and writes together. */
    return chip->dma.present ? cycles_at(chip, 2 * bytes, chip->memories[src->memory].mb_per_s)
                             : bytes / GATHER_BYTES_PER_CYCLE;
}

static void cost_stages(const struct chain *chain, const struct layout *layout, struct tile_cost *cost)
{
    const int64_t depth_shares = (int64_t)layout->depth_tiles * SHARE - cost->shortfall.depth;

    cost->head_cycles = cost->tail_cycles = cost->rolled_head_cycles = cost->rolled_tail_cycles = 0;
    for (int i = 0; i < chain->count; i++) {
        const struct stage_layout *stage = &layout->stages[i];
        const int64_t border = border_cycles(chain, layout, i);
        int64_t whole = stage->needs.cycles + border, rolled = stage->rolled_cycles + border;

        if (i == chain->anchor) {
            whole = times_shares(whole, depth_shares);
            rolled = times_shares(rolled, depth_shares);
        }
        cost->stages[i].whole_cycles = whole;
        cost->stages[i].rolled_cycles = rolled;
        *(i < chain->anchor ? &cost->head_cycles : &cost->tail_cycles) += whole;
        *(i < chain->anchor ? &cost->rolled_head_cycles : &cost->rolled_tail_cycles) += rolled;
    }
}

/* The anchor's kernel is asked, because it works in blocks and has costs that do not shrink. `size` is within `tile`.
 */
static struct kernel_needs edge_needs(const struct chain *chain, const struct tiling *tiling,
                                      const struct stage_layout *anchor, struct tile_shape *tile, int *size, int extent,
                                      int whole)
{
    const int edge = extent % whole, kept = *size;

    if (edge == 0)
        return anchor->needs;
    *size = (int)divide_up_i64((int64_t)kept * edge, whole);
    const struct kernel_needs needs =
        tiling->kernels[chain->anchor]->needs(chain->chip, &chain->nodes[chain->anchor], *tile);
    *size = kept;
    return needs;
}

static int64_t shortfall(const struct stage_layout *anchor, struct kernel_needs edge)
{
    return edge.cycles == anchor->needs.cycles ? 0 : SHARE - edge.cycles * SHARE / max_i64(anchor->needs.cycles, 1);
}

static void cost_edges(const struct chain *chain, const struct tiling *tiling, const struct layout *layout,
                       struct tile_cost *cost)
{
    const struct stage_layout *anchor = &layout->stages[chain->anchor];
    const struct tile_shape whole = layout->stages[chain->count - 1].tile;
    const struct shape shape = chain->nodes[chain->count - 1].shape;
    struct tile_shape tile = anchor->tile;
    const struct kernel_needs rows = edge_needs(chain, tiling, anchor, &tile, &tile.rows, shape.rows, whole.rows);
    const struct kernel_needs cols = edge_needs(chain, tiling, anchor, &tile, &tile.cols, shape.cols, whole.cols);
    const struct kernel_needs filters =
        edge_needs(chain, tiling, anchor, &tile, &tile.channels, shape.channels, whole.channels);
    const struct kernel_needs depth =
        edge_needs(chain, tiling, anchor, &tile, &tile.depth, chain->maps[chain->anchor].channels.window, tile.depth);

    cost->shortfall.rows = max_i64(shortfall(anchor, rows), 0);
    cost->shortfall.cols = max_i64(shortfall(anchor, cols), 0);
    cost->shortfall.channels = max_i64(shortfall(anchor, filters), 0);
    cost->shortfall.depth = shortfall(anchor, depth); /* every part has that tile, even if it is the slower */
    cost->last_weight_bytes.filters = filters.weight_bytes;
    cost->last_weight_bytes.depth = depth.weight_bytes;
}

void cost_kernels(const struct chain *chain, const struct tiling *tiling, const struct layout *layout,
                  struct tile_cost *cost)
{
    cost_edges(chain, tiling, layout, cost);
    cost_stages(chain, layout, cost);
}

void tile_cost_compute(const struct chain *chain, const struct tiling *tiling, const struct layout *layout,
                       struct tile_cost *cost)
{
    cost_kernels(chain, tiling, layout, cost);
    for (int i = 0; i < layout->operand_count; i++)
        if (layout->operands[i].travels)
            cost->transfers[i] = copy_cost_of(chain, layout, cost, &layout->operands[i]);
}

/* The work in the busiest part's pixel tiles and filter tiles, in shares of a whole tile. */
static int64_t pixel_shares(const struct layout *layout, const struct tile_cost *cost, int count)
{
    const int64_t shares = (int64_t)count * SHARE - count / layout->row_tiles * cost->shortfall.rows;

    if (count < layout->row_tiles * layout->col_tiles)
        return shares;
    return shares - shares * cost->shortfall.cols / ((int64_t)layout->col_tiles * SHARE);
}

static int64_t filter_shares(const struct layout *layout, const struct tile_cost *cost, int count)
{
    return (int64_t)count * SHARE - (count < layout->filter_tiles ? 0 : cost->shortfall.channels);
}

int64_t tile_cost_floor(const struct chain *chain, const struct layout *layout, const struct tile_cost *cost)
{
    const int pixel_tiles = layout->row_tiles * layout->col_tiles;
    const int64_t tiles = (int64_t)pixel_tiles * layout->filter_tiles;
    const int64_t each = cost->rolled_head_cycles +
                         times_shares(cost->rolled_tail_cycles, filter_shares(layout, cost, layout->filter_tiles));
    const int64_t all = times_shares(each, pixel_shares(layout, cost, pixel_tiles));

    return (all + tiles * layout->depth_tiles * STEP_CYCLES) / min_i64(chain->chip->cores, tiles) +
           chain->chip->barrier_cycles;
}

struct kernel_cycles kernel_cycles_of(const struct layout *layout, const struct schedule *schedule,
                                      const struct tile_cost *cost)
{
    const int64_t pixels = pixel_shares(layout, cost, schedule->pixel_count);
    const int64_t filters = filter_shares(layout, cost, schedule->filter_count);
    const int64_t head_passes = schedule->changes[schedule->paces[ALONG_PIXELS]] / schedule->pixel_count;
    const int64_t head = cost->head_cycles * head_passes, tail = times_shares(cost->tail_cycles, filters);

    if (!schedule->rolls)
        return (struct kernel_cycles){times_shares(head, pixels), times_shares(tail, pixels)};
    const int64_t rolled_head = cost->rolled_head_cycles * head_passes;
    const int64_t rolled_tail = times_shares(cost->rolled_tail_cycles, filters);
    const int stripes = divide_up(schedule->pixel_count, layout->row_tiles);

    return (struct kernel_cycles){times_shares(rolled_head, pixels) + (head - rolled_head) * stripes,
                                  times_shares(rolled_tail, pixels) + (tail - rolled_tail) * stripes};
}

void memory_needs(const struct chain *chain, const struct tiling *tiling, const struct layout *layout,
                  const struct schedule *schedule, int64_t bytes[MOST_MEMORIES])
{
    const struct operand *staged = staged_operand(chain, tiling, layout);

    memset(bytes, 0, MOST_MEMORIES * sizeof *bytes);
    for (const struct operand *operand = layout->operands; operand < layout->operands + layout->operand_count;
         operand++)
        bytes[operand->memory] += operand->bytes * operand_slots(operand, tiling, schedule);
    if (staged)
        bytes[staging_memory(chain->chip)] +=
            staged_slot_bytes(chain->chip, tiling, staged) * operand_slots(staged, tiling, schedule);
}
