/* Reads one descriptor of a job kind. */
#include "reader.h"

/* One that Sluice writes to, and may have to create. */
static bool check_plain(struct reader *reader, const struct json *value, const char *name)
{
    const char *path = json_text(value);
    return (strchr(path, '[') == NULL && path[0] != '.') ||
           reader_fail(reader, value, "%smust be keys joined by dots, as Sluice writes there",
                       name);
}

static bool read_switch(struct reader *reader, const struct field *field, const struct json *value,
                        void *target)
{
    if (!config_read_path(reader, field, value, target) || !check_plain(reader, value, ""))
        return false;
    return text_has_prefix(value->text, "spec.") ||
           reader_fail(reader, value, "must be below spec");
}

static bool check_references(struct reader *reader, const struct field *field,
                             const struct json *value, void *target)
{
    if (!text_equal(value->key, "$path"))
        return reader_each(reader, field, value, check_references, target);
    struct descriptor_path path = {0};
    return config_read_path(reader, field, value, &path) &&
           (path.steps != NULL || reader_fail(reader, value, "must name a field"));
}

static bool read_object(struct reader *reader, const struct field *field, const struct json *value,
                        void *target)
{
    (void)field;
    *(const struct json **)target = value;
    return reader_expect(reader, value, JSON_OBJECT);
}

static bool read_with_references(struct reader *reader, const struct field *field,
                                 const struct json *value, void *target)
{
    return read_object(reader, field, value, target) &&
           check_references(reader, field, value, NULL);
}

static bool read_template(struct reader *reader, const struct field *field,
                          const struct json *value, void *target)
{
    if (!read_with_references(reader, field, value, target))
        return false;
    return json_count(json_at(value, "spec.containers")) > 0 ||
           reader_fail(reader, value, "must be a pod template with spec.containers");
}

static bool read_order(struct reader *reader, const struct field *field, const struct json *value,
                       void *target)
{
    *(const struct json **)target = value;
    return config_check_strings(reader, field, value, NULL);
}

struct filling {
    char *next;
    size_t size;
};

static bool read_element(struct reader *reader, const struct field *field, const struct json *value,
                         void *target)
{
    struct filling *filling = target;
    filling->next += filling->size;
    return field->read(reader, field, value, filling->next - filling->size);
}

/* An array of the structs that element reads, or NULL on an error. */
static void *read_array(struct reader *reader, const struct field *element,
                        const struct json *value, size_t size, size_t *count)
{
    *count = json_count(value);
    void *items = arena_alloc(&reader->config->arena, *count, size);
    struct filling filling = {items, size};
    bool ok = reader_expect(reader, value, JSON_ARRAY) &&
              reader_each(reader, element, value, read_element, &filling);
    return ok ? items : NULL;
}

#define IN(type, member) .offset = offsetof(struct type, member)

static const struct field charge_fields[] = {
    {"when", config_read_formula, IN(charge_rule, when)},
    {"container", read_with_references, IN(charge_rule, container)},
    {"atLeast", config_read_amounts, IN(charge_rule, at_least)},
    {0},
};

static bool read_charges(struct reader *reader, const struct field *field, const struct json *value,
                         void *target)
{
    (void)field;
    struct pod_set_rule *rule = target;
    const struct field element = {.read = config_read_mapping, .members = charge_fields};
    rule->charges =
        read_array(reader, &element, value, sizeof(*rule->charges), &rule->charge_count);
    return rule->charges != NULL;
}

static const struct field done_fields[] = {
    {"in", config_read_path, IN(done_rule, list), .required = true},
    {"count", config_read_path, IN(done_rule, count), .required = true},
    {"times", config_read_formula, IN(done_rule, times)},
    {0},
};

static const struct field pod_set_fields[] = {
    {"name", config_read_label, IN(pod_set_rule, name)},
    {"each", config_read_path, IN(pod_set_rule, each)},
    {"nameFrom", config_read_path, IN(pod_set_rule, name_from)},
    {"order", read_order, IN(pod_set_rule, order)},
    {"template", config_read_path, IN(pod_set_rule, template), .required = true},
    {"count", config_read_formula, IN(pod_set_rule, count)},
    {"when", config_read_formula, IN(pod_set_rule, when)},
    {"optional", config_read_bool, IN(pod_set_rule, optional)},
    {"defaultTemplate", read_template, IN(pod_set_rule, default_template)},
    {"done", config_read_mapping, IN(pod_set_rule, done), .members = done_fields},
    {"charge", .read = read_charges},
    {0},
};

