/* Finds a gang's Workload, and decides the fate of its pods. */
#include "record.h"

/* A queue may be applied after its pods, or deleted only to be made again at once. */
#define NEW_QUEUE_PATIENCE (300 * SECOND)
#define DELETED_QUEUE_PATIENCE (15 * SECOND)
/* In a larger group each arrival would cost too many writes if all pods kept the count. */
#define TOLD_IN_FULL_MAX 16

/* Once its pods are gone, only the Workload tells. */
static struct pod_parent_name parent_named_by(const struct workload_object *stored)
{
    JSON_FOR_EACH (owner, stored == NULL ? NULL : stored->other_owners) {
        const char *kind = json_text(json_get(owner, "kind"));
        struct pod_parent_name name = {KIND_STATEFUL_SET, json_text(json_get(owner, "name")),
                                       json_text(json_get(owner, "uid")), stored->group_index};
        if (text_equal(kind, kind_get(KIND_LEADER_WORKER_SET)->name))
            name.kind = KIND_LEADER_WORKER_SET;
        if (text_equal(kind, kind_get(name.kind)->name) && name.name != NULL)
            return name;
    }
    return (struct pod_parent_name){.kind = KIND_COUNT};
}

static void identify(struct gang *gang, const struct workload_object *stored)
{
    const struct queued_pod *first = gang->census.first == NULL ? NULL : gang->census.first->pod;
    struct pod_parent_name name = parent_named_by(stored);
    if (first != NULL &&
        (first->parent.kind != name.kind || !text_equal(first->parent.name, name.name)))
        name = first->parent;
    else if (first != NULL)
        name.index = first->parent.index;
    name.name = arena_text(&gang->arena, name.name);
    name.uid = arena_text(&gang->arena, name.uid);
    gang->parent_name = name;
    gang->census.grouped = first != NULL ? first->group != NULL || name.kind != KIND_COUNT
                                         : stored != NULL && stored->job_name == NULL;
}

static bool is_own(const struct gang *gang, const struct workload *workload)
{
    const struct workload_object *stored = workload->stored;
    if (workload->owner != NULL && workload->owner != &gang->owner)
        return false;
    if (stored == NULL)
        return true;
    if (gang->census.first == NULL)
        return stored->owner_kind == KIND_QUEUED_POD;
    const struct queued_pod *first = gang->census.first->pod;
    if (gang->census.grouped)
        return stored->of_pod_group;
    return stored->owner_uid != NULL
               ? text_equal(stored->owner_uid, first->meta.uid)
               : first->prebuilt != NULL && stored->owner_kind == KIND_COUNT &&
                     stored->foreign_owner == NULL;
}

static void let_workload_go(struct gang *gang, struct workload *workload)
{
    gang->workload = NULL;
    if (workload == NULL || workload->owner != &gang->owner)
        return;
    if (workload->stored == NULL)
        workload_drop_draft(workload);
    else
        workload_set_owner(workload, NULL);
}

/* Returns whether its pods are Sluice's to hold. */
static bool tell_claim(struct gang *gang, const struct namespace_object *namespace)
{
    const struct core *core = gang_core(gang);
    const struct lookup *lookup = cache_lookup(core->cache);
    struct workload_owner *owner = &gang->owner;
    if (gang->census.first == NULL)
        return true;
    const struct queued_pod *first = gang->census.first->pod;
    const struct workload_object *stored = gang_stored(gang);
    enum concurrency_scope scope = queued_pod_scope(lookup, first);
    owner->object = &first->meta;
    owner->traits = scope == CONCURRENCY_NONE ? NULL : &first->traits;
    owner->without_quota = !queued_pod_asks_for_quota(lookup, first) &&
                           (stored == NULL || !workload_is_reserving(stored));
    /* Nothing but its end could hold back a pod that is past its gate. */
    owner->adopted = owner->without_quota && gang->census.live > 0;
    /* A deleted Workload ends its pods, and keeps their slots until they have stopped. */
    owner->adopted &= stored == NULL || !stored->meta.deleting;
    if (stored != NULL)
        return true;
    if (namespace != NULL &&
        !selector_matches(&core->settings->managed_namespaces, &namespace->labels))
        return false;
    return !queued_pod_is_child(lookup, first);
}

