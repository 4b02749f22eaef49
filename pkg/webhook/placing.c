/* Applies placement when a job or a pod is created, and keeps an update from undoing it. */
#include "sluice/api/decode.h"
#include "sluice/api/queued_pod.h"
#include "sluice/descriptor.h"
#include "sluice/placement.h"
#include "tekton.h"
#include "verdict.h"

static const struct labels no_labels;

static const struct labels *namespace_labels(const struct verdict *verdict)
{
    const struct labels *labels = verdict_namespace_labels(verdict);
    return labels == NULL ? &no_labels : labels;
}

typedef bool policy_filter(const struct placement_policy_object *policy);

/* All of them, where wanted is NULL. The caller releases the vector. */
static struct vector list_policies(struct verdict *verdict, policy_filter *wanted)
{
    struct vector all = verdict_list(verdict, KIND_PLACEMENT_POLICY), policies = {0};
    VECTOR_FOR_EACH (struct placement_policy_object, policy, &all) {
        if (wanted != NULL && !wanted(policy))
            continue;
        vector_push(&policies, policy);
        if (selector_is_choosy(&policy->namespaces))
            verdict_await_namespace(verdict);
    }
    vector_release(&all);
    return policies;
}

/* path names the template, and is empty for a pod. Returns whether the template has changed. */
static bool place(struct verdict *verdict, const struct vector *policies, struct json *template,
                  const char *path)
{
    struct error error;
    const struct json *before = json_copy(verdict->arena, json_get(template, "spec"));
    if (verdict->refusals.count > 0)
        return false;
    if (template == verdict->edited && !descriptor_place_pod(template, &error)) {
        verdict_refuse(verdict, ANNOTATION_PATH(ANNOTATION_LATE_PLACEMENT) ": %s", error.message);
        return false;
    }
    if (!placement_apply(policies, namespace_labels(verdict), verdict->edited, template, &error)) {
        verdict_refuse(verdict, "%s", error.message);
        return false;
    }
    const struct json *spec = json_get(template, "spec");
    if (json_equal(before, spec))
        return false;
    const char *record = decode_annotation(verdict->edited, ANNOTATION_PLACEMENT);
    if (!placement_is_possible(spec))
        verdict_warn(verdict,
                     "%s%sspec.affinity: no node can match both the pods' own placement and %s%s",
                     path, text_is_empty(path) ? "" : ".", record == NULL ? "" : "PlacementPolicy ",
                     record == NULL ? ANNOTATION_AFFINITY : record);
    return true;
}

void verdict_place(struct verdict *verdict, struct json *template)
{
    struct vector policies = list_policies(verdict, NULL);
    place(verdict, &policies, template, template == verdict->edited ? "" : "spec.template");
    vector_release(&policies);
}

/* Whether it can give the pods of one group different flavors. */
static bool can_part_a_group(const struct placement_policy_object *policy)
{
    return selector_is_choosy(&policy->selector) &&
           (json_at(policy->rules, "affinity.nodeAffinity." AFFINITY_REQUIRED) != NULL ||
            json_get(policy->rules, "tolerations") != NULL);
}

/* Policies count by name, so that editing one leaves a replacement its role. */
const char *verdict_role(struct verdict *verdict)
{
    static const char *const sources[] = {ANNOTATION_AFFINITY, ANNOTATION_PLACEMENT};
    struct json *spec = json_copy(verdict->arena, json_get(verdict->new.json, "spec"));
    struct json *placed = json_copy(verdict->arena, verdict->new.json);
    struct vector policies = list_policies(verdict, can_part_a_group);
    struct error unused; /* The pod is refused for it when it is placed. */
    bool ok = placement_apply(&policies, namespace_labels(verdict), placed, placed, &unused);
    vector_release(&policies);
    for (size_t i = 0; ok && json_is(spec, JSON_OBJECT) && i < ARRAY_LENGTH(sources); i++) {
        const char *text = decode_annotation(placed, sources[i]);
        if (text != NULL)
            json_put_text(json_open_object(spec, "affinity"), sources[i], text);
    }
    return pod_role_hash(verdict->arena, spec);
}

