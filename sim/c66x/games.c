/* Acts as the debugger of runtime/c66x/games/README.md. A batch that outgrows the example's room takes several runs. */
#include "sim/c66x/games.h"

#include "codegen/c66x/games.h"
#include "codegen/c66x/games_plan.h"
#include "runtime/game_test.h"
#include "sim/c66x/chip.h"
#include "support/integers.h"

enum { START_STEPS = 10000000 };

/* The project's struct rt_answer, and its enum rt_outcome. */
struct device_answer {
    int32_t outcome, pivots;
    double strategies[];
};

enum { OUTCOME_SOLVED = 1, OUTCOME_SOLVED_BY_RETRY };

static size_t room_in(struct c66x_machine *machine, const char *variable)
{
    const struct symbol *symbol = engine_symbol(machine->engine, variable);

    return symbol ? symbol->bytes : 0;
}

/* Solves games from `*done` on, as many as fit, and advances it. */
static bool run_once(struct c66x_machine *machine, const struct game_run_request *request,
                     struct game_run_result *result, int *done)
{
    struct arena *arena = machine->arena;
    const struct game_family *family = request->solver->family;
    const char *input = arena_printf(arena, "%s_batch", request->prefix);
    const char *output = arena_printf(arena, "%s_answers", request->prefix);
    const size_t answer_bytes = (size_t)c66x_answer_bytes(family);
    const struct game *games = &request->games[*done];
    const struct c66x_batch batch =
        c66x_pack_games(arena, family, games,
                        (int)min_i64(request->game_count - *done, (int64_t)(room_in(machine, output) / answer_bytes)),
                        room_in(machine, input) / sizeof(double));
    int64_t step_limit = START_STEPS;
    int status;

    if (batch.count == 0)
        return DIAG_FAIL(machine->diag, games->where, "the project's %s and %s must have room for this game", input,
                         output);
    for (int i = 0; i < batch.count; i++)
        step_limit = min_i64(step_limit + c66x_longest_game(family, games[i].rows, games[i].cols), INT64_MAX / 4);
    if (!c66x_write(machine, input, batch.numbers, batch.length * sizeof(double), true) ||
        !c66x_run(machine, step_limit, &status))
        return false;
    if (status != 0)
        return DIAG_FAIL(machine->diag, NOWHERE, "main returned %d: %s", status, c66x_status_text(status));
    for (size_t i = 0; i < (size_t)batch.count; i++) {
        const struct device_answer *answer = c66x_read(machine, output, i * answer_bytes, answer_bytes);

        if (!answer)
            return false;
        result->answers[(*done)++] = (struct game_answer){
            .solved = answer->outcome == OUTCOME_SOLVED || answer->outcome == OUTCOME_SOLVED_BY_RETRY,
            .retried = answer->outcome != OUTCOME_SOLVED,
            .pivots = answer->pivots,
            .strategies = {answer->strategies, answer->strategies + family->rows},
        };
    }
    return true;
}

static bool run_self_test(struct c66x_machine *machine, const struct game_run_request *request,
                          struct game_run_result *result, int *done)
{
    enum { RECORD_OFFSET = 3 * sizeof(int32_t) };
    const struct game *game = &request->games[(*done)++];
    int status;

    if (!c66x_write(machine, arena_printf(machine->arena, "%s_batch", request->prefix), &(double){-1}, sizeof(double),
                    true) ||
        !c66x_run(machine, START_STEPS + c66x_longest_game(request->solver->family, game->rows, game->cols), &status))
        return false;
    if (status != 0)
        return DIAG_FAIL(machine->diag, NOWHERE, "main returned %d: %s", status, c66x_status_text(status));
    const char *text = c66x_read(machine, arena_printf(machine->arena, "%s_report", request->prefix), RECORD_OFFSET,
                                 RT_GAME_RECORD_BYTES);
    result->record = text ? arena_copy_text(machine->arena, text, RT_GAME_RECORD_BYTES) : NULL;
    return text != NULL;
}

bool c66x_run_games(struct arena *arena, struct diag *diag, const struct game_run_request *request,
                    struct game_run_result *result)
{
    bool ran = true;

    for (int done = 0; ran && done < request->game_count;) {
        struct c66x_machine *machine = c66x_open(arena, diag, request->solver->chip, request->folder, request->timing);

        if (!machine)
            return false;
        const bool is_first = done == 0;

        c66x_time(machine, arena_printf(arena, "%s_solve", request->prefix), (const char *[]){"solve"}, 1);
        ran = (request->self_test ? run_self_test : run_once)(machine, request, result, &done);
        if (c66x_profile(machine)) {
            result->time_kind = TIME_MODELLED;
            result->milliseconds += profile_milliseconds(c66x_profile(machine));
            result->profile = is_first ? c66x_profile(machine) : NULL; /* that of one run would mislead */
        }
        c66x_close(machine);
    }
    return ran;
}
