#include "codegen/hls/network_kernels.h"

#include "codegen/hls/network_estimate.h"
#include "codegen/hls/network_weights.h"
#include "codegen/integer_kernels.h"
#include "codegen/portable_kernels.h"
#include "passes/cost.h"
#include "runtime/hls/network/table.h"
#include "support/integers.h"

/* The host's instructions for each number that it converts. */
enum { TO_INTEGER_STEPS = 19, TO_FLOAT_STEPS = 11 };

static bool has_one_group(const struct node *node)
{
    return node->op == OP_CONV && node->parameters.group_outputs == node->shape.channels;
}

static const char *size_fault(struct engine_size size, enum engine_method method, const struct node *node,
                              struct tile_shape tile, bool pools)
{
    const struct engine_job job = engine_job_of(size, method, node, tile, pools);
    const int64_t row = engine_row_bytes(size, node, &job, (int64_t)job.src_channels * element_bytes(node->type), 0);
    const int64_t results = (int64_t)tile.rows * job.cols / (pools ? 4 : 1) * tile.channels;

    if (job.src_rows * row * (node->op == OP_ADD ? 2 : 1) > size.tile_bytes ||
        results * element_bytes(node->output_type) > size.tile_bytes)
        return "a tile's input and its results must each fit the engine's tile memory";
    if (method == METHOD_SWEEP && job.walk_cols > RT_LONGEST_LINE)
        return "a tile is wider than the engine's line buffers";
    if (job.blocks * size.filters > RT_MOST_CHANNELS || (int64_t)job.blocks * job.trips > RT_SUMS_DEPTH)
        return "a tile has more channels or sums than the engine can hold";
    if (job.chunks > RT_MOST_CHUNKS || (int64_t)job.chunks * job.chunk_beats > RT_MOST_WEIGHTS)
        return "a tile has more weights than the engine takes in one step";
    return NULL;
}

/* Results flow one way through the engine, so only its own pooling can follow an op. It activates after that. */
static const char *group_fault(const struct chip *chip, const struct node *nodes, const struct kernel *const *kernels,
                               int count, struct tile_shape tile)
{
    const struct engine_size size = engine_size_of(chip, nodes->type);
    const enum engine_method method = engine_method_of(kernels[0]);

    if (count > 1 &&
        (count > 2 || runs_on_host(kernels[0]) || runs_on_host(kernels[1]) || nodes->op != OP_CONV ||
         !is_halving_maxpool(&nodes[1]) || !activation_keeps_order(nodes) || !activation_keeps_order(&nodes[1]) ||
         (nodes[0].parameters.activation != RT_LINEAR && nodes[1].parameters.activation != RT_LINEAR)))
        return "the engine fuses only a convolution and a 2x2 maxpool that halves it, with one activation, which never "
               "falls";
    if (count > 1 && (method == METHOD_SWEEP || (method == METHOD_FOLDED && engine_fold(size, nodes) > PAIR)))
        return "the engine fuses no maxpool with a sweep, or with more than two folded pixels";
    tile.rows *= count;
    tile.cols *= count;
    return size_fault(size, method, nodes, tile, count > 1);
}

static bool fills_blocks(struct engine_size size, const struct node *node)
{
    return has_one_group(node) || size.filters % group_outputs(node) == 0;
}

/* On floats each activation is a circuit of its own in every lane, so the engine has room for only the common ones. */
static bool has_circuit(int activation)
{
    return rt_negative_slope(activation) != RT_BY_TABLE || activation == RT_LOGISTIC || activation == RT_SWISH ||
           activation == RT_MISH;
}

