#include "codegen/llvm/patch.h"

#include "codegen/llvm/activations.h"
#include "codegen/llvm/levels.h"
#include "codegen/llvm/pieces.h"
#include "codegen/llvm/words.h"
#include "runtime/maths.h"
#include "support/integers.h"

enum {
    MOST_SUMS = 24,
    LEAST_TURN = 48,       /* multiply-adds in a turn of the innermost loop, so that its counting is lost among them */
    MOST_INLINE_STEPS = 5, /* a longer activation is a loop of its own, which keeps the code small */
    LATENCY = 4,           /* of a multiply-add; two start in each cycle, as do two loads */
    CALL_CYCLES = 10,
    FLUSH_CYCLES = 3, /* for each sum */
    WORD = sizeof(int32_t)
};

/* What flows through the loops: three pointers, then the sums as [row][column][vector]. */
enum { WEIGHTS, NEXT_WEIGHTS, NEXT_SRC, SUMS };

struct registers {
    struct emitter *e;
    const struct patch *patch;
    int vectors, sum_count;
    LLVMValueRef values[SUMS + MOST_SUMS];
    LLVMValueRef totals; /* room on the stack for sums of integers */
};

static bool has_weights(const struct patch *patch)
{
    return patch->work == PATCH_DENSE || patch->work == PATCH_GROUPED;
}

int patch_step_inputs(const struct isa *isa, const struct patch *patch)
{
    return patch->work == PATCH_DENSE && is_integer(patch->type) ? dot_inputs(isa, patch->type) : 1;
}

/* Of one tap. */
static int patch_steps(const struct isa *isa, const struct patch *patch)
{
    return divide_up(patch->depth, patch_step_inputs(isa, patch));
}

int patch_header_words(const struct patch *patch)
{
    return patch->start == START_EMPTY ? 0 : is_integer(patch->type) ? CHANNEL_WORDS : 1;
}

int64_t patch_filter_words(const struct isa *isa, const struct patch *patch)
{
    const int64_t taps = has_weights(patch) ? (int64_t)patch->window_rows * patch->window_cols : 0;

    return patch_header_words(patch) + taps * patch_steps(isa, patch);
}

/* The loop after each turn of which sums of integers move to wider totals, before they can overflow. */
enum flush { FLUSH_NEVER, FLUSH_ROWS, FLUSH_RUNS };

static int longest_run(const struct patch *patch)
{
    return patch->type == TYPE_I8 ? RT_RUN_I8 : RT_RUN_I16;
}

static enum flush flush_of(const struct patch *patch)
{
    const int64_t row = (int64_t)patch->window_cols * patch->depth;

    if (!is_integer(patch->type) || !has_weights(patch) || patch->window_rows * row <= longest_run(patch))
        return FLUSH_NEVER;
    return row <= longest_run(patch) ? FLUSH_ROWS : FLUSH_RUNS;
}

static int total_bytes(const struct patch *patch)
{
    return flush_of(patch) == FLUSH_NEVER ? WORD : sizeof(int64_t);
}

static LLVMValueRef source_plus(struct emitter *e, const struct patch *patch, LLVMValueRef source, int64_t elements)
{
    return bytes_plus(e, source, elements * element_bytes(patch->type));
}

static LLVMValueRef source_step(struct emitter *e, const struct patch *patch, LLVMValueRef source, LLVMValueRef index,
                                int64_t elements)
{
    return bytes_step(e, source, index, elements * element_bytes(patch->type));
}

static LLVMValueRef load_input(struct emitter *e, const struct patch *patch, LLVMValueRef pixel, int step, int channel)
{
    if (patch->work == PATCH_DENSE) {
        pixel = source_plus(e, patch, pixel, step * patch_step_inputs(e->isa, patch));
        return is_integer(patch->type) ? dot_load_inputs(e, patch->type, pixel) : vector_broadcast(e, pixel);
    }
    pixel = source_plus(e, patch, pixel, channel);
    return vector_spread(e,
                         is_integer(patch->type) ? words_load(e, pixel, element_bytes(patch->type))
                                                 : vector_load(e, pixel, patch->channels - channel),
                         patch->depth, step);
}

