#include "compiler/pipeline.h"

#include "codegen/integer_kernels.h"
#include "codegen/portable_kernels.h"
#include "codegen/weights_blob.h"
#include "compiler/delivery.h"
#include "compiler/plan_json.h"
#include "compiler/printing.h"
#include "compiler/self_test.h"
#include "compiler/session.h"
#include "frontend/darknet/darknet.h"
#include "frontend/plan_file.h"
#include "passes/build_graph.h"
#include "passes/lower/lower.h"
#include "passes/planner.h"
#include "support/files.h"
#include "support/integers.h"
#include "support/text.h"

#include <string.h>

struct network *read_network(const struct session *session, bool needs_weights)
{
    const struct options *options = session->options;
    const int weights_at = has_extension(options->inputs[0], ".weights") ? 0 : 1;
    const char *weights = options->input_count > 1 ? options->inputs[weights_at] : NULL;

    if (options->input_count > 2 || (options->input_count == 1 && weights_at == 0)) {
        usage_error(session,
                    "a network is NET.cfg, and then NET.weights; an image goes after -i, and only compile, and "
                    "run on a chip or the host, take several networks");
        return NULL;
    }
    if (weights && options->random_weights) {
        usage_error(session, "give a weights file or --random-weights, not both");
        return NULL;
    }
    struct network *network =
        darknet_read(session->arena, session->diag, options->inputs[1 - weights_at], options->width, options->height);
    if (network && options->fit)
        network->letterbox = strcmp(options->fit, "letterbox") == 0;
    if (!network || !needs_weights)
        return network;
    if (weights)
        return darknet_load_weights(session->arena, session->diag, network, weights) ? network : NULL;
    if (!options->random_weights) {
        usage_error(session, "`tilec %s` needs the network's weights", options->command);
        diag_hint(session->diag, "name NET.weights after the cfg, or use --random-weights for seeded stand-ins");
        return NULL;
    }
    darknet_random_weights(session->arena, network);
    return network;
}

static bool choose_target(const struct session *session, struct build *build)
{
    const char *precision = session->options->precision;

    if (!session_chip(session, &build->chip))
        return false;
    build->target = target_for(&build->chip);
    if (!build->target)
        return DIAG_FAIL(session->diag, NOWHERE, "%s takes games, but not networks", build->chip.name);
    if (!element_from_name(precision, &build->type) || (build->type == TYPE_F16 && !build->target->has_f16))
        return DIAG_FAIL(session->diag, NOWHERE, "networks run on %s in f32, %si16 or i8, not %s", build->chip.name,
                         build->target->has_f16 ? "f16, " : "", precision);
    return true;
}

static const struct kernel *const *all_kernels(struct arena *arena, struct diag *diag, struct build *build)
{
    const struct backend *backend = build->target->backend;
    const struct kernel *const *const lists[] = {backend->kernels, portable_kernels, integer_kernels};
    const struct kernel **kernels = NULL;
    int count = 0;

    if (backend->fit)
        return backend->fit(arena, diag, &build->chip, build->type);
    for (size_t i = 0; i < (backend->lacks_portable ? 1 : COUNT_OF(lists)); i++)
        for (const struct kernel *const *kernel = lists[i]; *kernel; kernel++)
            *ARENA_APPEND(arena, kernels, count) = *kernel;
    *ARENA_APPEND(arena, kernels, count) = NULL;
    return kernels;
}

static bool plan_and_lower(const struct session *session, struct build *build)
{
    const struct problem *problem = &build->problem;

    build->plan = plan_graph(session->arena, session->diag, problem);
    if (!build->plan || !check_buffers(session->diag, problem->pins ? problem->pins->where : NOWHERE, problem->chip,
                                       problem->graph, build->plan))
        return false;
    build->program = lower_plan(session->arena, problem->chip, problem->graph, build->plan);
    build->traffic = ARENA_NEW(session->arena, struct traffic, build->plan->group_count);
    if (!check_program(session->diag, problem->chip, problem->graph, build->plan, build->program, build->traffic))
        return false;
    for (int i = 0; build->target->backend->traffic && i < build->plan->group_count; i++)
        build->traffic[i] = build->target->backend->traffic(problem->chip, problem->graph, build->program, i);
    return true;
}

static enum fusion fusion_of(const char *word)
{
    return !word || strcmp(word, "depth-first") == 0 ? FUSION_DEPTH_FIRST
           : strcmp(word, "neighbours") == 0         ? FUSION_NEIGHBOURS
                                                     : FUSION_NONE;
}

/* Leaves room for the other networks' code, and keeps the names of this one's apart from theirs. */
static void join_others(struct arena *arena, struct build *build)
{
    const struct graph *graph = build->problem.graph;

    for (struct memory *memory = build->chip.memories; memory < build->chip.memories + build->chip.memory_count;
         memory++)
        memory->runtime += memory->runtime_per_op * build->membership.other_ops;
    for (int i = 0; build->membership.name && i < graph->node_count; i++)
        graph->nodes[i].name = arena_printf(arena, "%s_%s", build->membership.name, graph->nodes[i].name);
}

