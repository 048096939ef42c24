#include "codegen/c66x/games_plan.h"

#include "ir/formula.h"
#include "runtime/game/game.h"
#include "support/integers.h"
#include "support/text.h"

#define RT_GAME_PAD 8 /* as in runtime/c66x/games/vectors.h */
#include "runtime/game/primitives.h"

#include "runtime/game/attempt.h"

#include <strings.h>

enum {
    LINE_BYTES = 128,     /* no two cores write to one cache line */
    LEAST_INBOX = 2048,   /* doubles; shorter stripes would spend their time starting copies */
    LEAST_CAPPED = 8,     /* the first sweep's paths reach a support of 6 */
    USUAL_CAPPED = 32,    /* few paths of uniform games pass it */
    EXAMPLE_GAMES = 4096, /* the example's room, where the memory has it */
    EXAMPLE_BYTES = 64 << 20,
    GAME_RECORD_BYTES = 16,
    CODE_PER_STEP = 32, /* bytes, for both copies of a formula: inlined and not */
    UNPINNED = -1,
};

/* Each is UNPINNED until the search sets it. */
struct choices {
    int tableaux, payoffs, retry; /* memories */
    int capped_support;           /* 0 for no capped stage */
};

struct planner {
    const struct chip *chip;
    const struct game_solver *solver;
    struct game_family family;
    int local, external;
    int memories[3], memory_count; /* fastest first */
    int64_t room[MOST_MEMORIES];   /* for the stages */
};

static int64_t in_lines(int64_t bytes)
{
    return round_up_i64(bytes, LINE_BYTES);
}

static int64_t real_bytes(const struct planner *planner)
{
    return planner->solver->precision == GAME_F32 ? sizeof(float) : sizeof(double);
}

static int64_t game_doubles(const struct game_family *family)
{
    return 2 * (int64_t)family->rows * family->cols;
}

static int64_t input_doubles(const struct game_family *family)
{
    return family->formulas ? family->parameter_count : game_doubles(family);
}

/* Each half must hold a whole row or column. */
static int64_t least_inbox(const struct game_family *family)
{
    return min_i64(game_doubles(family), max_int(LEAST_INBOX, 2 * max_int(family->rows, family->cols)));
}

/* What a memory holds besides the stages' pool, the inboxes and the example. Formulas lie with the code. */
static int64_t fixed_bytes(const struct planner *planner, int memory)
{
    const int code = planner->chip->roles[ROLE_SHARED] == NO_MEMORY ? planner->external : planner->memories[1];

    if (memory == planner->local)
        return in_lines(c66x_answer_bytes(&planner->family)) + LINE_BYTES;
    if (memory == code && planner->family.formulas) {
        const struct formula_cost cost = formula_cost(planner->family.formulas);

        return in_lines(cost.table_numbers * (int64_t)sizeof(double) + cost.steps * CODE_PER_STEP);
    }
    return 0;
}

static int64_t example_bytes(const struct game_family *family, int64_t doubles, int64_t games)
{
    return in_lines(doubles * (int64_t)sizeof(double)) + in_lines(games * c66x_answer_bytes(family)) +
           in_lines(games * GAME_RECORD_BYTES) + LINE_BYTES;
}

static struct planner start_planner(const struct game_solver *solver, int rows, int cols)
{
    static const enum memory_role roles[] = {ROLE_TILES, ROLE_SHARED, ROLE_EXTERNAL};
    const struct chip *chip = solver->chip;
    struct planner planner = {chip, solver, *solver->family, .local = chip->roles[ROLE_TILES],
                              .external = chip->roles[ROLE_EXTERNAL]};

    planner.family.rows = rows;
    planner.family.cols = cols;
    for (size_t i = 0; i < COUNT_OF(roles); i++)
        if (chip->roles[roles[i]] != NO_MEMORY)
            planner.memories[planner.memory_count++] = chip->roles[roles[i]];
    for (int i = 0; i < planner.memory_count; i++) {
        const int memory = planner.memories[i];

        planner.room[memory] = memory_capacity(&chip->memories[memory], 0) - fixed_bytes(&planner, memory);
    }
    planner.room[planner.local] -= 2 * least_inbox(&planner.family) * (int64_t)sizeof(double);
    planner.room[planner.external] -= example_bytes(&planner.family, 3 + input_doubles(&planner.family), 1);
    return planner;
}

static int64_t span_of(const struct planner *planner, const struct game_stage *stage, const struct stage_buffer *buffer)
{
    return buffer->bytes * (buffer->memory == planner->local ? 1 : stage->cores);
}

