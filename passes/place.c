#include "passes/place.h"

#include "passes/allocate.h"
#include "runtime/blob.h"
#include "runtime/self_test.h"
#include "support/integers.h"

#include <string.h>

static const char *const operand_names[OPERAND_KIND_COUNT] = {"in",  "side",    "weights", "bias",
                                                              "out", "scratch", "inner"};

static int add_buffer(struct arena *arena, const struct chip *chip, struct plan *plan, struct buffer buffer)
{
    buffer.slot_bytes = round_up_i64(buffer.slot_bytes, chip->memories[buffer.memory].alignment);
    *ARENA_APPEND(arena, plan->buffers, plan->buffer_count) = buffer;
    return plan->buffer_count - 1;
}

static void add_tile_buffers(struct arena *arena, const struct problem *problem, struct plan *plan, int index)
{
    struct group *group = &plan->groups[index];
    const struct chain chain = chain_of(problem->chip, problem->graph, group->first_node, group->node_count);
    struct layout layout;

    layout_compute(&chain, &group->tiling, &layout);
    const struct schedule schedule = schedule_of(&chain, &group->tiling, &layout);
    const struct operand *staged = staged_operand(&chain, &group->tiling, &layout);

    group->blob_bytes = layout.blob_bytes;
    group->first_buffer = plan->buffer_count;
    for (const struct operand *operand = layout.operands; operand < layout.operands + layout.operand_count; operand++)
        if (!operand->in_place)
            add_buffer(arena, problem->chip, plan,
                       (struct buffer){
                           arena_printf(arena, "%s_%s", chain.nodes[operand->stage].name, operand_names[operand->kind]),
                           operand->memory, 0, operand->bytes, operand_slots(operand, &group->tiling, &schedule), index,
                           index + 1});
    if (staged)
        add_buffer(arena, problem->chip, plan,
                   (struct buffer){arena_printf(arena, "%s_staged", chain.nodes->name), staging_memory(problem->chip),
                                   0, staged_slot_bytes(problem->chip, &group->tiling, staged),
                                   operand_slots(staged, &group->tiling, &schedule), index, index + 1});
}

static void add_weights_buffer(struct arena *arena, const struct problem *problem, struct plan *plan, int index)
{
    struct group *group = &plan->groups[index];
    const bool resident = group->weight_source == WEIGHTS_RESIDENT;

    group->weights_buffer = NO_BUFFER;
    if (group->weight_source != WEIGHTS_STREAMED)
        group->weights_buffer =
            add_buffer(arena, problem->chip, plan,
                       (struct buffer){arena_printf(arena, "%s_filters", problem->graph->nodes[group->first_node].name),
                                       problem->chip->roles[ROLE_SHARED], 0, group->blob_bytes, 1,
                                       resident ? 0 : index - 1, resident ? plan->group_count : index + 1});
}

static void add_output_buffer(struct arena *arena, const struct problem *problem, struct plan *plan, int index,
                              const int *group_of_node)
{
    const struct node *node = group_last_node(problem->graph, &plan->groups[index]);
    const struct tensor *tensor = &problem->graph->tensors[node->output];

    plan->tensor_buffers[node->output] =
        add_buffer(arena, problem->chip, plan,
                   (struct buffer){arena_printf(arena, "%s_result", node->name), plan->groups[index].output_memory, 0,
                                   tensor_bytes(tensor), 1, index,
                                   tensor->is_output ? plan->group_count : group_of_node[tensor->last_reader] + 1});
}

static void allocate_memory(const struct problem *problem, struct plan *plan, int memory)
{
    struct arena arena = {0};
    struct allocation *allocations = ARENA_NEW(&arena, struct allocation, plan->buffer_count);
    size_t count = 0;

    for (const struct buffer *buffer = plan->buffers; buffer < plan->buffers + plan->buffer_count; buffer++)
        if (buffer->memory == memory)
            allocations[count++] = (struct allocation){buffer->first_group, buffer->end_group, buffer_bytes(buffer), 0};
    allocate(allocations, count, usable_bytes(problem, memory), ALLOCATE_TIGHT);
    for (struct buffer *buffer = plan->buffers; buffer < plan->buffers + plan->buffer_count; buffer++)
        if (buffer->memory == memory)
            buffer->offset = (allocations++)->offset;
    arena_free(&arena);
}

