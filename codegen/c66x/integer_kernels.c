#include "codegen/c66x/integer_kernels.h"

#include "codegen/c66x/estimates.h"
#include "runtime/c66x/blocking.h"
#include "support/integers.h"

#include <stdlib.h>
#include <string.h>

enum { FOUR = RT_INTEGER_TERMS };

/* At worst, each four terms are a run. */
static bool is_direct(const struct node *node)
{
    const struct rt_layer *layer = &node->parameters;

    return node->op == OP_CONV && !c66x_is_depthwise(node) &&
           (int64_t)layer->window_rows * layer->window_cols * divide_up(layer->group_inputs, FOUR) <= RT_MOST_RUNS;
}

static bool is_depthwise(const struct node *node)
{
    return node->op == OP_CONV && c66x_is_depthwise(node) && node->shape.channels % FOUR == 0 &&
           node->parameters.window_rows * node->parameters.window_cols <= RT_MOST_INTEGER_TAPS;
}

static bool is_add(const struct node *node)
{
    return node->op == OP_ADD;
}

static bool is_convert(const struct node *node)
{
    return node->op == OP_CONVERT;
}

static bool maxpool_i16_accepts(const struct chip *chip, const struct node *node)
{
    (void)chip;
    return node->op == OP_MAXPOOL && node->type == TYPE_I16 && node->shape.channels % FOUR == 0;
}

static bool maxpool_i8_accepts(const struct chip *chip, const struct node *node)
{
    (void)chip;
    return node->op == OP_MAXPOOL && node->type == TYPE_I8 && node->shape.channels % (2 * FOUR) == 0;
}

/* What rt_open_op reads. Returns where the weights go. */
static void *pack_op(const struct node *node, struct weight_block block, struct rt_channel *channels)
{
    int32_t *table = (int32_t *)(channels + block.channels);
    const int table_words = rt_table_words(node->parameters.activation);

    memcpy(channels, node->quantised.channels + block.first_channel, (size_t)block.channels * sizeof *channels);
    if (table_words > 0)
        memcpy(table, node->quantised.table, (RT_TABLE_SEGMENTS + 1) * sizeof *table);
    return table + table_words;
}

/* Within an octet, in the order in which CMATMPY's imaginary parts meet them. */
static int64_t matrix_index(int filter, int64_t term)
{
    return term / FOUR * FOUR * RT_OCTET + filter / 2 * 2 * FOUR + term % FOUR / 2 * FOUR + filter % 2 * 2 + 1 -
           term % 2;
}

/* The most adjacent terms, in whole fours, whose products fit a word whatever the inputs are. The quantiser promises
 * RT_RUN_I16 of the largest weights, and neighbours are seldom all that large. */
static int safe_run(const int16_t *packed, int filters, int terms)
{
    const int most_magnitude = INT32_MAX / (INT16_MAX + 1);
    int run = max_int(terms, RT_RUN_I16);

    for (int filter = 0; filter < filters; filter++) {
        const int16_t *octet = packed + (int64_t)(filter - filter % RT_OCTET) * terms;

        for (int first = 0, end = 1, magnitude = 0; end <= terms; end++) {
            magnitude += abs(octet[matrix_index(filter % RT_OCTET, end - 1)]);
            for (; magnitude > most_magnitude; first++) {
                run = min_int(run, end - 1 - first);
                magnitude -= abs(octet[matrix_index(filter % RT_OCTET, first)]);
            }
        }
    }
    return run - run % FOUR;
}

static void direct_pack(const struct chip *chip, const struct node *node, struct weight_block block, void *weights,
                        void *bias)
{
    const struct rt_layer *layer = &node->parameters;
    const int filters = min_int(layer->group_outputs, block.channels);
    struct rt_weights_head *head = pack_op(node, block, weights);
    void *packed = head + 1;
    struct rt_integer_cut cut;

    (void)bias;
    rt_cut_integer_tile(&cut, layer, element_bytes(node->type), 1, 1, block.depth, RT_RUN_I16, c66x_inner_floats(chip));
    for (int i = 0; i < block.channels; i++) {
        const int filter = i / filters * round_up(filters, RT_OCTET) + i % filters;
        const int64_t octet = (int64_t)(filter - filter % RT_OCTET) * cut.terms;

        for (int cell = 0; cell < layer->window_rows * layer->window_cols; cell++) {
            const int row = cell / layer->window_cols, col = cell % layer->window_cols;
            const int first = (row / cut.stack * layer->window_cols + col) * cut.lanes + row % cut.stack * block.depth;

            for (int d = 0; d < block.depth; d++) {
                const int weight = quantised_weight(node, block.first_channel + i, block.first_depth + d, row, col);
                const int64_t at = octet + matrix_index(filter % RT_OCTET, first + d);

                if (node->type == TYPE_I8)
                    ((int8_t *)packed)[at] = (int8_t)weight;
                else
                    ((int16_t *)packed)[at] = (int16_t)weight;
            }
        }
    }
    if (node->type == TYPE_I16)
        head->longer_run =
            safe_run(packed, block.channels / filters * round_up(filters, RT_OCTET), cut.terms) - RT_RUN_I16;
}

