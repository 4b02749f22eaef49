/* A RunnerJob: waiting for a pod, being handed to it once that is stored, and letting it go. */
#include "record.h"

enum job_step {
    JOB_NOTHING,
    JOB_READ,
    JOB_READ_GROUP,
    JOB_READ_POD,
    JOB_SAY_WHY_WAITING,
    JOB_ASSIGN,
    JOB_CONCLUDE,
    JOB_DELETE,
};

void runner_job_wake(struct runner_job *job)
{
    agenda_wake(&job->all->core->agenda, &job->task);
}

void runner_job_set_seat(struct runner_job *job, struct seat *seat, bool occupies)
{
    if (job->seat == seat && job->occupies == occupies)
        return;
    if (job->seat != NULL)
        seat_wake(job->seat);
    list_remove(&job->seat_link);
    job->seat = seat;
    job->occupies = occupies;
    if (seat == NULL)
        return;
    list_append(&seat->jobs, &job->seat_link);
    seat_wake(seat);
}

static enum job_step wait_for_pod(struct runner_job *job)
{
    const struct runner_job_object *object = job->object;
    bool final = runner_phase_is_final(object->status.phase);
    bool refused = final || runner_job_refusal(job).reason != NULL;
    bool misplaced = runner_job_is_misplaced(job);
    bool in_line = runner_job_hold(job).reason == NULL && !refused &&
                   runners_reached(job->all, &job->task, job->rests_until);
    /* An assignment that has been sent may be stored yet, so its pod stays set aside. */
    bool sent = writer_is_busy(&job->slot) && job->sent == JOB_ASSIGN;
    if (job->seat != NULL && !sent &&
        (!in_line || !job->seat->wanted || !seat_is_usable(job->seat)))
        runner_job_set_seat(job, NULL, false);
    if (final) {
        backlog_leave(job);
        return JOB_NOTHING;
    }
    bool waits = job->seat == NULL && !sent;
    backlog_join(job, waits && !refused && !misplaced, waits && in_line);
    if (refused)
        return JOB_CONCLUDE;
    if (misplaced)
        return JOB_READ_GROUP;
    return job->seat != NULL ? JOB_ASSIGN : JOB_SAY_WHY_WAITING;
}

/* Noted as they are seen, because the pod and its Workload may have changed by the job's end. */
static void note_fate_of_pod(struct runner_job *job, const struct seat *seat)
{
    const struct runner_job_object *object = job->object;
    const struct condition *eviction = NULL;
    if (seat != NULL) {
        eviction = seat_eviction(seat);
        if (seat->pod->trouble != NULL && !seat->pod->meta.deleting)
            text_replace(&job->loss, seat->pod->trouble);
        else if (seat->pod->meta.deleting && job->loss == NULL)
            text_replace(&job->loss,
                         seat->pod->trouble != NULL ? seat->pod->trouble : "it was deleted");
        if (seat->pod->preempted)
            text_replace(&job->preemption, seat->pod->trouble);
    } else if (!job->handed) {
        const struct workload_object *workload = (const struct workload_object *)cache_find(
            job->all->core->cache, KIND_WORKLOAD, job->namespace, object->status.pod);
        eviction = workload == NULL ? NULL : seat_workload_eviction(workload);
    }
    if (eviction != NULL)
        text_replace(&job->preemption, eviction->message);
}

static void hand_over(struct runner_job *job)
{
    struct runners *all = job->all;
    const struct runner_job_object *object = job->object;
    const struct runner_group *group = job->seat == NULL ? NULL : job->seat->group;
    struct runner_task task = object->task;
    int64_t limit = group == NULL || group->object == NULL ? 0 : group->object->job_timeout;
    if (limit != 0 && (task.timeout == 0 || limit < task.timeout))
        task.timeout = limit;
    task.cancel = task.cancel || object->meta.deleting || job->preemption != NULL ||
                  runner_phase_is_final(object->status.phase) ||
                  runner_job_cancellation(job).reason != NULL;
    if (!runners_may_act(all) || job->report.ended ||
        (job->handed && (job->cancelled || !task.cancel)))
        return;
    job->handed = true;
    job->cancelled = task.cancel;
    map_put(&all->handed, job->uid, job);
    all->link.run(all->link.context, object->status.pod_uid, &task);
}

