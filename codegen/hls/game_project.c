/* The files of an accelerator's project. Every source goes in src/, so that no tool needs an include path. */
#include "codegen/hls/games.h"

#include "codegen/c/formula.h"
#include "codegen/hls/block_design.h"
#include "support/embedded.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/integers.h"
#include "support/text.h"

#include <inttypes.h>
#include <string.h>

#define TEMPLATES "runtime/hls/"

enum { MOST_BENCH_GAMES = 8, NUMBERS_PER_LINE = 4 };

static const char *const sources[] = {
    "hls/rt_top.cpp",   "hls/rt_top.h",        "hls/rt_kernel.c", "hls/initialisation.h", "hls/storage.h",
    "hls/ratio_test.h", "hls/normalisation.h", "hls/pivot.h",     "hls/check.h",          "hls/combination.h",
    "hls/lanes.h",      "hls/wire.h",          "hls/packet.h",    "hls/rt_bench.cpp",     "hls/rt_host.c",
    "hls/rt_host.h",    "hls/rt_main.c",
};

/* The kernel's compile-time figures. They go into its pragmas, and those with a comment into rt_config.h too. */
struct figures {
    struct arena *arena;
    struct substitution *list;
    int count;
    struct text header;
};

static void add_word(struct figures *figures, const char *key, const char *value, const char *comment)
{
    *ARENA_APPEND(figures->arena, figures->list, figures->count) = (struct substitution){key, value};
    if (comment)
        text_printf(&figures->header, "#define %-24s %-16s /* %s */\n", key, value, comment);
}

static void add_number(struct figures *figures, const char *key, int64_t value, const char *comment)
{
    add_word(figures, key, arena_printf(figures->arena, "%" PRId64, value), comment);
}

/* What the host and the kernel must agree on. */
static void add_interface(struct figures *figures, const struct game_solver *solver, const struct hls_game_plan *plan,
                          const char *formulas)
{
    add_number(figures, "RT_MOST_ROWS", solver->family->rows, "strategies of the row player");
    add_number(figures, "RT_MOST_COLS", solver->family->cols, "strategies of the column player");
    add_number(figures, "RT_MOST_SUPPORT", plan->accelerator.chosen[CHOICE_SUPPORT], "strategies that an answer mixes");
    add_number(figures, "RT_BEAT_REALS", beat_reals(&plan->task), "numbers in 256 bits");
    add_number(figures, "RT_HAS_FORMULAS", plan->task.has_formulas, "whether the kernel works the payoffs out");
    const char *agreed = arena_printf(figures->arena, "%s%s", text_string(&figures->header), formulas);

    add_word(figures, "RT_SIGNATURE",
             arena_printf(figures->arena, "0x%08" PRIX32 "U", (uint32_t)hash_string(0, agreed)),
             "tells this design from others");
    add_number(figures, "RT_ONLY_LABEL", solver->label, "if not 0, the one path that the host asks for");
    add_number(figures, "RT_BATCH_GAMES", plan->accelerator.batch_games, "in one write");
    add_number(figures, "RT_BATCH_PIVOTS", plan->accelerator.batch_pivots, "that they share, to end in time");
}

