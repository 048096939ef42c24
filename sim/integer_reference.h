/* The reference for a quantised graph: whole tensors, op by op, with sums that are never flushed or split. It shares
 * the arithmetic of runtime/integer.h with the kernels, and nothing else. */
#ifndef SIM_INTEGER_REFERENCE_H
#define SIM_INTEGER_REFERENCE_H

#include "ir/graph.h"

/* Every tensor's stored numbers, by its index. */
const float **integer_reference_run(struct arena *arena, const struct graph *graph, const float *input);
/* Fills those that are still NULL, of the ops before `end_node`, from whatever the others hold. */
void integer_reference_continue(struct arena *arena, const struct graph *graph, const float **tensors, int end_node);

/* What a tensor's stored numbers stand for. */
const float *real_values(struct arena *arena, const struct tensor *tensor, const float *stored);

#endif
