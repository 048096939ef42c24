#include "tests/games.h"

#include "frontend/games/game_set.h"
#include "ir/numeral.h"
#include "support/files.h"
#include "support/integers.h"
#include "support/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum kind { UNIFORM, COVARIANT, SMALL_INTEGER, ZERO_SUM, WITH_OUTLIERS, KIND_COUNT };

/* Games for each run of tilec. No ordinary payoff here is as large as an outlier. */
enum { BATCH = 1000, LEAST_OUTLIER = 1000000 };

static const char *const kind_names[] = {"uniform", "covariant", "small-integer", "zero-sum", "with outliers"};

struct tally {
    int unsolved, mixed, mixed_at_once;
};

static int cell_of(const struct game *game, int player, int own, int other)
{
    return player == ROW_PLAYER ? own * game->cols + other : other * game->cols + own;
}

/* 1e-4 of a player's range, leaving out payoffs that are `outlier` or more in size. */
static double limit_on_regret(const struct game *game, int player, double outlier)
{
    double least = INFINITY, most = -INFINITY;

    for (int cell = 0; cell < game->rows * game->cols; cell++) {
        const double payoff = game->payoffs[player].values[cell];

        least = fabs(payoff) < outlier ? fmin(least, payoff) : least;
        most = fabs(payoff) < outlier ? fmax(most, payoff) : most;
    }
    return 1e-4 * fmax(most - least, 0);
}

static mpq_t *read_mix(const json_t *printed, int count, const char *name)
{
    mpq_t *mix = ARENA_NEW(test_arena, mpq_t, count), total;
    char spelling[32];

    REQUIRE((int)json_array_size(printed) == count, "%s: %zu probabilities, not %d", name, json_array_size(printed),
            count);
    mpq_init(total);
    for (int i = 0; i < count; i++) {
        snprintf(spelling, sizeof spelling, "%.17g", json_number_value(json_array_get(printed, (size_t)i)));
        mpq_init(mix[i]);
        numeral_exact(mix[i], spelling);
        CHECK(mpq_sgn(mix[i]) >= 0, "%s: a probability is %s", name, spelling);
        mpq_add(total, total, mix[i]);
    }
    REQUIRE(fabs(mpq_get_d(total) - 1) < 1e-12, "%s: the probabilities sum to %g", name, mpq_get_d(total));
    for (int i = 0; i < count; i++)
        mpq_div(mix[i], mix[i], total);
    mpq_clear(total);
    return mix;
}

static double regret_of(const struct game *game, int player, mpq_t *const mixes[PLAYER_COUNT])
{
    mpq_t reply, best, mean, term;

    mpq_inits(reply, best, mean, term, NULL);
    for (int i = 0; i < game_strategies(game, player); i++) {
        mpq_set_si(reply, 0, 1);
        for (int j = 0; j < game_strategies(game, !player); j++) {
            if (mpq_sgn(mixes[!player][j]) > 0) {
                numbers_exact(term, &game->payoffs[player], (size_t)cell_of(game, player, i, j));
                mpq_mul(term, term, mixes[!player][j]);
                mpq_add(reply, reply, term);
            }
        }
        mpq_mul(term, reply, mixes[player][i]);
        mpq_add(mean, mean, term);
        if (i == 0 || mpq_cmp(reply, best) > 0)
            mpq_swap(best, reply);
    }
    mpq_sub(term, best, mean);
    const double regret = mpq_get_d(term);

    mpq_clears(reply, best, mean, term, NULL);
    return regret;
}

static bool has_word(const json_t *answer, const char *key, const char *word)
{
    const char *value = json_string_value(json_object_get(answer, key));

    return value && strcmp(value, word) == 0;
}

static bool is_solved_at_once(const char *const *options, const json_t *answer)
{
    const bool has_device = strcmp(options[1], "host") != 0 && strcmp(options[1], "reference") != 0;

    return has_word(answer, "solved_on", has_device ? "device" : "host") &&
           json_is_false(json_object_get(answer, "retried"));
}

