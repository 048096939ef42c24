/* Direct convolution, depthwise convolution and pooling: loops that cover a tile with patches. */
#include "codegen/llvm/kernels.h"
#include "codegen/llvm/levels.h"
#include "codegen/llvm/patch.h"
#include "codegen/llvm/pieces.h"
#include "codegen/llvm/words.h"
#include "support/integers.h"

enum { MOST_SLIDE = 7 };

/* How a tile is covered. Each of its groups is cut into panels of channels, and each panel into patches. */
struct cover {
    struct patch whole; /* the tile's first group, as if it were one patch */
    int groups;
    struct pieces panels;
};

static bool is_within_lanes(const struct chip *chip, const struct node *node)
{
    const struct rt_layer *layer = &node->parameters;
    const int lanes = isa_of(chip)->lanes;

    return layer->group_inputs == layer->group_outputs && layer->group_inputs < lanes &&
           lanes % layer->group_inputs == 0 &&
           (layer->group_inputs == 1 || node->shape.channels > layer->group_outputs);
}

static enum patch_work work_of(const struct node *node, bool dense)
{
    if (node->op == OP_CONV)
        return dense ? PATCH_DENSE : PATCH_GROUPED;
    return node->op == OP_MAXPOOL ? PATCH_MAX : PATCH_MEAN;
}

/* The order of the weights follows from the tile's channels and depth alone. */
static struct cover plan_cover(const struct isa *isa, const struct node *node, bool dense, struct tile_shape tile)
{
    const struct rt_layer *layer = &node->parameters;
    const bool one_pixel = node->shape.rows * node->shape.cols == 1;
    const int channels = dense ? min_int(tile.channels, layer->group_outputs) : tile.channels;
    const struct pieces panels = cut_panels(isa, channels, dense || one_pixel ? patch_most_vectors(isa) : 1);
    const bool overlaps = layer->stride_cols < layer->window_cols && !one_pixel;
    const bool slides = overlaps && layer->window_cols <= MOST_SLIDE &&
                        divide_up(panels.size[0], isa->lanes) * layer->window_cols <= isa->registers / 3 &&
                        panels.size[0] <= 2 * isa->lanes;

    return (struct cover){
        .whole = {.work = work_of(node, dense),
                  .start = node->op == OP_CONV ? START_FROM_BIAS : START_EMPTY,
                  .activation = layer->activation,
                  .type = node->type,
                  .dst_type = node->output_type,
                  .rows = tile.rows,
                  .cols = tile.cols,
                  .channels = channels,
                  .depth = node->op == OP_CONV ? tile.depth : 1,
                  .window_rows = layer->window_rows,
                  .window_cols = layer->window_cols,
                  .stride_rows = layer->stride_rows,
                  .stride_cols = layer->stride_cols,
                  .dilation = layer->dilation,
                  .slide = slides ? layer->window_cols : 1},
        .groups = tile.channels / channels,
        .panels = panels,
    };
}

static int64_t group_words(const struct isa *isa, const struct patch *patch)
{
    return round_up(patch->channels, isa->lanes) * patch_filter_words(isa, patch);
}

static bool is_pointwise(const struct patch *patch)
{
    return patch->window_rows * patch->window_cols * patch->stride_rows * patch->stride_cols == 1;
}

/* Patches are one row high, or two if they pool, unless the rows are short. */
static void cut_pixels(const struct isa *isa, const struct patch *panel, struct pieces *rows, struct pieces *cols)
{
    const int unit = panel->pools ? 2 : 1, most = patch_most_pixels(isa, panel) / (unit * unit);

    *cols = cut_evenly(panel->cols / unit, most);
    *rows = cut_evenly(panel->rows / unit, most / cols->size[0]);
    for (int kind = 0; kind < 2; kind++) {
        cols->size[kind] *= unit;
        rows->size[kind] *= unit;
    }
}

