/* The collection: which groups, seats and jobs each change in the cache, or each news, concerns. */
#include "record.h"

struct runners *runners_new(struct core *core, struct workloads *workloads)
{
    struct runners *all = ALLOC(struct runners);
    all->core = core;
    all->workloads = workloads;
    default_namespace_prepare(all);
    const struct json *template = job_placeholder_pod_set(&core->scratch).template;
    all->no_pods = (struct pod_set){
        .name = DEFAULT_POD_SET,
        .shape = pod_shape_decode(&cache_decoder(core->cache)->shapes, json_get(template, "spec"))};
    return all;
}

void runners_free(struct runners *all)
{
    struct vector records = {0};
    all->link = (struct runner_link){0};
    MAP_FOR_EACH (struct runner_job, job, &all->jobs)
        vector_push(&records, job);
    VECTOR_FOR_EACH (struct runner_job, job, &records)
        runner_job_free(job);
    records.count = 0;
    MAP_FOR_EACH (struct runner_group, group, &all->groups)
        vector_push(&records, group);
    VECTOR_FOR_EACH (struct runner_group, group, &records)
        runner_group_free(group);
    vector_release(&records);
    struct map *maps[] = {&all->groups, &all->seats,  &all->backlogs,
                          &all->jobs,   &all->handed, &all->ties};
    for (size_t i = 0; i < ARRAY_LENGTH(maps); i++)
        map_release(maps[i]);
    default_namespace_release(all);
    pod_shape_release(all->no_pods.shape);
    free(all->executor_image);
    free(all->authority);
    free(all);
}

void runners_review_groups(struct runners *all, const char *namespace)
{
    MAP_FOR_EACH (struct runner_group, group, &all->groups) {
        if (namespace == NULL ||
            (group->object != NULL && text_equal(group->object->namespace, namespace)))
            agenda_wake(&all->core->agenda, &group->review);
    }
}

static void wake_unfinished_jobs(struct runners *all, const char *namespace)
{
    MAP_FOR_EACH (struct runner_job, job, &all->jobs) {
        if (job->object != NULL && !runner_phase_is_final(job->object->status.phase) &&
            (namespace == NULL || text_equal(job->namespace, namespace)))
            runner_job_wake(job);
    }
}

static void group_changed(struct runners *all, const struct runner_group_object *old,
                          const struct runner_group_object *new)
{
    const struct object *meta = &(new != NULL ? new : old)->meta;
    struct runner_group *group = runner_group_open(all, meta->uid, meta->name);
    group->object = new;
    group->gone = new == NULL;
    if (old == NULL || new == NULL)
        backlog_wake(all, meta->name);
    /* Its own status changes often, and concerns no seat. */
    if (old == NULL || new == NULL || old->meta.generation != meta->generation ||
        old->meta.deleting != meta->deleting ||
        old->meta.finalizer_count != meta->finalizer_count ||
        !json_equal(old->labels, new->labels) || !json_equal(old->annotations, new->annotations))
        agenda_wake(&all->core->agenda, &group->review);
}

static void pod_changed(struct runners *all, const struct runner_pod_object *old,
                        const struct runner_pod_object *new)
{
    struct seat *seat = old == NULL ? NULL : map_get(&all->seats, old->meta.uid);
    if (seat != NULL && (new == NULL || !text_equal(old->group_uid, new->group_uid)))
        seat_set_pod(seat, NULL);
    if (new != NULL &&new->group_uid != NULL)
        seat_set_pod(seat_open(runner_group_open(all, new->group_uid, new->group_name),
                               new->meta.namespace, new->meta.name),
                     new);
}

static void job_changed(struct runners *all, const struct object *object, bool deleted)
{
    struct runner_job *job = runner_job_open(all, object->namespace, object->uid, object->name);
    job->object = deleted ? NULL : (const struct runner_job_object *)object;
    job->tie.owner.object = deleted ? NULL : object;
    job->gone = deleted;
    job->seen = true;
    if (deleted && runners_may_act(all))
        all->link.forget(all->link.context, job->uid);
}

static void workload_changed(struct runners *all, const struct workload_object *workload,
                             bool deleted)
{
    const struct object *meta = &workload->meta;
    ties_changed(all, workload, deleted);
    if (deleted || workload->owner_uid == NULL || workload->job_name == NULL)
        return;
    if (workload->owner_kind == KIND_RUNNER_GROUP)
        seat_open(runner_group_open(all, workload->owner_uid, workload->job_name), meta->namespace,
                  meta->name);
    else if (workload->owner_kind == KIND_RUNNER_JOB)
        runner_job_open(all, meta->namespace, workload->owner_uid, workload->job_name);
}

