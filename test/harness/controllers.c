/* The controllers of every kind of job, the kubelet, an admission check and the garbage collector.
 */
#include "facts.h"
#include "shorthand.h"
#include "sluice/api/runner.h"
#include "tree.h"
#include "world.h"

#define PRIORITY_LABEL "kueue.x-k8s.io/priority-class"

static const struct store *store_of(const struct world *world)
{
    return &world->server->store;
}

static size_t count_children(const struct world *world, enum type_id type, const struct json *owner,
                             bool ended_too)
{
    size_t count = 0;
    MAP_FOR_EACH (const struct version, child, &store_of(world)->current[type])
        count += fact_owns(owner, child->object) && (ended_too || !fact_job_ended(child->object));
    return count;
}

static bool is_builder(const struct json *job)
{
    return fact_label(job, "builder") != NULL;
}

static bool awaits_siblings(const struct world *world, const struct json *job)
{
    const struct json *parent = is_builder(job) ? fact_owner(store_of(world), job) : NULL;
    MAP_FOR_EACH (const struct version, other, &store_of(world)->current[TYPE_JOB])
        if (parent != NULL && fact_owns(parent, other->object) && !is_builder(other->object) &&
            !fact_job_ended(other->object))
            return true;
    return false;
}

static void fail_pods(struct world *world, const struct json *job)
{
    struct vector pods = store_list(store_of(world), TYPE_POD);
    VECTOR_FOR_EACH (const struct json, pod, &pods)
        if (fact_owns(job, pod))
            world_do(world, "patch", "{pod: %s, phase: Failed}", fact_name(pod));
    vector_release(&pods);
}

bool world_end(struct world *world, const struct json *job, bool succeeded)
{
    const struct job_kind *kind = job_kind_of(job);
    const char *word = shorthand_word(job), *name = fact_name(job);
    if (fact_job_ended(job) || awaits_siblings(world, job) ||
        (!fact_is(job, TYPE_JOB) && !fact_job_runs(job)) ||
        (fact_is(job, TYPE_PIPELINE_RUN) && count_children(world, TYPE_JOB, job, false) > 0))
        return false;
    /* Only the Job controller waits for its pods before it reports the end. */
    if (fact_is(job, TYPE_JOB))
        fail_pods(world, job);
    if (kind == NULL || kind->type == TYPE_JOB)
        world_do(world, succeeded ? "finish" : "fail", "{%s: %s}", word, name);
    else if (kind->succeeded == NULL)
        world_do(world, "delete", "{%s: %s}", word, name);
    else
        world_do(world, "patch", "{%s: %s, status: {finishedAt: $now, %s}}", word, name,
                 kind->succeeded);
    return true;
}

/* One pod stands for all of a job's. */
static void make_pod(struct world *world, const struct job_kind *kind, const struct json *job)
{
    struct arena arena = {0};
    struct pod_stamp stamps[JOB_MAX_POD_SETS] = {0};
    job_pod_stamps(job, stamps);
    struct json *pod = json_new(&arena, JSON_OBJECT);
    json_put_text(pod, "pod", arena_format(&arena, "%s-%u", fact_name(job), world->pods_made++));
    json_put_text(json_open_object(pod, "of"), kind->word, fact_name(job));
    tree_set(pod, "labels", stamps[0].labels);
    tree_set(pod, "annotations", stamps[0].annotations);
    json_put_text(json_open_object(pod, "labels"), "serial", fact_label(job, "serial"));
    log_info(world->logger, "  # create: {pod: %s}", pod->first->text);
    world_perform(world, "create", pod);
    arena_release(&arena);
}

static bool control_job(struct world *world, const struct json *job, bool now)
{
    const struct job_kind *kind = job_kind_of(job);
    const char *name = fact_name(job);
    bool active = json_int(json_at(job, "status.active"), 0) > 0;
    if (!active && tree_is_true(job, "FailureTarget") && !fact_job_ended(job) &&
        count_children(world, TYPE_POD, job, true) == 0) {
        if (now)
            world_do(world, "fail", "{job: %s}", name);
        return true;
    }
    if (active == fact_job_runs(job))
        return false;
    if (now && active && fact_job_ended(job)) {
        /* What says that it has ended must stay. */
        struct arena arena = {0};
        struct json *patch =
            tree_yaml(&arena, "{%s: %s, status: {active: 0, %s}}", kind->word, name, kind->idle);
        JSON_FOR_EACH (member, tree_yaml(&arena, "{%s}", kind->succeeded))
            json_put(tree_open(patch, "status"), member->key, member);
        world_perform(world, "patch", patch);
        arena_release(&arena);
    } else if (now && active) {
        world_do(world, "patch", "{%s: %s, status: {active: 0, %s}}", kind->word, name, kind->idle);
    } else if (now) {
        make_pod(world, kind, job);
        world_do(world, "patch", "{%s: %s, status: {active: 1, %s%s}}", kind->word, name,
                 json_at(job, "status.startTime") == NULL ? "startTime: $now, " : "", kind->active);
    }
    return true;
}

