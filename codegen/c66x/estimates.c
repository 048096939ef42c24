#include "codegen/c66x/estimates.h"

#include "runtime/c66x/blocking.h"
#include "support/integers.h"

enum {
    FLOAT_BYTES = sizeof(float),
    MOST_INNER_BYTES = 28 * 1024,
    TILE_MEMORY_SHARE = 16, /* with no inner memory, panels take this fraction of the tiles' */
    CACHE_WAYS = 2,
    WAY_FLOATS = 2048,
    IDMA_BYTES_IN_TEN_CYCLES = 77,
    FLAT_SAVING_PERCENT = 90, /* of the rows of points that a flat quad skips */
};

/* Cycles that any kernel may take. */
enum {
    MISS = 7,         /* L1D's stall for a line of L2 */
    TOUCHED_MISS = 4, /* the same within a burst */
    CALL = 120,       /* a kernel's set-up, with its few divisions */
    LOOP = 25,        /* filling and draining a short pipeline */
    LONG_LOOP = 55,   /* a deep one, with many pointers to set up */
    QUAD_POINTERS = 28,
    DEPENDENT_PAIR = 10, /* a trip that loads what a trip before it may have stored */
};

/* Cycles on floats. Activations are by the element. */
enum {
    TERM = 4,             /* one trip of the micro-kernel */
    QUAD_ENDS = 50,       /* loading, twisting and storing its sums, and its pipeline */
    PLAIN_QUAD_ENDS = 31, /* the same, for Winograd's sums, which start from zero */
    QUAD_RECTIFIER = 20,
    QUAD_EDGE = 50,
    SLAB = 85, /* waiting for IDMA and starting it again */
    OCTET = 14,
    IDMA_START = 61,
    DEPTHWISE_PAIR = 7,
    DEPTHWISE_ROW = 80, /* a deep pipeline, after loading nine weights and setting up as many pointers */
    POOL_PAIR = 5,
    ADD_PAIR = 3,
    SIMPLE_ACTIVATION = 2,
    GATE_ACTIVATION = 5,
    EXPONENTIAL_ACTIVATION = 10,
};

/* Cycles on integers. Converting and finishing are by the element, or by four. */
enum {
    INTEGER_FOUR = 8, /* one trip of the micro-kernel */
    SEGMENT = 33,     /* its pipeline, and clearing and storing its sums */
    USUAL_RUN = 192,  /* terms, not cycles: the weights decide */
    FLUSHED_RUN = 9,
    FLUSH = 28,
    LISTED_QUAD = 16,
    INTEGER_SLAB = 120,
    INTEGER_OCTET = 90,
    COPY_ROW = 40,
    COPY_LOOP = 20,
    INTEGER_DEPTHWISE_FOUR = 7,
    INTEGER_POOL_PAIR = 4,
    CONVERT = 2,
    FINISH_FOUR = 6,
    FINISH_WIDE_FOUR = 10,
    FINISH_FOUR_LOOP = 70,
    FINISH_SINGLE = 4,
    FINISH_BY_TABLE = 10,
    FINISH_LOOP = 60,
};

int c66x_inner_floats(const struct chip *chip)
{
    const int inner = chip->roles[ROLE_INNER];
    const int64_t room = inner != NO_MEMORY
                             ? memory_capacity(&chip->memories[inner], 0)
                             : memory_capacity(&chip->memories[chip->roles[ROLE_TILES]], 0) / TILE_MEMORY_SHARE;
    const int floats = (int)min_i64(room, MOST_INNER_BYTES) / FLOAT_BYTES;

    return max_int(floats - floats % RT_LEAST_INNER_FLOATS, RT_LEAST_INNER_FLOATS);
}

static int64_t misses(int64_t floats)
{
    return floats * MISS / RT_LINE_FLOATS;
}

static int64_t touch_cycles(int64_t floats)
{
    return LOOP + floats * TOUCHED_MISS / RT_LINE_FLOATS;
}

