/* What operators and memories take of an FPGA, and how much of one a kernel may have. */
#ifndef CODEGEN_HLS_FABRIC_H
#define CODEGEN_HLS_FABRIC_H

#include "ir/chip.h"
#include "ir/game.h"

/* Block RAM is counted in halves of 18 Kb. */
enum resource { RESOURCE_BRAM, RESOURCE_URAM, RESOURCE_DSP, RESOURCE_LUT, RESOURCE_FF, RESOURCE_COUNT };

struct resources {
    int64_t of[RESOURCE_COUNT];
};

struct fabric {
    struct resources whole;
    struct resources free;   /* after XDMA's share */
    struct resources usable; /* the part of that which can be expected to route */
};

struct fabric fabric_of(const struct chip *chip);
/* The first resource of which `used` takes more than `limit`, or RESOURCE_COUNT. */
enum resource resources_exceed(const struct resources *used, const struct resources *limit);
/* {"BRAM": {"used": ..., "size": ..., "limit": ...}, ...}, with memories in bytes. */
json_t *resources_json(const struct resources *used, const struct fabric *fabric);
/* "12 BRAM36", "3400 LUT". */
const char *resource_amount(struct arena *arena, enum resource resource, int64_t count);

enum arithmetic { ARITHMETIC_ADD, ARITHMETIC_MULTIPLY, ARITHMETIC_DIVIDE, ARITHMETIC_COMPARE, ARITHMETIC_COUNT };

int operation_cycles(enum game_precision precision, enum arithmetic operation);
void add_operators(struct resources *used, enum game_precision precision, enum arithmetic operation, int64_t count);
void add_multiplexers(struct resources *used, int64_t inputs, int64_t bits);

enum ram { RAM_LUT, RAM_BLOCK, RAM_ULTRA, RAM_COUNT };
enum { ULTRA_RAM_DEPTH = 4096 };

/* As `impl=` spells them. */
extern const char *const ram_names[RAM_COUNT];

/* `count` memories, each with one port to read and one to write. */
void add_banks(struct resources *used, enum ram ram, int64_t count, int64_t depth, int bits);

#endif
