#include "codegen/bang/bang.h"

#include "codegen/bang/kernels.h"
#include "codegen/bang/packing.h"
#include "codegen/bang/project.h"
#include "codegen/c/heads.h"
#include "codegen/c/networks.h"
#include "codegen/c/printer.h"
#include "runtime/bang/mlu_half.h"
#include "support/files.h"
#include "support/integers.h"

#include <inttypes.h>
#include <math.h>

static const struct {
    enum memory_role role;
    const char *word, *array, *qualifier;
} on_chip[] = {
    {ROLE_TILES, "NRAM", "rt_nram", "__nram__"},
    {ROLE_FILTERS, "WRAM", "rt_wram", "__wram__"},
    {ROLE_STAGING, "SRAM", "rt_sram", "__mlu_shared__"},
};

static bool is_half(const struct compilation *compilation)
{
    return compilation->graph->tensors[INPUT_TENSOR].type == TYPE_F16;
}

/* The largest magnitude among a convolution's folded weights and biases; infinite if one is not a number. */
static float largest_weight(const struct node *node)
{
    const struct rt_layer *layer = &node->parameters;
    const int64_t length = (int64_t)layer->group_inputs * layer->window_rows * layer->window_cols;
    float largest = 0;

    for (int filter = 0; filter < node->shape.channels; filter++) {
        for (int64_t i = -1; i < length; i++) {
            const float value =
                i < 0 ? node->filters.bias[filter]
                      : node->filters.kernel[filter * node->filters.filter_stride + i] * node->filters.scale[filter];

            if (!(fabsf(value) <= largest))
                largest = isnan(value) ? INFINITY : fabsf(value);
        }
    }
    return largest;
}

static bool weights_fit_halves(struct diag *diag, const struct graph *graph)
{
    for (const struct node *node = graph->nodes; node < graph->nodes + graph->node_count; node++) {
        const float largest = node->op == OP_CONV && node->filters.kernel ? largest_weight(node) : 0;

        if (largest > RT_LARGEST_HALF) {
            diag_error(diag, node->where, "layer %d has a weight of %g once batch norm is folded; f16 ends at %g",
                       node->layer, largest, RT_LARGEST_HALF);
            diag_hint(diag, "use --precision f32");
            return false;
        }
    }
    return true;
}

static struct dialect dialect_for(const struct chip *chip)
{
    const int external = chip->roles[ROLE_EXTERNAL];
    struct dialect dialect = {
        .routine_qualifiers = "static __mlu_func__",
        .constant_qualifiers = "static __mlu_const__ const",
        .context_parameter = "const struct rt_frame *frame",
        .context_argument = "frame",
        .spaces = {[SPACE_INPUT] = "frame->input", [SPACE_BLOB] = "frame->blob"},
        .direction_words = {[SPACE_INPUT] = "GDRAM", [SPACE_BLOB] = "GDRAM"},
        .type_names = {[TYPE_F32] = "float", [TYPE_F16] = "half", [TYPE_I16] = "int16_t", [TYPE_I8] = "int8_t"},
    };

    dialect.spaces[external] = "frame->arena";
    dialect.direction_words[external] = "GDRAM";
    dialect.banks[chip->roles[ROLE_FILTERS]] = WRAM_BANKS;
    for (size_t i = 0; i < COUNT_OF(on_chip); i++) {
        const int memory = chip->roles[on_chip[i].role];

        if (memory != NO_MEMORY) {
            dialect.spaces[memory] = on_chip[i].array;
            dialect.direction_words[memory] = on_chip[i].word;
        }
    }
    return dialect;
}

static const char *arrays_text(struct arena *arena, const struct compilation *compilation)
{
    struct text text = {.arena = arena};

    for (size_t i = 0; i < COUNT_OF(on_chip); i++) {
        const int memory = compilation->chip->roles[on_chip[i].role];

        if (memory != NO_MEMORY && compilation->program->arena_bytes[memory] > 0)
            text_printf(&text, "%s char %s[%" PRId64 "]; /* of %" PRId64 " */\n", on_chip[i].qualifier,
                        on_chip[i].array, compilation->program->arena_bytes[memory],
                        compilation->chip->memories[memory].size);
    }
    return text_string(&text);
}

