/* Chooses the accelerator: the smallest of those that fit and are about as fast as the fastest. */
#include "codegen/hls/games.h"

#include "support/integers.h"
#include "support/text.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

enum {
    FREE = -1,
    LEAST_SUPPORT = 16,        /* short paths stay well within this */
    NEAR_PERCENT = 103,        /* of the fastest time */
    MOST_FORMULA_STEPS = 8192, /* a pipeline unrolls every sum */
    DRIVER_TIMEOUT_US = 10000000,
    MOST_VIVADO_BUFFERS = 2
};

static const char *const form_names[] = {"full", "reduced", "support-only"};

/* A choice is one of `words`, or a number that goes from `least` to `most` by steps of one or by doubling. */
static const struct {
    const char *name;
    const char *const *words;
    int least, most;
    bool doubles;
} choices[CHOICE_COUNT] = {
    [CHOICE_FORM] = {"form", form_names, 0, RT_SUPPORT_ONLY},
    [CHOICE_SUPPORT] = {"support", NULL, 1, MOST_STRATEGIES},
    [CHOICE_ROW_LANES] = {"row_lanes", NULL, 4, 128, true},
    [CHOICE_COLUMN_LANES] = {"column_lanes", NULL, 1, 32, true},
    [CHOICE_RACERS] = {"racers", NULL, 1, 16, true},
    [CHOICE_BUFFERS] = {"buffers", NULL, 1, 8, true},
    [CHOICE_PAYOFF_MEMORY] = {"payoff_memory", ram_names, 0, RAM_COUNT - 1},
    [CHOICE_TABLEAU_MEMORY] = {"tableau_memory", ram_names, 0, RAM_COUNT - 1},
    [CHOICE_FORMULA_INTERVAL] = {"formula_interval", NULL, 1, 4 * MOST_FORMULA_STEPS, true},
};

struct search {
    const struct game_task *task;
    int pins[CHOICE_COUNT];
    int most_buffers;
    int64_t fast_enough; /* 0 while looking for the fastest */
    bool has_found;
    struct accelerator best;
    /* For an error message: the accelerator that is the nearest to fitting, or else why there is none. */
    bool has_nearest;
    struct accelerator nearest;
    const char *objection;
};

static int next_value(enum choice choice, int value)
{
    return choices[choice].doubles ? 2 * value : value + 1;
}

static int shorter_side(const struct game_task *task)
{
    return min_int(task->strategies[ROW_PLAYER], task->strategies[COLUMN_PLAYER]);
}

/* Thousandths of what may be used, for each resource: their greatest, or their sum. */
static int64_t share_taken(const struct game_task *task, const struct accelerator *accelerator, bool greatest)
{
    int64_t result = 0;

    for (int resource = 0; resource < RESOURCE_COUNT; resource++) {
        const int64_t share = 1000 * accelerator->used.of[resource] / (task->fabric.usable.of[resource] + 1);

        result = greatest ? max_i64(result, share) : result + share;
    }
    return result;
}

static bool is_better(const struct search *search, const struct accelerator *candidate)
{
    if (search->fast_enough == 0)
        return !search->has_found || candidate->game_cycles < search->best.game_cycles;
    return candidate->game_cycles <= search->fast_enough &&
           share_taken(search->task, candidate, false) < share_taken(search->task, &search->best, false);
}

static void consider(struct search *search, struct accelerator *candidate)
{
    const struct game_task *task = search->task;
    const char *objection = accelerator_objection(task, candidate->chosen);

    if (candidate->chosen[CHOICE_BUFFERS] > search->most_buffers)
        objection = "Vivado HLS has at most two buffers";
    if (candidate->chosen[CHOICE_FORM] != RT_SUPPORT_ONLY && candidate->chosen[CHOICE_SUPPORT] < shorter_side(task))
        objection = "only the support-only form has a cap on the support";
    if (objection) {
        search->objection = objection;
        return;
    }
    accelerator_measure(task, candidate);
    if (resources_exceed(&candidate->used, &task->fabric.usable) == RESOURCE_COUNT &&
        resources_exceed(&candidate->used_at_worst, &task->fabric.free) == RESOURCE_COUNT) {
        if (is_better(search, candidate))
            search->best = *candidate;
        search->has_found = true;
    } else if (!search->has_nearest || share_taken(task, candidate, true) < share_taken(task, &search->nearest, true)) {
        search->nearest = *candidate;
        search->has_nearest = true;
    }
}

