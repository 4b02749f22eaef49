/* Checks affinity, tolerations and spread constraints against a table of Kubernetes' types. */
#include "sluice/api/placement.h"

struct field;

/* A mapping. A message of check starts with the name of a member. */
struct shape {
    const struct field *fields; /* up to one with no name */
    bool (*check)(const struct json *value, struct error *error);
};

struct field {
    const char *name;
    enum json_type type; /* of the value, or of each item */
    bool list, required;
    const struct shape *shape; /* of a mapping; without one, it holds labels */
    const char *const *choices;
    bool (*is_valid)(const char *text);
    const char *noun; /* for what is_valid accepts */
    int64_t least, most;
};

#define FIELDS(...) ((const struct field[]){__VA_ARGS__, {0}})
#define ONE_OF(...) .type = JSON_STRING, .choices = ((const char *const[]){__VA_ARGS__, NULL})
#define LABEL_KEY .type = JSON_STRING, .is_valid = label_key_is_valid, .noun = "label key"
#define LABEL_VALUE .type = JSON_STRING, .is_valid = label_value_is_valid, .noun = "label value"
#define NAME .type = JSON_STRING, .is_valid = name_is_valid, .noun = "name"
#define NUMBER(low, high) .type = JSON_NUMBER, .least = (low), .most = (high)
#define MAPPING(of) .type = JSON_OBJECT, .shape = &(of)
#define LIST_OF(of) MAPPING(of), .list = true

static bool is(const struct json *value, const char *key, const char *text)
{
    return text_equal(json_text(json_get(value, key)), text);
}

static bool lists(const struct json *array, const char *text)
{
    JSON_FOR_EACH (item, array) {
        if (text_equal(item->text, text))
            return true;
    }
    return false;
}

static bool check_expression(const struct json *value, struct error *error)
{
    const char *test = json_text(json_get(value, "operator"));
    const struct json *values = json_get(value, "values");
    int64_t number;
    if (is(value, "operator", "In") || is(value, "operator", "NotIn"))
        return values != NULL || error_set(error, "values: %s needs at least one", test);
    if (is(value, "operator", "Gt") || is(value, "operator", "Lt"))
        return (json_count(values) == 1 && text_to_int64(values->first->text, &number)) ||
               error_set(error, "values: %s takes one integer", test);
    return values == NULL || error_set(error, "values: %s takes none", test);
}

static bool check_field_test(const struct json *value, struct error *error)
{
    return json_count(json_get(value, "values")) == 1 ||
           error_set(error, "values: must be one node's name");
}

static bool check_node_term(const struct json *value, struct error *error)
{
    return json_count(value) > 0 ||
           error_set(error, "matchExpressions: is required, as an empty term matches no node");
}

static bool selector_names(const struct json *selector, const char *key)
{
    bool found = json_get(json_get(selector, "matchLabels"), key) != NULL;
    JSON_FOR_EACH (expression, json_get(selector, "matchExpressions"))
        found = found || is(expression, "key", key);
    return found;
}

/* The API server adds these keys to the selector of each pod. */
static bool check_label_keys(const struct json *value, struct error *error)
{
    const struct json *selector = json_get(value, "labelSelector");
    const struct json *matched = json_get(value, "matchLabelKeys");
    const struct json *mismatched = json_get(value, "mismatchLabelKeys");
    if (selector == NULL && (matched != NULL || mismatched != NULL))
        return error_set(error, "labelSelector: is required with %s",
                         (matched != NULL ? matched : mismatched)->key);
    JSON_FOR_EACH (key, matched) {
        if (selector_names(selector, key->text) || lists(mismatched, key->text))
            return error_set(error, "matchLabelKeys: %s is also in %s", key->text,
                             lists(mismatched, key->text) ? "mismatchLabelKeys" : "labelSelector");
    }
    return true;
}

static bool check_toleration(const struct json *value, struct error *error)
{
    bool exists = is(value, "operator", "Exists");
    if (json_get(value, "key") == NULL && !exists)
        return error_set(error, "operator: must be Exists where there is no key");
    if (json_get(value, "value") != NULL && exists)
        return error_set(error, "value: operator Exists takes none");
    return json_get(value, "tolerationSeconds") == NULL || is(value, "effect", "NoExecute") ||
           error_set(error, "effect: must be NoExecute with tolerationSeconds");
}

static bool check_spread(const struct json *value, struct error *error)
{
    if (json_get(value, "minDomains") != NULL && !is(value, "whenUnsatisfiable", "DoNotSchedule"))
        return error_set(error, "minDomains: needs whenUnsatisfiable DoNotSchedule");
    return check_label_keys(value, error);
}

static bool check_rules(const struct json *value, struct error *error)
{
    const struct json *all = json_get(value, "topologySpreadConstraints");
    size_t index = 0;
    JSON_FOR_EACH (spread, all) {
        for (const struct json *other = all->first; other != spread; other = other->next) {
            if (json_equal(json_get(other, "topologyKey"), json_get(spread, "topologyKey")) &&
                json_equal(json_get(other, "whenUnsatisfiable"),
                           json_get(spread, "whenUnsatisfiable")))
                return error_set(error,
                                 "topologySpreadConstraints[%zu].topologyKey: an earlier "
                                 "constraint has the same key and whenUnsatisfiable",
                                 index);
        }
        index++;
    }
    return true;
}

