/* How the C66x kernels cut their work. The compiler's packers and estimates read this too. */
#ifndef RT_BLOCKING_H
#define RT_BLOCKING_H

#include "runtime/integer.h"

/* The block of sums that stays in registers: a quad of pixels by an octet of filters. */
#define RT_QUAD  4
#define RT_OCTET 8

/* So many terms of an octet's weights fill one way of a 16 KB L1D cache. */
#define RT_MOST_TERMS  256
#define RT_MOST_QUADS  16
#define RT_MOST_PIXELS (RT_MOST_QUADS * RT_QUAD)
#define RT_EDGE_QUADS  4 /* that go through a buffer together, where outputs cannot be stored as whole octets */

#define RT_LINE_FLOATS        16
#define RT_LEAST_INNER_FLOATS (RT_MOST_PIXELS * RT_OCTET)

#define RT_DEPTHWISE_TAPS 9 /* whose weights stay in registers during one pass */
#define RT_POOL_TAPS      4

/* The Winograd patches that are transformed and multiplied together. */
#define RT_MOST_PATCHES    16
#define RT_FLAT_POINT_ROWS 3 /* all that a patch needs if it has one row of outputs */

/* The activations, beyond rectifiers, that are worked out two at a time. */
static inline int rt_is_gate(int activation)
{
    return activation == RT_LOGISTIC || activation == RT_SWISH || activation == RT_MISH;
}

static inline int rt_divide_up(int value, int divisor)
{
    return (value + divisor - 1) / divisor;
}

static inline int rt_round_up(int value, int multiple)
{
    return rt_divide_up(value, multiple) * multiple;
}

/* The size, a multiple of `unit`, that cuts `count` into as few and as equal pieces as `most` allows. */
static inline int rt_piece_size(int count, int most, int unit)
{
    return rt_round_up(count <= most ? count : rt_divide_up(count, rt_divide_up(count, most)), unit);
}

/* The channels that one round of a Winograd transform takes, of `patches` that have `points` each. */
static inline int rt_transform_chunk(int channels, int patches, int points, int inner_floats)
{
    return rt_piece_size(channels, inner_floats / (patches * points) / 2 * 2, 2);
}

/* Each half of the inner memory holds one Winograd point's panel, for a batch of patches, and a slab of its weights.
 * So it needs room for at least a quad and an octet. */
static inline int rt_batch_patches(int patches, int depth, int inner_floats)
{
    const int room = (inner_floats / 2 / depth - RT_OCTET) / RT_QUAD * RT_QUAD;

    return rt_piece_size(patches, room < RT_MOST_PATCHES ? room : RT_MOST_PATCHES, RT_QUAD);
}

static inline int rt_slab_filters(int filters, int batch, int depth, int inner_floats)
{
    return rt_piece_size(filters, (inner_floats / 2 / depth - batch) / RT_OCTET * RT_OCTET, RT_OCTET);
}

/* A point's room in scratch: an odd number of cache lines, so that no two points of a patch share a set of L1D. */
static inline int rt_slot_floats(int batch, int depth, int filters)
{
    return rt_round_up(batch * (depth > filters ? depth : filters), RT_LINE_FLOATS) | RT_LINE_FLOATS;
}

/* A panel is `quads` of pixels by `terms` of their sums, gathered into the inner memory. */
struct rt_panel_shape {
    int terms, quads;
};

static inline struct rt_panel_shape rt_panel_shape_for(int terms, int inner_floats)
{
    const int least_quads = 4; /* with fewer, the weights' cache misses outweigh what longer sums save */
    const int room = inner_floats / (least_quads * RT_QUAD) / 2 * 2;
    struct rt_panel_shape shape;

    shape.terms = rt_piece_size(terms, room < RT_MOST_TERMS ? room : RT_MOST_TERMS, 2);
    shape.quads = inner_floats / (shape.terms * RT_QUAD);
    if (shape.quads > RT_MOST_QUADS)
        shape.quads = RT_MOST_QUADS;
    return shape;
}

/* ---- Integers ---- */

#define RT_INTEGER_TERMS     4 /* halfwords in a register pair */
#define RT_MOST_INTEGER_TAPS 81
#define RT_ADD_PIXELS        32

/* With padding to 8 bytes. */
static inline int rt_table_words(int activation)
{
    return rt_negative_slope(activation) == RT_BY_TABLE ? RT_TABLE_SEGMENTS + 2 : 0;
}

/* A sum of several runs is wide. Its low word is their total, which wraps, and its high word the total of their bits
 * above RT_LOW_BITS, which tells how often. They lie as [pixel][two filters][low, high][filter]. */