/* The most cores, of the stage's, that have room for `bytes` each after `offset`. */
static int cores_with_room(const struct planner *planner, const struct game_stage *stage, int memory, int64_t bytes)
{
    const int64_t fitting = max_i64(planner->room[memory], 0) / bytes;

    return memory == planner->local && fitting > 0 ? stage->cores : (int)min_i64(fitting, stage->cores);
}

/* Tableaux in a shared memory may leave cores idle. Payoffs may do so only where nothing else is left to try. */
static bool add_stage(const struct planner *planner, struct game_layout *layout, struct game_stage stage)
{
    struct stage_buffer *tableaux = &stage.tableaux, *payoffs = &stage.payoffs;
    const bool together = payoffs->memory == tableaux->memory;

    stage.cores = planner->chip->cores;
    stage.cores = cores_with_room(planner, &stage, tableaux->memory, tableaux->bytes);
    const int with_payoffs =
        cores_with_room(planner, &stage, payoffs->memory, payoffs->bytes + (together ? tableaux->bytes : 0));

    if (with_payoffs == 0 || (with_payoffs < stage.cores && payoffs->memory != planner->external))
        return false;
    stage.cores = with_payoffs;
    payoffs->offset = together ? span_of(planner, &stage, tableaux) : 0;
    for (int i = 0; i < 2; i++) {
        const struct stage_buffer *buffer = i ? payoffs : tableaux;
        int64_t *pool = &layout->pool_bytes[buffer->memory];

        *pool = max_i64(*pool, buffer->offset + span_of(planner, &stage, buffer));
    }
    layout->stages[layout->stage_count++] = stage;
    return true;
}

static struct game_stage pivoting_stage(const struct planner *planner, enum stage_kind kind, int support, int tableaux,
                                        int payoffs)
{
    const int rows = planner->family.rows, cols = planner->family.cols;

    return (struct game_stage){
        .kind = kind,
        .support = support,
        .tableaux = {tableaux, 0, in_lines(real_bytes(planner) * RT_SOLVER_REALS(rows, cols, support))},
        .payoffs = {payoffs, 0, in_lines(real_bytes(planner) * RT_LOADED_REALS(rows, cols))},
    };
}

static int whole_support(const struct planner *planner)
{
    return min_int(planner->family.rows, planner->family.cols);
}

/* Adds the stages before the retry. A single path is followed once, so it has no capped stage. */
static bool add_pivoting(const struct planner *planner, struct choices *choices, struct game_layout *layout)
{
    const bool is_pinned = choices->capped_support != UNPINNED;
    int support = min_int(USUAL_CAPPED, whole_support(planner) - 1);

    if (is_pinned)
        support = choices->capped_support;
    else if (choices->tableaux == planner->local || planner->solver->label > 0)
        support = 0;
    for (; support >= (is_pinned ? 1 : LEAST_CAPPED); support--) {
        if (add_stage(planner, layout,
                      pivoting_stage(planner, STAGE_CAPPED, support, planner->local, choices->payoffs)))
            break;
        if (is_pinned)
            return false;
    }
    choices->capped_support = layout->stage_count > 0 ? support : 0;
    return add_stage(planner, layout,
                     pivoting_stage(planner, STAGE_WHOLE, whole_support(planner), choices->tableaux, choices->payoffs));
}

static bool allows(int pin, int memory)
{
    return pin == UNPINNED || pin == memory;
}

/* The inboxes take what the frequent stages leave of L2, and the rare retry only what is left after them. */
static bool add_retry(struct planner planner, struct choices *choices, struct game_layout *layout)
{
    const struct game_family *family = &planner.family;
    const int64_t bytes = in_lines((int64_t)(sizeof(double) * RT_FALLBACK_DOUBLES(family->rows, family->cols)));
    const int64_t taken = max_i64(layout->pool_bytes[planner.local], choices->retry == planner.local ? bytes : 0);
    const int64_t spare = max_i64(planner.room[planner.local] - taken, 0) / (2 * (int64_t)sizeof(double));

    layout->inbox_doubles = min_i64(game_doubles(family), least_inbox(family) + spare);
    planner.room[planner.local] -= 2 * (layout->inbox_doubles - least_inbox(family)) * (int64_t)sizeof(double);
    for (int i = 0; i < planner.memory_count; i++) {
        const int memory = planner.memories[i];
        const struct game_stage stage = {STAGE_RETRY, 0, whole_support(&planner), {memory, 0, bytes}, {memory, 0, 0}};

        if (allows(choices->retry, memory) && add_stage(&planner, layout, stage)) {
            choices->retry = memory;
            return true;
        }
    }
    return false;
}

