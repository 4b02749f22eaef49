/* Plays a cluster with and without a change, and compares how its queues and jobs end up. */
#include "sluice/simulate/forecast.h"

#include "controller.h"

enum standing { STANDING_WAITING, STANDING_RESERVED, STANDING_RUNNING, STANDING_ENDED };

/* One job, or one Workload that stands alone, in one of the two plays. */
struct fate {
    const char *key;
    const char *kind, *namespace, *name;
    const char *cluster_queue, *flavors, *reason;
    const char *eviction; /* why it lost its quota during the play, or NULL */
    enum standing standing;
    bool held_at_first;
};

struct play {
    struct virtual_cluster *cluster;
    struct arena *arena;
    struct map fates;
    struct map by_uid; /* the same, by their Workloads' UIDs */
};

static struct fate *fate_of(struct play *play, const struct stored *stored)
{
    const struct json *metadata = json_get(stored->json, "metadata");
    const struct json *owners = json_get(metadata, "ownerReferences");
    const struct json *owner = json_count(owners) == 1 ? owners->first : NULL;
    const char *kind = json_text(json_get(owner, "kind"));
    /* A runner group has a Workload for each of its pods. */
    if (kind == NULL || text_equal(kind, kind_get(KIND_RUNNER_GROUP)->name))
        owner = NULL;
    struct fate fate = {
        .kind = arena_text(play->arena, owner != NULL ? kind : "Workload"),
        .namespace = arena_text(play->arena, json_text(json_get(metadata, "namespace"))),
        .name = arena_text(play->arena, json_text(json_get(owner ? owner : metadata, "name")))};
    fate.key = arena_format(play->arena, "%s %s %s", fate.namespace, fate.kind, fate.name);
    struct fate *known = map_get(&play->fates, fate.key);
    if (known == NULL) {
        known = ARENA_NEW(play->arena, struct fate, 1);
        *known = fate;
        map_put(&play->fates, known->key, known);
    }
    const char *uid = json_text(json_get(metadata, "uid"));
    if (uid != NULL && map_get(&play->by_uid, uid) == NULL)
        map_put(&play->by_uid, arena_text(play->arena, uid), known);
    return known;
}

static const char *flavors_of(struct arena *arena, const struct admission *admission)
{
    struct buffer text = {0};
    struct map seen = {0};
    for (size_t i = 0; i < admission->pod_set_count; i++) {
        for (size_t k = 0; k < admission->pod_sets[i].resource_count; k++) {
            const char *flavor = admission->pod_sets[i].resources[k].flavor;
            if (flavor == NULL || map_get(&seen, flavor) != NULL)
                continue;
            map_put(&seen, flavor, &seen);
            buffer_format(&text, "%s%s", text.length == 0 ? "" : ",", flavor);
        }
    }
    const char *flavors = arena_text(arena, text.data);
    buffer_release(&text);
    map_release(&seen);
    return flavors;
}

/* A preemptor's claim is as good as an admission: it only waits for pods to stop. */
static enum standing standing_of(const struct workload_object *workload)
{
    const struct conditions *conditions = &workload->status.conditions;
    if (workload_is_finished(workload) || workload_cancellation(workload) != NULL)
        return STANDING_ENDED;
    if (workload_may_run(workload) || conditions_true(conditions, CONDITION_PREEMPTING) != NULL)
        return STANDING_RUNNING;
    return workload_is_reserving(workload) && conditions_true(conditions, CONDITION_EVICTED) == NULL
               ? STANDING_RESERVED
               : STANDING_WAITING;
}

