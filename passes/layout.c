#include "passes/layout.h"

#include "support/integers.h"

#include <string.h>

enum { MOST_TILES = 1 << 24 };

static bool needs_whole_image(const struct node *node)
{
    const struct region_map map = op_info(node->op)->reads(node);

    return map.rows.block > 1 || map.cols.block > 1 || map.channels.period > 0;
}

bool can_chain(const struct graph *graph, int first)
{
    const struct node *node = &graph->nodes[first];

    return first + 1 < graph->node_count && sole_producer(graph, node + 1) == node && !needs_whole_image(node) &&
           !needs_whole_image(node + 1);
}

struct chain chain_of(const struct chip *chip, const struct graph *graph, int first, int count)
{
    struct chain chain = {.chip = chip, .graph = graph, .nodes = &graph->nodes[first], .count = count};

    for (int i = 0; i < count; i++) {
        struct region_map *map = &chain.maps[i];

        *map = op_info(chain.nodes[i].op)->reads(&chain.nodes[i]);
        if (i > 0) /* rows that a stride skips are still made, so that the stages before can roll */
            map->rows.window = max_int(map->rows.window, map->rows.step);
        if (i > 0 && kept_rows(&chain, i) > 0)
            chain.overlaps = chain.tail_overlaps = true;
        if (!axis_map_is_identity(map->channels)) {
            chain.anchor = i;
            chain.tail_overlaps = false;
        }
    }
    return chain;
}

static int common_multiple(int a, int b)
{
    int multiple = max_int(a, 1);

    while (multiple % max_int(b, 1) != 0)
        multiple += max_int(a, 1);
    return multiple;
}

int channel_granule(const struct chain *chain, const struct tiling *tiling)
{
    int granule = 1;

    for (int i = chain->anchor; i < chain->count; i++)
        granule = common_multiple(granule, tiling->kernels[i]->granule.channels);
    return granule;
}

static const char *channel_fault(const struct chain *chain, const struct tiling *tiling)
{
    const struct node *anchor = &chain->nodes[chain->anchor];
    const struct axis_map map = chain->maps[chain->anchor].channels;
    const int channels = tiling->tile.channels, all = anchor->shape.channels;
    const bool within_group = op_info(anchor->op)->sums_channels && (map.block == all || map.block % channels == 0);

    if (channels < all && channels % channel_granule(chain, tiling) != 0)
        return "a tile's channels must be all of them, or a multiple of what its kernels work on at once";
    if (channels % map.block != 0 && !within_group)
        return "a tile's channels must be whole groups or, in a convolution, an equal share of one group";
    if (map.period > 0 && map.period % channels != 0)
        return "the channels of a reorg's tile must divide those of its input";
    return NULL;
}

static const char *depth_fault(const struct chain *chain, const struct tiling *tiling)
{
    const struct kernel *kernel = tiling->kernels[chain->anchor];
    const struct axis_map map = chain->maps[chain->anchor].channels;

    if (tiling->tile.depth > map.window)
        return "a tile's depth cannot exceed the input channels of a group";
    if (tiling->tile.depth == map.window)
        return NULL;
    if (!op_info(chain->nodes[chain->anchor].op)->sums_channels || kernel->whole_depth)
        return "this kernel cannot sum its input channels in parts, so the depth must be all of them";
    if (tiling->tile.channels > map.block)
        return "a tile that spans several groups needs their whole depth";
    if (tiling->tile.depth % max_int(kernel->granule.depth, 1) != 0)
        return "a tile's depth must be all of it, or a multiple of what its kernel sums at once";
    return NULL;
}

const char *tile_fault(const struct chain *chain, const struct tiling *tiling)
{
    const struct shape shape = chain->nodes[chain->count - 1].shape;
    const struct region_map *map = &chain->maps[chain->count - 1];
    const struct tile_shape tile = tiling->tile;

    if (tile.rows > shape.rows || tile.cols > shape.cols || tile.channels > shape.channels)
        return "a tile cannot be larger than the group's output";
    if (tile.rows % map->rows.block != 0 || tile.cols % map->cols.block != 0)
        return "this op needs the whole image in one tile";
    const char *fault = channel_fault(chain, tiling);

    fault = fault ? fault : depth_fault(chain, tiling);
    for (int i = 0; !fault && i < chain->count; i++)
        if (tiling->kernels[i]->group_fault)
            fault = tiling->kernels[i]->group_fault(chain->chip, chain->nodes, tiling->kernels, chain->count, tile);
    return fault;
}