static enum fate stop(struct gang *gang, enum fate fate, const char *reason, const char *message)
{
    gang->stop_reason = arena_text(&gang->arena, reason);
    gang->stop_message = arena_text(&gang->arena, message);
    return fate;
}

static int64_t queue_patience(const struct gang *gang)
{
    return text_equal(gang->queue_seen, gang->owner.queue_name) ? DELETED_QUEUE_PATIENCE
                                                                : NEW_QUEUE_PATIENCE;
}

static bool has_missed_queue_too_long(struct gang *gang)
{
    struct core *core = gang_core(gang);
    const char *name = gang->owner.queue_name;
    const struct local_queue_object *local = (const struct local_queue_object *)cache_find(
        core->cache, KIND_LOCAL_QUEUE, gang->namespace->name, name);
    if (name == NULL || (local != NULL && cache_get(core->cache, KIND_CLUSTER_QUEUE,
                                                    local->cluster_queue) != NULL)) {
        gang->queue_missing_since = 0;
        text_replace(&gang->queue_seen, name);
        return false;
    }
    if (gang->queue_missing_since == 0 || gang->census.waiting == 0)
        gang->queue_missing_since = core->agenda.now;
    if (gang->census.waiting == 0 ||
        (gang_stored(gang) != NULL && workload_is_reserving(gang_stored(gang))))
        return false;
    int64_t end = gang->queue_missing_since + queue_patience(gang);
    if (end > core->agenda.now)
        agenda_wake_at(&core->agenda, &gang->task, end);
    return end <= core->agenda.now;
}

/* A pod that comes to a group as it ends must not start on quota that is being given back. */
static bool awaits_finish(struct gang *gang)
{
    struct agenda *agenda = &gang_core(gang)->agenda;
    gang->may_be_finishing &= writer_is_busy(&gang->workload->slot);
    /* A write that fails changes nothing that would wake the gang. */
    if (gang->may_be_finishing)
        agenda_wake_at(agenda, &gang->task, agenda->now + SECOND);
    return gang->may_be_finishing;
}

/* No pod starts until all are known to suit the admission. */
static enum fate fate_when_admitted(struct gang *gang)
{
    if (gang->census.under_way)
        return FATE_RUN;
    LIST_FOR_EACH (struct pod_record, record, &gang->pods, link) {
        enum placing placing;
        const char *obstacle = record->standing == STANDING_WAITS && record->seat == SEAT_TAKEN
                                   ? placing_obstacle(record, &placing)
                                   : NULL;
        if (obstacle == NULL)
            continue;
        /* Back in line, the Workload takes its pod sets from these pods again. */
        if (placing == PLACING_OUTDATED && record == record->role->exemplar &&
            gang->owner.wanted != NULL) {
            gang->owner.out_of_sync = obstacle;
            return FATE_WAIT;
        }
        if (!gang_has_parent(gang))
            return stop(gang, FATE_FAIL, REASON_FAILED_TO_START, obstacle);
        census_refuse(record, "%s", obstacle);
    }
    return gang->census.missing == 0 ? FATE_RUN : FATE_WAIT;
}

static enum fate fate_without_workload(struct gang *gang)
{
    if (gang->census.live == 0 || gang->owner.adopted)
        return FATE_WAIT;
    return gang->workload_gone
               ? stop(gang, FATE_EVICT, "NoMatchingWorkload", "Its Workload is missing")
               : FATE_WAIT;
}

