/* The defaults and rules of Jobs, pods, LimitRanges and Namespaces in Kubernetes 1.34. */
#include "builtin.h"

#include <ctype.h>

#include "pod_rules.h"
#include "tree.h"

enum { MAX_LABEL_BYTES = 63, MAX_ANNOTATION_BYTES = 256 * 1024 };

static bool is_label_value(const char *text)
{
    size_t length = text == NULL ? SIZE_MAX : strlen(text);
    if (length > MAX_LABEL_BYTES)
        return false;
    for (size_t i = 0; i < length; i++)
        if (!isalnum((unsigned char)text[i]) &&
            (i == 0 || i == length - 1 || strchr("-_.", text[i]) == NULL))
            return false;
    return true;
}

bool builtin_check_metadata(const struct json *metadata, struct error *error)
{
    JSON_FOR_EACH (label, json_get(metadata, "labels"))
        if (!is_label_value(json_text(label)))
            return error_set(error, "metadata.labels: Invalid value of %s", label->key);
    size_t bytes = 0;
    JSON_FOR_EACH (annotation, json_get(metadata, "annotations")) {
        if (json_text(annotation) == NULL)
            return error_set(error, "metadata.annotations: %s is no string", annotation->key);
        bytes += strlen(annotation->key) + annotation->length;
    }
    return bytes <= MAX_ANNOTATION_BYTES || error_set(error, "metadata.annotations: Too long");
}

static bool is_empty_collection(const struct json *member)
{
    if (member->type == JSON_OBJECT)
        return member->length == 0 &&
               (text_equal(member->key, "labels") || text_equal(member->key, "annotations") ||
                text_equal(member->key, "nodeSelector") || text_equal(member->key, "requests") ||
                text_equal(member->key, "limits"));
    return member->type == JSON_NULL || (member->type == JSON_ARRAY && member->length == 0);
}

static bool holds_quantities(const char *key)
{
    return text_equal(key, "requests") || text_equal(key, "limits") ||
           text_equal(key, "podFixed") || text_equal(key, "default") ||
           text_equal(key, "defaultRequest") || text_equal(key, "max") || text_equal(key, "min");
}

/* What a round trip through a Go struct does: empty maps and lists go, quantities are strings. */
static void normalize(struct json *parent)
{
    for (struct json *child = parent->first, *next; child != NULL; child = next) {
        next = child->next;
        normalize(child);
        if (child->type == JSON_NUMBER && holds_quantities(parent->key))
            child->type = JSON_STRING;
        if (parent->type == JSON_OBJECT && is_empty_collection(child))
            json_remove(parent, child->key);
    }
}

static void default_text(struct json *object, const char *key, const char *text)
{
    if (json_get(object, key) == NULL)
        json_put_text(object, key, text);
}

static void default_int(struct json *object, const char *key, int64_t value)
{
    if (json_get(object, key) == NULL)
        json_put_int(object, key, value);
}

static void default_pod_spec(struct json *spec)
{
    static const char *const lists[] = {"containers", "initContainers"};
    default_int(spec, "terminationGracePeriodSeconds", 30);
    default_text(spec, "dnsPolicy", "ClusterFirst");
    json_open_object(spec, "securityContext");
    default_text(spec, "schedulerName", "default-scheduler");
    for (size_t i = 0; i < ARRAY_LENGTH(lists); i++) {
        const struct json *list = json_get(spec, lists[i]);
        for (struct json *item = list == NULL ? NULL : list->first; item != NULL;
             item = item->next) {
            json_open_object(item, "resources");
            default_text(item, "terminationMessagePath", "/dev/termination-log");
            default_text(item, "terminationMessagePolicy", "File");
            default_text(item, "imagePullPolicy", "Always");
        }
    }
}

static void default_job(struct json *job, bool is_new)
{
    struct json *spec = tree_open(job, "spec");
    if (json_get(spec, "parallelism") == NULL)
        default_int(spec, "completions", 1);
    default_int(spec, "parallelism", 1);
    default_int(spec, "backoffLimit", 6);
    json_put_bool(spec, "manualSelector", json_bool(json_get(spec, "manualSelector"), false));
    json_put_bool(spec, "suspend", json_bool(json_get(spec, "suspend"), false));
    default_text(spec, "completionMode", "NonIndexed");
    default_text(spec, "podReplacementPolicy", "TerminatingOrFailed");
    default_pod_spec(tree_open(spec, "template.spec"));
    struct json *status = tree_open(job, "status");
    static const char *const counts[] = {"active", "succeeded", "failed"};
    for (size_t i = 0; i < ARRAY_LENGTH(counts); i++)
        if (json_int(json_get(status, counts[i]), 0) == 0)
            json_remove(status, counts[i]);
    if (!is_new)
        return;
    const char *uid = tree_text(job, "metadata.uid");
    const char *name = tree_text(job, "metadata.name");
    struct json *labels = tree_open(spec, "template.metadata.labels");
    json_put_text(labels, "batch.kubernetes.io/controller-uid", uid);
    json_put_text(labels, "batch.kubernetes.io/job-name", name);
    json_put_text(labels, "controller-uid", uid);
    json_put_text(labels, "job-name", name);
    json_put_text(tree_open(spec, "selector.matchLabels"), "batch.kubernetes.io/controller-uid",
                  uid);
    if (json_at(job, "metadata.labels") == NULL)
        json_put(tree_open(job, "metadata"), "labels", labels);
}

