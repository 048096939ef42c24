#include "sim/engine/state.h"

#include "support/integers.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* Before, between and after the memories, so that an access that runs off one meets bytes that are not allocated.
 * It is a whole number of pages on every host. */
enum { GAP_BYTES = 65536 };

/* The bytes, their states, the records of races, and room to align them. */
#define RESERVED_BYTES ((1 + 1 + RACE_SCALE + 1) * POOL_BYTES)
#define EACH_BYTE      0x0101010101010101U

enum { LAZY = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, READ_WRITE = PROT_READ | PROT_WRITE };

void *host_reserve(size_t bytes)
{
    void *memory = mmap(NULL, bytes, READ_WRITE, LAZY, -1, 0);

    if (memory == MAP_FAILED) {
        fputs("tilec: error: out of memory\n", stderr);
        exit(EXIT_FAILURE);
    }
    return memory;
}

static bool extend_pool(struct engine *engine, uint64_t bytes)
{
    uint8_t *data = engine->pool + engine->pool_used;

    if (mprotect(data, bytes, READ_WRITE) || mprotect(state_of(data), bytes, READ_WRITE) ||
        mprotect(races_of(data), bytes * RACE_SCALE, READ_WRITE))
        return DIAG_FAIL(engine->diag, NOWHERE, "cannot map the virtual board's memory: %s", strerror(errno));
    engine->pool_used += bytes;
    return true;
}

bool memories_create(struct engine *engine)
{
    uint8_t *reservation = mmap(NULL, RESERVED_BYTES, PROT_NONE, LAZY, -1, 0);

    if (reservation == MAP_FAILED) {
        diag_error(engine->diag, NOWHERE, "cannot reserve addresses for the virtual board: %s", strerror(errno));
        diag_hint(engine->diag, "it needs 25 GiB of address space, though little memory; see `ulimit -v`");
        return false;
    }
    engine->reservation = reservation;
    engine->pool = reservation + (POOL_BYTES - pool_offset(reservation));
    engine->objects = host_reserve(MOST_TAGS * sizeof *engine->objects);
    engine->objects[engine->object_count++] = (struct object){.name = "memory", .bytes = UINT32_MAX};
    return extend_pool(engine, GAP_BYTES);
}

void memories_free(struct engine *engine)
{
    if (!engine->reservation)
        return;
    munmap(engine->reservation, RESERVED_BYTES);
    munmap(engine->objects, MOST_TAGS * sizeof *engine->objects);
}

uint8_t *engine_memory(struct engine *engine, uint64_t bytes)
{
    uint8_t *data = engine->pool + engine->pool_used;

    if (bytes > POOL_BYTES || engine->pool_used + bytes + 2 * (uint64_t)GAP_BYTES > POOL_BYTES) {
        diag_error(engine->diag, NOWHERE, "a virtual board can hold 4 GiB in all, and this needs more");
        return NULL;
    }
    return extend_pool(engine, (uint64_t)round_up_i64((int64_t)bytes, GAP_BYTES) + GAP_BYTES) ? data : NULL;
}

typedef uint64_t many_states __attribute__((vector_size(32), aligned(1), may_alias));

static uint64_t eight_states(const uint8_t *states)
{
    uint64_t eight;

    memcpy(&eight, states, sizeof eight);
    return eight;
}

/* Each state loses the bits `clear`, and gains `set` and the bits `taken` of the same state in `others`. */
static inline void update_states(uint8_t *states, size_t bytes, unsigned set, unsigned clear, const uint8_t *others,
                                 unsigned taken)
{
    size_t i = 0;

    for (; i + sizeof(many_states) <= bytes; i += sizeof(many_states))
        *(many_states *)(states + i) = (*(many_states *)(states + i) & ~(clear * EACH_BYTE)) | set * EACH_BYTE |
                                       (*(const many_states *)(others + i) & taken * EACH_BYTE);
    for (; i + sizeof(uint64_t) <= bytes; i += sizeof(uint64_t)) {
        const uint64_t eight = (eight_states(states + i) & ~(clear * EACH_BYTE)) | set * EACH_BYTE |
                               (eight_states(others + i) & taken * EACH_BYTE);

        memcpy(states + i, &eight, sizeof eight);
    }
    for (; i < bytes; i++)
        states[i] = (uint8_t)((states[i] & ~clear) | set | (others[i] & taken));
}

