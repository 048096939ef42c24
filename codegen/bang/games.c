#include "codegen/bang/bang.h"

#include "codegen/bang/project.h"
#include "codegen/c/formula.h"
#include "runtime/bang/game_job.h"
#include "runtime/game/primitives.h"
#include "runtime/game/solver.h"
#include "support/integers.h"

#include <inttypes.h>
#include <strings.h>

enum { FEWEST_SLOTS = 8 }; /* with less room for a support, most games would go back to the host */

/* Cycles, fitted to the virtual MLU: to set up each strategy and try it as a pure one, and for a pivot and each of its
 * rows. */
enum { STRATEGY_CYCLES = 150, PIVOT_CYCLES = 1300, ROW_CYCLES = 15 };

struct solver_plan {
    int slots;
    bool payoffs_in_nram;
};

static int64_t nram_bytes(const struct game_family *family, struct solver_plan plan)
{
    const int64_t rows = family->rows, cols = family->cols;

    return (int64_t)sizeof(float) * (RT_SOLVER_REALS(rows, cols, plan.slots) + 2 * (int64_t)RT_GAME_SPARE +
                                     (plan.payoffs_in_nram ? RT_JOB_PAYOFFS(rows, cols) : 0));
}

/* The most slots, up to `most`, that fit; 0 if none does. */
static int slots_that_fit(const struct game_family *family, bool payoffs_in_nram, int most, int64_t capacity)
{
    while (most > 0 && nram_bytes(family, (struct solver_plan){most, payoffs_in_nram}) > capacity)
        most--;
    return most;
}

static bool read_pins(struct diag *diag, const json_t *pins, int enough, int *slots, const char **payoffs)
{
    json_error_t error;

    if (!pins)
        return true;
    if (json_unpack_ex((json_t *)pins, &error, JSON_STRICT, "{s?i s?s}", "slots", slots, "payoffs", payoffs) != 0)
        return DIAG_FAIL(diag, NOWHERE, "an MLU's choices are the number \"slots\" and the word \"payoffs\": %s",
                         error.text);
    if (json_object_get(pins, "slots") && (*slots < 1 || *slots > enough))
        return DIAG_FAIL(diag, NOWHERE, "\"slots\" must be from 1 to %d for these games, not %d", enough, *slots);
    return !*payoffs || strcasecmp(*payoffs, "NRAM") == 0 || strcasecmp(*payoffs, "GDRAM") == 0 ||
           DIAG_FAIL(diag, NOWHERE, "\"payoffs\" must be \"NRAM\" or \"GDRAM\"");
}

static bool refuse_size(struct diag *diag, const struct game_family *family, struct solver_plan least, int64_t capacity)
{
    struct game_family square = {.rows = max_int(family->rows, family->cols)};

    diag_error(diag, family->where,
               "a solver for %d x %d games needs %" PRId64 " bytes of NRAM; %" PRId64 " are available", family->rows,
               family->cols, nram_bytes(family, least), capacity);
    for (square.cols = square.rows; square.rows > 0 && nram_bytes(&square, least) > capacity; square.cols--)
        square.rows--;
    if (square.rows > 0)
        diag_hint(diag, "games up to %d x %d fit", square.rows, square.cols);
    return false;
}

/* Most uniform games have a pure equilibrium, so the mean is only one pivot for every four strategies. */
static int64_t estimate_cycles(const struct chip *chip, const struct game_family *family, struct solver_plan plan)
{
    const int64_t strategies = family->rows + family->cols, height = RT_PADDED(max_int(family->rows, family->cols));
    const int64_t fetch = plan.payoffs_in_nram ? 0 : chip->dma.latency_cycles;
    const int64_t pivot = PIVOT_CYCLES + ROW_CYCLES * height + fetch;

    return (strategies * (STRATEGY_CYCLES + fetch / 2) + strategies * pivot / 4) / chip->cores;
}

static bool plan_solver(struct arena *arena, struct diag *diag, const struct game_solver *solver, const json_t *pins,
                        struct game_plan *result)
{
    const struct game_family *family = solver->family;
    const struct memory *nram = &solver->chip->memories[solver->chip->roles[ROLE_TILES]];
    const int64_t capacity = memory_capacity(nram, 0);
    const int enough = min_int(family->rows, family->cols);
    struct solver_plan *plan = ARENA_NEW(arena, struct solver_plan, 1);
    const char *payoffs = NULL;
    int pinned = 0;

