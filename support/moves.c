#include "support/moves.h"

#include <errno.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct move {
    const char *from, *to; /* `from` is NULL for a new folder */
};

bool moves_create_folder(struct moves *moves, const char *path)
{
    const char *parent = dirname(arena_printf(moves->arena, "%s", path));

    if (mkdir(path, 0777) == 0 || (errno == ENOENT && strcmp(parent, path) != 0 && moves_create_folder(moves, parent) &&
                                   mkdir(path, 0777) == 0)) {
        *ARENA_APPEND(moves->arena, moves->made, moves->count) = (struct move){NULL, path};
        return true;
    }
    return errno == EEXIST && access(arena_printf(moves->arena, "%s/", path), F_OK) == 0;
}

bool moves_rename(struct moves *moves, const char *from, const char *to)
{
    if (rename(from, to) != 0)
        return false;
    *ARENA_APPEND(moves->arena, moves->made, moves->count) = (struct move){from, to};
    return true;
}

void moves_undo(struct moves *moves)
{
    while (moves->count > 0) {
        const struct move *move = &moves->made[--moves->count];

        if (move->from)
            rename(move->to, move->from);
        else
            rmdir(move->to);
    }
}