static enum fate fate_when_finished(struct gang *gang, const struct workload_object *stored)
{
    const char *message =
        arena_format(&gang->arena, "Workload %s has finished: %s", stored->meta.name,
                     conditions_true(&stored->status.conditions, CONDITION_FINISHED)->message);
    /* Pods that come to a group after its end begin a new one. */
    bool final = !gang->census.grouped || gang->owner.wanted == NULL;
    return stop(gang, final && gang->census.live == 0 ? FATE_FAIL : FATE_EVICT, "FinishedWorkload",
                message);
}

static enum fate decide_fate(struct gang *gang)
{
    const struct workload_object *stored = gang_stored(gang);
    const struct workload_owner *owner = &gang->owner;
    const struct queued_pod *doom = gang->census.doom;
    bool lacks_queue = has_missed_queue_too_long(gang);
    if (stored != NULL && workload_is_finished(stored))
        return fate_when_finished(gang, stored);
    if (stored != NULL && stored->meta.deleting)
        return stop(gang, FATE_DELETE, "WorkloadDeleted", "Workload is deleted");
    const struct condition *cancelled = stored == NULL ? NULL : workload_cancellation(stored);
    if (cancelled != NULL)
        return stop(gang, FATE_FAIL, cancelled->reason, cancelled->message);
    if (doom != NULL && !gang_has_parent(gang))
        return stop(gang, FATE_FAIL, owner->finish_reason, owner->finish_message);
    if (lacks_queue)
        return stop(gang, FATE_FAIL, REASON_NO_QUEUE,
                    arena_format(&gang->arena,
                                 "LocalQueue %s, or its ClusterQueue, has been missing for %s",
                                 owner->queue_name, duration_format(queue_patience(gang)).text));
    if (stored == NULL)
        return fate_without_workload(gang);
    const struct condition *evicted =
        conditions_true(&stored->status.conditions, CONDITION_EVICTED);
    if (evicted != NULL)
        return stop(gang, FATE_EVICT, "WorkloadEvicted", evicted->message);
    if (!workload_may_run(stored) || !(owner->without_quota || workload_is_reserving(stored)))
        return owner->adopted
                   ? FATE_WAIT
                   : stop(gang, FATE_EVICT, "NotAdmitted", "Not admitted by cluster queue");
    if (owner->finish_reason != NULL || owner->out_of_sync != NULL || stored->spec.inactive ||
        !gang->census.frozen || awaits_finish(gang))
        return FATE_WAIT;
    return fate_when_admitted(gang);
}

/* Kueue makes no Workload for a group that is not whole, so its pods are told instead. */
static void tell_waiting_pods(struct gang *gang, const char *obstacle)
{
    LIST_FOR_EACH (struct pod_record, record, &gang->pods, link) {
        if (record->standing != STANDING_WAITS || record->seat != SEAT_TAKEN)
            continue;
        if (record == gang->census.first || gang->census.size <= TOLD_IN_FULL_MAX)
            census_refuse(record, "%s", obstacle);
        else
            census_refuse(record, "Its group has no Workload yet; Pod %s says why",
                          gang->census.first->pod->meta.name);
    }
}

static void compose(struct gang *gang, const struct pod_parent *parent, bool taken,
                    const struct namespace_object *namespace)
{
    struct workload_owner *owner = &gang->owner;
    const char *obstacle = compose_obstacle(gang, parent);
    if (obstacle == NULL && !gang->census.frozen && owner->wanted != NULL)
        compose_pod_sets(gang, parent);
    if (gang_stored(gang) != NULL) {
        owner->hold = obstacle != NULL ? obstacle : owner->hold;
        return;
    }
    if (taken)
        obstacle =
            arena_format(&gang->arena, "Workload %s belongs to another job", gang_name(gang));
    else if (obstacle == NULL && owner->wanted == NULL)
        obstacle =
            arena_format(&gang->arena, "The prebuilt Workload %s doesn't exist", gang_name(gang));
    if (obstacle != NULL)
        tell_waiting_pods(gang, obstacle);
    bool needs_one = gang->census.waiting > 0 || (owner->adopted && owner->traits != NULL);
    if (obstacle != NULL || !needs_one || owner->finish_reason != NULL || namespace == NULL ||
        namespace->meta.deleting || (gang->census.live > 0 && !owner->adopted))
        let_workload_go(gang, gang->workload);
    else if (gang->workload == NULL)
        gang->workload = workload_draft(gang->namespace->all->workloads, gang->key);
}

