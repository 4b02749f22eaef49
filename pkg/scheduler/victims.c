/* Who may be evicted, in which order, and keeping the set minimal. */
#include "search.h"
#include "verdict.h"

bool candidate_before(const struct candidate *a, const struct candidate *b)
{
    return a->rank != b->rank
               ? a->rank < b->rank
               : seniority_compare(&a->holding->seniority, &b->holding->seniority) < 0;
}

int64_t policy_reach(enum preemption_policy policy, int32_t priority)
{
    if (policy == PREEMPT_NEVER || policy == PREEMPT_ANY)
        return policy == PREEMPT_ANY ? INT64_MAX : INT64_MIN;
    return (int64_t)priority - (policy == PREEMPT_LOWER_PRIORITY);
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

static enum preemption_policy policy_towards(const struct bid *bid,
                                             const struct cluster_queue *queue)
{
    const struct preemption_rules *rules = &bid->queue->object->preemption;
    return queue == bid->queue ? rules->within_queue : rules->reclaim;
}

enum immunity victim_immunity(const struct bid *bid, const struct holding *holding)
{
    enum preemption_policy policy = policy_towards(bid, holding->queue);
    const struct seniority *seniority = &holding->seniority;
    if (holding->layers != LAYER_ALL)
        return IMMUNITY_STOPPING;
    if (policy == PREEMPT_NEVER)
        return IMMUNITY_POLICY;
    bool older_peer = policy == PREEMPT_LOWER_OR_NEWER_EQUAL &&
                      seniority->priority == bid->place->priority &&
                      seniority->since <= bid->place->since;
    if (older_peer || seniority->priority > policy_reach(policy, bid->place->priority))
        return IMMUNITY_PRIORITY;
    return holding->protected_until > bid->core->agenda.now ? IMMUNITY_PROTECTED : IMMUNITY_NONE;
}

struct candidate *search_next(struct search *search, struct cursor *cursor)
{
    const struct bid *bid = search->bid;
    const struct vector *ranking = &cursor->queue->ranking;
    bool own = cursor->queue == bid->queue;
    int64_t reach = policy_reach(policy_towards(bid, cursor->queue), bid->place->priority);
    if (own && bid->spares_own_queue)
        return NULL;
    while (cursor->read < ranking->count) {
        struct holding *holding = ranking->items[ranking->count - ++cursor->read];
        if (holding->seniority.priority > reach)
            break;
        enum immunity immunity = victim_immunity(bid, holding);
        if ((immunity != IMMUNITY_NONE && immunity != IMMUNITY_PROTECTED) ||
            !holds_any(holding, search->lacking))
            continue;
        if (immunity == IMMUNITY_PROTECTED && !bid->ignores_protection) {
            search->some_protected = true;
            continue;
        }
        struct candidate *candidate = ARENA_NEW(bid->arena, struct candidate, 1);
        *candidate = (struct candidate){own ? INT8_MAX : 0, holding,
                                        own ? PREEMPTED_IN_QUEUE : PREEMPTED_BY_RECLAIM};
        return candidate;
    }
    return NULL;
}

bool search_node_borrows(const struct search *search, const struct cohort_node *node)
{
    for (size_t i = 0; i < search->lacking->count; i++) {
        const struct cell *lacking = search->lacking->items[i].cell;
        const struct cell *cell = cohort_find_like(node, lacking);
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

/* Notes the question, too. */
static bool is_ruled_out(const struct bid *bid, const struct charges *charges,
                         const struct charges *lacking)
{
    bool ruled_out = bid->questions != NULL;
    for (size_t i = 0; i < lacking->count; i++) {
        struct cell *cell = lacking->items[i].cell;
        const struct ledger_question question = {charges_on(charges, cell), cell,
                                                 .hunt = lacking->count == 1 ? HUNT_ALONE
                                                                             : HUNT_WITH_OTHERS};
        bid_note_question(bid, question);
        ruled_out = ruled_out && survey_finds_no_victims(bid->questions->survey, &question,
                                                         bid->place->priority);
    }
    return ruled_out;
}

struct victims victims_find(const struct bid *bid, const struct charges *charges,
                            const struct charges *lacking)
{
    struct victims victims = {0};
    if (!bid->may_evict || !queue_can_preempt(bid->queue) || is_ruled_out(bid, charges, lacking))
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
