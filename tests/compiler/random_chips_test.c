/* Random networks on random chips, across all targets and precisions. */
#include "tests/integers.h"
#include "tests/random_chip.h"

enum { FIRST_SLOW_SEED = 10000, SEEDS_IN_A_PART = 500 };

static void check_random_chips(int first_seed, int count)
{
    int matched = 0;

    for (int seed = first_seed; seed < first_seed + count; seed++) {
        const struct random_chip chip = random_chip(seed);

        matched += chip.on_integers ? check_integer_random_network_if_it_fits(chip.subject, seed)
                                    : check_random_network_if_it_fits(chip.subject, seed);
    }
    CHECK(count - matched <= 1 + count / 20, "only %d of %d networks fit their chips", matched, count);
}

TEST(random_networks_match_on_random_chips)
{
    check_random_chips(9000, 8);
}

SLOW_TEST(two_thousand_random_networks_match_on_random_chips_part_1)
{
    check_random_chips(FIRST_SLOW_SEED, SEEDS_IN_A_PART);
}

SLOW_TEST(two_thousand_random_networks_match_on_random_chips_part_2)
{
    check_random_chips(FIRST_SLOW_SEED + SEEDS_IN_A_PART, SEEDS_IN_A_PART);
}

SLOW_TEST(two_thousand_random_networks_match_on_random_chips_part_3)
{
    check_random_chips(FIRST_SLOW_SEED + 2 * SEEDS_IN_A_PART, SEEDS_IN_A_PART);
}

SLOW_TEST(two_thousand_random_networks_match_on_random_chips_part_4)
{
    check_random_chips(FIRST_SLOW_SEED + 3 * SEEDS_IN_A_PART, SEEDS_IN_A_PART);
}
