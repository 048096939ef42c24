#include "codegen/hls/network_table.h"

#include "codegen/hls/network_job.h"
#include "codegen/hls/network_moves.h"
#include "support/integers.h"

#include <inttypes.h>
#include <string.h>

#define LOWEST_FLOAT_BITS 0xFF7FFFFFU

/* What the program has put into one of its tile buffers. The engine's tile memory alternates between steps and keeps
 * nothing, so each step that reads the buffer repeats these. */
struct contents {
    const struct region *region;
    struct move *moves;
    int count;
    bool was_read;
};

struct unrolling {
    struct arena *arena;
    const struct command_table *table;
    const struct phase *phase;
    struct engine_size size;
    struct contents buffers[2]; /* a source and a side */
    struct rt_command *commands;
    int count;
    struct transfer_list transfers;
    int64_t result_row; /* in the latest step's tile of results */
};

static int64_t ddr_address(const struct unrolling *unrolling, struct address address, const int64_t *values)
{
    const struct card_map *map = &unrolling->table->map;
    const int space = address.region->space;
    const int64_t start = space == SPACE_INPUT ? map->input : space == SPACE_BLOB ? map->blob : map->arena;

    return start + address.region->offset + expr_evaluate(address.offset, values);
}

static bool is_empty(struct walk walk)
{
    return walk.bytes == 0 || walk.count[0] == 0 || walk.count[1] == 0;
}

static struct contents *contents_of(struct unrolling *unrolling, const struct region *region)
{
    struct contents *contents = &unrolling->buffers[unrolling->buffers->region && unrolling->buffers->region != region];

    contents->region = region;
    return contents;
}

static void put(struct unrolling *unrolling, const struct region *region, struct move move)
{
    struct contents *contents = contents_of(unrolling, region);

    if (contents->was_read)
        *contents = (struct contents){.region = region};
    *ARENA_APPEND(unrolling->arena, contents->moves, contents->count) = move;
}

static void add_copy(struct unrolling *unrolling, const struct copy *copy, const int64_t *values)
{
    struct walk dst = {expr_evaluate(copy->dst.offset, values), .bytes = expr_evaluate(copy->bytes, values)};
    struct walk src = {.start = ddr_address(unrolling, copy->src, values)};

    for (int i = 0; i < 2; i++) {
        dst.count[i] = expr_evaluate(copy->count[i], values);
        dst.stride[i] = expr_evaluate(copy->dst_stride[i], values);
        src.stride[i] = expr_evaluate(copy->src_stride[i], values);
    }
    if (!is_empty(dst))
        put(unrolling, copy->dst.region, (struct move){dst, src});
}

static void add_fill(struct unrolling *unrolling, const struct fill *fill, const int64_t *values)
{
    static const uint32_t lowest[TYPE_COUNT] = {
        [TYPE_F32] = LOWEST_FLOAT_BITS, [TYPE_I16] = 0x80008000U, [TYPE_I8] = 0x80808080U};
    const struct walk dst = {expr_evaluate(fill->dst.offset, values),
                             expr_evaluate(fill->elements, values) * element_bytes(fill->type),
                             {expr_evaluate(fill->count, values), 1},
                             {expr_evaluate(fill->stride, values), 0}};

    if (!is_empty(dst))
        put(unrolling, fill->dst.region, (struct move){dst, .is_fill = true, fill->lowest ? lowest[fill->type] : 0});
}

static bool is_gathered(const struct unrolling *unrolling, struct address operand)
{
    return operand.region && operand.region->space == unrolling->table->chip->roles[ROLE_TILES];
}

/* Adds the transfers that bring an operand to its place: those of its buffer or, if it is used in place, one from DDR.
 * `area` is its pixels as the program lays them out. */
static void load_operand(struct unrolling *unrolling, struct address operand, struct walk area, struct walk home,
                         struct relayout relayout)
{
    struct contents *contents = is_gathered(unrolling, operand) ? contents_of(unrolling, operand.region) : NULL;

