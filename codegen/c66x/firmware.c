#include "codegen/c66x/firmware.h"

#include "support/integers.h"

#include <inttypes.h>

enum {
    MOST_CORES = 8,
    LAST_CONTROLLER = 2,
    CHANNELS = 64,
    CORE_CHANNELS = 8,
    L1D_LEAST_CACHE = 4096,
    L1D_ALL_CACHE_MODE = 4
};

static const char *const driver_files[] = {"runtime/c66x/status.h", "runtime/c66x/core.h",
                                           "runtime/c66x/core.c",   "runtime/c66x/cache.h",
                                           "runtime/c66x/cache.c",  "runtime/c66x/dma.h",
                                           "runtime/c66x/dma.c",    "runtime/c66x/team.h",
                                           "runtime/c66x/team.c",   NULL};

static const struct memory *memory_for(const struct chip *chip, enum memory_role role)
{
    return chip->roles[role] == NO_MEMORY ? NULL : &chip->memories[chip->roles[role]];
}

static int64_t l1d_cache_bytes(int mode)
{
    return mode == 0 ? 0 : L1D_LEAST_CACHE << (mode - 1);
}

/* The largest cache that L1D's `runtime` bytes hold. */
static int l1d_cache_mode(const struct chip *chip)
{
    const struct memory *l1d = memory_for(chip, ROLE_INNER);
    int mode = L1D_ALL_CACHE_MODE;

    while (l1d && l1d_cache_bytes(mode) > min_i64(l1d->runtime, l1d->size))
        mode--;
    return mode;
}

bool c66x_check_chip(struct diag *diag, const struct chip *chip)
{
    const struct memory *l2 = memory_for(chip, ROLE_TILES);
    const int64_t first = chip_figure(chip, "edma_first_controller"), count = chip_figure(chip, "edma_controllers");
    const int64_t first_core = chip_figure(chip, "first_core"), channel = chip_figure(chip, "edma_first_channel");
    const int64_t needed = C66X_STACK_BYTES + C66X_VARIABLE_BYTES + C66X_SPARE_BYTES;

    if (first_core < 0 || first_core + chip->cores > MOST_CORES)
        return DIAG_FAIL(diag, NOWHERE,
                         "%s has %d cores from core %" PRId64 "; a C66x chip's address map has room for %d", chip->name,
                         chip->cores, first_core, MOST_CORES);
    if (first < 1 || count < 1 || first + count - 1 > LAST_CONTROLLER) {
        diag_error(diag, NOWHERE,
                   "%s must have DMA by EDMA3 controller 1, 2 or both; controller 0 has too few channels", chip->name);
        diag_hint(diag, "see units.edma_first_controller and units.edma_controllers");
        return false;
    }
    if (channel < 0 || channel % CORE_CHANNELS != 0 ||
        channel + divide_up_i64(chip->cores, count) * CORE_CHANNELS > CHANNELS)
        return DIAG_FAIL(diag, NOWHERE,
                         "units.edma_first_channel must be a multiple of %d that leaves as many of a controller's %d "
                         "for each core on it",
                         CORE_CHANNELS, CHANNELS);
    if (l2->runtime < needed) {
        diag_error(diag, NOWHERE, "the stack and the variables need %" PRId64 " bytes of %s", needed, l2->name);
        diag_hint(diag, "memories.%s.runtime must be at least that", l2->name);
        return false;
    }
    return true;
}

static const char *memory_lines(struct arena *arena, const struct chip *chip)
{
    struct text lines = {.arena = arena};

    for (int i = 0; i < chip->memory_count; i++) {
        const struct memory *memory = &chip->memories[i];
        const int64_t cache = i == chip->roles[ROLE_INNER] ? l1d_cache_bytes(l1d_cache_mode(chip)) : 0;
        const int64_t own = memory->size - cache - memory->reserved;

        text_printf(&lines, "    %-4s : origin = 0x%08" PRIX64 ", length = 0x%08" PRIX64 "%s\n", memory->name,
                    memory->address, own, cache ? " /* the rest is cache */" : "");
        if (memory->reserved > 0)
            text_printf(&lines, "    %s_RESERVED : origin = 0x%08" PRIX64 ", length = 0x%08" PRIX64 " /* yours */\n",
                        memory->name, memory->address + own, memory->reserved);
    }
    return text_string(&lines);
}