static const struct shape label_test = {
    FIELDS({"key", LABEL_KEY, .required = true},
           {"operator", ONE_OF("In", "NotIn", "Exists", "DoesNotExist"), .required = true},
           {"values", LABEL_VALUE, .list = true}),
    check_expression};
static const struct shape label_selector = {
    .fields =
        FIELDS({"matchLabels", .type = JSON_OBJECT}, {"matchExpressions", LIST_OF(label_test)})};

static const struct shape node_test = {
    FIELDS(
        {"key", LABEL_KEY, .required = true},
        {"operator", ONE_OF("In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"), .required = true},
        {"values", LABEL_VALUE, .list = true}),
    check_expression};
static const struct shape field_test = {
    FIELDS({"key", ONE_OF("metadata.name"), .required = true},
           {"operator", ONE_OF("In", "NotIn"), .required = true}, {"values", NAME, .list = true}),
    check_field_test};
static const struct shape node_term = {
    FIELDS({"matchExpressions", LIST_OF(node_test)}, {"matchFields", LIST_OF(field_test)}),
    check_node_term};
static const struct shape node_selector = {
    .fields = FIELDS({"nodeSelectorTerms", LIST_OF(node_term), .required = true})};
static const struct shape node_preference = {
    .fields = FIELDS({"weight", NUMBER(1, 100), .required = true},
                     {"preference", MAPPING(node_term), .required = true})};
static const struct shape node_affinity = {
    .fields = FIELDS({AFFINITY_REQUIRED, MAPPING(node_selector)},
                     {AFFINITY_PREFERRED, LIST_OF(node_preference)})};

static const struct shape pod_term = {FIELDS({"labelSelector", MAPPING(label_selector)},
                                             {"namespaces", NAME, .list = true},
                                             {"namespaceSelector", MAPPING(label_selector)},
                                             {"topologyKey", LABEL_KEY, .required = true},
                                             {"matchLabelKeys", LABEL_KEY, .list = true},
                                             {"mismatchLabelKeys", LABEL_KEY, .list = true}),
                                      check_label_keys};
static const struct shape pod_preference = {
    .fields = FIELDS({"weight", NUMBER(1, 100), .required = true},
                     {"podAffinityTerm", MAPPING(pod_term), .required = true})};
static const struct shape pod_affinity = {
    .fields = FIELDS({AFFINITY_REQUIRED, LIST_OF(pod_term)},
                     {AFFINITY_PREFERRED, LIST_OF(pod_preference)})};
static const struct shape affinity = {.fields = FIELDS({"nodeAffinity", MAPPING(node_affinity)},
                                                       {"podAffinity", MAPPING(pod_affinity)},
                                                       {"podAntiAffinity", MAPPING(pod_affinity)})};

static const struct shape toleration = {
    FIELDS({"key", LABEL_KEY}, {"operator", ONE_OF("Equal", "Exists")}, {"value", LABEL_VALUE},
           {"effect", ONE_OF("NoSchedule", "PreferNoSchedule", "NoExecute")},
           {"tolerationSeconds", NUMBER(INT64_MIN + 1, INT64_MAX)}),
    check_toleration};
static const struct shape spread = {
    FIELDS({"maxSkew", NUMBER(1, INT32_MAX), .required = true},
           {"topologyKey", LABEL_KEY, .required = true},
           {"whenUnsatisfiable", ONE_OF("DoNotSchedule", "ScheduleAnyway"), .required = true},
           {"labelSelector", MAPPING(label_selector)}, {"minDomains", NUMBER(1, INT32_MAX)},
           {"nodeAffinityPolicy", ONE_OF("Honor", "Ignore")},
           {"nodeTaintsPolicy", ONE_OF("Honor", "Ignore")},
           {"matchLabelKeys", LABEL_KEY, .list = true}),
    check_spread};
static const struct shape rules = {FIELDS({"affinity", MAPPING(affinity)},
                                          {"tolerations", LIST_OF(toleration)},
                                          {"topologySpreadConstraints", LIST_OF(spread)}),
                                   check_rules};

/* From here on, a message is to follow the name of the value that was checked. */

static bool check_text(const struct field *field, const struct json *value, struct error *error)
{
    if (strlen(value->text) != value->length)
        return error_set(error, ": holds a NUL character");
    if (field->choices == NULL)
        return field->is_valid(value->text) ||
               error_set(error, ": \"%.320s\" is not a valid %s", value->text, field->noun);
    struct buffer choices = {0};
    bool known = false;
    for (const char *const *choice = field->choices; *choice != NULL; choice++) {
        known = known || text_equal(*choice, value->text);
        buffer_format(&choices, "%s%s", choices.length == 0 ? "" : ", ", *choice);
    }
    if (!known)
        error_set(error, ": \"%.64s\" is not one of %s", value->text, buffer_text(&choices));
    buffer_release(&choices);
    return known;
}

