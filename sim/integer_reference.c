#include "sim/integer_reference.h"

#include "ir/values.h"
#include "support/integers.h"

#include <math.h>

struct step {
    struct arena *scratch;
    const struct node *node;
    const float *src, *side;
    float *out;
    int count, channels; /* of the output */
};

static void finish(const struct step *step, int index, const struct rt_channel *channel, int32_t rescaled)
{
    const struct node *node = step->node;

    step->out[index] = (float)rt_finish(rescaled, channel, node->parameters.activation, node->quantised.table,
                                        node->output_type == TYPE_I8 ? 8 : 16);
}

static void finish_sum(const struct step *step, int index, int64_t sum)
{
    const struct rt_channel *channel = &step->node->quantised.channels[index % step->channels];

    finish(step, index, channel, rt_rescaled(sum, channel->sum));
}

static int32_t level_at(const struct step *step, int index)
{
    return rt_rescaled((int64_t)step->src[index], step->node->quantised.inputs[index % step->node->src.shape.channels]);
}

static void convolve(const struct step *step)
{
    const double *sums = convolution_sums(step->scratch, step->node, step->src, true);

    for (int i = 0; i < step->count; i++)
        finish_sum(step, i, (int64_t)sums[i]);
}

static void pool(const struct step *step)
{
    const struct rt_layer *layer = &step->node->parameters;

    for (int i = 0; i < step->count; i++) {
        const int pixel = i / step->channels, c = i % step->channels;
        const int top = pixel / step->node->shape.cols * layer->stride_rows - layer->pad_top;
        const int left = pixel % step->node->shape.cols * layer->stride_cols - layer->pad_left;
        int64_t sum = 0, largest = INT64_MIN;
        int inside = 0;

        for (int row = max_int(top, 0); row < min_int(top + layer->window_rows, layer->in_rows); row++) {
            for (int col = max_int(left, 0); col < min_int(left + layer->window_cols, layer->in_cols);
                 col++, inside++) {
                const int64_t value = (int64_t)step->src[(row * layer->in_cols + col) * step->channels + c];

                sum += value;
                largest = max_i64(largest, value);
            }
        }
        if (step->node->op == OP_MAXPOOL)
            step->out[i] = (float)largest;
        else
            finish_sum(step, i, rt_whole_window(sum, max_int(inside, 1), layer->window_rows * layer->window_cols));
    }
}

static void add(const struct step *step)
{
    for (int i = 0; i < step->count; i++) {
        const struct rt_channel *channel = &step->node->quantised.channels[i % step->channels];

        finish(step, i, channel,
               rt_rescaled((int64_t)step->src[i], channel->sum) + rt_rescaled((int64_t)step->side[i], channel->side));
    }
}

static void multiply(const struct step *step)
{
    const struct shape side = step->node->side.shape;

    for (int i = 0; i < step->count; i++) {
        const int pixel = i / step->channels % (side.rows * side.cols);

        finish_sum(step, i, (int64_t)step->src[i] * (int64_t)step->side[pixel * side.channels + i % side.channels]);
    }
}

static void channel_max(const struct step *step)
{
    const int inputs = step->node->src.shape.channels;

    for (int i = 0; i < step->count; i++) {
        int64_t largest = INT64_MIN;

        for (int c = i % step->channels; c < inputs; c += step->channels)
            largest = max_i64(largest, level_at(step, i / step->channels * inputs + c));
        finish_sum(step, i, largest);
    }
}

/* Where element `index` of Darknet's order is stored. */
static int stored_index(struct shape shape, int index)
{
    return index % (shape.rows * shape.cols) * shape.channels + index / (shape.rows * shape.cols);
}

/* A share's runs are pixels; a softmax's are runs of Darknet's order. */
static void share(const struct step *step)
{
    const struct node *node = step->node;
    const bool is_softmax = node->op == OP_SOFTMAX;
    const int sharing = is_softmax ? RT_SHARE_EXP_FROM_MAX : node->parameters.mode;
    const int length = is_softmax ? step->count / node->parameters.mode : step->channels;
    int *places = ARENA_NEW(step->scratch, int, length);

    for (int first = 0; first < step->count; first += length) {
        int32_t top = sharing == RT_SHARE_EXP ? 0 : INT32_MIN;

        for (int i = 0; i < length; i++) {
            places[i] = is_softmax ? stored_index(node->shape, first + i) : first + i;
            top = max_int(top, level_at(step, places[i]));
        }
        int64_t total = rt_share_floor(sharing, &node->quantised.mixing, top);
        for (int i = 0; i < length; i++)
            total += rt_share_term(sharing, level_at(step, places[i]), top);
        for (int i = 0; i < length; i++)
            finish_sum(step, places[i],
                       rt_share_of(rt_share_term(sharing, level_at(step, places[i]), top), rt_log2(total)));
    }
}

