#include "codegen/bang/packing.h"

#include "runtime/bang/kernel_shape.h"
#include "runtime/bang/mlu_half.h"
#include "support/integers.h"

#include <math.h>

struct matrix_filters matrix_filters_of(const struct node *node, enum matrix_form form, int channels, int depth)
{
    const struct rt_layer *layer = &node->parameters;
    const int inputs = rt_conv_inputs(layer, channels, depth), bytes = element_bytes(node->type);
    struct matrix_filters filters = {
        .tap_stride = form == MATRIX_DIRECT ? rt_padded_tap(inputs, bytes) : inputs,
        .abreast = form == MATRIX_ABREAST ? rt_pixels_abreast(channels) : 1,
    };

    filters.count = round_up(filters.abreast * channels, RT_MATRIX_LANES);
    filters.cols = layer->window_cols + (filters.abreast - 1) * layer->stride_cols;
    filters.elements = round_up_i64(filters.tap_stride * layer->window_rows * filters.cols, RT_FILTER_BYTES / bytes);
    return filters;
}

/* The runs of constants ahead of any weights. */
static int constant_runs(const struct node *node)
{
    if (node->op == OP_CONVERT || !is_integer(node->type))
        return node->op == OP_CONVERT || node->op == OP_CONV;
    return node->op == OP_MAXPOOL ? 0 : RT_INTEGER_CONSTANTS;
}

static bool takes_real_numbers(const struct node *node)
{
    return is_integer(node->type) && op_info(node->op)->mixes_levels;
}

/* The input channels whose scales such an op needs. */
static int scaled_inputs(const struct node *node, int channels)
{
    return !takes_real_numbers(node) ? 0 : node->op == OP_REORG ? channels : node->parameters.in_channels;
}

int64_t constant_bytes(const struct node *node, int channels, int64_t taps)
{
    return ((constant_runs(node) + taps) * rt_constant_stride(channels) + scaled_inputs(node, channels)) *
           (int64_t)sizeof(float);
}

static float weight_of(const struct node *node, int filter, int channel, int row, int col)
{
    return is_integer(node->type) ? (float)quantised_weight(node, filter, channel, row, col)
                                  : filter_weight(node, filter, channel, row, col);
}

static float factor_of(struct rt_rescale rescale, int shift)
{
    return ldexpf(rescale.multiplier, rescale.shift - 15 + shift);
}

/* Levels (runtime/integer.h) become steps of the stored result or, before a curved activation, real numbers. */
static float constant_of(const struct node *node, int run, int channel)
{
    if (node->op == OP_CONVERT || !is_integer(node->type))
        return node->op == OP_CONVERT ? node->quantised.factors[channel] : node->filters.bias[channel];

    const struct rt_channel *numbers = &node->quantised.channels[channel];
    const int to_steps = 8 * element_bytes(node->output_type) - 1 - RT_LEVEL_BITS;
    const bool is_curved = rt_negative_slope(node->parameters.activation) == RT_BY_TABLE;
    const int shift = is_curved ? -node->quantised.table_bits : to_steps;
    const float values[RT_INTEGER_CONSTANTS] = {
        [RT_BIAS] = ldexpf((float)numbers->bias, shift),
        [RT_SUM_FACTOR] = factor_of(numbers->sum, shift),
        [RT_SIDE_FACTOR] = factor_of(numbers->side, shift),
        [RT_RESULT_FACTOR] = factor_of(numbers->result, node->quantised.table_bits + to_steps),
    };

    if (run == RT_SUM_FACTOR && takes_real_numbers(node))
        return is_curved ? 1 : node->quantised.scales[channel] > 0 ? 1 / node->quantised.scales[channel] : 0;
    return values[run];
}

static void pack_runs(const struct node *node, struct weight_block block, int taps, float *runs)
{
    const int constants = constant_runs(node), cols = node->parameters.window_cols;

    for (int run = 0; run < constants + taps; run++, runs += rt_constant_stride(block.channels)) {
        for (int i = 0; i < rt_constant_period(block.channels); i++) {
            const int channel = block.first_channel + i % block.channels, tap = run - constants;

            runs[i] = tap < 0 ? constant_of(node, run, channel) : weight_of(node, channel, 0, tap / cols, tap % cols);
        }
    }
    for (int i = 0; i < scaled_inputs(node, block.channels); i++)
        runs[i] = node->quantised.src_scales[block.first_channel % node->parameters.in_channels + i];
}

static void store_weight(void *weights, int64_t index, enum element_type type, float weight)
{
    if (type == TYPE_F32)
        ((float *)weights)[index] = weight;
    else if (type == TYPE_F16)
        ((uint16_t *)weights)[index] = rt_to_half(weight);
    else if (type == TYPE_I16)
        ((int16_t *)weights)[index] = (int16_t)weight;
    else
        ((int8_t *)weights)[index] = (int8_t)weight;
}

static void pack_matrix(const struct node *node, enum matrix_form form, struct weight_block block, void *weights,
                        void *bias)
{
    const struct rt_layer *layer = &node->parameters;
    const struct matrix_filters filters = matrix_filters_of(node, form, block.channels, block.depth);

    pack_runs(node, block, 0, bias);
    for (int lane = 0; lane < filters.abreast * block.channels; lane++) {
        const int i = lane % block.channels, left = lane / block.channels * layer->stride_cols;
        /* One copy deals the image to the banks in equal pieces, and bank b serves filters b, b + 64, b + 128, ... */
        const int place = lane % WRAM_BANKS * (filters.count / WRAM_BANKS) + lane / WRAM_BANKS;
        const int64_t start = place * filters.elements + i / layer->group_outputs * block.depth;

        for (int row = 0; row < layer->window_rows; row++)
            for (int col = 0; col < layer->window_cols; col++)
                for (int d = 0; d < block.depth; d++)
                    store_weight(weights, start + (row * filters.cols + left + col) * filters.tap_stride + d,
                                 node->type, weight_of(node, block.first_channel + i, block.first_depth + d, row, col));
    }
}

#define PACKER(name, statement)                                                                                        \
    void name(const struct chip *chip, const struct node *node, struct weight_block block, void *weights, void *bias)  \
    {                                                                                                                  \
        (void)chip;                                                                                                    \
        (void)weights;                                                                                                 \
        statement;                                                                                                     \
    }

PACKER(bang_pack_direct, pack_matrix(node, MATRIX_DIRECT, block, weights, bias))
PACKER(bang_pack_folded, pack_matrix(node, MATRIX_FOLDED, block, weights, bias))
PACKER(bang_pack_abreast, pack_matrix(node, MATRIX_ABREAST, block, weights, bias))
PACKER(bang_pack_depthwise, pack_runs(node, block, (node->parameters.window_rows * node->parameters.window_cols), bias))
PACKER(bang_pack_constants, pack_runs(node, block, 0, bias))
