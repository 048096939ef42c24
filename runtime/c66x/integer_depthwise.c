/* Four channels at a time visit a block of pixels, with nine taps' weights in registers. Larger windows take more
 * passes. The sums fit words, and wait in the inner memory. */
#include "runtime/c66x/integers.h"

#define FOUR RT_INTEGER_TERMS

struct sums {
    long long low, high; /* two channels each */
};

static inline void add_tap(struct sums *sums, int bytes, const char *tap, int four, long long weights)
{
    const __x128_t products = _dmpy2(rt_four_elements(bytes, tap, four), weights);

    sums->low = _dadd(sums->low, _lo128(products));
    sums->high = _dadd(sums->high, _hi128(products));
}

/* `bytes` and `adds` are constants in every call. */
static inline void visit(int bytes, int adds, int32_t *restrict totals, const char *src, const int *taps,
                         const int16_t *weights, const int *fours, int count)
{
    const char *t0 = src + taps[0] * bytes, *t1 = src + taps[1] * bytes, *t2 = src + taps[2] * bytes;
    const char *t3 = src + taps[3] * bytes, *t4 = src + taps[4] * bytes, *t5 = src + taps[5] * bytes;
    const char *t6 = src + taps[6] * bytes, *t7 = src + taps[7] * bytes, *t8 = src + taps[8] * bytes;
    const long long w0 = rt_four_elements(2, weights, 0), w1 = rt_four_elements(2, weights, 1);
    const long long w2 = rt_four_elements(2, weights, 2), w3 = rt_four_elements(2, weights, 3);
    const long long w4 = rt_four_elements(2, weights, 4), w5 = rt_four_elements(2, weights, 5);
    const long long w6 = rt_four_elements(2, weights, 6), w7 = rt_four_elements(2, weights, 7);
    const long long w8 = rt_four_elements(2, weights, 8);
    int i;

#pragma MUST_ITERATE(1)
    for (i = 0; i < count; i++, totals += RT_OCTET) {
        const int four = fours[i];
        const __x128_t first = _dmpy2(rt_four_elements(bytes, t0, four), w0);
        struct sums sums;

        sums.low = _lo128(first);
        sums.high = _hi128(first);
        add_tap(&sums, bytes, t1, four, w1);
        add_tap(&sums, bytes, t2, four, w2);
        add_tap(&sums, bytes, t3, four, w3);
        add_tap(&sums, bytes, t4, four, w4);
        add_tap(&sums, bytes, t5, four, w5);
        add_tap(&sums, bytes, t6, four, w6);
        add_tap(&sums, bytes, t7, four, w7);
        add_tap(&sums, bytes, t8, four, w8);
        _amem8(totals) = adds ? _dadd(_amem8_const(totals), sums.low) : sums.low;
        _amem8(totals + 2) = adds ? _dadd(_amem8_const(totals + 2), sums.high) : sums.high;
    }
}

static void sum_pass(int bytes, int adds, int32_t *totals, const char *src, const int *taps, const int16_t *weights,
                     const int *fours, int count)
{
    if (bytes == 2 && adds)
        visit(2, 1, totals, src, taps, weights, fours, count);
    else if (bytes == 2)
        visit(2, 0, totals, src, taps, weights, fours, count);
    else if (adds)
        visit(1, 1, totals, src, taps, weights, fours, count);
    else
        visit(1, 0, totals, src, taps, weights, fours, count);
}

static void convolve(const struct rt_layer *layer, const struct rt_tile *tile, int src_bytes, int dst_bytes)
{
    const int tap_count = rt_round_up(layer->window_rows * layer->window_cols, RT_DEPTHWISE_TAPS);
    const int most = rt_piece_size(tile->rows * tile->cols, RT_MOST_PIXELS, 1);
    int taps[RT_MOST_INTEGER_TAPS], fours[RT_MOST_PIXELS], dst_at[RT_MOST_PIXELS], left, channel, tap;
    int32_t *sums = (int32_t *)tile->inner;
    struct rt_raster src, dst;
    struct rt_integer_op op;

    rt_open_op(&op, layer, tile, src_bytes, dst_bytes);
    rt_tap_offsets(layer, tile, 0, tap_count, taps);
    rt_raster_start(&src, tile->cols, tile->src_pixel * layer->stride_cols / FOUR,
                    tile->src_row * layer->stride_rows / FOUR);
    rt_raster_start(&dst, tile->cols, tile->dst_pixel, tile->dst_row);
    for (left = tile->rows * tile->cols; left > 0; left -= most) {
        const int count = rt_min(left, most);

        rt_list_pixels(&src, fours, count);
        rt_list_pixels(&dst, dst_at, count);
        for (channel = 0; channel < tile->channels; channel += FOUR) {
            for (tap = 0; tap < tap_count; tap += RT_DEPTHWISE_TAPS)
                sum_pass(op.src_bytes, tap > 0, sums, (const char *)tile->src + channel * op.src_bytes, taps + tap,
                         (const int16_t *)op.weights + channel * tap_count + tap * FOUR, fours, count);
            rt_store_sums(&op, channel, FOUR, dst_at, count, sums, 0);
        }
    }
}

RT_DEFINE_FOR_TYPES(rt_integer_depthwise, convolve)
