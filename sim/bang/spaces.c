/* Which memory an address is in, who may reach it, and races in the memories that tasks share. */
#include "sim/bang/clock.h"

#include <string.h>

const char *const space_names[] = {
    [MLU_NOWHERE] = "no memory", [MLU_STACK] = "the stack", [MLU_NRAM] = "NRAM",   [MLU_WRAM] = "WRAM",
    [MLU_SRAM] = "SRAM",         [MLU_GDRAM] = "GDRAM",     [MLU_LDRAM] = "LDRAM", [MLU_HOST] = "the host's memory",
};

static enum mlu_space space_of(const struct mlu *mlu, uint32_t address)
{
    static const enum mlu_space windows[] = {MLU_NOWHERE, MLU_STACK, MLU_NRAM, MLU_WRAM, MLU_SRAM};

    if (address < STATICS_BASE)
        return windows[address / WINDOW_BYTES];
    if (address - STATICS_BASE < mlu->statics_bytes)
        return MLU_GDRAM;
    const struct allocation *allocation = allocation_at(mlu, address);

    return !allocation ? MLU_NOWHERE : allocation->kind == ALLOCATION_DEVICE ? MLU_GDRAM : MLU_HOST;
}

int64_t bank_bytes(const struct mlu *mlu)
{
    return mlu->sizes[MLU_WRAM] / mlu->banks;
}

struct worker *device_worker(struct core *core)
{
    struct worker *worker = worker_of(core);

    if (worker == &worker->mlu->host)
        core_fault(core, "uses a built-in of BANG C outside a kernel");
    return worker;
}

static void require_reach(struct worker *worker, enum mlu_space space)
{
    if (worker->is_memory_core && (space == MLU_NRAM || space == MLU_WRAM))
        core_fault(worker->core, "uses %s, which a memory core does not have; guard this with __is_ipu()",
                   space_names[space]);
    if (space == MLU_SRAM && worker->mlu->launch->clusters == 0)
        core_fault(worker->core, "uses SRAM in a Block task; only Union tasks have it");
}

void require_space(struct worker *worker, device_pointer pointer, enum mlu_space space, const char *role)
{
    const enum mlu_space actual = space_of(worker->mlu, address_of(pointer));

    if (actual != space)
        core_fault(worker->core, "has a %s in %s, at %s, where one in %s is needed", role, space_names[actual],
                   core_describe(worker->core, address_of(pointer)), space_names[space]);
    require_reach(worker, space);
}

static void check_race(struct worker *worker, enum sharing sharing, const struct access *access, const uint8_t *data)
{
    const bool writes = access->kind == ACCESS_WRITE;
    struct race race;

    if (race_check(&worker->agents[sharing], false, data, access->bytes, writes, &race))
        core_fault(worker->core, "%s %s, which another task %s on %s; no barrier orders the two, so this is a race",
                   writes ? "writes" : "reads", core_describe(worker->core, access->address + (uint32_t)race.index),
                   race.wrote ? "wrote" : "read", worker->mlu->workers[race.agent].name);
}

static uint8_t *reach_gdram(struct worker *worker, const struct access *access)
{
    const struct allocation *allocation = allocation_at(worker->mlu, access->address);
    uint8_t *data = mlu_gdram(worker->mlu, access->address, access->bytes);

    if (!data || allocation->card != worker->mlu->launch->card)
        return NULL;
    if (access->kind == ACCESS_WRITE || !allocation->is_only_read)
        check_race(worker, SHARING_GDRAM, access, data);
    return data;
}

uint8_t *mlu_reach(struct core *core, const struct access *access)
{
    struct worker *worker = worker_of(core);
    const struct mlu *mlu = worker->mlu;
    const enum mlu_space space = access->address < HEAP_BASE ? space_of(mlu, access->address) : MLU_GDRAM;
    const uint32_t offset = access->address % WINDOW_BYTES;

    if (worker == &mlu->host)
        return NULL;
    require_reach(worker, space);
    if (!worker->in_built_in && worker->in_flight.count > 0) {
        const struct pattern pattern = run_of(access->address, access->bytes);

        stream_use(worker, 0, false, &pattern, access->kind == ACCESS_WRITE);
    }
    if (!worker->in_built_in)
        clock_scalar(worker, space, access);
    if (space == MLU_GDRAM)
        return reach_gdram(worker, access);
    if ((space != MLU_NRAM && space != MLU_SRAM) || (int64_t)offset + access->bytes > mlu->sizes[space])
        return NULL;
    if (space == MLU_NRAM)
        return worker->nram + offset;
    check_race(worker, SHARING_SRAM, access, mlu->srams[worker->cluster] + offset);
    return mlu->srams[worker->cluster] + offset;
}

