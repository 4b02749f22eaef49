/* Heap allocation that aborts instead of failing. */
#include <stdio.h>

#include "sluice/base.h"

static void *checked(void *memory)
{
    if (memory == NULL) {
        (void)fputs("sluice: out of memory\n", stderr);
        abort();
    }
    return memory;
}

void *alloc_zeroed(size_t count, size_t size)
{
    return checked(calloc(MAX_OF(count, 1), MAX_OF(size, 1)));
}

void *alloc_resize(void *memory, size_t count, size_t size)
{
    return checked(reallocarray(memory, MAX_OF(count, 1), MAX_OF(size, 1)));
}