void place_buffers(struct arena *arena, const struct problem *problem, struct plan *plan)
{
    const struct chip *chip = problem->chip;
    int *group_of_node = ARENA_NEW(arena, int, problem->graph->node_count);

    plan->buffers = NULL;
    plan->buffer_count = 0;
    plan->blob_bytes = round_up_i64(RT_BLOB_HEADER_BYTES, chip->memories[chip->roles[ROLE_EXTERNAL]].alignment);
    plan->tensor_buffers = ARENA_NEW(arena, int, problem->graph->tensor_count);
    for (int i = 0; i < problem->graph->tensor_count; i++)
        plan->tensor_buffers[i] = NO_BUFFER;
    for (int i = 0; i < plan->group_count; i++)
        for (int stage = 0; stage < plan->groups[i].node_count; stage++)
            group_of_node[plan->groups[i].first_node + stage] = i;

    for (int i = 0; i < plan->group_count; i++) {
        add_tile_buffers(arena, problem, plan, i);
        plan->groups[i].blob_offset = plan->blob_bytes;
        plan->blob_bytes += round_up_i64(plan->groups[i].blob_bytes, sizeof(uint32_t));
        add_weights_buffer(arena, problem, plan, i);
        add_output_buffer(arena, problem, plan, i, group_of_node);
    }
    plan->blob_bytes += (int64_t)sizeof(struct rt_expected);
    for (int memory = 0; memory < chip->memory_count; memory++)
        allocate_memory(problem, plan, memory);
}

static bool alive_together(const struct buffer *a, const struct buffer *b)
{
    return a->memory == b->memory && a->first_group < b->end_group && b->first_group < a->end_group;
}

/* Raises `buffer` until it clears those that are settled. */
static void settle(const struct plan *plan, struct buffer *buffer, const bool *settled)
{
    buffer->offset = 0;
    for (bool moved = true; moved;) {
        moved = false;
        for (int i = 0; i < plan->buffer_count; i++) {
            const struct buffer *other = &plan->buffers[i];

            if (settled[i] && alive_together(buffer, other) && other->offset < buffer->offset + buffer_bytes(buffer) &&
                buffer->offset < other->offset + buffer_bytes(other)) {
                buffer->offset = other->offset + buffer_bytes(other);
                moved = true;
            }
        }
    }
}

static bool is_as_recorded(const struct buffer *buffer, const struct buffer *recorded)
{
    return buffer->memory == recorded->memory && buffer->slot_bytes == recorded->slot_bytes &&
           buffer->slots == recorded->slots && buffer->first_group == recorded->first_group &&
           buffer->end_group == recorded->end_group;
}

/* Plans list buffers in order, so the search starts where the last one ended. */
static int find_buffer(const struct plan *plan, const char *name, int start)
{
    for (int i = 0; i < plan->buffer_count; i++)
        if (strcmp(plan->buffers[(start + i) % plan->buffer_count].name, name) == 0)
            return (start + i) % plan->buffer_count;
    return NO_BUFFER;
}

bool apply_offset_pins(struct arena *arena, struct diag *diag, const struct problem *problem, struct plan *plan)
{
    const struct pins *pins = problem->pins;
    int *targets = ARENA_NEW(arena, int, pins->offset_count);
    bool *settled = ARENA_NEW(arena, bool, plan->buffer_count);
    bool stale[MOST_MEMORIES] = {false}, pinned[MOST_MEMORIES] = {false};

    for (int i = 0; i < pins->offset_count; i++) {
        const struct offset_pin *pin = &pins->offsets[i];
        const bool recorded = pin->recorded.slot_bytes > 0;

        targets[i] = find_buffer(plan, pin->name, i > 0 ? targets[i - 1] + 1 : 0);
        if (targets[i] == NO_BUFFER && !recorded)
            return DIAG_FAIL(diag, pins->where, "this plan has no buffer named \"%s\"", pin->name);
        if (recorded && (targets[i] == NO_BUFFER || !is_as_recorded(&plan->buffers[targets[i]], &pin->recorded)))
            stale[pin->recorded.memory] = true;
    }
    for (int i = 0; i < pins->offset_count; i++) {
        if (pins->offsets[i].recorded.slot_bytes > 0 && stale[pins->offsets[i].recorded.memory])
            continue;
        plan->buffers[targets[i]].offset = pins->offsets[i].offset;
        settled[targets[i]] = pinned[plan->buffers[targets[i]].memory] = true;
    }
    for (int i = 0; i < plan->buffer_count; i++) {
        if (pinned[plan->buffers[i].memory] && !settled[i])
            settle(plan, &plan->buffers[i], settled);
        settled[i] = true;
    }
    return true;
}
