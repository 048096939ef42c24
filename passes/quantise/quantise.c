#include "passes/quantise/quantise.h"

#include "ir/values.h"
#include "passes/quantise/scales.h"
#include "passes/quantise/table.h"
#include "support/integers.h"

#include <limits.h>
#include <math.h>

enum { MULTIPLIER_BITS = 15, LEAST_SHIFT = -47, MOST_SHIFT = 26 };

static const double share_floor = 1e-4; /* Darknet's */

/* An op's operands, and what a level of each of its output channels stands for before the activation. */
struct operands {
    struct arena *arena;
    const float *src_scales, *side_scales, *src_means;
    const double *units;
};

/* `rounding` is nearbyint or ceil. */
static struct rt_rescale rescale_by(double ratio, double (*rounding)(double))
{
    int shift;

    frexp(ratio, &shift);
    shift = rt_saturate(shift, LEAST_SHIFT, MOST_SHIFT);
    const double multiplier = rounding(ldexp(ratio, MULTIPLIER_BITS - shift));
    if (multiplier > INT16_MAX && shift < MOST_SHIFT)
        return (struct rt_rescale){1 << (MULTIPLIER_BITS - 1), (int16_t)(shift + 1)};
    return (struct rt_rescale){(int16_t)fmin(multiplier, INT16_MAX), (int16_t)shift};
}

static int32_t nearest_within(double value, int32_t limit)
{
    return (int32_t)lrint(value < -limit ? -limit : value > limit ? limit : value);
}

/* ---- Convolutions ---- */

/* The sum of the `length` largest magnitudes, which it moves to the front by Hoare's selection. */
static double largest_sum(double *magnitudes, int count, int length)
{
    double sum = 0;

    for (int low = 0, high = count - 1; length < count && low < high;) {
        const double pivot = magnitudes[low + (high - low) / 2];
        int i = low, j = high;

        while (i <= j) {
            while (magnitudes[i] > pivot)
                i++;
            while (magnitudes[j] < pivot)
                j--;
            if (i <= j) {
                const double kept = magnitudes[i];

                magnitudes[i++] = magnitudes[j];
                magnitudes[j--] = kept;
            }
        }
        high = length <= j ? j : length < i ? low : high;
        low = length >= i ? i : low;
    }
    for (int i = 0; i < min_int(count, length); i++)
        sum += magnitudes[i];
    return sum;
}

static int run_length(enum element_type type)
{
    return type == TYPE_I8 ? RT_RUN_I8 : RT_RUN_I16;
}

/* A filter's weights per step of their inputs. Returns the largest magnitude. */
static double fold_scales(const struct node *node, int filter, const float *scales, double *weights)
{
    const struct rt_layer *layer = &node->parameters;
    const int taps = layer->window_rows * layer->window_cols;
    double largest = 0;

    scales += filter / layer->group_outputs * layer->group_inputs;
    for (int c = 0; c < layer->group_inputs; c++) {
        for (int tap = 0; tap < taps; tap++, weights++) {
            *weights = (double)filter_weight(node, filter, c, 0, tap) * scales[c];
            largest = fabs(*weights) > largest ? fabs(*weights) : largest;
        }
    }
    return largest;
}

/* The finest step at which the weights fit their type, and any run of their products 32 bits. */
static double least_step(enum element_type type, const double *weights, double largest, double *magnitudes, int terms)
{
    const int rounding_room = RT_RUN_I16 / 2 + 1;
    const int most_run = INT32_MAX / (INT16_MAX + 1) - rounding_room;

    _Static_assert((int64_t)RT_RUN_I8 * INT8_MAX * (INT8_MAX + 1) <= INT32_MAX, "any run of i8 fits");
    if (type == TYPE_I8)
        return largest / INT8_MAX;
    for (int i = 0; i < terms; i++)
        magnitudes[i] = fabs(weights[i]);
    return fmax(largest / INT16_MAX, largest_sum(magnitudes, terms, RT_RUN_I16) / most_run);
}

