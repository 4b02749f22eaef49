/* The rules for Jobs: which are queued, and what their users may change. */
#include "verdict.h"

#define LABEL_PATH(key) "metadata.labels[" key "]"
#define ANNOTATION_PATH(key) "metadata.annotations[" key "]"
#define WHILE_RUNNING ": cannot be changed while the Job runs; suspend it in the same change"
/* Kubernetes' limit for the name of a Job's controller, which a gate's name follows. */
#define GATE_MAX_LENGTH 63
#define GATES_MAX 256

static const struct job_object *job_of(const struct version *version)
{
    return (const struct job_object *)version->object;
}

static bool namespace_is_managed(const struct verdict *verdict)
{
    const struct settings *settings = verdict->view->settings;
    const struct namespace_object *namespace = (const struct namespace_object *)verdict_find(
        verdict, KIND_NAMESPACE, NULL, verdict->new.object->namespace);
    /* One that is too new for the cache has at least passed the webhook's own selector. */
    return settings->batch_jobs &&
           (namespace == NULL ||
            selector_matches(&settings->managed_namespaces, &namespace->labels));
}

struct parent_search {
    const struct job_object *child;
    bool found;
};

static void look_for_parent(void *context, const struct object *object)
{
    struct parent_search *search = context;
    const struct workload_object *workload = (const struct workload_object *)object;
    if (workload->foreign_owner != NULL &&
        text_equal(workload->owner_uid, search->child->traits.parent.uid) &&
        text_equal(object->namespace, search->child->meta.namespace) &&
        workload_is_reserving(workload))
        search->found = true;
}

/* The core leaves alone the child of a job of another kind, such as a JobSet, that holds quota. */
static bool parent_has_quota(const struct verdict *verdict)
{
    struct parent_search search = {.child = job_of(&verdict->new)};
    bool foreign = false; /* Spares CronJobs the walk. */
    JSON_FOR_EACH (owner, json_at(verdict->new.json, "metadata.ownerReferences"))
        foreign = foreign || !text_equal(json_text(json_get(owner, "apiVersion")), "batch/v1");
    if (foreign && search.child->traits.parent.uid != NULL)
        verdict->view->each(verdict->view->cache, KIND_WORKLOAD, look_for_parent, &search);
    return search.found;
}

static bool is_within_reach(const struct verdict *verdict)
{
    return namespace_is_managed(verdict) && !parent_has_quota(verdict);
}

static bool asks_for_quota(const struct job_object *job)
{
    return job->labelled || job->prebuilt != NULL;
}

static bool is_queued(const struct verdict *verdict, const struct job_object *job)
{
    return job != NULL &&
           (asks_for_quota(job) || verdict->view->settings->manage_jobs_without_queue_name);
}

static bool has_queue(const struct verdict *verdict, const char *name)
{
    return verdict_find(verdict, KIND_LOCAL_QUEUE, verdict->new.object->namespace, name) != NULL;
}

static void label_default(struct verdict *verdict)
{
    if (json_is(json_at(verdict->new.json, "metadata.labels"), JSON_OBJECT))
        json_put_text(verdict_add(verdict, "/metadata/labels/" KUEUE_GROUP "~1queue-name"), "value",
                      DEFAULT_LOCAL_QUEUE);
    else
        json_put_text(json_open_object(verdict_add(verdict, "/metadata/labels"), "value"),
                      LABEL_QUEUE_NAME, DEFAULT_LOCAL_QUEUE);
}

void verdict_mutate_job(struct verdict *verdict)
{
    const struct job_object *job = job_of(&verdict->new);
    if (!is_within_reach(verdict))
        return;
    bool caught = !asks_for_quota(job) && has_queue(verdict, DEFAULT_LOCAL_QUEUE);
    if (caught)
        label_default(verdict);
    if ((caught || is_queued(verdict, job)) && !job->suspended)
        json_put_bool(verdict_add(verdict, "/spec/suspend"), "value", true);
}

/* The names between the commas, without the spaces around them. Stops one past GATES_MAX. */
static struct vector split_gates(struct arena *arena, const char *list)
{
    struct vector gates = {0};
    for (char *rest = arena_text(arena, list); rest != NULL && gates.count <= GATES_MAX;) {
        char *gate = strsep(&rest, ",");
        gate += strspn(gate, " ");
        for (size_t length = strlen(gate); length > 0 && gate[length - 1] == ' '; length--)
            gate[length - 1] = '\0';
        vector_push(&gates, gate);
    }
    return gates;
}

