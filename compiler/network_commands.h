/* The subcommands, where the input is a network. Each has reported why if it returns false. */
#ifndef COMPILER_NETWORK_COMMANDS_H
#define COMPILER_NETWORK_COMMANDS_H

#include "compiler/session.h"

bool network_plan(const struct session *session);
bool network_compile(const struct session *session);
bool network_run(const struct session *session);
bool network_verify(const struct session *session);
/* The one input is a project's folder. */
bool network_simulate(const struct session *session);

#endif
