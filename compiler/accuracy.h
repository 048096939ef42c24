/* What a lower precision costs: each layer's error against float, and what becomes of the detections. */
#ifndef COMPILER_ACCURACY_H
#define COMPILER_ACCURACY_H

#include "compiler/opened_project.h"
#include "compiler/saturation.h"

/* [{"layer": 0, "type": "i8", "error": 0.012}]: the root mean square of the error, as a share of that of the layer.
 * `stored` has a quantised graph's tensors, and `layers` the float reference's. */
json_t *layer_errors_json(const struct graph *graph, const float *const *stored, const float *const *layers);
void print_layer_errors(const json_t *errors);

/* Runs the project and the float reference on each image, and adds each to `saturation`. NULL on failure, or else
 *     {"images": 64, "close": {"of": 150, "found": 149}, "near": {...}, "map": {"images", "float", "project"}}
 * where "map" is there if any image has a label file. A network with no head has "top" in place of the three. */
json_t *agreement_json(const struct session *session, struct saturation *saturation,
                       const struct opened_project *project, const char *const *paths, int count);
/* Prints nothing for NULL. */
void print_agreement(const json_t *agreement);

#endif
