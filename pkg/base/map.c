/* Hash maps with linear probing. */
#include "sluice/base.h"
#include "sluice/base/table_hash.h"

/* One allocation holds the slots, then the hash of each, and then any keys. */
struct map_slot {
    void *value; /* NULL in a free slot */
};

static uint32_t *hashes_of(const struct map *map)
{
    return (uint32_t *)(map->slots + map->capacity);
}

static uint32_t hash_of(const char *key)
{
    return table_hash(key, strlen(key));
}

/* Depends on the capacity, or filling one map in the order of a larger one would be quadratic. */
static size_t home_of(const struct map *map, uint32_t hash)
{
    uint64_t mixed = hash * (UINT64_C(0x9E3779B97F4A7C15) * (2 * map->capacity + 1));
    return (size_t)(mixed >> 32) & (map->capacity - 1);
}

static const char *key_at(const struct map *map, size_t index)
{
    return map->keys != NULL ? map->keys[index] : *(const char **)map->slots[index].value;
}

/* The index of key's slot, or of the free slot where it belongs. A NULL key matches no slot. */
static size_t probe(const struct map *map, const char *key, uint32_t hash)
{
    for (size_t index = home_of(map, hash);; index = (index + 1) & (map->capacity - 1)) {
        if (map->slots[index].value == NULL ||
            (hashes_of(map)[index] == hash && key != NULL && strcmp(key_at(map, index), key) == 0))
            return index;
    }
}

static struct map_slot *find(const struct map *map, const char *key)
{
    if (key == NULL || map->count == 0)
        return NULL;
    struct map_slot *slot = &map->slots[probe(map, key, hash_of(key))];
    return slot->value == NULL ? NULL : slot;
}

static void copy_slot(struct map *map, size_t index, const struct map *from, size_t from_index)
{
    map->slots[index] = from->slots[from_index];
    hashes_of(map)[index] = hashes_of(from)[from_index];
    if (map->keys != NULL && from->keys != NULL)
        map->keys[index] = from->keys[from_index];
}

static void grow(struct map *map, bool with_keys)
{
    struct map old = *map;
    map->capacity = MAX_OF(2 * old.capacity, 4);
    map->slots = alloc_zeroed(map->capacity, sizeof(struct map_slot) + sizeof(uint32_t) +
                                                 (with_keys ? sizeof(char *) : 0));
    map->keys = with_keys ? (const char **)(hashes_of(map) + map->capacity) : NULL;
    for (size_t i = 0; i < old.capacity; i++) {
        if (old.slots[i].value != NULL)
            copy_slot(map, probe(map, NULL, hashes_of(&old)[i]), &old, i);
    }
    free(old.slots);
}

void *map_get(const struct map *map, const char *key)
{
    const struct map_slot *slot = find(map, key);
    return slot == NULL ? NULL : slot->value;
}

static void put(struct map *map, const char *key, void *value, bool with_keys)
{
    assert(key != NULL && value != NULL);
    assert(map->capacity == 0 || with_keys == (map->keys != NULL));
    if (4 * (map->count + 1) > 3 * map->capacity)
        grow(map, with_keys);
    uint32_t hash = hash_of(key);
    size_t index = probe(map, key, hash);
    map->count += map->slots[index].value == NULL;
    map->slots[index].value = value;
    hashes_of(map)[index] = hash;
    if (with_keys)
        map->keys[index] = key;
}

void map_put(struct map *map, const char *key, void *value)
{
    put(map, key, value, true);
}

void map_put_record(struct map *map, void *record)
{
    put(map, *(const char **)record, record, false);
}

void *map_remove(struct map *map, const char *key)
{
    struct map_slot *slot = find(map, key);
    if (slot == NULL)
        return NULL;
    void *value = slot->value;
    size_t mask = map->capacity - 1;
    size_t hole = (size_t)(slot - map->slots);
    /* Move back each later entry that the hole would cut off from its home. */
    for (size_t at = (hole + 1) & mask; map->slots[at].value != NULL; at = (at + 1) & mask) {
        if (((at - home_of(map, hashes_of(map)[at])) & mask) >= ((at - hole) & mask)) {
            copy_slot(map, hole, map, at);
            hole = at;
        }
    }
    map->slots[hole] = (struct map_slot){0};
    map->count--;
    return value;
}

void *map_next(const struct map *map, size_t *cursor)
{
    while (*cursor < map->capacity) {
        void *value = map->slots[(*cursor)++].value;
        if (value != NULL)
            return value;
    }
    return NULL;
}

void map_release(struct map *map)
{
    free(map->slots);
    *map = (struct map){0};
}
