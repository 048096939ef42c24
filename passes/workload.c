#include "passes/workload.h"

#include "support/integers.h"

/* A group takes as long as its weights' transfer at least, so sparing them never costs it more than 5%. */
enum { WEIGHT_CHARGE_DIVISOR = 20, PREFETCH_CHARGE_DIVISOR = 4 };

struct tiled_group {
    const struct chain *chain;
    const struct tiling *tiling;
    const struct layout *layout;
    const struct schedule *schedule;
};

static enum stream stream_of(const struct operand *operand)
{
    return operand->kind == OPERAND_OUT                                    ? STREAM_OUTPUT
           : operand->kind == OPERAND_SRC || operand->kind == OPERAND_SIDE ? STREAM_INPUT
                                                                           : STREAM_WEIGHTS;
}

static int64_t product_of(int64_t value, int64_t first, int64_t second, int64_t third)
{
    return times_shares(times_shares(value, first * second / SHARE), third);
}

/* The busiest part's tiles are whole ones, except along an axis that it has all of. */
static int64_t own_mean(const struct tiled_group *group, const struct copy_cost *copy, int64_t value)
{
    const struct schedule *schedule = group->schedule;
    const int64_t rows = schedule->rolls                                     ? copy->mean.rolled_rows
                         : schedule->pixel_count >= group->layout->row_tiles ? copy->mean.rows
                                                                             : SHARE;

    return product_of(value, rows, group->tiling->pixel_parts == 1 ? copy->mean.cols : SHARE,
                      group->tiling->filter_parts == 1 ? copy->mean.filters : SHARE);
}

static int64_t mean_bytes(const struct tiled_group *group, const struct copy_cost *copy)
{
    return product_of(copy->bytes, group->schedule->rolls ? copy->mean.rolled_rows : copy->mean.rows, copy->mean.cols,
                      copy->mean.filters);
}

/* How many times all the parts together copy something of a pace. Some have a tile fewer than the busiest. */
static int64_t copies_of(const struct tiled_group *group, enum pace pace)
{
    const struct tiling *tiling = group->tiling;
    const struct layout *layout = group->layout;
    const bool by_pixels = pace > PACE_OUTER || (pace == PACE_OUTER && tiling->order == ORDER_PIXELS);
    const bool by_filters = pace > PACE_OUTER || (pace == PACE_OUTER && tiling->order == ORDER_FILTERS);

    return (by_pixels ? (int64_t)layout->row_tiles * layout->col_tiles : tiling->pixel_parts) *
           (by_filters ? layout->filter_tiles : tiling->filter_parts) * (pace == PACE_STEP ? layout->depth_tiles : 1);
}

/* The parts that have as many tiles as the busiest, and so finish with it. */
static int64_t last_parts(const struct tiled_group *group)
{
    const struct tiling *tiling = group->tiling;
    const struct layout *layout = group->layout;

    return ((int64_t)layout->row_tiles * layout->col_tiles -
            (int64_t)(group->schedule->pixel_count - 1) * tiling->pixel_parts) *
           (layout->filter_tiles - (group->schedule->filter_count - 1) * tiling->filter_parts);
}

static void add_copy(struct copies *copies, int stream, int64_t core_cycles, int64_t bytes, int64_t issue_cycles)
{
    copies->core_cycles[stream] += core_cycles;
    copies->bytes[stream] += bytes;
    copies->issue_cycles += issue_cycles;
}

/* A team fetches the operand once, by its memory core or else in equal shares. Each core then takes all of it. */
static void add_fetch(const struct tiled_group *group, const struct operand *operand, const struct copy_cost *copy,
                      int64_t bytes, struct workload *workload)
{
    const struct chip *chip = group->chain->chip;
    const int team = team_size(chip, group->tiling);
    const int64_t cycles = own_mean(group, copy, copy->core_cycles);

    workload->is_staged = true;
    workload->fetch_pace = group->schedule->paces[operand->along];
    if (has_memory_cores(chip))
        add_copy(&workload->fetch, stream_of(operand), cycles, bytes / team, 0);
    else
        add_copy(&workload->fetch, stream_of(operand),
                 cycles / team + max_i64(copy->wait_cycles / team, chip->dma.latency_cycles), bytes / team,
                 copy->issue_cycles);
    workload->compute_cycles += workload->fetch.issue_cycles * group->schedule->changes[workload->fetch_pace];
}

static void add_operand(const struct tiled_group *group, const struct operand *operand, const struct copy_cost *copy,
                        struct workload *workload)
{
    const struct chip *chip = group->chain->chip;
    const bool is_staged = operand == staged_operand(group->chain, group->tiling, group->layout);
    const enum pace pace = group->schedule->paces[operand->along];
    const int64_t changes = group->schedule->changes[pace], each = mean_bytes(group, copy);
    const int64_t total = each * copies_of(group, pace), bytes = total / changes;
    const int stream = is_staged ? STREAM_COUNT : (int)stream_of(operand);
    const int64_t waits = is_staged ? min_i64(copy->wait_cycles, chip->dma.latency_cycles) : copy->wait_cycles;
    int64_t cycles = own_mean(group, copy, copy->core_cycles) + waits;

