/* Reads plan files (docs/plans.md): as pins on a compilation, or as the description of a project. */
#ifndef FRONTEND_PLAN_FILE_H
#define FRONTEND_PLAN_FILE_H

#include "ir/manifest.h"
#include "ir/pins.h"

struct plan_file {
    struct arena *arena;
    struct diag *diag;
    struct location where;
    json_t *json;     /* an object, in a format that this release reads; it lasts until tilec exits */
    const char *kind; /* "network" or "games"; NULL if the file does not say */
};

/* Unless `kind` is NULL, refuses a plan that says it is of the other kind. */
bool plan_file_read(struct arena *arena, struct diag *diag, const char *path, const char *kind, struct plan_file *file);

/* What a network among several is called in its project's plan and C, given its cfg's name without the extension. */
const char *plan_network_name(struct arena *arena, const char *stem);
/* Narrows the plan of a project of several networks to the one with this name or id. A null `network` stands for the
 * only one. */
bool plan_file_select(struct plan_file *file, const char *network);

/* Refuses a plan for another network or chip, and pins that name nothing. The planner judges the rest. */
const struct pins *plan_file_pins(const struct plan_file *file, const struct chip *chip, const struct graph *graph);

const struct manifest *plan_file_manifest(const struct plan_file *file);

/* Whether `word` can begin the names of a project. */
bool is_valid_prefix(const char *word);
/* How a plan spells its network's fingerprint. */
const char *fingerprint_text(struct arena *arena, const struct graph *graph);

#endif
