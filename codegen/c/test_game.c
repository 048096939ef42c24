#include "codegen/c/test_game.h"

#include "ir/chip.h"
#include "ir/formula.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/text.h"

#include <inttypes.h>
#include <math.h>

enum { SIDE = 8, LEVELS = 1000, NUMBERS_PER_LINE = 4 };

static const double regret_share = 1e-4;

struct game test_game_of(struct arena *arena, const struct game_solver *solver, const struct game *example)
{
    const struct game_family *family = solver->family;
    const bool follows_example = family->formulas && example;
    struct game game = {.name = "the self-test's game", .names = {{"1"}, {"2"}}};

    /* A solver of one path needs a game that has its label. */
    game.rows = min_int(follows_example && !solver->label ? example->rows : family->rows, max_int(SIDE, solver->label));
    game.cols = min_int(follows_example && !solver->label ? example->cols : family->cols,
                        max_int(SIDE, solver->label - game.rows));

    const int cells = game.rows * game.cols;
    double *parameters = ARENA_NEW(arena, double, family->parameter_count),
           *payoffs = ARENA_NEW(arena, double, 2 * cells);
    for (int i = 0; i < family->parameter_count; i++)
        parameters[i] = follows_example ? example->parameters.values[i] : 1;
    game.parameters.values = parameters;
    for (int i = 0; i < cells; i++) {
        double both[PLAYER_COUNT] = {(double)(splitmix64((uint64_t)i) % LEVELS)};

        both[COLUMN_PLAYER] = LEVELS - both[ROW_PLAYER];
        if (family->formulas)
            formula_evaluate(family->formulas, &game, i / game.cols, i % game.cols, both);
        for (int player = 0; player < PLAYER_COUNT; player++)
            payoffs[player * cells + i] = isfinite(both[player]) ? both[player] : 0;
    }
    game.payoffs[ROW_PLAYER].values = payoffs;
    game.payoffs[COLUMN_PLAYER].values = payoffs + cells;
    return game;
}

uint32_t test_game_layout(const struct game_solver *solver)
{
    const uint64_t hash = hash_number(hash_string(0, solver->chip->name), solver->precision);

    return (uint32_t)hash_number(hash_number(hash, solver->family->rows), solver->family->cols);
}

static void print_array(struct text *out, const char *name, const double *numbers, int count)
{
    text_printf(out, "static const double %s[] = {", name);
    for (int i = 0; i < max_int(count, 1); i++)
        text_printf(out, "%s%.16e,", i % NUMBERS_PER_LINE ? " " : "\n    ", i < count ? numbers[i] : 0);
    text_puts(out, "\n};\n\n");
}

static double tolerance_of_player(const struct game *game, enum player player)
{
    double least = INFINITY, most = -INFINITY;

    for (int i = 0; i < game->rows * game->cols; i++) {
        least = fmin(least, game->payoffs[player].values[i]);
        most = fmax(most, game->payoffs[player].values[i]);
    }
    return regret_share * (most - least) + 1e-12 * fmax(fabs(least), fabs(most));
}

void add_test_game(struct project *project, const char *folder, const struct game_solver *solver,
                   const struct game *game)
{
    struct text out = {.arena = project->arena};

    text_puts(&out, "/* The game of the self-test. */\n#include \"game_test.h\"\n\n");
    print_array(&out, "parameters", game->parameters.values, solver->family->parameter_count);
    print_array(&out, "payoffs", game->payoffs[ROW_PLAYER].values, PLAYER_COUNT * game->rows * game->cols);
    text_printf(&out,
                "const struct rt_test_game rt_test_game = {%d, %d, parameters, payoffs, {%.3e, %.3e}, 0x%08" PRIX32
                "U};\n",
                game->rows, game->cols, tolerance_of_player(game, ROW_PLAYER), tolerance_of_player(game, COLUMN_PLAYER),
                test_game_layout(solver));
    project_add_text(project, path_join(project->arena, folder, "test_game.c"), out.data);
}
