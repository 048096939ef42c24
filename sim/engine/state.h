/* What the engine's own files share, and what lowered code reads directly. Boards do not include this. */
#ifndef SIM_ENGINE_STATE_H
#define SIM_ENGINE_STATE_H

#include "sim/engine/core.h"
#include "sim/engine/map.h"

#include <llvm-c/LLJIT.h>
#include <llvm-c/Target.h>
#include <ucontext.h>

/* All memories lie in one pool, aligned to its size. Each byte's state is one pool further on, and after the states
 * come the records of races.c, RACE_SCALE bytes for each byte. */
#define POOL_BYTES ((uint64_t)1 << 32)
enum { RACE_SCALE = 3 };

static inline uint8_t *state_of(const uint8_t *data)
{
    return (uint8_t *)data + POOL_BYTES;
}

static inline uint32_t pool_offset(const uint8_t *data)
{
    return (uint32_t)(uintptr_t)data;
}

static inline void *races_of(const uint8_t *data)
{
    return state_of(state_of(data)) + (uint64_t)pool_offset(data) * (RACE_SCALE - 1);
}

/* A pointer's tag is its object's index. The bits between the address and the tag absorb carries and borrows. */
enum { TAG_SHIFT = 40, MOST_TAGS = 1 << (64 - TAG_SHIFT) };
#define TAG_BIAS ((uint64_t)1 << (TAG_SHIFT - 1))

static inline uint32_t tag_of(device_pointer pointer)
{
    return (uint32_t)((pointer + TAG_BIAS) >> TAG_SHIFT);
}

/* An instruction of the device code. All but `location` is for loads and stores. */
struct site {
    LLVMMetadataRef location; /* may be NULL */
    uint32_t bytes, alignment;
    int aperture;
    bool is_volatile, writes;
    bool is_only_moved; /* what it loads is only stored again */
};

static inline bool is_signal(const struct site *site)
{
    return site->is_volatile && site->bytes <= sizeof(uint32_t);
}

struct variable_record {
    struct symbol symbol; /* first, so that a symbol leads back here */
    LLVMValueRef global;
    uint32_t tag;
};

struct function_record {
    struct function function; /* likewise */
    uint64_t signature;
    unsigned result_bits;
    bool needs_address; /* if not, it has no `code`, and is compiled only if something calls it */
    void *code;
};

enum { FIRST_FUNCTION_ADDRESS = 0x00100000, FUNCTION_SPACING = 32 };

struct engine {
    struct core *running;
    struct arena *arena;
    struct diag *diag;
    const struct board *board;

    const char *scratch; /* the folder that holds the stand-ins */
    LLVMContextRef context;
    LLVMModuleRef module; /* optimised, for the device's own data layout */
    LLVMTargetDataRef layout;
    LLVMOrcLLJITRef jit;
    struct symbol **symbols;
    struct function_record *functions;
    int symbol_count, function_count, aperture_count;
    struct map records; /* from a global or a defined function to its record */

    void *reservation;
    uint8_t *pool;
    uint64_t pool_used;
    struct object *objects; /* by tag: any address, then the symbols, then the rest */
    uint32_t object_count;

    struct core **cores;
    int core_count;
    ucontext_t scheduler;
    int64_t now; /* where the latest core to run had got to */
    int64_t step_limit;
    bool has_faulted;
};

enum { MOST_FRAMES = 512, MOST_LOCALS = 512, MOST_VALUE_BYTES = 256 };

struct frame {
    const struct function *function;
    const struct site *call;
    uint32_t stack_pointer;
    int local_count;
};

/* Added to a page's offset. */
enum { PAGE_IS_CACHED = 1 };

/* A narrow pointer loses its tag in memory, so each core remembers the latest that it stored. */
enum { REMEMBERED_POINTERS = 2048 };

struct stored_pointer {
    uint32_t slot;
    device_pointer pointer;
};

enum core_status { CORE_IDLE, CORE_READY, CORE_BLOCKED };

