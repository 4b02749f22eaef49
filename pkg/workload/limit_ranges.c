/* The LimitRanges of each namespace. */
#include "life.h"

struct namespace_limits {
    char *namespace;
    struct vector ranges; /* by name, so that the same default wins every time */
};

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const struct object *)a)->name, ((const struct object *)b)->name);
}

static void free_limits(struct namespace_limits *limits)
{
    vector_release(&limits->ranges);
    free(limits->namespace);
    free(limits);
}

void limit_ranges_changed(struct map *index, const struct object *old, const struct object *new)
{
    const char *namespace = (new != NULL ? new : old)->namespace;
    struct namespace_limits *limits = map_get(index, namespace);
    if (limits == NULL) {
        limits = ALLOC(struct namespace_limits);
        limits->namespace = text_copy(namespace);
        map_put(index, limits->namespace, limits);
    }
    vector_remove(&limits->ranges, old);
    if (new != NULL)
        vector_push(&limits->ranges, (void *)new);
    vector_sort(&limits->ranges, compare_names);
    if (limits->ranges.count == 0)
        free_limits(map_remove(index, namespace));
}

void limit_ranges_collect(const struct map *index, const char *namespace, struct vector *rules)
{
    const struct namespace_limits *limits = map_get(index, namespace);
    if (limits == NULL)
        return;
    VECTOR_FOR_EACH (struct limit_range_object, range, &limits->ranges) {
        for (size_t i = 0; i < range->rule_count; i++)
            vector_push(rules, &range->rules[i]);
    }
}

void limit_ranges_release(struct map *index)
{
    MAP_FOR_EACH (struct namespace_limits, limits, index)
        free_limits(limits);
    map_release(index);
}
