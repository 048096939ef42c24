#include "compiler/accuracy.h"

#include "frontend/labels.h"
#include "sim/integer_reference.h"
#include "sim/reference_target.h"
#include "sim/scoring.h"
#include "support/files.h"
#include "support/integers.h"

#include <math.h>

/* Darknet's own, for mAP. */
static const float scoring_threshold = 0.005F;

static const struct {
    const char *name;
    struct likeness likeness;
} likenesses[] = {{"close", {0.3F, 0.95F, 0.02F}}, {"near", {0.4F, 0.7F, 1}}};

struct tally {
    struct agreement agreements[COUNT_OF(likenesses)], tops;
    struct scores floats, project;
    int labelled;
};

static double relative_error(const struct tensor *tensor, const float *stored, const float *expected)
{
    struct arena scratch = {0};
    const float *found = real_values(&scratch, tensor, stored);
    double noise = 0, signal = 0;

    for (int64_t i = 0, end = shape_elements(tensor->shape); i < end; i++) {
        noise += ((double)found[i] - expected[i]) * ((double)found[i] - expected[i]);
        signal += (double)expected[i] * expected[i];
    }
    arena_free(&scratch);
    return sqrt(noise / (signal > 0 ? signal : 1));
}

json_t *layer_errors_json(const struct graph *graph, const float *const *stored, const float *const *layers)
{
    json_t *errors = json_array();

    for (const struct node *node = graph->nodes; node < graph->nodes + graph->node_count; node++) {
        const struct tensor *tensor = &graph->tensors[node->output];

        if (tensor->layer != NO_LAYER && node->op != OP_CONVERT)
            json_array_append_new(
                errors, json_pack("{si ss so?}", "layer", tensor->layer, "type", element_name(node->type), "error",
                                  json_real(relative_error(tensor, stored[node->output], layers[tensor->layer]))));
    }
    return errors;
}

void print_layer_errors(const json_t *errors)
{
    if (errors)
        puts("\nerror against float, as a share of each layer's root mean square:");
    for (size_t i = 0; i < json_array_size(errors); i++) {
        const json_t *row = json_array_get(errors, i);

        printf("layer %-5d %-4s %7.3f%%\n", (int)json_integer_value(json_object_get(row, "layer")),
               json_string_value(json_object_get(row, "type")), 100 * json_real_value(json_object_get(row, "error")));
    }
}

/* As fractions of the image, which is how labels are given. */
static struct boxes boxes_in_image(struct arena *arena, const struct frame *frame, const struct run_result *result)
{
    struct rt_detection *items = ARENA_NEW(arena, struct rt_detection, result->detection_count);

    for (int i = 0; i < result->detection_count; i++)
        items[i] = result->detections[i];
    rt_boxes_to_image(&frame->placement, items, result->detection_count);
    return (struct boxes){items, result->detection_count};
}

/* Where the network's last output is largest. */
static int64_t top_of(const struct manifest *manifest, const struct run_result *result)
{
    const float *values = result->outputs[manifest->output_count - 1];
    int64_t top = 0;

    for (int64_t i = 1, end = shape_elements(manifest->outputs[manifest->output_count - 1].tensor.shape); i < end; i++)
        top = values[i] > values[top] ? i : top;
    return top;
}

/* `truth` is NULL if there are no labels. */
static bool tally_frame(const struct session *session, struct saturation *saturation,
                        const struct opened_project *project, const struct frame *frame, const struct boxes *truth,
                        struct tally *tally)
{
    struct run_request request = project->request;
    struct run_result floats, own = {0};
    struct arena arena = {0};

    request.input = frame->input;
    request.threshold = scoring_threshold;
    request.observe = NULL;
    request.timing.mode = TIMING_OFF;

