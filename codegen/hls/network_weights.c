#include "codegen/hls/network_weights.h"

#include "runtime/hls/network/table.h"
#include "support/integers.h"

#include <string.h>

enum { RECORD_BYTES = 4 * RT_RECORD_WORDS, IDLE = -1 };

_Static_assert(sizeof(struct rt_channel) == RECORD_BYTES, "a record is a struct rt_channel");
_Static_assert(RT_LOOK_UP_BEATS *RT_BEAT_WORDS > RT_TABLE_SEGMENTS, "the table must fit its beats");

struct packing {
    struct engine_size size;
    const struct node *node;
    struct weight_block block;
    struct engine_job job;
};

/* What one of the array's filters computes: a channel of the tile, or IDLE, for one of its block's pixels. */
struct duty {
    int channel, pixel;
};

/* A weight's place in its filter. */
struct tap {
    int input, row, col;
};

/* `filter` counts on from block to block. */
static struct duty duty_of(const struct packing *packing, int filter)
{
    const int channels = packing->block.channels, lanes = packing->size.lanes, half = packing->job.fold / 2;

    if (packing->job.fold == 1)
        return (struct duty){filter < channels ? filter : IDLE, 0};
    return (struct duty){filter % lanes < half * channels ? filter % lanes % channels : IDLE,
                         filter / lanes * half + filter % lanes / channels};
}

/* Of two patches that overlap, the earlier has the weights. */
static struct tap swept_tap(const struct packing *packing, int cell, int index)
{
    const struct engine_job *job = &packing->job;
    const int top = cell / job->window_cols * job->cell_rows, left = cell % job->window_cols * job->cell_cols;
    const int row = index % RT_PATCH_ROWS, col = index / RT_PATCH_ROWS, cols = packing->size.patch_cols;
    const bool is_repeated = (top > 0 && row == 0) || (left > 0 && col == 0 && cols > 1);

    return (struct tap){is_repeated || col >= cols ? IDLE : 0, top + row, left + col};
}

static struct tap run_tap(const struct packing *packing, struct duty duty, int block, int cell, int index)
{
    const struct engine_job *job = &packing->job;
    const int place = block * job->block_step + index % job->line;
    const int own = place % job->src_channels - duty.channel / group_outputs(packing->node) * packing->block.depth;

    return (struct tap){
        index < job->run && place < job->inputs ? own : IDLE, cell / job->window_cols + index / job->line,
        cell % job->window_cols + place / job->src_channels - duty.pixel * packing->node->parameters.stride_cols};
}

/* Writes nothing for another group's input, or another pixel's. */
static void pack_weight(const struct packing *packing, int channel, struct tap tap, char *to)
{
    const struct node *node = packing->node;
    const int filter = packing->block.first_channel + channel, input = packing->block.first_depth + tap.input;

    if (tap.input < 0 || tap.input >= packing->block.depth || tap.col < 0 || tap.col >= node->parameters.window_cols)
        return;
    if (node->type == TYPE_F32)
        memcpy(to, &(float){filter_weight(node, filter, input, tap.row, tap.col)}, sizeof(float));
    else if (node->type == TYPE_I16)
        memcpy(to, &(int16_t){(int16_t)quantised_weight(node, filter, input, tap.row, tap.col)}, sizeof(int16_t));
    else
        *to = (char)quantised_weight(node, filter, input, tap.row, tap.col);
}

/* Chunks are ordered by block, row, column and place in the run. Each is [input][filter]. */
static void pack_chunks(const struct packing *packing, char *to)
{
    const struct engine_job *job = &packing->job;
    const struct engine_size size = packing->size;
    const int pieces = divide_up(job->run, size.chunk), cells = job->window_rows * job->window_cols;
    const size_t element = (size_t)element_bytes(packing->node->type);

    for (int chunk = 0; chunk < job->chunks; chunk++, to += element * (size_t)(size.chunk * size.filters)) {
        const int start = chunk % pieces * size.chunk, cell = chunk / pieces % cells, block = chunk / pieces / cells;

        for (int filter = 0; filter < size.filters; filter++) {
            const struct duty duty = duty_of(packing, block * size.filters + filter);

            for (int i = 0; duty.channel != IDLE && i < size.chunk; i++)
                pack_weight(packing, duty.channel,
                            job->method == METHOD_SWEEP ? swept_tap(packing, cell, i)
                                                        : run_tap(packing, duty, block, cell, start + i),
                            to + element * (size_t)(i * size.filters + filter));
        }
    }
}

static void pack_records(const struct packing *packing, char *to)
{
    const struct node *node = packing->node;

    for (int filter = 0; filter < packing->job.blocks * packing->size.filters; filter++, to += RECORD_BYTES) {
        const int channel = duty_of(packing, filter).channel;

        if (channel != IDLE && packing->size.on_floats)
            memcpy(to, node->filters.bias + packing->block.first_channel + channel, sizeof(float));
        else if (channel != IDLE)
            memcpy(to, node->quantised.channels + packing->block.first_channel + channel, RECORD_BYTES);
    }
}

int64_t engine_weight_bytes(const struct engine_job *job)
{
    return (job->look_up_beats + job->record_beats + (int64_t)job->chunks * job->chunk_beats) * RT_BEAT_BYTES;
}

void engine_pack(struct engine_size size, enum engine_method method, const struct node *node, struct weight_block block,
                 char *weights)
{
    const struct packing packing = {
        size, node, block,
        engine_job_of(size, method, node, (struct tile_shape){1, 1, block.channels, block.depth}, false)};
    char *records = weights + (size_t)packing.job.look_up_beats * RT_BEAT_BYTES;

    if (packing.job.look_up_beats > 0)
        memcpy(weights, node->quantised.table, (RT_TABLE_SEGMENTS + 1) * sizeof(int32_t));
    if (packing.job.record_beats > 0)
        pack_records(&packing, records);
    if (node->op == OP_CONV)
        pack_chunks(&packing, records + (size_t)packing.job.record_beats * RT_BEAT_BYTES);
}
