#include "sim/hls/references.h"

#include "support/integers.h"
#include "support/text.h"

#include <stdlib.h>
#include <string.h>

enum { SEARCH_DEPTH = 8, MOST_AUTOMATIC_REGISTERS = 4 };

static int64_t gcd(int64_t a, int64_t b)
{
    return b == 0 ? llabs(a) : gcd(b, a % b);
}

static int64_t floor_remainder(int64_t value, int64_t divisor)
{
    return (value % divisor + divisor) % divisor;
}

static void add_storage(struct storages *storages, LLVMValueRef variable, struct storage storage)
{
    struct storage *copy = ARENA_NEW(storages->kernel->arena, struct storage, 1);

    *copy = storage;
    map_put(&storages->by_variable, variable, copy);
}

struct storages storages_find(const struct hls_kernel *kernel, LLVMModuleRef module)
{
    struct storages storages = {kernel, LLVMGetModuleDataLayout(module), {.arena = kernel->arena}};
    LLVMValueRef mark = LLVMGetNamedFunction(module, MARK_ARRAY);

    for (LLVMUseRef use = mark ? LLVMGetFirstUse(mark) : NULL; use; use = LLVMGetNextUse(use)) {
        const int id = mark_id(LLVMGetUser(use), MARK_ARRAY);

        if (id >= 0 && id < kernel->array_count) {
            const struct kernel_array *array = kernel->arrays[id];

            add_storage(&storages, base_of(LLVMGetOperand(LLVMGetUser(use), 1)),
                        (struct storage){array->is_registers ? STORAGE_REGISTERS
                                         : array->fifo_depth ? STORAGE_FIFO
                                                             : STORAGE_RAM,
                                         array->name, array, array->element_count * array->element_bytes});
        }
    }
    mark = LLVMGetNamedFunction(module, MARK_CLAIM);
    for (LLVMUseRef use = mark ? LLVMGetFirstUse(mark) : NULL; use; use = LLVMGetNextUse(use)) {
        const int id = mark_id(LLVMGetUser(use), MARK_CLAIM);

        if (id >= 0 && id < kernel->claim_count)
            kernel->claims[id]->likely_array =
                reference_to(&storages, LLVMGetOperand(LLVMGetUser(use), 1), 1).storage->array;
    }
    return storages;
}

/* What the first call that is found passes for a parameter, or NULL. Declarations may differ in type between C and C++,
 * so a call may be through a cast. */
static LLVMValueRef argument_for(LLVMValueRef callee, LLVMValueRef parameter)
{
    LLVMValueRef function = LLVMGetParamParent(parameter);
    unsigned index = 0;

    while (LLVMGetParam(function, index) != parameter)
        index++;
    for (LLVMUseRef use = LLVMGetFirstUse(callee); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);

        if (LLVMIsAConstantExpr(user) && argument_for(user, parameter))
            return argument_for(user, parameter);
        if (LLVMIsACallInst(user) && LLVMGetCalledValue(user) == callee && index < LLVMGetNumArgOperands(user))
            return LLVMGetOperand(user, index);
    }
    return NULL;
}

/* With no pragma, an array of more than a few elements is a memory with two ports, and anything else is registers. */
static const struct storage *storage_of(struct storages *storages, LLVMValueRef variable)
{
    if (!map_get(&storages->by_variable, variable)) {
        LLVMTypeRef type = LLVMIsAAllocaInst(variable)       ? LLVMGetAllocatedType(variable)
                           : LLVMIsAGlobalVariable(variable) ? LLVMGlobalGetValueType(variable)
                                                             : NULL;
        const char *name = value_name(variable);
        int64_t elements = 1;

        for (LLVMTypeRef part = type; part && LLVMGetTypeKind(part) == LLVMArrayTypeKind;
             part = LLVMGetElementType(part))
            elements *= LLVMGetArrayLength(part);
        const bool is_ram = !type || (elements > MOST_AUTOMATIC_REGISTERS && !starts_with(name, REGISTERS_NAME));

        add_storage(
            storages, variable,
            (struct storage){LLVMIsAArgument(variable) ? STORAGE_PORT
                             : is_ram                  ? STORAGE_RAM
                                                       : STORAGE_REGISTERS,
                             LLVMIsAGlobalVariable(variable)
                                 ? plain_name(storages->kernel->arena, arena_copy_text(storages->kernel->arena, name,
                                                                                       strcspn(name, STATIC_MARK)))
                             : LLVMIsAArgument(variable) ? "a port"
                                                         : "an array",
                             NULL, type ? (int64_t)LLVMABISizeOfType(storages->layout, type) : 0});
    }
    return map_get(&storages->by_variable, variable);
}