static bool engine_accepts(const struct chip *chip, const struct node *node, enum engine_method method)
{
    const struct engine_size size = engine_size_of(chip, node->type);
    const struct rt_layer *layer = &node->parameters;
    const int depth = node->op == OP_CONV ? layer->group_inputs : 1;
    const bool in_blocks = fills_blocks(size, node) || method == METHOD_FOLDED;
    const bool in_parts = method == METHOD_PLAIN && (has_one_group(node) || !in_blocks);
    const struct tile_shape smallest = {1, 1, in_blocks ? min_int(node->shape.channels, size.filters) : 1,
                                        in_parts ? min_int(depth, size.chunk) : depth};

    if (node->op != OP_CONV && node->op != OP_MAXPOOL &&
        (node->op != OP_ADD || !shape_equal(node->side.shape, node->shape)))
        return false;
    if (node->type == TYPE_I8 && (int64_t)layer->window_rows * layer->window_cols * depth > RT_RUN_I8)
        return false;
    return (!size.on_floats || has_circuit(layer->activation)) && !size_fault(size, method, node, smallest, false);
}

static bool accepts_in_blocks(const struct chip *chip, const struct node *node)
{
    return engine_accepts(chip, node, METHOD_PLAIN) && fills_blocks(engine_size_of(chip, node->type), node);
}

static bool accepts_by_groups(const struct chip *chip, const struct node *node)
{
    return engine_accepts(chip, node, METHOD_PLAIN) && !fills_blocks(engine_size_of(chip, node->type), node);
}

static bool accepts_folded(const struct chip *chip, const struct node *node)
{
    return engine_fold(engine_size_of(chip, node->type), node) > 1 && engine_accepts(chip, node, METHOD_FOLDED);
}

static bool accepts_swept(const struct chip *chip, const struct node *node)
{
    return engine_can_sweep(node) && engine_accepts(chip, node, METHOD_SWEEP);
}

/* A maxpool that halves may be fused, and then takes the array no time. */
static struct kernel_needs needs_by(enum engine_method method, const struct chip *chip, const struct node *node,
                                    struct tile_shape tile)
{
    const struct engine_job job = engine_job_of(engine_size_of(chip, node->type), method, node, tile, false);

    return (struct kernel_needs){is_halving_maxpool(node) ? 0 : engine_array_cycles(&job), engine_weight_bytes(&job)};
}

/* Defines NAME_needs and NAME_pack. */
#define METHOD_FUNCTIONS(name, method)                                                                                 \
    static struct kernel_needs name##_needs(const struct chip *chip, const struct node *node, struct tile_shape tile)  \
    {                                                                                                                  \
        return needs_by(method, chip, node, tile);                                                                     \
    }                                                                                                                  \
    static void name##_pack(const struct chip *chip, const struct node *node, struct weight_block block,               \
                            void *weights, void *bias)                                                                 \
    {                                                                                                                  \
        (void)bias;                                                                                                    \
        engine_pack(engine_size_of(chip, node->type), method, node, block, weights);                                   \
    }

METHOD_FUNCTIONS(plain, METHOD_PLAIN)
METHOD_FUNCTIONS(folded, METHOD_FOLDED)
METHOD_FUNCTIONS(swept, METHOD_SWEEP)

/* In the card's cycles. */
static struct kernel_needs host_needs(const struct chip *chip, const struct node *node, struct tile_shape tile)
{
    const bool on_integers = is_integer(node->type) || is_integer(node->output_type);
    struct kernel_needs needs = (on_integers ? integer_kernels : portable_kernels)[node->op]->needs(chip, node, tile);

    if (node->op == OP_CONVERT)
        needs.cycles = (int64_t)tile.rows * tile.cols * tile.channels *
                       (is_integer(node->type) ? TO_FLOAT_STEPS : TO_INTEGER_STEPS);
    needs.cycles = needs.cycles * chip->clock_mhz / chip_figure(chip, "host_mips");
    return needs;
}

static bool is_on_card(const struct chip *chip, const struct graph *graph, int node)
{
    return node != NO_NODE && engine_accepts(chip, &graph->nodes[node], METHOD_PLAIN);
}

static int64_t crossing_cycles(const struct chip *chip, const struct tensor *tensor)
{
    return chip->dma.latency_cycles + tensor_bytes(tensor) * chip->clock_mhz / max_i64(chip->dma.mb_per_s, 1);
}

