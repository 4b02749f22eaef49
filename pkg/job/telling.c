/* What a job tells its Workload. */
#include "record.h"

static int32_t charged_pods(const struct workload_object *stored, size_t index)
{
    const struct pod_set *pod_set = &stored->spec.pod_sets[index];
    return MIN_OF(stored->status.admission->pod_sets[index].count,
                  pod_set->count - workload_status_reclaimable(&stored->status, pod_set->name));
}

static bool describes_pod_set(const struct workload_object *stored, const struct job_object *object,
                              size_t index)
{
    const struct admission *admission = stored->status.admission;
    const struct pod_set *described = &stored->spec.pod_sets[index];
    const struct pod_set *own = &object->wanted.pod_sets[index];
    int32_t remaining =
        object->meta.type->adapter->has_parallelism
            ? object->remaining_pods
            : own->count - (object->done_pods == NULL ? 0 : object->done_pods[index]);
    if (object->placed || !object->suspended)
        return pod_shape_same_resources(described->shape, own->shape) &&
               (admission == NULL || ((own->count == described->count ||
                                       own->count == admission->pod_sets[index].count) &&
                                      remaining <= charged_pods(stored, index)));
    if (object->prebuilt == NULL)
        return pod_set_equal(described, own);
    return own->count == described->count && pod_shape_equal(described->shape, own->shape) &&
           (object->wanted.max_execution_seconds == 0 ||
            object->wanted.max_execution_seconds == stored->spec.max_execution_seconds);
}

/* Whether the Workload describes the job, so far as admission has not changed that. */
static bool describes(const struct workload_object *stored, const struct job_object *object)
{
    const struct admission *admission = stored->status.admission;
    size_t count = object->wanted.pod_set_count;
    bool described = stored->spec.pod_set_count == count &&
                     (admission == NULL || admission->pod_set_count == count);
    for (size_t i = 0; described && i < count; i++)
        described = describes_pod_set(stored, object, i);
    return described;
}

/* Whether a suspended Job has changed in a way that only a pending Workload can follow. */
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

/* Unlike a batch Job, one of a described kind can become invalid while it runs. */
static bool is_refused(const struct job_object *object)
{
    return object->meta.kind >= KIND_DESCRIBED && object->meta.problems != NULL;
}

static void tell_end(struct job *job)
{
    const struct job_object *object = job->object;
    const struct workload_object *stored = job_stored_workload(job);
    const struct condition *cancellation = stored == NULL ? NULL : workload_cancellation(stored);
    struct workload_owner *owner = &job->owner;
    if (object != NULL && object->outcome != JOB_UNFINISHED) {
        owner->ran_to_end = job_adapter(job)->ends_after_its_pods;
        owner->finish_reason = object->outcome == JOB_SUCCEEDED ? "Succeeded" : "Failed";
        owner->finish_message =
            object->outcome_message != NULL ? object->outcome_message : "The Job has finished";
    } else if (object != NULL ? object->meta.deleting : job->gone) {
        owner->finish_reason = "OwnerNotFound";
        owner->finish_message = "The Job was deleted";
    } else if (object != NULL && cancellation != NULL && job_adapter(job)->cancel == NULL) {
        owner->finish_reason = cancellation->reason;
        owner->finish_message = cancellation->message;
    }
}

static int32_t needed_pods(const struct job_object *object)
{
    int32_t count = object->wanted.pod_sets[0].count;
    /* With nothing left to do it is about to finish, which frees all in one write. */
    if (!object->meta.type->adapter->has_parallelism || (object->remaining_pods == 0 && count > 0))
        return INT32_MAX;
    int32_t needed = MAX_OF(object->remaining_pods, object->suspended ? 0 : object->live_pods);
    /* Partial admission lowers the count without any pod being done. */
    return needed >= count ? INT32_MAX : needed;
}

