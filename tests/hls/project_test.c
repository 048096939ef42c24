/* The planner for FPGAs, and the projects that it leads to. */
#include "tests/hls/projects.h"

#include "support/integers.h"

#include <stdlib.h>
#include <string.h>

static const char *family_of_size(int rows, int cols)
{
    return scratch_file("family.gspec", arena_printf(test_arena,
                                                     "gspec 1\ngame \"Any\"\nplayer a up to %d\nplayer b up to %d\n"
                                                     "payoff a = input\npayoff b = input\n",
                                                     rows, cols));
}

static const json_t *choice(const json_t *plan, const char *name)
{
    return json_object_get(json_object_get(plan, "choices"), name);
}

static int64_t figure(const json_t *plan, const char *resource, const char *name)
{
    return json_integer_value(json_object_get(json_object_get(json_object_get(plan, "memory"), resource), name));
}

TEST(fpga_plans_stay_within_four_fifths_of_what_xdma_leaves)
{
    static const struct {
        const char *name;
        int64_t left;
    } resources[] = {{"BRAM", 410 * 4096}, {"URAM", 64 * 32768}, {"DSP", 1824}, {"LUT", 191960}, {"FF", 403920}};
    uint64_t state = 1;

    for (int trial = 0; trial < 12; trial++) {
        const int most = trial % 2 ? 360 : 512;
        const json_t *plan = TILEC_JSON("plan", family_of_size(random_between(&state, 1, most), most >> trial / 2),
                                        "-t", "kcu116", "--precision", trial % 2 ? "f64" : "f32");

        for (size_t i = 0; i < COUNT_OF(resources); i++)
            CHECK(5 * figure(plan, resources[i].name, "used") <= 4 * resources[i].left, "%s", resources[i].name);
        CHECK(figure(plan, "DSP", "used") >=
                  5 * json_integer_value(choice(plan, "row_lanes")) * json_integer_value(choice(plan, "column_lanes")),
              "a lane takes five DSP slices");
    }
}

TEST(fpga_needs_a_capped_support_at_512)
{
    const char *family = family_of_size(512, 512);
    const json_t *plan = TILEC_JSON("plan", family, "-t", "kcu116");

    CU_ASSERT_STRING_EQUAL(json_string_value(choice(plan, "form")), "support-only");
    CU_ASSERT(json_integer_value(choice(plan, "support")) < 512);
    CU_ASSERT(figure(plan, "BRAM", "used") + figure(plan, "URAM", "used") > 2 * 512 * 512 * 4);
    CHECK_CONTAINS(TILEC("plan", family, "-t", "kcu116", "--plan", pins("\"form\": \"reduced\"")).log,
                   "it fits without them");
}

TEST(fpga_says_what_would_fit)
{
    static const char lead[] = "the largest square game that fits is ";
    const struct process_result refusal = TILEC("plan", family_of_size(1000, 1000), "-t", "kcu116");
    const char *hint = strstr(refusal.log, lead);

    REQUIRE(refusal.status == 1 && hint, "%s", refusal.log);
    const int size = (int)strtol(hint + strlen(lead), NULL, 10);

    CU_ASSERT_EQUAL(TILEC("plan", family_of_size(size, size), "-t", "kcu116").status, 0);
    CU_ASSERT_EQUAL(TILEC("plan", family_of_size(size + 1, size + 1), "-t", "kcu116").status, 1);
    CHECK_CONTAINS(TILEC("plan", family_of_size(2, 2), "-t", "kcu116", "--set", "units.dsp=10").log, "no game fits");
}

TEST(fpga_takes_its_own_plan_as_pins_and_refuses_bad_ones)
{
    static const char *const refusals[][2] = {
        {"\"row_lanes\": 12", "a power of two from 4 to 128"},
        {"\"form\": \"half\"", "one of \"full\", \"reduced\", \"support-only\""},
        {"\"lanes\": 8", "no choice called `lanes`"},
        {"\"form\": \"support-only\", \"column_lanes\": 2", "has one column lane"},
    };
    const char *family = family_of_size(40, 24), *project = scratch_path("project");
    const json_t *plan = TILEC_JSON("compile", family, "-t", "kcu116", "-o", project);

    CU_ASSERT(json_equal(plan, TILEC_JSON("plan", family, "-t", "kcu116", "--plan", within(project, "plan.json"))));
    for (size_t i = 0; i < COUNT_OF(refusals); i++)
        CHECK_CONTAINS(TILEC("plan", family, "-t", "kcu116", "--plan", pins(refusals[i][0])).log, refusals[i][1]);
}

