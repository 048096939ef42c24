#include "support/arena.h"

#include <stdalign.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK_BYTES = 64 << 10, FIRST_CAPACITY = 4 };

/* The address sanitizer sees an overrun only past the end of a block, so under it each allocation has its own. */
#ifdef ADDRESS_SANITIZER
enum { LARGEST_SHARING = -1, GRAIN = 1 };
#else
enum { LARGEST_SHARING = BLOCK_BYTES / 4, GRAIN = alignof(max_align_t) };
#endif

struct arena_block {
    struct arena_block *next;
    size_t used, size;
    max_align_t data[];
};

static _Noreturn void out_of_memory(void)
{
    fputs("tilec: error: out of memory\n", stderr);
    exit(1);
}

void *checked_malloc(size_t size)
{
    void *memory = malloc(size);

    if (!memory)
        out_of_memory();
    return memory;
}

static struct arena_block *add_block(struct arena_block **link, size_t size)
{
    struct arena_block *block = calloc(1, sizeof *block + size);

    if (!block)
        out_of_memory();
    block->size = size;
    block->next = *link;
    *link = block;
    return block;
}

void *arena_alloc(struct arena *arena, size_t count, size_t size)
{
    struct arena_block *block = arena->blocks;
    size_t bytes;

    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 4)
        out_of_memory();
    bytes = (bytes + GRAIN - 1) / GRAIN * GRAIN;
    if ((ptrdiff_t)bytes > LARGEST_SHARING) /* a block of its own, behind the one that is being filled */
        block = add_block(block ? &block->next : &arena->blocks, bytes);
    else if (!block || block->size - block->used < bytes)
        block = add_block(&arena->blocks, BLOCK_BYTES);
    block->used += bytes;
    return (char *)block->data + block->used - bytes;
}

void *arena_grow(struct arena *arena, void *items, size_t count, size_t size)
{
    if (!items)
        return arena_alloc(arena, FIRST_CAPACITY, size);
    if (count < FIRST_CAPACITY || (count & (count - 1)) != 0) /* capacities are powers of two */
        return items;
    return memcpy(arena_alloc(arena, 2 * count, size), items, count * size);
}

char *arena_copy_text(struct arena *arena, const char *text, size_t length)
{
    return memcpy(arena_alloc(arena, length + 1, 1), text, length);
}

char *arena_vprintf(struct arena *arena, const char *format, va_list arguments)
{
    char *temporary;
    const int length = vasprintf(&temporary, format, arguments);

    if (length < 0)
        out_of_memory();
    char *text = arena_copy_text(arena, temporary, (size_t)length);
    free(temporary);
    return text;
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    char *text = arena_vprintf(arena, format, arguments);
    va_end(arguments);
    return text;
}

void arena_free(struct arena *arena)
{
    while (arena->blocks) {
        struct arena_block *block = arena->blocks;

        arena->blocks = block->next;
        free(block);
    }
}