static void tell_terms(struct job *job, const struct standing *standing)
{
    const struct job_object *object = job->object;
    struct workload_owner *owner = &job->owner;
    const struct job *parent = job_parent(job);
    owner->wanted = object->prebuilt == NULL ? &object->wanted : NULL;
    owner->queue_name = object->wanted.queue_name;
    if (object->prebuilt != NULL && object->wanted.gated_by != NULL)
        owner->hold = "The Job has the annotation " ANNOTATION_GATED_BY;
    if (parent != NULL && parent->foreign_workloads > 0)
        owner->hold = "The Job is part of a waiting job, whose kind is not supported";
    if (standing->ancestry == ANCESTRY_UNSEEN)
        owner->hold = "The job that controls it has gone, or has not been seen yet";
    if (job->stale)
        owner->hold = "The job is being read again";
    owner->labels = &object->copied_labels;
    /* Templates that cannot be found may still be placed, and only the Workload can restore them.
     */
    owner->template_is_own = !object->placed && !job->stale && !is_refused(object);
    owner->pods_ready = object->pods_ready && !object->suspended;
    owner->needed_pods = needed_pods(object);
}

static void tell_groups(struct job *job, const struct standing *standing)
{
    const struct job_object *object = job->object;
    struct workload_owner *owner = &job->owner;
    owner->traits = standing->grouped ? &object->traits : NULL;
    owner->without_quota = standing->grouped && !standing->queued;
    owner->single_use = job_adapter(job)->is_run;
    owner->ending = object->ending;
    owner->adopted =
        !object->suspended && owner->without_quota && (owner->single_use || !standing->gated);
    owner->running = owner->adopted || (!object->suspended && object->placed) ||
                     (writer_is_busy(&job->slot) && job->sent == ACTION_START);
}

static void tell_mismatch(struct job *job)
{
    const struct workload_object *stored = job_stored_workload(job);
    struct workload_owner *owner = &job->owner;
    if (stored == NULL || workload_is_finished(stored) || job->stale ||
        (owner->without_quota && !job_has_quota(job)))
        return;
    bool described = describes(stored, job->object);
    if (described)
        owner->done_pods = job->object->done_pods;
    if (!described || is_refused(job->object) || has_new_terms(stored, job->object))
        owner->out_of_sync = "The Job no longer matches its Workload";
    if (!described && job->object->prebuilt != NULL) {
        owner->hold = owner->finish_message =
            "The prebuilt workload is out of sync with its user job";
        owner->finish_reason = "OutOfSync";
    }
}

void job_tell(struct job *job, const struct standing *standing)
{
    const struct job_object *object = job->object;
    job->owner = (struct workload_owner){.task = &job->task,
                                         .object = job->owner.object,
                                         .needed_pods = -1,
                                         .newer_than_lease = job->newer_than_lease,
                                         .has_pods = job_has_pods(job) ||
                                                     (object != NULL && object->live_pods > 0)};
    tell_end(job);
    if (object != NULL)
        tell_groups(job, standing);
    if (job_has_ended(job)) {
        job->owner.hold = "The Job has ended, or has not been seen yet";
        return;
    }
    tell_terms(job, standing);
    tell_mismatch(job);
}

static struct json *list_templates(const struct workload_owner *owner, struct arena *arena)
{
    const struct job *job = CONTAINER_OF(owner, const struct job, owner);
    struct json *templates = json_new(arena, JSON_ARRAY);
    struct job_pod_sets sets;
    struct error error;
    (void)job_list_pod_sets(owner->object->type, cache_lookup(job_core(job)->cache), arena,
                            job_document(job), &sets, &error);
    for (size_t i = 0; i < sets.count; i++)
        json_put(templates, NULL, sets.items[i].template);
    return templates;
}

bool job_tell_document(struct job *job)
{
    if (job->workload == NULL || !workload_needs_document(job->workload))
        return true;
    if (job->object->meta.document == NULL || job->stale)
        return false;
    job->owner.document = job->object->meta.document;
    job->owner.templates = list_templates;
    return true;
}