static struct json *without_scheduling_directives(struct arena *arena, const struct json *template)
{
    struct json *rest = json_copy(arena, template);
    json_remove(tree_open(rest, "metadata"), "labels");
    json_remove(tree_open(rest, "metadata"), "annotations");
    json_remove(tree_open(rest, "spec"), "nodeSelector");
    json_remove(tree_open(rest, "spec"), "tolerations");
    json_remove(tree_open(rest, "spec"), "schedulingGates");
    json_remove(tree_open(rest, "spec.affinity"), "nodeAffinity");
    return rest;
}

static bool differs(const struct json *a, const struct json *b, const char *path)
{
    return !json_equal(json_at(a, path), json_at(b, path));
}

static bool template_change_is_allowed(const struct json *job, const struct json *stored)
{
    if (!json_bool(json_at(stored, "spec.suspend"), false) ||
        json_at(stored, "status.startTime") != NULL)
        return false;
    struct arena arena = {0};
    bool same = json_equal(without_scheduling_directives(&arena, json_at(job, "spec.template")),
                           without_scheduling_directives(&arena, json_at(stored, "spec.template")));
    arena_release(&arena);
    return same;
}

static bool check_job_update(const struct json *job, const struct json *stored, struct error *error)
{
    if (differs(job, stored, "spec.template") && !template_change_is_allowed(job, stored))
        return error_set(error, "spec.template: Invalid value: field is immutable");
    bool elastic = text_equal(tree_text(job, "spec.completionMode"), "Indexed") &&
                   json_equal(json_at(job, "spec.completions"), json_at(job, "spec.parallelism"));
    if (differs(job, stored, "spec.completions") && !elastic)
        return error_set(error, "spec.completions: Invalid value: field is immutable");
    if (json_at(stored, "status.startTime") != NULL && differs(job, stored, "status.startTime") &&
        !json_bool(json_at(job, "spec.suspend"), false))
        return error_set(error, "status.startTime: Required value: startTime cannot be removed "
                                "for unsuspended job");
    int64_t active = json_int(json_at(job, "status.active"), 0);
    if (json_int(json_at(job, "status.ready"), 0) > active)
        return error_set(error, "status.ready: cannot set more ready pods than active");
    return true;
}

static bool check_node_affinity(const struct json *affinity, struct error *error)
{
    const struct json *required =
        json_get(affinity, "requiredDuringSchedulingIgnoredDuringExecution");
    if (required != NULL && json_count(json_get(required, "nodeSelectorTerms")) == 0)
        return error_set(error, "nodeSelectorTerms: must have at least one node selector term");
    return true;
}

static bool check_job(const struct json *job, const struct json *stored, struct error *error)
{
    const struct json *template = json_at(job, "spec.template");
    if (!builtin_check_metadata(json_get(template, "metadata"), error))
        return error_prefix(error, "spec.template.");
    JSON_FOR_EACH (label, json_at(job, "spec.selector.matchLabels"))
        if (!json_equal(label, json_get(json_at(template, "metadata.labels"), label->key)))
            return error_set(error, "`selector` does not match template `labels`");
    JSON_FOR_EACH (label, json_at(template, "spec.nodeSelector"))
        if (!is_label_value(json_text(label)))
            return error_set(error, "spec.template.spec.nodeSelector: Invalid value");
    return check_node_affinity(json_at(template, "spec.affinity.nodeAffinity"), error) &&
           (stored == NULL || check_job_update(job, stored, error));
}

static void inherit(struct json *limit, const char *to, const char *from)
{
    JSON_FOR_EACH (amount, json_get(limit, from))
        if (json_get(json_get(limit, to), amount->key) == NULL)
            json_put(json_open_object(limit, to), amount->key, amount);
}

static void default_limit_range(struct json *range)
{
    struct json *limits = json_open_array(tree_open(range, "spec"), "limits");
    for (struct json *limit = limits->first; limit != NULL; limit = limit->next) {
        if (!text_equal(tree_text(limit, "type"), "Container"))
            continue;
        inherit(limit, "default", "max");
        inherit(limit, "defaultRequest", "default");
        inherit(limit, "defaultRequest", "min");
    }
}

bool builtin_apply(enum type_id type, struct json *object, const struct json *stored,
                   struct error *error)
{
    normalize(object);
    switch (type) {
    case TYPE_JOB:
        default_job(object, stored == NULL);
        return check_job(object, stored, error);
    case TYPE_POD:
        return pod_rules_apply(object, stored, error);
    case TYPE_LIMIT_RANGE:
        default_limit_range(object);
        return true;
    case TYPE_NAMESPACE:
        json_put_text(tree_open(object, "metadata.labels"), "kubernetes.io/metadata.name",
                      tree_text(object, "metadata.name"));
        return true;
    case TYPE_EVENT:
        return text_equal(tree_text(object, "involvedObject.namespace"),
                          tree_text(object, "metadata.namespace")) ||
               text_equal(tree_text(object, "metadata.namespace"), "default") ||
               error_set(error, "involvedObject.namespace: does not match event.namespace");
    default:
        return true;
    }
}
