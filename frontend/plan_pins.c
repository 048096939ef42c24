#include "frontend/plan_file.h"

#include "support/integers.h"
#include "support/text.h"

#include <string.h>
#include <strings.h>

struct reader {
    const struct plan_file *file;
    const struct chip *chip;
    const struct graph *graph;
    struct pins *pins;
    const char *memory_names[MOST_MEMORIES];
    const char *entry; /* "groups[3]", for messages */
};

/* The ops that an entry is about. */
struct selection {
    int first, count;
    bool is_group;
};

#define REFUSE(reader, format, ...)                                                                                    \
    DIAG_FAIL((reader)->file->diag, (reader)->file->where, "%s: " format, (reader)->entry, __VA_ARGS__)

/* The index of `word`, or UNPINNED after saying what it could have been. */
static int find_word(const struct reader *reader, const char *what, const char *word, const char *const *words,
                     int count)
{
    struct text all = {.arena = reader->file->arena};

    for (int i = 0; i < count; i++) {
        if (strcasecmp(word, words[i]) == 0)
            return i;
        text_printf(&all, "%s%s", i ? ", " : "", words[i]);
    }
    diag_error(reader->file->diag, reader->file->where, "%s: there is no %s \"%s\"", reader->entry, what, word);
    const char *near = nearest_name(word, words, (size_t)count);
    diag_hint(reader->file->diag, near ? "did you mean \"%s\"?" : "there are: %s", near ? near : all.data);
    return UNPINNED;
}

#define HAS_ONLY(reader, object, ...)                                                                                  \
    has_only(reader, object, (const char *const[]){__VA_ARGS__}, COUNT_OF(((const char *const[]){__VA_ARGS__})))

static bool has_only(const struct reader *reader, json_t *object, const char *const *keys, int count)
{
    if (object && !json_is_object(object))
        return REFUSE(reader, "expected an object, with keys such as \"%s\"", keys[0]);
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at))
        if (find_word(reader, "key", json_object_iter_key(at), keys, count) == UNPINNED)
            return false;
    return true;
}

/* Tools that know only doubles may write 8 as 8.0. */
static bool read_number(const struct reader *reader, const char *name, const json_t *value, int least, int *number)
{
    const double real = json_number_value(value);

    if (!json_is_number(value) || real < least || real > INT32_MAX || real != (int)real)
        return REFUSE(reader, "\"%s\" must be a whole number, at least %d%s", name, least,
                      json_is_string(value) ? ", without quotes" : "");
    *number = (int)real;
    return true;
}

static bool read_count(const struct reader *reader, const json_t *object, const char *key, int *choice)
{
    const json_t *value = json_object_get(object, key);

    return !value || json_is_null(value) || read_number(reader, key, value, 1, choice);
}

static bool read_word(const struct reader *reader, const json_t *object, const char *key, const char *const *words,
                      int count, int *choice)
{
    const json_t *value = json_object_get(object, key);

    if (!value || json_is_null(value))
        return true;
    if (!json_is_string(value))
        return REFUSE(reader, "\"%s\" must be a word, such as \"%s\"", key, words[0]);
    *choice = find_word(reader, key, json_string_value(value), words, count);
    return *choice != UNPINNED;
}

static bool read_choices(const struct reader *reader, json_t *entry, int choices[CHOICE_COUNT])
{
    json_t *tile = json_object_get(entry, "tile"), *split = json_object_get(entry, "split");
    const int *roles = reader->chip->roles, *home = &choices[CHOICE_OUTPUT_MEMORY];

    return HAS_ONLY(reader, tile, "rows", "cols", "channels", "depth") &&
           HAS_ONLY(reader, split, "pixels", "filters") && read_count(reader, tile, "rows", &choices[CHOICE_ROWS]) &&
           read_count(reader, tile, "cols", &choices[CHOICE_COLS]) &&
           read_count(reader, tile, "channels", &choices[CHOICE_CHANNELS]) &&
           read_count(reader, tile, "depth", &choices[CHOICE_DEPTH]) &&
           read_count(reader, split, "pixels", &choices[CHOICE_PIXEL_PARTS]) &&
           read_count(reader, split, "filters", &choices[CHOICE_FILTER_PARTS]) &&
           (max_int(choices[CHOICE_PIXEL_PARTS], choices[CHOICE_FILTER_PARTS]) <= reader->chip->cores ||
            REFUSE(reader, "a split cannot have more parts than the chip's %d cores", reader->chip->cores)) &&
           read_count(reader, entry, "buffers", &choices[CHOICE_BUFFERS]) &&
           (choices[CHOICE_BUFFERS] <= 2 ||
            REFUSE(reader, "\"buffers\" must be 1 or 2, not %d", choices[CHOICE_BUFFERS])) &&
           read_word(reader, entry, "order", loop_order_names, ORDER_COUNT, &choices[CHOICE_ORDER]) &&
           read_word(reader, entry, "staging", staging_names, STAGING_COUNT, &choices[CHOICE_STAGING]) &&
           read_word(reader, entry, "weights", weight_source_names, WEIGHT_SOURCE_COUNT,
                     &choices[CHOICE_WEIGHT_SOURCE]) &&
           read_word(reader, entry, "memory", reader->memory_names, reader->chip->memory_count,
                     &choices[CHOICE_OUTPUT_MEMORY]) &&
           (*home == UNPINNED || *home == roles[ROLE_SHARED] || *home == roles[ROLE_EXTERNAL] ||
            REFUSE(reader, "whole tensors live in the shared or the external memory, and %s is neither",
                   reader->memory_names[*home]));
}

