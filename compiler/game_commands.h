/* The subcommands, where the input is games. Each has reported why if it returns false. */
#ifndef COMPILER_GAME_COMMANDS_H
#define COMPILER_GAME_COMMANDS_H

#include "compiler/session.h"

bool game_compile(const struct session *session);
bool game_run(const struct session *session);
bool game_verify(const struct session *session);
bool game_plan(const struct session *session);
/* The one input is a project whose plan.json has "kind": "games". */
bool game_simulate(const struct session *session);

#endif
