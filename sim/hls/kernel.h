/* A kernel as the synthesiser would see it: its pragmas, arrays, pipelined loops and dataflow processes. */
#ifndef SIM_HLS_KERNEL_H
#define SIM_HLS_KERNEL_H

#include "codegen/hls/fabric.h"
#include "codegen/hls/pragma.h"
#include "sim/engine/ir.h"

enum { MOST_DIMENSIONS = 8 };

/* Starts the name of a local array that is only registers. */
#define REGISTERS_NAME "registers"

/* How one dimension is cut: index i is in part i / run % parts. A reshape's parts lie side by side in one word. */
struct cut {
    int run, parts;
    bool is_reshape;
};

/* Accesses in a cycle, for each bank. */
struct ports {
    int reads, writes, total;
};

/* An array that a pragma names. */
struct kernel_array {
    int id;
    const char *name;
    struct location where;
    LLVMValueRef variable; /* a global or an alloca; only while its source is being prepared */
    LLVMTypeRef type;
    int rank, extents[MOST_DIMENSIONS];
    struct cut cuts[MOST_DIMENSIONS];
    uint32_t element_bytes;
    int64_t element_count;
    bool is_aggregated, is_registers, is_local;
    struct ports ports;
    enum ram ram;     /* RAM_COUNT unless it is bound to one */
    int fifo_depth;   /* 0 unless it is a FIFO */
    int buffer_count; /* of a ping-pong buffer; 0 for the default */
};

enum hazard { READ_AFTER_WRITE, WRITE_AFTER_READ, WRITE_AFTER_WRITE, HAZARD_COUNT };

/* A `dependence` pragma: these hazards do not arise within `distance` trips, or within a trip. */
struct claim {
    int id;
    struct location where;
    bool hazards[HAZARD_COUNT];
    bool is_within_trip;
    int64_t distance;
    const struct kernel_array *array;        /* NULL if it names a pointer, which is followed as the kernel runs */
    const struct kernel_array *likely_array; /* for such a pointer, what one call passes */
};

struct pipeline {
    int id;
    struct location where;
    int interval;     /* the least that its pragma allows */
    bool is_promised; /* the pragma names it, so the ports must allow it */
    const struct claim **claims;
    int claim_count;
};

/* A variable that an earlier process hands over whole: the later one starts when that has finished. */
struct handover {
    const struct process *from;
    int buffer_count;
};

/* A call in a dataflow function. */
struct process {
    int id;
    const char *name;
    struct handover *handovers;
    int handover_count;
};

/* A function whose calls the board must know of. */
struct scope {
    int id;
    const char *name;
    bool is_dataflow, is_top;
    bool repeats; /* it is a dataflow loop around one call, whose successive trips overlap */
};

struct call_out {
    const char *name;
    struct location where;
};

/* Start with `{.arena = arena, .diag = diag}`. Each record's id is its index. */
struct hls_kernel {
    struct arena *arena;
    struct diag *diag;
    struct hls_pragma *pragmas;
    struct kernel_array **arrays;
    struct claim **claims;
    struct pipeline **pipelines;
    struct process **processes;
    struct scope **scopes;
    int pragma_count, array_count, claim_count, pipeline_count, process_count, scope_count;
    struct timetable *timetable; /* NULL if the run is not timed */
    const char *top;             /* as the linker sees it */
    struct hls_pragma *masters;  /* the top function's m_axi ports */
    int master_count;
    const char **defined;
    struct call_out *calls_out; /* of their own source */
    int defined_count, call_out_count;
};

/* The services that a prepared module calls. Each takes an id, and the last two a pointer as well. */
#define MARK_ENTER   "__hls_enter"   /* a scope */
#define MARK_LEAVE   "__hls_leave"   /* a scope */
#define MARK_PROCESS "__hls_process" /* starts, and the one before it in its function has ended */
#define MARK_TRIP    "__hls_trip"    /* of a pipeline starts */
#define MARK_DRAIN   "__hls_drain"   /* the pipeline has ended, if it was running */
#define MARK_ARRAY   "__hls_array"   /* is at this address until its scope is left or, if it is static, for good */
#define MARK_CLAIM   "__hls_claim"   /* is about what this points to */

/* ---- marks.c ---- */

/* The call that stands for a pragma; see device/hls_markers.h. */
struct rewrite kernel_note_pragma(struct hls_kernel *kernel, struct arena *arena, const char *text);
/* The pragma that an instruction stands for, or NULL. */
const struct hls_pragma *pragma_at(const struct hls_kernel *kernel, LLVMValueRef instruction);
bool pragma_is(const struct hls_pragma *pragma, const char *name);
/* The name of the function that an instruction calls directly, or "". */
const char *callee_name(LLVMValueRef instruction);
/* Whether it calls a function of the kernel's own. */
bool is_real_call(LLVMValueRef instruction);
/* What a pointer was made from by casts and offsets. */
LLVMValueRef base_of(LLVMValueRef pointer);
/* Puts a call of a service before an instruction. `pointer` may be NULL. */
void add_mark(LLVMValueRef before, const char *service, int id, LLVMValueRef pointer);
/* The id of a call of this service, or -1 for any other instruction. */
int mark_id(LLVMValueRef instruction, const char *service);
LLVMValueRef first_after_phis(LLVMBasicBlockRef block);
struct location place_of(struct engine *engine, LLVMValueRef instruction);
/* A function's name without its C++ mangling. */
const char *plain_name(struct arena *arena, const char *name);

/* ---- directives.c ---- */

/* Refuses a pragma, or an option of one, that the tools do not have. */
bool directive_check(struct hls_kernel *kernel, const struct hls_pragma *pragma, struct location where);
/* An option that directive_check() has passed as a number. */
int directive_number(const struct hls_pragma *pragma, const char *key, int otherwise);
/* The record of a global or an alloca, which is made on first use. NULL unless it is an array. */
struct kernel_array *directive_array(struct hls_kernel *kernel, LLVMValueRef variable, const char *name,
                                     struct location where);
bool directive_apply(struct hls_kernel *kernel, struct kernel_array *array, const struct hls_pragma *pragma,
                     struct location where);
/* Works out an array's elements, once all its pragmas are applied. */
void directive_finish(struct kernel_array *array, LLVMTargetDataRef layout);
struct claim directive_claim(const struct hls_pragma *pragma, struct location where);

int64_t array_bank_count(const struct kernel_array *array);
int64_t array_word_elements(const struct kernel_array *array);
/* The bank that an element is in, and the first element of its word. */
void array_locate(const struct kernel_array *array, int64_t element, int64_t *bank, int64_t *word);

/* ---- constructs.c ---- */

/* Refuses what does not synthesise, in one unoptimised module; and then, once, calls that leave the kernel. */
bool constructs_check(struct hls_kernel *kernel, struct engine *engine, LLVMModuleRef module);
bool constructs_check_calls(const struct hls_kernel *kernel);

/* ---- prepare.c ---- */

/* Inlines as the tools do, records the pragmas, and puts calls of the services above in their place. */
bool kernel_prepare(struct hls_kernel *kernel, struct engine *engine, LLVMModuleRef module);

/* ---- unroll.c ---- */

/* Says that a loop is to be unrolled in full, or not at all, by unrolled_copy(). */
void loop_set_unrolling(const struct loop *loop, bool in_full);
bool loop_is_to_unroll(const struct loop *loop);
/* A copy of a prepared module as it would be built, which the caller disposes of. NULL if a loop will not unroll. */
LLVMModuleRef unrolled_copy(struct engine *engine, LLVMModuleRef module);

#endif
