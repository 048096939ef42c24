#include "runtime/bang/mlu_network.h"

#include "runtime/bang/mlu_half.h"
#include "runtime/bang/mlu_lanes.h"
#include "runtime/bang/mlu_model.h"
#include "runtime/blob.h"
#include "runtime/self_test.h"

#include <stdlib.h>
#include <string.h>

enum { SLOT_ALIGNMENT = 128 };

/* Each frame of a batch has a slot in its lane's staging memory: the input, the overflow words, then the outputs.
 * The first two go to the card together. */
struct rt_context {
    const struct rt_model *model;
    struct rt_lanes lanes;
    size_t overflows_at, outputs_at, slot_bytes, output_elements;
    int frames; /* in flight */
    int overflowing_layer;
    const cnrtNotifier_t *marks; /* during a self-test */
};

static int is_network(int id)
{
    return id >= 0 && id < rt_model_count;
}

static size_t aligned(size_t bytes)
{
    return (bytes + SLOT_ALIGNMENT - 1) / SLOT_ALIGNMENT * SLOT_ALIGNMENT;
}

static size_t elements_of(const struct rt_output *output)
{
    return (size_t)output->rows * (size_t)output->cols * (size_t)output->channels;
}

static int check_weights(const struct rt_model *model, const void *file, size_t bytes)
{
    static const int statuses[] = {[RT_BLOB_GOOD] = RT_OK,
                                   [RT_BLOB_NOT_A_BLOB] = RT_NOT_WEIGHTS,
                                   [RT_BLOB_OTHER_LAYOUT] = RT_OTHER_WEIGHTS,
                                   [RT_BLOB_DAMAGED] = RT_DAMAGED_WEIGHTS};

    if (bytes < model->blob_offset + RT_BLOB_HEADER_BYTES)
        return RT_NOT_WEIGHTS;
    const void *weights = (const char *)file + model->blob_offset;
    const int status = statuses[rt_blob_check_header(weights, model->blob_layout, model->blob_bytes)];
    if (status != RT_OK || bytes - model->blob_offset < model->blob_bytes)
        return rt_first_error(status, RT_DAMAGED_WEIGHTS);
    return statuses[rt_blob_check(weights, model->blob_layout, model->blob_bytes)];
}

static int open_context(struct rt_context *context, const void *weights, size_t weight_bytes,
                        const struct rt_settings *settings)
{
    const int status =
        rt_first_error(rt_lanes_plan(&context->lanes, settings), check_weights(context->model, weights, weight_bytes));

    for (int i = 0; i < context->model->output_count; i++)
        context->output_elements += elements_of(&context->model->outputs[i]);
    context->overflows_at = aligned(context->model->input_elements * (size_t)context->model->element_bytes);
    context->outputs_at = context->overflows_at + aligned((size_t)context->model->overflow_words * sizeof(int));
    context->slot_bytes =
        context->outputs_at + aligned(context->output_elements * (size_t)context->model->element_bytes);

    const struct rt_lane_sizes sizes = {context->outputs_at, context->model->arena_bytes,
                                        context->slot_bytes * (size_t)context->lanes.share};
    return status == RT_OK ? rt_lanes_open(&context->lanes, sizes, (const char *)weights + context->model->blob_offset,
                                           context->model->blob_bytes)
                           : status;
}

int rt_create(struct rt_context **context, int network, const void *weights, size_t weight_bytes,
              const struct rt_settings *settings)
{
    if (context)
        *context = NULL;
    if (!context || !is_network(network) || !weights || (uintptr_t)weights % sizeof(uint32_t) != 0)
        return RT_BAD_ARGUMENT;
    struct rt_context *created = calloc(1, sizeof *created);
    if (!created)
        return RT_NO_MEMORY;

    created->model = rt_models[network];
    const int status = open_context(created, weights, weight_bytes, settings);
    if (status == RT_OK)
        *context = created;
    else
        rt_destroy(created);
    return status;
}

int rt_destroy(struct rt_context *context)
{
    const int status = context ? rt_lanes_close(&context->lanes) : RT_OK;

    free(context);
    return status;
}