static bool any_selects(const struct verdict *verdict, const struct vector *policies)
{
    struct labels labels =
        labels_decode(verdict->arena, json_at(verdict->edited, "metadata.labels"));
    VECTOR_FOR_EACH (const struct placement_policy_object, policy, policies) {
        if (placement_selects(policy, namespace_labels(verdict), &labels))
            return true;
    }
    return false;
}

void verdict_place_job(struct verdict *verdict, bool is_child)
{
    const struct kind *kind = verdict->new.object->type;
    const struct lookup *lookup = verdict->view->lookup;
    struct vector policies = is_child ? (struct vector){0} : list_policies(verdict, NULL);
    struct job_pod_sets sets;
    struct error error;
    verdict_mark(verdict, "annotations", ANNOTATION_PLACEMENT, NULL);
    if (!job_list_pod_sets(kind, lookup, verdict->arena, verdict->new.json, &sets, &error)) {
        sets.count = 0;
        if (any_selects(verdict, &policies) ||
            decode_annotation(verdict->edited, ANNOTATION_AFFINITY) != NULL)
            verdict_refuse(verdict, "%s, so its pods cannot be placed", error.message);
    }
    for (size_t i = 0; i < sets.count; i++) {
        const struct job_pod_set *set = &sets.items[i];
        struct json *template = json_copy(verdict->arena, set->template);
        if (json_is(template, JSON_OBJECT) && place(verdict, &policies, template, set->path))
            kind->adapter->edit_template(kind, lookup, verdict->edited, i,
                                         json_diff(verdict->arena, set->template, template));
    }
    vector_release(&policies);
}

/* A run's pods must all join this one, so it must be on a node that they may use. */
static void place_assistant(struct verdict *verdict)
{
    const struct json *own = json_get(verdict->new.json, "spec");
    verdict_place(verdict, verdict->edited);
    struct json *spec = json_open_object(verdict->edited, "spec");
    json_put(spec, "topologySpreadConstraints", json_get(own, "topologySpreadConstraints"));
    struct json *affinity = (struct json *)json_get(spec, "affinity");
    if (affinity == NULL)
        return;
    json_put(affinity, "podAffinity", json_at(own, "affinity.podAffinity"));
    json_put(affinity, "podAntiAffinity", json_at(own, "affinity.podAntiAffinity"));
}

/* A job's pods were placed with their job, and a DaemonSet's or a kubelet's have their node. */
static bool is_job_of_its_own(const struct verdict *verdict)
{
    const struct lookup *lookup = verdict->view->lookup;
    const struct queued_pod *pod = (const struct queued_pod *)verdict->new.object;
    if (pod == NULL || verdict->settings->pods_implied)
        return false;
    const struct job_parent *parent = &pod->traits.parent;
    return !text_equal(parent->kind, "DaemonSet") && !text_equal(parent->kind, "Node") &&
           !queued_pod_is_child(lookup, pod) &&
           job_queued_ancestor(lookup, verdict->namespace, parent) == ANCESTRY_NONE;
}

static void place_plain_pod(struct verdict *verdict)
{
    struct vector policies = is_job_of_its_own(verdict)
                                 ? list_policies(verdict, placement_takes_plain_pods)
                                 : (struct vector){0};
    place(verdict, &policies, verdict->edited, "");
    vector_release(&policies);
}

void verdict_place_free_pod(struct verdict *verdict)
{
    const struct json *pod = verdict->new.json;
    bool tekton = verdict->settings->pipeline_runs || verdict->settings->task_runs;
    if (tekton && text_equal(decode_label(pod, LABEL_COMPONENT), TEKTON_ASSISTANT))
        place_assistant(verdict);
    else if (tekton && decode_label(pod, LABEL_TASK_RUN) != NULL)
        verdict_place(verdict, verdict->edited);
    else
        place_plain_pod(verdict);
}

