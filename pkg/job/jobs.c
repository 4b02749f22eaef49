/* The records of Jobs, and which of them each change concerns. */
#include "record.h"

struct jobs *jobs_new(struct core *core, struct workloads *workloads)
{
    struct jobs *all = ALLOC(struct jobs);
    all->core = core;
    all->workloads = workloads;
    return all;
}

static void wake(struct job *job)
{
    agenda_wake(&job_core(job)->agenda, &job->task);
}

struct job_extras *job_extras(struct job *job)
{
    if (job->extras == NULL) {
        job->extras = ALLOC(struct job_extras);
        job->extras->job = job;
    }
    return job->extras;
}

size_t job_child_count(const struct job *job)
{
    return job->extras == NULL ? 0 : job->extras->children.count;
}

void job_set_seeking(struct job *job, bool seeking)
{
    if (seeking)
        list_append(&job->namespace->all->seeking, &job_extras(job)->seeking);
    else if (job->extras != NULL)
        list_remove(&job->extras->seeking);
}

static void leave_parent(struct job *job)
{
    struct list *siblings = job->extras == NULL ? NULL : job->extras->child_link.list;
    if (siblings == NULL)
        return;
    list_remove(&job->extras->child_link);
    if (siblings->count == 0)
        wake(CONTAINER_OF(siblings, struct job_extras, children)->job);
}

void job_free(struct job *job)
{
    struct job_namespace *namespace = job->namespace;
    struct jobs *all = namespace->all;
    map_remove(&all->by_key, job->key);
    list_remove(&job->sibling);
    leave_parent(job);
    while (job_child_count(job) > 0)
        list_pop(&job->extras->children);
    job_set_seeking(job, false);
    writer_drop(all->core->writer, &job->slot);
    agenda_cancel(&all->core->agenda, &job->task);
    if (job->extras != NULL)
        free(job->extras->notice);
    free(job->extras);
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
    return arena_join(&all->core->scratch, namespace, "/", uid);
}

struct job *job_find(struct jobs *all, const char *namespace, const char *uid)
{
    return uid == NULL ? NULL : map_get(&all->by_key, key_of(all, namespace, uid));
}

/* Finds or makes the record, and wakes it. */
static struct job *touch(struct jobs *all, const char *namespace, const char *uid)
{
    static const struct write_methods methods = {.plan = action_plan, .done = action_done};
    const char *key = key_of(all, namespace, uid);
    struct job *job = map_get(&all->by_key, key);
    if (job == NULL) {
        size_t size = strlen(key) + 1;
        job = alloc_zeroed(1, sizeof(struct job) + size);
        job->key = memcpy(job->key_text, key, size);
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
        map_put_record(&all->by_key, job);
    }
    wake(job);
    return job;
}

