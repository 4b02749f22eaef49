/* Jobs whose wait no Workload tells: RunnerJobs, and pods that cannot ask for quota yet. */
#include "situation.h"
#include "sluice/api/queued_pod.h"
#include "sluice/api/runner.h"
#include "sluice/pod.h"

const struct labels *labels_of_job(const struct object *job)
{
    static const struct labels none;
    if (job != NULL && job->kind == KIND_QUEUED_POD)
        return &((const struct queued_pod *)job)->traits.labels;
    if (job != NULL && job->kind == KIND_RUNNER_JOB)
        return &((const struct runner_job_object *)job)->traits.labels;
    if (job != NULL && job->type->adapter != NULL)
        return &((const struct job_object *)job)->traits.labels;
    return &none;
}

struct workload *workload_of_outsider(const struct inquiry *inquiry, const struct object *job)
{
    const struct workloads *all = inquiry->explainer->workloads;
    const char *name =
        job->kind == KIND_QUEUED_POD
            ? queued_pod_workload_name(inquiry->arena, cache_lookup(all->core->cache),
                                       (const struct queued_pod *)job)
            : workload_name_for(inquiry->arena, job->type, job->name, job->uid);
    return name == NULL
               ? NULL
               : map_get(&all->by_key, arena_format(inquiry->arena, "%s/%s", job->namespace, name));
}

static struct situation judge_runner_job(const struct runner_job_object *job)
{
    static const enum job_state states[] = {
        [RUNNER_PHASE_NONE] = STATE_PENDING,     [RUNNER_PHASE_QUEUED] = STATE_PENDING,
        [RUNNER_PHASE_RUNNING] = STATE_ADMITTED, [RUNNER_PHASE_SUCCEEDED] = STATE_FINISHED,
        [RUNNER_PHASE_FAILED] = STATE_FINISHED,  [RUNNER_PHASE_CANCELED] = STATE_CANCELLED};
    const struct runner_job_status *status = &job->status;
    int64_t since = status->finished_at != 0 ? status->finished_at : status->started_at;
    struct situation situation = {.state = states[status->phase],
                                  .brief = status->reason,
                                  .reason = status->message,
                                  .since = since != 0 ? since : job->meta.created_at};
    if (situation.state == STATE_PENDING) {
        situation.blocker = "Runner";
        situation.brief = "waits for a runner pod";
        situation.reason = status->message ? status->message : "It has not been given a pod yet";
    }
    return situation;
}

bool situation_of_outsider(const struct inquiry *inquiry, const struct object *job,
                           struct situation *situation)
{
    const struct workload *workload = workload_of_outsider(inquiry, job);
    if (job->kind == KIND_RUNNER_JOB) {
        *situation = judge_runner_job((const struct runner_job_object *)job);
        return workload == NULL || state_of(workload) != STATE_PENDING;
    }
    *situation = (struct situation){.state = STATE_PENDING,
                                    .blocker = "Held",
                                    .brief = "cannot ask for quota yet",
                                    .reason = pods_why_waiting(inquiry->explainer->pods, job),
                                    .since = job->created_at};
    return situation->reason != NULL && ((const struct queued_pod *)job)->gated;
}

void outsider_put(const struct object *job, const struct situation *situation, struct json *object)
{
    const struct identity identity = {
        job->type->api_version, job->type->name, job->namespace, job->name, job->uid, NULL,
        job->created_at};
    const char *queue = labels_get(labels_of_job(job), LABEL_QUEUE_NAME);
    identity_put(&identity, object);
    if (job->kind == KIND_RUNNER_JOB)
        json_put_text(object, "runnerGroup", ((const struct runner_job_object *)job)->group_name);
    else if (queue != NULL)
        json_put_text(object, "localQueue", queue);
    situation_put_state(&identity, situation, job->created_at, object);
}
