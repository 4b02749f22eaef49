/* Keeping quota for a Workload that smaller ones have overtaken for too long. */
#include "plan.h"

static struct plan plan_in_empty_queue(const struct bid *other, const struct queue_class *class)
{
    const struct vector *cells = &other->queue->node->cells;
    quantity *usage = ARENA_NEW(other->arena, quantity, cells->count * LAYER_COUNT);
    for (size_t i = 0; i < cells->count * LAYER_COUNT; i++) {
        struct cell *cell = cells->items[i / LAYER_COUNT];
        usage[i] = cell->usage[i % LAYER_COUNT];
        cell_charge(cell, -usage[i], 1U << (i % LAYER_COUNT));
    }
    const struct bid bid = {.core = other->core,
                            .arena = other->arena,
                            .queue = other->queue,
                            .demand = class->demand,
                            .place = class->head};
    struct plan plan = plan_bid(&bid);
    for (size_t i = 0; i < cells->count * LAYER_COUNT; i++)
        cell_charge(cells->items[i / LAYER_COUNT], usage[i], 1U << (i % LAYER_COUNT));
    return plan;
}

struct plan plan_behind_starving(const struct bid *bid, struct plan plan)
{
    int64_t timeout = bid->queue->object->starvation_timeout;
    if (timeout == 0 || plan.outcome < OUTCOME_PREEMPT)
        return plan;
    const struct queue_item *first = bid->place;
    struct charges kept = {0};
    const struct queue_class *class;
    for (size_t i = 0; (class = queue_parked_at(&bid->queue->line, i)) != NULL; i++) {
        const struct queue_item *head = class->head;
        if (!queue_item_before(head, first) ||
            time_add(head->waits_since, timeout) > bid->core->agenda.now)
            continue;
        struct plan emptied = plan_in_empty_queue(bid, class);
        if (emptied.outcome == OUTCOME_ADMIT) {
            first = head;
            kept = emptied.charges;
        }
    }
    if (first == bid->place)
        return plan;

    struct bid behind = *bid;
    behind.may_evict = false;
    charges_apply(&kept, 1, LAYER_ALL);
    plan = plan_bid(&behind);
    charges_apply(&kept, -1, LAYER_ALL);
    if (plan.outcome != OUTCOME_ADMIT) {
        plan.outcome = OUTCOME_REFUSED;
        plan.held_for = "an older workload that has waited past the "
                        "ClusterQueue's " ANNOTATION_STARVATION_TIMEOUT;
    }
    return plan;
}