static char *slot_of(const struct rt_context *context, int frame)
{
    const struct rt_lanes *lanes = &context->lanes;

    return lanes->lanes[frame % lanes->count].staging + (size_t)(frame / lanes->count) * context->slot_bytes;
}

static int stage_input(struct rt_context *context, const float *input, char *slot)
{
    if (context->model->element_bytes == sizeof(float)) {
        memcpy(slot, input, context->model->input_elements * sizeof(float));
        return RT_OK;
    }
    const int fits = rt_to_halves((uint16_t *)(void *)slot, input, context->model->input_elements);

    memset(slot + context->overflows_at, 0, context->outputs_at - context->overflows_at);
    context->overflowing_layer = -1;
    return fits ? RT_OK : RT_OUT_OF_RANGE;
}

static cnrtRet_t queue_frame(const struct rt_context *context, const struct rt_lane *lane, char *slot)
{
    char *overflows = lane->input + context->overflows_at, *staged = slot + context->outputs_at;
    cnrtRet_t status = cnrtSetDevice(lane->card);

    if (status == cnrtSuccess)
        status = cnrtMemcpyAsync(lane->input, slot, context->outputs_at, lane->queue, cnrtMemcpyHostToDev);
    if (status == cnrtSuccess)
        status = context->model->launch(lane->queue, context->marks, lane->work, lane->input, lane->constants,
                                        context->model->overflow_words > 0 ? (int *)(void *)overflows : NULL);
    if (status == cnrtSuccess && context->model->overflow_words > 0)
        status =
            cnrtMemcpyAsync(slot + context->overflows_at, overflows,
                            (size_t)context->model->overflow_words * sizeof(int), lane->queue, cnrtMemcpyDevToHost);
    for (int i = 0; i < context->model->output_count && status == cnrtSuccess; i++) {
        const size_t bytes = elements_of(&context->model->outputs[i]) * (size_t)context->model->element_bytes;

        status = cnrtMemcpyAsync(staged, lane->work + context->model->outputs[i].offset, bytes, lane->queue,
                                 cnrtMemcpyDevToHost);
        staged += bytes;
    }
    return status;
}

int rt_submit(struct rt_context *context, const float *inputs, int frames)
{
    int status = RT_OK;

    if (!context || !inputs || frames < 1 || frames > context->lanes.batch)
        return RT_BAD_ARGUMENT;
    if (context->frames > 0 || context->lanes.has_timed_out)
        return context->frames > 0 ? RT_BUSY : RT_TIMEOUT;
    for (int i = 0; i < frames && status == RT_OK; i++) {
        status = stage_input(context, inputs + (size_t)i * context->model->input_elements, slot_of(context, i));
        if (status == RT_OK)
            status = (int)queue_frame(context, &context->lanes.lanes[i % context->lanes.count], slot_of(context, i));
    }
    if (status == RT_OK)
        context->frames = frames;
    else
        rt_lanes_sync(&context->lanes);
    return status;
}

static int unstage_outputs(struct rt_context *context, const char *slot, float *outputs)
{
    const int *overflows = (const int *)(const void *)(slot + context->overflows_at);
    const uint16_t *halves = (const uint16_t *)(const void *)(slot + context->outputs_at);
    int first = 0;

    if (context->model->element_bytes == sizeof(float)) {
        memcpy(outputs, slot + context->outputs_at, context->output_elements * sizeof(float));
        return RT_OK;
    }
    for (int i = 0; i < context->model->overflow_words; i++)
        if (overflows[i] > 0 && (first == 0 || overflows[i] < first))
            first = overflows[i];
    context->overflowing_layer = first - 1;
    if (first == 0)
        rt_from_halves(outputs, halves, context->output_elements);
    return first == 0 ? RT_OK : RT_OUT_OF_RANGE;
}

int rt_collect(struct rt_context *context, float *outputs)
{
    if (!context || !outputs || context->frames == 0)
        return RT_BAD_ARGUMENT;
    int status = rt_lanes_sync(&context->lanes);

    for (int i = 0; i < context->frames && status == RT_OK; i++)
        status = unstage_outputs(context, slot_of(context, i), outputs + (size_t)i * context->output_elements);
    context->frames = 0;
    return status;
}