static bool has_zeros(const struct view *view)
{
    for (int i = 0; i < view->slice_count; i++)
        if (view->slices[i].tensor == NO_TENSOR || view->slices[i].sparse)
            return true;
    return false;
}

static const char *staging_fault(const struct chain *chain, const struct tiling *tiling, const struct layout *layout)
{
    const struct operand *staged = staged_operand(chain, tiling, layout);
    const bool by_pixels = tiling->staging == STAGING_WEIGHTS;
    const int parts = by_pixels ? tiling->pixel_parts : tiling->filter_parts;
    const int tiles = by_pixels ? layout->row_tiles * layout->col_tiles : layout->filter_tiles;

    if (staging_memory(chain->chip) == NO_MEMORY || tiling->buffers != 2)
        return "staging needs a chip with DMA and a memory that its cores share, and two buffers";
    if (!staged || parts == 1 || (!by_pixels && ((staged->along & ALONG_FILTERS) || has_zeros(&chain->nodes[0].src))))
        return "cores share weights when split by pixels, and a dense layer's input when split by filters; these do "
               "not";
    if (has_memory_cores(chain->chip) && (parts % chain->chip->cluster_cores != 0 || tiles % parts != 0))
        return "staging needs whole clusters with equally many tiles";
    if (tiles % parts != 0 && by_pixels != (tiling->order == ORDER_PIXELS))
        return "a team with unequal shares of the tiles stays in step only if it is split along the outer loop";
    return NULL;
}

const char *schedule_fault(const struct chain *chain, const struct tiling *tiling, const struct layout *layout)
{
    if ((int64_t)layout->row_tiles * layout->col_tiles * layout->filter_tiles * layout->depth_tiles > MOST_TILES)
        return "a group cannot have more than 16,777,216 tiles";
    if (tiling->pixel_parts > layout->row_tiles * layout->col_tiles || tiling->filter_parts > layout->filter_tiles)
        return "a split cannot have more parts than there are tiles";
    if ((int64_t)tiling->pixel_parts * tiling->filter_parts > chain->chip->cores)
        return "a split cannot have more parts than the chip has cores";
    if (tiling->buffers > (chain->chip->dma.present ? 2 : 1))
        return "there may be one buffer or, on a chip with DMA, two";
    return tiling->staging == STAGING_NONE ? NULL : staging_fault(chain, tiling, layout);
}

const struct view *operand_view(const struct chain *chain, const struct operand *operand)
{
    return operand->kind == OPERAND_SIDE ? &chain->nodes[operand->stage].side : &chain->nodes[operand->stage].src;
}

static bool stays_inside(struct axis_map map, int outputs, int inputs)
{
    return map.pad == 0 && axis_map_span(map, outputs) <= inputs;
}

/* Whether strides alone describe the operand where it lies. */
static bool is_strided(const struct chain *chain, const struct operand *operand, int lanes)
{
    const struct view *view = operand_view(chain, operand);
    const struct region_map *map = &chain->maps[operand->stage];
    const struct shape out = chain->nodes[operand->stage].shape;

    if (view->slice_count > 1 || view->slices[0].zoom > 1 || has_zeros(view) || view->shape.channels % lanes != 0)
        return false;
    return operand->kind == OPERAND_SIDE ||
           (stays_inside(map->rows, out.rows, view->shape.rows) && stays_inside(map->cols, out.cols, view->shape.cols));
}

static void add_operand(const struct chain *chain, struct layout *layout, struct operand operand)
{
    if (operand.bytes == 0)
        return;
    const int64_t alignment = chain->chip->memories[operand.memory].alignment;
    operand.bytes = (operand.bytes + alignment - 1) & -alignment;
    layout->stages[operand.stage].operands[operand.kind] = layout->operand_count;
    layout->operands[layout->operand_count++] = operand;
}

