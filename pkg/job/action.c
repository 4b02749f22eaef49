/* The requests that act on a Job or find out about it, and what their replies mean. */
#include "record.h"

/* Pods that the watch does not show, for want of the label, can only be asked after. */
#define LOOK_INTERVAL (2 * SECOND)

static const char *uid_of(const struct job *job)
{
    return job->key + strlen(job->namespace->name) + 1;
}

static struct json *patch_suspend(struct write *write, const struct job *job, bool suspend)
{
    const struct job_object *object = job->object;
    struct json *patch = write_patch(write, &object->meta);
    job_adapter(job)->set_suspended(object->meta.type, patch, suspend);
    /* The mark outlives the policy that called for it, so that the job is never left suspended. */
    bool held = suspend && job->owner.without_quota;
    if (held != object->traits.held)
        json_put_text(json_open_object(json_open_object(patch, "metadata"), "annotations"),
                      ANNOTATION_HELD, held ? "true" : NULL);
    return patch;
}

static void cancel(struct write *write, const struct job *job)
{
    struct core *core = job_core(job);
    const struct json *document = job_document(job);
    struct json *edited = json_copy(&core->scratch, document);
    job_adapter(job)->cancel(edited, workload_cancellation(job->workload->stored),
                             core->agenda.now);
    const struct json *status =
        json_diff(&core->scratch, json_get(document, "status"), json_get(edited, "status"));
    if (status != NULL)
        write_status(write, &job->object->meta, status);
    else
        job_patch_towards(document, edited, write_patch(write, &job->object->meta));
}

/* The job itself may have gone. */
static const struct job_adapter *adapter_of(const struct job *job)
{
    return job->object != NULL
               ? job_adapter(job)
               : kind_followed(job_core(job)->settings, job->workload->stored->owner_kind)->adapter;
}

static const char *selector_by_uid(const struct job *job, const char *label)
{
    return arena_format(&job_core(job)->scratch, "%s=%s", label != NULL ? label : LABEL_OWNER_UID,
                        label_value_is_valid(uid_of(job)) ? uid_of(job) : "none");
}

/* NULL where every pod has the label of the job's kind. */
static const char *second_selector(const struct job *job)
{
    const struct job_adapter *adapter = adapter_of(job);
    if (job->object != NULL ? job->object->manual_selector : adapter->has_manual_selector)
        return selector_by_uid(job, NULL);
    const struct workload_object *stored = job_stored_workload(job);
    const char *name = stored == NULL ? NULL : stored->job_name;
    if (name == NULL || !label_value_is_valid(name) || adapter->unlabelled_pods == NULL)
        return NULL;
    return arena_format(&job_core(job)->scratch, "%s%s", adapter->unlabelled_pods, name);
}

static void look_for_pods(struct write *write, const struct job *job)
{
    const char *selector = job->looks_again ? second_selector(job) : NULL;
    write_probe(write, KIND_POD, job->namespace->name,
                selector != NULL ? selector : selector_by_uid(job, adapter_of(job)->pod_label));
}

static void note_pods(struct job *job, bool found)
{
    job->looks_again = !found && !job->looks_again && second_selector(job) != NULL;
    job->pods_gone = !found && !job->looks_again;
    job_extras(job)->next_look = found ? job_core(job)->agenda.now + LOOK_INTERVAL : 0;
}

static void clear_start_time(struct write *write, const struct job *job)
{
    struct json *changes = json_new(&job_core(job)->scratch, JSON_OBJECT);
    json_put(changes, "startTime", NULL);
    write_status(write, &job->object->meta, changes);
}

static void read_ancestor(struct write *write, const struct job *job)
{
    const struct job_parent *ancestor = job_unseen_ancestor(job);
    if (ancestor != NULL)
        write_read(write,
                   kind_of_job(job_core(job)->settings, ancestor->api_version, ancestor->kind),
                   job->namespace->name, ancestor->name);
}

static bool has_taken_ancestors_name(const struct job *job, const struct json *found)
{
    const struct job_parent *ancestor = job_unseen_ancestor(job);
    return ancestor != NULL && text_equal(json_text(json_get(found, "kind")), ancestor->kind) &&
           text_equal(json_text(json_at(found, "metadata.name")), ancestor->name) &&
           !text_equal(json_text(json_at(found, "metadata.uid")), ancestor->uid);
}

