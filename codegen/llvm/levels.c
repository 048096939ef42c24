#include "codegen/llvm/levels.h"

#include "codegen/llvm/kernels.h"
#include "codegen/llvm/pieces.h"
#include "codegen/llvm/words.h"
#include "support/integers.h"

#include <limits.h>
#include <string.h>

enum { WORD = sizeof(int32_t), FRACTION_BITS = 15, CHANNELS_POINTER = MAP_OPERANDS, TABLE_POINTER, POINTERS };

_Static_assert(sizeof(struct rt_channel) == (size_t)(CHANNEL_WORDS - CHANNEL_BIAS) * WORD, "a word for each field");

static bool has_table(int activation)
{
    return rt_negative_slope(activation) == RT_BY_TABLE;
}

void levels_pack_channel(const struct isa *isa, const struct node *node, int channel, int32_t start, int32_t *words,
                         int lane)
{
    int32_t own[CHANNEL_WORDS] = {start};

    if (node->op == OP_CONVERT)
        memcpy(own, &node->quantised.factors[channel], sizeof(float));
    else
        memcpy(own + CHANNEL_BIAS, &node->quantised.channels[channel], sizeof(struct rt_channel));
    for (int i = 0; i < CHANNEL_WORDS; i++)
        words[(lane / isa->lanes * CHANNEL_WORDS + i) * isa->lanes + lane % isa->lanes] = own[i];
}

int levels_table_words(const struct node *node)
{
    const bool needs_table = is_integer(node->type) && has_table(node->parameters.activation);

    return needs_table ? round_up(RT_TABLE_SEGMENTS + 1, LINE_FLOATS) : 0;
}

int32_t *levels_pack_table(const struct node *node, int32_t *out)
{
    if (levels_table_words(node) > 0)
        memcpy(out, node->quantised.table, (RT_TABLE_SEGMENTS + 1) * sizeof *out);
    return out + levels_table_words(node);
}

static LLVMValueRef apply(struct emitter *e, LLVMValueRef a, LLVMOpcode op, LLVMValueRef b)
{
    return LLVMBuildBinOp(e->builder, op, a, b, "");
}

static LLVMValueRef with(struct emitter *e, LLVMValueRef a, LLVMOpcode op, int64_t constant)
{
    return apply(e, a, op, integers_like(a, constant));
}

static LLVMValueRef within(struct emitter *e, LLVMValueRef value, int64_t low, int64_t high)
{
    return integers_clamp(e, value, integers_like(value, low), integers_like(value, high));
}

static LLVMValueRef resized(struct emitter *e, LLVMValueRef value, int bytes)
{
    return LLVMBuildIntCast2(e->builder, value, integers_type(e, bytes), true, "");
}

/* A struct rt_rescale in each lane. Past `bound`, a number would pass the limit when it is shifted left. */
struct rescale {
    LLVMValueRef multiplier, right, left, bound, least;
};

/* What is the same for every pixel of one vector of channels. */
struct channels {
    LLVMValueRef factor, bias, table;
    struct rescale sum, side, result;
};

static struct rescale unpack_rescale(struct emitter *e, LLVMValueRef words, int sum_bytes)
{
    LLVMValueRef shift = with(e, words, LLVMAShr, 16), zeros = integers_like(words, 0);
    struct rescale rescale;

    rescale.multiplier = with(e, words, LLVMAnd, INT16_MAX);
    rescale.right = resized(e, within(e, apply(e, zeros, LLVMSub, shift), 0, CHAR_BIT * sum_bytes - 1), sum_bytes);
    rescale.left = integers_max(e, shift, zeros);
    rescale.bound = apply(e, integers_like(words, RT_LEVEL_LIMIT + 1), LLVMAShr, rescale.left);
    rescale.least = apply(e, zeros, LLVMSub, rescale.bound);
    return rescale;
}

static struct channels load_channels(struct emitter *e, const struct levels *levels, LLVMValueRef pointer,
                                     LLVMValueRef table)
{
    LLVMValueRef words[CHANNEL_WORDS];
    struct channels channels = {.table = table};

    for (int i = 0; i < CHANNEL_WORDS; i++)
        words[i] = words_load(e, pointer_plus(e, pointer, i * e->isa->lanes), WORD);
    channels.factor = LLVMBuildBitCast(e->builder, words[CHANNEL_START], e->vector, "");
    channels.bias = words[CHANNEL_BIAS];
    channels.sum = unpack_rescale(e, words[CHANNEL_SUM], max_int(levels->sum_bytes, WORD));
    if (levels->map.operation == MAP_ADD)
        channels.side = unpack_rescale(e, words[CHANNEL_SIDE], WORD);
    if (has_table(levels->map.activation))
        channels.result = unpack_rescale(e, words[CHANNEL_RESULT], WORD);
    return channels;
}

