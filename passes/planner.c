#include "passes/planner.h"

#include "passes/cache_cost.h"
#include "passes/cut.h"
#include "passes/place.h"
#include "passes/rounds.h"
#include "support/integers.h"

#include <inttypes.h>

enum { HIGHEST_BLOB_PRICE = 1 << 24, MOST_RETRIES = 24 };

static int64_t shared_excess(const struct problem *problem, const struct plan *plan)
{
    const int shared = problem->chip->roles[ROLE_SHARED];

    return shared == NO_MEMORY ? 0 : plan_height(plan, shared) - usable_bytes(problem, shared);
}

static int64_t external_need(const struct problem *problem, const struct plan *plan)
{
    return plan->blob_bytes + tensor_bytes(&problem->graph->tensors[INPUT_TENSOR]) +
           plan_height(plan, problem->chip->roles[ROLE_EXTERNAL]);
}

/* The cuts keep the bytes alive within the shared memory, but gaps and pinned weights can still overflow it. */
static bool cut_and_place(struct arena *arena, struct diag *diag, const struct problem *problem, struct cutter *cutter,
                          int64_t blob_price, struct plan *plan)
{
    const int shared = problem->chip->roles[ROLE_SHARED];
    int64_t allowance = shared == NO_MEMORY ? 0 : usable_bytes(problem, shared);

    for (int retry = 0;; retry++) {
        if (!cut_graph(cutter, diag, allowance, blob_price, plan))
            return false;
        place_buffers(arena, problem, plan);
        const int64_t excess = shared_excess(problem, plan);
        if (excess <= 0)
            return true;
        if (allowance == 0)
            return DIAG_FAIL(diag, NOWHERE,
                             "the weights that are pinned as resident need %" PRId64 " bytes more than %s has", excess,
                             problem->chip->memories[shared].name);
        allowance = retry < MOST_RETRIES ? max_i64(allowance - (excess << retry / 2), 0) : 0;
    }
}

static bool fit_external_memory(struct arena *arena, struct diag *diag, const struct problem *problem,
                                struct cutter *cutter, struct plan *plan)
{
    const int external = problem->chip->roles[ROLE_EXTERNAL];
    const int64_t usable = usable_bytes(problem, external);
    int64_t least = INT64_MAX, least_blob = 0;

    /* Faster kernels can have larger weights, which give way as their price rises. */
    for (int64_t price = 0; price <= HIGHEST_BLOB_PRICE; price = 2 * price + 1) {
        if (!cut_and_place(arena, diag, problem, cutter, price, plan))
            return false;
        const int64_t need = external_need(problem, plan);
        if (need <= usable)
            return true;
        least_blob = need < least ? plan->blob_bytes : least_blob;
        least = min_i64(least, need);
    }
    diag_error(diag, NOWHERE,
               "the network needs %" PRId64 " bytes of %s, %" PRId64 " of them for weights; %" PRId64 " are available",
               least, problem->chip->memories[external].name, least_blob, usable);
    diag_hint(diag, "try a smaller --size, or a chip file with more %s; at most 2 GiB is used",
              problem->chip->memories[external].name);
    return false;
}

static bool may_become_resident(const struct problem *problem, const struct group *group)
{
    int pinned[CHOICE_COUNT];

    merge_pins(problem, group->first_node, group->node_count, pinned);
    return group->blob_bytes > 0 && pinned[CHOICE_WEIGHT_SOURCE] == UNPINNED;
}

static struct plan copy_groups(struct arena *arena, const struct plan *plan)
{
    struct plan copy = *plan;

    copy.groups = ARENA_NEW(arena, struct group, plan->group_count);
    for (int i = 0; i < plan->group_count; i++)
        copy.groups[i] = plan->groups[i];
    return copy;
}

/* Keeps weights on the chip between frames in the room that is left: streamed ones first, since they gain the most. */
static void keep_weights_resident(struct arena *arena, const struct problem *problem, struct plan *plan)
{
    const struct chip *chip = problem->chip;

    /* Each conversion frees a prefetch buffer too, which may make room for another round. */
    for (bool converted = true; converted;) {
        struct plan trial = copy_groups(arena, plan);
        int64_t room = -shared_excess(problem, plan);

        converted = false;
        for (enum weight_source source = WEIGHTS_STREAMED; source < WEIGHTS_RESIDENT; source++) {
            for (struct group *group = trial.groups; group < trial.groups + trial.group_count; group++) {
                const int64_t bytes =
                    round_up_i64(group->blob_bytes, chip->memories[chip->roles[ROLE_SHARED]].alignment);

                if (group->weight_source == source && bytes <= room && may_become_resident(problem, group)) {
                    group->weight_source = WEIGHTS_RESIDENT;
                    room -= bytes;
                    converted = true;
                }
            }
        }
        if (converted)
            place_buffers(arena, problem, &trial);
        if (shared_excess(problem, &trial) > 0)
            return;
        *plan = trial;
    }
}

static bool reads_only_on_chip(const struct problem *problem, const struct plan *plan, const struct view *view)
{
    for (const struct slice *slice = view->slices; slice < view->slices + view->slice_count; slice++) {
        if (slice->tensor == NO_TENSOR)
            continue;
        const int buffer = plan->tensor_buffers[slice->tensor];
        if (buffer == NO_BUFFER || plan->buffers[buffer].memory != problem->chip->roles[ROLE_SHARED])
            return false;
    }
    return true;
}

