/* Growing arrays of pointers. */
#include "sluice/base.h"

void vector_push(struct vector *vector, void *item)
{
    if (vector->count == vector->capacity) {
        vector->capacity = MAX_OF(2 * vector->capacity, 4);
        vector->items = alloc_resize(vector->items, vector->capacity, sizeof(void *));
    }
    vector->items[vector->count++] = item;
}

static size_t index_of(const struct vector *vector, const void *item)
{
    size_t index = 0;
    while (index < vector->count && vector->items[index] != item)
        index++;
    return index;
}

void vector_insert(struct vector *vector, size_t index, void *item)
{
    vector_push(vector, item);
    memmove(vector->items + index + 1, vector->items + index,
            (vector->count - 1 - index) * sizeof(void *));
    vector->items[index] = item;
}

void vector_remove_at(struct vector *vector, size_t index)
{
    vector->count--;
    memmove(vector->items + index, vector->items + index + 1,
            (vector->count - index) * sizeof(void *));
}

bool vector_remove(struct vector *vector, const void *item)
{
    size_t index = index_of(vector, item);
    if (index == vector->count)
        return false;
    vector_remove_at(vector, index);
    return true;
}

bool vector_contains(const struct vector *vector, const void *item)
{
    return index_of(vector, item) < vector->count;
}

/* Not qsort, whose order of equal items differs between C libraries. */
static void merge_sort(void **items, size_t count, void **spare,
                       int (*compare)(const void *a, const void *b))
{
    if (count < 2)
        return;
    size_t half = count / 2;
    merge_sort(items, half, spare, compare);
    merge_sort(items + half, count - half, spare, compare);
    memcpy(spare, items, half * sizeof(void *));
    for (size_t left = 0, right = half, out = 0; left < half; out++) {
        bool right_first = right < count && compare(spare[left], items[right]) > 0;
        items[out] = right_first ? items[right++] : spare[left++];
    }
}

void vector_sort(struct vector *vector, int (*compare)(const void *a, const void *b))
{
    if (vector->count < 2)
        return;
    void **spare = alloc_resize(NULL, vector->count / 2, sizeof(void *));
    merge_sort(vector->items, vector->count, spare, compare);
    free(spare);
}

void vector_release(struct vector *vector)
{
    free(vector->items);
    *vector = (struct vector){0};
}