static size_t count_of(const struct vector *gates, const char *gate)
{
    size_t count = 0;
    VECTOR_FOR_EACH (char, other, gates)
        count += text_equal(other, gate);
    return count;
}

static bool gate_is_valid(struct arena *arena, const char *gate)
{
    static const char path_characters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                          "0123456789/-._~%!$&'()*+;=:";
    const char *slash = strchr(gate, '/');
    return slash != NULL && slash[1] != '\0' && strlen(gate) <= GATE_MAX_LENGTH &&
           slash[strspn(slash, path_characters)] == '\0' &&
           name_is_valid(arena_bytes(arena, gate, (size_t)(slash - gate)));
}

static const char *prebuilt_path(const struct version *version)
{
    const struct json *annotations = json_at(version->json, "metadata.annotations");
    return text_is_empty(json_text(json_get(annotations, LABEL_PREBUILT_WORKLOAD)))
               ? LABEL_PATH(LABEL_PREBUILT_WORKLOAD)
               : ANNOTATION_PATH(LABEL_PREBUILT_WORKLOAD);
}

static void lint_job(struct verdict *verdict, const struct version *version, struct vector *faults)
{
    const struct job_object *job = job_of(version);
    if (job->prebuilt != NULL && !name_is_valid(job->prebuilt))
        verdict_note(verdict, faults, "%s: \"%s\" cannot be the name of a Workload",
                     prebuilt_path(version), job->prebuilt);
    struct vector gates = split_gates(verdict->arena, job->wanted.gated_by), seen = {0};
    if (gates.count > GATES_MAX)
        verdict_note(verdict, faults, ANNOTATION_PATH(ANNOTATION_GATED_BY) ": has over %d gates",
                     GATES_MAX);
    VECTOR_FOR_EACH (char, gate, &gates) {
        if (!gate_is_valid(verdict->arena, gate))
            verdict_note(
                verdict, faults,
                ANNOTATION_PATH(ANNOTATION_GATED_BY) ": \"%s\" is not a name like "
                                                     "example.com/gate, of at most %d characters",
                gate, GATE_MAX_LENGTH);
        else if (count_of(&seen, gate) == 1)
            verdict_note(verdict, faults,
                         ANNOTATION_PATH(ANNOTATION_GATED_BY) ": %s is listed twice", gate);
        vector_push(&seen, gate);
    }
    vector_release(&gates);
    vector_release(&seen);
}

static void guard_gates(struct verdict *verdict)
{
    struct vector before = split_gates(verdict->arena, job_of(&verdict->old)->wanted.gated_by);
    struct vector after = split_gates(verdict->arena, job_of(&verdict->new)->wanted.gated_by);
    VECTOR_FOR_EACH (char, gate, &after) {
        if (count_of(&before, gate) == 0)
            verdict_refuse(
                verdict, ANNOTATION_PATH(ANNOTATION_GATED_BY) ": %s cannot be added after creation",
                gate);
    }
    vector_release(&before);
    vector_release(&after);
}

static const char *why_waiting(const struct workload_object *workload)
{
    const struct conditions *conditions = &workload->status.conditions;
    const struct condition *quota = conditions_find(conditions, CONDITION_QUOTA_RESERVED);
    const struct condition *evicted = conditions_true(conditions, CONDITION_EVICTED);
    if (workload->meta.deleting)
        return "it is being deleted";
    if (workload_is_finished(workload))
        return "it has finished";
    if (workload->spec.inactive)
        return "it is deactivated";
    if (workload_is_reserving(workload))
        return evicted != NULL ? evicted->message : "it waits for its admission checks";
    return quota != NULL && !text_is_empty(quota->message) ? quota->message : "it waits for quota";
}

