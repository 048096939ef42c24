/* The planner's estimate of a group on the engine. */
#ifndef CODEGEN_HLS_NETWORK_ESTIMATE_H
#define CODEGEN_HLS_NETWORK_ESTIMATE_H

#include "codegen/hls/network_job.h"
#include "ir/plan.h"

/* The array's cycles for one tile. No group takes fewer than these for each of its tiles. */
int64_t engine_array_cycles(const struct engine_job *job);
/* From the host's first write of a register until it has seen the kernel finish. */
struct estimate engine_estimate(const struct chip *chip, const struct graph *graph, const struct node *nodes, int count,
                                const struct tiling *tiling);

#endif
