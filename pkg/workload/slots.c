/* What a Workload tells its concurrency groups, and what it keeps of them in its annotations. */
#include "life.h"

static bool is_in_groups(const struct view *view)
{
    const struct workload *workload = view->workload;
    const struct workload_owner *owner = workload->owner;
    const struct workload_object *stored = workload->stored;
    if (view->finished || owner == NULL)
        return false;
    return owner->traits != NULL || owner->without_quota ||
           (stored != NULL && stored->groups != NULL &&
            (owner->object == NULL || workload_has_slots(stored)));
}

bool slots_have_reason(const struct view *view, const char *reason)
{
    const struct workload_object *stored = view->workload->stored;
    const struct condition *slots =
        stored == NULL ? NULL : conditions_find(&stored->status.conditions, CONDITION_SLOTS);
    return slots != NULL && strcmp(slots->reason, reason) == 0;
}

static bool runs(const struct view *view)
{
    const struct workload *workload = view->workload;
    const struct workload_owner *owner = workload->owner;
    if (owner->running || owner->adopted || workload->start_sent ||
        (workload->holding != NULL && workload->holding->sent))
        return true;
    if (view->reserving)
        return status_true(view, CONDITION_ADMITTED) != NULL;
    return status_true(view, CONDITION_SLOTS) != NULL && (owner->without_quota || !owner->stopped);
}

static enum entrant_phase phase_of(const struct view *view, const struct entrant_facts *facts)
{
    const struct workload *workload = view->workload;
    const struct workload_owner *owner = workload->owner;
    if (status_true(view, CONDITION_SLOTS) != NULL || workload->slots_sent)
        return ENTRANT_HOLDING;
    if (slots_have_reason(view, SLOTS_RELEASED) && (!owner->stopped || view->reserving))
        return ENTRANT_ASIDE;
    if (view->reserving || owner->adopted || (workload->holding != NULL && workload->holding->sent))
        return ENTRANT_HOLDING;
    if (!owner->stopped)
        return ENTRANT_INTRUDING;
    if (facts->ended || workload->entrant->problem != NULL || workload->entrant->unnamed)
        return ENTRANT_ASIDE;
    /* A deleted Workload keeps its job's place for the one that is about to be made in its stead.
     */
    if (view->meta->deleting && owner->object != NULL &&
        view->meta->finalizer_count == object_has_finalizer(view->meta, FINALIZER_IN_USE))
        return ENTRANT_WAITING;
    struct view trial = *view;
    return view_holds_itself(&trial) ? ENTRANT_ASIDE : ENTRANT_WAITING;
}

static int64_t condition_time(const struct view *view, const char *type)
{
    const struct condition *condition = status_true(view, type);
    return condition == NULL ? TIME_NEVER : condition->changed_at;
}

/* Whether it, or one of its pods, was told to stop longer ago than that may take. */
static bool is_stuck(struct view *view, const struct entrant_facts *facts)
{
    struct entrant *entrant = view->workload->entrant;
    const struct workload_owner *owner = view->workload->owner;
    int64_t told =
        MIN_OF(condition_time(view, CONDITION_CANCELLED),
               view->reserving || owner->without_quota ? condition_time(view, CONDITION_EVICTED)
                                                       : TIME_NEVER);
    if (facts->phase != ENTRANT_HOLDING || owner->stopped ||
        (told == TIME_NEVER && !facts->stopping))
        entrant->leaving_since = TIME_NEVER;
    else
        entrant->leaving_since =
            MIN_OF(MIN_OF(entrant->leaving_since, told), view->core->agenda.now);
    int64_t since = MIN_OF(entrant->leaving_since, entrant_terminating_since(entrant));
    return facts->phase == ENTRANT_HOLDING && since != TIME_NEVER &&
           (status_true(view, CONDITION_STUCK) != NULL ||
            view_reached(view, since + time_to_stop(&view->spec)));
}

static struct entrant_facts facts_of(struct view *view, bool running)
{
    const struct workload *workload = view->workload;
    const struct workload_owner *owner = workload->owner;
    const struct conditions *conditions = &view->status.conditions;
    struct entrant_facts facts = {
        .created_at = (owner->object != NULL ? owner->object : view->meta)->created_at,
        .stamp = owner->traits == NULL ? 0 : owner->traits->arrival,
        .sequence = workload->stored != NULL && workload->stored->sequence != 0
                        ? workload->stored->sequence
                        : view->meta->first_version};
    facts.priority = view->spec.priority;
    facts.accepted = conditions_find(conditions, CONDITION_SLOTS) != NULL &&
                     !slots_have_reason(view, SLOTS_INVALID);
    facts.needs_quota = !owner->without_quota;
    facts.running = running;
    facts.started = running || conditions_find(conditions, facts.needs_quota ? CONDITION_ADMITTED
                                                                             : CONDITION_EVICTED);
    facts.ended = owner->finish_reason != NULL || status_true(view, CONDITION_CANCELLED) != NULL;
    facts.over = facts.ended && owner->stopped;
    facts.stopping = facts.ended || owner->object == NULL || owner->ending || view->spec.inactive ||
                     view->meta->deleting || slots_have_reason(view, SLOTS_PREEMPTED);
    facts.adopted = owner->adopted;
    facts.single_use = owner->single_use;
    facts.phase = phase_of(view, &facts);
    facts.stuck = is_stuck(view, &facts);
    return facts;
}

