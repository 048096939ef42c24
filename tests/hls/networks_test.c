#include "tests/hls/projects.h"

#include "support/integers.h"
#include "tests/builds.h"
#include "tests/estimates.h"
#include "tests/integers.h"

#include <string.h>

#define ON_KCU116(precision) SUBJECT("-t", "kcu116", "--precision", precision)
/* A narrow engine with a small tile memory cuts even a tiny network into many steps. */
#define SMALL_ENGINE "-t", "kcu116", "--set", "units.engine_filters=4", "--set", "memories.TILE.size=4K"

/* A thin first layer with a fused pool, a table, ragged channels, a sum in parts, depthwise and uneven groups, an add,
 * a padded pool, a gathered route, thin groups, and an op for the host between two for the engine. */
static const char *every_mode(void)
{
    return scratch_file("modes.cfg", "[net]\nwidth=14\nheight=10\nchannels=3\n"
                                     "[convolutional]\nfilters=16\nsize=3\npad=1\nactivation=leaky\n"
                                     "[maxpool]\nsize=2\nstride=2\n"
                                     "[convolutional]\nfilters=39\nsize=3\npad=1\nactivation=mish\n"
                                     "[convolutional]\nfilters=39\ngroups=39\nsize=3\npad=1\nactivation=relu\n"
                                     "[shortcut]\nfrom=-2\n"
                                     "[maxpool]\nsize=3\nstride=1\n"
                                     "[convolutional]\nfilters=9\ngroups=3\nsize=1\nactivation=leaky\n"
                                     "[local_avgpool]\nsize=2\nstride=1\n"
                                     "[route]\nlayers=-1,2,3,4,5\n"
                                     "[convolutional]\nfilters=4\nsize=5\nstride=2\npad=1\nactivation=linear\n"
                                     "[convolutional]\nfilters=4\ngroups=4\nsize=3\npad=1\nactivation=leaky\n"
                                     "[convolutional]\nfilters=6\ngroups=2\nsize=3\npad=1\nactivation=linear\n");
}

static int64_t figure(const json_t *report, const char *part, const char *key)
{
    return json_integer_value(json_object_get(json_object_get(report, part), key));
}

TEST(fpga_engine_runs_every_mode_in_f32)
{
    check_against_reference(SUBJECT(SMALL_ENGINE, "--no-timing"), every_mode(), NULL);
}

TEST(fpga_engine_runs_every_mode_bit_for_bit)
{
    check_integer_network(SUBJECT(SMALL_ENGINE, "--precision", "i16"), every_mode(), NULL);
    check_integer_network(ON_KCU116("i8"), every_mode(), NULL);
}

/* For an engine with twice as many filters as `lanes`. Widths are odd, so that folded pixels overhang their tiles. */
static const char *thin_layers(int lanes)
{
    return scratch_file(
        "thin.cfg",
        arena_printf(
            test_arena,
            "[net]\nwidth=22\nheight=18\nchannels=3\n"
            "[convolutional]\nfilters=%1$d\nsize=3\npad=1\nactivation=leaky\n[maxpool]\nsize=2\nstride=2\n"
            "[convolutional]\nfilters=%2$d\nsize=1\nactivation=linear\n"
            "[convolutional]\nfilters=%2$d\ngroups=%2$d\nsize=3\npad=1\nactivation=leaky\n[shortcut]\nfrom=-2\n"
            "[convolutional]\nfilters=%3$d\nsize=3\npad=1\nactivation=leaky\n"
            "[convolutional]\nfilters=%3$d\ngroups=%3$d\nsize=5\npad=1\nactivation=swish\n"
            "[convolutional]\nfilters=%3$d\ngroups=%3$d\nsize=3\nstride=2\npad=1\nactivation=relu\n"
            "[convolutional]\nfilters=%4$d\nsize=3\nstride=2\npad=1\nactivation=linear\n",
            lanes, lanes / 2, 2 * lanes + 3, lanes - 1));
}

static const char *thin_pins(void)
{
    return scratch_file("pins.json",
                        "{\"groups\": ["
                        "{\"ops\": [\"conv0\", \"maxpool1\"], \"algorithms\": [\"folded\", \"engine\"], \"tile\": "
                        "{\"rows\": 4, \"cols\": 6}},"
                        "{\"ops\": [\"conv2\"], \"algorithm\": \"folded\", \"tile\": {\"rows\": 5, \"cols\": 11}},"
                        "{\"layer\": 3, \"algorithm\": \"folded\", \"tile\": {\"rows\": 9, \"cols\": 6}},"
                        "{\"layer\": 4, \"algorithm\": \"folded\"},"
                        "{\"layer\": 6, \"algorithm\": \"sweep\", \"tile\": {\"rows\": 5, \"cols\": 10}},"
                        "{\"layer\": 7, \"algorithm\": \"sweep\", \"tile\": {\"rows\": 3}},"
                        "{\"ops\": [\"conv8\"], \"algorithm\": \"folded\"}]}");
}