/* A PipelineRun makes one TaskRun, and that one pod. Both report their end before the pod stops. */
static bool control_run(struct world *world, const struct json *run, bool now)
{
    const char *word = shorthand_word(run), *name = fact_name(run);
    const char *status = tree_text(run, "spec.status");
    bool is_child = json_at(run, "metadata.ownerReferences") != NULL;
    if (fact_job_ended(run) || fact_label(run, "family") != NULL)
        return false;
    if ((status != NULL && strstr(status, "Cancelled") != NULL) ||
        (is_child && !fact_job_runs(fact_owner(store_of(world), run)))) {
        if (now)
            world_do(world, "fail", "{%s: %s}", word, name);
        return true;
    }
    if (status != NULL || json_at(run, "status.startTime") != NULL)
        return false;
    if (!now)
        return true;
    world_do(world, "patch", "{%s: %s, status: {startTime: $now}}", word, name);
    if (fact_is(run, TYPE_PIPELINE_RUN))
        world_do(world, "create", "{taskRun: %s-%u, of: {%s: %s}}", name, world->pods_made++, word,
                 name);
    else
        world_do(world, "create", "{pod: %s-%u, of: {%s: %s}%s}", name, world->pods_made++, word,
                 name, fact_label(run, QUEUE_LABEL) != NULL ? ", gated: true" : "");
    return true;
}

static bool is_unwanted(const struct world *world, const struct json *pod)
{
    const struct json *owner = fact_owner(store_of(world), pod);
    if (json_at(pod, "metadata.ownerReferences") == NULL || fact_is_deleted(pod))
        return false;
    if (!fact_is(owner, TYPE_DEPLOYMENT) && !fact_is(owner, TYPE_STATEFUL_SET))
        return !fact_job_runs(owner) || (fact_job_ended(pod) && !fact_is_tekton(owner));
    if (fact_label(pod, SET_INDEX_LABEL) != NULL)
        return fact_job_ended(pod) ||
               fact_number(pod, SET_INDEX_LABEL) >=
                   json_int(json_at(fact_owner(store_of(world), owner), "spec.replicas"), 0);
    return fact_job_ended(pod) || json_int(json_at(owner, "spec.replicas"), 0) == 0;
}

static bool control_pod(struct world *world, const struct json *pod, bool now)
{
    const char *name = fact_name(pod);
    if (fact_label(pod, LABEL_RUNNER_GROUP) != NULL)
        return false;
    if (is_unwanted(world, pod)) {
        if (now && !fact_pod_is_queued(pod) && !fact_job_ended(pod) && world_chance(world, 50))
            world_do(world, "patch", "{pod: %s, phase: Failed}", name);
        else if (now)
            world_do(world, "delete", "{pod: %s}", name);
        return true;
    }
    bool stops = fact_is_deleted(pod) || json_at(pod, "spec.activeDeadlineSeconds") != NULL;
    if (!fact_job_runs(pod) ||
        (!stops && (!fact_pod_is_queued(pod) || json_at(pod, "spec.nodeName") != NULL)))
        return false;
    if (now)
        world_do(world, stops ? "fail" : "run", "{pod: %s}", name);
    return true;
}

static bool control_deployment(struct world *world, const struct json *set, bool now)
{
    int64_t missing = json_int(json_at(set, "spec.replicas"), 0);
    const char *last = NULL;
    MAP_FOR_EACH (const struct version, pod, &store_of(world)->current[TYPE_POD]) {
        if (!fact_owns(set, pod->object) || fact_is_deleted(pod->object))
            continue;
        missing--;
        last = fact_name(pod->object);
    }
    if (now && missing < 0)
        world_do(world, "delete", "{pod: %s}", last);
    for (int64_t i = 0; now && i < missing; i++)
        world_do(world, "create", "{pod: %s-%u, of: {deployment: %s}, gated: true}", fact_name(set),
                 world->pods_made++, fact_name(set));
    return missing != 0;
}