static void print_task(struct text *out, const struct phase *phase, bool watches_range)
{
    const char *name = phase_entry(phase)->name;

    text_printf(out,
                "__mlu_global__ void rt_%s_task(char *arena, const char *input, const char *blob%s)\n"
                "{\n"
                "    const struct rt_frame frame = {arena, input, blob};\n",
                name, watches_range ? ", int *overflows" : "");
    if (phase->feeder)
        text_printf(out,
                    "\n    if (__is_mpu()%s) {\n"
                    "        rt_%s(&frame, taskIdY);\n"
                    "        return;\n"
                    "    }\n"
                    "    const int part = taskIdY * %d + taskIdX;\n\n",
                    phase->team < UNION_CORES ? arena_printf(out->arena, " || taskIdX >= %d", phase->team) : "",
                    phase->feeder->name, phase->team);
    else
        text_puts(out, "    const int part = taskId;\n\n");
    if (watches_range)
        text_puts(out, "    rt_watch_range();\n");
    text_printf(out, "    rt_%s(&frame, part);\n", name);
    if (watches_range)
        text_printf(out, "    rt_report_range(overflows + part, %d);\n", phase->calls[0]->node->layer);
    text_puts(out, "}\n\n");
}

static void print_launch(struct text *out, const struct phase *phase)
{
    text_printf(out, "    RT_LAUNCH(rt_%s_task, cnrtFuncType%s, %d, %d);\n", phase_entry(phase)->name,
                phase->feeder ? "Union1" : "Block", phase->feeder ? UNION_CORES : phase->parts,
                phase->feeder ? phase->parts / phase->team : 1);
}

static void add_device_code(struct project *project, const struct compilation *compilation, const char *origin)
{
    static const char *const files[] = {"runtime/bang/kernel_tile.h",  "runtime/bang/kernel_activation.h",
                                        "runtime/bang/kernel_shape.h", "runtime/bang/kernel_finish.h",
                                        "runtime/integer.h",           NULL};
    const struct program *program = compilation->program;
    const struct dialect dialect = dialect_for(compilation->chip);
    struct arena *arena = project->arena;
    struct text includes = {.arena = arena}, code = {.arena = arena}, launches = {.arena = arena};

    project_add_runtime(project, files);
    use_kernel_files(project, &includes, program);
    print_program(&code, &dialect, program);
    for (const struct phase *phase = program->phases; phase < program->phases + program->phase_count; phase++) {
        print_task(&code, phase, is_half(compilation));
        print_launch(&launches, phase);
    }
    const struct substitution words[] = {
        {"ORIGIN", origin},
        {"ELEMENT", is_half(compilation) ? "half" : "float"},
        {"INCLUDES", text_string(&includes)},
        {"ARRAYS", arrays_text(arena, compilation)},
        {"PROGRAM", text_string(&code)},
        {"OVERFLOWS", is_half(compilation) ? ", overflows" : ""},
        {"SUFFIX", name_suffix(arena, compilation)},
        {"LAUNCHES", text_string(&launches)},
        {NULL},
    };
    project_add_template(project, arena_printf(arena, "rt_kernels%s.mlu", name_suffix(arena, compilation)),
                         "runtime/bang/project/network.mlu.in", words);
}

static int widest_phase(const struct program *program)
{
    int parts = 0;

    for (int i = 0; i < program->phase_count; i++)
        parts = max_int(parts, program->phases[i].parts);
    return parts;
}

/* Lists the outputs for the header, and counts their floats. */
static int64_t print_output_list(struct text *out, const struct graph *graph)
{
    int64_t floats = 0;

    for (const struct graph_output *output = graph->outputs; output < graph->outputs + graph->output_count; output++) {
        const struct shape shape = graph->tensors[output->tensor].shape;

        text_printf(out, " *     from float %" PRId64 ": layer %d, %d rows, %d columns, %d channels%s\n", floats,
                    output->layer, shape.rows, shape.cols, shape.channels, output->head ? ", for rt_detect" : "");
        floats += shape_elements(shape);
    }
    return floats;
}

