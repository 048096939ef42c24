/* Pooling and depthwise convolution, on the vector unit. */
#ifndef RT_KERNEL_WINDOW_H
#define RT_KERNEL_WINDOW_H

#include "runtime/bang/kernel_finish.h"

template <typename T>
RT_INLINE void rt_pool(const struct rt_layer *layer, T *results, T *image, int rows, int cols, int channels)
{
    __bang_maxpool(results, image, channels, rows, cols, layer->window_rows, layer->window_cols, layer->stride_cols,
                   layer->stride_rows);
}

template <typename T, typename U>
RT_INLINE void rt_mlu_maxpool(const struct rt_layer *layer, const struct rt_tile *tile)
{
    const rt_block<T> src = rt_src_block<T>(layer, tile, tile->channels);
    char *scratch = (char *)tile->scratch;
    U *results = rt_results<U, U>(tile, scratch);
    char *rest = scratch;

    rt_pool(layer, results, rt_packed(src, rest), src.rows, src.cols, src.channels);
    rt_finish_elements(layer, tile, results, scratch);
}

/* The vector unit pools no integers. */
template <typename T, typename U>
RT_INLINE void rt_mlu_integer_maxpool(const struct rt_layer *layer, const struct rt_tile *tile)
{
    typedef typename rt_traits<T>::exact exact;
    const rt_block<T> src = rt_src_block<T>(layer, tile, tile->channels);
    char *scratch = (char *)tile->scratch;
    exact *results = rt_results<exact, U>(tile, scratch);

    rt_pool(layer, results, rt_widened<exact>(src, scratch), src.rows, src.cols, src.channels);
    rt_deliver<U>(tile, results, tile->cols);
}

RT_INLINE bool rt_slides_by_one(const struct rt_layer *layer)
{
    return layer->stride_rows == 1 && layer->stride_cols == 1;
}

/* With a stride of one, a tap of the whole tile is one run of the source. The sums then have the source's width, and
 * their extra columns are dropped at the end. */
RT_INLINE int rt_sum_pitch(const struct rt_layer *layer, const struct rt_tile *tile)
{
    return rt_slides_by_one(layer) ? rt_source_cols(layer, tile->cols) : tile->cols;
}

/* Sums each window, weighted by the runs of constants from number `weights` on, unless that is 0. */
template <typename T, typename U>
RT_INLINE float *rt_sum_windows(const struct rt_layer *layer, const struct rt_tile *tile, int weights, char *&scratch)
{
    const int count = rt_result_count(tile, rt_sum_pitch(layer, tile));
    const rt_block<T> src = rt_src_block<T>(layer, tile, tile->channels);
    const bool is_dense = count == tile->rows * tile->cols * tile->channels;
    float *sums = is_dense ? rt_results<float, U>(tile, scratch) : rt_take<float>(scratch, count);
    char *rest = scratch;
    const rt_block<float> image = rt_dense_block(rt_floats(src, rest), src.rows, src.cols, src.channels);

    for (int tap = 0; tap < layer->window_rows * layer->window_cols; tap++) {
        const rt_block<float> cells =
            rt_tap_block(layer, tile, image, tap / layer->window_cols, tap % layer->window_cols);
        char *spare = rest;
        float *terms = rt_slides_by_one(layer) ? cells.data : rt_packed(cells, spare);

        if (weights) {
            float *products = tap == 0 ? sums : (float *)rest;

            rt_by_channel(true, products, terms, count, tile, weights + tap);
            terms = products;
        }
        if (tap > 0)
            __bang_add(sums, sums, terms, count);
        else if (terms != sums)
            rt_move(sums, terms, count * (int)sizeof(float));
    }
    return sums;
}

/* The weights are constants too: a run for each tap, row by row. */
template <typename T, typename U>
RT_INLINE void rt_mlu_depthwise(const struct rt_layer *layer, const struct rt_tile *tile)
{
    char *scratch = (char *)tile->scratch;
    float *sums = rt_sum_windows<T, U>(layer, tile, rt_traits<T>::is_integer ? RT_INTEGER_CONSTANTS : 1, scratch);

    rt_finish_sums<U>(layer, tile, sums, rt_sum_pitch(layer, tile), scratch);
}

/* How many of `window` cells from `start` lie in [0, extent); at least 1, as it is a divisor. */
RT_INLINE int rt_window_overlap(int start, int window, int extent)
{
    return rt_max(rt_min(start + window, extent) - rt_max(start, 0), 1);
}

/* The padding holds zeros and is not counted, so means at the image's edge are put right by row and by pixel. */
template <typename T, typename U>
RT_INLINE void rt_mlu_avgpool(const struct rt_layer *layer, const struct rt_tile *tile)
{
    const int pitch = rt_sum_pitch(layer, tile);
    char *scratch = (char *)tile->scratch;
    float *sums = rt_sum_windows<T, U>(layer, tile, 0, scratch);
    const int unit = rt_traits<T>::is_integer ? layer->window_rows * layer->window_cols : 1; /* their factor divides */

    for (int row = 0; row < tile->rows; row++) {
        const int top = (tile->row + row) * layer->stride_rows - layer->pad_top;
        const int cells = rt_window_overlap(top, layer->window_rows, layer->in_rows) * layer->window_cols;
        float *means = sums + row * pitch * tile->channels;

        __bang_mul_scalar(means, means, (float)unit / cells, tile->cols * tile->channels);
    }
    for (int col = 0; col < tile->cols; col++) {
        const int left = (tile->col + col) * layer->stride_cols - layer->pad_left;
        const int inside = rt_window_overlap(left, layer->window_cols, layer->in_cols);

        for (int row = 0; inside < layer->window_cols && row < tile->rows; row++) {
            float *means = sums + (row * pitch + col) * tile->channels;

            __bang_mul_scalar(means, means, (float)layer->window_cols / inside, tile->channels);
        }
    }
    if (rt_traits<T>::is_integer)
        rt_finish_sums<U>(layer, tile, sums, pitch, scratch);
    else
        rt_finish_floats<U>(layer, tile, sums, pitch, scratch);
}

#endif
