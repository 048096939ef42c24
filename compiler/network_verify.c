/* tilec verify: each group's output against the reference, and a difference traced to its first layer. */
#include "compiler/accuracy.h"
#include "compiler/network_commands.h"
#include "compiler/opened_project.h"
#include "compiler/pipeline.h"
#include "compiler/plan_json.h"
#include "compiler/printing.h"
#include "compiler/self_test.h"
#include "compiler/session.h"
#include "sim/integer_reference.h"
#include "sim/reference.h"
#include "support/files.h"

#include <math.h>
#include <string.h>

struct difference {
    bool compared; /* a tensor that equals no layer's output has nothing to be compared with */
    double error;  /* as a share of the largest magnitude; infinite if one number is finite and the other not */
    int64_t index;
    float found, expected;
};

struct comparison {
    struct arena *arena;
    const struct build *build;
    const struct manifest *manifest;
    const float **layers, **tensors; /* the reference's, and the integer reference's */
    struct opened_project project;
    struct difference *groups;
    struct run_result result;
};

static struct difference compare(const float *found, const float *expected, int64_t count)
{
    struct difference worst = {.compared = true};
    double largest = 0;

    for (int64_t i = 0; i < count; i++) {
        const bool finite = isfinite(found[i]) && isfinite(expected[i]);
        const double error = finite ? fabs((double)found[i] - expected[i]) : found[i] == expected[i] ? 0 : INFINITY;

        largest = finite ? fmax(largest, fabsf(expected[i])) : largest;
        if (error > worst.error)
            worst = (struct difference){true, error, i, found[i], expected[i]};
    }
    worst.error /= largest > 0 ? largest : 1;
    return worst;
}

/* The reference goes on from the project's own results, so that a target which rounds otherwise is held to each
 * group's error alone, and the errors against float are its own. */
static struct difference compare_stored(const struct comparison *comparison, int group, const float *values)
{
    const struct graph *graph = comparison->build->problem.graph;
    const struct node *last = group_last_node(graph, &comparison->build->plan->groups[group]);
    const int index = last->output;
    const struct tensor *tensor = &graph->tensors[index];
    const size_t count = (size_t)shape_elements(tensor->shape);
    struct arena scratch = {0};

    integer_reference_continue(comparison->arena, graph, comparison->tensors, (int)(last - graph->nodes) + 1);
    const struct difference difference =
        compare(real_values(&scratch, tensor, values), real_values(&scratch, tensor, comparison->tensors[index]),
                (int64_t)count);

    if (difference.error > 0)
        comparison->tensors[index] = memcpy(ARENA_NEW(comparison->arena, float, count), values, count * sizeof *values);
    arena_free(&scratch);
    return difference;
}

static void observe(void *context, int group, const float *values)
{
    const struct comparison *comparison = context;
    const struct manifest_tensor *tensor = &comparison->manifest->groups[group].output;

    if (comparison->tensors)
        comparison->groups[group] = compare_stored(comparison, group, values);
    else if (tensor->layer != NO_LAYER)
        comparison->groups[group] = compare(values, comparison->layers[tensor->layer], shape_elements(tensor->shape));
}

static bool run_comparison(const struct session *session, struct comparison *comparison)
{
    const struct build *build = comparison->build;
    struct opened_project *project = &comparison->project;

    if (!open_build(session, build, project))
        return false;
    comparison->manifest = project->request.manifest;
    if (!comparison->layers)
        comparison->layers = reference_run(session->arena, build->network, project->frame.input);
    if (is_integer(build->type)) {
        comparison->tensors = ARENA_NEW(session->arena, const float *, build->problem.graph->tensor_count);
        comparison->tensors[INPUT_TENSOR] = project->frame.input;
    }
    comparison->groups = ARENA_NEW(session->arena, struct difference, comparison->manifest->group_count);
    project->request.observe = observe;
    project->request.context = comparison;
    if (!project->target->run(session->arena, session->diag, &project->request, &comparison->result))
        return false;
    if (comparison->tensors)
        integer_reference_continue(session->arena, build->problem.graph, comparison->tensors,
                                   build->problem.graph->node_count);
    return true;
}

static double group_tolerance(const struct build *build)
{
    return is_integer(build->type) ? build->target->group_tolerances[build->type] : tolerance_of(build);
}

/* The number of groups if none differs. */
static int first_different(const struct comparison *comparison)
{
    int group = 0;

    while (group < comparison->manifest->group_count &&
           comparison->groups[group].error <= group_tolerance(comparison->build))
        group++;
    return group;
}

static const char *layers_of(struct arena *arena, const struct build *build, int index)
{
    const struct group *group = &build->plan->groups[index];

    return describe_layers(arena, build->problem.graph, group->first_node, group->node_count);
}