static LLVMValueRef load_weights(struct emitter *e, const struct patch *patch, LLVMValueRef pointer)
{
    return is_integer(patch->type) ? words_load(e, pointer, WORD) : vector_load(e, pointer, e->isa->lanes);
}

static int input_span(const struct patch *patch)
{
    return (patch->cols - 1) * patch->stride_cols + (patch->slide - 1) * patch->dilation + 1;
}

static LLVMValueRef combine(struct emitter *e, const struct patch *patch, LLVMValueRef sum, LLVMValueRef input,
                            LLVMValueRef weight)
{
    if (is_integer(patch->type) && patch->work == PATCH_DENSE)
        return dot_add(e, patch->type, sum, input, weight);
    if (is_integer(patch->type))
        return has_weights(patch) ? lanes_add(e, sum, input, weight) : integers_max(e, sum, input);
    if (has_weights(patch))
        return vector_multiply_add(e, input, weight, sum);
    return patch->work == PATCH_MAX ? vector_max(e, sum, input) : vector_add(e, sum, input);
}

/* Adds one source pixel, `position` columns into the patch's row, to every sum whose window holds it. */
static void add_input(struct registers *r, LLVMValueRef source, int step, int row, int position,
                      const LLVMValueRef *weights)
{
    struct emitter *e = r->e;
    const struct patch *patch = r->patch;
    LLVMValueRef input = NULL;

    for (int vector = 0; vector < r->vectors; vector++) {
        const int channel = vector * e->isa->lanes;

        if (patch->work != PATCH_DENSE)
            input = NULL;
        for (int tap = 0; tap < patch->slide; tap++) {
            const int corner = position - tap * patch->dilation, col = corner / patch->stride_cols;

            if (corner < 0 || corner % patch->stride_cols != 0 || col >= patch->cols)
                continue;
            if (!input)
                input = load_input(e, patch, source, step, channel);

            LLVMValueRef *sum = &r->values[SUMS + (row * patch->cols + col) * r->vectors + vector];
            *sum = combine(e, patch, *sum, input, weights[tap * r->vectors + vector]);
        }
    }
}

/* One step of `slide` taps. */
static void emit_step(struct registers *r, LLVMValueRef corner, int step)
{
    struct emitter *e = r->e;
    const struct patch *patch = r->patch;
    const int lanes = e->isa->lanes, count = has_weights(patch) ? patch->slide * r->vectors : 0;
    LLVMValueRef weights[MOST_REGISTERS] = {0};

    for (int i = 0; i < count; i++)
        weights[i] = load_weights(e, patch, pointer_plus(e, r->values[WEIGHTS], i * lanes));
    r->values[WEIGHTS] = pointer_plus(e, r->values[WEIGHTS], count * lanes);
    for (int row = 0; row < patch->rows; row++)
        for (int position = 0; position < input_span(patch); position++) {
            const int64_t offset = (int64_t)row * patch->stride_rows * patch->src_row + position * patch->src_pixel;

            add_input(r, source_plus(e, patch, corner, offset), step, row, position, weights);
        }
}

/* A lane's number must be a constant, so only dense depth is a loop. */
static int steps_per_turn(const struct registers *r)
{
    const struct patch *patch = r->patch;
    int steps = min_int(4, divide_up(LEAST_TURN, r->sum_count * patch->slide));

    if (patch->work != PATCH_DENSE)
        return patch->depth;
    while (patch_steps(r->e->isa, patch) % steps != 0)
        steps--;
    return steps;
}

static void prefetch_share(struct registers *r, int pointer, int64_t floats, int64_t turns, enum prefetch_level level)
{
    const int share = (int)divide_up_i64(floats, turns);

    emit_prefetch(r->e, r->values[pointer], share, level);
    r->values[pointer] = pointer_plus(r->e, r->values[pointer], share);
}