TEST(fpga_engine_folds_thin_layers_and_sweeps_depthwise_ones_in_f32)
{
    check_against_reference(SUBJECT("-t", "kcu116", "--no-timing", "--plan", thin_pins()), thin_layers(4), NULL);
}

TEST(fpga_engine_folds_and_sweeps_bit_for_bit)
{
    check_integer_network(SUBJECT("-t", "kcu116", "--precision", "i8", "--widen", "none", "--plan", thin_pins()),
                          thin_layers(16), NULL);
    check_integer_network(
        SUBJECT("-t", "kcu116", "--precision", "i16", "--set", "units.engine_filters=8", "--plan", thin_pins()),
        thin_layers(4), NULL);
}

/* Of two negative sums, swish may give more for the lesser. */
TEST(fpga_engine_pools_after_an_activation_that_falls)
{
    check_against_reference(SUBJECT(SMALL_ENGINE, "--no-timing"),
                            scratch_file("swish.cfg", "[net]\nwidth=16\nheight=16\nchannels=3\n"
                                                      "[upsample]\nstride=1\nscale=40\n"
                                                      "[convolutional]\nfilters=8\nsize=3\npad=1\nactivation=swish\n"
                                                      "[maxpool]\nsize=2\nstride=2\n"),
                            NULL);
}

TEST(fpga_host_refuses_another_engine)
{
    const char *project = scratch_path("project"), *other = scratch_path("other");

    TILEC_JSON("compile", thin_layers(4), "--random-weights", SMALL_ENGINE, "-o", project);
    TILEC_JSON("compile", thin_layers(4), "--random-weights", SMALL_ENGINE, "--set", "memories.TILE.size=2K", "-o",
               other);
    const char *size = read_text(within(other, "engine/net_config.h"));

    REQUIRE(file_write(test_diag, within(project, "engine/net_config.h"), size, strlen(size)), "cannot write");
    CHECK_CONTAINS(TILEC("simulate", project, "--self-test", "--no-timing").log, "the card holds another engine");
}

TEST(fpga_card_is_not_opened_twice)
{
    static const char *const twice[][2] = {
        {"= join_card(runner, option);", "= (join_card(runner, option), join_card(runner, option));"},
        {"net_card_open(number, &runner->card);",
         "(net_card_open(number, &runner->card), net_card_open(number, &runner->card));"},
    };

    for (size_t i = 0; i < COUNT_OF(twice); i++) {
        const char *project = scratch_path(i ? "other" : "same");

        TILEC_JSON("compile", thin_layers(4), "--random-weights", SMALL_ENGINE, "-o", project);
        edit_file(within(project, "runtime/runner.c"), twice[i][0], twice[i][1]);
        CHECK_CONTAINS(TILEC("simulate", project, "--self-test", "--no-timing").log, "the card is in use");
    }
}

TEST(fpga_engine_is_sized_to_the_part)
{
    static const char *const precisions[] = {"f32", "i8"}, *const resources[] = {"BRAM", "URAM", "DSP", "LUT", "FF"};
    const char *cfg = every_mode();

    for (size_t i = 0; i < COUNT_OF(precisions); i++) {
        const json_t *memory =
            json_object_get(TILEC_JSON("plan", cfg, "-t", "kcu116", "--precision", precisions[i]), "memory");

        for (size_t k = 0; k < COUNT_OF(resources); k++)
            CHECK(figure(memory, resources[k], "used") <= figure(memory, resources[k], "limit") &&
                      figure(memory, resources[k], "limit") * 10 <= figure(memory, resources[k], "size") * 8,
                  "%s in %s", resources[k], precisions[i]);
        CU_ASSERT(figure(memory, "DSP", "used") * 2 > figure(memory, "DSP", "limit"));
    }
    const json_t *small = TILEC_JSON("plan", cfg, "-t", "kcu116", "--precision", "i8", "--set", "units.dsp=500",
                                     "--set", "memories.URAM.size=0");

    CU_ASSERT_EQUAL(figure(json_object_get(small, "chip"), "units", "engine_filters"), 8);
    CU_ASSERT_EQUAL(figure(json_object_get(small, "memory"), "URAM", "used"), 0);
    CHECK_CONTAINS(TILEC("plan", cfg, "-t", "kcu116", "--set", "units.dsp=100").log, "the engine needs at least");
    CHECK_CONTAINS(TILEC("plan", cfg, "-t", "kcu116", "--set", "units.engine_filters=6").log, "a power of two");
    CHECK_CONTAINS(TILEC("plan", cfg, "-t", "kcu116", "--set", "units.tool=vivado").log, "Vivado HLS lacks");
}

