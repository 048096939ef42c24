#include "sim/timing/addresses.h"

#include "support/integers.h"
#include "support/text.h"

#include <string.h>

#define RESTRICT_MARK "llvm.launder.invariant.group"

enum { MOST_DEPTH = 24, MOST_DISTANCE = 16, MOST_ORIGINS = 32 };

enum variation { VARIES, STEPS, STAYS };

struct scope scope_of(struct arena *arena, LLVMTargetDataRef layout, LLVMBasicBlockRef *blocks, int count, bool is_loop)
{
    struct scope scope = {layout, blocks, count, is_loop, {.arena = arena}, {.arena = arena}};

    for (int i = 0; i < count; i++)
        map_put(&scope.members, blocks[i], blocks[i]);
    return scope;
}

bool scope_defines(const struct scope *scope, LLVMValueRef value)
{
    return LLVMIsAInstruction(value) && map_get(&scope->members, LLVMGetInstructionParent(value));
}

LLVMValueRef carried_value(const struct scope *scope, LLVMValueRef value)
{
    if (!scope->is_loop || !LLVMIsAPHINode(value) || LLVMGetInstructionParent(value) != scope->blocks[0])
        return NULL;
    for (unsigned i = 0; i < LLVMCountIncoming(value); i++)
        if (map_get(&scope->members, LLVMGetIncomingBlock(value, i)))
            return LLVMGetIncomingValue(value, i);
    return NULL;
}

static LLVMOpcode opcode_of(LLVMValueRef value)
{
    return LLVMIsAConstantExpr(value) ? LLVMGetConstOpcode(value) : LLVMGetInstructionOpcode(value);
}

static bool calls(LLVMValueRef value, const char *prefix)
{
    return LLVMIsACallInst(value) && starts_with(value_name(LLVMGetCalledValue(value)), prefix);
}

static bool is_restrict_mark(LLVMValueRef value)
{
    return calls(value, RESTRICT_MARK);
}

static bool keeps_value(LLVMValueRef value)
{
    const LLVMOpcode opcode = opcode_of(value);

    return opcode == LLVMBitCast || opcode == LLVMFreeze || opcode == LLVMPtrToInt || opcode == LLVMIntToPtr ||
           opcode == LLVMSExt || opcode == LLVMZExt;
}

/* ---- Linear forms ---- */

struct decomposition {
    const struct scope *scope;
    bool looks_outside;
    struct linear_form form;
};

static void add_term(struct linear_form *form, LLVMValueRef value, int64_t scale)
{
    int i = 0;

    while (i < form->term_count && form->terms[i].value != value)
        i++;
    if (i == form->term_count && form->term_count++ >= MOST_TERMS)
        return;
    form->terms[i] = (struct term){value, form->terms[i].scale + scale};
}

static void decompose(struct decomposition *work, LLVMValueRef value, int64_t scale, int depth);

static void decompose_gep(struct decomposition *work, LLVMValueRef gep, int64_t scale, int depth)
{
    LLVMTypeRef type = LLVMGetGEPSourceElementType(gep);

    decompose(work, LLVMGetOperand(gep, 0), scale, depth);
    for (int i = 1; i < LLVMGetNumOperands(gep); i++) {
        LLVMValueRef index = LLVMGetOperand(gep, (unsigned)i);

        if (i > 1 && LLVMGetTypeKind(type) == LLVMStructTypeKind) {
            const unsigned field = (unsigned)LLVMConstIntGetZExtValue(index);

            work->form.constant += scale * (int64_t)LLVMOffsetOfElement(work->scope->layout, type, field);
            type = LLVMStructGetTypeAtIndex(type, field);
        } else {
            type = i > 1 ? LLVMGetElementType(type) : type;
            decompose(work, index, scale * (int64_t)LLVMABISizeOfType(work->scope->layout, type), depth);
        }
    }
}

