/* The rules for jobs of every kind with a switch: which are held, and what users may change. */
#include "sluice/descriptor.h"
#include "verdict.h"

#define WHILE_RUNNING " while the %s runs; suspend it in the same change"

static const struct job_object *job_of(const struct version *version)
{
    return (const struct job_object *)version->object;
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

/* The core leaves alone the child of a job that Sluice does not run, once that holds quota. */
static bool foreign_parent_has_quota(const struct verdict *verdict)
{
    const struct lookup *lookup = verdict->view->lookup;
    struct parent_search search = {.child = job_of(&verdict->new)};
    const struct job_parent *parent = &search.child->traits.parent;
    /* Spares CronJobs the walk. */
    if (parent->uid != NULL && !text_equal(parent->api_version, "batch/v1"))
        lookup->each(lookup->cache, KIND_WORKLOAD, look_for_parent, &search);
    return search.found;
}

static enum ancestry ancestry_of(const struct verdict *verdict)
{
    enum ancestry ancestry = job_ancestry(verdict->view->lookup, verdict->namespace,
                                          &job_of(&verdict->new)->traits.parent);
    bool known = ancestry == ANCESTRY_QUEUED || ancestry == ANCESTRY_FREE;
    return !known && foreign_parent_has_quota(verdict) ? ANCESTRY_QUEUED : ancestry;
}

static bool is_queued(const struct verdict *verdict, const struct job_object *job)
{
    return job != NULL && !job->exempt && job_asks_for_quota(verdict->settings, job);
}

/* A parent's controller works the switch of its children, so those are in no group. */
static bool is_gated(const struct verdict *verdict, const struct version *version,
                     enum ancestry ancestry)
{
    return ancestry == ANCESTRY_NONE && !job_of(version)->exempt &&
           verdict_scope(verdict, version) == CONCURRENCY_GATED;
}

/* A child that takes quota for itself must also answer to its queue's policies. */
static bool is_placed_with_parent(enum ancestry ancestry, bool queued)
{
    return ancestry == ANCESTRY_QUEUED || (ancestry == ANCESTRY_FREE && !queued);
}

static void mutate_new(struct verdict *verdict)
{
    const struct job_object *job = job_of(&verdict->new);
    const struct kind *kind = job->meta.type;
    enum ancestry ancestry = ancestry_of(verdict);
    verdict_stamp(verdict);
    bool own = ancestry != ANCESTRY_QUEUED && !job->exempt;
    bool caught = own && !job->labelled && job->prebuilt == NULL &&
                  verdict_has_queue(verdict, DEFAULT_LOCAL_QUEUE);
    if (caught)
        verdict_mark(verdict, "labels", LABEL_QUEUE_NAME, DEFAULT_LOCAL_QUEUE);
    bool queued = caught || (own && is_queued(verdict, job));
    verdict_place_job(verdict, is_placed_with_parent(ancestry, queued));
    bool held = !queued && is_gated(verdict, &verdict->new, ancestry);
    verdict_mark(verdict, "annotations", ANNOTATION_HELD, held ? "true" : NULL);
    if (queued || held) /* Also if it is suspended, as its kind may have a second switch. */
        kind->adapter->set_suspended(kind, verdict->edited, true);
    /* Kueue's webhook does too, so manifests that their CRD would refuse are in use. */
    if (queued)
        descriptor_quote_quantities(verdict->edited);
}

static const char *workload_name(const struct verdict *verdict)
{
    const struct job_object *job = job_of(&verdict->new);
    return job->prebuilt != NULL
               ? job->prebuilt
               : workload_name_for(verdict->arena, job->meta.type, job->meta.name, job->meta.uid);
}

static const struct workload_object *find_workload(const struct verdict *verdict)
{
    return (const struct workload_object *)verdict_find(verdict, KIND_WORKLOAD, verdict->namespace,
                                                        workload_name(verdict));
}

bool verdict_job_grows(const struct verdict *verdict)
{
    const struct workload_spec *old = &job_of(&verdict->old)->wanted;
    const struct workload_spec *new = &job_of(&verdict->new)->wanted;
    bool grows = old->pod_set_count != new->pod_set_count;
    for (size_t i = 0; !grows && i < new->pod_set_count; i++)
        grows = new->pod_sets[i].count > old->pod_sets[i].count ||
                !pod_shape_same_resources(old->pod_sets[i].shape, new->pod_sets[i].shape);
    return grows;
}

/*
 * Only Sluice knows whether a queued job's earlier pods have gone, and whether its admission still
 * covers it. Until Sluice's own user is known, a start may be Sluice's.
 */
static bool is_sluices_to_start(const struct verdict *verdict)
{
    return verdict->view->manager_user != NULL && is_queued(verdict, job_of(&verdict->new));
}

static bool changes_partial_parallelism(const struct verdict *verdict)
{
    const struct job_object *old = job_of(&verdict->old), *new = job_of(&verdict->new);
    return old->wanted.pod_sets[0].min_count > 0 && old->parallelism != new->parallelism;
}

/* Its controller would make the pods before Sluice could stop it, and they may be slow to end. */
static bool would_outrun_admission(const struct verdict *verdict)
{
    const struct job_object *old = job_of(&verdict->old);
    if (!old->suspended)
        return !changes_partial_parallelism(verdict) && verdict_job_grows(verdict);
    const struct workload_object *workload = find_workload(verdict);
    return workload != NULL && text_equal(workload->owner_uid, old->meta.uid) &&
           workload_may_run(workload);
}

void verdict_mutate_job(struct verdict *verdict)
{
    const struct job_object *old = job_of(&verdict->old), *new = job_of(&verdict->new);
    if (old == NULL) {
        mutate_new(verdict);
    } else if (!new->suspended && old->outcome == JOB_UNFINISHED &&is_sluices_to_start(verdict) &&
               ancestry_of(verdict) != ANCESTRY_QUEUED &&would_outrun_admission(verdict)) {
        new->meta.type->adapter->set_suspended(new->meta.type, verdict->edited, true);
        verdict_warn(verdict, "this %s is suspended until %s", verdict->kind,
                     old->suspended ? "Sluice starts it" : "its new size is admitted");
    }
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
    verdict_lint_gates(verdict, job->wanted.gated_by, faults);
}

static const char *why_waiting(const struct workload_object *workload)
{
    const struct conditions *conditions = &workload->status.conditions;
    const struct condition *quota = conditions_find(conditions, CONDITION_QUOTA_RESERVED);
    const struct condition *slots = conditions_find(conditions, CONDITION_SLOTS);
    const struct condition *evicted = conditions_true(conditions, CONDITION_EVICTED);
    if (workload->meta.deleting)
        return "it is being deleted";
    if (workload_cancellation(workload) != NULL)
        return workload_cancellation(workload)->message;
    if (workload_is_finished(workload))
        return "it has finished";
    if (workload->spec.inactive)
        return "it is deactivated";
    if (slots != NULL && !workload_has_slots(workload))
        return slots->message;
    if (evicted != NULL && (workload_is_reserving(workload) || workload->spec.queue_name == NULL))
        return evicted->message;
    if (workload_is_reserving(workload))
        return "it waits for its admission checks";
    return quota != NULL && !text_is_empty(quota->message) ? quota->message : "it waits its turn";
}

void verdict_guard_start(struct verdict *verdict, const char *field)
{
    const struct job_object *job = job_of(&verdict->new);
    const struct workload_object *workload = find_workload(verdict);
    const char *cause = "it does not exist yet";
    if (workload != NULL && !text_equal(workload->owner_uid, job->meta.uid))
        cause = arena_format(verdict->arena, "it does not belong to this %s", verdict->kind);
    else if (workload != NULL && !workload_may_run(workload))
        cause = why_waiting(workload);
    else if (workload != NULL)
        cause = is_sluices_to_start(verdict) ? "it just was, so the start will follow" : NULL;
    if (cause != NULL)
        verdict_refuse(verdict, "%s: Sluice starts this %s once its Workload %s is admitted: %s",
                       field, verdict->kind, workload_name(verdict), cause);
}

/* The path of the one field that the adapter sets. */
static const char *switch_path(const struct verdict *verdict)
{
    const struct kind *kind = verdict->new.object->type;
    struct json *patch = json_new(verdict->arena, JSON_OBJECT);
    kind->adapter->set_suspended(kind, patch, true);
    const char *path = NULL;
    for (const struct json *member = patch->first; member != NULL && member->key != NULL;
         member = member->first)
        path =
            path == NULL ? member->key : arena_format(verdict->arena, "%s.%s", path, member->key);
    return path == NULL ? "spec" : path;
}

static bool names_workload_class(const struct job_object *job)
{
    return job->wanted.priority_source == PRIORITY_FROM_WORKLOAD_CLASS;
}

static void refuse_change(struct verdict *verdict, const char *path)
{
    verdict_refuse(verdict, "%s: cannot be changed" WHILE_RUNNING, path, verdict->kind);
}

/* What its admission rests on. */
static void guard_running(struct verdict *verdict)
{
    const struct job_object *old = job_of(&verdict->old), *new = job_of(&verdict->new);
    if (verdict_label_changed(verdict, LABEL_QUEUE_NAME))
        refuse_change(verdict, LABEL_PATH(LABEL_QUEUE_NAME));
    if (verdict_label_changed(verdict, LABEL_MAX_EXECUTION_TIME))
        refuse_change(verdict, LABEL_PATH(LABEL_MAX_EXECUTION_TIME));
    if (!text_equal(old->prebuilt, new->prebuilt))
        refuse_change(verdict,
                      prebuilt_path(new->prebuilt != NULL ? &verdict->new : &verdict->old));
    if (names_workload_class(old) != names_workload_class(new))
        verdict_refuse(
            verdict, LABEL_PATH(LABEL_PRIORITY_CLASS) ": cannot be added or removed" WHILE_RUNNING,
            verdict->kind);
    if (old->completions_follow_parallelism != new->completions_follow_parallelism)
        refuse_change(verdict, ANNOTATION_PATH(ANNOTATION_COMPLETIONS_FOLLOW));
    if (changes_partial_parallelism(verdict))
        verdict_refuse(verdict, "spec.parallelism: cannot be changed while the Job runs with "
                                "partial admission; suspend it in the same change");
}

static void guard_update(struct verdict *verdict)
{
    const struct job_object *old = job_of(&verdict->old), *new = job_of(&verdict->new);
    verdict_guard_gates(verdict, old->wanted.gated_by, new->wanted.gated_by);
    bool leaves = !new->labelled && (old->labelled || !is_queued(verdict, new));
    if (!new->suspended)
        guard_running(verdict);
    else if (leaves && verdict_has_queue(verdict, DEFAULT_LOCAL_QUEUE))
        verdict_refuse(verdict,
                       "%s: cannot be removed in a namespace that has a default LocalQueue",
                       old->labelled ? LABEL_PATH(LABEL_QUEUE_NAME) : prebuilt_path(&verdict->old));
}

static void check_queueing(struct verdict *verdict)
{
    const struct job_object *old = job_of(&verdict->old), *new = job_of(&verdict->new);
    if (is_queued(verdict, new))
        verdict_weigh(verdict, is_queued(verdict, old) ? &verdict->old : &(struct version){0},
                      lint_job);
    if (old != NULL && old->outcome == JOB_UNFINISHED)
        guard_update(verdict);
    else if (old == NULL && !new->suspended) /* Another webhook queued it after ours had run. */
        verdict_refuse(verdict, "%s: must be true when a queued %s is created",
                       switch_path(verdict), verdict->kind);
    const char *queue = new->wanted.queue_name;
    if (queue != NULL && !verdict_has_queue(verdict, queue) &&
        (old == NULL || verdict_label_changed(verdict, LABEL_QUEUE_NAME)))
        verdict_warn(verdict, LABEL_PATH(LABEL_QUEUE_NAME) ": LocalQueue %s doesn't exist", queue);
}

static void guard_exemption(struct verdict *verdict)
{
    const struct job_object *old = job_of(&verdict->old), *new = job_of(&verdict->new);
    if (old->exempt != new->exempt)
        verdict_refuse(verdict, "spec: whether a %s has pods of its own cannot be changed",
                       verdict->kind);
    else if (old->exempt)
        verdict_keep_stamp(verdict);
}

void verdict_validate_job(struct verdict *verdict)
{
    const struct job_object *old = job_of(&verdict->old), *new = job_of(&verdict->new);
    enum ancestry ancestry = ancestry_of(verdict);
    if (ancestry == ANCESTRY_QUEUED)
        return;
    bool queued = is_queued(verdict, old) || is_queued(verdict, new);
    if (queued)
        check_queueing(verdict);
    if (old != NULL && old->outcome != JOB_UNFINISHED)
        return;
    if (ancestry == ANCESTRY_NONE && !new->exempt)
        verdict_check_marks(verdict);
    if (old == NULL)
        return;
    if (queued || verdict_has_queue(verdict, DEFAULT_LOCAL_QUEUE))
        guard_exemption(verdict);
    if (!is_placed_with_parent(ancestry, queued))
        verdict_guard_placement(verdict);
    if (old->suspended && !new->suspended &&
        (queued || old->traits.held || is_gated(verdict, &verdict->old, ancestry)))
        verdict_guard_start(verdict, switch_path(verdict));
}
