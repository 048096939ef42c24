/* The parts of a report that all subcommands have, as JSON and as text. */
#ifndef COMPILER_PRINTING_H
#define COMPILER_PRINTING_H

#include "sim/run.h"

/* Both take the reference to `value`. Real numbers get nine digits, which is all that a float has. */
const char *json_as_text(struct arena *arena, json_t *value);
void print_json(json_t *value);

/* {"ms": 57.1, "kind": "estimated", "cycles": 57100000}; a measured time has no cycles, and needs no chip. */
json_t *time_json(double milliseconds, enum time_kind kind, const struct chip *chip);
double cycles_to_milliseconds(const struct chip *chip, int64_t cycles);
void print_time(const json_t *time);
/* Prints nothing for NULL. */
void print_traffic(struct arena *arena, const json_t *traffic);
/* A table of {"L2": {"used": 446720, "size": 524288}, ...}. A resource with "unit" is counted, not measured in bytes.
 */
void print_memory(struct arena *arena, json_t *memory);

#endif