/* `max_regret` is a fraction that replaces the usual limit, or NULL. */
static void check_answer(const struct game *game, const json_t *answer, double outlier, const char *max_regret)
{
    REQUIRE(has_word(answer, "status", "solved"), "%s is unsolved", game->name);
    mpq_t *const mixes[] = {read_mix(json_object_get(answer, "x"), game->rows, game->name),
                            read_mix(json_object_get(answer, "y"), game->cols, game->name)};

    for (int player = 0; player < PLAYER_COUNT; player++) {
        const double regret = regret_of(game, player, mixes);
        double limit = limit_on_regret(game, player, outlier);

        REQUIRE(!max_regret || numeral_read(test_diag, NOWHERE, max_regret, &limit), "bad max_regret");
        CHECK(regret <= limit, "%s: player %d has a regret of %g, over %g", game->name, player + 1, regret, limit);
    }
    for (int player = 0; player < PLAYER_COUNT; player++)
        for (int i = 0; i < game_strategies(game, player); i++)
            mpq_clear(mixes[player][i]);
}

static struct process_result run_games(const char *const *paths, int count, const char *const *options,
                                       const char *extra)
{
    struct command_line line = {.arena = test_arena};

    command_line_add(&line, WORDS("run"));
    for (int i = 0; i < count; i++)
        command_line_add(&line, WORDS(paths[i]));
    command_line_add(&line, options);
    command_line_add(&line, WORDS("--json", extra));
    return run_tilec(line.words);
}

/* tilec withholds a wrong answer and reports it as an error, so any error fails the test. */
static json_t *solve(struct arena *arena, const char *const *paths, int count, const char *const *options,
                     const char *extra, struct game_set *set)
{
    const struct process_result result = run_games(paths, count, options, extra);
    json_t *printed = json_loads(result.output, 0, NULL);

    REQUIRE(printed && !strstr(result.log, "error:"), "status %d\n%s", result.status, result.log);
    CHECK(result.status == (strstr(result.output, "\"unsolved\"") != NULL), "status %d", result.status);
    REQUIRE(game_set_read(arena, test_diag, paths, count, set), "cannot read %s", paths[0]);
    REQUIRE(set->list.count > 0 && (int)json_array_size(json_object_get(printed, "equilibria")) == set->list.count,
            "expected %d answers", set->list.count);
    return printed;
}

static const json_t *answer_to(const json_t *printed, int game)
{
    return json_array_get(json_object_get(printed, "equilibria"), (size_t)game);
}

struct corpus {
    const char **paths;
    json_t *expected;
    int count;
};

/* The files whose expected results have this key. */
static struct corpus corpus_with(const char *key, int least_labels)
{
    struct corpus corpus = {.expected = json_array()};
    size_t count;
    const char **paths = folder_list(test_arena, shared_path("games/expected"), "*/*.json", &count);

    for (size_t i = 0; i < count; i++) {
        json_t *expected = json_load_file(paths[i], 0, NULL);
        const json_int_t labels = json_integer_value(json_object_get(expected, "rows")) +
                                  json_integer_value(json_object_get(expected, "columns"));

        if (!json_object_get(expected, key) || labels < least_labels)
            continue;
        json_array_append_new(corpus.expected, expected);
        *ARENA_APPEND(test_arena, corpus.paths, corpus.count) =
            shared_path("games/%s", json_string_value(json_object_get(expected, "file")));
    }
    REQUIRE(corpus.count > 0, "no expected result has \"%s\"", key);
    return corpus;
}

static const json_t *expected_of(const struct corpus *corpus, int game, const char *key)
{
    return json_object_get(json_array_get(corpus->expected, (size_t)game), key);
}

void check_game_corpus(const char *const *options)
{
    const struct corpus corpus = corpus_with("rows", 0);
    struct game_set set;
    const json_t *printed = solve(test_arena, corpus.paths, corpus.count, options, NULL, &set);

    for (int i = 0; i < corpus.count; i++)
        check_answer(&set.list.games[i], answer_to(printed, i), INFINITY,
                     json_string_value(expected_of(&corpus, i, "max_regret")));
}

void check_game_refusals(const char *const *options)
{
    static const char *const refusals[][2] = {
        {"2smp.efg", ":1:1: error: this game is in extensive form"},
        {"2x2x2.nfg", "error: this game has 3 players"},
        {"four_players.game", "error: this game has 4 players"},
        {"lrs_legacy_polytope.txt", "error: this is a polyhedron"},
    };

    CHECK(corpus_with("refuse", 0).count == (int)COUNT_OF(refusals), "a file to refuse is not listed here");
    for (size_t i = 0; i < COUNT_OF(refusals); i++) {
        const char *path = shared_path("games/refuse/%s", refusals[i][0]);
        const struct process_result result = run_games(&path, 1, options, NULL);

        CHECK(result.status == 1 && !*result.output, "%s: status %d", path, result.status);
        CHECK(starts_with(result.log, path) && strtol(result.log + strlen(path) + 1, NULL, 10) > 0, "no position in %s",
              result.log);
        CHECK_CONTAINS(result.log, refusals[i][1]);
    }
}

