#include "compiler/game_commands.h"

#include "compiler/delivery.h"
#include "compiler/game_project.h"
#include "compiler/game_results.h"
#include "compiler/game_self_test.h"
#include "compiler/printing.h"
#include "compiler/profile_report.h"
#include "compiler/report/diff.h"
#include "compiler/report/page.h"
#include "compiler/session.h"
#include "support/files.h"
#include "support/text.h"

#include <float.h>
#include <string.h>

typedef void result_printer(const struct session *session, const struct game_result *result);

static double estimated_milliseconds(const struct game_project *project, int game_count)
{
    return game_count * cycles_to_milliseconds(&project->chip, project->plan.estimated_cycles);
}

static void print_plan(const struct session *session, const struct game_project *project)
{
    const struct game_family *family = &project->set.family;
    json_t *time = time_json(estimated_milliseconds(project, 1), TIME_ESTIMATED, &project->chip);

    if (session->options->json) {
        json_t *description = game_project_describe(session->arena, project);

        json_object_set_new(description, "time", time);
        print_json(description);
        return;
    }
    printf("%s on %s: games up to %d x %d in %s, ", as_comment(session->arena, family->name), project->chip.name,
           family->rows, family->cols, game_precision_name(project->solver.precision));
    if (family->formulas)
        printf("each given as %d numbers for the compiled formulas\n", family->parameter_count);
    else
        puts("each given as two matrices");
    printf("%s\n", project->plan.report);
    print_memory(session->arena, project->plan.memory);
    puts("For one uniform random game of the largest size, within a long batch:");
    print_time(time);
}

static bool meets_budgets(const struct session *session, const struct game_project *project)
{
    json_t *time = time_json(estimated_milliseconds(project, 1), TIME_ESTIMATED, &project->chip);
    const bool met = within_budgets(session, time, project->plan.memory);

    json_decref(time);
    return met;
}

bool game_plan(const struct session *session)
{
    struct game_project project;

    if (!game_project_start(session, &project) || !game_project_plan(session, &project))
        return false;
    if (session->options->report_path && !page_write(session, game_page(session, &project)))
        return false;
    if (session->options->diff_path)
        return print_plan_diff(session, game_project_describe(session->arena, &project)) &&
               meets_budgets(session, &project);
    print_plan(session, &project);
    return meets_budgets(session, &project);
}

bool game_compile(const struct session *session)
{
    struct game_project project;

    if (!game_project_start(session, &project) || !game_project_plan(session, &project) ||
        !meets_budgets(session, &project) || !game_project_write(session, &project, session->options->output_folder))
        return false;
    print_plan(session, &project);
    print_delivery(session);
    return true;
}

static bool choose_batch(const struct session *session, struct game_project *project)
{
    const struct game_list *list = &project->set.list;

    if (!game_set_choose_batch(session->arena, session->diag, session->options->frame_path, &project->set))
        return false;
    for (const struct game *game = list->games; game < list->games + list->count; game++)
        if (project->solver.label > game->rows + game->cols)
            return DIAG_FAIL(session->diag, game->where, "there is no label %d: this %d x %d game has labels 1 to %d",
                             project->solver.label, game->rows, game->cols, game->rows + game->cols);
    return true;
}

/* Runs the batch on the project in `folder`, and prints every result. False unless all are solved. */
static bool solve(const struct session *session, const struct game_project *project, game_runner *run,
                  const char *folder, result_printer *print)
{
    const struct game_list *list = &project->set.list;
    const struct game_run_request request = {
        folder,      project->prefix, &project->solver,         project->plan.choices,
        list->games, list->count,     session->options->repeat, timing_request_of(session->options)};
    struct game_run_result outcome = {.answers = ARENA_NEW(session->arena, struct game_answer, list->count)};
    json_t *equilibria = json_array();
    bool all_solved = true;

    if (!run(session->arena, session->diag, &request, &outcome))
        return false;
    if (outcome.time_kind == TIME_ESTIMATED)
        outcome.milliseconds = estimated_milliseconds(project, list->count);
    json_t *time = time_json(outcome.milliseconds, outcome.time_kind, project->solver.chip);
    const struct game_result *results = game_results_judge(session, &project->solver, list, outcome.answers);

    for (int i = 0; i < list->count; i++) {
        all_solved &= results[i].solved;
        if (session->options->json)
            json_array_append_new(equilibria, game_result_json(session, &results[i]));
        else
            print(session, &results[i]);
    }
    json_t *report = json_pack("{so sb so sO*}", "equilibria", equilibria, "verified", all_solved, "time", time,
                               "memory", project->plan.memory);
    const bool profiled = profile_add(session, outcome.profile, report) &&
                          (!session->options->report_path ||
                           page_write_run(session, game_page(session, project), report, outcome.profile));

    /* Probabilities need all their digits: beside a huge penalty, the last of them decide the regret. */
    if (session->options->json) {
        json_dumpf(report, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(DBL_DECIMAL_DIG));
        putchar('\n');
    } else if (!session->options->gambit_format) {
        profile_print(report);
        print_time(time);
    }
    const bool within = within_budgets(session, time, project->plan.memory);
    json_decref(report);
    return all_solved && profiled && within;
}

static bool compile_and_solve(const struct session *session, struct game_project *project, result_printer *print)
{
    const char *folder = folder_create_temporary(session->arena, session->diag);

    return folder && game_project_plan(session, project) && game_project_write(session, project, folder) &&
           choose_batch(session, project) && solve(session, project, project->target->run, folder, print);
}

bool game_run(const struct session *session)
{
    struct game_project project;

    if (!game_project_start(session, &project))
        return false;
    if (strcmp(session->options->target, "reference") != 0)
        return compile_and_solve(session, &project, game_result_print);
    if (session->options->report_path)
        return usage_error(session, "the reference has no plan for --report to show");
    return check_host_options(session, NULL) && choose_batch(session, &project) &&
           solve(session, &project, game_reference_run, NULL, game_result_print);
}

bool game_verify(const struct session *session)
{
    struct game_project project;

    return game_project_start(session, &project) && compile_and_solve(session, &project, game_result_print_verdict);
}

bool game_simulate(const struct session *session)
{
    struct game_project project;
    const char *folder = session->options->inputs[0];

    if (!game_project_open(session, folder, &project))
        return false;
    if (session->options->self_test || session->options->profile_path)
        return game_report_self_test(session, &project, folder);
    return choose_batch(session, &project) && solve(session, &project, project.target->run, folder, game_result_print);
}
