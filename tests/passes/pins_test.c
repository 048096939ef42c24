#include "support/files.h"
#include "tests/builds.h"
#include "tests/random_network.h"

#include <string.h>

#define EXAMPLE "examples/tiny3.cfg", "--size", "96x64"

static const char *refusal_of(const char *pins)
{
    CHECK(!PLAN(EXAMPLE, "-t", "c6678", "--plan", scratch_file("pins.json", pins)), "%s was accepted", pins);
    return test_messages();
}

static const struct group *group_of(const struct build *build, const char *op)
{
    for (const struct group *group = build->plan->groups;; group++)
        for (int i = 0; i < group->node_count; i++)
            if (strcmp(build->problem.graph->nodes[group->first_node + i].name, op) == 0)
                return group;
}

TEST(pinned_choices_are_kept_and_the_rest_is_searched)
{
    const char *pins = scratch_file("pins.json", "{\"groups\": ["
                                                 "{\"layers\": [0, 3], \"tile\": {\"rows\": 2}, \"memory\": \"DDR\"},"
                                                 "{\"layer\": 12, \"algorithm\": \"direct\", \"buffers\": 1.0,"
                                                 " \"order\": \"filters\", \"split\": {\"filters\": 4}}],"
                                                 "\"buffers\": [{\"name\": \"conv12_weights\", \"offset\": 128}]}");
    const struct build *build = PLAN(EXAMPLE, "-t", "c6678", "--plan", pins);

    REQUIRE(build != NULL, "%s", test_messages());
    const struct group *first = group_of(build, "conv0"), *wide = group_of(build, "conv12");
    CU_ASSERT(first->node_count == 4 && first->tiling.tile.rows == 2);
    CU_ASSERT_STRING_EQUAL(build->chip.memories[first->output_memory].name, "DDR");
    CU_ASSERT(wide->tiling.buffers == 1 && wide->tiling.order == ORDER_FILTERS && wide->tiling.filter_parts == 4);
    for (int i = 0; i < build->plan->buffer_count; i++)
        CU_ASSERT(strcmp(build->plan->buffers[i].name, "conv12_weights") != 0 || build->plan->buffers[i].offset == 128);
}

TEST(a_layer_means_its_own_ops_and_not_the_conversions_beside_them)
{
    const char *pins =
        scratch_file("pins.json", "{\"groups\": [{\"layer\": 0, \"tile\": {\"rows\": 3}}, {\"layers\": [29]}]}");
    const struct build *build = PLAN(EXAMPLE, "-t", "kcu116", "--precision", "i8", "--plan", pins);

    REQUIRE(build != NULL, "%s", test_messages());
    CU_ASSERT(group_of(build, "conv0")->tiling.tile.rows == 3);
    CHECK_CONTAINS(TILEC("explore", EXAMPLE, "-t", "kcu116", "--precision", "i8", "--layer", "0", "--json").output,
                   "conv0");
}

TEST(an_illegal_pin_is_refused_with_its_rule)
{
    static const char *const cases[][2] = {
        {"{\"layer\": 12, \"tile\": {\"rows\": 99}}", "cannot be larger than the group's output"},
        {"{\"layer\": 12, \"tile\": {\"channels\": 1024, \"depth\": 512}}",
         "for the smallest tile that the pins allow"},
        {"{\"layer\": 0, \"split\": {\"pixels\": 9}}", "a split cannot have more parts"},
        {"{\"layer\": 0, \"split\": {\"pixels\": 2147483647}}", "than the chip's 8 cores"},
        {"{\"layer\": 12, \"staging\": \"input\", \"buffers\": 1}", "and two buffers"},
        {"{\"layer\": 13, \"algorithm\": \"winograd4\"}", "must be one of: direct"},
        {"{\"layers\": [8, 9]}", "cannot be one group"},
        {"{\"layer\": 29, \"memory\": \"MSMC\"}", "cannot be kept where they are pinned"},
        {"{\"layer\": 12, \"weights\": \"resident\"}", "bytes more than MSMC has"},
        {"{\"layer\": 2, \"memory\": \"L2\"}", "L2 is neither"},
        {"{\"layer\": 17}", "layer 17 has no op to pin"},
        {"{\"layer\": 2, \"tiles\": {}}", "did you mean \"tile\"?"},
        {"{\"layer\": 2, \"tile\": {\"rows\": 0}}", "at least 1"},
        {"{\"layer\": 2, \"buffers\": 3}", "1 or 2"},
        {"{\"ops\": [\"conv0\", \"conv2\"]}", "no op \"conv2\" straight after"},
        {"{\"layer\": 2}, {\"layers\": [2, 3]}", "pinned twice"},
        {"{}", "say what is pinned"},
    };

    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        CHECK_CONTAINS(refusal_of(arena_printf(test_arena, "{\"groups\": [%s]}", cases[i][0])), cases[i][1]);
    CHECK_CONTAINS(refusal_of("{\"format\": 2}"), "later tilec");
    CHECK_CONTAINS(refusal_of("{\"groups\": [\n,]}"), "pins.json:2:");
}