static const char *buffer_lines(struct arena *arena, const struct chip *chip)
{
    struct text lines = {.arena = arena};

    for (int i = 0; i < chip->memory_count; i++)
        text_printf(&lines, "    .in_%s : load = %s, type = NOINIT\n", chip->memories[i].name, chip->memories[i].name);
    return text_string(&lines);
}

const char *c66x_define_buffer(struct arena *arena, const struct memory *memory, struct c66x_buffer buffer)
{
    const char *section = arena_printf(arena, ".in_%s:rt_buffers", memory->name);
    const int64_t alignment = max_i64(memory->alignment, 8);

    if (buffer.bytes < C66X_OBJECT_LIMIT)
        return arena_printf(
            arena, "#pragma DATA_SECTION(%1$s, \"%2$s\")\n#pragma DATA_ALIGN(%1$s, %3$" PRId64 ")\n%4$s %1$s%5$s;",
            buffer.name, section, alignment, buffer.type, buffer.extent);
    return arena_printf(arena,
                        "/* cl6x would silently shorten an array of 256 MB or more, so the assembler reserves it. */\n"
                        "extern %4$s %1$s[];\nasm(\" .global %1$s\");\n"
                        "asm(\"%1$s .usect \\\"%2$s\\\", %5$" PRId64 ", %3$" PRId64 "\");",
                        buffer.name, section, alignment, buffer.type, buffer.bytes);
}

static const char *decimal(struct arena *arena, int64_t value)
{
    return arena_printf(arena, "%" PRId64, value);
}

static const char *hexadecimal(struct arena *arena, int64_t value)
{
    return arena_printf(arena, "0x%08" PRIX64, value);
}

void c66x_add_firmware(struct project *project, const struct chip *chip, int64_t longest_wait)
{
    struct arena *arena = project->arena;
    const struct memory *l2 = memory_for(chip, ROLE_TILES), *ddr = memory_for(chip, ROLE_EXTERNAL);
    const struct memory *msmc = memory_for(chip, ROLE_SHARED);
    const int64_t second = (int64_t)chip->clock_mhz * 1000000;
    const struct substitution values[] = {
        {"CHIP", as_comment(arena, chip->name)},
        {"CORES", decimal(arena, chip->cores)},
        {"FIRST_CORE", decimal(arena, chip_figure(chip, "first_core"))},
        {"FIRST_CHANNEL", decimal(arena, chip_figure(chip, "edma_first_channel"))},
        {"FIRST_CONTROLLER", decimal(arena, chip_figure(chip, "edma_first_controller"))},
        {"CONTROLLERS", decimal(arena, chip_figure(chip, "edma_controllers"))},
        {"L1D_MODE", decimal(arena, l1d_cache_mode(chip))},
        {"L1D_CACHE", as_size(arena, l1d_cache_bytes(l1d_cache_mode(chip)))},
        {"L2_END", hexadecimal(arena, l2->address + l2->size)},
        {"DDR_FIRST", hexadecimal(arena, ddr->address)},
        {"DDR_LAST", hexadecimal(arena, ddr->address + ddr->size - 1)},
        {"PATIENCE", decimal(arena, round_up_i64(longest_wait + 1, second))},
        {"STACK_BYTES", arena_printf(arena, "0x%X", C66X_STACK_BYTES)},
        {"MEMORIES", memory_lines(arena, chip)},
        {"BUFFERS", buffer_lines(arena, chip)},
        {"CODE", msmc ? msmc->name : ddr->name},
        {"LOCAL", l2->name},
        {"LOCAL_ORIGIN", hexadecimal(arena, l2->address)},
        {"EXTERNAL", ddr->name},
        {NULL, NULL},
    };

    project_add_runtime(project, driver_files);
    project_add_template(project, "chip.c", "runtime/c66x/project/chip.c.in", values);
    project_add_template(project, "linker.cmd", "runtime/c66x/project/linker.cmd", values);
    project_add_template(project, "Makefile", "runtime/c66x/project/Makefile", values);
    project_add_template(project, "BOOT.md", "runtime/c66x/project/BOOT.md", values);
}