/* rt_times_fraction, as two products of halfwords. */
static LLVMValueRef times_fraction(struct emitter *e, LLVMValueRef value, LLVMValueRef fraction)
{
    LLVMValueRef low = lanes_add(e, integers_like(value, 1 << (FRACTION_BITS - 1)),
                                 with(e, value, LLVMAnd, (1 << FRACTION_BITS) - 1), fraction);

    return lanes_add(e, with(e, low, LLVMAShr, FRACTION_BITS), with(e, value, LLVMAShr, FRACTION_BITS), fraction);
}

static LLVMValueRef rescaled(struct emitter *e, LLVMValueRef sum, const struct rescale *by)
{
    LLVMValueRef value = apply(e, sum, LLVMAShr, by->right);

    if (LLVMTypeOf(value) != LLVMTypeOf(by->left))
        value = resized(e, within(e, value, INT32_MIN, INT32_MAX), WORD);
    value = apply(e, integers_clamp(e, value, by->least, by->bound), LLVMShl, by->left);
    return times_fraction(e, within(e, value, -RT_LEVEL_LIMIT, RT_LEVEL_LIMIT), by->multiplier);
}

/* Both ends of a segment are one load, and loading lane by lane is as fast as any CPU's gather. */
static LLVMValueRef look_up(struct emitter *e, LLVMValueRef table, LLVMValueRef level)
{
    LLVMValueRef from_start = with(e, level, LLVMAdd, (RT_TABLE_SEGMENTS / 2) << RT_TABLE_SEGMENT_BITS);
    LLVMValueRef segment = within(e, with(e, from_start, LLVMAShr, RT_TABLE_SEGMENT_BITS), 0, RT_TABLE_SEGMENTS - 1);
    LLVMValueRef ends = LLVMGetUndef(integers_type(e, sizeof(int64_t)));

    for (int lane = 0; lane < e->isa->lanes; lane++) {
        LLVMValueRef index = LLVMBuildExtractElement(e->builder, segment, word_constant(e, lane), "");
        LLVMValueRef place = pointer_step(e, table, LLVMBuildZExt(e->builder, index, e->index, ""), 1);

        ends = LLVMBuildInsertElement(e->builder, ends, value_load(e, e->index, place), word_constant(e, lane), "");
    }

    LLVMValueRef first = resized(e, ends, WORD), second = resized(e, with(e, ends, LLVMLShr, 32), WORD);
    LLVMValueRef slope = resized(e, apply(e, second, LLVMSub, first), sizeof(int64_t));
    LLVMValueRef along = apply(e, from_start, LLVMSub, with(e, segment, LLVMShl, RT_TABLE_SEGMENT_BITS));
    LLVMValueRef rise = apply(e, slope, LLVMMul, resized(e, along, sizeof(int64_t)));
    return apply(e, first, LLVMAdd, resized(e, with(e, rise, LLVMLShr, RT_TABLE_SEGMENT_BITS), WORD));
}

static int largest_of(enum element_type type)
{
    return type == TYPE_I8 ? INT8_MAX : INT16_MAX;
}

/* rt_finish. A slope below one leaves a negative level greater and any other no greater. */
static LLVMValueRef finished(struct emitter *e, const struct levels *levels, const struct channels *channels,
                             LLVMValueRef level)
{
    const int slope = rt_negative_slope(levels->map.activation), largest = largest_of(levels->dst_type);
    const int spare = RT_LEVEL_BITS + 1 - CHAR_BIT * element_bytes(levels->dst_type);

    level = apply(e, level, LLVMAdd, channels->bias);
    if (slope == RT_BY_TABLE)
        level = rescaled(e, look_up(e, channels->table, level), &channels->result);
    else if (slope < 1 << FRACTION_BITS)
        level = integers_max(e, level, times_fraction(e, level, integers_like(level, slope)));
    return within(e, with(e, with(e, level, LLVMAdd, 1 << (spare - 1)), LLVMAShr, spare), -largest - 1, largest);
}

