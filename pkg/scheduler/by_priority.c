/*
 * Victims without fair sharing. A bid that fits the quota of some subtree around its queue may take
 * that quota back from anyone outside the subtree. From other borrowers it may take only if it ends
 * up borrowing nothing, or as borrowWithinCohort allows. Its own queue comes last.
 */
#include "search.h"

enum { RANK_OUTSIDER, RANK_PEER };

/* One queue's candidates. */
struct source {
    struct cursor cursor;
    const struct cohort_node
        *meeting_point; /* the lowest cohort above it and the bid's queue; NULL for that queue */
    int rank;
    struct candidate *offer;
    struct heap_node node;
};

struct gathering {
    struct search *search;
    struct vector sources; /* those that have a candidate */
    const struct cohort_node *meeting_point;
    bool
        outsiders; /* whether those now gathered are outside a subtree that has quota for the bid */
    size_t counts[2];
};

static void gather_queue(struct gathering *gathering, struct cluster_queue *queue)
{
    if (search_next(gathering->search, &(struct cursor){.queue = queue}) == NULL)
        return;
    struct source *source = ARENA_NEW(gathering->search->bid->arena, struct source, 1);
    *source = (struct source){.cursor.queue = queue,
                              .meeting_point = gathering->meeting_point,
                              .rank = gathering->outsiders ? RANK_OUTSIDER : RANK_PEER};
    gathering->counts[source->rank] += source->meeting_point != NULL;
    vector_push(&gathering->sources, source);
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
static bool still_borrows(const struct search *search, const struct source *source)
{
    for (const struct cohort_node *node = source->cursor.queue->node;
         source->meeting_point != NULL && node != source->meeting_point; node = node->parent) {
        if (!search_node_borrows(search, node))
            return false;
    }
    return true;
}

static struct candidate *next_offer(struct search *search, struct source *source, bool may_borrow)
{
    const struct bid *bid = search->bid;
    const struct preemption_rules *rules = &bid->queue->object->preemption;
    struct candidate *candidate = search_next(search, &source->cursor);
    if (candidate == NULL || source->meeting_point == NULL)
        return candidate;
    candidate->rank = source->rank;
    if (source->rank == RANK_OUTSIDER)
        return candidate;
    int32_t priority = candidate->holding->seniority.priority;
    if (rules->while_borrowing && priority < bid->place->priority &&
        priority <= rules->borrowing_threshold)
        candidate->reason = PREEMPTED_WHILE_BORROWING;
    else if (may_borrow)
        return NULL; /* Those after it have no lower priority. */
    return candidate;
}

static bool offers_before(const struct heap_node *a, const struct heap_node *b)
{
    return candidate_before(CONTAINER_OF(a, const struct source, node)->offer,
                            CONTAINER_OF(b, const struct source, node)->offer);
}

static bool attempt(struct gathering *gathering, bool may_borrow)
{
    struct search *search = gathering->search;
    struct heap offers = {0};
    VECTOR_FOR_EACH (struct source, source, &gathering->sources) {
        source->cursor.read = 0;
        source->node.position = 0;
        source->offer = next_offer(search, source, may_borrow);
        if (source->offer != NULL)
            heap_place(&offers, &source->node, offers_before);
    }
    bool fits = false;
    for (struct heap_node *top; !fits && (top = heap_top(&offers)) != NULL;) {
        struct source *source = CONTAINER_OF(top, struct source, node);
        heap_remove(&offers, top, offers_before);
        if (!still_borrows(search, source))
            continue;
        search_take(search, source->offer);
        fits = search_fits(search, may_borrow);
        source->offer = next_offer(search, source, may_borrow);
        if (source->offer != NULL)
            heap_place(&offers, top, offers_before);
    }
    heap_release(&offers);
    if (fits)
        search_spare(search, may_borrow);
    else
        search_undo(search);
    return fits;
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
    vector_release(&gathering.sources);
    return found;
}
