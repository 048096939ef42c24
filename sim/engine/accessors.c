#include "sim/engine/accessors.h"

#include "support/integers.h"

#include <string.h>

enum { MOST_HOST_ARGUMENTS = 4, LIKELY_WEIGHT = 100000, WIDEST_STATES = 64 };

/* What an inline accessor is given. */
enum parameter { CORE, PAGES, POINTER, SITE, ALIGNMENT_MASK, VALUE };

LLVMValueRef emit_number(const struct emitter *emitter, uint64_t value)
{
    return LLVMConstInt(emitter->i64, value, false);
}

LLVMValueRef emit_host_address(const struct emitter *emitter, const void *address)
{
    return emit_number(emitter, (uintptr_t)address);
}

static LLVMTypeRef integer_like(const struct emitter *emitter, LLVMTypeRef type)
{
    return LLVMIntTypeInContext(emitter->engine->context,
                                (unsigned)LLVMSizeOfTypeInBits(emitter->engine->layout, type));
}

LLVMValueRef emit_to_word(const struct emitter *emitter, LLVMValueRef value)
{
    if (is_pointer(value))
        return LLVMBuildPtrToInt(emitter->builder, value, emitter->i64, "");
    value = LLVMBuildBitCast(emitter->builder, value, integer_like(emitter, LLVMTypeOf(value)), "");
    return LLVMBuildIntCast2(emitter->builder, value, emitter->i64, false, "");
}

LLVMValueRef emit_from_word(const struct emitter *emitter, LLVMValueRef word, LLVMTypeRef type)
{
    if (LLVMGetTypeKind(type) == LLVMPointerTypeKind)
        return LLVMBuildIntToPtr(emitter->builder, word, type, "");
    word = LLVMBuildIntCast2(emitter->builder, word, integer_like(emitter, type), false, "");
    return LLVMBuildBitCast(emitter->builder, word, type, "");
}

LLVMValueRef emit_host_call(const struct emitter *emitter, void (*function)(void), LLVMValueRef *words)
{
    LLVMTypeRef types[MOST_HOST_ARGUMENTS] = {emitter->i64, emitter->i64, emitter->i64, emitter->i64};
    LLVMValueRef arguments[MOST_HOST_ARGUMENTS] = {emitter->core};
    unsigned count = 1;

    while (*words)
        arguments[count++] = *words++;
    LLVMTypeRef type = LLVMFunctionType(emitter->i64, types, count, false);
    LLVMValueRef callee = emit_from_word(emitter, emit_number(emitter, (uintptr_t)function), LLVMPointerType(type, 0));

    return LLVMBuildCall2(emitter->builder, type, callee, arguments, count, "");
}

static LLVMValueRef host_pointer(const struct emitter *emitter, LLVMTypeRef type, LLVMValueRef base, uint64_t offset)
{
    LLVMValueRef index = emit_number(emitter, offset);

    if (is_pointer(base)) /* which lets the vectoriser see that accesses are neighbours */
        return LLVMBuildBitCast(
            emitter->builder,
            LLVMBuildGEP2(emitter->builder, LLVMInt8TypeInContext(emitter->engine->context), base, &index, 1, ""),
            LLVMPointerType(type, 0), "");
    return emit_from_word(emitter, LLVMBuildAdd(emitter->builder, base, index, ""), LLVMPointerType(type, 0));
}

LLVMValueRef emit_host_load(const struct emitter *emitter, LLVMTypeRef type, LLVMValueRef base, uint64_t offset)
{
    LLVMValueRef load = LLVMBuildLoad2(emitter->builder, type, host_pointer(emitter, type, base, offset), "");

    LLVMSetAlignment(load, 1);
    return load;
}

void emit_host_store(const struct emitter *emitter, LLVMValueRef value, LLVMValueRef base, uint64_t offset)
{
    LLVMSetAlignment(LLVMBuildStore(emitter->builder, value, host_pointer(emitter, LLVMTypeOf(value), base, offset)),
                     1);
}

void emit_core_store(const struct emitter *emitter, size_t offset, LLVMValueRef value)
{
    emit_host_store(emitter, value, emitter->core, offset);
}

void emit_prologue(struct emitter *emitter)
{
    emitter->core = emit_host_load(emitter, emitter->i64, emit_host_address(emitter, &emitter->engine->running), 0);
    emitter->pages = emit_host_load(emitter, emitter->i64, emitter->core, offsetof(struct core, pages));
}

static LLVMValueRef slow_load(const struct emitter *emitter, LLVMTypeRef type, LLVMValueRef pointer, LLVMValueRef site)
{
    return emit_host_load(emitter, type, EMIT_CALL(emitter, checked_load, pointer, site), 0);
}

