/* Winograd convolution. A tile is cut into squares of m x m outputs, which are taken a batch at a time:
 *
 *     transform the batch's inputs             into spectra  [point][square][depth]
 *     for each panel of filters
 *         for each point, multiply by weights  into products [point][square][channel]
 *         transform the products               into the tile
 *
 * The weights, [panel][point][depth][channel] after the biases, are read in order, once for each batch. The last square
 * of a row or column overlaps the one before it, so that no square is ragged unless the whole tile is. */
#include "codegen/llvm/activations.h"
#include "codegen/llvm/kernels.h"
#include "codegen/llvm/patch.h"
#include "codegen/llvm/pieces.h"
#include "codegen/llvm/transform.h"
#include "support/integers.h"

enum { SMALL_BATCH = 12, LARGE_BATCH = 54 };

/* One side of a square's transform, for `channels` channels. */
struct square {
    int size;       /* m */
    int rows, cols; /* outputs: m, unless the tile has fewer */
    int channels, activation;
    int pixel, row, point; /* strides, in floats */
};

struct convolution {
    int size, activation;
    int rows, cols, groups, channels, depth; /* channels of one group */
    int src_pixel, src_row, dst_pixel, dst_row;
    int batch; /* the most squares in one */
};

static const struct winograd *matrices_of(int size)
{
    return size == 2 ? &winograd2 : &winograd4;
}

static int points_of(int size)
{
    return (size + 2) * (size + 2);
}

static void transform_input_vector(struct emitter *e, const struct square *square, const LLVMValueRef *at, int lanes)
{
    const struct winograd *matrices = matrices_of(square->size);
    const int side = matrices->inputs;
    LLVMValueRef values[WINOGRAD_MOST_POINTS] = {0};

    for (int col = 0; col < square->cols + 2; col++) {
        for (int row = 0; row < square->rows + 2; row++)
            values[row * side + col] =
                vector_load(e, pointer_plus(e, at[1], (int64_t)row * square->row + col * square->pixel), lanes);
        emit_transform(e, matrices->input, side, side, values + col, values + col, side);
    }
    for (int row = 0; row < side; row++) {
        emit_transform(e, matrices->input, side, side, values + row * side, values + row * side, 1);
        for (int point = row * side; point < (row + 1) * side; point++)
            vector_store(e, pointer_plus(e, at[0], (int64_t)point * square->point), e->isa->lanes,
                         values[point] ? values[point] : vector_constant(e, 0));
    }
}

static void transform_output_vector(struct emitter *e, const struct square *square, const LLVMValueRef *at, int lanes)
{
    const struct winograd *matrices = matrices_of(square->size);
    const int side = matrices->inputs;
    LLVMValueRef values[WINOGRAD_MOST_POINTS];

    for (int col = 0; col < side; col++) {
        for (int point = col; point < side * side; point += side)
            values[point] = vector_load(e, pointer_plus(e, at[1], (int64_t)point * square->point), e->isa->lanes);
        emit_transform(e, matrices->output, square->rows, side, values + col, values + col, side);
    }

    LLVMValueRef bias = vector_load(e, at[2], e->isa->lanes);
    for (int row = 0; row < square->rows; row++) {
        emit_transform(e, matrices->output, square->cols, side, values + row * side, values + row * side, 1);
        for (int col = 0; col < square->cols; col++) {
            LLVMValueRef value = emit_activation(e, square->activation, vector_add(e, values[row * side + col], bias));

            vector_store(e, pointer_plus(e, at[0], (int64_t)row * square->row + col * square->pixel), lanes, value);
        }
    }
}

static void for_each_vector(struct emitter *e, const struct square *square, const LLVMValueRef *pointers, int count,
                            void (*emit)(struct emitter *, const struct square *, const LLVMValueRef *, int))
{
    const struct pieces vectors = cut_panels(e->isa, square->channels, 1);

    for (int kind = 0; kind < 2 && vectors.count[kind]; kind++) {
        const struct loop loop = loop_begin(e, vectors.count[kind]);
        LLVMValueRef channel = index_scaled(e, pieces_start(vectors, kind), loop.index, vectors.size[kind]);
        LLVMValueRef at[MOST_POINTERS];

        for (int i = 0; i < count; i++)
            at[i] = pointer_step(e, pointers[i], channel, 1);
        emit(e, square, at, vectors.size[kind]);
        loop_end(e, &loop);
    }
}