void action_plan(struct write_slot *slot, struct write *write)
{
    struct job *job = CONTAINER_OF(slot, struct job, slot);
    const char *namespace = job->namespace->name;
    job->sent = job->action;
    switch ((enum action)job->action) {
    case ACTION_NONE:
        break;
    case ACTION_READ_JOB:
        if (job->object != NULL)
            write_read(write, job->object->meta.kind, namespace, job->object->meta.name);
        else
            write_read(write, job->workload->stored->owner_kind, namespace,
                       job->workload->stored->job_name);
        break;
    case ACTION_READ_WORKLOAD:
        write_read(write, KIND_WORKLOAD, namespace, job_wanted_workload(job));
        break;
    case ACTION_READ_ANCESTOR:
        read_ancestor(write, job);
        break;
    case ACTION_LOOK_FOR_PODS:
        look_for_pods(write, job);
        break;
    case ACTION_ENTER_DEFAULT_QUEUE:
        json_put_text(json_open_object(
                          json_open_object(patch_suspend(write, job, true), "metadata"), "labels"),
                      LABEL_QUEUE_NAME, DEFAULT_LOCAL_QUEUE);
        break;
    case ACTION_SUSPEND:
        patch_suspend(write, job, true);
        break;
    case ACTION_CLEAR_START_TIME:
        clear_start_time(write, job);
        break;
    case ACTION_RESTORE:
        template_patch_restore(job, write_patch(write, &job->object->meta));
        break;
    case ACTION_START:
        /* From here on it may have pods, even if the cache never shows it running. */
        job->pods_gone = false;
        template_patch_start(job, patch_suspend(write, job, false));
        /* Its Workload must learn at once that it has no longer stopped. */
        agenda_wake(&job_core(job)->agenda, &job->task);
        break;
    case ACTION_CANCEL:
        cancel(write, job);
        break;
    }
}

static void announce_stop(const struct job *job)
{
    const struct workload_object *stored = job_stored_workload(job);
    const struct condition *evicted =
        stored == NULL ? NULL : conditions_true(&stored->status.conditions, CONDITION_EVICTED);
    const struct condition *cancelled = stored == NULL ? NULL : workload_cancellation(stored);
    const char *message = job->owner.without_quota ? "Waits for its concurrency group"
                                                   : "Not admitted by cluster queue";
    if (evicted != NULL && workload_is_holding(stored))
        message = evicted->message;
    else if (stored != NULL && stored->meta.deleting)
        message = "Workload is deleted";
    if (job->object != NULL && cancelled != NULL)
        writer_event(job_core(job)->writer, &job->object->meta, true, cancelled->reason,
                     cancelled->message);
    else if (job->object != NULL)
        writer_event(job_core(job)->writer, &job->object->meta, false, "Stopped", message);
}

void action_done(struct write_slot *slot, const struct reply *reply)
{
    struct job *job = CONTAINER_OF(slot, struct job, slot);
    bool succeeded = reply->status == 200 && reply->body != NULL;
    if (job->sent == ACTION_READ_JOB && job->object == NULL) {
        job->gone |= reply->status == 404 ||
                     (succeeded &&
                      !text_equal(json_text(json_at(reply->body, "metadata.uid")), uid_of(job)));
    } else if (job->sent == ACTION_READ_WORKLOAD) {
        job->workload_gone = reply->status == 404 || succeeded;
    } else if (job->sent == ACTION_READ_ANCESTOR) {
        job->ancestor_gone = succeeded ? has_taken_ancestors_name(job, reply->body)
                                       : writer_was_refused(reply) || reply->status == 404;
    } else if (job->sent == ACTION_START && succeeded) {
        job->started_generation = json_int(json_at(reply->body, "metadata.generation"), 0);
    } else if (job->sent == ACTION_LOOK_FOR_PODS && succeeded &&
               (job->object != NULL || job_stored_workload(job) != NULL)) {
        note_pods(job, json_count(json_get(reply->body, "items")) > 0);
    } else if ((job->sent == ACTION_SUSPEND || job->sent == ACTION_CANCEL) && succeeded) {
        announce_stop(job);
    } else if (job->sent >= ACTION_ENTER_DEFAULT_QUEUE && writer_was_refused(reply)) {
        job_warn(job, "UpdateRefused", writer_failure_text(reply));
    }
}
