/* The records of Jobs, and which of them each change concerns. */
#include "record.h"

struct jobs *jobs_new(struct core *core, struct workloads *workloads)
{
    struct jobs *all = ALLOC(struct jobs);
    all->core = core;
    all->workloads = workloads;
    return all;
}

void job_free(struct job *job)
{
    struct job_namespace *namespace = job->namespace;
    struct jobs *all = namespace->all;
    map_remove(&all->by_key, job->key);
    list_remove(&job->sibling);
    list_remove(&job->seeking);
    writer_drop(all->core->writer, &job->slot);
    agenda_cancel(&all->core->agenda, &job->task);
    free(job->notice);
    free(job->key);
    free(job);
    if (namespace->jobs.count == 0) {
        map_remove(&all->namespaces, namespace->name);
        free(namespace->name);
        free(namespace);
    }
}

void jobs_free(struct jobs *all)
{
    struct vector records = {0};
    MAP_FOR_EACH (struct job, job, &all->by_key)
        vector_push(&records, job);
    VECTOR_FOR_EACH (struct job, job, &records)
        job_free(job);
    vector_release(&records);
    map_release(&all->by_key);
    map_release(&all->namespaces);
    free(all);
}

/* With the namespace in the key, no tenant can pose as the owner of another's objects. */
static const char *key_of(struct jobs *all, const char *namespace, const char *uid)
{
    return arena_format(&all->core->scratch, "%s/%s", namespace, uid);
}

struct job *job_find(struct jobs *all, const char *namespace, const char *uid)
{
    return uid == NULL ? NULL : map_get(&all->by_key, key_of(all, namespace, uid));
}

/* Finds or makes the record, and wakes it. */
static struct job *touch(struct jobs *all, const char *namespace, const char *uid)
{
    static const struct write_methods methods = {.plan = action_plan, .done = action_done};
    struct job *job = job_find(all, namespace, uid);
    if (job == NULL) {
        job = ALLOC(struct job);
        job->key = text_copy(key_of(all, namespace, uid));
        job->namespace = map_get(&all->namespaces, namespace);
        if (job->namespace == NULL) {
            job->namespace = ALLOC(struct job_namespace);
            *job->namespace = (struct job_namespace){.name = text_copy(namespace), .all = all};
            map_put(&all->namespaces, job->namespace->name, job->namespace);
        }
        list_append(&job->namespace->jobs, &job->sibling);
        job->task = (struct task){.run = job_sync, .stage = STAGE_JOBS};
        job->slot = (struct write_slot){.methods = &methods, .task = &job->task};
        job->owner.task = &job->task;
        map_put(&all->by_key, job->key, job);
    }
    agenda_wake(&all->core->agenda, &job->task);
    return job;
}

static void wake_namespace(struct jobs *all, const char *name)
{
    const struct job_namespace *namespace = map_get(&all->namespaces, name);
    if (namespace == NULL || !cache_is_synced(all->core->cache))
        return;
    LIST_FOR_EACH (struct job, job, &namespace->jobs, sibling)
        agenda_wake(&all->core->agenda, &job->task);
}

static struct job *linked_job(const struct workload *workload)
{
    struct list *list = workload->owner_link.list;
    return list == NULL ? NULL : CONTAINER_OF(list, struct job, workloads);
}

void job_link(struct job *job, struct workload *workload)
{
    struct job *old = linked_job(workload);
    if (old != NULL && old != job) {
        if (old->workload == workload)
            old->workload = NULL;
        list_remove(&workload->owner_link);
        workload_set_owner(workload, NULL);
    }
    if (job != NULL)
        list_append(&job->workloads, &workload->owner_link);
}

static bool stands_for_foreign_job(const struct workload_object *workload)
{
    return workload != NULL && workload->foreign_owner != NULL && workload->owner_uid != NULL &&
           !workload_is_finished(workload);
}

static void count_foreign(struct jobs *all, const struct workload_object *workload, int sign)
{
    if (!stands_for_foreign_job(workload))
        return;
    struct job *job = touch(all, workload->meta.namespace, workload->owner_uid);
    job->foreign_workloads += sign;
    job->foreign_admissions += workload_is_reserving(workload) ? sign : 0;
    wake_namespace(all, workload->meta.namespace);
}

static void workload_changed(struct jobs *all, const struct workload_object *old,
                             const struct workload_object *new)
{
    const struct object *meta = &(new != NULL ? new : old)->meta;
    struct workload *workload = map_get(&all->workloads->by_key, meta->key);
    struct job *job = linked_job(workload);
    if (job != NULL) {
        agenda_wake(&all->core->agenda, &job->task);
        job->workload_gone = new == NULL;
        if (old != NULL && !workload_is_finished(old))
            job_warn_if_stranded(job, new);
    }
    if (new == NULL || new->foreign_owner != NULL)
        job_link(NULL, workload);
    else if (new->owner_uid != NULL)
        job_link(touch(all, meta->namespace, new->owner_uid), workload);

    if (old == NULL || new == NULL || !text_equal(old->owner_uid, new->owner_uid)) {
        LIST_FOR_EACH (struct job, seeker, &all->seeking, seeking) {
            if (text_equal(seeker->namespace->name, meta->namespace))
                agenda_wake(&all->core->agenda, &seeker->task);
        }
    }
    if (stands_for_foreign_job(old) && stands_for_foreign_job(new) &&
        text_equal(old->owner_uid, new->owner_uid) &&
        workload_is_reserving(old) == workload_is_reserving(new))
        return;
    count_foreign(all, old, -1);
    count_foreign(all, new, 1);
}

static void pod_changed(struct jobs *all, const struct pod_object *old,
                        const struct pod_object *new)
{
    if (old != NULL && new != NULL && text_equal(old->job_uid, new->job_uid))
        return;
    if (old != NULL && old->job_uid != NULL) {
        struct job *job = touch(all, old->meta.namespace, old->job_uid);
        job->pods--;
        job->next_look = 0;
    }
    if (new != NULL &&new->job_uid != NULL)
        touch(all, new->meta.namespace, new->job_uid)->pods++;
}

static void job_changed(struct jobs *all, const struct object *object, bool deleted)
{
    struct job *job = touch(all, object->namespace, object->uid);
    job->object = deleted ? NULL : (const struct job_object *)object;
    job->owner.object = deleted ? NULL : object;
    job->gone = deleted;
    job->is_news = cache_is_synced(all->core->cache);
    /* It may have made pods since they were last looked for. */
    if (!deleted && !job->object->suspended && !object->deleting)
        job->pods_gone = false;
}

void jobs_changed(struct jobs *all, const struct object *old, const struct object *new)
{
    const struct object *object = new != NULL ? new : old;
    if (!all->core->settings->batch_jobs)
        return;
    if (object->kind == KIND_JOB)
        job_changed(all, object, new == NULL);
    else if (object->kind == KIND_WORKLOAD)
        workload_changed(all, (const struct workload_object *)old,
                         (const struct workload_object *)new);
    else if (object->kind == KIND_POD)
        pod_changed(all, (const struct pod_object *)old, (const struct pod_object *)new);
    else if (object->kind == KIND_NAMESPACE && namespace_labels_changed(old, new))
        wake_namespace(all, object->name);
    else if (object->kind == KIND_LOCAL_QUEUE && old == NULL &&
             text_equal(object->name, DEFAULT_LOCAL_QUEUE))
        wake_namespace(all, object->namespace);
}

void jobs_lead(struct jobs *all)
{
    LIST_FOR_EACH (struct job, job, &all->seeking, seeking)
        agenda_wake(&all->core->agenda, &job->task);
}