    if (!contents) {
        transfers_add(&unrolling->transfers, (struct move){area, home}, relayout);
        return;
    }
    contents->was_read = true;
    for (int i = 0; i < contents->count; i++)
        transfers_add(&unrolling->transfers, contents->moves[i], relayout);
}

/* The tile's layout in the tile memory. A side is laid out as the source is, after it, and `start` is then its own. */
static struct walk load_tile(struct unrolling *unrolling, const struct kernel_call *call, const struct rt_tile *tile,
                             const struct engine_job *job, const int64_t *values)
{
    const int64_t element = element_bytes(call->node->type), bytes = job->src_channels * element;
    const int64_t cols = axis_map_span(op_info(call->node->op)->reads(call->node).cols, tile->cols);
    const struct address operands[] = {call->src, call->side};
    const int64_t strides[][2] = {{element * tile->src_pixel, element * tile->src_row},
                                  {element * tile->side_pixel, element * tile->side_row}};
    const int count = call->side.region ? 2 : 1;
    struct walk area = {0, bytes, {cols, job->src_rows}, {bytes, cols * bytes}};

    for (int i = 0; i < count; i++)
        if (is_gathered(unrolling, operands[i]) && strides[i][1] > 0) /* a side of one pixel has no strides */
            memcpy(area.stride, strides[i], sizeof area.stride);
    const int64_t pixel = area.stride[0],
                  row = engine_row_bytes(unrolling->size, call->node, job, pixel, area.stride[1]);

    for (int i = 0; i < count; i++) {
        const int64_t start = i * row * job->src_rows;
        const struct walk home = {is_gathered(unrolling, operands[i]) ? 0 : ddr_address(unrolling, operands[i], values),
                                  .stride = {strides[i][0], strides[i][1]}};
        const struct walk beyond = {cols * pixel, (job->src_cols - cols) * pixel, {job->src_rows, 1}, {row, 0}};

        load_operand(unrolling, operands[i], area, home, (struct relayout){start, area.stride[1], row});
        if (!is_empty(beyond))
            transfers_add(&unrolling->transfers, (struct move){beyond, .is_fill = true},
                          (struct relayout){start, row, row});
    }
    return (struct walk){row * job->src_rows, .stride = {pixel, row}};
}

static void set_source(struct rt_step *step, const struct node *node, const struct engine_job *job, struct walk layout)
{
    const struct region_map map = op_info(node->op)->reads(node);
    const bool sweeps = job->method == METHOD_SWEEP;
    const int64_t pixel = layout.stride[0] * (sweeps ? 1 : map.cols.step * job->fold);
    const int64_t row = layout.stride[1] * map.rows.step, element = element_bytes(node->type);
    const int cols = job->cols / job->fold;

    step->window_row_step = (uint32_t)(node->op == OP_ADD ? layout.start : job->cell_rows * layout.stride[1]);
    step->window_col_step = (uint32_t)(job->cell_cols * layout.stride[0]);
    step->line_bytes = (uint32_t)(job->line * element);
    step->line_skip = (uint32_t)(job->line < job->run ? layout.stride[1] - job->line * element : 0);
    step->src_cols = (uint32_t)job->walk_cols;
    step->src_second = (uint32_t)(job->second / cols * row + job->second % cols * pixel);
    step->src_second_left = (uint32_t)(job->walk_cols - 1 - job->second % cols);
    step->src_step = (uint32_t)pixel;
    step->src_wrap = wrap_of(job->walk_cols, pixel, sweeps ? layout.stride[1] : step->pools ? PAIR * row : row);
    step->stride_mask = (uint32_t)(sweeps ? map.rows.step - 1 : 0);
}

