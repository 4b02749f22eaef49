/* The API server's rules for pods, above all for those with a scheduling gate. */
#include "pod_rules.h"

#include "tree.h"

#define TERMS                                                                                      \
    "affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms"

static bool holds_all(const struct json *list, const struct json *items)
{
    JSON_FOR_EACH (item, items) {
        bool found = false;
        JSON_FOR_EACH (other, list)
            found = found || (text_equal(item->key, other->key) && json_equal(item, other));
        if (!found)
            return false;
    }
    return true;
}

static bool starts_with(const struct json *term, const struct json *old, const char *key)
{
    const struct json *item = json_first(json_get(term, key));
    JSON_FOR_EACH (earlier, json_get(old, key)) {
        if (item == NULL || !json_equal(item, earlier))
            return false;
        item = item->next;
    }
    return true;
}

static bool check_terms(const struct json *terms, const struct json *old_terms, struct error *error)
{
    if (json_count(old_terms) > 0 && json_count(terms) != json_count(old_terms))
        return error_set(error, "spec." TERMS ": no additions/deletions to non-empty "
                                "NodeSelectorTerms list are allowed");
    const struct json *term = json_first(terms);
    JSON_FOR_EACH (old, old_terms) {
        if ((json_count(old) == 0 && json_count(term) > 0) ||
            !starts_with(term, old, "matchExpressions") || !starts_with(term, old, "matchFields"))
            return error_set(error, "spec." TERMS ": only additions are allowed (no mutations or "
                                    "deletions)");
        term = term->next;
    }
    return true;
}

static struct json *fixed_part(struct arena *arena, const struct json *spec, bool gated)
{
    struct json *rest = json_copy(arena, spec);
    json_remove(rest, "tolerations");
    json_remove(rest, "schedulingGates");
    json_remove(rest, "activeDeadlineSeconds");
    if (gated) {
        json_remove(rest, "nodeSelector");
        json_remove(tree_open(rest, "affinity"), "nodeAffinity");
    }
    return rest;
}

static bool check_update(const struct json *spec, const struct json *old, struct error *error)
{
    bool gated = json_count(json_get(old, "schedulingGates")) > 0;
    if (json_int(json_get(spec, "activeDeadlineSeconds"), INT64_MAX) >
        json_int(json_get(old, "activeDeadlineSeconds"), INT64_MAX))
        return error_set(error, "spec.activeDeadlineSeconds: must be less than or equal to "
                                "previous value");
    if (!holds_all(json_get(spec, "tolerations"), json_get(old, "tolerations")))
        return error_set(error, "spec.tolerations: existing toleration can not be modified");
    if (!holds_all(json_get(old, "schedulingGates"), json_get(spec, "schedulingGates")))
        return error_set(error, "spec.schedulingGates: only deletion is allowed");
    if (gated && !holds_all(json_get(spec, "nodeSelector"), json_get(old, "nodeSelector")))
        return error_set(error,
                         "spec.nodeSelector: only additions to spec.nodeSelector are allowed");
    if (gated && !check_terms(json_at(spec, TERMS), json_at(old, TERMS), error))
        return false;
    struct arena arena = {0};
    bool same = json_equal(fixed_part(&arena, spec, gated), fixed_part(&arena, old, gated));
    arena_release(&arena);
    return same ||
           error_set(error, "spec: Forbidden: pod updates may not change fields other than");
}

bool pod_rules_apply(struct json *pod, const struct json *stored, struct error *error)
{
    const struct json *spec = json_get(pod, "spec");
    if (json_at(pod, "status.phase") == NULL)
        json_put_text(tree_open(pod, "status"), "phase", "Pending");
    if (stored != NULL)
        return json_equal(spec, json_get(stored, "spec")) ||
               check_update(spec, json_get(stored, "spec"), error);
    return json_get(spec, "nodeName") == NULL || json_get(spec, "schedulingGates") == NULL ||
           error_set(error, "spec.nodeName: Forbidden: cannot be set until all schedulingGates "
                            "have been cleared");
}

int64_t pod_rules_grace(const struct json *pod, const struct json *options)
{
    const char *phase = tree_text(pod, "status.phase");
    if (json_at(pod, "spec.nodeName") == NULL || text_equal(phase, "Succeeded") ||
        text_equal(phase, "Failed"))
        return 0;
    return json_int(json_get(options, "gracePeriodSeconds"),
                    json_int(json_at(pod, "spec.terminationGracePeriodSeconds"), 30));
}

bool pod_rules_bind(struct json *pod, const struct json *binding, struct error *error)
{
    if (json_at(pod, "metadata.deletionTimestamp") != NULL)
        return error_set(error, "the pod is being deleted, cannot be assigned to a host");
    if (json_at(pod, "spec.nodeName") != NULL)
        return error_set(error, "the pod is already assigned to a node");
    if (json_at(pod, "spec.schedulingGates") != NULL)
        return error_set(error, "the pod has non-empty .spec.schedulingGates");
    json_put(tree_open(pod, "spec"), "nodeName", json_at(binding, "target.name"));
    return true;
}
