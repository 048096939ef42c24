/* Cuts the graph into groups, and chooses for each its tiling, where its output lives and where its weights come from.
 *
 * This is a shortest path, by dynamic programming over the cut position and the homes of the tensors alive there. The
 * shared memory's size only rules steps out, so more of it never raises the cost. */
#ifndef PASSES_CUT_H
#define PASSES_CUT_H

#include "passes/search.h"

/* The searches done so far; groups of the same shape share one. */
struct cutter *cutter_create(struct arena *arena, const struct problem *problem);

const struct findings *cutter_findings(struct cutter *cutter, int first, int count);

/* Fills the groups and the cost of `plan`, keeping what is alive on the chip within `shared_bytes`.
 * Each KiB of weights costs `blob_price` cycles more. Reports the first layer that cannot be planned. */
bool cut_graph(struct cutter *cutter, struct diag *diag, int64_t shared_bytes, int64_t blob_price, struct plan *plan);

#endif
