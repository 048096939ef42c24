#include "codegen/c/networks.h"

#include <inttypes.h>

void add_network_runtime(struct project *project)
{
    static const char *const files[] = {"runtime/blob.h",      "runtime/blob.c",   "runtime/detect.h",
                                        "runtime/detect.c",    "runtime/resize.h", "runtime/resize.c",
                                        "runtime/scene.h",     "runtime/scene.c",  "runtime/self_test.h",
                                        "runtime/self_test.c", "runtime/maths.h",  NULL};

    project_add_runtime(project, files);
}

void add_network_ids(struct project *project, const struct compilation *first)
{
    struct arena *arena = project->arena;
    struct text out = {.arena = arena};

    if (!first->next)
        return;
    text_puts(&out, "/* The networks of this project. Sizes elsewhere that name none are the first's. */\n#ifndef "
                    "RT_IDS_H\n#define RT_IDS_H\n\n");
    for (const struct compilation *at = first; at; at = at->next) {
        const char *name = as_upper_case(arena, at->name);
        const struct shape input = at->network->input;
        int64_t floats = 0;

        for (int i = 0; i < at->graph->output_count; i++)
            floats += shape_elements(at->graph->tensors[at->graph->outputs[i].tensor].shape);
        text_printf(&out,
                    "#define RT_ID_%1$s %2$d\n#define RT_ROWS_%1$s %3$d\n#define RT_COLS_%1$s %4$d\n"
                    "#define RT_CHANNELS_%1$s %5$d\n#define RT_FLOATS_OUT_%1$s %6$" PRId64 "\n\n",
                    name, at->id, input.rows, input.cols, input.channels, floats);
    }
    text_puts(&out, "#endif\n");
    project_add_text(project, "rt_ids.h", out.data);
}

void print_network_table(struct text *out, const char *type, const struct compilation *first)
{
    struct text list = {.arena = out->arena};
    int count = 0;

    text_puts(out, "\n");
    for (const struct compilation *at = first; at; at = at->next, count++) {
        if (at != first)
            text_printf(out, "extern const struct %s %s;\n", type, network_variable(out->arena, type, at));
        text_printf(&list, "%s&%s", at == first ? "" : ", ", network_variable(out->arena, type, at));
    }
    text_printf(out, "const struct %1$s *const %1$ss[] = {%2$s};\nconst int %1$s_count = %3$d;\n", type, list.data,
                count);
}

const char *network_variable(struct arena *arena, const char *type, const struct compilation *compilation)
{
    return compilation->id == 0 ? arena_printf(arena, "%s_first", type)
                                : arena_printf(arena, "%s_of_%s", type, compilation->name);
}

void add_linux_network(struct project *project)
{
    static const char *const files[] = {"runtime/host/network/network.h", "runtime/host/network/network.c",
                                        "runtime/tile.h", NULL};

    add_network_runtime(project);
    project_add_runtime(project, files);
}

void print_model_outline(struct text *out, const struct compilation *compilation)
{
    const struct shape input = compilation->network->input;

    text_printf(out,
                "\nconst struct rt_model %s = {\n    .outline = {\n"
                "        .rows = %d,\n        .cols = %d,\n        .channels = %d,\n        .letterbox = %d,\n"
                "        .group_count = %d,\n        .output_count = RT_OUTPUT_COUNT,\n        .outputs = rt_outputs,\n"
                "        .arena_bytes = %" PRId64 ",\n        .blob_offset = %" PRId64 ",\n"
                "        .blob_bytes = %" PRId64 ",\n        .blob_layout = 0x%08" PRIX32 "U,\n    },\n",
                network_variable(out->arena, "rt_model", compilation), input.rows, input.cols, input.channels,
                compilation->network->letterbox, compilation->program->phase_count,
                compilation->program->arena_bytes[compilation->chip->roles[ROLE_EXTERNAL]], compilation->blob_offset,
                compilation->blob_bytes, compilation->blob_layout);
}
