/* Building a project into one module, and the variables and functions in it. */
#include "sim/engine/ir.h"

#include "support/cleanup.h"
#include "support/files.h"
#include "support/text.h"

#include <ctype.h>
#include <llvm-c/Linker.h>
#include <stdlib.h>
#include <string.h>

static void report_diagnostic(LLVMDiagnosticInfoRef info, void *context)
{
    const struct engine *engine = context;
    char *description = LLVMGetDiagInfoDescription(info);

    if (LLVMGetDiagInfoSeverity(info) == LLVMDSError)
        diag_error(engine->diag, NOWHERE, "cannot build for the virtual board: %s", description);
    LLVMDisposeMessage(description);
}

/* Which source has a variable; linking forgets it. */
struct origin {
    const char *name;
    int source;
};

struct origins {
    struct origin *items;
    int count;
};

static void note_origins(struct arena *arena, struct origins *origins, LLVMModuleRef module, int source)
{
    for (EACH_GLOBAL(global, module)) {
        const char *name = value_name(global);
        int known = strstr(name, STATIC_MARK) ? origins->count : 0;

        while (known < origins->count && strcmp(origins->items[known].name, name) != 0)
            known++;
        if (known == origins->count)
            *ARENA_APPEND(arena, origins->items, origins->count) =
                (struct origin){arena_copy_text(arena, name, strlen(name)), source};
        else if (!LLVMIsDeclaration(global))
            origins->items[known].source = source;
    }
}

/* Of a C++ variable's mangled name, the last identifier. */
static const char *plain_name(struct arena *arena, const char *name)
{
    size_t length = strcspn(name, STATIC_MARK);
    const char *end = name + length;

    for (const char *at = starts_with(name, "_Z") ? name : end; at < end; at++) {
        char *identifier;
        const size_t count = isdigit((unsigned char)*at) ? strtoul(at, &identifier, 10) : 0;

        if (count > 0 && count <= (size_t)(end - identifier)) {
            name = identifier;
            length = count;
            at = identifier + count - 1;
        }
    }
    return arena_copy_text(arena, name, length);
}

static bool add_symbol(struct engine *engine, const struct origin *origin)
{
    LLVMValueRef global = LLVMGetNamedGlobal(engine->module, origin->name);

    if (!global || starts_with(origin->name, "llvm."))
        return true;
    struct variable_record *record = ARENA_NEW(engine->arena, struct variable_record, 1);
    LLVMTypeRef type = LLVMGlobalGetValueType(global);
    LLVMValueRef value = LLVMGetInitializer(global);
    const char *section = LLVMGetSection(global);
    const uint64_t bytes = LLVMTypeIsSized(type) ? LLVMABISizeOfType(engine->layout, type) : 0;

    record->symbol = (struct symbol){
        .name = plain_name(engine->arena, origin->name),
        .section = section ? section : "",
        .source = origin->source,
        .bytes = (uint32_t)bytes,
        .alignment = LLVMTypeIsSized(type) ? LLVMPreferredAlignmentOfGlobal(engine->layout, global) : 1,
        .is_defined = value != NULL,
        .is_constant = LLVMIsGlobalConstant(global),
        .is_zero = !value || LLVMIsNull(value) || LLVMIsUndef(value),
    };
    record->global = global;
    record->tag = engine_object(engine, record->symbol.name, 0, 0)->tag;
    map_put(&engine->records, global, record);
    *ARENA_APPEND(engine->arena, engine->symbols, engine->symbol_count) = &record->symbol;
    return bytes <= UINT32_MAX ||
           DIAG_FAIL(engine->diag, NOWHERE, "%s is larger than a virtual board's 4 GiB", record->symbol.name);
}

static unsigned result_bits(LLVMValueRef function)
{
    LLVMTypeRef type = LLVMGetReturnType(LLVMGlobalGetValueType(function));

    if (LLVMGetTypeKind(type) == LLVMIntegerTypeKind)
        return LLVMGetIntTypeWidth(type);
    return LLVMGetTypeKind(type) == LLVMPointerTypeKind ? 64 : 0;
}

static bool is_only_called(LLVMValueRef function)
{
    for (LLVMUseRef use = LLVMGetFirstUse(function); use; use = LLVMGetNextUse(use))
        if (!LLVMIsACallInst(LLVMGetUser(use)) || LLVMGetCalledValue(LLVMGetUser(use)) != function)
            return false;
    return true;
}

