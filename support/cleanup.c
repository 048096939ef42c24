/* A signal handler runs most of this, so it uses no heap and no stdio. */
#include "support/cleanup.h"

#include "support/integers.h"

#include <assert.h>
#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdalign.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_FOLDERS = 4 };

static const int interrupts[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};

static struct private_folder {
    char path[PATH_MAX];
    volatile pid_t owner;
} folders[MOST_FOLDERS];
static volatile pid_t watched_child;
static sigset_t mask_before_hold;

static void remove_tree(int parent, const char *name)
{
    alignas(struct dirent64) char entries[1024];
    const int folder =
        unlinkat(parent, name, 0) == 0 ? -1 : openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);

    if (folder < 0)
        return;
    for (ssize_t size; (size = getdents64(folder, entries, sizeof entries)) > 0;) {
        for (const char *at = entries; at < entries + size;) {
            const struct dirent64 *entry = (const struct dirent64 *)at;

            if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
                remove_tree(folder, entry->d_name);
            at += entry->d_reclen;
        }
    }
    close(folder);
    unlinkat(parent, name, AT_REMOVEDIR);
}

void folder_remove(const char *path)
{
    remove_tree(AT_FDCWD, path);
    for (struct private_folder *folder = folders; folder < folders + MOST_FOLDERS; folder++)
        if (strcmp(folder->path, path) == 0)
            folder->owner = 0;
}

static void remove_private_folders(void)
{
    for (const struct private_folder *folder = folders; folder < folders + MOST_FOLDERS; folder++)
        if (folder->owner == getpid())
            folder_remove(folder->path);
}

static void interrupted(int signal_number)
{
    static const char line[] = "tilec: interrupted\n";

    /* First, so that nothing is still writing into the folders. */
    if (watched_child > 0 && kill(watched_child, SIGTERM) == 0)
        waitpid(watched_child, NULL, 0);
    remove_private_folders();
    if (signal_number != SIGPIPE)
        (void)!write(STDERR_FILENO, line, sizeof line - 1);
    raise(signal_number);
}

static sigset_t interrupt_set(void)
{
    sigset_t set;

    sigemptyset(&set);
    for (size_t i = 0; i < COUNT_OF(interrupts); i++)
        sigaddset(&set, interrupts[i]);
    return set;
}

void cleanup_on_interrupts(void)
{
    const struct sigaction action = {
        .sa_handler = interrupted, .sa_mask = interrupt_set(), .sa_flags = (int)SA_RESETHAND};
    struct sigaction present;

    for (size_t i = 0; i < COUNT_OF(interrupts); i++)
        if (sigaction(interrupts[i], NULL, &present) == 0 && present.sa_handler == SIG_DFL)
            sigaction(interrupts[i], &action, NULL);
}

void interrupts_hold(void)
{
    const sigset_t set = interrupt_set();

    sigprocmask(SIG_BLOCK, &set, &mask_before_hold);
}

void interrupts_release(void)
{
    sigprocmask(SIG_SETMASK, &mask_before_hold, NULL);
}

const char *private_folder_create(struct arena *arena, const char *parent, const char *stem)
{
    static bool removes_at_exit;
    struct private_folder *folder = folders;

    while (folder->owner == getpid()) {
        folder++;
        assert(folder < folders + MOST_FOLDERS);
    }
    if (!removes_at_exit)
        removes_at_exit = atexit(remove_private_folders) == 0;
    interrupts_hold();
    snprintf(folder->path, sizeof folder->path, "%s/%sXXXXXX", parent, stem);
    folder->owner = mkdtemp(folder->path) ? getpid() : 0;
    interrupts_release();
    return folder->owner ? arena_printf(arena, "%s", folder->path) : NULL;
}

void cleanup_watch_child(pid_t child)
{
    watched_child = child;
}
