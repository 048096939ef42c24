/* Networks on the virtual MLU, through the command line. */
#include "support/files.h"
#include "support/integers.h"
#include "support/text.h"
#include "tests/builds.h"
#include "tests/integers.h"

#include <string.h>

#define S4 "-t", "mlu370-s4"
#define IN_F16(...)                                                                                                    \
    ((struct subject){(const char *const[]){__VA_ARGS__, "--precision", "f16", NULL}, .tolerance = 0.03})
/* A plan for the whole chip, run on fewer clusters and with its tasks in another order. */
#define ON_CLUSTERS(cores, order)                                                                                      \
    SUBJECT(S4, "--set", "units.granted_cores=" #cores, "--set", "units.task_order=" #order)

static const char *edge_chip(void)
{
    return scratch_file("edge.json", "{\"inherits\": \"mlu370-s4\", \"cores\": 1, \"memories\": {\"SRAM\": null},\n"
                                     " \"units\": {\"arch\": \"tp_322\"}, \"assumed\": []}\n");
}

TEST(mlu_gives_darknets_detections)
{
    check_trained_model(IN_F16("-t", "mlu590"), "yolo-lite-voc");
}

TEST(mlu_runs_every_activation_and_a_random_network)
{
    check_against_darknet(SUBJECT("-t", edge_chip()), "activations");
    check_random_networks(ON_CLUSTERS(1, 1), 1, 1);
}

static const char *two_convolutions(void)
{
    return scratch_file("two.cfg", "[net]\nwidth=16\nheight=16\nchannels=40\n"
                                   "[convolutional]\nfilters=200\nsize=3\npad=1\nactivation=leaky\n"
                                   "[convolutional]\nfilters=512\nsize=1\nactivation=linear\n");
}

/* Both operands staged, with sums in parts and a ragged last block of filters. */
static const char *staged_pins(int team)
{
    return scratch_file(
        "staged.json",
        arena_printf(test_arena,
                     "{\"groups\": [{\"layers\": [0, 0], \"staging\": \"weights\", \"algorithm\": \"direct\",\n"
                     "  \"tile\": {\"rows\": 2, \"cols\": 16, \"channels\": 128, \"depth\": 32},\n"
                     "  \"split\": {\"pixels\": %1$d, \"filters\": 1}},\n"
                     " {\"layers\": [1, 1], \"staging\": \"input\", \"tile\": {\"rows\": 5, \"channels\": 64},\n"
                     "  \"split\": {\"pixels\": 1, \"filters\": %1$d}}]}\n",
                     team));
}

TEST(mlu_union_tasks_are_right_on_any_grant_and_move_what_was_planned)
{
    const char *cfg = two_convolutions(), *pins = staged_pins(8);
    const json_t *plan = TILEC_JSON("plan", cfg, S4, "--plan", pins);
    const json_t *run =
        TILEC_JSON("verify", cfg, "--random-weights", S4, "--plan", pins, "--set", "units.granted_cores=4");

    CHECK(json_is_true(json_object_get(run, "verified")), "two jobs on one cluster");
    CHECK(json_equal(json_object_get(run, "traffic"), json_object_get(plan, "traffic")), "the traffic differs");
    check_against_reference(IN_F16(S4, "--set", "cores=2", "--plan", staged_pins(2)), cfg, NULL);
}

SLOW_TEST(mlu_names_the_buffer_and_the_line_of_a_bad_edit)
{
    const char *folder = scratch_path("project"), *kernels = scratch_path("project/net_kernels.mlu");

    TILEC_JSON("compile", two_convolutions(), "--random-weights", S4, "--plan", staged_pins(4), "-o", folder);
    CHECK_CONTAINS(read_text(kernels), "NET_LAUNCH(net_conv0_task, cnrtFuncTypeUnion1, 4, 1);");
    edit_file(kernels, "tile.rows = 2;", "tile.rows = 3;");

    const struct process_result result = TILEC("simulate", folder);
    CHECK(result.status == 1, "status %d", result.status);
    CHECK_CONTAINS(result.log, "overruns conv0_");
    CHECK_CONTAINS(result.log, "net_kernels.mlu:");
}

/* A 1x1 convolution of one channel, then another. */
static struct process_result run_gains(float first, float second, const char *precision)
{
    const struct {
        int32_t header[5];
        float weights[4];
    } file = {{0, 2, 0, 0, 0}, {0, first, 0, second}};
    const char *cfg = scratch_file("gains.cfg", "[net]\nwidth=8\nheight=8\nchannels=1\n"
                                                "[convolutional]\nfilters=1\nsize=1\nactivation=leaky\n"
                                                "[convolutional]\nfilters=1\nsize=1\nactivation=leaky\n"
                                                "[maxpool]\nsize=2\nstride=2\n"
                                                "[activation]\nactivation=logistic\n");

    file_write(test_diag, scratch_path("gains.weights"), &file, sizeof file);
    return TILEC("run", cfg, scratch_path("gains.weights"), S4, "--precision", precision);
}

TEST(mlu_never_lets_f16_overflow_in_silence)
{
    struct process_result result = run_gains(1, 1e5f, "f16");

    CHECK(result.status == 1, "status %d", result.status);
    CHECK_CONTAINS(result.log, "gains.cfg:9:1: error: layer 1 has a weight of 100000");
    /* The logistic at the end would turn the infinities back into ones. */
    result = run_gains(1000, 1000, "f16");
    CHECK(result.status == 1, "status %d", result.status);
    CHECK_CONTAINS(result.log, "is beyond the range of f16");
    CHECK_CONTAINS(result.log, "--precision f32");
}

TEST(mlu_refuses_a_chip_that_is_no_mlu)
{
    const char *cfg = two_convolutions(), *folder = scratch_path("project");

    CHECK_CONTAINS(TILEC("compile", cfg, "--random-weights", S4, "--set", "units.arch=mtp_270", "-o", folder).log,
                   "from 3xx on");
    CHECK_CONTAINS(TILEC("compile", cfg, "--random-weights", S4, "--set", "cluster_cores=8", "-o", folder).log,
                   "cluster_cores must be at most 4");
}

TEST(mlu_runs_integers)
{
    check_integer_random_networks(SUBJECT(S4, "--precision", "i8"), 4, 1);
}

SLOW_TEST(mlu_runs_the_micro_networks_in_i8)
{
    check_integer_micro_networks(SUBJECT(S4, "--precision", "i8"));
}

SLOW_TEST(mlu_runs_random_networks_in_i8)
{
    check_integer_random_networks(SUBJECT(S4, "--precision", "i8"), 720, 12);
}

/* Its arithmetic is not the reference's, so the host's figures do not speak for it. */
SLOW_TEST(mlu_keeps_a_trained_models_detections_in_i8)
{
    check_kept_detections("mlu370-s4", "yolo-fastest-1.1", "i8");
}

SLOW_TEST(mlu_runs_random_networks_in_i16)
{
    check_integer_random_networks(SUBJECT("-t", "mlu590", "--precision", "i16"), 700, 12);
}

SLOW_TEST(mlu_runs_the_micro_networks)
{
    check_micro_networks(SUBJECT(S4));
    check_micro_networks(SUBJECT("-t", edge_chip()));
    check_micro_networks(IN_F16("-t", "mlu590"));
}

SLOW_TEST(mlu_gives_darknets_detections_for_every_trained_model)
{
    static const char *const chips[] = {"mlu370-s4", "mlu590"};
    static const char *const models[] = {"yolo-lite-voc", "yolo-fastest-1.1", "yolo-fastest-1.1-xl",
                                         "mobilenetv2-yolov3-nano-voc"};

    for (size_t chip = 0; chip < COUNT_OF(chips); chip++) {
        for (size_t model = 0; model < COUNT_OF(models); model++) {
            check_trained_model(SUBJECT("-t", chips[chip]), models[model]);
            check_trained_model(IN_F16("-t", chips[chip]), models[model]);
        }
    }
}

SLOW_TEST(mlu_runs_random_networks)
{
    check_random_networks(ON_CLUSTERS(4, 1), 100, 15);
    check_random_networks(ON_CLUSTERS(8, 2), 200, 15);
    check_random_networks(ON_CLUSTERS(24, 3), 300, 15);
    check_random_networks(IN_F16(S4), 350, 10);
    check_random_networks(SUBJECT("-t", edge_chip()), 400, 10);
    check_random_networks(SUBJECT("-t", "mlu370-x4", "--set", "memories.NRAM.size=192K"), 500, 10);
}

SLOW_TEST(mlu_runs_random_pins)
{
    check_random_pins("mlu370-s4", 600, 30);
}

SLOW_TEST(mlu_runs_the_corpus_on_six_clusters)
{
    check_corpus(ON_CLUSTERS(24, 6), 0, 1);
}

SLOW_TEST(mlu_runs_the_corpus_on_two_clusters)
{
    check_corpus(ON_CLUSTERS(8, 5), 0, 1);
}

SLOW_TEST(mlu_runs_the_corpus_on_one_cluster)
{
    check_corpus(ON_CLUSTERS(4, 4), 0, 1);
}
