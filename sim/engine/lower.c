/* From the device's IR to the host's, in place. Pointers stay pointers in type, but hold a device_pointer; nothing
 * dereferences them but the checked accesses. */
#include "sim/engine/accessors.h"

#include "support/integers.h"
#include "support/text.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

struct lowering {
    struct emitter emitter;
    struct engine *engine;
    LLVMBuilderRef builder;
    struct arena scratch;
    LLVMValueRef function;
    const struct function *record; /* NULL in one of the chip's instructions */
    bool is_schedule;
    bool is_hot; /* the current block */
    struct map runs;
    uint64_t unpaid_steps;
};

static bool refuse(const struct lowering *lowering, LLVMValueRef instruction, const char *what)
{
    return DIAG_FAIL(lowering->engine->diag, site_location(lowering->engine, LLVMInstructionGetDebugLoc(instruction)),
                     "the virtual board cannot run %s, in %s", what, value_name(lowering->function));
}

static struct site *new_site(const struct lowering *lowering, LLVMValueRef instruction)
{
    struct site *site = ARENA_NEW(lowering->engine->arena, struct site, 1);

    site->location = LLVMInstructionGetDebugLoc(instruction);
    site->alignment = 1;
    return site;
}

/* Records where the core is, for what the following call may report. */
static void note_site(const struct lowering *lowering, LLVMValueRef instruction)
{
    if (LLVMInstructionGetDebugLoc(instruction))
        emit_core_store(&lowering->emitter, offsetof(struct core, site),
                        emit_host_address(&lowering->emitter, new_site(lowering, instruction)));
}

static LLVMValueRef word_operand(const struct lowering *lowering, LLVMValueRef instruction, unsigned index)
{
    return emit_to_word(&lowering->emitter, LLVMGetOperand(instruction, index));
}

static LLVMValueRef address_operand(const struct lowering *lowering, LLVMValueRef instruction, unsigned index)
{
    return LLVMBuildTrunc(lowering->builder, word_operand(lowering, instruction, index), lowering->emitter.i32, "");
}

/* `value` is NULL for an instruction whose result is not used. */
static bool replace(LLVMValueRef instruction, LLVMValueRef value)
{
    if (value)
        LLVMReplaceAllUsesWith(instruction, value);
    LLVMInstructionEraseFromParent(instruction);
    return true;
}

static bool replace_with_word(const struct lowering *lowering, LLVMValueRef instruction, LLVMValueRef word)
{
    return replace(instruction, LLVMGetFirstUse(instruction)
                                    ? emit_from_word(&lowering->emitter, word, LLVMTypeOf(instruction))
                                    : NULL);
}

bool is_only_moved(LLVMValueRef load)
{
    for (LLVMUseRef use = LLVMGetFirstUse(load); use; use = LLVMGetNextUse(use))
        if (!LLVMIsAStoreInst(LLVMGetUser(use)) || LLVMGetOperand(LLVMGetUser(use), 1) == load)
            return false;
    return true;
}

static LLVMValueRef tie(const struct lowering *lowering, LLVMValueRef word)
{
    return lowering->is_schedule ? word : EMIT_CALL(&lowering->emitter, tie_to_buffer, word);
}

/* The first of a run's members checks all of it. */
static bool lower_member(struct lowering *lowering, LLVMValueRef instruction, LLVMValueRef pointer, struct site *site)
{
    struct emitter *emitter = &lowering->emitter;
    const struct run_member *member = map_get(&lowering->runs, instruction);
    struct access_run *run = member->run;

    map_put(&lowering->runs, instruction, NULL); /* its address may become another instruction's */
    site->bytes = run->bytes;
    site->aperture = run->aperture;
    site->writes = LLVMIsAStoreInst(instruction);
    if (!run->data)
        run->data =
            emit_run(emitter, LLVMBuildSub(lowering->builder, pointer, emit_number(emitter, member->offset), ""), site,
                     word_operand(lowering, run->base, 0));
    if (!site->writes)
        return replace(instruction, emit_host_load(emitter, LLVMTypeOf(instruction), run->data, member->offset));
    emit_host_store(emitter, LLVMGetOperand(instruction, 0), run->data, member->offset);
    return replace(instruction, NULL);
}

