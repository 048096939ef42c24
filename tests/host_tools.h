/* Building and running host projects as their users do. */
#ifndef TESTS_HOST_TOOLS_H
#define TESTS_HOST_TOOLS_H

#include "tests/harness.h"

#define RUN(...) run_program(WORDS(__VA_ARGS__))
struct process_result run_program(const char *const *words);
/* Runs a shell script in `folder`, which gets a copy of examples/. The tilec under test is on the path, and in build/.
 */
struct process_result run_beside_examples(const char *folder, const char *script);

/* These skip the test if the program is not installed, or if code for the instruction set cannot be run here. */
void require_tool(const char *name);
void require_isa(const char *name);

/* Runs the project's Makefile, allowing no warning, and yields the path of the example. */
const char *build_host_example(const char *folder);

#endif
