#include "codegen/llvm/backend.h"

#include "codegen/c/heads.h"
#include "codegen/c/networks.h"
#include "codegen/c/printer.h"
#include "codegen/llvm/host_project.h"
#include "codegen/llvm/kernels.h"
#include "codegen/llvm/module.h"
#include "codegen/llvm/schedule.h"
#include "support/files.h"

#include <inttypes.h>
#include <string.h>

struct schedule_request {
    const struct compilation *compilation;
    const char *prefix;
};

static void generate(struct emitter *e, const void *context)
{
    const struct schedule_request *request = context;

    emit_schedule(e, request->compilation, request->prefix);
}

/* The runtime's kernels are inline, so each that the object file calls gets a name that it can link to. */
static void print_kernel_entries(struct text *out, const struct program *program)
{
    for (const struct phase *phase = program->phases; phase < program->phases + program->phase_count; phase++) {
        for (int i = 0; i < phase->call_count; i++) {
            const char *function = phase->calls[i]->kernel->function;

            if (function && !strstr(text_string(out), arena_printf(out->arena, " %s(", function)))
                text_printf(out,
                            "void rt_call_%s(const struct rt_layer *layer, const struct rt_tile *tile)\n"
                            "{\n    %s(layer, tile);\n}\n\n",
                            function + strlen("rt_"), function);
        }
    }
}

static void print_model(struct text *out, const struct compilation *compilation)
{
    const struct program *program = compilation->program;
    const struct chip *chip = compilation->chip;
    const char *suffix = name_suffix(out->arena, compilation);

    text_puts(out,
              "\n/* Into how many parts the work of each group is split. */\nstatic const int rt_group_parts[] = {\n");
    for (int i = 0; i < program->phase_count; i++)
        text_printf(out, "    %d, /* %s */\n", program->phases[i].parts, phase_entry(&program->phases[i])->name);
    text_printf(out, "};\n\nrt_part_runner rt_run_part%s;\n", suffix);
    print_model_outline(out, compilation);
    text_printf(out,
                "    .threads = %d,\n    .group_parts = rt_group_parts,\n    .workspace_bytes = %" PRId64 ",\n"
                "    .run_part = rt_run_part%s,\n};\n",
                chip->cores, workspace_offset(compilation, chip->memory_count), suffix);
    if (compilation->id == 0)
        print_network_table(out, "rt_model", compilation);
}

static void add_model(struct project *project, const struct compilation *compilation)
{
    struct text out = {.arena = project->arena};

    text_puts(&out, "/* The figures of this network's plan, and the kernels that are not in the object file. */\n"
                    "#include \"model.h\"\n");
    /* The first network's file has the kernels of all. */
    for (const struct compilation *each = compilation; compilation->id == 0 && each; each = each->next)
        use_kernel_files(project, &out, each->program);
    text_puts(&out, "\n");
    for (const struct compilation *each = compilation; compilation->id == 0 && each; each = each->next)
        print_kernel_entries(&out, each->program);
    print_heads(&out, compilation->graph, compilation->program);
    print_model(&out, compilation);
    project_add_text(project,
                     arena_printf(project->arena, "runtime/model%s.c", name_suffix(project->arena, compilation)),
                     text_string(&out));
}

static bool emit(struct project *project, struct diag *diag, const struct compilation *compilation)
{
    static const char *const files[] = {"runtime/host/network/model.h", "runtime/host/network/runner.c", NULL};

    host_project_add(project, compilation->chip, "runtime/host/network", path_name(compilation->network->source->path));
    add_linux_network(project);
    project_add_runtime(project, files);
    add_network_ids(project, compilation);
    for (const struct compilation *each = compilation; each; each = each->next) {
        const struct schedule_request schedule = {each, project->prefix};
        const char *name = arena_printf(project->arena, "kernels%s", name_suffix(project->arena, each));

        add_model(project, each);
        if (!module_add(project, diag,
                        &(struct module_request){each->chip, name, each->keep_intermediate, generate, &schedule}))
            return false;
    }
    return true;
}

static const struct kernel *const kernels[] = {
    &host_direct.kernel,    &host_integer_direct.kernel, &host_depthwise.kernel,
    &host_pool.kernel,      &host_elementwise.kernel,    &host_integer_elementwise.kernel,
    &host_winograd2.kernel, &host_winograd4.kernel,      NULL,
};

const struct backend llvm_backend = {.kernels = kernels, .emit = emit};
