#include "runtime/host/cpu.h"
#include "runtime/host/games/family.h"
#include "runtime/host/threads.h"

#include <stdatomic.h>
#include <stdlib.h>

enum { LINE_DOUBLES = 8, TURNS_PER_THREAD = 64 };

/* Each thread's memory is the solver's workspace and then, with formulas, both matrices. */
struct rt_games {
    struct rt_threads *threads;
    int thread_count;
    double *memory;
    size_t workspace_doubles, thread_doubles;
    /* The batch in hand. */
    struct rt_problem *problems;
    size_t count;
    atomic_size_t next;
};

struct rt_limits rt_limits(void)
{
    return rt_family.limits;
}

static size_t whole_lines(size_t doubles)
{
    return (doubles + LINE_DOUBLES - 1) / LINE_DOUBLES * LINE_DOUBLES;
}

enum rt_status rt_open(int threads, struct rt_games **games)
{
    const struct rt_limits limits = rt_family.limits;

    if (!games)
        return RT_ERROR_ARGUMENT;
    *games = NULL;
    if (threads < 0 || threads > RT_MOST_THREADS)
        return RT_ERROR_ARGUMENT;
    if (!rt_cpu_is_supported())
        return RT_ERROR_MACHINE;

    struct rt_games *opened = calloc(1, sizeof *opened);
    if (!opened)
        return RT_ERROR_MEMORY;
    opened->thread_count = threads > 0 ? threads : rt_threads_available(rt_family.threads);
    opened->workspace_doubles = whole_lines(RT_FALLBACK_DOUBLES(limits.rows, limits.cols));
    opened->thread_doubles =
        opened->workspace_doubles + (limits.has_formulas ? whole_lines((size_t)2 * limits.rows * limits.cols) : 0);
    opened->memory = aligned_alloc(LINE_DOUBLES * sizeof(double),
                                   opened->thread_doubles * (size_t)opened->thread_count * sizeof(double));

    const enum rt_status status =
        opened->memory ? rt_threads_start(opened->thread_count, &opened->threads) : RT_ERROR_MEMORY;
    if (status == RT_OK)
        *games = opened;
    else
        rt_close(opened);
    return status;
}

void rt_close(struct rt_games *games)
{
    if (!games)
        return;
    rt_threads_stop(games->threads);
    free(games->memory);
    free(games);
}

static void solve_one(const struct rt_games *games, struct rt_problem *problem, double *workspace)
{
    struct rt_bimatrix game = {problem->rows, problem->cols, .payoffs = {problem->payoffs[0], problem->payoffs[1]}};

    if (rt_family.tabulate) {
        double *a = workspace + games->workspace_doubles, *b = a + game.rows * game.cols;

        rt_family.tabulate(problem, a, b);
        game.payoffs[0] = a;
        game.payoffs[1] = b;
    }

    const enum rt_verdict verdict = rt_solve_vectorised(&game, workspace, problem->strategies, &problem->pivots);
    problem->retried = verdict == RT_UNSURE;
    problem->solved = problem->retried ? rt_solve_fallback(&game, rt_family.only_label, workspace, problem->strategies,
                                                           &problem->pivots)
                                       : verdict == RT_SOLVED;
}

/* Games differ a hundredfold in work, so each thread takes a few at a time. */
static void solve_share(void *context, int part, int thread)
{
    struct rt_games *games = context;
    const size_t turn = 1 + games->count / TURNS_PER_THREAD / (size_t)games->thread_count;

    (void)part;
    for (size_t first; (first = atomic_fetch_add(&games->next, turn)) < games->count;)
        for (size_t i = first; i < first + turn && i < games->count; i++)
            solve_one(games, &games->problems[i], games->memory + games->thread_doubles * (size_t)thread);
}

static int is_complete(const struct rt_problem *problem)
{
    const struct rt_limits limits = rt_family.limits;
    const int has_game = limits.has_formulas ? problem->parameters || limits.parameter_count == 0
                                             : problem->payoffs[0] && problem->payoffs[1];

    return has_game && problem->strategies[0] && problem->strategies[1] && problem->rows >= 1 && problem->cols >= 1 &&
           problem->rows <= limits.rows && problem->cols <= limits.cols;
}

enum rt_status rt_solve(struct rt_games *games, struct rt_problem *problems, size_t count)
{
    if (!games || (!problems && count > 0))
        return RT_ERROR_ARGUMENT;
    for (size_t i = 0; i < count; i++)
        if (!is_complete(&problems[i]))
            return RT_ERROR_ARGUMENT;
    games->problems = problems;
    games->count = count;
    games->next = 0;
    rt_threads_run(games->threads, solve_share, games, count > 1 ? games->thread_count : 1);
    return RT_OK;
}
