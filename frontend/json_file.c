#include "frontend/json_file.h"

#include "support/text.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

enum { MOST_ITEMS = 1 << 23, MOST_CONTAINERS = 1 << 20 };

static size_t comment_length(const char *at)
{
    if (*at == '#' || starts_with(at, "//"))
        return strcspn(at, "\n");
    if (!starts_with(at, "/*"))
        return 0;
    const char *end = strstr(at + strlen("/*"), "*/");
    return end ? (size_t)(end - at) + strlen("*/") : strlen(at);
}

/* The closing quote, or the last character if there is none. */
static char *string_end(char *at)
{
    while (at[1] && *++at != '"')
        at += *at == '\\' && at[1];
    return at;
}

/* Turns into blanks what JSON does not allow and does not need, so that all else keeps its line and column.
 * False if there is too much to parse: a few bytes of text can take hundreds of bytes of memory. */
static bool prepare(char *text)
{
    int commas = 0, containers = 0;
    char *previous = NULL;     /* the last character of the token before */
    bool follows_item = false; /* whether that token does */

    for (char *at = text; *at; at++) {
        for (size_t left = comment_length(at); left > 0; left--)
            at[left - 1] = at[left - 1] == '\n' ? '\n' : ' ';
        if (isspace((unsigned char)*at))
            continue;
        if (follows_item && *previous == ',' && (*at == '}' || *at == ']'))
            *previous = ' ';
        if (previous && strchr(":,[", *previous) && *at == '+' && isdigit((unsigned char)at[1]))
            *at = ' ';
        follows_item = previous && !strchr(",[{", *previous);
        commas += *at == ',';
        containers += *at == '{' || *at == '[';
        previous = at = *at == '"' ? string_end(at) : at;
    }
    return commas < MOST_ITEMS && containers <= MOST_CONTAINERS;
}

/* False, with the key in `twice`, if two keys of one object differ only in case. */
static bool lower_keys(struct arena *arena, json_t *value, bool keys_are_names, const char **twice)
{
    json_t *members = json_is_object(value) ? json_copy(value) : NULL, *member;
    bool distinct = true;
    const char *key;

    for (size_t i = 0; distinct && i < json_array_size(value); i++)
        distinct = lower_keys(arena, json_array_get(value, i), false, twice);
    json_object_clear(value);
    json_object_foreach (members, key, member) {
        const char *lower = *twice = keys_are_names ? key : as_lower_case(arena, key);
        const bool holds_names = !keys_are_names && (strcmp(lower, "memories") == 0 || strcmp(lower, "memory") == 0);

        distinct = !json_object_get(value, lower) && lower_keys(arena, member, holds_names, twice);
        if (!distinct)
            break;
        json_object_set(value, lower, member);
    }
    json_decref(members);
    return distinct;
}

/* If the token that was not expected is a number straight after a comma, the text from just before that comma. */
static const char *split_number(const struct source *source, const json_error_t *error)
{
    const char *at = source->text + error->position;

    while (at > source->text && isdigit((unsigned char)at[-1]))
        at--;
    return at - source->text >= 2 && at[-1] == ',' && isdigit((unsigned char)at[-2]) ? at - 2 : NULL;
}

static void report_syntax(struct diag *diag, const struct source *source, const json_error_t *error)
{
    const struct location where = {source, error->line, error->column};

    if (source->length == 0) {
        diag_error(diag, (struct location){.source = source}, "the file is empty");
        return;
    }
    diag_error(diag, where, "%s", error->text);
    if (json_error_code(error) == json_error_invalid_utf8)
        diag_hint(diag, "save the file as UTF-8");
    else if (json_error_code(error) == json_error_invalid_syntax &&
             !diag_hint_decimal_comma(diag, split_number(source, error)))
        diag_hint(diag, "this file is JSON: keys, words, \"512K\" and \"0x00800000\" go in double quotes, and commas "
                        "between items");
}

json_t *json_file_parse(struct diag *diag, const struct source *source)
{
    struct arena scratch = {0};
    char *text = arena_copy_text(&scratch, source->text, source->length);
    const char *twice;
    json_error_t error;
    const bool within_limits = prepare(text);
    json_t *json = within_limits ? json_loads(text, JSON_REJECT_DUPLICATES, &error) : NULL;

    if (!within_limits) {
        diag_error(diag, (struct location){.source = source},
                   "a JSON file has at most %d items, in %d lists and objects", MOST_ITEMS, MOST_CONTAINERS);
    } else if (!json) {
        report_syntax(diag, source, &error);
    } else if (!lower_keys(&scratch, json, false, &twice)) {
        diag_error(diag, (struct location){.source = source}, "the key \"%.60s\" is given twice, in different cases",
                   twice);
        json_decref(json);
        json = NULL;
    }
    arena_free(&scratch);
    return json;
}

const char *json_file_bare_text(struct arena *arena, const struct source *source)
{
    char *text = arena_copy_text(arena, source->text, source->length);

    prepare(text);
    return text;
}

const char *json_key_like(json_t *object, const char *key)
{
    for (void *at = json_object_get(object, key) ? NULL : json_object_iter(object); at;
         at = json_object_iter_next(object, at))
        if (strcasecmp(json_object_iter_key(at), key) == 0)
            return json_object_iter_key(at);
    return key;
}

static int append_json(const char *bytes, size_t size, void *text)
{
    text_append(text, bytes, size);
    return 0;
}

const char *json_spelling(struct arena *arena, const json_t *value)
{
    struct text text = {.arena = arena};

    json_dump_callback(value, append_json, &text, JSON_ENCODE_ANY | JSON_REAL_PRECISION(12));
    return text_string(&text);
}
