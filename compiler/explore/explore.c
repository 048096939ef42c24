#include "compiler/explore/explore.h"

#include "compiler/explore/listing.h"
#include "compiler/explore/modes.h"
#include "compiler/printing.h"
#include "compiler/report/fields.h"
#include "compiler/report/page.h"
#include "compiler/session.h"
#include "support/files.h"

#include <string.h>

enum { LARGEST_PIPED = 256 << 20 };

static bool check_usage(const struct session *session)
{
    const struct options *options = session->options;
    const bool has_layer = options->layer >= 0;

    if (has_layer + (options->sweep_count > 0) + (options->smallest != NULL) > 1)
        return usage_error(session, "--layer, --sweep and --smallest ask different questions; give one of them");
    if (!has_layer && (options->tile[0] || options->random_points))
        return usage_error(session, "--tile and --random are about one layer; name it with --layer");
    if (options->pareto && (has_layer || options->smallest))
        return usage_error(session, "only a sweep has a Pareto front");
    if (options->point && !options->save_path && !options->report_path)
        return usage_error(session, "--point says what --save or --report is of; give one of them");
    if (options->frame_path && (!options->timed || is_folder(options->frame_path)))
        return usage_error(session, "here -i names the one file that --time runs on");
    return !(options->json && options->csv) || usage_error(session, "give --json or --csv, not both");
}

/* Every point reads the inputs anew, so what comes through a pipe is kept in a file. */
static bool keep_if_piped(const struct session *session, const char **path)
{
    if (!*path || !file_exists(*path) || is_regular_file(*path))
        return true;
    size_t size;
    const char *data = file_read(session->arena, session->diag, *path, LARGEST_PIPED, &size);
    const char *folder = data ? folder_create_temporary(session->arena, session->diag) : NULL;

    if (!folder)
        return false;
    *path = path_join(session->arena, folder, path_name(*path));
    return file_write(session->diag, *path, data, size);
}

static bool keep_piped_inputs(const struct session *session, struct options *options)
{
    const char **inputs = ARENA_NEW(session->arena, const char *, options->input_count);

    for (int i = 0; i < options->input_count; i++) {
        inputs[i] = options->inputs[i];
        if (!keep_if_piped(session, &inputs[i]))
            return false;
    }
    options->inputs = inputs;
    return keep_if_piped(session, &options->plan_path) && keep_if_piped(session, &options->frame_path);
}

/* Warnings are much the same for all points, so those of one are passed on; if none fits, the errors of the first. */
static bool pass_on_messages(const struct exploration *exploration)
{
    const struct point *best = &exploration->points[rank_points(exploration)[0]];

    /* With --layer, this process has planned the network itself, and has already warned. */
    if (exploration->session->options->layer < 0)
        fputs(best->messages, stderr);
    if (!best->summary && exploration->count > 1)
        diag_error(exploration->session->diag, NOWHERE, "none of the %d points can be planned; above is the first",
                   exploration->count);
    return best->summary != NULL;
}

static void print_points(const struct exploration *exploration)
{
    const struct session *session = exploration->session;

    if (session->options->json) {
        print_json(json_pack("{so}", "points", list_as_json(exploration)));
    } else if (session->options->csv) {
        fputs(fields_as_csv(session->arena, list_as_json(exploration)), stdout);
    } else {
        const struct table table = list_as_table(exploration);

        table_print(&table);
        printf("\n%s", list_legend(exploration));
    }
    fflush(stdout);
}

/* Unless one is named or preferred, the fastest: as it ran, if any did. */
static int selected_point(const struct exploration *exploration)
{
    const struct point *points = exploration->points;
    int selected = rank_points(exploration)[0];

    if (exploration->session->options->point)
        return exploration->session->options->point - 1;
    for (int i = 0; i < exploration->count; i++) {
        if (points[i].is_preferred)
            return i;
        if (points[i].timing && number_at(points[i].timing, "ms") < number_at(points[selected].timing, "ms"))
            selected = i;
    }
    return selected;
}

static bool save_plan(const struct session *session, const struct point *point, int number, json_t *plan)
{
    const char *text = json_as_text(session->arena, json_incref(plan)), *key;
    struct text settings = {.arena = session->arena};
    json_t *value;

    if (!file_write(session->diag, session->options->save_path, text, strlen(text)))
        return false;
    json_object_foreach (point->settings, key, value)
        text_printf(&settings, "%s%s=%s", settings.length ? ", " : " with ", key, json_string_value(value));
    diag_hint(session->diag, "saved point %d; give it to --plan%s", number, text_string(&settings));
    return true;
}

static bool write_selected(const struct exploration *exploration)
{
    const struct session *session = exploration->session;
    const int selected = selected_point(exploration);

    if (selected >= exploration->count)
        return usage_error(session, "there is no point %d; the last is %d", selected + 1, exploration->count);
    const struct point *point = &exploration->points[selected];
    const struct session quiet = {session->arena, &(struct diag){0}, session->options, session->failure};
    json_t *page = point->summary ? point_page(&quiet, point, exploration->is_games) : NULL;

    if (!page)
        return DIAG_FAIL(session->diag, NOWHERE, "point %d has no plan: %s", selected + 1,
                         point_error(session->arena, point));
    if (session->options->save_path && !save_plan(session, point, selected + 1, field_at(page, "plan")))
        return false;
    const struct table table = list_as_table(exploration);

    json_object_set_new(page, "exploration",
                        json_pack("{so so ss si si}", "points", list_as_json(exploration), "table", table_json(&table),
                                  "legend", list_legend(exploration), "selected", selected + 1, "layer",
                                  session->options->layer));
    return !session->options->report_path || page_write(session, page);
}

static bool explore(const struct session *given, bool is_games)
{
    struct options options = *given->options;
    const struct session session = {given->arena, given->diag, &options, given->failure};
    struct exploration exploration = {&session, is_games};
    bool (*const mode)(struct exploration *) = options.layer >= 0 ? explore_layer
                                               : options.smallest ? explore_smallest
                                                                  : explore_sweep;

    if (!check_usage(&session) || !keep_piped_inputs(&session, &options) || !mode(&exploration) ||
        !pass_on_messages(&exploration) || (options.timed && !time_points(&exploration, options.timed)))
        return false;
    print_points(&exploration);
    /* A point that could not be timed is an error, but the others' results are worth having. */
    return (!(options.save_path || options.report_path) || write_selected(&exploration)) && session.diag->errors == 0;
}

bool network_explore(const struct session *session)
{
    return explore(session, false);
}

bool game_explore(const struct session *session)
{
    return explore(session, true);
}