static struct loop carrying_loop(struct registers *r, int count)
{
    return loop_begin_carrying(r->e, index_constant(r->e, count), r->values, SUMS + r->sum_count);
}

static LLVMValueRef place_of_total(const struct registers *r, int sum)
{
    return bytes_plus(r->e, r->totals, sum * r->e->isa->lanes * total_bytes(r->patch));
}

static void flush_sums(struct registers *r)
{
    struct emitter *e = r->e;

    for (int i = 0; i < r->sum_count; i++) {
        LLVMValueRef *sum = &r->values[SUMS + i], place = place_of_total(r, i);
        LLVMValueRef total = words_load(e, place, sizeof(int64_t));

        value_store(e, place,
                    LLVMBuildAdd(e->builder, total, LLVMBuildSExt(e->builder, *sum, LLVMTypeOf(total), ""), ""));
        *sum = integers_like(*sum, 0);
    }
}

/* All the depth of `slide` taps, in runs that no sum of integers outgrows. */
static void emit_depth(struct registers *r, LLVMValueRef src)
{
    struct emitter *e = r->e;
    const struct patch *patch = r->patch;
    const int steps = steps_per_turn(r), turns = patch_steps(e->isa, patch) / steps;
    const int inputs = steps * patch_step_inputs(e->isa, patch);
    const int64_t all_turns = (int64_t)patch->window_rows * (patch->window_cols / patch->slide) * turns;
    const struct pieces runs =
        cut_evenly(turns, flush_of(patch) == FLUSH_RUNS ? longest_run(patch) / (inputs * patch->slide) : turns);
    const struct loop run = carrying_loop(r, divide_up(turns, runs.size[0]));
    LLVMValueRef first = index_scaled(e, 0, run.index, runs.size[0]), count = index_constant(e, runs.size[0]);

    if (turns % runs.size[0] != 0)
        count = index_min(e, count, LLVMBuildSub(e->builder, index_constant(e, turns), first, ""));
    src = source_step(e, patch, src, first, inputs);

    const struct loop turn = loop_begin_carrying(e, count, r->values, SUMS + r->sum_count);
    src = source_step(e, patch, src, turn.index, inputs);
    prefetch_share(r, NEXT_WEIGHTS, patch->next_weights, all_turns, PREFETCH_OUTER);
    prefetch_share(r, NEXT_SRC, patch->next_src, all_turns, PREFETCH_INNER);
    for (int step = 0; step < steps; step++)
        emit_step(r, src, step);
    loop_end(e, &turn);
    if (flush_of(patch) == FLUSH_RUNS)
        flush_sums(r);
    loop_end(e, &run);
}

static void emit_window(struct registers *r, LLVMValueRef src)
{
    struct emitter *e = r->e;
    const struct patch *patch = r->patch;

    const struct loop rows = carrying_loop(r, patch->window_rows);
    src = source_step(e, patch, src, rows.index, (int64_t)patch->dilation * patch->src_row);
    const struct loop cols = carrying_loop(r, patch->window_cols / patch->slide);
    emit_depth(r, source_step(e, patch, src, cols.index, (int64_t)patch->dilation * patch->src_pixel));
    loop_end(e, &cols);
    if (flush_of(patch) == FLUSH_ROWS)
        flush_sums(r);
    loop_end(e, &rows);
}

static LLVMValueRef place_of_sum(const struct registers *r, LLVMValueRef dst, int sum, int *lanes)
{
    const struct patch *patch = r->patch;
    const int pixel = sum / r->vectors, channel = sum % r->vectors * r->e->isa->lanes;
    const int64_t offset =
        (int64_t)(pixel / patch->cols) * patch->dst_row + pixel % patch->cols * patch->dst_pixel + channel;

    *lanes = patch->channels - channel;
    return bytes_plus(r->e, dst, offset * element_bytes(patch->dst_type));
}