/* With no room for another term, the last one stands for any byte. */
static void add_term(struct reference *reference, LLVMValueRef value, int64_t factor)
{
    int index = 0;

    while (index < reference->term_count && reference->terms[index].value != value)
        index++;
    if (index == MOST_TERMS)
        reference->terms[MOST_TERMS - 1] = (struct term){value, 1};
    else
        reference->terms[index] = (struct term){value, reference->terms[index].factor + factor};
    reference->term_count = min_int(MOST_TERMS, max_int(reference->term_count, index + 1));
}

static void add_index(struct reference *reference, LLVMValueRef value, int64_t factor, int depth)
{
    const LLVMOpcode opcode = LLVMIsAInstruction(value) && depth > 0 ? LLVMGetInstructionOpcode(value) : LLVMRet;
    const int constant_side = opcode == LLVMMul && LLVMIsAConstantInt(LLVMGetOperand(value, 0)) ? 0 : 1;

    if (LLVMIsAConstantInt(value)) {
        reference->constant += factor * LLVMConstIntGetSExtValue(value);
    } else if (opcode == LLVMAdd || opcode == LLVMSub) {
        add_index(reference, LLVMGetOperand(value, 0), factor, depth - 1);
        add_index(reference, LLVMGetOperand(value, 1), opcode == LLVMAdd ? factor : -factor, depth - 1);
    } else if ((opcode == LLVMMul || opcode == LLVMShl) && LLVMIsAConstantInt(LLVMGetOperand(value, constant_side))) {
        const int64_t by = LLVMConstIntGetSExtValue(LLVMGetOperand(value, constant_side));

        add_index(reference, LLVMGetOperand(value, !constant_side),
                  factor * (opcode == LLVMMul ? by : 1LL << (by & 31)), depth - 1);
    } else {
        add_term(reference, value, factor);
    }
}

static void add_offsets(const struct storages *storages, struct reference *reference, LLVMValueRef gep)
{
    LLVMTypeRef type = LLVMGetGEPSourceElementType(gep);

    for (int i = 1; i < LLVMGetNumOperands(gep); i++) {
        LLVMValueRef index = LLVMGetOperand(gep, (unsigned)i);

        if (i > 1 && LLVMGetTypeKind(type) == LLVMStructTypeKind) {
            const unsigned member = (unsigned)LLVMConstIntGetZExtValue(index);

            reference->constant += (int64_t)LLVMOffsetOfElement(storages->layout, type, member);
            type = LLVMStructGetTypeAtIndex(type, member);
            continue;
        }
        type = i > 1 ? LLVMGetElementType(type) : type;
        add_index(reference, index, (int64_t)LLVMABISizeOfType(storages->layout, type), SEARCH_DEPTH);
    }
}

struct reference reference_to(struct storages *storages, LLVMValueRef pointer, int64_t bytes)
{
    struct reference reference = {.bytes = bytes};

    for (LLVMValueRef next = pointer; next;) {
        pointer = next;
        if (base_of(pointer) == pointer) {
            next = LLVMIsAArgument(pointer) ? argument_for(LLVMGetParamParent(pointer), pointer) : NULL;
            continue;
        }
        if (LLVMGetNumOperands(pointer) > 1)
            add_offsets(storages, &reference, pointer);
        next = LLVMGetOperand(pointer, 0);
    }
    reference.storage = storage_of(storages, pointer);
    return reference;
}

static int64_t common_factor(const struct reference *reference, int64_t factor)
{
    for (int i = 0; i < reference->term_count; i++)
        factor = gcd(factor, reference->terms[i].factor);
    return factor;
}

/* With a `period` of 0, the constants are the offsets themselves. */
static bool overlap(const struct reference *a, const struct reference *b, int64_t period)
{
    const int64_t ahead = b->constant - a->constant;

    if (period == 0)
        return ahead < a->bytes && -ahead < b->bytes;
    return floor_remainder(ahead, period) < a->bytes || floor_remainder(-ahead, period) < b->bytes;
}

/* A subscript stays within its own dimension, so small terms do not carry into what the large ones choose. */
static struct reference widened(const struct reference *reference)
{
    const struct kernel_array *array = reference->storage->array;
    struct reference wide = {.storage = reference->storage, .constant = reference->constant, .bytes = reference->bytes};