static void tell_stop(struct gang *gang, enum fate fate, bool has_orders)
{
    const struct census *census = &gang->census;
    const struct workload_object *stored = gang_stored(gang);
    struct workload_owner *owner = &gang->owner;
    bool finished = stored != NULL && workload_is_finished(stored);
    if (fate == FATE_FAIL && !finished && (owner->finish_reason == NULL || census->grouped)) {
        owner->finish_reason = gang->stop_reason;
        owner->finish_message = gang->stop_message;
    }
    owner->ending = owner->finish_reason != NULL;
    /* What is left of a gang must not be taken for the start of the next. */
    bool last_rites = fate == FATE_DELETE || fate == FATE_FAIL || finished;
    owner->stopped =
        census->live == 0 && !(last_rites && has_orders) && gang_unseen_owner(gang) == NULL;
    gang->may_be_finishing |= owner->ending && owner->stopped;
    if (!owner->stopped && !owner->adopted && owner->hold == NULL)
        owner->hold = "Its pods have not stopped yet";
    if (finished && census->grouped && owner->stopped)
        owner->discard = gang_has_parent(gang) || (census->waiting > 0 && owner->wanted != NULL);
    if (owner->ending)
        owner->wanted = NULL;
}

static void begin_anew(struct gang *gang)
{
    pod_shape_release(gang->late_shape);
    gang->late_shape = NULL;
    arena_release(&gang->arena);
    gang->owner = (struct workload_owner){.task = &gang->task};
    census_open(gang);
}

void gang_sync(struct task *task)
{
    struct gang *gang = CONTAINER_OF(task, struct gang, task);
    struct core *core = gang_core(gang);
    struct workload *found = map_get(&gang->namespace->all->workloads->by_key, gang->key);
    begin_anew(gang);
    identify(gang, found == NULL ? NULL : found->stored);
    gang->workload = found;
    bool taken = found != NULL && !is_own(gang, found);
    if (taken || (found != NULL && found->stored == NULL && gang->census.first == NULL))
        let_workload_go(gang, found);
    if (gang->workload == NULL && gang->pods.count == 0) {
        gang_free(gang);
        return;
    }
    const struct namespace_object *namespace = (const struct namespace_object *)cache_get(
        core->cache, KIND_NAMESPACE, gang->namespace->name);
    const struct pod_parent *parent =
        pod_parent_find(cache_lookup(core->cache), gang->namespace->name, &gang->parent_name);
    enum fate fate = FATE_FREE;
    if (tell_claim(gang, namespace)) {
        census_seat(gang, parent);
        compose_terms(gang, parent);
        progress_tell_end(gang, parent);
        compose(gang, parent, taken, namespace);
        progress_tell(gang);
        progress_tell_mismatch(gang, parent);
        fate = namespace == NULL && gang->workload == NULL ? FATE_WAIT : decide_fate(gang);
    } else {
        let_workload_go(gang, gang->workload);
    }
    tell_stop(gang, fate, orders_give(gang, fate));
    compose_offer_documents(gang);
    orders_send(gang);
    if (gang->workload != NULL)
        workload_set_owner(gang->workload, &gang->owner);
    bool doubts_workload = fate == FATE_WAIT && gang_stored(gang) == NULL &&
                           gang->census.live > 0 && !gang->owner.adopted && !gang->workload_gone;
    writer_want(core->writer, &gang->slot,
                doubts_workload || gang_unseen_owner(gang) != NULL ? RANK_FREE : RANK_NONE, NULL);
}
