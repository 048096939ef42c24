/* Child processes. No shell is involved, so arguments stay text. */
#ifndef SUPPORT_PROCESS_H
#define SUPPORT_PROCESS_H

#include "support/diag.h"

#include <stdint.h>

enum { SIGNAL_STATUS = 128 };

struct process_result {
    int status;               /* the exit status, or SIGNAL_STATUS plus the signal that ended it */
    const char *output, *log; /* standard output and standard error */
    size_t output_bytes;
    int64_t peak_bytes; /* resident memory */
};

/* For the start of main: undoes what tilec's parent may have left awry, and catches interrupts. */
void process_prepare(void);

/* Runs `arguments`, which end with NULL, from PATH and waits for it. False only if it could not be started. */
bool process_run(struct arena *arena, struct diag *diag, const char *const *arguments, struct process_result *result);
/* False if the tool failed on a full disk, a cause that compilers bury under its consequences. */
bool process_had_room(struct diag *diag, const char *tool, const struct process_result *result);
/* Runs a tool that is expected to succeed; if it fails, its messages are passed on. */
bool process_check(struct arena *arena, struct diag *diag, const char *const *arguments);

/* All that a child wrote to the open `file`, which is then closed. */
const char *take_contents(struct arena *arena, int file);

#endif
