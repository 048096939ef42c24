/* The reference interpreter in the guise of a project, so that one piece of code feeds and reports every target. */
#ifndef SIM_REFERENCE_TARGET_H
#define SIM_REFERENCE_TARGET_H

#include "ir/network.h"
#include "sim/run.h"

/* The network's input and outputs, in layer order; no chip, buffers or groups. */
struct manifest *reference_manifest(struct arena *arena, const struct network *network);

/* Runs a frame and times it. Of the request it reads `manifest`, which may be a compiled project's, `input`,
 * `threshold` and `nms`. No candidate box is left out. Returns every layer's output. */
const float **reference_run_frame(struct arena *arena, const struct network *network, const struct run_request *request,
                                  struct run_result *result);
/* The same for a quantised graph. */
void integer_reference_frame(struct arena *arena, const struct graph *graph, const struct run_request *request,
                             struct run_result *result);

#endif
