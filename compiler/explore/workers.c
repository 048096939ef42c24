#include "compiler/explore/workers.h"

#include "support/integers.h"
#include "support/process.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* Between lines of progress, where they go to a log and cannot replace each other. */
enum { QUIET_SECONDS = 10 };

struct worker {
    pid_t process; /* 0 while it is idle */
    int job, output, messages;
};

static int worker_count(const struct session *session, const struct jobs *jobs)
{
    cpu_set_t allowed;

    if (jobs->one_at_a_time || sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return 1;
    return min_int(jobs->count, session->options->jobs ? session->options->jobs : CPU_COUNT(&allowed));
}

static bool start(const struct session *session, const struct jobs *jobs, int job, struct worker *worker)
{
    *worker = (struct worker){0, job, memfd_create("output", MFD_CLOEXEC), memfd_create("messages", MFD_CLOEXEC)};
    fflush(NULL);
    worker->process = worker->output < 0 || worker->messages < 0 ? -1 : fork();
    if (worker->process < 0) {
        diag_error(session->diag, NOWHERE, "cannot start another process: %s", strerror(errno));
        diag_hint(session->diag, "try fewer --jobs");
        return false;
    }
    if (worker->process > 0)
        return true;
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    dup2(worker->output, STDOUT_FILENO);
    dup2(worker->messages, STDERR_FILENO);
    exit(jobs->work(session, jobs->context, job) ? EXIT_DONE : EXIT_REFUSED);
}

static void finish(const struct session *session, const struct jobs *jobs, struct worker *worker, int status)
{
    struct arena scratch = {0};
    const char *output = take_contents(&scratch, worker->output);
    const char *messages = take_contents(session->arena, worker->messages);

    if (WIFSIGNALED(status))
        messages = arena_printf(session->arena, "%stilec: error: its process ended: %s\n", messages,
                                strsignal(WTERMSIG(status)));
    jobs->take(jobs->context, worker->job, status == 0 ? json_loads(output, 0, NULL) : NULL, messages);
    arena_free(&scratch);
    worker->process = 0;
}

static void show_progress(const struct jobs *jobs, int done, time_t *shown)
{
    if (isatty(STDERR_FILENO)) {
        fputs("\r\033[K", stderr);
        if (done < jobs->count)
            fprintf(stderr, "%s %d of %d", jobs->doing, done, jobs->count);
    } else if (done < jobs->count && time(NULL) - *shown >= QUIET_SECONDS) {
        fprintf(stderr, "%s %d of %d\n", jobs->doing, done, jobs->count);
        *shown = time(NULL);
    }
}

bool jobs_run(const struct session *session, const struct jobs *jobs)
{
    const int count = worker_count(session, jobs);
    struct worker *workers = ARENA_NEW(session->arena, struct worker, count);
    time_t shown = time(NULL);

    for (int started = 0, done = 0, status; done < jobs->count;) {
        show_progress(jobs, done, &shown);
        for (struct worker *worker = workers; worker < workers + count; worker++)
            if (!worker->process && started < jobs->count && !start(session, jobs, started++, worker))
                return false;
        const pid_t ended = wait(&status);
        for (struct worker *worker = workers; worker < workers + count; worker++) {
            if (worker->process == ended) {
                finish(session, jobs, worker, status);
                done++;
            }
        }
    }
    show_progress(jobs, jobs->count, &shown);
    return true;
}
