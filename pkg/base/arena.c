/* Arenas: bump allocation from a chain of growing chunks. */
#include <stdio.h>

#include "sluice/base.h"

/* Under ASan, allocations are kept apart so that an overrun inside a chunk is seen too. */
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#define GUARD_BYTES 8
#else
#define ASAN_POISON_MEMORY_REGION(memory, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(memory, size) ((void)0)
#define GUARD_BYTES 0
#endif

#define MAX_ALIGNMENT 16
#define FIRST_CHUNK_BYTES 256
#define LARGEST_CHUNK_BYTES 65536

struct arena_chunk {
    struct arena_chunk *next;
    uint32_t used, capacity; /* both 0 in a chunk that holds one large allocation */
    _Alignas(MAX_ALIGNMENT) char bytes[];
};

static struct arena_chunk *chunk_insert(struct arena_chunk **slot, size_t bytes)
{
    size_t total;
    if (__builtin_add_overflow(bytes, sizeof(struct arena_chunk), &total))
        total = PTRDIFF_MAX;
    struct arena_chunk *chunk = alloc_resize(NULL, 1, total);
    *chunk = (struct arena_chunk){.next = *slot};
    *slot = chunk;
    return chunk;
}

static char *start_chunk(struct arena *arena, size_t capacity, size_t used)
{
    struct arena_chunk *chunk = chunk_insert(&arena->chunk, capacity);
    chunk->capacity = (uint32_t)capacity;
    chunk->used = (uint32_t)used;
    ASAN_POISON_MEMORY_REGION(chunk->bytes + used, capacity - used);
    return chunk->bytes;
}

static char *take_from_new_chunk(struct arena *arena, size_t bytes)
{
    struct arena_chunk *current = arena->chunk;
    size_t previous = current == NULL ? 0 : current->capacity;
    size_t capacity = MAX_OF(previous + previous / 2, FIRST_CHUNK_BYTES);
    capacity = MIN_OF(capacity, LARGEST_CHUNK_BYTES);
    /* A large allocation goes behind the current chunk, whose free space stays in use. */
    if (bytes > LARGEST_CHUNK_BYTES / 4)
        return chunk_insert(current == NULL ? &arena->chunk : &current->next, bytes)->bytes;
    char *memory = start_chunk(arena, MAX_OF(capacity, bytes + GUARD_BYTES), bytes);
    arena->chunk->used += GUARD_BYTES;
    return memory;
}

void arena_reserve(struct arena *arena, size_t bytes)
{
    assert(arena->chunk == NULL && bytes > 0);
    (void)start_chunk(arena, MIN_OF(bytes, LARGEST_CHUNK_BYTES), 0);
}

size_t arena_size(const struct arena *arena)
{
    size_t size = 0;
    for (const struct arena_chunk *chunk = arena->chunk; chunk != NULL; chunk = chunk->next) {
        if (chunk->capacity == 0)
            return SIZE_MAX;
        /* Each chunk starts aligned, and its contents would have to again. */
        size += chunk->used;
        if (chunk->next != NULL)
            size += -(size_t)chunk->next->used % MAX_ALIGNMENT;
    }
    return size > LARGEST_CHUNK_BYTES ? SIZE_MAX : size;
}

static inline char *take(struct arena *arena, size_t bytes, size_t alignment)
{
    struct arena_chunk *chunk = arena->chunk;
    if (chunk == NULL)
        return take_from_new_chunk(arena, bytes);
    size_t mask = MAX_OF(alignment, (size_t)GUARD_BYTES + (GUARD_BYTES == 0)) - 1;
    size_t start = (chunk->used + mask) & ~mask;
    if (start + GUARD_BYTES > chunk->capacity || bytes > chunk->capacity - start - GUARD_BYTES)
        return take_from_new_chunk(arena, bytes);
    chunk->used = (uint32_t)(start + bytes + GUARD_BYTES);
    ASAN_UNPOISON_MEMORY_REGION(chunk->bytes + start, bytes);
    return chunk->bytes + start;
}

void *arena_alloc(struct arena *arena, size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes))
        abort();
    size_t alignment = (size_t)1 << __builtin_ctzl(size | MAX_ALIGNMENT);
    return memset(take(arena, bytes, alignment), 0, bytes);
}

char *arena_bytes(struct arena *arena, const char *bytes, size_t length)
{
    char *copy = take(arena, length + 1, 1);
    if (length > 0)
        memcpy(copy, bytes, length);
    copy[length] = '\0';
    return copy;
}

char *arena_text(struct arena *arena, const char *text)
{
    return text == NULL ? NULL : arena_bytes(arena, text, strlen(text));
}

char *arena_join(struct arena *arena, const char *first, const char *separator, const char *second)
{
    char *text = take(arena, strlen(first) + strlen(separator) + strlen(second) + 1, 1);
    stpcpy(stpcpy(stpcpy(text, first), separator), second);
    return text;
}

char *arena_format(struct arena *arena, const char *format, ...)
{
    char short_text[256];
    va_list arguments;
    va_start(arguments, format);
    int written = vsnprintf(short_text, sizeof(short_text), format, arguments);
    va_end(arguments);
    size_t length = written < 0 ? 0 : (size_t)written;
    if (length < sizeof(short_text))
        return arena_bytes(arena, short_text, length);
    char *text = take(arena, length + 1, 1);
    va_start(arguments, format);
    (void)vsnprintf(text, length + 1, format, arguments);
    va_end(arguments);
    return text;
}

void arena_reset(struct arena *arena)
{
    struct arena_chunk *kept = arena->chunk;
    if (kept == NULL || kept->capacity == 0) {
        arena_release(arena);
        return;
    }
    arena->chunk = kept->next;
    arena_release(arena);
    kept->next = NULL;
    kept->used = 0;
    ASAN_POISON_MEMORY_REGION(kept->bytes, kept->capacity);
    arena->chunk = kept;
}

void arena_release(struct arena *arena)
{
    /* The arena itself may live in one of its chunks. */
    struct arena_chunk *chunk = arena->chunk;
    arena->chunk = NULL;
    while (chunk != NULL) {
        struct arena_chunk *next = chunk->next;
        free(chunk);
        chunk = next;
    }
}
