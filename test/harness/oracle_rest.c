/* The promises that hold once the manager has come to rest. */
#include "group_oracle.h"
#include "oracle.h"
#include "tree.h"

/* Whether it is right to wait for its slots is the group oracle's to say. */
static bool is_pending_in(const struct json *workload, const char *queue)
{
    return text_equal(tree_text(workload, "spec.queueName"), queue) &&
           json_at(workload, "status.admission") == NULL && !tree_is_true(workload, "Finished") &&
           json_bool(json_at(workload, "spec.active"), true) &&
           !tree_is_true(workload, CANCELLED) &&
           !text_equal(tree_text(tree_condition(workload, SLOTS), "status"), "False");
}

/* The record may outlive the policies that it names. Only an annotation's entry has a limit. */
static bool is_in_some_group(const struct store *store, const struct json *workload)
{
    const char *record = fact_annotation(workload, "sluice.dev/concurrency-groups");
    for (size_t i = 0; record != NULL && i < GROUP_POLICIES; i++) {
        const char *uid = tree_text(group_policy_get(store, i), "metadata.uid");
        if (uid != NULL && strstr(record, uid) != NULL)
            return true;
    }
    return record != NULL && strstr(record, "\"limit\"") != NULL;
}

/* A pod group that is not whole takes no slots, and without them is not pending for quota. */
static bool stands_aside(const struct store *store, const struct json *workload)
{
    return oracle_lacks_pods(store, workload) && !tree_is_true(workload, SLOTS) &&
           is_in_some_group(store, workload);
}

static bool spec_says(const struct json *object, const char *path, const char *value)
{
    return text_equal(tree_text(json_get(object, "spec"), path), value);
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

static void leave_out(struct model_node *node, const struct json *workload)
{
    struct amounts amounts = model_admitted_amounts(workload);
    for (size_t f = 0; f < MODEL_FLAVORS; f++)
        for (size_t r = 0; r < MODEL_RESOURCES; r++)
            node->used.of[f][r] -= amounts.of[f][r];
}

static bool check_status(const struct store *store, const struct model_node *node,
                         const struct json *queue, struct error *error)
{
    int64_t pending = 0;
    int64_t reserving = 0;
    int64_t admitted = 0;
    struct model_node admitted_only = *node;
    MAP_FOR_EACH (const struct version, workload, &store->current[TYPE_WORKLOAD]) {
        pending +=
            is_pending_in(workload->object, node->name) && !stands_aside(store, workload->object);
        if (!model_holds_quota(workload->object) ||
            !spec_says(workload->object, "queueName", node->name))
            continue;
        reserving++;
        if (oracle_awaits_thaw(store, workload->object))
            leave_out(&admitted_only, workload->object);
        else
            admitted++;
    }
    if (reserving == 0 && json_at(queue, "metadata.deletionTimestamp") != NULL)
        return error_set(error, "ClusterQueue %s is stuck on its finalizer", node->name);
    /* Work behind a stopped LocalQueue may or may not count as pending. */
    return check_count(queue, "pendingWorkloads", node->reachable ? pending : 0, pending, error) &&
           check_count(queue, "reservingWorkloads", reserving, reserving, error) &&
           check_count(queue, "admittedWorkloads", admitted, admitted, error) &&
           check_usage(&admitted_only, queue, "status.flavorsUsage", error) &&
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

/* The age that counts is the Job's, as a Workload may be made again. Other ages are not judged. */
static bool surely_goes_before(const struct store *store, const struct json *a,
                               const struct json *b)
{
    const struct json *jobs[] = {fact_owner(store, a), fact_owner(store, b)};
    int order =
        COMPARE(json_int(json_at(b, "spec.priority"), 0), json_int(json_at(a, "spec.priority"), 0));
    if (order != 0)
        return order < 0;
    const struct json *both[] = {a, b};
    for (size_t i = 0; i < ARRAY_LENGTH(both); i++)
        if (!fact_is(jobs[i], TYPE_JOB) || fact_annotation(jobs[i], "sluice.dev/arrival") != NULL ||
            text_equal(tree_text(tree_condition(both[i], "Evicted"), "reason"), "AdmissionCheck"))
            return false;
    order = strcmp(tree_text(jobs[0], "metadata.creationTimestamp"),
                   tree_text(jobs[1], "metadata.creationTimestamp"));
    return order != 0 ? order < 0 : sequence_of(a) < sequence_of(b);
}

static bool is_strict(const struct model_node *node)
{
    return spec_says(node->object, "queueingStrategy", "StrictFIFO");
}

/* Those that the scheduler may be trying: all that are pending, or whichever may be the head. */
static struct vector contenders(const struct store *store, const struct model_node *node)
{
    struct vector pending = {0}, first = {0};
    MAP_FOR_EACH (const struct version, workload, &store->current[TYPE_WORKLOAD])
        if (admits(node) && is_pending_in(workload->object, node->name) &&
            !oracle_lacks_pods(store, workload->object))
            vector_push(&pending, (void *)workload->object);
    VECTOR_FOR_EACH (struct json, workload, &pending) {
        bool behind = false;
        VECTOR_FOR_EACH (const struct json, other, &pending)
            behind = behind || (is_strict(node) && surely_goes_before(store, other, workload));
        if (!behind)
            vector_push(&first, workload);
    }
    vector_release(&pending);
    return first;
}

/* A Workload that the queue must admit by this measure, or NULL. */
static const struct json *find_owed(const struct model *model, int queue,
                                    const struct vector *waiters, enum fit fit)
{
    const struct json *owed = NULL;
    VECTOR_FOR_EACH (const struct json, workload, waiters) {
        if (model_must_admit(model, queue, workload, fit))
            owed = workload;
        else if (is_strict(&model->nodes[queue]))
            return NULL;
    }
    return owed;
}

/* A StrictFIFO head that does not fit may keep quota in its cohort from others. */
static bool quota_may_be_kept(const struct store *store, const struct model *model, int queue)
{
    bool kept = false;
    for (int other = 0; other < model->count; other++) {
        if (other == queue || !is_strict(&model->nodes[other]) ||
            model_root(model, other) != model_root(model, queue))
            continue;
        struct vector heads = contenders(store, &model->nodes[other]);
        kept |= heads.count > 0 && find_owed(model, other, &heads, FIT_SURELY) == NULL;
        vector_release(&heads);
    }
    return kept;
}

static bool check_waiters(const struct oracle *oracle, const struct model *model, int queue,
                          struct error *error)
{
    const struct model_node *node = &model->nodes[queue];
    struct vector waiters = contenders(oracle->store, node);
    const struct json *fitting = find_owed(model, queue, &waiters, FIT_SURELY);
    const struct json *entitled = spec_says(node->object, "preemption.reclaimWithinCohort", "Any")
                                      ? find_owed(model, queue, &waiters, FIT_IN_NOMINAL)
                                      : NULL;
    oracle->tally->waiters += waiters.count;
    vector_release(&waiters);
    if (fitting != NULL && !quota_may_be_kept(oracle->store, model, queue))
        return error_set(error, "%s fits in %s, and is left waiting", fact_name(fitting),
                         node->name);
    return entitled == NULL || error_set(error, "%s does not get back the nominal quota of %s",
                                         fact_name(entitled), node->name);
}

bool oracle_check_rest(const struct oracle *oracle, struct error *error)
{
    const struct store *store = oracle->store;
    struct model model;
    model_read(&model, store);
    model_charge_all(&model, store);
    if (!oracle_check_jobs(store, error))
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
