#include "support/text.h"

#include "support/integers.h"

#include <ctype.h>
#include <errno.h>
#include <float.h>
#include <inttypes.h>
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static void reserve(struct text *text, size_t more)
{
    if (text->data && text->length + more < text->capacity)
        return;
    text->capacity = 2 * (text->length + more) + 64;
    text->data = memcpy(arena_alloc(text->arena, text->capacity, 1), text_string(text), text->length);
}

void text_append(struct text *text, const char *bytes, size_t length)
{
    reserve(text, length);
    memcpy(text->data + text->length, bytes, length);
    text->length += length;
    text->data[text->length] = '\0';
}

void text_puts(struct text *text, const char *string)
{
    text_append(text, string, strlen(string));
}

void text_printf(struct text *text, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    const size_t length = (size_t)vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    reserve(text, length);
    va_start(arguments, format);
    vsnprintf(text->data + text->length, length + 1, format, arguments);
    va_end(arguments);
    text->length += length;
}

const char *text_string(const struct text *text)
{
    return text->data ? text->data : "";
}

bool starts_with(const char *string, const char *prefix)
{
    return strncmp(string, prefix, strlen(prefix)) == 0;
}

bool ends_with(const char *string, const char *suffix)
{
    const size_t length = strlen(string), tail = strlen(suffix);

    return length >= tail && strcmp(string + length - tail, suffix) == 0;
}

bool is_utf8(const char *string)
{
    json_t *as_json = json_string(string);
    const bool valid = as_json != NULL;

    json_decref(as_json);
    return valid;
}

size_t control_length(const char *text)
{
    const unsigned char *at = (const unsigned char *)text;

    if (at[0] == 0xC2 && at[1] >= 0x80 && at[1] <= 0x9F) /* U+0080 to U+009F */
        return 2;
    if (at[0] == 0xE2 && ((at[1] == 0x80 && at[2] >= 0xA8 && at[2] <= 0xAE) || /* U+2028 to U+202E */
                          (at[1] == 0x81 && at[2] >= 0xA6 && at[2] <= 0xA9)))  /* U+2066 to U+2069 */
        return 3;
    return at[0] && iscntrl(at[0]);
}

/* A copy with `mark` for each control character and, unless it is UTF-8, `unknown` for each byte that is not ASCII. */
static char *with_marks(struct arena *arena, const char *string, char mark, char unknown)
{
    char *copy = arena_alloc(arena, strlen(string) + 1, 1), *end = copy;
    const bool is_unicode = is_utf8(string);

    for (size_t length; *string; string += length ? length : 1) {
        length = control_length(string);
        *end++ = (char)(length ? mark : is_unicode || isascii(*string) ? *string : unknown);
    }
    return copy;
}

const char *as_printable(struct arena *arena, const char *string)
{
    return with_marks(arena, string, ' ', '?');
}

const char *as_comment(struct arena *arena, const char *string)
{
    char *copy = with_marks(arena, string, '_', '_');

    for (char *at = copy; *at; at++)
        if (isascii((unsigned char)*at) && !isalnum((unsigned char)*at) && !strchr(" ._-+,()", *at))
            *at = '_';
    return copy;
}

const char *as_c_name(struct arena *arena, const char *name)
{
    struct text text = {.arena = arena};

    for (const unsigned char *at = (const unsigned char *)name; *at; at++)
        text_printf(&text, isascii(*at) ? "%c" : "_x%02X", *at);
    return text_string(&text);
}

const char *as_c_string(struct arena *arena, const char *string)
{
    struct text text = {.arena = arena};

    text_puts(&text, "\"");
    for (const unsigned char *at = (const unsigned char *)string; *at; at++) {
        if (strchr("\"\\?", *at)) /* `?` could start a trigraph */
            text_printf(&text, "\\%c", *at);
        else
            text_printf(&text, isprint(*at) ? "%c" : "\\%03o", *at);
    }
    text_puts(&text, "\"");
    return text.data;
}

const char *as_c_float(struct arena *arena, float value)
{
    const char *digits = arena_printf(arena, "%.*g", FLT_DIG, value);

    if (strtof(digits, NULL) != value)
        digits = arena_printf(arena, "%.*g", FLT_DECIMAL_DIG, value);
    return arena_printf(arena, "%s%sf", digits, strpbrk(digits, ".e") ? "" : ".0");
}

const char *as_size(struct arena *arena, int64_t bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB"};
    double value = (double)bytes;
    size_t unit = 0;

    while (value >= 1024 && unit + 1 < COUNT_OF(units)) {
        value /= 1024;
        unit++;
    }
    return arena_printf(arena, "%.*f %s", unit == 0 || value >= 100 ? 0 : value >= 10 ? 1 : 2, value, units[unit]);
}

bool parse_size(const char *string, int64_t *bytes)
{
    static const char suffixes[] = "KMG";
    char *end;

    errno = 0;
    const int64_t number = strtoimax(string, &end, 10);
    if (end == string || errno != 0 || number < 0)
        return false;
    end += *end == ' ' && end[1];
    const char *suffix = *end ? strchr(suffixes, toupper((unsigned char)*end)) : NULL;
    const int64_t unit = suffix ? (int64_t)1 << 10 * (suffix - suffixes + 1) : 1;
    return (end[suffix != NULL] == '\0' ||
            (suffix && (strcasecmp(end + 1, "iB") == 0 || strcasecmp(end + 1, "B") == 0))) &&
           !__builtin_mul_overflow(number, unit, bytes);
}

enum { LONGEST_WORD = 63 };

static int edit_distance(const char *word, const char *name)
{
    const int length = (int)strlen(word);
    int row[LONGEST_WORD + 1];

    for (int i = 0; i <= LONGEST_WORD; i++)
        row[i] = i;
    for (; *name; name++) {
        int diagonal = row[0]++;

        for (int i = 1; i <= length; i++) {
            const int replaced = diagonal + (tolower((unsigned char)word[i - 1]) != tolower((unsigned char)*name));

            diagonal = row[i];
            row[i] = min_int(replaced, min_int(row[i], row[i - 1]) + 1);
        }
    }
    return row[length];
}

const char *nearest_name(const char *word, const char *const *names, size_t count)
{
    const char *nearest = NULL;

    if (strlen(word) > LONGEST_WORD)
        return NULL;
    int shortest = (int)strlen(word) / 3 + 2;
    for (size_t i = 0; i < count; i++) {
        const int distance = edit_distance(word, names[i]);

        if (distance < shortest) {
            shortest = distance;
            nearest = names[i];
        }
    }
    return nearest;
}

static const char *in_case(struct arena *arena, const char *name, int (*change)(int))
{
    char *copy = arena_copy_text(arena, name, strlen(name));

    for (char *at = copy; *at; at++)
        *at = (char)change((unsigned char)*at);
    return copy;
}

const char *as_upper_case(struct arena *arena, const char *name)
{
    return in_case(arena, name, toupper);
}

const char *as_lower_case(struct arena *arena, const char *name)
{
    return in_case(arena, name, tolower);
}
