/* Unrolls a program's groups into the engine's command table (runtime/hls/network/table.h). */
#ifndef CODEGEN_HLS_NETWORK_TABLE_H
#define CODEGEN_HLS_NETWORK_TABLE_H

#include "codegen/backend.h"
#include "support/text.h"

/* Where one network lies in the card's DDR. Each address is a multiple of a beat. */
struct card_map {
    int64_t input, arena, blob, table;
};

/* Start with everything up to `words`, whose arena must be set. */
struct command_table {
    const struct chip *chip;
    struct card_map map;
    struct text words; /* the lines of a C initialiser */
    int64_t bytes;
};

/* Of a group that runs on the engine, which has at most one. */
enum rt_activation engine_activation(const struct phase *phase);

/* Appends the steps of a group that runs on the engine, and then their transfers. Returns the number of steps. */
int command_table_add(struct command_table *table, const struct phase *phase);

/* What such a group's steps put on the kernel's three data ports. The inputs include their transfers' records. */
struct engine_beats {
    int64_t weights, inputs, results;
};

struct engine_beats engine_beats_of(const struct chip *chip, const struct phase *phase);

#endif
