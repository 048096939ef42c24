/* A game solver's project: planning it, writing it, and reading it back from its plan.json. */
#ifndef COMPILER_GAME_PROJECT_H
#define COMPILER_GAME_PROJECT_H

#include "compiler/game_targets.h"
#include "compiler/session.h"
#include "frontend/games/game_set.h"

/* Its members point at each other, so it is never copied. */
struct game_project {
    struct game_set set;
    struct chip chip;
    struct game_solver solver;
    const struct game_target *target;
    struct game_plan plan;
    const char *prefix;
};

/* Reads the inputs and the solver's options: all that the reference needs. */
bool game_project_start(const struct session *session, struct game_project *project);
/* Loads the target and plans for it. */
bool game_project_plan(const struct session *session, struct game_project *project);
bool game_project_write(const struct session *session, const struct game_project *project, const char *folder);

/* A project that was written earlier. Its plan has no report and no detail. */
bool game_project_open(const struct session *session, const char *folder, struct game_project *project);

/* What plan.json holds. */
json_t *game_project_describe(struct arena *arena, const struct game_project *project);

const char *game_precision_name(enum game_precision precision);

/* The game that the project's self-test solves. */
struct game game_project_test_game(struct arena *arena, const struct game_project *project);

#endif
