#include "support/files.h"
#include "tests/games.h"
#include "tests/host_tools.h"

TEST(host_solves_the_game_corpus)
{
    check_game_corpus(ON("host", "--threads", "3"));
}

SLOW_TEST(host_follows_a_textbook_path_in_double)
{
    check_game_label(ON("host", "--precision", "f64"), 1);
}

TEST(host_solves_a_family_from_its_parameters)
{
    check_game_family(ON("host"), "examples/lane-merge.gspec");
}

TEST(host_solves_seeded_games)
{
    check_seeded_games(ON("host", "--threads", "2"), 1, 300, 40);
}

TEST(host_game_example_solves_its_input_and_leaves_a_payoff_that_is_no_number)
{
    const char *folder = scratch_path("project"), *pennies = scratch_file("pennies.txt", "2 2\n3 0 0 1\n0 1 1 0\n");

    TILEC_JSON("compile", pennies, "-t", "host", "--plan",
               scratch_file("pins.json", "{\"choices\": {\"form\": \"reduced\"}}"), "-o", folder);

    const char *example = build_host_example(folder), *command = "\"$0\" < \"$1\"";
    CHECK_CONTAINS(RUN("sh", "-c", command, example, path_join(test_arena, folder, "game.txt")).output,
                   "x: 0.5 0.5\ny: 0.25 0.75\n");
    CHECK_CONTAINS(RUN("sh", "-c", command, example, scratch_file("nan.txt", "1 2 0 nan 1 1")).output, "unsolved");
    CHECK_CONTAINS(RUN("sh", "-c", command, example, scratch_file("large.txt", "3 2")).log, "up to 2 2");

    /* Without the example's own test of the size, the library must refuse. */
    edit_file(path_join(test_arena, folder, "main.c"), "size[1] <= limits.cols", "size[1] <= 3");
    CU_ASSERT(
        RUN("sh", "-c", command, build_host_example(folder), scratch_file("wide.txt", "1 3 1 2 3 1 2 3")).status != 0);
}

SLOW_TEST(host_solves_games_on_every_instruction_set)
{
    static const char *const cpus[] = {"sse2", "avx2", "neon", "avx512"};

    for (int i = 0; i < 4; i++) {
        require_isa(cpus[i]);
        check_game_corpus(ON("host", "--cpu", cpus[i]));
        check_seeded_games(ON("host", "--cpu", cpus[i], "--precision", i % 2 ? "f64" : "f32"), 2, 1000, 48);
    }
}

SLOW_TEST(host_solves_many_games_and_large_ones)
{
    check_seeded_games(ON("host"), 3, 10000, 64);
    check_uniform_games(ON("host"), 4, 3, 512, 512);
}
