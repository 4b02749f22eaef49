/* The promises of concurrency groups. */
#include "group_oracle.h"

#include "tree.h"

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
        const struct json *policy = group_policy_get(oracle->store, i);
        int64_t limit = text_equal(tree_text(policy, "spec.policy"), "Allow")
                            ? INT64_MAX
                            : json_int(json_at(policy, "spec.limit"), INT64_MAX);
        oracle->highest_limit[i] = MAX_OF(oracle->highest_limit[i], limit);
        for (size_t m = 0; m < oracle->member_count; m++)
            oracle->members[m].highest_limit[i] =
                MAX_OF(oracle->members[m].highest_limit[i], limit);
    }
}

void group_oracle_caught_up(struct group_oracle *oracle)
{
    memset(oracle->highest_limit, 0, sizeof(oracle->highest_limit));
    note_limits(oracle);
}

/* NULL for what has no serial. A job's pods and children have the job's. */
static struct group_member *member_of(struct group_oracle *oracle, const struct json *object)
{
    size_t serial = (size_t)fact_number(object, "serial");
    assert(serial < GROUP_MEMBERS_MAX);
    struct group_member *member = &oracle->members[serial];
    if (serial > 0 && member->first == NULL) {
        member->first = object;
        memcpy(member->highest_limit, oracle->highest_limit, sizeof(member->highest_limit));
        oracle->member_count = MAX_OF(oracle->member_count, serial + 1);
    }
    return serial == 0 ? NULL : member;
}

static bool is_member_itself(const struct group_member *member, const struct json *object)
{
    return json_equal(json_get(member->first, "kind"), json_get(object, "kind"));
}

/* The manager cannot see the pods of a Job that it did not start. */
static bool keeps_its_slot(const struct group_member *member, const struct json *object)
{
    if (is_member_itself(member, object))
        return fact_job_runs(object);
    return fact_is(object, TYPE_POD) && !fact_job_ended(object) &&
           (fact_is_tekton(member->first) || fact_label(object, POD_SET_LABEL) != NULL);
}

static bool is_running_on_a_runner(const struct group_oracle *oracle,
                                   const struct group_member *member)
{
    VECTOR_FOR_EACH (const struct fleet_job, job, &oracle->fleet->started)
        if (!job->ended && text_equal(job->uid, tree_text(member->first, "metadata.uid")))
            return true;
    return false;
}

/* Marks the members that the manager started, and that still run or have a pod. */
static void find_holders(struct group_oracle *oracle, bool holds[static GROUP_MEMBERS_MAX])
{
    for (size_t m = 0; m < oracle->member_count; m++)
        holds[m] =
            oracle->members[m].started && is_running_on_a_runner(oracle, &oracle->members[m]);
    for (enum type_id type = 0; type < TYPE_COUNT; type++) {
        MAP_FOR_EACH (const struct version, version, &oracle->store->current[type]) {
            const struct group_member *member = type == TYPE_POD || type_get(type)->is_job
                                                    ? member_of(oracle, version->object)
                                                    : NULL;
            if (member != NULL && member->started && keeps_its_slot(member, version->object))
                holds[member - oracle->members] = true;
        }
    }
}

/* Under a policy, or for GROUP_POLICIES under its annotation. INT64_MAX if it has none. */
static int64_t limit_of(const struct group_member *member, size_t policy)
{
    if (policy == GROUP_POLICIES)
        return fact_label(member->first, "limit") != NULL ? fact_number(member->first, "limit")
                                                          : INT64_MAX;
    /* The policies here cover the default kinds. */
    return fact_label(member->first, group_policy_name(policy)) == NULL ||
                   fact_is(member->first, TYPE_TASK_RUN)
               ? INT64_MAX
               : member->highest_limit[policy];
}

static bool check_order(struct group_oracle *oracle, const struct group_member *member,
                        struct error *error)
{
    if (!text_equal(fact_label(member->first, "annotated"), "line"))
        return true;
    oracle->tally->starts_in_order++;
    MAP_FOR_EACH (const struct version, version, &oracle->store->current[TYPE_JOB]) {
        const struct json *other = version->object;
        if (text_equal(fact_label(other, "annotated"), "line") && !fact_job_ended(other) &&
            !tree_is_true(other, "FailureTarget") && member_of(oracle, other) < member &&
            !member_of(oracle, other)->stepped_aside &&
            !tree_is_true(fact_workload_of(oracle->store, other), CANCELLED))
            return error_set(error, "was started before %s, which came first", version->key);
    }
    return true;
}

