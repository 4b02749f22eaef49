/* The promises that hold once the manager has come to rest. */
#include "oracle.h"
#include "tree.h"

static bool is_pending(const struct json *workload)
{
    return json_at(workload, "status.admission") == NULL && !tree_is_true(workload, "Finished") &&
           json_bool(json_at(workload, "spec.active"), true);
}

static bool is_pending_in(const struct json *workload, const char *queue)
{
    return is_pending(workload) && text_equal(tree_text(workload, "spec.queueName"), queue);
}

static bool spec_says(const struct json *object, const char *path, const char *value)
{
    return text_equal(tree_text(json_get(object, "spec"), path), value);
}

static bool is_drained(const struct store *store, const char *queue)
{
    return spec_says(store_get(store, TYPE_CLUSTER_QUEUE, NULL, queue), "stopPolicy",
                     "HoldAndDrain") ||
           spec_says(store_get(store, TYPE_LOCAL_QUEUE, "default", queue), "stopPolicy",
                     "HoldAndDrain");
}

static const char *fault_of_running(const struct store *store, const struct json *job,
                                    const struct json *workload)
{
    const struct json *admission = json_at(workload, "status.admission");
    const char *queue = tree_text(admission, "clusterQueue");
    if (!model_holds_quota(workload))
        return "runs without admission";
    if (tree_is_true(workload, "Evicted") || !json_bool(json_at(workload, "spec.active"), true) ||
        is_drained(store, queue))
        return "should have been stopped";
    if (store_get(store, TYPE_CLUSTER_QUEUE, NULL, queue) == NULL)
        return "runs in a queue that is gone";
    if (json_int(json_at(job, "spec.parallelism"), 1) >
        json_int(json_get(json_first(json_get(admission, "podSetAssignments")), "count"), 0))
        return "runs more pods than were admitted";
    return NULL;
}

static const char *fault_of_suspended(const struct json *job, const struct json *workload)
{
    const struct json *pod_set = json_first(json_at(workload, "spec.podSets"));
    const struct json *labels = json_at(job, "metadata.labels");
    if (model_holds_quota(workload))
        return "holds quota and does not run";
    if (tree_is_true(workload, "Finished"))
        return "has a finished Workload";
    if (!json_equal(json_get(labels, "pool"), json_at(job, "spec.template.spec.nodeSelector.pool")))
        return "has not got its own node selector back";
    if (!json_equal(json_get(labels, "kueue.x-k8s.io/queue-name"),
                    json_at(workload, "spec.queueName")) ||
        !json_equal(json_get(labels, "kueue.x-k8s.io/priority-class"),
                    json_at(workload, "spec.priorityClassRef.name")) ||
        !json_equal(json_at(job, "spec.parallelism"), json_get(pod_set, "count")))
        return "has a Workload with another queue, priority or pod count";
    return NULL;
}

static bool check_jobs(const struct store *store, struct error *error)
{
    MAP_FOR_EACH (const struct version, version, &store->current[TYPE_JOB]) {
        const struct json *job = version->object;
        const struct json *workload = oracle_workload_of(store, job);
        if (oracle_job_ended(job))
            continue;
        const char *fault = "has no Workload";
        if (workload != NULL)
            fault = oracle_job_runs(job) ? fault_of_running(store, job, workload)
                                         : fault_of_suspended(job, workload);
        if (fault != NULL)
            return error_set(error, "Job %s %s", tree_text(job, "metadata.name"), fault);
    }
    return true;
}

static bool check_workloads(const struct store *store, struct error *error)
{
    MAP_FOR_EACH (const struct version, version, &store->current[TYPE_WORKLOAD]) {
        const struct json *workload = version->object;
        const struct json *job = oracle_owner(store, workload);
        if (json_at(workload, "metadata.deletionTimestamp") != NULL)
            return error_set(error, "%s is stuck on its finalizer", version->key);
        if (job != NULL && oracle_workload_of(store, job) != workload)
            return error_set(error, "%s is its Job's second Workload", version->key);
        if ((job == NULL || oracle_job_ended(job)) &&
            (!tree_is_true(workload, "Finished") ||
             json_at(workload, "metadata.finalizers") != NULL))
            return error_set(error, "%s has outlived its Job", version->key);
    }
    return true;
}

static bool check_count(const struct json *queue, const char *field, int64_t least, int64_t most,
                        struct error *error)
{
    int64_t count = json_int(json_get(json_get(queue, "status"), field), 0);
    return (count >= least && count <= most) ||
           error_set(error, "%s %s shows %s %lld, not %lld", tree_text(queue, "kind"),
                     tree_text(queue, "metadata.name"), field, (long long)count, (long long)most);
}

static bool check_usage(const struct model_node *node, const struct json *queue, const char *list,
                        struct error *error)
{
    for (size_t f = 0; f < MODEL_FLAVORS; f++) {
        const struct json *flavor = tree_find(json_at(queue, list), "name", model_flavor_name(f));
        for (size_t r = 0; r < MODEL_RESOURCES; r++) {
            const struct json *shown =
                tree_find(json_get(flavor, "resources"), "name", model_resource_name(r));
            int64_t total = 0;
            int64_t borrowed = 0;
            (void)text_to_int64(tree_text(shown, "total"), &total);
            (void)text_to_int64(tree_text(shown, "borrowed"), &borrowed);
            int64_t used = node->used.of[f][r];
            bool shows_borrowing = queue == node->object && node->parent != MODEL_NONE;
            if (node->quotas[f][r].listed &&
                (total != used ||
                 (shows_borrowing && borrowed != MAX_OF(used - node->quotas[f][r].nominal, 0))))
                return error_set(error, "%s %s: %s is wrong for %s in %s, of which %lld is used",
                                 tree_text(queue, "kind"), node->name, list, model_resource_name(r),
                                 model_flavor_name(f), (long long)used);
        }
    }
    return true;
}

