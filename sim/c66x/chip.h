/* The parts of the virtual C6678, for the files that model them. */
#ifndef SIM_C66X_CHIP_H
#define SIM_C66X_CHIP_H

#include "sim/c66x/machine.h"
#include "sim/engine/core.h"
#include "sim/engine/map.h"
#include "sim/engine/races.h"

enum { C66X_MOST_CORES = 8, CONTROLLER_COUNT = 3, SEMAPHORE_COUNT = 32, MAR_COUNT = 256, MPAX_COUNT = 16 };
enum { LINE_BYTES = 64, WORD_BYTES = 4, NO_CORE = -1 };

/* The engine's steps are eighths of a cycle. With no timer an instruction is one, as if all the units were busy. */
enum { STEPS_PER_CYCLE = 8 };
/* A function's `watch`; positive ones are the observer's. */
enum { WATCH_TIMED = -1, WATCH_KERNEL = -2 };

/* A core's own memories are at local addresses, and also at these plus its number of spans. */
#define GLOBAL_ALIASES 0x10000000U
#define CORE_SPAN      0x01000000U

/* One instance of one of the chip's memories. */
struct bank {
    const struct memory *memory;
    int owner;       /* a core, or NO_CORE */
    uint32_t usable; /* the bytes that are not cache at present */
    uint8_t *data;
    struct line **lines; /* what the caches hold of it */
};

/* Where an address leads; `bank` is NULL if it is not all in one. */
struct place {
    struct bank *bank;
    uint32_t offset;
};

static inline uint8_t *place_data(struct place place)
{
    return place.bank->data + place.offset;
}

enum cache_level { LEVEL_L1D, LEVEL_L2, LEVEL_COUNT };
enum { CACHE_WRITE_BACK = 1, CACHE_INVALIDATE = 2 };

/* What a core has started to copy: `rows` of `bytes`, in banks that hold them all. */
struct transfer {
    struct place to, from;
    uint32_t bytes, rows;
    int32_t to_stride, from_stride;
};

/* Steps of code, of stalls, and of waits for transfers. */
struct effort {
    int64_t work, stalls, waits;
};

struct cpu {
    struct c66x_machine *machine;
    struct core *core;
    int number;
    struct bank *banks[MOST_MEMORIES]; /* its own, and the shared ones */
    struct agent agent;

    uint32_t cache_modes[LEVEL_COUNT], l1p_mode, block_address;
    uint32_t mars[MAR_COUNT], mpax[MPAX_COUNT][2];
    bool has_aliases;
    struct line **lines; /* every line that its caches hold, and some that they no longer do */
    int line_count, line_room;

    bool is_awake, is_counting;
    int64_t count_start;
    uint32_t count_high, ipc_flags;
    struct clock ipc_clock;

    uint32_t unfenced_address; /* its latest plain store to shared memory */
    int fences_owed;

    const void *polled;
    int64_t polled_at;
    int polls;

    struct batch *batches; /* in flight, oldest first */
    uint32_t idma_source, idma_destination;
    struct tile_kind *tile; /* whose time is being taken (repeats.c) */
    struct effort before_tile;
};

struct semaphore {
    int owner;
    struct clock clock;
};

/* A DATA_SECTION or DATA_ALIGN pragma. */
struct placement {
    const char *variable, *section;
    uint32_t alignment;
    bool is_by_assembler;
};

struct c66x_machine {
    struct arena *arena;
    struct diag *diag;
    const struct chip *chip;
    uint32_t first_core; /* the chip's number for cpus[0]; the cores before it are not the project's to touch */
    struct board board;
    struct engine *engine;
    struct cpu cpus[C66X_MOST_CORES];

    struct placement *placements;
    int placement_count, counted_loops;
    struct symbol **initialised; /* by each core's start-up code */
    int initialised_count;

    struct controller *controllers[CONTROLLER_COUNT]; /* NULL where the chip has none */
    struct batch *spare_batches;
    struct semaphore semaphores[SEMAPHORE_COUNT];
    struct map signals; /* from a word of memory to its struct clock */
    int stalls;         /* rounds in which every core has polled in vain */
    const char *stuck;  /* where they were, the first time that lasted */
    int exit_status;    /* of core 0 */

    struct timer *timer; /* NULL if there is no timing */
    struct map tile_kinds;
    bool ignores_data;  /* transfers take their time, but check and move nothing */
    bool weights_steer; /* integer kernels branch on their weights, so those are moved even then */

