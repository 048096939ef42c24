#include "passes/rounds.h"

#include "support/integers.h"

enum { SAMPLES = 4 };
enum route { ROUTE_EXTERNAL, ROUTE_SHARED, ROUTE_COUNT };

/* Copies, once the homes are known. */
struct traffic_time {
    int64_t core[ROUTE_COUNT], bus[ROUTE_COUNT];
    int64_t feeder, take; /* streams of their own, beside a memory core */
    int64_t issue;
};

struct pipeline {
    const struct chip *chip;
    const struct workload *workload;
    struct traffic_time loads[PACE_COUNT], store, last_store, fetch;
    struct estimate estimate;
};

/* Indices of a loop that stand for all: a round's neighbours differ only near the ends. */
struct samples {
    int64_t index[SAMPLES], weight[SAMPLES];
    int count;
};

static struct samples samples_of(int64_t count)
{
    if (count <= SAMPLES)
        return (struct samples){{0, 1, 2, 3}, {1, 1, 1, 1}, (int)count};
    return (struct samples){{0, 1, count - 2, count - 1}, {1, count - 3, 1, 1}, SAMPLES};
}

static struct traffic_time time_of(const struct chip *chip, const struct copies *copies, unsigned homes,
                                   int64_t prefetch_bytes)
{
    struct traffic_time time = {.issue = copies->issue_cycles};
    int64_t bytes[ROUTE_COUNT] = {prefetch_bytes};

    if (prefetch_bytes > 0)
        time.core[ROUTE_EXTERNAL] = cycles_at(chip, prefetch_bytes / chip->cores, chip->dma.mb_per_s);
    for (int stream = 0; stream < STREAM_COUNT; stream++) {
        time.core[homes >> stream & 1] += copies->core_cycles[stream];
        bytes[homes >> stream & 1] += copies->bytes[stream];
    }
    if (has_memory_cores(chip)) {
        time.take = copies->core_cycles[STREAM_COUNT];
    } else {
        time.core[ROUTE_SHARED] += copies->core_cycles[STREAM_COUNT];
        bytes[ROUTE_SHARED] += copies->bytes[STREAM_COUNT];
    }
    if (bytes[ROUTE_EXTERNAL] > 0)
        time.bus[ROUTE_EXTERNAL] = external_cycles(chip, bytes[ROUTE_EXTERNAL]);
    if (bytes[ROUTE_SHARED] > 0)
        time.bus[ROUTE_SHARED] =
            cycles_at(chip, bytes[ROUTE_SHARED], chip->memories[chip->roles[ROLE_SHARED]].mb_per_s);
    return time;
}

static void add_time(struct traffic_time *sum, const struct traffic_time *time)
{
    for (int route = 0; route < ROUTE_COUNT; route++) {
        sum->core[route] += time->core[route];
        sum->bus[route] += time->bus[route];
    }
    sum->feeder += time->feeder;
    sum->take += time->take;
    sum->issue += time->issue;
}

/* The cores run in step, so they all use one memory and then the other. */
static int64_t transfer_cycles(const struct chip *chip, const struct traffic_time *time)
{
    const int64_t latency = chip->dma.latency_cycles, own_latency = chip->dma.most_stride > 0 ? 0 : latency;
    const int64_t external = max_i64(time->core[ROUTE_EXTERNAL], time->feeder);
    int64_t cycles = 0;

    if (external + time->bus[ROUTE_EXTERNAL] > 0)
        cycles += max_i64(external + own_latency, time->bus[ROUTE_EXTERNAL] + latency);
    if (time->core[ROUTE_SHARED] + time->bus[ROUTE_SHARED] > 0)
        cycles += max_i64(time->core[ROUTE_SHARED] + own_latency, time->bus[ROUTE_SHARED] + latency);
    return max_i64(cycles, time->take);
}

static void add_rounds(struct pipeline *pipeline, int64_t count, const struct traffic_time *time, int64_t compute)
{
    const struct workload *workload = pipeline->workload;
    const int64_t transfer = transfer_cycles(pipeline->chip, time);
    const int64_t meeting = workload->is_staged ? meeting_cycles(pipeline->chip) : 0;

    pipeline->estimate.cycles +=
        count * (meeting + time->issue + (workload->overlapped ? max_i64(compute, transfer) : compute + transfer));
    pipeline->estimate.transfer_cycles += count * transfer;
}

/* Where a step is in the three loops. */
struct place {
    int64_t outer, inner, depth;
};

static struct place next_place(const struct workload *workload, struct place at)
{
    if (at.depth + 1 < workload->depth_count)
        return (struct place){at.outer, at.inner, at.depth + 1};
    return at.inner + 1 < workload->inner_count ? (struct place){at.outer, at.inner + 1} : (struct place){at.outer + 1};
}

