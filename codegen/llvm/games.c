#include "codegen/llvm/games.h"

#include "codegen/c/formula.h"
#include "codegen/llvm/host_project.h"
#include "codegen/llvm/isa.h"
#include "runtime/game/game.h"
#include "support/embedded.h"
#include "support/integers.h"

#include <inttypes.h>
#include <strings.h>

/* Fitted to uniform random games, most of which end after few pivots. */
enum { GAME_CYCLES = 6000, CYCLES_PER_VECTOR_OF_CELLS = 100 };

static const struct form {
    const char *name, *constant;
} forms[] = {{"support-only", "RT_SUPPORT_ONLY"}, {"reduced", "RT_REDUCED"}};

static const struct form *choose_form(struct diag *diag, const json_t *pins)
{
    const json_t *pinned = json_object_get(pins, "form");

    if (json_object_size(pins) == 0)
        return &forms[0];
    for (size_t i = 0; i < COUNT_OF(forms) && json_object_size(pins) == 1 && json_is_string(pinned); i++)
        if (strcasecmp(json_string_value(pinned), forms[i].name) == 0)
            return &forms[i];
    diag_error(diag, NOWHERE, "a host's only choice for games is \"form\", which is \"%s\" or \"%s\"", forms[0].name,
               forms[1].name);
    return NULL;
}

static bool plan(struct arena *arena, struct diag *diag, const struct game_solver *solver, const json_t *pins,
                 struct game_plan *result)
{
    const struct game_family *family = solver->family;
    const struct chip *chip = solver->chip;
    const struct memory *memory = &chip->memories[chip->roles[ROLE_EXTERNAL]];
    const struct form *form = choose_form(diag, pins);
    const int64_t cells = (int64_t)family->rows * family->cols;
    const int64_t doubles =
        (int64_t)RT_FALLBACK_DOUBLES(family->rows, family->cols) + (family->formulas ? 2 * cells : 0);
    const int64_t bytes = chip->cores * doubles * (int64_t)sizeof(double);

    if (!form)
        return false;
    if (bytes > memory_capacity(memory, 0)) {
        diag_error(diag, family->where, "a %d x %d game needs %" PRId64 " bytes of %s; %" PRId64 " are available",
                   family->rows, family->cols, bytes, memory->name, memory_capacity(memory, 0));
        diag_hint(diag, "each thread takes %" PRId64 " bytes; try fewer --threads, or --set memories.%s.size",
                  bytes / chip->cores, memory->name);
        return false;
    }
    *result = (struct game_plan){
        .choices = json_pack("{ss}", "form", form->name),
        .memory = json_pack("{s{sI sI}}", memory->name, "used", (json_int_t)bytes, "size", (json_int_t)memory->size),
        .estimated_cycles = (GAME_CYCLES + cells * CYCLES_PER_VECTOR_OF_CELLS / isa_of(chip)->lanes) / chip->cores,
        .report = arena_printf(arena, "%s tableaux on %s; threads: %d\n", form->name, isa_of(chip)->title, chip->cores),
        .detail = form,
    };
    return true;
}

static void add_family(struct project *project, const struct game_solver *solver, const struct form *form)
{
    const struct game_family *family = solver->family;
    const struct formula_style style = {"rt_formula", "static inline", "static const", GAME_F64};
    struct text formulas = {.arena = project->arena};

    if (family->formulas) {
        formula_print_layout(&formulas, family);
        formula_print(&formulas, family, &style);
        text_printf(&formulas, "\n%s\n", embedded_text("runtime/host/games/tabulate.c.in"));
    }
    project_add_text(
        project, "runtime/family.c",
        arena_printf(project->arena,
                     "#include \"family.h\"\n#include \"basis.h\"\n\n%s"
                     "const struct rt_family rt_family = {\n"
                     "    .limits = {.rows = %d, .cols = %d, .has_formulas = %d, .parameter_count = %d},\n"
                     "    .threads = %d,\n    .form = %s,\n    .only_label = %d,\n    .tabulate = %s,\n};\n",
                     text_string(&formulas), family->rows, family->cols, family->formulas != NULL,
                     family->parameter_count, solver->chip->cores, form->constant, solver->label,
                     family->formulas ? "tabulate" : "NULL"));
}

static void print_numbers(struct text *out, const double *numbers, int count, int per_line)
{
    for (int i = 0; i < count; i++)
        text_printf(out, "%.17g%c", numbers[i], (i + 1) % per_line == 0 ? '\n' : ' ');
}

static void add_example_game(struct project *project, const struct game_compilation *compilation)
{
    const struct game_family *family = compilation->solver->family;
    const struct game *game = compilation->games;
    struct text out = {.arena = project->arena};

    if (compilation->game_count > 0) {
        text_printf(&out, "%d %d\n", game->rows, game->cols);
        print_numbers(&out, game->parameters.values, family->parameter_count, family->parameter_count);
        for (int player = 0; !family->formulas && player < PLAYER_COUNT; player++)
            print_numbers(&out, game->payoffs[player].values, game->rows * game->cols, game->cols);
    }
    project_add(project, (struct project_file){.name = "game.txt", .data = text_string(&out), .size = out.length});
}

static bool emit(struct project *project, struct diag *diag, const struct game_compilation *compilation)
{
    static const char *const files[] = {"runtime/host/games/batch.c", "runtime/host/games/test_solver.c",
                                        "runtime/host/games/family.h", "runtime/host/games/vectors.h", NULL};
    const struct game_solver *solver = compilation->solver;

    if (compilation->keep_intermediate)
        diag_warning(diag, NOWHERE, "a game solver is C throughout, so there is no LLVM IR to keep");
    host_project_add(project, solver->chip, "runtime/host/games", solver->family->name);
    project_add_runtime(project, files);
    project_add_text(project, "runtime/solver.c",
                     arena_printf(project->arena, "%s%s",
                                  solver->precision == GAME_F64 ? "#define RT_GAME_DOUBLE\n\n" : "",
                                  embedded_text("runtime/host/games/solver.c")));
    add_family(project, solver, compilation->plan->detail);
    add_example_game(project, compilation);
    return true;
}

static const char *const explored[] = {"form=support-only,reduced", NULL};

const struct game_backend host_game_backend = {.has_f64 = true, .plan = plan, .emit = emit, .explored = explored};