static bool lower_access(struct lowering *lowering, LLVMValueRef instruction)
{
    struct emitter *emitter = &lowering->emitter;
    const bool stores = LLVMIsAStoreInst(instruction);
    LLVMValueRef value = stores ? LLVMGetOperand(instruction, 0) : instruction;
    LLVMValueRef pointer = word_operand(lowering, instruction, stores);
    LLVMTypeRef type = is_pointer(value) ? LLVMIntPtrTypeInContext(lowering->engine->context, lowering->engine->layout)
                                         : LLVMTypeOf(value);
    struct site *site = new_site(lowering, instruction);

    site->bytes = (uint32_t)LLVMStoreSizeOfType(lowering->engine->layout, type);
    site->alignment = (uint32_t)min_i64(LLVMGetAlignment(instruction), site->bytes & -site->bytes);
    site->is_volatile = LLVMGetVolatile(instruction);
    site->is_only_moved = !stores && is_only_moved(instruction);
    if (LLVMGetOrdering(instruction) != LLVMAtomicOrderingNotAtomic)
        return refuse(lowering, instruction, "an atomic access");
    if (site->bytes > MOST_VALUE_BYTES || LLVMGetTypeKind(type) == LLVMStructTypeKind)
        return refuse(lowering, instruction, "an access to a value of this type");
    if (map_get(&lowering->runs, instruction))
        return lower_member(lowering, instruction, pointer, site);
    if (stores) {
        if (is_pointer(value) && !lowering->engine->board->wide_pointers)
            EMIT_CALL(emitter, remember_pointer, pointer, emit_to_word(emitter, value));
        if (is_pointer(value))
            value = emit_from_word(emitter, emit_to_word(emitter, value), type);
        emit_store(emitter, value, pointer, site, lowering->is_hot);
        return replace(instruction, NULL);
    }
    value = emit_load(emitter, type, pointer, site, lowering->is_hot);
    if (!is_pointer(instruction))
        return replace(instruction, value);
    value = emit_to_word(emitter, value);
    return replace_with_word(lowering, instruction,
                             lowering->is_schedule ? value : EMIT_CALL(emitter, recall_pointer, pointer, value));
}

static LLVMValueRef new_local(const struct lowering *lowering, uint64_t bytes, unsigned alignment)
{
    const struct emitter *emitter = &lowering->emitter;

    return EMIT_CALL(emitter, frame_local, emit_number(emitter, bytes), emit_number(emitter, alignment));
}

static bool lower_alloca(struct lowering *lowering, LLVMValueRef instruction)
{
    LLVMValueRef count = LLVMGetOperand(instruction, 0);
    const uint64_t bytes = LLVMABISizeOfType(lowering->engine->layout, LLVMGetAllocatedType(instruction));

    if (!LLVMIsAConstantInt(count) || !lowering->record)
        return refuse(lowering, instruction, "an array whose size is not constant");
    return replace_with_word(
        lowering, instruction,
        new_local(lowering, bytes * LLVMConstIntGetZExtValue(count), LLVMGetAlignment(instruction)));
}

