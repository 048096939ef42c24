/* The fields of a chip file: their names, types and ranges, and the rules between them. For chip_file.c. */
#ifndef FRONTEND_CHIP_FIELDS_H
#define FRONTEND_CHIP_FIELDS_H

#include "frontend/chip_reader.h"
#include "ir/chip.h"

/* Checks a merged description and fills `chip`, which then owns it. Units are rewritten as plain numbers. */
bool chip_read_fields(const struct chip_reader *reader, json_t *description, struct chip *chip);

/* The nearest that a chip may be called: short, in any script, and inert in a comment. */
const char *as_chip_name(struct arena *arena, const char *string);

#endif
