/* C that runs in simulation and does not synthesise. */
#include "sim/hls/kernel.h"

#include <string.h>

struct inspection {
    struct hls_kernel *kernel;
    struct engine *engine;
    struct map on_path, finished; /* functions */
};

static bool check_function(struct inspection *inspection, LLVMValueRef function);

static bool refuse(const struct inspection *inspection, LLVMValueRef instruction, const char *construct)
{
    return DIAG_FAIL(inspection->kernel->diag, place_of(inspection->engine, instruction), "%s does not synthesise",
                     construct);
}

static bool check_call(struct inspection *inspection, LLVMValueRef call)
{
    struct hls_kernel *kernel = inspection->kernel;
    LLVMValueRef callee = base_of(LLVMGetCalledValue(call));
    const char *name = callee_name(call);

    if (!*name)
        return refuse(inspection, call, "a call through a function pointer");
    if (map_get(&inspection->on_path, callee) && !map_get(&inspection->finished, callee))
        return refuse(inspection, call, "recursion");
    if (!LLVMIsDeclaration(callee))
        return check_function(inspection, callee);
    if (is_real_call(call))
        *ARENA_APPEND(kernel->arena, kernel->calls_out, kernel->call_out_count) =
            (struct call_out){arena_printf(kernel->arena, "%s", name), place_of(inspection->engine, call)};
    return true;
}

static bool check_instruction(struct inspection *inspection, LLVMValueRef instruction)
{
    if (LLVMIsACallInst(instruction))
        return check_call(inspection, instruction);
    if (LLVMIsAAllocaInst(instruction) && !LLVMIsAConstantInt(LLVMGetOperand(instruction, 0)))
        return refuse(inspection, instruction, "an array whose size is not a constant");
    if (LLVMIsAIntToPtrInst(instruction))
        return refuse(inspection, instruction, "a pointer made from an integer");
    return true;
}

static bool check_function(struct inspection *inspection, LLVMValueRef function)
{
    if (map_get(&inspection->finished, function))
        return true;
    map_put(&inspection->on_path, function, function);
    for (EACH_BLOCK(block, function))
        for (EACH_INSTRUCTION(instruction, block))
            if (!check_instruction(inspection, instruction))
                return false;
    map_put(&inspection->finished, function, function);
    return true;
}

bool constructs_check(struct hls_kernel *kernel, struct engine *engine, LLVMModuleRef module)
{
    struct inspection inspection = {kernel, engine, {.arena = kernel->arena}, {.arena = kernel->arena}};

    for (EACH_FUNCTION(function, module)) {
        if (LLVMIsDeclaration(function))
            continue;
        *ARENA_APPEND(kernel->arena, kernel->defined, kernel->defined_count) =
            arena_printf(kernel->arena, "%s", value_name(function));
        if (!check_function(&inspection, function))
            return false;
    }
    return true;
}

bool constructs_check_calls(const struct hls_kernel *kernel)
{
    for (const struct call_out *call = kernel->calls_out; call < kernel->calls_out + kernel->call_out_count; call++) {
        int index = 0;

        while (index < kernel->defined_count && strcmp(kernel->defined[index], call->name) != 0)
            index++;
        if (index == kernel->defined_count)
            return DIAG_FAIL(kernel->diag, call->where, "a call of %s does not synthesise: it is no part of the kernel",
                             plain_name(kernel->arena, call->name));
    }
    return true;
}