/* Returns the most that a run of its products can reach. */
static int64_t quantise_filters(struct node *node, const struct operands *operands, struct rt_channel *channels)
{
    const struct rt_layer *layer = &node->parameters;
    const int taps = layer->window_rows * layer->window_cols, terms = taps * layer->group_inputs;
    int16_t *kernel = ARENA_NEW(operands->arena, int16_t, (size_t)terms * node->shape.channels);
    struct arena scratch = {0};
    double *weights = ARENA_NEW(&scratch, double, terms), *magnitudes = ARENA_NEW(&scratch, double, terms);
    double worst_run = 0;

    node->quantised.kernel = kernel;
    for (int filter = 0; filter < node->shape.channels; filter++, kernel += terms) {
        const int first_input = filter / layer->group_outputs * layer->group_inputs;
        const double largest = fold_scales(node, filter, operands->src_scales, weights), unit = operands->units[filter];
        /* The step is made to suit the multiplier, which then has no error of its own. */
        const struct rt_rescale sum =
            rescale_by(least_step(node->type, weights, largest, magnitudes, terms) / unit, ceil);
        const double step = ldexp(sum.multiplier, sum.shift - MULTIPLIER_BITS) * unit,
                     per_step = step > 0 ? 1 / step : 0;
        double bias = node->filters.bias[filter];

        for (int c = first_input, i = 0; i < terms; c++) {
            double error = 0;

            for (const int end = i + taps; i < end; i++) {
                kernel[i] = (int16_t)nearest_within(weights[i] * per_step, largest_stored(node->type));
                magnitudes[i] = fabs((double)kernel[i]);
                error += kernel[i] * step - weights[i];
            }
            if (operands->src_scales[c] > 0) /* the bias takes back what rounding adds on average */
                bias -= error * operands->src_means[c] / operands->src_scales[c];
        }
        channels[filter].sum = sum;
        channels[filter].bias = nearest_within(bias / unit, RT_LEVEL_LIMIT);
        worst_run = fmax(worst_run, largest_sum(magnitudes, terms, run_length(node->type)));
    }
    arena_free(&scratch);
    return (int64_t)worst_run * (largest_stored(node->type) + 1);
}

double narrow_noise(const struct node *node, const float *input_scales, const float *input_variances,
                    const float *slopes)
{
    const struct rt_layer *layer = &node->parameters;
    const int taps = layer->window_rows * layer->window_cols, terms = taps * layer->group_inputs;
    const double rounding_variance = 1.0 / 12;
    struct arena scratch = {0};
    double *weights = ARENA_NEW(&scratch, double, terms), noise = 0;

    for (int filter = 0; filter < node->shape.channels; filter++) {
        const int first = filter / layer->group_outputs * layer->group_inputs;
        const double step = fold_scales(node, filter, input_scales, weights) / INT8_MAX;

        for (int i = 0; i < terms; i++)
            noise += slopes[filter] * weights[i] * weights[i];
        for (int c = first; c < first + layer->group_inputs; c++)
            noise +=
                slopes[filter] * taps * step * step * input_variances[c] / ((double)input_scales[c] * input_scales[c]);
    }
    arena_free(&scratch);
    return noise * rounding_variance;
}

/* ---- Ops that mix levels ---- */

/* What a level of the input stands for. Fills what the op needs besides. */
static double choose_mixing(struct node *node, double highest)
{
    const struct rt_layer *layer = &node->parameters;
    const double unit = ldexp(highest, -RT_LEVEL_BITS), log_unit = ldexp(M_LN2, -RT_LOG_BITS);
    struct rt_mixing *mixing = &node->quantised.mixing;

    if (node->op == OP_SOFTMAX)
        return log_unit * layer->constants[0];
    if (node->op == OP_SHARE && layer->mode != RT_SHARE_RELU) {
        mixing->floor = llrint(ldexp(share_floor, RT_POWER_BITS));
        return log_unit;
    }
    if (node->op == OP_SHARE)
        mixing->floor = llrint(share_floor / unit);
    if (node->op != OP_RESPONSE_NORM)
        return unit;

    /* The divisor is alpha * (kappa / alpha + squares), and the first term must fit too. */
    const double alpha = layer->constants[0] != 0 ? layer->constants[0] : RT_LEAST_POSITIVE;
    const double least = layer->constants[2] / alpha, coarser = fmax(unit, ldexp(sqrt(fabs(least)), -RT_POWER_BITS));
    mixing->floor = llrint(least / (coarser * coarser));
    mixing->pivot = rt_log2(llrint((fabs(least) + highest * highest) / (coarser * coarser)));
    mixing->exponent = nearest_within(ldexp(-layer->constants[1], RT_LOG_BITS), INT32_MAX);
    return coarser;
}

/* What one of a response norm's sums stands for, per step of its input. */
static double response_unit(const struct node *node, double highest)
{
    const float *constants = node->parameters.constants;
    const float divisor = (float)(fabsf(constants[2]) + fabsf(constants[0]) * highest * highest);

    return ldexp(rt_pow(divisor, -constants[1]), -RT_POWER_BITS);
}

