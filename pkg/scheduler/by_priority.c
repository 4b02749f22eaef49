/*
 * Victims without fair sharing. A bid that fits the quota of some subtree around its queue may take
 * that quota back from anyone outside the subtree. From other borrowers it may take only if it ends
 * up borrowing nothing, or as borrowWithinCohort allows. Its own queue comes last.
 */
#include "search.h"

enum { RANK_OUTSIDER, RANK_PEER };

struct gathering {
    struct search *search;
    struct lineup lineup;
    const struct cohort_node *meeting_point;
    bool
        outsiders; /* whether those now gathered are outside a subtree that has quota for the bid */
    size_t counts[2];
};

static void gather_queue(struct gathering *gathering, struct cluster_queue *queue)
{
    const struct bid *bid = gathering->search->bid;
    const struct preemption_rules *rules = &bid->queue->object->preemption;
    LIST_FOR_EACH (struct member, holder, &queue->holders, link) {
        struct candidate *candidate = search_consider(gathering->search, holder);
        if (candidate == NULL)
            continue;
        if (queue != bid->queue) {
            candidate->meeting_point = gathering->meeting_point;
            candidate->rank = gathering->outsiders ? RANK_OUTSIDER : RANK_PEER;
            gathering->counts[candidate->rank]++;
        }
        if (queue != bid->queue && !gathering->outsiders) {
            if (rules->while_borrowing && candidate->priority < bid->place->priority &&
                candidate->priority <= rules->borrowing_threshold)
                candidate->reason = PREEMPTED_WHILE_BORROWING;
            else
                candidate->only_without_borrowing = true;
        }
        lineup_add(&gathering->lineup, candidate);
    }
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than COHORT_DEPTH_MAX.
static void gather_borrowers(struct gathering *gathering, const struct cohort_node *cohort,
                             const struct cohort_node *except)
{
    LIST_FOR_EACH (struct cohort_node, child, &cohort->children, sibling) {
        if (child == except || !search_node_borrows(gathering->search, child))
            continue;
        if (child->queue != NULL)
            gather_queue(gathering, child->queue);
        else
            gather_borrowers(gathering, child, NULL);
    }
}

/* Whether the charges fit their cells' own subtrees. Moves them up to the parent's cells. */
static bool fit_and_climb(struct charges *charges)
{
    bool fit = true;
    for (size_t i = 0; i < charges->count; i++) {
        struct charge *charge = &charges->items[i];
        fit = fit && !cell_borrows(charge->cell, charge->amount);
        *charge =
            (struct charge){cell_overflow(charge->cell, charge->amount), charge->cell->parent};
    }
    return fit;
}

static void gather(struct gathering *gathering)
{
    const struct search *search = gathering->search;
    const struct bid *bid = search->bid;
    if (bid->queue->object->preemption.within_queue != PREEMPT_NEVER)
        gather_queue(gathering, bid->queue);
    if (bid->queue->object->preemption.reclaim == PREEMPT_NEVER)
        return;
    struct charges climbing = {ARENA_NEW(bid->arena, struct charge, search->charges->count),
                               search->charges->count};
    memcpy(climbing.items, search->charges->items, climbing.count * sizeof(*climbing.items));
    for (const struct cohort_node *node = bid->queue->node; node->parent != NULL;
         node = node->parent) {
        gathering->outsiders |= fit_and_climb(&climbing);
        gathering->meeting_point = node->parent;
        gather_borrowers(gathering, node->parent, node);
    }
}

/* Earlier victims may have brought its branch back within its quota. */
static bool still_borrows(const struct search *search, const struct candidate *candidate)
{
    for (const struct cohort_node *node = candidate->holding->queue->node;
         candidate->meeting_point != NULL && node != candidate->meeting_point;
         node = node->parent) {
        if (!search_node_borrows(search, node))
            return false;
    }
    return true;
}

static bool attempt(struct gathering *gathering, bool may_borrow)
{
    struct search *search = gathering->search;
    struct candidate *candidate;
    for (size_t i = 0; (candidate = lineup_at(&gathering->lineup, i)) != NULL; i++) {
        if ((may_borrow && candidate->only_without_borrowing) || !still_borrows(search, candidate))
            continue;
        search_take(search, candidate);
        if (search_fits(search, may_borrow)) {
            search_spare(search, may_borrow);
            return true;
        }
    }
    search_undo(search);
    return false;
}

static bool has_own_quota_left(const struct search *search)
{
    for (size_t i = 0; i < search->lacking->count; i++) {
        const struct cell *cell = search->lacking->items[i].cell;
        if (cell_usage(cell, LAYER_PLANNED) >= cell->nominal)
            return false;
    }
    return true;
}

bool search_by_priority(struct search *search)
{
    struct gathering gathering = {.search = search};
    gather(&gathering);
    bool while_borrowing = search->bid->queue->object->preemption.while_borrowing;
    bool found;
    if (gathering.counts[RANK_OUTSIDER] + gathering.counts[RANK_PEER] == 0 ||
        (!while_borrowing && !has_own_quota_left(search))) {
        found = attempt(&gathering, true);
    } else {
        /* Where borrowing would put every other queue's work out of reach, that is tried last. */
        bool borrow_first = while_borrowing || gathering.counts[RANK_OUTSIDER] > 0;
        found = attempt(&gathering, borrow_first) || attempt(&gathering, !borrow_first);
    }
    lineup_release(&gathering.lineup);
    return found;
}