static void wake_namespace(struct jobs *all, const char *name)
{
    const struct job_namespace *namespace = map_get(&all->namespaces, name);
    if (namespace == NULL || !cache_is_synced(all->core->cache))
        return;
    LIST_FOR_EACH (struct job, job, &namespace->jobs, sibling)
        wake(job);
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

static bool is_ours(const struct settings *settings, enum kind_id id)
{
    const struct kind *kind = kind_followed(settings, id);
    return kind != NULL && kind->adapter != NULL && (id != KIND_JOB || settings->batch_jobs);
}

static void workload_changed(struct jobs *all, const struct workload_object *old,
                             const struct workload_object *new)
{
    const struct object *meta = &(new != NULL ? new : old)->meta;
    struct workload *workload = map_get(&all->workloads->by_key, meta->key);
    struct job *job = linked_job(workload);
    if (job != NULL) {
        wake(job);
        job->workload_gone = new == NULL;
        if (old != NULL && !workload_is_finished(old))
            job_warn_if_stranded(job, new);
    }
    bool ours = new != NULL &&is_ours(all->core->settings, new->owner_kind);
    if (new == NULL || new->foreign_owner != NULL || (!ours && new->owner_kind != KIND_COUNT))
        job_link(NULL, workload);
    else if (ours && new->owner_uid != NULL)
        job_link(touch(all, meta->namespace, new->owner_uid), workload);

    if (old == NULL || new == NULL || !text_equal(old->owner_uid, new->owner_uid)) {
        LIST_FOR_EACH (struct job_extras, seeker, &all->seeking, seeking) {
            if (text_equal(seeker->job->namespace->name, meta->namespace))
                wake(seeker->job);
        }
    }
    if (stands_for_foreign_job(old) && stands_for_foreign_job(new) &&
        text_equal(old->owner_uid, new->owner_uid) &&
        workload_is_reserving(old) == workload_is_reserving(new))
        return;
    count_foreign(all, old, -1);
    count_foreign(all, new, 1);
}

static void move_pod(struct jobs *all, const char *namespace, const char *from, const char *to)
{
    if (text_equal(from, to))
        return;
    if (from != NULL) {
        struct job *job = touch(all, namespace, from);
        job->pods--;
        if (job->extras != NULL)
            job->extras->next_look = 0;
    }
    if (to != NULL)
        touch(all, namespace, to)->pods++;
}

static void wake_owner_of(struct jobs *all, const char *namespace, const char *name)
{
    const struct workload *workload =
        name == NULL ? NULL : map_get(&all->workloads->by_key, key_of(all, namespace, name));
    struct job *job = workload == NULL ? NULL : linked_job(workload);
    if (job != NULL)
        wake(job);
}

bool job_has_pods(const struct job *job)
{
    const struct job *inherited =
        job->workload == NULL ? NULL : map_get(&job->namespace->all->by_key, job->workload->key);
    return job->pods > 0 || (inherited != NULL && inherited->pods > 0);
}

static void pod_changed(struct jobs *all, const struct pod_object *old,
                        const struct pod_object *new)
{
    static const struct pod_object none = {0};
    const char *namespace = (new != NULL ? new : old)->meta.namespace;
    old = old != NULL ? old : &none;
    new = new != NULL ? new : &none;
    move_pod(all, namespace, old->job_uid, new->job_uid);
    move_pod(all, namespace, old->admitted_uid, new->admitted_uid);
    move_pod(all, namespace, old->workload_name, new->workload_name);
    if (!text_equal(old->workload_name, new->workload_name)) {
        wake_owner_of(all, namespace, old->workload_name);
        wake_owner_of(all, namespace, new->workload_name);
    }
}

static void wake_descendants(struct job *job, size_t depth)
{
    if (job->extras == NULL)
        return;
    LIST_FOR_EACH (struct job_extras, child, &job->extras->children, child_link) {
        wake(child->job);
        if (depth > 1)
            wake_descendants(child->job, depth - 1);
    }
}

static void follow_parent(struct jobs *all, struct job *job)
{
    const struct job_parent *parent = job->object == NULL ? NULL : &job->object->traits.parent;
    if (parent == NULL || parent->uid == NULL ||
        !is_ours(all->core->settings,
                 kind_of_job(all->core->settings, parent->api_version, parent->kind))) {
        leave_parent(job);
        return;
    }
    struct job *record = job_find(all, job->namespace->name, parent->uid);
    if (record != NULL && job_extras(job)->child_link.list == &job_extras(record)->children)
        return;
    leave_parent(job);
    list_append(&job_extras(touch(all, job->namespace->name, parent->uid))->children,
                &job_extras(job)->child_link);
}

static void job_changed(struct jobs *all, const struct job_object *old,
                        const struct job_object *new)
{
    const struct settings *settings = all->core->settings;
    const struct object *meta = &(new != NULL ? new : old)->meta;
    struct job *job = touch(all, meta->namespace, meta->uid);
    job->object = new;
    job->owner.object = new == NULL ? NULL : meta;
    job->gone = new == NULL;
    job->stale = false;
    job->is_news = cache_is_synced(all->core->cache);
    /* It may have made pods since they were last looked for. */
    if (new != NULL && !new->suspended && !meta->deleting &&
        (new->outcome == JOB_UNFINISHED || old == NULL || old->outcome == JOB_UNFINISHED))
        job->pods_gone = false;
    follow_parent(all, job);
    if (old == NULL) {
        job->newer_than_lease = all->core->jobs_are_current && new->traits.parent.uid == NULL;
        job_warn_if_unplaced(job);
    }
    if (old == NULL || new == NULL ||
        job_asks_for_quota(settings, old) != job_asks_for_quota(settings, new) ||
        !text_equal(old->traits.parent.uid, new->traits.parent.uid))
        wake_descendants(job, JOB_ANCESTORS_MAX);
}

/* A policy that is only now seen may be older than the jobs that ran free of it. */
static void policy_changed(struct jobs *all, const struct object *policy, bool is_new)
{
    if (!cache_is_synced(all->core->cache))
        return;
    MAP_FOR_EACH (const struct job_namespace, namespace, &all->namespaces) {
        if (policy->namespace != NULL && !text_equal(policy->namespace, namespace->name))
            continue;
        LIST_FOR_EACH (struct job, job, &namespace->jobs, sibling) {
            job->ran_free &= !is_new;
            wake(job);
        }
    }
}

static void outdate_dependants(struct jobs *all, const char *namespace)
{
    const struct settings *settings = all->core->settings;
    struct vector outdated = {0};
    for (size_t i = 0; i < settings->described_kind_count; i++) {
        const struct job_adapter *adapter = settings->described_kinds[i].adapter;
        if (adapter == NULL || !adapter->looks_up)
            continue;
        MAP_FOR_EACH (const struct job_object, object,
                      cache_objects(all->core->cache, (enum kind_id)(KIND_DESCRIBED + i))) {
            if (object->outcome == JOB_UNFINISHED &&
                (namespace == NULL || text_equal(namespace, object->meta.namespace)))
                vector_push(&outdated, (void *)&object->meta);
        }
    }
    /* Without a read where it can be, so that a job listed before its runtime keeps its place. */
    VECTOR_FOR_EACH (const struct object, job, &outdated) {
        if (!cache_decode_again(all->core->cache, job))
            touch(all, job->namespace, job->uid)->stale = true;
    }
    vector_release(&outdated);
}

void jobs_changed(struct jobs *all, const struct object *old, const struct object *new)
{
    const struct object *object = new != NULL ? new : old;
    assert(object != NULL);
    bool spec_changed = old == NULL || new == NULL || old->generation != new->generation;
    if (is_ours(all->core->settings, object->kind))
        job_changed(all, (const struct job_object *)old, (const struct job_object *)new);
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
    else if (spec_changed && (object->kind == KIND_CONCURRENCY_POLICY ||
                              object->kind == KIND_CLUSTER_CONCURRENCY_POLICY))
        policy_changed(all, object, old == NULL);
    else if (old == NULL && object->kind == KIND_PLACEMENT_POLICY)
        jobs_warn_if_unplaced(all, object);
    else if (spec_changed && object->kind >= KIND_DESCRIBED)
        outdate_dependants(all, object->namespace);
}

void jobs_lead(struct jobs *all)
{
    LIST_FOR_EACH (struct job_extras, seeker, &all->seeking, seeking)
        wake(seeker->job);
}
