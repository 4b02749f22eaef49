/* A job's state, and the first thing that blocks it. */
#include "situation.h"

struct keyed {
    const char *key;
    struct rehearsal *rehearsal;
    struct fit_report fit;
};

void inquiry_release(struct inquiry *inquiry)
{
    VECTOR_FOR_EACH (struct rehearsal, rehearsal, &inquiry->owned_rehearsals)
        rehearsal_free(rehearsal);
    vector_release(&inquiry->owned_rehearsals);
    map_release(&inquiry->rehearsals);
    map_release(&inquiry->fits);
}

void put_quantity(struct json *object, const char *key, quantity amount, const char *resource)
{
    json_put_text(object, key, quantity_format(amount, resource).text);
}

struct cluster_queue *queue_of(const struct workload *workload)
{
    if (workload->holding != NULL)
        return workload->holding->queue;
    return workload->local_queue == NULL ? NULL : workload->local_queue->cluster_queue;
}

struct appraisal appraisal_of(const struct inquiry *inquiry, const struct workload *workload)
{
    return (struct appraisal){workload->all->core, inquiry->arena, queue_of(workload),
                              workload->place.class->demand, &workload->place};
}

static const struct condition *condition_of(const struct workload_object *stored, const char *type)
{
    return stored == NULL ? NULL : conditions_true(&stored->status.conditions, type);
}

static enum job_state state_of_stored(const struct workload_object *stored)
{
    if (stored == NULL)
        return STATE_PENDING;
    if (workload_is_finished(stored))
        return workload_cancellation(stored) != NULL ? STATE_CANCELLED : STATE_FINISHED;
    bool evicted = condition_of(stored, CONDITION_EVICTED) != NULL;
    if (workload_cancellation(stored) != NULL)
        return workload_is_holding(stored) ? STATE_STOPPING : STATE_CANCELLED;
    if (workload_is_reserving(stored) && evicted)
        return STATE_STOPPING;
    if (workload_may_run(stored))
        return STATE_ADMITTED;
    if (workload_is_reserving(stored))
        return STATE_RESERVED;
    return stored->spec.inactive ? STATE_DEACTIVATED : STATE_PENDING;
}

enum job_state state_of(const struct workload *workload)
{
    return state_of_stored(workload->stored);
}

static struct forecast forecast_for(struct inquiry *inquiry, const struct workload *workload)
{
    struct cluster_queue *queue = queue_of(workload);
    const struct pods_ready_settings *pods_ready = &workload->all->core->settings->pods_ready;
    const struct cohort_node *root = cohort_root(queue->node);
    /* A cohort and a queue may have the same name. */
    char *key = pods_ready->enabled && pods_ready->block_admission
                    ? text_copy("all")
                    : text_format("%d %s", root->queue != NULL, root->name);
    struct keyed *known = map_get(&inquiry->rehearsals, key);
    if (known == NULL) {
        known = ARENA_NEW(inquiry->arena, struct keyed, 1);
        known->key = arena_text(inquiry->arena, key);
        known->rehearsal = rehearsal_new(workload->all, queue);
        rehearsal_run(known->rehearsal, &(struct variation){0});
        map_put(&inquiry->rehearsals, known->key, known);
        vector_push(&inquiry->owned_rehearsals, known->rehearsal);
    }
    free(key);
    return rehearsal_forecast(known->rehearsal, workload);
}

/* A class is tried as one, by its head. */
static struct fit_report fit_of(struct inquiry *inquiry, const struct workload *workload)
{
    const struct queue_item *head = workload->place.class->head;
    struct keyed *known = map_get(&inquiry->fits, head->key);
    if (known == NULL) {
        struct appraisal appraisal = appraisal_of(inquiry, workload);
        appraisal.place = head;
        known = ARENA_NEW(inquiry->arena, struct keyed, 1);
        known->fit = appraise_fit(&appraisal);
        map_put(&inquiry->fits, head->key, known);
    }
    return known->fit;
}

void situation_block(struct situation *situation, const char *type, const char *brief,
                     const char *reason)
{
    situation->blocker = type;
    situation->brief = brief;
    situation->reason = reason;
}

