/* Past a limit in docs/files.md comes a refusal that names it, within caps on memory and on CPU time. */
#include "support/integers.h"
#include "support/text.h"
#include "tests/host_tools.h"

#include <stdlib.h>
#include <string.h>

#define NETWORK "tests/fuzz/seeds/cfg/small.cfg"
#define FAMILY  "gspec 1 player a up to 1 player b up to 1 "

/* The file is `start` and then `piece`, again and again, up to `megabytes`. `command` reads it from standard input. */
struct excess {
    const char *command, *start, *piece;
    int megabytes;
    const char *refusal;
};

static void check_refusals(const struct excess *cases, size_t count)
{
#ifdef ADDRESS_SANITIZER
    test_skip("the address sanitizer cannot run under a cap on memory");
#endif
    const char *tilec = getenv("TILEC");

    for (const struct excess *excess = cases; excess < cases + count; excess++) {
        struct text pieces = {.arena = test_arena};

        while (pieces.length < 1 << 16)
            text_puts(&pieces, excess->piece);
        const struct process_result result =
            RUN("bash", "-c",
                arena_printf(
                    test_arena,
                    "{ printf %%s \"$1\"; yes \"$2\" 2>&- | head -c %dM; } | (ulimit -d 2000000 -t 20; exec \"$0\" %s)",
                    excess->megabytes, excess->command),
                tilec ? tilec : "build/tilec", excess->start, pieces.data);

        CHECK(result.status == 1 && strstr(result.log, excess->refusal), "%s%s...: status %d: %.500s", excess->start,
              excess->piece, result.status, result.log);
    }
}

#define PLAN_CFG  "plan /dev/stdin -t c6678 --fusion none"
#define PLAN_GAME "plan /dev/stdin -t c6678"
#define PIN       "plan " NETWORK " -t c6678 --plan /dev/stdin"

TEST(long_and_deep_files_are_refused)
{
    static const struct excess cases[] = {
        {PLAN_CFG, "[net]\n", "a\n", 15, "at most 1048576 lines"},
        {PLAN_CFG, "[net]\n", "[max]\n", 1, "at most 65536 layers"},
        {PLAN_CFG, "", "#", 17, "larger than 16.0 MiB"},
        {"run " NETWORK " --random-weights -t reference --names /dev/stdin", "", "\n", 15, "at most 1048576 lines"},
        {"targets /dev/stdin", "", " ", 1, "larger than 64.0 KiB"},
        {PIN, "[", "{},", 8, "1048576 lists and objects"},
        {PIN, "[", "0,", 17, "at most 8388608 items"},
        {PIN, "", "[ ", 1, "maximum parsing depth"},
        {PLAN_GAME, "NFG 1 R \"\" {", "\"\"", 8, "more than 2048 names"},
        {PLAN_GAME, "NFG 1 R \"\" {\"\" \"\"} {", "{}", 8, "more than 2048 lists"},
        {PLAN_GAME, "(", "1,", 8, "more than 2048 numbers"},
        {PLAN_GAME, "[", "1 ", 8, "more than 2048 numbers"},
        {PLAN_GAME, "gspec 1 player a {", "a,", 8, "more than 2048 strategies"},
        {PLAN_GAME, FAMILY "let x = ", "(", 8, "nested too deeply"},
        {PLAN_GAME, FAMILY "let x = ", "1+", 8, "more than 100 operations deep"},
    };

    check_refusals(cases, COUNT_OF(cases));
}

/* These are refused only after as much as the largest file that is allowed. */
SLOW_TEST(the_longest_lists_are_refused)
{
    static const struct excess cases[] = {
        {PLAN_GAME, "", "1 ", 200, "more than 8388611 numbers"},
        {PLAN_GAME, "", "(1,1)", 200, "more than 4194304 pairs"},
        {PLAN_GAME, "", " ", 257, "larger than 256 MiB"},
        {PLAN_GAME, "gspec 1 const a[2] = [", "1,", 200, "more than 4194304 numbers"},
        {PLAN_GAME, FAMILY "payoff a = 1 payoff b = 1 ", "instance{}", 200, "more than 1048576 games"},
        {"place /dev/stdin", "lower,upper,size\n", "0,1,1\n", 60, "at most 1000000 buffers"},
    };

    check_refusals(cases, COUNT_OF(cases));
}

SLOW_TEST(a_wide_formula_is_refused)
{
    const char *formula = "1";

    for (int depth = 0; depth < 21; depth++)
        formula = arena_printf(test_arena, "(%s+%s)", formula, formula);
    CHECK_CONTAINS(
        TILEC("plan", scratch_file("a.gspec", arena_printf(test_arena, FAMILY "let x = %s", formula)), "-t", "host")
            .log,
        "more than 1048576 operations");
}

static const char *convolution(int width, int height, int channels, int filters)
{
    return scratch_file("net.cfg",
                        arena_printf(test_arena,
                                     "[net]\nwidth=%d\nheight=%d\nchannels=%d\n[conv]\nfilters=%d\nsize=3\npad=1\n"
                                     "activation=leaky\n",
                                     width, height, channels, filters));
}

TEST(no_offset_passes_31_bits_however_large_the_memory)
{
    static const char *const chips[][2] = {{"c6678", "memories.DDR.size=64G"},
                                           {"kcu116", "memories.DDR.size=64G"},
                                           {"mlu370-s4", "memories.GDRAM.size=64G"},
                                           {"host", "memories.RAM.size=64G"}};

    for (size_t i = 0; i < COUNT_OF(chips); i++)
        CHECK_CONTAINS(TILEC("plan", convolution(8192, 8192, 4, 4), "-t", chips[i][0], "--set", chips[i][1]).log,
                       "at most 2 GiB is used");
}

/* Rows, columns and channels that overflow the 16-bit counts and strides of DMA engines. */
SLOW_TEST(the_longest_sides_are_computed_on_every_target)
{
    static const int shapes[][4] = {{65536, 3, 2, 2}, {3, 65536, 2, 2}, {2, 2, 70000, 2}, {2, 2, 2, 70000}};

    for (const char *const *target = (const char *const[]){"c6678", "kcu116", "mlu370-s4", "host", NULL}; *target;
         target++) {
        for (size_t i = 0; i < COUNT_OF(shapes); i++) {
            const int *shape = shapes[i];
            const struct process_result result =
                TILEC("verify", convolution(shape[0], shape[1], shape[2], shape[3]), "--random-weights", "-t", *target);

            CHECK(result.status == 0, "%s, shape %zu: %s%s", *target, i, result.output, result.log);
        }
    }
}