static void add_functions(struct engine *engine)
{
    size_t room = 0;

    for (EACH_FUNCTION(function, engine->module))
        room++;
    engine->functions = ARENA_NEW(engine->arena, struct function_record, room);
    for (EACH_FUNCTION(function, engine->module)) {
        if (LLVMIsDeclaration(function) || is_instruction(function))
            continue;
        struct function_record *record = &engine->functions[engine->function_count];

        record->function.name = value_name(function);
        record->function.address = FIRST_FUNCTION_ADDRESS + (uint32_t)engine->function_count++ * FUNCTION_SPACING;
        record->signature = signature_of(function);
        record->result_bits = result_bits(function);
        record->needs_address = !engine->board->entry || strcmp(engine->board->entry, record->function.name) == 0 ||
                                !is_only_called(function);
        map_put(&engine->records, function, record);
    }
}

static bool build(struct engine *engine, const char *folder, const struct engine_source *sources, int source_count)
{
    struct origins origins = {0};

    if (source_count == 0)
        return DIAG_FAIL(engine->diag, NOWHERE, "%s holds no sources", folder);
    LLVMModuleRef *modules = translate_sources(engine, folder, sources, source_count);

    if (!modules)
        return false;
    for (int i = 0; i < source_count; i++) {
        LLVMModuleRef module = modules[i];

        if (!optimise_source(engine, module, &sources[i], i))
            return false;
        note_origins(engine->arena, &origins, module, i);
        if (i == 0)
            engine->module = module;
        else if (LLVMLinkModules2(engine->module, module))
            return false;
    }
    LLVMValueRef constructors = LLVMGetNamedGlobal(engine->module, "llvm.global_ctors");

    if (constructors && LLVMGetArrayLength(LLVMGlobalGetValueType(constructors)) > 0)
        return DIAG_FAIL(engine->diag, NOWHERE,
                         "a virtual board runs no constructors: give each static variable a constant value");
    engine->layout = LLVMCreateTargetData(LLVMGetDataLayoutStr(engine->module));
    for (int i = 0; i < origins.count; i++)
        if (!add_symbol(engine, &origins.items[i]))
            return false;
    add_functions(engine);
    return true;
}

struct engine *engine_build(struct arena *arena, struct diag *diag, const struct board *board, const char *folder,
                            const struct engine_source *sources, int source_count)
{
    struct engine *engine = ARENA_NEW(arena, struct engine, 1);

    engine->arena = engine->records.arena = arena;
    engine->diag = diag;
    engine->board = board;
    engine->context = LLVMContextCreate();
    LLVMContextSetDiagnosticHandler(engine->context, report_diagnostic, engine);
    engine->scratch = unpack_stand_ins(engine);
    if (engine->scratch && memories_create(engine) && build(engine, folder, sources, source_count))
        return engine;
    engine_free(engine);
    return NULL;
}

struct symbol **engine_symbols(struct engine *engine, int *count)
{
    *count = engine->symbol_count;
    return engine->symbols;
}

struct symbol *engine_symbol(struct engine *engine, const char *name)
{
    for (int i = 0; i < engine->symbol_count; i++)
        if (strcmp(engine->symbols[i]->name, name) == 0)
            return engine->symbols[i];
    return NULL;
}

struct function *engine_function(struct engine *engine, const char *name)
{
    LLVMValueRef function = LLVMGetNamedFunction(engine->module, name);

    return function ? map_get(&engine->records, function) : NULL;
}

struct function *engine_function_at(struct engine *engine, uint32_t address)
{
    const uint32_t offset = address - FIRST_FUNCTION_ADDRESS;

    if (offset % FUNCTION_SPACING != 0 || offset / FUNCTION_SPACING >= (uint32_t)engine->function_count)
        return NULL;
    return &engine->functions[offset / FUNCTION_SPACING].function;
}

bool engine_link(struct engine *engine)
{
    for (int i = 0; i < engine->symbol_count; i++) {
        const struct variable_record *record = (const struct variable_record *)engine->symbols[i];

        if (!record->symbol.is_defined && !record->symbol.address && LLVMGetFirstUse(record->global))
            return DIAG_FAIL(engine->diag, NOWHERE, "nothing defines the variable %s", record->symbol.name);
        engine->objects[record->tag].address = record->symbol.address;
        engine->objects[record->tag].bytes = record->symbol.bytes;
    }
    return generate_code(engine);
}

void engine_free(struct engine *engine)
{
    if (!engine)
        return;
    if (engine->jit)
        LLVMConsumeError(LLVMOrcDisposeLLJIT(engine->jit));
    if (engine->layout)
        LLVMDisposeTargetData(engine->layout);
    LLVMContextDispose(engine->context);
    if (engine->scratch)
        folder_remove(engine->scratch);
    cores_free(engine);
    memories_free(engine);
}
