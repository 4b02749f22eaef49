/* The type and value of a YAML scalar, by the YAML 1.1 rules that kubectl follows. */
#include "yaml_scalar.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>

#include "tree.h"

#define STANDARD_TAG "tag:yaml.org,2002:"

/* Each word in words has a space on either side. */
static bool is_among(const char *text, const char *words)
{
    size_t length = strlen(text);
    if (length == 0 || strchr(text, ' ') != NULL)
        return false;
    for (const char *at = words; (at = strstr(at, text)) != NULL; at++) {
        if (at[-1] == ' ' && at[length] == ' ')
            return true;
    }
    return false;
}

static struct json *new_number(struct arena *arena, const char *text)
{
    return json_new_scalar(arena, JSON_NUMBER, text, strlen(text));
}

static struct json *resolve_integer(struct arena *arena, const char *text)
{
    bool negative = *text == '-';
    text += *text == '-' || *text == '+';
    int base = *text == '0' ? 8 : 10;
    if (text[0] == '0' && text[1] != '\0' && strchr("xXoObB", text[1]) != NULL) {
        int letter = tolower((unsigned char)text[1]);
        base = letter == 'x' ? 16 : base;
        base = letter == 'b' ? 2 : base;
        text += 2;
    }
    if (*text == '\0' || text[strspn(text, "0123456789abcdefABCDEF")] != '\0')
        return NULL;
    char *end;
    errno = 0;
    unsigned long long value = strtoull(text, &end, base);
    if (errno != 0 || *end != '\0' || (negative && value > 1ULL << 63))
        return NULL;
    return new_number(arena, arena_format(arena, "%s%llu", negative && value ? "-" : "", value));
}

static struct json *resolve_float(struct arena *arena, const char *text)
{
    if (text[strspn(text, "0123456789+-.eE")] != '\0')
        return NULL;
    char *end;
    double value = strtod(text, &end);
    if (end == text || *end != '\0' || !isfinite(value))
        return NULL;
    return new_number(arena, json_number_format(value).text);
}

static struct json *resolve_number(struct arena *arena, const char *text, size_t length)
{
    if (strchr("0123456789+-.", text[0]) == NULL)
        return NULL;
    char *digits = alloc_zeroed(length + 1, 1);
    for (char *out = digits; *text != '\0'; text++) {
        if (*text != '_')
            *out++ = *text;
    }
    struct json *number = resolve_integer(arena, digits);
    if (number == NULL)
        number = resolve_float(arena, digits);
    free(digits);
    return number;
}

static struct json *resolve_plain(struct arena *arena, const char *text, size_t length,
                                  struct error *error)
{
    if (length == 0 || is_among(text, " ~ null Null NULL "))
        return json_new(arena, JSON_NULL);
    if (is_among(text, " y Y yes Yes YES true True TRUE on On ON "))
        return json_new_bool(arena, true);
    if (is_among(text, " n N no No NO false False FALSE off Off OFF "))
        return json_new_bool(arena, false);
    if (is_among(text, " .inf .Inf .INF +.inf +.Inf +.INF -.inf -.Inf -.INF .nan .NaN .NAN ")) {
        error_set(error, "%s is not a finite number; quote it if it is text", text);
        return NULL;
    }
    struct json *number = resolve_number(arena, text, length);
    return number != NULL ? number : json_new_scalar(arena, JSON_STRING, text, length);
}

struct json *yaml_scalar_resolve(struct arena *arena, const char *text, size_t length,
                                 const char *tag, bool plain, struct error *error)
{
    static const struct {
        const char *name;
        enum json_type type;
    } tags[] = {
        {"null", JSON_NULL}, {"bool", JSON_BOOL}, {"int", JSON_NUMBER}, {"float", JSON_NUMBER}};

    if (tag == NULL && plain)
        return resolve_plain(arena, text, length, error);
    bool standard = tag != NULL && text_has_prefix(tag, STANDARD_TAG);
    const char *name = standard ? tag + strlen(STANDARD_TAG) : "";
    if (strcmp(name, "binary") == 0) {
        error_set(error, "!!binary is not supported");
        return NULL;
    }
    for (size_t i = 0; i < ARRAY_LENGTH(tags); i++) {
        if (strcmp(name, tags[i].name) != 0)
            continue;
        struct json *value = resolve_plain(arena, text, length, error);
        if (json_is(value, tags[i].type))
            return value;
        error_set(error, "\"%s\" is not a valid !!%s", text, name);
        return NULL;
    }
    return json_new_scalar(arena, JSON_STRING, text, length);
}
