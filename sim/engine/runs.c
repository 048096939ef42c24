/* Loads, or stores, that between them cover a range of bytes, with nothing in between that could change its state. One
 * check of the range finds what a check of each would. A run may have one member. */
#include "sim/engine/ir.h"

#include "support/hash.h"

#include <stdlib.h>

enum { NO_APERTURE = -1 };

struct candidate {
    LLVMValueRef instruction, base;
    uint64_t family; /* a hash of all that two members of a run have in common */
    int64_t offset, bytes;
};

struct finder {
    struct arena *arena;
    struct engine *engine;
    LLVMTargetDataRef layout;
    LLVMBuilderRef builder;
    struct map members, apertures; /* the second from a base to its aperture's number, plus one */
    struct candidate *candidates;
    int count;
};

static bool has_opcode(LLVMValueRef value, LLVMOpcode opcode)
{
    return LLVMIsAInstruction(value) ? LLVMGetInstructionOpcode(value) == opcode
                                     : LLVMIsAConstantExpr(value) && LLVMGetConstOpcode(value) == opcode;
}

static void add_offsets(const struct finder *finder, LLVMValueRef gep, struct candidate *candidate)
{
    LLVMTypeRef type = LLVMGetGEPSourceElementType(gep);

    for (int i = 1; i < LLVMGetNumOperands(gep); i++) {
        LLVMValueRef index = LLVMGetOperand(gep, (unsigned)i);

        if (i > 1 && LLVMGetTypeKind(type) == LLVMStructTypeKind) {
            const unsigned field = (unsigned)LLVMConstIntGetZExtValue(index);

            candidate->offset += (int64_t)LLVMOffsetOfElement(finder->layout, type, field);
            type = LLVMStructGetTypeAtIndex(type, field);
            continue;
        }
        type = i > 1 ? LLVMGetElementType(type) : type;
        const int64_t stride = (int64_t)LLVMABISizeOfType(finder->layout, type);

        if (LLVMIsAConstantInt(index))
            candidate->offset += LLVMConstIntGetSExtValue(index) * stride;
        else
            candidate->family = hash_number(hash_number(candidate->family, (intptr_t)index), stride);
    }
}

/* Only a pointer that is the same throughout a call can have one. */
static int aperture_of(struct finder *finder, LLVMValueRef base)
{
    if (!map_get(&finder->apertures, base) && finder->engine->aperture_count < MOST_APERTURES &&
        (LLVMIsAArgument(base) || LLVMIsAAllocaInst(base) || LLVMIsAGlobalVariable(base)))
        map_put(&finder->apertures, base, (void *)(intptr_t)++finder->engine->aperture_count);
    return (int)(intptr_t)map_get(&finder->apertures, base) - 1;
}

static void add_candidate(struct finder *finder, LLVMValueRef instruction)
{
    const bool stores = LLVMIsAStoreInst(instruction);
    LLVMValueRef value = stores ? LLVMGetOperand(instruction, 0) : instruction;
    LLVMValueRef pointer = LLVMGetOperand(instruction, stores);
    struct candidate candidate = {instruction,
                                  .bytes = (int64_t)LLVMStoreSizeOfType(finder->layout, LLVMTypeOf(value))};

    if (is_pointer(value) || LLVMGetVolatile(instruction) || LLVMGetAlignment(instruction) < candidate.bytes ||
        LLVMGetOrdering(instruction) != LLVMAtomicOrderingNotAtomic || candidate.bytes > (int64_t)sizeof(uint64_t))
        return;
    candidate.family = hash_number((uint64_t)candidate.bytes << 1 | (!stores && is_only_moved(instruction)), 0);
    for (; has_opcode(pointer, LLVMBitCast) || has_opcode(pointer, LLVMGetElementPtr);
         pointer = LLVMGetOperand(pointer, 0))
        if (has_opcode(pointer, LLVMGetElementPtr))
            add_offsets(finder, pointer, &candidate);
    candidate.family = hash_number(candidate.family, (intptr_t)pointer);
    candidate.base = pointer;
    if (aperture_of(finder, pointer) != NO_APERTURE)
        *ARENA_APPEND(finder->arena, finder->candidates, finder->count) = candidate;
}

static int compare_candidates(const void *a, const void *b)
{
    const struct candidate *left = a, *right = b;

    if (left->family != right->family)
        return left->family < right->family ? -1 : 1;
    return (left->offset > right->offset) - (left->offset < right->offset);
}

static void add_run(struct finder *finder, const struct candidate *first, const struct candidate *end)
{
    struct access_run *run = ARENA_NEW(finder->arena, struct access_run, 1);

    *run = (struct access_run){.bytes = (uint32_t)((end - first) * first->bytes), aperture_of(finder, first->base)};
    LLVMPositionBuilderBefore(finder->builder, first->instruction);
    run->base = LLVMBuildFreeze(finder->builder, first->base, "");
    for (const struct candidate *each = first; each < end; each++) {
        struct run_member *member = ARENA_NEW(finder->arena, struct run_member, 1);

        *member = (struct run_member){run, (uint32_t)(each->offset - first->offset)};
        map_put(&finder->members, each->instruction, member);
    }
}

static void close_runs(struct finder *finder)
{
    const struct candidate *end = finder->candidates + finder->count;

    if (finder->count > 1)
        qsort(finder->candidates, (size_t)finder->count, sizeof *finder->candidates, compare_candidates);
    for (const struct candidate *first = finder->candidates, *next; first < end; first = next) {
        next = first + 1;
        while (next < end && next->family == first->family && next->offset == next[-1].offset + first->bytes &&
               next->offset + first->bytes - first->offset <= MOST_VALUE_BYTES)
            next++;
        add_run(finder, first, next);
    }
    finder->candidates = NULL;
    finder->count = 0;
}

/* LLVM's own functions on numbers, such as a minimum, touch no memory. */
static bool may_touch_memory(LLVMValueRef call)
{
    LLVMValueRef callee = LLVMGetCalledValue(call);

    return !LLVMIsAFunction(callee) || !LLVMGetIntrinsicID(callee) || !LLVMTypeIsSized(LLVMTypeOf(call));
}

struct map find_runs(struct arena *arena, struct engine *engine, LLVMValueRef function)
{
    struct finder finder = {
        arena, engine, engine->layout, LLVMCreateBuilderInContext(engine->context), {.arena = arena}, {.arena = arena}};

    for (EACH_BLOCK(block, function)) {
        LLVMOpcode latest = LLVMLoad;

        for (EACH_INSTRUCTION(instruction, block)) {
            const LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
            const bool is_access = opcode == LLVMLoad || opcode == LLVMStore;

            if (is_access ? opcode != latest : opcode == LLVMCall && may_touch_memory(instruction))
                close_runs(&finder);
            if (is_access) {
                add_candidate(&finder, instruction);
                latest = opcode;
            }
        }
        close_runs(&finder);
    }
    LLVMDisposeBuilder(finder.builder);
    return finder.members;
}
