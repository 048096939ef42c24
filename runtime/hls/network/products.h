/* The array's arithmetic, on floats and on integers. A twin is one input, of both pixels. */
#ifndef RT_PRODUCTS_H
#define RT_PRODUCTS_H

#include "runtime/hls/network/banks.h"

#define RT_TAPS (RT_PATCH_ROWS * RT_PATCH_COLS)

#if RT_ON_FLOATS
typedef uint64_t rt_twin;
typedef uint64_t rt_operand;
typedef float rt_weight;
#else
typedef uint16_t rt_twin;
typedef int32_t rt_operand;
typedef int16_t rt_weight;
#endif

#define RT_MOST_CHUNK_BEATS ((int)sizeof(rt_weight) * RT_FILTERS * RT_CHUNK / RT_BEAT_BYTES)

/* One place of every channel's patch. */
struct rt_taps {
    rt_operand at[RT_FILTERS];
};

#if RT_ON_FLOATS

RT_INLINE rt_twin rt_twin_of(const struct rt_stripe pair[RT_PAIR], uint32_t is_wide, uint32_t i)
{
#pragma HLS inline
    (void)is_wide;
    return (uint64_t)pair[1].at[i] << 32 | pair[0].at[i];
}

RT_INLINE rt_operand rt_operand_of(rt_twin input, uint32_t is_wide)
{
#pragma HLS inline
    (void)is_wide;
    return input;
}

RT_INLINE rt_weight rt_weight_of(const uint32_t *words, uint32_t is_wide, uint32_t i, uint32_t filter)
{
#pragma HLS inline
    (void)is_wide;
    return rt_as_float(words[i * RT_FILTERS + filter]);
}

/* A multiplexer as gates, which a host too can run for all filters at once. */
RT_INLINE uint32_t rt_choose(int condition, uint32_t if_so, uint32_t if_not)
{
#pragma HLS inline
    return if_not ^ ((if_so ^ if_not) & (0U - (condition != 0)));
}

/* The tools keep the order of a float sum, so the tree is written out. */
RT_INLINE float rt_dot(int sweeps, const rt_twin inputs[RT_CHUNK], const struct rt_taps taps[RT_TAPS],
                       rt_weight weights[RT_CHUNK][RT_FILTERS], int pixel, int filter)
{
#pragma HLS inline
    float terms[RT_CHUNK];
#pragma HLS array_partition variable = terms complete

    for (int i = 0; i < RT_CHUNK; i++) {
#pragma HLS unroll
        const float tap = rt_as_float((uint32_t)(taps[i % RT_TAPS].at[filter] >> 32 * pixel));
        const float shared = rt_as_float((uint32_t)(inputs[i] >> 32 * pixel));

        terms[i] = (sweeps && i < RT_TAPS ? tap : shared) * weights[i][filter];
    }
    return ((terms[0] + terms[1]) + (terms[2] + terms[3])) + ((terms[4] + terms[5]) + (terms[6] + terms[7]));
}

/* Convolutions and adds share the last adders. */
RT_INLINE void rt_accumulate(const struct rt_step *step, int starts, const rt_twin inputs[RT_CHUNK],
                             const struct rt_taps taps[RT_TAPS], rt_weight weights[RT_CHUNK][RT_FILTERS],
                             struct rt_sums *sums)
{
#pragma HLS inline
    for (int pixel = 0; pixel < RT_PAIR; pixel++) {
#pragma HLS unroll
        for (int filter = 0; filter < RT_FILTERS; filter++) {
#pragma HLS unroll
            const uint32_t own = (uint32_t)(inputs[filter] >> 32 * pixel), before = sums->at[pixel][filter];
            const float dot = rt_dot(step->mode == RT_MODE_SWEEP, inputs, taps, weights, pixel, filter);
            const uint32_t term = rt_choose(step->mode == RT_MODE_ADD, own, rt_as_bits(dot));
            const uint32_t largest = rt_choose(starts | (rt_ordered(own) > rt_ordered(before)), own, before);

            sums->at[pixel][filter] =
                rt_choose(step->mode == RT_MODE_LARGEST, largest, rt_as_bits(rt_as_float(before) + rt_as_float(term)));
        }
    }
}

#else

#define RT_PORT_BITS   27 /* of a DSP slice */
#define RT_PACKED_BITS 18 /* between two pixels' bytes in that port */
#define RT_CASCADE     4  /* packed products that are summed before they are parted; seven would fit */
#define RT_CASCADES    (RT_CHUNK / RT_CASCADE)

/* A chunk of 16-bit numbers is read half from each copy of the tile. */
RT_INLINE rt_twin rt_twin_of(const struct rt_stripe pair[RT_PAIR], uint32_t is_wide, uint32_t i)
{
#pragma HLS inline
    const rt_twin half = rt_half_of(pair[i / (RT_CHUNK / 2)].at, i % (RT_CHUNK / 2));
    const rt_twin bytes = (rt_twin)(rt_byte_of(pair[1].at, i) << 8 | rt_byte_of(pair[0].at, i));

    return is_wide ? half : bytes;
}