/* (spectra, src) */
static void input_body(struct emitter *e, const void *description, const LLVMValueRef *pointers)
{
    for_each_vector(e, description, pointers, 2, transform_input_vector);
}

/* (dst, products, bias) */
static void output_body(struct emitter *e, const void *description, const LLVMValueRef *pointers)
{
    for_each_vector(e, description, pointers, 3, transform_output_vector);
}

/* An odd number of cache lines, so that the places of a square's points fall in different sets. */
static int odd_lines(int floats)
{
    return (divide_up(floats, LINE_FLOATS) | 1) * LINE_FLOATS;
}

/* Where the spectra and the products lie in the scratch. */
struct layout {
    int spectrum, spectra_point, product, products_point;
    int64_t products, floats;
};

static struct layout lay_out(const struct isa *isa, const struct convolution *conv)
{
    struct layout layout = {
        .spectrum = round_up(conv->depth, isa->lanes),
        .product = min_int(round_up(conv->channels, isa->lanes), patch_most_vectors(isa) * isa->lanes),
    };

    layout.spectra_point = odd_lines(conv->batch * layout.spectrum);
    layout.products_point = odd_lines(conv->batch * layout.product);
    layout.products = (int64_t)points_of(conv->size) * layout.spectra_point;
    layout.floats = layout.products + (int64_t)points_of(conv->size) * layout.products_point;
    return layout;
}

static int squares_of(const struct convolution *conv)
{
    return divide_up(conv->rows, conv->size) * divide_up(conv->cols, conv->size);
}

static int64_t group_floats(const struct isa *isa, const struct convolution *conv)
{
    return round_up(conv->channels, isa->lanes) * (1 + (int64_t)points_of(conv->size) * conv->depth);
}

static struct patch product_patch(const struct convolution *conv, struct layout layout, int channels)
{
    return (struct patch){.work = PATCH_DENSE,
                          .rows = 1,
                          .channels = channels,
                          .depth = conv->depth,
                          .window_rows = 1,
                          .window_cols = 1,
                          .stride_rows = 1,
                          .stride_cols = 1,
                          .dilation = 1,
                          .slide = 1,
                          .src_pixel = layout.spectrum,
                          .dst_pixel = layout.product};
}

/* `count` squares from number `first` of one group. */
struct batch {
    const struct convolution *conv;
    struct layout layout;
    LLVMValueRef first, dst, src, bias, weights, spectra, products;
    int count;
};

static struct square square_of(const struct convolution *conv, int channels, int pixel, int row, int point)
{
    return (struct square){conv->size,
                           min_int(conv->size, conv->rows),
                           min_int(conv->size, conv->cols),
                           channels,
                           .pixel = pixel,
                           .row = row,
                           .point = point};
}

static LLVMValueRef corner_of(struct emitter *e, const struct batch *batch, const struct square *square,
                              LLVMValueRef tile, LLVMValueRef index)
{
    const struct convolution *conv = batch->conv;
    LLVMValueRef number = LLVMBuildAdd(e->builder, batch->first, index, "");
    LLVMValueRef across = index_constant(e, divide_up(conv->cols, conv->size));
    LLVMValueRef row = index_scaled(e, 0, LLVMBuildUDiv(e->builder, number, across, ""), conv->size);
    LLVMValueRef col = index_scaled(e, 0, LLVMBuildURem(e->builder, number, across, ""), conv->size);

    tile = pointer_step(e, tile, index_min(e, row, index_constant(e, conv->rows - square->rows)), square->row);
    return pointer_step(e, tile, index_min(e, col, index_constant(e, conv->cols - square->cols)), square->pixel);
}

