/* Changes to a tree of files that can be taken back. Each returns false, with errno set, if it fails. */
#ifndef SUPPORT_MOVES_H
#define SUPPORT_MOVES_H

#include "support/arena.h"

#include <stdbool.h>

/* Start with `{.arena = arena}`. The paths must last as long. */
struct moves {
    struct arena *arena;
    struct move *made;
    size_t count;
};

/* With any missing parents. A folder that exists is left as it is. */
bool moves_create_folder(struct moves *moves, const char *path);
bool moves_rename(struct moves *moves, const char *from, const char *to);
void moves_undo(struct moves *moves);

#endif
