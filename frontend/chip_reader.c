#include "frontend/chip_reader.h"

#include "frontend/json_file.h"
#include "support/text.h"

#include <string.h>

json_t *chip_value_at(json_t *description, const char *path)
{
    const size_t length = strcspn(path, ".");
    struct arena scratch = {0};
    json_t *value = json_object_get(description, json_key_like(description, arena_copy_text(&scratch, path, length)));

    arena_free(&scratch);
    return value && path[length] ? chip_value_at(value, path + length + 1) : value;
}

/* Jansson keeps no positions, so this looks for each key of the path after the one before it. */
static struct location find_in_text(struct arena *arena, const struct source *source, const char *path)
{
    const char *at = json_file_bare_text(arena, source), *line = at;
    struct location where = {.source = source, .line = 1};

    while (*path) {
        const size_t length = strcspn(path, ".");
        const char *key = strcasestr(at, arena_printf(arena, "\"%.*s\"", (int)length, path));

        at = key ? key : at;
        path += length + (path[length] == '.');
    }
    for (const char *end = strchr(line, '\n'); end && end < at; end = strchr(line, '\n')) {
        line = end + 1;
        where.line++;
    }
    where.column = (int)(at - line) + 1;
    return where;
}

struct location chip_locate(const struct chip_reader *reader, const char *path)
{
    for (const struct chip_layer *layer = reader->layers; layer; layer = layer->below)
        if (chip_value_at(layer->json, path))
            return layer->source ? find_in_text(reader->arena, layer->source, path) : NOWHERE;
    for (const struct chip_layer *layer = reader->layers; layer; layer = layer->below)
        if (layer->source)
            return (struct location){.source = layer->source};
    return NOWHERE;
}

void chip_hint_names(const struct chip_reader *reader, const char *word, const char *const *names, size_t count)
{
    const char *nearest = nearest_name(word, names, count);
    struct text list = {.arena = reader->arena};

    for (size_t i = 0; i < count; i++)
        text_printf(&list, "%s%s", i ? ", " : "", names[i]);
    if (nearest)
        diag_hint(reader->diag, "did you mean `%s`?", nearest);
    else if (count > 0)
        diag_hint(reader->diag, "the choices are %s", text_string(&list));
}

void chip_hint_keys(const struct chip_reader *reader, const char *word, json_t *object)
{
    const char **names = NULL, *key;
    size_t count = 0;
    json_t *value;

    json_object_foreach (object, key, value) {
        *ARENA_APPEND(reader->arena, names, count) = key;
    }
    chip_hint_names(reader, word, names, count);
}
