#include "codegen/bang/needs.h"

#include "codegen/bang/packing.h"
#include "runtime/bang/kernel_shape.h"
#include "support/integers.h"

enum {
    CALL_CYCLES = 330,    /* scalar work that the streams do not hide */
    FINISH_CYCLES = 220,  /* more of it, between the short passes that finish a matrix's sums */
    BUILT_IN_CYCLES = 28, /* besides its elements */
    VECTOR_BYTES = 128    /* that the vector unit, or a copy within NRAM, handles in a cycle */
};

/* The passes of each activation in runtime/bang/kernel_activation.h; an exponential or a reciprocal counts as four. */
static const int activation_passes[RT_ACTIVATION_COUNT] = {
    [RT_RELU] = 1,  [RT_LEAKY] = 2, [RT_RELIE] = 2,  [RT_RAMP] = 6,  [RT_RELU6] = 2,     [RT_HARDTAN] = 2,
    [RT_LHTAN] = 6, [RT_PLSE] = 7,  [RT_STAIR] = 7,  [RT_ELU] = 30,  [RT_LOGISTIC] = 11, [RT_LOGGY] = 39,
    [RT_TANH] = 39, [RT_SELU] = 31, [RT_SWISH] = 12, [RT_MISH] = 15, [RT_HARD_MISH] = 5, [RT_GELU] = 16,
};

/* The sizes of one call. Cycles are estimated for a tile without gaps, and scratch for one with them. */
struct call {
    const struct node *node;
    const struct rt_layer *layer;
    int64_t element; /* bytes of an operand */
    int64_t pixels, outputs, source_pixels, taps;
};

static struct call call_of(const struct node *node, struct tile_shape tile)
{
    const struct rt_layer *layer = &node->parameters;
    const int64_t pixels = (int64_t)tile.rows * tile.cols;

    return (struct call){node,
                         layer,
                         element_bytes(node->type),
                         pixels,
                         pixels * tile.channels,
                         (int64_t)rt_source_rows(layer, tile.rows) * rt_source_cols(layer, tile.cols),
                         (int64_t)layer->window_rows * layer->window_cols};
}

static bool widens(const struct call *call)
{
    return call->node->type != TYPE_F32;
}

static int64_t piece(int64_t count, int64_t element)
{
    return round_up_i64(count * element, RT_SCRATCH_ALIGNMENT);
}

static int64_t floats(int64_t count)
{
    return piece(count, sizeof(float));
}

static int64_t pass_cycles(int64_t count, int64_t element)
{
    return BUILT_IN_CYCLES + divide_up_i64(count * element, VECTOR_BYTES);
}

static int64_t float_cycles(int64_t passes, int64_t count)
{
    return passes * pass_cycles(count, sizeof(float));
}

static int64_t gather_cycles(int64_t runs, int64_t run_bytes)
{
    return BUILT_IN_CYCLES + runs * divide_up_i64(run_bytes, VECTOR_BYTES);
}

/* Of rt_floats. */
static int64_t widening_bytes(const struct call *call, int64_t count)
{
    return floats(count) + (widens(call) ? piece(count, call->element) : 0);
}

/* Of rt_finish_floats, beyond the results themselves. */
static int64_t finishing_bytes(const struct call *call, int64_t count)
{
    return call->layer->activation == RT_LINEAR ? 0 : floats(RT_ACTIVATION_SPARES * min_i64(count, RT_ACTIVATION_RUN));
}

static int64_t finishing_cycles(const struct call *call, int64_t count)
{
    /* Narrowing, with the check of its range or the clamp before it. */
    static const int narrowing_passes[TYPE_COUNT] = {[TYPE_F16] = 2, [TYPE_I16] = 3, [TYPE_I8] = 3};
    const enum element_type type = call->node->output_type;
    const int slope = is_integer(type) ? rt_negative_slope(call->layer->activation) : 1;
    const int64_t passes = slope == 0 ? 0 : activation_passes[call->layer->activation] + (slope == RT_BY_TABLE);

    if (type == TYPE_I8 && slope != RT_BY_TABLE) /* as halves */
        return float_cycles(1, count) + (passes + narrowing_passes[type]) * pass_cycles(count, sizeof(int16_t));
    return float_cycles(passes + narrowing_passes[type], count) +
           passes * ((count - 1) / RT_ACTIVATION_RUN) * BUILT_IN_CYCLES;
}

