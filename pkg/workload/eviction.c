/* Every reason for which a Workload must give up its quota. */
#include "life.h"

static void count_eviction(struct view *view, const char *reason, const char *cause)
{
    struct workload_status *status = &view->status;
    struct eviction_count *counts =
        ARENA_NEW(&view->core->scratch, struct eviction_count, status->eviction_count + 1);
    uint32_t at = status->eviction_count;
    counts[at] = (struct eviction_count){reason, cause, 0};
    for (uint32_t i = 0; i < status->eviction_count; i++) {
        counts[i] = status->evictions[i];
        if (text_equal(counts[i].reason, reason) && text_equal(counts[i].cause, cause))
            at = i;
    }
    counts[at].count++;
    status->eviction_count += at == status->eviction_count;
    status->evictions = counts;
}

static bool evict(struct view *view, const char *reason, const char *cause, const char *message)
{
    struct arena *scratch = &view->core->scratch;
    bool by_us = text_equal(reason, "Deactivated") && !text_is_empty(cause);
    conditions_remove(scratch, &view->status.conditions, CONDITION_EVICTED);
    status_set(view, CONDITION_EVICTED, true,
               by_us ? arena_format(scratch, "DeactivatedDueTo%s", cause) : reason, message);
    if (view->reserving)
        status_await_stop(view);
    count_eviction(view, reason, cause);
    checks_reset(view);
    view->status_rank = RANK_FREE;
    return true;
}

void eviction_for_group(struct view *view, const char *reason, const char *message)
{
    evict(view, reason, "ConcurrencyGroup", message);
}

void eviction_for_deactivation(struct view *view)
{
    const struct condition *target = status_true(view, CONDITION_DEACTIVATION_TARGET);
    const char *message = "The workload is deactivated";
    if (target != NULL)
        message = arena_format(&view->core->scratch, "%s due to %s", message, target->message);
    evict(view, "Deactivated", target == NULL ? "" : target->reason, message);
    conditions_remove(&view->core->scratch, &view->status.conditions,
                      CONDITION_DEACTIVATION_TARGET);
    view->status.requeue_at = 0;
    view->status.requeue_count = 0;
}

/* The spec cannot change in a write of the status, so the cause is noted there first. */
static bool deactivate(struct view *view, const char *reason, const char *message)
{
    status_set(view, CONDITION_DEACTIVATION_TARGET, true, reason, message);
    view->status_rank = RANK_FREE;
    return true;
}

bool eviction_for_rejection(struct view *view)
{
    const struct check_state *check = checks_find(&view->status, CHECK_REJECTED);
    return check != NULL && !view->spec.inactive &&
           deactivate(view, "AdmissionCheck",
                      arena_format(&view->core->scratch,
                                   "AdmissionCheck in Rejected state: \"%s\" (%s)", check->name,
                                   check->message));
}

static bool for_retry(struct view *view)
{
    struct arena *scratch = &view->core->scratch;
    const struct check_state *check = checks_find(&view->status, CHECK_RETRY);
    return check != NULL &&
           evict(view, "AdmissionCheck", "",
                 arena_format(scratch, "Evicted due to AdmissionCheck in Retry state: \"%s\" (%s)",
                              check->name, check->message));
}

static const char *path_of(struct arena *arena, const struct cohort_node *node)
{
    const char *path = "";
    for (; node != NULL; node = node->parent)
        path = arena_format(arena, "/%s%s", node->name, path);
    return path;
}

static const char *explain_preemption(const char *reason)
{
    static const struct label meanings[] = {
        {PREEMPTED_IN_QUEUE, "prioritization in the ClusterQueue"},
        {PREEMPTED_BY_RECLAIM, "reclamation within the cohort"},
        {PREEMPTED_BY_FAIR_SHARING, "Fair Sharing within the cohort"},
        {PREEMPTED_WHILE_BORROWING, "reclamation within the cohort while borrowing"},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(meanings); i++) {
        if (text_equal(meanings[i].key, reason))
            return meanings[i].value;
    }
    return reason;
}

/* Nobody is evicted until the claim is stored, so that a restart cannot give the quota away. */
static bool for_preemptor(struct view *view)
{
    struct arena *scratch = &view->core->scratch;
    const struct holding *holding = view->workload->holding;
    const struct workload *preemptor = map_get(&view->workload->all->by_key, holding->preemptor);
    const struct workload_object *stored = preemptor == NULL ? NULL : preemptor->stored;
    if (stored == NULL || preemptor->claim == NULL ||
        conditions_true(&stored->status.conditions, CONDITION_PREEMPTING) == NULL)
        return false;
    /* A tenant learns no names from other namespaces. */
    bool neighbour = text_equal(stored->meta.namespace, view->meta->namespace);
    const char *message = arena_format(
        scratch,
        "Preempted to accommodate a workload (UID: %s, JobUID: %s) due to %s; preemptor path: %s; "
        "preemptee path: %s%s%s",
        stored->meta.uid, stored->owner_uid == NULL ? "UNKNOWN" : stored->owner_uid,
        explain_preemption(holding->preemption_reason),
        path_of(scratch, preemptor->claim->queue->node), path_of(scratch, holding->queue->node),
        neighbour ? "; preemptor: " : "", neighbour ? stored->meta.name : "");
    status_set(view, CONDITION_PREEMPTED, true, holding->preemption_reason, message);
    return evict(view, "Preempted", "", message);
}

