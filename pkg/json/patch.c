/* JSON merge patches (RFC 7386). */
#include "tree.h"

void json_merge(struct json *target, const struct json *patch)
{
    JSON_FOR_EACH (change, patch) {
        if (change->type == JSON_NULL)
            json_remove(target, change->key);
        else if (change->type == JSON_OBJECT)
            json_merge(json_open_object(target, change->key), change);
        else
            json_put(target, change->key, change);
    }
}

static void add_change(struct arena *arena, struct json **patch, const char *key,
                       struct json *change)
{
    if (*patch == NULL)
        *patch = json_new(arena, JSON_OBJECT);
    change->key = arena_text(arena, key);
    json_append(*patch, change);
}

struct json *json_diff(struct arena *arena, const struct json *from, const struct json *to)
{
    struct json *patch = NULL;
    struct json_index old_members = json_index_of(from);
    struct json_index new_members = json_index_of(to);
    JSON_FOR_EACH (old, old_members.object) {
        if (!json_is_null(old) && json_index_get(&new_members, old->key) == NULL)
            add_change(arena, &patch, old->key, json_new(arena, JSON_NULL));
    }
    JSON_FOR_EACH (wanted, new_members.object) {
        const struct json *old = json_index_get(&old_members, wanted->key);
        struct json *change = NULL;
        if (json_is(old, JSON_OBJECT) && wanted->type == JSON_OBJECT)
            change = json_diff(arena, old, wanted);
        else if (!json_is_null(wanted) && !json_equal(old, wanted))
            change = json_copy(arena, wanted);
        if (change != NULL)
            add_change(arena, &patch, wanted->key, change);
    }
    map_release(&old_members.members);
    map_release(&new_members.members);
    return patch;
}
