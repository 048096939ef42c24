#include "ir/plan.h"

#include "support/integers.h"

const char *const loop_order_names[ORDER_COUNT] = {"pixels", "filters"};
const char *const staging_names[STAGING_COUNT] = {"none", "weights", "input"};
const char *const weight_source_names[WEIGHT_SOURCE_COUNT] = {"streamed", "prefetched", "resident"};

const struct node *group_last_node(const struct graph *graph, const struct group *group)
{
    return &graph->nodes[group->first_node + group->node_count - 1];
}

const char *describe_layers(struct arena *arena, const struct graph *graph, int first_node, int node_count)
{
    const int first = graph->nodes[first_node].layer, last = graph->nodes[first_node + node_count - 1].layer;

    return first == last ? arena_printf(arena, "layer %d", first) : arena_printf(arena, "layers %d-%d", first, last);
}

int64_t plan_height(const struct plan *plan, int memory)
{
    int64_t height = 0;

    for (const struct buffer *buffer = plan->buffers; buffer < plan->buffers + plan->buffer_count; buffer++)
        if (buffer->memory == memory)
            height = max_i64(height, buffer->offset + buffer_bytes(buffer));
    return height;
}

const int64_t *plan_alive_bytes(struct arena *arena, const struct plan *plan, int memory)
{
    int64_t *alive = ARENA_NEW(arena, int64_t, plan->group_count + 1);

    for (const struct buffer *buffer = plan->buffers; buffer < plan->buffers + plan->buffer_count; buffer++) {
        if (buffer->memory == memory) {
            alive[buffer->first_group] += buffer_bytes(buffer);
            alive[buffer->end_group] -= buffer_bytes(buffer);
        }
    }
    for (int i = 1; i < plan->group_count; i++)
        alive[i] += alive[i - 1];
    return alive;
}

int64_t plan_peak(struct arena *arena, const struct plan *plan, int memory)
{
    const int64_t *alive = plan_alive_bytes(arena, plan, memory);
    int64_t peak = 0;

    for (int i = 0; i < plan->group_count; i++)
        peak = max_i64(peak, alive[i]);
    return peak;
}

int64_t plan_cycles(const struct plan *plan)
{
    int64_t cycles = 0;

    for (int i = 0; i < plan->group_count; i++)
        cycles += plan->groups[i].estimate.cycles;
    return cycles;
}
