/* What a Job tells its Workload, and what must be done to the Job next. */
#include "record.h"

#define STILL_RUNNING "The Job runs without admission, or its pods have not stopped yet"

/* A Workload that a Job has besides the one that counts. */
static const struct workload_owner surplus = {
    .hold = "The Job has another Workload", .needed_pods = -1, .stopped = true, .discard = true};

static bool has_ended(const struct job_object *object)
{
    return object == NULL || object->meta.deleting || object->outcome != JOB_UNFINISHED;
}

static bool is_reserving(const struct workload *workload)
{
    return workload != NULL && workload->stored != NULL && workload_is_reserving(workload->stored);
}

static const struct job *parent_of(const struct job *job)
{
    return job_find(job->namespace->all, job->namespace->name, job->object->parent_uid);
}

/* The child of a job that has quota of its own is not charged again. */
static bool is_within_reach(const struct job *job)
{
    const struct core *core = job_core(job);
    const struct namespace_object *namespace = (const struct namespace_object *)cache_get(
        core->cache, KIND_NAMESPACE, job->namespace->name);
    const struct job *parent = parent_of(job);
    if (parent != NULL && parent->foreign_admissions > 0)
        return false;
    return namespace == NULL
               ? job->workloads.count > 0
               : selector_matches(&core->settings->managed_namespaces, &namespace->labels);
}

static bool is_managed(const struct job *job)
{
    const struct job_object *object = job->object;
    return object != NULL &&
           (object->labelled || object->prebuilt != NULL ||
            job_core(job)->settings->manage_jobs_without_queue_name) &&
           is_within_reach(job);
}

/* Jobs that were there before the queue are left alone. */
static bool belongs_in_default_queue(const struct job *job)
{
    const struct job_object *object = job->object;
    if (has_ended(object) || object->labelled || object->prebuilt != NULL ||
        is_reserving(job->workload))
        return false;
    const struct object *queue = cache_find(job_core(job)->cache, KIND_LOCAL_QUEUE,
                                            job->namespace->name, DEFAULT_LOCAL_QUEUE);
    if (queue == NULL || !is_within_reach(job))
        return false;
    return object->meta.created_at != queue->created_at
               ? object->meta.created_at > queue->created_at
               : object->meta.generation == 1 && object->meta.first_version > queue->first_version;
}

const char *job_wanted_workload(const struct job *job)
{
    const struct job_object *object = job->object;
    return object->prebuilt != NULL
               ? object->prebuilt
               : job_workload_name(&job_core(job)->scratch, object->meta.name, object->meta.uid);
}

void job_warn(struct job *job, const char *reason, const char *message)
{
    if (job->object != NULL && job_core(job)->leading && text_replace(&job->notice, message))
        writer_event(job_core(job)->writer, &job->object->meta, true, reason, message);
}

void job_warn_if_stranded(struct job *job, const struct workload_object *stored)
{
    const struct condition *finished =
        stored == NULL ? NULL : conditions_true(&stored->status.conditions, CONDITION_FINISHED);
    if (finished != NULL && !has_ended(job->object))
        job_warn(job, "FinishedWorkload",
                 arena_format(&job_core(job)->scratch,
                              "Workload %s has finished (%s), so the Job will not run",
                              stored->meta.name, finished->message));
}

static int merit(const struct workload *workload)
{
    const struct workload_object *stored = workload->stored;
    if (stored == NULL)
        return 0;
    return workload_is_reserving(stored) ? 3 : workload_is_finished(stored) ? 1 : 2;
}

static bool is_better(const struct workload *a, const struct workload *b)
{
    if (merit(a) != merit(b) || a->stored == NULL || b->stored == NULL)
        return merit(a) > merit(b);
    int64_t first = a->stored->meta.created_at;
    int64_t second = b->stored->meta.created_at;
    return first != second ? first < second : strcmp(a->key, b->key) < 0;
}

