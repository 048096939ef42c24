/* The C66x's kernels (tile.h), and what a schedule does to tiles itself. Include this before any other runtime header.
 * Buffers start on 8 bytes, and `dst` overlaps no operand.
 * Inline functions take structures by pointer, since cl6x may not expand one that takes a structure by value. */
#ifndef RT_KERNELS_H
#define RT_KERNELS_H

#include <c6x.h>

/* A division is a library call, and a loop with a call is not pipelined. Each of Newton's steps doubles the 8 bits. */
static inline float rt_newton_reciprocal(float x)
{
    const float seed = _rcpsp(x);
    const float better = seed * (2.0f - x * seed);

    return better + better * (1.0f - x * better);
}

#define RT_RECIPROCAL(x) rt_newton_reciprocal(x)

#include "runtime/maths.h"
#include "runtime/tile.h"

typedef void rt_kernel(const struct rt_layer *layer, const struct rt_tile *tile);

/* The size of every tile's `inner`. The schedule defines it. */
extern const int rt_inner_floats;

/* Any convolution. For each group in the tile, `weights` holds its biases and then
 * [octet of filters][window row][window column][depth][filter]. Both are padded with zeros to whole octets. */
rt_kernel rt_direct;

/* Dense 3x3 convolutions of an even depth. `weights` holds the biases and then [point][octet][depth][filter], padded
 * likewise. `scratch` holds a slot for each point: a batch of patches by the larger of the depth and the padded
 * filters. */
rt_kernel rt_winograd2;
rt_kernel rt_winograd4;

/* These four take an even number of channels. For each pair of them, the depthwise `weights` hold the two biases and
 * then [tap][channel], padded with zeros to whole passes. */
rt_kernel rt_depthwise;
rt_kernel rt_maxpool;
rt_kernel rt_add;
rt_kernel rt_multiply;

/* On halfwords or bytes, with either as the result. `weights` holds a struct rt_channel for each of the tile's
 * channels, the activation's table if it has one, and then any weights, padded with zeros. */
#define RT_DECLARE_FOR_TYPES(name) rt_kernel name##_i16_i16, name##_i16_i8, name##_i8_i16, name##_i8_i8

/* A struct rt_weights_head, then [group][octet][four terms][two filters][two terms][filter][term, second first], of the
 * source's type. The terms are [window row][window column][lane] of a struct rt_integer_cut. */
RT_DECLARE_FOR_TYPES(rt_integer_direct);
/* It takes channels in fours, and its weights are halfwords: [four channels][tap][channel]. */
RT_DECLARE_FOR_TYPES(rt_integer_depthwise);
RT_DECLARE_FOR_TYPES(rt_integer_add);

/* `weights` holds each channel's factor. */
rt_kernel rt_integer_convert_f32_i16, rt_integer_convert_f32_i8, rt_integer_convert_i16_f32;

/* A pixel's channels are a multiple of 8 bytes. */
rt_kernel rt_maxpool_i16;
rt_kernel rt_maxpool_i8;

/* `count` runs of elements, `stride` bytes apart. */
void rt_fill(void *dst, int elements, int count, int stride, float value);
void rt_fill_i16(void *dst, int elements, int count, int stride, int value);
void rt_fill_i8(void *dst, int elements, int count, int stride, int value);
void rt_move(void *dst, const void *src, int bytes);

#endif
