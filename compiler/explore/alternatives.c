/* Each alternative changes one choice of a layer's group, and lets the planner make the best of the rest. The other
 * groups keep their tilings, but all homes are chosen again, so that the network's time shows the whole cost. */
#include "compiler/explore/modes.h"
#include "compiler/pipeline.h"
#include "compiler/plan_json.h"
#include "compiler/report/analysis.h"
#include "compiler/report/fields.h"
#include "compiler/session.h"
#include "frontend/plan_file.h"
#include "support/integers.h"

#include <math.h>
#include <string.h>

enum { AXES = 4, DRAWS_PER_POINT = 200 };

static const char *const axis_names[AXES] = {"rows", "cols", "channels", "depth"};

struct proposer {
    struct exploration *exploration;
    struct arena *arena;
    const struct build *build;
    const json_t *groups; /* of the chosen plan's file */
    int index;            /* of the layer's group */
    const struct group *group;
    struct chain chain;
};

enum verdict { BREAKS_A_RULE, TOO_LARGE, FITS };

/* The entry that makes one group of ops [first, end), and pins nothing else. */
static json_t *entry_for(const struct proposer *proposer, int first, int end)
{
    json_t *ops = json_array();

    for (int i = first; i < end; i++)
        json_array_append_new(ops, json_string(proposer->chain.graph->nodes[i].name));
    return json_pack("{so}", "ops", ops);
}

/* The layer's own group, with `choices`, whose reference it takes. */
static json_t *own_entry(const struct proposer *proposer, json_t *choices)
{
    const struct group *group = proposer->group;
    json_t *entry = entry_for(proposer, group->first_node, group->first_node + group->node_count);

    json_object_update_new(entry, choices);
    return entry;
}

static json_t *kept_entry(const struct proposer *proposer, int index)
{
    const struct group *group = &proposer->build->plan->groups[index];
    json_t *entry = json_copy(json_array_get(proposer->groups, (size_t)index));
    int pinned[CHOICE_COUNT];

    merge_pins(&proposer->build->problem, group->first_node, group->node_count, pinned);
    if (pinned[CHOICE_WEIGHT_SOURCE] == UNPINNED)
        json_object_del(entry, "weights");
    if (pinned[CHOICE_OUTPUT_MEMORY] == UNPINNED)
        json_object_del(entry, "memory");
    return entry;
}

/* A point in which `entries`, whose reference it takes, replace groups [first, end). */
static struct point *replace_groups(const struct proposer *proposer, const char *tried, int first, int end,
                                    json_t *entries)
{
    struct point *point = add_point(proposer->exploration);

    for (int i = 0; i < proposer->build->plan->group_count; i++)
        if (i < first || i >= end)
            json_array_append_new(entries, kept_entry(proposer, i));
    point->tried = tried;
    point->pins = json_pack("{so}", "groups", entries);
    return point;
}

static struct point *replace_own(const struct proposer *proposer, const char *tried, json_t *entry)
{
    return replace_groups(proposer, tried, proposer->index, proposer->index + 1, json_pack("[o]", entry));
}

static enum verdict judge(const struct proposer *proposer, json_t *entry)
{
    struct arena scratch = {0};
    const struct plan_file file = {&scratch, &(struct diag){0}, .json = json_pack("{s[O]}", "groups", entry)};
    struct problem problem = proposer->build->problem;

    problem.pins = plan_file_pins(&file, problem.chip, problem.graph);
    const struct findings *findings =
        search_group(&scratch, &problem, proposer->group->first_node, proposer->group->node_count, false);
    const enum verdict verdict = findings->fronts[0].count > 0         ? FITS
                                 : findings->short_memory != NO_MEMORY ? TOO_LARGE
                                                                       : BREAKS_A_RULE;
    json_decref(file.json);
    arena_free(&scratch);
    return verdict;
}