    if (!read_pins(diag, pins, enough, &pinned, &payoffs))
        return false;
    const int most = pinned ? pinned : enough, fewest = pinned ? pinned : min_int(enough, FEWEST_SLOTS);

    /* The payoffs are read once a pivot and the tableau several times over, so the tableau comes first. */
    plan->payoffs_in_nram =
        payoffs ? strcasecmp(payoffs, "NRAM") == 0 : slots_that_fit(family, true, most, capacity) == most;
    plan->slots = slots_that_fit(family, plan->payoffs_in_nram, most, capacity);
    if (plan->slots < fewest)
        return refuse_size(diag, family, (struct solver_plan){fewest, plan->payoffs_in_nram}, capacity);
    payoffs = plan->payoffs_in_nram ? "NRAM" : "GDRAM";
    *result = (struct game_plan){
        .choices = json_pack("{si ss}", "slots", plan->slots, "payoffs", payoffs),
        .memory = json_pack("{s{sI sI}}", nram->name, "used", (json_int_t)nram_bytes(family, *plan), "size",
                            (json_int_t)nram->size),
        .estimated_cycles = estimate_cycles(solver->chip, family, *plan),
        .report =
            arena_printf(arena, "One game on each of %d cores: support-only tableaux of %d slots, payoffs in %s.\n",
                         solver->chip->cores, plan->slots, payoffs),
        .detail = plan,
    };
    return true;
}

static bool emit_solver(struct project *project, struct diag *diag, const struct game_compilation *compilation)
{
    static const char *const files[] = {
        "runtime/bang/mlu_games.h",
        "runtime/bang/mlu_games.c",
        "runtime/bang/mlu_family.h",
        "runtime/bang/game_job.h",
        "runtime/bang/game_task.h",
        "runtime/bang/game_vectors.h",
        NULL,
    };
    const struct formula_style style = {"rt_formula", "static inline", "static const", GAME_F64};
    const struct game_solver *solver = compilation->solver;
    const struct game_family *family = solver->family;
    const struct solver_plan *plan = compilation->plan->detail;
    struct arena *arena = project->arena;
    struct text formulas = {.arena = arena}, layout = {.arena = arena};

    (void)diag;
    if (family->formulas) {
        formula_print(&formulas, family, &style);
        formula_print_layout(&layout, family);
    }
    const struct substitution words[] = {
        {"ORIGIN", arena_printf(arena, "%s, up to %d x %d, for %s", as_comment(arena, family->name), family->rows,
                                family->cols, solver->chip->name)},
        {"PREFIX", project->prefix},
        {"ROWS", bang_number(arena, family->rows)},
        {"COLS", bang_number(arena, family->cols)},
        {"LABEL", bang_number(arena, solver->label)},
        {"SLOTS", bang_number(arena, plan->slots)},
        {"PAYOFFS_IN_NRAM", bang_number(arena, plan->payoffs_in_nram)},
        {"FORMULAS", text_string(&formulas)},
        {"FORMULA_NAMES", family->formulas ? "rt_formula_a, rt_formula_b" : "0, 0"},
        {"PARAMETER_COUNT", bang_number(arena, family->parameter_count)},
        {"LAYOUT", text_string(&layout)},
        {NULL},
    };
    bang_add_common_files(project, solver->chip);
    project_add_runtime(project, files);
    project_add_template(project, "rt.h", "runtime/bang/project/games.h.in", words);
    project_add_template(project, "rt_kernels.mlu", "runtime/bang/project/games.mlu.in", words);
    project_add_template(project, "rt_family.c", "runtime/bang/project/family.c.in", words);
    project_add_template(project, "README.md", "runtime/bang/project/games.md.in", words);
    return true;
}

static const char *const explored[] = {"payoffs=NRAM,GDRAM", NULL};

const struct game_backend bang_game_backend = {.plan = plan_solver, .emit = emit_solver, .explored = explored};
