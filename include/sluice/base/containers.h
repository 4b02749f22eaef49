/* Lists, vectors, heaps and maps. None owns its items; a zeroed one is empty. */
#ifndef SLUICE_BASE_CONTAINERS_H
#define SLUICE_BASE_CONTAINERS_H
#include <stdbool.h>
#include <stdint.h>

#include "sluice/base/alloc.h"

/* A link knows its list, so an item can be removed, or tested for membership, by itself. */
struct link {
    struct link *previous, *next;
    struct list *list;
};

struct list {
    struct link *first, *last;
    size_t count;
};

/* Leaves a link that is already in this list where it is; moves one from another list. */
void list_append(struct list *list, struct link *link);
/* Does nothing for a link that is in no list. */
void list_remove(struct link *link);
/* Removes and returns the first link, or NULL. */
struct link *list_pop(struct list *list);

static inline void *list_item(struct link *link, size_t offset)
{
    return link == NULL ? NULL : (char *)link - offset;
}
#define LIST_ITEM(link, type, member) ((type *)list_item(link, offsetof(type, member)))
#define LIST_POP(list, type, member) LIST_ITEM(list_pop(list), type, member)
/* The body may remove or free the current item, and no other. */
// NOLINTBEGIN(bugprone-macro-parentheses): type and item are declared here.
#define LIST_FOR_EACH(type, item, list, member)                                                    \
    for (type *item = LIST_ITEM((list)->first, type, member), *item##_next = NULL;                 \
         item != NULL && (item##_next = LIST_ITEM(item->member.next, type, member), true);         \
         item = item##_next)

struct vector {
    void **items;
    size_t count;
    size_t capacity;
};

void vector_push(struct vector *vector, void *item);
void vector_insert(struct vector *vector, size_t index, void *item);
void vector_remove_at(struct vector *vector, size_t index);
/* Removes the first occurrence, keeping the order. Returns whether there was one. */
bool vector_remove(struct vector *vector, const void *item);
bool vector_contains(const struct vector *vector, const void *item);
/* compare receives the items themselves. Equal items keep their order. */
void vector_sort(struct vector *vector, int (*compare)(const void *a, const void *b));
void vector_release(struct vector *vector);

static inline void *vector_at(const struct vector *vector, size_t index)
{
    return index < vector->count ? vector->items[index] : NULL;
}
/* Stops at a NULL item. The body may push, and must not remove. */
#define VECTOR_FOR_EACH(type, item, vector)                                                        \
    for (size_t item##_index = 0, item##_go = 1; item##_go; item##_go = 0)                         \
        for (type * item; (item = vector_at(vector, item##_index)) != NULL; item##_index++)

/* A binary heap of embedded nodes. position is 0 for a node that is in no heap. */
struct heap_node {
    uint32_t position;
};

typedef bool heap_before(const struct heap_node *a, const struct heap_node *b);

struct heap {
    struct vector nodes; /* in no useful order */
};

/* Inserts node, or moves it after its key has changed. */
void heap_place(struct heap *heap, struct heap_node *node, heap_before *before);
/* Does nothing for a node that is in no heap. */
void heap_remove(struct heap *heap, struct heap_node *node, heap_before *before);
struct heap_node *heap_top(const struct heap *heap);
void heap_release(struct heap *heap);

/* From strings to non-NULL pointers. Keys are borrowed: keep each inside its value. */
struct map {
    struct map_slot *slots;
    const char **keys; /* NULL in a map of records */
    size_t count;
    size_t capacity;
};

/* A NULL key finds nothing. */
void *map_get(const struct map *map, const char *key);
/* Replaces both key and value where the key is present. */
void map_put(struct map *map, const char *key, void *value);
/* The same in less memory, where the key is the first member. A map takes only one of the two. */
void map_put_record(struct map *map, void *record);
/* Returns the value, or NULL. */
void *map_remove(struct map *map, const char *key);
/*
 * Start with *cursor, the next slot, at 0. Returns NULL at the end. If the map changes meanwhile,
 * values may be missed or repeated.
 */
void *map_next(const struct map *map, size_t *cursor);
void map_release(struct map *map);
#define MAP_FOR_EACH(type, item, map)                                                              \
    for (size_t item##_cursor = 0, item##_go = 1; item##_go; item##_go = 0)                        \
        for (type * item; (item = map_next(map, &item##_cursor)) != NULL;)
// NOLINTEND(bugprone-macro-parentheses)
#endif
