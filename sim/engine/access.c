/* The complete check of an access. Inner loops have its commonest outcome inline (accessors.c). */
#include "sim/engine/state.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

void close_apertures(struct core *core)
{
    memset(core->apertures, 0, (size_t)core->engine->aperture_count * sizeof *core->apertures);
}

void core_map(struct core *core, uint32_t address, uint32_t bytes, uint8_t *data)
{
    close_apertures(core);
    for (uint64_t offset = 0; offset < bytes; offset += PAGE_BYTES)
        core->pages[(address + offset) / PAGE_BYTES] = data ? pool_offset(data + offset) : 0;
}

void core_map_cached(struct core *core, uint32_t address, uint32_t bytes, uint8_t *data)
{
    core_map(core, address, bytes, data + (core->engine->board->line_read ? PAGE_IS_CACHED : 0));
}

uint32_t *core_recent_lines(struct core *core)
{
    return core->recent_lines;
}

static int compare_addresses(const void *a, const void *b)
{
    const uint32_t left = (*(const struct object *const *)a)->address;
    const uint32_t right = (*(const struct object *const *)b)->address;

    return (left > right) - (left < right);
}

void core_bind(struct core *core, const struct object *const *buffers, int count)
{
    core->is_bound = buffers != NULL;
    core->buffer_count = 0;
    if (!core->engine->board->wide_pointers)
        memset(core->stored, 0, sizeof core->stored);
    if (!buffers || count == 0)
        return;
    if (count > core->buffer_room) {
        core->buffer_room = 2 * count;
        core->buffers = ARENA_NEW(core->engine->arena, const struct object *, (size_t)core->buffer_room);
    }
    for (int i = 0; i < count; i++)
        if (buffers[i]->bytes > 0)
            core->buffers[core->buffer_count++] = buffers[i];
    qsort(core->buffers, (size_t)core->buffer_count, sizeof(const struct object *), compare_addresses);
}

bool core_is_bound(const struct core *core)
{
    return core->is_bound;
}

