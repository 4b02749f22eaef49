/* AddressSanitizer's hooks on malloc and free. */
#include "allocations.h"

#include "measure.h"

/* GCC has no header for these. */
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
size_t __sanitizer_get_current_allocated_bytes(void);
int __sanitizer_install_malloc_and_free_hooks(void (*on_malloc)(const volatile void *, size_t),
                                              void (*on_free)(const volatile void *));
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

/* The hooks take no context. */
static struct allocations *counts(void)
{
    static struct allocations counts;
    return &counts;
}

static void on_malloc(const volatile void *memory, size_t size)
{
    (void)memory, (void)size;
    counts()->made++;
}

static void on_free(const volatile void *memory)
{
    counts()->freed += memory != NULL;
}

const struct allocations *allocations_watch(void)
{
    static bool hooked;
    hooked = hooked || __sanitizer_install_malloc_and_free_hooks(on_malloc, on_free) != 0;
    measure_require(hooked, "AddressSanitizer takes no more hooks");
    return counts();
}

size_t allocations_live_bytes(void)
{
    return __sanitizer_get_current_allocated_bytes();
}
