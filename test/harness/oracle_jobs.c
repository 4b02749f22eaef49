/* What must be true of each job, pod and Workload once the manager has come to rest. */
#include "oracle.h"
#include "sluice/api/runner.h"
#include "tree.h"

static bool is_drained(const struct store *store, const char *queue)
{
    const struct json *both[] = {store_get(store, TYPE_CLUSTER_QUEUE, NULL, queue),
                                 store_get(store, TYPE_LOCAL_QUEUE, "default", queue)};
    return text_equal(tree_text(both[0], "spec.stopPolicy"), "HoldAndDrain") ||
           text_equal(tree_text(both[1], "spec.stopPolicy"), "HoldAndDrain");
}

static bool is_active(const struct json *workload)
{
    return json_bool(json_at(workload, "spec.active"), true);
}

/* 0 for any other kind than Job. */
static int64_t pods_of(const struct json *job)
{
    return MIN_OF(json_int(json_at(job, "spec.parallelism"), 0),
                  json_int(json_at(job, "spec.completions"), 0));
}

/* Such a pod must be replaced, whatever it exits with. */
static bool was_evicted(const struct json *pod)
{
    return fact_is_deleted(pod) && tree_is_true(pod, "TerminationTarget");
}

/* How many the pod's group lacks. */
static int64_t pods_to_come(const struct store *store, const struct json *pod)
{
    int64_t missing = 0;
    (void)text_to_int64(fact_annotation(pod, "kueue.x-k8s.io/pod-group-total-count"), &missing);
    MAP_FOR_EACH (const struct version, version, &store->current[TYPE_POD]) {
        const struct json *other = version->object;
        bool counts = text_equal(tree_text(other, "status.phase"), "Succeeded")
                          ? json_at(other, "metadata.finalizers") != NULL && !was_evicted(other)
                          : !fact_job_ended(other);
        missing -= counts &&
                   text_equal(fact_label(other, POD_GROUP_LABEL), fact_label(pod, POD_GROUP_LABEL));
    }
    return missing;
}

bool oracle_lacks_pods(const struct store *store, const struct json *workload)
{
    if (fact_name(workload)[0] != 'g')
        return false;
    MAP_FOR_EACH (const struct version, pod, &store->current[TYPE_POD])
        if (text_equal(fact_label(pod->object, POD_GROUP_LABEL), fact_name(workload)))
            return pods_to_come(store, pod->object) > 0;
    return true;
}

bool oracle_awaits_thaw(const struct store *store, const struct json *workload)
{
    const struct json *queue = store_get(store, TYPE_CLUSTER_QUEUE, NULL,
                                         tree_text(workload, "status.admission.clusterQueue"));
    return !tree_is_true(workload, "Admitted") && !tree_is_true(workload, "Evicted") &&
           text_equal(tree_text(queue, "status.state"), "Frozen") && !fact_is_deleted(queue);
}

static const char *fault_of_running(const struct store *store, const struct json *job,
                                    const struct json *workload)
{
    const struct json *admission = json_at(workload, "status.admission");
    const char *queue = tree_text(admission, "clusterQueue");
    if (!model_holds_quota(workload))
        return "runs without admission";
    if (tree_is_true(workload, "Evicted") || !is_active(workload) ||
        tree_is_true(workload, CANCELLED) || is_drained(store, queue))
        return "should have been stopped";
    if (store_get(store, TYPE_CLUSTER_QUEUE, NULL, queue) == NULL)
        return "runs in a queue that is gone";
    if (pods_of(job) >
        json_int(json_get(json_first(json_get(admission, "podSetAssignments")), "count"), 0))
        return "runs more pods than were admitted";
    return NULL;
}

static bool is_restored(const struct json *job)
{
    struct pod_stamp stamps[JOB_MAX_POD_SETS];
    return job_pod_stamps(job, stamps) == 0 &&
           text_equal(fact_label(job, "pool"),
                      tree_text(job, "spec.template.spec.nodeSelector.pool"));
}

static const char *fault_of_waiting(const struct store *store, const struct json *job,
                                    const struct json *workload)
{
    const struct json *pod_set = json_first(json_at(workload, "spec.podSets"));
    if (model_holds_quota(workload))
        return oracle_awaits_thaw(store, workload) ? NULL : "holds quota and does not run";
    if (tree_is_true(workload, CANCELLED))
        return job_kind_of(job) == NULL || fact_is(job, TYPE_JOB) ? "is cancelled and has not ended"
                                                                  : NULL;
    if (tree_is_true(workload, "Finished"))
        return "has a finished Workload";
    if (!is_restored(job))
        return "has not got its own template back";
    if (!text_equal(fact_label(job, QUEUE_LABEL), tree_text(workload, "spec.queueName")) ||
        !text_equal(fact_label(job, "kueue.x-k8s.io/priority-class"),
                    tree_text(workload, "spec.priorityClassRef.name")) ||
        (fact_is(job, TYPE_JOB) && pods_of(job) != json_int(json_get(pod_set, "count"), 0)))
        return "has a Workload with another queue, priority or pod count";
    return NULL;
}

