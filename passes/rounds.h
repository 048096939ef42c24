/* The planner's estimate of a group on a chip with DMA. In each round of the pipeline, a core computes one step while
 * it loads the next and stores the one before, and the slower of the two sets the round's time. Loads and stores come
 * in only some rounds, so a group can wait for data even though its transfers take less than its work in all. */
#ifndef PASSES_ROUNDS_H
#define PASSES_ROUNDS_H

#include "passes/workload.h"

/* `prefetch_bytes` are the next group's weights, fetched meanwhile. */
struct estimate estimate_of(const struct chip *chip, const struct workload *workload, unsigned homes,
                            int64_t prefetch_bytes);
/* A bound below that, which is much quicker to find. */
int64_t estimate_floor(const struct chip *chip, const struct workload *workload, unsigned homes);

#endif
