#include "compiler/game_results.h"

#include "support/integers.h"
#include "support/text.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* How far a solver's probabilities may sum from 1. */
static const double sum_tolerance = 1e-3;

static double total_of(const double *probabilities, int count)
{
    double total = 0;

    for (int i = 0; i < count; i++)
        total += probabilities[i] >= 0 ? probabilities[i] : NAN;
    return total;
}

static struct numbers spell(struct arena *arena, const double *probabilities, int count, int digits)
{
    const double total = total_of(probabilities, count);
    double *values = ARENA_NEW(arena, double, count);
    const char **spellings = ARENA_NEW(arena, const char *, count);

    for (int i = 0; i < count; i++) {
        spellings[i] = probabilities[i] == 0 ? "0" : arena_printf(arena, "%.*g", digits, probabilities[i] / total);
        values[i] = strtod(spellings[i], NULL);
    }
    return (struct numbers){values, spellings};
}

/* What is checked is what is printed. People get six digits, or more where the answer needs them to pass. */
static bool check_answer(const struct session *session, struct game_result *result)
{
    static const int digit_counts[] = {6, 10, DBL_DECIMAL_DIG};
    const struct game *game = result->game;
    const struct game_verdict *verdict = &result->verdict;
    const bool in_full = session->options->json || session->options->gambit_format || session->options->exact;

    for (int player = 0; player < PLAYER_COUNT; player++)
        if (!(fabs(total_of(result->answer->strategies[player], game_strategies(game, player)) - 1) <= sum_tolerance))
            return DIAG_FAIL(session->diag, NOWHERE,
                             "%s: the solver's answer is wrong: what it gives for %s are not "
                             "probabilities",
                             game->name, game->names[player].player);
    for (size_t i = in_full ? COUNT_OF(digit_counts) - 1 : 0; i < COUNT_OF(digit_counts); i++) {
        for (int player = 0; player < PLAYER_COUNT; player++)
            result->strategies[player] = spell(session->arena, result->answer->strategies[player],
                                               game_strategies(game, player), digit_counts[i]);
        result->verdict = game_check(game, result->strategies);
        if (verdict->holds)
            return true;
    }
    const enum player wronged = verdict->regret[ROW_PLAYER] > verdict->limit[ROW_PLAYER] ? ROW_PLAYER : COLUMN_PLAYER;

    diag_error(session->diag, NOWHERE,
               "%s: the solver's answer is wrong: %s would gain %g by deviating; the limit is %g", game->name,
               game->names[wronged].player, verdict->regret[wronged], verdict->limit[wronged]);
    if (verdict->limit[wronged] == 0)
        diag_hint(session->diag,
                  "that player's payoffs differ by less than a double can hold; subtract their common part");
    return false;
}

static bool confirm(const struct session *session, const struct game_solver *solver, struct game_result *result)
{
    result->is_exact = game_confirm(session->arena, solver->family, result->game, result->strategies, &result->exact);
    return result->is_exact;
}

/* An answer of small regret may lie far from any equilibrium. One found in double seldom does, so it is tried next. */
static void make_exact(const struct session *session, const struct game_solver *solver, struct game_result *result)
{
    const struct game_run_request request = {.solver = solver, .games = result->game, .game_count = 1};
    struct game_answer *answer = ARENA_NEW(session->arena, struct game_answer, 1);
    struct game_result retry = {.game = result->game, .answer = answer, .solved = true};

    if (confirm(session, solver, result))
        return;
    if (game_reference_run(session->arena, session->diag, &request, &(struct game_run_result){.answers = answer}) &&
        answer->solved && check_answer(session, &retry) && confirm(session, solver, &retry)) {
        answer->retried = true;
        answer->pivots += result->answer->pivots;
        *result = retry;
        return;
    }
    diag_warning(session->diag, NOWHERE,
                 "%s: the answer is within the limit on regret, but its support holds no exact equilibrium, so it is "
                 "printed in decimals",
                 result->game->name);
}

const struct game_result *game_results_judge(const struct session *session, const struct game_solver *solver,
                                             const struct game_list *list, const struct game_answer *answers)
{
    struct game_result *results = ARENA_NEW(session->arena, struct game_result, list->count);

    for (int i = 0; i < list->count; i++) {
        struct game_result *result = &results[i];

        *result = (struct game_result){.game = &list->games[i], .answer = &answers[i]};
        result->solved = answers[i].solved && check_answer(session, result);
        if (!answers[i].solved)
            diag_warning(session->diag, NOWHERE, "%s: unsolved after %" PRId64 " pivots", result->game->name,
                         answers[i].pivots);
        if (result->solved && session->options->exact)
            make_exact(session, solver, result);
    }
    return results;
}

static const char *strategy_name(struct arena *arena, const struct game *game, int player, int strategy)
{
    const char *const *names = game->names[player].strategies;

    return names && *names[strategy] ? names[strategy] : arena_printf(arena, "%d", strategy + 1);
}

static json_t *json_name(struct arena *arena, const char *name)
{
    return json_string(is_utf8(name) ? name : as_printable(arena, name));
}

