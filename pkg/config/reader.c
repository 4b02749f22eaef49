/* The walk over mappings and lists, and the messages that name a place in them. */
#include "reader.h"

PRINTF_LIKE(3, 0)
static char *describe(const struct reader *reader, const struct json *value, const char *format,
                      va_list arguments)
{
    struct buffer text = {0};
    if (reader->file != NULL)
        buffer_format(&text, "%s: line %u: ", reader->file, value->line);
    else
        buffer_add(&text, "--feature-gates: ");
    if (reader->path.length > 0)
        buffer_format(&text, "%s: ", reader->path.data);
    buffer_vformat(&text, format, arguments);
    return buffer_take(&text);
}

bool reader_fail(struct reader *reader, const struct json *value, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *message = describe(reader, value, format, arguments);
    va_end(arguments);
    error_set(reader->error, "%s", message);
    free(message);
    return false;
}

void reader_warn(struct reader *reader, const struct json *value, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *message = describe(reader, value, format, arguments);
    va_end(arguments);
    log_warning(reader->logger, "%s", message);
    free(message);
}

bool reader_expect(struct reader *reader, const struct json *value, enum json_type type)
{
    static const char *const names[] = {
        [JSON_NULL] = "null",       [JSON_BOOL] = "true or false", [JSON_NUMBER] = "a number",
        [JSON_STRING] = "a string", [JSON_ARRAY] = "a list",       [JSON_OBJECT] = "a mapping",
    };
    if (value->type == JSON_STRING && strlen(value->text) != value->length)
        return reader_fail(reader, value, "contains a NUL character");
    if (value->type == type)
        return true;
    if (value->type == JSON_STRING) {
        return reader_fail(reader, value, "expected %s, found the string \"%s\"", names[type],
                           value->text);
    }
    bool scalar = value->text != NULL;
    return reader_fail(reader, value, "expected %s, found %s%s", names[type],
                       scalar ? value->text : names[value->type],
                       scalar && type == JSON_STRING ? "; put it in quotes" : "");
}

bool reader_fail_unknown(struct reader *reader, const struct json *value, const char *noun,
                         const struct spelling *spelling)
{
    if (spelling->best == NULL)
        return reader_fail(reader, value, "unknown %s", noun);
    return reader_fail(reader, value, "unknown %s; did you mean %s?", noun, spelling->best);
}

static void add_key(struct buffer *path, const char *key)
{
    buffer_format(path, "%s%s", path->length == 0 ? "" : ".", key);
}

bool reader_each(struct reader *reader, const struct field *field, const struct json *parent,
                 field_read *read, void *target)
{
    size_t length = reader->path.length, index = 0;
    JSON_FOR_EACH (child, parent) {
        if (child->key != NULL)
            add_key(&reader->path, child->key);
        else
            buffer_format(&reader->path, "[%zu]", index++);
        if (!read(reader, field, child, target))
            return false;
        buffer_truncate(&reader->path, length);
    }
    return true;
}

/* The whole path of a field of that name, or NULL: a wrong indent puts a field elsewhere. */
static const char *find_path(struct arena *arena, const struct field *members, const char *name)
{
    for (const struct field *field = members; field->name != NULL; field++) {
        if (text_equal(field->name, name))
            return name;
        const char *below = field->members == NULL ? NULL : find_path(arena, field->members, name);
        if (below != NULL)
            return arena_format(arena, "%s.%s", field->name, below);
    }
    return NULL;
}

static bool fail_unknown_field(struct reader *reader, const struct field *members,
                               const struct json *value)
{
    struct spelling spelling = {.word = value->key};
    for (const struct field *field = members; field->name != NULL; field++)
        spelling_offer(&spelling, field->name);
    if (spelling.best != NULL)
        return reader_fail_unknown(reader, value, "field", &spelling);
    const char *path = find_path(&reader->config->arena, reader->root->members, value->key);
    if (path != NULL) {
        return reader_fail(reader, value, "unknown field here; did you mean %s%s?",
                           strchr(path, '.') == NULL ? "the top-level " : "", path);
    }
    struct buffer names = {0};
    for (const struct field *field = members; field->name != NULL; field++)
        buffer_format(&names, "%s%s", field == members ? "" : ", ", field->name);
    reader_fail(reader, value, "unknown field; the fields here are %s", buffer_text(&names));
    buffer_release(&names);
    return false;
}

static bool read_member(struct reader *reader, const struct field *mapping,
                        const struct json *value, void *target)
{
    for (const struct field *field = mapping->members; field->name != NULL; field++) {
        if (text_equal(field->name, value->key)) {
            return value->type == JSON_NULL ||
                   field->read(reader, field, value, (char *)target + field->offset);
        }
    }
    return fail_unknown_field(reader, mapping->members, value);
}

bool config_read_mapping(struct reader *reader, const struct field *field, const struct json *value,
                         void *target)
{
    if (!reader_expect(reader, value, JSON_OBJECT) ||
        !reader_each(reader, field, value, read_member, target))
        return false;
    for (const struct field *member = field->members; member->name != NULL; member++) {
        const struct json *given = json_get(value, member->name);
        if (member->required && (given == NULL || given->length == 0)) {
            add_key(&reader->path, member->name);
            return reader_fail(reader, given == NULL ? value : given, "must be given");
        }
    }
    return true;
}