TEST(fpga_plan_leaves_to_the_host_only_what_the_engine_lacks)
{
    const struct build *build = PLAN(every_mode(), "-t", "kcu116", "--precision", "i8");

    REQUIRE(build, "%s", test_messages());
    CU_ASSERT_EQUAL(build->plan->groups[1].node_count, 2);
    CU_ASSERT_EQUAL(PLAN(every_mode(), SMALL_ENGINE)->plan->groups[0].node_count, 2);
    for (const struct group *group = build->plan->groups; group < build->plan->groups + build->plan->group_count;
         group++) {
        for (int i = 0; i < group->node_count; i++) {
            const enum op op = build->problem.graph->nodes[group->first_node + i].op;

            CU_ASSERT_EQUAL(strcmp(group->tiling.kernels[i]->algorithm, "host") == 0,
                            op == OP_AVGPOOL || op == OP_CONVERT);
        }
    }
}

/* Many small tiles, with PCIe out of the way. The array cannot take less than 32 * 32 * 9 * 64 * 64 / 2560 cycles. */
SLOW_TEST(fpga_engine_overlaps_its_processes_at_ii_1)
{
    const char *cfg = scratch_file("one.cfg", "[net]\nwidth=32\nheight=32\nchannels=64\n"
                                              "[convolutional]\nfilters=64\nsize=3\npad=1\nactivation=swish\n");
    const json_t *report =
        TILEC_JSON("run", cfg, "--random-weights", "-t", "kcu116", "--precision", "i8", "--widen", "none", "--set",
                   "dma.latency_cycles=0", "--set", "dma.mb_per_s=1000000", "--set", "memories.TILE.size=16K");
    const json_t *profile = json_object_get(report, "profile"), *loop;
    const json_t *phase = json_array_get(json_object_get(profile, "phases"), 1);
    const int64_t cycles = json_integer_value(json_object_get(phase, "cycles"));
    int64_t one_after_another = 0;
    size_t index;

    json_array_foreach (json_object_get(profile, "loops"), index, loop) {
        one_after_another += json_integer_value(json_object_get(loop, "cycles"));
        CHECK(json_integer_value(json_object_get(loop, "ii")) <= 1, "%s misses its II",
              json_string_value(json_object_get(loop, "where")));
    }
    CHECK(cycles > 14745 && cycles < one_after_another * 4 / 5, "%d cycles, of %d", (int)cycles,
          (int)one_after_another);
    CU_ASSERT(figure(report, "traffic", "weight_bytes") >= 9 * 64 * 64);
    CU_ASSERT(figure(report, "traffic", "activation_bytes") >= 2 * 32 * 32 * 64);
}

static const char *compile_small(const char *precision)
{
    const char *project = scratch_path(precision);

    TILEC_JSON("compile", every_mode(), "--random-weights", SMALL_ENGINE, "--precision", precision, "--prefix", "eye",
               "-o", project);
    return project;
}

/* Each is a file, a text in it, what that becomes, and the complaint. */
static void check_breakages(const char *project, const char *const breakages[][4], size_t count)
{
    CU_ASSERT(json_is_true(json_object_get(TILEC_JSON("simulate", project, "--self-test"), "passed")));
    for (size_t i = 0; i < count; i++) {
        const char *path = within(project, breakages[i][0]), *original = read_text(path);

        edit_file(path, breakages[i][1], breakages[i][2]);
        CHECK_CONTAINS(TILEC("simulate", project, "--self-test", "--no-timing").log, breakages[i][3]);
        REQUIRE(file_write(test_diag, path, original, strlen(original)), "cannot restore %s", path);
    }
}