static void block_by_head(struct inquiry *inquiry, const struct workload *workload,
                          const struct workload *ahead, struct situation *situation)
{
    struct arena *arena = inquiry->arena;
    struct identity head = identity_of(arena, ahead);
    const char *label = inquiry_may_name(inquiry, head.namespace)
                            ? identity_label(arena, &head, identity_of(arena, workload).namespace)
                            : "a job of another namespace";
    situation_block(situation, BLOCKER_AHEAD, "behind the head of the line",
                    arena_format(arena,
                                 "ClusterQueue %s is StrictFIFO, and %s is first in its line",
                                 queue_of(workload)->node->name, label));
}

static void judge_in_line(struct inquiry *inquiry, const struct workload *workload,
                          const struct workload *ahead, struct situation *situation)
{
    struct arena *arena = inquiry->arena;
    struct forecast forecast = forecast_for(inquiry, workload);
    if (forecast.prospect == PROSPECT_ADMITTED) {
        situation_block(situation, NULL, "fits now",
                        "It fits, and gets its quota at the manager's next turn");
        return;
    }
    if (forecast.prospect == PROSPECT_PREEMPTS) {
        situation_block(situation, NULL, "fits by preempting",
                        "It fits by preempting others, which begins at the manager's next turn");
        return;
    }
    struct fit_report fit = fit_of(inquiry, workload);
    if (fit.fitness == FITNESS_NEVER)
        situation_block(
            situation, BLOCKER_NEVER, "can never fit",
            arena_format(arena, "It would not fit even if nothing else ran: %s", fit.message));
    else if (forecast.prospect == PROSPECT_UNSETTLED)
        situation_block(
            situation, NULL, "depends on a preemption",
            "A preemption in its cohort is about to begin or end, and its turn depends on that");
    else if (ahead != NULL && queue_of(workload)->object->strict_fifo)
        block_by_head(inquiry, workload, ahead, situation);
    else if (forecast.awaits_pods)
        situation_block(
            situation, "PodsReady", "others' pods are not ready",
            "waitForPodsReady.blockAdmission holds it until all admitted jobs' pods are ready");
    else if (fit.fitness == FITNESS_WHEN_STOPPED)
        situation_block(
            situation, BLOCKER_QUOTA, "waits for others to stop",
            arena_format(arena, "It fits once work that is stopping has stopped: %s", fit.message));
    else if (fit.fitness == FITNESS_LATER)
        situation_block(situation, BLOCKER_QUOTA,
                        arena_format(arena, "not enough %s", fit.resource ? fit.resource : "quota"),
                        fit.message);
    else if (forecast.gave_up)
        situation_block(
            situation, BLOCKER_QUOTA, "gave up preempting",
            "It lost the quota each time it preempted, so it waits until some is freed");
    else
        situation_block(
            situation, BLOCKER_AHEAD, "others come first",
            forecast.held_for != NULL
                ? arena_format(arena, "The quota that is free is kept for %s", forecast.held_for)
                : "The quota that it could have goes to jobs that come before it");
}

static void judge_pending(struct inquiry *inquiry, struct workload *workload,
                          const struct workload *ahead, struct situation *situation)
{
    const struct condition *waiting =
        workload->stored == NULL
            ? NULL
            : conditions_find(&workload->stored->status.conditions, CONDITION_QUOTA_RESERVED);
    if (workload->holding != NULL)
        situation_block(situation, NULL, "being admitted",
                        "It has its quota, which is being stored");
    else if (workload->claim != NULL)
        situation_block(situation, "Preemption", "waits for its victims to stop",
                        waiting != NULL &&
                                condition_of(workload->stored, CONDITION_PREEMPTING) != NULL
                            ? waiting->message
                            : "It is preempting others, whose pods have not stopped yet");
    else if (workload->place.class != NULL)
        judge_in_line(inquiry, workload, ahead, situation);
    else
        situation_from_hold(inquiry, workload, situation);
}

static void judge_checks(struct arena *arena, const struct workload_status *status,
                         struct situation *situation)
{
    for (size_t i = 0; i < status->check_count; i++) {
        const struct check_state *check = &status->checks[i];
        if (check->verdict == CHECK_READY)
            continue;
        situation_block(situation, "AdmissionCheck", arena_format(arena, "check %s", check->name),
                        arena_format(arena, "It has its quota, and waits for AdmissionCheck %s%s%s",
                                     check->name, text_is_empty(check->message) ? "" : ": ",
                                     text_is_empty(check->message) ? "" : check->message));
        return;
    }
    situation_block(situation, NULL, "being admitted",
                    "It has its quota, and its checks are ready");
}

