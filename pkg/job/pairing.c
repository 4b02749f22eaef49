/* Which Workload is a job's own. */
#include "record.h"

/* A Workload that a Job has besides the one that counts. */
static const struct workload_owner surplus = {
    .hold = "The Job has another Workload", .needed_pods = -1, .stopped = true, .discard = true};

const char *job_wanted_workload(const struct job *job)
{
    const struct job_object *object = job->object;
    return object->prebuilt != NULL ? object->prebuilt
                                    : workload_name_for(&job_core(job)->scratch, object->meta.type,
                                                        object->meta.name, object->meta.uid);
}

void job_warn(struct job *job, const char *reason, const char *message)
{
    if (job->object != NULL && job_core(job)->leading &&
        text_replace(&job_extras(job)->notice, message))
        writer_event(job_core(job)->writer, &job->object->meta, true, reason, message);
}

void job_warn_if_stranded(struct job *job, const struct workload_object *stored)
{
    const struct condition *finished =
        stored == NULL ? NULL : conditions_true(&stored->status.conditions, CONDITION_FINISHED);
    if (finished != NULL && !job_has_ended(job))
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
    return workload_is_holding(stored) ? 3 : workload_is_finished(stored) ? 1 : 2;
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
    const char *key = arena_join(&all->core->scratch, job->namespace->name, "/", name);
    struct workload *workload = map_get(&all->workloads->by_key, key);
    if (workload == NULL && job->object->prebuilt == NULL)
        workload = workload_draft(all->workloads, key);
    else if (workload != NULL && (workload->owner_link.list != NULL || workload->owner != NULL ||
                                  workload->stored->foreign_owner != NULL)) {
        job_warn(job, "ErrWorkloadCompose",
                 arena_format(&all->core->scratch, "Workload %s belongs to another job", name));
        workload = NULL;
    } else if (workload == NULL)
        job_warn(job, "ErrWorkloadCompose",
                 arena_format(&all->core->scratch, "The prebuilt Workload %s doesn't exist", name));

    job->workload = workload;
    if (workload == NULL) {
        job_set_seeking(job, true);
        return;
    }
    job_link(job, workload);
    if (job->is_news)
        job_warn_if_stranded(job, workload->stored);
}

void job_choose_workload(struct job *job, bool wants_one)
{
    job_set_seeking(job, false);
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