SLOW_TEST(fpga_board_catches_misuse_of_ddr_and_registers)
{
    static const char *const breakages[][4] = {
        {"engine/memory.h", "if (count > 0)", "if (count > 1000000)", "a beat that it has not asked for"},
        {"engine/memory.h", "unanswered > 0", "unanswered > 1", "bursts that are not finished"},
        {"engine/memory.h", "asked > EYE_MOST_BURSTS", "asked > 0", "a write that it has not finished"},
        {"engine/memory.h", "asked > EYE_MOST_BURSTS", "asked > 100", "would deadlock"},
        {"engine/memory.h", "port.read_request(first, count)", "port.read_request(first + (1 << 25), count)",
         "of a DDR of"},
        {"runtime/card.c", "await_control(card, EYE_CONTROL_DONE)", "EYE_OK", "before it has seen the kernel finish"},
        {"runtime/model.c", "static uint32_t eye_command", "static const uint32_t eye_command", "only writable pages"},
        {"runtime/model.c", ".blob_layout = ", ".blob_layout = ~", "packed for another project"},
        {"engine/finish.h", "second > first", "second < first", "the self-test failed"},
    };

    check_breakages(compile_small("f32"), breakages, COUNT_OF(breakages));
}

/* A run this long has its accesses checked in ranges. */
SLOW_TEST(fpga_board_catches_bad_accesses_in_a_long_run)
{
    static const char *const breakages[][4] = {
        {"engine/banks.h", "index < run.high", "index < run.high + 8", "which nothing has written"},
        {"engine/array.h", "partial[chunk.sums_at + trip] = sums", "partial[chunk.sums_at + trip * 999] = sums",
         "overruns partial"},
        {"engine/array.h", "word < NET_BEAT_WORDS; word++) {\n#pragma HLS unroll\n                arriving[trip *",
         "word < NET_BEAT_WORDS; word++) {\n#pragma HLS unroll\n                arriving[1 + trip *",
         "overruns arriving"},
        {"engine/array.h", "stream[taken++]", "stream[taken++ ^ 1]", "out of order"},
        {"engine/array.h", "distance=16", "distance=4096", "the dependence pragma"},
    };
    const char *project = scratch_path("project");
    const char *cfg = scratch_file("long.cfg", "[net]\nwidth=64\nheight=64\nchannels=20\n"
                                               "[convolutional]\nfilters=16\nsize=3\npad=1\nactivation=leaky\n");

    TILEC_JSON("compile", cfg, "--random-weights", "-t", "kcu116", "-o", project);
    check_breakages(project, breakages, COUNT_OF(breakages));
}

SLOW_TEST(fpga_network_projects_build_and_pass_their_bench)
{
    static const char *const precisions[] = {"f32", "i8"};

    scratch_file("hls_burst_maxi.h", read_text("tests/hls/device/hls_burst_maxi.h"));
    for (size_t i = 0; i < COUNT_OF(precisions); i++) {
        const char *const command[] = {"make",
                                       "-C",
                                       compile_small(precisions[i]),
                                       "example",
                                       "bench",
                                       "CFLAGS=-O1 -Werror",
                                       "CXXFLAGS=-O1 -Werror",
                                       arena_printf(test_arena, "HLS_INCLUDE=%s", scratch_path(".")),
                                       NULL};
        struct process_result result;

        REQUIRE(process_run(test_arena, test_diag, command, &result), "cannot run make");
        CHECK(result.status == 0, "%s%s", result.output, result.log);
    }
}

SLOW_TEST(fpga_micro_networks_in_f32)
{
    check_micro_networks(SUBJECT("-t", "kcu116", "--no-timing"));
}

SLOW_TEST(fpga_micro_networks_in_integers)
{
    check_integer_micro_networks(ON_KCU116("i8"));
    check_integer_micro_networks(ON_KCU116("i16"));
}

SLOW_TEST(fpga_random_networks)
{
    check_random_networks(ON_KCU116("f32"), 1, 10);
    check_integer_random_networks(ON_KCU116("i8"), 11, 10);
    check_integer_random_networks(ON_KCU116("i16"), 21, 10);
}

SLOW_TEST(fpga_runs_random_pins)
{
    check_random_pins("kcu116", 700, 30);
}

SLOW_TEST(fpga_estimates_match_the_cycle_model)
{
    check_estimate(shared_path("darknet/cfg/yolov3-tiny.cfg"), "kcu116", "i8");
    check_estimate(shared_path("darknet/cfg/darknet.cfg"), "kcu116", "f32");
    check_estimate(shared_path("darknet/trained/yolo-fastest-1.1.cfg"), "kcu116", "i16");
}

SLOW_TEST(fpga_corpus_in_f32)
{
    check_corpus(SUBJECT("-t", "kcu116", "--no-timing"), 0, 1);
}

SLOW_TEST(fpga_corpus_in_i16)
{
    check_integer_corpus(ON_KCU116("i16"), 0, 1);
}

SLOW_TEST(fpga_corpus_in_i8)
{
    check_integer_corpus(ON_KCU116("i8"), 0, 1);
}
