/* The conditions that store a Workload's slots, and the verdicts of its concurrency groups. */
#include "life.h"

static bool is_cancelled(const struct view *view)
{
    return view->workload->entrant->verdict == VERDICT_CANCEL ||
           status_true(view, CONDITION_CANCELLED) != NULL;
}

static bool is_giving_back(const struct view *view)
{
    return view->workload->entrant->verdict == VERDICT_GIVE_BACK ||
           slots_have_reason(view, SLOTS_PREEMPTED);
}

const char *slots_hold(const struct view *view, const char **reason)
{
    const struct entrant *entrant = view->workload->entrant;
    *reason = NULL;
    if (entrant == NULL)
        return NULL;
    if (entrant->unnamed)
        return "Its concurrency groups are being named";
    if (entrant->problem != NULL) {
        *reason = "Inadmissible";
        return entrant->problem;
    }
    if (is_cancelled(view) || is_giving_back(view))
        return "It is giving up its slots";
    if (slots_are_in_hand(view))
        return view->workload->owner->without_quota ? "It needs no quota" : NULL;
    const char *wait = entrant_describe_wait(&view->core->scratch, entrant);
    *reason = wait == NULL ? NULL : "Pending";
    return wait == NULL ? "It has no slots" : wait;
}

bool slots_halt_progress(const struct view *view)
{
    if (view->workload->entrant == NULL)
        return false;
    if (is_cancelled(view))
        return true;
    return view->reserving ? is_giving_back(view) && status_true(view, CONDITION_EVICTED) == NULL
                           : view->workload->owner->object == NULL;
}

static void drop_condition(struct view *view, const char *type)
{
    conditions_remove(&view->core->scratch, &view->status.conditions, type);
}

/* A new generation alone is not worth a write. */
static void show(struct view *view, const char *type, bool value, const char *reason,
                 const char *message)
{
    const struct condition *old = conditions_find(&view->status.conditions, type);
    if (old == NULL || (status_true(view, type) != NULL) != value ||
        !text_equal(old->reason, reason) || !text_equal(old->message, message))
        status_set(view, type, value, reason, message);
}

static void let_go(struct view *view, const char *reason, const char *message)
{
    show(view, CONDITION_SLOTS, false, reason, message);
    view->status_rank = RANK_FREE;
}

/* A job may start at any moment while its stored Workload lets it, so that write comes first. */
static bool is_safely_stopped(const struct view *view)
{
    return view->workload->owner->stopped && !workload_may_run(view->workload->stored);
}

static void free_unused_quota(struct view *view, const char *message)
{
    if (view->status.admission != NULL &&
        (status_true(view, CONDITION_ADMITTED) == NULL || is_safely_stopped(view)))
        status_release(view, "Pending", message);
}

static void advance_cancelled(struct view *view)
{
    const struct entrant *entrant = view->workload->entrant;
    if (status_true(view, CONDITION_CANCELLED) == NULL) {
        status_set(view, CONDITION_CANCELLED, true, entrant->reason, entrant->message);
        view->status_rank = RANK_FREE;
    }
    const char *message = status_true(view, CONDITION_CANCELLED)->message;
    free_unused_quota(view, message);
    drop_condition(view, CONDITION_PREEMPTING);
    if (view->status.admission == NULL &&
        conditions_find(&view->status.conditions, CONDITION_QUOTA_RESERVED) != NULL)
        show(view, CONDITION_QUOTA_RESERVED, false, "Pending", message);
    if (status_true(view, CONDITION_SLOTS) != NULL) {
        if (is_safely_stopped(view))
            let_go(view, SLOTS_CANCELLED, message);
    } else if (!slots_have_reason(view, SLOTS_RELEASED)) {
        show(view, CONDITION_SLOTS, false, SLOTS_CANCELLED, message);
    }
}

