/* What it takes to bring one operand of a tile to a core, or to take it away. */
#ifndef PASSES_COPY_COST_H
#define PASSES_COPY_COST_H

#include "passes/cost.h"

enum { GATHER_BYTES_PER_CYCLE = 32 }; /* a cached core's copies */

/* `cost` must have the kernels' part. */
struct copy_cost copy_cost_of(const struct chain *chain, const struct layout *layout, const struct tile_cost *cost,
                              const struct operand *operand);

#endif
