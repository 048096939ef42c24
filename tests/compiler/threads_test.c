/* All that runs on several threads. Emitted projects are built under the thread sanitizer here; `make test-threads`
 * runs these tests with a tilec that is too. */
#include "support/files.h"
#include "support/text.h"
#include "tests/host_tools.h"

#include <string.h>

#define SHIPS "examples/sar/ships.cfg", "examples/sar/ships.weights", "--size", "64x64"

static void build_sanitized(const char *folder, const char *link_flags)
{
    const struct process_result make =
        RUN("env", "-u", "MAKEFLAGS", "make", "-C", folder, "CFLAGS=-O1 -g1 -fsanitize=thread",
            arena_printf(test_arena, "LDFLAGS=%s", link_flags));

    REQUIRE(make.status == 0, "%s", make.log);
}

static void check_no_race(struct process_result result, const char *output)
{
    CHECK(result.status == 0 && !strstr(result.log, "ThreadSanitizer"), "status %d: %s", result.status, result.log);
    CHECK_CONTAINS(result.output, output);
}

TEST(tilec_packs_and_calibrates_without_a_race)
{
    for (const char *const *target = (const char *const[]){"c6678", "kcu116", "mlu370-s4", "host", NULL}; *target;
         target++)
        for (int integers = 0; integers < 2; integers++)
            check_no_race(TILEC("compile", SHIPS, "-t", *target, "-o", scratch_path(*target),
                                integers ? "--precision=i8" : NULL, "--calibrate", "examples/sar"),
                          "wrote ");
}

TEST(a_hosts_network_runs_without_a_race)
{
    const char *folder = scratch_path("out");

    TILEC_JSON("compile", SHIPS, "-t", "host", "--threads", "4", "-o", folder);
    build_sanitized(folder, "");
    check_no_race(RUN(scratch_path("out/example"), scratch_path("out/weights.bin"), "--self-test"), "\"wrong\": 0");
}

TEST(a_hosts_solver_runs_without_a_race)
{
    const char *folder = scratch_path("out");

    TILEC_JSON("compile", "examples/route-choice.gspec", "-t", "host", "--threads", "4", "-o", folder);
    build_sanitized(folder, "");
    check_no_race(RUN(scratch_path("out/example"), "--self-test"), "\"wrong\": 0");
}

/* The card is a stand-in for read(), which gives up on every game, so that the host solves one batch while the next
 * is under way. */
TEST(an_fpgas_host_program_runs_without_a_race)
{
    const char *folder = scratch_path("out");
    const char *card = scratch_file("card.c", "#include \"out/src/wire.h\"\n#include <unistd.h>\n"
                                              "ssize_t __wrap_read(int file, struct nash_beat *reply, size_t room) {\n"
                                              "    static unsigned tag;\n"
                                              "    for (int n = 0; n < NASH_BATCH_GAMES; n++) {\n"
                                              "        reply[n] = (struct nash_beat){{NASH_SIGNATURE, tag++}};\n"
                                              "        reply[n].at[NASH_FIELD_VERDICT] = NASH_CARD_UNSOLVED;\n"
                                              "    }\n"
                                              "    return NASH_BATCH_GAMES * sizeof *reply;\n}\n");

    TILEC_JSON("compile", scratch_file("game.txt", "2 2 1 0 0 1 0 1 1 0"), "-t", "kcu116", "-o", folder);
    build_sanitized(folder, arena_printf(test_arena, "-Wl,--wrap=read %s", card));
    scratch_file("card_h2c_0", "");
    scratch_file("card_c2h_0", "");
    check_no_race(RUN("sh", "-c", "yes 2 2 1 0 0 1 0 1 1 0 | head -20000 | \"$0\" \"$1\"",
                      scratch_path("out/nash_solve"), scratch_path("card")),
                  "0.5");
}