/* A job with no exit code may still have processes, until its pod has stopped. */
static void leave_pod(struct runner_job *job, struct seat *seat, bool lost)
{
    if (seat != NULL && lost && !seat->tenant.spoiled) {
        seat->tenant.spoiled = true;
        seat_wake(seat);
    }
    runner_job_set_seat(job, seat != NULL && lost && !seat->pod->stopped ? seat : NULL, false);
}

static enum job_step follow_pod(struct runner_job *job)
{
    const struct runner_job_object *object = job->object;
    const struct runner_job_status *status = &object->status;
    struct seat *seat = map_get(&job->all->seats, status->pod_uid);
    if (seat != NULL && !text_equal(seat->namespace, job->namespace))
        seat = NULL;
    backlog_leave(job);
    if (seat != NULL)
        seat->tenant.used = true;
    if (!runner_job_occupies_pod(object)) {
        leave_pod(job, seat,
                  status->exit_code < 0 &&
                      (status->started_at != 0 || text_equal(status->reason, REASON_LOST)));
        return JOB_NOTHING;
    }
    runner_job_set_seat(job, seat, seat != NULL);
    note_fate_of_pod(job, seat);
    if (seat == NULL && !job->pod_gone && !job->handed && status->pod != NULL)
        return JOB_READ_POD;
    if (seat == NULL || seat->tenant.contact != CONTACT_NONE || seat->pod->ended)
        hand_over(job);
    return JOB_CONCLUDE;
}

/* The relay cancels a job that is deleted, and tells of its end as usual. */
static enum job_step follow_deletion(struct runner_job *job)
{
    const struct report *report = &job->report;
    backlog_leave(job);
    if (!job->gone)
        return JOB_READ;
    if (!job->handed)
        leave_pod(job, job->seat, job->seat != NULL && job->seat->tenant.spoiled);
    else if (report->output.state != NULL)
        leave_pod(job, job->seat, report->end.exit_code < 0);
    return JOB_NOTHING;
}

static bool has_expired(struct runner_job *job)
{
    const struct runner_job_object *object = job->object;
    return runner_phase_is_final(object->status.phase) && !runner_job_occupies_pod(object) &&
           !object->meta.deleting &&
           runners_reached(job->all, &job->task,
                           time_add(object->status.finished_at, object->time_to_live));
}

static const struct json *status_changes(struct runner_job *job)
{
    struct runner_job_status next = runner_job_next_status(job);
    return runner_job_status_diff(&job->all->core->scratch, &job->object->status, &next);
}

static enum job_step next_step(struct runner_job *job)
{
    if (job->object == NULL)
        return follow_deletion(job);
    enum job_step step = job->object->status.pod_uid == NULL ? wait_for_pod(job) : follow_pod(job);
    if (step >= JOB_SAY_WHY_WAITING && status_changes(job) == NULL)
        return JOB_NOTHING;
    return step == JOB_NOTHING && has_expired(job) ? JOB_DELETE : step;
}

