/* The promises that hold after every single change. */
#include "oracle.h"

#include "sluice/api/runner.h"
#include "tree.h"

struct view {
    struct model model;
    /* Admitted after it was outdated, perhaps on the strength of what came after it. */
    struct vector later_uids;
};

static int64_t total_cpu(const struct json *workload)
{
    struct amounts amounts = model_admitted_amounts(workload);
    int64_t total = 0;
    for (size_t f = 0; f < MODEL_FLAVORS; f++)
        total += amounts.of[f][0];
    return total;
}

/* What the pods ask for that run on a Workload. Of a job's, one stands for all. */
static int64_t cpu_in_use(const struct store *store, const struct json *workload)
{
    int64_t total = 0;
    MAP_FOR_EACH (const struct version, pod, &store->current[TYPE_POD])
        if (fact_pod_runs_on(pod->object, workload))
            total += model_pod_request(json_get(pod->object, "spec"), 0);
    return total;
}

static bool runners_go_free(const struct store *store)
{
    const struct json *group = store_get(store, TYPE_RUNNER_GROUP, NULL, "ci");
    return group != NULL && json_at(group, "spec.queueName") == NULL;
}

static void add_view(struct oracle *oracle)
{
    struct view *view = ALLOC(struct view);
    model_read(&view->model, oracle->store);
    vector_push(&oracle->views, view);
}

void oracle_release(struct oracle *oracle)
{
    VECTOR_FOR_EACH (struct view, view, &oracle->views) {
        vector_release(&view->later_uids);
        free(view);
    }
    vector_release(&oracle->views);
}

void oracle_caught_up(struct oracle *oracle)
{
    oracle_release(oracle);
    oracle->runners_go_free = runners_go_free(oracle->store);
    add_view(oracle);
}

static bool came_later(const struct view *view, const struct json *workload)
{
    VECTOR_FOR_EACH (const char, uid, &view->later_uids)
        if (text_equal(uid, tree_text(workload, "metadata.uid")))
            return true;
    return false;
}

static bool is_same_amounts(void *admitted, const struct amounts *amounts)
{
    return memcmp(admitted, amounts, sizeof(*amounts)) == 0;
}

/* Why this view forbids the admission, or NULL. */
static const char *objection(const struct oracle *oracle, const struct view *view,
                             const struct json *workload)
{
    struct model model = view->model;
    const char *name = tree_text(workload, "status.admission.clusterQueue");
    int queue = model_queue(&model, name);
    if (queue == MODEL_NONE || !text_equal(name, tree_text(workload, "spec.queueName")))
        return "to a queue that is not its own";
    const struct model_node *node = &model.nodes[queue];
    if (node->frozen || node->stopped || !node->reachable)
        return "to a queue that is not active";
    if (!json_bool(json_at(workload, "spec.active"), true))
        return "though it is deactivated";
    struct amounts amounts = model_admitted_amounts(workload);
    if (!model_any_assignment(&model, queue, workload, is_same_amounts, &amounts))
        return "with flavors or amounts that do not suit its pods";
    MAP_FOR_EACH (const struct version, other, &oracle->store->current[TYPE_WORKLOAD])
        if (other->object != workload && model_holds_quota(other->object) &&
            !came_later(view, other->object))
            model_charge(&model, other->object, 1);
    return model_fits(&model, queue, &amounts, FIT_AT_BEST) ? NULL : "past a limit";
}

static bool check_admission(struct oracle *oracle, const struct json *workload, struct error *error)
{
    const char *cause = "before any queue existed";
    oracle->tally->admissions++;
    VECTOR_FOR_EACH (struct view, view, &oracle->views) {
        if (cause != NULL)
            cause = objection(oracle, view, workload);
        if (view != vector_at(&oracle->views, oracle->views.count - 1))
            vector_push(&view->later_uids, (void *)tree_text(workload, "metadata.uid"));
    }
    return cause == NULL ||
           error_set(error, "%s was admitted %s", tree_text(workload, "metadata.name"), cause);
}

static bool check_release(struct oracle *oracle, const struct json *workload, struct error *error)
{
    const struct json *job = fact_owner(oracle->store, workload);
    oracle->tally->releases++;
    if (job_kind_of(job) != NULL && fact_job_runs(job))
        return error_set(error, "%s gave up its quota while its job runs", fact_name(workload));
    if ((json_int(json_at(job, "status.active"), 0) > 0 && !fact_job_ended(job)) ||
        cpu_in_use(oracle->store, workload) > 0)
        return error_set(error, "%s gave up its quota before its pods had stopped",
                         fact_name(workload));
    return true;
}

static bool check_checks(struct oracle *oracle, const struct json *workload, struct error *error)
{
    bool required = true;
    VECTOR_FOR_EACH (const struct view, view, &oracle->views) {
        int queue = model_queue(&view->model, tree_text(workload, "spec.queueName"));
        required &= queue == MODEL_NONE || view->model.nodes[queue].checked;
    }
    oracle->tally->checks += required;
    return !required ||
           tree_find(json_at(workload, "status.admissionChecks"), "state", "Ready") != NULL ||
           error_set(error, "%s was admitted before its check had passed", fact_name(workload));
}

static bool check_workload(struct oracle *oracle, const struct version *change, struct error *error)
{
    const struct json *before = change->previous == NULL ? NULL : change->previous->object;
    const struct json *after = change->object;
    bool held = model_holds_quota(before);
    if (change->deleted || !model_holds_quota(after))
        return !held || check_release(oracle, before, error);
    if (!held && !check_admission(oracle, after, error))
        return false;
    if (held &&
        !json_equal(json_at(before, "status.admission"), json_at(after, "status.admission")))
        return error_set(error, "%s was admitted twice", fact_name(after));
    if (json_at(after, "status.reclaimablePods") != NULL &&
        cpu_in_use(oracle->store, after) > total_cpu(after))
        return error_set(error, "%s gave back the quota of a pod that runs", fact_name(after));
    return tree_is_true(before, "Admitted") || !tree_is_true(after, "Admitted") ||
           check_checks(oracle, after, error);
}

