/* The next status of a Workload, from the stored one and all that is known now. */
#include "life.h"

#include "sluice/api/queued_pod.h"

#define VICTIMS_NAMED_MAX 5

void status_set(struct view *view, const char *type, bool value, const char *reason,
                const char *message)
{
    conditions_set(&view->core->scratch, &view->status.conditions,
                   (struct condition){type, value ? "True" : "False", reason, message,
                                      view->core->agenda.now, view->meta->generation});
}

/* A new generation alone is not worth a write. */
static void status_keep(struct view *view, const char *type, bool value, const char *reason,
                        const char *message)
{
    const struct condition *old = conditions_find(&view->status.conditions, type);
    if (old == NULL || (status_true(view, type) != NULL) != value ||
        !text_equal(old->reason, reason))
        status_set(view, type, value, reason, message);
}

const struct condition *status_true(const struct view *view, const char *type)
{
    return conditions_true(&view->status.conditions, type);
}

void status_await_stop(struct view *view)
{
    status_set(view, CONDITION_QUOTA_RESERVED, true, "QuotaReserved",
               arena_format(&view->core->scratch,
                            "Quota reserved in ClusterQueue %s stays charged until the workload's "
                            "pods have stopped",
                            view->status.admission->cluster_queue));
}

static void show_reserved(struct view *view)
{
    status_keep(view, CONDITION_QUOTA_RESERVED, true, "QuotaReserved",
                arena_join(&view->core->scratch, "Quota reserved in ClusterQueue", " ",
                           view->status.admission->cluster_queue));
}

static void show_unadmitted(struct view *view)
{
    if (checks_all_ready(&view->status))
        status_set(view, CONDITION_ADMITTED, false, "NoReservation",
                   "The workload has no reservation");
    else
        status_set(view, CONDITION_ADMITTED, false, "NoReservationUnsatisfiedChecks",
                   "The workload has no reservation and not all checks ready");
}

static void await_pods(struct view *view)
{
    if (view->core->settings->pods_ready.enabled)
        status_keep(view, CONDITION_PODS_READY, false, "WaitForStart",
                    "Not all pods are ready or succeeded");
}

static void follow_pods(struct view *view)
{
    const struct workload_owner *owner = view->workload->owner;
    const struct condition *old = conditions_find(&view->status.conditions, CONDITION_PODS_READY);
    if (owner == NULL || owner->needed_pods < 0 || !view->core->settings->pods_ready.enabled)
        return;
    bool was_ready = status_true(view, CONDITION_PODS_READY) != NULL;
    bool recovering = old != NULL && text_equal(old->reason, "WaitForRecovery");
    if (owner->pods_ready && !was_ready)
        status_set(view, CONDITION_PODS_READY, true, recovering ? "Recovered" : "Started",
                   "All pods reached readiness and the workload is running");
    else if (!owner->pods_ready && was_ready)
        status_set(view, CONDITION_PODS_READY, false, "WaitForRecovery",
                   "At least one pod has failed, waiting for recovery");
    if (owner->pods_ready && !was_ready && view->core->settings->pods_ready.block_admission)
        view->status_rank = RANK_FREE;
}

static void follow_reclaimable(struct view *view)
{
    struct workload_status *status = &view->status;
    if (view->workload->owner == NULL || !view->core->settings->reclaimable_pods)
        return;
    struct pod_count *counts =
        ARENA_NEW(&view->core->scratch, struct pod_count, view->spec.pod_set_count);
    uint32_t count = 0;
    bool changed = false;
    for (size_t i = 0; i < view->spec.pod_set_count; i++) {
        const struct pod_set *pod_set = &view->spec.pod_sets[i];
        int32_t done = reclaimable_pods(view, pod_set);
        changed |= done != workload_status_reclaimable(status, pod_set->name);
        if (done > 0)
            counts[count++] = (struct pod_count){pod_set->name, done};
    }
    if (!changed)
        return;
    status->reclaimable = counts;
    status->reclaimable_count = count;
    if (view->reserving)
        view->status_rank = RANK_FREE;
}

