/* A back end for networks: its kernels, and the files that it makes of a lowered program. */
#ifndef CODEGEN_BACKEND_H
#define CODEGEN_BACKEND_H

#include "codegen/project.h"
#include "ir/network.h"
#include "ir/program.h"
#include "passes/check.h"

struct compilation {
    const struct chip *chip;
    const struct network *network;
    const struct graph *graph;
    const struct program *program;
    int64_t blob_bytes;     /* header included */
    uint32_t blob_layout;   /* the hash in its header */
    bool keep_intermediate; /* add the back end's intermediate form, if it has one */
    /* A project may hold several networks. Their ops then have different names, and each has a blob of its own. */
    const char *name; /* lower case and fit for C; NULL if it is alone */
    int id;
    int64_t blob_offset; /* within weights.bin */
    const struct compilation *next;
};

/* The networks run one at a time, in arenas that hold the largest. */
int64_t shared_arena_bytes(const struct compilation *first, int memory);
/* The size of weights.bin. */
int64_t all_blob_bytes(const struct compilation *first);
/* What sets a network's files and functions apart: nothing for the first, and `_NAME` for the others. */
const char *name_suffix(struct arena *arena, const struct compilation *compilation);

struct backend {
    const struct kernel *const *kernels; /* ends with NULL; the portable kernels are added to these */
    /* Adds every file but weights.bin and plan.json, for this network and those that follow it. */
    bool (*emit)(struct project *project, struct diag *diag, const struct compilation *compilation);
    /* For a chip that is built to order, in place of `kernels`: sizes it for a precision, and gives its kernels or
     * NULL; and what that takes of it, as entries for a plan's "memory". */
    const struct kernel *const *(*fit)(struct arena *arena, struct diag *diag, struct chip *chip,
                                       enum element_type type);
    json_t *(*resources)(const struct chip *chip, enum element_type type);
    /* Optional: a group's traffic, where the program's copies are not all of it. */
    struct traffic (*traffic)(const struct chip *chip, const struct graph *graph, const struct program *program,
                              int group);
    bool lacks_portable; /* the portable kernels cannot run on its chips, so its own are all that there are */
};

#endif
