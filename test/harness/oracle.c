/* The promises that hold after every single change. */
#include "oracle.h"

#include "tree.h"

#define POD_SET_LABEL "kueue.x-k8s.io/podset"

struct view {
    struct model model;
    /* Admitted after it was outdated, perhaps on the strength of what came after it. */
    struct vector later_uids;
};

static const struct json *owner_reference(const struct json *object)
{
    return json_first(json_at(object, "metadata.ownerReferences"));
}

static const char *owner_uid(const struct json *object)
{
    return tree_text(owner_reference(object), "uid");
}

const struct json *oracle_owner(const struct store *store, const struct json *object)
{
    const struct json *job =
        store_get(store, TYPE_JOB, "default", tree_text(owner_reference(object), "name"));
    return text_equal(tree_text(job, "metadata.uid"), owner_uid(object)) ? job : NULL;
}

const struct json *oracle_workload_of(const struct store *store, const struct json *job)
{
    const struct json *found = NULL;
    MAP_FOR_EACH (const struct version, workload, &store->current[TYPE_WORKLOAD])
        if (text_equal(owner_uid(workload->object), tree_text(job, "metadata.uid")) &&
            !model_holds_quota(found))
            found = workload->object;
    return found;
}

bool oracle_job_ended(const struct json *job)
{
    return tree_is_true(job, "Complete") || tree_is_true(job, "Failed");
}

bool oracle_job_runs(const struct json *job)
{
    return job != NULL && !json_bool(json_at(job, "spec.suspend"), false) &&
           !oracle_job_ended(job) && !tree_is_true(job, "FailureTarget");
}

static bool has_live_pods(const struct store *store, const struct json *workload)
{
    MAP_FOR_EACH (const struct version, pod, &store->current[TYPE_POD])
        if (text_equal(owner_uid(pod->object), owner_uid(workload)) &&
            store_selects(pod->object, POD_SET_LABEL,
                          "status.phase!=Succeeded,status.phase!=Failed"))
            return true;
    return false;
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
    const struct json *job = oracle_owner(oracle->store, workload);
    const char *name = tree_text(workload, "metadata.name");
    oracle->tally->releases++;
    if (oracle_job_runs(job))
        return error_set(error, "%s gave up its quota while its Job runs", name);
    if (json_int(json_at(job, "status.active"), 0) > 0 || has_live_pods(oracle->store, workload))
        return error_set(error, "%s gave up its quota before its pods had stopped", name);
    return true;
}

static bool check_workload(struct oracle *oracle, const struct version *change, struct error *error)
{
    const struct json *before = change->previous == NULL ? NULL : change->previous->object;
    bool held = model_holds_quota(before);
    bool holds = !change->deleted && model_holds_quota(change->object);
    if (held && holds)
        return json_equal(json_at(before, "status.admission"),
                          json_at(change->object, "status.admission")) ||
               error_set(error, "%s was admitted twice", tree_text(before, "metadata.name"));
    if (holds)
        return check_admission(oracle, change->object, error);
    return !held || check_release(oracle, before, error);
}

/* Users here may create a Job that is not suspended, but only the manager starts one. */
static bool check_job(const struct oracle *oracle, const struct version *change,
                      struct error *error)
{
    if (change->previous == NULL || oracle_job_runs(change->previous->object) ||
        !oracle_job_runs(change->object))
        return true;
    const struct json *job = change->object;
    const struct json *workload = oracle_workload_of(oracle->store, job);
    const char *name = tree_text(job, "metadata.name");
    if (!model_holds_quota(workload) || !tree_is_true(workload, "Admitted"))
        return error_set(error, "Job %s was started without admission", name);
    const struct json *assignment =
        json_first(json_at(workload, "status.admission.podSetAssignments"));
    if (MIN_OF(json_int(json_at(job, "spec.parallelism"), 1),
               json_int(json_at(job, "spec.completions"), INT64_MAX)) >
        json_int(json_get(assignment, "count"), 0))
        return error_set(error, "Job %s was started with more pods than were admitted", name);
    return text_equal(tree_text(job, "spec.template.spec.nodeSelector.pool"),
                      tree_text(assignment, "flavors.cpu")) ||
           error_set(error, "Job %s was started on other nodes than its flavor's", name);
}

static bool changes_queues(const struct version *change)
{
    bool matters = change->type == TYPE_CLUSTER_QUEUE || change->type == TYPE_COHORT ||
                   change->type == TYPE_LOCAL_QUEUE || change->type == TYPE_FLAVOR;
    return matters && (change->previous == NULL || change->deleted ||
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
    else if (change->type == TYPE_JOB)
        check_job(oracle, change, &oracle->fault);
}