static void emit_inputs(struct emitter *e, const struct batch *batch)
{
    static const struct generator generator = {"winograd_input", sizeof(struct square), 2, input_body};
    const struct convolution *conv = batch->conv;
    const struct square square =
        square_of(conv, conv->depth, conv->src_pixel, conv->src_row, batch->layout.spectra_point);
    const struct loop loop = loop_begin(e, batch->count);
    LLVMValueRef spectrum = pointer_step(e, batch->spectra, loop.index, batch->layout.spectrum);

    emit_generated_call(e, &generator, &square,
                        (LLVMValueRef[]){spectrum, corner_of(e, batch, &square, batch->src, loop.index)});
    loop_end(e, &loop);
}

static void emit_outputs(struct emitter *e, const struct batch *batch, LLVMValueRef channel, int channels)
{
    static const struct generator generator = {"winograd_output", sizeof(struct square), 3, output_body};
    const struct convolution *conv = batch->conv;
    struct square square = square_of(conv, channels, conv->dst_pixel, conv->dst_row, batch->layout.products_point);
    LLVMValueRef dst = pointer_step(e, batch->dst, channel, 1), bias = pointer_step(e, batch->bias, channel, 1);
    const struct loop loop = loop_begin(e, batch->count);
    LLVMValueRef product = pointer_step(e, batch->products, loop.index, batch->layout.product);

    square.activation = conv->activation;
    emit_generated_call(e, &generator, &square,
                        (LLVMValueRef[]){corner_of(e, batch, &square, dst, loop.index), product, bias});
    loop_end(e, &loop);
}

static bool fits_cache(int64_t floats, int64_t cache_bytes)
{
    return floats * (int64_t)sizeof(float) <= cache_bytes / 2;
}

/* Weights and spectra that do not stay in the cache are prefetched, one point and one patch ahead. */
static void emit_products(struct emitter *e, const struct batch *batch, LLVMValueRef channel, int channels)
{
    const struct convolution *conv = batch->conv;
    const struct layout layout = batch->layout;
    const int point_floats = round_up(channels, e->isa->lanes) * conv->depth;
    struct patch patch = product_patch(conv, layout, channels);
    const struct pieces squares = cut_evenly(batch->count, patch_most_pixels(e->isa, &patch));
    const bool streams = !fits_cache(group_floats(e->isa, conv), e->cache_bytes);
    LLVMValueRef panel = pointer_step(e, batch->weights, channel, (int64_t)points_of(conv->size) * conv->depth);
    const struct loop points = loop_begin(e, points_of(conv->size));
    LLVMValueRef weights = pointer_step(e, panel, points.index, point_floats);
    LLVMValueRef spectra = pointer_step(e, batch->spectra, points.index, layout.spectra_point);
    LLVMValueRef products = pointer_step(e, batch->products, points.index, layout.products_point);

    if (streams)
        patch.next_weights = divide_up(point_floats, squares.count[0] + squares.count[1]);
    for (int kind = 0; kind < 2 && squares.count[kind]; kind++) {
        const struct loop loop = loop_begin(e, squares.count[kind]);
        LLVMValueRef square = index_scaled(e, pieces_start(squares, kind), loop.index, squares.size[kind]);
        LLVMValueRef number = index_scaled(e, kind * squares.count[0], loop.index, 1);
        struct patch_operands at = {.weights = weights};

        patch.cols = squares.size[kind];
        patch.next_src = streams ? patch.cols * layout.spectrum : 0;
        at.dst = pointer_step(e, products, square, layout.product);
        at.src = pointer_step(e, spectra, square, layout.spectrum);
        at.next_weights = pointer_step(e, pointer_plus(e, weights, point_floats), number, patch.next_weights);
        at.next_src = pointer_plus(e, at.src, patch.next_src);
        emit_patch(e, patch, at);
        loop_end(e, &loop);
    }
    loop_end(e, &points);
}