static void add_tile(const struct chain *chain, struct layout *layout, struct operand operand, int64_t pixels,
                     int lanes)
{
    const struct node *node = &chain->nodes[operand.stage];

    operand.type = operand.kind == OPERAND_OUT ? node->output_type : node->type;
    const int element = element_bytes(operand.type);
    lanes = max_int(lanes, 1);
    operand.memory = chain->chip->roles[ROLE_TILES];
    operand.pixel = round_up(operand.channels, lanes);
    operand.bytes = pixels * operand.pixel * element;
    operand.used_bytes = pixels * operand.channels * element;
    operand.in_place = operand.travels && !chain->chip->dma.present &&
                       (operand.kind == OPERAND_OUT || is_strided(chain, &operand, lanes));
    add_operand(chain, layout, operand);
}

static void add_bytes(const struct chain *chain, struct layout *layout, struct operand operand, enum memory_role role,
                      int64_t bytes)
{
    const int *roles = chain->chip->roles;

    operand.memory = roles[role] == NO_MEMORY ? roles[ROLE_TILES] : roles[role];
    operand.bytes = operand.used_bytes = bytes;
    operand.in_place = operand.travels && !chain->chip->dma.present;
    add_operand(chain, layout, operand);
}

static void add_source(const struct chain *chain, const struct tiling *tiling, struct layout *layout, int stage)
{
    const struct region_map *map = &chain->maps[stage];
    const struct tile_shape tile = layout->stages[stage].tile;
    const struct node *node = &chain->nodes[stage];
    struct operand src = {OPERAND_SRC, stage, ALONG_PIXELS, .travels = stage == 0,
                          .channels = node->src.shape.channels};
    int lanes = tiling->kernels[stage]->src_lanes;

    if (stage > 0)
        lanes = common_multiple(lanes, tiling->kernels[stage - 1]->dst_lanes);
    if (stage > chain->anchor || (stage == 0 && chain->anchor == 0)) {
        src.channels = axis_map_span(map->channels, tile.channels) - (map->channels.window - tile.depth);
        src.along |= (map->channels.block < node->shape.channels ? ALONG_FILTERS : 0) | (stage == 0 ? ALONG_DEPTH : 0);
    }
    add_tile(chain, layout, src, (int64_t)axis_map_span(map->rows, tile.rows) * axis_map_span(map->cols, tile.cols),
             lanes);
}

static void add_side(const struct chain *chain, const struct tiling *tiling, struct layout *layout, int stage)
{
    const struct shape shape = chain->nodes[stage].side.shape;
    const struct tile_shape tile = layout->stages[stage].tile;
    const unsigned along = (shape.rows * shape.cols > 1 ? ALONG_PIXELS : 0) |
                           (shape.channels > 1 && stage >= chain->anchor ? ALONG_FILTERS : 0);
    const struct operand side = {OPERAND_SIDE, stage, along, true, .channels = min_int(tile.channels, shape.channels)};

    if (chain->nodes[stage].side.slice_count > 0)
        add_tile(chain, layout, side, (int64_t)min_int(tile.rows, shape.rows) * min_int(tile.cols, shape.cols),
                 shape.channels > 1 ? tiling->kernels[stage]->src_lanes : 1);
}

static void add_weights(const struct chain *chain, struct layout *layout, int index)
{
    struct stage_layout *stage = &layout->stages[index];
    const int64_t alignment = chain->chip->memories[chain->chip->roles[ROLE_EXTERNAL]].alignment;
    const unsigned along = (index >= chain->anchor ? ALONG_FILTERS : 0) | (index == chain->anchor ? ALONG_DEPTH : 0);

    add_bytes(chain, layout, (struct operand){OPERAND_WEIGHTS, index, along, .travels = true}, ROLE_FILTERS,
              stage->needs.weight_bytes);
    add_bytes(chain, layout, (struct operand){OPERAND_BIAS, index, along, .travels = true}, ROLE_TILES,
              stage->needs.bias_bytes);
    stage->blob_offset = layout->blob_bytes;
    stage->bias_offset = (stage->needs.weight_bytes + alignment - 1) & -alignment;
    stage->block_bytes = (stage->bias_offset + stage->needs.bias_bytes + alignment - 1) & -alignment;
    layout->blob_bytes += stage->block_bytes * (along & ALONG_FILTERS ? layout->filter_tiles : 1) *
                          (along & ALONG_DEPTH ? layout->depth_tiles : 1);
}

