#include "codegen/c66x/games.h"

#include "codegen/c/formula.h"
#include "codegen/c66x/firmware.h"
#include "codegen/c66x/games_plan.h"
#include "ir/formula.h"
#include "runtime/game/policy.h"
#include "support/integers.h"

#include <inttypes.h>
#include <string.h>

/* What batch.bin holds at most, unless its first game is larger. */
enum { SAMPLE_NUMBERS = 1 << 17 };

static const char *const solver_files[] = {"runtime/c66x/games/inbox.c",   "runtime/c66x/games/inbox.h",
                                           "runtime/c66x/games/queue.c",   "runtime/c66x/games/queue.h",
                                           "runtime/c66x/games/solve.c",   "runtime/c66x/games/stages.h",
                                           "runtime/c66x/games/vectors.h", NULL};

static size_t record_length(const struct game_family *family, const struct game *game)
{
    return 2 + (size_t)(family->formulas ? family->parameter_count : 2 * game->rows * game->cols);
}

struct c66x_batch c66x_pack_games(struct arena *arena, const struct game_family *family, const struct game *games,
                                  int most_games, size_t most_numbers)
{
    struct c66x_batch batch = {.length = 1};

    while (batch.count < most_games && batch.length + record_length(family, &games[batch.count]) <= most_numbers)
        batch.length += record_length(family, &games[batch.count++]);
    double *at = ARENA_NEW(arena, double, batch.length);

    batch.numbers = at;
    *at++ = batch.count;
    for (const struct game *game = games; game < games + batch.count; game++) {
        const size_t matrix_bytes = (size_t)game->rows * (size_t)game->cols * sizeof(double);

        *at++ = game->rows;
        *at++ = game->cols;
        if (family->formulas)
            at = mempcpy(at, game->parameters.values, (size_t)family->parameter_count * sizeof(double));
        for (int player = 0; player < PLAYER_COUNT && !family->formulas; player++)
            at = mempcpy(at, game->payoffs[player].values, matrix_bytes);
    }
    return batch;
}

/* As if every pivot of the retry's budgets updated all of both tableaux in the slowest memory. */
int64_t c66x_longest_game(const struct game_family *family, int rows, int cols)
{
    enum { BUDGETS = 8, CYCLES_PER_ENTRY = 100 };
    const int64_t steps = family->formulas ? formula_cost(family->formulas).steps : 0;

    return (int64_t)BUDGETS * rt_pivot_budget(rows, cols) * (rows + 8) * (cols + 8) * (CYCLES_PER_ENTRY + steps);
}

static void print_buffer(struct text *text, const struct memory *memory, struct c66x_buffer buffer)
{
    text_printf(text, "%s\n\n", c66x_define_buffer(text->arena, memory, buffer));
}

static const char *example_buffers(struct arena *arena, const struct game_solver *solver,
                                   const struct game_layout *layout)
{
    const struct c66x_buffer buffers[] = {
        {"double", "rt_batch", "[BATCH_DOUBLES]", layout->example_doubles * (int64_t)sizeof(double)},
        {"struct rt_game", "rt_games", "[MOST_GAMES]"},
        {"struct rt_answer", "rt_answers", "[MOST_GAMES]", layout->example_games * c66x_answer_bytes(solver->family)},
        {"struct rt_report", "rt_report", ""},
    };
    struct text text = {.arena = arena};

    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        print_buffer(&text, &solver->chip->memories[solver->chip->roles[ROLE_EXTERNAL]], buffers[i]);
    return text_string(&text);
}

static const char *place_of(struct arena *arena, const struct chip *chip, const struct stage_buffer *buffer)
{
    if (buffer->bytes == 0)
        return "{0, 0}";
    return arena_printf(arena, "{rt_in_%s + %" PRId64 ", %" PRId64 "}", chip->memories[buffer->memory].name,
                        buffer->offset, buffer->memory == chip->roles[ROLE_TILES] ? 0 : buffer->bytes);
}

static const char *print_memory_file(struct arena *arena, const struct chip *chip, const struct game_layout *layout)
{
    static const char *const kinds[] = {"RT_STAGE_CAPPED", "RT_STAGE_WHOLE", "RT_STAGE_RETRY"};
    const struct memory *l2 = &chip->memories[chip->roles[ROLE_TILES]];
    struct text text = {.arena = arena};

    text_puts(&text, "/* The solver's buffers, and which of them each stage uses. */\n#include \"stages.h\"\n\n");
    print_buffer(&text, l2, (struct c66x_buffer){"double", "rt_inboxes", "[2][RT_INBOX_DOUBLES]"});
    print_buffer(&text, l2, (struct c66x_buffer){"struct rt_answer", "rt_outbox", ""});
    for (int i = 0; i < chip->memory_count; i++) {
        const char *name = arena_printf(arena, "rt_in_%s", chip->memories[i].name);
        const int64_t bytes = layout->pool_bytes[i];

        if (bytes > 0)
            print_buffer(&text, &chip->memories[i],
                         (struct c66x_buffer){"char", name, arena_printf(arena, "[%" PRId64 "]", bytes), bytes});
    }
    text_puts(&text, "const struct rt_stage rt_stages[RT_STAGE_COUNT] = {\n"
                     "    /* kind, cores, support, tableaux, payoffs */\n");
    for (const struct game_stage *stage = layout->stages; stage < layout->stages + layout->stage_count; stage++)
        text_printf(&text, "    {%s, %d, %d, %s, %s},\n", kinds[stage->kind], stage->cores, stage->support,
                    place_of(arena, chip, &stage->tableaux), place_of(arena, chip, &stage->payoffs));
    text_puts(&text, "};\n");
    return text_string(&text);
}

