/* Pragmas and services as calls in the IR. */
#include "sim/hls/kernel.h"

#include "support/text.h"

#include <llvm-c/DebugInfo.h>
#include <stdlib.h>
#include <string.h>

#define MARK_PRAGMA "__hls_pragma"

struct rewrite kernel_note_pragma(struct hls_kernel *kernel, struct arena *arena, const char *text)
{
    if (strncasecmp(text, "HLS ", strlen("HLS ")) != 0)
        return (struct rewrite){0};
    const struct hls_pragma pragma = hls_pragma_parse(arena, text + strlen("HLS "));
    const char *variable = hls_pragma_value(&pragma, "variable");

    *ARENA_APPEND(kernel->arena, kernel->pragmas, kernel->pragma_count) = pragma;
    return (struct rewrite){.text = arena_printf(arena, MARK_PRAGMA "(%d, %s%s);", kernel->pragma_count - 1,
                                                 variable ? "&" : "0", variable ? variable : "")};
}

const struct hls_pragma *pragma_at(const struct hls_kernel *kernel, LLVMValueRef instruction)
{
    const int index = mark_id(instruction, MARK_PRAGMA);

    return index >= 0 && index < kernel->pragma_count ? &kernel->pragmas[index] : NULL;
}

bool pragma_is(const struct hls_pragma *pragma, const char *name)
{
    return pragma && strcasecmp(pragma->name, name) == 0;
}

const char *callee_name(LLVMValueRef instruction)
{
    LLVMValueRef callee = LLVMIsACallInst(instruction) ? base_of(LLVMGetCalledValue(instruction)) : NULL;

    return callee && LLVMIsAFunction(callee) ? value_name(callee) : "";
}

bool is_real_call(LLVMValueRef instruction)
{
    const char *name = callee_name(instruction);

    return *name && !starts_with(name, "llvm.") && !starts_with(name, "__hls_");
}

LLVMValueRef base_of(LLVMValueRef pointer)
{
    for (;;) {
        const LLVMOpcode opcode = LLVMIsAInstruction(pointer)    ? LLVMGetInstructionOpcode(pointer)
                                  : LLVMIsAConstantExpr(pointer) ? LLVMGetConstOpcode(pointer)
                                                                 : LLVMRet;

        if (opcode != LLVMBitCast && opcode != LLVMGetElementPtr)
            return pointer;
        pointer = LLVMGetOperand(pointer, 0);
    }
}

void add_mark(LLVMValueRef before, const char *service, int id, LLVMValueRef pointer)
{
    LLVMModuleRef module = LLVMGetGlobalParent(LLVMGetBasicBlockParent(LLVMGetInstructionParent(before)));
    LLVMContextRef context = LLVMGetModuleContext(module);
    LLVMTypeRef parameters[] = {LLVMInt32TypeInContext(context), LLVMPointerType(LLVMInt8TypeInContext(context), 0)};
    LLVMTypeRef type = LLVMFunctionType(LLVMVoidTypeInContext(context), parameters, pointer ? 2 : 1, false);
    LLVMValueRef function = LLVMGetNamedFunction(module, service);
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(context);

    LLVMPositionBuilderBefore(builder, before);
    LLVMSetCurrentDebugLocation2(builder, LLVMInstructionGetDebugLoc(before));
    LLVMValueRef arguments[] = {LLVMConstInt(parameters[0], (unsigned)id, false),
                                pointer ? LLVMBuildBitCast(builder, pointer, parameters[1], "") : NULL};

    LLVMBuildCall2(builder, type, function ? function : LLVMAddFunction(module, service, type), arguments,
                   pointer ? 2 : 1, "");
    LLVMDisposeBuilder(builder);
}

int mark_id(LLVMValueRef instruction, const char *service)
{
    if (strcmp(callee_name(instruction), service) != 0 || !LLVMIsAConstantInt(LLVMGetOperand(instruction, 0)))
        return -1;
    return (int)LLVMConstIntGetZExtValue(LLVMGetOperand(instruction, 0));
}

LLVMValueRef first_after_phis(LLVMBasicBlockRef block)
{
    LLVMValueRef instruction = LLVMGetFirstInstruction(block);

    while (LLVMIsAPHINode(instruction) || LLVMIsAAllocaInst(instruction))
        instruction = LLVMGetNextInstruction(instruction);
    return instruction;
}

struct location place_of(struct engine *engine, LLVMValueRef instruction)
{
    return site_location(engine, LLVMInstructionGetDebugLoc(instruction));
}

const char *plain_name(struct arena *arena, const char *name)
{
    char *start;

    if (!starts_with(name, "_Z"))
        return arena_printf(arena, "%s", name);
    const size_t length = strtoul(name + strcspn(name, "123456789"), &start, 10);

    return length > 0 && length <= strlen(start) ? arena_copy_text(arena, start, length)
                                                 : arena_printf(arena, "%s", name);
}
