#include "passes/copy_cost.h"

#include "support/integers.h"

/* Of the latency, what each request in a chain has. The rest is the core starting the chain and noticing its end. */
enum { CHAINED_PERCENT = 80 };

/* A copy as the DMA sees it. */
struct pattern {
    int64_t runs, run_bytes;
    int64_t starts;   /* runs start at multiples of its lowest bit */
    int64_t requests; /* two-dimensional pieces */
    int64_t copies;   /* that the core sets up */
};

/* How tiles cover one axis of a tensor. */
struct cover {
    int extent, tiles;
    int span;        /* of one tile, with its halo */
    int64_t advance; /* from one tile to the next */
};

static int whole_size(struct cover cover)
{
    return min_int(cover.span, cover.extent);
}

/* Together, the tiles copy the axis once, and each overlap once more. */
static int64_t mean_share(struct cover cover, int64_t overlap)
{
    if (cover.tiles == 1)
        return SHARE;
    const int64_t all = max_i64(cover.extent + (cover.tiles - 1) * overlap, 1);

    return min_i64(divide_up_i64(all * SHARE, (int64_t)cover.tiles * whole_size(cover)), SHARE);
}

static struct shape home_shape(const struct chain *chain, const struct operand *operand)
{
    return operand->kind == OPERAND_OUT ? chain->nodes[operand->stage].shape : operand_view(chain, operand)->shape;
}

static void cover_pixels(const struct chain *chain, const struct layout *layout, const struct operand *operand,
                         struct cover *rows, struct cover *cols)
{
    const struct stage_layout *stage = &layout->stages[operand->stage];
    const struct region_map *map = &chain->maps[operand->stage];
    const struct shape shape = home_shape(chain, operand);

    *rows = (struct cover){shape.rows, layout->row_tiles, stage->tile.rows, stage->rolled_rows};
    *cols = (struct cover){shape.cols, layout->col_tiles, stage->tile.cols, layout->stages[chain->count - 1].tile.cols};
    for (int i = operand->stage + 1; i < chain->count; i++)
        cols->advance = min_i64(cols->advance * chain->maps[i].cols.step, cols->span);
    if (operand->kind == OPERAND_SRC) {
        rows->span = axis_map_span(map->rows, rows->span);
        cols->span = axis_map_span(map->cols, cols->span);
        rows->advance *= map->rows.step;
        cols->advance *= map->cols.step;
    }
}

static struct pattern tile_pattern(const struct chain *chain, const struct operand *operand, struct cover rows,
                                   struct cover cols)
{
    const struct view *view = operand->kind == OPERAND_OUT ? NULL : operand_view(chain, operand);
    const struct shape shape = home_shape(chain, operand);
    const int slices = view ? divide_up(view->slice_count * operand->channels, shape.channels) : 1;
    const int zoom = view ? view->slices[0].zoom : 1;
    const int64_t element = element_bytes(operand->type), home_pixel = shape.channels * element;
    const int64_t pixel = divide_up(operand->channels, slices) * element, height = whole_size(rows);
    const int64_t copies = (int64_t)slices * zoom * zoom, most_stride = chain->chip->dma.most_stride;
    const bool rows_join = cols.span == cols.extent && zoom == 1, has_far_rows = home_pixel * shape.cols > most_stride;
    const bool is_flat = rows_join || (whole_size(cols) == 1 && !has_far_rows);

    if (operand->pixel != shape.channels || (view && !view_is_whole(chain->graph, view)))
        return (struct pattern){height * whole_size(cols) * slices, pixel, pixel | home_pixel,
                                is_flat ? copies : height * slices * zoom, copies};
    if (rows_join)
        return (struct pattern){1, height * cols.span * pixel, cols.span * pixel, 1, 1};
    return (struct pattern){height, whole_size(cols) * pixel, pixel, has_far_rows ? height : 1, 1};
}

static void find_means(const struct chain *chain, const struct layout *layout, const struct operand *operand,
                       struct cover rows, struct cover cols, struct copy_cost *copy)
{
    const struct cover filters = {chain->nodes[chain->anchor].shape.channels, layout->filter_tiles,
                                  layout->stages[chain->anchor].tile.channels};
    const struct axis_map map = chain->maps[operand->stage].rows;