static void response_norm(const struct step *step)
{
    const int size = step->node->parameters.mode;

    for (int i = 0; i < step->count; i++) {
        const int c = i % step->channels, pixel = i - c;
        const int64_t lost = level_at(step, pixel + size / 2); /* Darknet never adds this square, yet takes it away */
        int64_t squares = -lost * lost;

        for (int near = max_int(c - (size - 1) / 2, 0); near <= min_int(c + size / 2, step->channels - 1); near++)
            squares += (int64_t)level_at(step, pixel + near) * level_at(step, pixel + near);
        finish_sum(step, i, rt_response((int32_t)step->src[i], squares, &step->node->quantised.mixing));
    }
}

/* Space to depth in Darknet's order, with the input's memory taken to have another shape. */
static void reorg(const struct step *step)
{
    const struct shape in = step->node->src.shape;
    const int s = step->node->parameters.mode, rows = in.rows * s, cols = in.cols * s;
    int next = 0;

    for (int corner = 0; corner < s * s; corner++)
        for (int c = 0; c < in.channels / (s * s); c++)
            for (int row = corner / s; row < rows; row += s)
                for (int col = corner % s; col < cols; col += s)
                    finish_sum(step, stored_index(step->node->shape, next++),
                               level_at(step, stored_index(in, (c * rows + row) * cols + col)));
}

static void convert(const struct step *step)
{
    const enum element_type type = step->node->output_type;
    const float largest = type == TYPE_I8 ? INT8_MAX : INT16_MAX;

    for (int i = 0; i < step->count; i++) {
        const float value = step->src[i] * step->node->quantised.factors[i % step->channels];

        step->out[i] = type == TYPE_F32 ? value : (float)lrintf(fminf(fmaxf(value, -largest - 1), largest));
    }
}

static void (*const functions[])(const struct step *) = {
    [OP_CONV] = convolve,     [OP_MAXPOOL] = pool,
    [OP_AVGPOOL] = pool,      [OP_ADD] = add,
    [OP_MULTIPLY] = multiply, [OP_CHANNEL_MAX] = channel_max,
    [OP_SHARE] = share,       [OP_RESPONSE_NORM] = response_norm,
    [OP_SOFTMAX] = share,     [OP_REORG] = reorg,
    [OP_CONVERT] = convert,
};
_Static_assert(COUNT_OF(functions) == OP_COUNT, "functions[] must reach the last op");

void integer_reference_continue(struct arena *arena, const struct graph *graph, const float **tensors, int end_node)
{
    for (const struct node *node = graph->nodes; node < graph->nodes + end_node; node++) {
        if (tensors[node->output])
            continue;
        const int count = (int)shape_elements(node->shape);
        struct arena scratch = {0};
        const struct step step = {&scratch,
                                  node,
                                  view_values(&scratch, graph, &node->src, tensors),
                                  view_values(&scratch, graph, &node->side, tensors),
                                  ARENA_NEW(arena, float, count),
                                  count,
                                  node->shape.channels};

        functions[node->op](&step);
        tensors[node->output] = step.out;
        arena_free(&scratch);
    }
}

const float **integer_reference_run(struct arena *arena, const struct graph *graph, const float *input)
{
    const float **tensors = ARENA_NEW(arena, const float *, graph->tensor_count);

    tensors[INPUT_TENSOR] = input;
    integer_reference_continue(arena, graph, tensors, graph->node_count);
    return tensors;
}

const float *real_values(struct arena *arena, const struct tensor *tensor, const float *stored)
{
    if (!tensor->scales)
        return stored;
    const int count = (int)shape_elements(tensor->shape), channels = tensor->shape.channels;
    float *values = ARENA_NEW(arena, float, count);

    for (int i = 0; i < count; i += channels)
        for (int c = 0; c < channels; c++)
            values[i + c] = stored[i + c] * tensor->scales[c];
    return values;
}
