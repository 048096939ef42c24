/* The game solver as an FPGA accelerator (docs/fpga-games.md). */
#ifndef CODEGEN_HLS_GAMES_H
#define CODEGEN_HLS_GAMES_H

#include "codegen/game_backend.h"
#include "codegen/hls/accelerator.h"
#include "codegen/hls/dialect.h"

extern const struct game_backend hls_game_backend;

/* A plan's `detail`. */
struct hls_game_plan {
    struct game_task task;
    struct accelerator accelerator;
    enum hls_tool tool;
};

bool hls_plan_games(struct arena *arena, struct diag *diag, const struct game_solver *solver, const json_t *pins,
                    struct game_plan *plan);

#endif