    /* For whoever runs it: told of the functions that it watches, and of each transfer as it starts. */
    void (*entered)(struct cpu *cpu, int watch);
    void (*left)(struct cpu *cpu);
    void (*transfer_started)(struct cpu *cpu, const struct transfer *transfer);
    void *observer;
};

static inline struct cpu *cpu_of(const struct core *core)
{
    return core_context(core);
}

/* ---- bus.c: addresses, and what orders accesses to them ---- */

/* As a core sees it, and as EDMA does. */
struct place core_place(const struct cpu *cpu, uint32_t address, uint64_t bytes);
struct place global_place(const struct c66x_machine *machine, uint32_t address, uint64_t bytes);
/* The address by which `cpu` knows a place. */
uint32_t place_address(const struct cpu *cpu, struct place place);
/* Makes the lowest `usable` bytes of one of the core's own memories reachable. */
void expose_bank(struct cpu *cpu, struct bank *bank, uint32_t usable);

uint8_t *bus_reach(struct core *core, const struct access *access);
void bus_signal(struct core *core, const struct access *access);
const char *bus_describe(struct core *core, uint32_t address);
/* Faults if nothing orders this access, which `how` ("reads") describes, after another core's. */
void check_order(struct cpu *cpu, const struct agent *agent, struct place place, uint32_t bytes, bool writes,
                 const char *how);
/* Faults if stores may still be on their way as the core does `what`. */
void check_fenced(struct cpu *cpu, const char *what);

/* A core reads something that it may be waiting on; if so, it sleeps until that changes or nothing else can happen. */
void note_poll(struct cpu *cpu, const void *subject);
void announce_change(struct c66x_machine *machine, const void *subject);

/* ---- cache.c ---- */

/* The caches that an access goes through. */
struct route {
    bool in_l1d, in_l2;
};

struct route cache_route(const struct cpu *cpu, uint32_t address, struct place place);
/* A core's load or store, and a transfer's, in memory that is not the core's own. */
void cache_access(struct cpu *cpu, const struct access *access, struct place place);
void cache_bypass(struct cpu *cpu, struct place place, uint32_t bytes, bool writes);
void cache_operate(struct cpu *cpu, enum cache_level level, unsigned operation, uint32_t address, uint32_t bytes);
void cache_operate_all(struct cpu *cpu, enum cache_level level, unsigned operation);
/* A core, other than `except`, whose cache holds a newer value of any of these bytes; or NO_CORE. */
int cache_dirty_owner(struct place place, size_t bytes, int except);

/* ---- transfer.c: copies in flight ---- */

/* How far the timer has got with a batch, in steps and bytes. */
struct flow {
    const void *lane;
    int index; /* of the transfer */
    double ready, left, rate;
    int64_t start, end;
};

/* Transfers that are started and land together, and what the `port` that ran them needs to report it. */
struct batch {
    struct batch *next;
    const void *port;
    uint64_t codes;
    struct agent agent; /* the core, as it was at the start */
    struct transfer *transfers;
    int count, room;
    struct flow flow;
};

struct batch *batch_start(struct cpu *cpu, const void *port);
/* `bounds` are the objects that the destination and the source must stay within, or NULL. */
void batch_add(struct cpu *cpu, struct batch *batch, const struct transfer *transfer,
               const struct object *const bounds[2]);
/* Lands the core's oldest batch on a port. Returns it, valid until the next start, or NULL if there was none. */
const struct batch *batch_land(struct cpu *cpu, const void *port);

/* ---- edma.c, registers.c ---- */

struct controller *edma_create(struct arena *arena, int number);
/* False if there is no such register. */
bool edma_access(struct cpu *cpu, struct controller *controller, uint32_t offset, bool writes, uint32_t *value);
bool register_access(struct core *core, const struct access *access, void *value);
/* Gives the control registers of c6x.h their addresses, and a core's registers their values after reset. */
void place_control_registers(struct engine *engine);
void reset_registers(struct cpu *cpu);

/* ---- compiler.c: what cl6x and its library would supply ---- */

void describe_compiler(struct board *board);

/* ---- loader.c ---- */

/* Gives each variable an address and loads the image. */
bool load_image(struct c66x_machine *machine, const char *folder);
/* What a core's start-up code does under --rom_model. */
void initialise_variables(struct cpu *cpu);
/* Where the boot ROM looks for a core's entry point. */
struct place entry_word(const struct cpu *cpu);

#endif
