/* Winograd's F(m x m, 3 x 3). A batch of patches is transformed into one panel for each of the (m + 2)^2 points; each
 * panel is multiplied by that point's weights; and the products are transformed back. Either transform is a pass down
 * the columns into the inner memory and a pass along the rows out of it, two channels at a time.
 *
 * Besides 0 and infinity, the points are +-1 for m = 2, and +-3/4 and +-3/2 for m = 4. A single output needs only the
 * first three, given the right inputs past the edge. So a quad of patches that is one output high, a flat one, takes
 * three rows of points and skips the rest. */
#include "runtime/c66x/pairs.h"
#include "runtime/c66x/product.h"
#include "runtime/c66x/windows.h"

/* One side of a one-dimensional transform: `count` values `step` floats apart, for each pair of channels in each of
 * several runs. Inputs past the count repeat the last one, and outputs past it are dropped. In the inner memory a
 * patch's values lie together, so that the steps are constants, which save registers and keep to different banks. */
struct comb {
    int count, step, pair_stride, run_stride;
};

enum ending { STORE, START_SUM, ADD_TO_SUM };

/* A patch's first output. */
struct patch {
    int row, col;
};

struct job {
    const struct rt_tile *tile;
    struct rt_points cut;
    int input_chunk, output_chunk; /* the channels of one round of each transform */
    struct rt_rectifier rectifier;
};

static inline struct comb comb_of(int count, int step, int pair_stride, int run_stride)
{
    struct comb comb;

    comb.count = count;
    comb.step = step;
    comb.pair_stride = pair_stride;
    comb.run_stride = run_stride;
    return comb;
}

static inline int tooth(const struct comb *comb, int index)
{
    return rt_min(index, comb->count - 1) * comb->step;
}

static inline void start_walk(struct rt_walk *walk, int run, const struct comb *out, const struct comb *in)
{
    rt_walk_start(walk, run, 0, 0, 0);
    rt_track_start(&walk->to, run, out->pair_stride, out->run_stride);
    rt_track_start(&walk->from, run, in->pair_stride, in->run_stride);
}

/* a - factor * b */
static inline __float2_t less(__float2_t a, float factor, __float2_t b)
{
    return _dsubsp(a, _dmpysp(rt_both(factor), b));
}

/* a + factor * b */
static inline __float2_t plus(__float2_t a, float factor, __float2_t b)
{
    return _daddsp(a, _dmpysp(rt_both(factor), b));
}

/* If `apart` is not 0, a pair's second channel goes that many floats after its first. */
static inline void put(int apart, float *values, int pair, __float2_t value)
{
    if (apart) {
        values[2 * pair] = _lof2(value);
        values[2 * pair + apart] = _hif2(value);
    } else {
        rt_store_pair(values, pair, value);
    }
}

/* B' d, as fast as the two .D units load and store. Here and below, `outputs` is m, or 1 for m = 4 down a flat patch.
 * It, `apart` and `ending` are constants in every call, so no test of them is left in a loop. */