static int64_t panel_cycles(const struct isa *isa, struct patch panel)
{
    struct pieces rows, cols;
    int64_t cycles = 0;

    cut_pixels(isa, &panel, &rows, &cols);
    panel.rows = rows.size[0];
    for (int kind = 0; kind < 2 && cols.count[kind]; kind++) {
        panel.cols = cols.size[kind];
        cycles += cols.count[kind] * patch_cycles(isa, &panel);
    }
    return cycles * (rows.count[0] + rows.count[1]);
}

static struct kernel_needs cover_needs(const struct chip *chip, const struct node *node, bool dense,
                                       struct tile_shape tile)
{
    const struct isa *isa = isa_of(chip);
    const struct cover cover = plan_cover(isa, node, dense, tile);
    struct patch panel = cover.whole;
    int64_t cycles = 0;

    for (int kind = 0; kind < 2 && cover.panels.count[kind]; kind++) {
        panel.channels = cover.panels.size[kind];
        cycles += cover.panels.count[kind] * panel_cycles(isa, panel);
    }
    return (struct kernel_needs){
        .cycles = cover.groups * cycles,
        .weight_bytes =
            (levels_table_words(node) + cover.groups * group_words(isa, &cover.whole)) * (int64_t)sizeof(float),
    };
}

static void pack_header(const struct isa *isa, const struct node *node, const struct patch *panel,
                        struct weight_block block, void *out)
{
    const int offset = panel->work == PATCH_DENSE ? dot_input_offset(isa, node->type) : 0;
    const int taps = panel->window_rows * panel->window_cols;

    for (int i = 0, filter = block.first_channel; i < block.channels; i++, filter++) {
        uint32_t start = 0; /* takes back what is added to the inputs; it may wrap, as the sum then does */

        for (int term = 0; offset != 0 && term < taps * block.depth; term++)
            start -= (uint32_t)(offset * quantised_weight(node, filter, 0, 0, term));
        if (is_integer(node->type))
            levels_pack_channel(isa, node, filter, (int32_t)start, out, i);
        else
            ((float *)out)[i] = node->filters.bias[filter];
    }
}

/* The weights that one step of one tap loads. */
static void pack_step(const struct isa *isa, const struct node *node, const struct patch *panel,
                      struct weight_block block, int row, int col, void *out)
{
    for (int input = 0; input < block.depth; input++) {
        for (int i = 0, filter = block.first_channel; i < block.channels; i++, filter++) {
            const int depth = block.first_depth + input;

            if (!is_integer(node->type))
                ((float *)out)[i] = filter_weight(node, filter, depth, row, col);
            else if (panel->work == PATCH_DENSE)
                dot_pack(isa, node->type, out, i, input, quantised_weight(node, filter, depth, row, col));
            else
                ((int32_t *)out)[i] = lane_weight(isa, quantised_weight(node, filter, depth, row, col));
        }
    }
}

static int32_t *pack_panel(const struct isa *isa, const struct node *node, const struct patch *panel,
                           struct weight_block block, int32_t *out)
{
    const int width = round_up(block.channels, isa->lanes), slides = panel->window_cols / panel->slide;
    const int inputs = patch_step_inputs(isa, panel);
    struct weight_block step = block;

    pack_header(isa, node, panel, block, out);
    out += patch_header_words(panel) * width;
    for (int tap = 0; tap < panel->window_rows * slides; tap++) {
        for (int first = 0; first < block.depth; first += inputs) {
            step.first_depth = block.first_depth + first;
            step.depth = min_int(inputs, block.depth - first);
            for (int col = tap % slides; col < tap % slides + panel->slide; col++, out += width)
                pack_step(isa, node, panel, step, tap / slides, col, out);
        }
    }
    return out;
}

static void cover_pack(const struct chip *chip, const struct node *node, bool dense, struct weight_block block,
                       void *weights)
{
    const struct isa *isa = isa_of(chip);
    int32_t *out = levels_pack_table(node, weights);
    const struct cover cover = plan_cover(isa, node, dense, (struct tile_shape){1, 1, block.channels, block.depth});

    for (int group = 0; group < cover.groups; group++)
        for (int kind = 0; kind < 2; kind++)
            for (int i = 0; i < cover.panels.count[kind]; i++) {
                block.channels = cover.panels.size[kind];
                out = pack_panel(isa, node, &cover.whole, block, out);
                block.first_channel += block.channels;
            }
}

