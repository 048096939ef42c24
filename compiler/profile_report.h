/* A modelled run's profile for people, for scripts and for Perfetto. */
#ifndef COMPILER_PROFILE_REPORT_H
#define COMPILER_PROFILE_REPORT_H

#include "compiler/session.h"
#include "sim/profile.h"

#include <jansson.h>

/* What the command line asks of a board's clock. */
struct timing_request timing_request_of(const struct options *options);

/* Adds "profile" to `report`, and writes the file of --trace. `profile` is NULL after a run with no clock. */
bool profile_add(const struct session *session, const struct profile *profile, json_t *report);
/* Prints what profile_add() added, if anything. */
void profile_print(const json_t *report);

#endif