TEST(pinned_offsets_are_checked)
{
    CHECK_CONTAINS(refusal_of("{\"buffers\": [{\"name\": \"conv0_in\", \"offset\": 4}]}"), "aligned to 64");
    CHECK_CONTAINS(refusal_of("{\"buffers\": [{\"name\": \"conv0_in\", \"offset\": 524224}]}"), "past the");
    CHECK_CONTAINS(refusal_of("{\"buffers\": [{\"name\": \"conv0_on\", \"offset\": 0}]}"), "no buffer named");
    CHECK_CONTAINS(refusal_of("{\"buffers\": [{\"name\": \"conv0_in\", \"memory\": \"MSMC\"}]}"),
                   "only a buffer's offset");
    CHECK_CONTAINS(refusal_of("{\"buffers\": [{\"name\": \"conv0_in\", \"offset\": 0},"
                              " {\"name\": \"conv0_weights\", \"offset\": 64}]}"),
                   "overlap");
}

static void check_same_files(const char *first, const char *second)
{
    struct process_result diff;

    REQUIRE(process_run(test_arena, test_diag, (const char *const[]){"diff", "-rq", first, second, NULL}, &diff),
            "no diff");
    CHECK(diff.status == 0, "%s", diff.output);
}

TEST(a_pinned_offset_leaves_room_for_the_weights_and_the_input)
{
    const struct build *build = PLAN(EXAMPLE, "-t", "c6678");

    REQUIRE(build != NULL, "%s", test_messages());
    const struct buffer *output =
        &build->plan->buffers[build->plan->tensor_buffers[build->problem.graph->outputs->tensor]];
    const struct memory *ddr = &build->chip.memories[output->memory];
    const int64_t below_weights = ddr->size - build->plan->blob_bytes - buffer_bytes(output);

    CHECK_CONTAINS(refusal_of(arena_printf(test_arena, "{\"buffers\": [{\"name\": \"%s\", \"offset\": %d}]}",
                                           output->name, (int)(below_weights / ddr->alignment * ddr->alignment))),
                   "past the");
}

TEST(a_full_plan_reproduces_its_project_byte_for_byte)
{
    static const char *const targets[] = {"c6678", "host"};

    for (size_t i = 0; i < sizeof targets / sizeof *targets; i++) {
        const char *first = scratch_path(targets[i]), *second = arena_printf(test_arena, "%s-again", first);
        const char *cfg = random_network(7), *pins = random_pins(cfg, targets[i], (int)i);

        TILEC_JSON("compile", cfg, "--random-weights", "-t", targets[i], "--plan", pins, "-o", first);
        TILEC_JSON("compile", cfg, "--random-weights", "-t", targets[i], "-o", second, "--plan",
                   path_join(test_arena, first, "plan.json"));
        check_same_files(first, second);
    }
}

TEST(a_plan_for_another_network_or_chip_is_noticed)
{
    const char *plan = scratch_file("plan.json", TILEC("plan", EXAMPLE, "-t", "c6678", "--json").output);

    CU_ASSERT(PLAN("examples/tiny3.cfg", "-t", "c6678", "--plan", plan) == NULL);
    CHECK_CONTAINS(test_messages(), "another network");
    CU_ASSERT(PLAN(EXAMPLE, "-t", "c6657", "--plan", plan) == NULL);
    CHECK_CONTAINS(test_messages(), "made for the chip c6678");
    CU_ASSERT(PLAN(EXAMPLE, "-t", "c6678", "--set", "clock_mhz=1250", "--plan", plan) != NULL);
    CHECK_CONTAINS(test_messages(), "clock_mhz");
}

TEST(editing_one_choice_of_a_full_plan_lays_its_memory_out_again)
{
    json_t *plan = TILEC_JSON("plan", EXAMPLE, "-t", "c6678");

    json_object_set_new(json_object_get(json_array_get(json_object_get(plan, "groups"), 0), "tile"), "rows",
                        json_integer(1));
    json_dump_file(plan, scratch_path("plan.json"), 0);
    const struct build *build = PLAN(EXAMPLE, "-t", "c6678", "--plan", scratch_path("plan.json"));
    REQUIRE(build != NULL, "%s", test_messages());
    CU_ASSERT(build->plan->groups->tiling.tile.rows == 1);
}

TEST(random_pins_match_the_reference_on_the_host)
{
    check_random_pins("host", 100, 2);
}

TEST(random_pins_match_the_reference_on_the_c6678)
{
    check_random_pins("c6678", 200, 2);
}

SLOW_TEST(many_random_pins_match_the_reference_on_every_target)
{
    check_random_pins("c6678", 300, 30);
    check_random_pins("host", 400, 30);
}
