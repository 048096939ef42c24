/* Gives a plan's groups their buffers, and every buffer its offset. */
#ifndef PASSES_PLACE_H
#define PASSES_PLACE_H

#include "passes/search.h"

/* Replaces the buffers, and the blob's sizes and offsets. A memory may end up overfull: compare plan_height with
 * usable_bytes. */
void place_buffers(struct arena *arena, const struct problem *problem, struct plan *plan);

/* Moves buffers to the offsets that are pinned, and the others around them. Offsets recorded for buffers that have
 * since changed are stale, and their memory keeps its fresh layout. False if a pin names no buffer. */
bool apply_offset_pins(struct arena *arena, struct diag *diag, const struct problem *problem, struct plan *plan);

#endif
