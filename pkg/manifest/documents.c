/* Tells a file's format, and takes the objects out of its documents and Lists. */
#include <strings.h>

#include "encoding.h"
#include "sluice/json/source.h"
#include "sluice/manifest.h"

static void fail(struct manifests *manifests, const char *file, uint32_t line, const char *cause)
{
    manifests->incomplete = true;
    findings_add(&manifests->findings, SEVERITY_ERROR, (struct origin){file, line}, NULL, "%s",
                 cause);
}

/* From a message that starts with "line N: ". */
static void fail_to_parse(struct manifests *manifests, const char *file, const struct error *error)
{
    char *cause;
    unsigned long line = strtoul(error->message + strlen("line "), &cause, 10);
    fail(manifests, file, (uint32_t)line, cause + strlen(": "));
}

static bool has_header_field(struct manifests *manifests, const char *file,
                             const struct json *document, const char *field)
{
    const struct json *value = json_get(document, field);
    if (!text_is_empty(json_text(value)))
        return true;
    struct spelling spelling = {.word = field};
    JSON_FOR_EACH (member, document) {
        if (!text_equal(member->key, field) && spelling_offer(&spelling, member->key))
            value = member;
    }
    struct error cause;
    if (spelling.best != NULL)
        error_set(&cause, "%s: unknown field; did you mean %s?", spelling.best, field);
    else
        error_set(&cause, "%s: %s", field, value == NULL ? "Required value" : "must be a name");
    fail(manifests, file, (value != NULL ? value : document)->line, cause.message);
    return false;
}

static void take(struct manifests *manifests, const char *file, struct json *document);

/* The items of a list that came straight from the API server do not say what they are. */
static void take_items(struct manifests *manifests, const char *file, const struct json *list)
{
    const char *kind = json_text(json_get(list, "kind"));
    size_t length = MAX_OF(strlen(kind), strlen("List")) - strlen("List");
    bool is_typed = length > 0 && text_equal(kind + length, "List");
    const struct json *items = json_get(list, "items");
    for (struct json *item = items == NULL ? NULL : items->first; item != NULL; item = item->next) {
        if (is_typed && item->type == JSON_OBJECT && json_get(item, "kind") == NULL) {
            json_put_text(item, "kind", arena_bytes(item->arena, kind, length));
            json_put(item, "apiVersion", json_get(list, "apiVersion"));
        }
        take(manifests, file, item);
    }
}

/* kubectl goes by the items, whatever the kind is called. */
static bool is_list(const struct json *document)
{
    return json_text(json_get(document, "kind")) != NULL &&
           json_is(json_get(document, "items"), JSON_ARRAY);
}

/* Such as Helm's values, which lie in the same folders. */
static bool is_other_data(const struct json *document)
{
    static const char *const fields[] = {"apiVersion", "kind", "metadata", "spec"};
    JSON_FOR_EACH (member, document) {
        for (size_t i = 0; i < ARRAY_LENGTH(fields); i++) {
            if (strcasecmp(member->key, fields[i]) == 0)
                return false;
        }
    }
    return true;
}

static void take(struct manifests *manifests, const char *file, struct json *document)
{
    if (document->type == JSON_ARRAY) {
        for (struct json *item = document->first; item != NULL; item = item->next)
            take(manifests, file, item);
    } else if (document->type != JSON_OBJECT) {
        fail(manifests, file, document->line,
             "expected an object with apiVersion and kind, or a CSV file with the columns queue "
             "and duration");
    } else if (is_list(document)) {
        take_items(manifests, file, document);
    } else if (is_other_data(document)) {
        manifests->skipped++;
    } else if (has_header_field(manifests, file, document, "kind") &&
               has_header_field(manifests, file, document, "apiVersion")) {
        struct manifest *manifest = ARENA_NEW(&manifests->arena, struct manifest, 1);
        *manifest = (struct manifest){document, file};
        vector_push(&manifests->objects, manifest);
    }
}