static bool select_ops(const struct reader *reader, const json_t *ops, struct selection *selection)
{
    const struct graph *graph = reader->graph;

    *selection = (struct selection){0, (int)json_array_size(ops), true};
    for (int i = 0; i < max_int(selection->count, 1); i++) {
        const char *name = json_string_value(json_array_get(ops, (size_t)i));

        if (!name)
            return REFUSE(reader, "\"ops\" must list names, such as [\"%s\"]", graph->nodes->name);
        while (i == 0 && selection->first < graph->node_count &&
               strcasecmp(graph->nodes[selection->first].name, name) != 0)
            selection->first++;
        if (selection->first + i >= graph->node_count || strcasecmp(graph->nodes[selection->first + i].name, name) != 0)
            return REFUSE(reader, "the network has no op \"%s\"%s; `tilec plan` lists them", name,
                          i > 0 ? " straight after the one before" : "");
    }
    return true;
}

static bool select_layers(const struct reader *reader, const char *key, const json_t *first, const json_t *last,
                          struct selection *selection)
{
    const struct graph *graph = reader->graph;
    int low, high;

    if (!read_number(reader, key, first, 0, &low) || !read_number(reader, key, last, low, &high))
        return false;
    while (selection->first < graph->node_count &&
           (graph->nodes[selection->first].layer < low || graph->nodes[selection->first].op == OP_CONVERT))
        selection->first++;
    while (selection->first + selection->count < graph->node_count &&
           graph->nodes[selection->first + selection->count].layer <= high)
        selection->count++;
    if (selection->count > 0 && graph->nodes[selection->first + selection->count - 1].op == OP_CONVERT)
        selection->count--;
    return selection->count > 0 ||
           REFUSE(reader, "layer %d has no op to pin: it is a view, a head, part of the op before, or not there", low);
}

static bool select_entry(const struct reader *reader, const json_t *entry, struct selection *selection)
{
    const json_t *ops = json_object_get(entry, "ops"), *layers = json_object_get(entry, "layers");
    const json_t *layer = json_object_get(entry, "layer");

    *selection = (struct selection){.is_group = layers != NULL};
    if (ops)
        return select_ops(reader, ops, selection);
    if (layers)
        return json_array_size(layers) > 0
                   ? select_layers(reader, "layers", json_array_get(layers, 0),
                                   json_array_get(layers, json_array_size(layers) - 1), selection)
                   : REFUSE(reader, "\"layers\" must be a list, such as %s", "[0, 1]");
    if (!layer)
        return REFUSE(reader, "say what is pinned, with %s", "\"layer\", \"layers\" or \"ops\"");
    if (!select_layers(reader, "layer", layer, layer, selection))
        return false;
    selection->count = 1;
    return true;
}

static bool pin_group(const struct reader *reader, struct selection selection)
{
    if (selection.count > MOST_STAGES)
        return REFUSE(reader, "a group has at most %d ops", MOST_STAGES);
    reader->pins->nodes[selection.first].group_nodes = selection.count;
    return true;
}

static bool pin_algorithms(const struct reader *reader, const json_t *entry, struct selection selection)
{
    const json_t *one = json_object_get(entry, "algorithm"), *list = json_object_get(entry, "algorithms");

    if (list && json_array_size(list) != (size_t)selection.count)
        return REFUSE(reader, "\"algorithms\" must have a word, or null, for each of the %d ops", selection.count);
    for (int i = 0; i < selection.count; i++) {
        const json_t *word = i == 0 && one ? one : json_array_get(list, (size_t)i);

        if (word && !json_is_null(word) && !json_is_string(word))
            return REFUSE(reader, "an algorithm is a word, such as \"%s\"", "portable");
        reader->pins->nodes[selection.first + i].algorithm = json_string_value(word);
    }
    return true;
}

static bool read_group(const struct reader *reader, json_t *entry, bool *taken)
{
    struct selection selection;

    if (!HAS_ONLY(reader, entry, "layer", "layers", "ops", "algorithm", "algorithms", "tile", "order", "split",
                  "buffers", "staging", "weights", "memory", "result", "estimate", "traffic") ||
        !select_entry(reader, entry, &selection))
        return false;
    for (int i = selection.first; i < selection.first + selection.count; i++) {
        if (taken[i])
            return REFUSE(reader, "%s is pinned twice; put all its choices in one entry", reader->graph->nodes[i].name);
        taken[i] = true;
    }
    /* The last op's output is the group's. */
    return (!selection.is_group || pin_group(reader, selection)) && pin_algorithms(reader, entry, selection) &&
           read_choices(reader, entry, reader->pins->nodes[selection.first + selection.count - 1].choices);
}