static void admit_if_checked(struct view *view)
{
    if (status_true(view, CONDITION_ADMITTED) != NULL || !checks_all_ready(&view->status))
        return;
    status_set(view, CONDITION_ADMITTED, true, "Admitted", "The workload is admitted");
    await_pods(view);
    view->status_rank = MIN_OF(view->status_rank, RANK_ADMIT);
}

/* Whatever checks have said, they said it of a reservation that is gone. */
static void drop_answers(struct view *view)
{
    if (!eviction_for_rejection(view))
        checks_reset(view);
}

void status_release(struct view *view, const char *reason, const char *message)
{
    drop_answers(view);
    struct workload_status *status = &view->status;
    const struct condition *admitted = status_true(view, CONDITION_ADMITTED);
    const struct condition *evicted = status_true(view, CONDITION_EVICTED);
    if (admitted != NULL) {
        status->past_execution_seconds +=
            MAX_OF(view->core->agenda.now - admitted->changed_at, 0) / SECOND;
        show_unadmitted(view);
        await_pods(view);
    }
    if (evicted != NULL) {
        bool at_once = text_equal(evicted->reason, "Preempted") ||
                       text_equal(evicted->reason, "OutOfSync") ||
                       text_equal(evicted->reason, REASON_SLOTS_RELEASED);
        conditions_remove(&view->core->scratch, &status->conditions, CONDITION_REQUEUED);
        status_set(view, CONDITION_REQUEUED, at_once, evicted->reason, evicted->message);
        /* Reactivating it grants the whole time again. */
        if (text_equal(evicted->reason, "DeactivatedDueTo" REASON_RAN_TOO_LONG))
            status->past_execution_seconds = 0;
    }
    status->admission = NULL;
    status_set(view, CONDITION_QUOTA_RESERVED, false, reason, message);
    view->status_rank = RANK_FREE;
}

/* Why a reservation that still waits for its checks is given up, or NULL. */
static const char *closed_queue(const struct view *view)
{
    const struct local_queue *local = view->workload->local_queue;
    const struct cluster_queue *queue = view->workload->holding->queue;
    if (local == NULL || local->object == NULL || local->object->stop != STOP_NONE)
        return "Its LocalQueue is stopped or missing";
    if (queue->object == NULL || queue->object->meta.deleting || queue->object->stop != STOP_NONE)
        return "Its ClusterQueue is stopped, terminating or missing";
    return NULL;
}

static void advance_reserving(struct view *view)
{
    const struct workload *workload = view->workload;
    const struct condition *evicted = status_true(view, CONDITION_EVICTED);
    if (evicted != NULL) {
        /* A Workload without a job has no pods to wait for. */
        if (workload->owner == NULL ? !workload->stored->external : workload->owner->stopped)
            status_release(view, "Pending", evicted->message);
        return;
    }
    show_reserved(view);
    bool admitted = status_true(view, CONDITION_ADMITTED) != NULL;
    if (admitted)
        follow_pods(view);
    if (eviction_begin(view))
        return;
    if (!admitted && closed_queue(view) != NULL) {
        status_release(view, "Inadmissible", closed_queue(view));
        return;
    }
    checks_follow_queue(view, workload->holding->queue, view->status.admission);
    follow_reclaimable(view);
    if (workload->holding->queue->state == QUEUE_ACTIVE && workload->holding->preemptor == NULL)
        admit_if_checked(view);
}