void memory_mark(uint8_t *data, size_t bytes, unsigned set, unsigned clear)
{
    update_states(state_of(data), bytes, set, clear, state_of(data), 0);
}

size_t memory_find(const uint8_t *data, size_t bytes, unsigned mask, unsigned expected)
{
    const uint8_t *states = state_of(data);
    size_t i = 0;

    for (; i + sizeof(many_states) <= bytes; i += sizeof(many_states)) {
        const many_states wrong = (*(const many_states *)(states + i) & mask * EACH_BYTE) ^ expected * EACH_BYTE;

        if (wrong[0] | wrong[1] | wrong[2] | wrong[3])
            break;
    }
    while (i + sizeof(uint64_t) <= bytes && (eight_states(states + i) & mask * EACH_BYTE) == expected * EACH_BYTE)
        i += sizeof(uint64_t);
    while (i < bytes && (states[i] & mask) == expected)
        i++;
    return i;
}

void memory_move(uint8_t *to, const uint8_t *from, size_t bytes)
{
    memmove(to, from, bytes);
    if (to <= from || to >= from + bytes) {
        update_states(state_of(to), bytes, 0, BYTE_WRITTEN, state_of(from), BYTE_WRITTEN);
        return;
    }
    while (bytes--)
        update_states(state_of(to + bytes), 1, 0, BYTE_WRITTEN, state_of(from + bytes), BYTE_WRITTEN);
}

const char *memory_objection(const uint8_t *data, size_t bytes, enum access_kind kind, bool heed_dead, size_t *index)
{
    const unsigned needed = BYTE_ALLOCATED | (kind == ACCESS_READ ? BYTE_WRITTEN : 0);
    const unsigned forbidden =
        BYTE_INCOMING | (heed_dead ? BYTE_DEAD : 0) | (kind == ACCESS_WRITE ? BYTE_CONSTANT | BYTE_OUTGOING : 0);

    *index = memory_find(data, bytes, needed | forbidden, needed);
    if (*index == bytes)
        return NULL;
    const unsigned wrong = (state_of(data)[*index] ^ needed) & (needed | forbidden);

    return wrong & BYTE_ALLOCATED  ? "where nothing is allocated"
           : wrong & BYTE_INCOMING ? "which a transfer in flight will write; a wait is missing"
           : wrong & BYTE_OUTGOING ? "which a transfer in flight has yet to read; a wait is missing"
           : wrong & BYTE_DEAD     ? "which is in no buffer that is alive now"
           : wrong & BYTE_CONSTANT ? "which is constant"
                                   : "which nothing has written";
}

void symbol_load(struct engine *engine, const struct symbol *symbol, uint8_t *data)
{
    symbol_value(engine, symbol, data);
    memory_mark(data, symbol->bytes, BYTE_ALLOCATED | BYTE_WRITTEN | (symbol->is_constant ? BYTE_CONSTANT : 0), 0);
}

const struct object *engine_object(struct engine *engine, const char *name, uint32_t address, uint32_t bytes)
{
    /* Once the tags run out, pointers are bare addresses. */
    const uint32_t tag = engine->object_count < MOST_TAGS ? engine->object_count++ : 0;
    struct object *object = tag ? &engine->objects[tag] : ARENA_NEW(engine->arena, struct object, 1);

    *object = (struct object){name, address, bytes, tag};
    return object;
}

device_pointer object_pointer(const struct object *object)
{
    return (device_pointer)object->tag << TAG_SHIFT | object->address;
}
