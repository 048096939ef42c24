#include "ir/graph.h"

#include "support/hash.h"
#include "support/text.h"

#include <string.h>

static const struct axis_map identity = {.block = 1, .step = 1, .window = 1};

static struct axis_map whole_axis(int outputs, int inputs)
{
    return (struct axis_map){.block = outputs, .step = inputs, .window = inputs};
}

static struct region_map same_region(const struct node *node)
{
    (void)node;
    return (struct region_map){identity, identity, identity};
}

static struct region_map window_region(const struct node *node)
{
    const struct rt_layer *layer = &node->parameters;

    return (struct region_map){
        .rows = {1, layer->stride_rows, (layer->window_rows - 1) * layer->dilation + 1, layer->pad_top, 0},
        .cols = {1, layer->stride_cols, (layer->window_cols - 1) * layer->dilation + 1, layer->pad_left, 0},
        .channels = whole_axis(layer->group_outputs, layer->group_inputs),
    };
}

static struct region_map whole_region(const struct node *node)
{
    return (struct region_map){
        .rows = whole_axis(node->shape.rows, node->src.shape.rows),
        .cols = whole_axis(node->shape.cols, node->src.shape.cols),
        .channels = whole_axis(node->shape.channels, node->src.shape.channels),
    };
}

/* Each s * s output planes are a shuffle of s * s input planes, and the input is gone through s * s times. */
static struct region_map reorg_region(const struct node *node)
{
    const int planes = node->parameters.mode * node->parameters.mode;
    struct region_map map = whole_region(node);

    map.channels = whole_axis(planes, planes);
    map.channels.period = node->src.shape.channels;
    return map;
}

static const struct op_info ops[] = {
    [OP_CONV] = {.name = "conv", .reads = window_region, .sums_channels = true},
    [OP_MAXPOOL] = {.name = "maxpool", .reads = window_region, .pads_lowest = true},
    [OP_AVGPOOL] = {.name = "avgpool", .reads = window_region},
    [OP_ADD] = {.name = "add", .reads = same_region},
    [OP_MULTIPLY] = {.name = "multiply", .reads = same_region},
    [OP_CHANNEL_MAX] = {.name = "channel_max", .reads = window_region, .mixes_levels = true},
    [OP_SHARE] = {.name = "share", .reads = window_region, .mixes_levels = true},
    [OP_RESPONSE_NORM] = {.name = "response_norm", .reads = window_region, .mixes_levels = true},
    [OP_SOFTMAX] = {.name = "softmax", .reads = whole_region, .mixes_levels = true},
    [OP_REORG] = {.name = "reorg", .reads = reorg_region, .mixes_levels = true},
    [OP_CONVERT] = {.name = "convert", .reads = same_region},
};
_Static_assert(COUNT_OF(ops) == OP_COUNT, "ops[] must reach the last op");

static const struct {
    const char *name;
    int bytes;
} elements[TYPE_COUNT] = {
    [TYPE_F32] = {"f32", 4}, [TYPE_F16] = {"f16", 2}, [TYPE_I16] = {"i16", 2}, [TYPE_I8] = {"i8", 1}};

const struct op_info *op_info(enum op op)
{
    return &ops[op];
}

int element_bytes(enum element_type type)
{
    return elements[type].bytes;
}

const char *element_name(enum element_type type)
{
    return elements[type].name;
}

bool element_from_name(const char *name, enum element_type *type)
{
    for (*type = 0; *type < TYPE_COUNT; ++*type)
        if (strcmp(name, elements[*type].name) == 0)
            return true;
    return false;
}

int64_t tensor_bytes(const struct tensor *tensor)
{
    return shape_elements(tensor->shape) * element_bytes(tensor->type);
}

const char *activation_name(enum rt_activation activation)
{
    static const char *const names[] = {
        "linear",   "relu",  "leaky", "relie", "ramp", "relu6", "hardtan", "lhtan",     "plse", "stair",
        "logistic", "loggy", "tanh",  "elu",   "selu", "swish", "mish",    "hard_mish", "gelu",
    };
    _Static_assert(COUNT_OF(names) == RT_ACTIVATION_COUNT, "names[] must reach the last activation");

    return names[activation];
}

bool axis_map_is_identity(struct axis_map map)
{
    return map.block == 1 && map.step == 1 && map.window == 1 && map.pad == 0 && map.period == 0;
}

bool view_is_whole(const struct graph *graph, const struct view *view)
{
    const struct slice *slice = view->slices;

    return view->slice_count == 1 && slice->tensor != NO_TENSOR && slice->step == 1 && slice->zoom == 1 &&
           slice->row == 0 && slice->col == 0 && shape_equal(view->shape, graph->tensors[slice->tensor].shape);
}

