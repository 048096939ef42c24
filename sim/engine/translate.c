/* Sources to LLVM modules, through clang. Starting clang takes longer than compiling a file of the runtime, so one
 * process preprocesses all the sources of a language, and another compiles them, each still by itself. */
#include "sim/engine/ir.h"

#include "sim/engine/scan.h"
#include "support/command_line.h"
#include "support/embedded.h"
#include "support/files.h"
#include "support/process.h"
#include "support/text.h"

#include <llvm-c/BitReader.h>
#include <string.h>

#define COMMON_STAND_INS "sim/engine/device/"

/* The sources of one language. */
struct batch {
    struct engine *engine;
    bool is_c;
    int count;
    const char **paths;
    LLVMModuleRef **modules; /* where each goes */
};

const char *unpack_stand_ins(struct engine *engine)
{
    const char *scratch = folder_create_temporary(engine->arena, engine->diag), *own = engine->board->stand_ins;

    for (const struct embedded_file *file = embedded_files; scratch && file->path; file++) {
        if (!starts_with(file->path, COMMON_STAND_INS) && !(own && starts_with(file->path, own)))
            continue;
        const char *path = path_join(engine->arena, scratch, file->path);
        const char *folder = path_folder(engine->arena, path);

        if (!folder_create(engine->diag, folder) || !file_write(engine->diag, path, file->text, strlen(file->text)))
            return NULL;
    }
    return scratch;
}

/* WebAssembly is only a data layout here: little-endian, naturally aligned, and known to every clang. */
static struct command_line clang_command(const struct engine *engine, bool is_c)
{
    struct command_line command = {.arena = engine->arena};

    command_line_add(&command,
                     WORDS("clang", engine->board->wide_pointers ? "--target=wasm64" : "--target=wasm32",
                           "-ffreestanding", "-nostdlibinc", "-O2", "-fno-strict-aliasing", "-ffp-contract=off",
                           "-fno-math-errno", "-fno-common", "-fno-color-diagnostics", "-Qunused-arguments",
                           "-Werror=implicit-function-declaration", "-Werror=return-type", "-Werror=uninitialized"));
    if (is_c)
        command_line_add(&command, WORDS("-std=gnu11"));
    else
        command_line_add(&command, WORDS("-std=gnu++17", "-fno-exceptions", "-fno-rtti", "-fno-threadsafe-statics",
                                         "-fno-c++-static-destructors"));
    command_line_add(&command, engine->board->flags);
    return command;
}

/* The driver would start a compiler for each file, so it sees only the last. The results follow each other in order. */
static bool run_clang(const struct batch *batch, struct command_line *command, struct process_result *result)
{
    struct engine *engine = batch->engine;

    for (int i = 0; i + 1 < batch->count; i++)
        command_line_add(command, WORDS("-Xclang", batch->paths[i]));
    command_line_add(command, WORDS("-o", "-", batch->paths[batch->count - 1]));
    return process_run(engine->arena, engine->diag, command->words, result) &&
           process_had_room(engine->diag, command->words[0], result) &&
           (result->status == 0 ||
            DIAG_FAIL(engine->diag, NOWHERE, "the project does not compile for the virtual board:\n%s", result->log));
}

/* Each preprocessed source begins with a line that names it, and then one that enters the predefined macros. */
static size_t source_length(const char *text)
{
    static const char second_line[] = "\n# 1 \"<built-in>\" 1\n";
    const char *own = strstr(text, second_line), *next = own ? strstr(own + 1, second_line) : NULL;

    if (!next)
        return strlen(text);
    return (size_t)((const char *)memrchr(text, '\n', (size_t)(next - text)) + 1 - text);
}

