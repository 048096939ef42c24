/* What the parts of the chip file reader share: dotted paths, and how an error finds its line and its hint. */
#ifndef FRONTEND_CHIP_READER_H
#define FRONTEND_CHIP_READER_H

#include "support/diag.h"

#include <jansson.h>

/* One of the files, or one of the settings, that a description was merged from. */
struct chip_layer {
    const struct source *source; /* NULL if it is no file */
    json_t *json;
    const struct chip_layer *below;
};

struct chip_reader {
    struct arena *arena;
    struct diag *diag;
    const struct chip_layer *layers; /* the one that wins comes first */
    /* An object that holds, under each family's name, a built-in chip that says which roles and units it has. */
    json_t *families;
};

/* The value at a dotted path such as "memories.L2.size", in any case, or NULL. */
json_t *chip_value_at(json_t *description, const char *path);
/* Where the field at `path` was last given or, if it never was, the topmost file. */
struct location chip_locate(const struct chip_reader *reader, const char *path);
/* Hints at the key of `object` that `word` may be a misspelling of, or lists them all. */
void chip_hint_keys(const struct chip_reader *reader, const char *word, json_t *object);
void chip_hint_names(const struct chip_reader *reader, const char *word, const char *const *names, size_t count);

#endif