/* Of a 2x2 window, a trip holds the two rows unless it is wide, and a folded block the two columns. */
static void set_results(struct unrolling *unrolling, struct rt_step *step, const struct node *node,
                        const struct engine_job *job, int channels)
{
    const int element = element_bytes(node->output_type), pixel = channels * element;

    step->pools_parts = step->pools && job->fold > 1;
    step->pool_mask = step->pools ? (step->is_wide ? PAIR : 1) * (step->pools_parts ? 1 : PAIR) - 1 : 0;
    step->pixels = (uint32_t)job->pixels;
    step->dst_element = (uint32_t)element;
    step->dst_part = (uint32_t)(job->fold > 1 ? job->fold / 2 * pixel : unrolling->size.lanes * element);
    step->dst_pixel = (uint32_t)(step->pools ? pixel : job->fold * pixel);
    step->dst_second = (uint32_t)job->second * step->dst_pixel;
    unrolling->result_row = (int64_t)job->cols / unrolling->phase->call_count * pixel;
}

static struct rt_transfer store_of(const struct unrolling *unrolling, const struct kernel_call *call,
                                   const struct rt_tile *tile, const int64_t *values)
{
    const int64_t element = element_bytes(call->node->output_type), pixel = tile->channels * element;

    return transfer_of((struct move){
        {0, pixel, {tile->cols, tile->rows}, {pixel, unrolling->result_row}},
        {ddr_address(unrolling, call->dst, values), .stride = {tile->dst_pixel * element, tile->dst_row * element}}});
}

enum rt_activation engine_activation(const struct phase *phase)
{
    const enum rt_activation first = phase->calls[0]->node->parameters.activation;

    return first == RT_LINEAR ? (enum rt_activation)phase->calls[phase->call_count - 1]->node->parameters.activation
                              : first;
}

static void add_step(struct unrolling *unrolling, const struct kernel_call *call, const struct rt_tile *tile,
                     const int64_t *values)
{
    const struct node *node = call->node;
    const bool pools = unrolling->phase->call_count > 1;
    const struct engine_job job =
        engine_job_of(unrolling->size, engine_method_of(call->kernel), node,
                      (struct tile_shape){tile->rows, tile->cols, tile->channels, tile->depth}, pools);
    const int element = element_bytes(node->type), first_transfer = unrolling->transfers.count;
    const int64_t numbers = call->weights.region ? ddr_address(unrolling, call->weights, values) / RT_BEAT_BYTES : 0;
    const struct walk layout = load_tile(unrolling, call, tile, &job, values);
    struct rt_command *command = ARENA_APPEND(unrolling->arena, unrolling->commands, unrolling->count);

    *command = (struct rt_command){{
        .transfer_beat = (uint32_t)(first_transfer * RT_BEATS_OF(struct rt_transfer)),
        .transfers = (uint32_t)(unrolling->transfers.count - first_transfer),
        .number_beat = (uint32_t)numbers,
        .look_up_beats = (uint32_t)(tile->last ? job.look_up_beats : 0),
        .record_beats = (uint32_t)(tile->last ? job.record_beats : 0),
        .weight_beat = (uint32_t)(numbers + job.look_up_beats + job.record_beats),
        .weight_beats = (uint32_t)(job.chunks * job.chunk_beats),
        .mode = job.method == METHOD_SWEEP ? RT_MODE_SWEEP
                : node->op == OP_CONV      ? RT_MODE_CONVOLVE
                : node->op == OP_ADD       ? RT_MODE_ADD
                                           : RT_MODE_LARGEST,
        .is_wide = node->type == TYPE_I16,
        .first = (uint32_t)tile->first,
        .last = (uint32_t)tile->last,
        .blocks = (uint32_t)job.blocks,
        .block_step = (uint32_t)(job.block_step * element),
        .input_bytes = (uint32_t)(job.inputs * element),
        .window_rows = (uint32_t)job.window_rows,
        .window_cols = (uint32_t)job.window_cols,
        .run_bytes = (uint32_t)(job.run * element),
        .chunks = (uint32_t)job.chunks,
        .chunk_beats = (uint32_t)job.chunk_beats,
        .trips = (uint32_t)job.trips,
        .chunk_cycles = (uint32_t)job.chunk_cycles,
        .cycles = (uint32_t)(job.chunk_beats + 1 + job.chunks * job.chunk_cycles),
        .activation = (uint32_t)engine_activation(unrolling->phase),
        .pools = pools,
    }};
    set_source(&command->step, node, &job, layout);
    set_results(unrolling, &command->step, node, &job, tile->channels);
}

