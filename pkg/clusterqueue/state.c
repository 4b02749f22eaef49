/* Whether a ClusterQueue is Active, Suspended or Frozen, and why. */
#include "records.h"

struct verdict {
    const char *reason; /* of the first cause */
    struct buffer causes;
};

PRINTF_LIKE(3, 4)
static void add_cause(struct verdict *verdict, const char *reason, const char *format, ...)
{
    if (verdict->reason == NULL)
        verdict->reason = reason;
    else
        buffer_add(&verdict->causes, ", ");
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&verdict->causes, format, arguments);
    va_end(arguments);
}

static const char *reason_for(const struct problem *problem)
{
    return problem->unsupported ? "Unsupported" : "InvalidSpec";
}

static void judge_flavors(const struct cluster_queue *queue, struct verdict *verdict)
{
    struct buffer missing = {0};
    for (size_t g = 0; g < queue->group_count; g++) {
        for (size_t f = 0; f < queue->groups[g].flavor_count; f++) {
            const struct referent *flavor = queue->groups[g].flavors[f];
            if (flavor->object == NULL)
                buffer_format(&missing, "%s%s", missing.length == 0 ? "" : ",", flavor->name);
            else if (flavor->object->problems != NULL)
                add_cause(verdict, reason_for(flavor->object->problems),
                          "cannot use ResourceFlavor %s (%s)", flavor->name,
                          flavor->object->problems->message);
        }
    }
    if (missing.length > 0)
        add_cause(verdict, "FlavorNotFound", "references missing ResourceFlavor(s): %s",
                  buffer_text(&missing));
    buffer_release(&missing);
}

static void judge_checks(const struct cluster_queue *queue, struct verdict *verdict)
{
    for (size_t i = 0; i < queue->object->check_count; i++) {
        const char *name = queue->object->checks[i].name;
        const struct object *check = cache_get(queue->all->core->cache, KIND_ADMISSION_CHECK, name);
        if (check == NULL)
            add_cause(verdict, "AdmissionCheckNotFound", "references missing AdmissionCheck(s): %s",
                      name);
        else if (check->problems != NULL)
            add_cause(verdict, "AdmissionCheckInactive",
                      "references inactive AdmissionCheck(s): %s (%s)", name,
                      check->problems->message);
        else if (!check_is_active((const struct check_object *)check))
            add_cause(verdict, "AdmissionCheckInactive",
                      "references inactive AdmissionCheck(s): %s", name);
    }
}

static void judge_cohorts(const struct cluster_queue *queue, struct verdict *verdict)
{
    const struct cohort_node *node =
        map_get(&queue->all->ledger.cohorts, queue->object->quota.parent);
    if (node != NULL && node->in_cycle)
        add_cause(verdict, "CohortCycle",
                  "is in cohort %s, whose parents form a cycle or a chain longer than %d",
                  node->name, COHORT_DEPTH_MAX);
    for (; node != NULL; node = node->parent) {
        const struct object *cohort = cache_get(queue->all->core->cache, KIND_COHORT, node->name);
        if (cohort != NULL && cohort->problems != NULL)
            add_cause(verdict, "InvalidCohort", "is below the invalid Cohort %s (%s)", node->name,
                      cohort->problems->message);
    }
}

void cluster_queue_judge(struct cluster_queue *queue)
{
    const struct cluster_queue_object *object = queue->object;
    struct verdict verdict = {0};
    queue->state = QUEUE_MISSING;
    if (object != NULL) {
        if (object->meta.deleting)
            add_cause(&verdict, "Terminating", "is terminating");
        for (const struct problem *problem = object->meta.problems; problem != NULL;
             problem = problem->next)
            add_cause(&verdict, reason_for(problem), "has an %s field (%s)",
                      problem->unsupported ? "unsupported" : "invalid", problem->message);
        judge_flavors(queue, &verdict);
        judge_checks(queue, &verdict);
        judge_cohorts(queue, &verdict);
        queue->state = verdict.reason != NULL      ? QUEUE_FROZEN
                       : object->stop != STOP_NONE ? QUEUE_SUSPENDED
                                                   : QUEUE_ACTIVE;
        if (object->stop != STOP_NONE)
            add_cause(&verdict, "Stopped", "is stopped");
    }
    queue->reason = verdict.reason == NULL ? "Ready" : verdict.reason;
    free(queue->cause);
    queue->cause = buffer_take(&verdict.causes);
}

const char *queue_state_name(enum queue_state state)
{
    static const char *const names[] = {[QUEUE_MISSING] = "Missing",
                                        [QUEUE_ACTIVE] = "Active",
                                        [QUEUE_SUSPENDED] = "Suspended",
                                        [QUEUE_FROZEN] = "Frozen"};
    return names[state];
}
