/* The best plan for a bid: all its pods, or under partial admission the most that can be had. */
#include "plan.h"

/* Each set gives up its share of cut pods, in proportion to what it can spare. */
static struct plan plan_cut(const struct bid *bid, int64_t cut, int64_t spare)
{
    const struct demand *demand = bid->demand;
    int32_t *counts = ARENA_NEW(bid->arena, int32_t, demand->set_count);
    for (size_t i = 0; i < demand->set_count; i++) {
        const struct demand_set *set = &demand->sets[i];
        counts[i] =
            set->count -
            (cut == 0 ? 0 : (int32_t)((quantity)(set->count - set->min_count) * cut / spare));
    }
    return plan_counts(bid, counts);
}

static struct plan plan_most(const struct bid *bid)
{
    int64_t spare = 0;
    for (size_t i = 0; i < bid->demand->set_count; i++)
        spare += bid->demand->sets[i].count - bid->demand->sets[i].min_count;
    struct plan best = plan_cut(bid, 0, spare);
    if (best.outcome > OUTCOME_SHORT)
        return best;
    for (int64_t too_little = 0, enough = spare + 1; enough - too_little > 1;) {
        int64_t cut = (too_little + enough) / 2;
        struct plan plan = plan_cut(bid, cut, spare);
        if (plan.outcome > OUTCOME_SHORT) {
            best = plan;
            enough = cut;
        } else {
            too_little = cut;
        }
        /* It waits for want of what its fewest pods need. */
        if (cut == spare && plan.outcome <= OUTCOME_SHORT)
            best.refusals = plan.refusals;
    }
    return best;
}

/* reclaimWithinCohort: Any promises a queue its nominal quota. */
static struct plan plan_promised(const struct bid *bid)
{
    struct bid modest = *bid;
    modest.own_quota_only = true;
    return bid->queue->object->preemption.reclaim == PREEMPT_ANY ? plan_most(&modest)
                                                                 : (struct plan){0};
}

struct plan plan_bid(const struct bid *bid)
{
    bid->queue->all->ledger.plans_tried++;
    struct plan plan = bid->own_quota_only ? plan_promised(bid) : plan_most(bid);
    /* Borrowing in one resource group can forbid reclaiming in another. */
    if (plan.outcome <= OUTCOME_SHORT && plan.borrowing > 0 && bid->may_evict) {
        struct plan promised = plan_promised(bid);
        if (promised.outcome > OUTCOME_SHORT)
            plan = promised;
    }
    if (plan.outcome != OUTCOME_DEFERRED || bid->is_claimant)
        return plan;
    /* Nothing is kept for it meanwhile, so a lesser flavor or fewer pods now are better. */
    struct bid now = *bid;
    now.may_evict = false;
    now.now_or_never = true;
    struct plan at_once = plan_most(&now);
    return at_once.outcome == OUTCOME_ADMIT ? at_once : plan;
}
