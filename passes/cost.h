/* What a tile costs a core, whatever loops it is run in. Costs are whole cycles, so that they are the same on every
 * host. passes/workload.h has a group's cost on a chip with DMA, and passes/cache_cost.h on one without. */
#ifndef PASSES_COST_H
#define PASSES_COST_H

#include "passes/layout.h"

enum {
    SHARE = 1024,     /* fractions of a tile are counted in these */
    STEP_CYCLES = 100 /* working out a step's addresses */
};

static inline int64_t times_shares(int64_t value, int64_t shares)
{
    return value * (shares / SHARE) + value * (shares % SHARE) / SHARE;
}

static inline int64_t cycles_at(const struct chip *chip, int64_t bytes, int64_t mb_per_s)
{
    return bytes * chip->clock_mhz / mb_per_s;
}

/* One load or store of an operand, averaged over the depth tiles. */
struct copy_cost {
    int64_t bytes;        /* of a whole tile, in whole bursts */
    int64_t core_cycles;  /* that they take of the core's own transfers, if nothing else is in the way */
    int64_t wait_cycles;  /* of latency, for a copy that is several requests */
    int64_t issue_cycles; /* of the core itself */
    struct {
        int64_t rows, rolled_rows, cols, filters;
    } mean; /* along each axis, the share of a whole tile that the average one copies: edges and padding take less */
};

struct tile_cost {
    int64_t head_cycles, tail_cycles;               /* stages before the anchor; the rest, over all depth tiles */
    int64_t rolled_head_cycles, rolled_tail_cycles; /* the same, once the stripe is rolling */
    struct {
        int64_t rows, cols, channels, depth;
    } shortfall; /* the shares of a whole tile's work that the last tile along each axis lacks */
    struct {
        int64_t filters, depth;
    } last_weight_bytes; /* of the anchor's block, in the last tile along each axis */
    struct {
        int64_t whole_cycles, rolled_cycles;
    } stages[MOST_STAGES];
    struct copy_cost transfers[4 * MOST_STAGES + 3]; /* for each operand that travels */
};

/* Fills in all but the `transfers`, which the search often does not need. */
void cost_kernels(const struct chain *chain, const struct tiling *tiling, const struct layout *layout,
                  struct tile_cost *cost);
void tile_cost_compute(const struct chain *chain, const struct tiling *tiling, const struct layout *layout,
                       struct tile_cost *cost);

/* No schedule of this tile takes fewer cycles. */
int64_t tile_cost_floor(const struct chain *chain, const struct layout *layout, const struct tile_cost *cost);

/* The cycles that the busiest part spends in kernels. */
struct kernel_cycles {
    int64_t head, tail;
};

struct kernel_cycles kernel_cycles_of(const struct layout *layout, const struct schedule *schedule,
                                      const struct tile_cost *cost);

/* Fills `bytes` with what the group's buffers take in each memory. */
void memory_needs(const struct chain *chain, const struct tiling *tiling, const struct layout *layout,
                  const struct schedule *schedule, int64_t bytes[MOST_MEMORIES]);

#endif
