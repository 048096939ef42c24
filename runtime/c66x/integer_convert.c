#include "runtime/c66x/kernels.h"

/* One channel along a row, since an image has few. `bytes` is a constant in every call. */
static inline void convert(int bytes, void *restrict dst, const float *restrict src, float factor,
                           const struct rt_tile *tile)
{
    const int spare = 32 - 8 * bytes, dst_pixel = tile->dst_pixel, src_pixel = tile->src_pixel;
    int left, to = 0;

#pragma MUST_ITERATE(1)
    for (left = tile->cols; left > 0; left--, to += dst_pixel, src += src_pixel) {
        const int value = _sshl(_spint(*src * factor), (unsigned)spare) >> spare;

        if (bytes == 2)
            ((int16_t *)dst)[to] = (int16_t)value;
        else
            ((int8_t *)dst)[to] = (int8_t)value;
    }
}

static inline void convert_tile(int bytes, const struct rt_tile *tile)
{
    int row, channel;

    for (row = 0; row < tile->rows; row++)
        for (channel = 0; channel < tile->channels; channel++)
            convert(bytes, (char *)tile->dst + (row * tile->dst_row + channel) * bytes,
                    (const float *)tile->src + row * tile->src_row + channel, ((const float *)tile->weights)[channel],
                    tile);
}

void rt_integer_convert_f32_i16(const struct rt_layer *layer, const struct rt_tile *tile)
{
    (void)layer;
    convert_tile(2, tile);
}

void rt_integer_convert_f32_i8(const struct rt_layer *layer, const struct rt_tile *tile)
{
    (void)layer;
    convert_tile(1, tile);
}

/* One pixel, since an output has many channels. */
static inline void to_floats(float *restrict dst, const int16_t *restrict src, const float *restrict factors, int count)
{
    int i;

#pragma MUST_ITERATE(1)
    for (i = 0; i < count; i++)
        dst[i] = (float)src[i] * factors[i];
}

void rt_integer_convert_i16_f32(const struct rt_layer *layer, const struct rt_tile *tile)
{
    int row, col;

    (void)layer;
    for (row = 0; row < tile->rows; row++)
        for (col = 0; col < tile->cols; col++)
            to_floats((float *)tile->dst + row * tile->dst_row + col * tile->dst_pixel,
                      (const int16_t *)tile->src + row * tile->src_row + col * tile->src_pixel,
                      (const float *)tile->weights, tile->channels);
}
