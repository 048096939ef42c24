#include "compiler/explore/point.h"

#include "compiler/explore/workers.h"
#include "compiler/game_commands.h"
#include "compiler/network_commands.h"
#include "compiler/pipeline.h"
#include "compiler/plan_json.h"
#include "compiler/printing.h"
#include "compiler/report/analysis.h"
#include "compiler/report/fields.h"
#include "compiler/report/page.h"
#include "compiler/session.h"
#include "passes/planner.h"
#include "support/files.h"
#include "support/integers.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Some of an exploration's points, as jobs. */
struct batch {
    struct exploration *exploration;
    const int *indices;
};

struct point *add_point(struct exploration *exploration)
{
    struct point *point = ARENA_APPEND(exploration->session->arena, exploration->points, exploration->count);

    *point = (struct point){.options = *exploration->session->options};
    return point;
}

void point_set(struct arena *arena, struct point *point, const char *key, const char *value)
{
    struct options *options = &point->options;
    const char **settings = ARENA_NEW(arena, const char *, options->setting_count + 1);

    for (int i = 0; i < options->setting_count; i++)
        settings[i] = options->settings[i];
    settings[options->setting_count++] = arena_printf(arena, "%s=%s", key, value);
    options->settings = settings;
}

/* The session of a command line that asks for this point alone. Its pins go through a file, as a user's would. */
static const struct session *session_of(const struct session *session, const struct point *point)
{
    struct session *own = ARENA_NEW(session->arena, struct session, 1);
    struct options *options = ARENA_NEW(session->arena, struct options, 1);

    *own = (struct session){session->arena, session->diag, options, session->failure};
    *options = point->options;
    options->json = true;
    options->report_path = NULL;
    if (!point->pins)
        return own;
    const char *folder = folder_create_temporary(session->arena, session->diag);
    const char *text = json_as_text(session->arena, json_incref(point->pins));

    options->plan_path = folder ? path_join(session->arena, folder, "pins.json") : NULL;
    return folder && file_write(session->diag, options->plan_path, text, strlen(text)) ? own : NULL;
}

static json_t *network_summary(const struct session *session)
{
    struct build build;

    if (!build_network(session, false, &build))
        return NULL;
    json_t *plan = plan_json(session->arena, &build), *memory = field_at(plan, "memory");
    json_t *summary = json_pack("{sO sO sI sO*}", "time", field_at(plan, "time"), "memory", memory, "on_chip_bytes",
                                (json_int_t)on_chip_bytes(&build.chip, memory), "traffic", field_at(plan, "traffic"));

    if (session->options->layer >= 0) {
        int stage;
        const int group = group_of_layer(&build, session->options->layer, &stage);

        json_object_set(summary, "group", json_array_get(field_at(plan, "groups"), (size_t)group));
        json_object_set_new(summary, "algorithm",
                            json_string(build.plan->groups[group].tiling.kernels[stage]->algorithm));
        json_object_set_new(summary, "analysis", analyse_group(session->arena, &build, group));
    }
    json_decref(plan);
    return summary;
}

/* A swept size stands in for the family's own. */
static bool plan_games(const struct session *session, struct game_project *project)
{
    const struct options *options = session->options;

    if (!game_project_start(session, project))
        return false;
    if (max_int(options->width, options->height) > MOST_STRATEGIES)
        return DIAG_FAIL(session->diag, NOWHERE, "a player has at most %d strategies", MOST_STRATEGIES);
    if (options->width > 0) {
        project->set.family.rows = options->width;
        project->set.family.cols = options->height;
    }
    return game_project_plan(session, project);
}

/* The side of the largest square game that fits under the same pins. */
static int largest_game(const struct game_project *project, const json_t *pins)
{
    struct game_family family = project->set.family;
    struct game_solver solver = project->solver;
    int fits = min_int(family.rows, family.cols), too_large = MOST_STRATEGIES + 1;

    solver.family = &family;
    while (too_large - fits > 1) {
        struct arena scratch = {0};
        struct game_plan plan;

        family.rows = family.cols = (fits + too_large) / 2;
        *(project->target->backend->plan(&scratch, &(struct diag){0}, &solver, pins, &plan) ? &fits : &too_large) =
            family.rows;
        arena_free(&scratch);
    }
    return fits;
}

static json_t *game_summary(const struct session *session, const struct point *point)
{
    struct game_project project;

    if (!plan_games(session, &project))
        return NULL;
    return json_pack(
        "{so sO sO si}", "time",
        time_json(cycles_to_milliseconds(&project.chip, project.plan.estimated_cycles), TIME_ESTIMATED, &project.chip),
        "memory", project.plan.memory, "choices", project.plan.choices, "largest_game",
        largest_game(&project, field_at(point->pins, "choices")));
}

static json_t *point_summary(const struct session *session, const struct point *point, bool is_games)
{
    const struct session *own = session_of(session, point);

    return !own ? NULL : is_games ? game_summary(own, point) : network_summary(own);
}

double point_estimate(const struct session *session, const struct point *point, bool is_games)
{
    const struct session *own = session_of(session, point);
    struct game_project project;
    struct build build;

    if (is_games)
        return own && plan_games(own, &project) ? cycles_to_milliseconds(&project.chip, project.plan.estimated_cycles)
                                                : INFINITY;
    const struct plan *plan =
        own && read_problem(own, false, &build) ? plan_graph(own->arena, own->diag, &build.problem) : NULL;
    return plan && check_buffers(own->diag, NOWHERE, &build.chip, build.problem.graph, plan)
               ? cycles_to_milliseconds(&build.chip, plan_cycles(plan))
               : INFINITY;
}