/* The fastest memory for the tableaux, and then for the payoffs. */
static bool search(const struct planner *planner, const struct choices *pins, struct choices *choices,
                   struct game_layout *layout)
{
    for (int i = 0; i < planner->memory_count; i++)
        if (planner->room[planner->memories[i]] < 0)
            return false;
    for (int i = 0; i < planner->memory_count * planner->memory_count; i++) {
        *layout = (struct game_layout){0};
        *choices = *pins;
        choices->tableaux = planner->memories[i / planner->memory_count];
        choices->payoffs = planner->memories[i % planner->memory_count];
        /* Payoffs that crowded the capped stage out of a faster memory would save nothing. */
        const bool is_sensible =
            pins->payoffs != UNPINNED || i % planner->memory_count > 0 || choices->tableaux == planner->local;

        if (is_sensible && allows(pins->tableaux, choices->tableaux) && allows(pins->payoffs, choices->payoffs) &&
            add_pivoting(planner, choices, layout) && add_retry(*planner, choices, layout))
            return true;
    }
    return false;
}

static int largest_square(const struct game_solver *solver, const struct choices *pins)
{
    struct choices choices;
    struct game_layout layout;
    int size = min_int(MOST_STRATEGIES, max_int(solver->family->rows, solver->family->cols));

    for (; size > 0; size--) {
        const struct planner planner = start_planner(solver, size, size);

        if (search(&planner, pins, &choices, &layout))
            break;
    }
    return size;
}

static bool read_pins(struct diag *diag, const struct planner *planner, const json_t *json, struct choices *pins)
{
    const char *names[3] = {NULL};
    int *const memories[] = {&pins->tableaux, &pins->payoffs, &pins->retry};
    json_error_t error;

    *pins = (struct choices){UNPINNED, UNPINNED, UNPINNED, UNPINNED};
    if (json && json_unpack_ex((json_t *)json, &error, JSON_STRICT, "{s?s s?s s?s s?i}", "tableaux", &names[0],
                               "payoffs", &names[1], "retry", &names[2], "capped_support", &pins->capped_support)) {
        diag_error(diag, NOWHERE, "the plan's choices are not those of a C66x game solver: %s", error.text);
        diag_hint(diag, "tableaux, payoffs and retry each name a memory, and capped_support is a number");
        return false;
    }
    if (json_object_get(json, "capped_support") &&
        (pins->capped_support < 0 || pins->capped_support > whole_support(planner)))
        return DIAG_FAIL(diag, NOWHERE, "the plan's capped_support must be from 0 to %d", whole_support(planner));
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        for (int k = 0; names[i] && k < planner->memory_count; k++)
            if (strcasecmp(names[i], planner->chip->memories[planner->memories[k]].name) == 0)
                *memories[i] = planner->memories[k];
        if (names[i] && *memories[i] == UNPINNED)
            return DIAG_FAIL(diag, NOWHERE, "the plan names %s, which is no memory of %s that a game solver can use",
                             names[i], planner->chip->name);
    }
    return true;
}

/* The games and their answers may each take a quarter of what is left. */
static void size_example(const struct planner *planner, struct game_layout *layout)
{
    const struct game_family *family = &planner->family;
    const int64_t left = planner->room[planner->external] - layout->pool_bytes[planner->external];
    const int64_t share = min_i64(EXAMPLE_BYTES, max_i64(left / 4 - LINE_BYTES, 0));

    layout->example_games = min_i64(EXAMPLE_GAMES, 1 + share / (c66x_answer_bytes(family) + GAME_RECORD_BYTES));
    layout->example_doubles = min_i64(1 + layout->example_games * (2 + input_doubles(family)),
                                      3 + input_doubles(family) + share / (int64_t)sizeof(double));
}

/* Fitted to the cycle model, for a game that takes 3/8 of a pivot for each label, at a support of 3. */
static int64_t estimate_cycles(const struct planner *planner, const struct game_layout *layout)
{
    enum { PER_GAME = 10000, PER_PIVOT = 250, PER_LABEL = 120, PER_ROW_OF_PIVOT = 7, PER_PAYOFF = 4 };
    enum { MORE_IN_STRIPES = 3, MORE_OFF_CHIP = 6 };
    const struct game_stage *stage = &layout->stages[0];
    const struct game_family *family = &planner->family;
    const struct chip *chip = planner->chip;
    const int64_t labels = family->rows + family->cols, cells = (int64_t)family->rows * family->cols;
    const int64_t row_cycles = PER_ROW_OF_PIVOT * real_bytes(planner) / (int64_t)sizeof(float);
    const int64_t pivot = PER_PIVOT + labels / 2 * row_cycles * (stage->tableaux.memory == planner->local ? 1 : 2);
    const int64_t payoff = PER_PAYOFF + (layout->inbox_doubles < game_doubles(family) ? MORE_IN_STRIPES : 0) +
                           (stage->payoffs.memory == planner->external ? MORE_OFF_CHIP : 0);
    const int64_t formulas = family->formulas ? formula_cost(family->formulas).steps / 2 : 0;
    const int64_t computing = PER_GAME + labels * PER_LABEL + cells * (2 * payoff + formulas) + 3 * labels / 8 * pivot;
    const int64_t traffic = input_doubles(family) * (int64_t)sizeof(double) + c66x_answer_bytes(family) +
                            (stage->payoffs.memory == planner->external ? 3 * stage->payoffs.bytes / 2 : 0);

    return max_i64(computing / stage->cores, traffic * chip->clock_mhz / chip->memories[planner->external].mb_per_s);
}

