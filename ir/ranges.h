/* What calibration found out about a network: all that quantising needs besides the weights. */
#ifndef IR_RANGES_H
#define IR_RANGES_H

#include "ir/graph.h"

enum { LONGEST_TAIL = 3 };

struct ranges {
    int images;
    /* For each tensor that an op makes, a number for each channel. */
    const float **peaks; /* the magnitude that it reaches, outliers aside */
    const float **means;
    const float **slopes; /* the mean square of its activation's slope: how much noise passes through */
    /* For each node. */
    float *tails;   /* its output's peaks over those that three images in four stay within, from 1 to LONGEST_TAIL */
    float *reaches; /* the magnitude that its activation is given, if that is a table; or 0 */
    /* The noise that i8 would add to its output, as a share of its spread, if it is widened for that; or 0. */
    float *losses;
};

static inline struct ranges *ranges_create(struct arena *arena, const struct graph *graph)
{
    struct ranges *ranges = ARENA_NEW(arena, struct ranges, 1);

    ranges->peaks = ARENA_NEW(arena, const float *, graph->tensor_count);
    ranges->means = ARENA_NEW(arena, const float *, graph->tensor_count);
    ranges->slopes = ARENA_NEW(arena, const float *, graph->tensor_count);
    ranges->tails = ARENA_NEW(arena, float, graph->node_count);
    ranges->reaches = ARENA_NEW(arena, float, graph->node_count);
    ranges->losses = ARENA_NEW(arena, float, graph->node_count);
    return ranges;
}

#endif
