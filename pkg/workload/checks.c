/* The states of a Workload's admission checks. */
#include "life.h"

static bool covers_queue(const struct check_rule *rule, const struct cluster_queue *queue)
{
    for (size_t g = 0; g < queue->group_count; g++) {
        for (size_t f = 0; f < queue->groups[g].flavor_count; f++) {
            if (!check_rule_covers(rule, queue->groups[g].flavors[f]->name))
                return false;
        }
    }
    return true;
}

static bool touches_admission(const struct check_rule *rule, const struct admission *admission)
{
    for (size_t i = 0; admission != NULL && i < admission->pod_set_count; i++) {
        for (size_t r = 0; r < admission->pod_sets[i].resource_count; r++) {
            if (check_rule_covers(rule, admission->pod_sets[i].resources[r].flavor))
                return true;
        }
    }
    return false;
}

static const struct check_state *find_named(const struct check_state *checks, size_t count,
                                            const char *name)
{
    for (size_t i = 0; i < count; i++) {
        if (strcmp(checks[i].name, name) == 0)
            return &checks[i];
    }
    return NULL;
}

void checks_follow_queue(struct view *view, const struct cluster_queue *queue,
                         const struct admission *admission)
{
    struct workload_status *status = &view->status;
    if (queue == NULL || queue->object == NULL ||
        queue->object->check_count + status->check_count == 0)
        return;
    struct check_state *checks =
        ARENA_NEW(&view->core->scratch, struct check_state, queue->object->check_count);
    uint32_t count = 0;
    bool added = false;
    for (size_t i = 0; i < queue->object->check_count; i++) {
        const struct check_rule *rule = &queue->object->checks[i];
        if (find_named(checks, count, rule->name) != NULL ||
            (!covers_queue(rule, queue) && !touches_admission(rule, admission)))
            continue;
        const struct check_state *old = find_named(status->checks, status->check_count, rule->name);
        const struct check_state fresh = {.name = rule->name,
                                          .message = "",
                                          .changed_at = view->core->agenda.now,
                                          .requeue_after_seconds = -1,
                                          .retry_count = -1};
        checks[count++] = old != NULL ? *old : fresh;
        added |= old == NULL;
    }
    if (added || count != status->check_count) {
        status->checks = checks;
        status->check_count = count;
    }
}

const struct check_state *checks_find(const struct workload_status *status,
                                      enum check_verdict verdict)
{
    for (size_t i = 0; i < status->check_count; i++) {
        if (status->checks[i].verdict == verdict)
            return &status->checks[i];
    }
    return NULL;
}

bool checks_all_ready(const struct workload_status *status)
{
    return checks_find(status, CHECK_PENDING) == NULL && checks_find(status, CHECK_RETRY) == NULL &&
           checks_find(status, CHECK_REJECTED) == NULL;
}

void checks_reset(struct view *view)
{
    struct workload_status *status = &view->status;
    if (checks_find(status, CHECK_READY) == NULL && checks_find(status, CHECK_RETRY) == NULL &&
        checks_find(status, CHECK_REJECTED) == NULL)
        return;
    struct check_state *checks =
        ARENA_NEW(&view->core->scratch, struct check_state, status->check_count);
    for (size_t i = 0; i < status->check_count; i++) {
        const struct check_state *old = &status->checks[i];
        checks[i] = *old;
        if (old->verdict == CHECK_PENDING)
            continue;
        bool retry = old->verdict == CHECK_RETRY;
        /* The check's controller dates its answer, by a clock that may be ahead of ours. */
        int64_t answered_at = MIN_OF(old->changed_at, view->core->agenda.now);
        if (retry && old->requeue_after_seconds > 0)
            status->requeue_at = MAX_OF(status->requeue_at,
                                        time_add(answered_at, old->requeue_after_seconds * SECOND));
        checks[i] = (struct check_state){
            .name = old->name,
            .message = "Reset to Pending after eviction",
            .changed_at = view->core->agenda.now,
            .requeue_after_seconds = old->requeue_after_seconds,
            .retry_count = retry ? MAX_OF(old->retry_count, 0) + 1 : -1,
        };
    }
    status->checks = checks;
}