/* Returns the layer that it blames. */
static int report_difference(const struct session *session, const struct comparison *comparison, int group)
{
    const struct node *node =
        group_last_node(comparison->build->problem.graph, &comparison->build->plan->groups[group]);
    const struct difference *difference = &comparison->groups[group];
    const int64_t pixel = difference->index / node->shape.channels;

    diag_error(
        session->diag, node->where,
        "the output of %s is the first to differ: at row %d, column %d, channel %d it is %g, and the reference's is %g",
        layers_of(session->arena, comparison->build, group), (int)(pixel / node->shape.cols),
        (int)(pixel % node->shape.cols), (int)(difference->index % node->shape.channels), difference->found,
        difference->expected);
    return node->layer;
}

static int narrow_down(const struct session *session, const struct comparison *fused, int group)
{
    struct diag quiet = {0};
    const struct session trial = {session->arena, &quiet, session->options, session->failure};
    struct build build;
    struct comparison apart = {session->arena, &build, .layers = fused->layers};

    if (!build_unfused(&trial, fused->build, &build) || !run_comparison(&trial, &apart))
        return report_difference(session, fused, group);
    if (first_different(&apart) < apart.manifest->group_count)
        return report_difference(session, &apart, first_different(&apart));
    const int layer = report_difference(session, fused, group);
    diag_hint(session->diag, "with every layer run apart, all match; so try --fusion none, or pin another tiling");
    return layer;
}

static json_t *groups_json(const struct comparison *comparison)
{
    json_t *list = json_array();

    for (int i = 0; i < comparison->manifest->group_count; i++) {
        const struct manifest_group *group = &comparison->manifest->groups[i];

        if (comparison->groups[i].compared)
            json_array_append_new(list, json_pack("{si si so?}", "first_layer", group->first_layer, "last_layer",
                                                  group->last_layer, "error", json_real(comparison->groups[i].error)));
    }
    return list;
}

static void print_groups(struct arena *arena, const struct comparison *comparison)
{
    const double tolerance = group_tolerance(comparison->build);

    for (int i = 0; i < comparison->manifest->group_count; i++)
        if (comparison->groups[i].compared)
            printf("%-16s %8.1e  %s\n", layers_of(arena, comparison->build, i), comparison->groups[i].error,
                   comparison->groups[i].error <= tolerance ? "ok" : "DIFFERS");
    if (first_different(comparison) < comparison->manifest->group_count)
        return;
    if (tolerance == 0)
        printf("verified: the code for %s matches the integer reference bit for bit\n", comparison->build->chip.name);
    else
        printf("verified: the code for %s matches the reference within %g of each tensor's largest magnitude\n",
               comparison->build->chip.name, tolerance);
}

/* The session's input is the first of the images, if there are any. */
static bool verify_frames(const struct session *session, const char *const *images, int image_count)
{
    struct build build;
    struct comparison comparison = {session->arena, &build};
    json_t *agreement = NULL;

    if (!build_network(session, true, &build) || !run_comparison(session, &comparison))
        return false;
    const struct graph *graph = build.problem.graph;
    const int group = first_different(&comparison);
    const bool verified = group == comparison.manifest->group_count;
    struct saturation saturation = {build.network, graph};

    if (verified && images) {
        comparison.project.request.work_folder = folder_create_temporary(session->arena, session->diag);
        agreement = agreement_json(session, &saturation, &comparison.project, images, image_count);
        if (!agreement)
            return false;
    } else {
        saturation_add(&saturation, session->options->frame_path, comparison.project.frame.input, comparison.layers);
    }
    json_t *report =
        json_pack("{sb sf so so* so* so* so* so*}", "verified", verified, "tolerance", group_tolerance(&build),
                  "groups", groups_json(&comparison), "traffic", counted_traffic(&comparison.result), "quantisation",
                  quantisation_json(session->arena, graph, &build.quantisation), "layers",
                  comparison.tensors ? layer_errors_json(graph, comparison.tensors, comparison.layers) : NULL,
                  "agreement", agreement, "saturation", saturation_json(&saturation));
    if (!session->options->json) {
        print_groups(session->arena, &comparison);
        print_layer_errors(json_object_get(report, "layers"));
        print_quantisation(json_object_get(report, "quantisation"));
        print_agreement(agreement);
    }
    fflush(stdout);
    saturation_warn(&saturation, session->arena, session->diag);
    if (!verified)
        json_object_set_new(report, "first_different_layer", json_integer(narrow_down(session, &comparison, group)));
    if (session->options->json)
        print_json(json_incref(report));
    json_decref(report);
    return verified;
}

bool network_verify(const struct session *session)
{
    struct options options = *session->options;
    int count;

    if (!options.frame_path || !is_folder(options.frame_path))
        return verify_frames(session, NULL, 0);
    const char **images = images_in_folder(session->arena, session->diag, options.frame_path, &count);
    if (!images)
        return false;
    options.frame_path = images[0];
    return verify_frames(&(struct session){session->arena, session->diag, &options, session->failure}, images, count);
}
