/* The fields of a pod template that placement changes, and those that must wait for the pod. */
#include "site.h"

#define NODE_AFFINITY "spec.affinity.nodeAffinity"
#define SPREAD "topologySpreadConstraints"

static bool is_empty(const struct json *value)
{
    return value == NULL || (value->text == NULL && value->length == 0);
}

void directive_put(struct json *target, const char *path, const struct json *value)
{
    const char *dot = strchr(path, '.');
    if (is_empty(value) && is_empty(json_at(target, path)))
        return;
    if (dot == NULL) {
        if (is_empty(value))
            json_remove(target, path);
        else
            json_put(target, path, value);
        return;
    }
    const char *key = arena_bytes(target->arena, path, (size_t)(dot - path));
    struct json *child = json_open_object(target, key);
    directive_put(child, dot + 1, value);
    if (is_empty(child))
        json_remove(target, key);
}

void directives_copy(struct json *template, const struct json *from)
{
    static const char *const paths[] = {"metadata.labels",   "metadata.annotations",
                                        "spec.nodeSelector", "spec.tolerations",
                                        "spec.affinity",     "spec.topologySpreadConstraints"};
    for (size_t i = 0; i < ARRAY_LENGTH(paths); i++)
        directive_put(template, paths[i], json_at(from, paths[i]));
}

struct json *directive_changes(struct arena *arena, const struct json *own,
                               const struct json *wanted, const char *path)
{
    struct json *changes = json_new(arena, JSON_OBJECT);
    const struct json *present = json_at(own, path);
    JSON_FOR_EACH (member, json_at(wanted, path)) {
        if (member->key != NULL && !json_equal(member, json_get(present, member->key)))
            json_put(changes, member->key, member);
    }
    return changes;
}

struct json *tolerations_added(struct arena *arena, const struct json *own,
                               const struct json *wanted)
{
    struct tolerations all = tolerations_decode(arena, json_at(own, "spec.tolerations"));
    struct tolerations more = tolerations_decode(arena, json_at(wanted, "spec.tolerations"));
    size_t own_count = all.count;
    tolerations_merge(arena, &all, &more);
    if (all.count == own_count)
        return NULL;
    return tolerations_encode(arena,
                              &(struct tolerations){all.items + own_count, all.count - own_count});
}

static const struct json *canonical_affinity(struct arena *arena, const struct json *template)
{
    const struct json *affinity = json_at(template, NODE_AFFINITY);
    struct node_rules rules = {0};
    struct error unused;
    return node_affinity_decode(arena, affinity, &rules, &unused)
               ? node_affinity_encode(arena, &rules)
               : affinity;
}

static struct json *open_annotations(struct json *template)
{
    return json_open_object(json_open_object(template, "metadata"), "annotations");
}

struct json *directives_defer(struct arena *arena, const struct json *own,
                              const struct json *wanted, bool affinity_too)
{
    struct json *result = json_copy(arena, wanted);
    struct json *late = json_new(arena, JSON_OBJECT);
    if (affinity_too) {
        const struct json *affinity = canonical_affinity(arena, wanted);
        if (!json_equal(canonical_affinity(arena, own), affinity))
            directive_put(late, "nodeAffinity", affinity);
        directive_put(result, "spec.affinity", json_at(own, "spec.affinity"));
    }
    if (!json_equal(json_at(own, "spec." SPREAD), json_at(wanted, "spec." SPREAD)))
        directive_put(late, SPREAD, json_at(wanted, "spec." SPREAD));
    directive_put(result, "spec." SPREAD, json_at(own, "spec." SPREAD));

    /* Controllers merge annotations into their Jobs, so only "{}" erases an earlier admission's. */
    if (!is_empty(late) || json_get(json_at(wanted, "metadata.labels"), LABEL_POD_SET) != NULL) {
        struct buffer text = {0};
        json_write_sorted(&text, late);
        json_put_text(open_annotations(result), ANNOTATION_LATE_PLACEMENT, buffer_text(&text));
        buffer_release(&text);
    }
    return result;
}

static const struct json *late_annotation(const struct json *template)
{
    const struct json *value =
        json_get(json_at(template, "metadata.annotations"), ANNOTATION_LATE_PLACEMENT);
    return json_is(value, JSON_STRING) ? value : NULL;
}

void directives_recall(struct json *template)
{
    const struct json *annotation = late_annotation(template);
    if (annotation == NULL)
        return;
    struct error unused; /* The pod's webhook refuses what cannot be read. */
    const struct json *late =
        json_parse(template->arena, annotation->text, annotation->length, &unused);
    if (json_get(late, "nodeAffinity") != NULL)
        directive_put(template, NODE_AFFINITY, json_get(late, "nodeAffinity"));
    if (json_get(late, SPREAD) != NULL)
        directive_put(template, "spec." SPREAD, json_get(late, SPREAD));
    struct json *others = json_copy(template->arena, json_at(template, "metadata.annotations"));
    json_remove(others, ANNOTATION_LATE_PLACEMENT);
    directive_put(template, "metadata.annotations", others);
}

static bool narrow_pod(struct json *pod, const struct json *affinity, struct error *error)
{
    struct arena *arena = pod->arena;
    struct node_rules own = {0}, late = {0};
    if (!node_affinity_decode(arena, affinity, &late, error))
        return error_prefix(error, "nodeAffinity");
    if (!node_affinity_decode(arena, json_at(pod, NODE_AFFINITY), &own, error))
        return error_prefix(error, "cannot be added to " NODE_AFFINITY);
    /* The annotation repeats the pod's own preferences, which must not count twice. */
    own.preferred.count = 0;
    if (!node_rules_narrow(arena, &own, &late, error))
        return false;
    directive_put(pod, NODE_AFFINITY, node_affinity_encode(arena, &own));
    return true;
}

bool descriptor_place_pod(struct json *pod, struct error *error)
{
    const struct json *annotation = late_annotation(pod);
    if (annotation == NULL)
        return true;
    const struct json *late = json_parse(pod->arena, annotation->text, annotation->length, error);
    if (late == NULL)
        return false;
    const struct json *spread = json_get(late, SPREAD);
    if (late->type != JSON_OBJECT || (spread != NULL && spread->type != JSON_ARRAY))
        return error_set(error, "must be an object with nodeAffinity or a list of " SPREAD);
    if (json_get(late, "nodeAffinity") != NULL &&
        !narrow_pod(pod, json_get(late, "nodeAffinity"), error))
        return false;
    JSON_FOR_EACH (constraint, spread) {
        struct json *constraints = json_open_array(json_open_object(pod, "spec"), SPREAD);
        bool present = false;
        JSON_FOR_EACH (own, constraints)
            present = present || json_equal(own, constraint);
        if (!present)
            json_put(constraints, NULL, constraint);
    }
    /* A webhook may be called twice for one pod. */
    json_remove(open_annotations(pod), ANNOTATION_LATE_PLACEMENT);
    return true;
}
