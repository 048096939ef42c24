#include "passes/quantise/calibrate.h"

#include "ir/values.h"
#include "passes/quantise/widen.h"
#include "runtime/kernels/portable_pair.h"
#include "runtime/kernels/portable_pixel.h"
#include "runtime/kernels/portable_planar.h"
#include "runtime/kernels/portable_pool.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A channel's peak is that of all images, unless it is this far above what nine in ten stay within. */
static const float outlier_ratio = 1.5F, usual_share = 0.9F;
/* A level has room for only so much below zero, and a relie's output shows little of that. */
static const float relie_reach = 8;

enum statistic { PEAK, MEAN, SQUARE, SLOPE, REACH, STATISTIC_COUNT };
enum rank { MEDIAN, UPPER_QUARTILE, LARGEST_USUAL };

/* For each statistic and node, a number for each channel. */
struct sample {
    float **of[STATISTIC_COUNT];
};

static void (*const kernels[OP_COUNT])(const struct rt_layer *, const struct rt_tile *) = {
    [OP_MAXPOOL] = rt_portable_maxpool,
    [OP_AVGPOOL] = rt_portable_avgpool,
    [OP_ADD] = rt_portable_add,
    [OP_MULTIPLY] = rt_portable_multiply,
    [OP_CHANNEL_MAX] = rt_portable_channel_max,
    [OP_SHARE] = rt_portable_share,
    [OP_RESPONSE_NORM] = rt_portable_response_norm,
    [OP_SOFTMAX] = rt_portable_softmax,
    [OP_REORG] = rt_portable_reorg,
};

/* Without the activation. It is one tile, except that a reorg takes one for each pass through its input. */
static void run_kernel(struct arena *scratch, const struct node *node, const float *src, const float *side, float *out)
{
    const struct shape shape = node->shape, beside = node->side.shape;
    const bool side_moves = beside.rows * beside.cols > 1;
    struct rt_layer layer = node->parameters;
    struct shape padded;

    layer.activation = RT_LINEAR;
    src = padded_values(scratch, node, src, &padded);
    struct rt_tile tile = {.src = src,
                           .side = side,
                           .rows = shape.rows,
                           .cols = shape.cols,
                           .channels = node->op == OP_REORG ? padded.channels : shape.channels,
                           .dst_pixel = shape.channels,
                           .dst_row = shape.cols * shape.channels,
                           .src_pixel = padded.channels,
                           .src_row = padded.cols * padded.channels,
                           .side_pixel = side_moves ? beside.channels : 0,
                           .side_row = side_moves ? beside.cols * beside.channels : 0};
    for (; tile.channel < shape.channels; tile.channel += tile.channels) {
        tile.dst = out + tile.channel;
        kernels[node->op](&layer, &tile);
    }
}

/* Fills the mean and the mean square of each channel. False if they are not finite. */
static bool measure_moments(struct arena *scratch, struct shape shape, const float *values, float *means,
                            float *squares)
{
    double *sums = ARENA_NEW(scratch, double, shape.channels), *powers = ARENA_NEW(scratch, double, shape.channels);
    const int pixels = shape.rows * shape.cols;
    bool finite = true;

    for (int pixel = 0; pixel < pixels; pixel++, values += shape.channels) {
        for (int c = 0; c < shape.channels; c++) {
            sums[c] += values[c];
            powers[c] += (double)values[c] * values[c];
        }
    }
    for (int c = 0; c < shape.channels; c++) {
        means[c] = (float)(sums[c] / pixels);
        squares[c] = (float)(powers[c] / pixels);
        finite &= isfinite(squares[c]) != 0;
    }
    return finite;
}

static void measure_peaks(const struct node *node, const float *values, float *peaks)
{
    const float below = node->parameters.activation == RT_RELIE ? -relie_reach : -1;

    for (int pixel = 0; pixel < node->shape.rows * node->shape.cols; pixel++, values += node->shape.channels)
        for (int c = 0; c < node->shape.channels; c++)
            peaks[c] = rt_max_float(peaks[c], rt_max_float(values[c], below * values[c]));
}

