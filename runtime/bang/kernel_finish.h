/* From a kernel's results to its tile: bias, activation, narrowing, and the watch for values beyond f16. */
#ifndef RT_KERNEL_FINISH_H
#define RT_KERNEL_FINISH_H

#include "runtime/bang/kernel_tile.h"

/* Whether this task has made a value that a half cannot hold, and room for two searches' results. */
__nram__ int rt_overflowed[1];
__nram__ half rt_extreme[16];

/* The largest half counts as too large, so this is right whether conversions saturate or give infinities. */
RT_INLINE void rt_check_range(half *values, int count)
{
    __bang_argmax(rt_extreme, values, count);
    __bang_argmin(rt_extreme + 8, values, count);
    if (!((float)rt_extreme[0] < -RT_LOWEST_F16 && (float)rt_extreme[8] > RT_LOWEST_F16))
        rt_overflowed[0] = 1;
}

template <typename U> RT_INLINE void rt_check_range(U *, int)
{
}

RT_INLINE void rt_watch_range()
{
    rt_overflowed[0] = 0;
}

/* Each part has a word in GDRAM, which keeps one more than the first layer that overflowed. */
RT_INLINE void rt_report_range(int *word, int layer)
{
    if (rt_overflowed[0] && *word == 0)
        *word = layer + 1;
}

/* To the nearest. Floats stay where they are; the others may be written over their source. */
RT_INLINE void rt_narrow(float *, float *, int)
{
}

RT_INLINE void rt_narrow(half *to, float *from, int count)
{
    __bang_float2half_rn(to, from, count);
}

RT_INLINE void rt_narrow(int16_t *to, float *from, int count)
{
    __bang_float2int16_rn(to, from, count, 0);
}

RT_INLINE void rt_narrow(int8_t *to, float *from, int count)
{
    __bang_float2int8_rn(to, from, count, 0);
}

RT_INLINE void rt_narrow(int8_t *to, half *from, int count)
{
    __bang_half2int8_rn(to, from, count, 0);
}

/* The values in results whose rows are `pitch` pixels apart. */
RT_INLINE int rt_result_count(const struct rt_tile *tile, int pitch)
{
    return ((tile->rows - 1) * pitch + tile->cols) * tile->channels;
}

template <typename U> RT_INLINE void rt_unpack(const struct rt_tile *tile, U *values, int pitch)
{
    const rt_block<U> results = {values,         tile->rows,     tile->cols,
                                 tile->channels, tile->channels, pitch * tile->channels};

    if (values != tile->dst)
        rt_copy_block((U *)tile->dst, tile->dst_pixel, tile->dst_row, results);
}

/* Leaves floats, or halves that are to be bytes, in `dst`. Integers must be in range already. */
template <typename U, typename R> RT_INLINE void rt_deliver(const struct rt_tile *tile, R *results, int pitch)
{
    const bool is_direct = sizeof(U) < sizeof(float) && pitch == tile->cols && rt_is_dense(rt_dst_block<U>(tile));
    U *values = is_direct ? (U *)tile->dst : (U *)results;

    rt_narrow(values, results, rt_result_count(tile, pitch));
    rt_check_range(values, rt_result_count(tile, pitch));
    rt_unpack(tile, values, pitch);
}

/* Conversions are not known to saturate. A relu needs no step of its own, since its floor is the lower limit. */
template <typename U> RT_INLINE void rt_saturate_run(float *values, int count, bool is_relu)
{
    const float largest = rt_traits<U>::largest;

    rt_vector_clamp(values, values, is_relu ? 0.0f : -largest - 1, largest, count);
}

template <typename U>
RT_INLINE void rt_activate_integers(const struct rt_layer *layer, const struct rt_tile *tile, float *values, int count,
                                    float *spare)
{
    const int slope = rt_negative_slope(layer->activation), one = rt_negative_slope(RT_LINEAR);

    if (slope == RT_BY_TABLE) {
        rt_vector_activate(layer->activation, values, count, spare);
        rt_by_channel(true, values, values, count, tile, RT_RESULT_FACTOR);
    } else if (slope > 0 && slope < one) {
        for (int done = 0; done < count; done += RT_ACTIVATION_RUN)
            rt_vector_leak(values + done, (float)slope / one, spare, rt_min(count - done, RT_ACTIVATION_RUN));
    }
    rt_saturate_run<U>(values, count, slope == 0);
}

/* A half holds a byte's range to a sixteenth of a step, and the vector unit takes twice as many at once. One that
 * overflows is clamped like any other. The leak goes where the floats' second half was. */
RT_INLINE void rt_finish_bytes(int slope, const struct rt_tile *tile, float *results, int pitch)
{
    const int count = rt_result_count(tile, pitch), one = rt_negative_slope(RT_LINEAR);
    half *values = (half *)results, *leak = values + count;

    rt_narrow(values, results, count);
    if (slope > 0 && slope < one) {
        __bang_mul_scalar(leak, values, (half)((float)slope / one), count);
        __bang_maxequal(values, values, leak, count);
    }
    __bang_maxeq_scalar(values, values, (half)(slope == 0 ? 0.0f : -128.0f), count);
    __bang_mineq_scalar(values, values, (half)127.0f, count);
    rt_deliver<int8_t>(tile, values, pitch);
}

/* Activates the results, and leaves them in `dst`. */
template <typename U>
RT_INLINE void rt_finish_floats(const struct rt_layer *layer, const struct rt_tile *tile, float *results, int pitch,
                                char *scratch)
{
    if (sizeof(U) == 1 && rt_negative_slope(layer->activation) != RT_BY_TABLE) {
        rt_finish_bytes(rt_negative_slope(layer->activation), tile, results, pitch);
        return;
    }
    if (rt_traits<U>::is_integer)
        rt_activate_integers<U>(layer, tile, results, rt_result_count(tile, pitch), (float *)scratch);
    else
        rt_vector_activate(layer->activation, results, rt_result_count(tile, pitch), (float *)scratch);
    rt_deliver<U>(tile, results, pitch);
}

/* Likewise for sums that need their bias and, if they are of integers, their factor. */
template <typename U>
RT_INLINE void rt_finish_sums(const struct rt_layer *layer, const struct rt_tile *tile, float *sums, int pitch,
                              char *scratch)
{
    const int count = rt_result_count(tile, pitch), period = rt_constant_period(tile->channels);
    const int fused = rt_traits<U>::is_integer ? count / period * period : 0;

    if (fused > 0)
        __bang_fusion(FUSION_FMA, sums, sums, rt_constants(tile, RT_SUM_FACTOR), rt_constants(tile, RT_BIAS), fused,
                      period);
    if (rt_traits<U>::is_integer)
        rt_by_channel(true, sums + fused, sums + fused, count - fused, tile, RT_SUM_FACTOR);
    rt_by_channel(false, sums + fused, sums + fused, count - fused, tile, RT_BIAS);
    rt_finish_floats<U>(layer, tile, sums, pitch, scratch);
}

/* Likewise for dense floats or halves that already have the result's type. */
template <typename U>
RT_INLINE void rt_finish_elements(const struct rt_layer *layer, const struct rt_tile *tile, U *results, char *scratch)
{
    if (layer->activation == RT_LINEAR) {
        rt_unpack(tile, results, tile->cols);
    } else {
        float *floats = rt_floats(rt_dense_block(results, tile->rows, tile->cols, tile->channels), scratch);

        rt_finish_floats<U>(layer, tile, floats, tile->cols, scratch);
    }
}

#endif
