#include "support/files.h"
#include "support/integers.h"
#include "tests/builds.h"
#include "tests/random_network.h"

#include <inttypes.h>
#include <string.h>

static int64_t activation_traffic(const struct build *build)
{
    int64_t bytes = 0;

    REQUIRE(build != NULL, "%s", test_messages());
    for (int i = 0; i < build->plan->group_count; i++)
        bytes += build->traffic[i].activation_bytes;
    return bytes;
}

TEST(depth_first_groups_keep_activations_on_the_chip)
{
    CU_ASSERT(activation_traffic(PLAN("examples/tiny3.cfg", "-t", "c6678")) == 0);
    CU_ASSERT(activation_traffic(PLAN("examples/tiny3.cfg", "-t", "c6678", "--fusion", "neighbours")) > 0);
}

/* They are staged only to spare the external memory. */
TEST(weights_that_stay_on_the_chip_are_not_staged)
{
    const struct build *build = PLAN(scratch_file("one.cfg", "[net]\nwidth=104\nheight=104\nchannels=32\n"
                                                             "[convolutional]\nfilters=64\nsize=3\npad=1\n"),
                                     "-t", "c6678", "--set", "memories.DDR.mb_per_s=2000");

    REQUIRE(build != NULL, "%s", test_messages());
    CU_ASSERT(build->plan->groups->weight_source == WEIGHTS_RESIDENT);
    CU_ASSERT(build->plan->groups->tiling.staging != STAGING_WEIGHTS);
}

static void check_cost_never_rises(const char *cfg, const char *memory, int least_kib, int most_kib)
{
    int64_t before = INT64_MAX;

    for (int kib = least_kib; kib <= most_kib; kib += kib / 3) {
        const struct build *build =
            PLAN(cfg, "-t", "c6678", "--set", arena_printf(test_arena, "memories.%s.size=%dK", memory, kib));
        const int64_t cost = build ? build->plan->cost : INT64_MAX;

        CHECK(cost <= before, "%s: %d KiB of %s cost %" PRId64 ", and less cost %" PRId64, cfg, kib, memory, cost,
              before);
        before = cost;
    }
    CHECK(before < INT64_MAX, "%s never fitted: %s", cfg, test_messages());
}

TEST(more_memory_never_costs_more)
{
    for (int seed = 0; seed < 2; seed++) {
        const char *cfg = random_network(seed);

        check_cost_never_rises(cfg, "L2", 24, 600);
        check_cost_never_rises(cfg, "MSMC", 256, 1024);
    }
    check_cost_never_rises("examples/tiny3.cfg", "MSMC", 1024, 8192);
}

TEST(a_layer_that_cannot_fit_says_what_would)
{
    const char *cfg =
        scratch_file("wide.cfg", "[net]\nwidth=32\nheight=32\nchannels=1\n[maxpool]\nsize=31\nstride=1\n");

    CU_ASSERT(PLAN(cfg, "-t", "c6678", "--set", "memories.L2.size=14K") == NULL);
    const char *message = test_messages(), *advice = strstr(message, "memories.L2.size=");

    CHECK_CONTAINS(message, "wide.cfg:5:1: error: layer 0 needs");
    REQUIRE(advice != NULL, "%s", message);
    CU_ASSERT(PLAN(cfg, "-t", "c6678", "--set", arena_copy_text(test_arena, advice, strcspn(advice, "\n"))) != NULL);
}

/* Winograd's kernel would miss by fewer bytes of L1D, but by megabytes of L2 as well. */
TEST(a_refusal_names_the_memory_that_is_shortest)
{
    const char *pins = scratch_file("pins.json", "{\"groups\": [{\"layers\": [12, 13]}]}");

    CU_ASSERT(PLAN("examples/tiny3.cfg", "-t", "c6678", "--plan", pins) == NULL);
    CHECK_CONTAINS(test_messages(), "bytes of L2 for");
}

TEST(a_memory_too_small_for_the_code_is_refused)
{
    CU_ASSERT(PLAN("examples/tiny3.cfg", "-t", "c6678", "--set", "memories.MSMC.size=140K") == NULL);
    CHECK_CONTAINS(test_messages(), "stack and code need");
}

static struct plan copy_of(const struct plan *plan)
{
    struct plan copy = *plan;

    copy.buffers = ARENA_NEW(test_arena, struct buffer, plan->buffer_count);
    memcpy(copy.buffers, plan->buffers, (size_t)plan->buffer_count * sizeof *copy.buffers);
    return copy;
}

TEST(the_checker_notices_a_buffer_that_is_too_small_or_dies_too_soon)
{
    const struct build *build = PLAN("examples/tiny3.cfg", "--size", "64x64", "-t", "c6678");

    REQUIRE(build != NULL, "%s", test_messages());
    const struct graph *graph = build->problem.graph;
    struct traffic *traffic = ARENA_NEW(test_arena, struct traffic, build->plan->group_count);
    const int first_result = build->plan->tensor_buffers[group_last_node(graph, build->plan->groups)->output];
    struct plan short_lived = copy_of(build->plan);

    short_lived.buffers[first_result].end_group = 1;
    CU_ASSERT_FALSE(check_program(test_diag, &build->chip, graph, &short_lived, build->program, traffic));
    CHECK_CONTAINS(test_messages(), short_lived.buffers[first_result].name);
    for (int i = 0; i < build->plan->buffer_count; i++) {
        struct region *region = (struct region *)build->program->regions[i];
        const int64_t bytes = region->bytes;

        region->bytes = 1;
        CHECK(!check_program(test_diag, &build->chip, graph, build->plan, build->program, traffic), "%s", region->name);
        region->bytes = bytes;
    }
}

SLOW_TEST(every_arena_of_the_corpus_is_near_its_bound)
{
    static const char *const targets[] = {"c6678", "mlu370-s4", "host"};
    size_t count;
    const char **cfgs = folder_list(test_arena, shared_path("darknet"), "*/*.cfg", &count);

    REQUIRE(count > 0, "there are no cfgs");
    for (size_t i = 0; i < count * COUNT_OF(targets); i++) {
        const struct build *build = PLAN(cfgs[i % count], "-t", targets[i / count], "--set",
                                         i < count ? "memories.DDR.size=2G" : "clock_mhz=1000");

        for (int memory = 0; build && memory < build->chip.memory_count; memory++)
            CHECK(plan_height(build->plan, memory) * 100 <= plan_peak(test_arena, build->plan, memory) * 102,
                  "%s in %s of %s", cfgs[i % count], build->chip.memories[memory].name, build->chip.name);
        CHECK(build || !strstr(test_messages(), " bytes"), "%s does not fit %s", cfgs[i % count], targets[i / count]);
    }
}
