/* Windows are gathered once into a panel in L1D's SRAM, as [quad][term][pixel], and then meet every octet of filters,
 * whose weights come through L1D's cache. */
#include "runtime/c66x/product.h"

#include "runtime/c66x/idma.h"
#include "runtime/c66x/pairs.h"
#include "runtime/c66x/windows.h"

/* One group of a tile. */
struct job {
    const struct rt_tile *tile;
    struct rt_window window;
    struct rt_panel_shape shape;
    const float *src, *bias, *weights;
    float *dst;
    int filters, terms;
    const struct rt_rectifier *rectifier; /* or null */
};

/* The pixels and the terms that are in the panel. A short last quad repeats its last pixel, sums and all. */
struct block {
    int src_at[RT_MOST_PIXELS], dst_at[RT_MOST_PIXELS];
    int quads, first_term, terms;
};

/* What the micro-kernel does with one octet. */
struct octet {
    const float *weights;
    const float *bias; /* null to add to what the outputs hold */
    const struct rt_rectifier *rectifier;
    int terms;
};

/* CMPYSP multiplies two pixels by two filters in one cycle, with nothing to broadcast. Being meant for complex numbers,
 * it gives the even pixel's products swapped and one of them negated, so that pixel's sums are kept in that form. */
static inline __float2_t twisted(__float2_t sums)
{
    return _ftof2(-_lof2(sums), _hif2(sums));
}

static inline __float2_t untwisted(__float2_t sums)
{
    return _ftof2(_lof2(sums), -_hif2(sums));
}

/* A pixel's sums for an octet. */
struct sums {
    __float2_t pair0, pair1, pair2, pair3;
};

static inline void load_sums(struct sums *sums, const float *values)
{
    sums->pair0 = rt_load_pair(values, 0);
    sums->pair1 = rt_load_pair(values, 1);
    sums->pair2 = rt_load_pair(values, 2);
    sums->pair3 = rt_load_pair(values, 3);
}

static inline void store_sums(float *values, const struct sums *sums)
{
    rt_store_pair(values, 0, sums->pair0);
    rt_store_pair(values, 1, sums->pair1);
    rt_store_pair(values, 2, sums->pair2);
    rt_store_pair(values, 3, sums->pair3);
}

static inline void twist_sums(struct sums *sums)
{
    sums->pair0 = twisted(sums->pair0);
    sums->pair1 = twisted(sums->pair1);
    sums->pair2 = twisted(sums->pair2);
    sums->pair3 = twisted(sums->pair3);
}

static inline void untwist_sums(struct sums *sums)
{
    sums->pair0 = untwisted(sums->pair0);
    sums->pair1 = untwisted(sums->pair1);
    sums->pair2 = untwisted(sums->pair2);
    sums->pair3 = untwisted(sums->pair3);
}

static inline void rectify_sums(struct sums *sums, __float2_t slope, __float2_t rise)
{
    sums->pair0 = rt_rectify(sums->pair0, slope, rise);
    sums->pair1 = rt_rectify(sums->pair1, slope, rise);
    sums->pair2 = rt_rectify(sums->pair2, slope, rise);
    sums->pair3 = rt_rectify(sums->pair3, slope, rise);
}

static inline void accumulate(__float2_t *even, __float2_t *odd, __float2_t pixels, __float2_t filters)
{
    const __x128_t products = _cmpysp(pixels, filters);

    *even = _daddsp(*even, _lof2_128(products));
    *odd = _daddsp(*odd, _hif2_128(products));
}

/* The micro-kernel, for pixels a to d. Each term takes 8 CMPYSP, 16 DADDSP and 8 loads: 32 multiply-adds in 4 cycles,
 * with all eight units busy and 32 registers of sums. No unit is left to copy the pixels across the core, so each side
 * loads its own, which `volatile` keeps apart. */