/* Adding `rounder` leaves the nearest whole number, or the even one of two, in the low bits of the sum. */
static LLVMValueRef from_floats(struct emitter *e, LLVMValueRef floats, int largest)
{
    const float rounder = 0x1.8p23F;
    const int32_t rounder_bits = 0x4B400000;

    floats = vector_max(e, floats, vector_constant(e, (float)(-largest - 1)));
    floats = vector_add(e, vector_min(e, floats, vector_constant(e, (float)largest)), vector_constant(e, rounder));
    return with(e, LLVMBuildBitCast(e->builder, floats, integers_type(e, WORD), ""), LLVMSub, rounder_bits);
}

static int source_bytes(const struct levels *levels)
{
    return levels->sum_bytes ? levels->sum_bytes : element_bytes(levels->type);
}

static LLVMValueRef level_of(struct emitter *e, const struct levels *levels, const struct channels *channels,
                             LLVMValueRef value, LLVMValueRef side_pointer)
{
    if (levels->map.operation == MAP_KEEP)
        return rescaled(e, value, &channels->sum);

    LLVMValueRef side = words_load(e, side_pointer, source_bytes(levels));
    if (levels->map.operation == MAP_MULTIPLY_BY_PIXEL)
        side = vector_spread(e, side, e->isa->lanes, 0);
    if (levels->map.operation != MAP_ADD)
        return rescaled(e, apply(e, value, LLVMMul, side), &channels->sum);
    side = rescaled(e, side, &channels->side);
    return apply(e, rescaled(e, value, &channels->sum), LLVMAdd, side);
}

static LLVMValueRef load_source(struct emitter *e, const struct levels *levels, LLVMValueRef pointer)
{
    LLVMValueRef value = words_load(e, pointer, source_bytes(levels));

    for (int cell = 1; cell < 4 && levels->pool_row != 0; cell++) {
        const int offset = cell / 2 * levels->pool_row + cell % 2 * levels->pool_pixel;

        value = integers_max(e, value, words_load(e, bytes_plus(e, pointer, offset), source_bytes(levels)));
    }
    return value;
}

static void emit_vector(struct emitter *e, const struct levels *levels, const struct channels *channels,
                        const LLVMValueRef *at, int lanes)
{
    LLVMValueRef value = load_source(e, levels, at[MAP_SRC]);

    if (levels->dst_type == TYPE_F32) {
        value = LLVMBuildSIToFP(e->builder, value, e->vector, "");
        vector_store(e, at[MAP_DST], lanes, vector_multiply(e, value, channels->factor));
        return;
    }
    if (levels->type == TYPE_F32) {
        value = vector_multiply(e, LLVMBuildBitCast(e->builder, value, e->vector, ""), channels->factor);
        value = from_floats(e, value, largest_of(levels->dst_type));
    } else {
        value = finished(e, levels, channels, level_of(e, levels, channels, value, at[MAP_SIDE]));
    }
    words_store(e, at[MAP_DST], element_bytes(levels->dst_type), lanes, value);
}

/* One vector of channels is taken along a whole row, so that what its channels need stays in registers. */
static void levels_body(struct emitter *e, const void *description, const LLVMValueRef *pointers)
{
    const struct levels *levels = description;
    const struct map *map = &levels->map;
    const int bytes[MAP_OPERANDS] = {element_bytes(levels->dst_type), source_bytes(levels),
                                     map->operation == MAP_MULTIPLY_BY_PIXEL ? 0 : source_bytes(levels)};
    const struct pieces vectors = cut_panels(e->isa, map->channels, 1);
    const struct loop rows = loop_begin(e, map->rows);

    for (int kind = 0; kind < 2 && vectors.count[kind]; kind++) {
        const struct loop loop = loop_begin(e, vectors.count[kind]);
        LLVMValueRef channel = index_scaled(e, pieces_start(vectors, kind), loop.index, vectors.size[kind]);
        const struct channels channels = load_channels(
            e, levels, pointer_step(e, pointers[CHANNELS_POINTER], channel, CHANNEL_WORDS), pointers[TABLE_POINTER]);
        LLVMValueRef at[MAP_OPERANDS];

        for (int i = 0; i < MAP_OPERANDS; i++)
            at[i] = bytes_step(e, bytes_step(e, pointers[i], rows.index, map->row[i]), channel, bytes[i]);

        const struct loop cols = loop_begin(e, map->cols);
        for (int i = 0; i < MAP_OPERANDS; i++)
            at[i] = bytes_step(e, at[i], cols.index, map->pixel[i]);
        emit_vector(e, levels, &channels, at, vectors.size[kind]);
        loop_end(e, &cols);
        loop_end(e, &loop);
    }
    loop_end(e, &rows);
}

