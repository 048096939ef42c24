#include "codegen/hls/network_engine.h"

#include "codegen/hls/dialect.h"
#include "runtime/hls/network/table.h"
#include "support/integers.h"

#include <inttypes.h>

enum {
    FEWEST_FILTERS = 4,
    SMALLEST_TILE = 16 << 10,
    TILE_GRAIN = 2 * RT_BEAT_BYTES,
    BEAT_BITS = 8 * RT_BEAT_BYTES,
    PORTS = 4
};

/* 40 inputs by 32 filters is the most that fits the KU5P's DSP slices; a stripe is the next power of two. */
static const struct engine_size integer_shape = {.chunk = 40, .patch_cols = 3, .stripe_bytes = 2 * RT_BEAT_BYTES};
static const struct engine_size float_shape = {true, .chunk = 8, .patch_cols = 1, .stripe_bytes = RT_BEAT_BYTES};

/* Estimates, since none of this has been synthesised. Control covers the counters and short FIFOs of all processes.
 * A float lane has room for all the activations that the engine takes. */
static const struct resources control = {{[RESOURCE_DSP] = 4, [RESOURCE_LUT] = 9000, [RESOURCE_FF] = 14000}};
static const struct resources port = {{[RESOURCE_LUT] = 1500, [RESOURCE_FF] = 3000}};
static const struct resources bank_address = {{[RESOURCE_LUT] = 45, [RESOURCE_FF] = 40}};
static const struct resources tap = {{[RESOURCE_LUT] = 30, [RESOURCE_FF] = 64}};
static const struct resources integer_product = {{[RESOURCE_DSP] = 1, [RESOURCE_LUT] = 40, [RESOURCE_FF] = 100}};
static const struct resources integer_lane = {{[RESOURCE_DSP] = 8, [RESOURCE_LUT] = 1600, [RESOURCE_FF] = 2000}};
static const struct resources float_lane = {{[RESOURCE_DSP] = 200, [RESOURCE_LUT] = 15000, [RESOURCE_FF] = 22000}};

static void add_parts(struct resources *used, const struct resources *part, int64_t count)
{
    for (int resource = 0; resource < RESOURCE_COUNT; resource++)
        used->of[resource] += count * part->of[resource];
}

static struct engine_size size_with(enum element_type type, int filters, int64_t tile_bytes)
{
    struct engine_size size = is_integer(type) ? integer_shape : float_shape;

    size.filters = filters;
    size.lanes = filters / 2;
    size.tile_bytes = tile_bytes;
    return size;
}

/* As rt_rotate() builds it. A LUT is two stages of one bit. */
static void add_rotations(struct resources *used, int count, int bytes, int cell_bytes)
{
    for (int places = bytes / cell_bytes; places > 1; places /= 4)
        add_multiplexers(used, min_int(places, 4), (int64_t)count * bytes * 8);
}

static struct resources resources_with(struct engine_size size, enum ram sums_ram)
{
    const int products = size.filters * size.chunk, sum_bits = PAIR * size.filters * 32;
    const int cell_bytes = size.on_floats ? 4 : 1, banks = (PAIR + 1) * size.stripe_bytes / cell_bytes;
    struct resources used = control;

    add_parts(&used, &port, PORTS);
    add_parts(&used, size.on_floats ? &float_lane : &integer_lane, size.lanes);
    if (size.on_floats) {
        add_operators(&used, GAME_F32, ARITHMETIC_MULTIPLY, (int64_t)PAIR * products);
        add_operators(&used, GAME_F32, ARITHMETIC_ADD, (int64_t)PAIR * products);
    } else {
        add_parts(&used, &integer_product, products);
        add_banks(&used, RAM_BLOCK, size.lanes, RT_LOOK_UP_BEATS * RT_BEAT_WORDS, 32);
    }
    /* The input's two copies and the results are each read a stripe at a time, and written a beat at a time. */
    add_rotations(&used, PAIR + 1, size.stripe_bytes, cell_bytes);
    add_rotations(&used, 2, RT_BEAT_BYTES, cell_bytes);
    add_parts(&used, &bank_address, banks);
    add_banks(&used, RAM_BLOCK, banks, 2 * size.tile_bytes / size.stripe_bytes, 8 * cell_bytes);
    add_parts(&used, &tap, (int64_t)size.filters * RT_PATCH_ROWS * size.patch_cols);
    add_banks(&used, sums_ram, 1, RT_LONGEST_LINE, (RT_PATCH_ROWS - 1) * size.filters * PAIR * 8 * cell_bytes);
    add_banks(&used, sums_ram, 1, RT_SUMS_DEPTH, sum_bits);
    add_banks(&used, RAM_BLOCK, 1, RT_QUEUED_SUMS, sum_bits);
    /* The buffers of three ports, and the FIFOs of numbers and weights. */
    add_banks(&used, RAM_BLOCK, PORTS + 1, 2 * RT_MOST_BURSTS * RT_BURST_BEATS, BEAT_BITS);
    add_banks(&used, RAM_LUT, size.lanes, RT_MOST_CHANNELS / size.lanes, size.on_floats ? 32 : 32 * RT_RECORD_WORDS);
    return used;
}