static bool check_labels(const struct json *value, struct error *error)
{
    struct labels labels = labels_decode(value->arena, value);
    if (labels.count != json_count(value))
        return error_set(error, ": must map label keys to strings");
    return labels_validate(&labels, error) || error_prefix(error, ": ");
}

static bool check_mapping(const struct shape *shape, struct json *value, struct error *error);

static bool check_value(const struct field *field, struct json *value, struct error *error)
{
    if (field->type == JSON_NUMBER) {
        int64_t number = json_int(value, INT64_MIN);
        if (number >= field->least && number <= field->most)
            return true;
        return field->least < 0 ? error_set(error, ": must be a whole number")
                                : error_set(error, ": must be a whole number from %lld to %lld",
                                            (long long)field->least, (long long)field->most);
    }
    if (value->type != field->type)
        return error_set(error, ": must be a %s",
                         field->type == JSON_STRING ? "string" : "mapping");
    if (field->type == JSON_STRING)
        return check_text(field, value, error);
    return field->shape == NULL ? check_labels(value, error)
                                : check_mapping(field->shape, value, error);
}

static bool check_list(const struct field *field, struct json *list, struct error *error)
{
    if (list->type != JSON_ARRAY)
        return error_set(error, ": must be a list");
    if (json_count(list) > PLACEMENT_LIST_MAX && !text_equal(field->name, "values"))
        return error_set(error, ": has more than %d items", PLACEMENT_LIST_MAX);
    size_t index = 0;
    for (struct json *item = list->first; item != NULL; item = item->next, index++) {
        if (!check_value(field, item, error))
            return error_prefix(error, "[%zu]", index);
    }
    return true;
}

/* An empty selector is not: it selects everything. */
static bool is_as_if_absent(const struct field *field, const struct json *value)
{
    return value->type == JSON_NULL ||
           (value->length == 0 && value->type == (field->list ? JSON_ARRAY : field->type) &&
            (field->list || field->shape == NULL));
}

static const struct field *find_field(const struct shape *shape, const char *name,
                                      struct error *error)
{
    struct spelling spelling = {.word = name};
    for (const struct field *field = shape->fields; field->name != NULL; field++) {
        if (text_equal(field->name, name))
            return field;
        spelling_offer(&spelling, field->name);
    }
    if (spelling.best == NULL)
        error_set(error, ".%.128s: is not a known field", name);
    else
        error_set(error, ".%.128s: is not a known field; did you mean %s?", name, spelling.best);
    return NULL;
}

static bool check_mapping(const struct shape *shape, struct json *value, struct error *error)
{
    for (struct json *member = value->first, *next = NULL; member != NULL; member = next) {
        next = member->next;
        const struct field *field = find_field(shape, member->key, error);
        if (field == NULL)
            return false;
        if (is_as_if_absent(field, member))
            json_remove(value, member->key);
        else if (!(field->list ? check_list : check_value)(field, member, error))
            return error_prefix(error, ".%s", field->name);
    }
    for (const struct field *field = shape->fields; field->name != NULL; field++) {
        if (field->required && json_get(value, field->name) == NULL)
            return error_set(error, ".%s: is required", field->name);
    }
    return shape->check == NULL || shape->check(value, error) || error_prefix(error, ".");
}

static bool check_whole(const struct shape *shape, struct json *value, struct error *error)
{
    if (check_mapping(shape, value, error))
        return true;
    memmove(error->message, error->message + 1, strlen(error->message)); /* The leading dot. */
    return false;
}

struct json *placement_rules_decode(struct arena *arena, const struct json *spec,
                                    struct error *error)
{
    struct json *copy = json_new(arena, JSON_OBJECT);
    for (const struct field *field = rules.fields; field->name != NULL; field++)
        json_put(copy, field->name, json_get(spec, field->name));
    return check_whole(&rules, copy, error) ? copy : NULL;
}

struct json *placement_rules_parse(struct arena *arena, const char *text, struct error *error)
{
    if (strlen(text) > PLACEMENT_ANNOTATION_MAX_BYTES) {
        error_set(error, "is longer than %zu KiB", PLACEMENT_ANNOTATION_MAX_BYTES >> 10);
        return NULL;
    }
    const struct json *documents = yaml_parse(arena, text, strlen(text), error);
    if (documents == NULL)
        return NULL;
    if (json_count(documents) > 1 ||
        (documents->first != NULL && documents->first->type != JSON_OBJECT)) {
        error_set(error, "must be one mapping, of nodeAffinity, podAffinity and podAntiAffinity");
        return NULL;
    }
    /* Anchors can make a short text stand for a long one. */
    struct buffer expanded = {0};
    json_write(&expanded, documents);
    bool fits =
        expanded.length <= 2 * PLACEMENT_ANNOTATION_MAX_BYTES ||
        error_set(error, "expands to more than %zu KiB", PLACEMENT_ANNOTATION_MAX_BYTES >> 9);
    buffer_release(&expanded);
    if (!fits || (documents->first != NULL && !check_whole(&affinity, documents->first, error)))
        return NULL;
    struct json *parsed = json_new(arena, JSON_OBJECT);
    json_put(parsed, "affinity", documents->first);
    return parsed;
}