static struct entrant_job job_of(const struct view *view)
{
    const struct workload_owner *owner = view->workload->owner;
    const struct workload_object *stored = view->workload->stored;
    struct entrant_job job = {.namespace = view->meta->namespace,
                              .record = stored == NULL ? NULL : stored->groups,
                              .ended = owner->finish_reason != NULL};
    if (owner->object != NULL) {
        job.object = owner->object;
        job.traits = owner->traits;
        job.document = owner->document;
        job.uid = job.object->uid;
        job.kind = job.object->type->name;
        job.name = job.object->name;
        return job;
    }
    /* A draft goes with its job. */
    assert(stored != NULL);
    const struct kind *kind = kind_followed(view->core->settings, stored->owner_kind);
    job.uid = stored->owner_uid != NULL ? stored->owner_uid : view->meta->uid;
    job.kind = kind != NULL && stored->job_name != NULL ? kind->name : "Workload";
    job.name = kind != NULL && stored->job_name != NULL ? stored->job_name : view->meta->name;
    return job;
}

void slots_follow(struct view *view)
{
    struct workload *workload = view->workload;
    if (!is_in_groups(view)) {
        entrant_free(workload->entrant);
        workload->entrant = NULL;
        return;
    }
    if (workload->entrant == NULL)
        workload->entrant = entrant_new(workload->all->groups, workload->key, &workload->task);
    struct entrant *entrant = workload->entrant;
    bool running = runs(view), was_unnamed = entrant->unnamed;
    struct entrant_job job = job_of(view);
    entrant_join(entrant, &job, running);
    /* The owner reads the document, and lets go of it again. */
    if (entrant->unnamed != was_unnamed && workload->owner->task != NULL)
        agenda_wake(&view->core->agenda, workload->owner->task);
    struct entrant_facts facts = facts_of(view, running);
    entrant_tell(entrant, &facts);

    const struct condition *slots = conditions_find(&view->status.conditions, CONDITION_SLOTS);
    if (facts.accepted &&
        (status_true(view, CONDITION_SLOTS) != NULL) == (facts.phase == ENTRANT_HOLDING))
        (void)view_reached(view, entrant_watch_clock(entrant, slots->changed_at));
}

bool slots_are_in_hand(const struct view *view)
{
    const struct entrant *entrant = view->workload->entrant;
    return entrant->granted || entrant->facts.phase == ENTRANT_HOLDING;
}

static bool record_differs(const struct workload *workload)
{
    const struct entrant *entrant = workload->entrant;
    const char *stored = workload->stored->groups;
    return entrant != NULL && !entrant->facts.ended && workload->owner->traits != NULL &&
           strcmp(entrant->record, stored == NULL ? "[]" : stored) != 0;
}

static bool release_is_answered(const struct view *view)
{
    return view->workload->stored->release_by != NULL && !slots_release_is_due(view);
}

bool slots_release_is_due(const struct view *view)
{
    const struct workload_object *stored = view->workload->stored;
    const struct entrant *entrant = view->workload->entrant;
    return entrant != NULL && stored->release_by != NULL && workload_has_slots(stored) &&
           (entrant->facts.stuck || entrant->leaving_since != TIME_NEVER);
}

bool slots_annotations_differ(const struct view *view)
{
    return record_differs(view->workload) || release_is_answered(view);
}

void slots_put_annotations(const struct view *view, struct json *metadata)
{
    const struct workload *workload = view->workload;
    const struct workload_owner *owner = workload->owner;
    if (workload->stored != NULL && release_is_answered(view))
        json_put(json_open_object(metadata, "annotations"), ANNOTATION_RELEASE_SLOTS, NULL);
    if (workload->entrant == NULL || owner->traits == NULL ||
        (workload->stored != NULL && !record_differs(workload)))
        return;
    struct json *annotations = json_open_object(metadata, "annotations");
    json_put_text(annotations, ANNOTATION_GROUPS, workload->entrant->record);
    if (!owner->adopted && concurrency_scope_of(cache_lookup(view->core->cache), owner->object,
                                                owner->traits) == CONCURRENCY_GATED)
        json_put_text(annotations, ANNOTATION_GATED, "true");
}

void slots_note_sent(const struct view *view)
{
    struct workload *workload = view->workload;
    if (workload->entrant == NULL || status_true(view, CONDITION_SLOTS) == NULL)
        return;
    bool start = status_true(view, CONDITION_ADMITTED) != NULL || workload->owner->without_quota;
    const struct entrant_facts *facts = &workload->entrant->facts;
    if (facts->phase == ENTRANT_HOLDING && (facts->running || !start))
        return;
    workload->slots_sent = true;
    workload->start_sent = start;
    workload_wake(workload);
}
