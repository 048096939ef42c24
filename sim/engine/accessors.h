/* The pieces that lowered code is made of. Cores, sites and device pointers are all i64 values there. */
#ifndef SIM_ENGINE_ACCESSORS_H
#define SIM_ENGINE_ACCESSORS_H

#include "sim/engine/ir.h"

struct emitter {
    struct engine *engine;
    LLVMModuleRef module;
    LLVMBuilderRef builder;
    LLVMTypeRef i32, i64;
    LLVMValueRef core, pages;                   /* of the function that is being built */
    struct map loads, stores;                   /* from a type to its inline accessor */
    LLVMValueRef runs[2][MOST_VALUE_BYTES + 1]; /* likewise, for reading and for writing, by size */
    LLVMValueRef tick;
};

LLVMValueRef emit_number(const struct emitter *emitter, uint64_t value);
LLVMValueRef emit_host_address(const struct emitter *emitter, const void *address);
/* Any integer, float or pointer of at most 64 bits as an i64, and back. */
LLVMValueRef emit_to_word(const struct emitter *emitter, LLVMValueRef value);
LLVMValueRef emit_from_word(const struct emitter *emitter, LLVMValueRef word, LLVMTypeRef type);

/* Calls a host function of the core and more words, which end with NULL; its result, if it has one, is a word. */
LLVMValueRef emit_host_call(const struct emitter *emitter, void (*function)(void), LLVMValueRef *words);
#define EMIT_CALL(emitter, function, ...)                                                                              \
    emit_host_call(emitter, (void (*)(void))(function), (LLVMValueRef[]){__VA_ARGS__, NULL})
/* Unchecked, at a host address that is a word or a pointer to bytes. */
LLVMValueRef emit_host_load(const struct emitter *emitter, LLVMTypeRef type, LLVMValueRef base, uint64_t offset);
void emit_host_store(const struct emitter *emitter, LLVMValueRef value, LLVMValueRef base, uint64_t offset);
/* Stores into the struct core. */
void emit_core_store(const struct emitter *emitter, size_t offset, LLVMValueRef value);

/* Sets `core` and `pages`. */
void emit_prologue(struct emitter *emitter);
/* Checked accesses. With `is_hot`, one that needs no more than the page table is checked inline. */
LLVMValueRef emit_load(struct emitter *emitter, LLVMTypeRef type, LLVMValueRef pointer, const struct site *site,
                       bool is_hot);
void emit_store(struct emitter *emitter, LLVMValueRef value, LLVMValueRef pointer, const struct site *site,
                bool is_hot);
/* Checks all of a site's bytes, through its aperture from `base`, and yields a host pointer to them. */
LLVMValueRef emit_run(struct emitter *emitter, LLVMValueRef pointer, const struct site *site, LLVMValueRef base);
/* Adds one to a counter of the host's. */
void emit_count(const struct emitter *emitter, int64_t *counter);
/* Advances the core's clock. With a `site`, it also gives way there if its turn is over. */
void emit_steps(struct emitter *emitter, uint64_t steps, const struct site *site);

#endif
