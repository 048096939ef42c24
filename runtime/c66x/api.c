#include "runtime/c66x/api.h"

#include "runtime/blob.h"
#include "runtime/c66x/cache.h"
#include "runtime/c66x/core.h"
#include "runtime/c66x/dma.h"
#include "runtime/c66x/network.h"
#include "runtime/c66x/team.h"
#include "runtime/self_test.h"

#include <string.h>

enum stage { COLD, STARTED, LOADED, RAN };

/* Core 0's. */
static struct {
    enum stage stage;
    int network;
    const char *blob;
    struct rt_record *record; /* during a self-test */
} session;

/* What this core decoded. */
static struct rt_candidates found;

struct phases_task {
    const struct rt_phase *phases;
    struct rt_frame frame;
};

struct decode_task {
    const struct rt_network *network;
    float threshold;
};

static void run_phases(const void *arguments)
{
    const struct phases_task *task = (const struct phases_task *)arguments;
    const struct rt_phase *phase;

    for (phase = task->phases; phase->parts > 0; phase++) {
        const uint64_t start = rt_cycles();

        if (rt_core() < phase->parts)
            phase->run(&task->frame, rt_core());
        if (rt_barrier() != RT_OK)
            return;
        if (rt_core() == 0 && session.record)
            rt_record_time(session.record, rt_cycles() - start);
    }
}

static int run_on_team(const struct rt_phase *phases, const float *input)
{
    struct phases_task task;

    task.phases = phases;
    task.frame.input = input ? (const char *)rt_global_pointer(input, 0) : 0;
    task.frame.blob = session.blob;
    return rt_team_run(run_phases, &task, sizeof task);
}

static int is_aligned(const void *pointer)
{
    return pointer && (uintptr_t)pointer % sizeof(float) == 0;
}

/* Whether a call that needs `stage` may go on. */
static int admit(int network, enum stage stage)
{
    if (network < 0 || network >= rt_network_count)
        return RT_ERROR_ARGUMENT;
    if (rt_core() != 0 || session.stage < stage || (stage >= LOADED && network != session.network))
        return RT_ERROR_STATE;
    return rt_core_status();
}

int rt_serve(void)
{
    return rt_core() == 0 ? RT_ERROR_STATE : rt_team_serve();
}

int rt_start(void)
{
    if (rt_core() != 0 || session.stage != COLD)
        return RT_ERROR_STATE;
    session.stage = STARTED;
    return rt_team_start();
}

/* Through the two halves of the work area in turn: EDMA reads DDR many times as fast as a core. */
static uint32_t checksum_of(const struct rt_network *network, const char *blob)
{
    const uint32_t half = (uint32_t)network->work_bytes / 128 * 64;
    uint32_t offset = RT_BLOB_HEADER_BYTES, arrived = 0, slot = 0;
    struct rt_checksum checksum = {0, 0};

    do {
        const uint32_t left = network->blob_bytes - offset, bytes = left < half ? left : half;

        rt_copy(network->work + slot, blob + offset, (int)bytes);
        rt_copy_start();
        slot = half - slot;
        rt_checksum_add(&checksum, (const uint32_t *)(network->work + slot), arrived / 4);
        rt_wait();
        offset += bytes;
        arrived = bytes;
    } while (arrived > 0);
    return rt_checksum_value(&checksum);
}

static int check_blob(const struct rt_network *network, const char *blob)
{
    const struct rt_blob_header *header = (const struct rt_blob_header *)blob;
    enum rt_blob_verdict verdict;

    rt_cache_flush();
    verdict = rt_blob_check_header(header, network->blob_layout, network->blob_bytes);
    if (verdict != RT_BLOB_GOOD)
        return verdict == RT_BLOB_NOT_A_BLOB ? RT_ERROR_NOT_A_BLOB : RT_ERROR_OTHER_BLOB;
    if (checksum_of(network, blob) != header->checksum && rt_core_status() == RT_OK)
        return RT_ERROR_DAMAGED_BLOB;
    return rt_core_status();
}

