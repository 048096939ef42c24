/* Several networks for one project. They run one at a time, so they share the arenas and the kernels. */
#ifndef COMPILER_NETWORK_SET_H
#define COMPILER_NETWORK_SET_H

#include "compiler/build.h"
#include "compiler/session.h"

/* Builds each network of the command line, with its weights. `first` leads to the rest, in order. */
bool build_network_set(const struct session *session, struct build *first);

#endif
