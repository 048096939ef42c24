#include "codegen/hls/network_estimate.h"

#include "runtime/hls/network/table.h"
#include "support/integers.h"

enum {
    ARRAY_DEPTH = 24, /* cycles to fill each process's pipeline */
    FINISH_DEPTH = 30,
    MOVE_DEPTH = 12,
    CONTENTION_DIVISOR = 48, /* this share of the time for which DDR is busy delays some other stage */
    REQUEST_BYTES = 96,      /* what a request costs beside its beats: 64, and a fitted share for waiting its turn */
    START_NANOSECONDS = 2400 /* the host writes three registers and reads one */
};

/* What a step keeps busy. The first three follow each other for any one tile, and overlap from tile to tile. */
enum stage { LOADING, COMPUTING, STORING, USING_DDR, STAGE_COUNT };

struct engine_group {
    const struct chip *chip;
    const struct graph *graph;
    const struct node *node, *last;
    struct engine_size size;
    enum engine_method method;
    int pooling; /* 2 with a fused maxpool, else 1 */
    int64_t latency;
};

struct step_cost {
    int64_t cycles[STAGE_COUNT];
    int64_t tail; /* from the array's last sum until it is finished */
};

/* Tiles along one axis: `count` of `size`. */
struct share {
    int size, count;
};

static int64_t ddr_cycles(const struct engine_group *group, int64_t requests, int64_t beats)
{
    const struct chip *chip = group->chip;

    return (requests * REQUEST_BYTES + beats * RT_BEAT_BYTES) * chip->clock_mhz /
           chip->memories[chip->roles[ROLE_EXTERNAL]].mb_per_s;
}

/* `area` of a tensor, between DDR and a tile whose rows follow each other if it `is_gapless`. */
static void add_transfer(const struct engine_group *group, const struct tensor *tensor, struct shape area,
                         bool is_gapless, enum stage stage, struct step_cost *cost)
{
    const int64_t element = element_bytes(tensor->type), pixel = tensor->shape.channels * element;
    int64_t runs = (int64_t)area.rows * area.cols, bytes = area.channels * element;
    int64_t beats = most_beats(0, pixel | (bytes < pixel / 2 ? bytes : 0), bytes);

    if (bytes == pixel) {
        const int64_t pixels = is_gapless && area.cols == tensor->shape.cols ? runs : area.cols;

        runs /= pixels;
        beats = most_beats(0, pixel, bytes * pixels);
    }
    const int64_t ddr = ddr_cycles(group, runs, runs * beats);
    const int64_t waiting = runs * (group->latency + beats) / RT_MOST_BURSTS;

    cost->cycles[stage] += group->latency + MOVE_DEPTH + max_i64(max_i64(runs * beats, waiting), ddr);
    cost->cycles[USING_DDR] += ddr;
}

/* A tile is taken to have its share of each slice. */
static void add_operand(const struct engine_group *group, const struct view *view, const struct engine_job *job,
                        struct step_cost *cost)
{
    const struct rt_layer *layer = &group->node->parameters;
    const int slices = (int)divide_up_i64((int64_t)view->slice_count * job->src_channels, view->shape.channels);
    const int64_t pixel = (int64_t)job->src_channels * element_bytes(group->node->type);
    const int rows = min_int(job->src_rows, view->shape.rows), cols = min_int(job->src_cols, view->shape.cols);

    for (int i = 0; i < slices; i++) {
        const struct slice *slice = &view->slices[i * view->slice_count / slices];
        const int channels = slices == view->slice_count && job->src_channels == view->shape.channels
                                 ? slice->channels
                                 : divide_up(job->src_channels, slices);
        struct tensor tensor = group->graph->tensors[max_int(slice->tensor, INPUT_TENSOR)];

        if (slices > 1 || slice->zoom > 1 || slice->step > 1) /* its pixels are not neighbours at both ends */
            tensor.shape.channels *= 2;
        tensor.type = group->node->type;
        add_transfer(group, &tensor, (struct shape){rows, cols, channels},
                     job->line == job->run && cols == job->src_cols, LOADING, cost);
        cost->cycles[LOADING] += (int64_t)(slice->zoom * slice->zoom - 1) * (group->latency + MOVE_DEPTH);
    }
    if (layer->pad_top + layer->pad_left > 0)
        cost->cycles[LOADING] += 2 * MOVE_DEPTH + ((int64_t)job->src_rows * job->src_cols - (int64_t)rows * cols) *
                                                      divide_up_i64(pixel, RT_BEAT_BYTES);
}

int64_t engine_array_cycles(const struct engine_job *job)
{
    return (int64_t)job->chunks * job->chunk_cycles;
}

/* A block's sums all come in its last chunk, and the array waits if their queue fills. */
static void add_finishing(const struct engine_group *group, const struct engine_job *job, int channels,
                          struct step_cost *cost)
{
    const bool pools_parts = job->fold > 1 && group->pooling > 1;
    const int parts = job->fold > 1 ? PAIR - pools_parts : divide_up(channels, group->size.lanes);
    const int64_t finishing = (int64_t)job->pixels * parts + (int64_t)job->blocks * FINISH_DEPTH;
    const int64_t each = finishing / job->blocks;
    const int64_t stall = max_i64(each * (job->sums - RT_QUEUED_SUMS) / job->sums - job->trips, 0);
    const int64_t multiplying = cost->cycles[COMPUTING] + job->blocks * stall;
    const int64_t until_sums =
        cost->cycles[COMPUTING] - (int64_t)(job->chunks - job->chunks / job->blocks + 1) * job->chunk_cycles;

