#include "frontend/chip_file.h"

#include "frontend/chip_fields.h"
#include "frontend/json_file.h"
#include "support/embedded.h"
#include "support/files.h"
#include "support/text.h"

#include <string.h>

enum { MOST_FILE_BYTES = 64 << 10, MOST_ANCESTORS = 8 };

static bool is_builtin(const struct embedded_file *file)
{
    return starts_with(file->path, "chips/") && ends_with(file->path, ".json");
}

const char **chip_builtin_names(struct arena *arena, size_t *count)
{
    const char **names = NULL;

    *count = 0;
    for (const struct embedded_file *file = embedded_files; file->path; file++)
        if (is_builtin(file))
            *ARENA_APPEND(arena, names, *count) = path_stem(arena, file->path);
    return names;
}

/* A family is defined by its first built-in chip that inherits nothing. */
static json_t *load_families(void)
{
    json_t *families = json_object();

    for (const struct embedded_file *file = embedded_files; file->path; file++) {
        json_t *chip = is_builtin(file) ? json_loads(file->text, 0, NULL) : NULL;
        const char *family = json_string_value(json_object_get(chip, "family"));

        if (family && !json_object_get(chip, "inherits") && !json_object_get(families, family))
            json_object_set(families, family, chip);
        json_decref(chip);
    }
    return families;
}

/* `heir` is the file that names this one, or NULL; a relative path starts from its folder. */
static const struct source *find_source(const struct chip_reader *reader, const char *name, const struct source *heir)
{
    struct arena *arena = reader->arena;
    const char *builtin = arena_printf(arena, "chips/%s.json", as_lower_case(arena, name)),
               *text = embedded_text(builtin), *path = name;
    size_t count;

    if (text) {
        struct source *source = ARENA_NEW(arena, struct source, 1);

        *source = (struct source){.path = builtin, .text = text, .length = strlen(text)};
        return source;
    }
    if (heir && name[0] != '/')
        path = arena_printf(arena, "%.*s%s", (int)(path_name(heir->path) - heir->path), heir->path, name);
    if (file_exists(path))
        return source_read(arena, reader->diag, path, MOST_FILE_BYTES);
    diag_error(reader->diag, chip_locate(reader, "inherits"), "`%s` is neither a built-in chip nor a file", path);
    const char **names = chip_builtin_names(arena, &count);
    chip_hint_names(reader, name, names, count);
    return NULL;
}

static bool parse_layer(const struct chip_reader *reader, struct chip_layer *layer)
{
    layer->json = json_file_parse(reader->diag, layer->source);
    if (!layer->json)
        return false;
    return json_is_object(layer->json) ||
           DIAG_FAIL(reader->diag, (struct location){.source = layer->source}, "a chip file must be a JSON object");
}

/* Makes `reader->layers` the named chip's file, then its parent's, and so on. */
static bool load_ancestors(struct chip_reader *reader, const char *name)
{
    struct chip_layer *layers = ARENA_NEW(reader->arena, struct chip_layer, MOST_ANCESTORS + 1);
    struct chip_reader heir = *reader;

    for (struct chip_layer *layer = layers; layer <= layers + MOST_ANCESTORS; layer++) {
        layer->source = find_source(&heir, name, heir.layers ? heir.layers->source : NULL);
        if (!layer->source || !parse_layer(reader, layer))
            return false;
        if (heir.layers)
            layer[-1].below = layer;
        reader->layers = layers;
        heir.layers = layer;

        const json_t *parent = json_object_get(layer->json, "inherits");
        if (!parent)
            return true;
        name = json_string_value(parent);
        if (!name)
            return DIAG_FAIL(reader->diag, chip_locate(&heir, "inherits"), "inherits must be a name or a path");
    }
    return DIAG_FAIL(reader->diag, chip_locate(reader, "inherits"),
                     "this chip inherits from itself, or through more than %d files", MOST_ANCESTORS);
}

/* JSON Merge Patch, except that a null with nothing to remove stays, to be refused as the misspelling that it is. */
static void merge(json_t *target, json_t *patch)
{
    const char *key;
    json_t *value;

    json_object_foreach (patch, key, value) {
        const char *own = json_key_like(target, key);
        json_t *present = json_object_get(target, own);

        if (json_is_null(value) && present)
            json_object_del(target, own);
        else if (json_is_object(value) && json_is_object(present))
            merge(present, value);
        else
            json_object_set_new(target, own, json_deep_copy(value));
    }
}

