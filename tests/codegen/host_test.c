/* Networks on the host: results on every instruction set, and the project as its users meet it. */
#include "codegen/llvm/isa.h"
#include "support/files.h"
#include "support/integers.h"
#include "support/text.h"
#include "tests/host_tools.h"
#include "tests/integers.h"
#include "tests/networks.h"
#include "tests/random_network.h"

#include <string.h>
#include <unistd.h>

#define HOST SUBJECT("-t", "host", "--threads", "3")

TEST(host_runs_some_micro_networks)
{
    static const char *const names[] = {"activations", "attention", "classifier", "heads", "pools"};

    for (size_t i = 0; i < COUNT_OF(names); i++)
        check_against_darknet(HOST, names[i]);
}

TEST(host_runs_a_trained_depthwise_model)
{
    check_trained_model(HOST, "yolo-fastest-1.1");
}

/* Every generator, with channels that fill no whole vector, tiles that divide nothing, and a sum taken in parts. */
static void check_generators(const char *cpu)
{
    static const struct {
        const char *keys, *algorithm, *tile;
    } layers[] = {
        {"filters=37\nsize=3\nactivation=leaky", "direct", "\"rows\": 5"},
        {"filters=83\nsize=3\nactivation=mish", "winograd4", "\"rows\": 10, \"cols\": 15"},
        {"filters=83\ngroups=83\nsize=5\nactivation=swish", "depthwise", "\"channels\": 48"},
        {"filters=24\nsize=1\nactivation=relu", "direct", "\"depth\": 32"},
        {"filters=24\ngroups=12\nsize=3\nstride=2\nactivation=tanh", "depthwise", "\"cols\": 4"},
        {"filters=34\ngroups=2\nsize=3\nactivation=linear", "winograd2", "\"rows\": 3"},
        {"filters=19\nsize=3\ndilation=2\nactivation=gelu", "direct", "\"channels\": 16"},
    };
    struct text cfg = {.arena = test_arena}, pins = {.arena = test_arena};

    require_isa(cpu);
    text_puts(&cfg, "[net]\nwidth=27\nheight=21\nchannels=3\n");
    for (size_t i = 0; i < COUNT_OF(layers); i++) {
        text_printf(&cfg, "[convolutional]\npad=1\n%s\n", layers[i].keys);
        text_printf(&pins, "%s{\"layers\": [%zu], \"algorithms\": [\"%s\"], \"tile\": {%s}}", i ? ", " : "", i,
                    layers[i].algorithm, layers[i].tile);
    }
    text_puts(&cfg, "[maxpool]\nsize=3\nstride=1\n[shortcut]\nfrom=-2\nactivation=elu\n");
    check_against_reference(
        SUBJECT("-t", "host", "--cpu", cpu, "--threads", "2", "--plan",
                scratch_file("pins.json", arena_printf(test_arena, "{\"groups\": [%s]}", pins.data))),
        scratch_file("generators.cfg", cfg.data), NULL);
}

TEST(host_generators_on_avx512)
{
    check_generators("avx512");
}

TEST(host_generators_on_avx2)
{
    check_generators("avx2");
}

TEST(host_generators_on_neon)
{
    check_generators("neon");
}

/* host_integers_test.c reaches only this machine's architecture. */
TEST(host_integers_on_arm)
{
    const char *cfg =
        scratch_file("mixed.cfg", "[net]\nwidth=19\nheight=7\nchannels=3\n"
                                  "[convolutional]\nfilters=22\nsize=3\npad=1\nactivation=leaky\n"
                                  "[convolutional]\nfilters=22\ngroups=22\nsize=3\npad=1\nactivation=relu\n"
                                  "[convolutional]\nfilters=22\nsize=3\npad=1\nactivation=mish\n"
                                  "[shortcut]\nfrom=0\n[maxpool]\nsize=3\nstride=2\n");

    require_isa("neon");
    check_integer_network(SUBJECT("-t", "host", "--cpu", "dotprod", "--precision", "i8", "--widen", "none"), cfg, NULL);
    check_integer_network(SUBJECT("-t", "host", "--cpu", "neon", "--precision", "i16"), cfg, NULL);
}

static void check_instruction_set(const char *cpu)
{
    const struct subject floats = SUBJECT("-t", "host", "--cpu", cpu, "--threads", "2");

    check_generators(cpu);
    check_micro_networks(floats);
    check_small_networks(floats);
    check_random_networks(floats, 100, 30);
}

SLOW_TEST(host_networks_on_avx512)
{
    check_instruction_set("avx512");
}

SLOW_TEST(host_networks_on_avx2)
{
    check_instruction_set("avx2");
}