static void slow_store(const struct emitter *emitter, LLVMValueRef value, LLVMValueRef pointer, LLVMValueRef site)
{
    emit_core_store(emitter, offsetof(struct core, value), value);
    EMIT_CALL(emitter, checked_store, pointer, site);
}

/* A function that will be inlined, while it is being built. */
struct accessor {
    struct emitter emitter;
    LLVMValueRef function, parameters[VALUE + 1];
};

static struct accessor start_accessor(const struct emitter *outer, LLVMTypeRef result, LLVMTypeRef value)
{
    LLVMContextRef context = outer->engine->context;
    LLVMTypeRef types[] = {outer->i64, outer->i64, outer->i64, outer->i64, outer->i64, value};
    struct accessor accessor = {.emitter = *outer};

    accessor.function =
        LLVMAddFunction(outer->module, "accessor.", LLVMFunctionType(result, types, value ? VALUE + 1 : VALUE, false));
    LLVMSetLinkage(accessor.function, LLVMInternalLinkage);
    add_attribute(accessor.function, "alwaysinline");
    LLVMGetParams(accessor.function, accessor.parameters);
    accessor.emitter.core = accessor.parameters[CORE];
    accessor.emitter.pages = accessor.parameters[PAGES];
    accessor.emitter.builder = LLVMCreateBuilderInContext(context);
    LLVMPositionBuilderAtEnd(accessor.emitter.builder, LLVMAppendBasicBlockInContext(context, accessor.function, ""));
    return accessor;
}

static LLVMBasicBlockRef new_block(const struct accessor *accessor)
{
    return LLVMAppendBasicBlockInContext(accessor->emitter.engine->context, accessor->function, "");
}

/* Goes on in a new block if `condition` holds, as it nearly always will. */
static void expect(const struct accessor *accessor, LLVMValueRef condition, LLVMBasicBlockRef otherwise)
{
    const struct emitter *emitter = &accessor->emitter;
    LLVMContextRef context = emitter->engine->context;
    LLVMBasicBlockRef next = new_block(accessor);
    LLVMMetadataRef weights[] = {LLVMMDStringInContext2(context, "branch_weights", strlen("branch_weights")),
                                 LLVMValueAsMetadata(LLVMConstInt(emitter->i32, LIKELY_WEIGHT, false)),
                                 LLVMValueAsMetadata(LLVMConstInt(emitter->i32, 1, false))};

    LLVMSetMetadata(LLVMBuildCondBr(emitter->builder, condition, next, otherwise),
                    LLVMGetMDKindIDInContext(context, "prof", strlen("prof")),
                    LLVMMetadataAsValue(context, LLVMMDNodeInContext2(context, weights, COUNT_OF(weights))));
    LLVMPositionBuilderAtEnd(emitter->builder, next);
}

static LLVMValueRef with_number(const struct emitter *emitter, LLVMOpcode opcode, LLVMValueRef word, uint64_t number)
{
    return LLVMBuildBinOp(emitter->builder, opcode, word, emit_number(emitter, number), "");
}

static LLVMValueRef load_u32(const struct emitter *emitter, LLVMValueRef base, uint64_t offset)
{
    return emit_to_word(emitter, emit_host_load(emitter, emitter->i32, base, offset));
}

static LLVMValueRef each_state(LLVMTypeRef type, uint64_t state)
{
    const uint64_t words[] = {state * 0x0101010101010101U, state * 0x0101010101010101U};

    return LLVMConstIntOfArbitraryPrecision(type, COUNT_OF(words), words);
}

/* Whether a read need not be told to the board's `line_read`. */
static LLVMValueRef is_recent(const struct emitter *emitter, LLVMValueRef page, LLVMValueRef address)
{
    LLVMValueRef line = with_number(emitter, LLVMUDiv, address, RECENT_LINE_BYTES);
    LLVMValueRef slot =
        with_number(emitter, LLVMMul, with_number(emitter, LLVMURem, line, RECENT_LINES), sizeof(uint32_t));
    LLVMValueRef recent =
        load_u32(emitter, LLVMBuildAdd(emitter->builder, emitter->core, slot, ""), offsetof(struct core, recent_lines));

    return LLVMBuildOr(emitter->builder,
                       LLVMBuildIsNull(emitter->builder, with_number(emitter, LLVMAnd, page, PAGE_IS_CACHED), ""),
                       LLVMBuildICmp(emitter->builder, LLVMIntEQ, recent, line, ""), "");
}