bool eviction_is_for(const struct holding *victim, const struct workload *preemptor)
{
    if (victim->preemptor != NULL)
        return text_equal(victim->preemptor, preemptor->key);
    const struct workload_object *stored = victim->workload->stored;
    const struct condition *preempted =
        stored == NULL ? NULL : conditions_true(&stored->status.conditions, CONDITION_PREEMPTED);
    return preempted != NULL && preemptor->stored != NULL &&
           strstr(preempted->message, preemptor->stored->meta.uid) != NULL;
}

bool workload_awaits_overdue_victim(const struct workload *preemptor)
{
    LEAVING_FOR_EACH (victim, preemptor->claim->queue->node) {
        if ((victim->layers & LAYER_SOON) != 0 && eviction_is_for(victim, preemptor))
            return true;
    }
    return false;
}

static bool for_draining(struct view *view)
{
    const struct local_queue *local = view->workload->local_queue;
    const struct cluster_queue_object *queue = view->workload->holding->queue->object;
    if (local != NULL && local->object != NULL && local->object->stop == STOP_HOLD_AND_DRAIN)
        return evict(view, "LocalQueueStopped", "", "The LocalQueue is stopped");
    return queue != NULL && queue->stop == STOP_HOLD_AND_DRAIN &&
           evict(view, "ClusterQueueStopped", "", "The ClusterQueue is stopped");
}

static bool for_unready_pods(struct view *view, const struct condition *admitted)
{
    const struct pods_ready_settings *settings = &view->core->settings->pods_ready;
    const struct condition *ready = conditions_find(&view->status.conditions, CONDITION_PODS_READY);
    if (!settings->enabled || status_true(view, CONDITION_PODS_READY) != NULL)
        return false;
    bool recovering = ready != NULL && text_equal(ready->reason, "WaitForRecovery");
    if (recovering
            ? settings->recovery_timeout == 0 ||
                  !view_reached(view, time_add(ready->changed_at, settings->recovery_timeout))
            : !view_reached(view, time_add(admitted->changed_at, settings->timeout)))
        return false;
    struct workload_status *status = &view->status;
    if (settings->backoff_limit >= 0 && status->requeue_count >= settings->backoff_limit)
        return deactivate(view, "RequeuingLimitExceeded",
                          "exceeding the maximum number of re-queuing retries");
    int64_t pause = settings->backoff_base;
    for (int32_t i = 0; i < status->requeue_count && pause > 0 && pause < settings->backoff_max;
         i++)
        pause = time_add(pause, pause);
    status->requeue_at = time_add(view->core->agenda.now, MIN_OF(pause, settings->backoff_max));
    status->requeue_count += status->requeue_count < INT32_MAX;
    return evict(
        view, "PodsReadyTimeout", recovering ? "WaitForRecovery" : "WaitForStart",
        arena_format(&view->core->scratch, "Exceeded the PodsReady timeout %s", view->meta->key));
}

static bool for_running_too_long(struct view *view, const struct condition *admitted)
{
    int64_t left =
        (view->spec.max_execution_seconds - view->status.past_execution_seconds) * SECOND;
    return view->spec.max_execution_seconds > 0 &&
           view_reached(view, time_add(admitted->changed_at, left)) &&
           deactivate(view, REASON_RAN_TOO_LONG, "exceeding the maximum execution time");
}

bool eviction_begin(struct view *view)
{
    const struct workload_owner *owner = view->workload->owner;
    if (view->spec.inactive) {
        eviction_for_deactivation(view);
        return true;
    }
    if (status_true(view, CONDITION_DEACTIVATION_TARGET) != NULL)
        return true;
    if (owner != NULL && view->meta->deleting)
        return evict(view, "Deleted", "", "The Workload is being deleted");
    if (owner != NULL && owner->out_of_sync != NULL)
        return evict(view, "OutOfSync", "", owner->out_of_sync);

    if (eviction_for_rejection(view) || for_retry(view) || for_preemptor(view))
        return true;
    const struct condition *admitted = status_true(view, CONDITION_ADMITTED);
    return admitted != NULL && (for_draining(view) || for_unready_pods(view, admitted) ||
                                for_running_too_long(view, admitted));
}
