/* What builds and CI jobs ask of `tilec compile`: the project written or checked, its dependencies, and budgets. */
#ifndef COMPILER_DELIVERY_H
#define COMPILER_DELIVERY_H

#include "codegen/project.h"
#include "compiler/session.h"

#include <jansson.h>

/* Writes the project into `folder` or, with --check, fails unless the folder already holds it. Then the --depfile. */
bool deliver_project(const struct session *session, struct project *project, const char *folder);
/* The last line of `tilec compile`, unless it prints JSON. */
void print_delivery(const struct session *session);

/* Holds a report's `time` and `memory` to --max-time and --max-memory. */
bool within_budgets(const struct session *session, const json_t *time, json_t *memory);

#endif
