/* What the parts of the virtual MLU share. */
#ifndef SIM_BANG_MACHINE_H
#define SIM_BANG_MACHINE_H

#include "sim/bang/board.h"
#include "sim/engine/core.h"
#include "sim/engine/races.h"
#include "support/integers.h"

/* The address map. Each core has its own stack, NRAM and WRAM at these addresses, and each cluster its own SRAM.
 * Allocations of the host and of all cards share the heap, and no address is used twice. */
enum {
    ARGUMENTS_BASE = 0x00010000,
    STACK_BASE = 0x01000000,
    NRAM_BASE = 0x02000000,
    WRAM_BASE = 0x03000000,
    SRAM_BASE = 0x04000000,
    STATICS_BASE = 0x05000000,
    HEAP_BASE = 0x10000000,
    WINDOW_BYTES = 0x01000000
};

enum { CLUSTER_CORES = 4, CLUSTER_WORKERS = CLUSTER_CORES + 1, MOST_CLUSTERS = MOST_AGENTS / CLUSTER_WORKERS };
enum { FLOAT_BUFFERS = 4 };

/* Tasks share SRAM only within a job, but GDRAM across a whole launch, so each has its own record of races. */
enum sharing { SHARING_GDRAM, SHARING_SRAM, SHARING_COUNT };

/* `bytes` at a time, count[0] times over, all of it count[1] times. */
struct pattern {
    device_pointer start;
    int64_t bytes;
    int count[2];
    int64_t stride[2];
};

/* Memory that an instruction in a stream may not have finished with. */
struct use {
    struct pattern pattern;
    int64_t low, high;
    enum mlu_stream stream;
    bool writes;
    int64_t ready; /* when its instruction ends, if that is in order with the arithmetic; UNSTAMPED until it is known */
};

enum { UNSTAMPED = -1 };

struct uses {
    struct use *items;
    int count, capacity;
};

/* A core's streams, in cycles. */
struct timeline {
    int64_t compute_end, move_end, io_start, io_end;
    double io_left, bus_left; /* of the transfers that are queued: alone, and of GDRAM's whole bandwidth */
    double io_latency;
    bool has_transferred; /* in this kernel */
    int64_t load_end;     /* of a scalar load from GDRAM that the next may overlap */
    int64_t accounted;
};

/* A compute core, a memory core, or the host. */
struct worker {
    struct mlu *mlu;
    struct core *core;
    const char *name;
    int cluster;
    bool is_memory_core;
    uint8_t *nram, *wram;
    struct job *job;
    struct timeline timeline;
    int indices[MLU_INDEX_COUNT];
    struct agent agents[SHARING_COUNT];
    struct uses in_flight, issued; /* by asynchronous copies, and by everything else */
    bool in_built_in;              /* its accesses are ordered as a whole, and not one by one as scalar ones are */
};

enum allocation_kind {
    ALLOCATION_DEVICE,
    ALLOCATION_PINNED,
    ALLOCATION_HEAP,
    ALLOCATION_FIXTURE,
    ALLOCATION_QUEUE,
    ALLOCATION_NOTIFIER
};

struct allocation {
    enum allocation_kind kind;
    uint32_t address, bytes;
    uint8_t *data;
    int card;
    bool is_released;
    bool is_only_read;                  /* by the running kernel, which takes it through pointers to const */
    int queued_readers, queued_writers; /* work that is queued and not yet done */
    struct order *orders;               /* of a queue */
    int order_count;
    bool was_queried; /* since it was last empty */
};

/* A copy between the host and a card, or a kernel. A notifier is a copy of the time into its allocation. */
struct order {
    struct allocation *touched[MOST_POINTER_ARGUMENTS];
    bool writes[MOST_POINTER_ARGUMENTS];
    int touched_count;
    uint8_t *to, *from;
    size_t bytes;
    struct mlu_launch launch;
    const struct function *task; /* NULL for a copy; otherwise `from` and `bytes` are its closure */
};

struct mlu {
    struct arena *arena;
    struct diag *diag;
    struct mlu_setup setup;
    struct board board;
    struct engine *engine;

    int64_t sizes[MLU_HOST]; /* of each on-chip space; 0 if the chip has none */
    int banks;               /* of WRAM */
    bool banks_are_mixed;
    int cores, clusters; /* granted */
    struct worker host, *workers;
    uint8_t *srams[MOST_CLUSTERS], *statics, *arguments;
    uint32_t used[MLU_HOST], statics_bytes; /* by variables */
    float *floats[FLOAT_BUFFERS];           /* each holds as many as NRAM and WRAM hold bytes */

    struct allocation **allocations; /* by address */
    int allocation_count;
    uint64_t heap_end;
    int card, last_error, calls_until_failure;
    bool has_hung;
    int64_t host_milliseconds;
    struct order next_launch;

    const struct mlu_launch *launch; /* that is running */
    const struct object **bound;
    int bound_count;
    struct clock finished[SHARING_COUNT];
    uint64_t shuffles;

    struct profile profile;
    int64_t kernel_start, earlier_cycles, spent[ACTIVITY_COUNT];
    double bus_time;
};

