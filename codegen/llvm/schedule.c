#include "codegen/llvm/schedule.h"

#include "codegen/llvm/kernels.h"
#include "codegen/llvm/transfers.h"
#include "codegen/llvm/variants.h"
#include "runtime/maths.h"
#include "support/integers.h"

#include <limits.h>
#include <string.h>

/* Every routine takes these pointers before its own parameters. */
enum base { BASE_INPUT, BASE_BLOB, BASE_ARENA, BASE_WORKSPACE, BASE_COUNT };

/* A routine that is being emitted. */
struct scope {
    struct emitter *e;
    const struct compilation *compilation;
    const char *prefix;
    const struct phase *phase;
    const struct variants *variants;
    LLVMValueRef *values; /* by variable */
    LLVMValueRef tile;    /* room for a struct rt_tile */
};

int64_t workspace_offset(const struct compilation *compilation, int memory)
{
    int64_t offset = 0;

    for (int i = 0; i < memory; i++)
        if (compilation->chip->memories[i].scope == SCOPE_CORE)
            offset += round_up_i64(compilation->program->arena_bytes[i], LINE_FLOATS * sizeof(float));
    return offset;
}

static LLVMValueRef emit_expr(const struct scope *scope, const struct expr *expr)
{
    static const LLVMOpcode opcodes[EXPR_KIND_COUNT] = {
        [EXPR_ADD] = LLVMAdd,     [EXPR_SUBTRACT] = LLVMSub,   [EXPR_MULTIPLY] = LLVMMul,
        [EXPR_DIVIDE] = LLVMUDiv, [EXPR_REMAINDER] = LLVMURem, [EXPR_AND] = LLVMAnd,
    };
    struct emitter *e = scope->e;

    if (expr->kind == EXPR_CONSTANT)
        return index_constant(e, expr->low);
    if (expr->kind == EXPR_VARIABLE)
        return scope->values[expr->variable->index];

    LLVMValueRef left = emit_expr(scope, expr->left), right = emit_expr(scope, expr->right);
    if (opcodes[expr->kind])
        return LLVMBuildBinOp(e->builder, opcodes[expr->kind], left, right, "");

    LLVMValueRef holds = LLVMBuildICmp(e->builder, expr->kind == EXPR_EQUAL ? LLVMIntEQ : LLVMIntSLT, left, right, "");
    if (expr->kind == EXPR_MIN)
        return LLVMBuildSelect(e->builder, holds, left, right, "");
    if (expr->kind == EXPR_MAX)
        return LLVMBuildSelect(e->builder, holds, right, left, "");
    return LLVMBuildZExt(e->builder, holds, e->index, "");
}

static LLVMValueRef emit_address(const struct scope *scope, struct address address)
{
    struct emitter *e = scope->e;

    if (!address.region)
        return LLVMConstNull(e->pointer);

    const int space = address.region->space;
    const enum base base = space == SPACE_INPUT                                            ? BASE_INPUT
                           : space == SPACE_BLOB                                           ? BASE_BLOB
                           : scope->compilation->chip->memories[space].scope == SCOPE_CORE ? BASE_WORKSPACE
                                                                                           : BASE_ARENA;
    const int64_t start =
        address.region->offset + (base == BASE_WORKSPACE ? workspace_offset(scope->compilation, space) : 0);
    LLVMValueRef region = bytes_plus(e, LLVMGetParam(e->function, base), start);

    return bytes_step(e, region, emit_expr(scope, address.offset), 1);
}

static void emit_copy(const struct scope *scope, const struct copy *copy, int dimensions)
{
    struct runs runs = {.element_bytes = 1, .count = {index_constant(scope->e, 1), index_constant(scope->e, 1)}};

    runs.elements = emit_expr(scope, copy->bytes);
    runs.dst = emit_address(scope, copy->dst);
    runs.src = emit_address(scope, copy->src);
    for (int i = 0; i < dimensions; i++) {
        if (expr_is(copy->count[i], 1))
            continue;
        runs.count[i] = emit_expr(scope, copy->count[i]);
        runs.dst_stride[i] = emit_expr(scope, copy->dst_stride[i]);
        runs.src_stride[i] = emit_expr(scope, copy->src_stride[i]);
    }
    emit_runs(scope->e, &runs);
}

static LLVMValueRef fill_value(const struct emitter *e, const struct fill *fill)
{
    const unsigned bits = CHAR_BIT * (unsigned)element_bytes(fill->type);

    if (!is_integer(fill->type))
        return LLVMConstReal(e->real, fill->lowest ? RT_LOWEST : 0);
    return LLVMConstInt(LLVMIntTypeInContext(e->context, bits), (unsigned long long)fill->lowest << (bits - 1), false);
}

