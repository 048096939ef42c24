#include "codegen/c66x/backend.h"

#include "codegen/c/heads.h"
#include "codegen/c/networks.h"
#include "codegen/c/printer.h"
#include "codegen/c66x/estimates.h"
#include "codegen/c66x/firmware.h"
#include "codegen/c66x/kernels.h"
#include "runtime/c66x/report.h"
#include "support/files.h"
#include "support/integers.h"

#include <inttypes.h>

enum {
    WORK_BYTES = 96 * 1024, /* of each core's L2, for checking the blob and for 4,096 candidate boxes */
    SLOWEST_MAC_CYCLES = 16,
    SLOWEST_ELEMENT_CYCLES = 1000,
};

static const char *const network_files[] = {
    "runtime/c66x/api.h",    "runtime/c66x/api.c",        "runtime/c66x/network.h",
    "runtime/c66x/report.h", "runtime/c66x/kernels.h",    "runtime/c66x/fill.c",
    "runtime/tile.h",        "runtime/c66x/test_frame.c", NULL};

static const struct memory *external_memory(const struct chip *chip)
{
    return &chip->memories[chip->roles[ROLE_EXTERNAL]];
}

static struct shape input_shape(const struct compilation *compilation)
{
    return compilation->graph->tensors[INPUT_TENSOR].shape;
}

static int64_t largest_input(const struct compilation *first)
{
    return first ? max_i64(shape_elements(input_shape(first)), largest_input(first->next)) : 0;
}

/* The plan's, except that the tiles' arena is also the work area between frames. */
static int64_t arena_bytes(const struct compilation *compilation, int memory)
{
    const int64_t planned = shared_arena_bytes(compilation, memory);
    const int64_t room = memory_capacity(&compilation->chip->memories[memory], compilation->graph->node_count);

    if (memory != compilation->chip->roles[ROLE_TILES])
        return planned;
    return max_i64(planned, min_i64(room + C66X_SPARE_BYTES, WORK_BYTES));
}

/* The arena, and in the external memory the example's buffers too. */
static int64_t buffer_bytes_in(const struct compilation *compilation, int memory)
{
    const int64_t alignment = compilation->chip->memories[memory].alignment;
    const int64_t example[] = {all_blob_bytes(compilation), largest_input(compilation) * (int64_t)sizeof(float),
                               sizeof(struct rt_request), sizeof(struct rt_report)};
    int64_t bytes = round_up_i64(arena_bytes(compilation, memory), alignment);

    for (size_t i = 0; memory == compilation->chip->roles[ROLE_EXTERNAL] && i < COUNT_OF(example); i++)
        bytes += round_up_i64(example[i], alignment);
    return bytes;
}

static bool check_external_room(struct diag *diag, const struct compilation *compilation)
{
    const struct memory *ddr = external_memory(compilation->chip);
    const int64_t needed = buffer_bytes_in(compilation, compilation->chip->roles[ROLE_EXTERNAL]);
    const int64_t room = memory_capacity(ddr, compilation->graph->node_count);

    if (needed <= room)
        return true;
    diag_error(diag, (struct location){compilation->graph->nodes[0].where.source, 0, 0},
               "the weights, the tensors and the example's report need %" PRId64 " bytes of %s; %" PRId64
               " are available",
               needed, ddr->name, room);
    diag_hint(diag, "try a smaller --size or, if the board has more, --set memories.%s.size=BYTES", ddr->name);
    return false;
}

/* Several times what the heaviest op would take on one core, with the slowest kernel. */
static int64_t longest_wait(const struct compilation *compilation)
{
    const struct graph *graph = compilation->graph;
    int64_t cycles = compilation->next ? longest_wait(compilation->next) : 0;

    for (const struct node *node = graph->nodes; node < graph->nodes + graph->node_count; node++) {
        const int64_t elements = shape_elements(node->shape) + shape_elements(node->src.shape);

        cycles = max_i64(cycles, node_macs(node) * SLOWEST_MAC_CYCLES + elements * SLOWEST_ELEMENT_CYCLES);
    }
    return cycles;
}

static const char *title(struct arena *arena, const struct compilation *compilation)
{
    const struct shape input = input_shape(compilation);

    return arena_printf(arena, "%s at %dx%d for the %s",
                        as_comment(arena, path_name(compilation->graph->nodes[0].where.source->path)), input.cols,
                        input.rows, as_comment(arena, compilation->chip->name));
}

/* The first network's schedule defines them for all. */
static void print_arenas(struct text *out, const struct compilation *first, const struct dialect *dialect, bool defines)
{
    for (int i = 0; i < first->chip->memory_count; i++) {
        const struct memory *memory = &first->chip->memories[i];
        const int64_t bytes = arena_bytes(first, i);
        const struct c66x_buffer buffer = {"char", dialect->spaces[i], arena_printf(out->arena, "[%" PRId64 "]", bytes),
                                           bytes};

        if (bytes > 0 && defines)
            text_printf(out, "%s\n\n", c66x_define_buffer(out->arena, memory, buffer));
        else if (bytes > 0)
            text_printf(out, "extern char %s%s;\n\n", buffer.name, bytes < C66X_OBJECT_LIMIT ? buffer.extent : "[]");
    }
    if (defines)
        text_printf(out, "const int rt_inner_floats = %d;\n\n", c66x_inner_floats(first->chip));
}

static void print_phase_list(struct text *out, const char *name, const struct phase *phases, int count)
{
    text_printf(out, "\nstatic const struct rt_phase %s[] = {\n", name);
    for (const struct phase *phase = phases; phase < phases + count; phase++)
        if (phase->parts > 0)
            text_printf(out, "    {rt_%s, %d},\n", phase_entry(phase)->name, phase->parts);
    text_puts(out, "    {0, 0}};\n");
}