static inline struct worker *worker_of(const struct core *core)
{
    return core_context(core);
}

static inline struct pattern run_of(device_pointer start, int64_t bytes)
{
    return (struct pattern){start, bytes, {1, 1}, {0, 0}};
}

/* Where segment (inner, outer) starts. The pointer keeps its object. */
static inline device_pointer segment_of(const struct pattern *pattern, int inner, int outer)
{
    const int64_t offset = inner * pattern->stride[0] + outer * pattern->stride[1];

    return pattern->start - address_of(pattern->start) + (uint32_t)(address_of(pattern->start) + offset);
}

/* Declares a service (sim/engine/engine.h). */
#define SERVICE(name)                                                                                                  \
    union value name(struct core *core, const union value *arguments, int count __attribute__((unused)))
#define NO_RESULT ((union value){0})

/* spaces.c */
extern const char *const space_names[];
uint8_t *mlu_reach(struct core *core, const struct access *access);
const char *mlu_describe(struct core *core, uint32_t address);
/* The worker, which must be running a task. */
struct worker *device_worker(struct core *core);
/* Faults unless `pointer`, which is the built-in's `role` ("source"), is in `space` and this core can reach that. */
void require_space(struct worker *worker, device_pointer pointer, enum mlu_space space, const char *role);
/* Checks one segment of an operand that starts at `base`, and returns where it is. */
uint8_t *touch(struct worker *worker, device_pointer base, device_pointer pointer, int64_t bytes,
               enum access_kind kind);
int64_t bank_bytes(const struct mlu *mlu);
SERVICE(serve_space);

/* streams.c */
bool patterns_overlap(const struct pattern *a, const struct pattern *b);
/* Faults if an unfinished instruction of another stream conflicts, and remembers this one. Stream 0 is a scalar. */
void stream_use(struct worker *worker, enum mlu_stream stream, bool is_async, const struct pattern *pattern,
                bool writes);
void streams_drain(struct worker *worker, unsigned streams);
/* Gives the uses of the instruction that is being issued the time at which it ends. */
void streams_stamp(struct worker *worker, int64_t ready);
/* When the last instruction that a scalar access depends on ends. */
int64_t streams_ready(const struct worker *worker, const struct access *access);
SERVICE(serve_wait);

/* operands.c: the arrays in NRAM that the vector and matrix units work on. */
struct operand {
    device_pointer pointer;
    int64_t count;
    int element; /* bytes */
    bool is_integer;
};
struct operand typed_operand(device_pointer pointer, int64_t count, enum mlu_type type);
/* Reads `count` elements of the operand's type into every `step`-th of `values`. */
void widen(struct operand operand, const void *data, int64_t count, float *values, int step);
/* The product of three positive sizes or, if that is far more than any memory holds, some other such number. */
static inline int64_t element_count(int64_t a, int64_t b, int64_t c)
{
    return min_i64(min_i64(a * b, WINDOW_BYTES) * c, WINDOW_BYTES);
}
void require_positive(struct worker *worker, int value, const char *what);
/* Faults if the two overlap, unless `may_coincide` and they start together. */
void require_apart(struct worker *worker, struct operand dst, struct operand src, bool may_coincide);
uint8_t *operand_bytes(struct worker *worker, struct operand operand, bool writes);
/* Its values, in place or in one of the machine's float buffers. */
const float *operand_read(struct worker *worker, struct operand operand, int buffer);
/* Where to put its new values, which operand_commit() then rounds into place unless they are floats. */
float *operand_room(struct worker *worker, struct operand operand, int buffer);
void operand_commit(struct worker *worker, struct operand operand, const float *values);
SERVICE(serve_to_half);
SERVICE(serve_from_half);

/* copies.c, vector.c and matrix.c */
SERVICE(serve_copy);
SERVICE(serve_fill);
SERVICE(serve_map);
SERVICE(serve_fuse);
SERVICE(serve_search);
SERVICE(serve_convert);
SERVICE(serve_transpose);
SERVICE(serve_pool);
SERVICE(serve_conv);

/* tasks.c */
void run_kernel(struct mlu *mlu, const struct order *order);
SERVICE(serve_begin);
SERVICE(serve_end);
SERVICE(serve_index);
SERVICE(serve_barrier);

/* allocations.c */
struct allocation *allocation_at(const struct mlu *mlu, uint32_t address);
/* NULL if there is no room. */
struct allocation *allocation_create(struct mlu *mlu, enum allocation_kind kind, uint64_t bytes);
/* The live allocation of this kind that starts at `pointer`, or else a fault. */
struct allocation *allocation_named(struct core *core, device_pointer pointer, enum allocation_kind kind);
void allocation_release(struct core *core, device_pointer pointer, enum allocation_kind kind);
/* Counts a call that can fail, and says whether this is the one that should. */
bool call_fails(struct mlu *mlu);
SERVICE(serve_malloc);
SERVICE(serve_calloc);
SERVICE(serve_free);

/* cnrt.c: CNRT and launches; ends with a null name. */
extern const struct service cnrt_services[];

#endif
