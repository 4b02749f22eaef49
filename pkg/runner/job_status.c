/* The next status of a RunnerJob: why it waits, where it runs, and how it ended. */
#include "record.h"

/* A result waits this long for word of the output, so that most jobs end in one write. */
#define OUTPUT_PATIENCE SECOND

bool runner_job_is_misplaced(const struct runner_job *job)
{
    const struct runner_group *group = runner_group_named(job->all, job->object->group_name);
    return group != NULL && !text_equal(group->object->namespace, job->namespace);
}

static struct cause misplacement(const struct runner_job *job)
{
    const struct runner_group *group = runner_group_named(job->all, job->object->group_name);
    return (struct cause){"WrongNamespace",
                          arena_format(&job->all->core->scratch,
                                       "JobRunnerGroup %s runs only the RunnerJobs of namespace %s",
                                       group->name, group->object->namespace)};
}

struct cause runner_job_refusal(const struct runner_job *job)
{
    if (job->object->task.cancel || job->object->meta.deleting)
        return (struct cause){"Canceled", "It was cancelled before it started"};
    return job->group_read && runner_job_is_misplaced(job) ? misplacement(job)
                                                           : runner_job_cancellation(job);
}

struct cause runner_job_hold(struct runner_job *job)
{
    struct core *core = job->all->core;
    const struct runner_job_object *object = job->object;
    const struct runner_group *group = runner_group_named(job->all, object->group_name);
    const struct priority_class_object *class = (const struct priority_class_object *)cache_get(
        core->cache, KIND_WORKLOAD_PRIORITY_CLASS, object->priority_class);
    job->priority = class == NULL ? 0 : class->value;
    if (object->meta.problems != NULL)
        return (struct cause){"Invalid", object->meta.problems->message};
    if (class == NULL && object->priority_class != NULL)
        return (struct cause){"Invalid",
                              arena_format(&core->scratch, "WorkloadPriorityClass %s doesn't exist",
                                           object->priority_class)};
    if (group == NULL)
        return (struct cause){
            "RunnerGroupNotFound",
            arena_format(&core->scratch, "JobRunnerGroup %s doesn't exist", object->group_name)};
    if (runner_job_is_misplaced(job))
        return misplacement(job);
    if (group->hold.reason != NULL)
        return (struct cause){"RunnerGroupInactive",
                              arena_format(&core->scratch, "JobRunnerGroup %s keeps no pods: %s",
                                           group->name, group->hold.message)};
    return runner_job_wait_for_slots(job);
}

static void set_phase(struct runner_job_status *status, enum runner_phase phase, struct cause cause)
{
    status->phase = phase;
    status->reason = cause.reason;
    status->message = cause.message;
}

static enum runner_phase phase_for(struct cause stop)
{
    return text_equal(stop.reason, "AdmissionError") || text_equal(stop.reason, "WrongNamespace")
               ? RUNNER_PHASE_FAILED
               : RUNNER_PHASE_CANCELED;
}

static void advance_waiting(struct runner_job *job, struct runner_job_status *status)
{
    struct core *core = job->all->core;
    struct cause refusal = runner_job_refusal(job);
    status->queued_at = job->object->meta.created_at;
    status->sequence = job->sequence;
    if (refusal.reason != NULL) {
        set_phase(status, phase_for(refusal), refusal);
        status->finished_at = core->agenda.now;
    } else if (job->seat != NULL) {
        set_phase(status, RUNNER_PHASE_RUNNING, (struct cause){0});
        status->pod = job->seat->name;
        status->pod_uid = job->seat->pod->meta.uid;
        status->started_at = core->agenda.now;
    } else {
        set_phase(status, RUNNER_PHASE_QUEUED, runner_job_hold(job));
        if (status->reason == NULL)
            set_phase(status, RUNNER_PHASE_QUEUED,
                      (struct cause){"WaitingForRunner",
                                     arena_format(&core->scratch,
                                                  "Waiting for an idle pod of JobRunnerGroup %s",
                                                  job->object->group_name)});
    }
}

static struct cause describe_loss(const struct runner_job *job)
{
    const char *told = job->report.end.message;
    const char *why = job->loss != NULL ? job->loss : job->pod_gone ? "it was deleted" : told;
    if (job->report.end.outcome == RUNNER_REFUSED)
        why = arena_format(&job->all->core->scratch, "its executor refused the job: %s", told);
    return (struct cause){REASON_LOST,
                          arena_format(&job->all->core->scratch, "Pod %s was lost%s%s",
                                       job->object->status.pod, text_is_empty(why) ? "" : ": ",
                                       text_is_empty(why) ? "" : why)};
}

static void conclude(const struct runner_job *job, struct runner_job_status *status)
{
    struct arena *scratch = &job->all->core->scratch;
    const struct runner_news *end = &job->report.end;
    struct cause cancellation = runner_job_cancellation(job);
    if (job->object->task.cancel || job->object->meta.deleting)
        cancellation = (struct cause){"Canceled", "It was cancelled"};
    status->exit_code = end->exit_code;
    status->finished_at = end->finished_at != 0 ? end->finished_at : job->report.ended_at;
    /* Of a lost job, nobody knows that it never started. */
    if (end->started_at != 0 || end->outcome != RUNNER_LOST)
        status->started_at = end->started_at;

    if (end->outcome == RUNNER_EXITED && end->exit_code == 0)
        set_phase(status, RUNNER_PHASE_SUCCEEDED, (struct cause){"Completed", NULL});
    else if (end->outcome == RUNNER_EXITED)
        set_phase(status, RUNNER_PHASE_FAILED,
                  (struct cause){"Error", !text_is_empty(end->message)
                                              ? end->message
                                              : arena_format(scratch, "It exited with code %d",
                                                             end->exit_code)});
    else if (end->outcome == RUNNER_TIMED_OUT)
        set_phase(status, RUNNER_PHASE_FAILED,
                  (struct cause){"TimedOut", "It was stopped at its time limit"});
    else if (cancellation.reason != NULL)
        set_phase(status, phase_for(cancellation), cancellation);
    else if (job->preemption != NULL)
        set_phase(status, RUNNER_PHASE_FAILED, (struct cause){REASON_PREEMPTED, job->preemption});
    else if (end->outcome == RUNNER_CANCELED)
        set_phase(status, RUNNER_PHASE_CANCELED, (struct cause){"Canceled", "It was cancelled"});
    else
        set_phase(status, RUNNER_PHASE_FAILED, describe_loss(job));
}

struct runner_job_status runner_job_next_status(struct runner_job *job)
{
    struct runner_job_status status = job->object->status;
    const struct report *report = &job->report;
    bool final = runner_phase_is_final(status.phase);
    if (status.pod_uid == NULL) {
        if (!final)
            advance_waiting(job, &status);
        return status;
    }
    if (report->output.state != NULL)
        status.output = report->output;
    if (!final && report->ended_at != 0 &&
        (report->output.state != NULL ||
         runners_reached(job->all, &job->task, report->ended_at + OUTPUT_PATIENCE)))
        conclude(job, &status);
    return status;
}
