/* tilec plan --diff: what changed between two plans of either kind, and what that costs. */
#ifndef COMPILER_REPORT_DIFF_H
#define COMPILER_REPORT_DIFF_H

#include "compiler/session.h"

#include <jansson.h>

/* Prints how `plan` differs from the one in the file of --diff. */
bool print_plan_diff(const struct session *session, const json_t *plan);

#endif