static int64_t tile_pixels(struct tile_shape tile)
{
    return (int64_t)tile.rows * tile.cols;
}

static int window_cells(const struct node *node)
{
    return node->parameters.window_rows * node->parameters.window_cols;
}

static bool is_rectifier(const struct node *node)
{
    return node->parameters.activation != RT_LINEAR && node->parameters.activation <= RT_RAMP;
}

/* rt_activate, unless the kernel `can_rectify` and that is all there is to do. */
static int64_t activation_cycles(const struct node *node, struct tile_shape tile, bool can_rectify)
{
    const int activation = node->parameters.activation;
    const int64_t elements = tile_pixels(tile) * tile.channels;

    if (activation == RT_LINEAR || (can_rectify && is_rectifier(node)))
        return 0;
    return tile.rows * LONG_LOOP + misses(elements) +
           elements * (activation < RT_STAIR    ? SIMPLE_ACTIVATION
                       : rt_is_gate(activation) ? GATE_ACTIVATION
                                                : EXPONENTIAL_ACTIVATION);
}

/* Only the last call of a sum in parts activates it, so each call is charged its share. */
static int64_t depth_share(int64_t cycles, const struct node *node, struct tile_shape tile)
{
    return cycles * tile.depth / node->parameters.group_inputs;
}

struct product {
    int64_t pixels;
    int filters, terms;
    int fresh_floats; /* of each pixel's window, those that the pixel before it did not bring into the cache */
    bool paired, aligned, adds, rectifies;
};

/* One group of rt_direct. */
static int64_t product_cycles(int inner_floats, struct product product)
{
    const int terms = product.terms, octets = divide_up(product.filters, RT_OCTET);
    const struct rt_panel_shape panel = rt_panel_shape_for(terms, inner_floats);
    const int passes = divide_up(terms, panel.terms);
    const int64_t quads = divide_up_i64(product.pixels, RT_QUAD), blocks = divide_up_i64(quads, panel.quads);
    const int edges = product.aligned ? product.filters % RT_OCTET != 0 : octets;
    const int64_t gather = QUAD_POINTERS + (int64_t)terms * (product.paired ? 10 : 14) / 4 + (int64_t)passes * LOOP +
                           misses((int64_t)RT_QUAD * (passes > 1 ? terms : product.fresh_floats));
    const int64_t sums = (int64_t)terms * TERM + (int64_t)passes * QUAD_ENDS +
                         (product.rectifies ? QUAD_RECTIFIER : 0) +
                         misses((int64_t)(passes - 1 + product.adds) * RT_QUAD * RT_OCTET);
    const int64_t weights = passes * (LOOP + touch_cycles((int64_t)panel.terms * RT_OCTET));

    return CALL + blocks * passes * LONG_LOOP + quads * (gather + octets * sums + (int64_t)edges * passes * QUAD_EDGE) +
           blocks * octets * weights;
}

struct kernel_needs c66x_direct_needs(const struct chip *chip, const struct node *node, struct tile_shape tile)
{
    const struct rt_layer *layer = &node->parameters;
    const int inner_floats = c66x_inner_floats(chip);
    const int filters = min_int(layer->group_outputs, tile.channels), groups = divide_up(tile.channels, filters);
    const bool whole_depth = tile.depth == layer->group_inputs;
    const struct product product = {
        .pixels = tile_pixels(tile),
        .filters = filters,
        .terms = window_cells(node) * tile.depth,
        .fresh_floats = layer->window_rows * min_int(layer->window_cols, layer->stride_cols) * tile.depth,
        .paired = tile.depth % 2 == 0,
        .aligned = groups == 1 || filters % 2 == 0,
        .adds = !whole_depth,
        .rectifies = whole_depth && is_rectifier(node),
    };
    const int64_t finish = activation_cycles(node, tile, true);

