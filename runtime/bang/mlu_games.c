#include "runtime/bang/mlu_games.h"

#include "runtime/bang/game_job.h"
#include "runtime/bang/mlu_family.h"
#include "runtime/bang/mlu_lanes.h"
#include "runtime/game/load.h"
#include "runtime/game/primitives.h"
#include "runtime/game/solver.h"
#include "runtime/game_test.h"

#include <stdlib.h>

/* A lane's staging memory holds its input, and its outcomes from `outcomes_at`. */
struct rt_context {
    struct rt_lanes lanes;
    size_t outcome_bytes, outcomes_at;
    double (*stakes)[2]; /* for each game of a batch */
    double *fallback_workspace;
    struct rt_game *games; /* in flight */
    int count;
};

static const struct rt_family *const family = &rt_the_family;

/* The floats that `count` jobs take, ahead of their payoffs. */
static int job_floats(int count)
{
    return RT_PADDED(count * (int)(sizeof(struct rt_job) / sizeof(float)));
}

static int open_context(struct rt_context *context, const struct rt_settings *settings)
{
    const int status = rt_lanes_plan(&context->lanes, settings), share = context->lanes.share;
    const int64_t input_floats = job_floats(share) + (int64_t)share * RT_JOB_PAYOFFS(family->rows, family->cols);

    if (status != RT_OK || input_floats > INT32_MAX)
        return RT_BAD_ARGUMENT;
    context->outcome_bytes = RT_OUTCOME_BYTES(family->rows, family->cols);
    context->outcomes_at = (size_t)input_floats * sizeof(float);
    context->stakes = calloc((size_t)context->lanes.batch, sizeof *context->stakes);
    context->fallback_workspace = malloc(RT_FALLBACK_DOUBLES(family->rows, family->cols) * sizeof(double));
    if (!context->stakes || !context->fallback_workspace)
        return RT_NO_MEMORY;

    const size_t outcomes = (size_t)share * context->outcome_bytes;
    const struct rt_lane_sizes sizes = {context->outcomes_at, outcomes, context->outcomes_at + outcomes};
    return rt_lanes_open(&context->lanes, sizes, NULL, 0);
}

int rt_create(struct rt_context **context, const struct rt_settings *settings)
{
    if (!context)
        return RT_BAD_ARGUMENT;
    *context = calloc(1, sizeof **context);
    if (!*context)
        return RT_NO_MEMORY;

    const int status = open_context(*context, settings);
    if (status != RT_OK) {
        rt_destroy(*context);
        *context = NULL;
    }
    return status;
}

int rt_destroy(struct rt_context *context)
{
    if (!context)
        return RT_OK;
    const int status = rt_lanes_close(&context->lanes);

    free(context->stakes);
    free(context->fallback_workspace);
    free(context);
    return status;
}

static int is_valid(const struct rt_game *game)
{
    const int has_payoffs = game->payoffs[0] && game->payoffs[1];
    const int has_parameters = game->parameters || family->parameter_count == 0;

    return game->rows >= 1 && game->rows <= family->rows && game->cols >= 1 && game->cols <= family->cols &&
           (family->formulas[0] ? has_parameters : has_payoffs) && game->strategies[0] && game->strategies[1];
}

static struct rt_bimatrix bimatrix_of(const struct rt_game *game)
{
    struct rt_bimatrix bimatrix = {.rows = game->rows, .cols = game->cols, .parameters = game->parameters};

    for (int player = 0; player < 2; player++) {
        bimatrix.formulas[player] = family->formulas[player];
        bimatrix.payoffs[player] = family->formulas[player] ? NULL : game->payoffs[player];
    }
    return bimatrix;
}

/* Writes a game's payoffs, and returns where they end. */
static float *load_game(const struct rt_game *game, double stakes[2], float *payoffs)
{
    const struct rt_bimatrix bimatrix = bimatrix_of(game);

    for (int player = 0; player < 2; player++) {
        const int height = RT_PADDED(rt_strategy_count(&bimatrix, player));

        stakes[player] = rt_stake(&bimatrix, player);
        rt_load_payoffs(&bimatrix, player, stakes[player], payoffs, height);
        payoffs += height * rt_strategy_count(&bimatrix, !player);
    }
    return payoffs;
}

static cnrtRet_t queue_lane(struct rt_context *context, int first, const struct rt_game *games, int count)
{
    const struct rt_lane *lane = &context->lanes.lanes[first];
    const int step = context->lanes.count, jobs = (count - first + step - 1) / step;
    struct rt_job *job = (struct rt_job *)(void *)lane->staging;
    float *start = (float *)(void *)lane->staging, *end = start + job_floats(jobs);
    cnrtRet_t status = cnrtSetDevice(lane->card);

    for (int i = first; i < count; i += step) {
        *job++ = (struct rt_job){games[i].rows, games[i].cols, family->only_label, (int32_t)(end - start)};
        end = load_game(&games[i], context->stakes[i], end);
    }
    if (status == cnrtSuccess)
        status = cnrtMemcpyAsync(lane->input, start, (size_t)(end - start) * sizeof(float), lane->queue,
                                 cnrtMemcpyHostToDev);
    if (status == cnrtSuccess)
        status = rt_launch(lane->queue, lane->input, lane->work, jobs);
    if (status == cnrtSuccess)
        status = cnrtMemcpyAsync(lane->staging + context->outcomes_at, lane->work,
                                 (size_t)jobs * context->outcome_bytes, lane->queue, cnrtMemcpyDevToHost);
    return status;
}

