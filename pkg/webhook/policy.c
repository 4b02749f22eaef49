/* The rules for PlacementPolicies, ConcurrencyPolicies and ClusterConcurrencyPolicies. */
#include "sluice/placement.h"
#include "verdict.h"

static void warn_of_queues(struct verdict *verdict, const struct placement_policy_object *policy)
{
    struct vector queues = verdict_list(verdict, KIND_LOCAL_QUEUE);
    struct map names = {0};
    VECTOR_FOR_EACH (struct object, queue, &queues)
        map_put(&names, queue->name, queue);
    for (size_t i = 0; i < policy->queue_count; i++) {
        const char *name = policy->queues[i];
        if (map_get(&names, name) == NULL)
            verdict_warn(verdict, "spec.queues[%zu]: no LocalQueue is named %s%s", i, name,
                         verdict_find(verdict, KIND_CLUSTER_QUEUE, NULL, name) == NULL
                             ? ""
                             : "; a ClusterQueue is, but this list names LocalQueues");
    }
    map_release(&names);
    vector_release(&queues);
}

static void lint_placement(struct verdict *verdict, const struct version *version,
                           struct vector *faults)
{
    if (!placement_is_possible(((const struct placement_policy_object *)version->object)->rules))
        verdict_note(verdict, faults,
                     "spec.affinity.nodeAffinity." AFFINITY_REQUIRED
                     ": no node can match any term");
}

static void warn_of_tekton(struct verdict *verdict)
{
    const char *release = verdict_outdated_tekton(verdict);
    JSON_FOR_EACH (kind, json_at(verdict->new.json, "spec.kinds")) {
        if (release != NULL && text_equal(json_text(kind), "TaskRun"))
            verdict_warn(verdict,
                         "spec.kinds: Tekton %s lacks TaskRunPending, which came in v1.11, so a "
                         "TaskRun that would have to be held is refused",
                         release);
    }
}

void verdict_validate_policy(struct verdict *verdict)
{
    if (verdict->new.object->kind == KIND_PLACEMENT_POLICY) {
        verdict_weigh(verdict, &verdict->old, lint_placement);
        warn_of_queues(verdict, (const struct placement_policy_object *)verdict->new.object);
        return;
    }
    verdict_weigh(verdict, &verdict->old, NULL);
    warn_of_tekton(verdict);
}