static void emit_fill(const struct scope *scope, const struct fill *fill)
{
    struct runs runs = {element_bytes(fill->type), .count[1] = index_constant(scope->e, 1),
                        .value = fill_value(scope->e, fill)};

    runs.elements = emit_expr(scope, fill->elements);
    runs.count[0] = emit_expr(scope, fill->count);
    runs.dst = emit_address(scope, fill->dst);
    runs.dst_stride[0] = emit_expr(scope, fill->stride);
    emit_runs(scope->e, &runs);
}

/* Both architectures lay these two structures out as tilec's own machine does. */
static void store_field(const struct scope *scope, size_t offset, LLVMValueRef value)
{
    value_store(scope->e, bytes_plus(scope->e, scope->tile, (int64_t)offset), value);
}
_Static_assert(sizeof(void *) == sizeof(int64_t), "struct rt_tile must have its targets' layout");

static LLVMValueRef layer_constant(struct emitter *e, const struct kernel_call *call)
{
    LLVMValueRef bytes =
        LLVMConstStringInContext(e->context, (const char *)&call->node->parameters, sizeof(struct rt_layer), true);
    LLVMValueRef layer = LLVMAddGlobal(e->module, LLVMTypeOf(bytes), arena_printf(e->arena, "%s_layer", call->name));

    LLVMSetInitializer(layer, bytes);
    LLVMSetGlobalConstant(layer, true);
    LLVMSetLinkage(layer, LLVMPrivateLinkage);
    LLVMSetAlignment(layer, _Alignof(struct rt_layer));
    return LLVMConstBitCast(layer, e->pointer);
}

static void call_runtime_kernel(const struct scope *scope, const struct kernel_call *call)
{
    struct emitter *e = scope->e;
    const char *name = arena_printf(e->arena, "%s_call_%s", scope->prefix, call->kernel->function + strlen("rt_"));
    LLVMTypeRef parameters[] = {e->pointer, e->pointer}, word = LLVMInt32TypeInContext(e->context);
    LLVMValueRef function = LLVMGetNamedFunction(e->module, name);

#define STORE_POINTER(field) store_field(scope, offsetof(struct rt_tile, field), emit_address(scope, call->field));
#define STORE_NUMBER(field)                                                                                            \
    store_field(scope, offsetof(struct rt_tile, field),                                                                \
                LLVMBuildTrunc(e->builder, emit_expr(scope, call->field), word, ""));
    TILE_POINTERS(STORE_POINTER)
    TILE_NUMBERS(STORE_NUMBER)
#undef STORE_POINTER
#undef STORE_NUMBER
    if (!function)
        function =
            LLVMAddFunction(e->module, name, LLVMFunctionType(LLVMVoidTypeInContext(e->context), parameters, 2, false));
    emit_call(e, function, (LLVMValueRef[]){layer_constant(e, call), scope->tile}, 2);
}

static LLVMValueRef and_equals(const struct scope *scope, LLVMValueRef holds, const struct expr *expr, int value)
{
    struct emitter *e = scope->e;

    if (expr->kind == EXPR_CONSTANT)
        return holds;
    return LLVMBuildAnd(e->builder, holds,
                        LLVMBuildICmp(e->builder, LLVMIntEQ, emit_expr(scope, expr), index_constant(e, value), ""), "");
}

/* A group is a chain of consecutive ops. */
static const struct kernel_call *neighbour_of(const struct phase *phase, const struct kernel_call *call, int distance)
{
    for (int i = 0; i < phase->call_count; i++)
        if (phase->calls[i]->node - call->node == distance)
            return phase->calls[i];
    return NULL;
}

static void call_generated_kernel(const struct scope *scope, const struct kernel_call *call)
{
    struct emitter *e = scope->e;
    kernel_emitter *emit =
        emitter_between(e->isa, neighbour_of(scope->phase, call, -1), call, neighbour_of(scope->phase, call, 1));
    const struct variants *variants = &scope->variants[call_index(scope->phase, call)];
    struct operands operands;

    operands.dst = emit_address(scope, call->dst);
    operands.src = emit_address(scope, call->src);
    operands.side = emit_address(scope, call->side);
    operands.weights = emit_address(scope, call->weights);
    operands.scratch = emit_address(scope, call->scratch);
    if (variants->count == 1) {
        emit(e, call->node, variants->tiles, operands);
        return;
    }
    for (const struct rt_tile *tile = variants->tiles; tile < variants->tiles + variants->count; tile++) {
        LLVMValueRef matches = LLVMConstAllOnes(LLVMInt1TypeInContext(e->context));

#define MATCH(field) matches = and_equals(scope, matches, call->field, tile->field);
        VARIANT_NUMBERS(MATCH)
#undef MATCH
        LLVMBasicBlockRef after = if_begin(e, matches);
        emit(e, call->node, tile, operands);
        if_end(e, after);
    }
}

/* The bases are the first parameters of the function that `e` is in. */
static void call_routine(struct emitter *e, const struct routine *routine, const LLVMValueRef *numbers)
{
    LLVMValueRef arguments[BASE_COUNT + MOST_PARAMETERS];

    for (int i = 0; i < BASE_COUNT + routine->parameter_count; i++)
        arguments[i] = i < BASE_COUNT ? LLVMGetParam(e->function, (unsigned)i) : numbers[i - BASE_COUNT];
    emit_call(e, LLVMGetNamedFunction(e->module, routine->name), arguments, BASE_COUNT + routine->parameter_count);
}

