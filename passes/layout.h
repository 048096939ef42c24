/* The geometry of a tiled group: what each stage reads and writes for one tile, and how often. Search, placement and
 * lowering all take their sizes from here.
 *
 * A part of a group is a flat sequence of steps over pixel tiles, filter tiles and, innermost, depth tiles. The anchor
 * is the last stage that mixes channels. Stages before it compute all their channels, once for each pixel tile; it and
 * the stages after it compute one filter tile. Pixel tiles go down a column before they move right, so that a stage's
 * input can roll: the rows that two tiles share are kept, and not computed again. */
#ifndef PASSES_LAYOUT_H
#define PASSES_LAYOUT_H

#include "ir/plan.h"

struct chain {
    const struct chip *chip;
    const struct graph *graph;
    const struct node *nodes;
    int count, anchor;
    struct region_map maps[MOST_STAGES];
    bool overlaps, tail_overlaps; /* tiles share rows of a stage after the first; after the anchor */
};

enum operand_kind {
    OPERAND_SRC, /* for a stage after the first, also the output of the stage before */
    OPERAND_SIDE,
    OPERAND_WEIGHTS,
    OPERAND_BIAS,
    OPERAND_OUT,
    OPERAND_SCRATCH,
    OPERAND_INNER,
    OPERAND_KIND_COUNT
};

/* The loops along which an operand changes. */
enum { ALONG_PIXELS = 1, ALONG_FILTERS = 2, ALONG_DEPTH = 4 };

/* How often something changes within a part: never, with the outer loop, with each output tile, with each step. */
enum pace { PACE_ONCE, PACE_OUTER, PACE_TILE, PACE_STEP, PACE_COUNT };

struct operand {
    enum operand_kind kind;
    int stage;
    unsigned along;
    bool travels;  /* it comes from, or goes to, another memory */
    bool in_place; /* kernels use it where it lies, so it has no buffer */
    int memory;
    int64_t bytes;      /* of one slot, aligned */
    int64_t used_bytes; /* without alignment or padding lanes */
    enum element_type type;
    int pixel; /* elements from one pixel to the next, in a tile of a tensor */
    int channels;
};

struct stage_layout {
    struct tile_shape tile; /* the largest call */
    int rolled_rows;        /* the rows of a call once the stripe is rolling */
    struct kernel_needs needs;
    int64_t rolled_cycles;
    int64_t blob_offset, bias_offset, block_bytes; /* in the group's weights; in a block; from block to block */
    int operands[OPERAND_KIND_COUNT];              /* indices, or -1 */
};

struct layout {
    struct stage_layout stages[MOST_STAGES];
    struct operand operands[4 * MOST_STAGES + 3];
    int operand_count;
    int row_tiles, col_tiles, filter_tiles, depth_tiles;
    int64_t blob_bytes;
};

/* The loops of the busiest part. */
struct schedule {
    int pixel_count, filter_count;
    int64_t changes[PACE_COUNT]; /* how many times something of each pace is new */
    enum pace paces[8];          /* for each set of ALONG_ bits */
    bool rolls;
};

/* Whether nodes[first + 1] can run in one group with nodes[first]. */
bool can_chain(const struct graph *graph, int first);
struct chain chain_of(const struct chip *chip, const struct graph *graph, int first, int count);

/* The rule that the tile and kernels break, or that the rest of the tiling does; NULL if there is none. */
const char *tile_fault(const struct chain *chain, const struct tiling *tiling);
const char *schedule_fault(const struct chain *chain, const struct tiling *tiling, const struct layout *layout);
/* What the channels of a tile must be a multiple of, for the kernels' sake. */
int channel_granule(const struct chain *chain, const struct tiling *tiling);

/* Needs only the tile and the kernels, which must have no fault. */
void layout_compute(const struct chain *chain, const struct tiling *tiling, struct layout *layout);
/* The same, but quicker, for a layout that is zeroed or was computed for this chain and these kernels. */
void layout_update(const struct chain *chain, const struct tiling *tiling, struct layout *layout);
struct schedule schedule_of(const struct chain *chain, const struct tiling *tiling, const struct layout *layout);

/* The weights that a stage uses for one filter tile and depth tile. */
struct weight_block weight_block_of(const struct chain *chain, const struct layout *layout, int stage, int filter_tile,
                                    int depth_tile);

/* 0 for an operand used in place. */
int operand_slots(const struct operand *operand, const struct tiling *tiling, const struct schedule *schedule);
/* The operand that a team fetches once, or NULL. */
const struct operand *staged_operand(const struct chain *chain, const struct tiling *tiling,
                                     const struct layout *layout);
/* Where it goes, or NO_MEMORY if the chip cannot stage. */
int staging_memory(const struct chip *chip);
/* The consecutive parts that make a team. */
int team_size(const struct chip *chip, const struct tiling *tiling);
/* The room for one team's copy, and for one slot, which holds a copy for each team that shares the memory. */
int64_t staged_copy_bytes(const struct chip *chip, const struct operand *operand);
int64_t staged_slot_bytes(const struct chip *chip, const struct tiling *tiling, const struct operand *operand);
/* The view that a travelling source or side is gathered from. */
const struct view *operand_view(const struct chain *chain, const struct operand *operand);

static inline const struct operand *stage_operand(const struct layout *layout, int stage, enum operand_kind kind)
{
    const int index = layout->stages[stage].operands[kind];

    return index < 0 ? NULL : &layout->operands[index];
}

static inline bool has_memory_cores(const struct chip *chip)
{
    return chip->roles[ROLE_STAGING] != NO_MEMORY;
}

/* The rows of a stage's input that one tile shares with the next. */
static inline int kept_rows(const struct chain *chain, int stage)
{
    return chain->maps[stage].rows.window - chain->maps[stage].rows.step;
}

#endif