int rt_run(struct rt_context *context, const float *inputs, float *outputs, int frames)
{
    int status = context && inputs && outputs && frames >= 0 ? RT_OK : RT_BAD_ARGUMENT;

    for (int done = 0, count; done < frames && status == RT_OK; done += count) {
        count = frames - done < context->lanes.batch ? frames - done : context->lanes.batch;
        status = rt_submit(context, inputs + (size_t)done * context->model->input_elements, count);
        if (status == RT_OK)
            status = rt_collect(context, outputs + (size_t)done * context->output_elements);
    }
    return status;
}

/* The first frame warms the card, and the second is timed. */
static int run_marked(struct rt_context *context, const float *input, float *outputs, cnrtNotifier_t *marks,
                      struct rt_record *record)
{
    const int groups = context->model->group_count;
    int status = rt_run(context, input, outputs, 1), made = 0;

    if (status == RT_OK)
        status = (int)cnrtSetDevice(context->lanes.lanes[0].card);
    while (status == RT_OK && made <= groups) {
        status = (int)cnrtNotifierCreate(&marks[made]);
        made += status == RT_OK;
    }
    context->marks = marks;
    if (status == RT_OK)
        status = rt_run(context, input, outputs, 1);
    context->marks = NULL;
    status = rt_first_error(status, (int)cnrtSetDevice(context->lanes.lanes[0].card));
    for (int i = 0; i < groups && status == RT_OK; i++) {
        float microseconds = 0;

        status = (int)cnrtNotifierDuration(marks[i], marks[i + 1], &microseconds);
        rt_record_time(record, (uint64_t)(microseconds * 1000));
    }
    while (made > 0)
        status = rt_first_error(status, (int)cnrtNotifierDestroy(marks[--made]));
    return status;
}

int rt_self_test(struct rt_context *context, const void *weights, char *record, int capacity)
{
    if (!context || !weights || !record || capacity < RT_RECORD_BYTES(context->model->group_count))
        return RT_BAD_ARGUMENT;
    const struct rt_model *model = context->model;
    float *input = malloc((model->input_elements + context->output_elements) * sizeof(float));
    cnrtNotifier_t *marks = calloc((size_t)model->group_count + 1, sizeof(cnrtNotifier_t));
    int status = input && marks ? RT_OK : RT_NO_MEMORY;
    struct rt_record line;

    rt_record_start(&line, record, capacity, (const char *)weights + model->blob_offset, "ns");
    if (status == RT_OK) {
        float *outputs = input + model->input_elements;

        rt_test_input(input, model->rows, model->cols, model->channels);
        status = run_marked(context, input, outputs, marks, &line);
        for (int i = 0; i < model->output_count && status == RT_OK; outputs += elements_of(&model->outputs[i++]))
            rt_record_check(&line, i, outputs);
    }
    free(input);
    free(marks);
    return rt_first_error(status, rt_record_finish(&line) ? RT_OK : RT_TEST_FAILED);
}

int rt_overflowing_layer(const struct rt_context *context)
{
    return context->overflowing_layer;
}

int rt_detect(int network, const float *outputs, struct rt_detections *detections)
{
    struct rt_candidates list;

    if (!is_network(network) || !outputs || !detections || !detections->items || detections->capacity < 1 ||
        !(detections->nms >= 0))
        return RT_BAD_ARGUMENT;
    const struct rt_model *model = rt_models[network];
    rt_candidates_start(&list, detections->items, detections->capacity);
    for (int i = 0; i < model->output_count; i++) {
        const struct rt_head *head = model->outputs[i].head;

        if (head)
            rt_decode(head, outputs, 0, head->rows * head->cols, detections->threshold, &list);
        outputs += elements_of(&model->outputs[i]);
    }
    rt_suppress(&list, rt_last_head(model->outputs, model->output_count), detections->nms);
    detections->count = list.count;
    detections->truncated = list.truncated;
    return RT_OK;
}
