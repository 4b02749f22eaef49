/* What is to be done to each pod of a gang, given the fate of the whole. */
#include "record.h"

/* Most groups are whole within this, and then their pods need not be written to. */
#define NOTICE_DELAY (500 * MILLISECOND)

static bool is_marked(const struct queued_pod *pod)
{
    return conditions_true(&pod->conditions, CONDITION_TERMINATION_TARGET) != NULL;
}

static enum pod_action order_for_waiting(const struct pod_record *record, enum fate fate)
{
    const struct gang *gang = record->gang;
    /* A controller leaves a failed pod lying, and makes another. */
    if (fate == FATE_FAIL && record->pod->has_suspending_parent &&
        text_equal(gang->stop_reason, REASON_NO_QUEUE))
        return POD_DELETE;
    if (fate == FATE_FAIL)
        return POD_FAIL;
    /* The pods of a parent wait for its next Workload. */
    if (fate == FATE_DELETE && !gang_has_parent(gang))
        return is_marked(record->pod) ? POD_DELETE : POD_MARK;
    if (record->seat == SEAT_SURPLUS)
        return POD_DELETE_SURPLUS;
    return fate == FATE_RUN && record->seat == SEAT_TAKEN ? POD_START : POD_NOTHING;
}

static enum pod_action order_for_live(const struct pod_record *record, enum fate fate)
{
    const struct queued_pod *pod = record->pod;
    if (pod->gated || pod->meta.deleting)
        return POD_NOTHING;
    /* Only a kubelet acts on a deadline, and only it may say that a pod on its node has failed. */
    if (fate == FATE_FAIL && !pod->bound)
        return POD_FAIL;
    if (is_marked(pod) && fate == FATE_FAIL)
        return pod->deadline_seconds == 1 ? POD_NOTHING : POD_EXPIRE;
    if (is_marked(pod))
        return POD_DELETE;
    if (fate >= FATE_EVICT)
        return POD_MARK;
    return record->seat == SEAT_SURPLUS && !record->gang->owner.without_quota ? POD_DELETE_SURPLUS
                                                                              : POD_NOTHING;
}

/* Whether the finalizer still keeps something that the Workload has to learn or to wait for. */
static bool needs_finalizer(const struct pod_record *record, bool references_stored)
{
    const struct gang *gang = record->gang;
    const struct queued_pod *pod = record->pod;
    const struct workload_object *stored = gang_stored(gang);
    const struct object *namespace =
        cache_get(gang_core(gang)->cache, KIND_NAMESPACE, gang->namespace->name);
    if (pod->outcome == JOB_UNFINISHED && !pod->meta.deleting)
        return true;
    if (stored == NULL)
        return record->standing == STANDING_DONE && !pod->meta.deleting &&
               gang->owner.finish_reason == NULL;
    if (stored->meta.deleting || workload_is_finished(stored) || gang_has_parent(gang))
        return false;
    if (pod->meta.deleting &&
        ((namespace != NULL && namespace->deleting) || gang->queue_missing_since != 0))
        return false;
    if (!gang->census.grouped)
        return pod->outcome != JOB_UNFINISHED;
    return !record->replaced || !references_stored || pod == gang->census.doom ||
           (pod->unretriable && !pod->gated);
}

bool orders_give(struct gang *gang, enum fate fate)
{
    bool references_stored = compose_references_are_stored(gang);
    bool unfinished = false;
    LIST_FOR_EACH (struct pod_record, record, &gang->pods, link) {
        const struct queued_pod *pod = record->pod;
        bool finalizer = object_has_finalizer(&pod->meta, FINALIZER_MANAGED);
        enum pod_action action = POD_NOTHING;
        if (fate == FATE_FREE)
            action = finalizer || record->standing == STANDING_WAITS ? POD_LET_GO : POD_NOTHING;
        else if (record->standing == STANDING_WAITS)
            action = order_for_waiting(record, fate);
        else if (record->standing == STANDING_RUNS || record->standing == STANDING_LEAVES)
            action = order_for_live(record, fate);
        if (action == POD_NOTHING && finalizer && !needs_finalizer(record, references_stored))
            action = POD_DROP_FINALIZER;
        record->action = (uint8_t)action;
        unfinished |= action != POD_NOTHING;
    }
    return unfinished;
}

static bool has_news(const struct pod_record *record)
{
    struct agenda *agenda = &gang_core(record->gang)->agenda;
    const struct condition *shown = conditions_true(&record->pod->conditions, CONDITION_HELD_BACK);
    if (record->pod->meta.deleting ||
        text_equal(shown == NULL ? NULL : shown->message, record->notice))
        return false;
    int64_t due = agenda_pause_end(agenda, record->noticed_at, NOTICE_DELAY);
    if (record->notice == NULL || due <= agenda->now)
        return true;
    agenda_wake_at(agenda, &record->gang->task, due);
    return false;
}

static enum rank rank_of(const struct pod_record *record)
{
    const struct workload *workload = record->gang->workload;
    switch ((enum pod_action)record->action) {
    case POD_NOTHING:
        return RANK_NONE;
    case POD_READ: /* no faster than Workloads are created from what is read */
        return workload != NULL && workload->holding != NULL ? RANK_ADMIT : RANK_STATUS;
    case POD_START:
    case POD_LET_GO:
        return RANK_ADMIT;
    case POD_DROP_FINALIZER:
        return RANK_CREATE;
    case POD_TELL:
        return RANK_STATUS;
    default:
        return RANK_FREE;
    }
}

void orders_send(struct gang *gang)
{
    struct core *core = gang_core(gang);
    const struct local_queue *local = gang->workload == NULL ? NULL : gang->workload->local_queue;
    const char *lane =
        local == NULL || local->cluster_queue == NULL ? NULL : local->cluster_queue->node->name;
    LIST_FOR_EACH (struct pod_record, record, &gang->pods, link) {
        if (record->seat != SEAT_REFUSED)
            text_replace(&record->notice, NULL);
        if (record->action == POD_NOTHING && has_news(record))
            record->action = POD_TELL;
        writer_want(core->writer, &record->slot, rank_of(record), lane);
    }
}
