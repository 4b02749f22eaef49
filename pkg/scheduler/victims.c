/* Who may be evicted, in which order, and keeping the set minimal. */
#include "search.h"

bool candidate_before(const struct candidate *a, const struct candidate *b)
{
    if (a->rank != b->rank)
        return a->rank < b->rank;
    if (a->priority != b->priority)
        return a->priority < b->priority;
    if (a->reserved_at != b->reserved_at)
        return a->reserved_at > b->reserved_at;
    return queue_item_before(&b->holding->workload->place, &a->holding->workload->place);
}

static bool node_before(const struct heap_node *a, const struct heap_node *b)
{
    return candidate_before(CONTAINER_OF(a, const struct candidate, node),
                            CONTAINER_OF(b, const struct candidate, node));
}

void lineup_add(struct lineup *lineup, struct candidate *candidate)
{
    heap_place(&lineup->rest, &candidate->node, node_before);
}

struct candidate *lineup_at(struct lineup *lineup, size_t index)
{
    for (struct heap_node *top;
         index >= lineup->sorted.count && (top = heap_top(&lineup->rest)) != NULL;) {
        heap_remove(&lineup->rest, top, node_before);
        vector_push(&lineup->sorted, CONTAINER_OF(top, struct candidate, node));
    }
    return vector_at(&lineup->sorted, index);
}

void lineup_release(struct lineup *lineup)
{
    heap_release(&lineup->rest);
    vector_release(&lineup->sorted);
}

static bool policy_allows(enum preemption_policy policy, const struct queue_item *preemptor,
                          const struct holding *holding)
{
    if (policy == PREEMPT_NEVER || policy == PREEMPT_ANY)
        return policy == PREEMPT_ANY;
    return holding->priority < preemptor->priority ||
           (policy == PREEMPT_LOWER_OR_NEWER_EQUAL && holding->priority == preemptor->priority &&
            holding->workload->place.since > preemptor->since);
}

static bool holds_any(const struct holding *holding, const struct charges *lacking)
{
    for (size_t i = 0; i < holding->charges.count; i++) {
        const struct charge *held = &holding->charges.items[i];
        for (size_t j = 0; held->amount > 0 && j < lacking->count; j++) {
            if (held->cell->root == lacking->items[j].cell->root)
                return true;
        }
    }
    return false;
}

struct candidate *search_consider(struct search *search, struct member *holder)
{
    const struct bid *bid = search->bid;
    struct holding *holding = CONTAINER_OF(holder, struct holding, member);
    const struct preemption_rules *rules = &bid->queue->object->preemption;
    bool own = holding->queue == bid->queue;
    if (holding->layers != LAYER_ALL ||
        !policy_allows(own ? rules->within_queue : rules->reclaim, bid->place, holding) ||
        !holds_any(holding, search->lacking))
        return NULL;
    if (holding->protected_until > bid->core->agenda.now) {
        search->some_protected = true;
        return NULL;
    }
    struct candidate *candidate = ARENA_NEW(bid->arena, struct candidate, 1);
    *candidate = (struct candidate){.rank = own ? INT8_MAX : 0,
                                    .priority = holding->priority,
                                    .reserved_at = holding->reserved_at / SECOND,
                                    .holding = holding,
                                    .reason = own ? PREEMPTED_IN_QUEUE : PREEMPTED_BY_RECLAIM};
    return candidate;
}

bool search_node_borrows(const struct search *search, const struct cohort_node *node)
{
    for (size_t i = 0; i < search->lacking->count; i++) {
        const struct cell *lacking = search->lacking->items[i].cell;
        const struct cell *cell = cohort_find_cell(node, lacking->flavor, lacking->resource);
        if (cell != NULL && cell_borrows(cell, 0))
            return true;
    }
    return false;
}

static void move(const struct search *search, const struct candidate *candidate, int sign)
{
    charges_apply(&candidate->holding->charges, sign, future_layers(search->bid));
}

void search_take(struct search *search, struct candidate *candidate)
{
    move(search, candidate, -1);
    vector_push(&search->taken, candidate);
}

bool search_fits(const struct search *search, bool may_borrow)
{
    for (size_t i = 0; !may_borrow && i < search->charges->count; i++) {
        if (cell_borrows(search->charges->items[i].cell, search->charges->items[i].amount))
            return false;
    }
    return charges_fit(search->charges, future_layers(search->bid));
}

void search_spare(struct search *search, bool may_borrow)
{
    struct vector *taken = &search->taken;
    for (size_t i = taken->count; i-- > 0;) {
        move(search, taken->items[i], 1);
        if (search_fits(search, may_borrow))
            taken->items[i] = taken->items[--taken->count];
        else
            move(search, taken->items[i], -1);
    }
}

void search_undo(struct search *search)
{
    VECTOR_FOR_EACH (const struct candidate, candidate, &search->taken)
        move(search, candidate, 1);
    search->taken.count = 0;
}

struct victims victims_find(const struct bid *bid, const struct charges *charges,
                            const struct charges *lacking)
{
    struct victims victims = {0};
    if (!bid->may_evict || !queue_can_preempt(bid->queue))
        return victims;
    struct search search = {.bid = bid, .charges = charges, .lacking = lacking};
    if (bid->core->settings->fair_sharing ? search_by_share(&search)
                                          : search_by_priority(&search)) {
        victims.items = ARENA_NEW(bid->arena, struct victim, search.taken.count);
        VECTOR_FOR_EACH (const struct candidate, candidate, &search.taken)
            victims.items[victims.count++] = (struct victim){candidate->holding, candidate->reason};
    }
    victims.some_protected = search.some_protected;
    search_undo(&search);
    vector_release(&search.taken);
    return victims;
}

void victims_apply(const struct victims *victims, int sign, unsigned layers)
{
    for (size_t i = 0; i < victims->count; i++)
        charges_apply(&victims->items[i].holding->charges, sign, layers);
}
