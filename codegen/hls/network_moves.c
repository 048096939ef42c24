#include "codegen/hls/network_moves.h"

#include "codegen/hls/network_job.h"
#include "support/integers.h"

uint32_t wrap_of(int64_t cols, int64_t step, int64_t row)
{
    return (uint32_t)(row - (cols - 1) * step);
}

static struct move joined(struct move move)
{
    struct walk *tile = &move.tile;

    for (int i = 0; i < 2 && (tile->count[i] == 1 ||
                              (tile->stride[i] == tile->bytes && (move.is_fill || move.ddr.stride[i] == tile->bytes)));
         i++) {
        tile->bytes *= tile->count[i];
        tile->count[i] = 1;
    }
    return move;
}

struct rt_transfer transfer_of(struct move move)
{
    const struct walk tile = joined(move).tile, ddr = move.is_fill ? (struct walk){0} : move.ddr;
    const int64_t strides = (tile.count[0] > 1 ? ddr.stride[0] : 0) | (tile.count[1] > 1 ? ddr.stride[1] : 0);
    const int64_t beats = most_beats(ddr.start, strides, tile.bytes), runs = tile.count[0] * tile.count[1];
    /* The tools cut a request into bursts, and a port has room for twice as many of those as it is sent requests. */
    const int64_t room = max_i64(1, 2 * RT_MOST_BURSTS / max_i64(divide_up_i64(beats, RT_BURST_BEATS), 2));

    return (struct rt_transfer){.is_fill = move.is_fill,
                                .pattern = move.pattern,
                                .bytes = (uint32_t)tile.bytes,
                                .beats = (uint32_t)beats,
                                .runs = (uint32_t)runs,
                                .cols = (uint32_t)tile.count[0],
                                .cycles = (uint32_t)(runs * beats),
                                .lead = (uint32_t)(move.is_fill ? 0 : min_i64(runs, room)),
                                .ddr = (uint32_t)ddr.start,
                                .ddr_step = (uint32_t)ddr.stride[0],
                                .ddr_wrap = wrap_of(tile.count[0], ddr.stride[0], ddr.stride[1]),
                                .tile = (uint32_t)tile.start,
                                .tile_step = (uint32_t)tile.stride[0],
                                .tile_wrap = wrap_of(tile.count[0], tile.stride[0], tile.stride[1])};
}

static int64_t moved(struct relayout relayout, int64_t offset)
{
    return offset / relayout.old_row * relayout.new_row + offset % relayout.old_row;
}

/* Each of its strides stays within a row, or is whole rows. */
static void add_within_rows(struct transfer_list *list, struct move move, struct relayout relayout)
{
    move.tile.start = relayout.start + moved(relayout, move.tile.start);
    for (int i = 0; i < 2; i++)
        move.tile.stride[i] = moved(relayout, move.tile.stride[i]);
    *ARENA_APPEND(list->arena, list->items, list->count) = transfer_of(move);
}

/* The rest of the first row, the whole rows, and the start of the last. */
static void add_across_rows(struct transfer_list *list, struct move move, struct relayout relayout)
{
    const int64_t step = move.tile.stride[0], cols = relayout.old_row / step;

    for (int64_t left = move.tile.count[0], count; left > 0; left -= count) {
        move.tile.count[0] = min_i64(left, cols - move.tile.start % relayout.old_row / step);
        move.tile.count[1] = move.tile.count[0] == cols ? left / cols : 1;
        move.tile.stride[1] = relayout.old_row;
        move.ddr.stride[1] = cols * move.ddr.stride[0];
        add_within_rows(list, move, relayout);
        count = move.tile.count[0] * move.tile.count[1];
        move.tile.start += count * step;
        move.ddr.start += count * move.ddr.stride[0];
    }
}

void transfers_add(struct transfer_list *list, struct move move, struct relayout relayout)
{
    const int64_t column = move.tile.start % relayout.old_row;

    if (relayout.old_row != relayout.new_row && column + move.tile.bytes > relayout.old_row) {
        move.tile = (struct walk){move.tile.start, 1, {move.tile.bytes, 1}, {1, 0}};
        move.ddr.stride[0] = 1;
    }
    if (relayout.old_row != relayout.new_row && move.tile.stride[0] < relayout.old_row &&
        column + (move.tile.count[0] - 1) * move.tile.stride[0] >= relayout.old_row)
        add_across_rows(list, move, relayout);
    else
        add_within_rows(list, move, relayout);
}