/* Laying out the image that the matrix unit reads, in `sets` of pixels. */
static int64_t image_cycles(const struct call *call, enum matrix_form form, const struct matrix_filters *filters,
                            int inputs, int64_t sets)
{
    const int run = call->layer->dilation == 1 ? filters->cols : 1;

    if (form == MATRIX_DIRECT)
        return filters->tap_stride == inputs ? 0
                                             : pass_cycles(call->source_pixels * filters->tap_stride, call->element) +
                                                   gather_cycles(call->source_pixels, inputs * call->element);
    if (call->taps == 1 && call->source_pixels == call->pixels && form == MATRIX_FOLDED)
        return 0;
    return (int64_t)call->layer->window_rows * (filters->cols / run) *
           gather_cycles(sets, call->element * run * inputs);
}

static struct kernel_needs matrix_needs(const struct chip *chip, const struct node *node, struct tile_shape tile,
                                        enum matrix_form form)
{
    static const char *const rates[TYPE_COUNT] = {[TYPE_F32] = "matrix_f32_macs",
                                                  [TYPE_F16] = "matrix_f16_macs",
                                                  [TYPE_I16] = "matrix_i16_macs",
                                                  [TYPE_I8] = "matrix_i8_macs"};
    const struct call call = call_of(node, tile);
    const struct matrix_filters filters = matrix_filters_of(node, form, tile.channels, tile.depth);
    const int64_t sets = (int64_t)tile.rows * divide_up(tile.cols, filters.abreast);
    const int64_t sums = sets * filters.abreast * tile.channels, weights = filters.count * filters.elements;
    const int64_t image = filters.tap_stride *
                          (form == MATRIX_DIRECT ? call.source_pixels : sets * call.layer->window_rows * filters.cols);
    int64_t ending = FINISH_CYCLES + float_cycles(1, sums) + finishing_cycles(&call, sums);

    if (sums > call.outputs)
        ending += pass_cycles(image, call.element) + pass_cycles(call.outputs, call.element);
    return (struct kernel_needs){
        .cycles = CALL_CYCLES + sets * weights / chip_figure(chip, rates[node->type]) +
                  image_cycles(&call, form, &filters, rt_conv_inputs(call.layer, tile.channels, tile.depth), sets) +
                  ending * tile.depth / call.layer->group_inputs,
        .weight_bytes = weights * call.element,
        .bias_bytes = constant_bytes(node, tile.channels, 0),
        .scratch_bytes = floats(sums) + max_i64(piece(image, call.element), finishing_bytes(&call, sums)),
        .finish_cycles = ending,
    };
}

struct kernel_needs bang_direct_needs(const struct chip *chip, const struct node *node, struct tile_shape tile)
{
    return matrix_needs(chip, node, tile, MATRIX_DIRECT);
}

struct kernel_needs bang_folded_needs(const struct chip *chip, const struct node *node, struct tile_shape tile)
{
    return matrix_needs(chip, node, tile, MATRIX_FOLDED);
}

struct kernel_needs bang_abreast_needs(const struct chip *chip, const struct node *node, struct tile_shape tile)
{
    return matrix_needs(chip, node, tile, MATRIX_ABREAST);
}

struct kernel_needs bang_window_needs(const struct chip *chip, const struct node *node, struct tile_shape tile)
{
    const struct call call = call_of(node, tile);
    const bool slides_by_one = call.layer->stride_rows == 1 && call.layer->stride_cols == 1;
    const bool weighted = node->op == OP_CONV;
    const int64_t pitch = slides_by_one ? rt_source_cols(call.layer, tile.cols) : tile.cols;
    const int64_t count = ((tile.rows - 1) * pitch + tile.cols) * tile.channels;
    const int64_t source = call.source_pixels * tile.channels;
    const int64_t working = max_i64(widening_bytes(&call, source), floats(source) + floats(count));
    const int64_t moves = slides_by_one
                              ? (pitch > tile.cols) * gather_cycles(tile.rows, call.element * tile.cols * tile.channels)
                              : call.taps * gather_cycles(call.pixels, tile.channels * (int64_t)sizeof(float));

