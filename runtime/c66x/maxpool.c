/* Four cells of the window in each pass over a row, eight bytes at a time. The padding holds the lowest number. */
#include "runtime/c66x/pairs.h"
#include "runtime/c66x/windows.h"

#define SIGN_BITS 0x80808080U

/* The bytes of an element: floats, halfwords or bytes. This and `starts` are constants in every call. */
static inline __float2_t larger(int bytes, __float2_t a, __float2_t b)
{
    if (bytes == 4)
        return _ftof2(rt_max_float(_hif2(a), _hif2(b)), rt_max_float(_lof2(a), _lof2(b)));
    return _lltof2(bytes == 2 ? _dmax2(_f2toll(a), _f2toll(b)) : _dmaxu4(_f2toll(a), _f2toll(b)));
}

/* Bytes can only be compared as unsigned, so their signs are flipped meanwhile. */
static inline __float2_t flipped(int bytes, __float2_t values)
{
    return bytes == 1 ? _lltof2(_f2toll(values) ^ _itoll(SIGN_BITS, SIGN_BITS)) : values;
}

static inline __float2_t cell(int bytes, const char *values, int pair)
{
    return flipped(bytes, rt_load_pair((const float *)values, pair));
}

/* In a later pass than the first, `dst` is one more cell and there is no rectifier. */
static inline void pool_row(int bytes, int starts, char *restrict dst, const char *restrict src, const int *taps,
                            const struct rt_layer *layer, const struct rt_tile *tile,
                            const struct rt_rectifier *rectifier)
{
    const char *t0 = src + taps[0] * bytes, *t1 = src + taps[1] * bytes;
    const char *t2 = src + taps[2] * bytes, *t3 = src + taps[3] * bytes;
    const __float2_t slope = rectifier->slope, rise = rectifier->rise;
    struct rt_walk walk;
    int left;

    rt_walk_start(&walk, tile->channels * bytes >> 2, tile->dst_pixel * bytes >> 2,
                  tile->src_pixel * layer->stride_cols * bytes >> 2, 0);
#pragma MUST_ITERATE(1)
    for (left = tile->cols * walk.pairs; left > 0; left--, rt_walk_on(&walk)) {
        __float2_t largest = larger(bytes, larger(bytes, cell(bytes, t0, walk.from.at), cell(bytes, t1, walk.from.at)),
                                    larger(bytes, cell(bytes, t2, walk.from.at), cell(bytes, t3, walk.from.at)));

        if (!starts)
            largest = larger(bytes, largest, cell(bytes, dst, walk.to.at));
        else if (bytes == 4)
            largest = rt_rectify(largest, slope, rise);
        rt_store_pair((float *)dst, walk.to.at, flipped(bytes, largest));
    }
}

static inline void pool(int bytes, const struct rt_layer *layer, const struct rt_tile *tile,
                        const struct rt_rectifier *rectifier)
{
    int taps[RT_POOL_TAPS], tap, row;

    for (tap = 0; tap < layer->window_rows * layer->window_cols; tap += RT_POOL_TAPS) {
        rt_tap_offsets(layer, tile, tap, RT_POOL_TAPS, taps);
        for (row = 0; row < tile->rows; row++) {
            const char *src = (const char *)tile->src + row * layer->stride_rows * tile->src_row * bytes;
            char *dst = (char *)tile->dst + row * tile->dst_row * bytes;

            if (tap == 0)
                pool_row(bytes, 1, dst, src, taps, layer, tile, rectifier);
            else
                pool_row(bytes, 0, dst, src, taps, layer, tile, rectifier);
        }
    }
}

void rt_maxpool(const struct rt_layer *layer, const struct rt_tile *tile)
{
    const int one_pass = layer->window_rows * layer->window_cols <= RT_POOL_TAPS;
    struct rt_rectifier rectifier;
    const int rectifies = rt_find_rectifier(one_pass ? layer->activation : RT_LINEAR, &rectifier);

    pool(4, layer, tile, &rectifier);
    if (!rectifies)
        rt_activate(layer, tile);
}

static const struct rt_rectifier unused = {0.0, 0.0};

void rt_maxpool_i16(const struct rt_layer *layer, const struct rt_tile *tile)
{
    pool(2, layer, tile, &unused);
}

void rt_maxpool_i8(const struct rt_layer *layer, const struct rt_tile *tile)
{
    pool(1, layer, tile, &unused);
}