/* The host would trap. */
static bool guard_division(struct lowering *lowering, LLVMValueRef instruction, bool is_signed)
{
    LLVMBuilderRef builder = lowering->builder;
    LLVMValueRef dividend = LLVMGetOperand(instruction, 0), divisor = LLVMGetOperand(instruction, 1);
    LLVMTypeRef type = LLVMTypeOf(instruction);

    if (LLVMGetTypeKind(type) != LLVMIntegerTypeKind)
        return refuse(lowering, instruction, "a division of integer vectors");
    if (LLVMIsAConstantInt(divisor) && !LLVMIsNull(divisor) && divisor != LLVMConstAllOnes(type))
        return true;
    LLVMValueRef is_undefined = LLVMBuildIsNull(builder, divisor, "");

    if (is_signed) {
        LLVMValueRef lowest =
            LLVMBuildShl(builder, LLVMConstAllOnes(type), LLVMConstInt(type, LLVMGetIntTypeWidth(type) - 1, false), "");
        LLVMValueRef overflows =
            LLVMBuildAnd(builder, LLVMBuildICmp(builder, LLVMIntEQ, dividend, lowest, ""),
                         LLVMBuildICmp(builder, LLVMIntEQ, divisor, LLVMConstAllOnes(type), ""), "");

        is_undefined = LLVMBuildOr(builder, is_undefined, overflows, "");
    }
    note_site(lowering, instruction);
    EMIT_CALL(&lowering->emitter, check_division, emit_to_word(&lowering->emitter, is_undefined));
    return true;
}

static bool saturate_conversion(struct lowering *lowering, LLVMValueRef instruction, const char *name)
{
    LLVMValueRef operand = LLVMGetOperand(instruction, 0);
    LLVMTypeRef types[] = {LLVMTypeOf(instruction), LLVMTypeOf(operand)};
    LLVMValueRef function = LLVMGetIntrinsicDeclaration(
        lowering->emitter.module, LLVMLookupIntrinsicID(name, strlen(name)), types, COUNT_OF(types));

    return replace(instruction,
                   LLVMBuildCall2(lowering->builder, LLVMGlobalGetValueType(function), function, &operand, 1, ""));
}

static bool lower_undefined(struct lowering *lowering, LLVMValueRef instruction)
{
    note_site(lowering, instruction);
    EMIT_CALL(&lowering->emitter, reach_undefined, NULL);
    return true;
}

static bool lower_llvm_intrinsic(struct lowering *lowering, LLVMValueRef call, const char *name)
{
    static const char *const hints[] = {"llvm.lifetime.", "llvm.dbg.", "llvm.assume", "llvm.experimental.noalias.",
                                        "llvm.prefetch"};
    const bool fills = starts_with(name, "llvm.memset");

    for (size_t i = 0; i < COUNT_OF(hints); i++)
        if (starts_with(name, hints[i]))
            return replace(call, NULL);
    if (starts_with(name, "llvm.launder."))
        return replace(call, LLVMGetOperand(call, 0));
    if (starts_with(name, "llvm.invariant."))
        return replace(call, LLVMGetFirstUse(call) ? LLVMGetUndef(LLVMTypeOf(call)) : NULL);
    if (ends_with(name, "trap"))
        return lower_undefined(lowering, call);
    if (fills || starts_with(name, "llvm.memcpy") || starts_with(name, "llvm.memmove")) {
        note_site(lowering, call);
        EMIT_CALL(&lowering->emitter, fills ? checked_fill : checked_move, word_operand(lowering, call, 0),
                  word_operand(lowering, call, 1), word_operand(lowering, call, 2));
        return replace(call, NULL);
    }
    bool uses_memory = is_pointer(call) || starts_with(name, "llvm.wasm.");

    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++)
        uses_memory |= is_pointer(LLVMGetOperand(call, i));
    return !uses_memory || refuse(lowering, call, name);
}

static bool fits_word(const struct lowering *lowering, LLVMValueRef value)
{
    LLVMTypeRef type = LLVMTypeOf(value);

    return !LLVMTypeIsSized(type) || LLVMSizeOfTypeInBits(lowering->engine->layout, type) <= 64;
}

