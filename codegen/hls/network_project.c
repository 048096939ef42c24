#include "codegen/hls/network.h"

#include "codegen/c/heads.h"
#include "codegen/c/networks.h"
#include "codegen/c/printer.h"
#include "codegen/hls/block_design.h"
#include "codegen/hls/dialect.h"
#include "codegen/hls/network_kernels.h"
#include "codegen/hls/network_table.h"
#include "runtime/hls/network/table.h"
#include "support/embedded.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/integers.h"

#include <inttypes.h>

#define TEMPLATES "runtime/hls/network/"

enum { PAGE_BYTES = 4096 };

static const struct kernel_call *last_call(const struct phase *phase)
{
    return phase->calls[phase->call_count - 1];
}

static bool is_on_host(const struct phase *phase)
{
    return runs_on_host(last_call(phase)->kernel);
}

static bool view_reads(const struct view *view, int tensor)
{
    for (int i = 0; i < view->slice_count; i++)
        if (view->slices[i].tensor == tensor)
            return true;
    return false;
}

/* Whether a tensor that one side has made is wanted on the other. */
static bool crosses(const struct compilation *compilation, int tensor, bool from_host)
{
    const struct program *program = compilation->program;

    for (const struct phase *phase = program->phases; phase < program->phases + program->phase_count; phase++)
        for (int i = 0; is_on_host(phase) != from_host && i < phase->call_count; i++)
            if (view_reads(&phase->calls[i]->node->src, tensor) || view_reads(&phase->calls[i]->node->side, tensor))
                return true;
    return !from_host && compilation->graph->tensors[tensor].is_output;
}

static void print_host_groups(struct project *project, struct text *out, const struct compilation *compilation)
{
    const int *roles = compilation->chip->roles;
    struct dialect dialect = {"static", "static const", "const struct rt_frame *frame", "frame",
                              .spaces = {[SPACE_INPUT] = "frame->input", [SPACE_BLOB] = "frame->blob"}};
    struct program on_host = *compilation->program;

    for (int memory = 0; memory < MOST_MEMORIES; memory++)
        dialect.spaces[memory] = memory == roles[ROLE_EXTERNAL] ? "frame->arena" : "frame->tiles";
    on_host.phases = NULL;
    on_host.phase_count = 0;
    for (int i = 0; i < compilation->program->phase_count; i++)
        if (is_on_host(&compilation->program->phases[i]))
            *ARENA_APPEND(project->arena, on_host.phases, on_host.phase_count) = compilation->program->phases[i];
    use_kernel_files(project, out, &on_host);
    text_puts(out, "\n");
    if (on_host.phase_count > 0)
        print_program(out, &dialect, &on_host);
}

static void print_groups(struct text *out, const struct compilation *compilation, struct command_table *table)
{
    const struct program *program = compilation->program;
    struct text groups = {.arena = out->arena};

    for (const struct phase *phase = program->phases; phase < program->phases + program->phase_count; phase++) {
        const int tensor = last_call(phase)->node->output;
        const char *name = phase_entry(phase)->name;
        const int64_t first_step = table->bytes;

        if (is_on_host(phase))
            text_printf(&groups, "    {rt_%s, 0, 0", name);
        else
            text_printf(&groups, "    {NULL, %" PRId64 ", %d", first_step, command_table_add(table, phase));
        text_printf(&groups, ", %" PRId64 ", %" PRId64 ", %d}, /* %s */\n", last_call(phase)->dst.region->offset,
                    tensor_bytes(&compilation->graph->tensors[tensor]), crosses(compilation, tensor, is_on_host(phase)),
                    name);
    }
    if (table->bytes > 0)
        text_printf(
            out,
            "\n/* Not const: XDMA's driver takes only writable pages. */\nstatic uint32_t rt_command_table[] = {%s};\n",
            table->words.data);
    text_printf(out, "\nstatic const struct rt_group rt_groups[] = {\n%s};\n", groups.data);
}

static void print_model(struct text *out, const struct compilation *compilation, const struct command_table *table)
{
    const int64_t *arena_bytes = compilation->program->arena_bytes;
    const int *roles = compilation->chip->roles;

    const struct {
        const char *name;
        int64_t value;
    } figures[] = {
        {"input_crosses", crosses(compilation, INPUT_TENSOR, true)},
        {"input_address", table->map.input},
        {"arena_address", table->map.arena},
        {"blob_address", table->map.blob},
        {"table_address", table->map.table},
        {"table_bytes", table->bytes},
        {"tile_bytes", arena_bytes[roles[ROLE_TILES]]},
    };

    print_model_outline(out, compilation);
    for (size_t i = 0; i < COUNT_OF(figures); i++)
        text_printf(out, "    .%s = %" PRId64 ",\n", figures[i].name, figures[i].value);
    text_printf(out, "    .groups = rt_groups,\n    .table = %s,\n};\n",
                table->bytes > 0 ? "rt_command_table" : "NULL");
    if (compilation->id == 0)
        print_network_table(out, "rt_model", compilation);
}