/* `at`, moved on by `index` times so many elements of its destination and of its source. */
static struct patch_operands moved(struct emitter *e, const struct patch *patch, struct patch_operands at,
                                   LLVMValueRef index, int64_t dst_elements, int64_t src_elements)
{
    at.dst = bytes_step(e, at.dst, index, dst_elements * element_bytes(patch->dst_type));
    at.src = bytes_step(e, at.src, index, src_elements * element_bytes(patch->type));
    return at;
}

/* Each patch takes its share in prefetching the next panel's weights, and prefetches the next patch's source. */
static void emit_row(struct emitter *e, struct patch patch, struct pieces cols, struct patch_operands row)
{
    for (int kind = 0; kind < 2 && cols.count[kind]; kind++) {
        const struct loop loop = loop_begin(e, cols.count[kind]);
        LLVMValueRef col = index_scaled(e, pieces_start(cols, kind), loop.index, cols.size[kind]);
        struct patch_operands at =
            moved(e, &patch, row, col, patch.dst_pixel, (int64_t)patch.stride_cols * patch.src_pixel);

        patch.cols = cols.size[kind];
        at.next_weights =
            pointer_step(e, row.next_weights, index_scaled(e, kind * cols.count[0], loop.index, 1), patch.next_weights);
        at.next_src = bytes_plus(e, at.src, (int64_t)patch.cols * patch.src_pixel * element_bytes(patch.type));
        if (patch.work == PATCH_DENSE && is_pointwise(&patch) && patch.src_pixel == patch.depth && patch.depth >= 64)
            patch.next_src = patch.cols * patch.depth * element_bytes(patch.type) / (int)sizeof(float);
        emit_patch(e, patch, at);
        loop_end(e, &loop);
    }
}

static void emit_panel(struct emitter *e, struct patch panel, struct patch_operands start)
{
    const int64_t floats = group_words(e->isa, &panel);
    struct pieces rows, cols;

    cut_pixels(e->isa, &panel, &rows, &cols);
    const int across = cols.count[0] + cols.count[1], patches = across * (rows.count[0] + rows.count[1]);
    if (panel.work == PATCH_DENSE && panel.rows * panel.cols > 1 && floats * (int64_t)sizeof(float) <= e->cache_bytes)
        panel.next_weights = (int)round_up_i64(divide_up_i64(floats, patches), LINE_FLOATS);
    for (int kind = 0; kind < 2 && rows.count[kind]; kind++) {
        const struct loop loop = loop_begin(e, rows.count[kind]);
        LLVMValueRef row = index_scaled(e, pieces_start(rows, kind), loop.index, rows.size[kind]);
        struct patch_operands at =
            moved(e, &panel, start, row, panel.dst_row, (int64_t)panel.stride_rows * panel.src_row);

        panel.rows = rows.size[kind];
        at.next_weights =
            pointer_step(e, pointer_plus(e, start.weights, floats),
                         index_scaled(e, kind * rows.count[0], loop.index, 1), across * panel.next_weights);
        emit_row(e, panel, cols, at);
        loop_end(e, &loop);
    }
}

static void emit_panels(struct emitter *e, const struct cover *cover, struct patch panel, struct patch_operands start)
{
    for (int kind = 0; kind < 2 && cover->panels.count[kind]; kind++) {
        const struct loop loop = loop_begin(e, cover->panels.count[kind]);
        LLVMValueRef channel = index_scaled(e, pieces_start(cover->panels, kind), loop.index, cover->panels.size[kind]);
        struct patch_operands at = moved(e, &panel, start, channel, 1, panel.work != PATCH_DENSE);

        panel.channels = cover->panels.size[kind];
        at.weights = pointer_step(e, start.weights, channel, patch_filter_words(e->isa, &panel));
        emit_panel(e, panel, at);
        loop_end(e, &loop);
    }
}