static void propose(const struct proposer *proposer, const char *tried, json_t *choices)
{
    json_t *entry = own_entry(proposer, choices);

    if (judge(proposer, entry) != BREAKS_A_RULE)
        replace_own(proposer, tried, entry);
}

static const struct kernel **kernels_for(const struct proposer *proposer, int stage, int *count)
{
    const struct kernel **kernels = NULL;

    *count = 0;
    for (const struct kernel *const *kernel = proposer->build->problem.kernels; *kernel; kernel++)
        if ((*kernel)->accepts(proposer->chain.chip, &proposer->chain.nodes[stage]) &&
            (*count == 0 || !(*kernel)->fallback))
            *ARENA_APPEND(proposer->arena, kernels, *count) = *kernel;
    return kernels;
}

static json_t *algorithm_pins(const struct proposer *proposer, int stage, const struct kernel *kernel)
{
    json_t *algorithms = json_array();

    for (int i = 0; i < proposer->chain.count; i++)
        json_array_append_new(algorithms, i == stage ? json_string(kernel->algorithm) : json_null());
    return json_pack("{so}", "algorithms", algorithms);
}

static void propose_algorithms(const struct proposer *proposer)
{
    for (int stage = 0, count; stage < proposer->chain.count; stage++) {
        const struct kernel **kernels = kernels_for(proposer, stage, &count);

        for (int i = 0; i < count; i++)
            if (kernels[i] != proposer->group->tiling.kernels[stage])
                propose(proposer, kernels[i]->algorithm, algorithm_pins(proposer, stage, kernels[i]));
    }
}

/* The chosen tile's size along an axis, times `factor`, as `tiling`'s kernels can take it. */
static int scaled_size(const struct proposer *proposer, const struct tiling *tiling, int axis, double factor)
{
    const struct chain *chain = &proposer->chain;
    const struct shape shape = chain->nodes[chain->count - 1].shape;
    const struct tile_shape tile = proposer->group->tiling.tile;
    const int sizes[AXES] = {tile.rows, tile.cols, tile.channels, tile.depth};
    const int extents[AXES] = {shape.rows, shape.cols, shape.channels, chain->maps[chain->anchor].channels.window};
    const int granules[AXES] = {1, 1, channel_granule(chain, tiling),
                                max_int(tiling->kernels[chain->anchor]->granule.depth, 1)};

    return min_int(extents[axis], round_up((int)fmin(ceil(sizes[axis] * factor), extents[axis]), granules[axis]));
}

static void propose_tiles(const struct proposer *proposer)
{
    static const double factors[] = {0.25, 0.5, 2, 4};
    const struct tiling *tiling = &proposer->group->tiling;

    for (int axis = 0; axis < AXES; axis++) {
        int previous = 0;

        for (size_t i = 0; i < COUNT_OF(factors); i++) {
            const int size = scaled_size(proposer, tiling, axis, factors[i]);

            if (size != previous && size != scaled_size(proposer, tiling, axis, 1))
                propose(proposer, arena_printf(proposer->arena, "%s %d", axis_names[axis], size),
                        json_pack("{s{si}}", "tile", axis_names[axis], size));
            previous = size;
        }
    }
}

static void propose_schedules(const struct proposer *proposer)
{
    const struct tiling *tiling = &proposer->group->tiling;
    const char *order = loop_order_names[tiling->order == ORDER_PIXELS ? ORDER_FILTERS : ORDER_PIXELS];
    const int cores = proposer->chain.chip->cores;

    propose(proposer, arena_printf(proposer->arena, "%s outer", order), json_pack("{ss}", "order", order));
    propose(proposer, tiling->buffers == 1 ? "two buffers" : "one buffer",
            json_pack("{si}", "buffers", 3 - tiling->buffers));
    for (int pixels = 1; pixels <= cores; pixels++)
        if (cores % pixels == 0 && (pixels != tiling->pixel_parts || cores / pixels != tiling->filter_parts))
            propose(proposer, arena_printf(proposer->arena, "split %dx%d", pixels, cores / pixels),
                    json_pack("{s{si si}}", "split", "pixels", pixels, "filters", cores / pixels));
    for (enum staging staging = 0; staging < STAGING_COUNT; staging++)
        if (staging != tiling->staging && staging_memory(proposer->chain.chip) != NO_MEMORY)
            propose(proposer, arena_printf(proposer->arena, "staging %s", staging_names[staging]),
                    json_pack("{ss}", "staging", staging_names[staging]));
}

