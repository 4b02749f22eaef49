/* What must be done to a job next. */
#include "record.h"

#define STILL_RUNNING "The Job runs without admission, or its pods have not stopped yet"

static bool is_managed(const struct standing *standing)
{
    return standing->queued || standing->grouped;
}

static enum action action_to_start(struct job *job)
{
    const struct job_object *object = job->object;
    const struct workload_object *stored = job->workload->stored;
    if (stored->spec.inactive || stored->job_name == NULL || object->ending ||
        object->live_pods > 0 || job_has_pods(job))
        return ACTION_NONE;
    struct error error;
    enum placing placing = template_check(job, &error);
    if (placing == PLACED)
        return object->has_start_time ? ACTION_CLEAR_START_TIME : ACTION_START;
    text_replace(&job_extras(job)->notice, error.message);
    if (placing == PLACING_OUTDATED || object->placed) {
        job->owner.out_of_sync = job->extras->notice;
    } else {
        job->owner.finish_reason = "FailedToStart";
        job->owner.finish_message = job->extras->notice;
    }
    return ACTION_NONE;
}

/*
 * kubectl apply writes a list back whole, such as Ray's worker groups, without what admission
 * added. It is tried once for each edit, as a CRD may drop the label that shows it.
 */
static bool must_place_again(const struct job *job)
{
    const struct job_object *object = job->object;
    struct error unused;
    return object->placed && object->has_bare_pod_set &&
           object->meta.generation != job->started_generation &&
           template_check(job, &unused) == PLACED;
}

static bool may_run(const struct job *job)
{
    const struct workload_object *stored = job_stored_workload(job);
    return stored != NULL && workload_may_run(stored) && job->owner.finish_reason == NULL &&
           (job->owner.without_quota || job_has_quota(job));
}

/* Whether its Workload has taken back, or is taking back, a permission to run. */
static bool must_stop(const struct job *job)
{
    const struct workload_object *stored = job_stored_workload(job);
    return job->owner.finish_reason != NULL ||
           (stored != NULL &&
            (stored->meta.deleting || workload_cancellation(stored) != NULL ||
             conditions_true(&stored->status.conditions, CONDITION_EVICTED) != NULL));
}

static enum action action_to_stop(const struct job *job)
{
    if (job_adapter(job)->is_run || (job->owner.adopted && !must_stop(job)))
        return ACTION_NONE;
    return job_stored_workload(job) == NULL && job->object->placed && !job->workload_gone
               ? ACTION_READ_WORKLOAD
               : ACTION_SUSPEND;
}

static enum action action_for_live_job(struct job *job, const struct standing *standing)
{
    const struct job_object *object = job->object;
    const struct workload_object *stored = job_stored_workload(job);
    if (stored != NULL && workload_cancellation(stored) != NULL && job_adapter(job)->cancel != NULL)
        return object->ending ? ACTION_NONE : ACTION_CANCEL;
    bool admitted = may_run(job);
    if (admitted && job->owner.out_of_sync == NULL) {
        if (object->suspended)
            return action_to_start(job);
        if (must_place_again(job))
            return ACTION_START;
        /* Someone else started it, without its flavors. */
        return object->placed || !job_has_quota(job) ? ACTION_NONE : ACTION_SUSPEND;
    }
    if (!object->suspended && is_managed(standing) && standing->ancestry == ANCESTRY_UNSEEN &&
        !job->ancestor_gone)
        return ACTION_READ_ANCESTOR;
    if (!object->suspended && (is_managed(standing) || job_has_quota(job)))
        return action_to_stop(job);
    /* Some kinds refuse a change of their templates while they have pods, as Jobs do from 1.36. */
    bool restorable = object->live_pods == 0;
    if (object->suspended && object->placed && stored != NULL && !admitted && restorable)
        return object->has_start_time ? ACTION_CLEAR_START_TIME : ACTION_RESTORE;
    return ACTION_NONE;
}

/* One that has its slots and waits for quota had no pods left when it last gave quota back. */
static bool may_have_pods(const struct job *job)
{
    const struct workload_object *stored = job_stored_workload(job);
    if (stored == NULL || job->owner.ran_to_end)
        return false;
    return workload_is_reserving(stored) ||
           (workload_has_slots(stored) && stored->spec.queue_name == NULL);
}