const struct object *core_buffer_at(const struct core *core, uint32_t address)
{
    int low = 0, high = core->buffer_count;

    while (low < high) {
        const int middle = (low + high) / 2;

        if (core->buffers[middle]->address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low > 0 && object_holds(core->buffers[low - 1], address, 1) ? core->buffers[low - 1] : NULL;
}

const struct object *core_object_at(const struct core *core, uint32_t address)
{
    const struct object *object = core_buffer_at(core, address);

    for (int tag = 1; !object && tag <= core->engine->symbol_count; tag++)
        if (object_holds(&core->engine->objects[tag], address, 1))
            object = &core->engine->objects[tag];
    return object;
}

device_pointer tie_to_buffer(struct core *core, device_pointer pointer)
{
    if (tag_of(pointer) > (uint32_t)core->engine->symbol_count)
        return pointer;
    const struct object *buffer = core_buffer_at(core, address_of(pointer));

    return buffer ? (device_pointer)buffer->tag << TAG_SHIFT | address_of(pointer) : pointer;
}

static struct stored_pointer *stored_at(struct core *core, device_pointer slot)
{
    return &core->stored[address_of(slot) / sizeof(uint32_t) % REMEMBERED_POINTERS];
}

void remember_pointer(struct core *core, device_pointer slot, device_pointer pointer)
{
    const struct object *object = &core->engine->objects[tag_of(pointer)];
    /* Only a buffer's tag keeps its meaning. */
    const bool is_tied = core->is_bound && object == core_buffer_at(core, object->address);

    *stored_at(core, slot) = (struct stored_pointer){is_tied ? address_of(slot) : 0, pointer};
}

device_pointer recall_pointer(struct core *core, device_pointer slot, device_pointer pointer)
{
    const struct stored_pointer *stored = stored_at(core, slot);

    return stored->slot == address_of(slot) && address_of(stored->pointer) == pointer ? stored->pointer
                                                                                      : tie_to_buffer(core, pointer);
}

static const char *verb(const struct access *access)
{
    return access->kind == ACCESS_WRITE ? "writes" : "reads";
}

static inline void check_bounds(struct core *core, device_pointer pointer, uint64_t bytes, const struct access *access)
{
    const struct object *object = &core->engine->objects[tag_of(pointer)];

    if (bytes <= UINT32_MAX && object_holds(object, access->address, bytes))
        return;
    if (!object->name || object->tag == 0)
        core_fault(core, "%s %" PRIu64 " bytes through the wild pointer 0x%08X", verb(access), bytes, access->address);
    core_fault(core, "overruns %s: it %s %" PRIu64 " bytes at offset %d, and the size is %u", object->name,
               verb(access), bytes, (int32_t)(access->address - object->address), object->bytes);
}

static inline uint8_t *locate(struct core *core, const struct access *access)
{
    const struct engine *engine = core->engine;
    const uint32_t first = access->address / PAGE_BYTES, last = (access->address + access->bytes - 1) / PAGE_BYTES;
    const uint32_t offset = core->pages[first];

    if (!offset || core->pages[last] != offset + (last - first) * PAGE_BYTES)
        return engine->board->reach ? engine->board->reach(core, access) : NULL;
    if (offset & PAGE_IS_CACHED && access->kind != ACCESS_WRITE)
        for (uint32_t line = access->address / RECENT_LINE_BYTES;
             line <= (access->address + access->bytes - 1) / RECENT_LINE_BYTES; line++)
            if (core->recent_lines[line % RECENT_LINES] != line)
                engine->board->line_read(core, line * RECENT_LINE_BYTES);
    return engine->pool + (offset & ~(uint32_t)PAGE_IS_CACHED) + access->address % PAGE_BYTES;
}

static inline void check_state(struct core *core, const struct access *access, uint8_t *data)
{
    size_t index;
    const char *objection = memory_objection(data, access->bytes, access->kind, core->is_bound, &index);

    if (objection)
        core_fault(core, "%s %s, %s", verb(access), core_describe(core, access->address + (uint32_t)index), objection);
    if (access->kind == ACCESS_WRITE)
        memory_mark(data, access->bytes, BYTE_WRITTEN, 0);
}

static _Noreturn void fault_unmapped(struct core *core, const struct access *access)
{
    core_fault(core, "%s %u bytes at %s, where it has no memory or register", verb(access), access->bytes,
               core_describe(core, access->address));
}

uint8_t *core_access(struct core *core, device_pointer pointer, uint64_t bytes, enum access_kind kind)
{
    const struct access access = {address_of(pointer), (uint32_t)bytes, kind, false};

    check_bounds(core, pointer, bytes, &access);
    uint8_t *data = locate(core, &access);

    if (!data)
        fault_unmapped(core, &access);
    check_state(core, &access, data);
    return data;
}

/* Where the bytes are, or NULL if a device register has dealt with them through core->value. */
static inline uint8_t *access_at_site(struct core *core, device_pointer pointer, const struct site *site,
                                      enum access_kind kind)
{
    const struct board *board = core->engine->board;
    const struct access access = {address_of(pointer), site->bytes, kind, site->is_volatile};

    if (site->location)
        core->site = site;
    check_bounds(core, pointer, site->bytes, &access);
    if (access.address & (site->alignment - 1))
        core_fault(core, "%s %u bytes at %s, which is not aligned to %u", verb(&access), site->bytes,
                   core_describe(core, access.address), site->alignment);
    if (is_signal(site) && board->signal && !is_on_stack(core, access.address))
        board->signal(core, &access);
    uint8_t *data = locate(core, &access);

    if (data)
        check_state(core, &access, data);
    else if (!board->device || !board->device(core, &access, core->value))
        fault_unmapped(core, &access);
    return data;
}

const uint8_t *checked_load(struct core *core, device_pointer pointer, const struct site *site)
{
    /* The optimiser turns a copy of a local struct into loads and stores, which include its padding. */
    const bool copies = site->is_only_moved && is_on_stack(core, address_of(pointer));
    const uint8_t *data = access_at_site(core, pointer, site, copies ? ACCESS_COPY : ACCESS_READ);

    return data ? data : core->value;
}

void checked_store(struct core *core, device_pointer pointer, const struct site *site)
{
    uint8_t *data = access_at_site(core, pointer, site, ACCESS_WRITE);

    if (data)
        memcpy(data, core->value, site->bytes);
}

static void open_aperture(const struct core *core, struct aperture *aperture, device_pointer base)
{
    const struct object *object = &core->engine->objects[tag_of(base)];
    const uint32_t address = address_of(base), first = address / PAGE_BYTES, offset = core->pages[first];

    if (!offset || offset & PAGE_IS_CACHED || !object_holds(object, address, 1))
        return;
    const uint64_t end = (uint64_t)object->address + object->bytes;
    uint64_t page = first + 1;

    while (page * PAGE_BYTES < end && core->pages[page] == offset + (page - first) * PAGE_BYTES)
        page++;
    aperture->bytes = (page * PAGE_BYTES < end ? page * PAGE_BYTES : end) - address;
    aperture->data = core->engine->pool + offset + address % PAGE_BYTES;
    aperture->states = state_of(aperture->data);
}

const uint8_t *checked_run(struct core *core, device_pointer pointer, const struct site *site, device_pointer base)
{
    if (core->apertures[site->aperture].bytes == 0)
        open_aperture(core, &core->apertures[site->aperture], base);
    return site->writes ? access_at_site(core, pointer, site, ACCESS_WRITE) : checked_load(core, pointer, site);
}

void checked_move(struct core *core, device_pointer to, device_pointer from, uint64_t bytes)
{
    if (bytes == 0)
        return;
    const uint8_t *source = core_access(core, from, bytes, ACCESS_COPY);

    memory_move(core_access(core, to, bytes, ACCESS_WRITE), source, bytes);
    core->budget -= (int64_t)bytes;
}

void checked_fill(struct core *core, device_pointer to, uint64_t byte, uint64_t bytes)
{
    if (bytes == 0)
        return;
    memset(core_access(core, to, bytes, ACCESS_WRITE), (int)byte, bytes);
    core->budget -= (int64_t)bytes;
}
