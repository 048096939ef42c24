#include "passes/simplify.h"

#include "passes/fold.h"

static void note_reads(struct graph *graph, const struct view *view, int node)
{
    for (int i = 0; i < view->slice_count; i++) {
        if (view->slices[i].tensor == NO_TENSOR)
            continue;
        struct tensor *tensor = &graph->tensors[view->slices[i].tensor];
        tensor->readers++;
        tensor->last_reader = node;
    }
}

static void forget_uses(struct graph *graph)
{
    for (struct tensor *tensor = graph->tensors; tensor < graph->tensors + graph->tensor_count; tensor++) {
        tensor->producer = tensor->last_reader = NO_NODE;
        tensor->readers = 0;
    }
}

static void note_uses(struct graph *graph, int index)
{
    const struct node *node = &graph->nodes[index];

    graph->tensors[node->output].producer = index;
    note_reads(graph, &node->src, index);
    note_reads(graph, &node->side, index);
}

void drop_unused_nodes(struct graph *graph)
{
    int first_kept = graph->node_count;

    forget_uses(graph);
    for (int i = graph->node_count - 1; i >= 0; i--) {
        const int output = graph->nodes[i].output;

        if (output != NO_TENSOR && (graph->tensors[output].is_output || graph->tensors[output].readers > 0)) {
            graph->nodes[--first_kept] = graph->nodes[i];
            note_uses(graph, first_kept);
        }
    }
    graph->node_count -= first_kept;
    graph->nodes += first_kept;
    forget_uses(graph);
    for (int i = 0; i < graph->node_count; i++)
        note_uses(graph, i);
}

static bool scales_channels(const struct node *node)
{
    const struct region_map map = op_info(node->op)->reads(node);

    return node->op == OP_CONV && axis_map_is_identity(map.rows) && axis_map_is_identity(map.cols) &&
           axis_map_is_identity(map.channels);
}

static void absorb(struct arena *arena, struct graph *graph, struct node *producer, struct node *node)
{
    if (!node->filters.is_copy)
        producer->filters = fold_together(arena, node->shape.channels, producer->filters, node->filters);
    producer->parameters.activation = node->parameters.activation;
    producer->output = node->output;
    graph->tensors[node->output].producer = (int)(producer - graph->nodes);
    node->output = NO_TENSOR;
}

/* An activation that keeps order may follow a pool, since the reader allows no window that holds only padding. */
void merge_elementwise(struct arena *arena, struct graph *graph)
{
    for (struct node *node = graph->nodes; node < graph->nodes + graph->node_count; node++) {
        struct node *producer = sole_producer(graph, node);

        if (!producer || (is_integer(node->type) && (node->op == OP_MAXPOOL || producer->op == OP_MAXPOOL)))
            continue;
        const enum rt_activation earlier = producer->parameters.activation;
        if (scales_channels(node) && earlier == RT_LINEAR && (node->filters.is_copy || producer->op == OP_CONV)) {
            absorb(arena, graph, producer, node);
        } else if (node->op == OP_MAXPOOL && earlier != RT_LINEAR && activation_keeps_order(producer) &&
                   shape_elements(node->shape) < shape_elements(producer->shape)) {
            node->parameters.activation = earlier;
            producer->parameters.activation = RT_LINEAR;
            graph->tensors[producer->output].layer = NO_LAYER;
        }
    }
    drop_unused_nodes(graph);
}
