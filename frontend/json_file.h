/* JSON as people write it: with comments (#, // and C's), a comma after a last item, a + before a number, and keys in
 * any case. Chips, plans and ranges are read through here. */
#ifndef FRONTEND_JSON_FILE_H
#define FRONTEND_JSON_FILE_H

#include "support/diag.h"

#include <jansson.h>

/* Keys come back in lower case, except memories' names: those within "memories" and "memory". The caller owns it. */
json_t *json_file_parse(struct diag *diag, const struct source *source);
/* Its text with blanks for the comments, so that all else is where it was. */
const char *json_file_bare_text(struct arena *arena, const struct source *source);

/* How `object` spells `key`, which may differ in case; `key` itself if the object has none such. */
const char *json_key_like(json_t *object, const char *key);
/* The value as compact JSON, for a message. */
const char *json_spelling(struct arena *arena, const json_t *value);

#endif