static bool lower_service(struct lowering *lowering, LLVMValueRef call, const char *name)
{
    const struct emitter *emitter = &lowering->emitter;
    const struct service *service = lowering->engine->board->services;
    const unsigned count = LLVMGetNumArgOperands(call);

    while (service && service->name && strcmp(service->name, name) != 0)
        service++;
    if (!service || !service->name)
        return DIAG_FAIL(lowering->engine->diag, site_location(lowering->engine, LLVMInstructionGetDebugLoc(call)),
                         "nothing defines the function %s, and the virtual board does not have it", name);
    for (unsigned i = 0; i < count; i++) {
        if (i == MOST_SERVICE_ARGUMENTS || !fits_word(lowering, LLVMGetOperand(call, i)))
            return refuse(lowering, call, "a call with these arguments");
        emit_core_store(emitter, offsetof(struct core, arguments) + i * sizeof(union value),
                        word_operand(lowering, call, i));
    }
    note_site(lowering, call);
    return replace_with_word(
        lowering, call,
        EMIT_CALL(emitter, call_service, emit_host_address(emitter, service), emit_number(emitter, count)));
}

/* What a call names, through aliases and the casts of older LLVMs. */
static LLVMValueRef callee_of(LLVMValueRef call)
{
    LLVMValueRef callee = LLVMGetCalledValue(call);

    while (LLVMIsAGlobalAlias(callee) || (LLVMIsAConstantExpr(callee) && LLVMGetConstOpcode(callee) == LLVMBitCast))
        callee = LLVMGetOperand(callee, 0);
    return callee;
}

static bool may_be_skipped(const struct lowering *lowering, LLVMValueRef call)
{
    return lowering->engine->board->skips && lowering->is_schedule && !LLVMTypeIsSized(LLVMTypeOf(call)) &&
           LLVMGetNumArgOperands(call) == 2 && is_pointer(LLVMGetOperand(call, 0)) &&
           is_pointer(LLVMGetOperand(call, 1));
}

static bool lower_call(struct lowering *lowering, LLVMValueRef call)
{
    const struct emitter *emitter = &lowering->emitter;
    const unsigned callee_index = (unsigned)LLVMGetNumOperands(call) - 1;
    LLVMValueRef callee = callee_of(call);
    LLVMTypeRef callee_type = LLVMTypeOf(LLVMGetCalledValue(call));

    if (LLVMIsAInlineAsm(callee))
        return refuse(lowering, call, "assembly");
    if (LLVMIsAFunction(callee) && LLVMIsDeclaration(callee))
        return (LLVMGetIntrinsicID(callee) ? lower_llvm_intrinsic : lower_service)(lowering, call, value_name(callee));
    remove_attributes(&lowering->scratch, call);
    if (!LLVMIsAFunction(callee)) {
        note_site(lowering, call);
        LLVMValueRef code = EMIT_CALL(emitter, code_at, word_operand(lowering, call, callee_index),
                                      emit_number(emitter, signature_of(call)));

        LLVMSetOperand(call, callee_index, emit_from_word(emitter, code, callee_type));
        return true;
    }
    if (signature_of(callee) != signature_of(call))
        return refuse(lowering, call, "a call that does not match the function's definition");
    LLVMSetOperand(call, callee_index, LLVMConstBitCast(callee, callee_type));
    if (is_instruction(callee))
        return true;
    note_site(lowering, call);
    if (may_be_skipped(lowering, call)) {
        struct function_record *record = map_get(&lowering->engine->records, callee);
        LLVMValueRef code = EMIT_CALL(emitter, code_unless_skipped, emit_host_address(emitter, record),
                                      word_operand(lowering, call, 0), word_operand(lowering, call, 1));

        record->needs_address = true;
        LLVMSetOperand(call, callee_index, emit_from_word(emitter, code, callee_type));
    }
    return true;
}

