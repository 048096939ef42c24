/* What must not outlast tilec, whether it exits or is interrupted: its private folders, and the tool that it waits for.
 * A forked process answers only for its own. */
#ifndef SUPPORT_CLEANUP_H
#define SUPPORT_CLEANUP_H

#include "support/arena.h"

#include <sys/types.h>

/* From now on SIGINT, SIGTERM and SIGHUP print one line, clean up and end the process by the same signal. SIGPIPE does
 * so silently. A signal that is ignored, as under nohup, stays so. */
void cleanup_on_interrupts(void);
/* Between these two, which do not nest, an interrupt waits. */
void interrupts_hold(void);
void interrupts_release(void);

/* Creates a folder in `parent` whose name starts with `stem`. NULL, with errno set, if that fails. */
const char *private_folder_create(struct arena *arena, const char *parent, const char *stem);
/* Removes any folder with all that it holds, and follows no link. */
void folder_remove(const char *path);

/* The child that an interrupt stops; 0 for none. */
void cleanup_watch_child(pid_t child);

#endif