static void print_network(struct text *out, const struct compilation *compilation, const struct dialect *dialect)
{
    const struct program *program = compilation->program;
    const int *roles = compilation->chip->roles;
    const struct shape input = input_shape(compilation);
    const char *work = dialect->spaces[roles[ROLE_TILES]];

    print_phase_list(out, "rt_setup_phases", &program->setup, 1);
    print_phase_list(out, "rt_frame_phases", program->phases, program->phase_count);
    text_printf(out,
                "\nconst struct rt_network %s = {\n"
                "    /* blob */ 0x%08" PRIX32 "U, %" PRId64 "U, %" PRId64 "U, rt_setup_phases, rt_frame_phases,\n"
                "    /* input */ %d, %d, %d, rt_outputs, RT_OUTPUT_COUNT, %s, /* work */ %s, sizeof %s};\n",
                network_variable(out->arena, "rt_network", compilation), compilation->blob_layout,
                compilation->blob_offset, compilation->blob_bytes, input.rows, input.cols, input.channels,
                dialect->spaces[roles[ROLE_EXTERNAL]], work, work);
    if (compilation->id == 0)
        print_network_table(out, "rt_network", compilation);
}

static void add_schedule(struct project *project, const struct compilation *first,
                         const struct compilation *compilation)
{
    const struct chip *chip = compilation->chip;
    struct text out = {.arena = project->arena};
    struct dialect dialect = {
        .routine_qualifiers = "static",
        .constant_qualifiers = "static const",
        .context_parameter = "const struct rt_frame *frame",
        .context_argument = "frame",
        .spaces = {[SPACE_INPUT] = "frame->input", [SPACE_BLOB] = "frame->blob"},
    };

    for (int i = 0; i < chip->memory_count; i++)
        dialect.spaces[i] = arena_printf(project->arena, "rt_arena_%s", chip->memories[i].name);
    text_printf(&out,
                "/* The schedule of %s, written by tilec.\n"
                " * Each group of layers is a phase, and core n runs its part n. */\n"
                "#include \"kernels.h\"\n\n#include \"dma.h\"\n#include \"network.h\"\n#include \"team.h\"\n",
                title(project->arena, compilation));
    use_kernel_files(project, &out, compilation->program);
    text_puts(&out, "\n");
    print_arenas(&out, first, &dialect, compilation == first);
    print_program(&out, &dialect, compilation->program);
    print_heads(&out, compilation->graph, compilation->program);
    print_network(&out, compilation, &dialect);
    project_add_text(project, arena_printf(project->arena, "schedule%s.c", name_suffix(project->arena, compilation)),
                     text_string(&out));
}

static const char *example_buffers(struct arena *arena, const struct compilation *compilation)
{
    const struct c66x_buffer buffers[] = {
        {"uint32_t", "rt_blob", "[RT_BLOB_BYTES / 4]", all_blob_bytes(compilation)},
        {"float", "rt_input", "[RT_LARGEST_INPUT]", largest_input(compilation) * (int64_t)sizeof(float)},
        {"struct rt_request", "rt_request", ""},
        {"struct rt_report", "rt_report", ""},
    };
    struct text out = {.arena = arena};

    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        text_printf(&out, "%s\n\n", c66x_define_buffer(arena, external_memory(compilation->chip), buffers[i]));
    return text_string(&out);
}

static const char *memory_rows(struct arena *arena, const struct compilation *compilation)
{
    struct text rows = {.arena = arena};

    for (int i = 0; i < compilation->chip->memory_count; i++)
        text_printf(&rows, "| %s | %" PRId64 " | %" PRId64 " |\n", compilation->chip->memories[i].name,
                    buffer_bytes_in(compilation, i), compilation->chip->memories[i].size);
    return text_string(&rows);
}

static void add_interface(struct project *project, const struct compilation *compilation)
{
    struct arena *arena = project->arena;
    const struct chip *chip = compilation->chip;
    const struct shape input = input_shape(compilation);
    const struct substitution values[] = {
        {"TITLE", title(arena, compilation)},
        {"CORES", arena_printf(arena, "%d", chip->cores)},
        {"FIRST_CORE", arena_printf(arena, "%" PRId64, chip_figure(chip, "first_core"))},
        {"ROWS", arena_printf(arena, "%d", input.rows)},
        {"COLS", arena_printf(arena, "%d", input.cols)},
        {"CHANNELS", arena_printf(arena, "%d", input.channels)},
        {"OUTPUTS", arena_printf(arena, "%d", compilation->graph->output_count)},
        {"BLOB_BYTES", arena_printf(arena, "%" PRId64, all_blob_bytes(compilation))},
        {"LARGEST_INPUT", arena_printf(arena, "%" PRId64, largest_input(compilation))},
        {"BUFFERS", example_buffers(arena, compilation)},
        {"MEMORY_ROWS", memory_rows(arena, compilation)},
        {NULL, NULL},
    };

    project_add_template(project, "rt.h", "runtime/c66x/project/rt.h.in", values);
    project_add_template(project, "main.c", "runtime/c66x/project/main.c.in", values);
    project_add_template(project, "README.md", "runtime/c66x/project/README.md", values);
}

static bool emit(struct project *project, struct diag *diag, const struct compilation *compilation)
{
    if (!check_external_room(diag, compilation))
        return false;
    c66x_add_firmware(project, compilation->chip, longest_wait(compilation));
    add_network_runtime(project);
    project_add_runtime(project, network_files);
    for (const struct compilation *each = compilation; each; each = each->next)
        add_schedule(project, compilation, each);
    add_interface(project, compilation);
    add_network_ids(project, compilation);
    return true;
}

const struct backend c66x_backend = {.kernels = c66x_kernels, .emit = emit};
