/* Labels, requirements and label selectors. */
#include "sluice/api/selector.h"

#include <ctype.h>

static const char *const operator_names[] = {
    [OPERATOR_IN] = "In",           [OPERATOR_NOT_IN] = "NotIn",
    [OPERATOR_EXISTS] = "Exists",   [OPERATOR_DOES_NOT_EXIST] = "DoesNotExist",
    [OPERATOR_GREATER_THAN] = "Gt", [OPERATOR_LESS_THAN] = "Lt",
};

static int compare_labels(const void *a, const void *b)
{
    return strcmp(((const struct label *)a)->key, ((const struct label *)b)->key);
}

struct labels labels_decode_except(struct arena *arena, const struct json *json,
                                   bool (*skip)(const char *key))
{
    struct labels labels = {0};
    if (!json_is(json, JSON_OBJECT))
        return labels;
    JSON_FOR_EACH (member, json) {
        if (member->type != JSON_STRING || (skip != NULL && skip(member->key)))
            continue;
        if (labels.items == NULL)
            labels.items = ARENA_NEW(arena, struct label, json_count(json));
        labels.items[labels.count++] =
            (struct label){arena_text(arena, member->key), arena_text(arena, member->text)};
    }
    if (labels.count > 1)
        qsort(labels.items, labels.count, sizeof(*labels.items), compare_labels);
    return labels;
}

struct labels labels_decode(struct arena *arena, const struct json *json)
{
    return labels_decode_except(arena, json, NULL);
}

const char *labels_get(const struct labels *labels, const char *key)
{
    if (labels->count == 0)
        return NULL;
    const struct label wanted = {.key = key};
    const struct label *found =
        bsearch(&wanted, labels->items, labels->count, sizeof(wanted), compare_labels);
    return found == NULL ? NULL : found->value;
}

bool labels_equal(const struct labels *a, const struct labels *b)
{
    if (a->count != b->count)
        return false;
    for (size_t i = 0; i < a->count; i++) {
        if (strcmp(a->items[i].key, b->items[i].key) != 0 ||
            strcmp(a->items[i].value, b->items[i].value) != 0)
            return false;
    }
    return true;
}

const char *labels_merge(struct arena *arena, struct labels *labels, const struct labels *added)
{
    if (added->count == 0)
        return NULL;
    struct labels merged = {.items = ARENA_NEW(arena, struct label, labels->count + added->count)};
    for (size_t i = 0; i < added->count; i++) {
        const char *present = labels_get(labels, added->items[i].key);
        if (present == NULL)
            merged.items[merged.count++] = added->items[i];
        else if (strcmp(present, added->items[i].value) != 0)
            return added->items[i].key;
    }
    for (size_t i = 0; i < labels->count; i++)
        merged.items[merged.count++] = labels->items[i];
    qsort(merged.items, merged.count, sizeof(*merged.items), compare_labels);
    *labels = merged;
    return NULL;
}

void labels_encode(const struct labels *labels, struct json *object)
{
    for (size_t i = 0; i < labels->count; i++)
        json_put_text(object, labels->items[i].key, labels->items[i].value);
}

bool label_value_is_valid(const char *value)
{
    size_t length = strlen(value);
    if (length == 0)
        return true;
    for (const char *c = value; *c != '\0'; c++) {
        if (!isalnum((unsigned char)*c) && strchr("-_.", *c) == NULL)
            return false;
    }
    return length <= 63 && isalnum((unsigned char)value[0]) &&
           isalnum((unsigned char)value[length - 1]);
}

static bool is_subdomain(const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        if (islower((unsigned char)text[i]) || isdigit((unsigned char)text[i]))
            continue;
        bool inside = i > 0 && i + 1 < length && text[i - 1] != '.' && text[i + 1] != '.';
        if (!inside || (text[i] != '-' && text[i] != '.'))
            return false;
    }
    return length > 0 && length <= 253;
}

bool name_is_valid(const char *name)
{
    return is_subdomain(name, strlen(name));
}

bool label_key_is_valid(const char *key)
{
    const char *slash = strchr(key, '/');
    if (slash != NULL && !is_subdomain(key, (size_t)(slash - key)))
        return false;
    const char *name = slash == NULL ? key : slash + 1;
    return *name != '\0' && label_value_is_valid(name);
}

bool labels_validate(const struct labels *labels, struct error *error)
{
    for (size_t i = 0; i < labels->count; i++) {
        const struct label *label = &labels->items[i];
        if (!label_key_is_valid(label->key))
            return error_set(error, "\"%s\" is not a valid label key", label->key);
        if (!label_value_is_valid(label->value))
            return error_set(error, "\"%s\" is not a valid value for the label %s", label->value,
                             label->key);
    }
    return true;
}

static bool check_values(const struct requirement *requirement, struct error *error)
{
    const char *name = operator_names[requirement->test];
    int64_t number;
    switch (requirement->test) {
    case OPERATOR_IN:
    case OPERATOR_NOT_IN:
        return requirement->value_count > 0 ||
               error_set(error, "values: %s needs at least one", name);
    case OPERATOR_EXISTS:
    case OPERATOR_DOES_NOT_EXIST:
        return requirement->value_count == 0 || error_set(error, "values: %s takes none", name);
    default:
        return (requirement->value_count == 1 && text_to_int64(requirement->values[0], &number)) ||
               error_set(error, "values: %s takes one integer", name);
    }
}