/* In place. Each pixel's slopes come from a second look, a little way off. */
static void activate(struct arena *scratch, const struct node *node, float *values, float *slopes)
{
    const float nudge = 1.0F / 256;
    const int channels = node->shape.channels, pixels = node->shape.rows * node->shape.cols;
    float *nudged = ARENA_NEW(scratch, float, channels);
    double *sums = ARENA_NEW(scratch, double, channels);

    for (int pixel = 0; pixel < pixels && node->parameters.activation != RT_LINEAR; pixel++, values += channels) {
        for (int c = 0; c < channels; c++)
            nudged[c] = values[c] + nudge;
        rt_activate_run(node->parameters.activation, values, channels);
        rt_activate_run(node->parameters.activation, nudged, channels);
        for (int c = 0; c < channels; c++)
            sums[c] += (nudged[c] - values[c]) * (nudged[c] - values[c]);
    }
    for (int c = 0; c < channels; c++)
        slopes[c] = node->parameters.activation == RT_LINEAR ? 1 : (float)(sums[c] / pixels) / (nudge * nudge);
}

static bool run_node(const struct graph *graph, int index, const float *const *tensors, const struct sample *sample,
                     float *out)
{
    const struct node *node = &graph->nodes[index];
    const int count = (int)shape_elements(node->shape), channels = node->shape.channels;
    struct arena scratch = {0};
    const float *src = view_values(&scratch, graph, &node->src, tensors);

    if (node->op == OP_CONV) {
        const double *sums = convolution_sums(&scratch, node, src, false);

        for (int i = 0; i < count; i += channels)
            for (int c = 0; c < channels; c++)
                out[i + c] = (float)(sums[i + c] + node->filters.bias[c]);
    } else if (node->op == OP_CONVERT) {
        memcpy(out, src, (size_t)count * sizeof *out);
    } else {
        run_kernel(&scratch, node, src, view_values(&scratch, graph, &node->side, tensors), out);
    }
    if (rt_negative_slope(node->parameters.activation) == RT_BY_TABLE)
        measure_peaks(node, out, sample->of[REACH][index]);
    activate(&scratch, node, out, sample->of[SLOPE][index]);
    measure_peaks(node, out, sample->of[PEAK][index]);
    const bool finite = measure_moments(&scratch, node->shape, out, sample->of[MEAN][index], sample->of[SQUARE][index]);
    arena_free(&scratch);
    return finite;
}

bool calibration_add(struct calibration *calibration, struct diag *diag, const float *input)
{
    const struct graph *graph = calibration->graph;
    struct sample *sample = ARENA_APPEND(calibration->arena, calibration->samples, calibration->sample_count);
    struct arena scratch = {0};
    /* Each tensor lives in the arena of its last reader. */
    struct arena *homes = ARENA_NEW(&scratch, struct arena, graph->node_count);
    const float **tensors = ARENA_NEW(&scratch, const float *, graph->tensor_count);
    bool finite = true;

    for (int kind = 0; kind < STATISTIC_COUNT; kind++) {
        sample->of[kind] = ARENA_NEW(calibration->arena, float *, graph->node_count);
        for (int i = 0; i < graph->node_count; i++)
            sample->of[kind][i] = ARENA_NEW(calibration->arena, float, graph->nodes[i].shape.channels);
    }
    tensors[INPUT_TENSOR] = input;
    for (int i = 0; i < graph->node_count; arena_free(&homes[i++])) {
        const struct node *node = &graph->nodes[i];

        if (!finite)
            continue;
        float *out = ARENA_NEW(&homes[rt_max(graph->tensors[node->output].last_reader, i)], float,
                               (size_t)shape_elements(node->shape));
        tensors[node->output] = out;
        finite = run_node(graph, i, tensors, sample, out) ||
                 DIAG_FAIL(diag, node->where, "the output of layer %d is too large to quantise, or is no number",
                           node->layer);
    }
    arena_free(&scratch);
    return finite;
}

static void join_largest(const struct calibration *calibration, int first, enum statistic kind, int node)
{
    float *largest = calibration->samples[first].of[kind][node];

    for (int i = first + 1; i < calibration->sample_count; i++) {
        for (int c = 0; c < calibration->graph->nodes[node].shape.channels; c++)
            largest[c] = fmaxf(largest[c], calibration->samples[i].of[kind][node][c]);
        calibration->samples[i].of[kind][node] = largest;
    }
}

void calibration_join(const struct calibration *calibration, int first)
{
    for (int node = 0; node < calibration->graph->node_count; node++) {
        join_largest(calibration, first, PEAK, node);
        join_largest(calibration, first, REACH, node);
    }
}