/* The slowest pace of which something is new in a step. */
static enum pace pace_at(struct place at)
{
    return at.depth > 0 ? PACE_STEP : at.inner > 0 ? PACE_TILE : at.outer > 0 ? PACE_OUTER : PACE_ONCE;
}

static void add_fetch(const struct pipeline *pipeline, struct place at, struct traffic_time *time)
{
    const struct workload *workload = pipeline->workload;

    if (workload->is_staged && at.outer < workload->outer_count && pace_at(at) <= workload->fetch_pace)
        add_time(time, &pipeline->fetch);
}

/* The rounds that compute a step like this one. With one buffer, that step's own load goes with the store. */
static void add_steps(struct pipeline *pipeline, int64_t count, struct place at)
{
    const struct workload *workload = pipeline->workload;
    const struct place next = next_place(workload, at);
    const enum pace pace = pace_at(at);
    const int64_t compute = (next.depth == 0 ? workload->last_step_cycles : workload->step_cycles) +
                            (pace <= workload->head_pace ? workload->head_cycles : 0);
    struct traffic_time time = {0};

    if (pace == PACE_OUTER || pace == PACE_TILE)
        time = pipeline->store;
    if (workload->overlapped ? next.outer < workload->outer_count : pace != PACE_ONCE)
        add_time(&time, &pipeline->loads[workload->overlapped ? pace_at(next) : pace]);
    add_fetch(pipeline, next_place(workload, next), &time);
    add_rounds(pipeline, count, &time, compute);
}

/* Nothing hides the first fetch, the first load and the last store. */
static void add_ends(struct pipeline *pipeline)
{
    const struct chip *chip = pipeline->chip;
    struct traffic_time fetch = pipeline->fetch, load = pipeline->loads[PACE_ONCE];

    if (pipeline->workload->is_staged) {
        *(has_memory_cores(chip) ? &fetch.feeder : &fetch.core[ROUTE_EXTERNAL]) += chip->dma.first_cycles;
        add_rounds(pipeline, 1, &fetch, 0);
    }
    load.core[ROUTE_EXTERNAL] += chip->dma.first_cycles;
    add_fetch(pipeline, next_place(pipeline->workload, (struct place){0}), &load);
    add_rounds(pipeline, 1, &load, 0);
    add_rounds(pipeline, 1, &pipeline->last_store, 0);
}

struct estimate estimate_of(const struct chip *chip, const struct workload *workload, unsigned homes,
                            int64_t prefetch_bytes)
{
    const struct samples outer = samples_of(workload->outer_count), inner = samples_of(workload->inner_count),
                         depth = samples_of(workload->depth_count);
    struct pipeline pipeline = {chip, workload, .estimate = {chip->barrier_cycles, workload->compute_cycles}};

    for (enum pace pace = 0; pace < PACE_COUNT; pace++)
        pipeline.loads[pace] = time_of(chip, &workload->loads[pace], homes, prefetch_bytes / workload->steps);
    pipeline.store = time_of(chip, &workload->store, homes, 0);
    pipeline.last_store = time_of(chip, &workload->last_store, homes, 0);
    pipeline.fetch = time_of(chip, &workload->fetch, homes, 0);
    if (has_memory_cores(chip)) {
        pipeline.fetch.feeder = pipeline.fetch.core[ROUTE_EXTERNAL];
        pipeline.fetch.core[ROUTE_EXTERNAL] = 0;
    }
    add_ends(&pipeline);
    for (int o = 0; o < outer.count; o++)
        for (int i = 0; i < inner.count; i++)
            for (int d = 0; d < depth.count; d++)
                add_steps(&pipeline, outer.weight[o] * inner.weight[i] * depth.weight[d],
                          (struct place){outer.index[o], inner.index[i], depth.index[d]});
    return pipeline.estimate;
}

int64_t estimate_floor(const struct chip *chip, const struct workload *workload, unsigned homes)
{
    const struct traffic_time load = time_of(chip, &workload->loads[PACE_ONCE], homes, 0);
    const struct traffic_time store = time_of(chip, &workload->last_store, homes, 0);
    int64_t external = 0;

    for (int stream = 0; stream < STREAM_COUNT; stream++)
        external += homes >> stream & 1 ? 0 : workload->total_bytes[stream];
    return chip->barrier_cycles +
           max_i64(workload->compute_cycles + transfer_cycles(chip, &load) + transfer_cycles(chip, &store),
                   external_cycles(chip, external) + workload->last_step_cycles);
}
