/* What the integer kernels share: their block of weights, and the steps of runtime/integer.h from a sum to a stored
 * number, in 32-bit instructions that pipeline. The bits are the same. */
#ifndef RT_INTEGERS_H
#define RT_INTEGERS_H

#include "runtime/c66x/windows.h"
#include "runtime/integer.h"

struct rt_integer_op {
    int src_bytes, dst_bytes; /* of one element */
    int activation, slope;
    const struct rt_channel *channels; /* of the tile */
    const int32_t *table;
    const void *weights;
    void *dst;
};

/* Finds the parts of the tile's `weights`. */
void rt_open_op(struct rt_integer_op *op, const struct rt_layer *layer, const struct rt_tile *tile, int src_bytes,
                int dst_bytes);

/* Defines the four kernels that run `function(layer, tile, src_bytes, dst_bytes)`. */
#define RT_DEFINE_TYPED(name, function, src_bytes, dst_bytes)                                                          \
    void name(const struct rt_layer *layer, const struct rt_tile *tile)                                                \
    {                                                                                                                  \
        function(layer, tile, src_bytes, dst_bytes);                                                                   \
    }
#define RT_DEFINE_FOR_TYPES(name, function)                                                                            \
    RT_DEFINE_TYPED(name##_i16_i16, function, 2, 2)                                                                    \
    RT_DEFINE_TYPED(name##_i16_i8, function, 2, 1)                                                                     \
    RT_DEFINE_TYPED(name##_i8_i16, function, 1, 2)                                                                     \
    RT_DEFINE_TYPED(name##_i8_i8, function, 1, 1)

/* Finishes and stores `channels` from `first` of `count` pixels, whose offsets in `dst` are given. The sums are wide
 * (blocking.h), or else an octet of words for each pixel. */
void rt_store_sums(const struct rt_integer_op *op, int first, int channels, const int *offsets, int count,
                   const int32_t *sums, int is_wide);
/* Likewise for one channel, adding two operands of the op's source type. */
void rt_store_added(const struct rt_integer_op *op, int channel, const int *offsets, int count, const void *src,
                    const int *src_offsets, const void *side, const int *side_offsets);

/* In the rest, `bytes` is a constant in every call from a loop. */
static inline int rt_element(int bytes, const void *values, int at)
{
    return bytes == 2 ? ((const int16_t *)values)[at] : ((const int8_t *)values)[at];
}

/* Four aligned elements as halfwords. Bytes can only be unpacked as unsigned, so they are offset by 128 meanwhile. */
static inline long long rt_four_elements(int bytes, const void *values, int four)
{
    if (bytes == 2)
        return _amem8_const((const long long *)values + four);
    return _dadd2(_unpkbu4(_amem4_const((const uint32_t *)values + four) ^ 0x80808080U),
                  _itoll(0xFF80FF80U, 0xFF80FF80U));
}

#endif