    return (struct kernel_needs){
        .cycles = CALL + groups * product_cycles(inner_floats, product) + depth_share(finish, node, tile),
        .finish_cycles = finish,
        .weight_bytes =
            (1 + (int64_t)window_cells(node) * tile.depth) * round_up(filters, RT_OCTET) * groups * FLOAT_BYTES,
        .inner_bytes = (int64_t)inner_floats * FLOAT_BYTES,
    };
}

/* Of a quad of patches. A trip of a pass takes a cycle for every two loads or stores. */
static int64_t input_transform_cycles(int outputs, int inner_floats, int depth)
{
    const int side = outputs + 2, points = side * side;
    const int rounds = divide_up(depth, rt_transform_chunk(depth, RT_QUAD, points, inner_floats));
    const int64_t values = (int64_t)RT_QUAD * depth * points;

    return (int64_t)rounds * (RT_QUAD + 1) * LONG_LOOP + values * 11 / 8 + misses(values * outputs / side);
}

/* Of one patch. */
static int64_t output_transform_cycles(int outputs, int inner_floats, int channels, bool adds)
{
    const int side = outputs + 2, points = side * side;
    const int rounds = divide_up(channels, rt_transform_chunk(channels, 1, points, inner_floats));
    const int last_trip = adds ? DEPENDENT_PAIR - 1 : 2 * outputs + 1;

    return (int64_t)rounds * 2 * LONG_LOOP + (int64_t)channels / 2 * (side * (outputs + 2) + outputs * last_trip) +
           misses((int64_t)channels * (points + (adds ? outputs * outputs : 0)));
}

/* Of one point. IDMA has `batches` times the weights to bring, and the panels. */
static int64_t point_cycles(int64_t quads, int64_t batches, int slabs, int depth, int filters)
{
    const int octets = filters / RT_OCTET;
    const int64_t work = batches * (slabs * SLAB + octets * OCTET) + quads * octets * (depth * TERM + PLAIN_QUAD_ENDS);
    const int64_t floats = (batches * filters + quads * RT_QUAD) * depth;

    return max_i64(work, batches * (slabs + 1) * IDMA_START + floats * FLOAT_BYTES * 10 / IDMA_BYTES_IN_TEN_CYCLES);
}

static struct kernel_needs winograd_needs(int outputs, const struct chip *chip, const struct node *node,
                                          struct tile_shape tile)
{
    const int inner_floats = max_int(c66x_inner_floats(chip), 2 * (RT_QUAD + RT_OCTET) * tile.depth);
    const int points = (outputs + 2) * (outputs + 2), filters = round_up(tile.channels, RT_OCTET);
    const int patches = divide_up(tile.rows, outputs) * divide_up(tile.cols, outputs);
    const int batch = rt_batch_patches(patches, tile.depth, inner_floats);
    const int slabs = divide_up(filters, rt_slab_filters(filters, batch, tile.depth, inner_floats));
    const int64_t quads = divide_up(patches, RT_QUAD);
    const bool whole_depth = tile.depth == node->parameters.group_inputs;
    const int batches = divide_up(patches, batch);
    const int64_t flat_quads =
        tile.rows % outputs == 1 ? quads - divide_up(patches - divide_up(tile.cols, outputs), RT_QUAD) : 0;
    const int64_t all = quads * input_transform_cycles(outputs, inner_floats, tile.depth) +
                        points * point_cycles(quads, batches, slabs, tile.depth, filters) +
                        patches * output_transform_cycles(outputs, inner_floats, tile.channels, !whole_depth);
    const int64_t skipped =
        flat_quads ? all * flat_quads * (outputs + 2 - RT_FLAT_POINT_ROWS) / (quads * (outputs + 2)) : 0;
    const int64_t finish = activation_cycles(node, tile, whole_depth);

    return (struct kernel_needs){
        .cycles = 3 * CALL + all - skipped * FLAT_SAVING_PERCENT / 100 + depth_share(finish, node, tile),
        .finish_cycles = finish,
        .weight_bytes = (1 + (int64_t)points * tile.depth) * filters * FLOAT_BYTES,
        .scratch_bytes =
            (int64_t)rt_slot_floats(min_int(round_up(patches, RT_QUAD), RT_MOST_PATCHES), tile.depth, filters) *
            points * FLOAT_BYTES,
        .inner_bytes = (int64_t)inner_floats * FLOAT_BYTES,
    };
}

