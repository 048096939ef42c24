/* tilec run and tilec simulate: frames through a project, or through the reference. */
#include "compiler/delivery.h"
#include "compiler/draw.h"
#include "compiler/network_commands.h"
#include "compiler/network_set.h"
#include "compiler/opened_project.h"
#include "compiler/pipeline.h"
#include "compiler/plan_json.h"
#include "compiler/printing.h"
#include "compiler/profile_report.h"
#include "compiler/report/page.h"
#include "compiler/results.h"
#include "compiler/saturation.h"
#include "compiler/self_test.h"
#include "compiler/session.h"
#include "sim/reference_target.h"
#include "support/files.h"
#include "support/text.h"

#include <string.h>

/* A project, or the reference where `network` is set. */
struct subject {
    struct opened_project project;
    const struct network *network;
    const struct graph *quantised; /* for the reference on integers */
    struct class_names names;
    struct saturation *saturation;
};

static bool run_frame(struct arena *arena, const struct session *session, const struct subject *subject,
                      struct run_result *result)
{
    const struct manifest *manifest = subject->project.request.manifest;

    *result = (struct run_result){0};
    if (subject->quantised)
        integer_reference_frame(arena, subject->quantised, &subject->project.request, result);
    else if (subject->network)
        reference_run_frame(arena, subject->network, &subject->project.request, result);
    else if (!subject->project.target->run(arena, session->diag, &subject->project.request, result))
        return false;
    if (!session->options->timing_only)
        saturation_add(subject->saturation, session->options->frame_path, subject->project.request.input, NULL);
    if (result->time_kind == TIME_ESTIMATED)
        result->milliseconds = cycles_to_milliseconds(&manifest->chip, manifest->estimated_cycles);
    return true;
}

/* The sums of all windows' times and traffic, and their boxes merged. */
static bool run_windows(const struct session *session, const struct subject *subject, struct run_result *total,
                        int *count)
{
    const struct frame *frame = &subject->project.frame;
    struct rt_candidates *found = &frame->windows->found;
    bool ran = true;

    *total = (struct run_result){0};
    for (bool more = true; ran && more; ++*count) {
        struct arena arena = {0};
        struct run_result window;

        ran = run_frame(&arena, session, subject, &window);
        more = ran && frame_next_window(frame, window.detections, window.detection_count);
        total->time_kind = window.time_kind;
        total->milliseconds += window.milliseconds;
        total->truncated |= window.truncated;
        total->has_traffic = window.has_traffic;
        total->weight_bytes += window.weight_bytes;
        total->activation_bytes += window.activation_bytes;
        arena_free(&arena);
    }
    rt_suppress(found, NULL, session->options->nms);
    total->detections = found->items;
    total->detection_count = found->count;
    total->truncated |= found->truncated;
    return ran;
}

/* Fills `report` for the frame that the project holds. */
static bool run_input(const struct session *session, const struct subject *subject, const char *draw_path,
                      json_t *report)
{
    const struct opened_project *project = &subject->project;
    const struct manifest *manifest = project->request.manifest;
    struct run_result result;
    int windows = 0;

    if (!(project->frame.windows ? run_windows(session, subject, &result, &windows)
                                 : run_frame(session->arena, session, subject, &result)) ||
        !results_dump(session, manifest, &result))
        return false;
    if (result.outputs)
        results_add(session, manifest, &project->frame, &subject->names, &result, report);
    if (windows > 0 && !session->options->timing_only)
        results_add_detections(session, &project->frame, &subject->names, &result, report);
    if (windows > 0)
        json_object_set_new(report, "windows", json_integer(windows));
    if (!profile_add(session, result.profile, report))
        return false;
    json_object_set_new(report, "time", time_json(result.milliseconds, result.time_kind, &manifest->chip));
    if (project->plan)
        json_object_set(report, "memory", json_object_get(project->plan, "memory"));
    if (result.has_traffic)
        json_object_set_new(report, "traffic", counted_traffic(&result));
    if (session->options->report_path &&
        !page_write_run(session, network_page(session, project->build), report, result.profile))
        return false;
    return !draw_path || draw_boxes(session, &project->frame.image, json_object_get(report, "detections"), draw_path);
}

static void print_report(const struct session *session, const json_t *report)
{
    if (session->options->json)
        return;
    results_print(stdout, report);
    profile_print(report);
    print_traffic(session->arena, json_object_get(report, "traffic"));
    if (json_object_get(report, "windows"))
        printf("windows: %d\n", (int)json_integer_value(json_object_get(report, "windows")));
    print_time(json_object_get(report, "time"));
}

static bool meets_budgets(const struct session *session, const json_t *report)
{
    return within_budgets(session, json_object_get(report, "time"), json_object_get(report, "memory"));
}

