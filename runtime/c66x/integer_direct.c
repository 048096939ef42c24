/* Windows are read where they lie, through L1D's cache, for a block of pixels that the cache holds. The block meets one
 * octet of filters after another, whose weights IDMA brings into L1D's SRAM a slab ahead. Bytes, thin pixels and groups
 * are first copied to `scratch` as whole fours of halfwords. */
#include "runtime/c66x/integer_product.h"

#include "runtime/c66x/idma.h"

#define FOUR RT_INTEGER_TERMS

/* One group of a tile. */
struct job {
    const struct rt_tile *tile;
    struct rt_integer_op op;
    struct rt_integer_cut cut;
    struct rt_segment *segments;
    int segment_count;
    const char *src;
    int pixel_bytes, row_bytes; /* from one output's window to the next */
    const int16_t *weights;
    int first_channel, filters;
    int32_t *runs;
};

/* `bytes` is a constant in every call. Steps count fours. */
static inline void copy_fours_of(int bytes, long long *restrict to, int to_step, const void *from, int from_step,
                                 int count)
{
    int at = 0;

#pragma MUST_ITERATE(1)
    for (; count > 0; count--, to += to_step, at += from_step)
        _amem8(to) = rt_four_elements(bytes, from, at);
}

static inline void copy_singles_of(int bytes, int16_t *restrict to, int to_step, const void *from, int from_step,
                                   int count)
{
    int at = 0;

#pragma MUST_ITERATE(1)
    for (; count > 0; count--, to += to_step, at += from_step)
        *to = (int16_t)rt_element(bytes, from, at);
}

/* One row of the source, into `depth` of each `lanes`. */
static void copy_row(int16_t *to, int lanes, const char *from, int bytes, const struct rt_tile *tile, int cols)
{
    const int depth = tile->depth, pixel = tile->src_pixel, to_step = lanes >> 2;
    int c;

    if (((uintptr_t)from & (uintptr_t)(FOUR * bytes - 1)) != 0 || ((depth | pixel) & (FOUR - 1)) != 0) {
        for (c = 0; c < depth && bytes == 2; c++)
            copy_singles_of(2, to + c, lanes, from + 2 * c, pixel, cols);
        for (c = 0; c < depth && bytes == 1; c++)
            copy_singles_of(1, to + c, lanes, from + c, pixel, cols);
    } else if (bytes == 1 && pixel == depth && lanes == depth) {
        copy_fours_of(1, (long long *)to, 1, from, 1, cols * to_step);
    } else {
        for (c = 0; c < depth && bytes == 2; c += FOUR)
            copy_fours_of(2, (long long *)(to + c), to_step, from + 2 * c, pixel >> 2, cols);
        for (c = 0; c < depth && bytes == 1; c += FOUR)
            copy_fours_of(1, (long long *)(to + c), to_step, from + c, pixel >> 2, cols);
    }
}

static void copy_source(int16_t *to, const char *from, int bytes, const struct rt_layer *layer,
                        const struct rt_tile *tile, const struct rt_integer_cut *cut)
{
    const int lanes = cut->lanes, pixels = cut->src_rows * cut->src_cols;
    const int row_step = cut->stack > 1 ? layer->stride_rows : 1;
    int row, i;

    if (lanes != cut->stack * tile->depth) {
#pragma MUST_ITERATE(1)
        for (i = 1; i <= pixels; i++)
            _amem8(to + i * lanes - FOUR) = 0;
    }
    for (row = 0; row < cut->src_rows; row++, to += cut->src_cols * lanes)
        for (i = 0; i < cut->stack; i++)
            copy_row(to + i * tile->depth, lanes, from + (row * row_step + i * layer->dilation) * tile->src_row * bytes,
                     bytes, tile, cut->src_cols);
}

/* `pixel` and `row` are the source's strides, in halfwords. Returns how many there are. */
static int list_segments(struct rt_segment *first, const struct rt_layer *layer, const struct rt_integer_cut *cut,
                         int pixel, int row)
{
    const int whole_rows = pixel * layer->dilation == cut->lanes;
    const int run = whole_rows ? layer->window_cols * cut->lanes : cut->lanes;
    const int piece = rt_piece_size(run, cut->segment_terms, FOUR);
    struct rt_segment *segment = first, *head = first;
    int y, x, done;

    for (y = 0; y * cut->stack < layer->window_rows; y++) {
        for (x = 0; x < (whole_rows ? 1 : layer->window_cols); x++) {
            for (done = 0; done < run; done += piece, segment++) {
                segment->at = 2 * ((y * row + x * pixel) * layer->dilation + done);
                segment->terms = rt_min(piece, run - done);
                segment->slab_segments = segment->slab_terms = 0;
                if (head->slab_terms + segment->terms > cut->slab_terms || head->slab_segments == cut->held_runs)
                    head = segment;
                head->slab_segments++;
                head->slab_terms += segment->terms;
            }
        }
    }
    *segment = *first;
    return (int)(segment - first);
}

/* Slabs follow each other in the weights, and come to two places in turn. Each block takes all of them again. */
struct slabs {
    int16_t *now, *next;
    const int16_t *from, *first, *end;
};

static inline void fetch_slab(struct slabs *slabs, int terms)
{
    const int count = terms * RT_OCTET;

    rt_idma_copy(slabs->next, slabs->from, count * (int)sizeof(int16_t));
    slabs->from = slabs->from + count == slabs->end ? slabs->first : slabs->from + count;
}

/* Waits for the slab that is on its way, and sends for the one after it. */
static inline const int16_t *take_slab(struct slabs *slabs, int next_terms)
{
    int16_t *const slab = slabs->next;

    slabs->next = slabs->now;
    slabs->now = slab;
    rt_idma_wait();
    fetch_slab(slabs, next_terms);
    return slab;
}

