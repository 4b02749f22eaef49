/* Allocation. Running out of memory aborts, so callers never check. */
#ifndef SLUICE_BASE_ALLOC_H
#define SLUICE_BASE_ALLOC_H
#include <stddef.h>

#define ARRAY_LENGTH(array) (sizeof(array) / sizeof((array)[0]))
#define CONTAINER_OF(pointer, type, member)                                                        \
    ((type *)(void *)((char *)(pointer)-offsetof(type, member)))
#define PRINTF_LIKE(text, first) __attribute__((format(printf, text, first)))
#define MIN_OF(a, b) ((a) < (b) ? (a) : (b))
#define MAX_OF(a, b) ((a) > (b) ? (a) : (b))
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* Both are released with free. A count of 0 still gives a pointer. */
void *alloc_zeroed(size_t count, size_t size) __attribute__((returns_nonnull));
void *alloc_resize(void *memory, size_t count, size_t size) __attribute__((returns_nonnull));
#define ALLOC(type) ((type *)alloc_zeroed(1, sizeof(type)))

/*
 * Memory that is released all at once. A zeroed arena is empty. Chunks start at a few hundred
 * bytes and grow, so an arena suits a cached object as well as a parsed document.
 */
struct arena {
    struct arena_chunk *chunk;
};

/* Zeroed, and aligned for any type of that size. */
void *arena_alloc(struct arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));
#define ARENA_NEW(arena, type, count) ((type *)arena_alloc(arena, count, sizeof(type)))
/* NULL gives NULL. */
char *arena_text(struct arena *arena, const char *text);
/* Adds a terminating NUL. */
char *arena_bytes(struct arena *arena, const char *bytes, size_t length);
char *arena_format(struct arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
/* The three texts as one. */
char *arena_join(struct arena *arena, const char *first, const char *separator, const char *second);
/* Starts an empty arena with a chunk of this size, or of 64 KiB if that is less. */
void arena_reserve(struct arena *arena, size_t bytes);
/* A reserve that would hold the same allocations in one chunk, or SIZE_MAX if none would. */
size_t arena_size(const struct arena *arena);
/* Forgets the contents but keeps a modest chunk for reuse. */
void arena_reset(struct arena *arena);
void arena_release(struct arena *arena);
#endif
