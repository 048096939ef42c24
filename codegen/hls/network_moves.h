/* From a program's copies and fills to the engine's transfers. */
#ifndef CODEGEN_HLS_NETWORK_MOVES_H
#define CODEGEN_HLS_NETWORK_MOVES_H

#include "runtime/hls/network/table.h"
#include "support/arena.h"

#include <stdbool.h>

/* `bytes` at a time, in count[1] rows of count[0]. */
struct walk {
    int64_t start, bytes, count[2], stride[2];
};

/* Only the tile's walk need give the bytes and the counts. */
struct move {
    struct walk tile, ddr;
    bool is_fill;
    uint32_t pattern;
};

/* A tile whose rows are `old_row` bytes apart goes to `start`, with its rows `new_row` apart. */
struct relayout {
    int64_t start, old_row, new_row;
};

struct transfer_list {
    struct arena *arena;
    struct rt_transfer *items;
    int count;
};

uint32_t wrap_of(int64_t cols, int64_t step, int64_t row);
/* With runs as long as both ends allow. */
struct rt_transfer transfer_of(struct move move);
/* A move that goes on from one row into the next takes up to three transfers. */
void transfers_add(struct transfer_list *list, struct move move, struct relayout relayout);

#endif
