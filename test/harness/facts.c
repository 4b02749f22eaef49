/* Reads the stored objects, with none of the core's code. */
#include "facts.h"

#include "sluice/api/runner.h"
#include "tree.h"

static const struct json *meta(const struct json *object, const char *key)
{
    return json_get(json_get(object, "metadata"), key);
}

const char *fact_name(const struct json *object)
{
    return json_text(meta(object, "name"));
}

const char *fact_label(const struct json *object, const char *key)
{
    return json_text(json_get(meta(object, "labels"), key));
}

const char *fact_annotation(const struct json *object, const char *key)
{
    return json_text(json_get(meta(object, "annotations"), key));
}

int64_t fact_number(const struct json *object, const char *key)
{
    int64_t value = 0;
    (void)text_to_int64(fact_label(object, key), &value);
    return value;
}

bool fact_is(const struct json *object, enum type_id type)
{
    return text_equal(json_text(json_get(object, "kind")), type_get(type)->kind);
}

bool fact_is_deleted(const struct json *object)
{
    return meta(object, "deletionTimestamp") != NULL;
}

bool fact_is_tekton(const struct json *object)
{
    return fact_is(object, TYPE_PIPELINE_RUN) || fact_is(object, TYPE_TASK_RUN);
}

const struct json *fact_owner(const struct store *store, const struct json *object)
{
    JSON_FOR_EACH (reference, meta(object, "ownerReferences")) {
        enum type_id type = type_of_kind(tree_text(reference, "kind"));
        const struct json *owner =
            store_get(store, type, type_get(type)->namespaced ? "default" : NULL,
                      tree_text(reference, "name"));
        if (json_equal(meta(owner, "uid"), json_get(reference, "uid")))
            return owner;
    }
    return NULL;
}

static bool names_owner(const struct json *object, const char *uid)
{
    JSON_FOR_EACH (reference, meta(object, "ownerReferences"))
        if (text_equal(json_text(json_get(reference, "uid")), uid))
            return true;
    return false;
}

bool fact_owns(const struct json *owner, const struct json *object)
{
    return names_owner(object, json_text(meta(owner, "uid")));
}

static const struct json *workload_owned_by(const struct store *store, const char *uid)
{
    const struct json *found = NULL;
    MAP_FOR_EACH (const struct version, workload, &store->current[TYPE_WORKLOAD])
        if (names_owner(workload->object, uid) &&
            (json_at(found, "status.admission") == NULL || tree_is_true(found, "Finished")))
            found = workload->object;
    return found;
}

static const struct json *workload_of_index(const struct store *store, const char *index)
{
    MAP_FOR_EACH (const struct version, workload, &store->current[TYPE_WORKLOAD])
        if (text_equal(fact_annotation(workload->object, SET_INDEX_ANNOTATION), index) &&
            fact_owner(store, workload->object) != NULL)
            return workload->object;
    return NULL;
}

const struct json *fact_workload_of(const struct store *store, const struct json *job)
{
    if (fact_label(job, POD_GROUP_LABEL) != NULL)
        return store_get(store, TYPE_WORKLOAD, "default", fact_label(job, POD_GROUP_LABEL));
    if (fact_label(job, SET_INDEX_LABEL) != NULL)
        return workload_of_index(store, fact_label(job, SET_INDEX_LABEL));
    const struct json *parent = json_first(meta(job, "ownerReferences"));
    bool shares = text_equal(tree_text(parent, "kind"), "StatefulSet");
    return workload_owned_by(store, json_text(shares ? json_get(parent, "uid") : meta(job, "uid")));
}

bool fact_job_ended(const struct json *job)
{
    if (fact_is(job, TYPE_POD)) {
        const char *phase = tree_text(job, "status.phase");
        return text_equal(phase, "Succeeded") || text_equal(phase, "Failed") ||
               json_int(meta(job, "deletionGracePeriodSeconds"), 1) == 0;
    }
    if (fact_is(job, TYPE_JOB))
        return tree_is_true(job, "Complete") || tree_is_true(job, "Failed");
    if (fact_is_tekton(job))
        return tree_condition(job, "Succeeded") != NULL;
    /* The world's controllers set this on the described kinds too. */
    return json_at(job, "status.finishedAt") != NULL;
}

bool fact_job_runs(const struct json *job)
{
    if (job == NULL || fact_job_ended(job))
        return false;
    if (fact_is(job, TYPE_POD))
        return !fact_pod_is_gated(job);
    if (fact_is_tekton(job))
        return json_at(job, "spec.status") == NULL;
    const struct job_kind *kind = job_kind_of(job);
    return kind != NULL && !json_bool(json_at(job, kind->suspend), false) &&
           !tree_is_true(job, "FailureTarget");
}

bool fact_pod_is_queued(const struct json *pod)
{
    return fact_label(pod, "kueue.x-k8s.io/managed") != NULL;
}

bool fact_pod_is_gated(const struct json *pod)
{
    return json_at(pod, "spec.schedulingGates") != NULL;
}

bool fact_pod_runs_on(const struct json *pod, const struct json *workload)
{
    bool linked;
    if (fact_label(pod, LABEL_RUNNER_GROUP) != NULL)
        linked = text_equal(fact_name(pod), fact_name(workload));
    else if (fact_label(pod, POD_SET_LABEL) == NULL)
        linked = false;
    else if (fact_pod_is_queued(pod))
        linked = text_equal(fact_annotation(pod, "kueue.x-k8s.io/workload"), fact_name(workload));
    else
        linked = names_owner(workload, tree_text(json_first(meta(pod, "ownerReferences")), "uid"));
    return linked && fact_job_runs(pod);
}