struct kernel_needs c66x_winograd2_needs(const struct chip *chip, const struct node *node, struct tile_shape tile)
{
    return winograd_needs(2, chip, node, tile);
}

struct kernel_needs c66x_winograd4_needs(const struct chip *chip, const struct node *node, struct tile_shape tile)
{
    return winograd_needs(4, chip, node, tile);
}

/* Whether the lines that one pair of channels reads along a row are still cached for the next pair. */
static bool row_stays_cached(int64_t lines, int pixel_floats)
{
    const int period = min_int(max_int(pixel_floats & -pixel_floats, RT_LINE_FLOATS), WAY_FLOATS);

    return lines * min_int(pixel_floats, RT_LINE_FLOATS) / RT_LINE_FLOATS <= CACHE_WAYS * WAY_FLOATS / period;
}

struct kernel_needs c66x_depthwise_needs(const struct chip *chip, const struct node *node, struct tile_shape tile)
{
    const struct rt_layer *layer = &node->parameters;
    const int passes = divide_up(window_cells(node), RT_DEPTHWISE_TAPS);
    const int pass_rows = min_int(layer->window_rows, divide_up(RT_DEPTHWISE_TAPS, layer->window_cols));
    const int64_t lines = (int64_t)pass_rows * tile.cols * min_int(layer->stride_cols, layer->window_cols);
    const int64_t stalls = row_stays_cached(lines, tile.channels) ? misses(2 * lines) : lines * MISS;
    const int64_t pair_row = passes * (DEPTHWISE_ROW + stalls) + (int64_t)tile.cols * DEPTHWISE_PAIR +
                             (int64_t)tile.cols * (passes - 1) * DEPENDENT_PAIR;

    (void)chip;
    return (struct kernel_needs){
        .cycles = (int64_t)passes * CALL + pair_row * tile.rows * (tile.channels / 2) +
                  activation_cycles(node, tile, passes == 1),
        .weight_bytes = (1 + (int64_t)passes * RT_DEPTHWISE_TAPS) * tile.channels * FLOAT_BYTES,
    };
}

struct kernel_needs c66x_maxpool_needs(const struct chip *chip, const struct node *node, struct tile_shape tile)
{
    const int64_t passes = divide_up(window_cells(node), RT_POOL_TAPS);
    const int64_t words = tile_pixels(tile) * tile.channels * element_bytes(node->type) / FLOAT_BYTES;
    const int fresh_cells = min_int(RT_POOL_TAPS, 2 * node->parameters.stride_cols);
    const int first_pass = node->type == TYPE_F32 ? POOL_PAIR : INTEGER_POOL_PAIR;

    (void)chip;
    return (struct kernel_needs){.cycles = passes * (CALL + tile.rows * LONG_LOOP + misses(words * fresh_cells)) +
                                           words / 2 * (first_pass + (passes - 1) * DEPENDENT_PAIR) +
                                           activation_cycles(node, tile, passes == 1)};
}

struct kernel_needs c66x_combine_needs(const struct chip *chip, const struct node *node, struct tile_shape tile)
{
    const int64_t elements = tile_pixels(tile) * tile.channels;

    (void)chip;
    return (struct kernel_needs){.cycles = CALL + tile.rows * LONG_LOOP + elements / 2 * ADD_PAIR +
                                           misses(2 * elements) + activation_cycles(node, tile, true)};
}

/* ---- Integers ---- */

/* The channels and the table. */
static int64_t integer_op_bytes(const struct node *node, int channels)
{
    return (int64_t)((size_t)channels * sizeof(struct rt_channel) +
                     (size_t)rt_table_words(node->parameters.activation) * sizeof(int32_t));
}