static void start_sums(struct registers *r, LLVMValueRef dst)
{
    struct emitter *e = r->e;
    const struct patch *patch = r->patch;
    LLVMValueRef *sums = r->values + SUMS;

    for (int i = 0; i < r->sum_count; i++) {
        int lanes = e->isa->lanes;

        if (patch->start == START_FROM_DST) {
            LLVMValueRef place = place_of_sum(r, dst, i, &lanes);

            sums[i] = vector_load(e, place, lanes);
        } else if (i >= r->vectors) {
            sums[i] = sums[i - r->vectors];
        } else if (patch->start == START_FROM_BIAS) {
            sums[i] = vector_load(e, pointer_plus(e, r->values[WEIGHTS], i * lanes), lanes);
        } else {
            sums[i] = vector_constant(e, patch->work == PATCH_MAX ? RT_LOWEST : 0);
        }
    }
}

static void store_sums(struct registers *r, LLVMValueRef dst)
{
    struct emitter *e = r->e;
    const struct patch *patch = r->patch;

    for (int i = 0; i < r->sum_count; i++) {
        int lanes;
        LLVMValueRef value = r->values[SUMS + i], place = place_of_sum(r, dst, i, &lanes);

        if (patch->work == PATCH_MEAN)
            value = vector_multiply(e, value, vector_constant(e, 1.0F / (patch->window_rows * patch->window_cols)));
        vector_store(e, place, lanes, emit_activation(e, patch->activation, value));
    }
}

static void start_integers(struct registers *r)
{
    struct emitter *e = r->e;
    LLVMValueRef *sums = r->values + SUMS, lowest = constant_splat(word_constant(e, INT16_MIN), e->isa->lanes);

    for (int i = 0; i < r->sum_count; i++) {
        const int start = (i * CHANNEL_WORDS + CHANNEL_START) * e->isa->lanes;

        sums[i] = !has_weights(r->patch) ? lowest
                  : i >= r->vectors      ? sums[i - r->vectors]
                                         : words_load(e, pointer_plus(e, r->values[WEIGHTS], start), WORD);
        if (flush_of(r->patch) != FLUSH_NEVER)
            value_store(e, place_of_total(r, i), LLVMConstNull(integers_type(e, sizeof(int64_t))));
    }
}

/* Turning a sum into a stored number takes too many instructions to repeat for each register. */
static void store_integers(struct registers *r, struct patch_operands operands)
{
    struct emitter *e = r->e;
    const struct patch *patch = r->patch;
    const int bytes = element_bytes(patch->dst_type), pixel = r->vectors * e->isa->lanes * total_bytes(patch);
    const int step = patch->pools ? 2 : 1;
    const struct levels levels = {{MAP_KEEP,
                                   patch->activation,
                                   patch->rows / step,
                                   patch->cols / step,
                                   patch->channels,
                                   {step * patch->dst_pixel * bytes, step * pixel},
                                   {step * patch->dst_row * bytes, step * patch->cols * pixel}},
                                  patch->type,
                                  patch->dst_type,
                                  total_bytes(patch),
                                  patch->pools * pixel,
                                  patch->pools * patch->cols * pixel};

    for (int i = 0; i < r->sum_count && flush_of(patch) == FLUSH_NEVER; i++) {
        int lanes;
        LLVMValueRef place = place_of_sum(r, operands.dst, i, &lanes);

        if (has_weights(patch))
            value_store(e, place_of_total(r, i), r->values[SUMS + i]);
        else
            words_store(e, place, bytes, lanes, r->values[SUMS + i]);
    }
    if (has_weights(patch))
        emit_levels(e, levels,
                    (struct levels_operands){{operands.dst, r->totals, r->totals}, operands.weights, operands.table});
}