void check_game_label(const char *const *options, int label)
{
    const struct corpus corpus = corpus_with("pivots_by_label", label);
    struct game_set set;
    const json_t *printed =
        solve(test_arena, corpus.paths, corpus.count, options, arena_printf(test_arena, "--label=%d", label), &set);
    int compared = 0;

    for (int i = 0; i < corpus.count; i++) {
        const json_t *answer = answer_to(printed, i);
        const json_t *exact = json_array_get(expected_of(&corpus, i, "pivots_by_label"), (size_t)label - 1);

        check_answer(&set.list.games[i], answer, INFINITY, json_string_value(expected_of(&corpus, i, "max_regret")));
        /* The longest paths pass vertices that lie closer together than the dither of floats. */
        if (json_integer_value(exact) <= 100 && is_solved_at_once(options, answer)) {
            CHECK(json_equal(json_object_get(answer, "pivots"), exact), "%s: %lld pivots, not %lld", corpus.paths[i],
                  json_integer_value(json_object_get(answer, "pivots")), json_integer_value(exact));
            compared++;
        }
    }
    CHECK(2 * compared >= corpus.count, "only %d of %d paths were compared", compared, corpus.count);
}

json_t *check_game_family(const char *const *options, const char *path)
{
    struct game_set set;
    json_t *printed = solve(test_arena, &path, 1, options, NULL, &set);

    for (int i = 0; i < set.list.count; i++)
        check_answer(&set.list.games[i], answer_to(printed, i), LEAST_OUTLIER, NULL);
    return printed;
}

static double random_normal(uint64_t *state)
{
    const double radius = sqrt(-2 * log((1.0 - random_float(state)) / 2));

    return radius * cos(M_PI * random_float(state));
}

static void draw_cell(uint64_t *state, enum kind kind, double *a, double *b)
{
    if (kind == COVARIANT) {
        *a = random_normal(state);
        *b = -0.9 * *a + sqrt(1 - 0.9 * 0.9) * random_normal(state);
    } else if (kind == SMALL_INTEGER) {
        *a = random_between(state, 0, 4);
        *b = random_between(state, 0, 4);
    } else if (kind == ZERO_SUM) {
        *a = random_between(state, 0, 2);
        *b = -*a;
    } else {
        *a = random_between(state, -1000000, 1000000) / 1e4;
        *b = random_between(state, -1000000, 1000000) / 1e4;
    }
}

/* Crashes that hit both players, along the diagonal or anywhere; or prizes and penalties of several sizes. They are
 * under half of the cells, or they would be no outliers. */
static void add_outliers(uint64_t *state, int rows, int cols, double *a, double *b)
{
    const int pattern = random_between(state, 0, 2), count = min_int(min_int(rows, cols), (rows * cols - 1) / 3);
    const double penalty = -pow(1000, random_between(state, 2, 3));

    for (int k = 0; k < count; k++) {
        const int cell = pattern == 0 ? k * cols + k : random_between(state, 0, rows * cols - 1);

        if (pattern < 2)
            a[cell] = b[cell] = penalty;
        else
            (k % 2 ? a : b)[cell] = (k % 3 ? -1 : 1) * pow(10, random_between(state, 6, 9));
    }
}

static bool has_pure_equilibrium(int rows, int cols, const double *a, const double *b)
{
    for (int cell = 0; cell < rows * cols; cell++) {
        bool stable = true;

        for (int row = 0; stable && row < rows; row++)
            stable = a[row * cols + cell % cols] <= a[cell];
        for (int col = 0; stable && col < cols; col++)
            stable = b[cell - cell % cols + col] <= b[cell];
        if (stable)
            return true;
    }
    return false;
}

static void write_matrix(struct text *text, const char *player, int rows, int cols, const double *payoffs)
{
    text_printf(text, "payoff %s = [", player);
    for (int cell = 0; cell < rows * cols; cell++)
        text_printf(text, "%s%.8g%s", cell % cols ? "" : "[", payoffs[cell], (cell + 1) % cols ? "," : "],\n");
    text_puts(text, "]\n");
}

