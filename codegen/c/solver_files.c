#include "codegen/c/solver_files.h"

#include "support/files.h"
#include "support/integers.h"

void add_solver_files(struct project *project, const char *folder)
{
    static const char *const files[] = {
        "runtime/game/attempt.h", "runtime/game/basis.h",      "runtime/game/game.h",     "runtime/game/load.h",
        "runtime/game/policy.h",  "runtime/game/primitives.h", "runtime/game/real.h",     "runtime/game/solver.h",
        "runtime/game/wide.h",    "runtime/game_check.c",      "runtime/game_fallback.c", "runtime/blob.h",
        "runtime/self_test.h",    "runtime/self_test.c",       "runtime/game_test.h",     "runtime/game/game_test.c",
    };

    for (size_t i = 0; i < COUNT_OF(files); i++)
        project_add_template(project, path_join(project->arena, folder, path_name(files[i])), files[i], NULL);
}
