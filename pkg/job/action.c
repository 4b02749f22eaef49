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
    struct json *patch = write_patch(write, &job->object->meta);
    json_put_bool(json_open_object(patch, "spec"), "suspend", suspend);
    return patch;
}

static void clear_start_time(struct write *write, const struct job *job)
{
    struct json *changes = json_new(&job_core(job)->scratch, JSON_OBJECT);
    json_put(changes, "startTime", NULL);
    write_status(write, &job->object->meta, changes);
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
        write_read(write, KIND_JOB, namespace,
                   job->object != NULL ? job->object->meta.name : job->workload->stored->job_name);
        break;
    case ACTION_READ_WORKLOAD:
        write_read(write, KIND_WORKLOAD, namespace, job_wanted_workload(job));
        break;
    case ACTION_LOOK_FOR_PODS:
        write_probe(write, KIND_POD, namespace,
                    arena_format(&job_core(job)->scratch, LABEL_CONTROLLER_UID "=%s",
                                 label_value_is_valid(uid_of(job)) ? uid_of(job) : "none"));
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
    }
}

static void announce_stop(const struct job *job)
{
    const struct workload_object *stored = job->workload == NULL ? NULL : job->workload->stored;
    const struct condition *evicted =
        stored == NULL ? NULL : conditions_true(&stored->status.conditions, CONDITION_EVICTED);
    const char *message = stored != NULL && stored->meta.deleting ? "Workload is deleted"
                                                                  : "Not admitted by cluster queue";
    if (job->object != NULL)
        writer_event(job_core(job)->writer, &job->object->meta, false, "Stopped",
                     evicted != NULL && workload_is_reserving(stored) ? evicted->message : message);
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
    } else if (job->sent == ACTION_LOOK_FOR_PODS && succeeded) {
        job->pods_gone = json_count(json_get(reply->body, "items")) == 0;
        job->next_look = job->pods_gone ? 0 : job_core(job)->agenda.now + LOOK_INTERVAL;
    } else if (job->sent == ACTION_SUSPEND && succeeded) {
        announce_stop(job);
    } else if (job->sent >= ACTION_ENTER_DEFAULT_QUEUE && writer_was_refused(reply)) {
        job_warn(job, "UpdateRefused", writer_failure_text(reply));
    }
}
