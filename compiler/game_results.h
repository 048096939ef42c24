/* A batch's answers: judging each from the original payoffs, and printing them. */
#ifndef COMPILER_GAME_RESULTS_H
#define COMPILER_GAME_RESULTS_H

#include "compiler/session.h"
#include "frontend/games/gspec.h"
#include "sim/game_check.h"
#include "sim/game_run.h"

#include <jansson.h>

struct game_result {
    const struct game *game;
    const struct game_answer *answer;
    bool solved; /* the solver said so, and the verdict on `strategies` as they are spelled agrees */
    struct numbers strategies[PLAYER_COUNT];
    struct game_verdict verdict;
    bool is_exact;
    struct exact_equilibrium exact;
};

/* One result for each game. An answer that fails the check is reported as an error and is not solved. */
const struct game_result *game_results_judge(const struct session *session, const struct game_solver *solver,
                                             const struct game_list *list, const struct game_answer *answers);

json_t *game_result_json(const struct session *session, const struct game_result *result);
/* By strategy name, or as gambit-lcp's line if the options ask for that. */
void game_result_print(const struct session *session, const struct game_result *result);
/* One line: each player's regret beside its limit. */
void game_result_print_verdict(const struct session *session, const struct game_result *result);

#endif
