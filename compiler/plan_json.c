#include "compiler/plan_json.h"

#include "codegen/weights_blob.h"
#include "compiler/printing.h"
#include "frontend/plan_file.h"
#include "ir/head.h"
#include "support/integers.h"

static json_t *shape_json(struct shape shape)
{
    return json_pack("{si si si}", "width", shape.cols, "height", shape.rows, "channels", shape.channels);
}

static json_t *tensor_json(const struct build *build, int tensor, int layer)
{
    json_t *json = shape_json(build->problem.graph->tensors[tensor].shape);

    json_object_set_new(json, "type", json_string(element_name(build->problem.graph->tensors[tensor].type)));
    json_object_set_new(json, "layer", layer == NO_LAYER ? json_null() : json_integer(layer));
    json_object_set_new(json, "buffer", json_string(build->plan->buffers[build->plan->tensor_buffers[tensor]].name));
    return json;
}

static json_t *traffic_json(struct traffic traffic)
{
    return json_pack("{sI sI}", "weight_bytes", (json_int_t)traffic.weight_bytes, "activation_bytes",
                     (json_int_t)traffic.activation_bytes);
}

json_t *counted_traffic(const struct run_result *result)
{
    return result->has_traffic ? traffic_json((struct traffic){result->weight_bytes, result->activation_bytes}) : NULL;
}

/* Where caches move the data, a program's copies say nothing about it. */
static json_t *planned_traffic(const struct build *build, int first_group, int end_group)
{
    struct traffic sum = {0};

    for (int i = first_group; i < end_group; i++) {
        sum.weight_bytes += build->traffic[i].weight_bytes;
        sum.activation_bytes += build->traffic[i].activation_bytes;
    }
    return build->chip.dma.present || build->target->backend->traffic ? traffic_json(sum) : NULL;
}

static json_t *group_json(const struct build *build, int index)
{
    const struct graph *graph = build->problem.graph;
    const struct group *group = &build->plan->groups[index];
    const struct tiling *tiling = &group->tiling;
    const struct node *nodes = &graph->nodes[group->first_node];
    const int output = group_last_node(graph, group)->output;
    json_t *ops = json_array(), *layers = json_array(), *algorithms = json_array();

    for (int i = 0; i < group->node_count; i++) {
        json_array_append_new(ops, json_string(nodes[i].name));
        json_array_append_new(algorithms, json_string(tiling->kernels[i]->algorithm));
        if (i == 0 || nodes[i].layer != nodes[i - 1].layer)
            json_array_append_new(layers, json_integer(nodes[i].layer));
    }
    return json_pack("{so so so s{si si si si} ss s{si si} si ss ss ss so s{sI sI sI} so*}", "ops", ops, "layers",
                     layers, "algorithms", algorithms, "tile", "rows", tiling->tile.rows, "cols", tiling->tile.cols,
                     "channels", tiling->tile.channels, "depth", tiling->tile.depth, "order",
                     loop_order_names[tiling->order], "split", "pixels", tiling->pixel_parts, "filters",
                     tiling->filter_parts, "buffers", tiling->buffers, "staging", staging_names[tiling->staging],
                     "weights", weight_source_names[group->weight_source], "memory",
                     build->chip.memories[group->output_memory].name, "result",
                     tensor_json(build, output, graph->tensors[output].layer), "estimate", "cycles",
                     (json_int_t)group->estimate.cycles, "compute_cycles", (json_int_t)group->estimate.compute_cycles,
                     "transfer_cycles", (json_int_t)group->estimate.transfer_cycles, "traffic",
                     planned_traffic(build, index, index + 1));
}

static json_t *buffer_json(const struct build *build, int index)
{
    const struct buffer *buffer = &build->plan->buffers[index];

    return json_pack("{ss ss sI sI si si si}", "name", buffer->name, "memory",
                     build->chip.memories[buffer->memory].name, "offset", (json_int_t)buffer->offset, "slot_bytes",
                     (json_int_t)buffer->slot_bytes, "slots", buffer->slots, "first_group", buffer->first_group,
                     "end_group", buffer->end_group);
}

static json_t *output_json(const struct build *build, int index)
{
    const struct graph_output *output = &build->problem.graph->outputs[index];
    json_t *json = tensor_json(build, output->tensor, output->layer);

    json_object_set_new(json, "is_result", json_boolean(output->is_result));
    if (output->head) {
        json_object_set_new(json, "head_layer", json_integer(output->head_layer));
        json_object_set_new(json, "head", head_to_json(output->head));
    }
    return json;
}

static json_t *list_json(const struct build *build, json_t *(*item)(const struct build *, int), int count)
{
    json_t *list = json_array();

    for (int i = 0; i < count; i++)
        json_array_append_new(list, item(build, i));
    return list;
}

static json_t *memory_json(struct arena *arena, const struct build *build)
{
    json_t *json = json_object();

    for (int i = 0; i < build->chip.memory_count; i++) {
        const struct memory *memory = &build->chip.memories[i];

        json_object_set_new(json, memory->name,
                            json_pack("{sI sI sI sI}", "used", (json_int_t)project_bytes(build, i), "size",
                                      (json_int_t)memory->size, "arena", (json_int_t)plan_height(build->plan, i),
                                      "most_alive", (json_int_t)plan_peak(arena, build->plan, i)));
    }
    if (build->target->backend->resources)
        json_object_update_new(json, build->target->backend->resources(&build->chip, build->type));
    return json;
}

json_t *plan_json(struct arena *arena, const struct build *build)
{
    const struct graph *graph = build->problem.graph;
    const struct plan *plan = build->plan;

    return json_pack("{si ss ss ss so* sI s{ss so sb} so so so* so so so sO}", "format", PLAN_FORMAT, "kind", "network",
                     "prefix", build->prefix, "precision", element_name(build->type), "quantisation",
                     quantisation_json(arena, graph, &build->quantisation), "layout",
                     (json_int_t)weights_blob_layout(&(struct weights_blob){&build->chip, graph, plan}), "network",
                     "fingerprint", fingerprint_text(arena, graph), "input", shape_json(build->network->input),
                     "letterbox", build->network->letterbox, "time",
                     time_json(cycles_to_milliseconds(&build->chip, plan_cycles(plan)), TIME_ESTIMATED, &build->chip),
                     "memory", memory_json(arena, build), "traffic", planned_traffic(build, 0, plan->group_count),
                     "groups", list_json(build, group_json, plan->group_count), "buffers",
                     list_json(build, buffer_json, plan->buffer_count), "outputs",
                     list_json(build, output_json, graph->output_count), "chip", build->chip.description_file);
}

json_t *project_plan_json(struct arena *arena, const struct build *first)
{
    if (!first->next)
        return plan_json(arena, first);
    json_t *plans = json_array();
    for (const struct build *build = first; build; build = build->next) {
        json_t *plan = json_pack("{ss si}", "name", build->membership.name, "id", build->membership.id);

        json_object_update_new(plan, plan_json(arena, build));
        json_array_append_new(plans, plan);
    }
    return json_pack("{si ss so}", "format", PLAN_FORMAT, "kind", "network", "networks", plans);
}
