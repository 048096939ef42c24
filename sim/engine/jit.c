/* Host code for the device's functions. */
#include "sim/engine/ir.h"

#include <llvm-c/Comdat.h>
#include <llvm-c/DebugInfo.h>

#define CODE_TABLE "device.code"

#if LLVM_VERSION_MAJOR >= 18
#define COMBINE "instcombine<no-verify-fixpoint>"
#else
#define COMBINE "instcombine"
#endif

#define TIDYING "globaldce,always-inline,function(early-cse," COMBINE "),globaldce"

static LLVMTargetMachineRef host_machine(struct engine *engine)
{
    char *triple = LLVMGetDefaultTargetTriple(), *cpu = LLVMGetHostCPUName(), *features = LLVMGetHostCPUFeatures();
    char *message = NULL;
    LLVMTargetMachineRef machine = NULL;
    LLVMTargetRef target;

    LLVMInitializeNativeTarget();
    LLVMInitializeNativeAsmPrinter();
    if (LLVMGetTargetFromTriple(triple, &target, &message))
        diag_error(engine->diag, NOWHERE, "LLVM cannot compile for this host: %s", message);
    else
        machine = LLVMCreateTargetMachine(target, triple, cpu, features,
                                          engine->board->is_brief ? LLVMCodeGenLevelNone : LLVMCodeGenLevelLess,
                                          LLVMRelocStatic, LLVMCodeModelLarge);
    LLVMDisposeMessage(message);
    LLVMDisposeMessage(features);
    LLVMDisposeMessage(cpu);
    LLVMDisposeMessage(triple);
    return machine;
}

/* A copy of the device's module for the host, whose names lead to the same records. */
static LLVMModuleRef copy_module(struct engine *engine, LLVMTargetMachineRef machine)
{
    LLVMModuleRef module = LLVMCloneModule(engine->module);
    LLVMTargetDataRef layout = LLVMCreateTargetDataLayout(machine);
    char *triple = LLVMGetTargetMachineTriple(machine);
    LLVMValueRef copy = LLVMGetFirstGlobal(module);

    for (EACH_GLOBAL(global, engine->module)) {
        map_put(&engine->records, copy, map_get(&engine->records, global));
        copy = LLVMGetNextGlobal(copy);
    }
    copy = LLVMGetFirstFunction(module);
    for (EACH_FUNCTION(function, engine->module)) {
        map_put(&engine->records, copy, map_get(&engine->records, function));
        copy = LLVMGetNextFunction(copy);
    }
    LLVMSetTarget(module, triple);
    LLVMSetModuleDataLayout(module, layout);
    LLVMDisposeMessage(triple);
    LLVMDisposeTargetData(layout);
    return module;
}

/* Leaves one public name: a table of the functions' code. No device name can then stand for one of the host's. */
static void hide_names(struct engine *engine, LLVMModuleRef module)
{
    LLVMTypeRef pointer = LLVMPointerType(LLVMInt8TypeInContext(engine->context), 0);
    LLVMValueRef *entries = ARENA_NEW(engine->arena, LLVMValueRef, (size_t)engine->function_count);
    unsigned count = 0;

    for (LLVMValueRef global; (global = LLVMGetFirstGlobal(module)); LLVMDeleteGlobal(global))
        LLVMReplaceAllUsesWith(global, LLVMGetUndef(LLVMTypeOf(global)));
    for (EACH_FUNCTION(function, module)) {
        if (LLVMIsDeclaration(function))
            continue;
        const struct function_record *record = map_get(&engine->records, function);

        if (record)
            entries[count++] = record->needs_address ? LLVMConstBitCast(function, pointer) : LLVMConstNull(pointer);
        LLVMSetValueName2(function, "", 0);
        LLVMSetComdat(function, NULL);
        LLVMSetSection(function, "");
        LLVMSetVisibility(function, LLVMDefaultVisibility);
        LLVMSetLinkage(function, LLVMInternalLinkage);
    }
    LLVMValueRef table = LLVMConstArray(pointer, entries, count);

    LLVMSetInitializer(LLVMAddGlobal(module, LLVMTypeOf(table), CODE_TABLE), table);
}

static LLVMMemoryBufferRef compile_for_host(struct engine *engine, LLVMTargetMachineRef machine)
{
    LLVMModuleRef module = copy_module(engine, machine);
    LLVMMemoryBufferRef object = NULL;
    char *message = NULL;

    if (lower_module(engine, module)) {
        LLVMStripModuleDebugInfo(module);
        hide_names(engine, module);
        if (run_passes(engine, module, engine->aperture_count > 0 ? TIDYING ",function(slp-vectorizer)" : TIDYING,
                       machine) &&
            LLVMTargetMachineEmitToMemoryBuffer(machine, module, LLVMObjectFile, &message, &object))
            diag_error(engine->diag, NOWHERE, "cannot build for the virtual board: %s", message);
    }
    LLVMDisposeMessage(message);
    LLVMDisposeModule(module);
    return object;
}

/* The code generator's own calls, such as fmodf, go to the host's libraries. */
static bool load_object(struct engine *engine, LLVMMemoryBufferRef object)
{
    LLVMOrcDefinitionGeneratorRef libraries;
    LLVMOrcExecutorAddress address;

    if (!succeeded(engine, LLVMOrcCreateLLJIT(&engine->jit, NULL))) {
        LLVMDisposeMemoryBuffer(object);
        return false;
    }
    LLVMOrcJITDylibRef library = LLVMOrcLLJITGetMainJITDylib(engine->jit);

    if (!succeeded(engine, LLVMOrcLLJITAddObjectFile(engine->jit, library, object)) ||
        !succeeded(engine, LLVMOrcCreateDynamicLibrarySearchGeneratorForProcess(&libraries, 0, NULL, NULL)))
        return false;
    LLVMOrcJITDylibAddGenerator(library, libraries);
    if (!succeeded(engine, LLVMOrcLLJITLookup(engine->jit, &address, CODE_TABLE)))
        return false;
    for (int i = 0; i < engine->function_count; i++)
        engine->functions[i].code = ((void **)(uintptr_t)address)[i];
    return true;
}

bool generate_code(struct engine *engine)
{
    LLVMTargetMachineRef machine = host_machine(engine);

    if (!machine)
        return false;
    LLVMMemoryBufferRef object = compile_for_host(engine, machine);

    LLVMDisposeTargetMachine(machine);
    return object && load_object(engine, object);
}