    cost->cycles[COMPUTING] = max_i64(multiplying, job->look_up_beats * RT_BEAT_WORDS + job->record_beats + finishing);
    cost->tail =
        max_i64(max_i64(multiplying + max_i64(each - job->trips - stall, FINISH_DEPTH), until_sums + finishing) -
                    cost->cycles[COMPUTING],
                0);
}

static struct step_cost step_cost_of(const struct engine_group *group, struct tile_shape tile, bool is_last)
{
    const struct node *node = group->node;
    const struct engine_job job = engine_job_of(
        group->size, group->method, node,
        (struct tile_shape){tile.rows * group->pooling, tile.cols * group->pooling, tile.channels, tile.depth},
        group->pooling > 1);
    const int64_t beats = (int64_t)job.chunks * job.chunk_beats + (is_last ? job.look_up_beats + job.record_beats : 0);
    struct step_cost cost = {{[LOADING] = group->latency + 2 * MOVE_DEPTH,
                              [COMPUTING] = ARRAY_DEPTH + job.chunk_beats + engine_array_cycles(&job),
                              [USING_DDR] = ddr_cycles(group, 4, beats + RT_BEATS_OF(struct rt_command))}};

    add_operand(group, &node->src, &job, &cost);
    if (node->side.slice_count > 0)
        add_operand(group, &node->side, &job, &cost);
    if (is_last) {
        add_finishing(group, &job, tile.channels, &cost);
        add_transfer(group, &group->graph->tensors[group->last->output],
                     (struct shape){tile.rows, tile.cols, tile.channels}, job.cols == tile.cols * group->pooling,
                     STORING, &cost);
    }
    /* Little of the weights' stream is queued, so the more of DDR's time it needs, the more the tiles hold it up. */
    const int64_t streaming = ddr_cycles(group, 0, beats), span = max_i64(cost.cycles[COMPUTING], streaming);

    cost.cycles[COMPUTING] += (cost.cycles[USING_DDR] - streaming) * streaming / span * streaming / span / 2;
    return cost;
}

/* All but the last tile, or the last. */
static struct share share_of(int extent, int tile, bool is_last)
{
    const int whole = (extent - 1) / tile;

    return is_last ? (struct share){extent - whole * tile, 1} : (struct share){tile, whole};
}

/* Steps come in at most 16 kinds, as each axis has whole tiles and a last one. One stage sets the pace; before it the
 * first tile passes through the earlier stages, and after it the last passes through the later ones. */
struct estimate engine_estimate(const struct chip *chip, const struct graph *graph, const struct node *nodes, int count,
                                const struct tiling *tiling)
{
    const struct engine_group group = {chip,
                                       graph,
                                       nodes,
                                       &nodes[count - 1],
                                       engine_size_of(chip, nodes->type),
                                       engine_method_of(tiling->kernels[0]),
                                       count,
                                       chip_figure(chip, "ddr_latency_cycles")};
    const struct shape shape = group.last->shape;
    const int depth = op_info(nodes->op)->reads(nodes).channels.window;
    struct step_cost first = {0}, last = {0};
    int64_t totals[STAGE_COUNT] = {0}, steps = 0;

    for (unsigned kind = 0; kind < 16; kind++) {
        const struct share rows = share_of(shape.rows, tiling->tile.rows, kind & 8);
        const struct share cols = share_of(shape.cols, tiling->tile.cols, kind & 4);
        const struct share channels = share_of(shape.channels, tiling->tile.channels, kind & 2);
        const struct share part = share_of(depth, tiling->tile.depth, kind & 1);
        const int64_t times = (int64_t)rows.count * cols.count * channels.count * part.count;

        if (times == 0)
            continue;
        last = step_cost_of(&group, (struct tile_shape){rows.size, cols.size, channels.size, part.size}, kind & 1);
        first = steps == 0 ? last : first;
        steps += times;
        for (enum stage stage = 0; stage < STAGE_COUNT; stage++)
            totals[stage] += times * last.cycles[stage];
    }
    const int64_t before = first.cycles[LOADING], after = last.tail + last.cycles[STORING];
    const int64_t paces[] = {totals[LOADING] + last.cycles[COMPUTING] + after, before + totals[COMPUTING] + after,
                             before + first.cycles[COMPUTING] + first.tail + totals[STORING],
                             totals[USING_DDR] + first.cycles[COMPUTING]};
    int64_t cycles = 0;

    for (size_t i = 0; i < COUNT_OF(paces); i++)
        cycles = max_i64(cycles, paces[i]);
    return (struct estimate){cycles + totals[USING_DDR] / CONTENTION_DIVISOR + group.latency +
                                 (int64_t)START_NANOSECONDS * chip->clock_mhz / 1000,
                             totals[COMPUTING], max_i64(max_i64(totals[LOADING], totals[STORING]), totals[USING_DDR])};
}