static void give_back(struct view *view)
{
    const struct entrant *entrant = view->workload->entrant;
    const char *message =
        entrant->message != NULL ? entrant->message : status_true(view, CONDITION_SLOTS)->message;
    if (workload_may_run(view->workload->stored) && status_true(view, CONDITION_EVICTED) == NULL)
        eviction_for_group(view, "Preempted", message);
    free_unused_quota(view, message);
    if (view->status.admission == NULL && is_safely_stopped(view))
        let_go(view, SLOTS_WAITING, "It has given its slots back");
    else if (status_true(view, CONDITION_SLOTS) != NULL && entrant->facts.running)
        show(view, CONDITION_SLOTS, true, SLOTS_PREEMPTED, message);
}

static void force_release(struct view *view)
{
    const char *message =
        arena_format(&view->core->scratch, "Its slots were released before it had stopped: %.256s",
                     view->workload->stored->release_by);
    if (workload_may_run(view->workload->stored) && view->workload->owner->finish_reason == NULL)
        eviction_for_group(view, REASON_SLOTS_RELEASED, message);
    let_go(view, SLOTS_RELEASED, message);
}

/* What cannot run for reasons of its own does not keep others from their turn. */
static bool has_no_use_for_slots(const struct view *view)
{
    const struct workload *workload = view->workload;
    return view->status.admission == NULL && is_safely_stopped(view) &&
           (view->spec.inactive || view->spec.gated_by != NULL || view->meta->deleting ||
            workload->entrant->problem != NULL ||
            (workload->owner->without_quota && status_true(view, CONDITION_EVICTED) != NULL));
}

static void show_held(struct view *view)
{
    const struct workload_owner *owner = view->workload->owner;
    struct arena *scratch = &view->core->scratch;
    if (status_true(view, CONDITION_SLOTS) == NULL) {
        const char *groups = entrant_describe_groups(scratch, view->workload->entrant);
        status_set(view, CONDITION_SLOTS, true, "Granted",
                   groups == NULL ? "No concurrency group holds it back"
                                  : arena_format(scratch, "It has a slot in %s", groups));
        view->status_rank = MIN_OF(view->status_rank, RANK_ADMIT);
        const struct condition *evicted = status_true(view, CONDITION_EVICTED);
        if (owner->without_quota && !view->reserving && evicted != NULL && !view->spec.inactive)
            status_set(view, CONDITION_EVICTED, false, "SlotsGranted",
                       arena_format(scratch, "Previously: %s", evicted->message));
    } else if (has_no_use_for_slots(view)) {
        let_go(view, SLOTS_WAITING, "It has given its slots back");
    }
    if (owner->without_quota && view->status.admission == NULL)
        drop_condition(view, CONDITION_QUOTA_RESERVED);
}

static void show_waiting(struct view *view)
{
    const struct entrant *entrant = view->workload->entrant;
    const char *wait = entrant_describe_wait(&view->core->scratch, entrant);
    if (entrant->unnamed || entrant->facts.phase == ENTRANT_INTRUDING ||
        (slots_have_reason(view, SLOTS_RELEASED) && wait == NULL))
        return;
    if (entrant->problem != NULL) {
        show(view, CONDITION_SLOTS, false, SLOTS_INVALID, entrant->problem);
    } else if (wait == NULL) {
        drop_condition(view, CONDITION_SLOTS);
    } else if (entrant_is_accepted(entrant)) {
        /* maxWait counts from this condition's time. */
        if (!entrant->facts.accepted)
            drop_condition(view, CONDITION_SLOTS);
        show(view, CONDITION_SLOTS, false, SLOTS_WAITING, wait);
    }
}

static void show_stuck(struct view *view)
{
    const struct entrant *entrant = view->workload->entrant;
    const char *groups = entrant->facts.stuck && status_true(view, CONDITION_SLOTS) != NULL
                             ? entrant_describe_groups(&view->core->scratch, entrant)
                             : NULL;
    if (groups == NULL || status_true(view, CONDITION_FINISHED) != NULL)
        drop_condition(view, CONDITION_STUCK);
    else
        show(view, CONDITION_STUCK, true, "PodsNotStopping",
             arena_format(&view->core->scratch,
                          "It is overdue to stop, and still holds its slot in %s. A node may be "
                          "down: once its pods are known to be dead, delete them by force, or use "
                          "kubectl sluice groups release",
                          groups));
}