/* Adds rt_formulas.h, and yields the layout of the parameters. The formulas stay in double, which the C66x
 * multiplies as often as it can load them, so that there is one version of the game. */
static const char *add_formulas(struct project *project, const struct game_family *family)
{
    const struct formula_style style = {"rt_formula", "static inline", "static const", GAME_F64};
    struct text formulas = {.arena = project->arena}, parameters = {.arena = project->arena};

    if (!family->formulas)
        return "";
    formula_print(&formulas, family, &style);
    project_add_text(project, "rt_formulas.h", text_string(&formulas));
    text_puts(&parameters, "\n/* Where each input starts among a game's numbers. */\n");
    formula_print_layout(&parameters, family);
    return text_string(&parameters);
}

static void add_templates(struct project *project, const struct game_compilation *compilation)
{
    struct arena *arena = project->arena;
    const struct game_solver *solver = compilation->solver;
    const struct game_family *family = solver->family;
    const struct game_layout *layout = compilation->plan->detail;
    const struct substitution values[] = {
        {"FAMILY", as_comment(arena, family->name)},
        {"CHIP", as_comment(arena, solver->chip->name)},
        {"FIRST_CORE", arena_printf(arena, "%" PRId64, chip_figure(solver->chip, "first_core"))},
        {"ROWS", arena_printf(arena, "%d", family->rows)},
        {"COLS", arena_printf(arena, "%d", family->cols)},
        {"PARAMETERS", add_formulas(project, family)},
        {"NUMBERS", family->formulas ? "the RT_PARAMETER_COUNT inputs of the formulas"
                                     : "the row player's payoffs, row by row, then the column player's likewise"},
        {"NUMBER_COUNT", family->formulas ? "RT_PARAMETER_COUNT" : "2 * game->rows * game->cols"},
        {"PRECISION", solver->precision == GAME_F64 ? "#define RT_GAME_DOUBLE\n" : ""},
        {"LABEL", arena_printf(arena, "%d", solver->label)},
        {"HAS_FORMULAS", family->formulas ? "1" : "0"},
        {"NEEDS_NUMBERS", family->formulas && family->parameter_count == 0 ? "0" : "1"},
        {"STAGE_COUNT", arena_printf(arena, "%d", layout->stage_count)},
        {"INBOX_DOUBLES", arena_printf(arena, "%" PRId64, layout->inbox_doubles)},
        {"BATCH_DOUBLES", arena_printf(arena, "%" PRId64, layout->example_doubles)},
        {"MOST_GAMES", arena_printf(arena, "%" PRId64, layout->example_games)},
        {"BUFFERS", example_buffers(arena, solver, layout)},
        {"REPORT", compilation->plan->report},
        {NULL, NULL},
    };

    project_add_template(project, "rt.h", "runtime/c66x/games/rt.h", NULL);
    project_add_template(project, "rt_config.h", "runtime/c66x/games/config.h.in", values);
    project_add_template(project, "main.c", "runtime/c66x/games/main.c.in", values);
    project_add_template(project, "README.md", "runtime/c66x/games/README.md", values);
}

static void add_sample(struct project *project, const struct game_compilation *compilation)
{
    const struct game_family *family = compilation->solver->family;
    const struct game_layout *layout = compilation->plan->detail;
    const int64_t wanted = max_i64(SAMPLE_NUMBERS, 1 + (int64_t)record_length(family, compilation->games));
    const struct c66x_batch batch = c66x_pack_games(project->arena, family, compilation->games,
                                                    (int)min_i64(compilation->game_count, layout->example_games),
                                                    (size_t)min_i64(wanted, layout->example_doubles));

    project_add(project, (struct project_file){
                             .name = "batch.bin", .data = batch.numbers, .size = batch.length * sizeof(double)});
}

static bool emit(struct project *project, struct diag *diag, const struct game_compilation *compilation)
{
    const struct game_layout *layout = compilation->plan->detail;
    const struct game_family *family = compilation->solver->family;
    struct chip chip = *compilation->solver->chip;

    /* No buffer lies in L1D, so all that the user has not reserved may be cache. */
    if (chip.roles[ROLE_INNER] != NO_MEMORY) {
        struct memory *l1d = &chip.memories[chip.roles[ROLE_INNER]];

        l1d->runtime = l1d->size - l1d->reserved;
    }
    (void)diag;
    c66x_add_firmware(project, &chip, c66x_longest_game(family, family->rows, family->cols));
    project_add_runtime(project, solver_files);
    project_add_text(project, "memory.c", print_memory_file(project->arena, &chip, layout));
    add_templates(project, compilation);
    if (compilation->game_count > 0)
        add_sample(project, compilation);
    return true;
}

static const char *const explored[] = {"tableaux=L2,MSMC,DDR", "payoffs=L2,MSMC,DDR", NULL};

const struct game_backend c66x_game_backend = {
    .has_f64 = true, .plan = c66x_plan_games, .emit = emit, .explored = explored};
