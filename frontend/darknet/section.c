#include "frontend/darknet/section.h"

#include "support/integers.h"
#include "support/text.h"

#include <assert.h>
#include <ctype.h>
#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MOST_WARNINGS = 30 };

/* Keys that have no effect on inference, between spaces. */
static const char training_keys[] =
    " absolute adam adversarial_lr angle aspect assisted_excitation batch bias_match bin_output blur burn_in "
    "burnin_update class_scale clip cls_normalizer coord_scale decay dont_update dropblock dropblock_size_abs "
    "dropblock_size_rel exposure flip grad_centr hue ignore_thresh jitter learning_rate max max_batches momentum "
    "noloss noobject_scale object_scale onlyforward policy power probability random ratio rescore resize saturation "
    "scales shift steps stopbackward stream subdivisions thresh train_only_bn type wait_stream ";

void reader_fail(struct reader *reader, struct location where, const char *hint, const char *format, ...)
{
    va_list arguments;

    if (reader->failed)
        return;
    reader->failed = true;
    va_start(arguments, format);
    diag_error(reader->diag, where, "%s", arena_vprintf(reader->arena, format, arguments));
    va_end(arguments);
    if (hint)
        diag_hint(reader->diag, "%s", hint);
}

void reader_warn(struct reader *reader, struct location where, const char *hint, const char *format, ...)
{
    va_list arguments;

    if (reader->failed || reader->warnings > MOST_WARNINGS)
        return;
    if (reader->warnings++ == MOST_WARNINGS) {
        diag_warning(reader->diag, (struct location){.source = where.source}, "further warnings are left out");
        return;
    }
    va_start(arguments, format);
    diag_warning(reader->diag, where, "%s", arena_vprintf(reader->arena, format, arguments));
    va_end(arguments);
    if (hint)
        diag_hint(reader->diag, "%s", hint);
}

void section_begin(struct reader *reader, struct cfg_section *section)
{
    reader->section = section;
    reader->key_count = 0;
}

static bool is_training_key(struct reader *reader, const char *key)
{
    return strstr(training_keys, arena_printf(reader->arena, " %s ", key)) != NULL;
}

static const char *likely_meant(const char *word, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strcasecmp(word, names[i]) == 0)
            return names[i];
    return nearest_name(word, names, count);
}

void section_end(struct reader *reader, bool has_training_keys)
{
    for (int i = 0; i < reader->section->option_count && reader->warnings <= MOST_WARNINGS; i++) {
        const struct cfg_option *option = &reader->section->options[i];
        const struct cfg_word key = option->key;

        if (option->used || is_training_key(reader, key.text))
            continue;
        const char *meant = likely_meant(key.text, reader->keys, reader->key_count);
        if (!option->value.text)
            reader_warn(reader, key.where, "write key=value, or start a comment with #",
                        "this line has no `=`, so it is ignored, as in Darknet");
        else if (meant || !has_training_keys)
            reader_warn(reader, key.where, meant ? arena_printf(reader->arena, "did you mean `%s`?", meant) : NULL,
                        "[%s] has no key `%.40s`, so it is ignored, as in Darknet", reader->section->name.text,
                        key.text);
    }
}

/* Darknet drops `key=`, and then takes the first line with the key. */
static const struct cfg_option *first_option(const struct cfg_section *section, const char *key)
{
    for (int i = 0; i < section->option_count; i++) {
        const struct cfg_option *option = &section->options[i];

        if (strcmp(option->key.text, key) == 0 && (!option->value.text || option->value.text[0]))
            return option;
    }
    return NULL;
}

struct location section_where(const struct reader *reader, const char *key)
{
    const struct cfg_option *option = first_option(reader->section, key);

    return option && option->value.text ? option->value.where : reader->section->name.where;
}

static void warn_if_lost(struct reader *reader, const struct cfg_option *option, const struct cfg_option *first)
{
    const char *value = option->value.text;

    if (!value || !value[0])
        reader_warn(reader, option->key.where, "give it a value or remove the line",
                    "`%s` has no value here, so this line sets nothing", option->key.text);
    else if (!first->value.text || strcmp(value, first->value.text) != 0)
        reader_warn(reader, option->key.where, "remove one of the two lines",
                    "`%s` is already given on line %d, and the first wins, as in Darknet", option->key.text,
                    first->key.where.line);
}

const char *section_text(struct reader *reader, const char *key)
{
    const struct cfg_option *first = first_option(reader->section, key);

    assert(reader->key_count < MOST_KEYS);
    reader->keys[reader->key_count++] = key;
    for (int i = 0; i < reader->section->option_count; i++) {
        struct cfg_option *option = &reader->section->options[i];

        if (!option->used && strcmp(option->key.text, key) == 0) {
            option->used = true;
            warn_if_lost(reader, option, first);
        }
    }
    return first ? first->value.text : NULL;
}

static bool starts_comment(char letter)
{
    return letter == '#' || letter == ';';
}

