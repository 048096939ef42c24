/* What every subcommand is given, and the chip that it is asked for. */
#ifndef COMPILER_SESSION_H
#define COMPILER_SESSION_H

#include "compiler/options.h"
#include "ir/chip.h"
#include "support/diag.h"

enum exit_status { EXIT_DONE, EXIT_REFUSED, EXIT_USAGE };

struct session {
    struct arena *arena;
    struct diag *diag;
    const struct options *options;
    enum exit_status *failure; /* the exit status if the command fails */
};

/* Reports wrong usage, which makes tilec exit with status 2, and returns false. */
bool usage_error(const struct session *session, const char *format, ...) PRINTF_LIKE(2, 3);

/* The chip of -t, with --set applied. For the host it also settles the processor and the threads. */
bool session_chip(const struct session *session, struct chip *chip);
/* Refuses the options that only the host has, unless `chip`, which may be NULL, is the host. */
bool check_host_options(const struct session *session, const struct chip *chip);

#endif