static void find_or_draft_workload(struct job *job)
{
    struct jobs *all = job->namespace->all;
    const char *name = job_wanted_workload(job);
    const char *key = arena_format(&all->core->scratch, "%s/%s", job->namespace->name, name);
    struct workload *workload = map_get(&all->workloads->by_key, key);
    if (workload == NULL && job->object->prebuilt == NULL)
        workload = workload_draft(all->workloads, key);
    else if (workload != NULL &&
             (workload->owner_link.list != NULL || workload->stored->foreign_owner != NULL)) {
        job_warn(job, "ErrWorkloadCompose",
                 arena_format(&all->core->scratch, "Workload %s belongs to another job", name));
        workload = NULL;
    } else if (workload == NULL)
        job_warn(job, "ErrWorkloadCompose",
                 arena_format(&all->core->scratch, "The prebuilt Workload %s doesn't exist", name));

    job->workload = workload;
    if (workload == NULL) {
        list_append(&all->seeking, &job->seeking);
        return;
    }
    job_link(job, workload);
    if (job->is_news)
        job_warn_if_stranded(job, workload->stored);
}

static void choose_workload(struct job *job, bool managed)
{
    bool wants_one = managed && !has_ended(job->object);
    list_remove(&job->seeking);
    job->workload = NULL;
    LIST_FOR_EACH (struct workload, workload, &job->workloads, owner_link) {
        if (job->workload == NULL || is_better(workload, job->workload))
            job->workload = workload;
    }
    LIST_FOR_EACH (struct workload, workload, &job->workloads, owner_link) {
        if (workload->stored != NULL ||
            (workload == job->workload && wants_one && job->object->prebuilt == NULL))
            continue;
        if (workload == job->workload)
            job->workload = NULL;
        workload_drop_draft(workload);
    }
    if (job->workload == NULL && wants_one)
        find_or_draft_workload(job);
    LIST_FOR_EACH (struct workload, workload, &job->workloads, owner_link)
        workload_set_owner(workload, workload == job->workload ? &job->owner : &surplus);
}

static int32_t charged_pods(const struct workload_object *stored)
{
    const struct pod_set *pod_set = &stored->spec.pod_sets[0];
    return MIN_OF(stored->status.admission->pod_sets[0].count,
                  pod_set->count - workload_status_reclaimable(&stored->status, pod_set->name));
}

/* Whether the Workload describes the Job, so far as admission has not changed that. */
static bool describes(const struct workload_object *stored, const struct job_object *object)
{
    const struct admission *admission = stored->status.admission;
    if (stored->spec.pod_set_count != 1 || (admission != NULL && admission->pod_set_count != 1))
        return false;
    const struct pod_set *described = &stored->spec.pod_sets[0];
    const struct pod_set *own = &object->pod_set;
    if (object->placed || !object->suspended)
        return pod_shape_same_resources(described->shape, own->shape) &&
               (admission == NULL ||
                ((own->count == described->count || own->count == admission->pod_sets[0].count) &&
                 object->remaining_pods <= charged_pods(stored)));
    if (object->prebuilt == NULL)
        return pod_set_equal(described, own);
    return own->count == described->count && pod_shape_equal(described->shape, own->shape) &&
           (object->wanted.max_execution_seconds == 0 ||
            object->wanted.max_execution_seconds == stored->spec.max_execution_seconds);
}

/* Whether a suspended Job has changed in a way that only a pending Workload can follow.
 */
static bool has_new_terms(const struct workload_object *stored, const struct job_object *object)
{
    const struct workload_spec *wanted = &object->wanted;
    bool class_came_or_went = (wanted->priority_source == PRIORITY_FROM_WORKLOAD_CLASS) !=
                              (stored->spec.priority_source == PRIORITY_FROM_WORKLOAD_CLASS);
    bool new_limit = wanted->max_execution_seconds != stored->spec.max_execution_seconds;
    return object->suspended && (object->meta.problems != NULL || wanted->gated_by != NULL ||
                                 (object->prebuilt == NULL && (class_came_or_went || new_limit)) ||
                                 ((object->labelled || object->prebuilt == NULL) &&
                                  !text_equal(stored->spec.queue_name, wanted->queue_name)));
}

