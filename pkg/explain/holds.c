/* Sorts what keeps a Workload out of line, and names the step that would lift it. */
#include "situation.h"
#include "sluice/concurrency.h"
#include "sluice/workload/hold.h"

/* By how the hold's message begins. */
static const struct hold_kind {
    const char *opening, *blocker, *brief;
} hold_kinds[] = {
    {"The workload is deactivated", "Deactivated", "deactivated"},
    {"Admission is gated", "Gated", "gated"},
    {"The workload is in backoff", "Backoff", "in backoff"},
    {"The workload has failed admission checks", "AdmissionCheck", "failed a check"},
    {"The Workload is being deleted", "Held", "being deleted"},
    {"The Workload names no LocalQueue", "LocalQueue", "names no LocalQueue"},
    {"LocalQueue ", "LocalQueue", NULL},
    {"ClusterQueue ", "ClusterQueue", NULL},
    {"workload namespace doesn't match", "Namespace", "namespace not selected"},
    {"WorkloadPriorityClass ", "Invalid", "no such priority class"},
    {"PriorityClass ", "Invalid", "no such priority class"},
    {"RuntimeClass ", "Invalid", "no such RuntimeClass"},
    {"pod set ", "Invalid", "invalid pod template"},
};

void situation_sort_hold(struct situation *situation)
{
    for (size_t i = 0; i < ARRAY_LENGTH(hold_kinds); i++) {
        if (text_has_prefix(situation->reason, hold_kinds[i].opening)) {
            situation->blocker = hold_kinds[i].blocker;
            situation->brief = hold_kinds[i].brief;
        }
    }
}

static void blame_local_queue(struct arena *arena, const struct local_queue *queue,
                              struct situation *situation)
{
    const char *name = strchr(queue->key, '/') + 1;
    if (queue->object == NULL) {
        situation->brief = "no such LocalQueue";
        situation->first_step = arena_format(
            arena, "create LocalQueue %s, or name another in the label %s", name, LABEL_QUEUE_NAME);
    } else if (queue->object->meta.problems != NULL) {
        situation->brief = "LocalQueue is invalid";
    } else {
        situation->brief = "LocalQueue is stopped";
        situation->first_step = arena_format(arena, "kubectl sluice resume localqueue/%s -n %s",
                                             name, queue->object->meta.namespace);
    }
}

static void blame_cluster_queue(struct arena *arena, const struct cluster_queue *queue,
                                struct situation *situation)
{
    const char *name = queue->node->name;
    if (queue->state == QUEUE_MISSING) {
        situation->brief = "no such ClusterQueue";
        situation->first_step = arena_format(arena, "create ClusterQueue %s", name);
    } else if (queue->state == QUEUE_FROZEN) {
        situation->brief = "ClusterQueue is Frozen";
    } else {
        situation->brief = "ClusterQueue is stopped";
        situation->first_step = arena_format(arena, "kubectl sluice resume clusterqueue/%s", name);
    }
}

static bool is_faulty(const struct workload *workload)
{
    const struct object *job = workload->owner == NULL ? NULL : workload->owner->object;
    return (job != NULL && job->problems != NULL) ||
           (workload->entrant != NULL && workload->entrant->problem != NULL) ||
           (workload->stored != NULL && workload->stored->meta.problems != NULL);
}

void situation_from_hold(struct inquiry *inquiry, struct workload *workload,
                         struct situation *situation)
{
    struct arena *arena = inquiry->arena;
    situation->reason = workload_hold(workload, arena);
    if (text_has_prefix(situation->reason, "Waiting for a slot") ||
        text_equal(situation->reason, "It has no slots")) {
        situation_from_groups(inquiry, workload, situation);
        return;
    }
    if (situation->reason == NULL || text_equal(situation->reason, "It needs no quota")) {
        situation->brief = "being admitted";
        situation->reason = "Nothing holds it, and it starts at the manager's next turn";
        return;
    }
    situation->blocker = is_faulty(workload) ? "Invalid" : "Held";
    situation->brief = is_faulty(workload) ? "invalid" : "held";
    situation_sort_hold(situation);
    if (situation->brief == NULL && text_equal(situation->blocker, "LocalQueue"))
        blame_local_queue(arena, workload->local_queue, situation);
    else if (situation->brief == NULL)
        blame_cluster_queue(arena, queue_of(workload), situation);
    if (text_equal(situation->blocker, "Deactivated")) {
        struct identity identity = identity_of(arena, workload);
        situation->first_step =
            arena_format(arena, "kubectl sluice resume %s -n %s",
                         identity_label(arena, &identity, identity.namespace), identity.namespace);
    }
}