SLOW_TEST(host_networks_on_sse2)
{
    check_instruction_set("sse2");
}

SLOW_TEST(host_networks_on_neon)
{
    check_instruction_set("neon");
}

SLOW_TEST(host_random_integer_networks_on_arm)
{
    require_isa("neon");
    check_integer_random_networks(SUBJECT("-t", "host", "--cpu", "dotprod", "--precision", "i8"), 0, 8);
    check_integer_random_networks(SUBJECT("-t", "host", "--cpu", "neon", "--precision", "i8"), 8, 8);
    check_integer_random_networks(SUBJECT("-t", "host", "--cpu", "neon", "--precision", "i16"), 16, 8);
}

SLOW_TEST(host_runs_the_corpus_first_half)
{
    check_corpus(SUBJECT("-t", "host"), 0, 2);
}

SLOW_TEST(host_runs_the_corpus_second_half)
{
    check_corpus(SUBJECT("-t", "host"), 1, 2);
}

#define POOLED(keys) "[convolutional]\npad=1\n" keys "\n[maxpool]\nsize=2\nstride=2\n"

/* Thin, wide, grouped and pointwise sums; then a table and an odd size, which must be pooled late. */
static void check_pooled_sums(const char *cpu, const char *precision)
{
    const char *cfg = scratch_file(
        "pooled.cfg",
        "[net]\nwidth=224\nheight=96\nchannels=3\n" POOLED("filters=19\nsize=3\nactivation=leaky")
            POOLED("filters=70\nsize=3\nactivation=relu") POOLED("filters=40\nsize=3\ngroups=2\nactivation=linear")
                POOLED("filters=24\nsize=1\nactivation=leaky") POOLED("filters=8\nsize=3\nactivation=swish")
                    POOLED("filters=8\nsize=3\nactivation=leaky"));
    const char *pins =
        scratch_file("pooled.json", "{\"groups\": [{\"ops\": [\"conv0\", \"maxpool1\", \"conv2\", \"maxpool3\"], "
                                    "\"tile\": {\"rows\": 5, \"cols\": 17}},\n"
                                    "{\"ops\": [\"conv4\", \"maxpool5\"]}, {\"ops\": [\"conv6\", \"maxpool7\"]},\n"
                                    "{\"ops\": [\"conv8\", \"maxpool9\"]}, {\"ops\": [\"conv10\", \"maxpool11\"]}]}\n");

    check_integer_network(SUBJECT("-t", "host", "--cpu", cpu, "--precision", precision, "--plan", pins), cfg, NULL);
}

TEST(host_pools_integer_sums_before_it_finishes_them)
{
    check_pooled_sums("native", "i16");
}

SLOW_TEST(host_pools_integer_sums_with_few_registers_and_on_bytes)
{
    check_pooled_sums("native", "i8");
    require_isa("avx2");
    check_pooled_sums("avx2", "i8");
}

SLOW_TEST(host_micro_and_random_networks_match_bit_for_bit_on_integers)
{
    check_integer_micro_networks(SUBJECT("-t", "host", "--precision", "i16"));
    check_integer_micro_networks(SUBJECT("-t", "host", "--precision", "i8"));
    check_integer_random_networks(SUBJECT("-t", "host", "--precision", "i16"), 240, 12);
    check_integer_random_networks(SUBJECT("-t", "host", "--precision", "i8"), 260, 12);
}

SLOW_TEST(host_corpus_matches_bit_for_bit_in_i16)
{
    check_integer_corpus(SUBJECT("-t", "host", "--precision", "i16"), 0, 1);
}

SLOW_TEST(host_corpus_matches_bit_for_bit_in_i8)
{
    check_integer_corpus(SUBJECT("-t", "host", "--precision", "i8"), 0, 1);
}

SLOW_TEST(host_runs_the_trained_models)
{
    check_trained_models(HOST);
}

static const char *detector(void)
{
    return scratch_file("detector.cfg", "[net]\nwidth=16\nheight=16\nchannels=3\n"
                                        "[convolutional]\nfilters=6\nsize=3\nstride=8\npad=1\nactivation=linear\n"
                                        "[yolo]\nmask=0\nnum=1\nanchors=4,4\nclasses=1\n");
}

static const char *grey_ramp(void)
{
    struct text image = {.arena = test_arena};

    text_puts(&image, "P6\n# 3 comments\n9 7\n255\n");
    for (int i = 0; i < 9 * 7 * 3; i++)
        text_printf(&image, "%c", 1 + i);
    return scratch_file("ramp.ppm", image.data);
}

