/* What the files of this module share about trees. */
#ifndef SLUICE_JSON_TREE_H
#define SLUICE_JSON_TREE_H
#include "sluice/json.h"

/* Adds child last, without looking for another of its key. */
static inline void json_append(struct json *parent, struct json *child)
{
    *(parent->last == NULL ? &parent->first : &parent->last->next) = child;
    parent->last = child;
    parent->length++;
}

static inline bool json_is_null(const struct json *value)
{
    return value == NULL || value->type == JSON_NULL;
}

static inline bool json_is_container(const struct json *value)
{
    return value->type == JSON_ARRAY || value->type == JSON_OBJECT;
}

/* Copies text. */
struct json *json_new_scalar(struct arena *arena, enum json_type type, const char *text,
                             size_t length);
struct json *json_new_bool(struct arena *arena, bool value);
/* Copies a key. A NUL in it becomes U+FFFD, or the key would pass for a shorter one. */
const char *json_copy_key(struct arena *arena, const char *bytes, size_t length);

/* Finds an object's members in constant time. A zeroed map means that scanning is as quick. */
struct json_index {
    const struct json *object;
    struct map members;
};

/* object may be NULL. Release the map afterwards. */
struct json_index json_index_of(const struct json *object);
/* As json_get. */
const struct json *json_index_get(const struct json_index *index, const char *key);

struct json_number_text {
    char text[32];
};

/* The shortest text that reads back as value, which is finite. */
struct json_number_text json_number_format(double value);
/* The one spelling of a number's value: its own text, or that of storage. */
const char *json_number_canonical(const struct json *number, struct json_number_text *storage);
#endif
