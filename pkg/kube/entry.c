/* Walks the mappings of a kubeconfig file, and points at the place of each fault. */
#include "entry.h"

static void locate(const struct entry *entry, const char *key, struct error *message)
{
    const struct json *member = key == NULL ? NULL : json_get(entry->value, key);
    const struct json *place = member != NULL ? member : entry->value;
    bool dotted = key != NULL && entry->path[0] != '\0';
    if (key != NULL || entry->path[0] != '\0')
        error_prefix(message, "%s%s%s: ", entry->path, dotted ? "." : "", key == NULL ? "" : key);
    error_prefix(message, "%s: line %u: ", entry->file, place == NULL ? 1 : place->line);
}

bool entry_fail(const struct entry *entry, const char *key, const char *format, ...)
{
    struct buffer cause = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&cause, format, arguments);
    va_end(arguments);
    error_set(entry->error, "%s", buffer_text(&cause));
    buffer_release(&cause);
    locate(entry, key, entry->error);
    return false;
}

static const char *describe(enum json_type type)
{
    static const char *const names[] = {
        [JSON_NULL] = "null",       [JSON_BOOL] = "true or false", [JSON_NUMBER] = "a number",
        [JSON_STRING] = "a string", [JSON_ARRAY] = "a list",       [JSON_OBJECT] = "a mapping",
    };
    return names[type];
}

static bool check_member(const struct entry *entry, const struct json *member,
                         const struct entry_field *field)
{
    if (field->name == NULL) {
        struct error warning = {"is not a known field, and is ignored"};
        locate(entry, member->key, &warning);
        log_warning(entry->logger, "%s", warning.message);
        return true;
    }
    if (member->type == JSON_NULL || text_equal(json_text(member), ""))
        return true;
    if (field->refusal != NULL)
        return entry_fail(entry, member->key, "is not supported; %s", field->refusal);
    if (member->type != field->type)
        return entry_fail(entry, member->key, "must be %s, not %s", describe(field->type),
                          describe(member->type));
    if (member->type == JSON_STRING && strlen(member->text) != member->length)
        return entry_fail(entry, member->key, "holds a NUL byte");
    return true;
}

bool entry_check(const struct entry *entry, const struct entry_field *fields)
{
    if (entry->value != NULL && entry->value->type != JSON_OBJECT)
        return entry_fail(entry, NULL, "must be a mapping, not %s", describe(entry->value->type));
    JSON_FOR_EACH (member, entry->value) {
        const struct entry_field *field = fields;
        while (field->name != NULL && strcmp(field->name, member->key) != 0)
            field++;
        if (!check_member(entry, member, field))
            return false;
    }
    return true;
}

const char *entry_text(const struct entry *entry, const char *key)
{
    const char *text = json_text(json_get(entry->value, key));
    return text_is_empty(text) ? NULL : text;
}

struct entry entry_member(const struct entry *entry, const char *key)
{
    struct entry member = *entry;
    member.value = json_get(entry->value, key);
    if (text_equal(json_text(member.value), ""))
        member.value = NULL;
    member.path = arena_format(&entry->config->arena, "%s%s%s", entry->path,
                               entry->path[0] == '\0' ? "" : ".", key);
    return member;
}

struct entry entry_element(const struct entry *list, size_t index, const struct json *element)
{
    struct entry entry = *list;
    entry.value = element;
    entry.path = arena_format(&list->config->arena, "%s[%zu]", list->path, index);
    return entry;
}
