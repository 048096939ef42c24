/* The dataflow graph that is compiled: a few ops over views of tensors.
 *
 * Routes, upsampling, crops and space-to-depth move no data of their own. They are views, which the copies that bring
 * a tile to a core gather as they go. Batch norm is folded, and activations belong to the op before them. */
#ifndef IR_GRAPH_H
#define IR_GRAPH_H

#include "ir/shape.h"
#include "runtime/integer_maths.h"
#include "support/diag.h"

enum { NO_TENSOR = -1, NO_LAYER = -1, NO_NODE = -1, INPUT_TENSOR = 0 };

enum element_type { TYPE_F32, TYPE_F16, TYPE_I16, TYPE_I8, TYPE_COUNT };

/* Stored rows, then columns, then channels, with no gaps. */
struct tensor {
    struct shape shape;
    enum element_type type;
    int layer;       /* the Darknet layer whose output this equals, or NO_LAYER */
    int producer;    /* NO_NODE for the input */
    int last_reader; /* NO_NODE if there is none */
    int readers;     /* operands that read it */
    bool is_output;
    const float *scales; /* once integers are quantised, what one step of each channel stands for; otherwise NULL */
};

/* A run of channels. Pixel (r, c) of the view is pixel (row + r * step / zoom, col + c * step / zoom) of the tensor;
 * step or zoom is 1. */
struct slice {
    int tensor; /* NO_TENSOR reads as zeros */
    int first_channel, channels;
    int row, col, step, zoom;
    bool sparse; /* only pixels whose row and column are multiples of zoom are read; the rest are zeros */
};

/* Slices joined along the channels. */
struct view {
    struct shape shape;
    struct slice *slices;
    int slice_count;
};

enum op {
    OP_CONV, /* dense, grouped or depthwise; a per-channel scale and shift is a depthwise 1x1 */
    OP_MAXPOOL,
    OP_AVGPOOL,       /* the mean of the window's cells that lie inside the image */
    OP_ADD,           /* src + side */
    OP_MULTIPLY,      /* src * side; the side may be one pixel, or one channel (mode 1) */
    OP_CHANNEL_MAX,   /* output channel g is the largest of channels g, g + group_outputs, ... */
    OP_SHARE,         /* mode is an enum rt_sharing */
    OP_RESPONSE_NORM, /* mode is the size; constants are alpha, beta, kappa */
    OP_SOFTMAX,       /* over `mode` equal runs of the tensor in Darknet's order; constants[0] is the temperature */
    OP_REORG,         /* YOLOv2's shuffle, by stride `mode` */
    OP_CONVERT,       /* between floats and integers: times its channel's factor, then to the nearest even, saturated */
    OP_COUNT
};

/* A convolution's weights, folded as they are read so that no second copy of a model is made. */
struct filters {
    const float *kernel;   /* [filter][input channel of its group][row][column]; NULL when only planning */
    int64_t filter_stride; /* 0 when all filters are the same */
    const float *scale, *bias;
    bool is_copy; /* every filter is the number 1, whatever weights are loaded */
};

/* The numbers of an op on integers (runtime/integer.h). All are NULL when only planning, and where it has no use for
 * them. A maxpool has none: it keeps its input's type and scales, and has no activation. */
struct quantised {
    const int16_t *kernel; /* ordered as the float kernel is, with every filter there; within 127 of zero for TYPE_I8 */
    const struct rt_channel *channels;
    const int32_t *table; /* RT_TABLE_SEGMENTS + 1 values, if the activation is RT_BY_TABLE */
    const float *factors; /* OP_CONVERT's */
    /* If the op mixes levels (runtime/integer_maths.h): from each input channel to a level, and its constants. */
    const struct rt_rescale *inputs;
    struct rt_mixing mixing;
    const float *src_scales, *scales; /* of its main operand's channels and its output's, for kernels that use floats */
    int table_bits;                   /* of fraction, in the levels that the table takes and in its values */
};