static inline void add_terms(struct sums *a, struct sums *b, struct sums *c, struct sums *d, const float *panel,
                             const float *weights, int terms)
{
    const volatile __float2_t *pixels = (const volatile __float2_t *)panel;

#pragma MUST_ITERATE(1)
#pragma UNROLL(1)
    for (; terms > 0; terms--, pixels += RT_QUAD / 2, weights += RT_OCTET) {
        const __float2_t ab = pixels[0], cd = pixels[1], ab_again = pixels[0], cd_again = pixels[1];
        const __float2_t w0 = rt_load_pair(weights, 0), w1 = rt_load_pair(weights, 1);
        const __float2_t w2 = rt_load_pair(weights, 2), w3 = rt_load_pair(weights, 3);

        accumulate(&a->pair0, &b->pair0, ab, w0);
        accumulate(&a->pair1, &b->pair1, ab, w1);
        accumulate(&c->pair0, &d->pair0, cd, w0);
        accumulate(&c->pair1, &d->pair1, cd, w1);
        accumulate(&a->pair2, &b->pair2, ab_again, w2);
        accumulate(&a->pair3, &b->pair3, ab_again, w3);
        accumulate(&c->pair2, &d->pair2, cd_again, w2);
        accumulate(&c->pair3, &d->pair3, cd_again, w3);
    }
    untwist_sums(a);
    untwist_sums(c);
}

/* `starts` and `rectifies` are constants in every call: a branch takes as long as a term and a half. */
static inline void multiply_as(int starts, int rectifies, const struct octet *octet, const float *panel, float *dst,
                               const int *at, int quads)
{
    const float *weights = octet->weights, *bias = octet->bias;
    const struct rt_rectifier *rectifier = octet->rectifier;
    const int terms = octet->terms;

#pragma MUST_ITERATE(1)
    for (; quads > 0; quads--, at += RT_QUAD, panel += terms * RT_QUAD) {
        float *to_a = dst + at[0], *to_b = dst + at[1], *to_c = dst + at[2], *to_d = dst + at[3];
        struct sums a, b, c, d;

        if (starts) {
            load_sums(&a, bias);
            b = c = d = a;
        } else {
            load_sums(&a, to_a);
            load_sums(&b, to_b);
            load_sums(&c, to_c);
            load_sums(&d, to_d);
        }
        twist_sums(&a);
        twist_sums(&c);
        add_terms(&a, &b, &c, &d, panel, weights, terms);
        if (rectifies) {
            rectify_sums(&a, rectifier->slope, rectifier->rise);
            rectify_sums(&b, rectifier->slope, rectifier->rise);
            rectify_sums(&c, rectifier->slope, rectifier->rise);
            rectify_sums(&d, rectifier->slope, rectifier->rise);
        }
        store_sums(to_a, &a);
        store_sums(to_b, &b);
        store_sums(to_c, &c);
        store_sums(to_d, &d);
    }
}

static void multiply_quads(const struct octet *octet, const float *panel, float *dst, const int *at, int quads)
{
    if (octet->bias && octet->rectifier)
        multiply_as(1, 1, octet, panel, dst, at, quads);
    else if (octet->bias)
        multiply_as(1, 0, octet, panel, dst, at, quads);
    else if (octet->rectifier)
        multiply_as(0, 1, octet, panel, dst, at, quads);
    else
        multiply_as(0, 0, octet, panel, dst, at, quads);
}

/* Quads whose outputs are not aligned, or are fewer than an octet, by way of a buffer. */
static void multiply_edge(const struct octet *octet, const float *panel, float *dst, const int *at, int quads,
                          int count)
{
    static const int rows[RT_EDGE_QUADS * RT_QUAD] = {0, 8, 16, 24, 32, 40, 48, 56, 64, 72, 80, 88, 96, 104, 112, 120};
    const int pixels = quads * RT_QUAD;
    union {
        __float2_t alignment;
        float sums[RT_EDGE_QUADS * RT_QUAD * RT_OCTET];
    } buffer;
    int filter, i;

    for (filter = 0; filter < RT_OCTET && !octet->bias; filter++) {
        const float *restrict from = dst + rt_min(filter, count - 1);

        for (i = 0; i < pixels; i++)
            buffer.sums[i * RT_OCTET + filter] = from[at[i]];
    }
    multiply_quads(octet, panel, buffer.sums, rows, quads);
    for (filter = 0; filter < count; filter++) {
        float *restrict to = dst + filter;

        for (i = 0; i < pixels; i++)
            to[at[i]] = buffer.sums[i * RT_OCTET + filter];
    }
}