/* Tries every value of `choice` and of those after it. The support is already set. */
static void enumerate(struct search *search, struct accelerator *candidate, enum choice choice)
{
    if (choice == CHOICE_COUNT) {
        consider(search, candidate);
        return;
    }
    const int pin = choice == CHOICE_SUPPORT ? candidate->chosen[choice] : search->pins[choice];

    for (int value = pin == FREE ? choices[choice].least : pin; value <= (pin == FREE ? choices[choice].most : pin);
         value = next_value(choice, value)) {
        candidate->chosen[choice] = value;
        enumerate(search, candidate, choice + 1);
    }
}

/* A cap on the support leaves games unsolved, so it is as high as will fit, whatever that costs in speed. */
static bool find(struct search *search)
{
    const int whole = shorter_side(search->task), pin = search->pins[CHOICE_SUPPORT];
    struct accelerator candidate = {.chosen[CHOICE_SUPPORT] = pin == FREE ? whole : min_int(pin, whole)};
    int *support = &candidate.chosen[CHOICE_SUPPORT];

    enumerate(search, &candidate, 0);
    for (int cap = MOST_STRATEGIES; pin == FREE && !search->has_found && cap >= LEAST_SUPPORT; cap /= 2) {
        /* With the right-hand side, that makes a power of two. */
        *support = cap - 1;
        if (*support < whole)
            enumerate(search, &candidate, 0);
    }
    if (search->has_found) {
        search->fast_enough = search->best.game_cycles * NEAR_PERCENT / 100;
        enumerate(search, &candidate, 0);
    }
    return search->has_found;
}

static struct search free_search(const struct game_task *task, enum hls_tool tool)
{
    struct search search = {.task = task,
                            .most_buffers = tool == TOOL_VIVADO ? MOST_VIVADO_BUFFERS : choices[CHOICE_BUFFERS].most};

    for (int choice = 0; choice < CHOICE_COUNT; choice++)
        search.pins[choice] = FREE;
    search.pins[CHOICE_FORMULA_INTERVAL] = task->has_formulas ? FREE : 1;
    return search;
}

/* The greatest n for which an n x n game of matrices fits, or 0. */
static int largest_square(struct game_task task, bool may_cap)
{
    int fits = 0;

    task.has_formulas = false;
    for (int too_large = MOST_STRATEGIES + 1; too_large - fits > 1;) {
        const int size = (fits + too_large) / 2;
        struct search search = free_search(&task, TOOL_VITIS);

        task.strategies[ROW_PLAYER] = task.strategies[COLUMN_PLAYER] = size;
        search.pins[CHOICE_SUPPORT] = may_cap ? LEAST_SUPPORT - 1 : size;
        search.pins[CHOICE_COLUMN_LANES] = search.pins[CHOICE_RACERS] = search.pins[CHOICE_BUFFERS] = 1;
        *(find(&search) ? &fits : &too_large) = size;
    }
    return fits;
}

static json_t *choice_json(enum choice choice, int value)
{
    return choices[choice].words ? json_string(choices[choice].words[value]) : json_integer(value);
}

static bool read_pin(struct arena *arena, struct diag *diag, enum choice choice, const json_t *given, int *pin)
{
    struct text allowed = {.arena = arena};

    for (int value = choices[choice].least; value <= choices[choice].most; value = next_value(choice, value)) {
        const char *word = choices[choice].words ? choices[choice].words[value] : NULL;

        *pin = value;
        if (word ? json_is_string(given) && strcasecmp(word, json_string_value(given)) == 0
                 : json_integer_value(given) == value)
            return true;
        if (word)
            text_printf(&allowed, "%s\"%s\"", value ? ", " : "one of ", word);
    }
    if (!choices[choice].words)
        text_printf(&allowed, "a %s from %d to %d", choices[choice].doubles ? "power of two" : "whole number",
                    choices[choice].least, choices[choice].most);
    return DIAG_FAIL(diag, NOWHERE, "in the plan, choices.%s must be %s", choices[choice].name, text_string(&allowed));
}