/* The host address of an access that is aligned, mapped, within its object, and whose bytes' states are `expected`
 * under `mask`. Any other goes to `slow`. */
static LLVMValueRef check_inline(const struct accessor *accessor, LLVMTypeRef states_type, unsigned mask,
                                 unsigned expected, LLVMBasicBlockRef slow)
{
    const struct emitter *emitter = &accessor->emitter;
    LLVMBuilderRef builder = emitter->builder;
    LLVMValueRef pointer = accessor->parameters[POINTER], address = with_number(emitter, LLVMAnd, pointer, UINT32_MAX);
    LLVMValueRef tag = with_number(emitter, LLVMLShr, with_number(emitter, LLVMAdd, pointer, TAG_BIAS), TAG_SHIFT);
    LLVMValueRef object = with_number(emitter, LLVMAdd, with_number(emitter, LLVMMul, tag, sizeof(struct object)),
                                      (uintptr_t)emitter->engine->objects);
    LLVMValueRef offset =
        LLVMBuildSub(builder, address, load_u32(emitter, object, offsetof(struct object, address)), "");
    LLVMValueRef end = with_number(emitter, LLVMAdd, with_number(emitter, LLVMAnd, offset, UINT32_MAX),
                                   LLVMGetIntTypeWidth(states_type) / 8);
    LLVMValueRef size = load_u32(emitter, object, offsetof(struct object, bytes));

    expect(accessor, LLVMBuildICmp(builder, LLVMIntULE, end, size, ""), slow);
    expect(accessor,
           LLVMBuildIsNull(builder, LLVMBuildAnd(builder, pointer, accessor->parameters[ALIGNMENT_MASK], ""), ""),
           slow);
    LLVMValueRef entry =
        with_number(emitter, LLVMMul, with_number(emitter, LLVMUDiv, address, PAGE_BYTES), sizeof(uint32_t));
    LLVMValueRef page = load_u32(emitter, LLVMBuildAdd(builder, emitter->pages, entry, ""), 0);

    if (emitter->engine->board->line_read) {
        if (expected & BYTE_WRITTEN)
            expect(accessor, is_recent(emitter, page, address), slow);
        page = with_number(emitter, LLVMAnd, page, ~(uint64_t)PAGE_IS_CACHED);
    }
    LLVMValueRef data = LLVMBuildAdd(builder, page, with_number(emitter, LLVMURem, address, PAGE_BYTES), "");

    data = with_number(emitter, LLVMAdd, data, (uintptr_t)emitter->engine->pool);
    LLVMValueRef states = LLVMBuildAnd(builder, emit_host_load(emitter, states_type, data, POOL_BYTES),
                                       each_state(states_type, mask), "");

    expect(accessor, LLVMBuildICmp(builder, LLVMIntEQ, states, each_state(states_type, expected), ""), slow);
    return data;
}

static LLVMValueRef define_load(const struct emitter *outer, LLVMTypeRef type, LLVMTypeRef states_type)
{
    const struct accessor accessor = start_accessor(outer, type, NULL);
    const struct emitter *emitter = &accessor.emitter;
    const unsigned needed = BYTE_ALLOCATED | BYTE_WRITTEN;
    LLVMBasicBlockRef slow = new_block(&accessor);
    LLVMValueRef data = check_inline(&accessor, states_type, needed | BYTE_INCOMING | BYTE_DEAD, needed, slow);

    LLVMBuildRet(emitter->builder, emit_host_load(emitter, type, data, 0));
    LLVMPositionBuilderAtEnd(emitter->builder, slow);
    LLVMBuildRet(emitter->builder, slow_load(emitter, type, accessor.parameters[POINTER], accessor.parameters[SITE]));
    LLVMDisposeBuilder(emitter->builder);
    return accessor.function;
}

static LLVMValueRef define_store(const struct emitter *outer, LLVMTypeRef type, LLVMTypeRef states_type)
{
    const struct accessor accessor = start_accessor(outer, LLVMVoidTypeInContext(outer->engine->context), type);
    const struct emitter *emitter = &accessor.emitter;
    LLVMBasicBlockRef slow = new_block(&accessor);
    LLVMValueRef data = check_inline(&accessor, states_type, UINT8_MAX & ~BYTE_WRITTEN, BYTE_ALLOCATED, slow);

    emit_host_store(emitter, each_state(states_type, BYTE_ALLOCATED | BYTE_WRITTEN), data, POOL_BYTES);
    emit_host_store(emitter, accessor.parameters[VALUE], data, 0);
    LLVMBuildRetVoid(emitter->builder);
    LLVMPositionBuilderAtEnd(emitter->builder, slow);
    slow_store(emitter, accessor.parameters[VALUE], accessor.parameters[POINTER], accessor.parameters[SITE]);
    LLVMBuildRetVoid(emitter->builder);
    LLVMDisposeBuilder(emitter->builder);
    return accessor.function;
}