/* One StatefulSet stands for the leaders' and for each group's workers'. */
static bool control_leader_worker_set(struct world *world, const struct json *set, bool now)
{
    const char *name = fact_name(set);
    bool due = world_get(world, TYPE_STATEFUL_SET, name) == NULL;
    if (now && due)
        world_do(world, "create",
                 "{statefulSet: %s, of: {leaderWorkerSet: %s}, spec: {template: {metadata: {labels:"
                 " {" QUEUE_LABEL ": %s, " PRIORITY_LABEL ": %s, leaderworkerset.sigs.k8s.io/name: "
                 "%s}, annotations: {kueue.x-k8s.io/pod-suspending-parent: " LEADER_WORKER_FRAMEWORK
                 "}}, spec: {restartPolicy: Always}}}}",
                 name, name, fact_label(set, QUEUE_LABEL), fact_label(set, PRIORITY_LABEL), name);
    return due;
}

static bool control_leaders_and_workers(struct world *world, const struct json *set, bool now)
{
    const struct json *owner = fact_owner(store_of(world), set);
    bool due = owner == NULL;
    if (now && due)
        world_do(world, "delete", "{statefulSet: %s}", fact_name(set));
    for (int i = 0; i < 2 * json_int(json_at(owner, "spec.replicas"), 0); i++) {
        bool works = i % 2 == 1;
        char *name = text_format("%s-%d%s", fact_name(set), i / 2, works ? "-1" : "");
        bool missing = world_get(world, TYPE_POD, name) == NULL;
        if (now && missing)
            world_do(world, "create",
                     "{pod: %s, of: {statefulSet: %s}, gated: true, labels: {" SET_INDEX_LABEL
                     ": '%d'}%s}",
                     name, fact_name(set), i / 2,
                     works ? ", annotations: {leaderworkerset.sigs.k8s.io/leader-name: llm}" : "");
        due |= missing;
        free(name);
    }
    return due;
}

static bool control_stateful_set(struct world *world, const struct json *set, bool now)
{
    if (json_at(set, "metadata.ownerReferences") != NULL)
        return control_leaders_and_workers(world, set, now);
    bool due = false;
    for (int64_t i = 0; i < json_int(json_at(set, "spec.replicas"), 0); i++) {
        char *name = text_format("%s-%d", fact_name(set), (int)i);
        bool missing = world_get(world, TYPE_POD, name) == NULL;
        if (now && missing)
            world_do(world, "create", "{pod: %s, of: {statefulSet: %s}, gated: true}", name,
                     fact_name(set));
        due |= missing;
        free(name);
    }
    return due;
}

/* Garbage is never due: the manager must do without a collector. */
static bool control_workload(struct world *world, const struct json *workload, bool now)
{
    if (now && fact_owner(store_of(world), workload) == NULL && world_chance(world, 30)) {
        world_do(world, "delete", "{workload: %s}", fact_name(workload));
        return false;
    }
    bool asks = json_at(workload, "status.admission") != NULL &&
                !tree_is_true(workload, "Finished") && !tree_is_true(workload, "Evicted") &&
                tree_find(json_at(workload, "status.admissionChecks"), "state", "Pending") != NULL;
    if (now && asks)
        world_do(world, "answer", "{workload: %s, check: budget, state: Ready}",
                 fact_name(workload));
    return asks;
}

static bool control_all(struct world *world, enum type_id type, unsigned percent,
                        bool (*control)(struct world *world, const struct json *object, bool now))
{
    bool due = false;
    struct vector objects = store_list(store_of(world), type);
    VECTOR_FOR_EACH (const struct json, object, &objects)
        due |= control(world, object, world_chance(world, percent));
    vector_release(&objects);
    return due;
}

bool world_run_controllers(struct world *world, unsigned percent)
{
    bool due = false;
    for (size_t i = 0; i < job_kind_count(); i++)
        due |= control_all(world, job_kind_at(i)->type, percent, control_job);
    due |= control_all(world, TYPE_PIPELINE_RUN, percent, control_run);
    due |= control_all(world, TYPE_TASK_RUN, percent, control_run);
    due |= control_all(world, TYPE_DEPLOYMENT, percent, control_deployment);
    due |= control_all(world, TYPE_LEADER_WORKER_SET, percent, control_leader_worker_set);
    due |= control_all(world, TYPE_STATEFUL_SET, percent, control_stateful_set);
    due |= control_all(world, TYPE_POD, percent, control_pod);
    due |= control_all(world, TYPE_WORKLOAD, percent, control_workload);
    return due;
}
