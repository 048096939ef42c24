/* A back end for games: it plans a solver for a chip, and makes the files of its project. */
#ifndef CODEGEN_GAME_BACKEND_H
#define CODEGEN_GAME_BACKEND_H

#include "codegen/project.h"
#include "ir/chip.h"
#include "ir/game.h"

struct game_plan {
    json_t *choices;          /* an object: it goes into plan.json, and comes back as pins and to the runner */
    json_t *memory;           /* {"L2": {"used": 446720, "size": 524288}, ...} */
    int64_t estimated_cycles; /* for one uniform random game of the largest size, within a long batch */
    const char *report;       /* lines for people; the caller adds the family, the memory table and the time */
    const void *detail;       /* the back end's own, for `emit` */
};

struct game_compilation {
    const struct game_solver *solver;
    const struct game_plan *plan;
    const struct game *games; /* the user's own, for a test bench or an example; there may be none, or thousands */
    int game_count;
    bool keep_intermediate;
};

struct game_backend {
    bool has_f64;
    const char *source_folder; /* where the runtime's files go; NULL means "runtime" */
    /* `pins` is NULL, or part of an earlier `choices`. A family that is too large is refused with what would fit. */
    bool (*plan)(struct arena *arena, struct diag *diag, const struct game_solver *solver, const json_t *pins,
                 struct game_plan *plan);
    /* Adds every file but the shared solver, the self-test's game, plan.json and the copies of the user's files, which
     * are in inputs/. */
    bool (*emit)(struct project *project, struct diag *diag, const struct game_compilation *compilation);
    /* The choices that `tilec explore` sweeps by default, such as "lanes=8,16,32". It ends with NULL, or is NULL. */
    const char *const *explored;
};

#endif
