#include "codegen/c/formula.h"
#include "frontend/games/game_set.h"
#include "ir/formula.h"
#include "support/integers.h"
#include "tests/harness.h"

#include <dlfcn.h>
#include <math.h>
#include <string.h>

/* Three lines. */
#define PLAYERS "gspec 1\nplayer a up to 3\nplayer b \"Bea\" { left, \"far right\" }\n"
#define ZEROS   "payoff a = 0 payoff b = 0\n"
#define INPUTS  "payoff a = input payoff b = input\n"

static bool read_family(const char *text, struct game_set *set)
{
    const char *path = scratch_file("family.gspec", text);

    return game_set_read(test_arena, test_diag, &path, 1, set) &&
           game_set_choose_batch(test_arena, test_diag, NULL, set);
}

static void check_refused(const char *text, const char *message)
{
    struct game_set set;

    CHECK(!read_family(text, &set), "accepted %.200s", text);
    CHECK_CONTAINS(test_messages(), message);
}

/* Each with its value at i = 3, j = 2, worked out by hand. */
static const struct {
    const char *formula;
    double value;
} formulas[] = {
    {"1 + 2 * i - j / 4", 6.5},
    {"i - (j - 1) - -1", 3},
    {"12 / (i * j) / 2", 1},
    {"a * 10 + b", 32},
    {"abs(j - i) + min(i, j) * max(i, j)", 7},
    {"(i < j) + 2 * (i > j) + 4 * (i <= 3) + 8 * (j >= 3) + 16 * (i == 3) + 32 * (j != 2)", 22},
    {"not i < j and j", 1},
    {"i or j and 0", 1},
    {"(i or j) and 0", 0},
    {"if i == 3 then if j == 1 then 5 else 6 else 7 + 1", 6},
    {"if j - 2 then 1 / (j - 2) else -half", -0.5},
    {"table[i, j] + table[1, 2] + speed[j]", 8.25},
    {"sum(k in a, sum(l in b, table[k, l] * l))", 33},
    {"sum(k in 3, k * total + k)", 48},
};

static void read_formula(size_t index, struct game_set *set)
{
    REQUIRE(read_family(arena_printf(test_arena,
                                     PLAYERS "const half = 1/2\nconst table[3, 2] = [[1, 2], [3, 4], [5, 6],]\n"
                                             "input speed[b] = [6.75, 2.5e-1]\nlet total = sum(k in b, speed[k])\n"
                                             "payoff a = %s\npayoff b = [[1, 2], [3, 4], [5, -7]]\n",
                                     formulas[index].formula),
                        set),
            "refused %s", formulas[index].formula);
}

TEST(formulas_have_their_values_in_double_and_exactly)
{
    mpq_t exact;

    mpq_init(exact);
    for (size_t i = 0; i < COUNT_OF(formulas); i++) {
        struct game_set set;

        read_formula(i, &set);
        const struct game *game = &set.list.games[0];

        CHECK(game->payoffs[ROW_PLAYER].values[5] == formulas[i].value && game->payoffs[COLUMN_PLAYER].values[5] == -7,
              "%s gave %g", formulas[i].formula, game->payoffs[ROW_PLAYER].values[5]);
        CHECK(formula_evaluate_exactly(set.family.formulas, game, ROW_PLAYER, 2, 1, exact) &&
                  mpq_get_d(exact) == formulas[i].value,
              "%s is exactly %g", formulas[i].formula, mpq_get_d(exact));
    }
    mpq_clear(exact);
}