void slots_advance(struct view *view)
{
    const struct workload *workload = view->workload;
    if (workload->entrant == NULL) {
        if (workload->owner != NULL && slots_have_reason(view, SLOTS_WAITING))
            drop_condition(view, CONDITION_SLOTS);
        return;
    }
    if (status_true(view, CONDITION_FINISHED) != NULL) {
        if (workload->entrant->facts.phase != ENTRANT_ASIDE)
            view->status_rank = RANK_FREE;
    } else if (slots_release_is_due(view)) {
        force_release(view);
    } else if (workload->owner->finish_reason != NULL || workload->owner->object == NULL) {
        /* Only its end is left to store, or to confirm. */
    } else if (is_cancelled(view)) {
        advance_cancelled(view);
    } else if (is_giving_back(view)) {
        give_back(view);
    } else if (slots_are_in_hand(view)) {
        show_held(view);
    } else {
        show_waiting(view);
    }
    show_stuck(view);
}

static const struct condition *newly(const struct workload_object *old,
                                     const struct workload_object *new, const char *type,
                                     const char *reason)
{
    const struct condition *before = conditions_find(&old->status.conditions, type);
    const struct condition *after = conditions_find(&new->status.conditions, type);
    return after != NULL && (reason == NULL || text_equal(after->reason, reason)) &&
                   (before == NULL || !text_equal(before->reason, after->reason))
               ? after
               : NULL;
}

void slots_notice(const struct workload *workload, const struct workload_object *old,
                  const struct workload_object *new)
{
    struct core *core = workload->all->core;
    const struct entrant *entrant = workload->entrant;
    const struct condition *slots = conditions_find(&new->status.conditions, CONDITION_SLOTS);
    if (old->release_by != NULL && new->release_by == NULL &&
        (slots == NULL || !text_equal(slots->reason, SLOTS_RELEASED)))
        writer_event(core->writer, &new->meta, true, "ReleaseRefused",
                     "Only a job that holds slots, and is stopping or stuck, can be released");
    if (entrant == NULL || slots == NULL)
        return;
    const struct object *job = workload->owner != NULL && workload->owner->object != NULL
                                   ? workload->owner->object
                                   : &new->meta;
    if (newly(old, new, CONDITION_SLOTS, SLOTS_RELEASED) != NULL)
        writer_event(core->writer, &new->meta, true, REASON_SLOTS_RELEASED, slots->message);
    else if (newly(old, new, CONDITION_SLOTS, SLOTS_INVALID) != NULL)
        writer_event(core->writer, job, true, "InvalidConcurrencyGroup", slots->message);
    else if (newly(old, new, CONDITION_SLOTS, SLOTS_WAITING) != NULL && !workload_has_slots(old))
        writer_event(core->writer, job, false, "WaitingForSlot", slots->message);
    const struct condition *stuck = newly(old, new, CONDITION_STUCK, NULL);
    if (stuck != NULL)
        writer_event(core->writer, &new->meta, true, "SlotStuck", stuck->message);

    const struct condition *cancelled = newly(old, new, CONDITION_CANCELLED, NULL);
    if (cancelled != NULL)
        entrant_notice(entrant, (struct occurrence){.type = OCCURRENCE_CANCELLED,
                                                    .reason = cancelled->reason});
    if (workload_has_slots(new) && !workload_has_slots(old) && !entrant->facts.adopted) {
        const struct condition *waited = conditions_find(&old->status.conditions, CONDITION_SLOTS);
        int64_t wait = waited == NULL ? 0 : core->agenda.now - waited->changed_at;
        entrant_notice(entrant,
                       (struct occurrence){.type = OCCURRENCE_SLOTS_GRANTED, .wait = wait});
    }
}
