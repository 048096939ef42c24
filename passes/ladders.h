/* The sizes of tile that are worth trying for a group. They never depend on a memory's size. */
#ifndef PASSES_LADDERS_H
#define PASSES_LADDERS_H

#include "ir/pins.h"
#include "passes/layout.h"

enum { TILE_AXES = CHOICE_DEPTH + 1, MOST_SIZES = 96 };

/* Ascending sizes along one axis. */
struct ladder {
    int sizes[MOST_SIZES];
    int count;
};

/* For the kernels in `tiling`, by the choice that each axis is. A pinned axis has that one size. */
void tile_ladders(const struct chain *chain, const struct tiling *tiling, const int pinned[CHOICE_COUNT],
                  struct ladder ladders[TILE_AXES]);

#endif