/* Like atoi and atof, Darknet reads as much of a number as there is. */
static double read_number(struct reader *reader, const char *key, const char *text, bool whole, bool in_list)
{
    char *end;
    const double number = whole ? (double)strtoll(text, &end, 10) : strtod(text, &end);
    const char *rest = whole && end > text && *end == '.' ? end + 1 + strspn(end + 1, "0") : end;
    const struct location where = section_where(reader, key);

    if (!(fabs(number) <= (whole ? (double)INT_MAX : FLT_MAX))) {
        reader_fail(reader, where, NULL, "`%s` is too large, or not a number", key);
        return 0;
    }
    if (end > text && (!*rest || starts_comment(*rest) || (in_list && *rest == ',')))
        return number;
    const char *hint = whole ? "write a whole number in plain digits" : "write a number such as 1.05";
    if (*rest == ',' && isdigit((unsigned char)rest[1]) && !in_list)
        hint = "a number has no commas: a decimal comma must be a point";
    const int length = (int)strcspn(text, in_list ? "," : "");
    reader_warn(reader, where, hint, "`%.*s` in `%s` is read as %.9g, as in Darknet", min_int(length, 40), text, key,
                number);
    return number;
}

int section_int(struct reader *reader, const char *key, int fallback, int least, int most)
{
    const char *text = section_text(reader, key);
    const int number = text ? (int)read_number(reader, key, text, true, false) : fallback;

    if (!text || (number >= least && number <= most))
        return number;
    reader_fail(reader, section_where(reader, key), NULL, "`%s` is %d, but must be from %d to %d", key, number, least,
                most);
    return least;
}

bool section_flag(struct reader *reader, const char *key)
{
    return section_int(reader, key, 0, -INT_MAX, INT_MAX) != 0;
}

float section_float(struct reader *reader, const char *key, float fallback)
{
    const char *text = section_text(reader, key);

    return text ? (float)read_number(reader, key, text, false, false) : fallback;
}

int section_choice(struct reader *reader, const char *key, const char *const *names, size_t count, int fallback)
{
    const char *text = section_text(reader, key);

    for (size_t i = 0; text && i < count; i++)
        if (strcmp(text, names[i]) == 0)
            return (int)i;
    return text ? -1 : fallback;
}

const char *section_choice_hint(struct reader *reader, const char *key, const char *const *names, size_t count)
{
    const char *text = first_option(reader->section, key)->value.text;
    const char *meant = likely_meant(text, names, count);
    struct text hint = {.arena = reader->arena};

    if (strpbrk(text, "#;"))
        return "Darknet takes a comment after a value as part of the value; a comment needs a line of its own";
    if (meant)
        return arena_printf(reader->arena, "did you mean `%s`?", meant);
    for (size_t i = 0; i < count; i++)
        text_printf(&hint, "%s%s", i ? ", " : "the choices are ", names[i]);
    return text_string(&hint);
}

/* Where each item starts. */
static const char **split_list(struct reader *reader, const char *key, enum list_end end, int *count)
{
    const char *text = section_text(reader, key), **items = NULL;

    *count = 0;
    if (!text)
        return NULL;
    const char *comment = text + strcspn(text, "#");
    *ARENA_APPEND(reader->arena, items, *count) = text;
    for (const char *at = strchr(text, ','); at && (at < comment || end == LIST_COUNTS_EVERY_COMMA);
         at = strchr(at + 1, ',')) {
        if (*count == MOST_LIST_ITEMS) {
            reader_fail(reader, section_where(reader, key), NULL, "`%s` has more than %d items", key, MOST_LIST_ITEMS);
            break;
        }
        if (at > comment)
            reader_warn(reader, section_where(reader, key), "a comment needs a line of its own",
                        "the comma in this comment adds an item to `%s`, as in Darknet", key);
        *ARENA_APPEND(reader->arena, items, *count) = at + 1;
    }
    return items;
}

int *section_ints(struct reader *reader, const char *key, enum list_end end, int *count)
{
    const char **items = split_list(reader, key, end, count);
    int *numbers = ARENA_NEW(reader->arena, int, (size_t)*count);

    for (int i = 0; i < *count; i++)
        if (items[i][0])
            numbers[i] = (int)read_number(reader, key, items[i], true, true);
        else
            reader_warn(reader, section_where(reader, key), "remove the comma",
                        "the comma at the end adds a 0 to `%s`, as in Darknet", key);
    return numbers;
}

float *section_floats(struct reader *reader, const char *key, int *count)
{
    const char **items = split_list(reader, key, LIST_ENDS_AT_COMMENT, count);
    float *numbers = ARENA_NEW(reader->arena, float, (size_t)*count);

    for (int i = 0; i < *count; i++)
        numbers[i] = items[i][0] ? (float)read_number(reader, key, items[i], false, true) : 0;
    return numbers;
}

void section_refuse(struct reader *reader, const char *const *keys, const char *feature, const char *hint)
{
    for (; *keys; keys++)
        if (section_flag(reader, *keys))
            reader_fail(reader, section_where(reader, *keys), hint, "`%s` asks for %s, which tilec does not compile",
                        *keys, feature);
}
