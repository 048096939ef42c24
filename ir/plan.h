/* A plan: every choice that the compiler made, as plain data. Search writes it, users pin parts of it, reports print
 * it, and lowering reads nothing else. docs/plans.md describes its file. */
#ifndef IR_PLAN_H
#define IR_PLAN_H

#include "ir/kernel.h"

enum { MOST_STAGES = 8, NO_BUFFER = -1, PLAN_FORMAT = 1 };

/* Which of the two outer loops is outermost. Partial sums are always the innermost. */
enum loop_order { ORDER_PIXELS, ORDER_FILTERS, ORDER_COUNT };

/* What is fetched once for a team of cores that all need it: into a cluster's memory by its memory core or, on a chip
 * with none, into the shared memory by the cores themselves, each taking a share. */
enum staging { STAGING_NONE, STAGING_WEIGHTS, STAGING_INPUT, STAGING_COUNT };

/* Where tiles' weights come from: the blob; a copy on the chip made during the group before; or one made at start-up.
 */
enum weight_source { WEIGHTS_STREAMED, WEIGHTS_PREFETCHED, WEIGHTS_RESIDENT, WEIGHT_SOURCE_COUNT };

extern const char *const loop_order_names[ORDER_COUNT];
extern const char *const staging_names[STAGING_COUNT];
extern const char *const weight_source_names[WEIGHT_SOURCE_COUNT];

struct tiling {
    struct tile_shape tile; /* of the group's output; the depth is that of its last op that mixes channels */
    enum loop_order order;
    int pixel_parts, filter_parts; /* how the cores share the tiles */
    int buffers;                   /* 2 overlaps transfers with work */
    enum staging staging;
    const struct kernel *kernels[MOST_STAGES];
};

/* Cycles of the busiest core. Where transfers overlap work, the total is less than the sum. */
struct estimate {
    int64_t cycles, compute_cycles, transfer_cycles;
};

/* Consecutive ops that run tile by tile, each feeding the next without leaving the core. Only the last one's output
 * exists whole. */
struct group {
    int first_node, node_count;
    struct tiling tiling;
    enum weight_source weight_source;
    int output_memory;
    int64_t blob_offset, blob_bytes;
    int first_buffer;   /* its layout's operands that have buffers, in order, then the staged copy */
    int weights_buffer; /* the copy on the chip, or NO_BUFFER */
    struct estimate estimate;
};

/* `slots` equal parts, one after the other, alive during groups [first_group, end_group). */
struct buffer {
    const char *name;
    int memory;
    int64_t offset, slot_bytes;
    int slots;
    int first_group, end_group;
};

struct plan {
    struct group *groups;
    struct buffer *buffers;
    int group_count, buffer_count;
    int *tensor_buffers; /* for each tensor; NO_BUFFER for the input and for those that never exist whole */
    int64_t blob_bytes;
    int64_t cost; /* what the search made least: cycles, and a charge for each byte that leaves the chip */
};

static inline int64_t buffer_bytes(const struct buffer *buffer)
{
    return buffer->slot_bytes * buffer->slots;
}

const struct node *group_last_node(const struct graph *graph, const struct group *group);
/* "layer 4" or "layers 4-5" */
const char *describe_layers(struct arena *arena, const struct graph *graph, int first_node, int node_count);
/* The end of the highest buffer; the bytes alive during each group; and the most of those. */
int64_t plan_height(const struct plan *plan, int memory);
const int64_t *plan_alive_bytes(struct arena *arena, const struct plan *plan, int memory);
int64_t plan_peak(struct arena *arena, const struct plan *plan, int memory);
int64_t plan_cycles(const struct plan *plan);

#endif