static void emit_batch(struct emitter *e, const struct batch *batch)
{
    const struct pieces panels = cut_panels(e->isa, batch->conv->channels, patch_most_vectors(e->isa));

    emit_inputs(e, batch);
    for (int kind = 0; kind < 2 && panels.count[kind]; kind++) {
        const struct loop loop = loop_begin(e, panels.count[kind]);
        LLVMValueRef channel = index_scaled(e, pieces_start(panels, kind), loop.index, panels.size[kind]);

        emit_products(e, batch, channel, panels.size[kind]);
        emit_outputs(e, batch, channel, panels.size[kind]);
        loop_end(e, &loop);
    }
}

/* (dst, src, weights, scratch) */
static void convolution_body(struct emitter *e, const void *description, const LLVMValueRef *pointers)
{
    const struct convolution *conv = description;
    const struct pieces batches = cut_evenly(squares_of(conv), conv->batch);
    const struct loop groups = loop_begin(e, conv->groups);
    struct batch batch = {.conv = conv, .layout = lay_out(e->isa, conv), .spectra = pointers[3]};

    batch.dst = pointer_step(e, pointers[0], groups.index, conv->channels);
    batch.src = pointer_step(e, pointers[1], groups.index, conv->depth);
    batch.bias = pointer_step(e, pointers[2], groups.index, group_floats(e->isa, conv));
    batch.weights = pointer_plus(e, batch.bias, round_up(conv->channels, e->isa->lanes));
    batch.products = pointer_plus(e, batch.spectra, batch.layout.products);
    for (int kind = 0; kind < 2 && batches.count[kind]; kind++) {
        const struct loop loop = loop_begin(e, batches.count[kind]);

        batch.count = batches.size[kind];
        batch.first = index_scaled(e, pieces_start(batches, kind), loop.index, batch.count);
        emit_batch(e, &batch);
        loop_end(e, &loop);
    }
    loop_end(e, &groups);
}

/* Where the weights stay in the cache, a small batch keeps the spectra there too. Elsewhere a large one spreads the
 * cost of fetching them. The limit depends on the op alone, so that a smaller tile never needs more scratch. */
static struct convolution describe(const struct node *node, int size, struct tile_shape tile, int64_t cache_bytes)
{
    const struct rt_layer *layer = &node->parameters;
    const bool stay = fits_cache((int64_t)points_of(size) * layer->group_inputs * layer->group_outputs, cache_bytes);
    struct convolution conv = {size, layer->activation, tile.rows, tile.cols, .depth = tile.depth};

    conv.channels = min_int(tile.channels, layer->group_outputs);
    conv.groups = tile.channels / conv.channels;
    conv.batch = min_int(squares_of(&conv), stay ? SMALL_BATCH : LARGE_BATCH);
    return conv;
}

static struct kernel_needs winograd_needs(const struct chip *chip, const struct node *node, int size,
                                          struct tile_shape tile)
{
    const struct isa *isa = isa_of(chip);
    const struct convolution conv = describe(node, size, tile, private_cache_bytes(chip));
    const struct layout layout = lay_out(isa, &conv);
    const struct pieces panels = cut_panels(isa, conv.channels, patch_most_vectors(isa));
    const struct pieces batches = cut_evenly(squares_of(&conv), conv.batch);
    const int points = points_of(size);
    const int output_cycles = 2 * points + size * size * (3 + activation_instructions(conv.activation)) / 3;
    int64_t cycles = (int64_t)divide_up(conv.depth, isa->lanes) * 4 * points;

    cycles += (int64_t)divide_up(conv.channels, isa->lanes) * output_cycles;
    cycles *= squares_of(&conv);
    for (int kind = 0; kind < 2 && panels.count[kind]; kind++) {
        struct patch patch = product_patch(&conv, layout, panels.size[kind]);
        const struct pieces squares = cut_evenly(batches.size[0], patch_most_pixels(isa, &patch));
        const int64_t repeats = (int64_t)points * panels.count[kind] * (batches.count[0] + batches.count[1]);

        for (int i = 0; i < 2 && squares.count[i]; i++) {
            patch.cols = squares.size[i];
            cycles += repeats * squares.count[i] * patch_cycles(isa, &patch);
        }
    }
    return (struct kernel_needs){.cycles = conv.groups * cycles,
                                 .weight_bytes = conv.groups * group_floats(isa, &conv) * (int64_t)sizeof(float),
                                 .scratch_bytes = layout.floats * (int64_t)sizeof(float)};
}