json_t *point_choices(const struct session *session, const struct point *point)
{
    const struct session *own = session_of(session, point);
    struct game_project project;

    return own && plan_games(own, &project) ? project.plan.choices : NULL;
}

json_t *point_page(const struct session *session, const struct point *point, bool is_games)
{
    const struct session *own = session_of(session, point);
    struct game_project project;
    struct build build;

    if (is_games)
        return own && plan_games(own, &project) ? game_page(own, &project) : NULL;
    return own && build_network(own, false, &build) ? network_page(own, &build) : NULL;
}

static struct point *point_of(const struct batch *batch, int job)
{
    return &batch->exploration->points[batch->indices[job]];
}

static bool plan_one(const struct session *session, void *context, int job)
{
    const struct batch *batch = context;
    json_t *summary = point_summary(session, point_of(batch, job), batch->exploration->is_games);

    if (summary)
        print_json(summary);
    return summary != NULL;
}

static void take_summary(void *context, int job, json_t *answer, const char *messages)
{
    point_of(context, job)->summary = answer;
    point_of(context, job)->messages = messages;
}

bool plan_points(struct exploration *exploration, int first)
{
    int *indices = ARENA_NEW(exploration->session->arena, int, exploration->count);

    for (int i = 0; i < exploration->count; i++)
        indices[i] = i;
    return jobs_run(exploration->session, &(struct jobs){"planned", exploration->count - first, false, plan_one,
                                                         take_summary, &(struct batch){exploration, indices + first}});
}

static bool time_one(const struct session *session, void *context, int job)
{
    const struct batch *batch = context;
    struct point point = *point_of(batch, job);

    point.options.timing_only = !batch->exploration->is_games;
    /* Real weights would need calibrating, and the layers that it widened would not be those of the point's plan. */
    if (!batch->exploration->is_games && point.options.precision[0] == 'i')
        point.options.input_count = 1;
    if (strcmp(point.options.precision, "i8") == 0 && !point.options.widen && !point.options.plan_path)
        point.options.widen = "none";
    point.options.random_weights = point.options.input_count == 1;
    const struct session *own = session_of(session, &point);
    return own && (batch->exploration->is_games ? game_run(own) : network_run(own));
}

static void take_timing(void *context, int job, json_t *answer, const char *messages)
{
    struct point *point = point_of(context, job);
    const json_t *phases = field_at(answer, "profile.phases");

    point->timing = answer ? json_copy(field_at(answer, "time")) : NULL;
    point->messages = answer ? point->messages : messages;
    for (size_t i = 0; i < json_array_size(phases); i++)
        if (json_equal(field_at(json_array_get(phases, i), "name"),
                       json_array_get(field_at(point->summary, "group.ops"), 0)))
            json_object_set(point->timing, "group", json_array_get(phases, i));
    json_decref(answer);
}

static bool runs_on_host(const struct session *session, const struct point *point)
{
    const struct session quiet = {session->arena, &(struct diag){0}, &point->options, session->failure};
    struct chip chip;

    return session_chip(&quiet, &chip) && strcmp(chip.family, "host") == 0;
}

bool time_points(struct exploration *exploration, int count)
{
    int *indices = rank_points(exploration);
    struct jobs jobs = {"timed", 0, false, time_one, take_timing, &(struct batch){exploration, indices}};

    for (int rank = 0; rank < exploration->count; rank++) {
        const struct point *point = &exploration->points[indices[rank]];

        if (point->summary && (rank < count || point->is_reference || point->is_preferred)) {
            indices[jobs.count++] = indices[rank];
            /* A measurement needs the machine to itself. */
            jobs.one_at_a_time |= runs_on_host(exploration->session, point);
        }
    }
    if (!jobs_run(exploration->session, &jobs))
        return false;
    for (int job = 0; job < jobs.count; job++)
        if (!exploration->points[indices[job]].timing)
            diag_error(exploration->session->diag, NOWHERE, "point %d could not be timed:\n%s", indices[job] + 1,
                       exploration->points[indices[job]].messages);
    return true;
}

const char *point_error(struct arena *arena, const struct point *point)
{
    static const char mark[] = ": error: ";
    const char *found = strstr(point->messages, mark), *start = found ? found + strlen(mark) : point->messages;

    return arena_copy_text(arena, start, strcspn(start, "\n"));
}

double point_milliseconds(const struct point *point)
{
    return point->summary ? number_at(point->summary, "time.ms") : INFINITY;
}

static int compare_estimates(const void *first, const void *second, void *points)
{
    const int a = *(const int *)first, b = *(const int *)second;
    const double lead = point_milliseconds((struct point *)points + a),
                 other = point_milliseconds((struct point *)points + b);

    return lead < other ? -1 : lead > other ? 1 : a - b;
}

int *rank_points(const struct exploration *exploration)
{
    int *indices = ARENA_NEW(exploration->session->arena, int, exploration->count);

    for (int i = 0; i < exploration->count; i++)
        indices[i] = i;
    qsort_r(indices, (size_t)exploration->count, sizeof *indices, compare_estimates, exploration->points);
    return indices;
}
