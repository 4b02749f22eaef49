/* Refusals as a condition's message. It holds no figure that moves as other work comes and goes. */
#include "plan.h"

static quantity withheld_by(const struct cluster_queue *frozen, const struct cell *wanted,
                            bool if_idle)
{
    const struct cell *cell = cohort_find_cell(frozen->node, wanted->flavor, wanted->resource);
    if (cell == NULL || cell->root != wanted->root)
        return 0;
    quantity unused = MAX_OF(cell->nominal - (if_idle ? 0 : cell_usage(cell, LAYER_NOW)), 0);
    return cell->lending_limit == QUOTA_UNLIMITED ? unused : MIN_OF(unused, cell->lending_limit);
}

/* Adds the Frozen queues whose quota, if they lent it, would lift this refusal. */
static void blame_frozen(const struct bid *bid, const struct refusal *refusal,
                         struct vector *blamed)
{
    const struct cell *cell = refusal->cell;
    bool if_idle = refusal->type == REFUSAL_CAPACITY;
    quantity used = if_idle ? 0 : cell_usage(cell, LAYER_NOW);
    if (cell->borrowing_limit != QUOTA_UNLIMITED &&
        used + refusal->amount > cell->nominal + cell->borrowing_limit)
        return;
    size_t before = blamed->count;
    quantity total = if_idle ? cell_capacity(cell) : cell_available(cell, LAYER_ALL);
    LIST_FOR_EACH (struct cluster_queue, frozen, &bid->queue->all->frozen, frozen) {
        quantity withheld = withheld_by(frozen, cell, if_idle);
        total += withheld;
        if (withheld > 0 && !vector_contains(blamed, frozen->node->name))
            vector_push(blamed, frozen->node->name);
    }
    if (total < refusal->amount)
        blamed->count = before;
}

/* Many times cheaper than formatting, which counts when a whole tree is planned anew. */
static void add_texts(struct buffer *out, const char *const *texts)
{
    for (; *texts != NULL; texts++)
        buffer_add(out, *texts);
}
#define ADD_TEXTS(out, ...) add_texts(out, (const char *const[]){__VA_ARGS__, NULL})

void refusal_describe(const struct refusal *refusal, struct buffer *out)
{
    const struct taint *taint = refusal->taint;
    switch (refusal->type) {
    case REFUSAL_NOT_COVERED:
        ADD_TEXTS(out, "resource ", refusal->resource, " unavailable in ClusterQueue");
        break;
    case REFUSAL_TAINT:
        ADD_TEXTS(out, "untolerated taint ", taint->key, text_is_empty(taint->value) ? "" : "=",
                  taint->value, ":", taint->effect, " in flavor ", refusal->flavor);
        break;
    case REFUSAL_AFFINITY:
        ADD_TEXTS(out, "flavor ", refusal->flavor, " doesn't match node affinity");
        break;
    case REFUSAL_OTHER_FLAVOR:
        ADD_TEXTS(out, "flavor ", refusal->flavor, " shares no nodes with flavor ",
                  refusal->other_flavor);
        break;
    case REFUSAL_CAPACITY:
        ADD_TEXTS(out, "insufficient quota for ", refusal->resource, " in flavor ", refusal->flavor,
                  ", the request (", quantity_format(refusal->amount, refusal->resource).text,
                  ") is above the queue's maximum capacity");
        break;
    case REFUSAL_IN_USE:
        ADD_TEXTS(out, "insufficient unused quota for ", refusal->resource, " in flavor ",
                  refusal->flavor);
        break;
    }
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(a, b);
}

void plan_explain(const struct bid *bid, const struct plan *plan, struct buffer *out)
{
    struct vector blamed = {0};
    const struct demand_set *set = NULL;
    for (const struct refusal *refusal = plan->refusals; refusal != NULL; refusal = refusal->next) {
        if (refusal->set != set)
            ADD_TEXTS(out, set == NULL ? "" : "; ", "couldn't assign flavors to pod set ",
                      refusal->set->name, ": ");
        else
            buffer_add(out, ", ");
        set = refusal->set;
        refusal_describe(refusal, out);
        if (refusal->cell != NULL && plan->held_for == NULL)
            blame_frozen(bid, refusal, &blamed);
    }
    if (plan->held_for != NULL)
        buffer_format(out, "; what is free is kept for %s", plan->held_for);
    if (plan->outcome == OUTCOME_SHORT && plan->meets_protection)
        buffer_add(out, "; workloads that hold it may not be preempted now");
    if (plan->gave_up)
        buffer_add(out, "; " GAVE_UP);
    vector_sort(&blamed, compare_names);
    VECTOR_FOR_EACH (const char, name, &blamed)
        buffer_format(out, "; ClusterQueue %s is Frozen and lends nothing", name);
    vector_release(&blamed);
}
