/* The names of a network's classes: one a line, from `--names`, or else from NET.names beside NET.cfg. */
#ifndef COMPILER_NAMES_H
#define COMPILER_NAMES_H

#include "compiler/session.h"
#include "ir/manifest.h"

struct class_names {
    const char **names; /* valid UTF-8, with no control characters */
    int count;
};

/* Having no file is no failure. Warns if the file has fewer names than the network has classes, or more. */
bool names_read(const struct session *session, const char *cfg, const struct manifest *manifest,
                struct class_names *names);
/* "class 16" where there is no name. */
const char *names_lookup(struct arena *arena, const struct class_names *names, int index);

/* A result that is one score for each class. */
bool is_classification(const struct manifest_output *output);

#endif
