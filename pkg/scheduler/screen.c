/*
 * Finding out that rounds would only refuse. Such rounds leave the ledger as it is, so their order
 * does not matter, and only the classes whose verdicts no longer hold need to be planned.
 */
#include "round.h"

static bool head_is_refused(struct scheduler *scheduler, struct cluster_queue *queue,
                            struct queue_class *class)
{
    struct contender *contender = round_plan_head(scheduler, queue, class);
    bool refused = contender->recalled || contender->bid.questions != NULL;
    /* A StrictFIFO head is told by the round that blocks it. */
    if (refused && !contender->recalled && !queue->object->strict_fifo) {
        queue_explain(class, "Pending", round_explain(scheduler, contender));
        verdict_record(&scheduler->survey, contender);
    }
    arena_reset(&scheduler->arena);
    return refused;
}

static bool all_are_refused(struct scheduler *scheduler, struct cluster_queue *queue)
{
    struct queue *line = &queue->line;
    if (queue->state != QUEUE_ACTIVE || line->classes.count == 0)
        return true;
    if (queue->object->strict_fifo)
        return queue_first(line) == NULL || head_is_refused(scheduler, queue, queue_first(line));
    if (verdicts_all_hold(&scheduler->survey, queue))
        return true;
    MAP_FOR_EACH (const struct queue_class, class, &line->classes)
        verdict_prefetch(class);
    MAP_FOR_EACH (struct queue_class, class, &line->classes) {
        if (slice_is_spent(scheduler) || !head_is_refused(scheduler, queue, class))
            return false;
    }
    verdicts_sum_up(queue);
    return true;
}

bool screen_parks_all(struct scheduler *scheduler, const struct vector *queues)
{
    VECTOR_FOR_EACH (struct cluster_queue, queue, queues) {
        if (!all_are_refused(scheduler, queue))
            return false;
    }
    bool parked = false;
    VECTOR_FOR_EACH (struct cluster_queue, queue, queues) {
        if (queue->state == QUEUE_ACTIVE && !queue->object->strict_fifo)
            parked |= queue_park_all(&queue->line);
    }
    if (parked)
        round_notice_attempt(scheduler, false);
    return true;
}

static bool verdict_is_true(struct scheduler *scheduler, struct cluster_queue *queue,
                            struct queue_class *class, bool must_hold)
{
    struct plan recalled;
    if (!verdict_recall(&scheduler->survey, class, &recalled))
        return !must_hold;
    struct contender fresh = {.bid = {scheduler->core, &scheduler->arena, queue, class->demand,
                                      class->head, .may_evict = true}};
    fresh.plan = plan_bid(&fresh.bid);
    bool same = fresh.plan.outcome == recalled.outcome && !fresh.plan.meets_protection &&
                text_equal(round_explain(scheduler, &fresh), class->message) &&
                (recalled.outcome == OUTCOME_REFUSED ||
                 (fresh.plan.borrowing == recalled.borrowing &&
                  charges_equal(&fresh.plan.charges, &recalled.charges)));
    arena_reset(&scheduler->arena);
    return same;
}

bool screen_audit(struct scheduler *scheduler, struct cluster_queue *queue, struct error *error)
{
    if (queue->state != QUEUE_ACTIVE)
        return true;
    survey_forget(&scheduler->survey);
    bool all_hold = verdicts_all_hold(&scheduler->survey, queue);
    MAP_FOR_EACH (struct queue_class, class, &queue->line.classes) {
        if (!verdict_is_true(scheduler, queue, class, all_hold))
            return error_set(error, "the refusal that is remembered for Workload %s is out of date",
                             class->head->key);
    }
    return true;
}