static inline void spread(int outputs, int apart, float *to, const struct comb *out, const float *from,
                          const struct comb *in, int runs, int run)
{
    const float *d0 = from, *d1 = from + tooth(in, 1), *d2 = from + tooth(in, 2);
    const float *d3 = from + tooth(in, 3), *d4 = from + tooth(in, 4), *d5 = from + tooth(in, 5);
    float *restrict t0 = to, *restrict t1 = to + tooth(out, 1), *restrict t2 = to + tooth(out, 2);
    float *restrict t3 = to + tooth(out, 3), *restrict t4 = to + tooth(out, 4), *restrict t5 = to + tooth(out, 5);
    struct rt_walk walk;
    int left;

    start_walk(&walk, run, out, in);
#pragma MUST_ITERATE(1)
    for (left = runs * walk.pairs; left > 0; left--, rt_walk_on(&walk)) {
        const __float2_t x0 = rt_load_pair(d0, walk.from.at), x1 = rt_load_pair(d1, walk.from.at);
        const __float2_t x2 = rt_load_pair(d2, walk.from.at), x3 = outputs > 1 ? rt_load_pair(d3, walk.from.at) : x2;

        if (outputs == 1) { /* as below, with the x3 and x4 that make the large parts zero */
            const __float2_t even = _dmpysp(rt_both(-1.6875f), x2), odd = _dmpysp(rt_both(-1.265625f), x1);

            put(apart, t0, walk.to.at, less(_dmpysp(rt_both(1.265625f), x0), 2.25f, x2));
            put(apart, t1, walk.to.at, _daddsp(even, odd));
            put(apart, t2, walk.to.at, _dsubsp(even, odd));
        } else if (outputs == 2) {
            put(apart, t0, walk.to.at, _dsubsp(x0, x2));
            put(apart, t1, walk.to.at, _daddsp(x1, x2));
            put(apart, t2, walk.to.at, _dsubsp(x2, x1));
            put(apart, t3, walk.to.at, _dsubsp(x3, x1));
        } else {
            const __float2_t x4 = rt_load_pair(d4, walk.from.at), x5 = rt_load_pair(d5, walk.from.at);
            /* The even and odd parts at 3/4 and at 3/2. */
            const __float2_t small_even = less(x4, 2.25f, x2), small_part = less(x3, 2.25f, x1);
            const __float2_t small_odd = _dmpysp(rt_both(0.75f), small_part);
            const __float2_t large_even = less(x4, 0.5625f, x2);
            const __float2_t large_odd = _dmpysp(rt_both(1.5f), less(x3, 0.5625f, x1));

            put(apart, t0, walk.to.at, less(small_even, 0.5625f, less(x2, 2.25f, x0)));
            put(apart, t1, walk.to.at, _daddsp(small_even, small_odd));
            put(apart, t2, walk.to.at, _dsubsp(small_even, small_odd));
            put(apart, t3, walk.to.at, _daddsp(large_even, large_odd));
            put(apart, t4, walk.to.at, _dsubsp(large_even, large_odd));
            put(apart, t5, walk.to.at, less(less(x5, 2.25f, x3), 0.5625f, small_part));
        }
    }
}

static inline void finish(enum ending ending, float *values, int pair, __float2_t value, __float2_t bias,
                          __float2_t slope, __float2_t rise)
{
    if (ending == START_SUM)
        value = rt_rectify(_daddsp(value, bias), slope, rise);
    else if (ending == ADD_TO_SUM)
        value = _daddsp(value, rt_load_pair(values, pair));
    rt_store_pair(values, pair, value);
}

/* A' x. */
static inline void collect(int outputs, enum ending ending, float *to, const struct comb *out, const float *from,
                           const struct comb *in, int runs, int run, const float *biases,
                           const struct rt_rectifier *rectifier)
{
    const float *m0 = from, *m1 = from + tooth(in, 1), *m2 = from + tooth(in, 2);
    const float *m3 = from + tooth(in, 3), *m4 = from + tooth(in, 4), *m5 = from + tooth(in, 5);
    float *restrict y0 = to, *restrict y1 = to + tooth(out, 1);
    float *restrict y2 = to + tooth(out, 2), *restrict y3 = to + tooth(out, 3);
    const __float2_t slope = rectifier->slope, rise = rectifier->rise;
    const int count = out->count;
    struct rt_walk walk;
    int left;

    start_walk(&walk, run, out, in);
#pragma MUST_ITERATE(1)
    for (left = runs * walk.pairs; left > 0; left--, rt_walk_on(&walk)) {
        const __float2_t x0 = rt_load_pair(m0, walk.from.at), x1 = rt_load_pair(m1, walk.from.at);
        const __float2_t x2 = rt_load_pair(m2, walk.from.at), x3 = outputs > 1 ? rt_load_pair(m3, walk.from.at) : x2;
        const __float2_t small_sum = _daddsp(x1, x2), small_gap = _dsubsp(x1, x2);
        const __float2_t bias = ending == START_SUM ? rt_load_pair(biases, walk.side.at) : rt_both(0.0f);

        if (outputs <= 2) {
            finish(ending, y0, walk.to.at, _daddsp(x0, small_sum), bias, slope, rise);
            if (outputs == 2 && count > 1)
                finish(ending, y1, walk.to.at, _daddsp(small_gap, x3), bias, slope, rise);
        } else {
            const __float2_t x4 = rt_load_pair(m4, walk.from.at), x5 = rt_load_pair(m5, walk.from.at);
            const __float2_t large_sum = _daddsp(x3, x4), large_gap = _dsubsp(x3, x4);
            const __float2_t small_odd = _dmpysp(rt_both(0.75f), small_gap);
            const __float2_t large_odd = _dmpysp(rt_both(1.5f), large_gap);

            finish(ending, y0, walk.to.at, _daddsp(_daddsp(x0, small_sum), large_sum), bias, slope, rise);
            if (count > 1)
                finish(ending, y1, walk.to.at, _daddsp(small_odd, large_odd), bias, slope, rise);
            if (count > 2)
                finish(ending, y2, walk.to.at, plus(_dmpysp(rt_both(0.5625f), small_sum), 2.25f, large_sum), bias,
                       slope, rise);
            if (count > 3)
                finish(ending, y3, walk.to.at, plus(plus(x5, 0.5625f, small_odd), 2.25f, large_odd), bias, slope, rise);
        }
    }
}

