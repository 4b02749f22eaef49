/* Making and changing trees. */
#include "tree.h"

struct json *json_new(struct arena *arena, enum json_type type)
{
    static const char *const zero_values[JSON_OBJECT + 1] = {
        [JSON_BOOL] = "false", [JSON_NUMBER] = "0", [JSON_STRING] = ""};
    struct json *value = ARENA_NEW(arena, struct json, 1);
    value->arena = arena;
    value->type = type;
    value->text = zero_values[type];
    value->length = value->text == NULL ? 0 : (uint32_t)strlen(value->text);
    return value;
}

struct json *json_new_scalar(struct arena *arena, enum json_type type, const char *text,
                             size_t length)
{
    assert(length <= UINT32_MAX);
    struct json *value = ARENA_NEW(arena, struct json, 1);
    value->arena = arena;
    value->type = type;
    value->text = arena_bytes(arena, text, length);
    value->length = (uint32_t)length;
    return value;
}

struct json *json_new_bool(struct arena *arena, bool value)
{
    const char *text = value ? "true" : "false";
    return json_new_scalar(arena, JSON_BOOL, text, strlen(text));
}

const char *json_copy_key(struct arena *arena, const char *bytes, size_t length)
{
    if (memchr(bytes, '\0', length) == NULL)
        return arena_bytes(arena, bytes, length);
    struct buffer key = {0};
    for (size_t i = 0; i < length; i++) {
        if (bytes[i] == '\0')
            buffer_add(&key, TEXT_REPLACEMENT);
        else
            buffer_append(&key, bytes + i, 1);
    }
    const char *copy = arena_bytes(arena, key.data, key.length);
    buffer_release(&key);
    return copy;
}

struct json *json_copy(struct arena *arena, const struct json *value)
{
    if (value == NULL)
        return NULL;
    struct json *copy = value->text == NULL
                            ? json_new(arena, value->type)
                            : json_new_scalar(arena, value->type, value->text, value->length);
    copy->line = value->line;
    copy->truncated = value->truncated;
    JSON_FOR_EACH (child, value) {
        struct json *child_copy = json_copy(arena, child);
        child_copy->key = arena_text(arena, child->key);
        json_append(copy, child_copy);
    }
    return copy;
}

/* The link that points to the member of that key, or the NULL one at the end. */
static struct json **link_to(struct json *object, const char *key)
{
    struct json **link = &object->first;
    while (*link != NULL && strcmp((*link)->key, key) != 0)
        link = &(*link)->next;
    return link;
}

static struct json *attach(struct json *parent, const char *key, struct json *child)
{
    assert(parent->type == (key == NULL ? JSON_ARRAY : JSON_OBJECT));
    struct json **link = key == NULL ? NULL : link_to(parent, key);
    if (link == NULL || *link == NULL) {
        child->key = arena_text(parent->arena, key);
        json_append(parent, child);
        return child;
    }
    child->key = (*link)->key;
    child->next = (*link)->next;
    *link = child;
    if (child->next == NULL)
        parent->last = child;
    return child;
}

struct json *json_put(struct json *parent, const char *key, const struct json *value)
{
    struct arena *arena = parent->arena;
    return attach(parent, key,
                  value == NULL ? json_new(arena, JSON_NULL) : json_copy(arena, value));
}

void json_put_text(struct json *parent, const char *key, const char *text)
{
    if (text == NULL)
        json_put(parent, key, NULL);
    else
        attach(parent, key, json_new_scalar(parent->arena, JSON_STRING, text, strlen(text)));
}

void json_put_int(struct json *parent, const char *key, int64_t value)
{
    struct int_text number = text_of_int(value);
    attach(parent, key,
           json_new_scalar(parent->arena, JSON_NUMBER, number.text, strlen(number.text)));
}

void json_put_bool(struct json *parent, const char *key, bool value)
{
    attach(parent, key, json_new_bool(parent->arena, value));
}

static struct json *open_container(struct json *parent, const char *key, enum json_type type)
{
    struct json *present = key == NULL ? NULL : *link_to(parent, key);
    return json_is(present, type) ? present : attach(parent, key, json_new(parent->arena, type));
}

struct json *json_open_object(struct json *parent, const char *key)
{
    return open_container(parent, key, JSON_OBJECT);
}

struct json *json_open_array(struct json *parent, const char *key)
{
    return open_container(parent, key, JSON_ARRAY);
}

void json_remove(struct json *object, const char *key)
{
    if (!json_is(object, JSON_OBJECT))
        return;
    struct json **link = link_to(object, key);
    if (*link == NULL)
        return;
    *link = (*link)->next;
    object->length--;
    if (*link == NULL)
        object->last = link == &object->first ? NULL : CONTAINER_OF(link, struct json, next);
}