static void surroundings_changed(struct runners *all, const struct object *old,
                                 const struct object *new)
{
    const struct object *object = new != NULL ? new : old;
    enum kind_id kind = object->kind;
    if (kind == KIND_NAMESPACE &&
        (old == NULL || new == NULL || namespace_labels_changed(old, new) ||
         old->deleting != new->deleting)) {
        runners_review_groups(all, object->name);
        wake_unfinished_jobs(all, object->name);
    } else if (kind == KIND_PLACEMENT_POLICY) {
        runners_review_groups(all, NULL);
    } else if (kind == KIND_WORKLOAD_PRIORITY_CLASS ||
               ((kind == KIND_CONCURRENCY_POLICY || kind == KIND_CLUSTER_CONCURRENCY_POLICY) &&
                (old == NULL || new == NULL || old->generation != new->generation))) {
        wake_unfinished_jobs(all, object->namespace);
    }
}

void runners_changed(struct runners *all, const struct object *old, const struct object *new)
{
    const struct object *object = new != NULL ? new : old;
    if (object->kind == KIND_RUNNER_GROUP)
        group_changed(all, (const struct runner_group_object *)old,
                      (const struct runner_group_object *)new);
    else if (object->kind == KIND_RUNNER_POD)
        pod_changed(all, (const struct runner_pod_object *)old,
                    (const struct runner_pod_object *)new);
    else if (object->kind == KIND_RUNNER_JOB)
        job_changed(all, object, new == NULL);
    else if (object->kind == KIND_WORKLOAD)
        workload_changed(all, (const struct workload_object *)object, new == NULL);
    else if (cache_is_synced(all->core->cache))
        surroundings_changed(all, old, new);
}

void runners_lead(struct runners *all)
{
    all->led_since = 0;
    runners_review_groups(all, NULL);
    MAP_FOR_EACH (struct runner_job, job, &all->jobs) {
        if (job->object == NULL || runner_job_occupies_pod(job->object))
            runner_job_wake(job);
    }
}

void runners_link(struct runners *all, struct runner_link link)
{
    all->link = link;
    runners_lead(all);
}

static void hear_of_pod(struct seat *seat, const struct runner_news *news)
{
    struct tenant *tenant = &seat->tenant;
    if (tenant->contact == CONTACT_NONE)
        return;
    seat_wake(seat);
    tenant->contact = news->kind == RUNNER_NEWS_POD_READY ? CONTACT_MADE : CONTACT_LOST;
    text_replace(&tenant->silence, text_is_empty(news->message) ? NULL : news->message);
    if (tenant->contact == CONTACT_LOST || text_is_empty(news->job_uid))
        return;
    tenant->used = true;
    const struct runner_job *job =
        runner_job_find(seat->group->all, seat->namespace, news->job_uid);
    bool assigned = job != NULL &&
                    (job->handed || (job->object != NULL &&
                                     text_equal(job->object->status.pod_uid, seat->pod->meta.uid)));
    if (news->finished_at == 0 && !assigned) {
        tenant->spoiled = true;
        text_replace(&tenant->unowned_job, news->job_uid);
    }
}

static void hear_of_job(struct runner_job *job, const struct runner_news *news)
{
    static const char *const states[] = {[RUNNER_OUTPUT_STORED] = "Stored",
                                         [RUNNER_OUTPUT_NOT_KEPT] = "NotKept",
                                         [RUNNER_OUTPUT_FAILED] = "Failed"};
    struct report *report = &job->report;
    const char *message = arena_text(&report->arena, news->message);
    if (news->kind == RUNNER_NEWS_ENDED) {
        report->end = (struct runner_news){.message = message,
                                           .started_at = news->started_at,
                                           .finished_at = news->finished_at,
                                           .outcome = news->outcome,
                                           .exit_code = news->exit_code};
        report->ended = true;
    } else {
        if (news->output == RUNNER_OUTPUT_NOT_KEPT && text_is_empty(message))
            message = "The log and artifacts are not kept, because no store is configured";
        report->output = (struct runner_job_output){states[news->output], message, news->log_bytes,
                                                    news->artifact_count, news->artifact_bytes};
    }
    runner_job_wake(job);
}

void runners_hear(struct runners *all, const struct runner_news *news)
{
    struct seat *seat = map_get(&all->seats, news->pod_uid);
    struct runner_job *job = map_get(&all->handed, news->job_uid);
    switch (news->kind) {
    case RUNNER_NEWS_SETUP:
        text_replace(&all->executor_image, news->setup.image);
        text_replace(&all->authority, news->setup.authority);
        runners_review_groups(all, NULL);
        break;
    case RUNNER_NEWS_POD_READY:
    case RUNNER_NEWS_POD_UNREACHABLE:
        if (seat != NULL)
            hear_of_pod(seat, news);
        break;
    case RUNNER_NEWS_STARTED: /* The time comes again with the end, which saves a write. */
        break;
    case RUNNER_NEWS_ENDED:
    case RUNNER_NEWS_OUTPUT:
        if (job != NULL)
            hear_of_job(job, news);
        break;
    }
}
