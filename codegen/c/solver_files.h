/* What every game project has, whatever its target. */
#ifndef CODEGEN_C_SOLVER_FILES_H
#define CODEGEN_C_SOLVER_FILES_H

#include "codegen/project.h"

/* Adds the shared solver, its check, its fallback and the self-test's code to a folder of the project. */
void add_solver_files(struct project *project, const char *folder);

#endif