static void size_stage(const struct chain *chain, const struct kernel *kernel, int index, struct tile_shape tile,
                       int rolled_rows, struct stage_layout *stage)
{
    if (memcmp(&stage->tile, &tile, sizeof tile) == 0 && stage->rolled_rows == rolled_rows)
        return;
    stage->tile = tile;
    stage->rolled_rows = tile.rows = rolled_rows;
    stage->needs = kernel->needs(chain->chip, &chain->nodes[index], stage->tile);
    stage->rolled_cycles = rolled_rows < stage->tile.rows
                               ? kernel->needs(chain->chip, &chain->nodes[index], tile).cycles
                               : stage->needs.cycles;
}

/* Works back from the output tile to the largest call of each stage. */
static void size_stages(const struct chain *chain, const struct tiling *tiling, struct layout *layout)
{
    int rows = tiling->tile.rows, cols = tiling->tile.cols, rolled_rows = rows;

    for (int i = chain->count - 1; i >= 0; i--) {
        const struct node *node = &chain->nodes[i];
        const struct region_map *map = &chain->maps[i];
        struct stage_layout *stage = &layout->stages[i];
        const struct tile_shape tile = {min_int(rows, node->shape.rows), min_int(cols, node->shape.cols),
                                        i >= chain->anchor ? tiling->tile.channels : node->shape.channels,
                                        i == chain->anchor ? tiling->tile.depth : map->channels.window};

        size_stage(chain, tiling->kernels[i], i, tile, min_int(rolled_rows, node->shape.rows), stage);
        for (int kind = 0; kind < OPERAND_KIND_COUNT; kind++)
            stage->operands[kind] = -1;
        rows = axis_map_span(map->rows, stage->tile.rows);
        cols = axis_map_span(map->cols, stage->tile.cols);
        rolled_rows = stage->rolled_rows * map->rows.step;
    }
}

void layout_compute(const struct chain *chain, const struct tiling *tiling, struct layout *layout)
{
    for (int i = 0; i < chain->count; i++)
        layout->stages[i] = (struct stage_layout){0};
    layout_update(chain, tiling, layout);
}

void layout_update(const struct chain *chain, const struct tiling *tiling, struct layout *layout)
{
    const int last = chain->count - 1;
    const struct shape shape = chain->nodes[last].shape;
    const struct tile_shape tile = tiling->tile;
    int64_t scratch = 0, inner = 0;

    layout->row_tiles = divide_up(shape.rows, tile.rows);
    layout->col_tiles = divide_up(shape.cols, tile.cols);
    layout->filter_tiles = divide_up(shape.channels, tile.channels);
    layout->depth_tiles = divide_up(chain->maps[chain->anchor].channels.window, tile.depth);
    layout->operand_count = 0;
    layout->blob_bytes = 0;
    size_stages(chain, tiling, layout);
    for (int i = 0; i <= last; i++) {
        add_source(chain, tiling, layout, i);
        add_side(chain, tiling, layout, i);
        add_weights(chain, layout, i);
        scratch = max_i64(scratch, layout->stages[i].needs.scratch_bytes);
        inner = max_i64(inner, layout->stages[i].needs.inner_bytes);
    }
    add_tile(chain, layout,
             (struct operand){OPERAND_OUT, last, ALONG_PIXELS | ALONG_FILTERS, true, .channels = tile.channels},
             (int64_t)tile.rows * tile.cols, tiling->kernels[last]->dst_lanes);
    add_bytes(chain, layout, (struct operand){.kind = OPERAND_SCRATCH}, ROLE_TILES, scratch);
    add_bytes(chain, layout, (struct operand){.kind = OPERAND_INNER}, ROLE_INNER, inner);
}

