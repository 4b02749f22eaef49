/* YAML documents to trees: nesting, anchors and merge keys. */
#include <yaml.h>

#include "sluice/json/source.h"
#include "tree.h"
#include "yaml_scalar.h"

/* What a value counts for, beside its text, against the limit on what aliases expand to. */
#define VALUE_BYTES 16

struct reader {
    yaml_parser_t parser;
    yaml_event_t event;
    const char *text;
    size_t length;
    struct arena *arena;
    struct error *error;
    struct map anchors;
    size_t expanded_bytes;
    uint32_t first_line;
};

static uint32_t current_line(const struct reader *reader)
{
    return (uint32_t)reader->event.start_mark.line + reader->first_line;
}

static bool fail(struct reader *reader, uint32_t line, const char *cause)
{
    return error_set(reader->error, "line %u: %s", line, cause);
}

static size_t line_at(const struct reader *reader, size_t offset)
{
    size_t line = reader->first_line;
    for (size_t i = 0; i < offset; i++)
        line += reader->text[i] == '\n';
    return line;
}

static bool fail_on_syntax(struct reader *reader)
{
    const yaml_parser_t *parser = &reader->parser;
    /* A fault in the encoding comes with an offset only. */
    size_t line = parser->error == YAML_READER_ERROR
                      ? line_at(reader, parser->problem_offset)
                      : parser->problem_mark.line + reader->first_line;
    /* libyaml's messages mention neither tabs nor the spaces that come with text from the web. */
    if (parser->error == YAML_SCANNER_ERROR && parser->buffer.pointer[0] == '\t')
        return fail(reader, (uint32_t)line, "a tab is used to indent; use spaces");
    if (parser->error == YAML_SCANNER_ERROR && parser->buffer.pointer[0] == '`')
        return fail(reader, (uint32_t)line,
                    "a ` starts no value; remove Markdown's fences, or quote it");
    const char *space = memmem(reader->text, reader->length, "\u00a0", 2);
    size_t space_line = space == NULL ? SIZE_MAX : line_at(reader, (size_t)(space - reader->text));

    struct error *error = reader->error;
    fail(reader, (uint32_t)line, parser->problem == NULL ? "invalid YAML" : parser->problem);
    if (parser->context != NULL && parser->context_mark.line + reader->first_line != line) {
        error_set(error, "%s %s that starts on line %zu", error->message, parser->context,
                  parser->context_mark.line + reader->first_line);
    }
    if (space_line <= line)
        error_set(error, "%s (line %zu has a no-break space)", error->message, space_line);
    return false;
}

static bool advance(struct reader *reader)
{
    yaml_event_delete(&reader->event);
    return yaml_parser_parse(&reader->parser, &reader->event) || fail_on_syntax(reader);
}

static bool check_depth(struct reader *reader, size_t depth)
{
    return depth < JSON_MAX_DEPTH ||
           error_set(reader->error, "line %u: nested more than %d levels deep",
                     current_line(reader), JSON_MAX_DEPTH);
}

static bool charge_expansion(struct reader *reader, const struct json *value, size_t depth)
{
    bool container = json_is_container(value);
    reader->expanded_bytes += VALUE_BYTES + (container ? 0 : value->length);
    reader->expanded_bytes += value->key == NULL ? 0 : strlen(value->key);
    if (reader->expanded_bytes > JSON_MAX_BYTES) {
        return error_set(reader->error, "line %u: aliases expand to more than %zu MiB",
                         current_line(reader), JSON_MAX_BYTES >> 20);
    }
    if (container && !check_depth(reader, depth))
        return false;
    JSON_FOR_EACH (child, value) {
        if (!charge_expansion(reader, child, depth + 1))
            return false;
    }
    return true;
}

static struct json *read_alias(struct reader *reader, size_t depth)
{
    const char *name = (const char *)reader->event.data.alias.anchor;
    const struct json *anchored = map_get(&reader->anchors, name);
    if (anchored == NULL) {
        error_set(reader->error, "line %u: no anchor &%s is complete before its alias",
                  current_line(reader), name);
        return NULL;
    }
    return charge_expansion(reader, anchored, depth) ? json_copy(reader->arena, anchored) : NULL;
}

static struct json *read_scalar(struct reader *reader)
{
    const yaml_event_t *event = &reader->event;
    struct json *value =
        yaml_scalar_resolve(reader->arena, (const char *)event->data.scalar.value,
                            event->data.scalar.length, (const char *)event->data.scalar.tag,
                            event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE, reader->error);
    if (value == NULL)
        error_prefix(reader->error, "line %u: ", current_line(reader));
    return value;
}

static struct json *read_value(struct reader *reader, size_t depth);

static struct json *read_sequence(struct reader *reader, size_t depth)
{
    struct json *array = json_new(reader->arena, JSON_ARRAY);
    while (advance(reader)) {
        if (reader->event.type == YAML_SEQUENCE_END_EVENT)
            return array;
        struct json *element = read_value(reader, depth + 1);
        if (element == NULL)
            break;
        json_append(array, element);
    }
    return NULL;
}

struct mapping {
    struct json *object;
    struct map members;
    struct vector merges; /* the objects named by "<<", the strongest first */
};

static void add_member(struct mapping *mapping, const char *key, struct json *value)
{
    value->key = key;
    json_append(mapping->object, value);
    map_put(&mapping->members, key, value);
}

