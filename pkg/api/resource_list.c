/* Quantities by resource name. */
#include "sluice/api/quantity.h"

/* Where name is, or where it belongs. */
static size_t position_of(const struct resource_list *list, const char *name)
{
    size_t low = 0;
    for (size_t high = list->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (strcmp(list->items[middle].name, name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const struct resource_amount *resource_list_find(const struct resource_list *list, const char *name)
{
    size_t at = position_of(list, name);
    return at < list->count && strcmp(list->items[at].name, name) == 0 ? &list->items[at] : NULL;
}

quantity *resource_list_slot(struct arena *arena, struct resource_list *list, const char *name)
{
    size_t at = position_of(list, name);
    if (at < list->count && strcmp(list->items[at].name, name) == 0)
        return &list->items[at].amount;
    /* The capacity is the count rounded up to a power of two, so it need not be stored. */
    if ((list->count & (list->count - 1)) == 0) {
        struct resource_amount *items =
            ARENA_NEW(arena, struct resource_amount, MAX_OF(2 * list->count, 1));
        if (list->count > 0)
            memcpy(items, list->items, list->count * sizeof(*items));
        list->items = items;
    }
    memmove(&list->items[at + 1], &list->items[at], (list->count - at) * sizeof(*list->items));
    list->items[at] = (struct resource_amount){.name = name};
    list->count++;
    return &list->items[at].amount;
}

bool resource_list_decode(struct arena *arena, const struct json *json, struct resource_list *list,
                          struct error *error)
{
    *list = (struct resource_list){0};
    if (json == NULL)
        return true;
    if (!json_is(json, JSON_OBJECT))
        return error_set(error, "must map resource names to quantities");
    if (json_count(json) > RESOURCE_LIST_MAX)
        return error_set(error, "names more than %d resources", RESOURCE_LIST_MAX);
    JSON_FOR_EACH (member, json) {
        quantity amount = 0;
        if (member->type != JSON_NULL && !quantity_decode(member, &amount, error))
            return error_prefix(error, "%s: ", member->key);
        *resource_list_slot(arena, list, arena_text(arena, member->key)) = amount;
    }
    return true;
}

bool resource_list_equal(const struct resource_list *a, const struct resource_list *b)
{
    if (a->count != b->count)
        return false;
    for (size_t i = 0; i < a->count; i++) {
        if (a->items[i].amount != b->items[i].amount ||
            strcmp(a->items[i].name, b->items[i].name) != 0)
            return false;
    }
    return true;
}
