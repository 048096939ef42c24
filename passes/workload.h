/* What a tiled group asks of the busiest core of a chip with DMA, and of the memories, wherever its homes are. */
#ifndef PASSES_WORKLOAD_H
#define PASSES_WORKLOAD_H

#include "passes/cost.h"

/* What travels between a core and a tensor's or the weights' home. */
enum stream { STREAM_INPUT, STREAM_WEIGHTS, STREAM_OUTPUT, STREAM_COUNT };

/* Which streams have their home on the chip: one bit for each. */
enum { HOME_SETS = 1 << STREAM_COUNT };

static inline unsigned home_set(bool input, bool weights, bool output)
{
    return (unsigned)(input << STREAM_INPUT | weights << STREAM_WEIGHTS | output << STREAM_OUTPUT);
}

/* Copies that start together. The last of each array is for those out of the staging memory. */
struct copies {
    int64_t core_cycles[STREAM_COUNT + 1]; /* of one core's transfers, with the waits between their requests */
    int64_t bytes[STREAM_COUNT + 1];       /* for all the cores */
    int64_t issue_cycles;
};

struct workload {
    int64_t steps, compute_cycles;     /* in all */
    int64_t wait_cycles;               /* in all, for transfers to start */
    int64_t core_bytes;                /* in all, to and from that core */
    int64_t total_bytes[STREAM_COUNT]; /* to and from the home, for all cores */
    int parts;
    bool overlapped;

    int64_t outer_count, inner_count, depth_count; /* its loops */
    int64_t step_cycles, last_step_cycles;         /* of each step of a tile but the last; of the last */
    int64_t head_cycles;                           /* more, in a step that starts a pixel tile */
    enum pace head_pace;
    struct copies loads[PACE_COUNT]; /* for a step in which nothing of a slower pace is new */
    struct copies store, last_store;
    struct copies fetch; /* to the staging memory */
    enum pace fetch_pace;
    bool is_staged;
};

void workload_compute(const struct chain *chain, const struct tiling *tiling, const struct layout *layout,
                      const struct schedule *schedule, const struct tile_cost *cost, struct workload *workload);

/* What the search charges, in cycles, on top of the estimate. Bytes that leave the chip cost something even when the
 * transfer is hidden: they take power, and a bus that the rest of the system needs. */
int64_t traffic_charge(const struct chip *chip, const int64_t total_bytes[STREAM_COUNT], unsigned homes);
int64_t prefetch_charge(const struct chip *chip, int64_t bytes);

/* A team that stages meets in every round. */
static inline int64_t meeting_cycles(const struct chip *chip)
{
    return STEP_CYCLES + (has_memory_cores(chip) ? 0 : chip->barrier_cycles);
}

static inline int64_t external_cycles(const struct chip *chip, int64_t bytes)
{
    return cycles_at(chip, bytes, chip->memories[chip->roles[ROLE_EXTERNAL]].mb_per_s);
}

#endif
