/* Two-player games, and the family of them that one solver is compiled for. */
#ifndef IR_GAME_H
#define IR_GAME_H

#include "support/diag.h"

enum player { ROW_PLAYER, COLUMN_PLAYER, PLAYER_COUNT };

enum { MOST_STRATEGIES = 2048, MOST_CELLS = MOST_STRATEGIES * MOST_STRATEGIES };

/* Every payoff is finite and no larger than this, so that differences and sums of them are finite in a double. */
#define LARGEST_PAYOFF 1e300

/* Numbers as the nearest doubles and as they were spelled ("-5/2", "7.2E-4"). */
struct numbers {
    const double *values;
    const char *const *spellings; /* NULL where they were computed */
};

struct player_names {
    const char *player;            /* never NULL */
    const char *const *strategies; /* NULL where they are only numbered, from 1 */
};

struct game {
    const char *name;
    struct location where;
    int rows, cols;
    struct player_names names[PLAYER_COUNT];
    /* Both are indexed [row * cols + col]. Where the family has formulas, these are their values in double. */
    struct numbers payoffs[PLAYER_COUNT];
    struct numbers parameters; /* the family's `parameter_count` of them */
};

/* A named run of the parameter vector. It is laid out row by row for the family's largest game, whatever the size of
 * the game at hand; a scalar has rank 0, and extents past the rank are 1. */
struct parameter {
    const char *name; /* an ASCII identifier */
    int offset, rank, extents[2];
};

/* A solver accepts any game from 1 x 1 to `rows` x `cols`. At run time it is given the size, and then either both
 * payoff matrices or, if the family has formulas, only the parameter vector, which may be empty. A literal matrix is
 * a formula that reads a constant table, and a single run-time matrix is one that reads a parameter. */
struct game_family {
    const char *name;
    struct location where; /* of what set the size */
    int rows, cols;
    const struct formulas *formulas; /* or NULL */
    const struct parameter *parameters;
    int named_parameter_count;
    int parameter_count; /* numbers in the vector */
};

enum game_precision { GAME_F32, GAME_F64 };

/* What a solver is planned, emitted and run for. */
struct game_solver {
    const struct chip *chip;
    const struct game_family *family;
    enum game_precision precision;
    int label; /* 0 for the full policy; else the one path to follow, counting from 1, rows first */
};

static inline int game_strategies(const struct game *game, enum player player)
{
    return player == ROW_PLAYER ? game->rows : game->cols;
}

#endif
