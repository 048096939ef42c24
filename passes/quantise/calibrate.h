/* Measures a network's tensors on sample inputs, by running its graph on floats. Every host gets the same bits. */
#ifndef PASSES_QUANTISE_CALIBRATE_H
#define PASSES_QUANTISE_CALIBRATE_H

#include "ir/ranges.h"

/* Start with `{arena, graph}`; the graph has its conversions and its weights. */
struct calibration {
    struct arena *arena;
    struct graph *graph;
    struct sample *samples;
    int sample_count;
};

/* Fails if a layer's output is not finite. */
bool calibration_add(struct calibration *calibration, struct diag *diag, const float *input);
/* The samples from `first` on are windows of one scene. Each gets the scene's peaks, so that the few which hold
 * something are not taken for outliers. */
void calibration_join(const struct calibration *calibration, int first);
/* Needs a sample. It tries types on the graph, so choose them afterwards. */
const struct ranges *calibration_finish(const struct calibration *calibration);
/* The sample that goes furthest past those ranges, or -1 if none does. */
int calibration_outlier(const struct calibration *calibration, const struct ranges *ranges);

#endif