struct node {
    enum op op;
    const char *name; /* unique, and fit for C: "conv4", "avgpool12_2" */
    int layer;        /* the Darknet layer that it comes from */
    struct location where;
    struct view src, side; /* side.slice_count is 0 where there is none */
    int output;
    struct shape shape;     /* of the output */
    enum element_type type; /* of its operands */
    enum element_type output_type;
    struct rt_layer parameters;
    struct filters filters;
    struct quantised quantised;
};

/* What the caller reads back: the input of a head or a softmax, or the output of a softmax or the last layer. */
struct graph_output {
    int tensor;
    int layer;                  /* whose output it is */
    const struct rt_head *head; /* the head that it enters, or NULL */
    int head_layer;
    bool is_result; /* the network's own answer, not only the way into it */
};

struct graph {
    struct tensor *tensors;
    struct node *nodes; /* producers first */
    struct graph_output *outputs;
    int tensor_count, node_count, output_count;
};

/* Which inputs a run of outputs needs along one axis. Outputs come in blocks; block b reads `window` inputs from
 * b * step - pad. This one description gives halos, copy rectangles, channel ranges and depth-first stripes. */
struct axis_map {
    int block, step, window, pad;
    int period; /* if not 0, output i reads what output i % period does */
};

struct region_map {
    struct axis_map rows, cols, channels;
};

struct op_info {
    const char *name;
    struct region_map (*reads)(const struct node *node);
    bool sums_channels; /* its sum over input channels may be taken in parts */
    bool pads_lowest;   /* padding is the lowest finite number, not zero */
    bool mixes_levels;  /* it mixes channels with no weights to take up their scales */
};

const struct op_info *op_info(enum op op);
int element_bytes(enum element_type type);
const char *element_name(enum element_type type);
/* False if no type has this name. */
bool element_from_name(const char *name, enum element_type *type);
int64_t tensor_bytes(const struct tensor *tensor);
const char *activation_name(enum rt_activation activation);

/* The most inputs that `count` outputs read, when they start on a block or lie within one. */
static inline int axis_map_span(struct axis_map map, int count)
{
    return (map.block == 1 ? count - 1 : (count - 1) / map.block) * map.step + map.window;
}

bool axis_map_is_identity(struct axis_map map);

/* True if the view is all of one tensor, as it is stored. */
bool view_is_whole(const struct graph *graph, const struct view *view);
/* The op whose whole output is `node`'s main operand and is read by nothing else, or NULL. */
struct node *sole_producer(const struct graph *graph, const struct node *node);
/* Whether its activation never falls, so that a maxpool may go before it. A table's rounding might. */
bool activation_keeps_order(const struct node *node);
/* A 2x2 maxpool whose windows tile its input, with no padding. */
bool is_halving_maxpool(const struct node *node);
/* `hash`, with the op and the shapes that it reads and writes mixed in: ops that tile alike hash alike. */
uint64_t node_fingerprint(uint64_t hash, const struct graph *graph, const struct node *node);
/* A hash of the ops and how they connect, and not of the weights. */
uint64_t graph_fingerprint(const struct graph *graph);
int64_t node_macs(const struct node *node);
/* "conv 3x3/2 32 -> 64 leaky" */
const char *node_summary(struct arena *arena, const struct node *node);

/* `channel` counts within the filter's group. */
static inline float filter_weight(const struct node *node, int filter, int channel, int row, int col)
{
    const struct rt_layer *layer = &node->parameters;
    const int64_t tap = ((int64_t)channel * layer->window_rows + row) * layer->window_cols + col;

    return node->filters.kernel[filter * node->filters.filter_stride + tap] * node->filters.scale[filter];
}

static inline int quantised_weight(const struct node *node, int filter, int channel, int row, int col)
{
    const struct rt_layer *layer = &node->parameters;
    const int64_t plane = (int64_t)filter * layer->group_inputs + channel;

    return node->quantised.kernel[(plane * layer->window_rows + row) * layer->window_cols + col];
}

static inline bool is_integer(enum element_type type)
{
    return type == TYPE_I16 || type == TYPE_I8;
}

#endif