static void add_design(struct figures *figures, const struct hls_game_plan *plan)
{
    static const char *const forms[] = {"RT_FULL", "RT_REDUCED", "RT_SUPPORT_ONLY"};
    const struct accelerator *accelerator = &plan->accelerator;
    const int *chosen = accelerator->chosen;

    text_puts(&figures->header,
              "\n/* The kernel's pragmas repeat some of these; change them through tilec's plan. */\n");
    add_word(figures, "RT_FORM", forms[chosen[CHOICE_FORM]], "of the tableaux; see basis.h");
    add_number(figures, "RT_ROW_LANES", chosen[CHOICE_ROW_LANES], "rows in a cycle");
    add_number(figures, "RT_ROW_LEVELS", __builtin_ctz((unsigned)chosen[CHOICE_ROW_LANES]), "its logarithm");
    add_number(figures, "RT_COLUMN_LANES", chosen[CHOICE_COLUMN_LANES], "columns in a cycle");
    add_number(figures, "RT_RACERS", chosen[CHOICE_RACERS], "paths followed at once");
    add_number(figures, "RT_BUFFERS", chosen[CHOICE_BUFFERS], "games on the chip at once");
    add_number(figures, "RT_PAYOFF_DEPTH", accelerator->payoff_depth, "words in each bank of payoffs");
    add_number(figures, "RT_SPILL_DEPTH", accelerator->spill_depth, "further ones, in block RAM");
    add_number(figures, "RT_PAYOFF_BASE", accelerator->payoff_base, "where the column player's start");
    add_number(figures, "RT_RACER_DEPTH", accelerator->racer_depth, "words in each bank for a racer's tableaux");
    add_number(figures, "RT_TABLEAU_BASE", accelerator->tableau_base, "where the column player's starts");
    add_number(figures, "RT_SUM_DISTANCE", accelerator->sum_distance, "cycles to read, add and write back");
    if (plan->task.has_formulas)
        add_number(figures, "RT_NUMBERS_IN_REGISTERS", parameters_fit_registers(&plan->task), "or else in block RAM");
}

static void add_pragma_values(struct figures *figures, const struct hls_game_plan *plan)
{
    const struct accelerator *accelerator = &plan->accelerator;
    const int *chosen = accelerator->chosen, *strategies = plan->task.strategies;
    const int longest = max_int(strategies[ROW_PLAYER], strategies[COLUMN_PLAYER]);
    const int chunks = divide_up(longest, chosen[CHOICE_ROW_LANES]);

    add_word(figures, "RT_PAYOFF_MEMORY", ram_names[chosen[CHOICE_PAYOFF_MEMORY]], NULL);
    add_word(figures, "RT_TABLEAU_MEMORY", ram_names[chosen[CHOICE_TABLEAU_MEMORY]], NULL);
    add_word(figures, "RT_REPLIES_MEMORY", ram_names[accelerator->replies_memory], NULL);
    add_number(figures, "RT_LABEL_LANES", 2 * chosen[CHOICE_ROW_LANES], NULL);
    add_number(figures, "RT_EXCHANGE_INTERVAL", accelerator->exchange_interval, NULL);
    add_number(figures, "RT_FORMULA_INTERVAL", chosen[CHOICE_FORMULA_INTERVAL], NULL);
    add_number(figures, "RT_NUMBERS_INTERVAL", parameters_fit_registers(&plan->task) ? 1 : beat_reals(&plan->task),
               NULL);
    add_number(figures, "RT_FIFO_DEPTH", FIFO_BEATS, NULL);
    /* Trip counts, for the tools' reports. */
    add_number(figures, "RT_LONGEST", longest, NULL);
    add_number(figures, "RT_SWEEP_TRIPS", chosen[CHOICE_RACERS] * chunks, NULL);
    add_number(figures, "RT_PIVOT_TRIPS", chosen[CHOICE_RACERS] * divide_up(accelerator->racer_depth, 2), NULL);
    add_number(figures, "RT_SUM_TRIPS", (chosen[CHOICE_SUPPORT] + 1) * max_int(chunks, accelerator->sum_distance),
               NULL);
    add_number(figures, "RT_PAYOFF_WORDS", longest * divide_up(longest, beat_reals(&plan->task)), NULL);
    add_number(figures, "RT_MOST_BODY_BEATS", request_body_beats(&plan->task), NULL);
    add_number(figures, "RT_MOST_ROUNDS", rt_pivot_budget(strategies[ROW_PLAYER], strategies[COLUMN_PLAYER]), NULL);
    add_word(figures, NULL, NULL, NULL);
}

static void add_header(struct project *project, const char *stem, const char *guard, const char *comment,
                       const char *body)
{
    project_add_text(project, arena_printf(project->arena, "src/rt_%s.h", stem),
                     arena_printf(project->arena, "/* %s */\n#ifndef RT_%s_H\n#define RT_%s_H\n\n%s\n#endif\n", comment,
                                  guard, guard, body));
}