static bool read_pins(struct arena *arena, struct diag *diag, const json_t *pins, struct search *search)
{
    const char *key;
    json_t *value;

    json_object_foreach ((json_t *)pins, key, value) {
        struct text names = {.arena = arena};
        enum choice choice = 0;

        for (; choice < CHOICE_COUNT && strcmp(choices[choice].name, key) != 0; choice++)
            text_printf(&names, "%s%s", choice ? ", " : "", choices[choice].name);
        if (choice == CHOICE_COUNT) {
            diag_error(diag, NOWHERE, "in the plan, an FPGA has no choice called `%.100s`", key);
            diag_hint(diag, "its choices are %s", text_string(&names));
            return false;
        }
        if (!read_pin(arena, diag, choice, value, &search->pins[choice]))
            return false;
    }
    return true;
}

static bool refuse(struct arena *arena, struct diag *diag, const struct game_solver *solver,
                   const struct hls_game_plan *plan, const struct search *search)
{
    const struct game_task *task = &plan->task;
    struct search unpinned = free_search(task, plan->tool);

    /* Advice takes several more searches, which a caller that only counts errors can do without. */
    if (!diag->stream)
        return DIAG_FAIL(diag, NOWHERE, "it does not fit");
    const bool pins_are_to_blame = find(&unpinned);

    if (!search->has_nearest)
        return DIAG_FAIL(diag, NOWHERE, "the plan's choices do not go together: %s", search->objection);
    const bool is_over = resources_exceed(&search->nearest.used, &task->fabric.usable) != RESOURCE_COUNT;
    const struct resources *used = is_over ? &search->nearest.used : &search->nearest.used_at_worst;
    const struct resources *limit = is_over ? &task->fabric.usable : &task->fabric.free;
    const enum resource resource = resources_exceed(used, limit);
    const int capped = largest_square(*task, true), whole = largest_square(*task, false);

    diag_error(diag, solver->family->where, "a %d x %d game does not fit on %s%s: it needs %s, and %s may be used",
               solver->family->rows, solver->family->cols, solver->chip->name,
               pins_are_to_blame ? " with the plan's choices" : "",
               resource_amount(arena, resource, used->of[resource]),
               resource_amount(arena, resource, limit->of[resource]));
    if (pins_are_to_blame)
        diag_hint(diag, "it fits without them");
    else if (capped == 0)
        diag_hint(diag, "no game fits; check the chip file's memories and units");
    else
        diag_hint(diag, "the largest square game that fits is %d x %d, or %d x %d with no cap on the support%s%s",
                  capped, capped, whole, whole, task->has_formulas ? "; formulas take some of that room" : "",
                  task->precision == GAME_F64 ? "; f32 holds larger ones" : "");
    return false;
}