    workload->compute_cycles += copy->issue_cycles * changes;
    workload->wait_cycles += waits * changes;
    workload->core_bytes += own_mean(group, copy, copy->bytes) * changes;
    workload->total_bytes[stream_of(operand)] += is_staged ? total / team_size(chip, group->tiling) : total;
    if (operand->kind == OPERAND_OUT) {
        add_copy(&workload->store, stream, cycles, bytes, copy->issue_cycles);
        add_copy(&workload->last_store, stream, cycles, each * last_parts(group), copy->issue_cycles);
        return;
    }
    if (is_staged) {
        add_fetch(group, operand, copy, bytes, workload);
        if (has_memory_cores(chip))
            cycles = cycles_at(chip, own_mean(group, copy, operand->used_bytes) * chip->cluster_cores,
                               chip->memories[staging_memory(chip)].mb_per_s);
    }
    add_copy(&workload->loads[PACE_ONCE], stream, cycles, each * workload->parts, copy->issue_cycles);
    for (enum pace slowest = PACE_OUTER; slowest <= pace; slowest++)
        add_copy(&workload->loads[slowest], stream, cycles, bytes, copy->issue_cycles);
}

/* The anchor's activation, and the stages after it, run in a tile's last step. */
static void add_kernels(const struct tiled_group *group, const struct tile_cost *cost, struct workload *workload)
{
    const struct schedule *schedule = group->schedule;
    const struct kernel_cycles cycles = kernel_cycles_of(group->layout, schedule, cost);
    const int64_t depth_shares = workload->depth_count * SHARE - cost->shortfall.depth;
    const int64_t tail = cycles.tail / schedule->changes[PACE_TILE];
    const int anchor = group->chain->anchor;
    const int64_t summing =
        max_i64(cost->stages[anchor].whole_cycles - group->layout->stages[anchor].needs.finish_cycles, 0);
    const int64_t anchor_share = summing * SHARE / max_i64(cost->tail_cycles, 1);
    const int64_t step = tail * anchor_share / depth_shares;

    workload->head_pace = schedule->paces[ALONG_PIXELS];
    workload->head_cycles = cycles.head / schedule->changes[workload->head_pace];
    workload->step_cycles = STEP_CYCLES + step;
    workload->last_step_cycles = STEP_CYCLES + tail - step * (workload->depth_count - 1);
    workload->compute_cycles += cycles.head + cycles.tail + workload->steps * STEP_CYCLES;
}

void workload_compute(const struct chain *chain, const struct tiling *tiling, const struct layout *layout,
                      const struct schedule *schedule, const struct tile_cost *cost, struct workload *workload)
{
    const struct tiled_group group = {chain, tiling, layout, schedule};
    const struct dma *dma = &chain->chip->dma;
    const int64_t steps = schedule->changes[PACE_STEP];

    *workload = (struct workload){
        .steps = steps,
        .wait_cycles = dma->present && dma->most_stride == 0 ? (steps + 1) * dma->latency_cycles : 0,
        .parts = tiling->pixel_parts * tiling->filter_parts,
        .overlapped = tiling->buffers > 1,
        .outer_count = schedule->changes[PACE_OUTER],
        .inner_count = tiling->order == ORDER_PIXELS ? schedule->filter_count : schedule->pixel_count,
        .depth_count = layout->depth_tiles,
    };
    add_kernels(&group, cost, workload);
    for (int i = 0; i < layout->operand_count; i++)
        if (layout->operands[i].travels)
            add_operand(&group, &layout->operands[i], &cost->transfers[i], workload);
    if (workload->is_staged)
        workload->compute_cycles += (steps + 3) * meeting_cycles(chain->chip);
}

int64_t traffic_charge(const struct chip *chip, const int64_t total_bytes[STREAM_COUNT], unsigned homes)
{
    int64_t bytes = 0;

    for (int stream = 0; stream < STREAM_COUNT; stream++)
        if (!(homes >> stream & 1))
            bytes += total_bytes[stream] / (stream == STREAM_WEIGHTS ? WEIGHT_CHARGE_DIVISOR : 1);
    /* Where nothing can stay on the chip, there is no trade to steer. */
    return chip->roles[ROLE_SHARED] == NO_MEMORY ? 0 : external_cycles(chip, bytes);
}

int64_t prefetch_charge(const struct chip *chip, int64_t bytes)
{
    return external_cycles(chip, bytes) / PREFETCH_CHARGE_DIVISOR;
}
