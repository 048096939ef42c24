/* From a Darknet network to a checked program, and from that to a project. */
#ifndef COMPILER_PIPELINE_H
#define COMPILER_PIPELINE_H

#include "compiler/build.h"
#include "compiler/session.h"

/* The network that the command line names, with weights if they are needed. */
struct network *read_network(const struct session *session, bool needs_weights);

/* Reads the chip, the network and the pins: all of a build up to its `problem`. */
bool read_problem(const struct session *session, bool needs_weights, struct build *build);
/* Does that, then plans, lowers and checks. */
bool build_network(const struct session *session, bool needs_weights, struct build *build);
bool build_member(const struct session *session, bool needs_weights, struct membership membership, struct build *build);
/* The same network with every layer apart, and each op's algorithm as it was. */
bool build_unfused(const struct session *session, const struct build *fused, struct build *build);

/* With the networks that follow `build`. */
bool write_project(const struct session *session, const struct build *build, const char *folder);

#endif