/* Row by row. The last patch is its own successor, and so fills the last quad. */
static inline void next_patch(int outputs, const struct rt_tile *tile, struct patch *patch)
{
    if (patch->col + outputs < tile->cols) {
        patch->col += outputs;
    } else if (patch->row + outputs < tile->rows) {
        patch->row += outputs;
        patch->col = 0;
    }
}

/* One patch's share of a column that lies past the tile's edge. */
static inline void clear_column(int side, float *values, int channels)
{
    int row;

#pragma MUST_ITERATE(1)
    for (; channels > 0; channels--, values += RT_QUAD * side * side)
        for (row = 0; row < side; row++)
            values[2 * side * row] = 0.0f;
}

/* From a quad of patches to its place in each point's panel. The inner memory holds
 * [channel][pair of patches][row][column][patch]. Returns the patch after them. */
static inline struct patch transform_input(int outputs, const struct job *job, const struct patch *first, int is_flat,
                                           float *points)
{
    const struct rt_tile *tile = job->tile;
    const int side = outputs + 2, block = 2 * side * side, slot = job->cut.slot;
    const struct comb down = comb_of(side, 2 * side, 4 * block, 2), along = comb_of(side, 2, block, 2 * side);
    const struct comb slots = comb_of(side, slot, 2, side * slot);
    float *inner = (float *)tile->inner;
    struct patch patch = *first;
    int channel, i;

    for (channel = 0; channel < tile->depth; channel += job->input_chunk) {
        const int run = rt_min(job->input_chunk, tile->depth - channel);

        for (i = 0, patch = *first; i < RT_QUAD; i++, next_patch(outputs, tile, &patch)) {
            const float *src = (const float *)tile->src + patch.row * tile->src_row + patch.col * tile->src_pixel;
            const struct comb in = comb_of(rt_min(side, tile->rows + 2 - patch.row), tile->src_row, 2, tile->src_pixel);
            float *own = inner + (i >> 1) * block + (i & 1);
            int cols = rt_min(side, tile->cols + 2 - patch.col);

            if (outputs == 4 && is_flat)
                spread(1, 2 * block, own, &down, src + channel, &in, cols, run);
            else
                spread(outputs, 2 * block, own, &down, src + channel, &in, cols, run);
            for (; cols < side; cols++)
                clear_column(side, own + 2 * cols, run);
        }
        spread(outputs, 0, points + channel * RT_QUAD, &slots, inner, &along, is_flat ? RT_FLAT_POINT_ROWS : side,
               run * RT_QUAD);
    }
    return patch;
}

