/* IEEE half-precision numbers on a host that has no such type. */
#ifndef RT_MLU_HALF_H
#define RT_MLU_HALF_H

#include <stddef.h>
#include <stdint.h>

#define RT_LARGEST_HALF 65504.0f

union rt_single {
    float value;
    uint32_t bits;
};

/* By masks, since compilers will not vectorise a choice that depends on float arithmetic. */
static inline uint32_t rt_choose_bits(int condition, uint32_t if_true, uint32_t if_false)
{
    return if_false ^ ((if_true ^ if_false) & -(uint32_t)condition);
}

/* To the nearest, and to the even one of two. What is too large becomes an infinity. */
static inline uint16_t rt_to_half(float value)
{
    union rt_single number = {value};
    const uint32_t sign = number.bits >> 16 & 0x8000;
    const int32_t magnitude = (int32_t)(number.bits & 0x7FFFFFFF);
    const uint32_t normal = ((uint32_t)magnitude - 0x38000000 + 0xFFF + (number.bits >> 13 & 1)) >> 13;
    const uint32_t unbounded = rt_choose_bits(magnitude > 0x7F800000, 0x7E00, 0x7C00);

    number.bits = (uint32_t)magnitude;
    number.value += 0.5f; /* beside 0.5, a float's last place is a subnormal half's */
    return (uint16_t)(sign | rt_choose_bits(magnitude < 0x38800000 /* 2^-14 */, number.bits - 0x3F000000,
                                            rt_choose_bits(magnitude < 0x47800000 /* 65536 */, normal, unbounded)));
}

static inline float rt_from_half(uint16_t bits)
{
    const int32_t magnitude = bits & 0x7FFF;
    const uint32_t normal = ((uint32_t)magnitude << 13) + rt_choose_bits(magnitude >= 0x7C00, 0x70000000, 0x38000000);
    union rt_single number = {(float)magnitude / 16777216};

    number.bits = rt_choose_bits(magnitude < 0x400, number.bits, normal) | (uint32_t)(bits & 0x8000) << 16;
    return number.value;
}

/* A frame's conversions could take longer than the card does. Compilers vectorise runs of a fixed length even at -O2.
 */
#define RT_HALF_RUN 256

static inline int rt_to_half_run(uint16_t *restrict halves, const float *restrict values, int count)
{
    int fits = 1;

    for (int i = 0; i < count; i++) {
        const union rt_single number = {values[i]}, largest = {RT_LARGEST_HALF};

        fits &= (int32_t)(number.bits & 0x7FFFFFFF) <= (int32_t)largest.bits;
        halves[i] = rt_to_half(values[i]);
    }
    return fits;
}

/* Yields whether every value was within range. */
static inline int rt_to_halves(uint16_t *halves, const float *values, size_t count)
{
    int fits = 1;

    for (; count > RT_HALF_RUN; count -= RT_HALF_RUN, halves += RT_HALF_RUN, values += RT_HALF_RUN)
        fits &= rt_to_half_run(halves, values, RT_HALF_RUN);
    return fits & rt_to_half_run(halves, values, (int)count);
}

static inline void rt_from_halves(float *restrict values, const uint16_t *restrict halves, size_t count)
{
    for (; count >= RT_HALF_RUN; count -= RT_HALF_RUN, halves += RT_HALF_RUN, values += RT_HALF_RUN)
        for (int i = 0; i < RT_HALF_RUN; i++)
            values[i] = rt_from_half(halves[i]);
    for (size_t i = 0; i < count; i++)
        values[i] = rt_from_half(halves[i]);
}

#endif