static void mark_requeued(struct view *view)
{
    const struct local_queue *local = view->workload->local_queue;
    const struct condition *old = conditions_find(&view->status.conditions, CONDITION_REQUEUED);
    if (view->spec.inactive || !view_reached(view, view->status.requeue_at))
        return;
    view->status.requeue_at = 0;
    if (old == NULL || status_true(view, CONDITION_REQUEUED) != NULL)
        return;
    bool open = local != NULL && local_queue_is_active(local);
    if (text_has_prefix(old->reason, "Deactivated"))
        status_set(view, CONDITION_REQUEUED, true, "Reactivated", "The workload was reactivated");
    else if (text_equal(old->reason, "PodsReadyTimeout") ||
             text_equal(old->reason, "AdmissionCheck"))
        status_set(view, CONDITION_REQUEUED, true, "BackoffFinished",
                   "The workload backoff was finished");
    else if (open && text_equal(old->reason, "ClusterQueueStopped"))
        status_set(view, CONDITION_REQUEUED, true, "ClusterQueueRestarted",
                   "The ClusterQueue was restarted after being stopped");
    else if (open && text_equal(old->reason, "LocalQueueStopped"))
        status_set(view, CONDITION_REQUEUED, true, "LocalQueueRestarted",
                   "The LocalQueue was restarted after being stopped");
}

static void reserve(struct view *view)
{
    struct arena *scratch = &view->core->scratch;
    const struct holding *holding = view->workload->holding;
    view->status.admission = holding->assumed;
    view->status_rank = RANK_ADMIT;
    /* Conditions left over from an admission that was removed by hand must not keep their times. */
    if (status_true(view, CONDITION_QUOTA_RESERVED) != NULL)
        conditions_remove(scratch, &view->status.conditions, CONDITION_QUOTA_RESERVED);
    show_reserved(view);
    static const char *const outdated[] = {CONDITION_EVICTED, CONDITION_PREEMPTED};
    for (size_t i = 0; i < ARRAY_LENGTH(outdated); i++) {
        const struct condition *old = status_true(view, outdated[i]);
        if (old != NULL)
            status_set(view, outdated[i], false, "QuotaReserved",
                       arena_format(scratch, "Previously: %s", old->message));
    }
    checks_follow_queue(view, holding->queue, holding->assumed);
    admit_if_checked(view);
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(a, b);
}

static const char *describe_claim(const struct view *view)
{
    struct arena *scratch = &view->core->scratch;
    struct vector names = {0};
    LEAVING_FOR_EACH (victim, view->workload->claim->queue->node) {
        const struct workload_object *stored = victim->workload->stored;
        if (stored == NULL || !eviction_is_for(victim, view->workload))
            continue;
        bool neighbour = text_equal(stored->meta.namespace, view->meta->namespace);
        vector_push(&names, neighbour ? arena_text(scratch, stored->meta.name)
                                      : arena_format(scratch, "UID %s", stored->meta.uid));
    }
    vector_sort(&names, compare_texts);
    const char *list = "";
    for (size_t i = 0; i < MIN_OF(names.count, VICTIMS_NAMED_MAX); i++)
        list =
            arena_format(scratch, "%s%s%s", list, i == 0 ? "" : ", ", (const char *)names.items[i]);
    size_t count = names.count;
    vector_release(&names);
    if (count == 0)
        return "Waiting for the pods of other workloads to stop; their quota is kept for this one";
    return arena_format(
        scratch, "Pending the preemption of %zu workload(s), whose pods have not stopped yet: %s%s",
        count, list, count > VICTIMS_NAMED_MAX ? " and others" : "");
}

