#include "compiler/game_self_test.h"

#include "codegen/c/test_game.h"
#include "compiler/delivery.h"
#include "compiler/printing.h"
#include "compiler/profile_report.h"
#include "compiler/test_record.h"

static bool report(const struct session *session, const struct game_project *project, const struct test_record *record,
                   const struct game_run_result *outcome)
{
    const bool passed = record->checked > 0 && record->wrong == 0;
    json_t *counted = time_json(test_record_milliseconds(record, &project->chip, 0), record->kind, &project->chip);
    json_t *modelled =
        outcome->time_kind == TIME_MODELLED ? time_json(outcome->milliseconds, TIME_MODELLED, &project->chip) : NULL;

    if (session->options->json) {
        print_json(json_pack("{sb sO sO*}", "passed", passed, "counted", counted, "modelled", modelled));
    } else {
        fputs("by the project's own counters, ", stdout);
        print_time(counted);
        if (modelled) {
            fputs("by the cycle model, ", stdout);
            print_time(modelled);
        }
        if (passed)
            puts("the self-test passed: the answer is an equilibrium of the built-in game");
    }
    const bool within = within_budgets(session, counted, project->plan.memory);
    json_decref(counted);
    json_decref(modelled);
    return (passed || DIAG_FAIL(session->diag, NOWHERE,
                                "the self-test failed: the device gave no equilibrium of the built-in game")) &&
           within;
}

bool game_report_self_test(const struct session *session, const struct game_project *project, const char *folder)
{
    const struct test_identity identity = {test_game_layout(&project->solver), 1};
    const struct game game = game_project_test_game(session->arena, project);
    const struct game_run_request request = {folder,
                                             project->prefix,
                                             &project->solver,
                                             project->plan.choices,
                                             &game,
                                             1,
                                             .timing = timing_request_of(session->options),
                                             .self_test = true};
    const bool from_file = session->options->profile_path != NULL;
    struct game_run_result outcome = {.answers = &(struct game_answer){0}};
    struct test_record record;

    return (!from_file || test_record_read(session, identity, &record)) &&
           project->target->run(session->arena, session->diag, &request, &outcome) &&
           (from_file || test_record_take(session, identity, outcome.record, outcome.time_kind, &record)) &&
           report(session, project, &record, &outcome);
}