const char *mlu_describe(struct core *core, uint32_t address)
{
    const struct mlu *mlu = worker_of(core)->mlu;
    const struct allocation *allocation = allocation_at(mlu, address);

    if (space_of(mlu, address) == MLU_WRAM)
        return arena_printf(mlu->arena, "byte %d of WRAM bank %d", (int)((address - WRAM_BASE) % bank_bytes(mlu)),
                            (int)((address - WRAM_BASE) / bank_bytes(mlu)));
    if (!allocation || core_buffer_at(core, address))
        return NULL;
    return arena_printf(mlu->arena, "byte %u of %s%u bytes %s", address - allocation->address,
                        allocation->is_released ? "the freed " : "", allocation->bytes,
                        allocation->kind == ALLOCATION_DEVICE
                            ? arena_printf(mlu->arena, "in the GDRAM of card %d", allocation->card)
                            : "on the host");
}

/* The buffer or the array that holds an address in the first bank, with its extent in each bank. */
static bool find_wram_owner(const struct worker *worker, uint32_t address, struct object *owner)
{
    const struct object *buffer = core_buffer_at(worker->core, address);
    int count;
    struct symbol **symbols = engine_symbols(worker->mlu->engine, &count);

    if (buffer)
        *owner = *buffer;
    for (int i = 0; !buffer && i < count; i++) {
        *owner =
            (struct object){symbols[i]->name, symbols[i]->address, .bytes = symbols[i]->bytes / worker->mlu->banks};
        if (strcmp(symbols[i]->section, "wram") == 0 && symbols[i]->source == worker->mlu->launch->source &&
            address - owner->address < owner->bytes)
            return true;
    }
    return buffer != NULL;
}

/* An array takes the same range of every bank, so the engine's own bounds do not apply. */
static uint8_t *touch_wram(struct worker *worker, uint32_t base, uint32_t address, int64_t bytes, enum access_kind kind)
{
    const int64_t bank = bank_bytes(worker->mlu), offset = (int64_t)address - WRAM_BASE;
    const char *verb = kind == ACCESS_WRITE ? "writes" : "reads", *objection;
    struct object owner;
    size_t index;

    if (!find_wram_owner(worker, WRAM_BASE + (uint32_t)((base - WRAM_BASE) % bank), &owner))
        core_fault(worker->core, "%s %s, which is in no array; a WRAM pointer is an offset within one of %d banks",
                   verb, core_describe(worker->core, base), worker->mlu->banks);
    const int64_t within = offset % bank - (owner.address - WRAM_BASE);
    if (offset < 0 || offset >= worker->mlu->sizes[MLU_WRAM] || within < 0 || within + bytes > owner.bytes)
        core_fault(worker->core, "overruns %s: it %s %d bytes from byte %d of a bank's share, which is %u bytes",
                   owner.name, verb, (int)bytes, (int)within, owner.bytes);
    uint8_t *data = worker->wram + offset;

    objection = memory_objection(data, (size_t)bytes, kind, false, &index);
    if (objection)
        core_fault(worker->core, "%s %s, in %s, %s", verb, core_describe(worker->core, address + (uint32_t)index),
                   owner.name, objection);
    if (kind == ACCESS_WRITE)
        memory_mark(data, (size_t)bytes, BYTE_WRITTEN, 0);
    return data;
}

uint8_t *touch(struct worker *worker, device_pointer base, device_pointer pointer, int64_t bytes, enum access_kind kind)
{
    if (address_of(base) - WRAM_BASE < WINDOW_BYTES)
        return touch_wram(worker, address_of(base), address_of(pointer), bytes, kind);
    worker->in_built_in = true;
    uint8_t *data = core_access(worker->core, pointer, (uint64_t)bytes, kind);

    worker->in_built_in = false;
    return data;
}

SERVICE(serve_space)
{
    return (union value){.u64 = space_of(device_worker(core)->mlu, address_of(arguments[0].pointer))};
}
