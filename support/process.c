#include "support/process.h"

#include "support/cleanup.h"
#include "support/integers.h"
#include "support/text.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

void process_prepare(void)
{
    /* A closed stream would lend its number to the next file. Opened the wrong way round, it still refuses all use. */
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0)
            open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
    signal(SIGXFSZ, SIG_IGN); /* a limit on the size of files is then one more full disk */
    signal(SIGCHLD, SIG_DFL); /* if tilec's parent ignored it, no status could be read */
    cleanup_on_interrupts();
}

bool process_had_room(struct diag *diag, const char *tool, const struct process_result *result)
{
    static const int causes[] = {ENOSPC, EDQUOT, EFBIG};

    for (size_t i = 0; result->status != 0 && i < COUNT_OF(causes); i++)
        if (strstr(result->log, strerror(causes[i])))
            return DIAG_FAIL(diag, NOWHERE, "%s cannot write in the temporary folder, which TMPDIR chooses: %s", tool,
                             strerror(causes[i]));
    return true;
}

const char *take_contents(struct arena *arena, int file)
{
    struct text text = {.arena = arena};
    char chunk[1 << 14];
    ssize_t count;

    while ((count = pread(file, chunk, sizeof chunk, (off_t)text.length)) > 0)
        text_append(&text, chunk, (size_t)count);
    close(file);
    return text_string(&text);
}

/* No interrupt can come between its start and its being watched. Returns 0, or why it did not start. */
static int spawn_watched(const char *const *arguments, const posix_spawn_file_actions_t *actions, pid_t *child)
{
    posix_spawnattr_t attributes;
    sigset_t none;

    sigemptyset(&none);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    interrupts_hold();
    const int error = posix_spawnp(child, arguments[0], actions, &attributes, (char *const *)arguments, environ);
    cleanup_watch_child(error == 0 ? *child : 0);
    interrupts_release();
    posix_spawnattr_destroy(&attributes);
    return error;
}

bool process_run(struct arena *arena, struct diag *diag, const char *const *arguments, struct process_result *result)
{
    const int output = memfd_create("output", MFD_CLOEXEC), log = memfd_create("log", MFD_CLOEXEC);
    posix_spawn_file_actions_t actions;
    struct rusage usage = {0};
    pid_t child = 0;
    int status = 0;

    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, log, STDERR_FILENO);
    int error = spawn_watched(arguments, &actions, &child);
    posix_spawn_file_actions_destroy(&actions);
    if (error == 0 && wait4(child, &status, 0, &usage) < 0)
        error = errno;
    cleanup_watch_child(0);
    const off_t output_bytes = lseek(output, 0, SEEK_END);
    *result = (struct process_result){
        .status = WIFSIGNALED(status) ? SIGNAL_STATUS + WTERMSIG(status) : WEXITSTATUS(status),
        .output = take_contents(arena, output),
        .log = take_contents(arena, log),
        .output_bytes = output_bytes > 0 ? (size_t)output_bytes : 0,
        .peak_bytes = (int64_t)usage.ru_maxrss * 1024,
    };
    if (error == ENOENT)
        return DIAG_FAIL(diag, NOWHERE, "%s is needed for this, and is not on PATH; install it", arguments[0]);
    return error == 0 || DIAG_FAIL(diag, NOWHERE, "cannot run %s: %s", arguments[0], strerror(error));
}

bool process_check(struct arena *arena, struct diag *diag, const char *const *arguments)
{
    struct process_result result;

    if (!process_run(arena, diag, arguments, &result))
        return false;
    return process_had_room(diag, arguments[0], &result) &&
           (result.status == 0 || DIAG_FAIL(diag, NOWHERE, "%s failed with status %d:\n%s%s", arguments[0],
                                            result.status, result.output, result.log));
}