static void say_why_waiting(struct view *view)
{
    const struct workload *workload = view->workload;
    const struct queue_class *class = workload->place.class;
    const struct cluster_queue *queue =
        class == NULL ? NULL : CONTAINER_OF(class->queue, struct cluster_queue, line);
    if (view->hold != NULL) {
        if (view->hold_reason != NULL)
            status_set(view, CONDITION_QUOTA_RESERVED, false, view->hold_reason, view->hold);
    } else if (workload->claim != NULL) {
        if (status_true(view, CONDITION_PREEMPTING) == NULL)
            view->status_rank = RANK_FREE;
        status_keep(view, CONDITION_PREEMPTING, true, "WaitingForPreemptedWorkloads",
                    "The quota of its victims is kept for this workload");
        status_set(view, CONDITION_QUOTA_RESERVED, false, "Pending", describe_claim(view));
    } else if (queue != NULL && queue->object->strict_fifo &&
               queue->line.blocker != &workload->place) {
        status_set(view, CONDITION_QUOTA_RESERVED, false, "Pending",
                   arena_format(&view->core->scratch,
                                "Waiting behind the head of StrictFIFO ClusterQueue %s",
                                queue->node->name));
    } else if (class != NULL && class->reason != NULL) {
        status_set(view, CONDITION_QUOTA_RESERVED, false, class->reason, class->message);
    }
}

static void advance_pending(struct view *view)
{
    const struct workload *workload = view->workload;
    const struct condition *evicted = status_true(view, CONDITION_EVICTED);
    if (status_true(view, CONDITION_ADMITTED) != NULL)
        show_unadmitted(view);
    if (checks_find(&view->status, CHECK_RETRY) != NULL ||
        checks_find(&view->status, CHECK_REJECTED) != NULL)
        drop_answers(view);
    bool shown_inactive = evicted != NULL && text_has_prefix(evicted->reason, "Deactivated") &&
                          status_true(view, CONDITION_REQUEUED) == NULL;
    if (view->spec.inactive &&
        (!shown_inactive || status_true(view, CONDITION_DEACTIVATION_TARGET) != NULL)) {
        eviction_for_deactivation(view);
        evicted = status_true(view, CONDITION_EVICTED);
        status_set(view, CONDITION_REQUEUED, false, evicted->reason, evicted->message);
    }
    mark_requeued(view);
    follow_reclaimable(view);
    if (workload->claim == NULL && status_true(view, CONDITION_PREEMPTING) != NULL)
        conditions_remove(&view->core->scratch, &view->status.conditions, CONDITION_PREEMPTING);
    if (workload->holding != NULL && workload->holding->assumed != NULL) {
        reserve(view);
        return;
    }
    checks_follow_queue(
        view, workload->local_queue == NULL ? NULL : workload->local_queue->cluster_queue, NULL);
    say_why_waiting(view);
}

static void follow_absent_pods(struct view *view)
{
    const struct condition *evicted = status_true(view, CONDITION_EVICTED);
    if (view->workload->owner->lacks_pods)
        status_keep(view, CONDITION_REPLACEMENT_PODS, true,
                    evicted != NULL ? evicted->reason : "PodsFailed",
                    evicted != NULL ? evicted->message : "Some Failed pods need replacement");
    else if (status_true(view, CONDITION_REPLACEMENT_PODS) != NULL)
        status_set(view, CONDITION_REPLACEMENT_PODS, false, "PodsReady",
                   "No pods need replacement");
}

void status_advance(struct view *view)
{
    const struct workload_object *stored = view->workload->stored;
    const struct workload_owner *owner = view->workload->owner;
    view->status_rank = RANK_STATUS;
    /* Nothing here can stop a job of another kind, so its admission stays as it is. */
    if (stored == NULL || view->finished ||
        (view->reserving && stored->foreign_owner != NULL && !stored->external))
        return;
    if (owner != NULL && owner->references != NULL && owner->finish_reason == NULL)
        follow_absent_pods(view);
    if (owner != NULL && owner->finish_reason != NULL) {
        if (owner->stopped) {
            status_set(view, CONDITION_FINISHED, true, owner->finish_reason, owner->finish_message);
            view->status_rank = view->reserving ? RANK_FREE : RANK_STATUS;
        } else if (view->reserving && owner->has_pods && !owner->ran_to_end) {
            status_await_stop(view);
        }
    } else if (!slots_halt_progress(view)) {
        (view->reserving ? advance_reserving : advance_pending)(view);
    }
    slots_advance(view);
}
