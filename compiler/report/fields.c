#include "compiler/report/fields.h"

#include "frontend/chip_reader.h"
#include "frontend/csv.h"

#include <string.h>

json_t *field_at(const json_t *record, const char *path)
{
    return chip_value_at((json_t *)record, path);
}

double number_at(const json_t *record, const char *path)
{
    return json_number_value(field_at(record, path));
}

const char *text_at(const json_t *record, const char *path)
{
    const char *text = json_string_value(field_at(record, path));

    return text ? text : "";
}

static void flatten_into(struct arena *arena, json_t *fields, const char *prefix, json_t *record)
{
    const char *key;
    json_t *value;

    json_object_foreach (record, key, value) {
        if (json_is_object(value))
            flatten_into(arena, fields, arena_printf(arena, "%s%s.", prefix, key), value);
        else
            json_object_set(fields, arena_printf(arena, "%s%s", prefix, key), value);
    }
}

/* A new object that holds each value of `record` that is no object, under its dotted path. */
static json_t *fields_flatten(struct arena *arena, const json_t *record)
{
    json_t *fields = json_object();

    flatten_into(arena, fields, "", (json_t *)record);
    return fields;
}

const char *field_text(struct arena *arena, const json_t *value)
{
    struct text text = {.arena = arena};

    if (json_is_string(value))
        return json_string_value(value);
    if (json_is_boolean(value))
        return json_is_true(value) ? "true" : "false";
    if (json_is_number(value))
        return arena_printf(arena, json_is_real(value) ? "%.9g" : "%.0f", json_number_value(value));
    for (size_t i = 0; i < json_array_size(value); i++)
        text_printf(&text, "%s%s", i ? " " : "", field_text(arena, json_array_get(value, i)));
    return text_string(&text);
}

json_t *fields_compare(struct arena *arena, const json_t *before, const json_t *after)
{
    json_t *old = fields_flatten(arena, before), *new = fields_flatten(arena, after);
    json_t *all = json_copy(old), *changes = json_object();

    json_object_update_missing(all, new);
    for (void *at = json_object_iter(all); at; at = json_object_iter_next(all, at)) {
        const char *key = json_object_iter_key(at);
        json_t *was = json_object_get(old, key), *is = json_object_get(new, key);

        /* By their text, so that 8 and 8.0 are alike. */
        if (strcmp(field_text(arena, was), field_text(arena, is)) != 0)
            json_object_set_new(changes, key, json_pack("{sO? sO?}", "old", was, "new", is));
    }
    json_decref(all);
    json_decref(old);
    json_decref(new);
    return changes;
}

/* The header, if `row` is NULL. */
static void append_row(struct text *csv, json_t *columns, const json_t *row)
{
    for (void *at = json_object_iter(columns); at; at = json_object_iter_next(columns, at)) {
        const json_t *value = json_object_get(row, json_object_iter_key(at));
        const char *cell = row ? field_text(csv->arena, value) : json_object_iter_key(at);

        text_puts(csv, at == json_object_iter(columns) ? "" : ",");
        csv_append_cell(csv, cell);
    }
    text_puts(csv, "\n");
}

const char *fields_as_csv(struct arena *arena, const json_t *records)
{
    json_t *columns = json_object(), *rows = json_array();
    struct text csv = {.arena = arena};

    for (size_t i = 0; i < json_array_size(records); i++) {
        json_array_append_new(rows, fields_flatten(arena, json_array_get(records, i)));
        json_object_update_missing(columns, json_array_get(rows, i));
    }
    append_row(&csv, columns, NULL);
    for (size_t i = 0; i < json_array_size(rows); i++)
        append_row(&csv, columns, json_array_get(rows, i));
    json_decref(columns);
    json_decref(rows);
    return text_string(&csv);
}
