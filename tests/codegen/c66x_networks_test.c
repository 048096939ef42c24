/* Networks on the virtual C6678, against Darknet's outputs and the reference. */
#include "support/files.h"
#include "support/integers.h"
#include "support/text.h"
#include "tests/integers.h"

#define C6678_WITH(...) SUBJECT("-t", "c6678", "--no-timing", __VA_ARGS__)
#define C6678           SUBJECT("-t", "c6678", "--no-timing")

struct pinned_layer {
    const char *section, *pins;
};

#define CONV(keys) "[convolutional]\npad=1\n" keys

/* Each tuned kernel, with ragged tiles, sums in parts, odd channels and activations of both kinds. */
static const struct pinned_layer kernel_layers[] = {
    {CONV("filters=18\nsize=3\nactivation=leaky"), "\"algorithm\": \"direct\""},
    {CONV("filters=38\nsize=3\nactivation=relu"),
     "\"algorithm\": \"winograd4\", \"tile\": {\"rows\": 19, \"cols\": 21, \"channels\": 38, \"depth\": 18}"},
    {CONV("filters=20\nsize=3\nactivation=leaky"),
     "\"algorithm\": \"winograd4\", \"tile\": {\"rows\": 5, \"cols\": 18, \"channels\": 16, \"depth\": 16}"},
    {CONV("filters=70\nsize=3\nactivation=mish"),
     "\"algorithm\": \"winograd2\", \"tile\": {\"rows\": 19, \"cols\": 11, \"channels\": 24, \"depth\": 20}"},
    {CONV("filters=22\nsize=3\nactivation=ramp"),
     "\"algorithm\": \"direct\", \"tile\": {\"rows\": 9, \"cols\": 9, \"channels\": 22, \"depth\": 40}"},
    {CONV("filters=22\nsize=3\ngroups=22\nactivation=relie"), "\"algorithm\": \"depthwise\""},
    {CONV("filters=22\nsize=5\ngroups=22\nactivation=leaky"), "\"algorithm\": \"depthwise\""},
    {"[shortcut]\nfrom=-3\nactivation=leaky", "\"algorithm\": \"pairs\""},
    {CONV("filters=9\nsize=3\nactivation=linear"),
     "\"algorithm\": \"winograd2\", \"tile\": {\"rows\": 5, \"cols\": 5, \"channels\": 9, \"depth\": 8}"},
    {CONV("filters=30\nsize=3\ngroups=3\ndilation=2\nactivation=tanh"), "\"algorithm\": \"direct\""},
    {CONV("filters=18\nsize=1\ngroups=2\nactivation=leaky"), "\"algorithm\": \"direct\""},
    {CONV("filters=18\nsize=1\nactivation=swish"), "\"algorithm\": \"direct\""},
    {CONV("filters=18\nsize=1\nactivation=logistic"), "\"algorithm\": \"direct\""},
    {"[sam]\nfrom=-2", "\"algorithm\": \"pairs\""},
    {"[maxpool]\nsize=2\nstride=2", "\"algorithm\": \"pairs\""},
    {"[maxpool]\nsize=3\nstride=1", "\"algorithm\": \"pairs\""},
};

/* Sums of one run, of several, of several slabs and of calls with unlike blocks; odd channels; a table; every kernel.
 */
static const struct pinned_layer integer_layers[] = {
    {CONV("filters=24\nsize=3\nactivation=leaky"), "\"algorithm\": \"direct\""},
    {CONV("filters=72\nsize=3\nactivation=relu"),
     "\"tile\": {\"rows\": 19, \"cols\": 21, \"channels\": 72, \"depth\": 24}"},
    {CONV("filters=21\nsize=3\nactivation=mish"),
     "\"tile\": {\"rows\": 10, \"cols\": 7, \"channels\": 16, \"depth\": 64}"},
    {CONV("filters=24\nsize=3\nactivation=linear"),
     "\"tile\": {\"rows\": 9, \"cols\": 9, \"channels\": 24, \"depth\": 16}"},
    {CONV("filters=24\nsize=3\ngroups=24\nactivation=relie"), "\"algorithm\": \"depthwise\""},
    {CONV("filters=24\nsize=5\ngroups=24\nactivation=leaky"), "\"algorithm\": \"depthwise\""},
    {"[shortcut]\nfrom=-3\nactivation=leaky", "\"algorithm\": \"direct\""},
    {"[maxpool]\nsize=3\nstride=2", "\"algorithm\": \"pairs\""},
    {CONV("filters=30\nsize=3\ngroups=3\ndilation=2\nactivation=leaky"), "\"algorithm\": \"direct\""},
};