static bool check_status(const struct store *store, const struct model_node *node,
                         const struct json *queue, struct error *error)
{
    int64_t pending = 0;
    int64_t admitted = 0;
    MAP_FOR_EACH (const struct version, workload, &store->current[TYPE_WORKLOAD]) {
        pending += is_pending_in(workload->object, node->name);
        admitted += model_holds_quota(workload->object) &&
                    spec_says(workload->object, "queueName", node->name);
    }
    if (admitted == 0 && json_at(queue, "metadata.deletionTimestamp") != NULL)
        return error_set(error, "ClusterQueue %s is stuck on its finalizer", node->name);
    /* Work behind a stopped LocalQueue may or may not count as pending. */
    return check_count(queue, "pendingWorkloads", node->reachable ? pending : 0, pending, error) &&
           check_count(queue, "reservingWorkloads", admitted, admitted, error) &&
           check_count(queue, "admittedWorkloads", admitted, admitted, error) &&
           check_usage(node, queue, "status.flavorsUsage", error) &&
           check_usage(node, queue, "status.flavorsReservation", error);
}

static bool check_state(const struct model_node *node, struct error *error)
{
    const char *state = node->stopped ? "Suspended" : "Active";
    if (node->frozen)
        state = "Frozen";
    return text_equal(tree_text(node->object, "status.state"), state) ||
           error_set(error, "ClusterQueue %s should show as %s", node->name, state);
}

static bool admits(const struct model_node *node)
{
    return node->is_queue && !node->frozen && !node->stopped && node->reachable;
}

static int64_t sequence_of(const struct json *workload)
{
    int64_t sequence = 0;
    (void)text_to_int64(
        json_text(json_get(json_at(workload, "metadata.annotations"), "sluice.dev/sequence")),
        &sequence);
    return sequence;
}

/* The age that counts is the Job's, as a Workload may be made again. */
static bool goes_before(const struct store *store, const struct json *a, const struct json *b)
{
    int order =
        COMPARE(json_int(json_at(b, "spec.priority"), 0), json_int(json_at(a, "spec.priority"), 0));
    if (order == 0)
        order = strcmp(tree_text(oracle_owner(store, a), "metadata.creationTimestamp"),
                       tree_text(oracle_owner(store, b), "metadata.creationTimestamp"));
    return order != 0 ? order < 0 : sequence_of(a) < sequence_of(b);
}

/* NULL unless the queue is StrictFIFO and has work waiting. */
static const struct json *strict_head(const struct store *store, const struct model_node *node)
{
    const struct json *head = NULL;
    if (!admits(node) || !spec_says(node->object, "queueingStrategy", "StrictFIFO"))
        return NULL;
    MAP_FOR_EACH (const struct version, workload, &store->current[TYPE_WORKLOAD])
        if (is_pending_in(workload->object, node->name) &&
            (head == NULL || goes_before(store, workload->object, head)))
            head = workload->object;
    return head;
}

/* A StrictFIFO head that does not fit may keep quota in its cohort from others. */
static bool quota_may_be_kept(const struct store *store, const struct model *model, int queue)
{
    for (int other = 0; other < model->count; other++) {
        const struct json *head = strict_head(store, &model->nodes[other]);
        if (other != queue && head != NULL &&
            model_root(model, other) == model_root(model, queue) &&
            !model_could_admit(model, other, head, FIT_SURELY))
            return true;
    }
    return false;
}

static bool check_waiters(const struct oracle *oracle, const struct model *model, int queue,
                          struct error *error)
{
    const struct model_node *node = &model->nodes[queue];
    const struct json *head = strict_head(oracle->store, node);
    MAP_FOR_EACH (const struct version, version, &oracle->store->current[TYPE_WORKLOAD]) {
        const struct json *workload = version->object;
        if (!is_pending_in(workload, node->name) || (head != NULL && workload != head))
            continue;
        oracle->tally->waiters++;
        if (model_could_admit(model, queue, workload, FIT_SURELY) &&
            !quota_may_be_kept(oracle->store, model, queue))
            return error_set(error, "%s fits in %s, and is left waiting", version->key, node->name);
        if (spec_says(node->object, "preemption.reclaimWithinCohort", "Any") &&
            model_could_admit(model, queue, workload, FIT_IN_NOMINAL))
            return error_set(error, "%s does not get back the nominal quota of %s", version->key,
                             node->name);
    }
    return true;
}

bool oracle_check_rest(const struct oracle *oracle, struct error *error)
{
    const struct store *store = oracle->store;
    struct model model;
    model_read(&model, store);
    model_charge_all(&model, store);
    if (!check_jobs(store, error) || !check_workloads(store, error))
        return false;
    for (int queue = 0; queue < model.count; queue++)
        if (admits(&model.nodes[queue]) && !check_waiters(oracle, &model, queue, error))
            return false;
    for (int queue = 0; queue < model.count; queue++) {
        const struct model_node *node = &model.nodes[queue];
        if (!node->is_queue)
            continue;
        const struct json *local = store_get(store, TYPE_LOCAL_QUEUE, "default", node->name);
        if (!check_state(node, error) || !check_status(store, node, node->object, error) ||
            (local != NULL && !check_status(store, node, local, error)))
            return false;
    }
    return true;
}
