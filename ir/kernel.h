/* What the planner knows about a back end's kernels: the leaves that differ by chip. A kernel is a row in its back
 * end's list; runtime/tile.h says how it is called. */
#ifndef IR_KERNEL_H
#define IR_KERNEL_H

#include "ir/chip.h"
#include "ir/graph.h"

/* One call's output tile, and the input channels of each group that it sums over. */
struct tile_shape {
    int rows, cols, channels, depth;
};

/* Each size must not shrink as a tile grows, since edge tiles use the buffers of whole ones. */
struct kernel_needs {
    int64_t cycles;       /* the planner's estimate for one call on one core */
    int64_t weight_bytes; /* one block of `weights`; depends on channels and depth alone */
    int64_t bias_bytes;   /* likewise; only for chips whose filter memory cannot hold the bias */
    int64_t scratch_bytes, inner_bytes;
    int64_t finish_cycles; /* that only the last call of a sum in parts takes; `cycles` has each call's share of them */
};

/* The weights of one call: `channels` filters from `first_channel`, and `depth` of their inputs from `first_depth`. */
struct weight_block {
    int first_channel, channels, first_depth, depth;
};

struct estimate;
struct tiling;

struct kernel {
    const char *algorithm;    /* its name in plans: "direct", "depthwise", "winograd4", "portable", ... */
    const char *function;     /* its name in the runtime; NULL if the back end generates it */
    const char *const *files; /* the runtime files that it needs, ending with NULL */
    bool (*accepts)(const struct chip *chip, const struct node *node);
    /* Called some million times for a large network, so it must be cheap. */
    struct kernel_needs (*needs)(const struct chip *chip, const struct node *node, struct tile_shape tile);
    /* Writes one block into zeroed memory of the sizes that `needs` gave. NULL if the op has no weights. */
    void (*pack)(const struct chip *chip, const struct node *node, struct weight_block block, void *weights,
                 void *bias);
    /* Optional: the rule of its own that a group would break, or NULL. `kernels` has one for each op, this among them,
     * and `tile` is of the last op's output. */
    const char *(*group_fault)(const struct chip *chip, const struct node *nodes, const struct kernel *const *kernels,
                               int count, struct tile_shape tile);
    /* Optional, on a chip without DMA: the estimate of a group that starts with this kernel. The group takes no fewer
     * cycles than `needs` gives for its calls. */
    struct estimate (*estimate)(const struct chip *chip, const struct graph *graph, const struct node *nodes, int count,
                                const struct tiling *tiling);
    /* The planner tries tiles that are multiples of these; 0 means 1. Edge tiles and pinned ones may be any size,
     * except that tiles always start on a multiple of `channels` and of `depth`. */
    struct tile_shape granule;
    /* Pixels in tile buffers are padded to a multiple of this many elements; 0 means 1. The padding holds nothing. */
    int src_lanes, dst_lanes;
    bool whole_depth; /* it cannot take a sum in parts */
    bool fallback;    /* used only where no other kernel accepts the op */
};

#endif
