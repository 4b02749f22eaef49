/* Ruling out victims without a search, from a summary of the queues that borrow a resource. */
#include "search.h"
#include "verdict.h"

struct borrower {
    const struct cluster_queue *queue;
    struct share share;
    bool loses_share; /* with any victim that holds some of the resource */
};

/* The queues of one tree that borrow one resource in one flavor. */
struct rivals {
    const struct cell *root;
    struct borrower greediest[2]; /* two, since one may be the queue that asks */
    int64_t lowest_priority;      /* of all that they run */
    bool in_depth; /* or else what takes a look at each of their holdings is left out */
    struct rivals *next;
};

void survey_forget(struct survey *survey)
{
    survey->first = NULL;
    arena_reset(&survey->arena);
}

static bool loses_share_with_any_victim(const struct cell *cell, struct share share)
{
    quantity least = QUANTITY_HUGE;
    VECTOR_FOR_EACH (const struct holding, holding, &cell->node->queue->ranking) {
        quantity held = charges_on(&holding->charges, cell);
        least = held > 0 ? MIN_OF(least, held) : least;
    }
    return share_compare(cohort_share_with(cell, -least), share) < 0;
}

static bool is_greedier(const struct borrower *a, const struct borrower *b)
{
    int order = b->queue == NULL ? 1 : share_compare(a->share, b->share);
    return order != 0 ? order > 0 : b->loses_share && !a->loses_share;
}

static void add_borrower(struct rivals *rivals, const struct cell *cell)
{
    const struct cluster_queue *queue = cell->node->queue;
    assert(queue != NULL);
    struct borrower borrower = {queue, cohort_share(cell->node, LAYER_PLANNED), false};
    if (rivals->in_depth && is_greedier(&borrower, &rivals->greediest[1]))
        borrower.loses_share = loses_share_with_any_victim(cell, borrower.share);
    for (size_t i = 0; i < ARRAY_LENGTH(rivals->greediest) && borrower.queue != NULL; i++) {
        struct borrower former = rivals->greediest[i];
        if (is_greedier(&borrower, &former)) {
            rivals->greediest[i] = borrower;
            borrower = former;
        }
    }
    const struct holding *last = vector_at(&queue->ranking, queue->ranking.count - 1);
    if (last != NULL)
        rivals->lowest_priority = MIN_OF(rivals->lowest_priority, last->seniority.priority);
}

static const struct rivals *rivals_for(struct survey *survey, const struct cell *root,
                                       bool in_depth)
{
    struct rivals *rivals = survey->first;
    while (rivals != NULL && (rivals->root != root || rivals->in_depth < in_depth))
        rivals = rivals->next;
    if (rivals != NULL)
        return rivals;
    rivals = ARENA_NEW(&survey->arena, struct rivals, 1);
    *rivals = (struct rivals){
        .root = root, .lowest_priority = INT64_MAX, .in_depth = in_depth, .next = survey->first};
    survey->first = rivals;
    for (const struct cohort_node *node = root->node; node != NULL;
         node = cohort_next(root->node, node)) {
        const struct cell *cell = node->queue == NULL ? NULL : cohort_find_like(node, root);
        if (cell != NULL && cell_borrows(cell, 0))
            add_borrower(rivals, cell);
    }
    return rivals;
}

static bool own_queue_has_candidates(const struct cluster_queue *queue, const struct cell *cell,
                                     int32_t priority)
{
    int64_t reach = policy_reach(queue->object->preemption.within_queue, priority);
    for (size_t i = queue->ranking.count; i-- > 0;) {
        const struct holding *holding = queue->ranking.items[i];
        if (holding->seniority.priority > reach)
            break;
        if (holding->layers == LAYER_ALL && charges_on(&holding->charges, cell) > 0)
            return true;
    }
    return false;
}

bool survey_finds_no_victims(struct survey *survey, const struct ledger_question *question,
                             int32_t priority)
{
    const struct cell *cell = question->cell;
    quantity amount = question->amount;
    const struct cluster_queue *queue = cell->node->queue;
    const struct preemption_rules *rules = &queue->object->preemption;
    if (own_queue_has_candidates(queue, cell, priority))
        return false;
    if (rules->reclaim == PREEMPT_NEVER)
        return true;
    /* In a deeper tree, branches compete and not queues. */
    bool competes = cell->root->node->height == 1 && cell_borrows(cell, amount);
    bool fair_sharing = queue->all->core->settings->fair_sharing;
    const struct rivals *rivals = rivals_for(survey, cell->root, competes && fair_sharing);
    const struct borrower *rival = &rivals->greediest[rivals->greediest[0].queue == queue];
    if (rival->queue == NULL || rivals->lowest_priority > policy_reach(rules->reclaim, priority))
        return true;
    if (!competes)
        return false;
    if (!fair_sharing)
        return !rules->while_borrowing;
    /* An equal share is fair game only while it stays equal. */
    int order = share_compare(cohort_share_with(cell, amount), rival->share);
    return order > 0 || (order == 0 && rival->loses_share && question->hunt == HUNT_ALONE);
}
