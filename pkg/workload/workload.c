/* The record of each Workload, and keeping its place in line and in the counts true. */
#include "life.h"

enum counted { COUNTED_NOWHERE, COUNTED_PENDING, COUNTED_FINISHED };

static void count_as(struct workload *workload, enum counted counted)
{
    struct local_queue *queue = workload->local_queue;
    if (queue == NULL || workload->counted_as == counted)
        return;
    size_t *counts[] = {
        [COUNTED_PENDING] = &queue->tally.pending, [COUNTED_FINISHED] = &queue->tally.finished};
    if (workload->counted_as != COUNTED_NOWHERE)
        --*counts[workload->counted_as];
    if (counted != COUNTED_NOWHERE)
        ++*counts[counted];
    workload->counted_as = (uint8_t)counted;
    local_queue_touch(queue);
}

static void join_local_queue(struct workload *workload, struct local_queue *queue)
{
    if (workload->local_queue == queue)
        return;
    holding_untally(workload->holding);
    count_as(workload, COUNTED_NOWHERE);
    list_remove(&workload->member.link);
    if (workload->local_queue != NULL)
        local_queue_touch(workload->local_queue);
    workload->local_queue = queue;
    if (queue != NULL)
        list_append(&queue->members, &workload->member.link);
}

/* In these queues a Workload that does not fit can keep others waiting. */
static bool head_holds_others_back(const struct cluster_queue *queue)
{
    return queue->object != NULL &&
           (queue->object->strict_fifo || queue->object->starvation_timeout > 0);
}

void workload_leave_line(struct workload *workload)
{
    if (workload->place.class == NULL)
        return;
    struct cluster_queue *queue =
        CONTAINER_OF(workload->place.class->queue, struct cluster_queue, line);
    if (queue_remove(&workload->place) &&
        (head_holds_others_back(queue) || cohort_root(queue->node)->contested ||
         workload->preemptions > 0))
        cluster_queue_wake_tree(queue);
    if (queue->object == NULL)
        cluster_queue_touch(queue);
}

/* Kueue orders the Workloads that it made in one second by UID, and they keep that order. */
static uint64_t rank_of_uid(const char *uid)
{
    char digits[17] = {0};
    for (size_t count = 0; count < sizeof(digits) - 1 && *uid != '\0'; uid++) {
        if (*uid != '-')
            digits[count++] = *uid;
    }
    return strtoull(digits, NULL, 16);
}

static struct queue_item place_for(const struct view *view)
{
    const struct workload *workload = view->workload;
    const struct workload_object *stored = workload->stored;
    struct queue_item place = {.priority = view->spec.priority,
                               .since = view->meta->created_at,
                               .sequence = view->meta->first_version};
    if (stored == NULL)
        return place;
    /* A Workload of our making is as old as its job, however long it took to create. */
    if (stored->sequence != 0 && workload->owner != NULL && workload->owner->object != NULL) {
        place.since = MIN_OF(place.since, workload->owner->object->created_at);
        place.sequence = stored->sequence;
    } else if (stored->sequence == 0 && workload->owner != NULL &&
               workload->owner->wanted != NULL) {
        place.sequence = rank_of_uid(stored->meta.uid);
    }
    const struct condition *evicted =
        conditions_true(&stored->status.conditions, CONDITION_EVICTED);
    if (evicted != NULL && (text_equal(evicted->reason, "AdmissionCheck") ||
                            (text_equal(evicted->reason, "PodsReadyTimeout") &&
                             view->core->settings->pods_ready.requeue_by_eviction_time)))
        place.since = evicted->changed_at;
    return place;
}

static void take_place(const struct view *view, struct cluster_queue *queue)
{
    struct workload *workload = view->workload;
    struct queue_item *place = &workload->place;
    struct queue_item wanted = place_for(view);
    const struct condition *requeued =
        conditions_find(&view->status.conditions, CONDITION_REQUEUED);
    place->waits_since =
        requeued == NULL ? wanted.since : MAX_OF(wanted.since, requeued->changed_at);
    struct buffer *key = &workload->all->text;
    buffer_clear(key);
    if (queue != NULL)
        demand_key(key, &view->demand);
    if (queue != NULL && place->class != NULL && place->class->queue == &queue->line &&
        place->since == wanted.since && place->sequence == wanted.sequence &&
        strcmp(place->class->demand->key, buffer_text(key)) == 0)
        return;
    workload_leave_line(workload);
    place->priority = wanted.priority;
    place->since = wanted.since;
    place->sequence = wanted.sequence;
    if (queue == NULL || !queue_push(&queue->line, place, &view->demand, buffer_text(key)))
        return;
    if ((head_holds_others_back(queue) && queue_first(&queue->line) == place->class) ||
        cohort_root(queue->node)->contested)
        cluster_queue_wake_tree(queue);
    else
        cluster_queue_contend(queue);
}

