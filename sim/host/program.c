#include "sim/host/program.h"

#include "codegen/llvm/isa.h"
#include "codegen/project.h"
#include "support/cleanup.h"
#include "support/command_line.h"
#include "support/files.h"
#include "support/process.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static void add_files(struct command_line *line, const char *folder, const char *pattern)
{
    size_t count;
    const char **paths = folder_list(line->arena, folder, pattern, &count);

    for (size_t i = 0; i < count; i++)
        command_line_add(line, WORDS(paths[i]));
}

static bool open_stream(struct arena *arena, struct diag *diag, struct host_program *program, const char *name,
                        const char *mode)
{
    const char *path = path_join(arena, program->work_folder, name);

    program->stream = fopen(path, mode);
    return program->stream || DIAG_FAIL(diag, NOWHERE, "cannot open %s: %s", path, strerror(errno));
}

bool host_program_open(struct arena *arena, struct diag *diag, struct host_program *program)
{
    const struct isa *isa = isa_of(program->chip), *own = isa_of_this_machine();

    if (!isa)
        return DIAG_FAIL(diag, NOWHERE, "the project's plan names no instruction set in units.cpu");
    program->emulated = !own || strcmp(own->architecture, isa->architecture) != 0;
    if (!program->emulated && isa->lanes > own->lanes) {
        diag_error(diag, NOWHERE, "the code needs %s, which this CPU lacks", isa->title);
        diag_hint(diag, "try --cpu %s", own->name);
        return false;
    }
    program->work_folder = program->kept_folder ? program->kept_folder : folder_create_temporary(arena, diag);
    return program->work_folder && open_stream(arena, diag, program, "request", "wb");
}

static bool write_driver(struct arena *arena, struct diag *diag, const struct host_program *program)
{
    struct project sources = {.arena = arena, .prefix = program->prefix};

    project_add_template(&sources, "driver.c", program->driver, NULL);
    project_add_template(&sources, "host-driver.h", "sim/host/device/host-driver.h", NULL);
    project_add_template(&sources, "host-exchange.h", "sim/host/device/host-exchange.h", NULL);
    for (const struct project_file *file = sources.files; file < sources.files + sources.file_count; file++)
        if (!file_write(diag, path_join(arena, program->work_folder, file->name), file->data, file->size))
            return false;
    return true;
}

static bool build(struct arena *arena, struct diag *diag, const struct host_program *program, const char *executable)
{
    const char *folder = path_for_tool(arena, program->folder);
    const char *runtime = path_join(arena, folder, "runtime");
    struct command_line line = {.arena = arena};

    command_line_add(
        &line, WORDS(program->emulated ? arena_printf(arena, "%s-gcc", chip_word(program->chip, "triple")) : "cc"));
    command_line_add(&line, WORDS("-std=c11", "-D_GNU_SOURCE", "-ffp-contract=off", "-O2", "-pipe", "-pthread",
                                  "-iquote", folder, "-iquote", runtime, "-o", executable,
                                  path_join(arena, program->work_folder, "driver.c")));
    command_line_add(&line, isa_of(program->chip)->c_flags);
    if (program->emulated)
        command_line_add(&line, WORDS("-static"));
    add_files(&line, runtime, "*.c");
    add_files(&line, folder, "kernels*.o");
    return write_driver(arena, diag, program) && process_check(arena, diag, line.words);
}

bool host_program_run(struct arena *arena, struct diag *diag, struct host_program *program)
{
    const char *const words[] = {arena_printf(arena, "qemu-%s", isa_of(program->chip)->architecture),
                                 path_join(arena, program->work_folder, "driver"),
                                 path_join(arena, program->work_folder, "request"),
                                 path_join(arena, program->work_folder, "reply"),
                                 path_join(arena, program->folder, "weights.bin"),
                                 NULL};
    const bool failed = ferror(program->stream), written = fclose(program->stream) == 0 && !failed;
    struct process_result result;

    program->stream = NULL;
    if (!written)
        return DIAG_FAIL(diag, NOWHERE, "cannot write %s: %s", words[2], strerror(errno));
    if (!(file_exists(words[1]) || build(arena, diag, program, words[1])) ||
        !process_run(arena, diag, words + !program->emulated, &result))
        return false;
    if (result.status > SIGNAL_STATUS)
        return DIAG_FAIL(diag, NOWHERE, "the project was ended by a signal: %s",
                         strsignal(result.status - SIGNAL_STATUS));
    if (result.status != 0)
        return DIAG_FAIL(diag, NOWHERE, "the project failed: %.*s", (int)strcspn(result.log, "\n"), result.log);
    return open_stream(arena, diag, program, "reply", "rb");
}

bool host_program_read(struct diag *diag, struct host_program *program, void *data, size_t bytes)
{
    return fread(data, 1, bytes, program->stream) == bytes ||
           DIAG_FAIL(diag, NOWHERE, "the project stopped before it gave all its results");
}

const char *host_program_read_line(struct arena *arena, struct host_program *program)
{
    char *line = NULL;
    const ssize_t length = getline(&line, &(size_t){0}, program->stream);
    const char *copy = length > 0 ? arena_copy_text(arena, line, (size_t)length) : NULL;

    free(line);
    return copy;
}

void host_program_close(struct host_program *program)
{
    if (program->stream)
        fclose(program->stream);
    if (program->work_folder && !program->kept_folder)
        folder_remove(program->work_folder);
}
