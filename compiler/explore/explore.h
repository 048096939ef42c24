/* tilec explore, for either kind of input. Each has reported why if it returns false. */
#ifndef COMPILER_EXPLORE_EXPLORE_H
#define COMPILER_EXPLORE_EXPLORE_H

#include "compiler/session.h"

bool network_explore(const struct session *session);
bool game_explore(const struct session *session);

#endif
