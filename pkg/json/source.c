/* JSON files to trees that know their lines. */
#include "sluice/json/source.h"

#include <yajl/yajl_parse.h>

#include "tree.h"

struct source {
    yajl_handle parser;
    struct error *error;
    const char *text;
    size_t counted; /* the bytes whose lines have been counted */
    uint32_t line, key_line;
    const char *key;
    struct json *open[JSON_MAX_DEPTH + 1]; /* the first holds the documents */
    struct map members[JSON_MAX_DEPTH + 1];
    size_t depth;
};

static uint32_t current_line(struct source *source)
{
    for (size_t end = yajl_get_bytes_consumed(source->parser); source->counted + 1 < end;)
        source->line += source->text[source->counted++] == '\n';
    return source->line;
}

static int place(struct source *source, struct json *value)
{
    struct json *parent = source->open[source->depth];
    value->line = parent->type == JSON_OBJECT ? source->key_line : current_line(source);
    if (parent->type == JSON_OBJECT) {
        value->key = source->key;
        map_put(&source->members[source->depth], value->key, value);
    }
    json_append(parent, value);
    return 1;
}

static int on_null(void *context)
{
    struct source *source = context;
    return place(source, json_new(source->open[0]->arena, JSON_NULL));
}

static int on_bool(void *context, int value)
{
    struct source *source = context;
    return place(source, json_new_bool(source->open[0]->arena, value));
}

static int on_number(void *context, const char *text, size_t length)
{
    struct source *source = context;
    return place(source, json_new_scalar(source->open[0]->arena, JSON_NUMBER, text, length));
}

static int on_string(void *context, const unsigned char *text, size_t length)
{
    struct source *source = context;
    return place(source,
                 json_new_scalar(source->open[0]->arena, JSON_STRING, (const char *)text, length));
}

static int on_key(void *context, const unsigned char *text, size_t length)
{
    struct source *source = context;
    source->key = json_copy_key(source->open[0]->arena, (const char *)text, length);
    source->key_line = current_line(source);
    const struct json *earlier = map_get(&source->members[source->depth], source->key);
    return earlier == NULL ||
           error_set(source->error, "duplicate key \"%s\", first given on line %u", source->key,
                     earlier->line);
}

static int open_container(struct source *source, enum json_type type)
{
    if (source->depth == JSON_MAX_DEPTH)
        return error_set(source->error, "nested more than %d levels deep", JSON_MAX_DEPTH);
    struct json *container = json_new(source->open[0]->arena, type);
    place(source, container);
    source->open[++source->depth] = container;
    return 1;
}

static int on_object(void *source)
{
    return open_container(source, JSON_OBJECT);
}

static int on_array(void *source)
{
    return open_container(source, JSON_ARRAY);
}

static int on_end(void *context)
{
    struct source *source = context;
    map_release(&source->members[source->depth--]);
    return 1;
}

struct json *json_parse_source(struct arena *arena, const char *text, size_t length,
                               struct error *error)
{
    static const yajl_callbacks callbacks = {on_null,   on_bool,   NULL,      NULL,
                                             on_number, on_string, on_object, on_key,
                                             on_end,    on_array,  on_end};
    struct source source = {.error = error, .text = text, .line = 1};
    source.open[0] = json_new(arena, JSON_ARRAY);
    source.parser = yajl_alloc(&callbacks, NULL, &source);
    yajl_config(source.parser, yajl_allow_multiple_values, 1);
    yajl_status status = yajl_parse(source.parser, (const unsigned char *)text, length);
    bool ok = status == yajl_status_ok && source.depth == 0;
    if (status == yajl_status_error) {
        unsigned char *message = yajl_get_error(source.parser, 0, NULL, 0);
        const char *cause = strchr((const char *)message, ':') + 2;
        error_set(error, "invalid JSON: %.*s", (int)strcspn(cause, ".\n"), cause);
        yajl_free_error(source.parser, message);
    } else if (status == yajl_status_ok && !ok) {
        error_set(error, "invalid JSON: the text ends inside the value that starts on line %u",
                  source.open[source.depth]->line);
    }
    if (!ok)
        error_prefix(error, "line %u: ", current_line(&source));
    while (source.depth > 0)
        on_end(&source);
    yajl_free(source.parser);
    return ok ? source.open[0] : NULL;
}
