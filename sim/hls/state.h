/* What the virtual FPGA's own files share while it runs. It is every core's context. */
#ifndef SIM_HLS_STATE_H
#define SIM_HLS_STATE_H

#include "sim/hls/fpga.h"
#include "sim/hls/timetable.h"
#include "support/text.h"

/* The host and the card share one flat memory, in which each touches only its own objects. */
#define RAM_START 0x10000000U
#define RAM_BYTES 0xE0000000U

enum { MOST_THREADS = 8, MOST_SCOPE_DEPTH = 64 };

/* Where a kernel_array is now, and what has been done to it. */
struct placement {
    const struct kernel_array *array;
    uint32_t address, bytes; /* 0 bytes while it does not exist */
    int depth;               /* of the scope that a local one is in */
    struct element_place *elements;
    struct word_history *words;
    struct bank_use *banks;
    struct fifo *fifo;
};

struct thread {
    struct core *core;
    uint32_t error_address; /* of its errno */
    bool is_taken;
};

/* A function's share of the time. */
struct stage {
    int64_t cycles;
    int lane;
};

/* PCIe, in the time in which processes overlap. */
struct link {
    int64_t ready[2]; /* for the next beat in and out, in thousandths of a cycle */
    int64_t answered; /* the cycle at which the host's latest read returned */
};

struct fpga {
    struct arena *arena;
    struct diag *diag;
    const struct fpga_request *request;
    struct hls_kernel kernel;
    struct board board;
    struct engine *engine;
    uint8_t *ram;
    uint32_t ram_used;
    struct core *card;

    /* arrays.c */
    struct placement *placements, *latest;
    const struct placement **claimed; /* for each claim about a pointer */
    const struct pipeline *pipeline;  /* that is running, or NULL */
    int64_t trip, first_trip;         /* of all pipelines, counted together */
    int64_t allowance;                /* accesses that may yet be checked */
    int fresh_processes;              /* that have yet to start in this call of a network's kernel */
    bool is_checking;
    int scope_depth;

    struct dataflow *dataflow;
    struct xdma *xdma;
    struct mapped *mapped;
    struct ddr *ddr;
    int64_t started, ended; /* when the host last started the kernel, and when its last process was done */

    /* clock.c */
    int64_t now;
    const struct tick *tick;
    int64_t trip_at_entry; /* of the latest pipeline */
    struct stage *stages;  /* by scope */
    struct profile_event *events;
    int event_count;
    struct link link;

    /* linux.c */
    struct thread threads[MOST_THREADS];
    struct map allocations;
    struct text output, errors;
};

#define SERVICE(name) union value name(struct core *core, const union value *arguments, int count)
#define NO_VALUE      ((union value){0})

static inline uint8_t *ram_at(const struct fpga *fpga, uint32_t address)
{
    return fpga->ram + (address - RAM_START);
}

/* Ids come from kernel_prepare(), so a wrong one means that the kernel's own text calls a service. */
static inline int checked_id(struct core *core, union value id, int count)
{
    if (id.u32 >= (uint32_t)count)
        core_fault(core, "calls a function that belongs to the virtual FPGA");
    return id.i32;
}

/* Each process has a lane of its own in time, and the last is for code in none. */
static inline int lane_count(const struct fpga *fpga)
{
    return fpga->kernel.process_count + 1;
}

/* ---- fpga.c ---- */

/* The address of new memory, which is not yet marked as allocated; 0 if there is no more. */
uint32_t fpga_reserve(struct fpga *fpga, uint64_t bytes, uint32_t alignment);
/* A core with a stack; NULL if there is no room for one. */
struct core *fpga_add_core(struct fpga *fpga, const char *name, uint32_t stack_bytes);

/* ---- arrays.c: ports and dependences ---- */

void arrays_create(struct fpga *fpga);
uint8_t *arrays_reach(struct core *core, const struct access *access);
extern const struct service array_services[];

/* ---- dataflow.c: FIFOs and processes ---- */

void dataflow_create(struct fpga *fpga);
void dataflow_enter(struct fpga *fpga, const struct scope *scope);
void dataflow_leave(struct fpga *fpga, const struct scope *scope);
void dataflow_start_process(struct fpga *fpga, const struct process *process);
void dataflow_add_fifo(struct fpga *fpga, struct placement *placement);
void dataflow_access(struct fpga *fpga, struct placement *placement, const struct access *access);
/* A beat through a port. `is_boundary` says that it starts one of the host's writes, or ends one of its reads. */
void dataflow_use_port(struct fpga *fpga, bool sends, bool is_boundary);
/* An event of an AXI master, for ddr_time_event(). */
void dataflow_use_memory(struct fpga *fpga, int code);
int dataflow_lane(const struct fpga *fpga);

/* ---- clock.c ---- */

void card_clock_create(struct fpga *fpga);
const struct profile *card_clock_profile(const struct fpga *fpga);
extern const struct service card_clock_services[];

/* ---- xdma.c: the device files, and the card's ports ---- */

void xdma_create(struct fpga *fpga);
/* What the top function is given as its port number `index`. */
device_pointer xdma_port(const struct fpga *fpga, int index);
/* When a beat that the kernel is ready for at `time` does cross. */
int64_t xdma_time_beat(struct fpga *fpga, bool sends, bool is_boundary, int64_t time);
extern const struct service xdma_services[];

/* ---- mapped.c: XDMA's other mode ---- */

/* False if there is no room. */
bool mapped_create(struct fpga *fpga);
/* The host's time in the card's cycles, with its own work so far. */
int64_t mapped_host_time(struct core *host);
extern const struct service mapped_services[];

/* ---- ddr.c: the kernel's AXI masters ---- */

bool ddr_create(struct fpga *fpga);
device_pointer ddr_port(const struct fpga *fpga, int index);
uint8_t *ddr_at(struct core *core, int64_t address, int64_t bytes);
/* After each run of the kernel. */
void ddr_finish(struct core *core);
/* When an event that a process is ready for at `time` lets it go on. */
int64_t ddr_time_event(struct fpga *fpga, int code, int64_t time);
/* The bytes that have crossed a port. */
int64_t ddr_traffic(const struct fpga *fpga, int port);
extern const struct service ddr_services[];

/* ---- linux.c: the rest of what the host program calls ---- */

/* Starts main(), and yields its core; NULL if there is no room. */
struct core *linux_start(struct fpga *fpga);
const char *linux_string(struct core *core, device_pointer pointer);
/* A buffer for XDMA. Its driver pins the pages for writing in either direction, so it cannot send a constant. */
uint8_t *linux_pin(struct core *core, device_pointer pointer, uint32_t bytes, enum access_kind kind);
/* Sets errno, and yields -1. */
union value linux_fail(struct core *core, int error);
extern const struct service linux_services[];

#endif