/* The inner memory holds [pair of channels][row][column][channel]. */
static inline void transform_output(int outputs, const struct job *job, const struct patch *patch, int is_flat,
                                    const float *points)
{
    const struct rt_tile *tile = job->tile;
    const int side = outputs + 2, channels = (tile->channels + 1) & ~1;
    const int rows = rt_min(outputs, tile->rows - patch->row);
    const struct comb pixels = comb_of(rt_min(outputs, tile->cols - patch->col), tile->dst_pixel, 2, tile->dst_row);
    const int block = 2 * outputs * side, slot = job->cut.slot;
    const struct comb in = comb_of(side, side * slot, 2, slot);
    const struct comb down = comb_of(outputs, 2 * side, block, 2), along = comb_of(side, 2, block, 2 * side);
    float *dst = (float *)tile->dst + patch->row * tile->dst_row + patch->col * tile->dst_pixel;
    float *inner = (float *)tile->inner;
    int channel, line;

    for (channel = 0; channel < channels; channel += job->output_chunk) {
        const int run = rt_min(job->output_chunk, channels - channel);
        const float *biases = (const float *)tile->weights + channel;

        for (line = 0; line < run; line += RT_LINE_FLOATS)
            rt_touch_lines(points + channel + line, (is_flat ? RT_FLAT_POINT_ROWS : side) * side,
                           slot * (int)sizeof(float));
        if (is_flat)
            collect(1, STORE, inner, &down, points + channel, &in, side, run, biases, &job->rectifier);
        else
            collect(outputs, STORE, inner, &down, points + channel, &in, side, run, biases, &job->rectifier);
        if (tile->first)
            collect(outputs, START_SUM, dst + channel, &pixels, inner, &along, rows, run, biases, &job->rectifier);
        else
            collect(outputs, ADD_TO_SUM, dst + channel, &pixels, inner, &along, rows, run, biases, &job->rectifier);
    }
}

static inline void convolve(int outputs, const struct rt_layer *layer, const struct rt_tile *tile)
{
    const int points = (outputs + 2) * (outputs + 2), flat_points = RT_FLAT_POINT_ROWS * (outputs + 2);
    int left = rt_divide_up(tile->rows, outputs) * rt_divide_up(tile->cols, outputs), rectifies, i;
    float *scratch = (float *)tile->scratch;
    struct patch to_spread = {0, 0}, to_collect = {0, 0};
    struct job job;

    job.tile = tile;
    job.cut.filters = rt_round_up(tile->channels, RT_OCTET);
    job.cut.batch = rt_batch_patches(left, tile->depth, rt_inner_floats);
    job.cut.slab = rt_slab_filters(job.cut.filters, job.cut.batch, tile->depth, rt_inner_floats);
    job.cut.slot = rt_slot_floats(job.cut.batch, tile->depth, job.cut.filters);
    job.input_chunk = rt_transform_chunk(tile->depth, RT_QUAD, points, rt_inner_floats);
    job.output_chunk = rt_transform_chunk(tile->channels, 1, points, rt_inner_floats);
    rectifies = rt_find_rectifier(tile->first && tile->last ? layer->activation : RT_LINEAR, &job.rectifier);

    for (; left > 0; left -= job.cut.batch) {
        const int count = rt_min(job.cut.batch, left);
        int tall = 0; /* the patches before the first flat quad */

        for (i = 0; i < count; i += RT_QUAD) {
            tall += to_spread.row + 1 < tile->rows ? RT_QUAD : 0;
            to_spread = transform_input(outputs, &job, &to_spread, i >= tall, scratch + i * tile->depth);
        }
        rt_multiply_points(tile, &job.cut, 0, tall < count ? flat_points : points, i / RT_QUAD);
        if (tall > 0 && tall < count)
            rt_multiply_points(tile, &job.cut, flat_points, points - flat_points, tall / RT_QUAD);
        for (i = 0; i < count; i++, next_patch(outputs, tile, &to_collect))
            transform_output(outputs, &job, &to_collect, i >= tall, scratch + i * job.cut.filters);
    }
    if (tile->last && !rectifies)
        rt_activate(layer, tile);
}

void rt_winograd2(const struct rt_layer *layer, const struct rt_tile *tile)
{
    convolve(2, layer, tile);
}

void rt_winograd4(const struct rt_layer *layer, const struct rt_tile *tile)
{
    convolve(4, layer, tile);
}