void emit_levels(struct emitter *e, struct levels levels, struct levels_operands operands)
{
    static const struct generator generator = {"levels", sizeof levels, POINTERS, levels_body};

    for (int i = 0; i < MAP_OPERANDS; i++)
        levels.map.row[i] *= levels.map.rows > 1;
    emit_generated_call(e, &generator, &levels,
                        (LLVMValueRef[]){operands.at[MAP_DST], operands.at[MAP_SRC], operands.at[MAP_SIDE],
                                         operands.channels, operands.table});
}

int levels_cycles(enum rt_activation activation)
{
    return has_table(activation) ? 40 : 8;
}

static bool elementwise_accepts(const struct chip *chip, const struct node *node)
{
    (void)chip;
    if (node->op == OP_CONVERT)
        return node->type == TYPE_F32 || node->output_type == TYPE_F32;
    return is_integer(node->type) && (node->op == OP_ADD || node->op == OP_MULTIPLY);
}

/* Channels that fill no vector are repeated, so that `lanes` pixels can be taken as one. */
static int repeats_of(const struct isa *isa, int channels)
{
    return channels < isa->lanes ? isa->lanes : 1;
}

static struct kernel_needs elementwise_needs(const struct chip *chip, const struct node *node, struct tile_shape tile)
{
    const struct isa *isa = isa_of(chip);
    const int64_t vectors = (int64_t)tile.rows * tile.cols * divide_up(tile.channels, isa->lanes);
    /* A narrower edge tile repeats its channels, so the room for that is always there. */
    const int lanes = max_int(round_up(tile.channels, isa->lanes), isa->lanes * isa->lanes);
    const int cycles = node->op == OP_CONVERT ? 2 : levels_cycles(node->parameters.activation);

    return (struct kernel_needs){.cycles = 20 + vectors * cycles,
                                 .weight_bytes = (levels_table_words(node) + (int64_t)lanes * CHANNEL_WORDS) * WORD};
}

static void elementwise_pack(const struct chip *chip, const struct node *node, struct weight_block block, void *weights,
                             void *bias)
{
    const struct isa *isa = isa_of(chip);
    int32_t *words = levels_pack_table(node, weights);

    (void)bias;
    for (int lane = 0; lane < block.channels * repeats_of(isa, block.channels); lane++)
        levels_pack_channel(isa, node, block.first_channel + lane % block.channels, 0, words, lane);
}

static void elementwise_emit(struct emitter *e, const struct node *node, const struct rt_tile *tile,
                             struct operands operands)
{
    struct levels levels = {map_of_tile(node, tile), node->type, node->output_type, 0}, joined;
    struct levels_operands at = {{operands.dst, operands.src, operands.side},
                                 pointer_plus(e, operands.weights, levels_table_words(node)),
                                 operands.weights};
    const int repeats = repeats_of(e->isa, tile->channels);
    const bool joins = repeats > 1 && tile->cols >= repeats && map_is_gapless(&levels.map);

    for (int i = 0; i < MAP_OPERANDS; i++) {
        levels.map.pixel[i] *= element_bytes(i == MAP_DST ? node->output_type : node->type);
        levels.map.row[i] *= element_bytes(i == MAP_DST ? node->output_type : node->type);
    }
    if (joins) {
        joined = levels;
        joined.map.cols /= repeats;
        joined.map.channels *= repeats;
        for (int i = 0; i < MAP_OPERANDS; i++)
            joined.map.pixel[i] *= repeats;
        emit_levels(e, joined, at);
        for (int i = 0; i < MAP_OPERANDS; i++)
            at.at[i] = bytes_plus(e, at.at[i], (int64_t)joined.map.cols * joined.map.pixel[i]);
        levels.map.cols %= repeats;
    }
    if (levels.map.cols > 0)
        emit_levels(e, levels, at);
}

const struct generated_kernel host_integer_elementwise = {
    {.algorithm = "vector",
     .accepts = elementwise_accepts,
     .needs = elementwise_needs,
     .pack = elementwise_pack,
     .granule = {.channels = 16}},
    elementwise_emit,
};
