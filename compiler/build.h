/* A network, planned and lowered for one chip. */
#ifndef COMPILER_BUILD_H
#define COMPILER_BUILD_H

#include "compiler/quantisation.h"
#include "compiler/targets.h"
#include "passes/check.h"
#include "passes/search.h"

/* A network's place among several in one project; all zero if it is alone. */
struct membership {
    const char *name;
    int id;
    int other_ops; /* of the other networks, whose code is on the chip too */
    int64_t blob_offset;
    const struct build *first;
};

struct build {
    struct chip chip;
    const struct target *target;
    const struct network *network;
    const char *prefix;
    enum element_type type;
    struct quantisation quantisation;
    struct problem problem; /* its chip is the one above, so a build must not be moved */
    const struct plan *plan;
    const struct program *program;
    struct traffic *traffic; /* for each group */
    struct membership membership;
    struct build *next;
};

/* What the whole project uses of memory number `index`: its networks share the arenas and the input, and all their
 * weights are there together. */
int64_t project_bytes(const struct build *build, int index);

#endif