struct schedule schedule_of(const struct chain *chain, const struct tiling *tiling, const struct layout *layout)
{
    struct schedule schedule = {
        .pixel_count = divide_up(layout->row_tiles * layout->col_tiles, tiling->pixel_parts),
        .filter_count = divide_up(layout->filter_tiles, tiling->filter_parts),
    };
    const bool pixels_outer = tiling->order == ORDER_PIXELS;
    const unsigned inner = pixels_outer ? ALONG_FILTERS : ALONG_PIXELS;
    const unsigned looping = (schedule.pixel_count > 1 ? ALONG_PIXELS : 0) |
                             (schedule.filter_count > 1 ? ALONG_FILTERS : 0) |
                             (layout->depth_tiles > 1 ? ALONG_DEPTH : 0);

    schedule.changes[PACE_ONCE] = 1;
    schedule.changes[PACE_OUTER] = pixels_outer ? schedule.pixel_count : schedule.filter_count;
    schedule.changes[PACE_TILE] = (int64_t)schedule.pixel_count * schedule.filter_count;
    schedule.changes[PACE_STEP] = schedule.changes[PACE_TILE] * layout->depth_tiles;
    for (unsigned along = 0; along < COUNT_OF(schedule.paces); along++) {
        const unsigned moves = along & looping;

        schedule.paces[along] = moves & ALONG_DEPTH ? PACE_STEP
                                : moves & inner     ? PACE_TILE
                                : moves             ? PACE_OUTER
                                                    : PACE_ONCE;
    }
    /* After the anchor, kept rows belong to one filter tile, and another would overwrite them. */
    schedule.rolls = chain->overlaps && schedule.pixel_count > 1 && layout->row_tiles > 1 &&
                     !(chain->tail_overlaps && pixels_outer && schedule.filter_count > 1);
    return schedule;
}

struct weight_block weight_block_of(const struct chain *chain, const struct layout *layout, int stage, int filter_tile,
                                    int depth_tile)
{
    const struct tile_shape tile = layout->stages[stage].tile;
    const int first_channel = stage >= chain->anchor ? filter_tile * tile.channels : 0;
    const int first_depth = stage == chain->anchor ? depth_tile * tile.depth : 0;

    return (struct weight_block){first_channel,
                                 min_int(tile.channels, chain->nodes[stage].shape.channels - first_channel),
                                 first_depth, min_int(tile.depth, chain->maps[stage].channels.window - first_depth)};
}

int operand_slots(const struct operand *operand, const struct tiling *tiling, const struct schedule *schedule)
{
    if (operand->in_place)
        return 0;
    return operand->travels && schedule->paces[operand->along] != PACE_ONCE ? tiling->buffers : 1;
}

const struct operand *staged_operand(const struct chain *chain, const struct tiling *tiling,
                                     const struct layout *layout)
{
    if (tiling->staging == STAGING_NONE)
        return NULL;
    return tiling->staging == STAGING_WEIGHTS ? stage_operand(layout, chain->anchor, OPERAND_WEIGHTS)
                                              : stage_operand(layout, 0, OPERAND_SRC);
}

int staging_memory(const struct chip *chip)
{
    return has_memory_cores(chip) ? chip->roles[ROLE_STAGING]
           : chip->dma.present    ? chip->roles[ROLE_SHARED]
                                  : NO_MEMORY;
}

int team_size(const struct chip *chip, const struct tiling *tiling)
{
    return has_memory_cores(chip)               ? chip->cluster_cores
           : tiling->staging == STAGING_WEIGHTS ? tiling->pixel_parts
                                                : tiling->filter_parts;
}

int64_t staged_copy_bytes(const struct chip *chip, const struct operand *operand)
{
    return round_up_i64(operand->bytes, chip->memories[staging_memory(chip)].alignment);
}

int64_t staged_slot_bytes(const struct chip *chip, const struct tiling *tiling, const struct operand *operand)
{
    const int teams = has_memory_cores(chip) ? 1 : tiling->pixel_parts * tiling->filter_parts / team_size(chip, tiling);

    return teams * staged_copy_bytes(chip, operand);
}
