/* An activation as a table of straight segments (runtime/integer.h), as fine as the op's numbers allow. */
#ifndef PASSES_QUANTISE_TABLE_H
#define PASSES_QUANTISE_TABLE_H

#include "ir/graph.h"

/* Fills `table` and `table_bits` of an op that has its scales. `reach` is the largest magnitude that calibration gave
 * the activation. */
void make_table(struct arena *arena, struct node *node, float reach);

#endif