    const bool ran = project->target->run(&arena, session->diag, &request, &own);
    if (ran) {
        saturation_add(saturation, session->options->frame_path, frame->input,
                       reference_run_frame(&arena, saturation->network, &request, &floats));

        const struct boxes expected = boxes_in_image(&arena, frame, &floats),
                           found = boxes_in_image(&arena, frame, &own);
        for (size_t i = 0; i < COUNT_OF(likenesses); i++)
            agreement_add(&tally->agreements[i], likenesses[i].likeness, expected, found, session->options->threshold);
        tally->tops.of++;
        tally->tops.found += top_of(request.manifest, &floats) == top_of(request.manifest, &own);
        if (truth) {
            scores_add(&tally->floats, *truth, expected);
            scores_add(&tally->project, *truth, found);
            tally->labelled++;
        }
    }
    arena_free(&arena);
    return ran;
}

/* Windows are compared one by one, so a scene's labels do not apply. */
static bool tally_image(const struct session *session, struct saturation *saturation,
                        const struct opened_project *project, struct tally *tally)
{
    struct frame frame;
    struct boxes truth;

    if (!frame_read(session, project->request.manifest, &frame))
        return false;
    const char *label_path = frame.windows || !has_head(project->request.manifest)
                                 ? NULL
                                 : labels_beside(session->arena, session->options->frame_path);
    bool ran = !label_path || labels_read(session->arena, session->diag, label_path, &truth.items, &truth.count);

    for (bool more = ran; more; more = ran && frame_next_window(&frame, NULL, 0))
        ran = tally_frame(session, saturation, project, &frame, label_path ? &truth : NULL, tally);
    return ran;
}

json_t *agreement_json(const struct session *session, struct saturation *saturation,
                       const struct opened_project *project, const char *const *paths, int count)
{
    struct tally tally = {.floats.arena = session->arena, .project.arena = session->arena};
    struct options options = *session->options;
    bool ran = true;

    for (int i = 0; ran && i < count; i++) {
        struct arena arena = {0};

        options.frame_path = paths[i];
        ran = tally_image(&(struct session){&arena, session->diag, &options, session->failure}, saturation, project,
                          &tally);
        arena_free(&arena);
    }
    if (!ran)
        return NULL;
    json_t *json = json_pack("{si}", "images", count);
    if (!has_head(project->request.manifest)) {
        json_object_set_new(json, "top", json_pack("{si si}", "of", tally.tops.of, "found", tally.tops.found));
        return json;
    }
    for (size_t i = 0; i < COUNT_OF(likenesses); i++)
        json_object_set_new(json, likenesses[i].name,
                            json_pack("{si si}", "of", tally.agreements[i].of, "found", tally.agreements[i].found));
    if (tally.labelled > 0)
        json_object_set_new(json, "map",
                            json_pack("{si sf sf}", "images", tally.labelled, "float", mean_precision(&tally.floats),
                                      "project", mean_precision(&tally.project)));
    return json;
}

void print_agreement(const json_t *agreement)
{
    const json_t *map = json_object_get(agreement, "map"), *top = json_object_get(agreement, "top");

    if (top)
        printf("\nthe project's largest output is where the float one is in %d of %d frames\n",
               (int)json_integer_value(json_object_get(top, "found")),
               (int)json_integer_value(json_object_get(top, "of")));
    if (!agreement || top)
        return;
    printf("\nover %d images, the project finds again:\n",
           (int)json_integer_value(json_object_get(agreement, "images")));
    for (size_t i = 0; i < COUNT_OF(likenesses); i++) {
        const struct likeness likeness = likenesses[i].likeness;
        const json_t *counts = json_object_get(agreement, likenesses[i].name);

        printf("%d of the %d float detections above %g, with IoU %g",
               (int)json_integer_value(json_object_get(counts, "found")),
               (int)json_integer_value(json_object_get(counts, "of")), likeness.least_probability,
               likeness.least_overlap);
        if (likeness.most_change < 1)
            printf(" and probability within %g", likeness.most_change);
        putchar('\n');
    }
    if (map)
        printf("mAP@0.5 on %d labelled images: %.2f, and %.2f in float\n",
               (int)json_integer_value(json_object_get(map, "images")),
               100 * json_real_value(json_object_get(map, "project")),
               100 * json_real_value(json_object_get(map, "float")));
}