static void quantise_mixing(struct node *node, const struct operands *operands, struct rt_channel *channels)
{
    struct rt_rescale *inputs = ARENA_NEW(operands->arena, struct rt_rescale, node->src.shape.channels);
    double highest = 0;

    for (int c = 0; c < node->src.shape.channels; c++)
        highest = fmax(highest, (double)operands->src_scales[c] * largest_stored(node->type));
    const double unit = choose_mixing(node, highest);
    for (int c = 0; c < node->src.shape.channels; c++)
        inputs[c] = rescale_by(operands->src_scales[c] / unit, nearbyint);
    node->quantised.inputs = inputs;
    for (int c = 0; c < node->shape.channels; c++) {
        const double sum_unit = node->op == OP_RESPONSE_NORM ? operands->src_scales[c] * response_unit(node, highest)
                                : node->op == OP_SHARE || node->op == OP_SOFTMAX ? ldexp(1, -RT_POWER_BITS)
                                                                                 : unit;

        channels[c].sum = rescale_by(sum_unit / operands->units[c], nearbyint);
    }
}

/* ---- The rest ---- */

static void quantise_channelwise(const struct node *node, const struct operands *operands, struct rt_channel *channels)
{
    const struct rt_layer *layer = &node->parameters;

    for (int c = 0; c < node->shape.channels; c++) {
        const double factor = node->op == OP_MULTIPLY ? operands->side_scales[layer->mode ? 0 : c]
                                                      : 1 / ((double)layer->window_rows * layer->window_cols);

        channels[c].sum = rescale_by(operands->src_scales[c] * factor / operands->units[c], nearbyint);
        if (node->op == OP_ADD)
            channels[c].side = rescale_by(operands->side_scales[c] / operands->units[c], nearbyint);
    }
}

static const float *conversion_factors(struct arena *arena, const struct node *node, const float *const *scales)
{
    if (node->output_type == TYPE_F32)
        return view_channels(arena, &node->src, scales);
    float *factors = ARENA_NEW(arena, float, node->shape.channels);

    for (int c = 0; c < node->shape.channels; c++)
        factors[c] = 1 / scales[node->output][c];
    return factors;
}

static int64_t quantise_node(struct arena *arena, struct node *node, const float *const *scales,
                             const struct ranges *ranges, float reach)
{
    const int spare_bits = RT_LEVEL_BITS + 1 - CHAR_BIT * element_bytes(node->output_type);
    const bool has_table = rt_negative_slope(node->parameters.activation) == RT_BY_TABLE;
    struct rt_channel *channels = ARENA_NEW(arena, struct rt_channel, node->shape.channels);
    double *units = ARENA_NEW(arena, double, node->shape.channels);
    const struct operands operands = {arena, view_channels(arena, &node->src, scales),
                                      view_channels(arena, &node->side, scales),
                                      view_channels(arena, &node->src, ranges->means), units};

    node->quantised =
        (struct quantised){.channels = channels, .src_scales = operands.src_scales, .scales = scales[node->output]};
    if (has_table)
        make_table(arena, node, reach);
    for (int c = 0; c < node->shape.channels; c++) {
        const double unit = ldexp(scales[node->output][c], -spare_bits);

        units[c] = has_table ? ldexp(1, -node->quantised.table_bits) : unit;
        if (has_table)
            channels[c].result = rescale_by(units[c] / unit, nearbyint);
    }
    if (node->op == OP_CONV)
        return quantise_filters(node, &operands, channels);
    if (op_info(node->op)->mixes_levels)
        quantise_mixing(node, &operands, channels);
    else
        quantise_channelwise(node, &operands, channels);
    return 0;
}

int64_t quantise(struct arena *arena, struct graph *graph, const struct ranges *ranges)
{
    const float *const *scales = choose_scales(arena, graph, ranges);
    int64_t worst_run = 0;

    for (struct node *node = graph->nodes; node < graph->nodes + graph->node_count; node++) {
        graph->tensors[node->output].scales = scales[node->output];
        if (node->op == OP_CONVERT)
            node->quantised.factors = conversion_factors(arena, node, scales);
        else if (node->op != OP_MAXPOOL)
            worst_run =
                max_i64(worst_run, quantise_node(arena, node, scales, ranges, ranges->reaches[node - graph->nodes]));
    }
    return worst_run;
}