static int compare_floats(const void *a, const void *b)
{
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

/* One of the samples' statistics for each of a node's channels. */
static float *summarise(const struct calibration *calibration, enum statistic kind, int node, enum rank rank)
{
    const int channels = calibration->graph->nodes[node].shape.channels, count = calibration->sample_count;
    float *summary = ARENA_NEW(calibration->arena, float, channels);
    float *sorted = ARENA_NEW(calibration->arena, float, count);

    for (int c = 0; c < channels; c++) {
        for (int i = 0; i < count; i++)
            sorted[i] = calibration->samples[i].of[kind][node][c] + 0.0F; /* zeros of one sign sort one way */
        qsort(sorted, (size_t)count, sizeof *sorted, compare_floats);
        summary[c] = rank == LARGEST_USUAL
                         ? fminf(sorted[count - 1], outlier_ratio * sorted[(int)(usual_share * (float)(count - 1))])
                         : sorted[rank == MEDIAN ? count / 2 : count * 3 / 4];
    }
    return summary;
}

static float tail_of(const struct calibration *calibration, int node, const float *peaks)
{
    const float *quartiles = summarise(calibration, PEAK, node, UPPER_QUARTILE);
    double highest = 0, usual = 0;

    for (int c = 0; c < calibration->graph->nodes[node].shape.channels; c++) {
        highest += peaks[c];
        usual += quartiles[c];
    }
    return highest > usual ? (float)fmin(highest / usual, LONGEST_TAIL) : 1;
}

static float reach_of(const struct calibration *calibration, int node)
{
    const float *reaches = summarise(calibration, REACH, node, LARGEST_USUAL);
    float reach = 0;

    for (int c = 0; c < calibration->graph->nodes[node].shape.channels; c++)
        reach = fmaxf(reach, reaches[c]);
    return reach;
}

/* One pixel has no variance to speak of, so its square serves. */
static const float **find_variances(const struct calibration *calibration, const struct ranges *ranges)
{
    const struct graph *graph = calibration->graph;
    const float **variances = ARENA_NEW(calibration->arena, const float *, graph->tensor_count);

    for (int i = 0; i < graph->node_count; i++) {
        const struct node *node = &graph->nodes[i];
        const float *means = ranges->means[node->output];
        float *squares = summarise(calibration, SQUARE, i, MEDIAN);

        for (int c = 0; c < node->shape.channels && node->shape.rows * node->shape.cols > 1; c++)
            squares[c] = fmaxf(squares[c] - means[c] * means[c], 0);
        variances[node->output] = squares;
    }
    return variances;
}

const struct ranges *calibration_finish(const struct calibration *calibration)
{
    const struct graph *graph = calibration->graph;
    struct ranges *ranges = ranges_create(calibration->arena, graph);

    ranges->images = calibration->sample_count;
    for (int i = 0; i < graph->node_count; i++) {
        ranges->peaks[graph->nodes[i].output] = summarise(calibration, PEAK, i, LARGEST_USUAL);
        ranges->tails[i] = tail_of(calibration, i, ranges->peaks[graph->nodes[i].output]);
        ranges->reaches[i] = reach_of(calibration, i);
        ranges->slopes[graph->nodes[i].output] = summarise(calibration, SLOPE, i, MEDIAN);
        ranges->means[graph->nodes[i].output] = summarise(calibration, MEAN, i, MEDIAN);
    }
    find_losses(calibration->graph, find_variances(calibration, ranges), ranges);
    return ranges;
}

/* The most that a sample's peaks add to those of an op, as a share of their own power. */
static double excess_of(const struct graph *graph, const struct sample *sample, const struct ranges *ranges)
{
    double most = 0;

    for (int i = 0; i < graph->node_count; i++) {
        const float *own = sample->of[PEAK][i], *peaks = ranges->peaks[graph->nodes[i].output];
        double excess = 0, power = 0;

        for (int c = 0; c < graph->nodes[i].shape.channels; c++) {
            excess += own[c] > peaks[c] ? (double)(own[c] - peaks[c]) * (own[c] - peaks[c]) : 0;
            power += (double)own[c] * own[c];
        }
        most = excess > most * power ? excess / power : most;
    }
    return most;
}

int calibration_outlier(const struct calibration *calibration, const struct ranges *ranges)
{
    double most = 0;
    int outlier = -1;

    for (int i = 0; i < calibration->sample_count; i++) {
        const double excess = excess_of(calibration->graph, &calibration->samples[i], ranges);

        outlier = excess > most ? i : outlier;
        most = fmax(most, excess);
    }
    return outlier;
}
