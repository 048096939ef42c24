/* Each core takes games from the queue and solves them alone, while EDMA brings its next one. */
#include "runtime/c66x/games/inbox.h"

#include "runtime/c66x/core.h"
#include "runtime/c66x/dma.h"
#include "runtime/c66x/games/queue.h"
#include "runtime/c66x/games/vectors.h"
#include "runtime/c66x/team.h"
#include "runtime/game/attempt.h"

#include <string.h>

/* For each label in a capped stage: the policy's sweep of short paths, and a few longer ones. */
#define CAPPED_PIVOTS (RT_SHORT_CAP + 4)

struct batch {
    const struct rt_game *games;
    struct rt_answer *answers;
    const struct rt_stage *stage;
    int count;
};

struct job {
    int number; /* or -1 */
    int is_valid;
    struct rt_bimatrix game;
    double *inbox;
};

static int has_started;

static void *part_of(struct rt_place place)
{
    return place.base + rt_core() * place.stride;
}

static int take_unsolved(const struct batch *batch)
{
    int number;

    do
        number = rt_queue_take(batch->count);
    while (number >= 0 && batch->stage != rt_stages && batch->answers[number].outcome != RT_UNSOLVED);
    return number;
}

static void begin(const struct batch *batch, struct job *job, int number)
{
    const struct rt_game *game;

    job->number = number;
    if (number < 0)
        return;
    game = &batch->games[number];
    job->is_valid = game->rows >= 1 && game->rows <= RT_ROWS && game->cols >= 1 && game->cols <= RT_COLS &&
                    (game->numbers || !RT_NEEDS_NUMBERS) && (uintptr_t)game->numbers % sizeof(double) == 0;
    if (job->is_valid) {
        job->game = rt_original(game);
        rt_inbox_fetch(&job->game, job->inbox);
    }
}

static int attempt(const struct rt_stage *stage, const struct job *job, double *const strategies[2], int32_t *pivots)
{
    const int rows = job->game.rows, cols = job->game.cols, shorter = rows < cols ? rows : cols;
    const int32_t budget = stage->kind == RT_STAGE_CAPPED ? CAPPED_PIVOTS * (rows + cols) : rt_pivot_budget(rows, cols);
    rt_real *payoffs = (rt_real *)part_of(stage->payoffs);
    struct rt_solver solver;
    double stakes[2];
    int p, solved;

    rt_solver_place(&solver, RT_SUPPORT_ONLY, rows, cols, shorter < stage->support ? shorter : stage->support,
                    (rt_real *)part_of(stage->tableaux));
    for (p = 0; p < 2; p++) {
        stakes[p] = rt_stake(&job->game, p);
        rt_inbox_load(&job->game, job->inbox, p, stakes[p], payoffs, solver.sides[p].height);
        solver.sides[p].payoffs = payoffs;
        payoffs += solver.sides[p].other * solver.sides[p].height;
    }
    solved = rt_attempt_loaded(&solver, &job->game, stakes, RT_ONLY_LABEL, budget, strategies);
    *pivots += solver.policy.pivots;
    return solved;
}

static void finish(const struct batch *batch, const struct job *job)
{
    const struct rt_stage *stage = batch->stage;
    struct rt_answer *answer = &rt_outbox;
    double *strategies[2];

    strategies[0] = answer->x;
    strategies[1] = answer->y;
    memset(answer, 0, sizeof *answer);
    if (stage != rt_stages)
        answer->pivots = batch->answers[job->number].pivots;
    if (!job->is_valid)
        answer->outcome = RT_BAD_GAME;
    else if (RT_ONLY_LABEL == 0 && stage == rt_stages && rt_inbox_find_pure(&job->game, strategies))
        answer->outcome = RT_SOLVED;
    else if (stage->kind != RT_STAGE_RETRY)
        answer->outcome = attempt(stage, job, strategies, &answer->pivots) ? RT_SOLVED : RT_UNSOLVED;
    else if (rt_solve_fallback(&job->game, RT_ONLY_LABEL, (double *)part_of(stage->tableaux), strategies,
                               &answer->pivots))
        answer->outcome = RT_SOLVED_BY_RETRY;
    rt_copy(&batch->answers[job->number], answer, (int)sizeof *answer);
    rt_copy_start();
    if (answer->outcome == RT_UNSOLVED)
        rt_queue_note_unsolved();
}

static void run_stage(const void *arguments)
{
    struct batch batch;
    struct job jobs[2];
    int turn;

    memcpy(&batch, arguments, sizeof batch);
    if (rt_core() >= batch.stage->cores)
        return;
    jobs[0].inbox = rt_inboxes[0];
    jobs[1].inbox = rt_inboxes[1];
    begin(&batch, &jobs[0], take_unsolved(&batch));
    for (turn = 0; jobs[turn].number >= 0; turn = !turn) {
        /* A game that is taken early is kept from a core that falls idle. So the last few of a batch are not, and nor
         * are those of later stages, which are all long. */
        const int early = batch.stage == rt_stages ? rt_queue_take(batch.count - batch.stage->cores) : -1;

        rt_wait();
        begin(&batch, &jobs[!turn], early);
        finish(&batch, &jobs[turn]);
        if (early < 0)
            begin(&batch, &jobs[!turn], take_unsolved(&batch));
    }
    rt_wait();
}

int rt_init(void)
{
    if (rt_core() != 0 || has_started)
        return RT_ERROR_STATE;
    has_started = 1;
    return rt_team_start();
}

int rt_serve(void)
{
    return rt_core() == 0 ? RT_ERROR_STATE : rt_team_serve();
}

int rt_solve(const struct rt_game *games, struct rt_answer *answers, int count)
{
    struct batch batch;
    int status;

    if (rt_core() != 0 || !has_started)
        return RT_ERROR_STATE;
    if (!games || !answers || count < 0)
        return RT_ERROR_ARGUMENT;
    batch.games = (const struct rt_game *)rt_global_pointer(games, 0);
    batch.answers = (struct rt_answer *)rt_global_pointer(answers, 0);
    batch.count = count;
    batch.stage = rt_stages;
    do {
        rt_queue_start();
        status = rt_team_run(run_stage, &batch, (int)sizeof batch);
    } while (status == RT_OK && rt_queue_has_unsolved() && ++batch.stage < rt_stages + RT_STAGE_COUNT);
    return status;
}
