/* From the sections of a cfg to a network. */
#include "frontend/darknet/darknet.h"

#include "frontend/darknet/layers.h"
#include "frontend/darknet/runs.h"
#include "support/files.h"
#include "support/integers.h"
#include "support/text.h"

#include <string.h>
#include <strings.h>

struct section_type {
    const char *name, *alias;
    enum layer_kind kind;
    layer_reader *read;  /* NULL where there is nothing to read */
    const char *refusal; /* what it is, if it is not compiled */
};

#define RECURRENT "a recurrent layer, which keeps state between frames"
#define RARE      "a rare layer"

static const struct section_type section_types[] = {
    {"convolutional", "conv", LAYER_CONVOLUTIONAL, .read = read_convolutional},
    {"connected", "conn", LAYER_CONNECTED, .read = read_connected},
    {"maxpool", "max", LAYER_MAXPOOL, .read = read_maxpool},
    {"local_avgpool", "local_avg", LAYER_LOCAL_AVGPOOL, .read = read_local_avgpool},
    {"avgpool", "avg", LAYER_AVGPOOL, .read = read_avgpool},
    {"route", NULL, LAYER_ROUTE, .read = read_route},
    {"shortcut", NULL, LAYER_SHORTCUT, .read = read_shortcut},
    {"upsample", NULL, LAYER_UPSAMPLE, .read = read_upsample},
    {"reorg", NULL, LAYER_REORG, .read = read_reorg},
    {"reorg3d", NULL, LAYER_REORG3D, .read = read_reorg},
    {"scale_channels", NULL, LAYER_SCALE_CHANNELS, .read = read_scale_channels},
    {"sam", NULL, LAYER_SAM, .read = read_sam},
    {"batchnorm", NULL, LAYER_BATCHNORM, .read = read_batchnorm},
    {"activation", NULL, LAYER_ACTIVATION, .read = read_activation_layer},
    {"softmax", "soft", LAYER_SOFTMAX, .read = read_softmax},
    {"crop", NULL, LAYER_CROP, .read = read_crop},
    {"normalization", "lrn", LAYER_NORMALIZATION, .read = read_normalization},
    {"dropout", NULL, LAYER_IDENTITY, .read = NULL},
    {"empty", "silence", LAYER_IDENTITY, .read = NULL},
    {"cost", NULL, LAYER_IDENTITY, .read = NULL},
    {"yolo", NULL, LAYER_HEAD, .read = read_yolo},
    {"Gaussian_yolo", NULL, LAYER_HEAD, .read = read_gaussian_yolo},
    {"region", NULL, LAYER_HEAD, .read = read_region},
    {"detection", NULL, LAYER_HEAD, .read = read_detection},
    {"rnn", .refusal = RECURRENT},
    {"gru", .refusal = RECURRENT},
    {"lstm", .refusal = RECURRENT},
    {"crnn", .refusal = RECURRENT},
    {"conv_lstm", .refusal = RECURRENT},
    {"history", .refusal = RECURRENT},
    {"local", .refusal = RARE},
    {"implicit", "implicit_add", .refusal = RARE},
    {"implicit_mul", .refusal = RARE},
    {"contrastive", .refusal = RARE},
    {"deconvolutional", "deconv", .refusal = RARE},
    {"logistic", .refusal = RARE},
    {"l2norm", .refusal = RARE},
    {"iseg", .refusal = RARE},
};

/* Darknet cannot run a section whose name has the wrong case, so accepting one changes no network's meaning. */
static bool is_named(const struct cfg_section *section, const char *name, const char *alias)
{
    return strcasecmp(section->name.text, name) == 0 || (alias && strcasecmp(section->name.text, alias) == 0);
}

static bool is_net(const struct cfg_section *section)
{
    return is_named(section, "net", "network");
}

static const struct section_type *find_type(struct reader *reader)
{
    const struct cfg_word name = reader->section->name;
    const char *names[COUNT_OF(section_types)];

    for (size_t i = 0; i < COUNT_OF(section_types); i++) {
        const struct section_type *type = &section_types[i];

        names[i] = type->name;
        if (!is_named(reader->section, type->name, type->alias))
            continue;
        if (!type->refusal)
            return type;
        reader_fail(reader, name.where, "tilec compiles feed-forward networks of the layers listed in docs/darknet.md",
                    "[%s] is %s, and cannot be compiled", type->name, type->refusal);
        return NULL;
    }
    const char *meant = nearest_name(name.text, names, COUNT_OF(names));
    if (is_net(reader->section))
        reader_fail(reader, name.where, "a cfg holds one network", "[net] can only be the first section");
    else
        reader_fail(reader, name.where,
                    meant ? arena_printf(reader->arena, "did you mean [%s]?", meant)
                          : "docs/darknet.md lists the layers",
                    "unknown section [%.40s]", name.text);
    return NULL;
}