static void depthwise_pack(const struct chip *chip, const struct node *node, struct weight_block block, void *weights,
                           void *bias)
{
    const struct rt_layer *layer = &node->parameters;
    const int64_t taps = round_up(layer->window_rows * layer->window_cols, RT_DEPTHWISE_TAPS);
    int16_t *packed = pack_op(node, block, weights);

    (void)chip;
    (void)bias;
    for (int i = 0; i < block.channels; i++)
        for (int row = 0; row < layer->window_rows; row++)
            for (int col = 0; col < layer->window_cols; col++)
                packed[(i - i % FOUR) * taps + (row * layer->window_cols + col) * FOUR + i % FOUR] =
                    (int16_t)quantised_weight(node, block.first_channel + i, 0, row, col);
}

static void add_pack(const struct chip *chip, const struct node *node, struct weight_block block, void *weights,
                     void *bias)
{
    (void)chip;
    (void)bias;
    pack_op(node, block, weights);
}

static void convert_pack(const struct chip *chip, const struct node *node, struct weight_block block, void *weights,
                         void *bias)
{
    (void)chip;
    (void)bias;
    memcpy(weights, node->quantised.factors + block.first_channel, (size_t)block.channels * sizeof(float));
}

#define INTEGER_FILES "runtime/c66x/integers.h", "runtime/c66x/integers.c", C66X_WINDOW_FILES

static const char *const direct_files[] = {"runtime/c66x/integer_direct.c",
                                           "runtime/c66x/integer_product.h",
                                           "runtime/c66x/integer_product.c",
                                           "runtime/c66x/idma.h",
                                           INTEGER_FILES,
                                           NULL};
static const char *const depthwise_files[] = {"runtime/c66x/integer_depthwise.c", INTEGER_FILES, NULL};
static const char *const add_files[] = {"runtime/c66x/integer_add.c", INTEGER_FILES, NULL};
static const char *const convert_files[] = {"runtime/c66x/integer_convert.c", NULL};
static const char *const maxpool_files[] = {"runtime/c66x/maxpool.c", C66X_PAIR_FILES, NULL};

#define direct_FIELDS    .algorithm = "direct", .granule = {.channels = RT_OCTET, .depth = FOUR}
#define depthwise_FIELDS .algorithm = "depthwise", .granule = {.channels = FOUR}
#define add_FIELDS       .algorithm = "direct"
#define convert_FIELDS   .algorithm = "direct"

#define DEFINE_ROW(name, FROM, from, TO, to)                                                                           \
    static bool name##_##from##_##to##_accepts(const struct chip *chip, const struct node *node)                       \
    {                                                                                                                  \
        (void)chip;                                                                                                    \
        return node->type == TYPE_##FROM && node->output_type == TYPE_##TO && is_##name(node);                         \
    }                                                                                                                  \
    const struct kernel c66x_##name##_##from##_##to = {.function = "rt_integer_" #name "_" #from "_" #to,              \
                                                       .files = name##_files,                                          \
                                                       .accepts = name##_##from##_##to##_accepts,                      \
                                                       .needs = c66x_integer_##name##_needs,                           \
                                                       .pack = name##_pack,                                            \
                                                       name##_FIELDS};
C66X_TYPED_KERNELS(DEFINE_ROW)

const struct kernel c66x_maxpool_i16 = {
    .algorithm = "pairs",
    .function = "rt_maxpool_i16",
    .files = maxpool_files,
    .accepts = maxpool_i16_accepts,
    .needs = c66x_maxpool_needs,
    .granule = {.channels = FOUR},
};

const struct kernel c66x_maxpool_i8 = {
    .algorithm = "pairs",
    .function = "rt_maxpool_i8",
    .files = maxpool_files,
    .accepts = maxpool_i8_accepts,
    .needs = c66x_maxpool_needs,
    .granule = {.channels = 2 * FOUR},
};