TEST(formulas_printed_as_c_have_the_same_values)
{
    struct text code = {.arena = test_arena};
    struct game_set sets[COUNT_OF(formulas)];
    const char *library = scratch_path("formulas.so");

    for (size_t i = 0; i < COUNT_OF(formulas); i++) {
        read_formula(i, &sets[i]);
        for (int precision = GAME_F32; precision <= GAME_F64; precision++)
            formula_print(&code, &sets[i].family,
                          &(struct formula_style){arena_printf(test_arena, "f%zu_%d", i, precision), "", "static const",
                                                  (enum game_precision)precision});
    }
    REQUIRE(process_check(test_arena, test_diag,
                          (const char *const[]){"cc", "-std=c89", "-pedantic", "-Wall", "-Wextra", "-Wdouble-promotion",
                                                "-Werror", "-shared", "-fPIC", "-o", library,
                                                scratch_file("formulas.c", text_string(&code)), NULL}),
            "the formulas do not compile");
    void *handle = dlopen(library, RTLD_NOW);

    for (size_t i = 0; i < COUNT_OF(formulas); i++) {
        const struct game *game = &sets[i].list.games[0];
        const float speeds[] = {6.75F, 0.25F};
        float (*in_float)(const float *, int, int, int, int) = dlsym(handle, arena_printf(test_arena, "f%zu_0_a", i));
        double (*in_double)(const double *, int, int, int, int) =
            dlsym(handle, arena_printf(test_arena, "f%zu_1_a", i));

        CHECK(in_float(speeds, 3, 2, 2, 1) == formulas[i].value, "%s in float", formulas[i].formula);
        for (int cell = 0; cell < 6; cell++)
            CHECK(in_double(game->parameters.values, 3, 2, cell / 2, cell % 2) ==
                      game->payoffs[ROW_PLAYER].values[cell],
                  "%s in cell %d", formulas[i].formula, cell);
    }
}

TEST(an_instance_sets_sizes_and_inputs_and_keeps_other_defaults)
{
    struct game_set set;

    REQUIRE(read_family(PLAYERS "input cost[a, b] = [[1, 2], [3, 4], [5, 6]] input toll = 10\n"
                                "payoff a = cost[i, j] + toll payoff b = sum(k in a, cost[k, j])\n"
                                "instance \"small\" { cost = [[7], [8]] }\ninstance { a = 2, toll = -1/4 }\n",
                        &set),
            "refused");
    const struct game *small = &set.list.games[0], *second = &set.list.games[1];

    CU_ASSERT(set.list.count == 2 && set.family.parameter_count == 7);
    CU_ASSERT(small->rows == 2 && small->cols == 1 && second->rows == 2 && second->cols == 2);
    CU_ASSERT(small->parameters.values[2] == 8 && small->parameters.values[6] == 10);
    CU_ASSERT(small->payoffs[ROW_PLAYER].values[1] == 18 && small->payoffs[COLUMN_PLAYER].values[0] == 15);
    CU_ASSERT(second->payoffs[ROW_PLAYER].values[3] == 3.75 && second->payoffs[COLUMN_PLAYER].values[1] == 6);
    CU_ASSERT_STRING_EQUAL(small->name, "small");
    CU_ASSERT_STRING_EQUAL(small->names[COLUMN_PLAYER].player, "Bea");
    CU_ASSERT_STRING_EQUAL(small->names[COLUMN_PLAYER].strategies[1], "far right");
    CHECK_CONTAINS(second->name, "family.gspec:7");
}

TEST(a_batch_must_fit_its_family)
{
    struct game_set set;
    const char *family = scratch_file("matrices.gspec", PLAYERS INPUTS);
    const char *tall = scratch_file("tall.txt", "4 1  1 2 3 4  5 6 7 8"), *small = scratch_file("small.txt", "1 1 5 6");

    REQUIRE(game_set_read(test_arena, test_diag, &family, 1, &set) && !set.family.formulas, "refused");
    CU_ASSERT(game_set_choose_batch(test_arena, test_diag, small, &set) && set.list.count == 1);
    CU_ASSERT(!game_set_choose_batch(test_arena, test_diag, tall, &set));
    CHECK_CONTAINS(test_messages(), "this game is 4 x 1, and the solver is for games up to 3 x 2");
    CU_ASSERT(!game_set_choose_batch(test_arena, test_diag, family, &set));
    CHECK_CONTAINS(test_messages(), "this file may hold only instances");
    REQUIRE(read_family(PLAYERS ZEROS, &set), "refused");
    CU_ASSERT(!game_set_choose_batch(test_arena, test_diag, small, &set));
    CHECK_CONTAINS(test_messages(), "computes its payoffs itself");
}

