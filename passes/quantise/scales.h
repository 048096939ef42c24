/* What one step of each channel stands for. */
#ifndef PASSES_QUANTISE_SCALES_H
#define PASSES_QUANTISE_SCALES_H

#include "ir/ranges.h"

/* A level has room for a bias, or an add's operand, of this many times the output's range or a table's span. */
enum { LEVEL_ROOM = 16 };

/* For each tensor of integers, a positive scale for each channel. The graph has its types and its weights. */
const float *const *choose_scales(struct arena *arena, const struct graph *graph, const struct ranges *ranges);

static inline int largest_stored(enum element_type type)
{
    return type == TYPE_I8 ? INT8_MAX : INT16_MAX;
}

#endif
