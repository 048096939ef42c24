/* Finds the best tilings of one group. The candidates never depend on a memory's size, which only rules some out, so
 * more memory never gives a worse result. */
#ifndef PASSES_SEARCH_H
#define PASSES_SEARCH_H

#include "ir/pins.h"
#include "passes/workload.h"

/* What is being planned, and within what. */
struct problem {
    const struct chip *chip;
    const struct graph *graph;
    const struct kernel *const *kernels; /* ends with NULL */
    const struct pins *pins;             /* may be NULL */
    enum fusion { FUSION_NONE, FUSION_NEIGHBOURS, FUSION_DEPTH_FIRST } fusion;
};

struct candidate {
    struct tiling tiling;
    int64_t cost;
    int64_t blob_bytes, shared_bytes; /* its weights, and what it stages in the shared memory; both rounded up */
};

int64_t rounded_blob(int64_t bytes);

/* The candidates that no other beats in cost, size of weights and use of the shared memory. */
struct front {
    struct candidate *candidates;
    int count;
};

struct findings {
    struct front fronts[HOME_SETS];
    /* Why the fronts are empty, if they are: a memory that even the smallest tile overflows, or else a rule. */
    int short_memory;
    int64_t least_bytes, least_single_bytes; /* of that memory; the second with one buffer, whatever is pinned */
    const char *broken_rule;
};

/* The pins on a group's ops, merged. False if two of them disagree. */
bool merge_pins(const struct problem *problem, int first, int count, int choices[CHOICE_COUNT]);

/* Unless it `weighs_blobs`, a candidate's `blob_bytes` say only whether it has weights, and far fewer are worth a look.
 */
const struct findings *search_group(struct arena *arena, const struct problem *problem, int first, int count,
                                    bool weighs_blobs);

/* The bytes of a memory that the plan may use. Every offset stays within 31 bits. */
int64_t usable_bytes(const struct problem *problem, int memory);

#endif
