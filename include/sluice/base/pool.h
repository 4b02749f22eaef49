/* Equal runs of bytes, held once for as long as anyone refers to them. */
#ifndef SLUICE_BASE_POOL_H
#define SLUICE_BASE_POOL_H
#include <stddef.h>

/* A zeroed pool is empty, and an empty one holds no memory. It must outlive its references. */
struct byte_pool {
    struct pool_entry **buckets;
    size_t count, capacity;
};

/* Gives a reference to a copy, which is aligned for pointers and must not be changed. */
void *pool_share(struct byte_pool *pool, const void *bytes, size_t size);
const char *pool_share_text(struct byte_pool *pool, const char *text);
/* Gives a reference back. Accepts NULL. */
void pool_unshare(const void *shared);
#endif