static LLVMValueRef call_accessor(const struct emitter *emitter, LLVMValueRef function, LLVMValueRef pointer,
                                  const struct site *site, LLVMValueRef value)
{
    LLVMValueRef arguments[] = {[CORE] = emitter->core,
                                [PAGES] = emitter->pages,
                                [POINTER] = pointer,
                                [SITE] = emit_host_address(emitter, site),
                                [ALIGNMENT_MASK] = emit_number(emitter, site->alignment - 1),
                                [VALUE] = value};

    return LLVMBuildCall2(emitter->builder, LLVMGlobalGetValueType(function), function, arguments,
                          LLVMCountParams(function), "");
}

/* An integer as wide as the access, or NULL if it cannot be checked inline. */
static LLVMTypeRef states_type_of(const struct emitter *emitter, const struct site *site)
{
    const bool suits = site->bytes <= 2 * sizeof(uint64_t) && (site->bytes & (site->bytes - 1)) == 0;

    return suits && !(is_signal(site) && emitter->engine->board->signal)
               ? LLVMIntTypeInContext(emitter->engine->context, 8 * site->bytes)
               : NULL;
}

LLVMValueRef emit_load(struct emitter *emitter, LLVMTypeRef type, LLVMValueRef pointer, const struct site *site,
                       bool is_hot)
{
    LLVMTypeRef states_type = states_type_of(emitter, site);

    if (!is_hot || !states_type)
        return slow_load(emitter, type, pointer, emit_host_address(emitter, site));
    if (!map_get(&emitter->loads, type))
        map_put(&emitter->loads, type, define_load(emitter, type, states_type));
    return call_accessor(emitter, map_get(&emitter->loads, type), pointer, site, NULL);
}

void emit_store(struct emitter *emitter, LLVMValueRef value, LLVMValueRef pointer, const struct site *site, bool is_hot)
{
    LLVMTypeRef type = LLVMTypeOf(value), states_type = states_type_of(emitter, site);

    if (!is_hot || !states_type) {
        slow_store(emitter, value, pointer, emit_host_address(emitter, site));
        return;
    }
    if (!map_get(&emitter->stores, type))
        map_put(&emitter->stores, type, define_store(emitter, type, states_type));
    call_accessor(emitter, map_get(&emitter->stores, type), pointer, site, value);
}

/* As many states, of `bytes`, as one instruction of the host may take, all equal to `state`. */
static LLVMValueRef leading_states(const struct emitter *emitter, uint32_t bytes, uint64_t state)
{
    const unsigned count = (unsigned)min_int(1 << (31 - __builtin_clz(bytes)), WIDEST_STATES);
    LLVMValueRef words[WIDEST_STATES / sizeof(uint64_t)];

    if (count <= sizeof(uint64_t))
        return each_state(LLVMIntTypeInContext(emitter->engine->context, 8 * count), state);
    for (size_t i = 0; i < COUNT_OF(words); i++)
        words[i] = each_state(emitter->i64, state);
    return LLVMConstVector(words, count / sizeof(uint64_t));
}

/* Goes on if the bytes are allocated and nothing else, but that they must or, if it `writes`, may be written. */
static void expect_plain(const struct accessor *accessor, LLVMValueRef states, uint32_t bytes, bool writes,
                         LLVMBasicBlockRef slow)
{
    const struct emitter *emitter = &accessor->emitter;
    LLVMBuilderRef builder = emitter->builder;
    LLVMValueRef plain = leading_states(emitter, bytes, BYTE_ALLOCATED | BYTE_WRITTEN);
    const uint32_t count = (uint32_t)LLVMStoreSizeOfType(emitter->engine->layout, LLVMTypeOf(plain));
    LLVMValueRef found = LLVMBuildOr(builder, emit_host_load(emitter, LLVMTypeOf(plain), states, 0),
                                     leading_states(emitter, bytes, writes ? BYTE_WRITTEN : 0), "");
    LLVMValueRef differs = LLVMBuildBitCast(builder, LLVMBuildICmp(builder, LLVMIntNE, found, plain, ""),
                                            LLVMIntTypeInContext(emitter->engine->context, (count + 7) / 8), "");

    expect(accessor, LLVMBuildIsNull(builder, differs, ""), slow);
    if (count < bytes)
        expect_plain(accessor, with_number(emitter, LLVMAdd, states, count), bytes - count, writes, slow);
    if (writes)
        emit_host_store(emitter, plain, states, 0);
}

