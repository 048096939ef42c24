#include "passes/cut.h"

#include "passes/homes.h"
#include "support/hash.h"
#include "support/text.h"

#include <inttypes.h>

/* The best way to reach a cut, for some room left on the chip. */
struct path {
    int64_t cost;
    int64_t shared_bytes; /* alive during its last group, which the next group's prefetch must fit beside */
    const struct path *before;
    const struct candidate *candidate;
    int first_node, node_count;
    enum weight_source weight_source;
    bool output_on_chip;
};

struct paths {
    const struct path **items;
    int count;
};

struct memo {
    uint64_t key;
    const struct findings *findings;
};

struct cutter {
    struct arena *arena;
    const struct problem *problem;
    struct homes homes;
    struct memo *memos; /* an open hash table, never more than half full */
    size_t memo_count;
    bool weighs_blobs; /* their size matters only if they can be on the chip, or have a price */
};

/* One run of the dynamic programme. */
struct run {
    struct cutter *cutter;
    struct arena *arena;
    int64_t shared_bytes, blob_price;
    struct paths (*states)[HOME_STATES]; /* for each cut */
};

/* A group, taken from one state. */
struct step {
    int first, count;
    unsigned state;
    const struct findings *findings;
    int pinned_source;
    int64_t input_bytes, external_input_bytes;
};

struct cutter *cutter_create(struct arena *arena, const struct problem *problem)
{
    struct cutter *cutter = ARENA_NEW(arena, struct cutter, 1);

    *cutter = (struct cutter){arena, problem, homes_create(arena, problem), NULL,
                              4 * (size_t)problem->graph->node_count * MOST_STAGES + 1};
    cutter->memos = ARENA_NEW(arena, struct memo, cutter->memo_count);
    return cutter;
}

const struct findings *cutter_findings(struct cutter *cutter, int first, int count)
{
    const struct problem *problem = cutter->problem;
    uint64_t key = cutter->weighs_blobs;

    for (int i = first; i < first + count; i++) {
        key = node_fingerprint(key, problem->graph, &problem->graph->nodes[i]);
        if (problem->pins) {
            const struct pin *pin = &problem->pins->nodes[i];

            key = hash_string(hash_bytes(key, pin->choices, sizeof pin->choices), pin->algorithm ? pin->algorithm : "");
        }
    }
    struct memo *memo = &cutter->memos[key % cutter->memo_count];
    while (memo->findings && memo->key != key)
        memo = memo + 1 < cutter->memos + cutter->memo_count ? memo + 1 : cutter->memos;
    if (!memo->findings)
        *memo = (struct memo){key, search_group(cutter->arena, problem, first, count, cutter->weighs_blobs)};
    return memo->findings;
}

static int pinned_count(const struct problem *problem, int first)
{
    return problem->pins ? problem->pins->nodes[first].group_nodes : 0;
}

/* Whether a group that ends just before `next` may take it in, of its own accord. */
static bool may_extend(const struct problem *problem, int next)
{
    const struct graph *graph = problem->graph;

    if (problem->fusion == FUSION_NONE || !can_chain(graph, next - 1) || pinned_count(problem, next) > 0)
        return false;
    const struct chain pair = chain_of(problem->chip, graph, next - 1, 2);
    return problem->fusion == FUSION_DEPTH_FIRST || (!op_info(graph->nodes[next].op)->sums_channels && !pair.overlaps);
}

static bool is_beaten(const struct paths *paths, const struct path *path)
{
    for (int i = 0; i < paths->count; i++)
        if (paths->items[i]->cost <= path->cost && paths->items[i]->shared_bytes <= path->shared_bytes)
            return true;
    return false;
}

static void offer(struct run *run, struct paths *paths, const struct path *path)
{
    if (is_beaten(paths, path))
        return;
    struct path *copy = ARENA_NEW(run->arena, struct path, 1);
    const struct path **kept = NULL;
    int count = 0;

    *copy = *path;
    for (int i = 0; i < paths->count; i++)
        if (paths->items[i]->cost < path->cost || paths->items[i]->shared_bytes < path->shared_bytes)
            *ARENA_APPEND(run->arena, kept, count) = paths->items[i];
    *ARENA_APPEND(run->arena, kept, count) = copy;
    *paths = (struct paths){kept, count};
}

/* The cheapest path whose last group leaves `room` on the chip. */
static const struct path *cheapest(const struct run *run, const struct paths *paths, int64_t room)
{
    const struct path *best = NULL;

    for (int i = 0; i < paths->count; i++)
        if (paths->items[i]->shared_bytes + room <= run->shared_bytes && (!best || paths->items[i]->cost < best->cost))
            best = paths->items[i];
    return best;
}

