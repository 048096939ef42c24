/* The game solver for C66x chips. runtime/c66x/games/ holds its device code. */
#ifndef CODEGEN_C66X_GAMES_H
#define CODEGEN_C66X_GAMES_H

#include "codegen/game_backend.h"

extern const struct game_backend c66x_game_backend;

/* What the example program loads: the first `count` of some games. */
struct c66x_batch {
    const double *numbers;
    size_t length;
    int count;
};

/* Packs as many games as are within both limits. */
struct c66x_batch c66x_pack_games(struct arena *arena, const struct game_family *family, const struct game *games,
                                  int most_games, size_t most_numbers);

/* A generous bound on the cycles that a game of this size takes. */
int64_t c66x_longest_game(const struct game_family *family, int rows, int cols);

#endif
