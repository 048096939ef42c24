/* The engine's work on LLVM IR: from sources to a module for the device, and from that to code for the host. */
#ifndef SIM_ENGINE_IR_H
#define SIM_ENGINE_IR_H

#include "sim/engine/state.h"

#include <llvm-c/Core.h>
#include <llvm-c/TargetMachine.h>
#include <llvm/Config/llvm-config.h>

#define EACH_FUNCTION(each, module)                                                                                    \
    LLVMValueRef each = LLVMGetFirstFunction(module);                                                                  \
    (each);                                                                                                            \
    (each) = LLVMGetNextFunction(each)
#define EACH_GLOBAL(each, module)                                                                                      \
    LLVMValueRef each = LLVMGetFirstGlobal(module);                                                                    \
    (each);                                                                                                            \
    (each) = LLVMGetNextGlobal(each)
#define EACH_BLOCK(each, function)                                                                                     \
    LLVMBasicBlockRef each = LLVMGetFirstBasicBlock(function);                                                         \
    (each);                                                                                                            \
    (each) = LLVMGetNextBasicBlock(each)
#define EACH_INSTRUCTION(each, block)                                                                                  \
    LLVMValueRef each = LLVMGetFirstInstruction(block);                                                                \
    (each);                                                                                                            \
    (each) = LLVMGetNextInstruction(each)

/* Ends the name of a static variable, before the number of its source. */
#define STATIC_MARK "#"

static inline bool is_pointer(LLVMValueRef value)
{
    return LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMPointerTypeKind;
}

/* ---- attributes.c ---- */

const char *value_name(LLVMValueRef value);
/* Whether a function stands for one instruction of the chip (device/intrinsic.h). */
bool is_instruction(LLVMValueRef function);
/* Attributes of a function itself. */
bool has_attribute(LLVMValueRef function, const char *name);
void add_attribute(LLVMValueRef function, const char *name);
/* The type that a parameter points to a copy of, or NULL if it is not passed so. */
LLVMTypeRef by_value_type(LLVMValueRef function, unsigned parameter);
/* Of a function or a call, and of its parameters and result. */
void remove_attributes(struct arena *arena, LLVMValueRef value);
/* Equal for a function and a call if they agree on what is passed and returned. */
uint64_t signature_of(LLVMValueRef value);

/* ---- translate.c ---- */

/* Writes the stand-in headers into a new folder, which is to be the engine's `scratch`. */
const char *unpack_stand_ins(struct engine *engine);
/* A module for each source, in the engine's context, or NULL. */
LLVMModuleRef *translate_sources(struct engine *engine, const char *folder, const struct engine_source *sources,
                                 int count);

/* ---- optimise.c ---- */

bool optimise_source(struct engine *engine, LLVMModuleRef module, const struct engine_source *source, int index);
/* `machine` may be NULL. */
bool run_passes(struct engine *engine, LLVMModuleRef module, const char *passes, LLVMTargetMachineRef machine);
/* Reports and consumes `error`, if there is one. */
bool succeeded(struct engine *engine, LLVMErrorRef error);

/* ---- constants.c ---- */

/* What a GEP instruction or constant adds to its pointer, as an i64. */
LLVMValueRef build_gep_offset(struct engine *engine, LLVMBuilderRef builder, LLVMValueRef gep);
/* A scalar constant with the device's addresses in place of names; a pointer becomes an i64. */
LLVMValueRef resolve_constant(struct engine *engine, LLVMBuilderRef builder, LLVMValueRef constant);

/* ---- loops.c ---- */

struct loop {
    LLVMBasicBlockRef *blocks; /* the header first; those of inner loops too */
    int block_count;
    struct loop *parent;
};

struct block_facts {
    struct loop *loop; /* the innermost that holds it, or NULL */
    bool closes_loop;  /* every cycle has such a block */
    bool is_innermost; /* in a loop that holds no other */
    /* For a board's `price` to set: what a run of the block costs, and where to count its runs, if anywhere. */
    int64_t steps, *runs;
};

/* From each block of the function to its struct block_facts. */
struct map find_loops(struct arena *arena, LLVMValueRef function);

/* ---- runs.c ---- */

struct access_run {
    uint32_t bytes;
    int aperture;
    LLVMValueRef base; /* an unused instruction, whose operand stays the aperture's pointer as that is lowered */
    LLVMValueRef data; /* for lowering to set: where the bytes are on the host, once they have been checked */
};

struct run_member {
    struct access_run *run;
    uint32_t offset;
};

/* From each load or store that can go through an aperture, to its struct run_member. */
struct map find_runs(struct arena *arena, struct engine *engine, LLVMValueRef function);

/* ---- lower.c ---- */

/* Whether all that is done with a load's value is to store it. */
bool is_only_moved(LLVMValueRef load);
/* Rewrites a copy of the engine's module so that it runs on the host and touches only the board's memories. A board's
 * `prepare` may give a function the attribute `hot`, if it reaches no device register and repays a longer build: its
 * accesses are then checked in runs, through apertures, and its steps are counted only roughly. */
bool lower_module(struct engine *engine, LLVMModuleRef module);

/* ---- jit.c ---- */

/* Lowers and compiles the engine's module, and gives each function its code. */
bool generate_code(struct engine *engine);

#endif
