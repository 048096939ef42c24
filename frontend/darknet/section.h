/* Reads one section's values as Darknet does, and says so where that is not what the author can have meant.
 * After an error, values stay within their ranges and later messages are dropped, so callers carry on and test
 * `failed` once. */
#ifndef FRONTEND_DARKNET_SECTION_H
#define FRONTEND_DARKNET_SECTION_H

#include "frontend/darknet/cfg.h"
#include "ir/network.h"

/* docs/files.md states these. Together they keep every size within 32 bits. */
enum {
    MOST_CFG_BYTES = 1 << 24,
    MOST_LAYERS = 1 << 16,
    MOST_SIDE = 1 << 16,
    MOST_CHANNELS = 1 << 24,
    MOST_ELEMENTS = 1 << 28,
    MOST_WEIGHTS = 1 << 29,
    MOST_WINDOW = 1 << 10, /* also strides, padding and dilation */
    MOST_LIST_ITEMS = 1 << 10
};

enum { MOST_KEYS = 32 };

struct reader {
    struct arena *arena;
    struct diag *diag;
    struct network *network; /* `layer_count` is the index of the layer being read */
    struct cfg_section *section;
    const char *keys[MOST_KEYS]; /* those that were asked of this section */
    size_t key_count;
    int warnings;
    bool failed;
};

/* `hint` may be NULL. */
void reader_fail(struct reader *reader, struct location where, const char *hint, const char *format, ...)
    PRINTF_LIKE(4, 5);
void reader_warn(struct reader *reader, struct location where, const char *hint, const char *format, ...)
    PRINTF_LIKE(4, 5);

void section_begin(struct reader *reader, struct cfg_section *section);
/* Warns of keys that nothing read. Where `has_training_keys`, only of those that look misspelt. */
void section_end(struct reader *reader, bool has_training_keys);

/* The key's value or, without one, the section's name. */
struct location section_where(const struct reader *reader, const char *key);
/* NULL if the key has no value. */
const char *section_text(struct reader *reader, const char *key);
int section_int(struct reader *reader, const char *key, int fallback, int least, int most);
bool section_flag(struct reader *reader, const char *key);
float section_float(struct reader *reader, const char *key, float fallback);
/* The index of the value among `names`, `fallback` if there is no value, or -1 if it is none of them. */
int section_choice(struct reader *reader, const char *key, const char *const *names, size_t count, int fallback);
/* What to try when section_choice found nothing. */
const char *section_choice_hint(struct reader *reader, const char *key, const char *const *names, size_t count);

/* Lists, with a count of 0 if the key has no value. */
enum list_end { LIST_ENDS_AT_COMMENT, LIST_COUNTS_EVERY_COMMA };
int *section_ints(struct reader *reader, const char *key, enum list_end end, int *count);
float *section_floats(struct reader *reader, const char *key, int *count);

/* Refuses the section if any of `keys`, which end with NULL, has a value other than 0. */
void section_refuse(struct reader *reader, const char *const *keys, const char *feature, const char *hint);

#endif
