#include "tests/builds.h"

#include "compiler/option_parser.h"
#include "compiler/pipeline.h"
#include "support/integers.h"
#include "tests/random_network.h"

#include <getopt.h>
#include <string.h>

const struct build *plan_in_process(const char *const *arguments)
{
    struct options *options = ARENA_NEW(test_arena, struct options, 1);
    struct build *build = ARENA_NEW(test_arena, struct build, 1);
    enum exit_status failure = EXIT_REFUSED;
    const struct session session = {test_arena, test_diag, options, &failure};
    char **words = NULL;
    int count = 0;

    *ARENA_APPEND(test_arena, words, count) = arena_printf(test_arena, "plan");
    for (; *arguments; arguments++)
        *ARENA_APPEND(test_arena, words, count) = arena_printf(test_arena, "%s", *arguments);
    optind = 0;
    return options_parse(&session, count, words, options) && build_network(&session, false, build) ? build : NULL;
}

static const char *random_word(uint64_t *state, const char *const *words, int count)
{
    return words[random_between(state, 0, count - 1)];
}

static const char *random_algorithm(uint64_t *state, const struct problem *problem, const struct node *node)
{
    const char *chosen = NULL;
    int seen = 0;

    for (const struct kernel *const *kernel = problem->kernels; *kernel; kernel++)
        if ((*kernel)->accepts(problem->chip, node) && random_between(state, 0, seen++) == 0)
            chosen = (*kernel)->algorithm;
    return chosen;
}

static json_t *random_choices(uint64_t *state, const struct problem *problem, int first, int count)
{
    const struct chain chain = chain_of(problem->chip, problem->graph, first, count);
    const struct shape shape = chain.nodes[count - 1].shape;
    const int *roles = problem->chip->roles;
    const int home = roles[ROLE_SHARED] != NO_MEMORY && random_between(state, 0, 1) ? ROLE_SHARED : ROLE_EXTERNAL;
    json_t *algorithms = json_array(), *choices = json_array();

    for (int i = 0; i < count; i++)
        json_array_append_new(algorithms, json_string(random_algorithm(state, problem, &chain.nodes[i])));
    json_array_append_new(choices, json_pack("{so}", "algorithms", algorithms));
    json_array_append_new(choices,
                          json_pack("{s{si}}", "tile", "rows", random_between(state, 1, divide_up(shape.rows, 2))));
    json_array_append_new(choices, json_pack("{s{si}}", "tile", "cols", random_between(state, 1, shape.cols)));
    json_array_append_new(choices, json_pack("{s{si}}", "tile", "channels", 1 << random_between(state, 0, 6)));
    json_array_append_new(choices, json_pack("{s{si}}", "tile", "depth", 1 << random_between(state, 0, 5)));
    json_array_append_new(choices, json_pack("{ss}", "staging", random_word(state, staging_names, STAGING_COUNT)));
    json_array_append_new(choices, json_pack("{s{si}}", "split", "pixels", random_between(state, 1, 4)));
    json_array_append_new(choices, json_pack("{s{si}}", "split", "filters", random_between(state, 1, 2)));
    json_array_append_new(choices, json_pack("{ss}", "order", random_word(state, loop_order_names, ORDER_COUNT)));
    json_array_append_new(choices, json_pack("{si}", "buffers", random_between(state, 1, 2)));
    json_array_append_new(choices,
                          json_pack("{ss}", "weights", random_word(state, weight_source_names, WEIGHT_SOURCE_COUNT)));
    json_array_append_new(choices, json_pack("{ss}", "memory", problem->chip->memories[roles[home]].name));
    return choices;
}

struct pinning {
    const char *cfg_path, *target, *path;
    json_t *groups;
};

/* Puts `entry` at `index` if the planner still accepts the pins. */
static void try_entry(const struct pinning *pinning, size_t index, json_t *entry)
{
    json_t *groups = json_copy(pinning->groups);

    json_array_remove(groups, index);
    json_array_append_new(groups, entry);
    json_dump_file(json_pack("{so}", "groups", groups), pinning->path, 0);
    if (PLAN(pinning->cfg_path, "-t", pinning->target, "--plan", pinning->path)) {
        json_array_remove(pinning->groups, index);
        json_array_append(pinning->groups, entry);
    } else {
        const char *messages = test_messages();

        CHECK(!strstr(messages, "internal"), "%s", messages);
    }
}

const char *random_pins(const char *cfg_path, const char *target, int seed)
{
    const struct build *unpinned = PLAN(cfg_path, "-t", target);
    const struct pinning pinning = {cfg_path, target, scratch_path("pins.json"), json_array()};
    uint64_t state = (uint64_t)seed;

    REQUIRE(unpinned != NULL, "%s", test_messages());
    const struct graph *graph = unpinned->problem.graph;
    for (int first = 0, count; first < graph->node_count; first += count) {
        const size_t index = json_array_size(pinning.groups);
        json_t *ops = json_pack("[s]", graph->nodes[first].name);

        for (count = 1; count < MOST_STAGES && can_chain(graph, first + count - 1) && random_between(&state, 0, 4);
             count++)
            json_array_append_new(ops, json_string(graph->nodes[first + count].name));
        try_entry(&pinning, index, json_pack("{so}", "ops", ops));

        const json_t *choices = random_choices(&state, &unpinned->problem, first, count);
        for (size_t i = 0; index < json_array_size(pinning.groups) && i < json_array_size(choices); i++) {
            json_t *entry = json_deep_copy(json_array_get(pinning.groups, index));

            json_object_update_recursive(entry, json_array_get(choices, i));
            if (random_between(&state, 0, 3))
                try_entry(&pinning, index, entry);
        }
    }
    json_dump_file(json_pack("{so}", "groups", pinning.groups), pinning.path, 0);
    return pinning.path;
}

void check_random_pins(const char *target, int first_seed, int count)
{
    for (int seed = first_seed; seed < first_seed + count; seed++) {
        const char *cfg = random_network(seed), *pins = random_pins(cfg, target, seed);
        const json_t *verdict = TILEC_JSON("verify", cfg, "--random-weights", "-t", target, "--plan", pins);
        const json_t *plan = TILEC_JSON("plan", cfg, "-t", target, "--plan", pins);

        CHECK(json_is_true(json_object_get(verdict, "verified")), "seed %d differs under %s", seed, read_text(pins));
        CHECK(json_equal(json_object_get(verdict, "traffic"), json_object_get(plan, "traffic")) ||
                  !json_object_get(plan, "traffic"),
              "seed %d moves other bytes than its plan says", seed);
    }
}
