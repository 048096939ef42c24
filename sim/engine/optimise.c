/* One source through the optimiser, as the vendor's compiler would see it: alone. */
#include "sim/engine/ir.h"

#include "support/files.h"

#include <llvm-c/Transforms/PassBuilder.h>
#include <string.h>

bool succeeded(struct engine *engine, LLVMErrorRef error)
{
    if (!error)
        return true;
    char *message = LLVMGetErrorMessage(error);

    diag_error(engine->diag, NOWHERE, "cannot build for the virtual board: %s", message);
    LLVMDisposeErrorMessage(message);
    return false;
}

bool run_passes(struct engine *engine, LLVMModuleRef module, const char *passes, LLVMTargetMachineRef machine)
{
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMErrorRef error = LLVMRunPasses(module, passes, machine, options);

    LLVMDisposePassBuilderOptions(options);
    return succeeded(engine, error);
}

static bool is_local(LLVMValueRef global)
{
    return LLVMGetLinkage(global) == LLVMInternalLinkage || LLVMGetLinkage(global) == LLVMPrivateLinkage;
}

static bool is_annotation(LLVMValueRef global)
{
    return LLVMGetSection(global) && strcmp(LLVMGetSection(global), "llvm.metadata") == 0;
}

/* The optimiser would split, shrink and merge static variables, which a board places by name. */
static void expose_statics(struct arena *arena, LLVMModuleRef module, int index)
{
    for (EACH_GLOBAL(global, module)) {
        if (!is_local(global) || is_annotation(global))
            continue;
        const char *name = arena_printf(arena, "%s" STATIC_MARK "%d", value_name(global), index);

        LLVMSetValueName2(global, name, strlen(name));
        LLVMSetLinkage(global, LLVMExternalLinkage);
    }
}

static bool is_written_in(LLVMValueRef function, const char *path)
{
    unsigned length = 0;
    const char *file = LLVMGetDebugLocFilename(function, &length);

    return length > 0 && strcmp(path_name(file), path_name(path)) == 0;
}

bool optimise_source(struct engine *engine, LLVMModuleRef module, const struct engine_source *source, int index)
{
    expose_statics(engine->arena, module, index);
    if (engine->board->prepare && !engine->board->prepare(engine->board->context, engine, module, index))
        return false;
    if (source->is_schedule && !run_passes(engine, module, "function(sroa,early-cse,simplifycfg)", NULL))
        return false;
    for (EACH_FUNCTION(function, module)) {
        if (LLVMIsDeclaration(function))
            continue;
        /* These stop the optimiser from inventing loads, which could meet poison. */
        add_attribute(function, "sanitize_address");
        add_attribute(function, "sanitize_thread");
        add_attribute(function, "noimplicitfloat"); /* and this from vectorising */
        if (source->is_schedule && is_written_in(function, source->path) && !has_attribute(function, "alwaysinline")) {
            add_attribute(function, "noinline");
            add_attribute(function, "optnone");
        }
    }
    if (!run_passes(engine, module, "default<O2>,function(loop-simplify)", NULL))
        return false;
    expose_statics(engine->arena, module, index); /* the tables that it made */
    return true;
}