static const char *fault_of_job(const struct store *store, const struct json *job)
{
    bool in_pod_group = fact_label(job, POD_GROUP_LABEL) != NULL;
    if (fact_job_ended(job))
        return json_at(job, "metadata.finalizers") != NULL && !in_pod_group
                   ? "is stuck on its finalizer"
                   : NULL;
    const struct json *workload = fact_workload_of(store, job);
    bool runs = fact_job_runs(job);
    if (!runs && in_pod_group && pods_to_come(store, job) > 0)
        return NULL;
    if (fact_label(job, QUEUE_LABEL) == NULL || fact_is_tekton(job))
        return runs || !is_active(workload) || tree_is_true(workload, CANCELLED) ||
                       text_equal(tree_text(tree_condition(workload, SLOTS), "status"), "False")
                   ? NULL
                   : "waits for neither quota nor a slot";
    if (workload == NULL)
        return "has no Workload";
    return runs ? fault_of_running(store, job, workload) : fault_of_waiting(store, job, workload);
}

static const char *fault_of_workload(const struct store *store, const struct json *workload)
{
    const struct json *job = fact_owner(store, workload);
    bool finished = tree_is_true(workload, "Finished");
    if (fact_is_deleted(workload))
        return "is stuck on its finalizer";
    if (finished && json_at(workload, "metadata.finalizers") != NULL)
        return "is finished and keeps its finalizer";
    if (fact_label(job, POD_GROUP_LABEL) != NULL)
        return model_holds_quota(workload) && oracle_lacks_pods(store, workload) &&
                       !tree_is_true(workload, "WaitingForReplacementPods")
                   ? "does not say that it lacks pods"
                   : NULL;
    if (fact_is(job, TYPE_LEADER_WORKER_SET)) {
        int64_t index = 0;
        (void)text_to_int64(fact_annotation(workload, SET_INDEX_ANNOTATION), &index);
        return index >= json_int(json_at(job, "spec.replicas"), 0) ? "has outlived its replicas"
                                                                   : NULL;
    }
    if (job != NULL && !fact_is(job, TYPE_RUNNER_GROUP) && fact_workload_of(store, job) != workload)
        return "is its job's second Workload";
    if (fact_is(job, TYPE_STATEFUL_SET) && json_int(json_at(job, "spec.replicas"), 0) == 0)
        return "has outlived its replicas";
    return (job == NULL || fact_job_ended(job)) && !finished ? "has outlived its job" : NULL;
}

/* A group that is being deleted, or has shrunk, keeps the pods that are busy. */
static bool check_runners(const struct store *store, struct error *error)
{
    const struct json *group = store_get(store, TYPE_RUNNER_GROUP, NULL, "ci");
    int64_t pods = 0, busy = 0, queued = 0, seats = 0;
    MAP_FOR_EACH (const struct version, job, &store->current[TYPE_RUNNER_JOB]) {
        busy += text_equal(tree_text(job->object, "status.phase"), "Running");
        queued += text_equal(tree_text(job->object, "status.reason"), "WaitingForRunner");
        if (json_at(job->object, "status.phase") == NULL)
            return error_set(error, "RunnerJob %s has no phase", job->key);
    }
    MAP_FOR_EACH (const struct version, workload, &store->current[TYPE_WORKLOAD])
        seats += group != NULL && fact_owns(group, workload->object);
    MAP_FOR_EACH (const struct version, pod, &store->current[TYPE_POD])
        pods += fact_label(pod->object, LABEL_RUNNER_GROUP) != NULL;
    int64_t desired = json_int(json_at(group, "spec.scaling.manual.desiredPods"), 0);
    int64_t wanted = json_at(group, "spec.queueName") == NULL ? pods : seats;
    if (fact_is_deleted(group))
        return busy > 0 || error_set(error, "the runner group is stuck on its finalizer");
    if (queued > 0 && pods > busy)
        return error_set(error, "a RunnerJob waits beside an idle pod");
    if (busy > 0)
        return true;
    if (wanted != desired || json_int(json_at(group, "status.readyPods"), 0) != pods)
        return error_set(error, "the runner group wants %d pods, and has %d and %d Workloads",
                         (int)desired, (int)pods, (int)seats);
    MAP_FOR_EACH (const struct version, version, &store->current[TYPE_WORKLOAD]) {
        const struct json *pod = store_get(store, TYPE_POD, "default", fact_name(version->object));
        if (group == NULL || !fact_owns(group, version->object))
            continue;
        const char *fault =
            model_holds_quota(version->object) && !oracle_awaits_thaw(store, version->object)
                ? "holds quota and has no pod"
                : NULL;
        if (pod != NULL)
            fault = fault_of_running(store, pod, version->object);
        if (fault != NULL)
            return error_set(error, "runner %s %s", version->key, fault);
    }
    return true;
}

bool oracle_check_jobs(const struct store *store, struct error *error)
{
    for (enum type_id type = 0; type < TYPE_COUNT; type++) {
        MAP_FOR_EACH (const struct version, version, &store->current[type]) {
            const char *fault = NULL;
            if (type == TYPE_WORKLOAD)
                fault = fault_of_workload(store, version->object);
            else if (type_get(type)->is_job ||
                     (type == TYPE_POD && fact_pod_is_queued(version->object)))
                fault = fault_of_job(store, version->object);
            if (fault != NULL)
                return error_set(error, "%s %s %s", type_get(type)->kind,
                                 fact_name(version->object), fault);
        }
    }
    return check_runners(store, error);
}
