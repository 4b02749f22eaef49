/* Short ways to read and edit Kubernetes objects as JSON trees. */
#include "tree.h"

#include <stdio.h>

#include "sluice/kube/system.h"

const char *tree_text(const struct json *object, const char *path)
{
    return json_text(json_at(object, path));
}

struct json *tree_open(struct json *object, const char *path)
{
    for (const char *dot; (dot = strchr(path, '.')) != NULL; path = dot + 1)
        object = json_open_object(object, arena_bytes(object->arena, path, (size_t)(dot - path)));
    return json_open_object(object, path);
}

const struct json *tree_find(const struct json *array, const char *key, const char *value)
{
    JSON_FOR_EACH (item, array)
        if (text_equal(tree_text(item, key), value))
            return item;
    return NULL;
}

bool tree_has_text(const struct json *array, const char *text)
{
    JSON_FOR_EACH (item, array)
        if (text_equal(json_text(item), text))
            return true;
    return false;
}

const struct json *tree_condition(const struct json *object, const char *type)
{
    return tree_find(json_at(object, "status.conditions"), "type", type);
}

bool tree_is_true(const struct json *object, const char *condition_type)
{
    return text_equal(tree_text(tree_condition(object, condition_type), "status"), "True");
}

void tree_set(struct json *object, const char *key, const struct json *value)
{
    if (value == NULL)
        json_remove(object, key);
    else
        json_put(object, key, value);
}

struct json *tree_share(struct arena *arena, const struct json *object)
{
    struct json *copy = json_new(arena, JSON_OBJECT);
    JSON_FOR_EACH (member, object) {
        if (member->type != JSON_OBJECT) {
            json_put(copy, member->key, member);
            continue;
        }
        struct json *shared = json_open_object(copy, member->key);
        shared->first = member->first;
        shared->last = member->last;
        shared->length = member->length;
    }
    return copy;
}

struct json *tree_yaml(struct arena *arena, const char *format, ...)
{
    struct buffer text = {0};
    struct error error = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&text, format, arguments);
    va_end(arguments);
    struct json *documents = yaml_parse(arena, buffer_text(&text), text.length, &error);
    if (json_count(documents) != 1) {
        (void)fprintf(stderr, "not one YAML document: %s\n%s\n", error.message, buffer_text(&text));
        abort();
    }
    buffer_release(&text);
    return documents->first;
}

void tree_default(struct json *object, const char *yaml)
{
    struct arena arena = {0};
    JSON_FOR_EACH (member, tree_yaml(&arena, "%s", yaml))
        if (json_get(object, member->key) == NULL)
            json_put(object, member->key, member);
    arena_release(&arena);
}

char *tree_show(struct arena *arena, const struct json *value)
{
    struct buffer out = {0};
    json_write(&out, value);
    char *text = arena_text(arena, buffer_text(&out));
    buffer_release(&out);
    return text;
}

static bool has_word(const char *words, const char *word)
{
    while (*words != '\0') {
        size_t length = strcspn(words, " ");
        if (length == strlen(word) && strncmp(words, word, length) == 0)
            return true;
        words += length + (words[length] == ' ');
    }
    return false;
}

bool tree_check_keys(const struct json *object, const char *known, struct error *error)
{
    if (!json_is(object, JSON_OBJECT))
        return error_set(error, "wanted a mapping with keys among: %s", known);
    JSON_FOR_EACH (member, object)
        if (!has_word(known, member->key))
            return error_set(error, "unknown key \"%s\"; known here: %s", member->key, known);
    return true;
}

struct json *tree_read_yaml(struct arena *arena, const char *path, struct error *error)
{
    struct buffer text = {0};
    struct json *documents = NULL;
    if (system_read_file(path, &text, error)) {
        documents = yaml_parse(arena, buffer_text(&text), text.length, error);
        if (documents == NULL)
            error_prefix(error, "%s: ", path);
    }
    buffer_release(&text);
    return documents;
}