static struct fate *observe(struct play *play, const struct stored *stored)
{
    const struct workload_object *workload =
        (const struct workload_object *)virtual_cluster_decoded(play->cluster, stored);
    struct fate *fate = fate_of(play, stored);
    if (workload == NULL)
        return fate;
    const struct conditions *conditions = &workload->status.conditions;
    const struct admission *admission = workload->status.admission;
    const struct condition *stop = workload_cancellation(workload);
    stop = stop != NULL ? stop : conditions_true(conditions, CONDITION_EVICTED);
    const struct condition *quota = conditions_find(conditions, CONDITION_QUOTA_RESERVED);
    if (fate->held_at_first && fate->eviction == NULL && stop != NULL)
        fate->eviction = arena_text(play->arena, stop->message);
    fate->standing = standing_of(workload);
    if (fate->standing != STANDING_ENDED)
        stop = quota;
    fate->reason = stop == NULL ? NULL : arena_text(play->arena, stop->message);
    fate->flavors = admission == NULL ? NULL : flavors_of(play->arena, admission);
    const struct local_queue_object *local = workload->spec.queue_name == NULL
                                                 ? NULL
                                                 : (const struct local_queue_object *)manager_find(
                                                       play->cluster->manager, KIND_LOCAL_QUEUE,
                                                       fate->namespace, workload->spec.queue_name);
    if (admission != NULL || local != NULL)
        fate->cluster_queue = arena_text(play->arena, admission != NULL ? admission->cluster_queue
                                                                        : local->cluster_queue);
    return fate;
}

static void on_written(void *context, struct stored *stored)
{
    struct play *play = context;
    if (stored->kind == KIND_WORKLOAD)
        observe(play, stored);
    else if (stored->kind == KIND_JOB)
        controller_stop_job(play->cluster, stored);
}

static void play_out(struct play *play)
{
    struct virtual_cluster *cluster = play->cluster;
    MAP_FOR_EACH (struct stored, workload, &cluster->objects[KIND_WORKLOAD]) {
        struct fate *fate = observe(play, workload);
        fate->held_at_first =
            fate->standing != STANDING_ENDED && fate->standing != STANDING_WAITING &&
            workload_is_holding(
                (const struct workload_object *)virtual_cluster_decoded(cluster, workload));
    }
    MAP_FOR_EACH (struct stored, job, &cluster->objects[KIND_JOB])
        controller_stop_job(cluster, job);
    cluster->written = on_written;
    cluster->context = play;
    int64_t end = cluster->now + FORECAST_HORIZON;
    for (int64_t wake; (wake = virtual_cluster_settle(cluster)) <= end;)
        cluster->now = wake;
    virtual_cluster_publish(cluster);
    cluster->written = NULL;
}

static bool holds(const struct fate *fate)
{
    return fate->standing == STANDING_RUNNING || fate->standing == STANDING_RESERVED;
}

/* Returns NULL where the change makes no difference. */
static const char *effect_on(const struct fate *without, const struct fate *with,
                             const char **reason)
{
    *reason = with->reason;
    if (with->eviction != NULL && (without == NULL || without->eviction == NULL)) {
        *reason = with->eviction;
        return with->standing == STANDING_ENDED ? "cancel" : holds(with) ? "restart" : "evict";
    }
    if (without != NULL && without->eviction != NULL && with->eviction == NULL) {
        *reason = without->eviction;
        return "keep";
    }
    if (without != NULL && without->standing == with->standing)
        return holds(with) && !text_equal(without->flavors, with->flavors) ? "move" : NULL;
    static const char *const effects[] = {[STANDING_WAITING] = "wait",
                                          [STANDING_RESERVED] = "reserve",
                                          [STANDING_RUNNING] = "start",
                                          [STANDING_ENDED] = "cancel"};
    return effects[with->standing];
}

/* The Workload's own message hides the preemptor behind a UID, which a new job has only here. */
static const char *name_preemptor(const struct play *play, const char *message)
{
    static const char opening[] = "Preempted to accommodate a workload (UID: ";
    const char *cause = text_has_prefix(message, opening) ? strstr(message, ") due to ") : NULL;
    if (cause == NULL)
        return message;
    const char *uid = message + strlen(opening);
    const struct fate *preemptor =
        map_get(&play->by_uid, arena_bytes(play->arena, uid, strcspn(uid, ",")));
    return preemptor == NULL ? message
                             : arena_format(play->arena, "Preempted for %s %s/%s%.*s",
                                            preemptor->kind, preemptor->namespace, preemptor->name,
                                            (int)strcspn(cause + 1, ";"), cause + 1);
}

