/* Prints what a project's header and its table say about its networks. */
#ifndef CODEGEN_C_NETWORKS_H
#define CODEGEN_C_NETWORKS_H

#include "codegen/backend.h"
#include "support/text.h"

/* Adds the runtime files that a network has on every target: blob checks, decoding, resizing, scenes, the self-test. */
void add_network_runtime(struct project *project);

/* Where there are several, adds PREFIX_ids.h with each one's id and the size of its input and outputs. */
void add_network_ids(struct project *project, const struct compilation *first);

/* The name of the `struct TYPE` that describes one network. */
const char *network_variable(struct arena *arena, const char *type, const struct compilation *compilation);
/* Defines TYPEs, a list of pointers to those, and TYPE_count. The first network's must be defined already. */
void print_network_table(struct text *out, const char *type, const struct compilation *first);

/* Adds the API that a Linux program has for networks, on a CPU or with a card, but for rt.h and the runner. */
void add_linux_network(struct project *project);
/* Starts the definition of a network's struct rt_model, with its outline. */
void print_model_outline(struct text *out, const struct compilation *compilation);

#endif
