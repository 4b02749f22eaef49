/* Types, choices, bounds, patterns and formats. */
#include <math.h>

#include "sluice/api/quantity.h"
#include "walk.h"

static bool is_integer(const struct json *value)
{
    double number = value->type == JSON_NUMBER ? strtod(value->text, NULL) : 0.5;
    return number == floor(number) && fabs(number) <= 0x1p63;
}

static bool check_type(struct walk *walk, const struct json *schema, const struct json *value)
{
    static const char *const names[] = {
        [JSON_NULL] = "null",     [JSON_BOOL] = "boolean", [JSON_NUMBER] = "number",
        [JSON_STRING] = "string", [JSON_ARRAY] = "array",  [JSON_OBJECT] = "object",
    };
    const char *wanted = json_text(json_get(schema, "type")), *found = names[value->type];
    bool takes_text = text_equal(wanted, "string");
    if (wanted == NULL && json_bool(json_get(schema, "x-kubernetes-int-or-string"), false)) {
        if (value->type == JSON_STRING || is_integer(value))
            return true;
        wanted = "integer or string";
        takes_text = true;
    }
    if (wanted == NULL || text_equal(wanted, found) ||
        (text_equal(wanted, "integer") && is_integer(value)))
        return true;
    if (takes_text && value->text != NULL)
        walk_fault(walk, "must be of type %s, but is the %s %s; put it in quotes", wanted, found,
                   value->text);
    else
        walk_fault(walk, "must be of type %s, not %s", wanted, found);
    return false;
}

static void check_choice(struct walk *walk, const struct json *choices, const struct json *value)
{
    JSON_FOR_EACH (choice, choices) {
        if (json_equal(choice, value))
            return;
    }
    struct spelling spelling = {.word = value->text == NULL ? "" : value->text};
    struct buffer list = {0};
    JSON_FOR_EACH (choice, choices) {
        buffer_add(&list, list.length == 0 ? "" : ", ");
        json_write(&list, choice);
        if (choice->text != NULL)
            spelling_offer(&spelling, choice->text);
    }
    if (spelling.best != NULL)
        walk_fault(walk, "Unsupported value \"%s\"; did you mean %s?", value->text, spelling.best);
    else
        walk_fault(walk, "Unsupported value \"%.100s\"; it must be one of %s", spelling.word,
                   buffer_text(&list));
    walk->blocking_count++;
    buffer_release(&list);
}

static void check_bounds(struct walk *walk, const struct json *schema, const struct json *value)
{
    static const struct bounds {
        const char *least, *most, *verb, *unit;
    } by_type[JSON_OBJECT + 1] = {
        [JSON_NUMBER] = {"minimum", "maximum", "be", ""},
        [JSON_STRING] = {"minLength", "maxLength", "have", " characters"},
        [JSON_ARRAY] = {"minItems", "maxItems", "have", " items"},
        [JSON_OBJECT] = {"minProperties", "maxProperties", "have", " items"},
    };
    const struct bounds *bounds = &by_type[value->type];
    const struct json *least = json_get(schema, bounds->least);
    const struct json *most = json_get(schema, bounds->most);
    if (least == NULL && most == NULL)
        return;
    double amount = value->type == JSON_NUMBER   ? strtod(value->text, NULL)
                    : value->type == JSON_STRING ? (double)string_length(value)
                                                 : value->length;
    if (least != NULL && amount < strtod(least->text, NULL))
        walk_fault(walk, "must %s at least %s%s", bounds->verb, least->text, bounds->unit);
    if (most != NULL && amount > strtod(most->text, NULL)) {
        walk_fault(walk, "must %s at most %s%s", bounds->verb, most->text, bounds->unit);
        walk->blocking_count += value->type != JSON_NUMBER;
    }
}

static void check_pattern(struct walk *walk, const struct json *schema, const struct json *value)
{
    struct patterns *patterns = &walk->schema->all->patterns;
    const char *pattern = json_text(json_get(schema, "pattern"));
    if (pattern == NULL || value->type != JSON_STRING || pattern_matches(patterns, pattern, value))
        return;
    /* These two make up most of the patterns, and are hard to read. */
    if (strstr(pattern, "[KMGTPE]i") != NULL)
        walk_fault(walk, "\"%.100s\" must be a quantity such as 4, 500m or 16Gi%s", value->text,
                   *value->text == '-' ? ", and not negative" : "");
    else if (text_has_prefix(pattern, "^[a-z0-9]([-a-z0-9]*[a-z0-9])?"))
        walk_fault(walk, "\"%.100s\" must be a name of lower-case letters, digits and inner '-'%s",
                   value->text, strchr(pattern, '.') != NULL ? " and '.'" : "");
    else
        walk_fault(walk, "\"%.100s\" must match %s", value->text, pattern);
}

/* The server holds a custom object to no width of integer. */
static void check_format(struct walk *walk, const char *format, const struct json *value)
{
    struct error error;
    int64_t time;
    quantity amount = 0;
    if (text_equal(format, "date-time") && !time_parse(json_text(value), &time))
        walk_fault(walk, "must be a time such as 2025-01-31T14:30:00Z");
    else if (text_equal(format, "int32") && !walk->schema->custom && value->type == JSON_NUMBER &&
             (strtod(value->text, NULL) < INT32_MIN || strtod(value->text, NULL) > INT32_MAX))
        walk_fault(walk, "%s does not fit in 32 bits", value->text);
    else if (text_equal(format, "quantity") && !quantity_decode(value, &amount, &error))
        walk_fault(walk, "%s", error.message);
    else if (text_equal(format, "quantity") && amount < 0)
        walk_fault(walk, "must be at least 0");
}

bool walk_check_value(struct walk *walk, const struct json *schema, const struct json *value)
{
    if (!check_type(walk, schema, value)) {
        walk->blocking_count++;
        return false;
    }
    const struct json *choices = json_get(schema, "enum");
    if (choices != NULL)
        check_choice(walk, choices, value);
    check_bounds(walk, schema, value);
    check_pattern(walk, schema, value);
    check_format(walk, json_text(json_get(schema, "format")), value);
    return true;
}