static json_t *describe_memory(const struct planner *planner, const struct game_layout *layout)
{
    json_t *table = json_object();

    for (int i = 0; i < planner->memory_count; i++) {
        const int index = planner->memories[i];
        const struct memory *memory = &planner->chip->memories[index];
        int64_t used = memory->runtime + fixed_bytes(planner, index) + layout->pool_bytes[index];

        if (index == planner->local)
            used += 2 * layout->inbox_doubles * (int64_t)sizeof(double);
        if (index == planner->external)
            used += example_bytes(&planner->family, layout->example_doubles, layout->example_games);
        json_object_set_new(table, memory->name,
                            json_pack("{sI sI}", "used", (json_int_t)used, "size", (json_int_t)memory->size));
    }
    return table;
}

static const char *describe_buffer(struct arena *arena, const struct chip *chip, const struct stage_buffer *buffer)
{
    if (buffer->bytes == 0)
        return "with them";
    return arena_printf(arena, "%s of %s", as_size(arena, buffer->bytes), chip->memories[buffer->memory].name);
}

static const char *report(struct arena *arena, const struct planner *planner, const struct game_layout *layout)
{
    static const char *const names[] = {"short paths", "any path", "retry"};
    const struct chip *chip = planner->chip;
    struct text text = {.arena = arena};

    text_printf(&text, "%-12s %5s %8s  %-20s %s\n", "STAGE", "CORES", "SUPPORT", "TABLEAUX, A CORE", "PAYOFFS, A CORE");
    for (const struct game_stage *stage = layout->stages; stage < layout->stages + layout->stage_count; stage++)
        text_printf(&text, "%-12s %5d %8d  %-20s %s\n", names[stage->kind], stage->cores, stage->support,
                    describe_buffer(arena, chip, &stage->tableaux), describe_buffer(arena, chip, &stage->payoffs));
    if (layout->inbox_doubles == game_doubles(&planner->family))
        text_printf(&text, "A game's original payoffs reach %s whole.\n", chip->memories[planner->local].name);
    else
        text_printf(&text, "The original payoffs of a game of over %d cells pass through %s in stripes.\n",
                    (int)(layout->inbox_doubles / 2), chip->memories[planner->local].name);
    text_printf(&text, "The example program keeps %s of %s for a batch.\n",
                as_size(arena, example_bytes(&planner->family, layout->example_doubles, layout->example_games)),
                chip->memories[planner->external].name);
    return text_string(&text);
}

static bool refuse(struct diag *diag, const struct game_solver *solver, const struct choices *pins, bool is_pinned)
{
    const struct game_family *family = solver->family;
    const int largest = largest_square(solver, pins);

    diag_error(diag, family->where, "a solver for games of %d x %d does not fit in the memories of %s%s", family->rows,
               family->cols, solver->chip->name, is_pinned ? " as the plan pins it" : "");
    if (largest > 0)
        diag_hint(diag, "the largest square game that fits is %d x %d", largest, largest);
    else if (family->formulas)
        diag_hint(diag, "constant tables lie on the chip, with the code; make a large one an `input`");
    return false;
}

bool c66x_plan_games(struct arena *arena, struct diag *diag, const struct game_solver *solver, const json_t *pins,
                     struct game_plan *plan)
{
    const struct planner planner = start_planner(solver, solver->family->rows, solver->family->cols);
    const struct memory *memories = solver->chip->memories;
    struct game_layout *layout = ARENA_NEW(arena, struct game_layout, 1);
    struct choices pinned, choices;

    if (!read_pins(diag, &planner, pins, &pinned))
        return false;
    if (!search(&planner, &pinned, &choices, layout))
        return refuse(diag, solver, &pinned, json_object_size(pins) > 0);
    size_example(&planner, layout);
    *plan = (struct game_plan){
        .choices = json_pack("{ss ss ss si}", "tableaux", memories[choices.tableaux].name, "payoffs",
                             memories[choices.payoffs].name, "retry", memories[choices.retry].name, "capped_support",
                             choices.capped_support),
        .memory = describe_memory(&planner, layout),
        .estimated_cycles = estimate_cycles(&planner, layout),
        .report = report(arena, &planner, layout),
        .detail = layout,
    };
    return true;
}