    (void)chip;
    return (struct kernel_needs){
        .cycles = CALL_CYCLES + float_cycles(widens(&call), source) + float_cycles(call.taps * (1 + weighted), count) +
                  weighted * call.taps * BUILT_IN_CYCLES + moves + finishing_cycles(&call, count),
        .bias_bytes = constant_bytes(node, tile.channels, weighted * call.taps),
        .scratch_bytes = floats(count) + max_i64(working, finishing_bytes(&call, count)),
    };
}

/* A kernel that spends `cycles` and `working` bytes on floats or halves of the result's own type. */
static struct kernel_needs element_needs(const struct call *call, int64_t cycles, int64_t working)
{
    if (call->layer->activation != RT_LINEAR) {
        cycles += float_cycles(widens(call), call->outputs) + finishing_cycles(call, call->outputs);
        working = max_i64(working, floats(call->outputs) + finishing_bytes(call, call->outputs));
    }
    return (struct kernel_needs){.cycles = CALL_CYCLES + cycles,
                                 .scratch_bytes = piece(call->outputs, call->element) + working};
}

struct kernel_needs bang_maxpool_needs(const struct chip *chip, const struct node *node, struct tile_shape tile)
{
    const struct call call = call_of(node, tile);
    const int64_t source = call.source_pixels * tile.channels;

    (void)chip;
    if (!is_integer(node->type))
        return element_needs(&call, gather_cycles(call.pixels * call.taps, tile.channels * call.element),
                             piece(source, call.element));
    const int64_t exact = 2 * call.element;

    return (struct kernel_needs){
        .cycles = CALL_CYCLES + pass_cycles(source, exact) + pass_cycles(call.outputs, exact) +
                  gather_cycles(call.pixels * call.taps, tile.channels * exact),
        .scratch_bytes = piece(call.outputs, exact) + piece(source, exact) + piece(source, call.element),
    };
}

struct kernel_needs bang_pair_needs(const struct chip *chip, const struct node *node, struct tile_shape tile)
{
    const struct call call = call_of(node, tile);
    const bool transposes = call.layer->mode == 1;
    const int64_t factors = transposes ? floats(call.pixels) : 0;

    (void)chip;
    if (!is_integer(node->type))
        return element_needs(&call, (1 + 4 * transposes + 2 * widens(&call)) * pass_cycles(call.outputs, call.element),
                             2 * piece(call.outputs, call.element) + factors);
    return (struct kernel_needs){
        .cycles = CALL_CYCLES + float_cycles(node->op == OP_ADD ? 6 : 3 + 5 * transposes, call.outputs) +
                  finishing_cycles(&call, call.outputs),
        .bias_bytes = constant_bytes(node, tile.channels, 0),
        .scratch_bytes = floats(call.outputs) +
                         max_i64(widening_bytes(&call, call.outputs) + factors, finishing_bytes(&call, call.outputs)),
    };
}

struct kernel_needs bang_convert_needs(const struct chip *chip, const struct node *node, struct tile_shape tile)
{
    const struct call call = call_of(node, tile);

    (void)chip;
    return (struct kernel_needs){
        .cycles = CALL_CYCLES + float_cycles(1 + widens(&call), call.outputs) + finishing_cycles(&call, call.outputs),
        .bias_bytes = constant_bytes(node, tile.channels, 0),
        .scratch_bytes = floats(call.outputs) + widening_bytes(&call, call.outputs),
    };
}

struct kernel_needs bang_planes_needs(const struct chip *chip, const struct node *node, struct tile_shape tile)
{
    static const int passes[OP_COUNT] = {
        [OP_CHANNEL_MAX] = 6, [OP_SHARE] = 16, [OP_RESPONSE_NORM] = 26, [OP_SOFTMAX] = 40, [OP_REORG] = 12};
    const struct call call = call_of(node, tile);
    const int64_t inputs = node->op == OP_REORG ? call.outputs * call.layer->mode * call.layer->mode
                                                : call.pixels * call.layer->in_channels;
    const int64_t count = max_i64(inputs, call.outputs);

    (void)chip;
    return (struct kernel_needs){
        .cycles = CALL_CYCLES + float_cycles(passes[node->op], count) + finishing_cycles(&call, call.outputs),
        .bias_bytes = constant_bytes(node, tile.channels, 0),
        .scratch_bytes = 3 * floats(count) + finishing_bytes(&call, call.outputs),
    };
}