static void add_host_code(struct project *project, const struct compilation *compilation, const char *origin)
{
    static const char *const files[] = {"runtime/bang/mlu_network.h", "runtime/bang/mlu_network.c",
                                        "runtime/bang/mlu_model.h", "runtime/bang/mlu_half.h", NULL};
    const struct tensor *input = &compilation->graph->tensors[INPUT_TENSOR];
    const struct program *program = compilation->program;
    struct arena *arena = project->arena;
    struct text heads = {.arena = arena}, outputs = {.arena = arena}, table = {.arena = arena};
    const int64_t output_floats = print_output_list(&outputs, compilation->graph);

    if (compilation->id == 0)
        print_network_table(&table, "rt_model", compilation);
    print_heads(&heads, compilation->graph, program);
    const struct substitution words[] = {
        {"ORIGIN", origin},
        {"PREFIX", project->prefix},
        {"HEADS", text_string(&heads)},
        {"OUTPUTS", text_string(&outputs)},
        {"OUTPUT_FLOATS", bang_number(arena, output_floats)},
        {"ROWS", bang_number(arena, input->shape.rows)},
        {"COLS", bang_number(arena, input->shape.cols)},
        {"CHANNELS", bang_number(arena, input->shape.channels)},
        {"LETTERBOX", bang_number(arena, compilation->network->letterbox)},
        {"ELEMENT_BYTES", bang_number(arena, element_bytes(input->type))},
        {"OVERFLOW_WORDS", bang_number(arena, is_half(compilation) ? widest_phase(program) : 0)},
        {"GROUPS", bang_number(arena, program->phase_count)},
        {"ARENA_BYTES", bang_number(arena, program->arena_bytes[compilation->chip->roles[ROLE_EXTERNAL]])},
        {"BLOB_LAYOUT", arena_printf(arena, "0x%08" PRIX32 "U", compilation->blob_layout)},
        {"SUFFIX", name_suffix(arena, compilation)},
        {"MODEL", network_variable(arena, "rt_model", compilation)},
        {"TABLE", text_string(&table)},
        {"FILE_BYTES", bang_number(arena, all_blob_bytes(compilation))},
        {"BLOB_OFFSET", bang_number(arena, compilation->blob_offset)},
        {"BLOB_BYTES", bang_number(arena, compilation->blob_bytes)},
        {NULL},
    };
    add_network_runtime(project);
    project_add_runtime(project, files);
    project_add_template(project, "rt.h", "runtime/bang/project/network.h.in", words);
    project_add_template(project, arena_printf(arena, "rt_model%s.c", name_suffix(arena, compilation)),
                         "runtime/bang/project/model.c.in", words);
    project_add_template(project, "README.md", "runtime/bang/project/network.md.in", words);
}

/* A quantised network's input is still floats. */
static const char *precision_of(const struct graph *graph)
{
    enum element_type narrowest = graph->tensors[INPUT_TENSOR].type;

    for (int i = 0; i < graph->tensor_count; i++)
        if (element_bytes(graph->tensors[i].type) < element_bytes(narrowest))
            narrowest = graph->tensors[i].type;
    return element_name(narrowest);
}

static bool emit(struct project *project, struct diag *diag, const struct compilation *compilation)
{
    const char *origin = arena_printf(project->arena, "%s in %s for %s",
                                      as_comment(project->arena, path_name(compilation->network->source->path)),
                                      precision_of(compilation->graph), compilation->chip->name);

    if (is_half(compilation) && !weights_fit_halves(diag, compilation->graph))
        return false;
    bang_add_common_files(project, compilation->chip);
    add_device_code(project, compilation, origin);
    add_host_code(project, compilation, origin);
    if (compilation->id == 0)
        add_network_ids(project, compilation);
    return !compilation->next || emit(project, diag, compilation->next);
}

const struct backend bang_backend = {.kernels = bang_kernels, .emit = emit, .lacks_portable = true};