/* In memory of its own, so that a long folder needs no more than its largest image. */
static bool run_file(const struct session *outer, struct subject subject, const char *path, json_t *reports)
{
    struct arena arena = {0};
    struct options options = *outer->options;
    const struct session session = {&arena, outer->diag, &options, outer->failure};
    const char *drawing = arena_printf(&arena, "%s.boxes.png", path_name(path));
    json_t *report = json_pack("{ss}", "file", as_printable(&arena, path_name(path)));

    options.frame_path = path;
    bool ran = frame_read(&session, subject.project.request.manifest, &subject.project.frame);
    subject.project.request.input = subject.project.frame.input;
    ran = ran && run_input(&session, &subject, options.draw_path ? path_join(&arena, options.draw_path, drawing) : NULL,
                           report);
    if (ran && !options.json)
        printf("%s%s:\n", json_array_size(reports) > 0 ? "\n" : "", as_printable(&arena, path_name(path)));
    if (ran)
        print_report(&session, report);
    json_object_set_new(report, "failed", ran ? json_false() : json_true());
    json_array_append_new(reports, report);
    ran = ran && meets_budgets(&session, report);
    arena_free(&arena);
    return ran;
}

/* One bad file does not stop the rest. */
static bool run_folder(const struct session *session, const struct subject *subject)
{
    const struct options *options = session->options;
    int count;
    const char **paths = images_in_folder(session->arena, session->diag, options->frame_path, &count);
    bool all_ran = true;

    if (!paths || (options->draw_path && !folder_create(session->diag, options->draw_path)))
        return false;
    json_t *reports = json_array();
    for (int i = 0; i < count; i++)
        all_ran &= run_file(session, *subject, paths[i], reports);
    if (options->json)
        print_json(json_pack("{sO so*}", "images", reports, "saturation", saturation_json(subject->saturation)));
    saturation_warn(subject->saturation, session->arena, session->diag);
    json_decref(reports);
    return all_ran;
}

static bool run_subject(const struct session *session, struct subject *subject)
{
    const struct options *options = session->options;
    const struct build *build = subject->project.build;
    struct run_request *request = &subject->project.request;
    const bool is_many = options->frame_path && is_folder(options->frame_path);
    const bool has_windows = options->fit && strcmp(options->fit, "windows") == 0;

    if ((is_many || has_windows) && (options->dump_folder || options->trace_path || options->report_path))
        return usage_error(session, "--dump, --trace and --report are for one frame, not for a folder or windows");
    if (options->draw_path && options->frame_path && is_same_file(options->draw_path, options->frame_path))
        return usage_error(session, "--draw would %s the input %s; give it another name",
                           is_many ? "add to" : "replace", options->frame_path);
    if (options->draw_path && !is_many && !has_extension(options->draw_path, ".png"))
        return usage_error(session, "--draw takes FILE.png, not '%s'", options->draw_path);
    if (has_windows && !has_head(request->manifest))
        return usage_error(session, "--fit windows merges boxes, and this network has no detection head");
    if (!names_read(session, build ? build->network->source->path : options->inputs[0], request->manifest,
                    &subject->names))
        return false;
    subject->saturation = ARENA_NEW(session->arena, struct saturation, 1);
    *subject->saturation = build ? (struct saturation){build->network, build->problem.graph}
                                 : (struct saturation){subject->network, subject->quantised};
    if (is_many || has_windows)
        request->work_folder = folder_create_temporary(session->arena, session->diag);
    if (is_many)
        return run_folder(session, subject);

    json_t *report = json_object();
    const bool ran = run_input(session, subject, options->draw_path, report);
    json_object_set_new(report, "saturation", saturation_json(subject->saturation));
    if (ran)
        print_report(session, report);
    if (ran && options->json)
        print_json(json_incref(report));
    saturation_warn(subject->saturation, session->arena, session->diag);
    const bool done = ran && meets_budgets(session, report);
    json_decref(report);
    return done;
}

static bool run_reference(const struct session *session)
{
    const struct options *options = session->options;
    struct subject subject = {0};
    struct quantisation quantisation;
    enum element_type type;

    if (options->setting_count > 0 || options->plan_path || options->report_path ||
        !element_from_name(options->precision, &type) || type == TYPE_F16)
        return usage_error(session, "the reference runs the network in f32, i16 or i8: it has no chip and no plan");
    if (options->network)
        return usage_error(session, "the reference runs one network, so name only its cfg and leave out --network");
    subject.network = check_host_options(session, NULL) ? read_network(session, true) : NULL;
    if (subject.network && is_integer(type))
        subject.quantised = graph_in_precision(session, subject.network, type, NULL, true, &quantisation);
    return subject.network &&
           (is_integer(type) ? subject.quantised != NULL : check_quantising_options(session, type)) &&
           request_frame(session, reference_manifest(session->arena, subject.network), &subject.project) &&
           run_subject(session, &subject);
}

bool network_run(const struct session *session)
{
    struct subject subject = {0};
    struct build build;

    if (strcmp(session->options->target, "reference") == 0)
        return run_reference(session);
    return build_network_set(session, &build) && open_build(session, &build, &subject.project) &&
           run_subject(session, &subject);
}

bool network_simulate(const struct session *session)
{
    struct subject subject = {0};

    const struct options *options = session->options;

    if ((options->self_test || options->profile_path) && options->frame_path)
        return usage_error(session, "the self-test has an input of its own, so it takes no -i");
    if (!open_project(session, options->inputs[0], &subject.project))
        return false;
    return options->self_test || options->profile_path ? report_self_test(session, &subject.project)
                                                       : run_subject(session, &subject);
}
