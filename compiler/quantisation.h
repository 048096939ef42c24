/* --precision i16 and i8: from the command line to a graph on integers, and the report of what was decided. */
#ifndef COMPILER_QUANTISATION_H
#define COMPILER_QUANTISATION_H

#include "compiler/session.h"
#include "ir/network.h"
#include "ir/ranges.h"

#include <jansson.h>

struct quantisation {
    const struct ranges *ranges; /* NULL when planning with none */
    const int *causes;           /* in i8, as choose_types gives them */
    const char *outlier;         /* the calibration image that goes furthest past them, if any was just seen to */
    bool is_open;                /* nothing has said yet which layers are widened */
    int64_t worst_run;           /* 0 unless the weights were quantised */
};

/* Whether calibration needs the weights, even where the command does not. */
bool calibrates_on_images(const struct options *options);

/* Refuses the options that are for another precision. */
bool check_quantising_options(const struct session *session, enum element_type type);

/* The network's graph in `type`. On integers it has its types and, if `needs_numbers`, is quantised. A `plan`, which
 * may be NULL, keeps the layers widened that it lists. */
struct graph *graph_in_precision(const struct session *session, const struct network *network, enum element_type type,
                                 const json_t *plan, bool needs_numbers, struct quantisation *quantisation);

/* {"i8_share": 0.93, "widened": [{"op", "layer", "reason", "loss"}], "images": 32, "worst_run": 2145386496}, or NULL
 * for a graph on floats. */
json_t *quantisation_json(struct arena *arena, const struct graph *graph, const struct quantisation *quantisation);
/* Prints nothing for NULL. */
void print_quantisation(const json_t *json);

#endif
