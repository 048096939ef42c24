/* The planner's view of the engine and of the host behind it. */
#ifndef CODEGEN_HLS_NETWORK_KERNELS_H
#define CODEGEN_HLS_NETWORK_KERNELS_H

#include "codegen/hls/network_job.h"

/* The engine's kernels, and the portable ones as the host runs them; ends with NULL. */
const struct kernel *const *engine_kernels(struct arena *arena, const struct chip *chip, enum element_type type);

static inline bool runs_on_host(const struct kernel *kernel)
{
    return kernel->function != NULL;
}

#endif