static void propose_homes(const struct proposer *proposer)
{
    const struct chip *chip = proposer->chain.chip;
    const struct group *group = proposer->group;
    const int shared = chip->roles[ROLE_SHARED];

    if (shared == NO_MEMORY)
        return;
    const char *other = chip->memories[group->output_memory == shared ? chip->roles[ROLE_EXTERNAL] : shared].name;

    if (!proposer->chain.graph->tensors[group_last_node(proposer->chain.graph, group)->output].is_output)
        propose(proposer, arena_printf(proposer->arena, "output in %s", other), json_pack("{ss}", "memory", other));
    for (enum weight_source source = 0; source < WEIGHT_SOURCE_COUNT && group->blob_bytes > 0; source++)
        if (source != group->weight_source &&
            (source == WEIGHTS_STREAMED || group->blob_bytes <= usable_bytes(&proposer->build->problem, shared)) &&
            (source != WEIGHTS_PREFETCHED || proposer->index > 0))
            propose(proposer, weight_source_names[source], json_pack("{ss}", "weights", weight_source_names[source]));
}

static void propose_groupings(const struct proposer *proposer)
{
    const struct graph *graph = proposer->chain.graph;
    const struct plan *plan = proposer->build->plan;
    const int first = proposer->group->first_node, end = first + proposer->group->node_count;

    for (int cut = first + 1; cut < end; cut++)
        replace_groups(proposer, arena_printf(proposer->arena, "cut before %s", graph->nodes[cut].name),
                       proposer->index, proposer->index + 1,
                       json_pack("[oo]", entry_for(proposer, first, cut), entry_for(proposer, cut, end)));
    for (int i = max_int(proposer->index - 1, 0); i <= proposer->index && i + 1 < plan->group_count; i++) {
        const struct group *front = &plan->groups[i], *back = front + 1;
        const int count = front->node_count + back->node_count;

        if (count <= MOST_STAGES && can_chain(graph, back->first_node - 1))
            replace_groups(
                proposer,
                arena_printf(proposer->arena, "fuse with %s", graph->nodes[i < proposer->index ? first - 1 : end].name),
                i, i + 2, json_pack("[o]", entry_for(proposer, front->first_node, front->first_node + count)));
    }
}

static int draw(uint64_t *seed, int count)
{
    return (int)(splitmix64((*seed)++) % (uint64_t)count);
}

/* Any algorithm, order and split, and a tile of any size up to four times from the chosen one along each axis: near
 * enough to compete, and mostly off the sizes that the search tries. */
static json_t *draw_choices(const struct proposer *proposer, uint64_t *seed)
{
    enum { STEPS_PER_DOUBLING = 8 };
    const int anchor = proposer->chain.anchor, cores = proposer->chain.chip->cores;
    struct tiling tiling = proposer->group->tiling;
    json_t *tile = json_object();
    int count;
    const struct kernel **kernels = kernels_for(proposer, anchor, &count);

    tiling.kernels[anchor] = kernels[draw(seed, count)];
    for (int axis = 0; axis < AXES; axis++) {
        const double doublings = (double)draw(seed, 4 * STEPS_PER_DOUBLING + 1) / STEPS_PER_DOUBLING - 2;

        json_object_set_new(tile, axis_names[axis],
                            json_integer(scaled_size(proposer, &tiling, axis, exp2(doublings))));
    }
    const int filters = cores / (1 + draw(seed, cores));
    json_t *choices = algorithm_pins(proposer, anchor, tiling.kernels[anchor]);

    json_object_update_new(choices, json_pack("{so ss s{si}}", "tile", tile, "order",
                                              loop_order_names[draw(seed, ORDER_COUNT)], "split", "filters", filters));
    return choices;
}

