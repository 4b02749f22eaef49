/* Pools: a chained hash table of copies that count their references. */
#include "sluice/base.h"
#include "sluice/base/table_hash.h"

struct pool_entry {
    struct pool_entry *next;
    struct byte_pool *pool;
    size_t references;
    uint32_t hash, size;
    char bytes[];
};

static struct pool_entry **bucket_of(const struct byte_pool *pool, uint32_t hash)
{
    return &pool->buckets[hash & (pool->capacity - 1)];
}

static void insert(struct byte_pool *pool, struct pool_entry *entry)
{
    entry->next = *bucket_of(pool, entry->hash);
    *bucket_of(pool, entry->hash) = entry;
}

static void grow(struct byte_pool *pool)
{
    struct byte_pool old = *pool;
    pool->capacity = MAX_OF(2 * old.capacity, 8);
    pool->buckets = alloc_zeroed(pool->capacity, sizeof(struct pool_entry *));
    for (size_t i = 0; i < old.capacity; i++) {
        for (struct pool_entry *entry = old.buckets[i], *next; entry != NULL; entry = next) {
            next = entry->next;
            insert(pool, entry);
        }
    }
    free(old.buckets);
}

void *pool_share(struct byte_pool *pool, const void *bytes, size_t size)
{
    assert(size <= UINT32_MAX);
    if (pool->count == pool->capacity)
        grow(pool);
    uint32_t hash = table_hash(bytes, size);
    struct pool_entry *entry = *bucket_of(pool, hash);
    while (entry != NULL &&
           (entry->hash != hash || entry->size != size || memcmp(entry->bytes, bytes, size) != 0))
        entry = entry->next;
    if (entry == NULL) {
        entry = alloc_resize(NULL, 1, sizeof(*entry) + size);
        *entry = (struct pool_entry){.pool = pool, .hash = hash, .size = (uint32_t)size};
        memcpy(entry->bytes, bytes, size);
        insert(pool, entry);
        pool->count++;
    }
    entry->references++;
    return entry->bytes;
}

const char *pool_share_text(struct byte_pool *pool, const char *text)
{
    return pool_share(pool, text, strlen(text) + 1);
}

void pool_unshare(const void *shared)
{
    if (shared == NULL)
        return;
    struct pool_entry *entry = CONTAINER_OF(shared, struct pool_entry, bytes);
    if (--entry->references > 0)
        return;
    struct byte_pool *pool = entry->pool;
    struct pool_entry **link = bucket_of(pool, entry->hash);
    while (*link != entry)
        link = &(*link)->next;
    *link = entry->next;
    free(entry);
    if (--pool->count == 0) {
        free(pool->buckets);
        *pool = (struct byte_pool){0};
    }
}