/* A dense panel's weights serve the whole tile while they are in the cache. */
static void emit_groups(struct emitter *e, const struct cover *cover, struct patch_operands start)
{
    const struct loop groups = loop_begin(e, cover->groups);

    start = moved(e, &cover->whole, start, groups.index, cover->whole.channels, cover->whole.depth);
    start.weights = pointer_step(e, start.weights, groups.index, group_words(e->isa, &cover->whole));
    emit_panels(e, cover, cover->whole, start);
    loop_end(e, &groups);
}

/* Other panels have few weights, so a band of rows is finished for all of them while its source is in the cache. */
static void emit_bands(struct emitter *e, const struct cover *cover, struct patch_operands start)
{
    struct patch band = cover->whole;
    struct pieces rows, cols;

    band.channels = cover->panels.size[0];
    cut_pixels(e->isa, &band, &rows, &cols);
    for (int kind = 0; kind < 2 && rows.count[kind]; kind++) {
        const struct loop loop = loop_begin(e, rows.count[kind]);
        LLVMValueRef row = index_scaled(e, pieces_start(rows, kind), loop.index, rows.size[kind]);
        struct patch_operands at = moved(e, &band, start, row, band.dst_row, (int64_t)band.stride_rows * band.src_row);

        band.rows = rows.size[kind];
        emit_panels(e, cover, band, at);
        loop_end(e, &loop);
    }
}

static void cover_body(struct emitter *e, const void *description, const LLVMValueRef *pointers)
{
    const struct cover *cover = description;
    const struct patch_operands start = {
        .dst = pointers[0], .src = pointers[1], .weights = pointers[2], .table = pointers[3]};

    (cover->whole.work == PATCH_DENSE ? emit_groups : emit_bands)(e, cover, start);
}

static void cover_emit(struct emitter *e, const struct node *node, bool dense, bool pools, const struct rt_tile *tile,
                       struct operands operands)
{
    static const struct generator generator = {"window", sizeof(struct cover), 4, cover_body};
    const struct tile_shape shape = {tile->rows, tile->cols, tile->channels, tile->depth};
    struct cover cover = plan_cover(e->isa, node, dense, shape);
    struct patch *whole = &cover.whole;

    whole->pools = pools;
    whole->src_pixel = tile->src_pixel;
    whole->src_row = tile->src_row;
    whole->dst_pixel = tile->dst_pixel;
    whole->dst_row = tile->dst_row;
    if (dense && !tile->first)
        whole->start = START_FROM_DST;
    if (dense && !tile->last)
        whole->activation = RT_LINEAR;
    if (dense && !pools && is_pointwise(whole) && tile->src_row == tile->cols * tile->src_pixel &&
        tile->dst_row == tile->cols * tile->dst_pixel) {
        whole->cols *= whole->rows;
        whole->rows = 1;
    }
    emit_generated_call(e, &generator, &cover,
                        (LLVMValueRef[]){operands.dst, operands.src,
                                         pointer_plus(e, operands.weights, levels_table_words(node)),
                                         operands.weights});
}

static bool direct_accepts(const struct chip *chip, const struct node *node)
{
    return node->op == OP_CONV && node->type == TYPE_F32 && !is_within_lanes(chip, node);
}

static bool integer_direct_accepts(const struct chip *chip, const struct node *node)
{
    return node->op == OP_CONV && is_integer(node->type) && !is_within_lanes(chip, node);
}

static struct kernel_needs direct_needs(const struct chip *chip, const struct node *node, struct tile_shape tile)
{
    return cover_needs(chip, node, true, tile);
}

static void direct_pack(const struct chip *chip, const struct node *node, struct weight_block block, void *weights,
                        void *bias)
{
    (void)bias;
    cover_pack(chip, node, true, block, weights);
}

static void direct_emit(struct emitter *e, const struct node *node, const struct rt_tile *tile,
                        struct operands operands)
{
    cover_emit(e, node, true, false, tile, operands);
}