/* Among the candidates that need no more room than `like`. */
static int64_t least_cost(const struct front *front, const struct candidate *like)
{
    int64_t least = INT64_MAX;

    for (int i = 0; i < front->count; i++)
        if (front->candidates[i].blob_bytes <= like->blob_bytes &&
            front->candidates[i].shared_bytes <= like->shared_bytes)
            least = min_i64(least, front->candidates[i].cost);
    return least;
}

/* A group whose inputs are partly on the chip costs between one with none there and one with all. */
static int64_t cost_with_inputs(const struct step *step, const struct candidate *candidate, unsigned homes)
{
    enum { SHARES = 256 };

    if (step->external_input_bytes == 0 || step->external_input_bytes == step->input_bytes)
        return candidate->cost;
    const int64_t on_chip = least_cost(&step->findings->fronts[homes | home_set(true, false, false)], candidate);
    return on_chip + (candidate->cost - on_chip) * (step->external_input_bytes * SHARES / step->input_bytes) / SHARES;
}

static void try_source(struct run *run, const struct step *step, bool output_on_chip, enum weight_source source)
{
    const struct cutter *cutter = run->cutter;
    const int end = step->first + step->count;
    const unsigned homes = home_set(step->external_input_bytes == 0 && cutter->homes.has_choice,
                                    source != WEIGHTS_STREAMED, output_on_chip);
    const struct front *front = &step->findings->fronts[homes];
    const int64_t tensors = homes_bytes_during(&cutter->homes, step->first, end, step->state, output_on_chip);

    for (const struct candidate *candidate = front->candidates; candidate < front->candidates + front->count;
         candidate++) {
        const int64_t prefetched = source == WEIGHTS_PREFETCHED ? candidate->blob_bytes : 0;
        const int64_t alive = tensors + prefetched + candidate->shared_bytes;
        const struct path *before = cheapest(run, &run->states[step->first][step->state], prefetched);

        if (!before || alive > run->shared_bytes || (source != WEIGHTS_STREAMED && !candidate->blob_bytes))
            continue;
        const int64_t cost = before->cost + cost_with_inputs(step, candidate, homes) +
                             prefetch_charge(cutter->problem->chip, prefetched) +
                             candidate->blob_bytes / 1024 * run->blob_price;
        offer(run, &run->states[end][homes_after(&cutter->homes, end, step->state, output_on_chip)],
              &(struct path){cost, alive, before, candidate, step->first, step->count, source, output_on_chip});
    }
}

/* Weights become resident only when pinned here; the room that is left over is shared out later. */
static bool may_use_source(const struct run *run, const struct step *step, enum weight_source source)
{
    const struct cutter *cutter = run->cutter;
    const struct front *front = step->findings->fronts;
    const bool weightless = front->count > 0 && front->candidates[0].blob_bytes == 0;

    if (source == WEIGHTS_STREAMED)
        return weightless || step->pinned_source == UNPINNED || step->pinned_source == WEIGHTS_STREAMED;
    if (!cutter->homes.has_choice || !cutter->problem->chip->dma.present)
        return false;
    if (source == WEIGHTS_RESIDENT)
        return step->pinned_source == WEIGHTS_RESIDENT;
    return step->first > 0 && (step->pinned_source == UNPINNED || step->pinned_source == WEIGHTS_PREFETCHED);
}

static void try_group(struct run *run, int first, int count)
{
    struct cutter *cutter = run->cutter;
    struct step step = {.first = first, .count = count};
    int pinned[CHOICE_COUNT];

    if (!merge_pins(cutter->problem, first, count, pinned))
        return;
    step.findings = cutter_findings(cutter, first, count);
    step.pinned_source = pinned[CHOICE_WEIGHT_SOURCE];
    for (step.state = 0; step.state < HOME_STATES; step.state++) {
        if (run->states[first][step.state].count == 0)
            continue;
        step.external_input_bytes =
            homes_external_reads(&cutter->homes, first, first + count, step.state, &step.input_bytes);
        for (int on_chip = 0; on_chip <= 1; on_chip++) {
            if (!homes_allow(&cutter->homes, first + count, step.state, on_chip, pinned[CHOICE_OUTPUT_MEMORY]))
                continue;
            for (enum weight_source source = 0; source < WEIGHT_SOURCE_COUNT; source++)
                if (may_use_source(run, &step, source))
                    try_source(run, &step, on_chip, source);
        }
    }
}

static const struct path *best_at(const struct run *run, int cut)
{
    const struct path *best = NULL;

    for (unsigned state = 0; state < HOME_STATES; state++) {
        const struct path *path = cheapest(run, &run->states[cut][state], 0);

        if (path && (!best || path->cost < best->cost))
            best = path;
    }
    return best;
}

