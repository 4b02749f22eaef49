/* Hash maps with linear probing. The hash is unseeded, so a run can be repeated exactly. */
#include "sluice/base.h"

struct map_slot {
    const char *key; /* NULL in a free slot */
    void *value;
    uint64_t hash;
};

/* Depends on the capacity, or filling one map in the order of a larger one would be quadratic. */
static size_t home_of(const struct map *map, uint64_t hash)
{
    uint64_t mixed = hash * (UINT64_C(0x9E3779B97F4A7C15) + 2 * map->capacity);
    return (size_t)(mixed >> 32) & (map->capacity - 1);
}

/* The slot of key, or the free slot where it belongs. */
static struct map_slot *probe(const struct map *map, const char *key, uint64_t hash)
{
    for (size_t index = home_of(map, hash);; index = (index + 1) & (map->capacity - 1)) {
        struct map_slot *slot = &map->slots[index];
        if (slot->key == NULL || (slot->hash == hash && strcmp(slot->key, key) == 0))
            return slot;
    }
}

static struct map_slot *find(const struct map *map, const char *key)
{
    if (key == NULL || map->count == 0)
        return NULL;
    struct map_slot *slot = probe(map, key, text_hash(key, strlen(key)));
    return slot->key == NULL ? NULL : slot;
}

static void grow(struct map *map)
{
    struct map old = *map;
    map->capacity = MAX_OF(2 * old.capacity, 4);
    map->slots = alloc_zeroed(map->capacity, sizeof(struct map_slot));
    for (size_t i = 0; i < old.capacity; i++) {
        if (old.slots[i].key != NULL)
            *probe(map, old.slots[i].key, old.slots[i].hash) = old.slots[i];
    }
    free(old.slots);
}

void *map_get(const struct map *map, const char *key)
{
    const struct map_slot *slot = find(map, key);
    return slot == NULL ? NULL : slot->value;
}

void map_put(struct map *map, const char *key, void *value)
{
    assert(key != NULL && value != NULL);
    if (4 * (map->count + 1) > 3 * map->capacity)
        grow(map);
    uint64_t hash = text_hash(key, strlen(key));
    struct map_slot *slot = probe(map, key, hash);
    map->count += slot->key == NULL;
    *slot = (struct map_slot){.key = key, .value = value, .hash = hash};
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
    for (size_t at = (hole + 1) & mask; map->slots[at].key != NULL; at = (at + 1) & mask) {
        if (((at - home_of(map, map->slots[at].hash)) & mask) >= ((at - hole) & mask)) {
            map->slots[hole] = map->slots[at];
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
        const struct map_slot *slot = &map->slots[(*cursor)++];
        if (slot->key != NULL)
            return slot->value;
    }
    return NULL;
}

void map_release(struct map *map)
{
    free(map->slots);
    *map = (struct map){0};
}