static void write_game(struct text *text, uint64_t *state, enum kind kind, int rows, int cols, bool must_mix)
{
    struct arena arena = {0};
    double *a = ARENA_NEW(&arena, double, (size_t)rows *(size_t)cols);
    double *b = ARENA_NEW(&arena, double, (size_t)rows *(size_t)cols);

    text_printf(text, "instance \"%s %dx%d from state %llu\" {\n", kind_names[kind], rows, cols,
                (unsigned long long)*state);
    do {
        for (int cell = 0; cell < rows * cols; cell++)
            draw_cell(state, kind, &a[cell], &b[cell]);
    } while (must_mix && has_pure_equilibrium(rows, cols, a, b));
    if (kind == WITH_OUTLIERS)
        add_outliers(state, rows, cols, a, b);
    write_matrix(text, "a", rows, cols, a);
    write_matrix(text, "b", rows, cols, b);
    text_puts(text, "}\n");
    arena_free(&arena);
}

static struct text start_family(struct arena *arena, int rows, int cols)
{
    struct text text = {.arena = arena};

    text_printf(&text, "gspec 1\nplayer a up to %d\nplayer b up to %d\npayoff a = input\npayoff b = input\n", rows,
                cols);
    return text;
}

static void check_seeded_batch(const char *const *options, uint64_t *state, int count, int largest, struct tally *tally)
{
    struct arena arena = {0};
    struct text text = start_family(&arena, largest, largest);
    struct game_set set;

    for (int i = 0; i < count; i++) {
        /* Each kind starts with the four extreme shapes. */
        const int turn = i / KIND_COUNT, extremes[] = {1, largest};
        const int rows = turn < 4 ? extremes[turn / 2] : random_between(state, 1, largest);
        const int cols = turn < 4 ? extremes[turn % 2] : random_between(state, 1, largest);

        write_game(&text, state, (enum kind)(i % KIND_COUNT), rows, cols, false);
    }
    const char *path = scratch_file("seeded.gspec", text_string(&text));
    json_t *printed = solve(&arena, &path, 1, options, NULL, &set);

    for (int i = 0; i < count; i++) {
        const struct game *game = &set.list.games[i];
        const json_t *answer = answer_to(printed, i);
        const bool is_ordinary = i % KIND_COUNT != WITH_OUTLIERS;

        if (is_ordinary || has_word(answer, "status", "solved"))
            check_answer(game, answer, LEAST_OUTLIER, NULL);
        else
            tally->unsolved++;
        if (is_ordinary &&
            !has_pure_equilibrium(game->rows, game->cols, game->payoffs[0].values, game->payoffs[1].values)) {
            tally->mixed++;
            tally->mixed_at_once += is_solved_at_once(options, answer);
        }
    }
    json_decref(printed);
    arena_free(&arena);
}

void check_seeded_games(const char *const *options, uint64_t seed, int count, int largest)
{
    struct tally tally = {0};

    for (int done = 0; done < count; done += BATCH)
        check_seeded_batch(options, &seed, min_int(BATCH, count - done), largest, &tally);
    printf("%s: %d games, %d unsolved; %d of %d without outliers or a pure equilibrium needed no retry\n", options[1],
           count, tally.unsolved, tally.mixed_at_once, tally.mixed);
    CHECK(tally.mixed > 0 && 100 * tally.mixed_at_once >= 99 * tally.mixed, "fewer than 99%% needed no retry");
}

const char *uniform_games_file(uint64_t seed, int count, int rows, int cols)
{
    struct text text = start_family(test_arena, rows, cols);

    REQUIRE(rows > 1 && cols > 1, "such a game always has a pure equilibrium");
    for (int i = 0; i < count; i++)
        write_game(&text, &seed, UNIFORM, rows, cols, true);
    return scratch_file("uniform.gspec", text_string(&text));
}

json_t *check_uniform_games(const char *const *options, uint64_t seed, int count, int rows, int cols)
{
    json_t *printed = check_game_family(options, uniform_games_file(seed, count, rows, cols));

    for (int i = 0; i < count; i++)
        CHECK(is_solved_at_once(options, answer_to(printed, i)), "game %d needed a retry", i + 1);
    return printed;
}
