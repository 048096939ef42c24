/* The game that a solver's self-test solves (runtime/game_test.h). */
#ifndef CODEGEN_C_TEST_GAME_H
#define CODEGEN_C_TEST_GAME_H

#include "codegen/project.h"
#include "ir/game.h"

#include <stdint.h>

/* A seeded zero-sum game, which takes pivots; or, with formulas, a corner of `example`, which may be NULL. */
struct game test_game_of(struct arena *arena, const struct game_solver *solver, const struct game *example);
/* What ties a record to a project. */
uint32_t test_game_layout(const struct game_solver *solver);

/* Adds the game to a folder of the project. */
void add_test_game(struct project *project, const char *folder, const struct game_solver *solver,
                   const struct game *game);

#endif