static void patch_body(struct emitter *e, const void *description, const LLVMValueRef *pointers)
{
    const struct patch *patch = description;
    const struct patch_operands operands = {pointers[0], pointers[1], pointers[2],
                                            pointers[3], pointers[4], pointers[5]};
    const int vectors = divide_up(patch->channels, e->isa->lanes);
    struct registers r = {e, patch, vectors, patch->rows * patch->cols * vectors,
                          .values = {operands.weights, operands.next_weights, operands.next_src}};

    if (is_integer(patch->type)) {
        r.totals = emit_stack_room(e, r.sum_count * e->isa->lanes * total_bytes(patch));
        start_integers(&r);
    } else {
        start_sums(&r, operands.dst);
    }
    r.values[WEIGHTS] = pointer_plus(e, operands.weights, patch_header_words(patch) * vectors * e->isa->lanes);
    emit_window(&r, operands.src);
    if (is_integer(patch->type))
        store_integers(&r, operands);
    else
        store_sums(&r, operands.dst);
}

void emit_patch(struct emitter *e, struct patch patch, struct patch_operands operands)
{
    static const struct generator generator = {"patch", sizeof patch, 6, patch_body};
    const struct map activate = {
        MAP_KEEP,
        patch.activation,
        patch.rows,
        patch.cols,
        patch.channels,
        {patch.dst_pixel, patch.dst_pixel, patch.dst_pixel},
        {patch.dst_row, patch.dst_row, patch.dst_row},
    };
    const bool activates_after =
        !is_integer(patch.type) && activation_instructions(patch.activation) > MOST_INLINE_STEPS;

    /* Without what it does not use, more layers share it. */
    patch.dst_row *= patch.rows > 1;
    patch.src_row *= patch.rows > 1 || patch.window_rows > 1;
    if (activates_after)
        patch.activation = RT_LINEAR;
    emit_generated_call(e, &generator, &patch,
                        (LLVMValueRef[]){operands.dst, operands.src, operands.weights, operands.next_weights,
                                         operands.next_src,
                                         operands.table ? operands.table : LLVMConstNull(e->pointer)});
    if (activates_after)
        emit_map(e, activate, operands.dst, operands.dst, operands.dst);
}

int patch_most_vectors(const struct isa *isa)
{
    return isa->registers / 8;
}

int patch_most_pixels(const struct isa *isa, const struct patch *patch)
{
    const int vectors = divide_up(patch->channels, isa->lanes);
    const int spare = isa->registers - 2 - (dot_input_offset(isa, patch->type) != 0) -
                      (has_weights(patch) ? patch->slide * vectors : 0);

    /* Small groups keep each input for all their steps. */
    if (patch->work == PATCH_GROUPED && patch->depth > 1)
        return max_int(1, (spare - patch->slide) / vectors / (1 + patch->stride_cols));
    return min_int(spare, MOST_SUMS) / vectors;
}

int64_t patch_cycles(const struct isa *isa, const struct patch *patch)
{
    const int vectors = divide_up(patch->channels, isa->lanes), sums = patch->rows * patch->cols * vectors;
    const int inputs = patch->rows * min_int(input_span(patch), patch->cols * patch->slide);
    /* Whole vectors of the source come from the second cache. */
    const int loads = inputs * (patch->work == PATCH_DENSE ? 1 : 2 * vectors) + patch->slide * vectors;
    const int64_t steps = (int64_t)patch->window_rows * (patch->window_cols / patch->slide) * patch_steps(isa, patch);
    const int half_cycles = max_int(max_int(sums, 2 * LATENCY) * patch->slide, loads);
    const int64_t products = (int64_t)patch->window_rows * patch->window_cols * patch->depth;
    const int64_t flushes = flush_of(patch) == FLUSH_NEVER ? 0 : divide_up_i64(products, longest_run(patch));
    const int64_t finish = is_integer(patch->type) && has_weights(patch)
                               ? CALL_CYCLES + sums * (levels_cycles(patch->activation) + flushes * FLUSH_CYCLES)
                               : sums * (3 + activation_instructions(patch->activation)) / 3;

    return CALL_CYCLES + steps * half_cycles / 2 + finish;
}