static void decompose(struct decomposition *work, LLVMValueRef value, int64_t scale, int depth)
{
    const bool opens = depth++ < MOST_DEPTH && (work->looks_outside || scope_defines(work->scope, value));
    const LLVMOpcode opcode = opens ? opcode_of(value) : 0;
    LLVMValueRef right = opcode && LLVMGetNumOperands(value) == 2 ? LLVMGetOperand(value, 1) : NULL;
    const int64_t number = right && LLVMIsAConstantInt(right) ? (int32_t)LLVMConstIntGetSExtValue(right) : 0;

    scale = (int32_t)scale; /* addresses wrap */
    if (work->form.term_count > MOST_TERMS)
        return;
    if (LLVMIsAConstantInt(value)) {
        work->form.constant += scale * (int32_t)LLVMConstIntGetSExtValue(value);
    } else if (opcode == LLVMGetElementPtr) {
        decompose_gep(work, value, scale, depth);
    } else if (opcode && (keeps_value(value) || is_restrict_mark(value))) {
        decompose(work, LLVMGetOperand(value, 0), scale, depth);
    } else if (opcode == LLVMAdd || opcode == LLVMSub || (opcode == LLVMOr && number > 0)) {
        /* The optimiser writes an addition as `or` when no bit carries. */
        decompose(work, LLVMGetOperand(value, 0), scale, depth);
        decompose(work, right, opcode == LLVMSub ? -scale : scale, depth);
    } else if ((opcode == LLVMMul && number) || (opcode == LLVMShl && number > 0 && number < 32)) {
        decompose(work, LLVMGetOperand(value, 0), scale * (opcode == LLVMMul ? number : 1LL << number), depth);
    } else {
        add_term(&work->form, value, scale);
    }
}

static struct linear_form form_of(const struct scope *scope, LLVMValueRef value, bool looks_outside)
{
    struct decomposition work = {.scope = scope, .looks_outside = looks_outside};

    decompose(&work, value, 1, 0);
    return work.form.term_count <= MOST_TERMS ? work.form : (struct linear_form){{{value, 1}}, 1, 0};
}

struct linear_form linear_form_of(const struct scope *scope, LLVMValueRef value)
{
    return form_of(scope, value, false);
}

bool differ_by_constant(const struct linear_form *a, const struct linear_form *b)
{
    int matches = 0;

    for (int i = 0; i < a->term_count; i++)
        for (int k = 0; k < b->term_count; k++)
            matches += a->terms[i].value == b->terms[k].value && a->terms[i].scale == b->terms[k].scale;
    return matches == a->term_count && matches == b->term_count;
}

/* ---- What may overlap ---- */

LLVMValueRef accessed_pointer(LLVMValueRef access)
{
    return LLVMGetOperand(access, LLVMIsAStoreInst(access) != NULL);
}

static LLVMTypeRef accessed_type(LLVMValueRef access)
{
    return LLVMTypeOf(LLVMIsAStoreInst(access) ? LLVMGetOperand(access, 0) : access);
}

int64_t accessed_bytes(const struct scope *scope, LLVMValueRef access)
{
    return (int64_t)LLVMStoreSizeOfType(scope->layout, accessed_type(access));
}

/* The one pointer that this one is always derived from, or NULL. */
static LLVMValueRef origin_of(LLVMValueRef pointer)
{
    LLVMValueRef seen[MOST_ORIGINS] = {pointer}, origin = NULL;

    for (int next = 0, count = 1; next < count; next++) {
        LLVMValueRef value = seen[next];

        while (opcode_of(value) == LLVMGetElementPtr || opcode_of(value) == LLVMBitCast)
            value = LLVMGetOperand(value, 0);
        if (!LLVMIsAPHINode(value) && !LLVMIsASelectInst(value)) {
            if (origin && origin != value)
                return NULL;
            origin = value;
            continue;
        }
        for (int i = LLVMIsASelectInst(value) != NULL; i < LLVMGetNumOperands(value); i++) {
            int k = 0;

            while (k < count && seen[k] != LLVMGetOperand(value, (unsigned)i))
                k++;
            if (k == MOST_ORIGINS)
                return NULL;
            seen[k] = LLVMGetOperand(value, (unsigned)i);
            count += k == count;
        }
    }
    return origin;
}

static bool holds_floats(LLVMTypeRef type)
{
    const LLVMTypeKind kind = LLVMGetTypeKind(type);

    return kind == LLVMFloatTypeKind || kind == LLVMDoubleTypeKind || kind == LLVMVectorTypeKind;
}