int rt_load(int network, const void *blob)
{
    int status = is_aligned(blob) ? admit(network, STARTED) : RT_ERROR_ARGUMENT;

    if (status != RT_OK)
        return status;
    session.stage = STARTED; /* the new blob may lie where the old one did */
    blob = (const char *)blob + rt_networks[network]->blob_offset;
    status = check_blob(rt_networks[network], (const char *)blob);
    if (status != RT_OK)
        return status;
    session.stage = LOADED;
    session.network = network;
    session.blob = (const char *)rt_global_pointer(blob, 0);
    return run_on_team(rt_networks[network]->setup, 0);
}

int rt_run(int network, const float *input)
{
    const int status = is_aligned(input) ? admit(network, LOADED) : RT_ERROR_ARGUMENT;

    if (status != RT_OK)
        return status;
    session.stage = RAN;
    return run_on_team(rt_networks[network]->phases, input);
}

int rt_get_output(int network, int index, struct rt_tensor *tensor)
{
    const int status = admit(network, RAN);
    const struct rt_output *output;

    if (status != RT_OK)
        return status;
    if (!tensor || index < 0 || index >= rt_networks[network]->output_count)
        return RT_ERROR_ARGUMENT;
    output = &rt_networks[network]->outputs[index];
    tensor->values = (const float *)(rt_networks[network]->output_arena + output->offset);
    tensor->rows = output->rows;
    tensor->cols = output->cols;
    tensor->channels = output->channels;
    return RT_OK;
}

int rt_record_frames(int network, struct rt_record *record, char *text, int capacity)
{
    const int status = admit(network, LOADED);

    session.record = status == RT_OK ? record : 0;
    if (session.record)
        rt_record_start(record, text, capacity, session.blob, "cycles");
    return status;
}

static void decode_share(const void *arguments)
{
    const struct decode_task *task = (const struct decode_task *)arguments;
    const struct rt_network *network = task->network;

    rt_candidates_start(&found, (struct rt_detection *)network->work,
                        network->work_bytes / (int)sizeof(struct rt_detection));
    rt_decode_outputs(network->outputs, network->output_count, network->output_arena, rt_core(), rt_chip.cores,
                      task->threshold, &found);
}

/* Gathers every core's candidates in core 0's L2. If that has less room than the caller's array and runs out, core 0
 * decodes again into the array. */
static void gather_candidates(const struct decode_task *task, struct rt_detection *boxes, int capacity)
{
    const struct rt_network *network = task->network;
    int core;

    for (core = 1; core < rt_chip.cores && !(found.truncated && found.capacity < capacity); core++) {
        struct rt_candidates other = *(const struct rt_candidates *)rt_global_pointer(&found, core);

        other.items = (struct rt_detection *)rt_global_pointer(other.items, core);
        rt_candidates_merge(&found, &other);
    }
    if (found.truncated && found.capacity < capacity) {
        rt_candidates_start(&found, boxes, capacity);
        rt_decode_outputs(network->outputs, network->output_count, network->output_arena, 0, 1, task->threshold,
                          &found);
    }
}

int rt_detect(int network, float threshold, float nms, struct rt_detection *boxes, int capacity, int *count,
              int *truncated)
{
    const int sensible = is_aligned(boxes) && capacity > 0 && count && truncated && threshold >= 0.0f && nms >= 0.0f;
    int status = sensible ? admit(network, RAN) : RT_ERROR_ARGUMENT;
    struct decode_task task;

    if (status != RT_OK)
        return status;
    task.network = rt_networks[network];
    task.threshold = threshold;
    status = rt_team_run(decode_share, &task, sizeof task);
    if (status != RT_OK)
        return status;
    gather_candidates(&task, boxes, capacity);
    rt_suppress(&found, rt_last_head(task.network->outputs, task.network->output_count), nms);
    *count = found.count < capacity ? found.count : capacity;
    *truncated = found.truncated || found.count > capacity;
    if (found.items != boxes)
        memcpy(boxes, found.items, (size_t)*count * sizeof *boxes);
    return rt_core_status();
}