static void quote(const struct condition *condition, struct situation *situation)
{
    if (condition == NULL)
        return;
    situation->brief = condition->reason;
    situation->reason = condition->message;
    situation->since = condition->changed_at;
}

struct situation situation_of_stored(struct arena *arena, const struct workload_object *stored,
                                     int64_t waits_since)
{
    struct situation situation = {.state = state_of_stored(stored), .since = waits_since};
    const struct condition *cancelled = condition_of(stored, CONDITION_CANCELLED);
    const struct condition *admitted = condition_of(stored, CONDITION_ADMITTED);
    switch (situation.state) {
    case STATE_PENDING:
    case STATE_DEACTIVATED:
        break;
    case STATE_RESERVED:
        judge_checks(arena, &stored->status, &situation);
        break;
    case STATE_ADMITTED:
        admitted = admitted != NULL ? admitted : condition_of(stored, CONDITION_SLOTS);
        situation.since = admitted != NULL ? admitted->changed_at : situation.since;
        break;
    case STATE_STOPPING:
        quote(cancelled ? cancelled : condition_of(stored, CONDITION_EVICTED), &situation);
        situation.blocker = cancelled == NULL ? "Stopping" : NULL;
        break;
    case STATE_CANCELLED:
    case STATE_FINISHED:
        quote(cancelled ? cancelled : condition_of(stored, CONDITION_FINISHED), &situation);
        break;
    }
    return situation;
}

struct situation situation_of(struct inquiry *inquiry, struct workload *workload,
                              const struct workload *ahead)
{
    struct situation situation =
        situation_of_stored(inquiry->arena, workload->stored, workload->place.waits_since);
    const struct cluster_queue *queue = queue_of(workload);
    if (situation.state == STATE_PENDING)
        judge_pending(inquiry, workload, ahead, &situation);
    else if (situation.state == STATE_DEACTIVATED)
        situation_from_hold(inquiry, workload, &situation);
    else if (situation.state == STATE_RESERVED && situation.blocker == NULL &&
             queue->state != QUEUE_ACTIVE)
        situation_block(&situation, "ClusterQueue", "ClusterQueue is inactive",
                        arena_format(inquiry->arena, "It has its quota, but ClusterQueue %s %s",
                                     queue->node->name,
                                     queue->object ? queue->cause : "doesn't exist"));
    return situation;
}

static const char *local_queue_name(const struct workload *workload)
{
    return workload->local_queue == NULL ? NULL : strchr(workload->local_queue->key, '/') + 1;
}

static void put_if(struct json *object, const char *key, const char *text)
{
    if (text != NULL)
        json_put_text(object, key, text);
}

void situation_put_state(const struct identity *identity, const struct situation *situation,
                         int64_t waits_since, struct json *object)
{
    static const char *const states[] = {
        [STATE_STOPPING] = "Stopping",       [STATE_ADMITTED] = "Admitted",
        [STATE_RESERVED] = "Reserved",       [STATE_PENDING] = "Pending",
        [STATE_DEACTIVATED] = "Deactivated", [STATE_CANCELLED] = "Cancelled",
        [STATE_FINISHED] = "Finished"};
    put_if(object, "uid", identity->uid);
    json_put_text(object, "createdAt", time_format(identity->created_at).text);
    json_put_text(object, "state", states[situation->state]);
    json_put_text(object, "since", time_format(situation->since).text);
    if (situation->state == STATE_ADMITTED)
        json_put_int(object, "waitedSeconds", MAX_OF(situation->since - waits_since, 0) / SECOND);
    put_if(object, "blocker", situation->blocker);
    put_if(object, "reason", situation->brief);
    put_if(object, "message", situation->reason);
}

void situation_put(const struct workload *workload, const struct situation *situation,
                   size_t position, struct json *object)
{
    struct identity identity = identity_of(object->arena, workload);
    const struct cluster_queue *queue = queue_of(workload);
    identity_put(&identity, object);
    json_put_text(object, "workload", identity.workload);
    put_if(object, "localQueue", local_queue_name(workload));
    put_if(object, "clusterQueue", queue == NULL ? NULL : queue->node->name);
    json_put_int(object, "priority", workload->place.priority);
    if (position > 0)
        json_put_int(object, "position", (int64_t)position);
    situation_put_state(&identity, situation, workload->place.waits_since, object);
}