static const char *describe(struct arena *arena, const struct hls_game_plan *plan)
{
    const struct accelerator *accelerator = &plan->accelerator;
    const int *chosen = accelerator->chosen;
    const int banks = chosen[CHOICE_ROW_LANES] / beat_reals(&plan->task) * chosen[CHOICE_COLUMN_LANES];
    const int capped = largest_square(plan->task, true), whole = largest_square(plan->task, false);
    struct text text = {.arena = arena};

    text_printf(&text, "form: %s", form_names[chosen[CHOICE_FORM]]);
    if (chosen[CHOICE_SUPPORT] < shorter_side(&plan->task))
        text_printf(&text, ", with at most %d strategies in a support", chosen[CHOICE_SUPPORT]);
    text_printf(&text, "\nlanes: %d rows x %d columns; paths followed at once: %d\n", chosen[CHOICE_ROW_LANES],
                chosen[CHOICE_COLUMN_LANES], chosen[CHOICE_RACERS]);
    text_printf(&text, "tableaux: %d banks of %d x %d bits in %s\n", banks,
                chosen[CHOICE_RACERS] * accelerator->racer_depth, BEAT_BITS, ram_names[chosen[CHOICE_TABLEAU_MEMORY]]);
    text_printf(&text, "payoffs: %d banks of %d x %d bits in %s", banks, accelerator->payoff_depth, BEAT_BITS,
                ram_names[chosen[CHOICE_PAYOFF_MEMORY]]);
    if (accelerator->spill_depth)
        text_printf(&text, " and %d more in bram", accelerator->spill_depth);
    text_printf(&text, "; buffers: %d\n", chosen[CHOICE_BUFFERS]);
    if (plan->task.has_formulas)
        text_printf(&text, "formulas: %d payoffs at II=%d\n", beat_reals(&plan->task), chosen[CHOICE_FORMULA_INTERVAL]);
    text_printf(&text, "PCIe: %s to the card for each game\n",
                as_size(arena, (1 + request_body_beats(&plan->task)) * BEAT_BITS / 8));
    text_printf(&text, "cycles a pivot (estimated): %" PRId64 ", or %" PRId64 " on one path alone\n",
                accelerator->raced_pivot, accelerator->lone_pivot);
    text_printf(&text, "largest game that fits: %d x %d, or %d x %d with no cap on the support\n", capped, capped,
                whole, whole);
    return text_string(&text);
}

static struct game_task task_of(const struct game_solver *solver)
{
    const struct game_family *family = solver->family;
    const struct dma *dma = &solver->chip->dma;

    return (struct game_task){
        .fabric = fabric_of(solver->chip),
        .precision = solver->precision,
        .strategies = {family->rows, family->cols},
        .has_formulas = family->formulas != NULL,
        .formula_cost = family->formulas ? formula_cost(family->formulas) : (struct formula_cost){0},
        .parameter_count = family->parameter_count,
        .beat_millicycles = dma->present ? (int64_t)1000 * BEAT_BITS / 8 * solver->chip->clock_mhz / dma->mb_per_s : 0,
        .round_trip_cycles = 2 * dma->latency_cycles,
        .timeout_cycles = (int64_t)DRIVER_TIMEOUT_US * solver->chip->clock_mhz,
    };
}

bool hls_plan_games(struct arena *arena, struct diag *diag, const struct game_solver *solver, const json_t *pins,
                    struct game_plan *plan)
{
    struct hls_game_plan *detail = ARENA_NEW(arena, struct hls_game_plan, 1);
    const struct game_task *task = &detail->task;

    detail->task = task_of(solver);
    if (!hls_tool_of(diag, solver->chip, &detail->tool))
        return false;
    if (task->formula_cost.steps > MOST_FORMULA_STEPS) {
        diag_error(diag, solver->family->where, "the formulas take %" PRId64 " steps for each cell; an FPGA takes %d",
                   task->formula_cost.steps, MOST_FORMULA_STEPS);
        diag_hint(diag, "shorten the sums, or work the payoffs out on the host and send them as input");
        return false;
    }
    struct search search = free_search(task, detail->tool);

    /* One path has nothing to race. */
    if (solver->label)
        search.pins[CHOICE_RACERS] = 1;
    if (!read_pins(arena, diag, pins, &search))
        return false;
    if (!find(&search))
        return refuse(arena, diag, solver, detail, &search);
    detail->accelerator = search.best;
    *plan = (struct game_plan){.choices = json_object(),
                               .memory = resources_json(&search.best.used, &task->fabric),
                               .estimated_cycles = search.best.game_cycles,
                               .report = describe(arena, detail),
                               .detail = detail};
    for (int choice = 0; choice < CHOICE_COUNT; choice++)
        if ((choice != CHOICE_SUPPORT || search.best.chosen[CHOICE_FORM] == RT_SUPPORT_ONLY) &&
            (choice != CHOICE_FORMULA_INTERVAL || task->has_formulas))
            json_object_set_new(plan->choices, choices[choice].name, choice_json(choice, search.best.chosen[choice]));
    return true;
}
