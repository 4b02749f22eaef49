/* Whether a pod needs quota or slots of its own, and in which Workload. */
#include "sluice/api/queued_pod.h"

const char *queued_pod_workload_name(struct arena *arena, const struct lookup *lookup,
                                     const struct queued_pod *pod)
{
    const struct pod_parent_name *name = &pod->parent;
    if (pod->group != NULL && name_is_valid(pod->group))
        return pod->group;
    if (name->kind == KIND_STATEFUL_SET)
        return workload_name_for(arena, kind_get(name->kind), name->name, name->uid);
    if (name->kind == KIND_LEADER_WORKER_SET) {
        const struct pod_parent *parent = pod_parent_find(lookup, pod->meta.namespace, name);
        return parent == NULL
                   ? NULL
                   : workload_name_for(arena, kind_get(name->kind),
                                       arena_format(arena, "%s-%d", name->name, name->index),
                                       parent->meta.uid);
    }
    return pod->prebuilt != NULL && name_is_valid(pod->prebuilt)
               ? pod->prebuilt
               : workload_name_for(arena, pod->meta.type, pod->meta.name, pod->meta.uid);
}

static enum ancestry ancestry_of(const struct lookup *lookup, const struct queued_pod *pod)
{
    return job_queued_ancestor(lookup, pod->meta.namespace, &pod->traits.parent);
}

bool queued_pod_asks_for_quota(const struct lookup *lookup, const struct queued_pod *pod)
{
    const struct settings *settings = lookup->settings;
    if (settings->pods_implied && !pod->has_suspending_parent)
        return false;
    return pod->labelled || pod->prebuilt != NULL || pod->parent.kind != KIND_COUNT ||
           (settings->manage_jobs_without_queue_name && ancestry_of(lookup, pod) == ANCESTRY_NONE);
}

bool queued_pod_is_child(const struct lookup *lookup, const struct queued_pod *pod)
{
    if (pod->traits.parent.kind == NULL)
        return false;
    if (ancestry_of(lookup, pod) == ANCESTRY_QUEUED ||
        (text_equal(pod->traits.parent.kind, kind_get(KIND_RUNNER_GROUP)->name) &&
         text_equal(pod->traits.parent.api_version, SLUICE_API_VERSION) &&
         labels_get(&pod->traits.labels, kind_get(KIND_RUNNER_POD)->label_selector) != NULL))
        return true;
    /* Past a kind that is not watched, such as a ReplicaSet, only the admission's marks tell. */
    const char *name = labels_get(&pod->annotations, ANNOTATION_WORKLOAD);
    const struct workload_object *workload =
        name == NULL ? NULL
                     : (const struct workload_object *)lookup->find(lookup->cache, KIND_WORKLOAD,
                                                                    pod->meta.namespace, name);
    return workload != NULL && workload->owner_uid != NULL &&
           workload->owner_kind != KIND_QUEUED_POD && workload_is_reserving(workload);
}

bool queued_pod_takes_slots(const struct lookup *lookup, const struct queued_pod *pod)
{
    const struct job_traits *traits = &pod->traits;
    /* Tekton hands a run's labels to its pods, and to the pod that keeps them near their volume. */
    bool of_tekton = (text_equal(traits->parent.kind, "TaskRun") &&
                      text_has_prefix(traits->parent.api_version, "tekton.dev/")) ||
                     (text_equal(traits->parent.kind, "StatefulSet") &&
                      labels_get(&traits->labels, "tekton.dev/pipelineRun") != NULL);
    bool asks = pod->has_suspending_parent || traits->group != NULL || traits->policy != NULL ||
                traits->limit != NULL;
    return !of_tekton && (asks || !lookup->settings->pods_implied) &&
           ancestry_of(lookup, pod) == ANCESTRY_NONE;
}

enum concurrency_scope queued_pod_scope(const struct lookup *lookup, const struct queued_pod *pod)
{
    return queued_pod_takes_slots(lookup, pod)
               ? concurrency_scope_of(lookup, &pod->meta, &pod->traits)
               : CONCURRENCY_NONE;
}

bool workload_has_references(const struct workload_object *workload, const struct json *references)
{
    struct map stored = {0};
    JSON_FOR_EACH (owner, references == NULL ? NULL : workload->other_owners) {
        if (json_text(json_get(owner, "uid")) != NULL)
            map_put(&stored, json_text(json_get(owner, "uid")), (void *)owner);
    }
    bool all = true;
    JSON_FOR_EACH (reference, references)
        all = all && map_get(&stored, json_text(json_get(reference, "uid"))) != NULL;
    map_release(&stored);
    return all;
}