/* The bytes from a pointer on that lie in its object and are mapped in one piece. An access within them needs only its
 * states checked. The first access opens an aperture; a call, a return or a change of the map closes them all. */
struct aperture {
    uint64_t bytes; /* 0 while it is closed */
    uint8_t *data, *states;
};

enum { MOST_APERTURES = 256 };

struct core {
    /* Lowered code uses these. */
    int64_t budget; /* steps until `deadline` */
    const struct site *site;
    uint32_t *pages; /* each page's offset in the pool; 0, where nothing is allocated, if it is not mapped */
    struct aperture apertures[MOST_APERTURES];
    uint32_t recent_lines[RECENT_LINES];
    union value arguments[MOST_SERVICE_ARGUMENTS];
    uint8_t value[MOST_VALUE_BYTES]; /* on its way to a store, or from a device register */

    struct engine *engine;
    const char *name;
    void *context;

    enum core_status status;
    const char *reason;
    struct core *joined;
    int64_t deadline;
    int64_t idle_steps;  /* the part of its time in which it ran no code */
    int64_t work_before; /* the other part, as it was when engine_run() began */
    ucontext_t coroutine;
    void *host_stack;
    const struct function *entry;
    union value entry_arguments[MOST_CALL_ARGUMENTS], result;

    uint32_t stack_address, stack_bytes, stack_pointer;
    struct frame frames[MOST_FRAMES];
    int frame_count;
    struct object *locals; /* MOST_LOCALS of the engine's objects */
    int local_count;

    bool is_bound;
    const struct object **buffers; /* by address */
    int buffer_count, buffer_room;
    struct stored_pointer stored[REMEMBERED_POINTERS];
};

static inline bool is_on_stack(const struct core *core, uint32_t address)
{
    return address - core->stack_address < core->stack_bytes;
}

static inline bool object_holds(const struct object *object, uint32_t address, uint64_t bytes)
{
    return (uint32_t)(address - object->address) + bytes <= object->bytes;
}

/* memory.c */
bool memories_create(struct engine *engine);
void memories_free(struct engine *engine);
/* Zeroed host memory that costs nothing until it is used. */
void *host_reserve(size_t bytes);

/* access.c */
void close_apertures(struct core *core);

/* core.c */
void cores_free(struct engine *engine);

/* fault.c: reports where a core is, without leaving it. */
void core_report(const struct core *core, const char *message);
struct location site_location(struct engine *engine, LLVMMetadataRef location);

/* ---- Lowered code calls these. ---- */

/* access.c. A load returns where its value is; a store finds its own in core->value. */
const uint8_t *checked_load(struct core *core, device_pointer pointer, const struct site *site);
void checked_store(struct core *core, device_pointer pointer, const struct site *site);
/* For an access that missed the site's aperture, which starts at `base`. Returns where its bytes are. */
const uint8_t *checked_run(struct core *core, device_pointer pointer, const struct site *site, device_pointer base);
void checked_move(struct core *core, device_pointer to, device_pointer from, uint64_t bytes);
void checked_fill(struct core *core, device_pointer to, uint64_t byte, uint64_t bytes);
device_pointer tie_to_buffer(struct core *core, device_pointer pointer);
void remember_pointer(struct core *core, device_pointer slot, device_pointer pointer);
device_pointer recall_pointer(struct core *core, device_pointer slot, device_pointer pointer);

/* calls.c */
void frame_enter(struct core *core, const struct function *function);
void frame_leave(struct core *core);
device_pointer frame_local(struct core *core, uint64_t bytes, uint64_t alignment);
void *code_at(struct core *core, device_pointer pointer, uint64_t signature);
void *code_unless_skipped(struct core *core, struct function *function, device_pointer first, device_pointer second);
uint64_t call_service(struct core *core, const struct service *service, uint64_t count);
void check_division(struct core *core, uint64_t is_undefined);
_Noreturn void reach_undefined(struct core *core);

/* core.c */
void core_yield(struct core *core);

#endif
