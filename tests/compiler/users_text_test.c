/* Names and paths that would be code, if they were pasted into what tilec writes or runs. */
#include "support/files.h"
#include "support/integers.h"
#include "support/text.h"
#include "tests/host_tools.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Each use of the word comes after something that would end a comment or a string, or start a command. The last
 * bytes are a change of writing direction, and a backslash to join lines. */
#define AWKWARD                                                                                                        \
    "船é '`LOOSE` $(LOOSE) ${LOOSE} [LOOSE] ;LOOSE <LOOSE> @LOOSE@ %n \nLOOSE \xE2\x80\xAELOOSE\xE2\x80\xAC \\"
#define NETWORK "[net]\nwidth=8\nheight=8\nchannels=3\n[conv]\nfilters=4\nsize=3\n"

static const char *const targets[] = {"c6678", "kcu116", "mlu370-s4", "host"};

/* Of all the files but the copies of the inputs. */
static void check_inert(const char *folder)
{
    const struct process_result loose =
        RUN("env", "LC_ALL=C", "grep", "-rIE", "--exclude-dir=inputs", "(^|[^_(]|[$][(])LOOSE", "--", folder);

    CHECK(loose.status == 1, "%s%s", loose.output, loose.log);
    CHECK_CONTAINS(read_text(path_join(test_arena, folder, "README.md")), "船é");
}

static const char *own_chip(const char *target)
{
    return scratch_file("плата 1.json", arena_printf(test_arena, "{\"inherits\": \"%s\"}", target));
}

TEST(a_networks_file_name_stays_text_in_every_project)
{
    const char *cfg = scratch_file(AWKWARD "\"LOOSE.cfg", NETWORK);

    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        const char *folder = scratch_path(arena_printf(test_arena, "%s\"%zu", AWKWARD, i));

        TILEC_JSON("compile", cfg, "--random-weights", "-t", own_chip(targets[i]), "-o", folder);
        check_inert(folder);
        TILEC_JSON("simulate", folder, "--no-timing");
    }
}

TEST(a_games_names_stay_text_in_every_project)
{
    const char *family =
        scratch_file(AWKWARD ".gspec", "gspec 1\ngame \"船é */LOOSE \\\"LOOSE $(LOOSE) [LOOSE] ?\?/LOOSE \\\\\"\n"
                                       "player 船 \"*/LOOSE\" {café, \"$(LOOSE)\"}\nplayer int up to 2\n"
                                       "input vitesse_é = 2\ninput float = 1\nconst коэф[2] = [1, 3]\n"
                                       "let return = коэф[i] * vitesse_é\nlet δ = (i == j) * return\n"
                                       "payoff 船 = δ\npayoff int = -float * δ\n");

    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        const char *folder = scratch_path(targets[i]);

        TILEC_JSON("compile", family, "-t", own_chip(targets[i]), "-o", folder);
        check_inert(folder);
        const json_t *answer =
            json_array_get(json_object_get(TILEC_JSON("simulate", folder, "--no-timing"), "equilibria"), 0);

        /* Matching pennies for 2 and 6: the first strategy is played three times in four. */
        CU_ASSERT_DOUBLE_EQUAL(json_real_value(json_array_get(json_object_get(answer, "x"), 0)), 0.75, 1e-4);
        CU_ASSERT_STRING_EQUAL(json_string_value(json_array_get(json_object_get(answer, "x_names"), 0)), "café");
    }
}

/* To a compiler, -x is an option and @x a file of options. */
TEST(a_folders_name_is_never_an_option_of_the_compiler)
{
    const char *cfg = scratch_file("net.cfg", NETWORK), *tilec = getenv("TILEC");

    REQUIRE(setenv("TILEC", realpath(tilec ? tilec : "build/tilec", NULL), 1) == 0 && chdir(scratch_path(".")) == 0,
            "no folder");
    for (const char *const *target = (const char *const[]){"c6678", "host", NULL}; *target; target++) {
        TILEC_JSON("compile", cfg, "--random-weights", "-t", *target, "-o", "-out");
        CU_ASSERT(TILEC("simulate", "--no-timing", "--", "-out").status == 0);
        TILEC_JSON("compile", cfg, "--random-weights", "-t", *target, "-o", "@copy");
        TILEC_JSON("compile", cfg, "--random-weights", "-t", *target, "-o", "copy");
        TILEC_JSON("simulate", "--no-timing", "@copy");
    }
}

TEST(a_name_cannot_end_a_reports_script)
{
    const char *page = scratch_path("page.html");

    TILEC_JSON("plan",
               scratch_file("a.gspec", "gspec 1 game \"</script><!--<b>LOOSE\" player a up to 2 player b up to 2\n"
                                       "payoff a = i payoff b = j"),
               "-t", "c6678", "--report", page);
    CHECK_CONTAINS(read_text(page), "\\u003c/script>\\u003c!--\\u003cb>LOOSE");
    CU_ASSERT(!strstr(read_text(page), "<b>LOOSE"));
}

TEST(a_cell_is_never_a_formula)
{
    const char *table = scratch_file("table.csv", "id,lower,upper,size\n=1+2,-1,+1,4\n\"@a,\"\"b\",1,2,4\n-5,2,3,4\n");

    CU_ASSERT_STRING_EQUAL(TILEC("place", table).output,
                           "id,lower,upper,size,offset\n'=1+2,-1,+1,4,0\n\"'@a,\"\"b\",1,2,4,0\n-5,2,3,4,0\n");
}

TEST(no_name_can_drive_the_terminal)
{
    const char *game = scratch_file("a.nfg", "NFG 1 R \"\" {\"a\x1B[2J\xC2\x9B"
                                             "2Jb\" \"caf\xE9\"} {1 1} 1 2");
    const char *output = TILEC("run", game, "-t", "reference").output;

    CHECK_CONTAINS(output, "a [2J 2Jb, payoff 1");
    CHECK_CONTAINS(output, "caf?, payoff 2");
}