static bool is_chain(const struct graph *graph, int first, int count)
{
    return count == 1 || (can_chain(graph, first) && is_chain(graph, first + 1, count - 1));
}

static void try_groups_from(struct run *run, int first)
{
    const struct problem *problem = run->cutter->problem;
    const int pinned = pinned_count(problem, first);

    if (is_chain(problem->graph, first, max_int(pinned, 1)))
        try_group(run, first, max_int(pinned, 1));
    for (int count = 2; !pinned && count <= MOST_STAGES && may_extend(problem, first + count - 1); count++)
        try_group(run, first, count);
}

static void explain_shortage(const struct problem *problem, struct diag *diag, const struct node *node,
                             const char *layers, const struct findings *findings)
{
    const char *name = problem->chip->memories[findings->short_memory].name;
    const struct memory *memory = &problem->chip->memories[findings->short_memory];
    const int64_t usable = usable_bytes(problem, findings->short_memory);
    const int64_t taken = memory->reserved + memory->runtime + memory->runtime_per_op * problem->graph->node_count;

    diag_error(diag, node->where, "%s %s %" PRId64 " bytes of %s for %s; %" PRId64 " are available", layers,
               starts_with(layers, "layers") ? "need" : "needs", findings->least_bytes, name,
               problem->pins ? "the smallest tile that the pins allow" : "its smallest tile", usable);
    if (findings->least_single_bytes <= usable)
        diag_hint(diag, "it fits in %" PRId64 " bytes without double buffering", findings->least_single_bytes);
    else
        diag_hint(diag, "%sreserve less of %s, or try --set memories.%s.size=%" PRId64 "K",
                  problem->pins ? "pin a smaller tile, " : "", name, name,
                  divide_up_i64(findings->least_bytes + taken, 1024));
}

static void explain(struct cutter *cutter, struct diag *diag, int first)
{
    const struct problem *problem = cutter->problem;
    const int count = max_int(pinned_count(problem, first), 1);
    const struct node *node = &problem->graph->nodes[first];
    const char *layers = describe_layers(cutter->arena, problem->graph, first, count);

    if (!is_chain(problem->graph, first, count)) {
        diag_error(diag, node->where, "%s cannot be one group, as pinned", layers);
        diag_hint(diag, "in a group, each op's whole output must be the main input of the next and be read by nothing "
                        "else, and no op may need the whole image at once");
        return;
    }
    const struct findings *findings = cutter_findings(cutter, first, count);
    if (findings->fronts[0].count > 0) {
        diag_error(diag, node->where, "the output or the weights of %s cannot be kept where they are pinned", layers);
        diag_hint(diag, "they must fit in the chip's shared memory beside all else that is alive; the network's "
                        "outputs stay off the chip, and the first group has none before it to prefetch its weights");
    } else if (findings->short_memory != NO_MEMORY) {
        explain_shortage(problem, diag, node, layers, findings);
    } else {
        diag_error(diag, node->where, "%s cannot run%s: %s", layers, problem->pins ? " as pinned" : "",
                   findings->broken_rule);
    }
}

static void record(const struct cutter *cutter, const struct path *path, struct plan *plan)
{
    const int *roles = cutter->problem->chip->roles;

    *plan = (struct plan){.cost = path->cost};
    for (const struct path *step = path; step->before; step = step->before)
        plan->group_count++;
    plan->groups = ARENA_NEW(cutter->arena, struct group, plan->group_count);
    for (int i = plan->group_count - 1; path->before; i--, path = path->before)
        plan->groups[i] = (struct group){
            .first_node = path->first_node,
            .node_count = path->node_count,
            .tiling = path->candidate->tiling,
            .weight_source = path->weight_source,
            .output_memory = roles[path->output_on_chip ? ROLE_SHARED : ROLE_EXTERNAL],
        };
}

bool cut_graph(struct cutter *cutter, struct diag *diag, int64_t shared_bytes, int64_t blob_price, struct plan *plan)
{
    const int nodes = cutter->problem->graph->node_count;
    struct arena arena = {0};
    struct run run = {cutter, &arena, shared_bytes, blob_price,
                      arena_alloc(&arena, (size_t)nodes + 1, sizeof *run.states)};
    int furthest = 0;

    cutter->weighs_blobs = cutter->homes.has_choice || blob_price > 0;
    offer(&run, &run.states[0][0], &(struct path){0});
    for (int first = 0; first < nodes; first++) {
        if (best_at(&run, first)) {
            furthest = first;
            try_groups_from(&run, first);
        }
    }
    const struct path *best = best_at(&run, nodes);
    if (best)
        record(cutter, best, plan);
    else
        explain(cutter, diag, furthest);
    arena_free(&arena);
    return best != NULL;
}
