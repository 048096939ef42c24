/* What the MLU's kernels share. The built-ins work on dense arrays and the matrix unit yields only floats, so a kernel
 * packs an operand that has gaps, computes, and then activates, narrows and unpacks its results (kernel_finish.h).
 * Where a tile is already dense and of the right type, those steps vanish.
 *
 * Kernels are templates on T, the type of their operands, and U, that of their result. Before including this, define
 * rt_element as the network's floating-point type. */
#ifndef RT_KERNEL_TILE_H
#define RT_KERNEL_TILE_H

#include "runtime/bang/kernel_activation.h"

#define RT_LOWEST_F16 (-65504.0f)

template <typename T> struct rt_traits {
    enum { is_integer = 0, largest = 0 };
};
template <> struct rt_traits<int16_t> {
    enum { is_integer = 1, largest = 32767 };
    typedef float exact; /* the narrowest floating-point type that holds them all */
};
template <> struct rt_traits<int8_t> {
    enum { is_integer = 1, largest = 127 };
    typedef half exact;
};

/* Pixels in NRAM; `pixel` and `row` are strides in elements. */
template <typename T> struct rt_block {
    T *data;
    int rows, cols, channels, pixel, row;
};

/* Scratch is handed on by value, so whatever a callee takes is free again when it returns. */
template <typename T> RT_INLINE T *rt_take(char *&scratch, int count)
{
    T *piece = (T *)scratch;

    scratch += (count * (int)sizeof(T) + RT_SCRATCH_ALIGNMENT - 1) / RT_SCRATCH_ALIGNMENT * RT_SCRATCH_ALIGNMENT;
    return piece;
}

template <typename T> RT_INLINE rt_block<T> rt_dense_block(T *data, int rows, int cols, int channels)
{
    return {data, rows, cols, channels, channels, cols * channels};
}

template <typename T> RT_INLINE int rt_count(const rt_block<T> &block)
{
    return block.rows * block.cols * block.channels;
}

template <typename T> RT_INLINE bool rt_is_dense(const rt_block<T> &block)
{
    return (block.cols == 1 || block.pixel == block.channels) &&
           (block.rows == 1 || block.row == block.cols * block.channels);
}

template <typename U> RT_INLINE rt_block<U> rt_dst_block(const struct rt_tile *tile)
{
    return {(U *)tile->dst, tile->rows, tile->cols, tile->channels, tile->dst_pixel, tile->dst_row};
}

/* All the source pixels under the tile. */
template <typename T>
RT_INLINE rt_block<T> rt_src_block(const struct rt_layer *layer, const struct rt_tile *tile, int channels)
{
    const int rows = rt_source_rows(layer, tile->rows), cols = rt_source_cols(layer, tile->cols);

    return {(T *)tile->src, rows, cols, channels, tile->src_pixel, tile->src_row};
}

/* Of those, the ones under cell (y, x) of each output pixel's window. */
template <typename T>
RT_INLINE rt_block<T> rt_tap_block(const struct rt_layer *layer, const struct rt_tile *tile, const rt_block<T> &src,
                                   int y, int x)
{
    T *corner = src.data + (y * src.row + x * src.pixel) * layer->dilation;

    return {corner, tile->rows, tile->cols, src.channels, src.pixel * layer->stride_cols, src.row * layer->stride_rows};
}

template <typename T> RT_INLINE void rt_copy_block(T *to, int pixel, int row, const rt_block<T> &from)
{
    const int size = sizeof(T);

    rt_copy_3d(to, from.data, from.channels * size, NRAM2NRAM, from.cols, pixel * size, from.pixel * size, from.rows,
               row * size, from.row * size);
}

/* A dense array of the block's values, only to be read. */
template <typename T> RT_INLINE T *rt_packed(const rt_block<T> &block, char *&scratch)
{
    if (rt_is_dense(block))
        return block.data;
    T *packed = rt_take<T>(scratch, rt_count(block));
    rt_copy_block(packed, block.channels, block.cols * block.channels, block);
    return packed;
}

RT_INLINE float *rt_floats(const rt_block<float> &block, char *&scratch)
{
    return rt_packed(block, scratch);
}

RT_INLINE void rt_widen(float *to, half *from, int count)
{
    __bang_half2float(to, from, count);
}

RT_INLINE void rt_widen(float *to, int16_t *from, int count)
{
    __bang_int162float(to, from, count, 0);
}

RT_INLINE void rt_widen(float *to, int8_t *from, int count)
{
    __bang_int82float(to, from, count, 0);
}

RT_INLINE void rt_widen(half *to, int8_t *from, int count)
{
    __bang_int82half(to, from, count, 0);
}

template <typename R, typename T> RT_INLINE R *rt_widened(const rt_block<T> &block, char *&scratch)
{
    R *values = rt_take<R>(scratch, rt_count(block));
    char *rest = scratch;

    rt_widen(values, rt_packed(block, rest), rt_count(block));
    return values;
}

template <typename T> RT_INLINE float *rt_floats(const rt_block<T> &block, char *&scratch)
{
    return rt_widened<float>(block, scratch);
}

/* Where to compute the tile's dense results, of type R: in `dst` itself, if that will do. */
template <typename R, typename U> RT_INLINE R *rt_results(const struct rt_tile *tile, char *&scratch)
{
    const rt_block<U> dst = rt_dst_block<U>(tile);

    return sizeof(R) == sizeof(U) && rt_is_dense(dst) ? (R *)dst.data : rt_take<R>(scratch, rt_count(dst));
}

RT_INLINE float *rt_constants(const struct rt_tile *tile, int index)
{
    return (float *)tile->bias + index * rt_constant_stride(tile->channels);
}

/* Whole pixels of `values`, times a run of constants or plus one. */
RT_INLINE void rt_by_channel(bool multiplies, float *to, float *values, int count, const struct rt_tile *tile,
                             int index)
{
    for (int done = 0, n; done < count; done += n) {
        const int period = rt_min(rt_constant_period(tile->channels), count - done);

        n = (count - done) / period * period;
        if (multiplies)
            __bang_cycle_mul(to + done, values + done, rt_constants(tile, index), n, period);
        else
            __bang_cycle_add(to + done, values + done, rt_constants(tile, index), n, period);
    }
}

template <typename T> RT_INLINE void rt_fill_with(void *dst, int elements, int count, int stride, T value)
{
    if (elements <= 0)
        return;
    for (int done = 0; done < count; done += RT_MOST_SEGMENTS) {
        const int runs = rt_min(count - done, RT_MOST_SEGMENTS);
        char *first = (char *)dst + done * stride;

        if (runs == 1)
            __bang_write_value(first, elements, value);
        else
            __bang_write_value(first, elements, value, stride, runs - 1, stride * runs, 0);
    }
}

#define rt_fill     rt_fill_with<rt_element>
#define rt_fill_i16 rt_fill_with<int16_t>
#define rt_fill_i8  rt_fill_with<int8_t>

#endif