/* The tensor that a group makes crosses PCIe if it is wanted on the other side, and the input before the first group.
 */
static int64_t pcie_cycles(const struct chip *chip, const struct graph *graph, const struct node *nodes, int count,
                           bool on_card)
{
    const struct tensor *input = &graph->tensors[INPUT_TENSOR], *output = &graph->tensors[nodes[count - 1].output];
    const bool stays = output->is_output ? !on_card
                                         : is_on_card(chip, graph, output->last_reader) == on_card &&
                                               is_on_card(chip, graph, (int)(nodes - graph->nodes) + count) == on_card;

    return (stays ? 0 : crossing_cycles(chip, output)) +
           (nodes == graph->nodes && on_card ? crossing_cycles(chip, input) : 0);
}

static struct estimate card_estimate(const struct chip *chip, const struct graph *graph, const struct node *nodes,
                                     int count, const struct tiling *tiling)
{
    struct estimate estimate = engine_estimate(chip, graph, nodes, count, tiling);

    estimate.cycles += pcie_cycles(chip, graph, nodes, count, true);
    return estimate;
}

static struct estimate host_estimate(const struct chip *chip, const struct graph *graph, const struct node *nodes,
                                     int count, const struct tiling *tiling)
{
    const struct shape shape = nodes[count - 1].shape;
    const int64_t tiles = (int64_t)divide_up(shape.rows, tiling->tile.rows) * divide_up(shape.cols, tiling->tile.cols) *
                          divide_up(shape.channels, tiling->tile.channels);
    const int64_t crossing = pcie_cycles(chip, graph, nodes, count, false);
    int64_t cycles = tiles * STEP_CYCLES * chip->clock_mhz / chip_figure(chip, "host_mips");

    for (const struct node *node = nodes; node < nodes + count; node++)
        cycles += host_needs(chip, node,
                             (struct tile_shape){node->shape.rows, node->shape.cols, node->shape.channels,
                                                 op_info(node->op)->reads(node).channels.window})
                      .cycles;
    return (struct estimate){cycles + crossing, cycles, crossing};
}

const struct kernel *const *engine_kernels(struct arena *arena, const struct chip *chip, enum element_type type)
{
    const struct engine_size size = engine_size_of(chip, type);
    const char *const *names = engine_method_names;
    const struct kernel own[] = {
        {names[METHOD_PLAIN], .accepts = accepts_in_blocks, plain_needs, plain_pack,
         .granule = {.channels = size.filters, .depth = size.chunk}},
        {names[METHOD_PLAIN], .accepts = accepts_by_groups, plain_needs, plain_pack, .granule.depth = size.chunk},
        {names[METHOD_FOLDED], .accepts = accepts_folded, folded_needs, folded_pack,
         .granule = {.cols = PAIR, .channels = size.filters}, .whole_depth = true},
        {names[METHOD_SWEEP], .accepts = accepts_swept, swept_needs, swept_pack,
         .granule = {.rows = PAIR, .channels = size.filters}},
    };
    struct kernel *rows = ARENA_NEW(arena, struct kernel, COUNT_OF(own) + OP_COUNT);
    const struct kernel **kernels = ARENA_NEW(arena, const struct kernel *, COUNT_OF(own) + OP_COUNT + 1);
    size_t count = 0;

    for (; count < COUNT_OF(own); count++) {
        rows[count] = own[count];
        rows[count].group_fault = group_fault;
        rows[count].estimate = card_estimate;
    }
    for (const struct kernel *const *each = size.on_floats ? portable_kernels : integer_kernels; *each; each++) {
        rows[count] = **each;
        rows[count].algorithm = "host";
        rows[count].needs = host_needs;
        rows[count++].estimate = host_estimate;
    }
    for (size_t i = 0; i < count; i++)
        kernels[i] = &rows[i];
    return kernels;
}