/* Takes the aperture's address for its PAGES, and the aperture's pointer as its VALUE. */
static LLVMValueRef define_run(const struct emitter *outer, uint32_t bytes, bool writes)
{
    const struct accessor accessor = start_accessor(outer, outer->i64, outer->i64);
    const struct emitter *emitter = &accessor.emitter;
    LLVMBuilderRef builder = emitter->builder;
    LLVMValueRef aperture = accessor.parameters[PAGES], pointer = accessor.parameters[POINTER];
    LLVMValueRef offset =
        with_number(emitter, LLVMAnd, LLVMBuildSub(builder, pointer, accessor.parameters[VALUE], ""), UINT32_MAX);
    LLVMValueRef room = emit_host_load(emitter, emitter->i64, aperture, offsetof(struct aperture, bytes));
    LLVMBasicBlockRef slow = new_block(&accessor);

    expect(&accessor, LLVMBuildICmp(builder, LLVMIntULE, with_number(emitter, LLVMAdd, offset, bytes), room, ""), slow);
    LLVMValueRef data = emit_host_load(emitter, emitter->i64, aperture, offsetof(struct aperture, data));
    LLVMValueRef states = emit_host_load(emitter, emitter->i64, aperture, offsetof(struct aperture, states));

    data = LLVMBuildAdd(builder, data, offset, "");
    expect(&accessor,
           LLVMBuildIsNull(builder, LLVMBuildAnd(builder, data, accessor.parameters[ALIGNMENT_MASK], ""), ""), slow);
    expect_plain(&accessor, LLVMBuildAdd(builder, states, offset, ""), bytes, writes, slow);
    LLVMBuildRet(builder, data);
    LLVMPositionBuilderAtEnd(builder, slow);
    LLVMBuildRet(builder,
                 EMIT_CALL(emitter, checked_run, pointer, accessor.parameters[SITE], accessor.parameters[VALUE]));
    LLVMDisposeBuilder(builder);
    return accessor.function;
}

LLVMValueRef emit_run(struct emitter *emitter, LLVMValueRef pointer, const struct site *site, LLVMValueRef base)
{
    LLVMValueRef *function = &emitter->runs[site->writes][site->bytes];
    struct emitter caller = *emitter;

    if (!*function)
        *function = define_run(emitter, site->bytes, site->writes);
    caller.pages = with_number(emitter, LLVMAdd, emitter->core,
                               offsetof(struct core, apertures) + (size_t)site->aperture * sizeof(struct aperture));
    return emit_from_word(emitter, call_accessor(&caller, *function, pointer, site, base),
                          LLVMPointerType(LLVMInt8TypeInContext(emitter->engine->context), 0));
}

/* Takes the remaining budget as its VALUE. */
static LLVMValueRef define_tick(const struct emitter *outer)
{
    const struct accessor accessor = start_accessor(outer, LLVMVoidTypeInContext(outer->engine->context), outer->i64);
    const struct emitter *emitter = &accessor.emitter;
    LLVMBasicBlockRef slow = new_block(&accessor);

    expect(&accessor,
           LLVMBuildICmp(emitter->builder, LLVMIntSGE, accessor.parameters[VALUE], emit_number(emitter, 0), ""), slow);
    LLVMBuildRetVoid(emitter->builder);
    LLVMPositionBuilderAtEnd(emitter->builder, slow);
    emit_core_store(emitter, offsetof(struct core, site), accessor.parameters[SITE]);
    EMIT_CALL(emitter, core_yield, NULL);
    LLVMBuildRetVoid(emitter->builder);
    LLVMDisposeBuilder(emitter->builder);
    return accessor.function;
}

void emit_count(const struct emitter *emitter, int64_t *counter)
{
    LLVMValueRef address = emit_host_address(emitter, counter);

    emit_host_store(emitter, with_number(emitter, LLVMAdd, emit_host_load(emitter, emitter->i64, address, 0), 1),
                    address, 0);
}

void emit_steps(struct emitter *emitter, uint64_t steps, const struct site *site)
{
    const size_t offset = offsetof(struct core, budget);
    LLVMValueRef budget =
        with_number(emitter, LLVMSub, emit_host_load(emitter, emitter->i64, emitter->core, offset), steps);

    emit_core_store(emitter, offset, budget);
    if (!site)
        return;
    if (!emitter->tick)
        emitter->tick = define_tick(emitter);
    call_accessor(emitter, emitter->tick, emit_number(emitter, 0), site, budget);
}