/* Replaces each path with that of the preprocessed text, in which the vendor's syntax has become C. */
static bool preprocess(struct batch *batch, const char *folder)
{
    struct engine *engine = batch->engine;
    struct arena *arena = engine->arena;
    struct command_line command = clang_command(engine, batch->is_c);
    struct process_result result;

    /* Microsoft's extensions are what makes clang expand the macros in a pragma that it does not know. */
    command_line_add(&command, WORDS("-E", "-fms-extensions", "-I", folder, "-I", path_join(arena, folder, "runtime")));
    if (engine->board->stand_ins)
        command_line_add(&command, WORDS("-I", path_join(arena, engine->scratch, engine->board->stand_ins)));
    command_line_add(&command,
                     WORDS("-I", path_join(arena, engine->scratch, COMMON_STAND_INS), "-x", batch->is_c ? "c" : "c++"));
    if (!run_clang(batch, &command, &result))
        return false;
    for (int i = 0; i < batch->count; i++) {
        const size_t length = source_length(result.output);
        const char *text =
            rewrite_vendor_syntax(arena, engine->diag, engine->board, arena_copy_text(arena, result.output, length));

        result.output += length;
        batch->paths[i] = arena_printf(arena, "%s/source%d", engine->scratch, i);
        if (!text || !file_write(engine->diag, batch->paths[i], text, strlen(text)))
            return false;
    }
    return true;
}

/* Bitcode is a magic word and then blocks, each with two words before it, of which the second counts its words. */
static size_t bitcode_length(const char *bitcode, size_t most)
{
    uint32_t header[2];
    size_t length = sizeof *header;

    while (length + sizeof header <= most && memcmp(bitcode + length, bitcode, sizeof *header) != 0) {
        memcpy(header, bitcode + length, sizeof header);
        length += sizeof header + header[1] * sizeof *header;
    }
    return length < most ? length : most;
}

static bool translate(const struct batch *batch)
{
    struct engine *engine = batch->engine;
    struct command_line command = clang_command(engine, batch->is_c);
    struct process_result result;

    command_line_add(&command, WORDS("-c", "-emit-llvm", "-Xclang", "-disable-llvm-passes", "-gline-tables-only",
                                     "-fdebug-compilation-dir=/", "-x", batch->is_c ? "cpp-output" : "c++-cpp-output"));
    if (!run_clang(batch, &command, &result))
        return false;
    for (size_t i = 0, offset = 0; i < (size_t)batch->count; i++) {
        const size_t length = bitcode_length(result.output + offset, result.output_bytes - offset);
        LLVMMemoryBufferRef buffer =
            LLVMCreateMemoryBufferWithMemoryRange(result.output + offset, length, batch->paths[i], false);
        const bool failed = LLVMParseBitcodeInContext2(engine->context, buffer, batch->modules[i]);

        LLVMDisposeMemoryBuffer(buffer);
        if (failed) {
            diag_hint(engine->diag, "the clang on PATH must be no newer than LLVM %d, which tilec was built with",
                      LLVM_VERSION_MAJOR);
            return false;
        }
        offset += length;
    }
    return true;
}

LLVMModuleRef *translate_sources(struct engine *engine, const char *folder, const struct engine_source *sources,
                                 int count)
{
    struct arena *arena = engine->arena;
    LLVMModuleRef *modules = ARENA_NEW(arena, LLVMModuleRef, (size_t)count);
    const char *project = path_for_tool(arena, folder);

    for (int is_c = 0; is_c < 2; is_c++) {
        struct batch batch = {engine, is_c, .paths = ARENA_NEW(arena, const char *, (size_t)count),
                              .modules = ARENA_NEW(arena, LLVMModuleRef *, (size_t)count)};

        for (int i = 0; i < count; i++) {
            if (ends_with(sources[i].path, ".c") != batch.is_c)
                continue;
            const char *root =
                sources[i].is_stand_in ? path_join(arena, engine->scratch, engine->board->stand_ins) : project;

            batch.paths[batch.count] = path_join(arena, root, sources[i].path);
            batch.modules[batch.count++] = &modules[i];
        }
        if (batch.count > 0 && !(preprocess(&batch, project) && translate(&batch)))
            return NULL;
    }
    return modules;
}