/* Leaves the sums in `wide` or, if that is null, in the job's runs. */
static inline void multiply_octet(const struct job *job, struct slabs *slabs, const struct rt_windows *windows,
                                  int32_t *wide)
{
    const struct rt_segment *head = job->segments, *const end = head + job->segment_count;
    const int quads = windows->quads, most_held = job->cut.held_runs;
    int32_t *const runs = job->runs;
    int starts = job->tile->first, count = head->slab_segments;

    do {
        int held = 0;

        do {
            const struct rt_segment *const next = head + count;
            int32_t *const own = runs + held * quads * RT_QUAD_SUMS;

            held += count;
            count = next->slab_segments;
            rt_multiply_slab(own, windows, head, take_slab(slabs, next->slab_terms));
            head = next;
        } while ((head != end) & (held + count <= most_held));
        if (wide)
            rt_flush_runs(wide, runs, held, quads, starts);
        starts = 0;
    } while (head != end);
}

static void convolve_group(const struct job *job)
{
    const struct rt_tile *tile = job->tile;
    const int pixels = tile->rows * tile->cols, padded_pixels = rt_round_up(pixels, RT_QUAD),
              most = job->cut.quads * RT_QUAD;
    const int is_split = !tile->first || !tile->last, is_wide = is_split || job->segment_count > 1;
    int dst_at[RT_MOST_PIXELS], done, filter;
    int32_t *wide = is_wide ? (int32_t *)tile->scratch : 0;
    struct rt_windows windows;
    struct rt_raster src, dst;
    struct slabs slabs;

    slabs.next = (int16_t *)tile->inner;
    slabs.now = slabs.next + job->cut.slab_terms * RT_OCTET;
    slabs.from = slabs.first = job->weights;
    slabs.end = job->weights + rt_round_up(job->filters, RT_OCTET) * job->cut.terms;
    rt_fence();
    fetch_slab(&slabs, job->segments->slab_terms);
    windows.src = job->src;
    rt_raster_start(&src, tile->cols, job->pixel_bytes, job->row_bytes);
    rt_raster_start(&dst, tile->cols, tile->dst_pixel, tile->dst_row);
    for (done = 0; done < pixels; done += most) {
        const int count = rt_min(most, pixels - done);

        windows.quads = (count + RT_QUAD - 1) >> 2;
        rt_list_pixels(&src, windows.corners, count);
        if (tile->last)
            rt_list_pixels(&dst, dst_at, count);
        for (filter = 0; filter < job->filters; filter += RT_OCTET) {
            /* The calls of one sum may have blocks of different sizes. */
            if (is_split)
                wide = (int32_t *)tile->scratch + 2 * (filter * padded_pixels + done * RT_OCTET);
            multiply_octet(job, &slabs, &windows, wide);
            if (tile->last)
                rt_store_sums(&job->op, job->first_channel + filter, rt_min(job->filters - filter, RT_OCTET), dst_at,
                              count, is_wide ? wide : job->runs, is_wide);
        }
    }
    rt_idma_wait();
}

/* `scratch` holds the wide sums, the segments, and the copies of the source and of the weights. */
static void convolve(const struct rt_layer *layer, const struct rt_tile *tile, int src_bytes, int dst_bytes)
{
    const int filters = rt_min(layer->group_outputs, tile->channels), padded_filters = rt_round_up(filters, RT_OCTET);
    const char *src = (const char *)tile->src, *weights;
    const struct rt_weights_head *head;
    int16_t *copy, *halfwords;
    struct job job;
    int pixel, row;

    job.tile = tile;
    job.filters = filters;
    rt_open_op(&job.op, layer, tile, src_bytes, dst_bytes);
    head = (const struct rt_weights_head *)job.op.weights;
    rt_cut_integer_tile(&job.cut, layer, src_bytes, tile->rows, tile->cols, tile->depth,
                        rt_sure_run(src_bytes) + head->longer_run, rt_inner_floats);
    job.runs = (int32_t *)tile->inner + job.cut.slab_terms * RT_OCTET; /* past two slabs */
    job.segments = (struct rt_segment *)((int32_t *)tile->scratch +
                                         rt_wide_words(tile->rows * tile->cols, filters, !tile->first || !tile->last));
    copy = (int16_t *)(job.segments + job.cut.most_segments + 1);
    halfwords = copy + job.cut.copy_halfwords;

    pixel = job.cut.copies ? job.cut.lanes : tile->src_pixel;
    row = job.cut.copies ? job.cut.src_cols * pixel : tile->src_row;
    job.pixel_bytes = 2 * pixel * layer->stride_cols;
    job.row_bytes = 2 * row * (job.cut.stack > 1 ? 1 : layer->stride_rows);
    job.segment_count = list_segments(job.segments, layer, &job.cut, pixel, row);

    weights = (const char *)(head + 1);
    for (job.first_channel = 0; job.first_channel < tile->channels; job.first_channel += filters) {
        if (job.cut.copies)
            copy_source(copy, src, src_bytes, layer, tile, &job.cut);
        if (src_bytes == 1)
            copy_fours_of(1, (long long *)halfwords, 1, weights, 1, padded_filters * job.cut.terms >> 2);
        job.src = job.cut.copies ? (const char *)copy : src;
        job.weights = src_bytes == 1 ? halfwords : (const int16_t *)weights;
        convolve_group(&job);
        src += layer->group_inputs * src_bytes;
        weights += padded_filters * job.cut.terms * src_bytes;
    }
}

RT_DEFINE_FOR_TYPES(rt_integer_direct, convolve)