static void read_net(struct reader *reader, int width, int height)
{
    struct network *network = reader->network;
    const struct location where = reader->section->name.where;
    struct shape stated = {0};

    if (!is_net(reader->section))
        reader_fail(reader, where, "start with [net] and its width, height and channels",
                    "the first section must be [net]");
    stated.cols = section_int(reader, "width", 0, 0, MOST_SIDE);
    stated.rows = section_int(reader, "height", 0, 0, MOST_SIDE);
    stated.channels = section_int(reader, "channels", 0, 0, MOST_CHANNELS);
    const int flat = section_int(reader, "inputs", 0, 0, MOST_ELEMENTS);
    network->letterbox = section_flag(reader, "letter_box");
    section_end(reader, true);
    if (flat && shape_elements(stated) == 0)
        stated = (struct shape){1, 1, flat};
    const struct shape input = {height ? height : stated.rows, width ? width : stated.cols, stated.channels};
    if (input.rows < 1 || input.cols < 1 || input.channels < 1) {
        const char *key = input.cols < 1 ? "width" : input.rows < 1 ? "height" : "channels";

        reader_fail(reader, section_where(reader, key), "for example width=416, height=416 and channels=3, a line each",
                    "[net] needs `%s`, above 0", key);
        return;
    }
    network->input = checked_shape(reader, input.rows, input.cols, input.channels);
    network->resized = !shape_equal(input, stated);
}

static bool is_cost(const struct layer *layer)
{
    return strcmp(layer->section, "cost") == 0;
}

static void check_readable(struct reader *reader, const struct layer *layer, int source)
{
    const struct layer *other = &reader->network->layers[source];

    if (other->kind == LAYER_HEAD || is_cost(other))
        reader_fail(reader, layer->where, "use a [route] to go on from an earlier layer",
                    "this layer reads layer %d, a [%s], which ends its branch of the network", source, other->section);
}

static void read_layer(struct reader *reader)
{
    struct network *network = reader->network;
    const int index = network->layer_count;
    const struct section_type *type = find_type(reader);
    const struct shape in = index > 0 ? network->layers[index - 1].out : network->input;
    struct layer *layer = &network->layers[index];

    if (!type)
        return;
    *layer = (struct layer){.kind = type->kind,
                            .section = type->name,
                            .where = reader->section->name.where,
                            .in = in,
                            .out = in,
                            .groups = 1};
    if (index > 0 && layer->kind != LAYER_ROUTE && !is_cost(layer))
        check_readable(reader, layer, index - 1);
    if (type->read) {
        type->read(reader, layer);
        section_end(reader, layer->kind == LAYER_HEAD);
    }
    for (int i = 0; i < layer->source_count && !reader->failed; i++)
        check_readable(reader, layer, layer->sources[i]);
    if (layer->blur.rows == 0)
        layer->unblurred = layer->out;
    layer->is_output = layer->kind == LAYER_HEAD || layer->kind == LAYER_SOFTMAX;
    network->layer_count++;
}

static void check_weight_count(struct reader *reader)
{
    struct weight_run runs[MOST_RUNS];
    int64_t total = 0;

    for (int i = 0; i < reader->network->layer_count && !reader->failed; i++) {
        struct layer *layer = &reader->network->layers[i];

        for (int run = weight_runs(layer, runs) - 1; run >= 0; run--)
            total += runs[run].count;
        if (total > MOST_WEIGHTS)
            reader_fail(reader, layer->where, NULL, "with this layer the network has more than %d weights, the limit",
                        MOST_WEIGHTS);
    }
}

static void mark_last_output(struct reader *reader)
{
    struct network *network = reader->network;
    int last = network->layer_count - 1;

    while (last >= 0 && is_cost(&network->layers[last]))
        last--;
    if (last < 0)
        reader_fail(reader, reader->section->name.where, "add a section such as [convolutional]",
                    "the network has no layers");
    else
        network->layers[last].is_output = true;
}

static bool has_key(const struct cfg_section *section, const char *key, int (*compare)(const char *, const char *))
{
    for (int i = 0; i < section->option_count; i++)
        if (compare(section->options[i].key.text, key) == 0)
            return true;
    return false;
}

/* Darknet ignores a key in the wrong case, and trains without it. But it cannot have trained a cfg whose very width is
 * written so, and that one means what it says. */
static void forgive_case(struct arena *arena, struct cfg *cfg)
{
    if (has_key(cfg->sections, "width", strcmp) || !has_key(cfg->sections, "width", strcasecmp))
        return;
    for (struct cfg_section *section = cfg->sections; section < cfg->sections + cfg->section_count; section++) {
        for (int i = 0; i < section->option_count; i++) {
            struct cfg_option *option = &section->options[i];

            option->key.text = as_lower_case(arena, option->key.text);
            option->value.text = option->value.text ? as_lower_case(arena, option->value.text) : NULL;
        }
    }
}

struct network *darknet_read(struct arena *arena, struct diag *diag, const char *path, int width, int height)
{
    struct network *network = ARENA_NEW(arena, struct network, 1);
    struct reader reader = {.arena = arena, .diag = diag, .network = network};
    struct cfg cfg;

    network->source = source_read(arena, diag, path, MOST_CFG_BYTES);
    if (!network->source || !cfg_parse(arena, diag, network->source, &cfg))
        return NULL;
    if (cfg.section_count == 0)
        reader_fail(&reader, (struct location){.source = network->source}, "a Darknet cfg starts with [net]",
                    "the file has no sections");
    if (reader.failed)
        return NULL;
    forgive_case(arena, &cfg);
    network->layers = ARENA_NEW(arena, struct layer, (size_t)cfg.section_count);
    section_begin(&reader, &cfg.sections[0]);
    read_net(&reader, width, height);
    for (int i = 1; i < cfg.section_count && !reader.failed; i++) {
        section_begin(&reader, &cfg.sections[i]);
        read_layer(&reader);
    }
    check_weight_count(&reader);
    mark_last_output(&reader);
    return reader.failed ? NULL : network;
}