static bool read_member(const struct session *session, bool needs_weights, struct membership membership,
                        struct build *build)
{
    const struct options *options = session->options;
    struct plan_file pins = {0};

    *build = (struct build){.prefix = options->prefix ? options->prefix : "net", .membership = membership};
    if (!choose_target(session, build))
        return false;
    const struct kernel *const *kernels = all_kernels(session->arena, session->diag, build);
    if (!kernels)
        return false;
    if (membership.name && options->ranges_path)
        return usage_error(session, "a ranges file is for one network, so give --save-ranges only one");
    build->network = read_network(session, needs_weights || calibrates_on_images(options));
    if (!build->network)
        return false;
    if (options->plan_path && !(plan_file_read(session->arena, session->diag, options->plan_path, "network", &pins) &&
                                plan_file_select(&pins, membership.name)))
        return false;
    build->problem = (struct problem){
        .chip = &build->chip,
        .graph =
            graph_in_precision(session, build->network, build->type, pins.json, needs_weights, &build->quantisation),
        .kernels = kernels,
        .fusion = fusion_of(session->options->fusion),
    };
    if (!build->problem.graph)
        return false;
    join_others(session->arena, build);
    if (options->plan_path)
        build->problem.pins = plan_file_pins(&pins, &build->chip, build->problem.graph);
    return !options->plan_path || build->problem.pins;
}

bool read_problem(const struct session *session, bool needs_weights, struct build *build)
{
    return read_member(session, needs_weights, (struct membership){0}, build);
}

bool build_network(const struct session *session, bool needs_weights, struct build *build)
{
    return build_member(session, needs_weights, (struct membership){0}, build);
}

bool build_member(const struct session *session, bool needs_weights, struct membership membership, struct build *build)
{
    return read_member(session, needs_weights, membership, build) && plan_and_lower(session, build);
}

bool build_unfused(const struct session *session, const struct build *fused, struct build *build)
{
    /* Other tensors would have other scales. */
    const struct graph *graph = is_integer(fused->type)
                                    ? fused->problem.graph
                                    : build_graph(session->arena, session->diag, fused->network, fused->type, false);
    struct pins *pins = pins_create(session->arena, graph->node_count);
    int node = 0;

    for (const struct group *group = fused->plan->groups; group < fused->plan->groups + fused->plan->group_count;
         group++) {
        for (int i = 0; i < group->node_count; i++) {
            while (strcmp(graph->nodes[node].name, fused->problem.graph->nodes[group->first_node + i].name) != 0)
                node++;
            if (group->tiling.kernels[i]->accepts(&fused->chip, &graph->nodes[node]))
                pins->nodes[node].algorithm = group->tiling.kernels[i]->algorithm;
        }
    }
    *build = *fused;
    build->problem = (struct problem){&build->chip, graph, fused->problem.kernels, pins, FUSION_NONE};
    return plan_and_lower(session, build);
}

static const struct compilation *compilation_of(const struct session *session, const struct build *build,
                                                struct weights_blob *blob)
{
    struct compilation *compilation = ARENA_NEW(session->arena, struct compilation, 1);
    struct weights_blob *next_blob = build->next ? ARENA_NEW(session->arena, struct weights_blob, 1) : NULL;

    *blob = (struct weights_blob){&build->chip, build->problem.graph, build->plan, build->membership.blob_offset,
                                  next_blob,    .context = build};
    if (session->options->output_folder) /* the project is kept */
        blob->expect = expected_results;
    *compilation = (struct compilation){
        .chip = &build->chip,
        .network = build->network,
        .graph = build->problem.graph,
        .program = build->program,
        .blob_bytes = build->plan->blob_bytes,
        .blob_layout = weights_blob_layout(blob),
        .keep_intermediate = session->options->emit_llvm,
        .name = build->membership.name,
        .id = build->membership.id,
        .blob_offset = build->membership.blob_offset,
        .next = next_blob ? compilation_of(session, build->next, next_blob) : NULL,
    };
    return compilation;
}

bool write_project(const struct session *session, const struct build *build, const char *folder)
{
    const char *plan = json_as_text(session->arena, project_plan_json(session->arena, build));
    struct project project = {.arena = session->arena, .prefix = build->prefix};
    struct weights_blob blob;

    if (!build->target->backend->emit(&project, session->diag, compilation_of(session, build, &blob)))
        return false;
    project_add(&project, weights_blob_file(&blob));
    project_add(&project, (struct project_file){.name = "plan.json", .data = plan, .size = strlen(plan)});
    return deliver_project(session, &project, folder);
}
