/* Memory that is freed all at once. A zeroed arena is empty and ready.
 * Allocation never returns NULL: when memory runs out, tilec says so and exits with status 1. */
#ifndef SUPPORT_ARENA_H
#define SUPPORT_ARENA_H

#include <stdarg.h>
#include <stddef.h>

#define PRINTF_LIKE(format_index, first_index) __attribute__((format(printf, format_index, first_index)))

struct arena {
    struct arena_block *blocks;
};

/* `count` zeroed items of `size` bytes, aligned for any type. */
void *arena_alloc(struct arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));
#define ARENA_NEW(arena, type, count) ((type *)arena_alloc(arena, count, sizeof(type)))

/* Room for one more item in an array of `count` that only this function has sized; the array may move. */
void *arena_grow(struct arena *arena, void *items, size_t count, size_t size) __attribute__((returns_nonnull));
/* Appends an item to `items`, which starts as NULL, and yields a pointer to it, valid until the next append. */
#define ARENA_APPEND(arena, items, count)                                                                              \
    ((items) = arena_grow(arena, items, (size_t)(count), sizeof(__typeof__(*(items))[1])), &(items)[(count)++])

/* A terminated copy of `length` bytes. */
char *arena_copy_text(struct arena *arena, const char *text, size_t length);
char *arena_printf(struct arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
char *arena_vprintf(struct arena *arena, const char *format, va_list arguments) PRINTF_LIKE(2, 0);

/* Frees everything and leaves the arena empty. */
void arena_free(struct arena *arena);

/* malloc, with the same end when memory runs out, for a library that would otherwise drop what it cannot hold. */
void *checked_malloc(size_t size);

#endif