static void sync_job(struct task *task)
{
    static const enum rank ranks[] = {
        [JOB_READ] = RANK_CREATE,   [JOB_READ_GROUP] = RANK_STATUS,
        [JOB_READ_POD] = RANK_FREE, [JOB_SAY_WHY_WAITING] = RANK_STATUS,
        [JOB_ASSIGN] = RANK_ADMIT,  [JOB_CONCLUDE] = RANK_FREE,
        [JOB_DELETE] = RANK_STATUS};
    struct runner_job *job = CONTAINER_OF(task, struct runner_job, task);
    if (job->report.ended && job->report.ended_at == 0)
        job->report.ended_at = job->all->core->agenda.now;
    runner_job_find_workload(job);
    enum job_step step = next_step(job);
    if (runner_job_follow_slots(job) && step != JOB_CONCLUDE)
        step = JOB_READ;
    if (job->object == NULL && job->seat == NULL && job->tie.workload == NULL) {
        runner_job_free(job);
        return;
    }
    job->step = (uint8_t)step;
    writer_want(job->all->core->writer, &job->slot, ranks[step], NULL);
}

static void plan(struct write_slot *slot, struct write *write)
{
    struct runner_job *job = CONTAINER_OF(slot, struct runner_job, slot);
    job->sent = job->step;
    if (job->step == JOB_READ) {
        write_read(write, KIND_RUNNER_JOB, job->namespace, job->name);
    } else if (job->step == JOB_READ_GROUP) {
        write_read(write, KIND_RUNNER_GROUP, NULL, job->object->group_name);
    } else if (job->step == JOB_READ_POD) {
        write_read(write, KIND_RUNNER_POD, job->namespace, job->object->status.pod);
    } else if (job->step == JOB_DELETE) {
        write_delete(write, &job->object->meta);
    } else if (job->step != JOB_NOTHING) {
        const struct json *changes = status_changes(job);
        if (changes != NULL)
            write_status(write, &job->object->meta, changes);
    }
}

static void done(struct write_slot *slot, const struct reply *reply)
{
    struct runner_job *job = CONTAINER_OF(slot, struct runner_job, slot);
    if (job->sent == JOB_READ && job->object == NULL)
        job->gone |= reply_shows_absence(reply, job->uid);
    else if (job->sent == JOB_READ_GROUP)
        job->group_read = reply->status == 200;
    else if (job->sent == JOB_READ_POD) /* If it is there and is a runner, it now has a seat. */
        job->pod_gone = reply->status == 200 || reply->status == 404;
    else if (job->sent == JOB_ASSIGN && writer_was_refused(reply))
        job->rests_until = slot->not_before;
}

struct runner_job *runner_job_find(struct runners *all, const char *namespace, const char *uid)
{
    return map_get(&all->jobs, arena_format(&all->core->scratch, "%s/%s", namespace, uid));
}

struct runner_job *runner_job_open(struct runners *all, const char *namespace, const char *uid,
                                   const char *name)
{
    static const struct write_methods methods = {.plan = plan, .done = done};
    struct runner_job *job = runner_job_find(all, namespace, uid);
    if (job == NULL) {
        job = ALLOC(struct runner_job);
        job->all = all;
        job->key = text_format("%s/%s", namespace, uid);
        job->namespace = text_copy(namespace);
        job->uid = job->key + strlen(namespace) + 1;
        job->task = (struct task){.run = sync_job, .stage = STAGE_JOBS};
        job->slot = (struct write_slot){.methods = &methods, .task = &job->task};
        job->tie = (struct tie){.owner.task = &job->task, .owner_uid = job->uid};
        map_put(&all->jobs, job->key, job);
    }
    if (!job->seen)
        text_replace(&job->name, name);
    runner_job_wake(job);
    return job;
}

void runner_job_free(struct runner_job *job)
{
    struct runners *all = job->all;
    backlog_leave(job);
    runner_job_set_seat(job, NULL, false);
    tie_cut(all, &job->tie);
    if (job->handed)
        map_remove(&all->handed, job->uid);
    map_remove(&all->jobs, job->key);
    writer_drop(all->core->writer, &job->slot);
    agenda_cancel(&all->core->agenda, &job->task);
    arena_release(&job->report.arena);
    free(job->loss);
    free(job->preemption);
    free(job->name);
    free(job->namespace);
    free(job->key);
    free(job);
}
