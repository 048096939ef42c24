#include "support/files.h"
#include "tests/host_tools.h"

#include <string.h>

#define SHIPS "examples/sar/ships.cfg", "--random-weights", "--size", "32x32"

TEST(check_fails_on_a_stale_project_and_changes_nothing)
{
    const char *folder = scratch_path("out"), *schedule = path_join(test_arena, folder, "schedule.c");

    CU_ASSERT(TILEC("compile", SHIPS, "-t", "c6678", "-o", folder, "--check").status == 1 && !file_exists(folder));
    TILEC_JSON("compile", SHIPS, "-t", "c6678", "-o", folder);
    const char *before = read_text(schedule);
    CHECK_CONTAINS(read_text(path_join(test_arena, folder, ".gitattributes")), "\n* -text\n");
    CHECK_CONTAINS(TILEC("compile", SHIPS, "-t", "c6678", "-o", folder, "--check").output, "up to date");

    const struct process_result stale =
        TILEC("compile", SHIPS, "-t", "c6678", "-o", folder, "--check", "--set", "cores=2");
    CU_ASSERT(stale.status == 1);
    CHECK_CONTAINS(stale.log, "schedule.c is stale");
    CHECK_CONTAINS(stale.log, "\n@@ ");
    CU_ASSERT_STRING_EQUAL(read_text(schedule), before);

    remove(path_join(test_arena, folder, "weights.bin"));
    CHECK_CONTAINS(TILEC("compile", SHIPS, "-t", "c6678", "-o", folder, "--check").log, "weights.bin is missing");
}

TEST(a_missed_budget_fails_and_writes_nothing)
{
    const char *folder = scratch_path("out");
    const struct process_result slow = TILEC("compile", SHIPS, "-t", "c6678", "-o", folder, "--max-time", "1us");

    CU_ASSERT(slow.status == 1 && !file_exists(folder));
    CHECK_CONTAINS(slow.log, "the estimated time is");
    CU_ASSERT(TILEC("plan", SHIPS, "-t", "c6678", "--max-time", "1s", "--max-memory", "L2=512K").status == 0);
    CU_ASSERT(TILEC("plan", SHIPS, "-t", "c6678", "--max-memory", "1G", "--max-memory", "L2=1K").status == 1);
    CU_ASSERT(TILEC("plan", SHIPS, "-t", "c6678", "--max-memory", "L9=1K").status == 2);
    CU_ASSERT(TILEC("plan", "examples/route-choice.gspec", "-t", "c6678", "--max-memory", "1K").status == 1);
}

TEST(the_depfile_names_every_file_that_was_read)
{
    const char *base = scratch_file("base.json", "{\"inherits\": \"c6678\", \"name\": \"base\"}");
    const char *chip = scratch_file("my #1 $chip.json", "{\"inherits\": \"base.json\", \"name\": \"mine\"}");

    TILEC_JSON("compile", SHIPS, "-t", chip, "-o", scratch_path("out"), "--depfile", scratch_path("out.d"));
    const char *rules = read_text(scratch_path("out.d"));
    CHECK_CONTAINS(rules, "out/plan.json: \\\n");
    CHECK_CONTAINS(rules, "my\\ \\#1\\ $$chip.json");
    CHECK_CONTAINS(rules, base);
    CHECK_CONTAINS(rules, "\nexamples/sar/ships.cfg:\n");

    TILEC_JSON("compile", SHIPS, "-t", chip, "-o", scratch_path("out"), "--depfile", scratch_path("out.d"), "--plan",
               scratch_path("out/plan.json"));
    CU_ASSERT_STRING_EQUAL(read_text(scratch_path("out.d")), rules); /* no rule leads back to itself */
}

static const char *in_examples(const char *script)
{
    const struct process_result result =
        run_beside_examples(scratch_path("."), arena_printf(test_arena, "cd examples; %s", script));

    CHECK(result.status == 0, "%s: %s%s", script, result.output, result.log);
    return result.output;
}

static void check_rebuilds(const char *build)
{
    CHECK_CONTAINS(in_examples(build), "wrote ");
    CU_ASSERT(strstr(in_examples(build), "wrote ") == NULL);
    in_examples("sleep 0.02; touch sar/ships.weights");
    CHECK_CONTAINS(in_examples(build), "wrote ");
}

TEST(the_make_example_recompiles_when_an_input_changes)
{
    check_rebuilds("make -C integration CFLAGS=-O0; test -x integration/app");
}

TEST(the_cmake_example_recompiles_when_an_input_changes)
{
    check_rebuilds("CFLAGS=-O0 cmake -S integration -B out; cmake --build out; test -x out/app");
}

SLOW_TEST(the_steps_of_the_github_example_pass)
{
    CHECK_CONTAINS(in_examples("cd sar; tilec compile ships.cfg ships.weights -t c6678 -o firmware;"
                               "sed -n 's/^ *run: tilec/tilec/p' ../integration/github-actions.yml | bash -e"),
                   "firmware is up to date");
}

TEST(output_does_not_depend_on_the_folder_or_the_locale)
{
    in_examples(
        "for target in c6678 host; do"
        " tilec compile sar/ships.cfg sar/ships.weights -t $target -o \"$target-a\";"
        " (cd sar; LC_ALL=C.UTF-8 TZ=Asia/Tokyo taskset -c 0 tilec compile ships.cfg \"$PWD/ships.weights\" -t $target"
        " -o \"../$target-b\"); diff -r \"$target-a\" \"$target-b\"; done");
}
