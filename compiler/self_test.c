#include "compiler/self_test.h"

#include "compiler/delivery.h"
#include "compiler/printing.h"
#include "compiler/test_record.h"

#include <string.h>

static json_t *modelled_json(const struct manifest *manifest, const struct profile *profile, int group)
{
    for (int i = 0; profile && i < profile->phase_count; i++)
        if (strcmp(profile->phases[i].name, manifest->groups[group].name) == 0)
            return json_real((double)profile->phases[i].cycles / profile->clock_mhz / 1e3);
    return NULL;
}

static json_t *rows_json(const struct opened_project *project, const struct test_record *record,
                         const struct profile *profile)
{
    const struct manifest *manifest = project->request.manifest;
    json_t *rows = json_array();

    for (int i = 0; i < manifest->group_count; i++) {
        const json_t *estimate =
            json_object_get(json_array_get(json_object_get(project->plan, "groups"), (size_t)i), "estimate");

        json_array_append_new(
            rows, json_pack("{si si so so* so}", "first_layer", manifest->groups[i].first_layer, "last_layer",
                            manifest->groups[i].last_layer, "estimated_ms",
                            json_real(cycles_to_milliseconds(&manifest->chip,
                                                             json_integer_value(json_object_get(estimate, "cycles")))),
                            "modelled_ms", modelled_json(manifest, profile, i), "counted_ms",
                            json_real(test_record_milliseconds(record, &manifest->chip, i))));
    }
    return rows;
}

static void print_row(const char *layers, const double milliseconds[3])
{
    const double model = milliseconds[1] > 0 ? milliseconds[1] : milliseconds[0];

    printf("%-10s %12.3f", layers, milliseconds[0]);
    printf(milliseconds[1] > 0 ? " %12.3f" : "            -", milliseconds[1]);
    printf(" %12.3f %6.2f\n", milliseconds[2], milliseconds[2] / model);
}

static void print_rows(struct arena *arena, const json_t *rows, enum time_kind kind)
{
    static const char *const keys[] = {"estimated_ms", "modelled_ms", "counted_ms"};
    double totals[3] = {0}, milliseconds[3];

    printf("%-10s %12s %12s %12s %6s\n", "LAYERS", "ESTIMATED MS", "MODELLED MS", "COUNTED MS", "RATIO");
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        const int first = (int)json_integer_value(json_object_get(row, "first_layer"));
        const int last = (int)json_integer_value(json_object_get(row, "last_layer"));

        for (int key = 0; key < 3; key++)
            totals[key] += milliseconds[key] = json_number_value(json_object_get(row, keys[key]));
        print_row(arena_printf(arena, first == last ? "%d" : "%d-%d", first, last), milliseconds);
    }
    print_row("all", totals);
    printf("COUNTED is by the project's own counters: %s.\n",
           kind == TIME_MEASURED ? "measured" : "modelled, on the virtual board");
}

static bool meets_budgets(const struct session *session, const struct opened_project *project, const json_t *rows,
                          enum time_kind kind)
{
    double milliseconds = 0;

    for (size_t i = 0; i < json_array_size(rows); i++)
        milliseconds += json_number_value(json_object_get(json_array_get(rows, i), "counted_ms"));
    json_t *time = time_json(milliseconds, kind, &project->request.manifest->chip);
    const bool met = within_budgets(session, time, json_object_get(project->plan, "memory"));

    json_decref(time);
    return met;
}

bool report_self_test(const struct session *session, struct opened_project *project)
{
    const bool from_file = session->options->profile_path != NULL;
    const struct test_identity identity = {json_integer_value(json_object_get(project->plan, "layout")),
                                           project->request.manifest->group_count};
    struct run_result result = {0};
    struct test_record record;

    project->request.self_test = !from_file;
    project->request.threshold = 1;
    if ((from_file && !test_record_read(session, identity, &record)) ||
        !project->target->run(session->arena, session->diag, &project->request, &result))
        return false;
    if (!from_file && !test_record_take(session, identity, result.record, result.time_kind, &record))
        return false;
    const bool passed = record.checked > 0 && record.wrong == 0;
    json_t *rows = rows_json(project, &record, result.profile);

    if (session->options->json) {
        print_json(json_pack("{sb si si ss sO}", "passed", passed, "checked", record.checked, "wrong", record.wrong,
                             "counted_kind", record.kind == TIME_MEASURED ? "measured" : "modelled", "groups", rows));
    } else {
        print_rows(session->arena, rows, record.kind);
        if (passed)
            printf("the self-test passed: all %d sampled outputs match the reference\n", record.checked);
    }
    if (!passed)
        diag_error(session->diag, NOWHERE, "the self-test failed: %d of %d sampled outputs differ from the reference's",
                   record.wrong, record.checked);
    const bool done = meets_budgets(session, project, rows, record.kind) && passed;
    json_decref(rows);
    return done;
}