TEST(a_bad_family_is_refused_with_the_position_and_the_cause)
{
    static const char *const cases[][2] = {
        {"gspec 2", ":1:7: error: tilec reads version 1"},
        {"gspec 1 player a up to 2", "a family needs two players, and this one has 1"},
        {"gspec 1 player a up to 2049", ":1:24: error: a size must be a whole number from 1 to 2048"},
        {PLAYERS "player c up to 2", ":4:8: error: this is a third player"},
        {PLAYERS "payoff a = 0", "there is no `payoff b = ...`"},
        {PLAYERS ZEROS "payoff a = 1", ":5:8: error: 'a' has a payoff already"},
        {PLAYERS "input speed = 1 let x = sped", "did you mean 'speed'?"},
        {PLAYERS "let i = 1", ":4:5: error: 'i' was declared on line 2"},
        {PLAYERS "let x = 1 +", "unexpected end of file; expected a formula"},
        {PLAYERS "let x = 1 < 2 < 3", ":4:15: error: unexpected '<'"},
        {PLAYERS "let x = 2i", ":4:9: error: '2i' is not a number"},
        {PLAYERS "let x = 2 − 1", "signs must be ASCII"},
        {PLAYERS "const x = 0,5", "a decimal comma must be a point"},
        {PLAYERS "const x[2] = [0,5, 1,5]", "a decimal comma must be a point"},
        {PLAYERS "input v[2] let x = v[i]", ":4:20: error: this subscript of 'v' runs over 1 to 2"},
        {PLAYERS "input v[2] let x = v[3]", "must be a whole number from 1 to 2, not 3"},
        {PLAYERS "input v[9] let x = v[i + 1]", "a subscript is i, j, the index of a sum, or a whole number"},
        {PLAYERS "input v[2] let x = v", "'v' takes 1 subscript, not 0"},
        {PLAYERS "payoff a = [[1, 2], [3]]", ":4:21: error: this row has 1 numbers, and the first has 2"},
        {PLAYERS "payoff a = [[1, 2]]", "'a' takes a 3 x 2 matrix, and this is a 1 x 2 matrix"},
        {PLAYERS "payoff a = 1 / (i - 2) payoff b = 0", "at i = 2, j = 1 divides by zero"},
        {PLAYERS "input v\n" ZEROS, "input 'v' has no value"},
        {PLAYERS "const c = 1\n" ZEROS "instance { c = 2 }", ":6:12: error: 'c' is not an input"},
        {PLAYERS ZEROS "instance { a = 4 }", "must be a whole number from 1 to 3, not 4"},
        {PLAYERS INPUTS "instance { payoff a = [[1]] payoff b = [[1, 2]] }", "earlier in the instance it has 1"},
        {PLAYERS INPUTS "instance { payoff a = [[1]] }", ":5:1: error: the payoff of 'b' has no value"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        check_refused(cases[i][0], cases[i][1]);
}

static const char *repeated(const char *start, const char *before, const char *after, bool numbered, int count)
{
    struct text text = {.arena = test_arena};

    text_puts(&text, start);
    for (int i = 0; i < count; i++)
        text_printf(&text, "%s%s%s", before, numbered ? arena_printf(test_arena, "%d", i) : "", after);
    return text_string(&text);
}

TEST(a_family_past_a_limit_is_refused)
{
    check_refused(repeated(PLAYERS "let x = ", "(", "", false, 100000), "nested too deeply");
    check_refused(repeated(PLAYERS "let x = 1", " + 1", "", false, 100000), "more than 100 operations deep");
    check_refused(repeated(PLAYERS, "const c", " = 1\n", true, 300), "at most 256 names");
    check_refused(repeated(PLAYERS, "input v", "[2048, 2048]\n", true, 3), "more than 8388608 numbers");
    check_refused(repeated(PLAYERS "let x = ", "sum(k", " in 2, ", true, 5), "nested 4 deep at most");
    check_refused(repeated(PLAYERS "let x = ", "1", "", false, 501), "more than 500 characters");
    check_refused(PLAYERS "payoff a = sum(k in 2048, sum(l in 2048, k * l)) payoff b = 0", "the limit is 10000");
    check_refused("gspec 1 player a up to 2048 player b up to 2048 payoff a = sum(k in 999, k) payoff b = 0",
                  "split it");
}