static bool note_merge(struct reader *reader, struct mapping *mapping, struct json *value)
{
    for (struct json *source = value->type == JSON_ARRAY ? value->first : value; source != NULL;
         source = source->next) {
        if (source->type != JSON_OBJECT)
            return fail(reader, source->line, "<< takes a mapping or a list of mappings");
        vector_push(&mapping->merges, source);
    }
    return true;
}

static bool read_member(struct reader *reader, struct mapping *mapping, size_t depth)
{
    bool plain = reader->event.type == YAML_SCALAR_EVENT &&
                 reader->event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
    const struct json *name = read_value(reader, depth + 1);
    if (name == NULL)
        return false;
    if (name->text == NULL)
        return fail(reader, name->line, "a key must be a string, a number or a boolean");
    struct json *value = advance(reader) ? read_value(reader, depth + 1) : NULL;
    if (value == NULL)
        return false;
    const char *key = json_copy_key(reader->arena, name->text, name->length);
    if (plain && strcmp(key, "<<") == 0)
        return note_merge(reader, mapping, value);
    const struct json *earlier = map_get(&mapping->members, key);
    if (earlier != NULL) {
        return error_set(reader->error, "line %u: duplicate key \"%s\", first given on line %u",
                         name->line, key, earlier->line);
    }
    value->line = name->line;
    add_member(mapping, key, value);
    return true;
}

/* The sources may be anchored, so each keeps its own members; what lies below those is shared. */
static void apply_merges(struct reader *reader, struct mapping *mapping)
{
    VECTOR_FOR_EACH (const struct json, source, &mapping->merges) {
        JSON_FOR_EACH (member, source) {
            if (map_get(&mapping->members, member->key) != NULL)
                continue;
            struct json *twin = ARENA_NEW(reader->arena, struct json, 1);
            *twin = *member;
            twin->next = NULL;
            add_member(mapping, member->key, twin);
        }
    }
}

static struct json *read_mapping(struct reader *reader, size_t depth)
{
    struct mapping mapping = {.object = json_new(reader->arena, JSON_OBJECT)};
    bool ok = advance(reader);
    while (ok && reader->event.type != YAML_MAPPING_END_EVENT)
        ok = read_member(reader, &mapping, depth) && advance(reader);
    apply_merges(reader, &mapping);
    map_release(&mapping.members);
    vector_release(&mapping.merges);
    return ok ? mapping.object : NULL;
}

/* Reads the value that starts at the current event, and stops at its last event. */
static struct json *read_value(struct reader *reader, size_t depth)
{
    const yaml_event_t *event = &reader->event;
    uint32_t line = current_line(reader);
    const char *anchor = NULL;
    struct json *value = NULL;
    if (event->type == YAML_ALIAS_EVENT) {
        value = read_alias(reader, depth);
    } else if (event->type == YAML_SCALAR_EVENT) {
        anchor = arena_text(reader->arena, (const char *)event->data.scalar.anchor);
        value = read_scalar(reader);
    } else if (!check_depth(reader, depth)) {
        return NULL;
    } else if (event->type == YAML_SEQUENCE_START_EVENT) {
        anchor = arena_text(reader->arena, (const char *)event->data.sequence_start.anchor);
        value = read_sequence(reader, depth);
    } else {
        anchor = arena_text(reader->arena, (const char *)event->data.mapping_start.anchor);
        value = read_mapping(reader, depth);
    }
    if (value == NULL)
        return NULL;
    value->line = line;
    if (anchor != NULL)
        map_put(&reader->anchors, anchor, value);
    return value;
}

static bool read_documents(struct reader *reader, struct json *documents)
{
    while (advance(reader)) {
        if (reader->event.type == YAML_STREAM_END_EVENT)
            return true;
        if (reader->event.type != YAML_DOCUMENT_START_EVENT)
            continue;
        map_release(&reader->anchors);
        struct json *document = advance(reader) ? read_value(reader, 0) : NULL;
        if (document == NULL)
            break;
        if (document->type != JSON_NULL)
            json_append(documents, document);
    }
    return false;
}

struct json *yaml_parse_part(struct arena *arena, struct yaml_part *part, struct error *error)
{
    struct reader reader = {.text = part->length == 0 ? "" : part->text,
                            .length = part->length,
                            .arena = arena,
                            .error = error,
                            .expanded_bytes = part->expanded_bytes,
                            .first_line = part->first_line};
    if (!yaml_parser_initialize(&reader.parser))
        abort();
    yaml_parser_set_input_string(&reader.parser, (const unsigned char *)reader.text, reader.length);
    struct json *documents = json_new(arena, JSON_ARRAY);
    bool ok = read_documents(&reader, documents);
    part->expanded_bytes = reader.expanded_bytes;
    yaml_event_delete(&reader.event);
    yaml_parser_delete(&reader.parser);
    map_release(&reader.anchors);
    return ok ? documents : NULL;
}

struct json *yaml_parse(struct arena *arena, const char *text, size_t length, struct error *error)
{
    if (length > JSON_MAX_BYTES) {
        error_set(error, "line 1: the YAML is larger than %zu MiB", JSON_MAX_BYTES >> 20);
        return NULL;
    }
    struct yaml_part whole = {.text = text, .length = length, .first_line = 1};
    return yaml_parse_part(arena, &whole, error);
}