static bool decode_requirement(struct arena *arena, const struct json *json, bool for_nodes,
                               struct requirement *requirement, struct error *error)
{
    requirement->key = arena_text(arena, json_text(json_get(json, "key")));
    if (requirement->key == NULL || !label_key_is_valid(requirement->key))
        return error_set(error, "key: must be a valid label key");

    const char *name = json_text(json_get(json, "operator"));
    size_t known = for_nodes ? ARRAY_LENGTH(operator_names) : OPERATOR_GREATER_THAN;
    size_t test = 0;
    while (test < known && !text_equal(name, operator_names[test]))
        test++;
    if (test == known)
        return error_set(error, "operator: must be In, NotIn, Exists%s",
                         for_nodes ? ", DoesNotExist, Gt or Lt" : " or DoesNotExist");
    requirement->test = (enum requirement_operator)test;

    const struct json *values = json_get(json, "values");
    if (values != NULL && values->type != JSON_ARRAY)
        return error_set(error, "values: must be a list");
    requirement->values = ARENA_NEW(arena, const char *, json_count(values));
    JSON_FOR_EACH (value, values) {
        if (value->type != JSON_STRING)
            return error_set(error, "values: must be strings");
        if (!for_nodes && !label_value_is_valid(value->text))
            return error_set(error, "values: \"%s\" is not a valid label value", value->text);
        requirement->values[requirement->value_count++] = arena_text(arena, value->text);
    }
    return check_values(requirement, error);
}

bool requirements_decode(struct arena *arena, const struct json *json, bool for_nodes,
                         struct requirements *requirements, struct error *error)
{
    *requirements = (struct requirements){0};
    if (json == NULL)
        return true;
    if (json->type != JSON_ARRAY || json_count(json) > REQUIREMENTS_MAX)
        return error_set(error, ": must be a list of at most %d expressions", REQUIREMENTS_MAX);
    requirements->items = ARENA_NEW(arena, struct requirement, json_count(json));
    JSON_FOR_EACH (item, json) {
        if (!decode_requirement(arena, item, for_nodes, &requirements->items[requirements->count],
                                error))
            return error_prefix(error, "[%zu].", requirements->count);
        requirements->count++;
    }
    return true;
}

void requirements_encode(const struct requirements *requirements, struct json *array)
{
    for (size_t i = 0; i < requirements->count; i++) {
        const struct requirement *requirement = &requirements->items[i];
        struct json *item = json_open_object(array, NULL);
        json_put_text(item, "key", requirement->key);
        json_put_text(item, "operator", operator_names[requirement->test]);
        for (size_t v = 0; v < requirement->value_count; v++)
            json_put_text(json_open_array(item, "values"), NULL, requirement->values[v]);
    }
}

static bool lists(const struct requirement *requirement, const char *value)
{
    for (size_t i = 0; i < requirement->value_count; i++) {
        if (text_equal(requirement->values[i], value))
            return true;
    }
    return false;
}

bool requirement_accepts(const struct requirement *requirement, const char *value)
{
    int64_t number;
    int64_t bound;
    switch (requirement->test) {
    case OPERATOR_IN:
        return lists(requirement, value);
    case OPERATOR_NOT_IN:
        return !lists(requirement, value);
    case OPERATOR_EXISTS:
        return value != NULL;
    case OPERATOR_DOES_NOT_EXIST:
        return value == NULL;
    default:
        if (!text_to_int64(value, &number) || !text_to_int64(requirement->values[0], &bound))
            return false;
        return requirement->test == OPERATOR_GREATER_THAN ? number > bound : number < bound;
    }
}

bool selector_decode(struct arena *arena, const struct json *json, struct selector *selector,
                     struct error *error)
{
    *selector = (struct selector){0};
    if (json == NULL)
        return true;
    const struct json *labels = json_get(json, "matchLabels");
    selector->labels = labels_decode(arena, labels);
    if (labels != NULL &&
        (labels->type != JSON_OBJECT || selector->labels.count != json_count(labels)))
        return error_set(error, "matchLabels: must map label keys to strings");
    if (!labels_validate(&selector->labels, error))
        return error_prefix(error, "matchLabels: ");
    if (!requirements_decode(arena, json_get(json, "matchExpressions"), false,
                             &selector->expressions, error))
        return error_prefix(error, "matchExpressions");
    selector->present = true;
    return true;
}

bool selector_matches(const struct selector *selector, const struct labels *labels)
{
    for (size_t i = 0; i < selector->labels.count; i++) {
        const struct label *label = &selector->labels.items[i];
        if (!text_equal(labels_get(labels, label->key), label->value))
            return false;
    }
    for (size_t i = 0; i < selector->expressions.count; i++) {
        const struct requirement *requirement = &selector->expressions.items[i];
        if (!requirement_accepts(requirement, labels_get(labels, requirement->key)))
            return false;
    }
    return selector->present;
}
