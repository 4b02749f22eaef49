/* A tree as compact JSON text. */
#include "tree.h"

static void write_value(struct buffer *out, const struct json *value, bool canonical);

static void write_child(struct buffer *out, const struct json *child, bool first, bool canonical)
{
    if (!first)
        buffer_append(out, ",", 1);
    if (child->key != NULL) {
        buffer_add_json_string(out, child->key, strlen(child->key));
        buffer_append(out, ":", 1);
    }
    write_value(out, child, canonical);
}

static int compare_keys(const void *a, const void *b)
{
    return strcmp(((const struct json *)a)->key, ((const struct json *)b)->key);
}

static void write_sorted_members(struct buffer *out, const struct json *object)
{
    struct vector members = {0};
    for (struct json *child = object->first; child != NULL; child = child->next) {
        if (!json_is_null(child))
            vector_push(&members, child);
    }
    vector_sort(&members, compare_keys);
    for (size_t i = 0; i < members.count; i++)
        write_child(out, members.items[i], i == 0, true);
    vector_release(&members);
}

static void write_container(struct buffer *out, const struct json *value, bool canonical)
{
    bool object = value->type == JSON_OBJECT;
    buffer_append(out, object ? "{" : "[", 1);
    if (object && canonical) {
        write_sorted_members(out, value);
    } else {
        JSON_FOR_EACH (child, value)
            write_child(out, child, child == value->first, canonical);
    }
    buffer_append(out, object ? "}" : "]", 1);
}

static void write_value(struct buffer *out, const struct json *value, bool canonical)
{
    struct json_number_text number;
    if (json_is_null(value))
        buffer_add(out, "null");
    else if (json_is_container(value))
        write_container(out, value, canonical);
    else if (value->type == JSON_STRING)
        buffer_add_json_string(out, value->text, value->length);
    else if (value->type == JSON_NUMBER && canonical)
        buffer_add(out, json_number_canonical(value, &number));
    else
        buffer_append(out, value->text, value->length);
}

void json_write(struct buffer *out, const struct json *value)
{
    write_value(out, value, false);
}

void json_write_sorted(struct buffer *out, const struct json *value)
{
    write_value(out, value, true);
}