static void add_config(struct project *project, const struct game_solver *solver, struct figures *figures)
{
    if (solver->precision == GAME_F64)
        text_puts(&figures->header, "\n#define RT_GAME_DOUBLE\n");
    if (solver->family->formulas) {
        text_puts(&figures->header, "\n/* Where each input is among the parameters. */\n");
        formula_print_layout(&figures->header, solver->family);
    }
    add_header(project, "config", "CONFIG",
               arena_printf(project->arena, "The solver for %s on %s, as tilec planned it.",
                            as_comment(project->arena, solver->family->name), solver->chip->name),
               text_string(&figures->header));
}

static void add_dither(struct project *project, const struct hls_game_plan *plan)
{
    const int *strategies = plan->task.strategies;
    const int height = round_up(max_int(strategies[ROW_PLAYER], strategies[COLUMN_PLAYER]),
                                plan->accelerator.chosen[CHOICE_ROW_LANES]);
    struct text text = {.arena = project->arena};

    text_printf(&text, "#include \"wire.h\"\n\nstatic const rt_real rt_starting_values[%d] = {", height);
    for (int row = 0; row < height; row++)
        text_printf(&text, "%sRT_DITHERED(%d),", row % NUMBERS_PER_LINE ? " " : "\n    ", rt_dither(row));
    text_puts(&text, "\n};\n");
    add_header(project, "dither", "DITHER", "rt_starting_value of each row, as a table, which needs no multipliers.",
               text_string(&text));
}

static const char *formulas_text(struct arena *arena, const struct game_family *family, const char *name,
                                 enum game_precision precision)
{
    struct text text = {.arena = arena};

    if (family->formulas)
        formula_print(&text, family, &(struct formula_style){name, "RT_INLINE", "static const", precision});
    return text_string(&text);
}

static void bind_table(void *context, const struct formula *node, int64_t repeats)
{
    struct text *text = context;

    (void)repeats;
    if (node->op != FORMULA_READ || node->array->is_parameter)
        return;
    const bool is_small = formula_array_size(node->array) <= SMALL_TABLE_SIZE;
    const char *pragma =
        arena_printf(text->arena, "#pragma HLS %s variable=rt_kernel_formula_table_%s %s\n",
                     is_small ? "array_partition" : "bind_storage", as_c_name(text->arena, node->array->name),
                     is_small ? "complete dim=0" : "type=rom_np impl=bram");

    if (!strstr(text_string(text), pragma))
        text_puts(text, pragma);
}

static const char *kernel_formulas_text(struct arena *arena, const struct game_solver *solver, enum hls_tool tool)
{
    struct text pragmas = {.arena = arena};

    for (enum player player = 0; player < PLAYER_COUNT; player++)
        formula_visit(solver->family->formulas, player, bind_table, &pragmas);
    return arena_printf(arena,
                        "%s\n/* Constant tables are read many times in a cycle. */\n"
                        "RT_INLINE void rt_bind_tables(void)\n{\n%s}\n",
                        formulas_text(arena, solver->family, "rt_kernel_formula", solver->precision),
                        hls_respell(arena, text_string(&pragmas), tool, &(struct substitution){NULL, NULL}));
}

/* The user's first games or, if there are none, one of the largest size with made-up parameters. */
static const char *bench_games_text(struct arena *arena, const struct game_compilation *compilation)
{
    const struct game_family *family = compilation->solver->family;
    struct text text = {.arena = arena};

    text_puts(&text, "static const double rt_bench_games[][3 + RT_PARAMETER_COUNT] = {\n");
    for (int index = 0; index < max_int(1, min_int(MOST_BENCH_GAMES, compilation->game_count)); index++) {
        const struct game *game = index < compilation->game_count ? &compilation->games[index] : NULL;

        text_printf(&text, "    {%d, %d,", game ? game->rows : family->rows, game ? game->cols : family->cols);
        for (int n = 0; n < family->parameter_count; n++)
            text_printf(&text, "%s%.17g,", n % NUMBERS_PER_LINE ? " " : "\n     ",
                        game ? game->parameters.values[n] : 1 + rt_dither(n) / 65536.0);
        text_puts(&text, "},\n");
    }
    text_puts(&text, "};\n");
    return text_string(&text);
}

