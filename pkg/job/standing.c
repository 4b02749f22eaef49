/* Whether a job needs quota, slots, both or neither. */
#include "record.h"

const struct job *job_parent(const struct job *job)
{
    return job_find(job->namespace->all, job->namespace->name, job->object->traits.parent.uid);
}

const struct job_parent *job_unseen_ancestor(const struct job *job)
{
    const struct core *core = job_core(job);
    const struct job_object *object = job->object;
    for (size_t depth = 0; object != NULL && depth < JOB_ANCESTORS_MAX; depth++) {
        const struct job_parent *parent = &object->traits.parent;
        enum kind_id kind = kind_of_job(core->settings, parent->api_version, parent->kind);
        if (kind == KIND_COUNT || kind_followed(core->settings, kind)->adapter == NULL)
            break;
        object = (const struct job_object *)cache_find(core->cache, kind, job->namespace->name,
                                                       parent->name);
        if (object == NULL || !text_equal(object->meta.uid, parent->uid))
            return parent;
    }
    return NULL;
}

/* The child of a job that has quota of its own is not charged again. */
static bool is_within_reach(const struct job *job, enum ancestry ancestry)
{
    const struct core *core = job_core(job);
    const struct namespace_object *namespace = (const struct namespace_object *)cache_get(
        core->cache, KIND_NAMESPACE, job->namespace->name);
    const struct job *parent = job_parent(job);
    if (ancestry == ANCESTRY_QUEUED || (parent != NULL && parent->foreign_admissions > 0))
        return false;
    return namespace == NULL
               ? job->workloads.count > 0
               : selector_matches(&core->settings->managed_namespaces, &namespace->labels);
}

/* What was held for a policy that has gone must still be started. */
static void keep_earlier_standing(const struct job *job, struct standing *standing)
{
    standing->gated |= job->object->traits.held && job->object->suspended;
    LIST_FOR_EACH (const struct workload, workload, &job->workloads, owner_link) {
        const struct workload_object *stored = workload->stored;
        standing->gated |= stored != NULL && stored->gated;
        standing->grouped |=
            stored != NULL && conditions_find(&stored->status.conditions, CONDITION_SLOTS) != NULL;
    }
    standing->grouped |= standing->gated;
}

/* One that its user paused, or cancelled before it began, takes no slot until they let it go. */
static bool is_withheld_run(const struct job *job)
{
    const struct job_object *object = job->object;
    bool never_began = object->ending && !object->has_start_time && job->workloads.count == 0;
    return job_adapter(job)->is_run && !object->traits.held && (object->suspended || never_began);
}

struct standing job_standing(const struct job *job)
{
    const struct job_object *object = job->object;
    const struct lookup *lookup = cache_lookup(job_core(job)->cache);
    struct standing standing = {0};
    if (object == NULL)
        return standing;
    standing.ancestry = job_ancestry(lookup, job->namespace->name, &object->traits.parent);
    if (object->exempt || !is_within_reach(job, standing.ancestry))
        return standing;
    standing.queued = job_asks_for_quota(lookup->settings, object);
    /* A parent's controller works its children's switch. */
    if (standing.ancestry != ANCESTRY_NONE || is_withheld_run(job))
        return standing;
    enum concurrency_scope scope = concurrency_scope_of(lookup, &object->meta, &object->traits);
    standing.unselected = scope == CONCURRENCY_NONE;
    standing.gated = scope == CONCURRENCY_GATED && (object->suspended || !job->ran_free);
    standing.grouped = scope != CONCURRENCY_NONE;
    keep_earlier_standing(job, &standing);
    /* Its user started it, so its user may pause it. */
    if (!standing.gated && !standing.queued && object->suspended && object->has_start_time &&
        !object->placed)
        standing.grouped = false;
    return standing;
}

/* Jobs that were there before the queue are left alone. */
bool job_belongs_in_default_queue(const struct job *job, const struct standing *standing)
{
    const struct job_object *object = job->object;
    if (job_has_ended(job) || object->labelled || object->prebuilt != NULL || job_has_quota(job) ||
        job_adapter(job)->is_run || object->exempt || standing->ancestry != ANCESTRY_NONE)
        return false;
    const struct object *queue = cache_find(job_core(job)->cache, KIND_LOCAL_QUEUE,
                                            job->namespace->name, DEFAULT_LOCAL_QUEUE);
    if (queue == NULL || !is_within_reach(job, standing->ancestry))
        return false;
    return object->meta.created_at != queue->created_at
               ? object->meta.created_at > queue->created_at
               : object->meta.generation == 1 && object->meta.first_version > queue->first_version;
}