    if (operand->along & ALONG_PIXELS) {
        copy->mean.rows = mean_share(rows, rows.span - rows.advance);
        copy->mean.rolled_rows = mean_share(rows, operand->kind == OPERAND_SRC ? map.window - map.step : 0);
        copy->mean.cols = mean_share(cols, cols.span - cols.advance);
    }
    if (operand->along & ALONG_FILTERS)
        copy->mean.filters = mean_share(filters, 0);
}

/* A run that may start anywhere in a burst takes this much on average. */
static int64_t bursts_of(const struct dma *dma, struct pattern pattern)
{
    const int64_t bits = pattern.starts | dma->burst_bytes, grain = bits & -bits;

    return pattern.runs * (((pattern.run_bytes + grain - 1) & -grain) + dma->burst_bytes - grain);
}

static struct copy_cost pattern_cost(const struct chip *chip, const struct operand *operand, struct pattern pattern)
{
    const struct dma *dma = &chip->dma;
    struct copy_cost copy = {.mean = {SHARE, SHARE, SHARE, SHARE}};

    if (!dma->present) {
        copy.bytes = pattern.runs * pattern.run_bytes;
        copy.issue_cycles = operand->in_place ? 0 : operand->used_bytes / GATHER_BYTES_PER_CYCLE;
        return copy;
    }
    copy.bytes = bursts_of(dma, pattern);
    copy.core_cycles = cycles_at(chip, copy.bytes, dma->mb_per_s);
    if (operand->kind == OPERAND_OUT && dma->store_percent > 0)
        copy.core_cycles = copy.core_cycles * 100 / dma->store_percent;
    if (pattern.run_bytes < dma->burst_bytes)
        copy.core_cycles = max_i64(copy.core_cycles, (pattern.runs - 1) * dma->run_cycles);
    copy.wait_cycles = dma->most_stride > 0 ? pattern.requests * dma->latency_cycles * CHAINED_PERCENT / 100 : 0;
    copy.issue_cycles = pattern.copies * dma->issue_cycles;
    return copy;
}

/* The last depth tile has shorter runs, which may take less time or far more. */
static struct copy_cost cost_over_depth(const struct chip *chip, const struct layout *layout,
                                        const struct operand *operand, struct pattern pattern, int64_t last_run_bytes)
{
    struct copy_cost copy = pattern_cost(chip, operand, pattern);

    if (last_run_bytes == pattern.run_bytes)
        return copy;
    pattern.run_bytes = last_run_bytes;
    const struct copy_cost last = pattern_cost(chip, operand, pattern);

    copy.bytes += (last.bytes - copy.bytes) / layout->depth_tiles;
    copy.core_cycles += (last.core_cycles - copy.core_cycles) / layout->depth_tiles;
    return copy;
}

static struct copy_cost tile_copy_cost(const struct chain *chain, const struct layout *layout,
                                       const struct operand *operand)
{
    const int depth = layout->stages[chain->anchor].tile.depth;
    const int last_depth = chain->maps[chain->anchor].channels.window - (layout->depth_tiles - 1) * depth;
    struct cover rows, cols;

    cover_pixels(chain, layout, operand, &rows, &cols);
    const struct pattern pattern = tile_pattern(chain, operand, rows, cols);
    struct copy_cost copy = cost_over_depth(
        chain->chip, layout, operand, pattern,
        operand->along & ALONG_DEPTH ? divide_up_i64(pattern.run_bytes * last_depth, depth) : pattern.run_bytes);

    find_means(chain, layout, operand, rows, cols, &copy);
    return copy;
}

struct copy_cost copy_cost_of(const struct chain *chain, const struct layout *layout, const struct tile_cost *cost,
                              const struct operand *operand)
{
    const int64_t bytes = operand->used_bytes;
    const struct pattern block = {.runs = 1, .run_bytes = bytes, .requests = 1, .copies = 1};

    if (operand->kind != OPERAND_WEIGHTS && operand->kind != OPERAND_BIAS)
        return tile_copy_cost(chain, layout, operand);
    if (operand->kind == OPERAND_BIAS || operand->stage != chain->anchor)
        return pattern_cost(chain->chip, operand, block);
    struct copy_cost copy = cost_over_depth(chain->chip, layout, operand, block, cost->last_weight_bytes.depth);

    copy.mean.filters = SHARE - (bytes - cost->last_weight_bytes.filters) * SHARE / (bytes * layout->filter_tiles);
    return copy;
}