static int compare_fates(const void *a, const void *b)
{
    return strcmp(((const struct fate *)a)->key, ((const struct fate *)b)->key);
}

static void compare_jobs(const struct play *without, const struct play *with, struct json *jobs)
{
    struct vector fates = {0};
    MAP_FOR_EACH (struct fate, fate, &with->fates)
        vector_push(&fates, fate);
    vector_sort(&fates, compare_fates);
    VECTOR_FOR_EACH (const struct fate, fate, &fates) {
        const char *reason;
        const char *effect = effect_on(map_get(&without->fates, fate->key), fate, &reason);
        if (effect == NULL)
            continue;
        struct json *entry = json_open_object(jobs, NULL);
        json_put_text(entry, "effect", effect);
        json_put_text(entry, "namespace", fate->namespace);
        json_put_text(entry, "kind", fate->kind);
        json_put_text(entry, "name", fate->name);
        if (fate->cluster_queue != NULL)
            json_put_text(entry, "clusterQueue", fate->cluster_queue);
        if (holds(fate) && fate->flavors != NULL)
            json_put_text(entry, "flavors", fate->flavors);
        if (reason != NULL && (reason != fate->reason || !holds(fate)))
            json_put_text(entry, "reason",
                          name_preemptor(text_equal(effect, "keep") ? without : with, reason));
    }
    vector_release(&fates);
}

static int compare_stored(const void *a, const void *b)
{
    return strcmp(((const struct stored *)a)->key, ((const struct stored *)b)->key);
}

static const char *state_of(const struct stored *queue)
{
    return queue == NULL ? NULL : json_text(json_at(queue->json, "status.state"));
}

static void compare_queues(struct virtual_cluster *without, const struct virtual_cluster *with,
                           struct json *queues)
{
    struct vector all = {0};
    MAP_FOR_EACH (struct stored, queue, &with->objects[KIND_CLUSTER_QUEUE])
        vector_push(&all, queue);
    vector_sort(&all, compare_stored);
    VECTOR_FOR_EACH (const struct stored, queue, &all) {
        const char *before =
            state_of(virtual_cluster_find(without, KIND_CLUSTER_QUEUE, NULL, queue->key));
        if (text_equal(before, state_of(queue)))
            continue;
        struct json *entry = json_open_object(queues, NULL);
        json_put_text(entry, "name", queue->key);
        if (before != NULL)
            json_put_text(entry, "from", before);
        json_put_text(entry, "to", state_of(queue));
        struct conditions conditions =
            conditions_decode(queues->arena, json_at(queue->json, "status.conditions"));
        const struct condition *active = conditions_find(&conditions, CONDITION_ACTIVE);
        if (active != NULL && !text_equal(active->status, "True"))
            json_put_text(entry, "reason", active->message);
    }
    vector_release(&all);
}

struct json *forecast_compare(struct virtual_cluster *unchanged, struct virtual_cluster *changed,
                              struct arena *arena)
{
    struct play without = {.cluster = unchanged, .arena = arena};
    struct play with = {.cluster = changed, .arena = arena};
    play_out(&without);
    play_out(&with);
    struct json *forecast = json_new(arena, JSON_OBJECT);
    compare_queues(unchanged, changed, json_open_array(forecast, "clusterQueues"));
    compare_jobs(&without, &with, json_open_array(forecast, "jobs"));
    map_release(&without.fates);
    map_release(&without.by_uid);
    map_release(&with.fates);
    map_release(&with.by_uid);
    return forecast;
}
