/*
 * Victims under fair sharing. They come from the branch with the highest share, for as long as the
 * configured strategies find that taking them evens the shares out. Throughout, the bid itself is
 * charged, so that its share is the one it would have.
 */
#include "search.h"

/* One queue's candidates. Its node is marked with it. */
struct source {
    struct cursor cursor;
    struct candidate *first_spared; /* by the first strategy */
    struct candidate *offer;        /* the next to consider, or NULL */
    struct share share;             /* of the queue, without the victims taken so far */
};

static bool is_above(const struct cohort_node *node, const struct cohort_node *below)
{
    while (below != NULL && below != node)
        below = below->parent;
    return below != NULL;
}

static struct source *gather(struct search *search, struct cluster_queue *queue)
{
    struct source *source = ARENA_NEW(search->bid->arena, struct source, 1);
    source->cursor.queue = queue;
    source->offer = search_next(search, &source->cursor);
    queue->node->mark = source;
    return source;
}

/* On a tie a cohort goes before a queue, since a worse offender may be inside it. */
static bool outranks(const struct cohort_node *node, struct share share,
                     const struct source *source, const struct cohort_node *best_node,
                     struct share best_share, const struct source *best)
{
    int order = share_compare(share, best_share);
    if (order != 0)
        return order > 0;
    if ((node->queue == NULL) != (best_node->queue == NULL))
        return node->queue == NULL;
    return candidate_before(source->offer, best->offer);
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than COHORT_DEPTH_MAX.
static struct source *greediest(const struct search *search, const struct cohort_node *node)
{
    struct source *best = node->mark;
    if (node->queue != NULL)
        return best != NULL && best->offer != NULL ? best : NULL;
    const struct cohort_node *best_node = NULL;
    struct share best_share = {0};
    LIST_FOR_EACH (struct cohort_node, child, &node->children, sibling) {
        struct source *source = greediest(search, child);
        if (source == NULL)
            continue;
        struct share share =
            child->queue != NULL ? source->share : cohort_share(child, LAYER_PLANNED);
        if ((share.borrows || is_above(child, search->bid->queue->node)) &&
            (best_node == NULL || outranks(child, share, source, best_node, best_share, best))) {
            best = source;
            best_node = child;
            best_share = share;
        }
    }
    return best;
}

/* The share of the branch that holds node but not other. */
static struct share branch_share(const struct cohort_node *node, const struct cohort_node *other)
{
    while (!is_above(node->parent, other))
        node = node->parent;
    return cohort_share(node, LAYER_PLANNED);
}

static bool is_fair(const struct search *search, const struct candidate *candidate,
                    enum fair_strategy strategy)
{
    const struct cohort_node *own = search->bid->queue->node;
    const struct holding *holding = candidate->holding;
    struct share share = branch_share(own, holding->queue->node);
    if (strategy == FAIR_BELOW_INITIAL_SHARE)
        return share_compare(share, branch_share(holding->queue->node, own)) < 0;
    charges_apply(&holding->charges, -1, LAYER_PLANNED);
    struct share left = branch_share(holding->queue->node, own);
    charges_apply(&holding->charges, 1, LAYER_PLANNED);
    return share_compare(share, left) <= 0;
}

static void update_share(struct source *source)
{
    source->share = cohort_share(source->cursor.queue->node, LAYER_PLANNED);
}

static bool take_and_check(struct search *search, struct source *source,
                           struct candidate *candidate)
{
    search_take(search, candidate);
    update_share(source);
    charges_apply(search->charges, -1, LAYER_PLANNED);
    bool fits = search_fits(search, true);
    charges_apply(search->charges, 1, LAYER_PLANNED);
    return fits;
}

/* No strategy takes from a branch whose share is the lower one. */
static bool is_ahead_of(const struct search *search, const struct source *source)
{
    const struct cohort_node *own = search->bid->queue->node, *other = source->cursor.queue->node;
    return share_compare(branch_share(own, other), branch_share(other, own)) > 0;
}

/* The next candidate of source that the strategy lets go, or NULL. */
static struct candidate *next_fair(struct search *search, struct source *source,
                                   bool needs_no_reason)
{
    bool out_of_reach = !needs_no_reason && is_ahead_of(search, source);
    for (struct candidate *candidate; (candidate = source->offer) != NULL;) {
        source->offer = search_next(search, &source->cursor);
        if (needs_no_reason)
            return candidate;
        candidate->reason = PREEMPTED_BY_FAIR_SHARING;
        if (!out_of_reach &&
            is_fair(search, candidate, search->bid->core->settings->fair_strategies[0]))
            return candidate;
        if (source->first_spared == NULL)
            source->first_spared = candidate;
    }
    return NULL;
}

static bool first_strategy(struct search *search, const struct cohort_node *root)
{
    /* A queue gets its nominal quota back whatever the shares are. */
    bool within_nominal = !search_node_borrows(search, search->bid->queue->node);
    for (struct source *source; (source = greediest(search, root)) != NULL;) {
        struct candidate *candidate =
            next_fair(search, source, within_nominal || source->cursor.queue == search->bid->queue);
        if (candidate != NULL && take_and_check(search, source, candidate))
            return true;
    }
    return false;
}

/* It takes one Workload at most from each queue: after that the queue is no longer ahead. */
static bool second_strategy(struct search *search, const struct cohort_node *root,
                            const struct vector *sources)
{
    VECTOR_FOR_EACH (struct source, source, sources)
        source->offer = source->first_spared;
    for (struct source *source; (source = greediest(search, root)) != NULL;) {
        struct candidate *candidate = source->offer;
        source->offer = NULL;
        if (is_fair(search, candidate, search->bid->core->settings->fair_strategies[1]) &&
            take_and_check(search, source, candidate))
            return true;
    }
    return false;
}

bool search_by_share(struct search *search)
{
    const struct bid *bid = search->bid;
    const struct preemption_rules *rules = &bid->queue->object->preemption;
    struct cohort_node *root = cohort_root(bid->queue->node);
    struct vector sources = {0};
    assert(root != NULL);
    for (const struct cohort_node *node = root; node != NULL; node = cohort_next(root, node)) {
        if (node->queue == bid->queue ? rules->within_queue != PREEMPT_NEVER
                                      : node->queue != NULL && rules->reclaim != PREEMPT_NEVER &&
                                            search_node_borrows(search, node))
            vector_push(&sources, gather(search, node->queue));
    }
    charges_apply(search->charges, 1, LAYER_PLANNED);
    VECTOR_FOR_EACH (struct source, source, &sources)
        update_share(source);
    bool found = first_strategy(search, root) || (bid->core->settings->fair_strategy_count > 1 &&
                                                  second_strategy(search, root, &sources));
    charges_apply(search->charges, -1, LAYER_PLANNED);
    if (found)
        search_spare(search, true);
    VECTOR_FOR_EACH (struct source, source, &sources)
        source->cursor.queue->node->mark = NULL;
    vector_release(&sources);
    return found;
}