static bool lower_instruction(struct lowering *lowering, LLVMValueRef instruction)
{
    LLVMBuilderRef builder = lowering->builder;
    const LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);

    switch (opcode) {
    case LLVMLoad:
    case LLVMStore:
        return lower_access(lowering, instruction);
    case LLVMAlloca:
        return lower_alloca(lowering, instruction);
    case LLVMCall:
        return lower_call(lowering, instruction);
    case LLVMGetElementPtr: {
        LLVMValueRef base = word_operand(lowering, instruction, 0);

        return replace_with_word(
            lowering, instruction,
            LLVMBuildAdd(builder, base, build_gep_offset(lowering->engine, builder, instruction), ""));
    }
    case LLVMPtrToInt:
        return replace(instruction, LLVMBuildIntCast2(builder, address_operand(lowering, instruction, 0),
                                                      LLVMTypeOf(instruction), false, ""));
    case LLVMICmp:
        return !is_pointer(LLVMGetOperand(instruction, 0)) ||
               replace(instruction, LLVMBuildICmp(builder, LLVMGetICmpPredicate(instruction),
                                                  address_operand(lowering, instruction, 0),
                                                  address_operand(lowering, instruction, 1), ""));
    case LLVMSDiv:
    case LLVMSRem:
    case LLVMUDiv:
    case LLVMURem:
        return guard_division(lowering, instruction, opcode == LLVMSDiv || opcode == LLVMSRem);
    case LLVMFPToSI:
        return saturate_conversion(lowering, instruction, "llvm.fptosi.sat");
    case LLVMFPToUI:
        return saturate_conversion(lowering, instruction, "llvm.fptoui.sat");
    case LLVMRet:
        if (lowering->record) {
            note_site(lowering, instruction);
            EMIT_CALL(&lowering->emitter, frame_leave, NULL);
        }
        return true;
    case LLVMUnreachable:
        return lower_undefined(lowering, instruction);
    case LLVMAtomicRMW:
    case LLVMAtomicCmpXchg:
        return refuse(lowering, instruction, "an atomic access");
    case LLVMVAArg:
    case LLVMIndirectBr:
    case LLVMCallBr:
        return refuse(lowering, instruction, "variable arguments or a computed goto");
    default:
        return true;
    }
}

static void resolve_operands(struct lowering *lowering, LLVMValueRef instruction)
{
    const bool is_direct_call = LLVMIsACallInst(instruction) && LLVMIsAFunction(callee_of(instruction));

    for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(instruction) - is_direct_call; i++) {
        LLVMValueRef operand = LLVMGetOperand(instruction, i);

        if (!LLVMIsAConstantExpr(operand) && !LLVMIsAGlobalValue(operand))
            continue;
        LLVMValueRef value = resolve_constant(lowering->engine, lowering->builder, operand);

        LLVMSetOperand(instruction, i, is_pointer(operand) ? LLVMConstIntToPtr(value, LLVMTypeOf(operand)) : value);
    }
}

/* Ties a pointer to its buffer, or makes the callee's own copy of a struct. */
static void receive_pointer(struct lowering *lowering, unsigned index)
{
    const struct emitter *emitter = &lowering->emitter;
    LLVMTargetDataRef layout = lowering->engine->layout;
    LLVMValueRef parameter = LLVMGetParam(lowering->function, index), given = emit_to_word(emitter, parameter), word;
    LLVMTypeRef copied = by_value_type(lowering->function, index);

    if (copied) {
        word = new_local(lowering, LLVMABISizeOfType(layout, copied), 2 * sizeof(uint64_t));
        EMIT_CALL(emitter, checked_move, word, given, emit_number(emitter, LLVMABISizeOfType(layout, copied)));
    } else {
        word = tie(lowering, given);
    }
    LLVMReplaceAllUsesWith(parameter, emit_from_word(emitter, word, LLVMTypeOf(parameter)));
    LLVMSetOperand(given, 0, parameter);
}

static void lower_entry(struct lowering *lowering)
{
    emit_prologue(&lowering->emitter);
    if (!lowering->record)
        return;
    EMIT_CALL(&lowering->emitter, frame_enter, emit_host_address(&lowering->emitter, lowering->record));
    for (unsigned i = 0; i < LLVMCountParams(lowering->function); i++)
        if (is_pointer(LLVMGetParam(lowering->function, i)))
            receive_pointer(lowering, i);
}