TEST(another_part_gets_the_kernel_alone_and_vivado_hls_its_spellings)
{
    const char *chip = scratch_file(
        "zynq.json", "{\"format\": 1, \"name\": \"zynq\", \"inherits\": \"kcu116\", \"clock_mhz\": 100,"
                     " \"memories\": {\"BRAM\": {\"size\": \"560K\", \"reserved\": 0}, \"URAM\": {\"size\": 0}},"
                     " \"units\": {\"part\": \"xc7z020-clg400-1\", \"tool\": \"vivado\", \"lut\": 53200,"
                     " \"ff\": 106400, \"dsp\": 220, \"xdma_lut\": 3000, \"xdma_ff\": 3000}}");
    const char *family = family_of_size(64, 64), *other = scratch_path("other"), *own = scratch_path("own");
    const json_t *plan = TILEC_JSON("compile", family, "-t", chip, "-o", other);
    const char *kernel = read_text(within(other, "src/nash_kernel.c"));

    TILEC_JSON("compile", family, "-t", "kcu116", "-o", own);
    CU_ASSERT(file_exists(within(own, "block_design.tcl")) && file_exists(within(own, "hls_config.cfg")));
    CU_ASSERT(!file_exists(within(other, "block_design.tcl")) && !file_exists(within(other, "hls_config.cfg")));
    CU_ASSERT(figure(plan, "DSP", "used") <= 176 && figure(plan, "URAM", "used") == 0);
    CHECK_CONTAINS(read_text(within(other, "run_hls.tcl")), "set_part {xc7z020-clg400-1}\ncreate_clock -period 10\n");
    CHECK_CONTAINS(kernel, "#pragma HLS resource variable=nash_values core=RAM_S2P_LUTRAM\n");
    CU_ASSERT(!strstr(kernel, "bind_storage") && !strstr(kernel, "aggregate") && !strstr(kernel, "pipo"));
}

/* Runs the project's own Makefile, with no warning allowed. */
static struct process_result make(const char *project, const char *goal)
{
    static const char *const headers[] = {"sim/hls/device/ap_int.h", "sim/hls/device/ap_axi_sdata.h",
                                          "tests/hls/device/hls_stream.h"};
    struct process_result result;

    for (size_t i = 0; i < COUNT_OF(headers); i++)
        scratch_file(path_name(headers[i]), read_text(headers[i]));
    const char *const command[] = {"make",
                                   "-C",
                                   project,
                                   goal,
                                   "CFLAGS=-O1 -Wextra -Werror",
                                   "CXXFLAGS=-Wextra -Werror",
                                   arena_printf(test_arena, "HLS_INCLUDE=%s", scratch_path(".")),
                                   NULL};

    REQUIRE(process_run(test_arena, test_diag, command, &result), "cannot run make");
    return result;
}

static void check_bench_passes(const char *project)
{
    const struct process_result result = make(project, "bench");

    CHECK(result.status == 0 && strstr(result.output, "PASS"), "%s%s", result.output, result.log);
}

TEST(fpga_test_bench_passes_and_can_fail)
{
    const char *project = scratch_path("project");

    TILEC_JSON("compile", family_of_size(12, 20), "-t", "kcu116", "--prefix", "lh", "-o", project);
    check_bench_passes(project);
    edit_file(within(project, "src/lh_kernel.c"), "+ p, lh_weights[p][n]", "+ p, lh_weights[p][0]");
    CHECK_CONTAINS(make(project, "bench").output, "FAIL: that answer is no equilibrium");
}

/* With the host's own C library, over pipes that stay open, and with a card that only counts the games it is given. */
TEST(fpga_host_program_answers_when_its_input_pauses)
{
    static const char card[] =
        "#include \"nash_host.h\"\n"
        "int nash_card_open(struct nash_card **card, const char *device) { *card = 0; return !device; }\n"
        "void nash_card_close(struct nash_card *card) { (void)card; }\n"
        "int nash_card_solve(struct nash_card *card, const struct nash_problem *problems, size_t count,\n"
        "                    struct nash_answer *answers)\n"
        "{\n"
        "    for (size_t n = 0; n < count; n++)\n"
        "        answers[n] = (struct nash_answer){.pivots = (int32_t)count, .x = {*problems[n].payoffs[0]}};\n"
        "    return card != 0;\n"
        "}\n";
    static const char client[] = "coproc \"$0\"; exec <&${COPROC[0]} 5>&${COPROC[1]}\n"
                                 "answer() { read -r -t 30 line && echo \"$line\"; }\n"
                                 "echo '1 1 5 0' >&5; answer\n"
                                 "echo '1 1 6 0  1 1 7 0 ' >&5; answer; answer\n";
    const char *project = scratch_path("project");
    struct process_result result;

    TILEC_JSON("compile", family_of_size(2, 2), "-t", "kcu116", "-o", project);
    scratch_file("project/src/nash_host.c", card);
    result = make(project, "nash_solve");
    REQUIRE(result.status == 0, "%s", result.log);
    REQUIRE(process_run(test_arena, test_diag, WORDS("bash", "-c", client, within(project, "nash_solve")), &result),
            "cannot run bash");
    CHECK_CONTAINS(result.output, "card 1 5 0\ncard 2 6 0\ncard 2 7 0\n");
}

SLOW_TEST(fpga_projects_build_with_the_hosts_compiler)
{
    const char *const inputs[] = {"examples/lane-merge.gspec", "examples/route-choice.gspec", family_of_size(300, 1)};

    for (size_t i = 0; i < 2 * COUNT_OF(inputs); i++) {
        const char *project = scratch_path(arena_printf(test_arena, "project%zu", i));

        TILEC_JSON("compile", inputs[i / 2], "-t", "kcu116", "--precision", i % 2 ? "f64" : "f32", "-o", project);
        check_bench_passes(project);
        const struct process_result result = make(project, "nash_solve");

        CHECK(result.status == 0, "%s", result.log);
    }
}
