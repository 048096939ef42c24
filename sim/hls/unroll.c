/* The kernel with its loops unrolled as the pragmas say. */
#include "sim/hls/kernel.h"

#include "support/integers.h"

#include <llvm-c/DebugInfo.h>
#include <llvm-c/Support.h>
#include <stdlib.h>
#include <string.h>

#define LOOP_HINTS "llvm.loop"
#define IN_FULL    "llvm.loop.unroll.full"

enum { SMALL_NEST = 6000 }; /* instructions, before they are simplified */

static unsigned hints_kind(LLVMContextRef context)
{
    return LLVMGetMDKindIDInContext(context, LOOP_HINTS, strlen(LOOP_HINTS));
}

void loop_set_unrolling(const struct loop *loop, bool in_full)
{
    LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(LLVMGetFirstInstruction(loop->blocks[0])));
    const char *words = in_full ? IN_FULL : "llvm.loop.unroll.disable";
    LLVMMetadataRef word = LLVMMDStringInContext2(context, words, strlen(words));
    /* A loop's hints must start with themselves. */
    LLVMMetadataRef parts[] = {LLVMTemporaryMDNode(context, NULL, 0), LLVMMDNodeInContext2(context, &word, 1)};
    LLVMMetadataRef hints = LLVMMDNodeInContext2(context, parts, 2);

    LLVMMetadataReplaceAllUsesWith(parts[0], hints);
    for (int i = 0; i < loop->block_count; i++) {
        LLVMValueRef branch = LLVMGetBasicBlockTerminator(loop->blocks[i]);

        for (unsigned k = 0; k < LLVMGetNumSuccessors(branch); k++)
            if (LLVMGetSuccessor(branch, k) == loop->blocks[0])
                LLVMSetMetadata(branch, hints_kind(context), LLVMMetadataAsValue(context, hints));
    }
}

static bool is_still_to_unroll(LLVMValueRef branch)
{
    LLVMValueRef hints = LLVMGetMetadata(branch, hints_kind(LLVMGetTypeContext(LLVMTypeOf(branch))));
    unsigned length;

    if (!hints || LLVMGetNumOperands(hints) != 2 || LLVMGetNumOperands(LLVMGetOperand(hints, 1)) != 1)
        return false;
    const char *words = LLVMGetMDString(LLVMGetOperand(LLVMGetOperand(hints, 1), 0), &length);

    return words && strncmp(words, IN_FULL, length) == 0;
}

bool loop_is_to_unroll(const struct loop *loop)
{
    for (int i = 0; i < loop->block_count; i++) {
        LLVMValueRef branch = LLVMGetBasicBlockTerminator(loop->blocks[i]);

        for (unsigned k = 0; k < LLVMGetNumSuccessors(branch); k++)
            if (LLVMGetSuccessor(branch, k) == loop->blocks[0])
                return is_still_to_unroll(branch);
    }
    return false;
}

static bool check_unrolled(struct engine *engine, LLVMValueRef function)
{
    const struct map loops = find_loops(engine->arena, function);

    for (EACH_BLOCK(block, function)) {
        const struct block_facts *facts = map_get(&loops, block);
        LLVMValueRef branch = LLVMGetBasicBlockTerminator(block);

        if (facts->closes_loop && is_still_to_unroll(branch)) {
            diag_error(engine->diag, place_of(engine, branch),
                       "this loop cannot be unrolled: its bound is not a constant");
            diag_hint(engine->diag, "a pipelined loop unrolls every loop within it");
            return false;
        }
    }
    return true;
}

/* LLVM gives up on a large loop even when told to unroll it, and the C API has no other way to set that limit. */
static void lift_size_limit(void)
{
    static bool is_lifted;

    if (!is_lifted)
        LLVMParseCommandLineOptions(2, (const char *const[]){"tilec", "-pragma-unroll-threshold=4000000"}, NULL);
    is_lifted = true;
}

/* The constant that a loop's test compares with, which is its trips if it counts up from 0. */
static int64_t likely_trips(const struct loop *loop)
{
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(loop->blocks[0]);
    LLVMValueRef test = LLVMIsABranchInst(branch) && LLVMIsConditional(branch) ? LLVMGetCondition(branch) : NULL;

    return test && LLVMIsAICmpInst(test) && LLVMIsAConstantInt(LLVMGetOperand(test, 1))
               ? min_i64(llabs(LLVMConstIntGetSExtValue(LLVMGetOperand(test, 1))), SMALL_NEST)
               : SMALL_NEST;
}

/* Its instructions once it is unrolled, with the loops in it. */
static int64_t unrolled_size(const struct map *loops, const struct loop *nest)
{
    int64_t size = 0;

    for (int i = 0; i < nest->block_count; i++) {
        int64_t copies = 1;

        for (const struct loop *loop = ((const struct block_facts *)map_get(loops, nest->blocks[i]))->loop;
             loop && loop != nest->parent; loop = loop->parent)
            copies = min_i64(copies * likely_trips(loop), SMALL_NEST);
        for (EACH_INSTRUCTION(instruction, nest->blocks[i]))
            size += copies;
    }
    return size;
}

/* The host would take longer to compile every lane than it saves in running them. In a hot function small nests are
 * unrolled too, since that turns their arrays into the host's registers. */
static void limit_unrolling(struct arena *arena, LLVMValueRef function)
{
    const struct map loops = find_loops(arena, function);

    for (EACH_BLOCK(block, function)) {
        const struct block_facts *facts = map_get(&loops, block);

        if (facts->loop && facts->loop->blocks[0] == block && !facts->is_innermost &&
            (!has_attribute(function, "hot") || unrolled_size(&loops, facts->loop) > SMALL_NEST))
            loop_set_unrolling(facts->loop, false);
    }
}

LLVMModuleRef unrolled_copy(struct engine *engine, LLVMModuleRef module)
{
    LLVMModuleRef copy = LLVMCloneModule(module);

    for (EACH_FUNCTION(function, module))
        if (!LLVMIsDeclaration(function))
            limit_unrolling(engine->arena, function);
    lift_size_limit();
    bool is_sound =
        run_passes(engine, copy,
                   "function(simplifycfg,loop-unroll<O2;no-partial;no-runtime;no-peeling;no-upperbound>,instsimplify,"
                   "simplifycfg,sroa,early-cse,simplifycfg,loop-mssa(licm),adce)",
                   NULL);

    for (EACH_FUNCTION(function, copy))
        is_sound = is_sound && (LLVMIsDeclaration(function) || check_unrolled(engine, function));
    if (!is_sound)
        LLVMDisposeModule(copy);
    return is_sound ? copy : NULL;
}
