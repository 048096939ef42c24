#include "passes/quantise/table.h"

#include "passes/quantise/scales.h"
#include "runtime/activation.h"

#include <math.h>

enum { HALF = RT_TABLE_SEGMENTS / 2 };

/* A table runs from minus its span to its span, a power of two so that every corner of a function is a segment's end.
 * Past `straight_span` all functions but the stair are straight. The stair is exact while segments are at most 1 wide.
 */
static const double least_span = 1.0 / 16, straight_span = 16, most_stair_span = HALF;
/* Past the span a curve is wrong, where other outputs only saturate, so it leaves more room than their ranges do. */
static const double headroom = 4;

static double activated(const struct node *node, double input)
{
    float value = (float)input;

    rt_activate_run(node->parameters.activation, &value, 1);
    return value;
}

/* Whether inputs between `limit` and `needed`, of one sign, have outputs of their own within the range. */
static bool matters_beyond(const struct node *node, double limit, double needed, double range)
{
    const double last = activated(node, limit);

    return fabs(needed) > fabs(limit) && fabs(last) < range && fabs(activated(node, needed) - last) > range / INT16_MAX;
}

/* A segment's error grows with the square of its width, and would drown a small tensor in a wide table. */
static double choose_span(const struct node *node, double reach)
{
    const double most = node->parameters.activation == RT_STAIR ? most_stair_span : straight_span;
    double range = 0, offset = 0, span = least_span;

    for (int c = 0; c < node->shape.channels; c++) {
        range = fmax(range, (double)node->quantised.scales[c] * largest_stored(node->output_type));
        if (node->op == OP_CONV)
            offset = fmax(offset, fabsf(node->filters.bias[c]));
        if (node->op == OP_ADD)
            offset = fmax(offset, (double)node->quantised.src_scales[c] * largest_stored(node->type));
    }
    /* At twice the range, a stair too has left it. */
    const double needed = fmax(headroom * reach, 2 * range);

    /* Levels saturate somewhere past twice their room, so the largest numbers need a wider table all the same. */
    while ((span < needed && span < most) || span * LEVEL_ROOM < offset ||
           matters_beyond(node, 2 * LEVEL_ROOM * span, needed, range) ||
           matters_beyond(node, -2 * LEVEL_ROOM * span, -needed, range))
        span *= 2;
    return span;
}

void make_table(struct arena *arena, struct node *node, float reach)
{
    const double span = choose_span(node, reach), width = span / HALF;
    const int bits = RT_TABLE_SEGMENT_BITS - ilogb(width);
    int32_t *table = ARENA_NEW(arena, int32_t, RT_TABLE_SEGMENTS + 1);

    for (int i = 0; i <= RT_TABLE_SEGMENTS; i++)
        table[i] = (int32_t)lrint(ldexp(activated(node, (i - HALF) * width), bits));
    if (node->parameters.activation == RT_STAIR &&
        span == most_stair_span) { /* beyond the ends, a stair goes on at its mean slope */
        table[0] = table[1] - (1 << (RT_TABLE_SEGMENT_BITS - 1));
        table[RT_TABLE_SEGMENTS] = table[RT_TABLE_SEGMENTS - 1] + (1 << (RT_TABLE_SEGMENT_BITS - 1));
    }
    node->quantised.table = table;
    node->quantised.table_bits = bits;
}
