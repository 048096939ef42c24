/* What the virtual boards read of a project that may have been edited. */
#include "tests/fuzz/readers.h"

#include "sim/c66x/chip.h"
#include "sim/c66x/linker_file.h"
#include "sim/engine/scan.h"
#include "sim/hls/kernel.h"

static struct rewrite note_hls_pragma(void *kernel, struct arena *arena, const char *text)
{
    return kernel_note_pragma(kernel, arena, text);
}

static const char *spell_launch(void *context, struct arena *arena, const char *kernel, const char *configuration)
{
    (void)context;
    return arena_printf(arena, "launch(%s, %s)", kernel, configuration);
}

bool read_pragmas(const struct fuzz_input *input)
{
    struct board ti = {.context = ARENA_NEW(input->arena, struct c66x_machine, 1), .launch = spell_launch};
    const struct board hls = {.context = &(struct hls_kernel){.arena = input->arena}, .pragma = note_hls_pragma};

    describe_compiler(&ti);
    rewrite_vendor_syntax(input->arena, &(struct diag){0}, &hls, input->bytes);
    return rewrite_vendor_syntax(input->arena, input->diag, &ti, input->bytes);
}

bool read_linker_file(const struct fuzz_input *input)
{
    struct linker_file file;

    return linker_file_read(input->arena, input->diag, input->path, &file);
}