static void tell_progress(struct job *job)
{
    const struct job_object *object = job->object;
    struct workload_owner *owner = &job->owner;
    owner->has_pods = job->pods > 0 || (object != NULL && object->live_pods > 0);
    if (object != NULL && object->outcome != JOB_UNFINISHED) {
        owner->ran_to_end = true;
        owner->finish_reason = object->outcome == JOB_SUCCEEDED ? "Succeeded" : "Failed";
        owner->finish_message =
            object->outcome_message != NULL ? object->outcome_message : "The Job has finished";
    } else if (object != NULL ? object->meta.deleting : job->gone) {
        owner->finish_reason = "OwnerNotFound";
        owner->finish_message = "The Job was deleted";
    }
    if (has_ended(object)) {
        owner->hold = "The Job has ended, or has not been seen yet";
        return;
    }
    owner->wanted = object->prebuilt == NULL ? &object->wanted : NULL;
    owner->queue_name = object->wanted.queue_name;
    if (object->prebuilt != NULL && object->wanted.gated_by != NULL)
        owner->hold = "The Job has the annotation " ANNOTATION_GATED_BY;
    const struct job *parent = parent_of(job);
    if (parent != NULL && parent->foreign_workloads > 0)
        owner->hold = "The Job is part of a waiting job, whose kind is not supported";
    owner->labels = &object->copied_labels;
    owner->template_is_own = !object->placed;
    owner->pods_ready = object->pods_ready && !object->suspended;
    /* With nothing left to do it is about to finish, which frees all in one write. */
    if (object->remaining_pods > 0 || object->pod_set.count == 0)
        owner->needed_pods =
            MIN_OF(MAX_OF(object->remaining_pods, object->suspended ? 0 : object->live_pods),
                   object->pod_set.count);
    else
        owner->needed_pods = INT32_MAX;
    /* Partial admission lowers the count without any pod being done. */
    if (owner->needed_pods == object->pod_set.count)
        owner->needed_pods = INT32_MAX;
}

static void tell_mismatch(struct job *job)
{
    const struct workload_object *stored = job->workload == NULL ? NULL : job->workload->stored;
    struct workload_owner *owner = &job->owner;
    if (stored == NULL || has_ended(job->object) || workload_is_finished(stored))
        return;
    bool described = describes(stored, job->object);
    if (!described || has_new_terms(stored, job->object))
        owner->out_of_sync = "The Job no longer matches its Workload";
    if (!described && job->object->prebuilt != NULL) {
        owner->hold = owner->finish_message =
            "The prebuilt workload is out of sync with its user job";
        owner->finish_reason = "OutOfSync";
    }
}

static enum action action_to_start(struct job *job)
{
    const struct job_object *object = job->object;
    const struct workload_object *stored = job->workload->stored;
    if (stored->spec.inactive || stored->job_name == NULL || object->live_pods > 0 || job->pods > 0)
        return ACTION_NONE;
    struct directives directives;
    struct error error;
    enum placing placing = template_place(job, &directives, &error);
    if (placing == PLACED)
        return object->has_start_time ? ACTION_CLEAR_START_TIME : ACTION_START;
    text_replace(&job->notice, error.message);
    if (placing == PLACING_OUTDATED || object->placed) {
        job->owner.out_of_sync = job->notice;
    } else {
        job->owner.finish_reason = "FailedToStart";
        job->owner.finish_message = job->notice;
    }
    return ACTION_NONE;
}

static enum action action_for_live_job(struct job *job, bool managed)
{
    const struct job_object *object = job->object;
    const struct workload_object *stored = job->workload == NULL ? NULL : job->workload->stored;
    bool admitted = stored != NULL && workload_may_run(stored) && job->owner.finish_reason == NULL;
    if (admitted && job->owner.out_of_sync == NULL) {
        if (object->suspended)
            return action_to_start(job);
        /* Someone else started it, without its flavors. */
        return object->placed ? ACTION_NONE : ACTION_SUSPEND;
    }
    if (!object->suspended && (managed || is_reserving(job->workload)))
        return stored == NULL && object->placed && !job->workload_gone ? ACTION_READ_WORKLOAD
                                                                       : ACTION_SUSPEND;
    if (object->suspended && object->placed && stored != NULL && !admitted)
        return object->has_start_time ? ACTION_CLEAR_START_TIME : ACTION_RESTORE;
    return ACTION_NONE;
}