/* An inherited figure stays assumed until a layer replaces or removes it. */
static void apply_layer(json_t *description, json_t *patch)
{
    json_t *inherited = json_incref(json_object_get(description, "assumed")), *path;
    json_t *own = json_object_get(patch, "assumed");
    size_t index;

    merge(description, patch);
    if (json_is_array(inherited) && (!own || json_is_array(own))) {
        json_t *assumed = own ? json_copy(own) : json_array();

        json_array_foreach (inherited, index, path) {
            const char *field = json_is_string(path) ? json_string_value(path) : "";

            if (chip_value_at(description, field) && !chip_value_at(patch, field))
                json_array_append(assumed, path);
        }
        json_object_set_new(description, "assumed", assumed);
    }
    json_decref(inherited);
}

static json_t *merge_ancestors(struct arena *arena, const struct chip_layer *layer)
{
    json_t *description = layer->below ? merge_ancestors(arena, layer->below) : json_object();
    const char *stem = path_stem(arena, layer->source->path);

    if (layer->below)
        json_object_set_new(description, "name", json_string(as_chip_name(arena, stem)));
    apply_layer(description, layer->json);
    json_object_del(description, "inherits");
    return description;
}

/* {"a": {"b": value}} for the path "a.b". Every object on the way must be in `present`. Takes `value`. */
static json_t *patch_for(const struct chip_reader *reader, const char *setting, json_t *present, const char *path,
                         json_t *value)
{
    const char *key = json_key_like(present, arena_copy_text(reader->arena, path, strcspn(path, ".")));
    const char *rest = path + strlen(key);

    if (*rest && !json_is_object(json_object_get(present, key))) {
        diag_error(reader->diag, NOWHERE, "--set %s: this chip has no group of fields named `%s`", setting, key);
        if (!json_object_get(present, key))
            chip_hint_keys(reader, key, present);
        json_decref(value);
        return NULL;
    }
    json_t *inner = *rest ? patch_for(reader, setting, json_object_get(present, key), rest + 1, value) : value;
    return inner ? json_pack("{so}", key, inner) : NULL;
}

static bool apply_setting(struct chip_reader *reader, json_t *description, const char *setting)
{
    const char *equals = strchr(setting, '=');

    if (!equals || !is_utf8(setting))
        return DIAG_FAIL(reader->diag, NOWHERE, "--set %s: expected KEY=VALUE, such as memories.L2.size=256K", setting);

    const char *path = arena_copy_text(reader->arena, setting, (size_t)(equals - setting));
    json_t *value = json_loads(equals + 1, JSON_DECODE_ANY, NULL);
    struct chip_layer *layer = ARENA_NEW(reader->arena, struct chip_layer, 1);

    layer->json = patch_for(reader, setting, description, path, value ? value : json_string(equals + 1));
    if (!layer->json)
        return false;
    layer->below = reader->layers;
    reader->layers = layer;
    apply_layer(description, layer->json);
    return true;
}

static bool finish(struct chip_reader *reader, json_t *description, bool merged, struct chip *chip)
{
    reader->families = load_families();
    const bool valid = merged && chip_read_fields(reader, description, chip);

    json_decref(reader->families);
    for (const struct chip_layer *layer = reader->layers; layer; layer = layer->below)
        json_decref(layer->json);
    if (!valid)
        json_decref(description);
    return valid;
}

bool chip_load(struct arena *arena, struct diag *diag, const char *name_or_path, const char *const *settings,
               int setting_count, struct chip *chip)
{
    struct chip_reader reader = {.arena = arena, .diag = diag};
    bool merged = load_ancestors(&reader, name_or_path);
    json_t *description = merged ? merge_ancestors(arena, reader.layers) : NULL;

    for (int i = 0; merged && i < setting_count; i++)
        merged = apply_setting(&reader, description, settings[i]);
    return finish(&reader, description, merged, chip);
}

bool chip_from_json(struct arena *arena, struct diag *diag, json_t *description, struct chip *chip)
{
    struct chip_reader reader = {.arena = arena, .diag = diag};

    if (!json_is_object(description))
        return DIAG_FAIL(diag, NOWHERE, "a chip's description must be a JSON object");
    return finish(&reader, json_deep_copy(description), true, chip);
}