TEST(host_example_finds_what_the_reference_finds_and_refuses_bad_files)
{
    const char *cfg = detector(), *image = grey_ramp(), *folder = scratch_path("my project");
    const char *weights = path_join(test_arena, folder, "weights.bin");
    const json_t *boxes =
        json_object_get(TILEC_JSON("run", cfg, "--random-weights", "-t", "reference", "-i", image), "detections");

    TILEC_JSON("compile", cfg, "--random-weights", "-t", "host", "--threads", "2", "--emit-llvm", "-o", folder);
    CHECK_CONTAINS(read_text(path_join(test_arena, folder, "kernels.ll")), "llvm.fmuladd");

    const char *example = build_host_example(folder), *found = RUN(example, weights, image).output;
    REQUIRE(json_array_size(boxes) > 0, "the reference finds nothing to compare");
    for (size_t i = 0; i < json_array_size(boxes); i++) {
        const json_t *box = json_array_get(boxes, i);

        CHECK_CONTAINS(found, arena_printf(test_arena, "class 0: %.1f%% at %.3f",
                                           100 * json_real_value(json_object_get(box, "probability")),
                                           json_real_value(json_array_get(json_object_get(box, "box"), 0))));
    }
    CHECK_CONTAINS(RUN(example, weights, cfg).log, "not a binary PPM");
    CHECK_CONTAINS(RUN(example, cfg).log, "not written by tilec");
    CHECK_CONTAINS(RUN(example, scratch_path("missing.bin")).log, "missing.bin");
    REQUIRE(truncate(weights, 200) == 0, "cannot cut %s short", weights);
    CHECK_CONTAINS(RUN(example, weights).log, "cut short");
    CHECK_CONTAINS(TILEC("simulate", folder).log, "cut short");
}

TEST(host_project_names_the_instructions_that_an_older_cpu_lacks)
{
    const char *folder = scratch_path("project");

    if (strcmp(isa_of_this_machine()->architecture, "x86_64") != 0)
        test_skip("only x86-64 has several instruction sets");
    require_tool("qemu-x86_64");
    TILEC_JSON("compile", detector(), "--random-weights", "-t", "host", "--cpu", "znver4", "-o", folder);

    const struct process_result result =
        RUN("qemu-x86_64", "-cpu", "Nehalem", build_host_example(folder), path_join(test_arena, folder, "weights.bin"));
    CHECK(result.status == 1, "status %d", result.status);
    CHECK_CONTAINS(result.log, "needs x86-64 with AVX-512");
}

TEST(host_refuses_cpus_and_triples_that_it_cannot_serve)
{
    static const char *const cases[][3] = {
        {"pentium", "native", "no CPU named `pentium`"},
        {"native", "riscv64-linux-gnu", "x86_64 and aarch64"},
        {"avx2", "aarch64-linux-gnu", "does not go with"},
        {"native", "x86_64-pc-windows-msvc", "64-bit Linux"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct process_result result =
            TILEC("plan", detector(), "-t", "host", "--cpu", cases[i][0], "--triple", cases[i][1]);

        CHECK(result.status == 1, "%s: status %d", cases[i][2], result.status);
        CHECK_CONTAINS(result.log, cases[i][2]);
    }
}

static bool uses_winograd(const json_t *plan)
{
    const json_t *group = json_array_get(json_object_get(plan, "groups"), 0);

    return starts_with(json_string_value(json_array_get(json_object_get(group, "algorithms"), 0)), "winograd");
}

TEST(host_trades_winograd_away_under_a_memory_cap)
{
    /* The weights are 2.25 MiB as they are, and at least 4 MiB when transformed. */
    const char *cfg = scratch_file("wide.cfg", "[net]\nwidth=24\nheight=24\nchannels=256\n"
                                               "[convolutional]\nfilters=256\nsize=3\npad=1\nactivation=leaky\n");

    CHECK(uses_winograd(TILEC_JSON("plan", cfg, "-t", "host", "--cpu", "avx2")), "with room");
    CHECK(!uses_winograd(TILEC_JSON("plan", cfg, "-t", "host", "--cpu", "avx2", "--set", "memories.RAM.size=4M")),
          "without room");
}

TEST(host_time_is_measured_and_verify_sees_every_group)
{
    const json_t *time =
        json_object_get(TILEC_JSON("run", detector(), "--random-weights", "-t", "host", "--repeat", "5"), "time");
    const struct process_result verified = TILEC("verify", random_network(7), "--random-weights", "-t", "host");

    CHECK_CONTAINS(json_string_value(json_object_get(time, "kind")), "measured");
    CHECK(json_real_value(json_object_get(time, "ms")) > 0, "no time passed");
    CHECK(verified.status == 0, "%s%s", verified.output, verified.log);
}