/* Sets whether the Job has stopped, and returns the read that would tell, if one is needed. */
static enum action confirm_stop(struct job *job, bool managed)
{
    const struct job_object *object = job->object;
    if (object == NULL && !job->gone)
        return job->workload == NULL ? ACTION_NONE : ACTION_READ_JOB;
    if (!has_ended(object) && !managed && !is_reserving(job->workload) &&
        !(object->suspended && object->placed)) {
        job->owner.stopped = true;
        return ACTION_NONE;
    }
    bool changing = writer_is_busy(&job->slot) && job->sent >= ACTION_ENTER_DEFAULT_QUEUE;
    if (job->pods > 0 || changing || (object != NULL && object->live_pods > 0) ||
        (!has_ended(object) && (!object->suspended || object->placed)))
        return ACTION_NONE;
    /* The Job controller marks a Job finished only once its pods have stopped. */
    const struct workload_object *stored = job->workload == NULL ? NULL : job->workload->stored;
    bool may_have_pods =
        is_reserving(job->workload) && (object == NULL || object->outcome == JOB_UNFINISHED);
    job->owner.stopped = !may_have_pods || job->pods_gone;
    if (job->owner.stopped ||
        (job->owner.finish_reason == NULL && !stored->meta.deleting &&
         conditions_true(&stored->status.conditions, CONDITION_EVICTED) == NULL))
        return ACTION_NONE;
    if (job->next_look <= job_core(job)->agenda.now)
        return ACTION_LOOK_FOR_PODS;
    agenda_wake_at(&job_core(job)->agenda, &job->task, job->next_look);
    return ACTION_NONE;
}

static enum rank rank_of(const struct job *job, enum action action)
{
    if (action == ACTION_NONE)
        return RANK_NONE;
    /* Templates are read no faster than Workloads are created from them. */
    if (action == ACTION_READ_JOB && job->object != NULL)
        return job->workload->holding != NULL ? RANK_ADMIT : RANK_STATUS;
    return action == ACTION_START ? RANK_ADMIT : RANK_FREE;
}

static enum action next_action(struct job *job, bool managed)
{
    const struct job_object *object = job->object;
    if (has_ended(object))
        return confirm_stop(job, managed);
    enum action action = belongs_in_default_queue(job) ? ACTION_ENTER_DEFAULT_QUEUE
                                                       : action_for_live_job(job, managed);
    enum action read = confirm_stop(job, managed);
    const struct workload *workload = job->workload;
    if (workload == NULL)
        return action;
    if (!job->owner.stopped && job->owner.hold == NULL)
        job->owner.hold = STILL_RUNNING;
    if (!managed) {
        /* A Workload that the user made is the user's to delete. */
        job->owner.discard = job->owner.stopped && action == ACTION_NONE &&
                             !is_reserving(workload) && object->prebuilt == NULL &&
                             text_equal(workload->stored->meta.name, job_wanted_workload(job));
        job->owner.wanted = NULL;
        job->owner.queue_name = NULL;
        job->owner.hold = "The Job is no longer queued";
    }
    if (workload_needs_template(workload)) {
        job->owner.template_text = object->template_text;
        read = object->template_text == NULL ? ACTION_READ_JOB : read;
    }
    return action != ACTION_NONE ? action : read;
}

void job_sync(struct task *task)
{
    struct job *job = CONTAINER_OF(task, struct job, task);
    struct core *core = job_core(job);
    bool managed = is_managed(job);
    choose_workload(job, managed);
    if (job->object == NULL && job->workloads.count + job->pods == 0 &&
        job->foreign_workloads == 0) {
        job_free(job);
        return;
    }
    /* Orphaning removes the name along with the owner reference, so there is nothing to read. */
    if (job->object == NULL && job->workload != NULL && job->workload->stored->job_name == NULL)
        job->gone = true;

    job->owner =
        (struct workload_owner){.task = task, .object = job->owner.object, .needed_pods = -1};
    tell_progress(job);
    tell_mismatch(job);
    enum action action = next_action(job, managed);
    if (job->object != NULL && job->owner.template_text == NULL)
        cache_drop_template(core->cache, job->object);
    job->action = (uint8_t)action;
    const struct local_queue *local = job->workload == NULL ? NULL : job->workload->local_queue;
    writer_want(core->writer, &job->slot, rank_of(job, action),
                local == NULL || local->cluster_queue == NULL ? NULL
                                                              : local->cluster_queue->node->name);
}