/* Bytes, and the 64-bit integers of _amem8, may stand for anything. */
static bool holds_index(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMPointerTypeKind ||
           (LLVMGetTypeKind(type) == LLVMIntegerTypeKind && LLVMGetIntTypeWidth(type) == 32);
}

static bool are_apart(LLVMValueRef first, LLVMValueRef second)
{
    LLVMTypeRef a = accessed_type(first), b = accessed_type(second);

    if ((holds_floats(a) && holds_index(b)) || (holds_index(a) && holds_floats(b)))
        return true;
    LLVMValueRef left = origin_of(accessed_pointer(first)), right = origin_of(accessed_pointer(second));

    if (!left || !right || left == right)
        return false;
    if (is_restrict_mark(left) || is_restrict_mark(right))
        return true;
    return (LLVMIsAAllocaInst(left) || LLVMIsAGlobalVariable(left)) &&
           (LLVMIsAAllocaInst(right) || LLVMIsAGlobalVariable(right));
}

static bool is_overwritten(const struct scope *scope, LLVMValueRef load)
{
    for (int i = 0; i < scope->block_count; i++)
        for (EACH_INSTRUCTION(instruction, scope->blocks[i]))
            if (LLVMIsAStoreInst(instruction) && !are_apart(instruction, load))
                return true;
    return false;
}

/* ---- Change from trip to trip ---- */

static enum variation variation_of(struct scope *scope, LLVMValueRef value);

/* What a phi adds to itself in each trip, or false. */
static bool find_increment(const struct scope *scope, LLVMValueRef phi, struct linear_form *increment)
{
    *increment = linear_form_of(scope, carried_value(scope, phi));
    for (int i = 0; i < increment->term_count; i++) {
        if (increment->terms[i].value == phi && increment->terms[i].scale == 1) {
            increment->terms[i] = increment->terms[--increment->term_count];
            return true;
        }
    }
    return false;
}

static enum variation find_variation(struct scope *scope, LLVMValueRef value)
{
    const LLVMOpcode opcode = opcode_of(value);
    struct linear_form increment;
    int stepping = 0;

    if (opcode == LLVMPHI) {
        bool steps = carried_value(scope, value) && find_increment(scope, value, &increment);

        for (int i = 0; steps && i < increment.term_count; i++)
            steps = variation_of(scope, increment.terms[i].value) == STAYS;
        return steps ? STEPS : VARIES;
    }
    if (opcode == LLVMCall && !is_restrict_mark(value) && !is_instruction(LLVMGetCalledValue(value)))
        return VARIES;
    for (int i = 0; i < LLVMGetNumOperands(value); i++) {
        const enum variation variation = variation_of(scope, LLVMGetOperand(value, (unsigned)i));

        if (variation == VARIES)
            return VARIES;
        stepping += variation == STEPS;
    }
    if (stepping == 0)
        return opcode == LLVMLoad && (LLVMGetVolatile(value) || is_overwritten(scope, value)) ? VARIES : STAYS;
    const bool is_linear = opcode == LLVMAdd || opcode == LLVMSub || opcode == LLVMGetElementPtr ||
                           keeps_value(value) || is_restrict_mark(value) || (opcode == LLVMMul && stepping == 1) ||
                           ((opcode == LLVMShl || opcode == LLVMOr) && LLVMIsAConstant(LLVMGetOperand(value, 1)));

    return is_linear ? STEPS : VARIES;
}

static enum variation variation_of(struct scope *scope, LLVMValueRef value)
{
    if (!scope_defines(scope, value))
        return STAYS;
    if (!scope->is_loop)
        return VARIES;
    enum variation *known = map_get(&scope->known, value);

    if (!known) {
        known = ARENA_NEW(scope->known.arena, enum variation, 1); /* VARIES, for whatever depends on itself */
        map_put(&scope->known, value, known);
        *known = find_variation(scope, value);
    }
    return *known;
}

bool is_invariant(struct scope *scope, LLVMValueRef value)
{
    return variation_of(scope, value) == STAYS;
}

