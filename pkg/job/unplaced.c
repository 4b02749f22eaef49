/* Warns a job that was created round the webhook, and so lacks the placement that it is due. */
#include "record.h"

#include "sluice/placement.h"

#define REASON_NOT_PLACED "NotPlaced"
#define CAUSE "Sluice's webhook did not apply it when the %s was created; create it anew"

/* NULL unless the webhook would have placed the job. */
static const struct labels *namespace_labels_if_due(const struct job *job)
{
    const struct core *core = job_core(job);
    const struct namespace_object *namespace = (const struct namespace_object *)cache_get(
        core->cache, KIND_NAMESPACE, job->namespace->name);
    if (!cache_is_synced(core->cache) || namespace == NULL || job_has_ended(job) ||
        job_adapter(job)->is_run || job->object->exempt ||
        !selector_matches(&core->settings->managed_namespaces, &namespace->labels) ||
        job_ancestry(cache_lookup(core->cache), job->namespace->name,
                     &job->object->traits.parent) != ANCESTRY_NONE)
        return NULL;
    return &namespace->labels;
}

static void warn_of_policy(const struct job *job, const struct labels *namespace_labels,
                           const struct placement_policy_object *policy)
{
    const struct job_object *object = job->object;
    struct core *core = job_core(job);
    if (object->meta.created_at >= policy->meta.created_at &&
        object->meta.first_version > policy->meta.resource_version &&
        placement_selects(policy, namespace_labels, &object->traits.labels) &&
        !placement_is_recorded(object->traits.placement, policy->meta.name))
        writer_event(core->writer, &object->meta, true, REASON_NOT_PLACED,
                     arena_format(&core->scratch, "PlacementPolicy %s selects it, but " CAUSE,
                                  policy->meta.name, object->meta.type->name));
}

void job_warn_if_unplaced(const struct job *job)
{
    struct core *core = job_core(job);
    const struct labels *namespace_labels = namespace_labels_if_due(job);
    if (namespace_labels == NULL)
        return;
    const struct job_object *object = job->object;
    if (object->traits.has_affinity && object->traits.arrival == 0)
        writer_event(core->writer, &object->meta, true, REASON_NOT_PLACED,
                     arena_format(&core->scratch, "It has " ANNOTATION_AFFINITY ", but " CAUSE,
                                  object->meta.type->name));
    MAP_FOR_EACH (const struct placement_policy_object, policy,
                  cache_objects(core->cache, KIND_PLACEMENT_POLICY))
        warn_of_policy(job, namespace_labels, policy);
}

void jobs_warn_if_unplaced(struct jobs *all, const struct object *policy)
{
    MAP_FOR_EACH (const struct job, job, &all->by_key) {
        const struct labels *namespace_labels = namespace_labels_if_due(job);
        if (namespace_labels != NULL)
            warn_of_policy(job, namespace_labels, (const struct placement_policy_object *)policy);
    }
}