static bool read_buffer(const struct reader *reader, json_t *entry)
{
    struct offset_pin pin = {.name = json_string_value(json_object_get(entry, "name"))};
    struct buffer *recorded = &pin.recorded;
    int offset, slot_bytes = 0;

    if (!HAS_ONLY(reader, entry, "name", "offset", "memory", "slot_bytes", "slots", "first_group", "end_group"))
        return false;
    if (!pin.name)
        return REFUSE(reader, "a buffer needs its \"%s\"", "name");
    if (json_object_get(entry, "memory") && !json_object_get(entry, "slot_bytes"))
        return REFUSE(reader,
                      "only a buffer's offset can be pinned; to move %s, pin its group's \"memory\" or \"weights\"",
                      pin.name);
    if (!json_object_get(entry, "offset"))
        return true;
    if (!read_number(reader, "offset", json_object_get(entry, "offset"), 0, &offset) ||
        !read_count(reader, entry, "slot_bytes", &slot_bytes) ||
        !read_count(reader, entry, "slots", &recorded->slots) ||
        !read_word(reader, entry, "memory", reader->memory_names, reader->chip->memory_count, &recorded->memory))
        return false;
    pin.offset = offset;
    recorded->slot_bytes = slot_bytes;
    recorded->first_group = (int)json_integer_value(json_object_get(entry, "first_group"));
    recorded->end_group = (int)json_integer_value(json_object_get(entry, "end_group"));
    *ARENA_APPEND(reader->file->arena, reader->pins->offsets, reader->pins->offset_count) = pin;
    return true;
}

static bool is_same_network(const struct reader *reader)
{
    const struct plan_file *file = reader->file;
    const char *fingerprint = json_string_value(json_object_get(json_object_get(file->json, "network"), "fingerprint"));

    if (!fingerprint || strcmp(fingerprint, fingerprint_text(file->arena, reader->graph)) == 0)
        return true;
    diag_error(file->diag, file->where, "this plan was made for another network, input size or precision");
    diag_hint(file->diag, "plan it again or, to try the same choices anyway, remove the plan's \"network\"");
    return false;
}

static bool is_same_chip(const struct reader *reader)
{
    const struct plan_file *file = reader->file;
    json_t *chip = json_object_get(file->json, "chip"), *ours = reader->chip->description_file;
    const char *name = json_string_value(json_is_string(chip) ? chip : json_object_get(chip, "name"));

    if (name && strcasecmp(name, reader->chip->name) != 0) {
        diag_error(file->diag, file->where, "this plan was made for the chip %s, not %s", name, reader->chip->name);
        diag_hint(file->diag, "plan it again or, to try the same choices anyway, remove the plan's \"chip\"");
        return false;
    }
    for (void *at = json_object_iter(chip); at; at = json_object_iter_next(chip, at))
        if (!json_equal(json_object_iter_value(at), json_object_get(ours, json_object_iter_key(at))))
            diag_warning(file->diag, file->where,
                         "this plan was made for a chip with other \"%s\"; it may not be the best here",
                         json_object_iter_key(at));
    return true;
}

static bool read_list(struct reader *reader, const char *key, bool *taken)
{
    const json_t *list = json_object_get(reader->file->json, key);

    reader->entry = key;
    if (list && !json_is_array(list))
        return REFUSE(reader, "expected a list, in %s", "[...]");
    for (size_t i = 0; i < json_array_size(list); i++) {
        reader->entry = arena_printf(reader->file->arena, "%s[%zu]", key, i);
        if (!(taken ? read_group(reader, json_array_get(list, i), taken)
                    : read_buffer(reader, json_array_get(list, i))))
            return false;
    }
    return true;
}

const struct pins *plan_file_pins(const struct plan_file *file, const struct chip *chip, const struct graph *graph)
{
    struct reader reader = {file, chip, graph, pins_create(file->arena, graph->node_count), .entry = "the plan"};

    reader.pins->where = file->where;
    for (int i = 0; i < chip->memory_count; i++)
        reader.memory_names[i] = chip->memories[i].name;
    const bool read = HAS_ONLY(&reader, file->json, "groups", "buffers", "format", "kind", "prefix", "precision",
                               "network", "chip", "outputs", "memory", "cost", "traffic", "time", "layout", "name",
                               "id", "quantisation", "$schema", "comment") &&
                      is_same_network(&reader) && is_same_chip(&reader) &&
                      read_list(&reader, "groups", ARENA_NEW(file->arena, bool, graph->node_count)) &&
                      read_list(&reader, "buffers", NULL);
    return read ? reader.pins : NULL;
}
