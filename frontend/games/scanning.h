/* What the scanners and parsers of game files and of .gspec share. */
#ifndef FRONTEND_GAMES_SCANNING_H
#define FRONTEND_GAMES_SCANNING_H

#include "support/diag.h"

struct scanning {
    struct arena *arena;
    struct diag *diag;
    struct location next; /* of the first byte not yet scanned */
    const char *token;    /* the scanner's latest, for messages */
};

/* A rule's location is that of its first symbol. */
#define YYLLOC_DEFAULT(current, symbols, count) ((current) = YYRHSLOC(symbols, (count) ? 1 : 0))

struct numeral {
    double value;
    const char *spelling;
};

struct name_list {
    const char **names;
    int count;
};

struct scanning scanning_start(struct arena *arena, struct diag *diag, const struct source *source);
/* Moves past a token and returns where it began. */
struct location scanning_advance(struct scanning *scanning, const char *token, size_t length);
/* The text of a quoted token, in which a backslash keeps a following quote or backslash. */
const char *scanning_unquote(struct scanning *scanning, const char *token, size_t length);
/* Reports that the latest token is none of `expected`. */
void scanning_unexpected(struct scanning *scanning, struct location where, const char *const *expected, int count);

/* A whole number from 1 to `most`, which is `what` ("the number of rows"). */
bool scanning_count(struct scanning *scanning, struct location where, struct numeral numeral, const char *what,
                    int most, int *count);
/* Whether a list of `count` may grow. Each list is bounded as it is read, since it takes far more room than its text.
 */
bool scanning_has_room(struct scanning *scanning, struct location where, size_t count, size_t most, const char *what);

#endif
