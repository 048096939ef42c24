#include "codegen/hls/network_job.h"

#include "runtime/hls/network/table.h"
#include "support/integers.h"

enum { MOST_FOLD = 8, MOST_LINES = 3 /* that one chunk can take inputs from */ };

const char *const engine_method_names[METHOD_COUNT] = {"engine", "folded", "sweep"};

enum engine_method engine_method_of(const struct kernel *kernel)
{
    enum engine_method method = 0;

    while (method < METHOD_COUNT && kernel->algorithm != engine_method_names[method])
        method++;
    return method;
}

/* Each half of a block holds whole pixels. An add has no weights to skip the lanes that those leave over. */
int engine_fold(struct engine_size size, const struct node *node)
{
    const int half = min_int(size.lanes / node->shape.channels, MOST_FOLD / 2);
    const bool suits = node->op == OP_CONV ? node->parameters.dilation == 1
                                           : node->op == OP_ADD && half * node->shape.channels == size.lanes;

    return suits && half > 0 ? 2 * half : 1;
}

bool engine_can_sweep(const struct node *node)
{
    const struct rt_layer *layer = &node->parameters;

    return node->op == OP_CONV && layer->group_inputs == 1 && layer->group_outputs == 1 && layer->dilation == 1 &&
           layer->window_rows == layer->window_cols && layer->window_rows >= RT_PATCH_ROWS &&
           layer->window_rows % 2 == 1 && layer->stride_rows == layer->stride_cols && layer->stride_rows <= 2;
}

static void take_whole_rows(struct engine_size size, const struct rt_layer *layer, struct engine_job *job)
{
    job->line = job->run = job->src_channels * ((job->fold - 1) * layer->stride_cols + layer->window_cols);
    job->window_cols = 1;
    if (layer->window_rows <= MOST_LINES || (MOST_LINES - 1) * job->line >= size.chunk) {
        job->run *= layer->window_rows;
        job->window_rows = 1;
    }
    job->inputs = job->run;
}

/* Patches overlap by a pixel, so that the last ends where an odd window does. */
static void take_patches(struct engine_size size, const struct rt_layer *layer, struct engine_job *job)
{
    job->cell_rows = RT_PATCH_ROWS - 1;
    job->cell_cols = max_int(size.patch_cols - 1, 1);
    job->window_rows = (layer->window_rows - RT_PATCH_ROWS) / job->cell_rows + 1;
    job->window_cols = (layer->window_cols - size.patch_cols) / job->cell_cols + 1;
}

/* Where groups do not fill blocks evenly, every block reads all the tile's inputs, with zeros for other groups'. */
static void choose_inputs(struct engine_size size, const struct node *node, struct tile_shape tile,
                          struct engine_job *job)
{
    const struct rt_layer *layer = &node->parameters;
    const int groups = divide_up(tile.channels, group_outputs(node));

    job->src_channels = groups * tile.depth;
    job->run = job->inputs = job->fold * job->src_channels;
    job->window_rows = node->op == OP_ADD ? 2 : layer->window_rows;
    job->window_cols = node->op == OP_ADD ? 1 : layer->window_cols;
    job->cell_rows = job->cell_cols = layer->dilation;
    if (node->op == OP_CONV && job->method != METHOD_SWEEP && job->src_channels == node->src.shape.channels &&
        layer->dilation == 1 && (groups == 1 || job->blocks == 1)) {
        take_whole_rows(size, layer, job);
        return;
    }
    if (groups > 1 && size.filters % group_outputs(node) == 0) {
        job->block_step = size.filters / group_outputs(node) * tile.depth;
        job->run = min_int(job->inputs, job->block_step);
    }
    job->line = job->run;
    if (job->method == METHOD_SWEEP)
        take_patches(size, layer, job);
}

/* A pair's second pixel comes from the tile's later half, and the middle of an odd one is made twice. To be pooled, it
 * is the pixel below the first. */
static void choose_walk(struct engine_size size, const struct node *node, int rows, bool pools, struct engine_job *job)
{
    const int together = node->type == TYPE_I16 ? 1 : PAIR, stride = node->parameters.stride_rows;

    if (job->method == METHOD_SWEEP) {
        job->walk_cols = (job->cols - 1) * stride + size.patch_cols;
        job->second = rows / PAIR * job->cols;
        job->sums = divide_up(rows, together) * job->cols;
        job->trips = ((divide_up(rows, together) - 1) * stride + RT_PATCH_ROWS) * job->walk_cols;
    } else {
        job->walk_cols = job->cols / job->fold;
        job->second = pools ? job->walk_cols : rows * job->walk_cols / PAIR;
        job->sums = job->trips = divide_up(rows * job->walk_cols, together);
    }
    job->pixels = pools ? job->sums : together * job->sums;
}

struct engine_job engine_job_of(struct engine_size size, enum engine_method method, const struct node *node,
                                struct tile_shape tile, bool pools)
{
    const struct region_map map = op_info(node->op)->reads(node);
    const bool has_records = node->op == OP_CONV || (node->op == OP_ADD && !size.on_floats);
    const bool has_table =
        has_records && !size.on_floats && rt_negative_slope(node->parameters.activation) == RT_BY_TABLE;
    const int chunk_bytes = size.filters * size.chunk * element_bytes(node->type);
    struct engine_job job = {.method = method,
                             .fold = method == METHOD_FOLDED ? engine_fold(size, node) : 1,
                             .blocks = divide_up(tile.channels, size.filters),
                             .chunk_beats = node->op == OP_CONV ? chunk_bytes / RT_BEAT_BYTES : 0,
                             .look_up_beats = has_table ? RT_LOOK_UP_BEATS : 0};

    choose_inputs(size, node, tile, &job);
    job.chunks = (int)min_i64(INT32_MAX,
                              (int64_t)job.blocks * job.window_rows * job.window_cols * divide_up(job.run, size.chunk));
    job.record_beats = has_records ? job.blocks * size.filters * RT_RECORD_WORDS / RT_BEAT_WORDS : 0;
    job.cols = method == METHOD_SWEEP ? max_int(tile.cols, RT_SHORTEST_LINE + 1 - size.patch_cols)
                                      : round_up(tile.cols, job.fold);
    job.src_rows = axis_map_span(map.rows, tile.rows);
    job.src_cols = axis_map_span(map.cols, job.cols);
    choose_walk(size, node, tile.rows, pools, &job);
    job.chunk_cycles = max_int(max_int(job.trips, job.chunk_beats), RT_SHORTEST_CHUNK);
    return job;
}

int64_t engine_row_bytes(struct engine_size size, const struct node *node, const struct engine_job *job, int64_t pixel,
                         int64_t row)
{
    const int64_t least = max_i64(row, job->src_cols * pixel), line = (int64_t)job->line * element_bytes(node->type);

    return job->line < job->run ? line + round_up_i64(least - line, size.stripe_bytes) : least;
}

int64_t most_beats(int64_t start, int64_t strides, int64_t bytes)
{
    const int64_t grain = (strides | RT_BEAT_BYTES) & -(strides | RT_BEAT_BYTES);

    return divide_up_i64(RT_BEAT_BYTES - grain + start % grain + bytes, RT_BEAT_BYTES);
}
