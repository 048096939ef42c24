/* A chip as data, read from a chip file (docs/chips.md). Passes read these fields and never its name. */
#ifndef IR_CHIP_H
#define IR_CHIP_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

enum { MOST_MEMORIES = 8, NO_MEMORY = -1 };

/* Which cores see one instance of a memory. */
enum memory_scope { SCOPE_CORE, SCOPE_CLUSTER, SCOPE_CHIP, SCOPE_EXTERNAL };

/* What the planner uses a memory for. One memory may have several roles; only tiles and external must be there. */
enum memory_role {
    ROLE_INNER,    /* kernels' fastest scratch */
    ROLE_TILES,    /* the tiles that a core works on */
    ROLE_FILTERS,  /* the weights that a core works on; with the tiles if no memory has this role */
    ROLE_STAGING,  /* what the cores of a cluster share */
    ROLE_SHARED,   /* whole tensors and weights, on the chip */
    ROLE_EXTERNAL, /* the input, the outputs, the blob, and whatever does not fit elsewhere */
    ROLE_COUNT
};

struct memory {
    const char *name;
    enum memory_scope scope;
    int64_t address; /* where the chip has a fixed map */
    int64_t size;
    int64_t reserved;                /* left to the user's own code and data */
    int64_t runtime, runtime_per_op; /* taken by the project's stack, code and tables */
    int64_t alignment;               /* of every buffer; a power of two */
    int64_t mb_per_s;                /* for all the cores that share it; 10^6 bytes */
};

/* How data reaches a core. */
struct dma {
    bool present;           /* false: caches do it, so kernels read and write tensors where they lie */
    int64_t mb_per_s;       /* one core's transfers */
    int64_t latency_cycles; /* from starting a batch of copies to its first byte */
    int64_t issue_cycles;   /* the core's own time to set up one copy */
    int64_t burst_bytes;    /* a shorter run takes as long as this many bytes */
    int64_t run_cycles;     /* and takes at least this long of the core's own transfers */
    int64_t first_cycles;   /* more, for a core's first transfer in a group */
    int64_t store_percent;  /* the rate of its stores against that of its loads; 0 if they are alike */
    int64_t most_stride;    /* if not 0, a copy is requests that each have the latency: runs at most this far apart */
};

struct chip {
    const char *name, *description;
    const char *family; /* picks the back end */
    int cores;          /* all of them */
    int cluster_cores;  /* in one cluster; equal to `cores` where there are no clusters */
    int clock_mhz;
    int64_t barrier_cycles; /* between one group and the next */
    struct memory memories[MOST_MEMORIES];
    int memory_count;
    int roles[ROLE_COUNT]; /* indices into `memories`, or NO_MEMORY */
    struct dma dma;
    json_t *description_file; /* the complete chip file, after inheritance and overrides */
    const void *resolved;     /* what its back end has made of that, and needs too often to look up */
};

/* A family's own figure or word, from the file's `units`. Every chip has all of its family's keys. */
int64_t chip_figure(const struct chip *chip, const char *key);
const char *chip_word(const struct chip *chip, const char *key);

/* The index of the memory with this name, in any case, or NO_MEMORY. */
int chip_find_memory(const struct chip *chip, const char *name);

/* The bytes that a plan of `op_count` ops may use; never negative. */
int64_t memory_capacity(const struct memory *memory, int op_count);

#endif
