/* The integer arithmetic of quantised networks. Every kernel gives exactly the bits that these functions do.
 *
 * A stored number stands for itself times its channel's scale; zero is zero. An op first forms an exact sum, so neither
 * the order of its terms nor the tiling matters. It rescales that to a level, activates the level, and narrows it. */
#ifndef RT_INTEGER_H
#define RT_INTEGER_H

#include "runtime/tile.h"

#include <stdint.h>

/* Weights are scaled so that any run of this many products of one filter, in any order, fits 32 bits whatever the
 * inputs are. A longer sum is flushed to a wider accumulator at least that often. */
#define RT_RUN_I16 128
#define RT_RUN_I8  131072

/* A level has 20 bits for the output's whole range, and 64 times that as room for a bias or a negative slope. */
#define RT_LEVEL_BITS  20
#define RT_LEVEL_LIMIT 0x3FFFFFF

/* An activation that is no pair of straight lines is a table. Its level is then the real number times a power of two
 * that suits the op. The table has the function's values, likewise, at even steps on both sides of zero, and its end
 * segments go on for ever. */
#define RT_TABLE_SEGMENT_BITS 12
#define RT_TABLE_SEGMENTS     512
#define RT_BY_TABLE           (-1)

/* Times multiplier * 2^(shift - 15). The multiplier is not negative, and the shift lies in [-47, 26]. */
struct rt_rescale {
    int16_t multiplier, shift;
};

/* What an op needs for one output channel. It is part of the weights, so retraining changes no code. */
struct rt_channel {
    int32_t bias;             /* a level */
    struct rt_rescale sum;    /* of a convolution's or a pool's sum, a product, or an add's main operand */
    struct rt_rescale side;   /* of an add's other operand */
    struct rt_rescale result; /* from a table's value to a level */
};

RT_INLINE int32_t rt_saturate(int64_t value, int32_t low, int32_t high)
{
    return value < low ? low : value > high ? high : (int32_t)value;
}

/* value * fraction / 2^15, to the nearest, and up from a half. */
RT_INLINE int32_t rt_times_fraction(int32_t value, int32_t fraction)
{
    return (int32_t)(((int64_t)value * fraction + 0x4000) >> 15);
}

RT_INLINE int32_t rt_rescaled(int64_t sum, struct rt_rescale by)
{
    const int32_t lowered = rt_saturate(sum >> (by.shift < 0 ? -by.shift : 0), -RT_LEVEL_LIMIT, RT_LEVEL_LIMIT);
    const int64_t raised = (int64_t)lowered * ((int32_t)1 << (by.shift > 0 ? by.shift : 0));

    return rt_times_fraction(rt_saturate(raised, -RT_LEVEL_LIMIT, RT_LEVEL_LIMIT), by.multiplier);
}

/* The fraction of a negative level that is kept, or RT_BY_TABLE. A relu6's range never exceeds 6, so narrowing caps it.
 */
RT_INLINE int32_t rt_negative_slope(int activation)
{
    return activation == RT_LINEAR                           ? 32768
           : activation == RT_LEAKY                          ? 3277
           : activation == RT_RELIE                          ? 328
           : activation == RT_RELU || activation == RT_RELU6 ? 0
                                                             : RT_BY_TABLE;
}

RT_INLINE int32_t rt_look_up(const int32_t *table, int32_t level)
{
    const int32_t from_start = level + ((RT_TABLE_SEGMENTS / 2) << RT_TABLE_SEGMENT_BITS);
    const int32_t segment = rt_saturate(from_start >> RT_TABLE_SEGMENT_BITS, 0, RT_TABLE_SEGMENTS - 1);
    const int64_t rise =
        (int64_t)(table[segment + 1] - table[segment]) * (from_start - (segment << RT_TABLE_SEGMENT_BITS));

    return table[segment] + (int32_t)(rise >> RT_TABLE_SEGMENT_BITS);
}

/* From a rescaled sum, or an add's two, to the number that is stored in `bits`, which is 8 or 16. */
RT_INLINE int32_t rt_finish(int32_t rescaled, const struct rt_channel *channel, int activation, const int32_t *table,
                            int bits)
{
    const int32_t slope = rt_negative_slope(activation), largest = ((int32_t)1 << (bits - 1)) - 1;
    const int spare = RT_LEVEL_BITS + 1 - bits;
    int32_t level = rescaled + channel->bias;

    if (slope == RT_BY_TABLE)
        level = rt_rescaled(rt_look_up(table, level), channel->result);
    else if (level < 0)
        level = rt_times_fraction(level, slope);
    return rt_saturate((level + (1 << (spare - 1))) >> spare, -largest - 1, largest);
}

#endif
