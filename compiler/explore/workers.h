/* Independent jobs on all cores. Each has a process of its own, so the memory that it takes comes back when it ends,
 * and neither LLVM nor a virtual board need be safe for threads. */
#ifndef COMPILER_EXPLORE_WORKERS_H
#define COMPILER_EXPLORE_WORKERS_H

#include "compiler/session.h"

#include <jansson.h>

struct jobs {
    const char *doing; /* for the progress that is shown on standard error: "planned" */
    int count;
    bool one_at_a_time; /* otherwise as many as --jobs allows */
    /* `work` runs in the job's process, and prints one JSON object unless it fails. `take` then runs in the caller's,
     * in any order, with a reference to that object or NULL, and with the job's messages. */
    bool (*work)(const struct session *session, void *context, int index);
    void (*take)(void *context, int index, json_t *answer, const char *messages);
    void *context;
};

/* False only if a process could not be started. */
bool jobs_run(const struct session *session, const struct jobs *jobs);

#endif
