/* The promises of concurrency groups. */
#include "group_oracle.h"

#include "tree.h"

#define SLOTS "sluice.dev/Slots"
#define CANCELLED "sluice.dev/Cancelled"

const char *group_policy_name(size_t policy)
{
    static const char *const names[GROUP_POLICIES] = {"branch", "wide", "global"};
    return names[policy];
}

enum type_id group_policy_type(size_t policy)
{
    return policy == 2 ? TYPE_CLUSTER_CONCURRENCY_POLICY : TYPE_CONCURRENCY_POLICY;
}

const struct json *group_policy_get(const struct store *store, size_t policy)
{
    enum type_id type = group_policy_type(policy);
    return store_get(store, type, type_get(type)->namespaced ? "default" : NULL,
                     group_policy_name(policy));
}

static void note_limits(struct group_oracle *oracle)
{
    for (size_t i = 0; i < GROUP_POLICIES; i++) {
        const struct json *policy = group_policy_get(oracle->quota.store, i);
        int64_t limit = text_equal(tree_text(policy, "spec.policy"), "Allow")
                            ? INT64_MAX
                            : json_int(json_at(policy, "spec.limit"), INT64_MAX);
        int64_t *highest = &oracle->highest_limit[oracle->epoch][i];
        *highest = MAX_OF(*highest, limit);
    }
}

void group_oracle_caught_up(struct group_oracle *oracle)
{
    oracle_caught_up(&oracle->quota);
    oracle->epoch = MIN_OF(oracle->epoch + 1, GROUP_EPOCHS_MAX - 1);
    note_limits(oracle);
}

/* Of a Job's template, or of a pod. */
static const char *label(const struct json *object, const char *key)
{
    const struct json *template = json_at(object, "spec.template");
    return json_text(
        json_get(json_at(template != NULL ? template : object, "metadata.labels"), key));
}

static int64_t number(const struct json *object, const char *key)
{
    int64_t value = 0;
    (void)text_to_int64(label(object, key), &value);
    return value;
}

/* A slot may be as old as its Job, so any limit since then may be the one it was granted under. */
static int64_t limit_since(const struct group_oracle *oracle, size_t policy, const struct json *job)
{
    int64_t highest = 0;
    for (size_t epoch = (size_t)number(job, "epoch"); epoch <= oracle->epoch; epoch++)
        highest = MAX_OF(highest, oracle->highest_limit[epoch][policy]);
    return highest;
}

/* The other Jobs in a group that the manager started, and that still run or have a pod. */
static int64_t count_others(const struct group_oracle *oracle, const struct json *job,
                            const char *key, size_t policy)
{
    struct map others = {0};
    static const enum type_id types[] = {TYPE_JOB, TYPE_POD};
    for (size_t i = 0; i < ARRAY_LENGTH(types); i++) {
        MAP_FOR_EACH (struct version, version, &oracle->quota.store->current[types[i]]) {
            const struct json *other = version->object;
            bool alive = types[i] == TYPE_JOB
                             ? oracle_job_runs(other)
                             : !text_equal(tree_text(other, "status.phase"), "Failed");
            bool limited = policy == GROUP_POLICIES
                               ? label(other, "limit") != NULL
                               : limit_since(oracle, policy, other) != INT64_MAX;
            if (alive && limited && label(other, "kueue.x-k8s.io/podset") != NULL &&
                text_equal(label(other, key), label(job, key)) &&
                number(other, "serial") != number(job, "serial"))
                map_put(&others, label(other, "serial"), version);
        }
    }
    int64_t count = (int64_t)others.count;
    map_release(&others);
    return count;
}

static bool check_order(struct group_oracle *oracle, const struct json *job, struct error *error)
{
    const struct store *store = oracle->quota.store;
    if (!text_equal(label(job, "annotated"), "line"))
        return true;
    oracle->tally->starts_in_order++;
    MAP_FOR_EACH (const struct version, version, &store->current[TYPE_JOB]) {
        const struct json *other = version->object;
        if (text_equal(label(other, "annotated"), "line") && !oracle_job_ended(other) &&
            !tree_is_true(other, "FailureTarget") &&
            number(other, "serial") < number(job, "serial") &&
            !tree_is_true(oracle_workload_of(store, other), CANCELLED))
            return error_set(error, "was started before %s, which came first", version->key);
    }
    return true;
}

static bool check_start(struct group_oracle *oracle, const struct json *job, struct error *error)
{
    oracle->tally->starts++;
    for (size_t i = 0; i < GROUP_POLICIES; i++) {
        const char *key = group_policy_name(i);
        if (label(job, key) != NULL &&
            count_others(oracle, job, key, i) >= limit_since(oracle, i, job))
            return error_set(error, "was started past the limit of policy %s", key);
    }
    if (label(job, "limit") != NULL &&
        count_others(oracle, job, "annotated", GROUP_POLICIES) >= number(job, "limit"))
        return error_set(error, "was started past the limit in its annotation");
    return check_order(oracle, job, error);
}

