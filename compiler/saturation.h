/* Whether inputs go past the ranges that a network was quantised for. The float reference shows what the ranges cut
 * off, which the integers themselves cannot. */
#ifndef COMPILER_SATURATION_H
#define COMPILER_SATURATION_H

#include "ir/graph.h"
#include "ir/network.h"

#include <jansson.h>

/* Start with `{network, graph}`. The functions do nothing for a graph that is NULL or on floats. */
struct saturation {
    const struct network *network;
    const struct graph *graph;
    int frames, saturated_frames;
    /* The worst of them: what is cut off the op's output, as a share of its root mean square. */
    const struct node *node;
    const char *path;
    double share;
};

/* `path` names the frame, or is NULL; it is kept. `layers` are the float reference's, which is run if they are NULL. */
void saturation_add(struct saturation *saturation, const char *path, const float *input, const float *const *layers);

/* Warns if any frame saturated. */
void saturation_warn(const struct saturation *saturation, struct arena *arena, struct diag *diag);
/* {"frames": 64, "saturated": 3, "layer": 12, "share": 0.31}, or NULL if none did. Layer -1 is the input. */
json_t *saturation_json(const struct saturation *saturation);

#endif