const struct generated_kernel host_direct = {
    {.algorithm = "direct",
     .accepts = direct_accepts,
     .needs = direct_needs,
     .pack = direct_pack,
     .granule = {.channels = 16, .depth = 16}},
    direct_emit,
};

/* A sum is never stored, so it cannot be taken in parts. */
const struct generated_kernel host_integer_direct = {
    {.algorithm = "direct",
     .accepts = integer_direct_accepts,
     .needs = direct_needs,
     .pack = direct_pack,
     .granule = {.channels = 16},
     .whole_depth = true},
    direct_emit,
};

static bool depthwise_accepts(const struct chip *chip, const struct node *node)
{
    return node->op == OP_CONV && is_within_lanes(chip, node);
}

static struct kernel_needs lanewise_needs(const struct chip *chip, const struct node *node, struct tile_shape tile)
{
    return cover_needs(chip, node, false, tile);
}

static void depthwise_pack(const struct chip *chip, const struct node *node, struct weight_block block, void *weights,
                           void *bias)
{
    (void)bias;
    cover_pack(chip, node, false, block, weights);
}

static void lanewise_emit(struct emitter *e, const struct node *node, const struct rt_tile *tile,
                          struct operands operands)
{
    cover_emit(e, node, false, false, tile, operands);
}

const struct generated_kernel host_depthwise = {
    {.algorithm = "depthwise",
     .accepts = depthwise_accepts,
     .needs = lanewise_needs,
     .pack = depthwise_pack,
     .granule = {.channels = 16},
     .whole_depth = true},
    lanewise_emit,
};

/* A mean is left to the portable kernel if its window ever leaves the image, since its divisor then varies. */
static bool pool_accepts(const struct chip *chip, const struct node *node)
{
    const struct rt_layer *layer = &node->parameters;

    (void)chip;
    return node->op == OP_MAXPOOL ||
           (node->op == OP_AVGPOOL && node->type == TYPE_F32 && layer->pad_top == 0 && layer->pad_left == 0 &&
            (node->shape.rows - 1) * layer->stride_rows + layer->window_rows <= layer->in_rows &&
            (node->shape.cols - 1) * layer->stride_cols + layer->window_cols <= layer->in_cols);
}

const struct generated_kernel host_pool = {
    {.algorithm = "vector", .accepts = pool_accepts, .needs = lanewise_needs, .granule = {.channels = 16}},
    lanewise_emit,
};

/* Where finishing keeps the order of sums, only the largest of each window needs it. */
static bool pools_early(const struct isa *isa, const struct kernel_call *conv, const struct kernel_call *pool)
{
    if (!conv || !pool || conv->kernel != &host_integer_direct.kernel || pool->kernel != &host_pool.kernel)
        return false;
    const struct rt_layer *layer = &conv->node->parameters;
    bool fits = true;

    for (int vectors = 1; vectors <= patch_most_vectors(isa); vectors++) {
        const struct tile_shape tile = {2, 2, min_int(vectors * isa->lanes, layer->group_outputs), layer->group_inputs};
        const struct cover cover = plan_cover(isa, conv->node, true, tile);

        fits &= patch_most_pixels(isa, &cover.whole) >= 4;
    }
    return fits && is_halving_maxpool(pool->node) && activation_keeps_order(conv->node);
}

static void pooling_direct_emit(struct emitter *e, const struct node *node, const struct rt_tile *tile,
                                struct operands operands)
{
    cover_emit(e, node, true, true, tile, operands);
}

static void picking_emit(struct emitter *e, const struct node *node, const struct rt_tile *tile,
                         struct operands operands)
{
    struct node first_cell = *node;

    first_cell.parameters.window_rows = first_cell.parameters.window_cols = 1;
    lanewise_emit(e, &first_cell, tile, operands);
}

kernel_emitter *emitter_between(const struct isa *isa, const struct kernel_call *before, const struct kernel_call *call,
                                const struct kernel_call *after)
{
    if (pools_early(isa, call, after))
        return pooling_direct_emit;
    return pools_early(isa, before, call) ? picking_emit : ((const struct generated_kernel *)call->kernel)->emit;
}
