/* What tilec generates for each network: model.c and kernels.o. */
#ifndef RT_MODEL_H
#define RT_MODEL_H

#include "runtime/host/network/network.h"

/* The parts of a group may run in any order or at once, each in a workspace that no other is using. */
typedef void rt_part_runner(const float *input, const void *blob, void *arena, void *workspace, int64_t group,
                            int64_t part);

struct rt_model {
    struct rt_outline outline;
    int threads;
    const int *group_parts;
    size_t workspace_bytes;
    rt_part_runner *run_part;
};

#endif