static void add_strategies(struct arena *arena, json_t *object, const struct game_result *result, int player)
{
    const char *key = player == ROW_PLAYER ? "x" : "y";
    const struct game *game = result->game;
    json_t *probabilities = json_array(), *fractions = json_array(), *names = json_array();

    for (int i = 0; i < game_strategies(game, player); i++) {
        json_array_append_new(probabilities, json_real(result->strategies[player].values[i]));
        if (result->is_exact)
            json_array_append_new(fractions, json_string(result->exact.strategies[player][i]));
        if (game->names[player].strategies)
            json_array_append_new(names, json_name(arena, strategy_name(arena, game, player, i)));
    }
    json_object_set_new(object, key, probabilities);
    if (result->is_exact)
        json_object_set(object, arena_printf(arena, "%s_exact", key), fractions);
    if (game->names[player].strategies)
        json_object_set(object, arena_printf(arena, "%s_names", key), names);
    json_decref(fractions);
    json_decref(names);
}

json_t *game_result_json(const struct session *session, const struct game_result *result)
{
    const struct game_answer *answer = result->answer;
    const struct game_verdict *verdict = &result->verdict;
    json_t *object = json_pack("{so ss sI ss sb}", "name", json_name(session->arena, result->game->name), "status",
                               result->solved ? "solved" : "unsolved", "pivots", (json_int_t)answer->pivots,
                               "solved_on", answer->on_host ? "host" : "device", "retried", answer->retried);

    if (!result->solved) {
        json_object_del(object, "solved_on");
        return object;
    }
    add_strategies(session->arena, object, result, ROW_PLAYER);
    add_strategies(session->arena, object, result, COLUMN_PLAYER);
    json_object_update_new(object, json_pack("{sf s[ff]}", "regret", fmax(verdict->regret[0], verdict->regret[1]),
                                             "payoffs", verdict->payoff[0], verdict->payoff[1]));
    if (session->options->exact)
        json_object_set_new(object, "exact", json_boolean(result->is_exact));
    if (result->is_exact)
        json_object_set_new(object, "payoffs_exact",
                            json_pack("[ss]", result->exact.payoffs[0], result->exact.payoffs[1]));
    return object;
}

static const char *probability(const struct game_result *result, int player, int strategy)
{
    return (result->is_exact ? result->exact.strategies[player] : result->strategies[player].spellings)[strategy];
}

static void print_player(struct arena *arena, const struct game_result *result, int player)
{
    const struct game *game = result->game;
    const char *payoff =
        result->is_exact ? result->exact.payoffs[player] : arena_printf(arena, "%g", result->verdict.payoff[player]);

    printf("  %s, payoff %s\n", as_printable(arena, game->names[player].player), payoff);
    for (int i = 0; i < game_strategies(game, player); i++)
        if (strcmp(probability(result, player, i), "0") != 0)
            printf("    %-12s  %s\n", as_printable(arena, strategy_name(arena, game, player, i)),
                   probability(result, player, i));
}

/* An unsolved game is an empty line, so that line k is always game k. */
static void print_as_gambit(const struct game_result *result)
{
    fputs(result->solved ? "NE" : "", stdout);
    for (int player = 0; player < PLAYER_COUNT && result->solved; player++)
        for (int i = 0; i < game_strategies(result->game, player); i++)
            printf(",%s", probability(result, player, i));
    putchar('\n');
}

void game_result_print(const struct session *session, const struct game_result *result)
{
    const struct game_answer *answer = result->answer;
    const struct game *game = result->game;

    if (session->options->gambit_format) {
        print_as_gambit(result);
        return;
    }
    printf("%s (%d x %d): ", as_printable(session->arena, game->name), game->rows, game->cols);
    if (!result->solved) {
        printf("unsolved after %" PRId64 " pivots\n", answer->pivots);
        return;
    }
    printf("solved on the %s%s, %" PRId64 " pivot%s, ", answer->on_host ? "host" : "device",
           answer->retried ? " by a retry in higher precision" : "", answer->pivots, answer->pivots == 1 ? "" : "s");
    if (result->is_exact)
        puts("exact");
    else
        printf("regret %.2g%s\n", fmax(result->verdict.regret[0], result->verdict.regret[1]),
               session->options->exact ? ", not exact" : "");
    print_player(session->arena, result, ROW_PLAYER);
    print_player(session->arena, result, COLUMN_PLAYER);
}

void game_result_print_verdict(const struct session *session, const struct game_result *result)
{
    const struct game_verdict *verdict = &result->verdict;
    const char *name = as_printable(session->arena, result->game->name);

    if (result->solved)
        printf("ok        %s: regrets %.2g and %.2g, within %.2g and %.2g\n", name, verdict->regret[ROW_PLAYER],
               verdict->regret[COLUMN_PLAYER], verdict->limit[ROW_PLAYER], verdict->limit[COLUMN_PLAYER]);
    else
        printf("%-9s %s\n", result->answer->solved ? "WRONG" : "UNSOLVED", name);
}