static void add_sources(struct project *project, const struct game_compilation *compilation)
{
    struct arena *arena = project->arena;
    const struct game_solver *solver = compilation->solver;
    const struct hls_game_plan *plan = compilation->plan->detail;
    const char *host_formulas = formulas_text(arena, solver->family, "rt_formula", GAME_F64);
    struct figures figures = {.arena = arena, .header.arena = arena};

    add_interface(&figures, solver, plan, host_formulas);
    add_design(&figures, plan);
    add_pragma_values(&figures, plan);
    add_config(project, solver, &figures);
    add_dither(project, plan);
    if (solver->family->formulas) {
        add_header(project, "host_formulas", "HOST_FORMULAS", "What the host confirms answers against.", host_formulas);
        add_header(project, "kernel_formulas", "KERNEL_FORMULAS", "What the initialisation module evaluates.",
                   kernel_formulas_text(arena, solver, plan->tool));
        add_header(project, "bench_games", "BENCH_GAMES", "For the test bench: rows, columns, then the parameters.",
                   bench_games_text(arena, compilation));
    }
    for (size_t i = 0; i < COUNT_OF(sources); i++)
        project_add_text(
            project, path_join(arena, "src", path_name(sources[i])),
            hls_respell(arena, embedded_text(path_join(arena, "runtime", sources[i])), plan->tool, figures.list));
}

static bool emit(struct project *project, struct diag *diag, const struct game_compilation *compilation)
{
    struct arena *arena = project->arena;
    const struct game_solver *solver = compilation->solver;
    const bool is_vitis = ((const struct hls_game_plan *)compilation->plan->detail)->tool == TOOL_VITIS;
    const bool is_kcu116 = add_block_design(project, solver->chip, "AXI_Stream", TEMPLATES "solver.tcl.in");
    const struct substitution values[] = {
        {"NAME", as_comment(arena, solver->family->name)},
        {"ROWS", arena_printf(arena, "%d", solver->family->rows)},
        {"COLS", arena_printf(arena, "%d", solver->family->cols)},
        {"PRECISION", solver->precision == GAME_F32 ? "float" : "double"},
        {"PART", chip_word(solver->chip, "part")},
        {"MHZ", arena_printf(arena, "%d", solver->chip->clock_mhz)},
        {"PERIOD", arena_printf(arena, "%.5g", 1000.0 / solver->chip->clock_mhz)},
        {"TOOL", is_vitis ? "Vitis HLS" : "Vivado HLS"},
        {"VERSIONS", is_vitis ? "Vitis HLS 2023.2 or later; from 2022.1, add `HLS=\"vitis_hls -f\"`" : "Vivado HLS"},
        {"HLS", is_vitis ? "vitis-run --mode hls --tcl" : "vivado_hls -f"},
        {"FLOW", is_vitis ? " -flow_target vivado" : ""},
        {"PLAN", compilation->plan->report},
        {"NUMBERS", solver->family->formulas ? "its parameters, in the order that src/rt_config.h gives"
                                             : "the row player's payoffs row by row, then the column player's"},
        {"BITSTREAM", is_kcu116 ? "`make bitstream` builds the exported core into a block design with XDMA, for the "
                                  "KCU116, and gives `rt_card.bit`."
                                : "There is no block design for this part. Connect `h2c` and `c2h` to 256-bit streams "
                                  "and hold `ap_start` high."},
        {NULL, NULL},
    };

    (void)diag;
    add_sources(project, compilation);
    project_add_template(project, "README.md", TEMPLATES "README.md.in", values);
    project_add_template(project, "Makefile", TEMPLATES "Makefile.in", values);
    project_add_template(project, "run_hls.tcl", TEMPLATES "run_hls.tcl.in", values);
    if (is_vitis)
        project_add_template(project, "hls_config.cfg", TEMPLATES "hls_config.cfg.in", values);
    return true;
}

static const char *const explored[] = {"form=support-only,reduced,full", "row_lanes=8:64:x2", NULL};

const struct game_backend hls_game_backend = {
    .has_f64 = true, .source_folder = "src", .plan = hls_plan_games, .emit = emit, .explored = explored};