/* Sets whether the job has stopped, and returns the read that would tell, if one is needed. */
static enum action confirm_stop(struct job *job, const struct standing *standing)
{
    const struct job_object *object = job->object;
    if (object == NULL && !job->gone)
        return job->workload == NULL ? ACTION_NONE : ACTION_READ_JOB;
    if (!job_has_ended(job) && !is_managed(standing) && !job_has_quota(job) &&
        !(object->suspended && object->placed)) {
        job->owner.stopped = true;
        return ACTION_NONE;
    }
    bool changing = writer_is_busy(&job->slot) && job->sent >= ACTION_ENTER_DEFAULT_QUEUE;
    if (job_has_pods(job) || changing || (object != NULL && object->live_pods > 0) ||
        (!job_has_ended(job) && (!object->suspended || object->placed)))
        return ACTION_NONE;
    job->owner.stopped = !may_have_pods(job) || job->pods_gone;
    if (job->owner.stopped || !must_stop(job))
        return ACTION_NONE;
    if (job_extras(job)->next_look <= job_core(job)->agenda.now)
        return ACTION_LOOK_FOR_PODS;
    agenda_wake_at(&job_core(job)->agenda, &job->task, job->extras->next_look);
    return ACTION_NONE;
}

static bool needs_document(const struct job *job, enum action action)
{
    return action == ACTION_CANCEL ||
           ((action == ACTION_START || action == ACTION_RESTORE) && template_needs_document(job));
}

static enum rank rank_of(const struct job *job, enum action action)
{
    if (action == ACTION_NONE)
        return RANK_NONE;
    /* Documents are read no faster than Workloads are created from them. */
    if (action == ACTION_READ_JOB && job->object != NULL)
        return job->workload != NULL && job->workload->holding != NULL ? RANK_ADMIT : RANK_STATUS;
    return action == ACTION_START ? RANK_ADMIT : RANK_FREE;
}

static void let_workload_go(struct job *job, enum action action)
{
    /* A Workload that the user made is the user's to delete. */
    job->owner.discard = job->owner.stopped && action == ACTION_NONE && !job_has_quota(job) &&
                         job->object->prebuilt == NULL &&
                         text_equal(job->workload->stored->meta.name, job_wanted_workload(job));
    job->owner.wanted = NULL;
    job->owner.queue_name = NULL;
    job->owner.hold = "The Job is no longer queued";
}

static enum action next_action(struct job *job, const struct standing *standing)
{
    if (job_has_ended(job))
        return confirm_stop(job, standing);
    enum action action = job_belongs_in_default_queue(job, standing)
                             ? ACTION_ENTER_DEFAULT_QUEUE
                             : action_for_live_job(job, standing);
    enum action read = confirm_stop(job, standing);
    if (job->workload != NULL && !job->owner.stopped && !job->owner.adopted &&
        job->owner.hold == NULL)
        job->owner.hold = STILL_RUNNING;
    if (job->workload != NULL && !is_managed(standing))
        let_workload_go(job, action);
    if (!job_tell_document(job) || job->stale)
        read = ACTION_READ_JOB;
    return action == ACTION_NONE || job->stale ? read : action;
}

void job_sync(struct task *task)
{
    struct job *job = CONTAINER_OF(task, struct job, task);
    struct core *core = job_core(job);
    struct standing standing = job_standing(job);
    job->ran_free =
        job->object != NULL && !job->object->suspended && (job->ran_free || standing.unselected);
    job_choose_workload(job, is_managed(&standing) && !job_has_ended(job));
    if (job->object == NULL && job->workloads.count + job_child_count(job) + job->pods == 0 &&
        job->foreign_workloads == 0) {
        job_free(job);
        return;
    }
    /* Orphaning removes the name along with the owner reference, so there is nothing to read. */
    if (job->object == NULL && job->workload != NULL && job->workload->stored->job_name == NULL)
        job->gone = true;

    job_tell(job, &standing);
    enum action action = next_action(job, &standing);
    enum rank rank = rank_of(job, action);
    if (job->object != NULL && !needs_document(job, action) && job->owner.document == NULL)
        cache_drop_document(core->cache, &job->object->meta);
    else if (job->object != NULL && job->object->meta.document == NULL)
        action = ACTION_READ_JOB;
    job->action = (uint8_t)action;
    const struct local_queue *local = job->workload == NULL ? NULL : job->workload->local_queue;
    writer_want(core->writer, &job->slot, rank,
                local == NULL || local->cluster_queue == NULL ? NULL
                                                              : local->cluster_queue->node->name);
}