/* A fused maxpool has no step of its own: it says where the convolution's results go. */
static void add_call(struct unrolling *unrolling, const struct kernel_call *call, const int64_t *values)
{
    const struct phase *phase = unrolling->phase;
    const struct rt_tile tile = call_numbers(call, values);

    if (call == phase->calls[0])
        add_step(unrolling, call, &tile, values);
    if (call == phase->calls[phase->call_count - 1] && unrolling->commands[unrolling->count - 1].step.last)
        unrolling->commands[unrolling->count - 1].store = store_of(unrolling, call, &tile, values);
}

static void visit(void *context, const struct statement *statement, const int64_t *values)
{
    if (statement->kind == STATEMENT_COPY)
        add_copy(context, &statement->copy, values);
    else if (statement->kind == STATEMENT_FILL)
        add_fill(context, &statement->fill, values);
    else if (statement->kind == STATEMENT_KERNEL)
        add_call(context, statement->call, values);
}

/* A line for each beat. Wraps read better with their signs, which the initialiser takes off again. */
static void print_record(struct command_table *table, const void *record, size_t bytes)
{
    const size_t padded = (size_t)round_up((int)bytes, RT_BEAT_BYTES);

    for (size_t at = 0; at < padded; at += sizeof(int32_t)) {
        int32_t word = 0;

        if (at < bytes)
            memcpy(&word, (const char *)record + at, sizeof word);
        text_printf(&table->words, "%s%" PRId32 ",%s",
                    at % RT_BEAT_BYTES ? " "
                    : at               ? "      "
                                       : "    ",
                    word, (at + sizeof word) % RT_BEAT_BYTES ? "" : "\n");
    }
    table->bytes += (int64_t)padded;
}

static struct unrolling unroll(struct arena *arena, const struct command_table *table, const struct phase *phase)
{
    struct unrolling unrolling = {arena, table, phase, engine_size_of(table->chip, phase->calls[0]->node->type),
                                  .transfers.arena = arena};

    phase_walk(phase, visit, &unrolling);
    return unrolling;
}

int command_table_add(struct command_table *table, const struct phase *phase)
{
    struct arena arena = {0};
    const struct unrolling unrolling = unroll(&arena, table, phase);
    const int64_t transfer_beat =
        (table->map.table + table->bytes) / RT_BEAT_BYTES + (int64_t)unrolling.count * RT_BEATS_OF(struct rt_command);

    text_puts(&table->words, "\n    /* ");
    for (const char *at = phase->comment; *at; at++)
        text_printf(&table->words, *at == '\n' ? "%c     * " : "%c", *at);
    text_printf(&table->words, "\n     * Steps: %d. */\n", unrolling.count);
    for (struct rt_command *command = unrolling.commands; command < unrolling.commands + unrolling.count; command++) {
        command->step.transfer_beat += (uint32_t)transfer_beat;
        print_record(table, command, sizeof *command);
    }
    text_printf(&table->words, "    /* Their loads: %d. */\n", unrolling.transfers.count);
    for (int i = 0; i < unrolling.transfers.count; i++)
        print_record(table, &unrolling.transfers.items[i], sizeof *unrolling.transfers.items);
    arena_free(&arena);
    return unrolling.count;
}

struct engine_beats engine_beats_of(const struct chip *chip, const struct phase *phase)
{
    struct arena arena = {0};
    const struct command_table table = {chip};
    const struct unrolling unrolling = unroll(&arena, &table, phase);
    struct engine_beats beats = {0};

    for (const struct rt_command *each = unrolling.commands; each < unrolling.commands + unrolling.count; each++) {
        beats.weights += each->step.look_up_beats + each->step.record_beats + each->step.weight_beats;
        beats.results += each->store.cycles;
    }
    for (int i = 0; i < unrolling.transfers.count; i++)
        beats.inputs += RT_BEATS_OF(struct rt_transfer) +
                        (unrolling.transfers.items[i].is_fill ? 0 : unrolling.transfers.items[i].cycles);
    arena_free(&arena);
    return beats;
}