static void end_block(struct lowering *lowering, LLVMValueRef terminator, const struct block_facts *facts,
                      uint64_t steps)
{
    if (facts->runs)
        emit_count(&lowering->emitter, facts->runs);
    if (lowering->runs.count > 0) { /* a hot function pays for its blocks together */
        lowering->unpaid_steps += steps;
        steps = facts->closes_loop || LLVMIsAReturnInst(terminator) ? lowering->unpaid_steps : 0;
        lowering->unpaid_steps -= steps;
    }
    if (steps > 0 || facts->closes_loop)
        emit_steps(&lowering->emitter, steps, facts->closes_loop ? new_site(lowering, terminator) : NULL);
}

static bool lower_block(struct lowering *lowering, LLVMValueRef first, const struct block_facts *facts)
{
    uint64_t steps = 0;

    lowering->is_hot = facts->is_innermost && !lowering->is_schedule && !lowering->engine->board->is_brief;
    for (LLVMValueRef instruction = first, next; instruction; instruction = next) {
        next = LLVMGetNextInstruction(instruction);
        steps += !LLVMIsAPHINode(instruction) && !LLVMIsABitCastInst(instruction);
        LLVMPositionBuilderBefore(lowering->builder, instruction);
        if (!next && lowering->record)
            end_block(lowering, instruction, facts, lowering->engine->board->price ? (uint64_t)facts->steps : steps);
        if (!lower_instruction(lowering, instruction))
            return false;
    }
    return true;
}

static bool lower_function(struct lowering *lowering, LLVMValueRef function)
{
    const struct board *board = lowering->engine->board;
    const struct map loops = find_loops(&lowering->scratch, function);
    LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(function);

    lowering->runs = has_attribute(function, "hot") ? find_runs(&lowering->scratch, lowering->engine, function)
                                                    : (struct map){.arena = &lowering->scratch};
    LLVMValueRef first = LLVMGetFirstInstruction(entry);

    lowering->function = function;
    lowering->record = map_get(&lowering->engine->records, function);
    lowering->is_schedule = has_attribute(function, "optnone");
    if (board->price && lowering->record)
        board->price(board->context, function, &loops);
    LLVMPositionBuilderBefore(lowering->builder, first);
    for (EACH_BLOCK(block, function))
        for (EACH_INSTRUCTION(instruction, block))
            resolve_operands(lowering, instruction);
    lower_entry(lowering);
    for (EACH_BLOCK(block, function))
        if (!lower_block(lowering, block == entry ? first : LLVMGetFirstInstruction(block), map_get(&loops, block)))
            return false;

    remove_attributes(&lowering->scratch, function);
    add_attribute(function, "nounwind");
    add_attribute(function, lowering->record ? "noinline" : "alwaysinline");
    if (lowering->is_schedule || (lowering->record && board->is_brief))
        add_attribute(function, "optnone");
    return true;
}

bool lower_module(struct engine *engine, LLVMModuleRef module)
{
    LLVMContextRef context = engine->context;
    struct lowering lowering = {.engine = engine, .builder = LLVMCreateBuilderInContext(context)};
    bool lowered = true;

    lowering.emitter = (struct emitter){.engine = engine,
                                        .module = module,
                                        .builder = lowering.builder,
                                        .i32 = LLVMInt32TypeInContext(context),
                                        .i64 = LLVMInt64TypeInContext(context),
                                        .loads = {.arena = &lowering.scratch},
                                        .stores = {.arena = &lowering.scratch}};
    for (EACH_FUNCTION(function, module))
        if (lowered && (map_get(&engine->records, function) || is_instruction(function)))
            lowered = lower_function(&lowering, function);
    LLVMDisposeBuilder(lowering.builder);
    arena_free(&lowering.scratch);
    return lowered;
}