static bool check_start(struct group_oracle *oracle, struct group_member *member,
                        struct error *error)
{
    bool holds[GROUP_MEMBERS_MAX];
    find_holders(oracle, holds);
    member->started = true;
    for (size_t policy = 0; policy <= GROUP_POLICIES; policy++) {
        const char *key = policy < GROUP_POLICIES ? group_policy_name(policy) : "annotated";
        int64_t room = limit_of(member, policy);
        if (room == INT64_MAX)
            continue;
        oracle->tally->starts++;
        for (size_t m = 0; m < oracle->member_count; m++) {
            const struct group_member *other = &oracle->members[m];
            room -= holds[m] && other != member && limit_of(other, policy) != INT64_MAX &&
                    text_equal(fact_label(other->first, key), fact_label(member->first, key));
        }
        if (room <= 0)
            return error_set(error, "was started past the limit of its group \"%s\"", key);
    }
    return check_order(oracle, member, error);
}

static bool check_workload(struct group_oracle *oracle, const struct version *change,
                           struct error *error)
{
    const struct json *before = change->previous->object, *after = change->object;
    const struct json *job = fact_owner(oracle->store, after);
    struct group_member *member = member_of(oracle, job);
    if (member == NULL)
        return true;
    if (tree_is_true(before, SLOTS) && !tree_is_true(after, SLOTS) && member->started &&
        fact_job_runs(job))
        return error_set(error, "gave up its slots while its job runs");
    if (!json_bool(json_at(after, "spec.active"), true)) {
        member->stepped_aside = true;
    } else if (tree_is_true(before, SLOTS) && !tree_is_true(after, SLOTS) &&
               !tree_is_true(after, CANCELLED)) {
        bool preempted =
            text_equal(tree_text(tree_condition(before, SLOTS), "reason"), "Preempted");
        ++*(preempted ? &oracle->tally->requeues : &oracle->tally->yields);
    }
    if (tree_is_true(before, CANCELLED) || !tree_is_true(after, CANCELLED))
        return true;
    oracle->tally->cancellations++;
    const char *reason = tree_text(tree_condition(after, CANCELLED), "reason");
    return text_equal(reason, "Replaced") || !fact_job_runs(job) || !member->started ||
           (text_equal(reason, "Preempted") && job_kind_of(job) == NULL) ||
           error_set(error, "was cancelled as %s, though it runs", reason);
}

void group_oracle_notice(struct group_oracle *oracle, const struct version *change)
{
    enum type_id type = change->type;
    struct error *fault = &oracle->fault;
    if (type == TYPE_CONCURRENCY_POLICY || type == TYPE_CLUSTER_CONCURRENCY_POLICY)
        note_limits(oracle);
    struct group_member *member =
        type == TYPE_POD || type == TYPE_RUNNER_JOB || type_get(type)->is_job
            ? member_of(oracle, change->object)
            : NULL;
    if (fault->message[0] != '\0' || change->previous == NULL || change->deleted)
        return;
    bool starts = member != NULL && is_member_itself(member, change->object) &&
                  !fact_job_runs(change->previous->object) && fact_job_runs(change->object);
    if ((starts && !check_start(oracle, member, fault)) ||
        (type == TYPE_WORKLOAD && !check_workload(oracle, change, fault)))
        error_prefix(fault, "%s %s ", type_get(type)->kind, fact_name(change->object));
}

void group_oracle_notice_runner(void *context, const struct fleet_job *job)
{
    struct group_oracle *oracle = context;
    for (size_t m = 0; m < oracle->member_count && oracle->fault.message[0] == '\0'; m++)
        if (text_equal(tree_text(oracle->members[m].first, "metadata.uid"), job->uid) &&
            !check_start(oracle, &oracle->members[m], &oracle->fault))
            error_prefix(&oracle->fault, "RunnerJob %s ", job->name);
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
    const struct store *store = oracle->store;
    MAP_FOR_EACH (const struct version, group, &store->current[TYPE_CONCURRENCY_GROUP]) {
        if (json_count(json_at(group->object, "status.active")) == 0 &&
            json_count(json_at(group->object, "status.queued")) == 0)
            return error_set(error, "ConcurrencyGroup %s outlives its jobs", group->key);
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