static void propose_at_random(const struct proposer *proposer, int wanted)
{
    uint64_t seed = 0;

    for (int draws = wanted * DRAWS_PER_POINT; wanted > 0 && draws > 0; draws--) {
        json_t *entry = own_entry(proposer, draw_choices(proposer, &seed));

        if (judge(proposer, entry) == FITS) {
            replace_own(proposer, "random", entry);
            wanted--;
        } else {
            json_decref(entry);
        }
    }
}

static void propose_all(const struct proposer *proposer)
{
    const struct options *options = proposer->exploration->session->options;
    const int *tile = options->tile;

    *add_point(proposer->exploration) =
        (struct point){*options, .tried = options->plan_path ? "as pinned" : "chosen", .is_reference = true};
    if (tile[0] > 0)
        replace_own(
            proposer, "yours",
            own_entry(proposer, json_pack("{s{si si si so*}}", "tile", "cols", tile[0], "rows", tile[1], "channels",
                                          tile[2], "depth", tile[3] ? json_integer(tile[3]) : NULL)))
            ->is_preferred = true;
    if (options->plan_path)
        propose(proposer, "unpinned", json_object());
    propose_algorithms(proposer);
    propose_groupings(proposer);
    propose_schedules(proposer);
    propose_tiles(proposer);
    propose_homes(proposer);
    propose_at_random(proposer, options->random_points);
}

/* Several changes can lead to one plan; the first to be proposed stands for it. */
static void rank_distinct(struct exploration *exploration)
{
    struct point *ranked = ARENA_NEW(exploration->session->arena, struct point, exploration->count);
    const int *order = rank_points(exploration);
    int count = 0;

    for (int rank = 0; rank < exploration->count; rank++) {
        const struct point *point = &exploration->points[order[rank]];
        bool repeats = false;

        for (int i = count - 1; i >= 0 && point_milliseconds(&ranked[i]) == point_milliseconds(point); i--)
            repeats |= json_equal(field_at(ranked[i].summary, "group"), field_at(point->summary, "group"));
        if (!repeats || point->is_preferred)
            ranked[count++] = *point;
    }
    exploration->points = ranked;
    exploration->count = count;
}

static bool refuse_layer(const struct session *session, const struct build *build)
{
    const int layer = session->options->layer, count = build->network->layer_count;

    if (layer >= count)
        return DIAG_FAIL(session->diag, NOWHERE, "there is no layer %d: this network has layers 0 to %d", layer,
                         count - 1);
    diag_error(session->diag, build->network->layers[layer].where,
               "layer %d has no op to tile: it is a view, a head, part of the op before, or needed by no output",
               layer);
    diag_hint(session->diag, "`tilec plan` lists the ops, each named after its layer");
    return false;
}

bool explore_layer(struct exploration *exploration)
{
    const struct session *session = exploration->session;
    struct build build;

    if (session->options->random_points > MOST_POINTS)
        return usage_error(session, "--random takes at most %d", MOST_POINTS);
    if (!build_network(session, false, &build))
        return false;
    int stage;
    const int index = group_of_layer(&build, session->options->layer, &stage);
    if (index == NO_GROUP)
        return refuse_layer(session, &build);
    const struct group *group = &build.plan->groups[index];

    propose_all(&(struct proposer){exploration, session->arena, &build,
                                   field_at(plan_json(session->arena, &build), "groups"), index, group,
                                   chain_of(&build.chip, build.problem.graph, group->first_node, group->node_count)});
    if (!plan_points(exploration, 0))
        return false;
    rank_distinct(exploration);
    return true;
}