static bool check_workload(struct group_oracle *oracle, const struct version *change,
                           struct error *error)
{
    const struct json *before = change->previous->object, *after = change->object;
    const struct json *job = oracle_owner(oracle->quota.store, after);
    if (tree_is_true(before, SLOTS) && !tree_is_true(after, SLOTS) &&
        !tree_is_true(after, CANCELLED) && json_bool(json_at(after, "spec.active"), true)) {
        bool preempted =
            text_equal(tree_text(tree_condition(before, SLOTS), "reason"), "Preempted");
        ++*(preempted ? &oracle->tally->requeues : &oracle->tally->yields);
    }
    if (tree_is_true(before, CANCELLED) || !tree_is_true(after, CANCELLED))
        return true;
    oracle->tally->cancellations++;
    const char *reason = tree_text(tree_condition(after, CANCELLED), "reason");
    return text_equal(reason, "Replaced") || !oracle_job_runs(job) ||
           label(job, "kueue.x-k8s.io/podset") == NULL ||
           error_set(error, "was cancelled as %s, though it runs", reason);
}

void group_oracle_notice(void *context, const struct version *change)
{
    struct group_oracle *oracle = context;
    struct error *fault = &oracle->quota.fault;
    note_limits(oracle);
    if (change->type != TYPE_JOB ||
        json_get(json_at(change->object, "metadata.labels"), "kueue.x-k8s.io/queue-name") != NULL)
        oracle_notice(&oracle->quota, change);
    if (fault->message[0] != '\0' || change->previous == NULL || change->deleted)
        return;
    bool starts = change->type == TYPE_JOB && !oracle_job_runs(change->previous->object) &&
                  oracle_job_runs(change->object);
    if ((starts && !check_start(oracle, change->object, fault)) ||
        (change->type == TYPE_WORKLOAD && !check_workload(oracle, change, fault)))
        error_prefix(fault, "%s ", change->key);
}

static bool check_listed(const struct store *store, const struct json *group, const char *list,
                         struct error *error)
{
    JSON_FOR_EACH (entry, json_get(json_get(group, "status"), list)) {
        const char *name = tree_text(entry, "workload");
        const struct json *workload = store_get(store, TYPE_WORKLOAD, "default", name);
        if (workload == NULL || tree_is_true(workload, "Finished") ||
            tree_is_true(workload, SLOTS) != text_equal(list, "active"))
            return error_set(error, "lists %s as %s", name, list);
    }
    return true;
}

/* A job that waits names the group that holds it, which must then be full or kept for another. */
static bool check_waiter(const struct store *store, const struct json *workload,
                         struct error *error)
{
    const char *name = tree_text(workload, "metadata.name");
    const char *why = tree_text(tree_condition(workload, SLOTS), "message");
    MAP_FOR_EACH (const struct version, version, &store->current[TYPE_CONCURRENCY_GROUP]) {
        const struct json *group = version->object;
        const char *quoted = strchr(why, '"');
        if (quoted == NULL || !text_has_prefix(quoted + 1, tree_text(group, "spec.group")))
            continue;
        int64_t ahead = json_int(json_at(group, "status.activeCount"), 0);
        JSON_FOR_EACH (entry, json_at(group, "status.queued")) {
            if (text_equal(tree_text(entry, "workload"), name))
                return ahead >= json_int(json_at(group, "spec.limit"), 0) ||
                       error_set(error, "%s waits for %s, which has room", name, version->key);
            ahead++;
        }
    }
    return error_set(error, "%s is in no line, and says: %s", name, why);
}

bool group_oracle_check_rest(const struct group_oracle *oracle, struct error *error)
{
    const struct store *store = oracle->quota.store;
    MAP_FOR_EACH (const struct version, group, &store->current[TYPE_CONCURRENCY_GROUP]) {
        if (!check_listed(store, group->object, "active", error) ||
            !check_listed(store, group->object, "queued", error))
            return error_prefix(error, "%s ", group->key);
    }
    MAP_FOR_EACH (const struct version, version, &store->current[TYPE_WORKLOAD]) {
        const struct json *workload = version->object;
        const struct json *slots = tree_condition(workload, SLOTS);
        if (text_equal(tree_text(slots, "reason"), "Waiting") &&
            !tree_is_true(workload, "Finished") && !check_waiter(store, workload, error))
            return false;
    }
    return true;
}