/* The network lies in DDR from `start`. Returns where it ends. The table comes last, since it is never read past. */
static int64_t add_model(struct project *project, const struct compilation *compilation, int64_t start)
{
    const int64_t arena_bytes = compilation->program->arena_bytes[compilation->chip->roles[ROLE_EXTERNAL]];
    struct command_table table = {compilation->chip, .map.input = start, .words.arena = project->arena};
    struct text out = {.arena = project->arena};

    table.map.arena = round_up_i64(start + tensor_bytes(&compilation->graph->tensors[INPUT_TENSOR]), PAGE_BYTES);
    table.map.blob = round_up_i64(table.map.arena + arena_bytes, PAGE_BYTES);
    table.map.table = round_up_i64(table.map.blob + compilation->blob_bytes, PAGE_BYTES);
    text_puts(&out, "/* This network's groups: code for those that run on the host, and commands for the engine's. */\n"
                    "#include \"model.h\"\n");
    print_host_groups(project, &out, compilation);
    print_heads(&out, compilation->graph, compilation->program);
    print_groups(&out, compilation, &table);
    print_model(&out, compilation, &table);
    project_add_text(project,
                     arena_printf(project->arena, "runtime/model%s.c", name_suffix(project->arena, compilation)),
                     text_string(&out));
    return round_up_i64(table.map.table + table.bytes, PAGE_BYTES);
}

static const char *activations_text(struct arena *arena, const struct compilation *first)
{
    bool is_used[RT_ACTIVATION_COUNT] = {false};
    struct text text = {.arena = arena};

    for (const struct compilation *each = first; each; each = each->next)
        for (int i = 0; i < each->program->phase_count; i++)
            is_used[engine_activation(&each->program->phases[i])] |= !is_on_host(&each->program->phases[i]);
    for (enum rt_activation code = RT_LINEAR + 1; code < RT_ACTIVATION_COUNT; code++)
        if (is_used[code])
            text_printf(&text, " X(RT_%s, rt_%s)", as_upper_case(arena, activation_name(code)),
                        code == RT_LOGISTIC ? "sigmoid" : activation_name(code));
    return text_string(&text);
}

static enum element_type operand_type(const struct compilation *compilation)
{
    const struct node *node = compilation->graph->nodes;

    return is_integer(node->type) ? node->type : node->output_type;
}

static void add_engine(struct project *project, const struct compilation *first, int64_t ddr_bytes, int network_count)
{
    static const char *const sources[] = {"channels.h", "banks.h",  "memory.h",   "products.h",  "array.h",
                                          "finish.h",   "rt_top.h", "rt_top.cpp", "rt_bench.cpp"};
    static const char *const included[] = {"runtime/hls/network/table.h", "runtime/integer.h", "runtime/activation.h",
                                           "runtime/maths.h", "runtime/tile.h"};
    struct arena *arena = project->arena;
    const struct engine_size size = engine_size_of(first->chip, operand_type(first));
    const char *beats = arena_printf(arena, "%" PRId64, ddr_bytes / RT_BEAT_BYTES);
    const struct substitution values[] = {
        {"RT_SUMS_RAM", ram_names[engine_sums_ram(first->chip, operand_type(first))]},
        {"RT_QUEUED_SUMS", arena_printf(arena, "%d", RT_QUEUED_SUMS)},
        {"RT_SHORTEST_CHUNK", arena_printf(arena, "%d", RT_SHORTEST_CHUNK)},
        {"RT_SHORTEST_LINE", arena_printf(arena, "%d", RT_SHORTEST_LINE)},
        {"RT_DDR_BEATS", beats},
        {NULL, NULL},
    };
    const char *shape = arena_printf(arena,
                                     "#define RT_ON_FLOATS %d\n#define RT_FILTERS %d\n#define RT_CHUNK %d\n"
                                     "#define RT_PATCH_COLS %d\n#define RT_STRIPE_BYTES %d\n"
                                     "#define RT_TILE_BYTES %" PRId64 "\n#define RT_ACTIVATIONS(X)%s\n",
                                     size.on_floats, size.filters, size.chunk, size.patch_cols, size.stripe_bytes,
                                     size.tile_bytes, size.on_floats ? activations_text(arena, first) : "");
    uint64_t identity = hash_string(0, shape);

    for (size_t i = 0; i < COUNT_OF(included); i++)
        identity = hash_string(identity, embedded_text(included[i]));
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        const char *source = embedded_text(arena_printf(arena, TEMPLATES "%s", sources[i]));

        identity = hash_string(identity, source);
        project_add_text(project, path_join(arena, "engine", sources[i]),
                         hls_respell(arena, source, TOOL_VITIS, values));
    }
    identity = (uint32_t)identity | 1;
    project_add_text(
        project, "engine/rt_config.h",
        arena_printf(arena,
                     "/* The engine's size, as tilec fitted it to %s. The weights and the table depend on "
                     "it. */\n%s\n/* A hash of that and of the engine's sources, which the host asks for. */\n"
                     "#define RT_IDENTITY 0x%08" PRIX64 "U\n\n"
                     "/* For the test bench. */\n#define RT_DDR_BEATS %s\n#define RT_NETWORK_COUNT %d\n",
                     first->chip->name, shape, identity, beats, network_count));
    project_add_text(project, "runtime/identity.c",
                     arena_printf(arena,
                                  "#include \"model.h\"\n\nconst uint32_t rt_engine_identity = 0x%08" PRIX64 "U;\n",
                                  identity));
}