/* For each channel of `blocks` of pixels, one at a time. */
static int64_t single_finish_cycles(const struct node *node, int channels, int64_t pixels, int64_t blocks)
{
    const bool by_table = rt_table_words(node->parameters.activation) > 0;

    return channels * (blocks * FINISH_LOOP + pixels * (by_table ? FINISH_BY_TABLE : FINISH_SINGLE));
}

/* rt_store_sums */
static int64_t finish_cycles(const struct node *node, int channels, int64_t pixels, int64_t blocks, bool is_wide)
{
    const int fours = rt_table_words(node->parameters.activation) > 0 ? 0 : channels / RT_INTEGER_TERMS;

    return fours * (blocks * FINISH_FOUR_LOOP + pixels * (is_wide ? FINISH_WIDE_FOUR : FINISH_FOUR)) +
           single_finish_cycles(node, channels - fours * RT_INTEGER_TERMS, pixels, blocks);
}

/* Of one group's source. */
static int64_t copy_cycles(const struct node *node, const struct rt_integer_cut *cut, int depth)
{
    const struct rt_layer *layer = &node->parameters;
    const bool is_flat = layer->group_inputs == layer->in_channels && cut->lanes == depth;
    const int moves = depth % RT_INTEGER_TERMS ? depth : depth / RT_INTEGER_TERMS;
    const int64_t row = COPY_ROW + (is_flat ? 1 : moves) * COPY_LOOP + (int64_t)moves * cut->src_cols;

    return (int64_t)cut->src_rows *
           (cut->stack * row + misses((int64_t)cut->src_cols * depth * element_bytes(node->type) / FLOAT_BYTES));
}

/* The source's misses for one block of pixels and all its octets. What outgrows the cache is read again for each. */
static int64_t block_misses(const struct rt_layer *layer, const struct rt_integer_cut *cut, int octets)
{
    const int fresh_cols = min_int(layer->stride_cols, layer->window_cols);
    const int64_t bytes = 2 * (int64_t)cut->terms / layer->window_cols *
                          (cut->quads * RT_QUAD * fresh_cols + layer->window_cols - fresh_cols);

    return misses(bytes / FLOAT_BYTES) * (bytes > CACHE_WAYS * WAY_FLOATS * FLOAT_BYTES ? octets : 1);
}

struct kernel_needs c66x_integer_direct_needs(const struct chip *chip, const struct node *node, struct tile_shape tile)
{
    const struct rt_layer *layer = &node->parameters;
    const int inner_floats = c66x_inner_floats(chip), bytes = element_bytes(node->type);
    const int filters = min_int(layer->group_outputs, tile.channels), groups = divide_up(tile.channels, filters);
    const int octets = divide_up(filters, RT_OCTET);
    const bool is_split = tile.depth < layer->group_inputs;
    struct rt_integer_cut cut;

    rt_cut_integer_tile(&cut, layer, bytes, tile.rows, tile.cols, tile.depth, max_int(rt_sure_run(bytes), USUAL_RUN),
                        inner_floats);
    const int segments = cut.segments, flushes = divide_up(segments, cut.held_runs);
    const int slabs = max_int(flushes, divide_up(segments, max_int(cut.slab_terms * segments / cut.terms, 1)));
    const bool is_wide = is_split || segments > 1;
    const int64_t quads = divide_up_i64(tile_pixels(tile), RT_QUAD), blocks = divide_up_i64(quads, cut.quads);
    const int64_t weights = (int64_t)octets * RT_OCTET * cut.terms;

