/* Messages for users: where, what, and what to try.
 *
 *     tiny.cfg:49:1: error: layer 4 needs 70144 bytes of L2 for its smallest tile; 65536 are available
 *        49 | [convolutional]
 *           | ^
 *     hint: it fits in 36224 bytes without double buffering
 *
 * A function that takes a `struct diag` and returns false or NULL has already reported why. */
#ifndef SUPPORT_DIAG_H
#define SUPPORT_DIAG_H

#include "support/arena.h"

#include <stdbool.h>
#include <stdio.h>

/* A text file in memory; `text` is terminated, has no byte-order mark, and ends its lines with \n alone. */
struct source {
    const char *path;
    const char *text;
    size_t length;
};

/* Lines and byte columns count from 1. Zero leaves that part out, and NOWHERE all of it. */
struct location {
    const struct source *source;
    int line, column;
};
#define NOWHERE ((struct location){0})

/* Start with `{.arena = arena}`. */
struct file_log {
    struct arena *arena;
    const char **paths;
    int count;
};

struct diag {
    FILE *stream; /* NULL only counts */
    int errors, warnings;
    struct file_log *files_read; /* if not NULL, the files that were read with this diag */
};

void diag_error(struct diag *diag, struct location where, const char *format, ...) PRINTF_LIKE(3, 4);
void diag_warning(struct diag *diag, struct location where, const char *format, ...) PRINTF_LIKE(3, 4);
/* Follows an error or a warning. */
void diag_hint(struct diag *diag, const char *format, ...) PRINTF_LIKE(2, 3);
/* If `line`, which may be NULL, has a comma between two digits, names that as the likely cause and returns true. */
bool diag_hint_decimal_comma(struct diag *diag, const char *line);

/* The text from the start of that line on; NULL if there is none. */
const char *line_at(struct location where);

/* Reports an error and yields false: `return DIAG_FAIL(diag, where, ...)`. */
#define DIAG_FAIL(...) (diag_error(__VA_ARGS__), false)

#endif