/* The games have no use for DDR, so the fabric's figures leave its controller out. */
static struct fabric fabric_beside_ddr(const struct chip *chip)
{
    const struct resources controller = {{[RESOURCE_BRAM] = chip_figure(chip, "ddr_bram18"),
                                          [RESOURCE_DSP] = chip_figure(chip, "ddr_dsp"),
                                          [RESOURCE_LUT] = chip_figure(chip, "ddr_lut"),
                                          [RESOURCE_FF] = chip_figure(chip, "ddr_ff")}};
    struct fabric fabric = fabric_of(chip);

    for (int resource = 0; resource < RESOURCE_COUNT; resource++) {
        fabric.free.of[resource] = max_i64(0, fabric.free.of[resource] - controller.of[resource]);
        fabric.usable.of[resource] = fabric.free.of[resource] * min_i64(100, chip_figure(chip, "usable_percent")) / 100;
    }
    return fabric;
}

static enum ram sums_ram_for(struct engine_size size, const struct fabric *fabric)
{
    return resources_with(size, RAM_ULTRA).of[RESOURCE_URAM] <= fabric->usable.of[RESOURCE_URAM] ? RAM_ULTRA
                                                                                                 : RAM_BLOCK;
}

struct engine_size engine_size_of(const struct chip *chip, enum element_type type)
{
    return size_with(type, (int)chip_figure(chip, "engine_filters"), chip->memories[chip->roles[ROLE_TILES]].size);
}

enum ram engine_sums_ram(const struct chip *chip, enum element_type type)
{
    const struct fabric fabric = fabric_beside_ddr(chip);

    return sums_ram_for(engine_size_of(chip, type), &fabric);
}

json_t *engine_resources_json(const struct chip *chip, enum element_type type)
{
    const struct fabric fabric = fabric_beside_ddr(chip);
    const struct resources used = resources_with(engine_size_of(chip, type), engine_sums_ram(chip, type));

    return resources_json(&used, &fabric);
}

static void record_size(struct chip *chip, struct engine_size size)
{
    struct memory *tiles = &chip->memories[chip->roles[ROLE_TILES]];
    json_t *file = chip->description_file;

    tiles->size = size.tile_bytes;
    json_object_set_new(json_object_get(json_object_get(file, "memories"), tiles->name), "size",
                        json_integer(size.tile_bytes));
    json_object_set_new(json_object_get(file, "units"), "engine_filters", json_integer(size.filters));
}

static bool can_have_engine(struct diag *diag, const struct chip *chip, int64_t filters, int most)
{
    const struct memory *tiles = &chip->memories[chip->roles[ROLE_TILES]];
    const struct memory *external = &chip->memories[chip->roles[ROLE_EXTERNAL]];
    enum hls_tool tool;

    if (!hls_tool_of(diag, chip, &tool))
        return false;
    if (tool != TOOL_VITIS)
        return DIAG_FAIL(diag, NOWHERE, "networks need hls::burst_maxi, which Vivado HLS lacks; use units.tool=vitis");
    if (filters < FEWEST_FILTERS || filters > most || (filters & (filters - 1)))
        return DIAG_FAIL(diag, NOWHERE,
                         "units.engine_filters must be a power of two from %d to %d in this precision, or 0 for as "
                         "many as fit, not %" PRId64,
                         FEWEST_FILTERS, most, filters);
    if (chip->cores != 1 || chip->roles[ROLE_SHARED] != NO_MEMORY || chip->roles[ROLE_STAGING] != NO_MEMORY)
        return DIAG_FAIL(diag, NOWHERE, "an FPGA has one engine, so `cores` must be 1 and no memory is shared");
    if (tiles->size < TILE_GRAIN || tiles->size % TILE_GRAIN != 0 || external->alignment < RT_BEAT_BYTES)
        return DIAG_FAIL(diag, NOWHERE, "the size of %s must be a multiple of %d, and the alignment of %s one of %d",
                         tiles->name, TILE_GRAIN, external->name, RT_BEAT_BYTES);
    return true;
}

bool engine_fit(struct arena *arena, struct diag *diag, struct chip *chip, enum element_type type)
{
    const struct fabric fabric = fabric_beside_ddr(chip);
    const int64_t asked = chip_figure(chip, "engine_filters"), largest = chip->memories[chip->roles[ROLE_TILES]].size;
    const int most = is_integer(type) ? RT_BEAT_BYTES : RT_BEAT_WORDS;
    enum resource lacking = RESOURCE_COUNT;
    struct resources used = {0};

    if (!can_have_engine(diag, chip, asked ? asked : most, most))
        return false;
    for (int filters = asked ? (int)asked : most; filters >= max_i64(asked, FEWEST_FILTERS); filters /= 2) {
        for (int64_t bytes = largest; bytes >= min_i64(largest, SMALLEST_TILE);
             bytes = bytes / (2 * TILE_GRAIN) * TILE_GRAIN) {
            const struct engine_size size = size_with(type, filters, bytes);

            used = resources_with(size, sums_ram_for(size, &fabric));
            lacking = resources_exceed(&used, &fabric.usable);
            if (lacking == RESOURCE_COUNT) {
                record_size(chip, size);
                return true;
            }
        }
    }
    diag_error(diag, NOWHERE, "the engine needs at least %s; %s has %s to use, beside XDMA and the DDR4 controller",
               resource_amount(arena, lacking, used.of[lacking]), chip->name,
               resource_amount(arena, lacking, fabric.usable.of[lacking]));
    diag_hint(diag, "try %sa larger part, or a higher units.usable_percent",
              asked              ? "units.engine_filters=0, "
              : is_integer(type) ? ""
                                 : "--precision i8, ");
    return false;
}