#define RT_LOW_BITS       15
#define RT_MOST_RUNS      (1 << RT_LOW_BITS)
#define RT_MOST_HELD_RUNS 9
#define RT_QUAD_SUMS      (RT_QUAD * RT_OCTET)

/* A tile that `is_split` into several calls keeps them all, and any other those of one block and octet. */
static inline int rt_wide_words(int pixels, int filters, int is_split)
{
    return 2 * (is_split ? rt_round_up(filters, RT_OCTET) : RT_OCTET) *
           rt_round_up(is_split || pixels < RT_MOST_PIXELS ? pixels : RT_MOST_PIXELS, RT_QUAD);
}

/* A run of terms that are adjacent in the source, in whole fours, and sure to fit a word. After a list's last comes its
 * first again. */
struct rt_segment {
    int at; /* bytes from a window's corner */
    int terms;
    int slab_segments, slab_terms; /* if it is the first of those whose weights are in the inner memory together */
};

/* A convolution's weights start with this. */
struct rt_weights_head {
    int32_t longer_run; /* how many more adjacent terms than rt_sure_run fit a word, with these weights; whole fours */
    int32_t padding;
};

static inline int rt_sure_run(int src_bytes)
{
    return src_bytes == 2 ? RT_RUN_I16 : RT_RUN_I8;
}

/* How an integer convolution takes one group of a tile. */
struct rt_integer_cut {
    int copies; /* the source cannot be read where it lies */
    int stack;  /* 1, or all the window's rows if the copy has them in each pixel, to make a thin window one run */
    int lanes, terms; /* of a pixel and of a window, padded to fours */
    int src_rows, src_cols, copy_halfwords;
    int slab_terms, segment_terms; /* the most in one */
    int segments;                  /* if the source's pixels have no gaps between them */
    int most_segments;
    int held_runs; /* that wait in the inner memory to be flushed together */
    int quads;     /* of a block */
};

#define RT_THIN_DEPTH        16
#define RT_CACHED_BYTES      (12 * 1024) /* what a block's windows may take of L1D's cache */
#define RT_LEAST_BLOCK_QUADS 3           /* with fewer, IDMA barely keeps up */

static inline int rt_between(int value, int least, int most)
{
    return value < least ? least : value < most ? value : most;
}

/* Each of two slabs has three eighths of the inner memory, and a block's runs have the rest. Any `run` adjacent terms
 * must fit a word; memory does not depend on it. */
static inline void rt_cut_integer_tile(struct rt_integer_cut *cut, const struct rt_layer *layer, int src_bytes,
                                       int rows, int cols, int depth, int run, int inner_floats)
{
    const int copies =
        src_bytes == 1 || layer->group_inputs % RT_INTEGER_TERMS != 0 || layer->group_inputs != layer->in_channels;
    const int stack = copies && layer->group_inputs <= RT_THIN_DEPTH ? layer->window_rows : 1;
    const int lanes = rt_round_up(stack * depth, RT_INTEGER_TERMS), window_rows = stack > 1 ? 1 : layer->window_rows;
    const int fresh_bytes = 2 * window_rows * rt_between(layer->stride_cols, 1, layer->window_cols) * lanes;
    const int cached_quads = rt_between(RT_CACHED_BYTES / RT_QUAD / fresh_bytes, RT_LEAST_BLOCK_QUADS, RT_MOST_QUADS);
    const int room = inner_floats / (4 * RT_QUAD_SUMS);

    cut->copies = copies;
    cut->stack = stack;
    cut->lanes = lanes;
    cut->terms = window_rows * layer->window_cols * lanes;
    cut->src_rows = stack > 1 ? rows : (rows - 1) * layer->stride_rows + (window_rows - 1) * layer->dilation + 1;
    cut->src_cols = (cols - 1) * layer->stride_cols + (layer->window_cols - 1) * layer->dilation + 1;
    cut->copy_halfwords = copies ? cut->src_rows * cut->src_cols * lanes : 0;
    cut->slab_terms = inner_floats / 32 * 3;
    cut->segment_terms = run < cut->slab_terms ? run : cut->slab_terms;
    cut->most_segments =
        window_rows * layer->window_cols * rt_divide_up(lanes, rt_between(rt_sure_run(src_bytes), 1, cut->slab_terms));
    cut->segments = layer->dilation > 1 ? window_rows * layer->window_cols * rt_divide_up(lanes, cut->segment_terms)
                                        : window_rows * rt_divide_up(layer->window_cols * lanes, cut->segment_terms);
    cut->held_runs = rt_between(cut->segments, 1, rt_between(room / RT_LEAST_BLOCK_QUADS, 1, RT_MOST_HELD_RUNS));
    cut->quads =
        rt_piece_size(rt_divide_up(rows * cols, RT_QUAD), rt_between(room / cut->held_runs, 1, cached_quads), 1);
}

#endif