struct node *sole_producer(const struct graph *graph, const struct node *node)
{
    if (!view_is_whole(graph, &node->src))
        return NULL;
    const struct tensor *tensor = &graph->tensors[node->src.slices[0].tensor];
    return tensor->readers == 1 && !tensor->is_output && tensor->producer != NO_NODE ? &graph->nodes[tensor->producer]
                                                                                     : NULL;
}

bool activation_keeps_order(const struct node *node)
{
    const int activation = node->parameters.activation;

    if (is_integer(node->type))
        return rt_negative_slope(activation) != RT_BY_TABLE;
    return activation != RT_SWISH && activation != RT_MISH && activation != RT_HARD_MISH && activation != RT_GELU;
}

bool is_halving_maxpool(const struct node *node)
{
    const struct rt_layer *layer = &node->parameters;

    return node->op == OP_MAXPOOL && layer->window_rows == 2 && layer->window_cols == 2 && layer->stride_rows == 2 &&
           layer->stride_cols == 2 && layer->dilation == 1 && layer->pad_top == 0 && layer->pad_left == 0 &&
           node->src.shape.rows == 2 * node->shape.rows && node->src.shape.cols == 2 * node->shape.cols;
}

static uint64_t hash_numbers(uint64_t hash, const int *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        hash = hash_number(hash, numbers[i]);
    return hash;
}

static uint64_t hash_view(uint64_t hash, const struct graph *graph, const struct view *view)
{
    hash = hash_numbers(hash, (const int[]){view->shape.rows, view->shape.cols, view->shape.channels}, 3);
    for (const struct slice *slice = view->slices; slice < view->slices + view->slice_count; slice++) {
        const int stored = slice->tensor == NO_TENSOR ? 0 : graph->tensors[slice->tensor].shape.channels;
        const int numbers[] = {stored,      slice->channels, slice->row,   slice->col,
                               slice->step, slice->zoom,     slice->sparse};

        hash = hash_numbers(hash, numbers, COUNT_OF(numbers));
    }
    return hash;
}

uint64_t node_fingerprint(uint64_t hash, const struct graph *graph, const struct node *node)
{
    const struct rt_layer *layer = &node->parameters;
    const int numbers[] = {
        node->op,          node->type,          node->shape.rows,     node->shape.cols,   node->shape.channels,
        layer->activation, layer->window_rows,  layer->window_cols,   layer->stride_rows, layer->stride_cols,
        layer->dilation,   layer->group_inputs, layer->group_outputs, layer->pad_top,     layer->pad_left,
        layer->mode,       node->output_type};

    return hash_view(hash_view(hash_numbers(hash, numbers, COUNT_OF(numbers)), graph, &node->src), graph, &node->side);
}

static uint64_t hash_sources(uint64_t hash, const struct graph *graph, const struct view *view)
{
    for (const struct slice *slice = view->slices; slice < view->slices + view->slice_count; slice++)
        if (slice->tensor != NO_TENSOR)
            hash = hash_numbers(hash, (const int[]){graph->tensors[slice->tensor].producer, slice->first_channel}, 2);
    return hash;
}

uint64_t graph_fingerprint(const struct graph *graph)
{
    uint64_t hash = 0;

    for (const struct node *node = graph->nodes; node < graph->nodes + graph->node_count; node++)
        hash = hash_sources(hash_sources(node_fingerprint(hash, graph, node), graph, &node->src), graph, &node->side);
    return hash;
}

int64_t node_macs(const struct node *node)
{
    const struct rt_layer *layer = &node->parameters;

    if (!ops[node->op].sums_channels)
        return 0;
    return shape_elements(node->shape) * layer->window_rows * layer->window_cols * layer->group_inputs;
}

const char *node_summary(struct arena *arena, const struct node *node)
{
    const struct rt_layer *layer = &node->parameters;
    const bool sums = ops[node->op].sums_channels;
    const int groups = node->shape.channels / layer->group_outputs;
    struct text text = {.arena = arena};

    text_puts(&text, sums && groups > 1 && layer->group_inputs == 1 ? "depthwise" : ops[node->op].name);
    if (sums || layer->window_rows * layer->window_cols > 1)
        text_printf(&text, " %dx%d", layer->window_cols, layer->window_rows);
    if (layer->stride_cols > 1)
        text_printf(&text, "/%d", layer->stride_cols);
    if (sums)
        text_printf(&text, " %d -> %d", layer->in_channels, node->shape.channels);
    if (sums && groups > 1 && layer->group_inputs > 1)
        text_printf(&text, " in %d groups", groups);
    if (layer->activation != RT_LINEAR)
        text_printf(&text, " %s", activation_name(layer->activation));
    return text.data;
}
