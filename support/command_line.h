/* The words of a command, gathered for support/process.h. Once one is added, `words` always ends with NULL. */
#ifndef SUPPORT_COMMAND_LINE_H
#define SUPPORT_COMMAND_LINE_H

#include "support/arena.h"

struct command_line {
    struct arena *arena;
    const char **words;
    size_t count; /* with the NULL */
};

/* A list that ends at its first NULL. */
#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* `words` ends with NULL, or is NULL. They are not copied. */
void command_line_add(struct command_line *line, const char *const *words);

#endif
