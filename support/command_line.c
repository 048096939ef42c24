#include "support/command_line.h"

void command_line_add(struct command_line *line, const char *const *words)
{
    if (line->count == 0)
        *ARENA_APPEND(line->arena, line->words, line->count) = NULL;
    for (; words && *words; words++) {
        line->words[line->count - 1] = *words;
        *ARENA_APPEND(line->arena, line->words, line->count) = NULL;
    }
}