static void add_templates(struct project *project, const struct compilation *first)
{
    struct arena *arena = project->arena;
    const struct chip *chip = first->chip;
    const struct engine_size size = engine_size_of(chip, operand_type(first));
    const bool is_kcu116 = add_block_design(project, chip, "AXI_Memory_Mapped", TEMPLATES "engine.tcl.in");
    const struct substitution values[] = {
        {"NAME", as_comment(arena, path_name(first->network->source->path))},
        {"PREFIX", project->prefix},
        {"PART", chip_word(chip, "part")},
        {"CPU", arena_printf(arena, "%s, from a Linux host with AMD's XDMA driver", chip_word(chip, "part"))},
        {"PERIOD", arena_printf(arena, "%.5g", 1000.0 / chip->clock_mhz)},
        {"ENGINE",
         arena_printf(arena,
                      "In each cycle at %d MHz the engine takes %d inputs through %d filters, for two pixels %s.",
                      chip->clock_mhz, size.chunk, size.filters, size.on_floats ? "in f32" : "in i8 or one in i16")},
        {"BITSTREAM", is_kcu116 ? "`make bitstream` builds it into a block design with XDMA and DDR4, for the KCU116."
                                : "There is no block design for this part. Give the kernel's four AXI masters and "
                                  "XDMA's the same DDR from address 0, and put its registers at 0 in XDMA's user BAR."},
        {NULL, NULL},
    };

    project_add_template(project, "README.md", TEMPLATES "README.md.in", values);
    project_add_template(project, "Makefile", TEMPLATES "Makefile.in", values);
    project_add_template(project, "run_hls.tcl", TEMPLATES "run_hls.tcl.in", values);
    project_add_template(project, "rt.h", "runtime/host/network/rt.h", values);
    project_add_template(project, "main.c", "runtime/host/network/main.c", values);
}

static bool emit(struct project *project, struct diag *diag, const struct compilation *first)
{
    static const char *const files[] = {TEMPLATES "card.h",      TEMPLATES "card.c",
                                        TEMPLATES "model.h",     TEMPLATES "runner.c",
                                        TEMPLATES "table.h",     "runtime/host/status.h",
                                        "runtime/host/status.c", "runtime/activation.h",
                                        "runtime/integer.h",     NULL};
    const struct memory *ddr = &first->chip->memories[first->chip->roles[ROLE_EXTERNAL]];
    const int64_t available = min_i64(memory_capacity(ddr, 0), INT32_MAX);
    int64_t end = RT_FIRST_ADDRESS;
    int count = 0;

    for (const struct compilation *each = first; each; each = each->next, count++)
        end = add_model(project, each, end);
    if (end > available)
        return DIAG_FAIL(diag, NOWHERE,
                         "with its command tables the project needs %" PRId64 " bytes of %s; %" PRId64 " are available",
                         end, ddr->name, available);
    add_engine(project, first, end, count);
    add_templates(project, first);
    add_linux_network(project);
    project_add_runtime(project, files);
    add_network_ids(project, first);
    return true;
}

/* The chip's `dma` is PCIe. The engine streams weights and results, so to the planner it works on them in place. */
static const struct kernel *const *fit(struct arena *arena, struct diag *diag, struct chip *chip,
                                       enum element_type type)
{
    chip->dma.present = false;
    return engine_fit(arena, diag, chip, type) ? engine_kernels(arena, chip, type) : NULL;
}

/* The first group's reads are the network's input. */
static struct traffic count_traffic(const struct chip *chip, const struct graph *graph, const struct program *program,
                                    int group)
{
    const struct phase *phase = &program->phases[group];
    const struct engine_beats beats = is_on_host(phase) ? (struct engine_beats){0} : engine_beats_of(chip, phase);
    const bool is_output = graph->tensors[last_call(phase)->node->output].is_output;

    return (struct traffic){beats.weights * RT_BEAT_BYTES,
                            ((group > 0 ? beats.inputs : 0) + (is_output ? 0 : beats.results)) * RT_BEAT_BYTES};
}

const struct backend hls_backend = {
    .fit = fit, .traffic = count_traffic, .resources = engine_resources_json, .emit = emit, .lacks_portable = true};
