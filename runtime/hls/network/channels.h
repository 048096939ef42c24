/* What passes between the engine's processes, and the address arithmetic that they share. */
#ifndef RT_CHANNELS_H
#define RT_CHANNELS_H

#include "rt_config.h"
#include "runtime/activation.h"
#include "runtime/hls/network/table.h"
#include "runtime/integer.h"

#define RT_PAIR 2 /* pixels in the array at once; each reads its own copy of the tile */

struct rt_beat {
    uint32_t at[RT_BEAT_WORDS];
};

struct rt_chunk {
    uint32_t offset;  /* from a pixel's first byte */
    int32_t bytes;    /* that are left of its run; the array ignores any beyond */
    int32_t split;    /* bytes that are left of its line */
    uint32_t sums_at; /* of its block */
    uint16_t starts, ends;
};

/* A block's sums for two pixels. For one pixel of 16-bit operands, the sums' low and high halves. */
struct rt_sums {
    uint32_t at[RT_PAIR][RT_FILTERS];
};

/* Walks rows of items. */
struct rt_cursor {
    uint32_t at;
    uint32_t left; /* items in its row after this one */
};

RT_INLINE struct rt_cursor rt_next(struct rt_cursor cursor, uint32_t cols, uint32_t step, uint32_t wrap)
{
#pragma HLS inline
    const uint32_t along = cursor.at + step, down = cursor.at + wrap, fewer = cursor.left - 1, all = cols - 1;
    const struct rt_cursor next = {cursor.left == 0 ? down : along, cursor.left == 0 ? all : fewer};

    return next;
}

RT_INLINE uint8_t rt_byte_of(const uint32_t *words, uint32_t index)
{
#pragma HLS inline
    return (uint8_t)(words[index / 4] >> (index % 4 * 8));
}

RT_INLINE uint16_t rt_half_of(const uint32_t *words, uint32_t index)
{
#pragma HLS inline
    return (uint16_t)(words[index / 2] >> (index % 2 * 16));
}

RT_INLINE float rt_as_float(uint32_t bits)
{
#pragma HLS inline
    union rt_float_bits number;

    number.bits = (int32_t)bits;
    return number.value;
}

RT_INLINE uint32_t rt_as_bits(float value)
{
#pragma HLS inline
    union rt_float_bits number;

    number.value = value;
    return (uint32_t)number.bits;
}

/* Turns a stored number into an integer of the same order, and back: a float comparator is too slow for a recurrence.
 */
RT_INLINE int32_t rt_ordered(uint32_t bits)
{
#pragma HLS inline
    return (int32_t)(RT_ON_FLOATS && bits >> 31 ? bits ^ 0x7FFFFFFFU : bits);
}

#endif
