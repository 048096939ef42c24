/* The subcommands. */
#ifndef COMPILER_COMMANDS_H
#define COMPILER_COMMANDS_H

#include "compiler/option_parser.h"

extern const struct command compile_command, run_command, verify_command, plan_command, simulate_command;
extern const struct command explore_command, place_command, targets_command;

#endif