/* One multiplier serves both widths: it takes a 16-bit input, or the same 8-bit input of two pixels. */
RT_INLINE rt_operand rt_operand_of(rt_twin input, uint32_t is_wide)
{
#pragma HLS inline
    const rt_operand packed = (int8_t)(input >> 8) * (1 << RT_PACKED_BITS) + (int8_t)input;

    return is_wide ? (int16_t)input : packed;
}

RT_INLINE rt_weight rt_weight_of(const uint32_t *words, uint32_t is_wide, uint32_t i, uint32_t filter)
{
#pragma HLS inline
    const rt_weight half = (rt_weight)rt_half_of(&words[i * (RT_FILTERS / 2)], filter);
    const rt_weight byte = (int8_t)rt_byte_of(&words[i * (RT_FILTERS / 4)], filter);

    return is_wide ? half : byte;
}

/* A register hides from the tools that an operand fits one slice's port. */
RT_INLINE int64_t rt_product(rt_operand operand, rt_weight weight)
{
#pragma HLS inline
    return (int64_t)((int32_t)((uint32_t)operand << (32 - RT_PORT_BITS)) >> (32 - RT_PORT_BITS)) * weight;
}

/* A cascade's first multiplier is the one that a sweep gives a tap. */
RT_INLINE void rt_convolve(const struct rt_step *step, const rt_twin inputs[RT_CHUNK],
                           const struct rt_taps taps[RT_TAPS], rt_weight weights[RT_CHUNK][RT_FILTERS],
                           struct rt_sums *sums)
{
#pragma HLS inline
    uint32_t whole[RT_FILTERS] = {0}, second[RT_FILTERS] = {0};
#pragma HLS array_partition variable = whole complete
#pragma HLS array_partition variable = second complete

    for (int cascade = 0; cascade < RT_CASCADES; cascade++) {
#pragma HLS unroll
        const int takes_tap = step->mode == RT_MODE_SWEEP && cascade < RT_TAPS;
        rt_operand operands[RT_CASCADE];
#pragma HLS array_partition variable = operands complete

        for (int i = 0; i < RT_CASCADE; i++) {
#pragma HLS unroll
            operands[i] = rt_operand_of(inputs[i * RT_CASCADES + cascade], step->is_wide);
        }
        for (int filter = 0; filter < RT_FILTERS; filter++) {
#pragma HLS unroll
            const rt_operand tap = taps[cascade % RT_TAPS].at[filter];
            int64_t packed = rt_product(takes_tap ? tap : operands[0], weights[cascade][filter]);

            for (int i = 1; i < RT_CASCADE; i++) {
#pragma HLS unroll
                packed += rt_product(operands[i], weights[i * RT_CASCADES + cascade][filter]);
            }
            whole[filter] += (uint32_t)packed;
            second[filter] += (uint32_t)((packed + (1 << (RT_PACKED_BITS - 1))) >> RT_PACKED_BITS);
        }
    }
    for (int filter = 0; filter < RT_FILTERS; filter++) {
#pragma HLS unroll
        /* What is left of the whole, once the second pixel's share is taken out, is the first's. */
        const uint32_t first = whole[filter] - (step->is_wide ? 0 : second[filter] << RT_PACKED_BITS);
        const uint32_t low = sums->at[0][filter] + first, carry = (uint32_t)((int32_t)first >> 31) + (low < first);

        sums->at[0][filter] = low;
        sums->at[1][filter] += step->is_wide ? carry : second[filter];
    }
}

/* An add's two operands are rescaled apart, so they travel side by side. */
RT_INLINE uint32_t rt_combine(const struct rt_step *step, int starts, uint32_t before, rt_twin input, int pixel)
{
#pragma HLS inline
    const int32_t own = step->is_wide ? (int16_t)input : (int8_t)(input >> 8 * pixel);

    if (step->mode == RT_MODE_ADD)
        return before << 16 | (uint16_t)own;
    return starts || own > (int32_t)before ? (uint32_t)own : before;
}

RT_INLINE void rt_accumulate(const struct rt_step *step, int starts, const rt_twin inputs[RT_CHUNK],
                             const struct rt_taps taps[RT_TAPS], rt_weight weights[RT_CHUNK][RT_FILTERS],
                             struct rt_sums *sums)
{
#pragma HLS inline
    if (step->mode <= RT_MODE_SWEEP) {
        rt_convolve(step, inputs, taps, weights, sums);
        return;
    }
    for (int filter = 0; filter < RT_FILTERS; filter++) {
#pragma HLS unroll
        sums->at[0][filter] = rt_combine(step, starts, sums->at[0][filter], inputs[filter], 0);
        sums->at[1][filter] = rt_combine(step, starts, sums->at[1][filter], inputs[filter], 1);
    }
}

#endif

#endif
