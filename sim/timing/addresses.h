/* What a compiler can know about the addresses in a loop or a run of blocks. */
#ifndef SIM_TIMING_ADDRESSES_H
#define SIM_TIMING_ADDRESSES_H

#include "sim/engine/ir.h"

enum { MOST_TERMS = 8, NO_DISTANCE = -1 };

struct scope {
    LLVMTargetDataRef layout;
    LLVMBasicBlockRef *blocks; /* each after those that lead to it, apart from a loop's back edge */
    int block_count;
    bool is_loop;              /* with one latch, the last block */
    struct map members, known; /* scope_of() sets these up */
};

struct scope scope_of(struct arena *arena, LLVMTargetDataRef layout, LLVMBasicBlockRef *blocks, int count,
                      bool is_loop);
bool scope_defines(const struct scope *scope, LLVMValueRef value);
/* For a phi of a loop's header, what it will be in the next trip; otherwise NULL. */
LLVMValueRef carried_value(const struct scope *scope, LLVMValueRef value);

/* The same in every trip, even if the IR computes or loads it anew. */
bool is_invariant(struct scope *scope, LLVMValueRef value);
/* Changes by the same amount in every trip, so that a register can step through it. Invariants are included. */
bool is_affine(struct scope *scope, LLVMValueRef value);

/* constant + the sum of scale * value. */
struct linear_form {
    struct term {
        LLVMValueRef value;
        int64_t scale;
    } terms[MOST_TERMS];
    int term_count;
    int64_t constant;
};

/* Takes apart the arithmetic within the scope. */
struct linear_form linear_form_of(const struct scope *scope, LLVMValueRef value);
bool differ_by_constant(const struct linear_form *a, const struct linear_form *b);

/* Of a load or a store. */
LLVMValueRef accessed_pointer(LLVMValueRef access);
int64_t accessed_bytes(const struct scope *scope, LLVMValueRef access);
/* The fewest trips, from `least`, after which `second` may touch what `first` did; or NO_DISTANCE. `restrict` and C's
 * rules on types are believed. */
int dependence_distance(struct scope *scope, LLVMValueRef first, LLVMValueRef second, int least);

/* Clang forgets `restrict` on local variables. Given one that is annotated instead, this marks the pointer that it
 * starts with, in a module that is not yet optimised. */
void mark_restricted_pointers(LLVMModuleRef module);

#endif