static const char *op_of(const char *section)
{
    if (starts_with(section, "[shortcut]"))
        return "add";
    return starts_with(section, "[sam]") ? "multiply" : starts_with(section, "[maxpool]") ? "maxpool" : "conv";
}

/* Writes the cfg and the plan of layers that each run alone. Returns the plan's path. */
static const char *pin_layers(const struct pinned_layer *layers, size_t count)
{
    struct text cfg = {.arena = test_arena}, plan = {.arena = test_arena};

    text_puts(&cfg, "[net]\nwidth=21\nheight=19\nchannels=3\n");
    for (size_t i = 0; i < count; i++) {
        text_printf(&cfg, "%s\n", layers[i].section);
        text_printf(&plan, "%s{\"ops\": [\"%s%zu\"], %s}", i ? ",\n" : "{\"groups\": [", op_of(layers[i].section), i,
                    layers[i].pins);
    }
    text_puts(&plan, "]}\n");
    scratch_file("kernels.cfg", cfg.data);
    return scratch_file("pins.json", plan.data);
}

static void check_kernels(const char *setting)
{
    const char *plan = pin_layers(kernel_layers, COUNT_OF(kernel_layers));

    check_against_reference(C6678_WITH("--set", setting, "--plan", plan), scratch_path("kernels.cfg"), NULL);
}

TEST(c6678_tuned_kernels_on_halfwords_match_bit_for_bit)
{
    const char *plan = pin_layers(integer_layers, COUNT_OF(integer_layers));

    check_integer_network(SUBJECT("-t", "c6678", "--precision", "i16", "--plan", plan), scratch_path("kernels.cfg"),
                          NULL);
}

TEST(c6678_tuned_kernels_on_bytes_and_halfwords_match_with_the_least_inner_memory)
{
    const char *plan = pin_layers(integer_layers, COUNT_OF(integer_layers));

    check_integer_network(SUBJECT("-t", "c6678", "--precision", "i8", "--widen", "2", "--set",
                                  "memories.L1D.reserved=14K", "--plan", plan),
                          scratch_path("kernels.cfg"), NULL);
}

/* Every input saturates, and each 256 of the first 768 terms just fill a word. The rest bring the sum back to zero. */
TEST(c6678_takes_longer_runs_only_where_the_weights_allow)
{
    enum { RISING = 768, DEPTH = 3 * RISING };
    static struct {
        int32_t header[5];
        float bias, weights[DEPTH];
    } file = {{0, 2}};
    static float dim[DEPTH], bright[DEPTH];
    const char *cfg = scratch_file("long.cfg", "[net]\nwidth=1\nheight=1\nchannels=2304\n"
                                               "[convolutional]\nfilters=1\nsize=1\nactivation=linear\n");
    const char *whole =
        scratch_file("whole.json", "{\"groups\": [{\"ops\": [\"conv0\"], \"tile\": {\"depth\": 2304}}]}");

    for (int i = 0; i < DEPTH; i++) {
        file.weights[i] = i < RISING ? (float)(i % 2) : -0.25F;
        dim[i] = file.weights[i] > 0 ? 1 : -1;
        bright[i] = 100;
    }
    REQUIRE(folder_create(test_diag, scratch_path("dim")) &&
                file_write(test_diag, scratch_path("dim/0.f32"), dim, sizeof dim) &&
                file_write(test_diag, scratch_path("bright.f32"), bright, sizeof bright) &&
                file_write(test_diag, scratch_path("long.weights"), &file, sizeof file),
            "%s", test_messages());
    CU_ASSERT(json_is_true(json_object_get(TILEC_JSON("verify", cfg, scratch_path("long.weights"), "-t", "c6678",
                                                      "--precision", "i16", "--plan", whole, "--calibrate",
                                                      scratch_path("dim"), "-i", scratch_path("bright.f32")),
                                           "verified")));
}

