/* The order in which the heads of one round are served. */
#include "plan.h"

static int compare_contenders(const void *first, const void *second)
{
    const struct contender *a = first;
    const struct contender *b = second;
    if (a->plan.borrowing != b->plan.borrowing)
        return COMPARE(a->plan.borrowing, b->plan.borrowing);
    return a == b ? 0 : queue_class_before(a->class, b->class) ? -1 : 1;
}

void order_begin(struct vector *contenders)
{
    vector_sort(contenders, compare_contenders);
}

static struct standing standing_of(const struct cohort_node *branch, struct contender *contender)
{
    if (branch->queue != NULL && contender->standing.contender != NULL)
        return contender->standing;
    const struct charges *charges = &contender->plan.charges;
    charges_apply(charges, 1, LAYER_PLANNED);
    struct standing standing = {contender, cohort_share(branch, LAYER_PLANNED), false};
    for (size_t i = 0; i < charges->count; i++) {
        const struct cell *cell = charges->items[i].cell;
        while (cell->node != branch)
            cell = cell->parent;
        standing.borrows |= charges->items[i].amount > 0 && cell_borrows(cell, 0);
    }
    charges_apply(charges, -1, LAYER_PLANNED);
    if (branch->queue != NULL)
        contender->standing = standing;
    return standing;
}

static bool stands_better(const struct standing *a, const struct standing *b)
{
    if (a->borrows != b->borrows)
        return b->borrows;
    int order = share_compare(a->share, b->share);
    return order != 0 ? order < 0 : queue_class_before(a->contender->class, b->contender->class);
}

/* Each cohort puts forward the contender of the child that would have the lowest share. */
// NOLINTNEXTLINE(misc-no-recursion): no deeper than COHORT_DEPTH_MAX.
static struct contender *champion(const struct cohort_node *node)
{
    struct standing best = {.contender = node->mark};
    LIST_FOR_EACH (struct cohort_node, child, &node->children, sibling) {
        struct contender *contender = champion(child);
        if (contender == NULL)
            continue;
        struct standing standing = standing_of(child, contender);
        if (best.contender == NULL || stands_better(&standing, &best))
            best = standing;
    }
    return best.contender;
}

struct contender *order_take(struct vector *contenders, size_t taken, bool fair_sharing)
{
    void **left = &contenders->items[taken];
    size_t count = contenders->count - taken;
    if (!fair_sharing || count == 1)
        return left[0];
    /* Only the loss of victims changes the usage of a queue whose turn has not come. */
    bool preempted = taken > 0 && ((struct contender *)left[-1])->plan.outcome == OUTCOME_PREEMPT;
    for (size_t i = 0; i < count; i++) {
        struct contender *contender = left[i];
        contender->bid.queue->node->mark = contender;
        if (preempted)
            contender->standing.contender = NULL;
    }
    struct contender *winner =
        champion(cohort_root(((struct contender *)left[0])->bid.queue->node));
    size_t at = 0;
    for (size_t i = 0; i < count; i++) {
        ((struct contender *)left[i])->bid.queue->node->mark = NULL;
        if (left[i] == winner)
            at = i;
    }
    memmove(&left[1], &left[0], at * sizeof(*left));
    left[0] = winner;
    return winner;
}