static bool is_admitted(const struct json *workload)
{
    return model_holds_quota(workload) && tree_is_true(workload, "Admitted");
}

static bool is_on_its_flavor(const struct json *workload, const struct pod_stamp *stamp)
{
    const struct json *assignments = json_at(workload, "status.admission.podSetAssignments");
    const char *set = json_text(json_get(stamp->labels, POD_SET_LABEL));
    return text_equal(
        tree_text(stamp->node_selector, "pool"),
        tree_text(set == NULL ? json_first(assignments) : tree_find(assignments, "name", set),
                  "flavors.cpu"));
}

static int64_t cpu_of_job(const struct json *job)
{
    if (!fact_is(job, TYPE_JOB))
        return fact_number(job, "cpus");
    return MIN_OF(json_int(json_at(job, "spec.parallelism"), 1),
                  json_int(json_at(job, "spec.completions"), INT64_MAX)) *
           model_pod_request(json_at(job, "spec.template.spec"), 0);
}

static const char *fault_of_job(struct oracle *oracle, const struct json *job)
{
    const struct json *workload = fact_workload_of(oracle->store, job);
    oracle->tally->job_starts++;
    if (!is_admitted(workload))
        return "without admission";
    if (cpu_of_job(job) > total_cpu(workload))
        return "with more pods than were admitted";
    struct pod_stamp stamps[JOB_MAX_POD_SETS];
    size_t count = job_pod_stamps(job, stamps);
    if (count != json_count(json_at(workload, "spec.podSets")))
        return "with pods that cannot be found again";
    while (count > 0)
        if (!is_on_its_flavor(workload, &stamps[--count]))
            return "on other nodes than its flavor's";
    return NULL;
}

static const char *fault_of_pod(const struct oracle *oracle, const struct json *pod,
                                const char *workload_name)
{
    const struct json *workload = store_get(oracle->store, TYPE_WORKLOAD, "default", workload_name);
    const struct pod_stamp stamp = {json_at(pod, "metadata.labels"), NULL,
                                    json_at(pod, "spec.nodeSelector")};
    if (!is_admitted(workload) || !fact_pod_runs_on(pod, workload))
        return "without admission";
    if (cpu_in_use(oracle->store, workload) > total_cpu(workload))
        return "beside more pods than were admitted";
    return is_on_its_flavor(workload, &stamp) ? NULL : "on other nodes than its flavor's";
}

/* Users here may create a Job that is not suspended, but only the manager starts one. */
static bool check_start(struct oracle *oracle, const struct version *change, struct error *error)
{
    const struct json *object = change->object;
    const char *fault = NULL;
    if (change->previous == NULL) {
        if (fact_label(object, LABEL_RUNNER_GROUP) != NULL && !oracle->runners_go_free) {
            oracle->tally->runner_pods++;
            fault = fault_of_pod(oracle, object, fact_name(object));
        }
    } else if (fact_label(object, QUEUE_LABEL) != NULL && !fact_is_tekton(object) &&
               !fact_job_runs(change->previous->object) && fact_job_runs(object)) {
        oracle->tally->pod_starts += change->type == TYPE_POD;
        fault =
            change->type == TYPE_POD
                ? fault_of_pod(oracle, object, fact_annotation(object, "kueue.x-k8s.io/workload"))
                : fault_of_job(oracle, object);
    }
    return fault == NULL || error_set(error, "%s %s was started %s", type_get(change->type)->kind,
                                      fact_name(object), fault);
}

static bool check_runner_job(const struct version *change, struct error *error)
{
    static const char *const set_once[] = {"status.podUID", "status.finishedAt"};
    for (size_t i = 0; change->previous != NULL && i < ARRAY_LENGTH(set_once); i++) {
        const struct json *was = json_at(change->previous->object, set_once[i]);
        if (was != NULL && !json_equal(was, json_at(change->object, set_once[i])))
            return error_set(error, "%s of %s changed", set_once[i], change->key);
    }
    return true;
}

bool oracle_shapes_queues(enum type_id type)
{
    return type == TYPE_CLUSTER_QUEUE || type == TYPE_COHORT || type == TYPE_LOCAL_QUEUE ||
           type == TYPE_FLAVOR || type == TYPE_CHECK;
}

static bool changes_queues(const struct version *change)
{
    return oracle_shapes_queues(change->type) &&
           (change->previous == NULL || change->deleted || change->type == TYPE_CHECK ||
            !json_equal(json_at(change->object, "metadata.generation"),
                        json_at(change->previous->object, "metadata.generation")));
}

void oracle_notice(void *context, const struct version *change)
{
    struct oracle *oracle = context;
    if (oracle->fault.message[0] != '\0')
        return;
    if (changes_queues(change))
        add_view(oracle);
    else if (change->type == TYPE_WORKLOAD)
        check_workload(oracle, change, &oracle->fault);
    else if (change->type == TYPE_RUNNER_GROUP)
        oracle->runners_go_free |= runners_go_free(oracle->store);
    else if (change->type == TYPE_RUNNER_JOB)
        check_runner_job(change, &oracle->fault);
    else if (change->type == TYPE_POD || type_get(change->type)->is_job)
        check_start(oracle, change, &oracle->fault);
}