bool is_affine(struct scope *scope, LLVMValueRef value)
{
    /* A counter is settled before its increment, which depends on it. */
    for (EACH_INSTRUCTION(phi, scope->blocks[0])) {
        if (!LLVMIsAPHINode(phi))
            break;
        variation_of(scope, phi);
    }
    return variation_of(scope, value) != VARIES;
}

static bool find_step(struct scope *scope, const struct linear_form *form, int64_t *step)
{
    *step = 0;
    for (const struct term *term = form->terms; term < form->terms + form->term_count; term++) {
        struct linear_form increment;

        if (is_invariant(scope, term->value))
            continue;
        if (!carried_value(scope, term->value) || !find_increment(scope, term->value, &increment) ||
            increment.term_count)
            return false;
        *step += term->scale * (int32_t)increment.constant;
    }
    return true;
}

int dependence_distance(struct scope *scope, LLVMValueRef first, LLVMValueRef second, int least)
{
    if (are_apart(first, second))
        return NO_DISTANCE;
    const struct linear_form a = form_of(scope, accessed_pointer(first), true);
    const struct linear_form b = form_of(scope, accessed_pointer(second), true);
    int64_t step = 0;

    if (!differ_by_constant(&a, &b))
        return least;
    const bool is_regular = !scope->is_loop || find_step(scope, &a, &step);

    for (int distance = least; distance <= (scope->is_loop ? MOST_DISTANCE : 0); distance++) {
        const int64_t offset = b.constant + step * distance - a.constant;

        if ((distance > 0 && !is_regular) ||
            (offset < accessed_bytes(scope, first) && -offset < accessed_bytes(scope, second)))
            return distance;
    }
    return NO_DISTANCE;
}

/* ---- restrict ---- */

/* Whether `value` is computed from what `variable` holds, as in p++. */
static bool reads_variable(LLVMValueRef value, LLVMValueRef variable)
{
    while (LLVMIsAGetElementPtrInst(value) || LLVMIsABitCastInst(value))
        value = LLVMGetOperand(value, 0);
    return LLVMIsALoadInst(value) && LLVMGetOperand(value, 0) == variable;
}

static void mark_variable(LLVMModuleRef module, LLVMBuilderRef builder, LLVMValueRef variable)
{
    LLVMTypeRef bytes = LLVMPointerType(LLVMInt8TypeInContext(LLVMGetModuleContext(module)), 0);
    LLVMValueRef mark =
        LLVMGetIntrinsicDeclaration(module, LLVMLookupIntrinsicID(RESTRICT_MARK, strlen(RESTRICT_MARK)), &bytes, 1);

    for (LLVMUseRef use = LLVMGetFirstUse(variable); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef store = LLVMGetUser(use), value = LLVMGetOperand(store, 0);

        if (!LLVMIsAStoreInst(store) || value == variable || !is_pointer(value) || reads_variable(value, variable))
            continue;
        LLVMPositionBuilderBefore(builder, store);
        LLVMValueRef marked = LLVMBuildBitCast(builder, value, bytes, "");

        marked = LLVMBuildCall2(builder, LLVMGlobalGetValueType(mark), mark, &marked, 1, "");
        LLVMSetOperand(store, 0, LLVMBuildBitCast(builder, marked, LLVMTypeOf(value), ""));
    }
}

void mark_restricted_pointers(LLVMModuleRef module)
{
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetModuleContext(module));

    for (EACH_FUNCTION(function, module)) {
        const bool is_variable = starts_with(value_name(function), "llvm.var.annotation");

        if (!is_variable && !starts_with(value_name(function), "llvm.ptr.annotation"))
            continue;
        while (LLVMGetFirstUse(function)) {
            LLVMValueRef call = LLVMGetUser(LLVMGetFirstUse(function)), subject = LLVMGetOperand(call, 0);

            if (is_variable)
                mark_variable(module, builder, LLVMIsABitCastInst(subject) ? LLVMGetOperand(subject, 0) : subject);
            else
                LLVMReplaceAllUsesWith(call, subject);
            LLVMInstructionEraseFromParent(call);
        }
    }
    LLVMDisposeBuilder(builder);
}