    const int64_t quad = (int64_t)cut.terms / RT_INTEGER_TERMS * INTEGER_FOUR + (int64_t)segments * SEGMENT +
                         (is_wide ? segments * FLUSHED_RUN + flushes * FLUSH : 0) +
                         (is_split ? misses(2 * RT_QUAD_SUMS) : 0);
    const int64_t octet =
        max_i64(quads * quad + blocks * (INTEGER_OCTET + slabs * INTEGER_SLAB + is_wide * flushes * LONG_LOOP),
                blocks * (slabs * IDMA_START + 2 * weights / octets * 10 / IDMA_BYTES_IN_TEN_CYCLES));
    const int64_t group = 2 * CALL + min_int(cut.terms, cut.slab_terms) * 2 * RT_OCTET * 10 / IDMA_BYTES_IN_TEN_CYCLES +
                          (cut.copies ? copy_cycles(node, &cut, tile.depth) : 0) +
                          (bytes == 1 ? weights / RT_INTEGER_TERMS + misses(weights / FLOAT_BYTES) : 0) +
                          blocks * (CALL + block_misses(layer, &cut, octets)) + quads * LISTED_QUAD + octets * octet +
                          depth_share(finish_cycles(node, filters, tile_pixels(tile), blocks, is_wide), node, tile);

    return (struct kernel_needs){
        .cycles = 5 * CALL + segments * LOOP + groups * group,
        .weight_bytes =
            integer_op_bytes(node, tile.channels) + (int64_t)sizeof(struct rt_weights_head) + groups * weights * bytes,
        .scratch_bytes = (int64_t)rt_wide_words((int)tile_pixels(tile), filters, is_split) * FLOAT_BYTES +
                         (cut.most_segments + 1) * (int64_t)sizeof(struct rt_segment) +
                         2 * (cut.copy_halfwords + (bytes == 1 ? weights : 0)),
        .inner_bytes = (int64_t)inner_floats * FLOAT_BYTES,
    };
}

struct kernel_needs c66x_integer_depthwise_needs(const struct chip *chip, const struct node *node,
                                                 struct tile_shape tile)
{
    const struct rt_layer *layer = &node->parameters;
    const int passes = divide_up(window_cells(node), RT_DEPTHWISE_TAPS);
    const int64_t pixels = tile_pixels(tile), blocks = divide_up_i64(pixels, RT_MOST_PIXELS);
    const int64_t words = pixels * tile.channels * element_bytes(node->type) / FLOAT_BYTES;
    const int64_t four = passes * (blocks * FINISH_LOOP + pixels * INTEGER_DEPTHWISE_FOUR);

    (void)chip;
    return (struct kernel_needs){
        .cycles = 3 * CALL + blocks * CALL + four * (tile.channels / RT_INTEGER_TERMS) +
                  finish_cycles(node, tile.channels, pixels, blocks, false) +
                  misses(words * layer->window_rows * layer->stride_cols),
        .weight_bytes = integer_op_bytes(node, tile.channels) + (int64_t)passes * RT_DEPTHWISE_TAPS * tile.channels * 2,
        .inner_bytes = (int64_t)RT_LEAST_INNER_FLOATS * FLOAT_BYTES,
    };
}

struct kernel_needs c66x_integer_add_needs(const struct chip *chip, const struct node *node, struct tile_shape tile)
{
    const int64_t blocks = divide_up_i64(tile_pixels(tile), RT_ADD_PIXELS);
    const int64_t words = tile_pixels(tile) * tile.channels * element_bytes(node->type) / FLOAT_BYTES;

    (void)chip;
    return (struct kernel_needs){
        .cycles = CALL + blocks * 3 * CALL + single_finish_cycles(node, tile.channels, tile_pixels(tile), blocks) +
                  misses(2 * words),
        .weight_bytes = integer_op_bytes(node, tile.channels),
    };
}

struct kernel_needs c66x_integer_convert_needs(const struct chip *chip, const struct node *node, struct tile_shape tile)
{
    const int64_t elements = tile_pixels(tile) * tile.channels;
    const int64_t loops =
        node->type == TYPE_F32 ? (int64_t)tile.rows * tile.channels * LONG_LOOP : tile_pixels(tile) * LOOP;

    (void)chip;
    return (struct kernel_needs){
        .cycles = CALL + loops + elements * CONVERT + misses(elements),
        .weight_bytes = (int64_t)tile.channels * FLOAT_BYTES,
    };
}