static bool read_pod_set(struct reader *reader, const struct field *field, const struct json *value,
                         void *target)
{
    const struct pod_set_rule *rule = target;
    if (!config_read_mapping(reader, field, value, target))
        return false;
    if ((rule->name == NULL) == (rule->each.text == NULL))
        return reader_fail(reader, value, "give name for one pod set, or each for several");
    if (rule->name != NULL && (rule->name_from.text != NULL || rule->order != NULL))
        return reader_fail(reader, value, "nameFrom and order go with each, not with name");
    return rule->default_template == NULL ||
           check_plain(reader, json_get(value, "template"), "with a defaultTemplate, template ");
}

static bool read_pod_sets(struct reader *reader, const struct field *field,
                          const struct json *value, void *target)
{
    (void)field;
    struct descriptor *descriptor = target;
    const struct field element = {.read = read_pod_set, .members = pod_set_fields};
    descriptor->pod_sets = read_array(reader, &element, value, sizeof(*descriptor->pod_sets),
                                      &descriptor->pod_set_count);
    return descriptor->pod_sets != NULL;
}

static const struct field refusal_fields[] = {
    {"field", config_read_path, IN(refusal_rule, field), .required = true},
    {"when", config_read_formula, IN(refusal_rule, when)},
    {"because", config_read_text, IN(refusal_rule, because), .required = true},
    {0},
};

static bool read_refusals(struct reader *reader, const struct field *field,
                          const struct json *value, void *target)
{
    (void)field;
    struct descriptor *descriptor = target;
    const struct field element = {.read = config_read_mapping, .members = refusal_fields};
    descriptor->refusals = read_array(reader, &element, value, sizeof(*descriptor->refusals),
                                      &descriptor->refusal_count);
    return descriptor->refusals != NULL;
}

#define LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"

static bool read_kind(struct reader *reader, const struct field *field, const struct json *value,
                      void *target)
{
    if (!config_read_text(reader, field, value, target))
        return false;
    return strspn(value->text, LETTERS "0123456789") == value->length ||
           reader_fail(reader, value, "\"%s\" is not a kind such as Widget", value->text);
}

static bool read_api_version(struct reader *reader, const struct field *field,
                             const struct json *value, void *target)
{
    if (!config_read_text(reader, field, value, target))
        return false;
    const char *slash = strchr(value->text, '/');
    return (slash != NULL && config_is_dns_name(slash + 1, false) &&
            config_is_dns_name(
                arena_bytes(&reader->config->arena, value->text, (size_t)(slash - value->text)),
                true)) ||
           reader_fail(reader, value, "\"%s\" is not a group and version such as example.com/v1",
                       value->text);
}

/* Only the built-in descriptors have the first two. */
#define BUILT_IN_FIELDS 2
static const struct field descriptor_fields[] = {
    {"name", config_read_text, IN(descriptor, name)},
    {"layout", config_read_choice, IN(descriptor, layout),
     .choices = (const char *const[]){[LAYOUT_IN_PLACE] = "InPlace",
                                      [LAYOUT_APP_WRAPPER] = "AppWrapper",
                                      [LAYOUT_TRAIN_JOB] = "TrainJob",
                                      NULL}},
    {"apiVersion", read_api_version, IN(descriptor, api_version), .required = true},
    {"kind", read_kind, IN(descriptor, kind), .required = true},
    {"plural", config_read_label, IN(descriptor, plural), .required = true},
    {"suspend", read_switch, IN(descriptor, suspend), .required = true},
    {"alsoSuspend", read_switch, IN(descriptor, also_suspend)},
    {"defaults", read_object, IN(descriptor, defaults)},
    {"podSets", .read = read_pod_sets, .required = true},
    {"active", config_read_formula, IN(descriptor, active)},
    {"ready", config_read_formula, IN(descriptor, ready)},
    {"succeeded", config_read_formula, IN(descriptor, succeeded)},
    {"failed", config_read_formula, IN(descriptor, failed)},
    {"message", config_read_path, IN(descriptor, message)},
    {"priorityClass", config_read_path, IN(descriptor, priority_class)},
    {"fixedAffinity", config_read_bool, IN(descriptor, fixed_affinity)},
    {"exempt", config_read_formula, IN(descriptor, exempt)},
    {"refuse", .read = read_refusals},
    {0},
};

bool config_read_descriptor(struct reader *reader, const struct json *value, bool built_in,
                            struct descriptor *descriptor)
{
    const struct field mapping = {.members = descriptor_fields + (built_in ? 0 : BUILT_IN_FIELDS)};
    return config_read_mapping(reader, &mapping, value, descriptor);
}
