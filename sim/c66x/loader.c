/* What TI's linker and a loader do with the variables. Code takes no room, since only cl6x knows its size. */
#include "sim/c66x/chip.h"

#include "codegen/c66x/firmware.h"
#include "sim/c66x/linker_file.h"
#include "support/files.h"
#include "support/integers.h"
#include "support/text.h"

#include <inttypes.h>
#include <string.h>

enum { STACK_ALIGNMENT = 8 };

struct item {
    struct symbol *symbol;
    const struct linker_group *group;
    const struct linker_section *section;
    int64_t offset; /* in its group */
};

struct extent {
    int64_t start, end;
};

struct loader {
    struct c66x_machine *machine;
    struct linker_file file;
    struct symbol stack;
    struct item *items;
    struct extent *taken;
    int item_count, taken_count;
};

/* Applies the pragmas, or else cl6x's choice under --mem_model:data=far. */
static bool choose_section(const struct c66x_machine *machine, struct symbol *symbol)
{
    bool is_whole = symbol->bytes < C66X_OBJECT_LIMIT;

    if (!*symbol->section)
        symbol->section = symbol->is_constant ? ".const" : symbol->is_zero ? ".far" : ".fardata";
    for (int i = 0; i < machine->placement_count; i++) {
        const struct placement *placement = &machine->placements[i];

        if (strcmp(placement->variable, symbol->name) != 0)
            continue;
        if (placement->section)
            symbol->section = placement->section;
        if (placement->alignment > symbol->alignment)
            symbol->alignment = placement->alignment;
        is_whole |= placement->is_by_assembler;
    }
    return is_whole ||
           DIAG_FAIL(machine->diag, NOWHERE,
                     "cl6x would silently shorten %s, which has 256 MB or more; reserve it with .usect", symbol->name);
}

static bool find_section(const struct linker_file *file, const char *name, size_t length, struct item *item)
{
    for (item->group = file->groups; item->group < file->groups + file->group_count; item->group++) {
        for (int i = 0; i < item->group->section_count; i++) {
            item->section = &item->group->sections[i];
            if (strlen(item->section->name) == length && strncmp(item->section->name, name, length) == 0)
                return true;
        }
    }
    return false;
}

static bool add_item(struct loader *loader, struct symbol *symbol)
{
    struct item *item = ARENA_APPEND(loader->machine->arena, loader->items, loader->item_count);

    item->symbol = symbol;
    return find_section(&loader->file, symbol->section, strlen(symbol->section), item) ||
           find_section(&loader->file, symbol->section, strcspn(symbol->section, ":"), item) ||
           DIAG_FAIL(loader->machine->diag, (struct location){.source = loader->file.source},
                     "SECTIONS does not place %s, which holds %s", symbol->section, symbol->name);
}

/* Returns the group's size, and raises `alignment` to what it needs. */
static int64_t lay_out(struct loader *loader, const struct linker_group *group, int64_t *alignment)
{
    int64_t bytes = 0;

    for (const struct linker_section *section = group->sections; section < group->sections + group->section_count;
         section++) {
        int64_t least = max_i64(section->properties.alignment, 1);

        for (struct item *item = loader->items; item < loader->items + loader->item_count; item++) {
            if (item->section != section)
                continue;
            least = max_i64(least, item->symbol->alignment);
            *alignment = max_i64(*alignment, least);
            item->offset = round_up_i64(bytes, least);
            bytes = item->offset + item->symbol->bytes;
            least = 1;
        }
    }
    return bytes;
}

/* The lowest address, from `start`, that leaves `bytes` clear of all that is placed. */
static int64_t first_fit(const struct loader *loader, int64_t start, int64_t bytes, int64_t alignment)
{
    start = round_up_i64(start, alignment);
    for (int i = 0; i < loader->taken_count; i++) {
        if (start < loader->taken[i].end && loader->taken[i].start < start + bytes) {
            start = round_up_i64(loader->taken[i].end, alignment);
            i = -1;
        }
    }
    return start;
}

static const struct linker_range *find_range(const struct linker_file *file, const struct linker_properties *wanted)
{
    for (const struct linker_range *range = file->ranges; range < file->ranges + file->range_count; range++)
        if (wanted->has_address ? wanted->address >= range->origin && wanted->address < range->origin + range->length
                                : wanted->range && strcmp(wanted->range, range->name) == 0)
            return range;
    return NULL;
}