/* Two terms in 4 cycles. */
static inline void gather_pairs(float *restrict panel, const float *src, const int *at, const struct rt_cursor *first,
                                int terms)
{
    const float *a = src + at[0], *b = src + at[1], *c = src + at[2], *d = src + at[3];
    struct rt_cursor cursor = *first;

#pragma MUST_ITERATE(1)
    for (; terms > 0; terms -= 2, panel += 2 * RT_QUAD, rt_step(&cursor)) {
        const __float2_t from_a = rt_load_pair(a, cursor.at), from_b = rt_load_pair(b, cursor.at);
        const __float2_t from_c = rt_load_pair(c, cursor.at), from_d = rt_load_pair(d, cursor.at);

        rt_store_pair(panel, 0, _ftof2(_lof2(from_b), _lof2(from_a)));
        rt_store_pair(panel, 1, _ftof2(_lof2(from_d), _lof2(from_c)));
        rt_store_pair(panel, 2, _ftof2(_hif2(from_b), _hif2(from_a)));
        rt_store_pair(panel, 3, _ftof2(_hif2(from_d), _hif2(from_c)));
    }
}

/* One term in 3 cycles, for thin layers such as the first. */
static inline void gather_singles(float *restrict panel, const float *src, const int *at, const struct rt_cursor *first,
                                  int terms)
{
    const float *a = src + at[0], *b = src + at[1], *c = src + at[2], *d = src + at[3];
    struct rt_cursor cursor = *first;

#pragma MUST_ITERATE(1)
    for (; terms > 0; terms--, panel += RT_QUAD, rt_step(&cursor)) {
        rt_store_pair(panel, 0, _ftof2(b[cursor.at], a[cursor.at]));
        rt_store_pair(panel, 1, _ftof2(d[cursor.at], c[cursor.at]));
    }
}

static void gather(const struct job *job, const struct block *block)
{
    const int paired = rt_is_pair_aligned(job->src) && rt_window_is_in_units(&job->window, job->tile, 2);
    const struct rt_cursor first = rt_cursor_at(&job->window, block->first_term, paired);
    const int quads = block->quads, terms = block->terms;
    const float *src = job->src;
    float *panel = (float *)job->tile->inner;
    int quad;

    if (paired)
        for (quad = 0; quad < quads; quad++, panel += terms * RT_QUAD)
            gather_pairs(panel, src, block->src_at + quad * RT_QUAD, &first, terms);
    else
        for (quad = 0; quad < quads; quad++, panel += terms * RT_QUAD)
            gather_singles(panel, src, block->src_at + quad * RT_QUAD, &first, terms);
}

static void multiply_block(const struct job *job, const struct block *block)
{
    const float *panel = (const float *)job->tile->inner;
    const int aligned = rt_is_pair_aligned(job->dst), starts = job->tile->first && block->first_term == 0;
    struct octet octet;
    int filter, quad;

    octet.terms = block->terms;
    octet.rectifier = block->first_term + block->terms == job->terms ? job->rectifier : 0;
    for (filter = 0; filter < job->filters; filter += RT_OCTET) {
        const int count = rt_min(job->filters - filter, RT_OCTET);

        octet.weights = job->weights + filter * job->terms + block->first_term * RT_OCTET;
        octet.bias = starts ? job->bias + filter : 0;
        rt_touch(octet.weights, octet.terms * RT_OCTET * (int)sizeof(float));
        if (aligned && count == RT_OCTET) {
            multiply_quads(&octet, panel, job->dst + filter, block->dst_at, block->quads);
            continue;
        }
        for (quad = 0; quad < block->quads; quad += RT_EDGE_QUADS)
            multiply_edge(&octet, panel + quad * octet.terms * RT_QUAD, job->dst + filter,
                          block->dst_at + quad * RT_QUAD, rt_min(block->quads - quad, RT_EDGE_QUADS), count);
    }
}

static void convolve_group(const struct job *job, const struct rt_layer *layer)
{
    const struct rt_tile *tile = job->tile;
    const int most = job->shape.quads * RT_QUAD;
    struct rt_raster src, dst;
    struct block block;
    int left;

    rt_raster_start(&src, tile->cols, tile->src_pixel * layer->stride_cols, tile->src_row * layer->stride_rows);
    rt_raster_start(&dst, tile->cols, tile->dst_pixel, tile->dst_row);
    for (left = tile->rows * tile->cols; left > 0; left -= most) {
        const int pixels = rt_min(left, most);

        block.quads = rt_divide_up(pixels, RT_QUAD);
        rt_list_pixels(&src, block.src_at, pixels);
        rt_list_pixels(&dst, block.dst_at, pixels);
        for (block.first_term = 0; block.first_term < job->terms; block.first_term += job->shape.terms) {
            block.terms = rt_min(job->shape.terms, job->terms - block.first_term);
            gather(job, &block);
            multiply_block(job, &block);
        }
    }
}

