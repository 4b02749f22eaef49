/* The rules that Kubernetes has in code: names, labels, annotations and containers' resources. */
#include <ctype.h>

#include "sluice/api/quantity.h"
#include "sluice/api/selector.h"
#include "walk.h"

#define LABEL_LENGTH 63
#define ANNOTATIONS_BYTES ((size_t)256 << 10)

static bool is_kind(const struct walk *walk, const char *kind)
{
    return !walk->schema->custom && text_equal(walk->schema->kind, kind);
}

static bool is_plain_name(const char *name)
{
    return name_is_valid(name) && strlen(name) <= LABEL_LENGTH && strchr(name, '.') == NULL;
}

static void check_names(struct walk *walk, const struct json *metadata)
{
    const struct json *name = json_get(metadata, "name");
    const struct json *prefix = json_get(metadata, "generateName");
    const struct json *namespace = json_get(metadata, "namespace");
    const char *text = json_text(name), *field = "name";
    if (text_is_empty(text) && !text_is_empty(json_text(prefix))) {
        /* The server cuts a long prefix, and adds five characters. */
        text = arena_format(&walk->schema->all->scratch, "%.58sxxxxx", prefix->text);
        name = prefix;
        field = "generateName";
    }
    if (text_is_empty(text) && (name == NULL || name->type == JSON_STRING))
        walk_fault_in(walk, field, name, "Required value");
    else if (text != NULL &&
             !(is_kind(walk, "Namespace") ? is_plain_name(text) : name_is_valid(text)))
        walk_fault_in(walk, field, name,
                      "must be a name of at most %d lower-case letters, digits and inner %s",
                      is_kind(walk, "Namespace") ? LABEL_LENGTH : 253,
                      is_kind(walk, "Namespace") ? "'-'" : "'-' and '.'");
    else if (text != NULL && is_kind(walk, "Job") && strlen(text) > LABEL_LENGTH)
        walk_fault_in(walk, field, name, "must have at most %d characters", LABEL_LENGTH);
    if (walk->schema->namespaced && !text_is_empty(json_text(namespace)) &&
        !is_plain_name(namespace->text))
        walk_fault_in(walk, "namespace", namespace,
                      "must be a name of at most %d lower-case letters, digits and inner '-'",
                      LABEL_LENGTH);
}

static void check_labels(struct walk *walk, const struct json *parent, const char *field)
{
    const struct json *labels = json_get(parent, field);
    if (!json_is(labels, JSON_OBJECT))
        return;
    bool annotations = text_equal(field, "annotations");
    struct walk_position outside = walk_field(walk, field, labels);
    size_t bytes = 0;
    JSON_FOR_EACH (label, labels) {
        struct walk_position position = walk_key(walk, label->key, label);
        char *key = arena_text(&walk->schema->all->scratch, label->key);
        for (char *letter = key; annotations && *letter != '\0'; letter++)
            *letter = (char)tolower((unsigned char)*letter);
        if (!label_key_is_valid(key))
            walk_fault(walk, "the key must be a name such as app or example.com/app");
        if (!annotations && label->type == JSON_STRING && !label_value_is_valid(label->text))
            walk_fault(walk, "must be at most %d letters, digits and inner '-', '_' and '.'",
                       LABEL_LENGTH);
        bytes += strlen(key) + label->length;
        walk_back(walk, position);
    }
    if (annotations && bytes > ANNOTATIONS_BYTES)
        walk_fault(walk, "must have at most %zu bytes in all", ANNOTATIONS_BYTES);
    walk_back(walk, outside);
}

static void check_request(struct walk *walk, const struct json *request, const struct json *limit)
{
    const char *name = request->key;
    bool extended = strchr(name, '/') != NULL && strstr(name, "kubernetes.io/") == NULL;
    bool exact = extended || text_has_prefix(name, "hugepages-");
    quantity wanted, most = 0;
    struct error error;
    if (!quantity_decode(request, &wanted, &error) ||
        (limit != NULL && !quantity_decode(limit, &most, &error)))
        return;
    if (strchr(name, '/') == NULL && !exact && !text_equal(name, "cpu") &&
        !text_equal(name, "memory") && !text_equal(name, "ephemeral-storage"))
        walk_fault(walk, "must be cpu, memory, ephemeral-storage, hugepages-SIZE, or a name with "
                         "a domain such as example.com/gpu");
    else if (extended && wanted % QUANTITY_ONE != 0)
        walk_fault(walk, "must be a whole number");
    else if (exact && (limit == NULL || wanted != most))
        walk_fault(walk, "needs a limit of the same amount");
    else if (limit != NULL && wanted > most)
        walk_fault(walk, "must be at most the limit of %s", limit->text);
}

static void check_resources(struct walk *walk, const struct json *container, const char *path)
{
    const struct json *amounts = json_at(container, path);
    struct walk_position outside = walk_field(walk, path, amounts);
    JSON_FOR_EACH (amount, json_is(amounts, JSON_OBJECT) ? amounts : NULL) {
        struct walk_position position = walk_key(walk, amount->key, amount);
        check_request(walk, amount, json_get(json_at(container, "resources.limits"), amount->key));
        walk_back(walk, position);
    }
    walk_back(walk, outside);
}

static void check_containers(struct walk *walk, const struct json *template, const char *path)
{
    struct walk_position outside = walk_field(walk, path, json_at(template, path));
    size_t index = 0;
    JSON_FOR_EACH (container, json_at(template, path)) {
        struct walk_position position = walk_item(walk, index++, container);
        check_resources(walk, container, "resources.requests");
        check_resources(walk, container, "resources.limits");
        walk_back(walk, position);
    }
    walk_back(walk, outside);
}

static void check_metadata(struct walk *walk, const struct json *owner, bool named)
{
    const struct json *metadata = json_get(owner, "metadata");
    struct walk_position position = walk_field(walk, "metadata", metadata);
    if (named)
        check_names(walk, metadata);
    check_labels(walk, metadata, "labels");
    check_labels(walk, metadata, "annotations");
    walk_back(walk, position);
}

void walk_check_kubernetes(struct walk *walk, const struct json *object)
{
    check_metadata(walk, object, true);
    if (!is_kind(walk, "Job"))
        return;
    const struct json *template = json_at(object, "spec.template");
    struct walk_position outside = walk_field(walk, "spec.template", template);
    check_metadata(walk, template, false);
    check_containers(walk, template, "spec.containers");
    check_containers(walk, template, "spec.initContainers");
    walk_field(walk, "spec", json_get(template, "spec"));
    check_labels(walk, json_get(template, "spec"), "nodeSelector");
    walk_back(walk, outside);
}