static void guard_start(struct verdict *verdict)
{
    const struct job_object *job = job_of(&verdict->new);
    const char *name = job->prebuilt != NULL ? job->prebuilt
                                             : workload_name_for(verdict->arena, job->meta.type,
                                                                 job->meta.name, job->meta.uid);
    const struct workload_object *workload = (const struct workload_object *)verdict_find(
        verdict, KIND_WORKLOAD, job->meta.namespace, name);
    const char *cause = "it does not exist yet";
    if (workload != NULL && !text_equal(workload->owner_uid, job->meta.uid))
        cause = "it does not belong to this Job";
    else if (workload != NULL)
        cause = workload_may_run(workload) ? NULL : why_waiting(workload);
    if (cause != NULL)
        verdict_refuse(verdict,
                       "spec.suspend: Sluice starts this Job once its Workload %s is admitted: %s",
                       name, cause);
}

static bool label_changed(const struct verdict *verdict, const char *key)
{
    const char *before = json_text(json_get(json_at(verdict->old.json, "metadata.labels"), key));
    const char *after = json_text(json_get(json_at(verdict->new.json, "metadata.labels"), key));
    return !text_equal(before, after) && !(text_is_empty(before) && text_is_empty(after));
}

static bool names_workload_class(const struct job_object *job)
{
    return job->wanted.priority_source == PRIORITY_FROM_WORKLOAD_CLASS;
}

/* What its admission rests on. */
static void guard_running(struct verdict *verdict)
{
    const struct job_object *old = job_of(&verdict->old), *new = job_of(&verdict->new);
    if (label_changed(verdict, LABEL_QUEUE_NAME))
        verdict_refuse(verdict, LABEL_PATH(LABEL_QUEUE_NAME) WHILE_RUNNING);
    if (label_changed(verdict, LABEL_MAX_EXECUTION_TIME))
        verdict_refuse(verdict, LABEL_PATH(LABEL_MAX_EXECUTION_TIME) WHILE_RUNNING);
    if (!text_equal(old->prebuilt, new->prebuilt))
        verdict_refuse(verdict, "%s" WHILE_RUNNING,
                       prebuilt_path(new->prebuilt != NULL ? &verdict->new : &verdict->old));
    if (names_workload_class(old) != names_workload_class(new))
        verdict_refuse(
            verdict,
            LABEL_PATH(LABEL_PRIORITY_CLASS) ": cannot be added or removed "
                                             "while the Job runs; suspend it in the same change");
    if (old->completions_follow_parallelism != new->completions_follow_parallelism)
        verdict_refuse(verdict, ANNOTATION_PATH(ANNOTATION_COMPLETIONS_FOLLOW) WHILE_RUNNING);
    if (old->wanted.pod_sets[0].min_count > 0 && old->parallelism != new->parallelism)
        verdict_refuse(verdict, "spec.parallelism: cannot be changed while the Job runs with "
                                "partial admission; suspend it in the same change");
}

static void guard_update(struct verdict *verdict)
{
    const struct job_object *old = job_of(&verdict->old), *new = job_of(&verdict->new);
    if (old->outcome != JOB_UNFINISHED)
        return;
    guard_gates(verdict);
    if (!new->suspended)
        guard_running(verdict);
    else if (old->labelled && !new->labelled && has_queue(verdict, DEFAULT_LOCAL_QUEUE))
        verdict_refuse(verdict, LABEL_PATH(LABEL_QUEUE_NAME) ": cannot be removed in a namespace "
                                                             "that has a default LocalQueue");
    if (old->suspended && !new->suspended)
        guard_start(verdict);
}

void verdict_validate_job(struct verdict *verdict)
{
    const struct job_object *old = job_of(&verdict->old), *new = job_of(&verdict->new);
    if (!is_within_reach(verdict) || !(is_queued(verdict, old) || is_queued(verdict, new)))
        return;
    if (is_queued(verdict, new))
        verdict_weigh(verdict, is_queued(verdict, old) ? &verdict->old : &(struct version){0},
                      lint_job);
    if (old != NULL)
        guard_update(verdict);
    else if (!new->suspended) /* Another webhook queued it after ours had run. */
        verdict_refuse(verdict, "spec.suspend: must be true when a queued Job is created");
    const char *queue = new->wanted.queue_name;
    if (queue != NULL && !has_queue(verdict, queue) &&
        (old == NULL || label_changed(verdict, LABEL_QUEUE_NAME)))
        verdict_warn(verdict, LABEL_PATH(LABEL_QUEUE_NAME) ": LocalQueue %s doesn't exist", queue);
}
