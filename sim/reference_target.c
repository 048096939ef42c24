#include "sim/reference_target.h"

#include "sim/integer_reference.h"
#include "sim/reference.h"

#include <time.h>

enum { FIRST_CAPACITY = 1 << 12, CAPACITY_GROWTH = 8 };

struct manifest *reference_manifest(struct arena *arena, const struct network *network)
{
    struct manifest *manifest = ARENA_NEW(arena, struct manifest, 1);

    manifest->input = network->input;
    manifest->letterbox = network->letterbox;
    for (int i = 0; i < network->layer_count; i++) {
        const struct layer *layer = &network->layers[i];
        const bool is_head = layer->kind == LAYER_HEAD;

        if (is_head || layer->kind == LAYER_SOFTMAX)
            *ARENA_APPEND(arena, manifest->outputs, manifest->output_count) =
                (struct manifest_output){.tensor = {.layer = i > 0 ? i - 1 : NO_LAYER, .shape = layer->in},
                                         .head = is_head ? &layer->head : NULL,
                                         .head_layer = is_head ? i : NO_LAYER};
        if (layer->is_output && !is_head)
            *ARENA_APPEND(arena, manifest->outputs, manifest->output_count) = (struct manifest_output){
                .tensor = {.layer = i, .shape = layer->out}, .head_layer = NO_LAYER, .is_result = true};
    }
    return manifest;
}

static void detect(struct arena *arena, const struct run_request *request, struct run_result *result)
{
    const struct manifest *manifest = request->manifest;
    const struct rt_head *last_head = NULL;
    struct rt_candidates list = {.truncated = true};

    for (int64_t capacity = FIRST_CAPACITY; list.truncated && capacity <= INT32_MAX; capacity *= CAPACITY_GROWTH) {
        rt_candidates_start(&list, ARENA_NEW(arena, struct rt_detection, (size_t)capacity), (int)capacity);
        for (int i = 0; i < manifest->output_count; i++) {
            const struct rt_head *head = manifest->outputs[i].head;

            if (!head)
                continue;
            rt_decode(head, result->outputs[i], 0, head->rows * head->cols, request->threshold, &list);
            last_head = head;
        }
    }
    rt_suppress(&list, last_head, request->nms);
    result->detections = list.items;
    result->detection_count = list.count;
    result->truncated = list.truncated;
}

static double now_in_milliseconds(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static void finish_frame(struct arena *arena, const struct run_request *request, const float **outputs, double start,
                         struct run_result *result)
{
    *result = (struct run_result){.outputs = outputs, .time_kind = TIME_MEASURED};
    detect(arena, request, result);
    result->milliseconds = now_in_milliseconds() - start;
}

const float **reference_run_frame(struct arena *arena, const struct network *network, const struct run_request *request,
                                  struct run_result *result)
{
    const struct manifest *manifest = request->manifest;
    const double start = now_in_milliseconds();
    const float **layers = reference_run(arena, network, request->input);
    const float **outputs = ARENA_NEW(arena, const float *, (size_t)manifest->output_count);

    for (int i = 0; i < manifest->output_count; i++) {
        const int layer = manifest->outputs[i].tensor.layer;

        outputs[i] = layer == NO_LAYER ? request->input : layers[layer];
    }
    finish_frame(arena, request, outputs, start, result);
    return layers;
}

void integer_reference_frame(struct arena *arena, const struct graph *graph, const struct run_request *request,
                             struct run_result *result)
{
    const struct manifest *manifest = request->manifest;
    const double start = now_in_milliseconds();
    const float **tensors = integer_reference_run(arena, graph, request->input);
    const float **outputs = ARENA_NEW(arena, const float *, (size_t)manifest->output_count);

    for (int i = 0; i < manifest->output_count; i++) {
        outputs[i] = request->input;
        for (const struct graph_output *output = graph->outputs; output < graph->outputs + graph->output_count;
             output++)
            outputs[i] = output->layer == manifest->outputs[i].tensor.layer ? tensors[output->tensor] : outputs[i];
    }
    finish_frame(arena, request, outputs, start, result);
}
