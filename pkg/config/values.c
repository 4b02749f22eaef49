/* Readers of fields that hold one value. */
#include <inttypes.h>

#include "reader.h"

#define LARGEST_PORT 65535
#define LONGEST_LABEL 63
#define LONGEST_SUBDOMAIN 253

bool config_read_bool(struct reader *reader, const struct field *field, const struct json *value,
                      void *target)
{
    (void)field;
    *(bool *)target = json_bool(value, false);
    return reader_expect(reader, value, JSON_BOOL);
}

bool config_read_integer(struct reader *reader, const struct field *field, const struct json *value,
                         void *target)
{
    if (!reader_expect(reader, value, JSON_NUMBER))
        return false;
    int64_t number = json_int(value, INT64_MIN);
    if (number < field->least || number > field->most) {
        return reader_fail(reader, value, "%s is not a whole number from %" PRId64 " to %" PRId64,
                           value->text, field->least, field->most);
    }
    *(int64_t *)target = number;
    return true;
}

bool config_read_seconds(struct reader *reader, const struct field *field, const struct json *value,
                         void *target)
{
    if (!config_read_integer(reader, field, value, target))
        return false;
    *(int64_t *)target *= SECOND;
    return true;
}

bool config_read_rate(struct reader *reader, const struct field *field, const struct json *value,
                      void *target)
{
    (void)field;
    if (!reader_expect(reader, value, JSON_NUMBER))
        return false;
    *(double *)target = strtod(value->text, NULL);
    return *(double *)target != 0 ||
           reader_fail(reader, value, "0 would allow no requests; use -1 for no limit");
}

bool config_read_duration(struct reader *reader, const struct field *field,
                          const struct json *value, void *target)
{
    (void)field;
    if (value->type != JSON_NUMBER && !reader_expect(reader, value, JSON_STRING))
        return false;
    if (!duration_parse(value->text, target, reader->error))
        return reader_fail(reader, value, "%s", reader->error->message);
    return *(int64_t *)target >= 0 || reader_fail(reader, value, "%s is negative", value->text);
}

bool config_read_timeout(struct reader *reader, const struct field *field, const struct json *value,
                         void *target)
{
    int64_t duration = 0;
    if (!config_read_duration(reader, field, value, &duration))
        return false;
    if (duration > 0)
        *(int64_t *)target = duration;
    return true;
}

bool config_read_text(struct reader *reader, const struct field *field, const struct json *value,
                      void *target)
{
    (void)field;
    if (!reader_expect(reader, value, JSON_STRING))
        return false;
    if (value->length > 0)
        *(const char **)target = value->text;
    return true;
}

bool config_read_choice(struct reader *reader, const struct field *field, const struct json *value,
                        void *target)
{
    if (!reader_expect(reader, value, JSON_STRING))
        return false;
    const char *names = "";
    for (size_t i = 0; field->choices[i] != NULL; i++) {
        const char *choice = field->choices[i];
        if (strcmp(choice, value->text) == 0) {
            *(size_t *)target = i;
            return true;
        }
        names = i == 0 ? choice : arena_format(&reader->config->arena, "%s or %s", names, choice);
    }
    return reader_fail(reader, value, "expected %s, found \"%s\"", names, value->text);
}

bool config_read_either(struct reader *reader, const struct field *field, const struct json *value,
                        void *target)
{
    size_t index = 0;
    if (text_equal(json_text(value), ""))
        return true;
    if (!config_read_choice(reader, field, value, &index))
        return false;
    *(bool *)target = index == 1;
    return true;
}

bool config_read_constant(struct reader *reader, const struct field *field,
                          const struct json *value, void *target)
{
    (void)target;
    bool unused;
    return config_read_either(reader, field, value, &unused);
}

bool config_is_dns_name(const char *text, bool dotted)
{
    for (const char *part = text;; part++) {
        size_t length = strspn(part, "abcdefghijklmnopqrstuvwxyz0123456789-");
        if (length == 0 || part[0] == '-' || part[length - 1] == '-')
            return false;
        part += length;
        if (*part != '.' || !dotted)
            return *part == '\0';
    }
}

static bool read_dns_name(struct reader *reader, const struct json *value, bool dotted,
                          void *target)
{
    unsigned longest = dotted ? LONGEST_SUBDOMAIN : LONGEST_LABEL;
    if (!config_read_text(reader, NULL, value, target))
        return false;
    if (value->length == 0 || (value->length <= longest && config_is_dns_name(value->text, dotted)))
        return true;
    return reader_fail(reader, value,
                       "\"%s\" is not a valid name: use at most %u lower-case letters, digits%s "
                       "and inner hyphens",
                       value->text, longest, dotted ? ", dots" : "");
}

bool config_read_label(struct reader *reader, const struct field *field, const struct json *value,
                       void *target)
{
    (void)field;
    return read_dns_name(reader, value, false, target);
}

bool config_read_subdomain(struct reader *reader, const struct field *field,
                           const struct json *value, void *target)
{
    (void)field;
    return read_dns_name(reader, value, true, target);
}

bool config_read_url_path(struct reader *reader, const struct field *field,
                          const struct json *value, void *target)
{
    const char **path = target;
    if (!config_read_text(reader, field, value, target))
        return false;
    if (**path != '/')
        *path = arena_format(&reader->config->arena, "/%s", *path);
    return true;
}

static bool split_address(struct arena *arena, const char *text, struct config_address *address)
{
    const char *colon = strrchr(text, ':');
    if (colon == NULL || !text_to_int64(colon + 1, &address->port) || address->port < 0 ||
        address->port > LARGEST_PORT)
        return false;
    size_t length = (size_t)(colon - text);
    bool bracketed = length >= 2 && text[0] == '[' && text[length - 1] == ']';
    address->host =
        bracketed ? arena_bytes(arena, text + 1, length - 2) : arena_bytes(arena, text, length);
    return strpbrk(address->host, bracketed ? "[]/ " : "[]/ :") == NULL;
}

bool config_read_address(struct reader *reader, const struct field *field, const struct json *value,
                         void *target)
{
    (void)field;
    struct config_address *address = target;
    if (value->type != JSON_NUMBER && !reader_expect(reader, value, JSON_STRING))
        return false;
    address->enabled = strcmp(value->text, "0") != 0;
    if (!address->enabled || value->length == 0 ||
        split_address(&reader->config->arena, value->text, address))
        return true;
    return reader_fail(
        reader, value,
        "\"%s\" is not an address such as :8081 or 127.0.0.1:8081, or \"0\" for none", value->text);
}

bool config_ignore(struct reader *reader, const struct field *field, const struct json *value,
                   void *target)
{
    (void)target;
    if (value->length > 0)
        reader_warn(reader, value, "has no effect: %s", field->note);
    return true;
}

bool config_refuse(struct reader *reader, const struct field *field, const struct json *value,
                   void *target)
{
    (void)target;
    return value->length == 0 || reader_fail(reader, value, "is not supported: %s", field->note);
}