    for (const struct term *term = reference->terms; term < reference->terms + reference->term_count; term++) {
        if (array && llabs(term->factor) < array->element_bytes && !array->is_registers) {
            wide.constant -= floor_remainder(wide.constant, array->element_bytes);
            wide.bytes = array->element_bytes;
        } else {
            wide.terms[wide.term_count++] = *term;
        }
    }
    return wide;
}

bool references_have_same_terms(const struct reference *a, const struct reference *b)
{
    return a->term_count == b->term_count && memcmp(a->terms, b->terms, (size_t)a->term_count * sizeof *a->terms) == 0;
}

bool references_may_meet_at_once(const struct reference *a, const struct reference *b)
{
    return references_may_meet(a, b) && (!references_have_same_terms(a, b) || overlap(a, b, 0));
}

static void locate(const struct reference *reference, int64_t *bank, int64_t *word)
{
    const struct kernel_array *array = reference->storage->array;

    array_locate(array, floor_remainder(reference->constant, reference->storage->bytes) / array->element_bytes, bank,
                 word);
}

bool references_share_word(const struct reference *a, const struct reference *b)
{
    int64_t bank, words[2];

    if (a->storage != b->storage)
        return false;
    const struct reference left = widened(a), right = widened(b);

    if (!references_have_same_terms(&left, &right))
        return false;
    if (!a->storage->array)
        return a->constant == b->constant;
    locate(a, &bank, &words[0]);
    locate(b, &bank, &words[1]);
    return words[0] == words[1];
}

/* The terms leave a dimension's part the same, modulo the number that this yields; 1 if it can be any. Each term
 * belongs to the outermost dimension whose stride divides its factor. */
static int64_t known_modulus(const struct reference *reference, int axis)
{
    const struct kernel_array *array = reference->storage->array;
    int64_t stride = array->element_bytes, modulus = array->cuts[axis].parts;

    for (int inner = axis + 1; inner < array->rank; inner++)
        stride *= array->extents[inner];
    for (const struct term *term = reference->terms; term < reference->terms + reference->term_count; term++)
        if (term->factor % stride == 0 && term->factor % (stride * array->extents[axis]) != 0)
            modulus = array->cuts[axis].run > 1 ? 1 : gcd(modulus, term->factor / stride);
    return modulus;
}

bool reference_may_use_bank(const struct reference *reference, int64_t bank)
{
    const struct kernel_array *array = reference->storage->array;
    int64_t own, word;

    if (!array)
        return true;
    locate(reference, &own, &word);
    for (int axis = array->rank - 1; axis >= 0; axis--) {
        const int64_t parts = array->cuts[axis].is_reshape ? 1 : array->cuts[axis].parts;

        if (parts > 1 && (bank % parts - own % parts) % known_modulus(reference, axis) != 0)
            return false;
        bank /= parts;
        own /= parts;
    }
    return true;
}

static bool are_in_other_banks(const struct reference *a, const struct reference *b)
{
    const struct kernel_array *array = a->storage->array;
    int64_t banks[2], word;

    if (!array || a->storage->kind != STORAGE_RAM || max_i64(a->bytes, b->bytes) > array->element_bytes)
        return false;
    locate(a, &banks[0], &word);
    locate(b, &banks[1], &word);
    for (int axis = array->rank - 1; axis >= 0; axis--) {
        const int64_t parts = array->cuts[axis].is_reshape ? 1 : array->cuts[axis].parts;

        if ((banks[0] % parts - banks[1] % parts) % gcd(known_modulus(a, axis), known_modulus(b, axis)) != 0)
            return true;
        banks[0] /= parts;
        banks[1] /= parts;
    }
    return false;
}

bool references_may_meet(const struct reference *a, const struct reference *b)
{
    return a->storage == b->storage && overlap(a, b, common_factor(a, common_factor(b, 0))) &&
           !are_in_other_banks(a, b);
}

int64_t reference_choices(const struct reference *reference)
{
    const struct kernel_array *array = reference->storage->array;
    const int64_t factor = common_factor(reference, 0);
    int64_t choices = 1;

    if (factor == 0 || reference->storage->kind != STORAGE_REGISTERS) {
        for (int axis = 0; array && axis < array->rank; axis++)
            choices *= array->cuts[axis].parts / known_modulus(reference, axis);
        return array && factor > 0 && factor < array->element_bytes ? choices * array->element_bytes / factor : choices;
    }
    return max_i64(1, reference->storage->bytes / factor);
}