int rt_submit(struct rt_context *context, struct rt_game *games, int count)
{
    int status = RT_OK;

    if (!context || !games || count < 1 || count > context->lanes.batch)
        return RT_BAD_ARGUMENT;
    if (context->games || context->lanes.has_timed_out)
        return context->games ? RT_BUSY : RT_TIMEOUT;
    for (int i = 0; i < count; i++)
        if (!is_valid(&games[i]))
            return RT_BAD_ARGUMENT;
    for (int i = 0; i < count; i++)
        games[i].solved = games[i].on_host = games[i].pivots = 0;
    for (int lane = 0; lane < context->lanes.count && lane < count && status == RT_OK; lane++)
        status = (int)queue_lane(context, lane, games, count);
    if (status != RT_OK) {
        rt_lanes_sync(&context->lanes);
        return status;
    }
    context->games = games;
    context->count = count;
    return RT_OK;
}

static void finish_game(const struct rt_context *context, int index)
{
    const struct rt_lanes *lanes = &context->lanes;
    const char *staged = lanes->lanes[index % lanes->count].staging + context->outcomes_at +
                         (size_t)(index / lanes->count) * context->outcome_bytes;
    const struct rt_outcome *outcome = (const struct rt_outcome *)(const void *)staged;
    const float *weights = (const float *)(const void *)(outcome + 1);
    struct rt_game *game = &context->games[index];
    const struct rt_bimatrix bimatrix = bimatrix_of(game);
    double regret;

    for (int player = 0; outcome->solved && player < 2; player++)
        for (int i = 0; i < rt_strategy_count(&bimatrix, player); i++)
            game->strategies[player][i] = weights[player * RT_PADDED(family->rows) + i];
    game->pivots = outcome->pivots;
    game->on_host = !outcome->solved || !rt_confirm(&bimatrix, context->stakes[index], game->strategies, &regret);
    game->solved = !game->on_host || rt_solve_fallback(&bimatrix, family->only_label, context->fallback_workspace,
                                                       game->strategies, &game->pivots);
}

int rt_collect(struct rt_context *context)
{
    if (!context || !context->games)
        return RT_BAD_ARGUMENT;
    const int status = rt_lanes_sync(&context->lanes);

    for (int i = 0; i < context->count && status == RT_OK; i++)
        finish_game(context, i);
    context->games = NULL;
    return status;
}

int rt_run(struct rt_context *context, struct rt_game *games, int count)
{
    int status = context && games && count >= 0 ? RT_OK : RT_BAD_ARGUMENT;

    for (int done = 0, part; done < count && status == RT_OK; done += part) {
        part = count - done < context->lanes.batch ? count - done : context->lanes.batch;
        status = rt_submit(context, games + done, part);
        if (status == RT_OK)
            status = rt_collect(context);
    }
    return status;
}

/* One game goes to the first lane. */
static int run_between(struct rt_context *context, struct rt_game *game, const cnrtNotifier_t marks[2],
                       float *microseconds)
{
    const cnrtQueue_t queue = context->lanes.lanes[0].queue;
    int status = (int)cnrtPlaceNotifier(marks[0], queue);

    if (status == RT_OK)
        status = rt_submit(context, game, 1);
    if (status != RT_OK)
        return status;
    status = (int)cnrtPlaceNotifier(marks[1], queue);
    status = rt_first_error(status, rt_collect(context));
    return status == RT_OK ? (int)cnrtNotifierDuration(marks[0], marks[1], microseconds) : status;
}

int rt_self_test(struct rt_context *context, char *record)
{
    const struct rt_test_game *test = &rt_test_game;

    if (!context || !record)
        return RT_BAD_ARGUMENT;
    double *x = calloc((size_t)test->rows + (size_t)test->cols, sizeof *x);
    if (!x)
        return RT_NO_MEMORY;
    struct rt_game game = {test->rows,
                           test->cols,
                           {test->payoffs, test->payoffs + test->rows * test->cols},
                           test->parameters,
                           .strategies = {x, x + test->rows}};
    cnrtNotifier_t marks[2] = {NULL, NULL};
    int status = (int)cnrtSetDevice(context->lanes.lanes[0].card);
    float microseconds = 0;

    for (int i = 0; i < 2 && status == RT_OK; i++)
        status = (int)cnrtNotifierCreate(&marks[i]);
    if (status == RT_OK)
        status = run_between(context, &game, marks, &microseconds);
    for (int i = 0; i < 2 && marks[i]; i++)
        status = rt_first_error(status, (int)cnrtNotifierDestroy(marks[i]));
    const int passed = rt_record_game(record, status == RT_OK && game.solved && !game.on_host, x, x + test->rows, "ns",
                                      (uint64_t)(microseconds * 1000));
    free(x);
    return rt_first_error(status, passed ? RT_OK : RT_TEST_FAILED);
}
