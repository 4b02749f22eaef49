/* Looking into a tree. */
#include "tree.h"

/* What follows key in name, or NULL if name does not start with it. name ends at stop too. */
static const char *after_key(const char *name, char stop, const char *key)
{
    for (; *key != '\0'; key++, name++) {
        if (*name != *key || *name == stop)
            return NULL;
    }
    return name;
}

/* Moves *name on to where it ends, if there is such a member. */
static inline const struct json *member(const struct json *object, const char **name, char stop)
{
    if (!json_is(object, JSON_OBJECT))
        return NULL;
    JSON_FOR_EACH (child, object) {
        const char *rest = after_key(*name, stop, child->key);
        if (rest != NULL && (*rest == stop || *rest == '\0')) {
            *name = rest;
            return json_is_null(child) ? NULL : child;
        }
    }
    return NULL;
}

const struct json *json_get(const struct json *object, const char *key)
{
    return key == NULL ? NULL : member(object, &key, '\0');
}

const struct json *json_at(const struct json *object, const char *path)
{
    do
        object = member(object, &path, '.');
    while (object != NULL && *path++ == '.');
    return object;
}

bool json_is(const struct json *value, enum json_type type)
{
    return value != NULL && value->type == type;
}

const char *json_text(const struct json *string)
{
    return json_is(string, JSON_STRING) ? string->text : NULL;
}

bool json_bool(const struct json *value, bool fallback)
{
    return json_is(value, JSON_BOOL) ? value->text[0] == 't' : fallback;
}

size_t json_count(const struct json *value)
{
    return value != NULL && json_is_container(value) ? value->length : 0;
}

#define LONGEST_SCAN 32

struct json_index json_index_of(const struct json *object)
{
    struct json_index index = {.object = object};
    if (json_is(object, JSON_OBJECT) && object->length > LONGEST_SCAN) {
        for (struct json *child = object->first; child != NULL; child = child->next) {
            if (map_get(&index.members, child->key) == NULL)
                map_put(&index.members, child->key, child);
        }
    }
    return index;
}

const struct json *json_index_get(const struct json_index *index, const char *key)
{
    if (index->members.count == 0)
        return json_get(index->object, key);
    const struct json *child = map_get(&index->members, key);
    return json_is_null(child) ? NULL : child;
}

static bool members_equal(const struct json *a, const struct json *b)
{
    size_t unmatched = 0;
    JSON_FOR_EACH (child, b)
        unmatched += !json_is_null(child);
    struct json_index index = json_index_of(b);
    bool equal = true;
    for (const struct json *child = a->first; equal && child != NULL; child = child->next) {
        equal = json_equal(child, json_index_get(&index, child->key));
        unmatched -= !json_is_null(child);
    }
    map_release(&index.members);
    return equal && unmatched == 0;
}

static bool elements_equal(const struct json *a, const struct json *b)
{
    for (a = a->first, b = b->first; a != NULL && b != NULL; a = a->next, b = b->next) {
        if (!json_equal(a, b))
            return false;
    }
    return a == NULL && b == NULL;
}

bool json_equal(const struct json *a, const struct json *b)
{
    if (json_is_null(a) || json_is_null(b))
        return json_is_null(a) && json_is_null(b);
    if (a->type != b->type)
        return false;
    if (a->type == JSON_OBJECT)
        return members_equal(a, b);
    if (a->type == JSON_ARRAY)
        return elements_equal(a, b);
    if (a->length == b->length && memcmp(a->text, b->text, a->length) == 0)
        return true;
    struct json_number_text first, second;
    return a->type == JSON_NUMBER &&
           strcmp(json_number_canonical(a, &first), json_number_canonical(b, &second)) == 0;
}
