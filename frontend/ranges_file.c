#include "frontend/ranges_file.h"

#include "frontend/json_file.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/text.h"

#include <float.h>
#include <inttypes.h>
#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <strings.h>

enum { RANGES_FORMAT = 1, LARGEST_FILE = 256 << 20 };

/* Calibration refuses a number whose square is no float. */
static const double largest_number = 1e20;

static uint64_t hash_sources(uint64_t hash, const struct view *view)
{
    for (const struct slice *slice = view->slices; slice < view->slices + view->slice_count; slice++)
        hash = hash_number(hash_number(hash_number(hash, slice->tensor), slice->first_channel), slice->channels);
    return hash;
}

/* Of the ops and how they connect; not of types, nor of what the input's size changes. */
static const char *structure_hash(struct arena *arena, const struct graph *graph)
{
    uint64_t hash = 0;

    for (const struct node *node = graph->nodes; node < graph->nodes + graph->node_count; node++) {
        const struct rt_layer *layer = &node->parameters;
        const int numbers[] = {node->shape.channels, layer->activation, layer->group_inputs, layer->mode,
                               node->op == OP_AVGPOOL ? 0 : layer->window_cols};

        hash = hash_sources(hash_sources(hash_string(hash, node->name), &node->src), &node->side);
        for (size_t i = 0; i < COUNT_OF(numbers); i++)
            hash = hash_number(hash, numbers[i]);
    }
    return arena_printf(arena, "%016" PRIx64, hash);
}

static const char *weights_hash(struct arena *arena, const struct graph *graph)
{
    uint64_t hash = 0;

    for (const struct node *node = graph->nodes; node < graph->nodes + graph->node_count; node++) {
        const size_t bytes = (size_t)node->shape.channels * sizeof(float);

        if (node->op != OP_CONV)
            continue;
        hash = hash_bytes(hash_bytes(hash, node->filters.scale, bytes), node->filters.bias, bytes);
        hash = hash_bytes(hash, node->filters.kernel, bytes * (size_t)node->filters.filter_stride);
    }
    return arena_printf(arena, "%016" PRIx64, hash);
}

static bool has_text(const json_t *object, const char *key, const char *text)
{
    const char *value = json_string_value(json_object_get(object, key));

    return value && strcasecmp(value, text) == 0;
}

/* NULL unless it is a ranges file, of any format. */
static json_t *load(struct arena *arena, struct diag *diag, const char *path, struct location *where)
{
    *where = (struct location){.source = source_read(arena, diag, path, LARGEST_FILE)};
    if (!where->source)
        return NULL;
    json_t *json = json_file_parse(diag, where->source);
    if (has_text(json, "kind", "ranges"))
        return json;
    if (json)
        diag_error(diag, *where, "this is no ranges file: its \"kind\" is not \"ranges\"");
    json_decref(json);
    return NULL;
}

static const float *read_numbers(struct arena *arena, const json_t *list, int count, double least)
{
    float *numbers = ARENA_NEW(arena, float, count);

    for (int i = 0; i < count; i++) {
        const json_t *item = json_array_get(list, (size_t)i);

        if (!json_is_number(item) || json_number_value(item) < least || json_number_value(item) > largest_number)
            return NULL;
        numbers[i] = (float)json_number_value(item);
    }
    return json_array_size(list) == (size_t)count ? numbers : NULL;
}

static bool read_ops(struct arena *arena, struct diag *diag, struct location where, const json_t *json,
                     const struct graph *graph, struct ranges *ranges)
{
    const json_t *widened = json_object_get(json, "widened");
    size_t widened_count = 0;

    for (int i = 0; i < graph->node_count; i++) {
        const struct node *node = &graph->nodes[i];
        const json_t *op = json_object_get(json_object_get(json, "ops"), node->name);
        const double tail = json_number_value(json_object_get(op, "tail"));
        const json_t *reach = json_object_get(op, "reach");
        const double loss = json_number_value(json_object_get(widened, node->name));

        ranges->peaks[node->output] = read_numbers(arena, json_object_get(op, "peaks"), node->shape.channels, 0);
        ranges->means[node->output] =
            read_numbers(arena, json_object_get(op, "means"), node->shape.channels, -largest_number);
        ranges->slopes[node->output] = read_numbers(arena, json_object_get(op, "slopes"), node->shape.channels, 0);
        if (!ranges->peaks[node->output] || !ranges->means[node->output] || !ranges->slopes[node->output])
            return DIAG_FAIL(diag, where,
                             "\"%s\" needs %d \"peaks\" and \"slopes\", from 0 to %g, and as many \"means\"",
                             node->name, node->shape.channels, largest_number);
        if (tail < 1 || tail > LONGEST_TAIL)
            return DIAG_FAIL(diag, where, "\"%s\" needs a \"tail\" from 1 to %d", node->name, LONGEST_TAIL);
        if (!json_is_number(reach) || json_number_value(reach) < 0 || json_number_value(reach) > FLT_MAX)
            return DIAG_FAIL(diag, where, "\"%s\" needs a \"reach\" from 0 to %g", node->name, FLT_MAX);
        ranges->tails[i] = (float)tail;
        ranges->reaches[i] = (float)json_number_value(reach);
        ranges->losses[i] = node->op == OP_CONV && loss > 0 && loss <= 1 ? (float)loss : 0;
        widened_count += ranges->losses[i] > 0;
    }
    return (json_is_object(widened) && widened_count == json_object_size(widened)) ||
           DIAG_FAIL(diag, where, "\"widened\" gives convolutions their losses, up to 1, such as {\"conv0\": 0.08}");
}

