/* Where a C66x game solver keeps what, stage by stage (runtime/c66x/games/stages.h). */
#ifndef CODEGEN_C66X_GAMES_PLAN_H
#define CODEGEN_C66X_GAMES_PLAN_H

#include "codegen/game_backend.h"

enum stage_kind { STAGE_CAPPED, STAGE_WHOLE, STAGE_RETRY, STAGE_KINDS };

/* `bytes` for each of a stage's cores, side by side in a shared memory. */
struct stage_buffer {
    int memory;
    int64_t offset, bytes;
};

struct game_stage {
    enum stage_kind kind;
    int cores, support;
    struct stage_buffer tableaux, payoffs; /* a retry keeps both in `tableaux` */
};

struct game_layout {
    struct game_stage stages[STAGE_KINDS];
    int stage_count;
    int64_t pool_bytes[MOST_MEMORIES]; /* what the stages share */
    int64_t inbox_doubles;             /* of each of two */
    int64_t example_doubles, example_games;
};

/* The size of the project's struct rt_answer: two 32-bit words, and then the strategies. */
static inline int64_t c66x_answer_bytes(const struct game_family *family)
{
    return (int64_t)sizeof(double) * (1 + family->rows + family->cols);
}

/* A game_backend's `plan`. Its `detail` is a struct game_layout. */
bool c66x_plan_games(struct arena *arena, struct diag *diag, const struct game_solver *solver, const json_t *pins,
                     struct game_plan *plan);

#endif
