/* Events and occurrences. They follow from what was stored, so a lost reply loses none. */
#include "life.h"

#include <inttypes.h>

struct change {
    struct core *core;
    const struct workload *workload;
    const struct workload_object *old, *new;
    struct occurrence occurrence;
};

static const struct condition *became_true(const struct change *change, const char *type)
{
    return conditions_true(&change->old->status.conditions, type) == NULL
               ? conditions_true(&change->new->status.conditions, type)
               : NULL;
}

static int64_t time_since(const struct change *change, const struct workload_object *workload,
                          const char *type)
{
    const struct condition *condition = conditions_true(&workload->status.conditions, type);
    return condition == NULL ? -1 : MAX_OF(change->core->agenda.now - condition->changed_at, 0);
}

static void tell(const struct change *change, enum occurrence_type type, int64_t stage_wait)
{
    struct occurrence occurrence = change->occurrence;
    occurrence.type = type;
    occurrence.stage_wait = stage_wait;
    core_notice(change->core, occurrence);
}

static void event(const struct change *change, const char *reason, const char *message)
{
    writer_event(change->core->writer, &change->new->meta, false, reason, message);
}

static void notice_admission(const struct change *change)
{
    struct arena *scratch = &change->core->scratch;
    const char *queue = change->occurrence.cluster_queue;
    int64_t waited = change->occurrence.wait / SECOND;
    bool admitted = became_true(change, CONDITION_ADMITTED) != NULL;
    if (became_true(change, CONDITION_QUOTA_RESERVED) != NULL) {
        tell(change, OCCURRENCE_QUOTA_RESERVED, -1);
        if (!admitted)
            event(change, "QuotaReserved",
                  arena_format(
                      scratch,
                      "Quota reserved in ClusterQueue %s, wait time since queued was %" PRId64 "s",
                      queue, waited));
    }
    if (admitted) {
        tell(change, OCCURRENCE_ADMITTED,
             change->new->status.check_count > 0
                 ? time_since(change, change->new, CONDITION_QUOTA_RESERVED)
                 : -1);
        event(change, "Admitted",
              arena_format(scratch,
                           "Admitted by ClusterQueue %s, wait time since queued was %" PRId64 "s",
                           queue, waited));
    }
    const struct condition *ready = became_true(change, CONDITION_PODS_READY);
    if (ready != NULL && text_equal(ready->reason, "Started"))
        tell(change, OCCURRENCE_PODS_READY, time_since(change, change->new, CONDITION_ADMITTED));
}

static const struct eviction_count *new_eviction(const struct workload_status *old,
                                                 const struct workload_status *new)
{
    for (size_t i = 0; i < new->eviction_count; i++) {
        if (i >= old->eviction_count || new->evictions[i].count > old->evictions[i].count)
            return &new->evictions[i];
    }
    return NULL;
}

static void notice_eviction(struct change *change)
{
    const struct eviction_count *count = new_eviction(&change->old->status, &change->new->status);
    const struct condition *evicted =
        conditions_true(&change->new->status.conditions, CONDITION_EVICTED);
    if (count == NULL || evicted == NULL)
        return;
    event(change, arena_format(&change->core->scratch, "EvictedDueTo%s", evicted->reason),
          evicted->message);
    change->occurrence.reason = count->reason;
    change->occurrence.cause = count->cause;
    change->occurrence.first = count->count == 1;
    if (change->new->status.admission != NULL)
        tell(change, OCCURRENCE_EVICTED, time_since(change, change->old, CONDITION_PODS_READY));

    const struct condition *preempted = became_true(change, CONDITION_PREEMPTED);
    if (preempted == NULL)
        return;
    event(change, "Preempted", preempted->message);
    const struct holding *holding = change->workload->holding;
    const struct workload *preemptor =
        holding == NULL ? NULL : map_get(&change->workload->all->by_key, holding->preemptor);
    if (preemptor != NULL && preemptor->claim != NULL && preemptor->stored != NULL) {
        writer_event(change->core->writer, &preemptor->stored->meta, false, "PreemptedWorkload",
                     arena_format(&change->core->scratch,
                                  "Preempted a workload (UID: %s) in ClusterQueue %s",
                                  change->new->meta.uid, change->occurrence.cluster_queue));
        change->occurrence.cluster_queue = preemptor->claim->queue->node->name;
        change->occurrence.reason = preempted->reason;
        tell(change, OCCURRENCE_PREEMPTED, -1);
    }
}

static void notice_release(struct change *change)
{
    const struct condition *evicted =
        conditions_true(&change->new->status.conditions, CONDITION_EVICTED);
    if (evicted == NULL || change->old->status.admission == NULL ||
        change->new->status.admission != NULL)
        return;
    change->occurrence.cluster_queue = change->old->status.admission->cluster_queue;
    change->occurrence.reason = evicted->reason;
    tell(change, OCCURRENCE_RELEASED, time_since(change, change->new, CONDITION_EVICTED));
}

void notice_change(struct workload *workload, const struct workload_object *old,
                   const struct workload_object *new)
{
    struct change change = {workload->all->core,
                            workload,
                            old,
                            new,
                            {.namespace = new->meta.namespace,
                             .local_queue = new->spec.queue_name,
                             .priority_class = new->spec.priority_class}};
    const struct local_queue *local = workload->local_queue;
    if (new->status.admission != NULL)
        change.occurrence.cluster_queue = new->status.admission->cluster_queue;
    else if (local != NULL && local->object != NULL)
        change.occurrence.cluster_queue = local->object->cluster_queue;
    change.occurrence.wait = time_since(&change, new, CONDITION_REQUEUED);
    if (change.occurrence.wait < 0)
        change.occurrence.wait = MAX_OF(change.core->agenda.now - new->meta.created_at, 0);

    if (new->status.admission != NULL)
        notice_admission(&change);
    if (became_true(&change, CONDITION_FINISHED) != NULL && change.occurrence.cluster_queue != NULL)
        tell(&change, OCCURRENCE_FINISHED, -1);
    const struct condition *target = became_true(&change, CONDITION_DEACTIVATION_TARGET);
    if (target != NULL)
        writer_event(change.core->writer, &new->meta, true,
                     text_equal(target->reason, "AdmissionCheck") ? "AdmissionCheckRejected"
                                                                  : target->reason,
                     arena_format(&change.core->scratch, "Deactivated due to %s", target->message));
    notice_eviction(&change);
    notice_release(&change);
    slots_notice(workload, old, new);
}
