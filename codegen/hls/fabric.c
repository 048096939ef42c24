#include "codegen/hls/fabric.h"

#include "support/integers.h"

#include <inttypes.h>

static const char *const resource_names[RESOURCE_COUNT] = {"BRAM", "URAM", "DSP", "LUT", "FF"};
const char *const ram_names[RAM_COUNT] = {"lutram", "bram", "uram"};

/* Without parity bits, as a chip file gives them. */
static const int64_t block_bytes[RESOURCE_COUNT] = {[RESOURCE_BRAM] = 2048, [RESOURCE_URAM] = 32768};

/* From synthesis reports for UltraScale+ parts at 250 to 300 MHz. They show no area for the double divider and
 * comparator, so those are guesses. */
static const struct {
    int cycles, dsp, lut, ff;
} operators[][ARITHMETIC_COUNT] = {
    [GAME_F32] = {{7, 2, 220, 318}, {4, 3, 78, 143}, {12, 0, 770, 600}, {2, 0, 46, 66}},
    [GAME_F64] = {{8, 3, 635, 685}, {8, 8, 127, 388}, {31, 0, 3200, 3200}, {2, 0, 113, 130}},
};

struct fabric fabric_of(const struct chip *chip)
{
    struct fabric fabric = {.whole.of = {[RESOURCE_DSP] = chip_figure(chip, "dsp"),
                                         [RESOURCE_LUT] = chip_figure(chip, "lut"),
                                         [RESOURCE_FF] = chip_figure(chip, "ff")}};

    fabric.free = fabric.whole;
    fabric.free.of[RESOURCE_LUT] = max_i64(0, fabric.whole.of[RESOURCE_LUT] - chip_figure(chip, "xdma_lut"));
    fabric.free.of[RESOURCE_FF] = max_i64(0, fabric.whole.of[RESOURCE_FF] - chip_figure(chip, "xdma_ff"));
    for (int resource = 0; resource < RESOURCE_COUNT; resource++) {
        const int index = block_bytes[resource] ? chip_find_memory(chip, resource_names[resource]) : NO_MEMORY;

        if (index != NO_MEMORY) {
            fabric.whole.of[resource] = chip->memories[index].size / block_bytes[resource];
            fabric.free.of[resource] = memory_capacity(&chip->memories[index], 0) / block_bytes[resource];
        }
        fabric.usable.of[resource] = fabric.free.of[resource] * min_i64(100, chip_figure(chip, "usable_percent")) / 100;
    }
    return fabric;
}

enum resource resources_exceed(const struct resources *used, const struct resources *limit)
{
    enum resource resource = 0;

    while (resource < RESOURCE_COUNT && used->of[resource] <= limit->of[resource])
        resource++;
    return resource;
}

json_t *resources_json(const struct resources *used, const struct fabric *fabric)
{
    json_t *json = json_object();

    for (int resource = 0; resource < RESOURCE_COUNT; resource++) {
        const json_int_t scale = max_i64(1, block_bytes[resource]);

        json_object_set_new(json, resource_names[resource],
                            json_pack("{sI sI sI ss*}", "used", scale * used->of[resource], "size",
                                      scale * fabric->whole.of[resource], "limit", scale * fabric->usable.of[resource],
                                      "unit",
                                      block_bytes[resource]      ? NULL
                                      : resource == RESOURCE_DSP ? "slices"
                                                                 : "cells"));
    }
    return json;
}

const char *resource_amount(struct arena *arena, enum resource resource, int64_t count)
{
    if (resource == RESOURCE_BRAM)
        return arena_printf(arena, "%" PRId64 "%s BRAM36", count / 2, count % 2 ? ".5" : "");
    return arena_printf(arena, "%" PRId64 " %s", count, resource_names[resource]);
}

int operation_cycles(enum game_precision precision, enum arithmetic operation)
{
    return operators[precision][operation].cycles;
}

void add_operators(struct resources *used, enum game_precision precision, enum arithmetic operation, int64_t count)
{
    used->of[RESOURCE_DSP] += count * operators[precision][operation].dsp;
    used->of[RESOURCE_LUT] += count * operators[precision][operation].lut;
    used->of[RESOURCE_FF] += count * operators[precision][operation].ff;
}

/* A LUT chooses among four inputs, and the slice's own multiplexers join up to four LUTs. */
void add_multiplexers(struct resources *used, int64_t inputs, int64_t bits)
{
    if (inputs > 1)
        used->of[RESOURCE_LUT] += (inputs == 2 ? bits / 2 : bits * (divide_up_i64(inputs, 4) + (inputs - 1) / 16));
}

void add_banks(struct resources *used, enum ram ram, int64_t count, int64_t depth, int bits)
{
    if (ram == RAM_LUT) {
        /* Eight LUTs hold 7 bits of 64 words, or 14 bits of 32. */
        used->of[RESOURCE_LUT] +=
            count * 8 * (depth <= 32 ? divide_up(bits, 14) : divide_up(bits, 7)) * divide_up_i64(depth, 64);
        used->of[RESOURCE_FF] += count * bits;
        add_multiplexers(used, divide_up_i64(depth, 64), count * bits);
    } else if (ram == RAM_BLOCK) {
        used->of[RESOURCE_BRAM] += count * divide_up(bits, 36) * divide_up_i64(depth, bits <= 9 ? 2048 : 512);
    } else {
        used->of[RESOURCE_URAM] += count * divide_up(bits, 72) * divide_up_i64(depth, ULTRA_RAM_DEPTH);
    }
}