TEST(c6678_tuned_kernels_match_the_reference)
{
    check_kernels("cores=8");
}

SLOW_TEST(c6678_tuned_kernels_match_with_the_least_inner_memory)
{
    check_kernels("memories.L1D.reserved=14K");
}

TEST(c6678_matches_darknet_on_heads_and_windows)
{
    check_against_darknet(C6678, "heads");
    check_against_darknet(SUBJECT("-t", "c6657", "--no-timing"), "conv-geometry");
}

TEST(c6678_gives_darknets_detections_with_trained_weights)
{
    check_trained_model(C6678, "yolo-fastest-1.1");
}

TEST(c6678_runs_a_large_network_at_a_small_size)
{
    check_small_network(C6678, "yolov3-tiny_3l");
}

/* From a roomy L2 down to one that is refused, with ever less MSMC. */
static void check_shrinking_memories(int seed, int divisor)
{
    const char *cores = arena_printf(test_arena, "cores=%d", 1 + seed % 8);
    bool fits = true;

    for (int room = 32 * 1024; fits && room > 0; room /= divisor) {
        const char *l2 = arena_printf(test_arena, "memories.L2.reserved=%d", 500 * 1024 - room);
        const char *msmc = arena_printf(test_arena, "memories.MSMC.reserved=%d", 3840 * 1024 - 4 * room);

        fits = check_random_network_if_it_fits(C6678_WITH("--set", cores, "--set", l2, "--set", msmc), seed);
    }
    CHECK(!fits, "random network %d fits in no memory at all", seed);
}

TEST(c6678_random_network_matches_or_is_refused_as_memory_shrinks)
{
    check_shrinking_memories(2, 8);
}

SLOW_TEST(c6678_random_networks_match_or_are_refused_as_memory_shrinks)
{
    for (int seed = 8; seed < 24; seed++)
        check_shrinking_memories(seed, 4);
}

SLOW_TEST(c6678_random_networks_match_the_reference)
{
    check_random_networks(C6678, 100, 40);
}

SLOW_TEST(c6678_matches_darknet_on_the_micro_networks)
{
    check_micro_networks(C6678);
    check_unsupported_networks(C6678);
}

SLOW_TEST(c6678_runs_unlike_networks_at_a_small_size)
{
    check_small_networks(C6678);
}

SLOW_TEST(c6678_gives_darknets_detections_with_every_trained_model)
{
    check_trained_models(C6678);
}

SLOW_TEST(c6678_micro_and_random_networks_match_bit_for_bit_in_i16)
{
    check_integer_micro_networks(SUBJECT("-t", "c6678", "--precision", "i16"));
    check_integer_random_networks(SUBJECT("-t", "c6678", "--precision", "i16"), 200, 12);
}

SLOW_TEST(c6678_micro_and_random_networks_match_bit_for_bit_in_i8)
{
    check_integer_micro_networks(SUBJECT("-t", "c6678", "--precision", "i8"));
    check_integer_random_networks(SUBJECT("-t", "c6678", "--precision", "i8", "--set", "cores=3"), 220, 12);
}

SLOW_TEST(c6678_corpus_matches_bit_for_bit_in_i16)
{
    check_integer_corpus(SUBJECT("-t", "c6678", "--precision", "i16"), 0, 1);
}

SLOW_TEST(c6678_corpus_matches_bit_for_bit_in_i8)
{
    check_integer_corpus(SUBJECT("-t", "c6678", "--precision", "i8"), 0, 1);
}

SLOW_TEST(c6678_matches_darknet_on_the_corpus_first_half)
{
    check_corpus(C6678, 0, 2);
}

SLOW_TEST(c6678_matches_darknet_on_the_corpus_second_half)
{
    check_corpus(C6678, 1, 2);
}