static bool place_group(struct loader *loader, const struct linker_group *group)
{
    struct diag *diag = loader->machine->diag;
    const struct linker_properties *wanted = &group->properties;
    const struct linker_range *range = find_range(&loader->file, wanted);
    int64_t alignment = max_i64(wanted->alignment, 1);
    const int64_t bytes = lay_out(loader, group, &alignment);

    if (!range)
        return DIAG_FAIL(diag, group->where, "this is not sent to any range that MEMORY names");
    const int64_t start = first_fit(loader, wanted->has_address ? wanted->address : range->origin, bytes, alignment);

    if (bytes == 0)
        return true;
    if (wanted->has_address && start != wanted->address)
        return DIAG_FAIL(diag, group->where, "this address is taken, or is not aligned to %" PRId64, alignment);
    if (start + bytes > range->origin + range->length)
        return DIAG_FAIL(diag, group->where, "this takes %" PRId64 " bytes, which overflows %s by %" PRId64, bytes,
                         range->name, start + bytes - range->origin - range->length);
    *ARENA_APPEND(loader->machine->arena, loader->taken, loader->taken_count) = (struct extent){start, start + bytes};
    for (struct item *item = loader->items; item < loader->items + loader->item_count; item++)
        if (item->group == group)
            item->symbol->address = (uint32_t)(start + item->offset);
    return true;
}

static bool place_all(struct loader *loader)
{
    struct c66x_machine *machine = loader->machine;
    int count;
    struct symbol **symbols = engine_symbols(machine->engine, &count);

    loader->stack = (struct symbol){.name = "the stack",
                                    .section = ".stack",
                                    .bytes = (uint32_t)loader->file.stack_bytes,
                                    .alignment = STACK_ALIGNMENT,
                                    .is_zero = true};
    if (!add_item(loader, &loader->stack))
        return false;
    for (int i = 0; i < count; i++)
        if (symbols[i]->is_defined && !(choose_section(machine, symbols[i]) && add_item(loader, symbols[i])))
            return false;
    for (int fixed = 1; fixed >= 0; fixed--)
        for (int i = 0; i < loader->file.group_count; i++)
            if (loader->file.groups[i].properties.has_address == fixed && !place_group(loader, &loader->file.groups[i]))
                return false;
    return true;
}

static bool load_item(struct loader *loader, const struct item *item)
{
    struct c66x_machine *machine = loader->machine;
    struct symbol *symbol = item->symbol;
    const bool is_stack = symbol == &loader->stack;

    for (int i = 0; i < machine->chip->cores; i++) {
        const struct place place = core_place(&machine->cpus[i], symbol->address, symbol->bytes);

        if (!place.bank)
            return DIAG_FAIL(machine->diag, item->group->where, "this puts %s at 0x%08X, outside the memories of %s",
                             symbol->name, symbol->address, machine->chip->name);
        if (is_stack && place.bank->owner != i && machine->chip->cores > 1)
            return DIAG_FAIL(machine->diag, item->group->where, "this gives all the cores one stack; use local L2");
        if (i == 0 || place.bank->owner == i)
            memory_mark(place_data(place), symbol->bytes, BYTE_ALLOCATED, 0);
        if (is_stack)
            core_set_stack(machine->cpus[i].core, symbol->address, symbol->bytes);
    }
    if (is_stack || item->section->properties.is_uninitialised || item->group->properties.is_uninitialised)
        return true;
    if (loader->file.is_rom_model && !symbol->is_constant)
        *ARENA_APPEND(machine->arena, machine->initialised, machine->initialised_count) = symbol;
    else if (symbol->is_constant || !symbol->is_zero)
        symbol_load(machine->engine, symbol, place_data(core_place(&machine->cpus[0], symbol->address, symbol->bytes)));
    return true;
}

struct place entry_word(const struct cpu *cpu)
{
    struct bank *l2 = cpu->banks[cpu->machine->chip->roles[ROLE_TILES]];

    return (struct place){l2, (uint32_t)l2->memory->size - WORD_BYTES};
}

bool load_image(struct c66x_machine *machine, const char *folder)
{
    struct loader loader = {.machine = machine};

    if (!linker_file_read(machine->arena, machine->diag, path_join(machine->arena, folder, "linker.cmd"),
                          &loader.file) ||
        !place_all(&loader))
        return false;
    place_control_registers(machine->engine);
    for (int i = 0; i < loader.item_count; i++)
        if (!load_item(&loader, &loader.items[i]))
            return false;
    for (int i = 1; i < machine->chip->cores; i++)
        memory_mark(place_data(entry_word(&machine->cpus[i])), WORD_BYTES, BYTE_ALLOCATED, 0);
    return true;
}

void initialise_variables(struct cpu *cpu)
{
    const struct c66x_machine *machine = cpu->machine;

    for (int i = 0; i < machine->initialised_count; i++) {
        const struct symbol *symbol = machine->initialised[i];

        if (symbol->bytes > 0)
            symbol_value(machine->engine, symbol, core_access(cpu->core, symbol->address, symbol->bytes, ACCESS_WRITE));
    }
    cpu->fences_owed = 0;
}