static float *pack_panel(const struct isa *isa, const struct node *node, int size, struct weight_block block,
                         float *out)
{
    const int width = round_up(block.channels, isa->lanes), points = points_of(size);
    const int64_t point_floats = (int64_t)block.depth * width;
    float filters[MOST_REGISTERS / 8 * MOST_LANES][WINOGRAD_MOST_POINTS];

    for (int depth = 0; depth < block.depth; depth++) {
        for (int i = 0; i < block.channels; i++)
            winograd_filter(matrices_of(size), node, block.first_channel + i, block.first_depth + depth, filters[i]);
        for (int point = 0; point < points; point++)
            for (int i = 0; i < block.channels; i++)
                out[point * point_floats + depth * width + i] = filters[i][point];
    }
    return out + points * point_floats;
}

static void winograd_pack(const struct chip *chip, const struct node *node, int size, struct weight_block block,
                          float *out)
{
    const struct isa *isa = isa_of(chip);
    const int channels = min_int(block.channels, node->parameters.group_outputs), groups = block.channels / channels;
    const struct pieces panels = cut_panels(isa, channels, patch_most_vectors(isa));

    for (int group = 0; group < groups; group++) {
        for (int i = 0; i < channels; i++)
            out[i] = node->filters.bias[block.first_channel + i];
        out += round_up(channels, isa->lanes);
        for (int kind = 0; kind < 2; kind++)
            for (int i = 0; i < panels.count[kind]; i++) {
                block.channels = panels.size[kind];
                out = pack_panel(isa, node, size, block, out);
                block.first_channel += block.channels;
            }
    }
}

static void winograd_emit(struct emitter *e, const struct node *node, int size, const struct rt_tile *tile,
                          struct operands operands)
{
    static const struct generator generator = {"winograd", sizeof(struct convolution), 4, convolution_body};
    const struct tile_shape shape = {tile->rows, tile->cols, tile->channels, tile->depth};
    struct convolution conv = describe(node, size, shape, e->cache_bytes);

    conv.src_pixel = tile->src_pixel;
    conv.src_row = tile->src_row;
    conv.dst_pixel = tile->dst_pixel;
    conv.dst_row = tile->dst_row;
    emit_generated_call(e, &generator, &conv,
                        (LLVMValueRef[]){operands.dst, operands.src, operands.weights, operands.scratch});
}

/* With fewer inputs the transforms cost more than they save. */
static bool winograd_accepts(const struct chip *chip, const struct node *node)
{
    (void)chip;
    return node->type == TYPE_F32 && winograd_applies(node) && node->parameters.group_inputs >= 8;
}

#define WINOGRAD_KERNEL(size)                                                                                          \
    static struct kernel_needs needs##size(const struct chip *chip, const struct node *node, struct tile_shape tile)   \
    {                                                                                                                  \
        return winograd_needs(chip, node, size, tile);                                                                 \
    }                                                                                                                  \
    static void pack##size(const struct chip *chip, const struct node *node, struct weight_block block, void *weights, \
                           void *bias)                                                                                 \
    {                                                                                                                  \
        (void)bias;                                                                                                    \
        winograd_pack(chip, node, size, block, weights);                                                               \
    }                                                                                                                  \
    static void emit##size(struct emitter *e, const struct node *node, const struct rt_tile *tile,                     \
                           struct operands operands)                                                                   \
    {                                                                                                                  \
        winograd_emit(e, node, size, tile, operands);                                                                  \
    }                                                                                                                  \
    const struct generated_kernel host_winograd##size = {{.algorithm = "winograd" #size,                               \
                                                          .accepts = winograd_accepts,                                 \
                                                          .needs = needs##size,                                        \
                                                          .pack = pack##size,                                          \
                                                          .granule = {size, size, 16},                                 \
                                                          .whole_depth = true},                                        \
                                                         emit##size}

WINOGRAD_KERNEL(2);
WINOGRAD_KERNEL(4);