/* Keeps a decision of the scheduler only while what it rested on is unchanged. */
static void review_decisions(const struct view *view, struct cluster_queue *queue)
{
    struct workload *workload = view->workload;
    struct workloads *all = workload->all;
    const struct holding *holding = workload->holding;
    if (holding != NULL && !view->reserving && !holding->sent &&
        (holding->assumed == NULL || holding->queue != queue || holding->preemptor != NULL ||
         holding->ledger_revision != all->queues->ledger.revision ||
         holding->demand_hash != demand_hash(all, &view->demand)))
        holding_drop(workload);

    const struct claim *claim = workload->claim;
    bool stored_claim =
        workload->stored != NULL &&
        conditions_true(&workload->stored->status.conditions, CONDITION_PREEMPTING) != NULL;
    if (claim != NULL &&
        (claim->queue != queue || claim->demand_hash != demand_hash(all, &view->demand) ||
         (!workload->claim_is_ours && !stored_claim))) {
        cluster_queue_wake_tree(claim->queue);
        claim_free(workload);
    } else if (claim == NULL && stored_claim && !workload->claim_is_ours && queue != NULL) {
        /* An earlier manager's claim: the scheduler works out again what it covers. */
        claim_begin(workload, queue, demand_hash(all, &view->demand));
        cluster_queue_wake_tree(queue);
    }
}

static enum counted how_counted(const struct view *view)
{
    const struct local_queue *queue = view->workload->local_queue;
    if (view->finished)
        return COUNTED_FINISHED;
    bool waits = !view->reserving && !view->spec.inactive && view->spec.gated_by == NULL &&
                 (view->workload->entrant == NULL || slots_are_in_hand(view)) && queue != NULL &&
                 queue->object != NULL && queue->object->stop == STOP_NONE;
    return waits ? COUNTED_PENDING : COUNTED_NOWHERE;
}

static void sync_workload(struct task *task)
{
    struct workload *workload = CONTAINER_OF(task, struct workload, task);
    struct view view = view_of(workload);
    const char *queue_name = view.spec.queue_name;
    join_local_queue(
        workload, queue_name == NULL
                      ? NULL
                      : local_queue_open(workload->all->queues, view.meta->namespace, queue_name));
    slots_follow(&view);
    view_judge_pending(&view);

    bool eligible = !view.finished && !view.reserving && view.hold == NULL;
    struct cluster_queue *named =
        workload->local_queue == NULL ? NULL : workload->local_queue->cluster_queue;
    struct cluster_queue *queue = eligible ? named : NULL;
    review_decisions(&view, queue);
    if (view.reserving)
        holding_follow(workload);
    take_place(&view, workload->holding == NULL && workload->claim == NULL ? queue : NULL);
    count_as(workload, how_counted(&view));

    status_advance(&view);
    if (workload->holding != NULL)
        holding_classify(&view);

    workload->slot.may_go_early =
        workload->stored == NULL && workload->owner != NULL && workload->owner->newer_than_lease;
    writer_want(view.core->writer, &workload->slot, step_rank(&view),
                named == NULL ? NULL : named->node->name);
    agenda_wake_at(&view.core->agenda, task, view.next_change);
}

static void plan(struct write_slot *slot, struct write *write)
{
    struct view view = view_of(CONTAINER_OF(slot, struct workload, slot));
    view_judge_pending(&view);
    status_advance(&view);
    step_write(&view, write);
}

static void done(struct write_slot *slot, const struct reply *reply)
{
    struct workload *workload = CONTAINER_OF(slot, struct workload, slot);
    if (workload->holding != NULL)
        workload->holding->sent = false;
    workload->slots_sent = workload->start_sent = false;
    bool refused = writer_was_refused(reply);
    if (!text_replace(&workload->refusal, refused ? writer_failure_text(reply) : NULL) || !refused)
        return;
    const struct object *job = workload->owner == NULL ? NULL : workload->owner->object;
    if (workload->stored != NULL)
        writer_event(workload->all->core->writer, &workload->stored->meta, true, "UpdateRefused",
                     workload->refusal);
    else if (job != NULL)
        writer_event(workload->all->core->writer, job, true, "ErrWorkloadCompose",
                     workload->refusal);
}

struct workload *workload_draft(struct workloads *all, const char *key)
{
    static const struct write_methods methods = {.plan = plan, .done = done};
    size_t size = strlen(key) + 1;
    struct workload *workload = alloc_zeroed(1, sizeof(struct workload) + size);
    workload->all = all;
    workload->key = memcpy(workload->key_text, key, size);
    workload->task = (struct task){.run = sync_workload, .stage = STAGE_WORKLOADS};
    workload->slot = (struct write_slot){.methods = &methods, .task = &workload->task};
    workload->member.task = workload->place.task = &workload->task;
    workload->place.key = workload->key;
    map_put_record(&all->by_key, workload);
    return workload;
}

void workload_free(struct workload *workload)
{
    if (workload->claim != NULL) {
        cluster_queue_wake_tree(workload->claim->queue);
        claim_free(workload);
    }
    entrant_free(workload->entrant);
    holding_drop(workload);
    workload_leave_line(workload);
    join_local_queue(workload, NULL);
    list_remove(&workload->owner_link);
    writer_drop(workload->all->core->writer, &workload->slot);
    agenda_cancel(&workload->all->core->agenda, &workload->task);
    map_remove(&workload->all->by_key, workload->key);
    free(workload->refusal);
    free(workload);
}

void workload_drop_draft(struct workload *workload)
{
    assert(workload->stored == NULL);
    workload_free(workload);
}

void workload_wake(struct workload *workload)
{
    agenda_wake(&workload->all->core->agenda, &workload->task);
}

void workload_set_owner(struct workload *workload, const struct workload_owner *owner)
{
    workload->owner = owner;
    workload_wake(workload);
}

bool workload_needs_document(const struct workload *workload)
{
    return workload->stored == NULL || pod_sets_differ(workload) ||
           (workload->entrant != NULL && workload->entrant->unnamed);
}

struct demand workload_demand(struct workload *workload)
{
    struct view view = view_of(workload);
    view_judge_pending(&view);
    return view.demand;
}