static bool is_for_graph(struct arena *arena, struct diag *diag, struct location where, const json_t *json,
                         const struct graph *graph)
{
    if (json_number_value(json_object_get(json, "format")) != RANGES_FORMAT)
        return DIAG_FAIL(diag, where, "this tilec reads ranges whose \"format\" is %d", RANGES_FORMAT);
    return has_text(json, "network", structure_hash(arena, graph)) ||
           DIAG_FAIL(diag, where, "these ranges were measured on another network");
}

const struct ranges *ranges_file_read(struct arena *arena, struct diag *diag, const char *path,
                                      const struct graph *graph, bool has_weights)
{
    struct location where;
    json_t *json = load(arena, diag, path, &where);
    struct ranges *ranges = ranges_create(arena, graph);
    const bool read =
        json && is_for_graph(arena, diag, where, json, graph) && read_ops(arena, diag, where, json, graph, ranges);

    if (!read) {
        diag_hint(diag, "--calibrate takes a folder of images, or the file that --save-ranges made from one; to mend "
                        "such a file, calibrate again");
    } else if (has_weights && !has_text(json, "weights", weights_hash(arena, graph))) {
        diag_warning(diag, where, "these ranges were measured with other weights, and may clip what these compute");
        diag_hint(diag, "check with `tilec verify -i DIR`, or measure again; --plan keeps a project's widened layers");
    }
    ranges->images = rt_saturate(json_integer_value(json_object_get(json, "images")), 0, INT32_MAX);
    json_decref(json);
    return read ? ranges : NULL;
}

/* Nine digits read back as the same float. */
static void print_numbers(struct text *out, const char *key, const float *numbers, int count)
{
    text_printf(out, "      \"%s\": [", key);
    for (int i = 0; i < count; i++)
        text_printf(out, "%s%.9g", i > 0 ? ", " : "", numbers[i]);
    text_puts(out, "]");
}

static bool may_replace(struct arena *arena, struct diag *diag, const char *path)
{
    struct location where;

    if (!is_regular_file(path))
        return true;
    json_t *json = load(arena, &(struct diag){0}, path, &where);
    const bool may = json || (where.source && where.source->length == 0);
    json_decref(json);
    return may || DIAG_FAIL(diag, NOWHERE, "%s is no ranges file, so --save-ranges will not replace it", path);
}

bool ranges_file_write(struct arena *arena, struct diag *diag, const char *path, const struct graph *graph,
                       const struct ranges *ranges)
{
    struct text out = {.arena = arena};

    text_printf(&out,
                "{\n  \"format\": %d,\n  \"kind\": \"ranges\",\n  \"network\": \"%s\",\n  \"weights\": \"%s\",\n"
                "  \"images\": %d,\n  \"widened\": {",
                RANGES_FORMAT, structure_hash(arena, graph), weights_hash(arena, graph), ranges->images);
    for (int i = 0, count = 0; i < graph->node_count; i++)
        if (ranges->losses[i] > 0)
            text_printf(&out, "%s\"%s\": %.9g", count++ > 0 ? ", " : "", graph->nodes[i].name, ranges->losses[i]);
    text_puts(&out, "},\n  \"ops\": {");
    for (const struct node *node = graph->nodes; node < graph->nodes + graph->node_count; node++) {
        text_printf(&out, "%s\n    \"%s\": {\n      \"tail\": %.9g,\n      \"reach\": %.9g,\n",
                    node > graph->nodes ? "," : "", node->name, ranges->tails[node - graph->nodes],
                    ranges->reaches[node - graph->nodes]);
        print_numbers(&out, "peaks", ranges->peaks[node->output], node->shape.channels);
        text_puts(&out, ",\n");
        print_numbers(&out, "means", ranges->means[node->output], node->shape.channels);
        text_puts(&out, ",\n");
        print_numbers(&out, "slopes", ranges->slopes[node->output], node->shape.channels);
        text_puts(&out, "\n    }");
    }
    text_puts(&out, "\n  }\n}\n");
    return may_replace(arena, diag, path) && file_write(diag, path, out.data, out.length);
}