static unsigned homes_of(const struct problem *problem, const struct plan *plan, const struct group *group)
{
    const struct node *nodes = &problem->graph->nodes[group->first_node];
    bool inputs_on_chip = reads_only_on_chip(problem, plan, &nodes->src);

    for (int i = 0; i < group->node_count; i++)
        inputs_on_chip &= reads_only_on_chip(problem, plan, &nodes[i].side);
    return home_set(inputs_on_chip, group->weight_source != WEIGHTS_STREAMED,
                    group->output_memory == problem->chip->roles[ROLE_SHARED]);
}

/* Also gives what the search charges for the group's traffic. */
static struct estimate estimate_group(const struct problem *problem, const struct plan *plan, const struct group *group,
                                      int64_t prefetch_bytes, int64_t *charge)
{
    const struct chip *chip = problem->chip;
    const struct chain chain = chain_of(chip, problem->graph, group->first_node, group->node_count);
    const unsigned homes = homes_of(problem, plan, group);
    struct layout layout;
    struct tile_cost cost;
    struct workload workload;

    layout_compute(&chain, &group->tiling, &layout);
    tile_cost_compute(&chain, &group->tiling, &layout, &cost);
    const struct schedule schedule = schedule_of(&chain, &group->tiling, &layout);
    if (!chip->dma.present)
        return cached_estimate(&chain, &group->tiling, &layout, &schedule, &cost);
    workload_compute(&chain, &group->tiling, &layout, &schedule, &cost, &workload);
    *charge = traffic_charge(chip, workload.total_bytes, homes);
    return estimate_of(chip, &workload, homes, prefetch_bytes);
}

/* The best tiling for the homes that a group has ended up with, among those that take no more room. */
static struct tiling tiling_for_homes(const struct problem *problem, struct cutter *cutter, const struct plan *plan,
                                      const struct group *group)
{
    const struct front *front =
        &cutter_findings(cutter, group->first_node, group->node_count)->fronts[homes_of(problem, plan, group)];
    int64_t charge = 0;
    const int64_t cycles = estimate_group(problem, plan, group, 0, &charge).cycles;
    struct candidate best = {group->tiling, cycles + charge};

    for (const struct candidate *other = front->candidates; other < front->candidates + front->count; other++)
        if (other->cost < best.cost && other->blob_bytes <= rounded_blob(group->blob_bytes) && other->shared_bytes == 0)
            best = *other;
    return best.tiling;
}

/* A tiling that was chosen to spare streamed weights, by staging them for one, may have no point once they stay. */
static void retile_residents(struct arena *arena, const struct problem *problem, struct cutter *cutter,
                             struct plan *plan)
{
    struct plan trial = copy_groups(arena, plan);

    for (struct group *group = trial.groups; group < trial.groups + trial.group_count; group++)
        if (group->weight_source == WEIGHTS_RESIDENT)
            group->tiling = tiling_for_homes(problem, cutter, plan, group);
    place_buffers(arena, problem, &trial);
    if (shared_excess(problem, &trial) <= 0 &&
        external_need(problem, &trial) <= usable_bytes(problem, problem->chip->roles[ROLE_EXTERNAL]))
        *plan = trial;
}

static void estimate_groups(const struct problem *problem, struct plan *plan)
{
    for (struct group *group = plan->groups, *end = group + plan->group_count; group < end; group++) {
        const bool prefetches = group + 1 < end && group[1].weight_source == WEIGHTS_PREFETCHED;

        group->estimate = estimate_group(problem, plan, group, prefetches ? group[1].blob_bytes : 0, &(int64_t){0});
    }
}

/* A memory that no buffer needs must still hold the stack and the code. */
static bool holds_runtime(struct diag *diag, const struct problem *problem)
{
    for (const struct memory *memory = problem->chip->memories;
         memory < problem->chip->memories + problem->chip->memory_count; memory++) {
        const int64_t runtime = memory->runtime + memory->runtime_per_op * problem->graph->node_count;

        if (runtime + memory->reserved <= memory->size)
            continue;
        diag_error(diag, (struct location){.source = problem->graph->nodes->where.source},
                   "the project's stack and code need %" PRId64 " bytes of %s; %" PRId64 " are available", runtime,
                   memory->name, max_i64(memory->size - memory->reserved, 0));
        diag_hint(diag, "reserve less of %s, or try --set memories.%s.size=%" PRId64 "K", memory->name, memory->name,
                  divide_up_i64(runtime + memory->reserved, 1024));
        return false;
    }
    return true;
}

const struct plan *plan_graph(struct arena *arena, struct diag *diag, const struct problem *problem)
{
    struct plan *plan = ARENA_NEW(arena, struct plan, 1);
    struct cutter *cutter = cutter_create(arena, problem);

    if (!holds_runtime(diag, problem) || !fit_external_memory(arena, diag, problem, cutter, plan))
        return NULL;
    if (problem->chip->roles[ROLE_SHARED] != NO_MEMORY && problem->chip->dma.present) {
        keep_weights_resident(arena, problem, plan);
        retile_residents(arena, problem, cutter, plan);
    }
    if (problem->pins && !apply_offset_pins(arena, diag, problem, plan))
        return NULL;
    estimate_groups(problem, plan);
    return plan;
}