static void emit_block(const struct scope *scope, const struct block *block);

static void emit_statement(const struct scope *scope, const struct statement *statement)
{
    struct emitter *e = scope->e;

    switch (statement->kind) {
    case STATEMENT_LET:
        scope->values[statement->variable->index] = emit_expr(scope, statement->value);
        break;
    case STATEMENT_FOR: {
        const struct guarded_loop loop = guarded_loop_begin(e, emit_expr(scope, statement->value));

        scope->values[statement->variable->index] = loop.loop.index;
        emit_block(scope, &statement->body);
        guarded_loop_end(e, &loop);
        break;
    }
    case STATEMENT_IF: {
        LLVMBasicBlockRef after = if_begin(e, LLVMBuildIsNotNull(e->builder, emit_expr(scope, statement->value), ""));

        emit_block(scope, &statement->body);
        if_end(e, after);
        break;
    }
    case STATEMENT_CALL: {
        LLVMValueRef numbers[MOST_PARAMETERS] = {0};

        for (int i = 0; i < statement->callee->parameter_count; i++)
            numbers[i] = emit_expr(scope, statement->arguments[i]);
        call_routine(e, statement->callee, numbers);
        break;
    }
    case STATEMENT_COPY:
    case STATEMENT_MOVE:
        emit_copy(scope, &statement->copy, statement->kind == STATEMENT_COPY ? 2 : 0);
        break;
    case STATEMENT_FILL:
        emit_fill(scope, &statement->fill);
        break;
    case STATEMENT_KERNEL:
        (statement->call->kernel->function ? call_runtime_kernel : call_generated_kernel)(scope, statement->call);
        break;
    case STATEMENT_START: /* a copy is finished when it returns */
    case STATEMENT_WAIT:
    case STATEMENT_SYNC:
        break;
    }
}

static void emit_block(const struct scope *scope, const struct block *block)
{
    for (int i = 0; i < block->count; i++)
        emit_statement(scope, &block->statements[i]);
}

static struct emitter begin_with_bases(const struct emitter *outer, const char *name, int numbers)
{
    LLVMTypeRef types[BASE_COUNT + MOST_PARAMETERS];

    for (int i = 0; i < BASE_COUNT + numbers; i++)
        types[i] = i < BASE_COUNT ? outer->pointer : outer->index;
    return function_begin(outer, name, types, BASE_COUNT + numbers);
}

static void emit_routine(struct scope scope, const struct routine *routine)
{
    struct emitter e = begin_with_bases(scope.e, routine->name, routine->parameter_count);

    scope.e = &e;
    scope.values = ARENA_NEW(e.arena, LLVMValueRef, (size_t)routine->variable_count);
    scope.tile = emit_stack_room(&e, sizeof(struct rt_tile));
    for (int i = 0; i < routine->parameter_count; i++)
        scope.values[i] = LLVMGetParam(e.function, (unsigned)(BASE_COUNT + i));
    emit_block(&scope, &routine->body);
    function_end(&e);
}

static void emit_entry(const struct emitter *outer, const struct program *program, const char *name)
{
    struct emitter e = begin_with_bases(outer, name, 2);
    LLVMValueRef part = LLVMGetParam(e.function, BASE_COUNT + 1);
    LLVMBasicBlockRef done = LLVMAppendBasicBlockInContext(e.context, e.function, "done");
    LLVMValueRef choice =
        LLVMBuildSwitch(e.builder, LLVMGetParam(e.function, BASE_COUNT), done, (unsigned)program->phase_count);

    for (int i = 0; i < program->phase_count; i++) {
        LLVMBasicBlockRef block = LLVMAppendBasicBlockInContext(e.context, e.function, "group");

        LLVMAddCase(choice, index_constant(&e, i), block);
        LLVMPositionBuilderAtEnd(e.builder, block);
        call_routine(&e, phase_entry(&program->phases[i]), &part);
        LLVMBuildBr(e.builder, done);
    }
    LLVMPositionBuilderAtEnd(e.builder, done);
    LLVMSetLinkage(function_end(&e), LLVMExternalLinkage);
}

void emit_schedule(struct emitter *e, const struct compilation *compilation, const char *prefix)
{
    const struct program *program = compilation->program;

    for (const struct phase *phase = program->phases; phase < program->phases + program->phase_count; phase++) {
        const struct scope scope = {e, compilation, prefix, phase, .variants = find_variants(e->arena, phase)};

        for (int i = 0; i < phase->routine_count; i++)
            emit_routine(scope, phase->routines[i]);
    }
    emit_entry(e, program, arena_printf(e->arena, "%s_run_part%s", prefix, name_suffix(e->arena, compilation)));
}
