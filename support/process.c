#include "support/process.h"

#include "support/text.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SIGNAL_STATUS = 128 };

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

bool process_run(struct arena *arena, struct diag *diag, const char *const *arguments, struct process_result *result)
{
    const int output = memfd_create("output", MFD_CLOEXEC), log = memfd_create("log", MFD_CLOEXEC);
    posix_spawn_file_actions_t actions;
    struct rusage usage = {0};
    pid_t child;
    int status = 0;

    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, log, STDERR_FILENO);
    int error = posix_spawnp(&child, arguments[0], &actions, NULL, (char *const *)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error == 0 && wait4(child, &status, 0, &usage) < 0)
        error = errno;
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
    return result.status == 0 || DIAG_FAIL(diag, NOWHERE, "%s failed with status %d:\n%s%s", arguments[0],
                                           result.status, result.output, result.log);
}
