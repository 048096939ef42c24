/* A channel's scale is folded into the weights that read it, so each may have its own. Its peak alone would be a poor
 * range for a channel that the samples seldom woke. So ranges are equalised against the weights: each is raised until
 * its rounding matters about as much to the outputs as that of the tensor's typical channel, which costs little. */
#include "passes/quantise/scales.h"

#include "ir/values.h"
#include "passes/quantise/gains.h"

#include <math.h>

/* A range is some headroom times the peak or, if that is more, times `equalising` of the peak that would matter as much
 * as the typical one. The headroom is `least`, and grows with the tensor's tail: the more the samples differed, the
 * further a new image may go. Bits are dear in i8; in i16 they are better spent on that. */
static const struct policy {
    double least, growth, equalising;
} policies[TYPE_COUNT] = {[TYPE_I16] = {3, 8, 1}, [TYPE_I8] = {1, 1, 0.5}};

static const double least_range = 1e-12;

static bool gives_probabilities(const struct node *node)
{
    const int activation = node->parameters.activation;

    return activation == RT_LOGISTIC || (activation == RT_LINEAR && (node->op == OP_SOFTMAX || node->op == OP_SHARE));
}

/* What the op's output cannot exceed. A relu6 relies on this to cap it. */
static double output_bound(const struct node *node)
{
    const int activation = node->parameters.activation;

    if (activation == RT_RELU6)
        return 6;
    return gives_probabilities(node) || activation == RT_LOGGY || activation == RT_TANH || activation == RT_HARDTAN
               ? 1
               : INFINITY;
}

static float *node_scales(struct arena *arena, const struct node *node, const struct ranges *ranges, double tail,
                          const double *gains)
{
    const int channels = node->shape.channels;
    const struct policy *policy = &policies[node->output_type];
    const float *peaks = ranges->peaks[node->output];
    const float *addends = node->op == OP_ADD ? view_channels(arena, &node->src, ranges->peaks) : NULL;
    const float *offsets = node->op == OP_CONV ? node->filters.bias : addends;
    const bool has_table = rt_negative_slope(node->parameters.activation) == RT_BY_TABLE;
    const double bound = output_bound(node), headroom = policy->least + policy->growth * (tail - 1);
    float *scales = ARENA_NEW(arena, float, channels);
    double highest = least_range, typical = 0;

    for (int c = 0; c < channels; c++) {
        highest = fmax(highest, peaks[c]);
        typical += gains[c] * peaks[c] * peaks[c] / channels;
    }
    for (int c = 0; c < channels; c++) {
        const double equal = fmin(highest, policy->equalising * sqrt(typical / gains[c]));
        double range = headroom * fmax(fmax(peaks[c], equal), least_range);

        if (offsets && !has_table)
            range = fmax(range, fabsf(offsets[c]) / (double)LEVEL_ROOM);
        /* Any class may come to be certain, whatever the samples showed. */
        range = gives_probabilities(node) && node->output_type == TYPE_I16 ? bound : fmin(range, bound);
        scales[c] = (float)(range / largest_stored(node->output_type));
    }
    return scales;
}

const float *const *choose_scales(struct arena *arena, const struct graph *graph, const struct ranges *ranges)
{
    const float **scales = ARENA_NEW(arena, const float *, graph->tensor_count);
    struct arena scratch = {0};
    double *const *gains = find_gains(&scratch, graph, ranges);

    for (int i = 0; i < graph->node_count; i++) {
        const struct node *node = &graph->nodes[i];

        if (is_integer(node->output_type))
            scales[node->output] = node->op == OP_MAXPOOL
                                       ? view_channels(arena, &node->src, scales)
                                       : node_scales(arena, node, ranges, ranges->tails[i], gains[node->output]);
    }
    arena_free(&scratch);
    return scales;
}
