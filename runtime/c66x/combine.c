/* Sums and products of `src` and `side`, in 3 cycles a pair. */
#include "runtime/c66x/pairs.h"

/* `multiplies` is a constant in every call. */
static inline void combine_row(int multiplies, float *restrict dst, const float *restrict src,
                               const float *restrict side, const struct rt_tile *tile,
                               const struct rt_rectifier *rectifier)
{
    const __float2_t slope = rectifier->slope, rise = rectifier->rise;
    struct rt_walk walk;
    int left;

    rt_walk_start(&walk, tile->channels, tile->dst_pixel, tile->src_pixel, tile->side_pixel);
#pragma MUST_ITERATE(1)
    for (left = tile->cols * walk.pairs; left > 0; left--, rt_walk_on(&walk)) {
        const __float2_t a = rt_load_pair(src, walk.from.at), b = rt_load_pair(side, walk.side.at);

        rt_store_pair(dst, walk.to.at, rt_rectify(multiplies ? _dmpysp(a, b) : _daddsp(a, b), slope, rise));
    }
}

static inline void combine(int multiplies, const struct rt_layer *layer, const struct rt_tile *tile)
{
    struct rt_rectifier rectifier;
    const int rectifies = rt_find_rectifier(layer->activation, &rectifier);
    int row;

    for (row = 0; row < tile->rows; row++)
        combine_row(multiplies, (float *)tile->dst + row * tile->dst_row,
                    (const float *)tile->src + row * tile->src_row, (const float *)tile->side + row * tile->side_row,
                    tile, &rectifier);
    if (!rectifies)
        rt_activate(layer, tile);
}

void rt_add(const struct rt_layer *layer, const struct rt_tile *tile)
{
    combine(0, layer, tile);
}

void rt_multiply(const struct rt_layer *layer, const struct rt_tile *tile)
{
    combine(1, layer, tile);
}
