/* How the engine goes through one tile. runtime/hls/network/table.h has the words. */
#ifndef CODEGEN_HLS_NETWORK_JOB_H
#define CODEGEN_HLS_NETWORK_JOB_H

#include "codegen/hls/network_engine.h"
#include "ir/kernel.h"

enum engine_method {
    METHOD_PLAIN,
    METHOD_FOLDED, /* a thin layer's neighbouring pixels share a block */
    METHOD_SWEEP,  /* a depthwise layer's windows come from the line buffers */
    METHOD_COUNT
};

/* Their algorithms' names. A kernel of the engine's points to one of these. */
extern const char *const engine_method_names[METHOD_COUNT];

/* Inputs are counted in elements. All that the weights' order depends on is the same for any rows and columns. */
struct engine_job {
    enum engine_method method;
    int fold;         /* pixels in a block */
    int src_channels; /* of a pixel of the tile */
    int blocks, block_step;
    int window_rows, window_cols; /* cells: single pixels, rows of the window, the whole of it, or a sweep's patches */
    int cell_rows, cell_cols;     /* pixels from one to the next */
    int run, inputs;              /* of a cell: for one block, and for all */
    int line;                     /* of a run; less than all of it where a cell has several rows */
    int chunks, chunk_beats;
    int look_up_beats, record_beats;

    int cols;               /* the tile's, and any more that the method needs; their inputs are zeros */
    int src_rows, src_cols; /* that those read */
    int walk_cols;          /* the places in a row at which the array reads */
    int second;             /* where a pair's second pixel starts, in blocks' pixels from the first */
    int trips, chunk_cycles;
    int sums, pixels; /* of a block: trips that give sums, and cycles that finish half of it */
};

enum engine_method engine_method_of(const struct kernel *kernel);
/* The pixels that METHOD_FOLDED would put in a block; 1 if it is not for this op. */
int engine_fold(struct engine_size size, const struct node *node);
bool engine_can_sweep(const struct node *node);

/* `tile` is of the op's own output, before the maxpool that `pools` fuses with it. */
struct engine_job engine_job_of(struct engine_size size, enum engine_method method, const struct node *node,
                                struct tile_shape tile, bool pools);
/* From one row of a tile to the next in the tile memory, where its pixels are `pixel` bytes apart and it takes at least
 * `row` bytes. */
int64_t engine_row_bytes(struct engine_size size, const struct node *node, const struct engine_job *job, int64_t pixel,
                         int64_t row);
/* The most beats that `bytes` touch, from `start` plus any sum of strides that are ORed together in `strides`. */
int64_t most_beats(int64_t start, int64_t strides, int64_t bytes);

static inline int group_outputs(const struct node *node)
{
    return node->op == OP_CONV ? node->parameters.group_outputs : 1;
}

#endif
