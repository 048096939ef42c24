/* A growing string in an arena, and the ways in which users' text is made safe to print. */
#ifndef SUPPORT_TEXT_H
#define SUPPORT_TEXT_H

#include "support/arena.h"

#include <stdbool.h>
#include <stdint.h>

/* Start with `{.arena = arena}`. */
struct text {
    struct arena *arena;
    char *data;
    size_t length, capacity;
};

void text_append(struct text *text, const char *bytes, size_t length);
void text_puts(struct text *text, const char *string);
void text_printf(struct text *text, const char *format, ...) PRINTF_LIKE(2, 3);
/* The terminated string so far; never NULL. */
const char *text_string(const struct text *text);

bool starts_with(const char *string, const char *prefix);
bool ends_with(const char *string, const char *suffix);

bool is_utf8(const char *string);
/* The bytes of the character at `text` if a terminal or a compiler may obey it: a control character, a separator of
 * lines, or a change of writing direction. Otherwise 0. */
size_t control_length(const char *text);

/* `string` as one line of UTF-8, for a terminal or JSON: such characters become spaces, and other encodings `?`. */
const char *as_printable(struct arena *arena, const char *string);
/* `string` as one inert line for a comment in C, Make, Tcl, a linker file or Markdown:
 * all but digits, spaces, `._-+,()` and the printable letters of any script becomes `_`. */
const char *as_comment(struct arena *arena, const char *string);
/* An identifier in any script, with the bytes that are not ASCII in hexadecimal, so that every C compiler takes it. */
const char *as_c_name(struct arena *arena, const char *name);
/* `string` as a quoted C string literal. */
const char *as_c_string(struct arena *arena, const char *string);
/* A finite `value` as a decimal C constant that reads back exactly. */
const char *as_c_float(struct arena *arena, float value);
const char *as_upper_case(struct arena *arena, const char *name);
const char *as_lower_case(struct arena *arena, const char *name);
/* A byte count for people: "512 B", "13.2 KiB", "4.00 MiB". */
const char *as_size(struct arena *arena, int64_t bytes);

/* Reads a whole number with an optional K, M or G (powers of 1,024), which B or iB may follow. False if `string` is
 * anything else. */
bool parse_size(const char *string, int64_t *bytes);

/* The one of `count` names that `word` is most likely a misspelling of, or NULL if none is near. */
const char *nearest_name(const char *word, const char *const *names, size_t count);

#endif
