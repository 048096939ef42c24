/* JSON values as named fields, for reports that do not care how a record nests. */
#ifndef COMPILER_REPORT_FIELDS_H
#define COMPILER_REPORT_FIELDS_H

#include "support/text.h"

#include <jansson.h>

/* The value at a dotted path such as "time.ms": NULL, 0 or "" if there is none of that type. */
json_t *field_at(const json_t *record, const char *path);
double number_at(const json_t *record, const char *path);
const char *text_at(const json_t *record, const char *path);

/* A word, a number, or a list of them with spaces between; "" for NULL. */
const char *field_text(struct arena *arena, const json_t *value);
/* A new object with {"old": ..., "new": ...} under the dotted path of each field that differs. */
json_t *fields_compare(struct arena *arena, const json_t *before, const json_t *after);

/* A row for each of `records`, and a column for each field that any has. A spreadsheet takes no text for a formula. */
const char *fields_as_csv(struct arena *arena, const json_t *records);

#endif