static bool starts_document(const char *line)
{
    return strncmp(line, "---", 3) == 0 && (line[3] == '\0' || strchr(" \t\n", line[3]) != NULL);
}

/* Each document is parsed by itself, so that a fault in one hides nothing in the others. */
static void parse_yaml(struct manifests *manifests, const char *file, const char *text)
{
    struct yaml_part part = {.first_line = 1};
    for (uint32_t line = 1; *text != '\0'; part.first_line = line) {
        part.text = text;
        bool in_directives = false;
        do {
            in_directives = *text == '%' || (in_directives && !starts_document(text));
            text = strchrnul(text, '\n');
            text += *text == '\n';
            line++;
        } while (*text != '\0' && (in_directives || !starts_document(text)));
        part.length = (size_t)(text - part.text);
        struct error error;
        struct json *documents = yaml_parse_part(&manifests->arena, &part, &error);
        if (documents == NULL)
            fail_to_parse(manifests, file, &error);
        else
            take(manifests, file, documents);
    }
}

static bool has_extension(const char *file, const char *extension)
{
    const char *dot = strrchr(file, '.');
    return dot != NULL && strcasecmp(dot, extension) == 0;
}

/* Without a telling name, as on standard input, the words of a trace's header give it away. */
static bool is_table(const char *file, const char *text)
{
    if (has_extension(file, ".csv") || has_extension(file, ".tsv"))
        return true;
    return !has_extension(file, ".yaml") && !has_extension(file, ".yml") &&
           !has_extension(file, ".json") && strstr(text, "apiVersion") == NULL &&
           strcasestr(text, "duration") != NULL;
}

/* YAML may start with a brace too, so what is not JSON gets a second chance. */
static bool parse_json(struct manifests *manifests, const char *file, const struct buffer *text)
{
    const char *start = text->data + strspn(text->data, " \t\n");
    bool is_named_so = has_extension(file, ".json");
    if (*start != '{' && *start != '[' && !is_named_so)
        return false;
    struct error error, unused;
    struct json *documents = json_parse_source(&manifests->arena, text->data, text->length, &error);
    if (documents != NULL) {
        take(manifests, file, documents);
        return true;
    }
    struct yaml_part whole = {text->data, text->length, 1, 0};
    bool quotes_keys = start[strspn(start, "{[ \t\n")] == '"';
    if (!(quotes_keys || is_named_so) ||
        yaml_parse_part(&manifests->arena, &whole, &unused) != NULL)
        return false;
    fail_to_parse(manifests, file, &error);
    return true;
}

void manifests_parse(struct manifests *manifests, const char *file, const char *bytes,
                     size_t length)
{
    struct buffer text = {0};
    struct error error;
    file = arena_text(&manifests->arena, file);
    if (length > MANIFEST_MAX_BYTES) {
        error_set(&error, "is larger than %zu MiB", MANIFEST_MAX_BYTES >> 20);
        fail(manifests, file, 0, error.message);
    } else if (!encoding_decode(&text, bytes, length, &error)) {
        fail_to_parse(manifests, file, &error);
    } else if (is_table(file, buffer_text(&text))) {
        struct manifest_table *table = ARENA_NEW(&manifests->arena, struct manifest_table, 1);
        *table = (struct manifest_table){file, arena_text(&manifests->arena, buffer_text(&text))};
        vector_push(&manifests->tables, table);
    } else if (text.length == 0) {
        findings_add(&manifests->findings, SEVERITY_WARNING, (struct origin){file, 0}, NULL,
                     "is empty");
    } else if (!parse_json(manifests, file, &text)) {
        parse_yaml(manifests, file, text.data);
    }
    buffer_release(&text);
}

void manifests_release(struct manifests *manifests)
{
    vector_release(&manifests->objects);
    vector_release(&manifests->tables);
    findings_release(&manifests->findings);
    arena_release(&manifests->arena);
}
