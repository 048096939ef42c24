/* The shared solver in float, natively: its policy, its two forms and its final check. */
#include "runtime/game/primitives.h"

#include "runtime/game/attempt.h"
#include "sim/game_check.h"
#include "tests/harness.h"

enum { MOST = 24, MOST_RACERS = 9 };

/* Lets every path run to its cap, and counts how often each label is tried in the first sweep. */
static void sweep(struct rt_policy *policy, int *tries)
{
    rt_policy_step(policy, RT_FAILED);
    while (policy->action < RT_ACCEPT && policy->cap == RT_SHORT_CAP) {
        tries[policy->label] += policy->action == RT_RESTART;
        rt_policy_step(policy, policy->label ^ 1);
    }
}

TEST(racers_deal_out_every_label_once_and_one_goes_on)
{
    uint64_t state = 1;

    for (int trial = 0; trial < 200; trial++) {
        const int rows = random_between(&state, 1, MOST), cols = random_between(&state, 1, MOST);
        const int racers = random_between(&state, 1, MOST_RACERS);
        int tries[2 * MOST] = {0};

        for (int racer = 0; racer < racers; racer++) {
            struct rt_policy policy;

            rt_policy_start(&policy, rows, cols, 0, rt_pivot_budget(rows, cols));
            rt_policy_race(&policy, racer, racers);
            if (policy.action != RT_GIVE_UP)
                sweep(&policy, tries);
            CU_ASSERT_EQUAL(policy.action, racer == 0 ? RT_RESTART : RT_GIVE_UP);
        }
        for (int label = 0; label < 2 * MOST; label++)
            CU_ASSERT_EQUAL(tries[label], label >> 1 < (label & 1 ? cols : rows));
    }
}

TEST(each_long_sweep_allows_paths_twice_as_long)
{
    struct rt_policy policy;
    int longest = 0;

    /* No path ends, and the budget covers the short sweep and three long ones. */
    rt_policy_start(&policy, 2, 2, 0, 4 * (RT_SHORT_CAP + 130 + 260 + 520));
    for (rt_policy_step(&policy, RT_FAILED); policy.action < RT_ACCEPT; rt_policy_step(&policy, policy.label ^ 1))
        longest = policy.path_pivots > longest ? policy.path_pivots : longest;
    CHECK(longest == 520, "the longest path was cut after %d pivots", longest);
}

static bool holds(const struct rt_bimatrix *bimatrix, double *const strategies[2])
{
    const struct game game = {.rows = bimatrix->rows,
                              .cols = bimatrix->cols,
                              .payoffs = {{bimatrix->payoffs[0], NULL}, {bimatrix->payoffs[1], NULL}}};

    return game_check(&game, (const struct numbers[]){{strategies[0], NULL}, {strategies[1], NULL}}).holds;
}

/* Degenerate, with opposed interests; a crash is the same strategy for both. */
TEST(float_solver_and_its_fallback_are_never_wrong_beside_a_crash_penalty)
{
    static double payoffs[2][MOST * MOST], x[MOST], y[MOST], spare[RT_FALLBACK_DOUBLES(MOST, MOST)];
    static float workspace[RT_SOLVER_REALS(MOST, MOST, MOST)], loaded[RT_LOADED_REALS(MOST, MOST)];
    double *const strategies[2] = {x, y};
    uint64_t state = 2;
    int retries_without_crash = 0;

    for (int trial = 0; trial < 400; trial++) {
        const int rows = random_between(&state, 4, MOST), cols = random_between(&state, 4, MOST);
        const struct rt_bimatrix game = {.rows = rows, .cols = cols, .payoffs = {payoffs[0], payoffs[1]}};
        const bool has_crash = trial / 2 % 2;
        struct rt_solver solver;
        int32_t pivots = 0;

        for (int cell = 0; cell < rows * cols; cell++) {
            const bool crashes = has_crash && cell / cols == cell % cols;

            payoffs[0][cell] = crashes ? -1e9 : random_between(&state, 0, 9);
            payoffs[1][cell] = crashes ? -1e9 : random_between(&state, 0, 2) - payoffs[0][cell];
        }
        rt_solver_place(&solver, trial % 2 ? RT_REDUCED : RT_SUPPORT_ONLY, rows, cols, MOST, workspace);
        if (!rt_attempt(&solver, &game, 0, rt_pivot_budget(rows, cols), loaded, strategies)) {
            retries_without_crash += !has_crash;
            REQUIRE(rt_solve_fallback(&game, 0, spare, strategies, &pivots), "game %d is unsolved", trial);
        }
        CHECK(holds(&game, strategies), "game %d is wrong", trial);
    }
    CU_ASSERT(retries_without_crash <= 2);
}

TEST(confirmation_is_not_blinded_by_a_penalty)
{
    static const double payoffs[] = {-1e9, 10, 20, 30, -1e9, 40, 50, 60, -1e9};
    const struct rt_bimatrix game = {.rows = 3, .cols = 3, .payoffs = {payoffs, payoffs}};
    const double stakes[2] = {rt_stake(&game, 0), rt_stake(&game, 1)};
    double first[] = {1, 0, 0}, second[] = {0, 1, 0}, third[] = {0, 0, 2}, regret;

    CU_ASSERT(stakes[0] <= 50 && stakes[1] <= 50);
    CU_ASSERT(rt_confirm(&game, stakes, (double *[]){third, second}, &regret));
    CU_ASSERT(!rt_confirm(&game, stakes, (double *[]){first, second}, &regret));
}

/* The check reads strategies some at a time, so each place is tried in turn. */
TEST(no_strategy_of_a_tall_game_escapes_the_check)
{
    enum { ROWS = 140 };
    static const double indifferent[ROWS];

    for (int step = 1; step < ROWS; step++) {
        double payoffs[ROWS], mix[ROWS] = {0.9}, only[] = {1}, regret;
        const struct rt_bimatrix game = {.rows = ROWS, .cols = 1, .payoffs = {payoffs, indifferent}};

        for (int row = 0; row < ROWS; row++)
            payoffs[row] = row < step;
        mix[step] = 0.1;
        CHECK(rt_stake(&game, 0) == 1, "the only gap, before row %d, is missed", step);
        CHECK(!rt_confirm(&game, (const double[]){1, 1}, (double *[]){mix, only}, &regret), "row %d's loss is missed",
              step);
    }
}