void rt_direct(const struct rt_layer *layer, const struct rt_tile *tile)
{
    const int filters = rt_min(layer->group_outputs, tile->channels), padded = rt_round_up(filters, RT_OCTET);
    struct rt_rectifier rectifier;
    struct job job;
    int group;

    job.tile = tile;
    rt_find_window(&job.window, layer, tile);
    job.filters = filters;
    job.terms = layer->window_rows * layer->window_cols * tile->depth;
    job.shape = rt_panel_shape_for(job.terms, rt_inner_floats);
    job.rectifier = tile->last && rt_find_rectifier(layer->activation, &rectifier) ? &rectifier : 0;
    for (group = 0; group * filters < tile->channels; group++) {
        job.src = (const float *)tile->src + group * layer->group_inputs;
        job.dst = (float *)tile->dst + group * filters;
        job.bias = (const float *)tile->weights + group * padded * (1 + job.terms);
        job.weights = job.bias + padded;
        convolve_group(&job, layer);
    }
    if (tile->last && !job.rectifier)
        rt_activate(layer, tile);
}

/* Both operands are in the inner memory. */
static inline void multiply_slab(float *dst, int dst_pixel, const float *panel, int quads, const float *weights,
                                 int octets, int terms)
{
    int quad;

#pragma MUST_ITERATE(1)
    for (; octets > 0; octets--, dst += RT_OCTET, weights += terms * RT_OCTET) {
        float *restrict to_a = dst, *restrict to_b = dst + dst_pixel;
        float *restrict to_c = dst + 2 * dst_pixel, *restrict to_d = dst + 3 * dst_pixel;
        const float *pixels = panel;
        int at = 0;

#pragma MUST_ITERATE(1)
        for (quad = quads; quad > 0; quad--, pixels += terms * RT_QUAD, at += RT_QUAD * dst_pixel) {
            struct sums a = {0.0, 0.0, 0.0, 0.0}, b = a, c = a, d = a;

            add_terms(&a, &b, &c, &d, pixels, weights, terms);
            store_sums(to_b + at, &b);
            store_sums(to_d + at, &d);
            store_sums(to_a + at, &a);
            store_sums(to_c + at, &c);
        }
    }
}

/* While one slab of weights is multiplied, IDMA brings the next to the other half of the inner memory, and with a
 * point's first slab comes the next point's panel. */
void rt_multiply_points(const struct rt_tile *tile, const struct rt_points *cut, int first_point, int points, int quads)
{
    const int depth = tile->depth, filters = cut->filters, slab = cut->slab, slot = cut->slot;
    const int term_bytes = depth * (int)sizeof(float), half = rt_inner_floats / 2;
    const float *weights = (const float *)tile->weights + filters * (1 + first_point * depth);
    float *products = (float *)tile->scratch + first_point * slot;
    float *const panels = (float *)tile->inner, *const slabs = panels + cut->batch * depth;
    int panel_at = 0, slab_at = 0, filter = 0, count = slab;

    rt_fence();
    rt_idma_copy(slabs, weights, slab * term_bytes);
    rt_idma_copy(panels, products, quads * RT_QUAD * term_bytes);
#pragma MUST_ITERATE(1)
    while (points > 0) {
        const int rest = filters - filter - count, next_count = rest > 0 ? rt_min(slab, rest) : slab;

        weights += count * depth;
        rt_idma_wait();
        if (rest > 0 || points > 1)
            rt_idma_copy(slabs + (half - slab_at), weights, next_count * term_bytes);
        if (filter == 0 && points > 1)
            rt_idma_copy(panels + (half - panel_at), products + slot, quads * RT_QUAD * term_bytes);
        multiply_slab(products + filter, filters, panels + panel_at, quads, slabs + slab_at,
                      (int)((unsigned)count / RT_OCTET), depth);
        slab_at = half - slab_at;
        filter = rest > 0 ? filter + count : 0;
        count = next_count;
        if (rest == 0) {
            points--;
            products += slot;
            panel_at = half - panel_at;
        }
    }
}
