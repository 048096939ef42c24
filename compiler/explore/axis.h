/* One --sweep KEY=VALUES. The values are a list with commas, in which FROM:TO, FROM:TO:STEP and FROM:TO:xFACTOR stand
 * for ranges of whole numbers, which take K, M and G. */
#ifndef COMPILER_EXPLORE_AXIS_H
#define COMPILER_EXPLORE_AXIS_H

#include "compiler/session.h"

struct axis {
    const char *key;
    const char **values;
    int count;
};

/* `text` must hold a `=`. */
bool axis_parse(const struct session *session, const char *text, struct axis *axis);

/* A size as --set takes it: "384K", "4M", "1000". */
const char *as_setting(struct arena *arena, int64_t bytes);

#endif
