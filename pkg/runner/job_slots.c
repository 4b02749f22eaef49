/* What a RunnerJob in a concurrency group tells its Workload, and what that allows the job. */
#include "record.h"

static bool is_unfinished(const struct runner_job_object *object)
{
    return object != NULL && !runner_phase_is_final(object->status.phase);
}

void runner_job_find_workload(struct runner_job *job)
{
    struct runners *all = job->all;
    struct core *core = all->core;
    const struct runner_job_object *object = job->object;
    job->grouped =
        is_unfinished(object) && concurrency_scope_of(cache_lookup(core->cache), &object->meta,
                                                      &object->traits) != CONCURRENCY_NONE;
    if (!job->grouped && tie_stored(&job->tie) == NULL)
        tie_cut(all, &job->tie);
    const char *name =
        workload_name_for(&core->scratch, kind_get(KIND_RUNNER_JOB), job->name, job->uid);
    const char *key = arena_format(&core->scratch, "%s/%s", job->namespace, name);
    if (!tie_make(all, &job->tie, key, job->grouped) && job->grouped)
        agenda_wake_at(&core->agenda, &job->task, core->agenda.now + LOOK_INTERVAL);
}

struct cause runner_job_wait_for_slots(const struct runner_job *job)
{
    const struct workload_object *stored = tie_stored(&job->tie);
    if (stored == NULL ? !job->grouped : workload_may_run(stored))
        return (struct cause){0};
    const struct condition *slots =
        stored == NULL ? NULL : conditions_find(&stored->status.conditions, CONDITION_SLOTS);
    const char *message = "Waiting for its concurrency groups";
    if (job->tie.workload == NULL)
        message = "The name of its Workload is taken by another";
    else if (slots != NULL && !text_equal(slots->status, "True"))
        message = slots->message;
    return (struct cause){"WaitingForSlot", message};
}

struct cause runner_job_cancellation(const struct runner_job *job)
{
    const struct workload_object *stored = tie_stored(&job->tie);
    const struct condition *why = stored == NULL ? NULL : workload_cancellation(stored);
    return why == NULL ? (struct cause){0} : (struct cause){why->reason, why->message};
}

static struct json *list_templates(const struct workload_owner *owner, struct arena *arena)
{
    (void)owner;
    struct json *templates = json_new(arena, JSON_ARRAY);
    json_put(templates, NULL, job_placeholder_pod_set(arena).template);
    return templates;
}

/* Of a job that was deleted while nobody led, only its executor can say whether it still runs. */
static bool may_run_unowned(struct runner_job *job)
{
    struct core *core = job->all->core;
    MAP_FOR_EACH (const struct seat, seat, &job->all->seats) {
        const struct tenant *tenant = &seat->tenant;
        if (text_equal(seat->namespace, job->namespace) && !seat->pod->ended &&
            (text_equal(tenant->unowned_job, job->uid) ||
             (seat->pod->has_address && tenant->contact != CONTACT_MADE))) {
            agenda_wake_at(&core->agenda, &job->task, core->agenda.now + LOOK_INTERVAL);
            return true;
        }
    }
    return false;
}

static void tell_progress(struct runner_job *job)
{
    const struct runner_job_object *object = job->object;
    const struct workload_object *stored = tie_stored(&job->tie);
    struct workload_owner *owner = &job->tie.owner;
    if (object == NULL) {
        bool may_run = job->seat != NULL || (!job->handed && stored != NULL &&
                                             workload_is_holding(stored) && may_run_unowned(job));
        owner->has_pods = owner->running = may_run;
        owner->stopped = job->gone && !may_run;
        owner->ending = job->gone;
        owner->finish_reason = job->gone ? "OwnerNotFound" : NULL;
        owner->finish_message = "The RunnerJob was deleted";
        owner->hold = "The RunnerJob has ended, or has not been seen yet";
        return;
    }
    const struct runner_job_status *status = &object->status;
    bool final = runner_phase_is_final(status->phase);
    bool started = status->pod_uid != NULL || job->seat != NULL;
    owner->has_pods = owner->running = final ? job->seat != NULL && status->exit_code < 0 : started;
    owner->stopped = !owner->running;
    /* A run cannot be paused, so it runs on under the Workload that replaces a deleted one. */
    owner->adopted = !final && status->pod_uid != NULL &&
                     (stored == NULL || stored->meta.deleting || !workload_has_slots(stored));
    owner->ending = final || object->task.cancel || object->meta.deleting || job->cancelled;
    owner->ran_to_end = final;
    if (final) {
        owner->finish_reason = status->phase == RUNNER_PHASE_SUCCEEDED ? "Succeeded" : "Failed";
        owner->finish_message =
            status->message != NULL ? status->message : "The RunnerJob has ended";
    }
}

bool runner_job_follow_slots(struct runner_job *job)
{
    const struct runner_job_object *object = job->object;
    struct workload *workload = job->tie.workload;
    struct workload_owner *owner = &job->tie.owner;
    bool needs_document = false;
    if (workload != NULL) {
        *owner = (struct workload_owner){.task = &job->task,
                                         .object = object == NULL ? NULL : &object->meta,
                                         .needed_pods = -1,
                                         .without_quota = true,
                                         .single_use = true};
        tell_progress(job);
        workload_wake(workload);
    }
    if (workload != NULL && is_unfinished(object)) {
        job->wanted = (struct workload_spec){.pod_sets = &job->all->no_pods,
                                             .pod_set_count = 1,
                                             .priority_class = object->priority_class,
                                             .priority_source = object->priority_class == NULL
                                                                    ? PRIORITY_UNNAMED
                                                                    : PRIORITY_FROM_WORKLOAD_CLASS};
        owner->wanted = &job->wanted;
        owner->labels = &object->copied_labels;
        owner->traits = &object->traits;
        owner->template_is_own = true;
        needs_document = workload_needs_document(workload);
    }
    if (needs_document && object->meta.document != NULL) {
        owner->document = object->meta.document;
        owner->templates = list_templates;
    } else if (object != NULL && !needs_document) {
        cache_drop_document(job->all->core->cache, &object->meta);
    }
    return needs_document && object->meta.document == NULL;
}