/* A pod is its own one pod set. There are none where they cannot be read. */
static void list_pod_sets(const struct verdict *verdict, const struct version *version,
                          struct job_pod_sets *sets)
{
    const struct kind *kind = version->object->type;
    struct error error;
    sets->items[0] =
        (struct job_pod_set){.name = DEFAULT_POD_SET, .path = "spec", .template = version->json};
    sets->count = 1;
    if (kind->adapter != NULL && !job_list_pod_sets(kind, verdict->view->lookup, verdict->arena,
                                                    version->json, sets, &error))
        sets->count = 0;
}

static const struct json *spec_named(const struct job_pod_sets *sets, const char *name)
{
    for (size_t i = 0; i < sets->count; i++) {
        if (text_equal(sets->items[i].name, name))
            return json_get(sets->items[i].template, "spec");
    }
    return NULL;
}

/* A policy binds the pod sets that the job gains, and all of them if the job comes under it. */
static void guard_policy(struct verdict *verdict, const struct placement_policy_object *policy,
                         const struct job_pod_sets *before, const struct job_pod_sets *after)
{
    struct labels old =
        labels_decode(verdict->arena, json_at(verdict->old.json, "metadata.labels"));
    struct labels new =
        labels_decode(verdict->arena, json_at(verdict->new.json, "metadata.labels"));
    const char *name = policy->meta.name;
    bool had =
        placement_is_recorded(decode_annotation(verdict->old.json, ANNOTATION_PLACEMENT), name);
    bool joins = !had && placement_selects(policy, namespace_labels(verdict), &new) &&
                 !placement_selects(policy, namespace_labels(verdict), &old);
    for (size_t i = 0; (had || joins) && i < after->count; i++) {
        const struct job_pod_set *set = &after->items[i];
        if ((had && spec_named(before, set->name) != NULL) ||
            placement_is_within(json_get(set->template, "spec"), policy->rules))
            continue;
        if (had)
            verdict_refuse(verdict, "%s: a new pod set must have what PlacementPolicy %s gives",
                           set->path, name);
        else
            verdict_refuse(verdict,
                           "metadata.labels: the change would bring the %s under PlacementPolicy "
                           "%s, which is applied only at creation; create it anew",
                           verdict->kind, name);
        return;
    }
}

void verdict_guard_placement(struct verdict *verdict)
{
    static const char *const fixed[] = {ANNOTATION_PLACEMENT, ANNOTATION_AFFINITY};
    for (size_t i = 0; i < ARRAY_LENGTH(fixed); i++) {
        if (!text_equal(decode_annotation(verdict->old.json, fixed[i]),
                        decode_annotation(verdict->new.json, fixed[i])))
            verdict_refuse(verdict, ANNOTATION_PATH("%s") ": cannot be changed after creation",
                           fixed[i]);
    }
    struct job_pod_sets before, after;
    list_pod_sets(verdict, &verdict->old, &before);
    list_pod_sets(verdict, &verdict->new, &after);
    const char *record = decode_annotation(verdict->old.json, ANNOTATION_PLACEMENT);
    if (record != NULL && before.count > 0 && after.count == 0)
        verdict_refuse(verdict,
                       "spec: the pod templates that PlacementPolicy %s placed must stay readable",
                       record);
    for (size_t i = 0; record != NULL && i < after.count; i++) {
        const struct job_pod_set *set = &after.items[i];
        if (!placement_is_within(json_get(set->template, "spec"), spec_named(&before, set->name)))
            verdict_refuse(verdict,
                           "%s: was placed by PlacementPolicy %s, so its affinity and spread "
                           "constraints can only be added to",
                           set->path, record);
    }
    struct vector policies = verdict_list(verdict, KIND_PLACEMENT_POLICY);
    VECTOR_FOR_EACH (const struct placement_policy_object, policy, &policies)
        guard_policy(verdict, policy, &before, &after);
    vector_release(&policies);
}
