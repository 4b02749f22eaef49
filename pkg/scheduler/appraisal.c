/* Questions about one demand, answered by the planner. */
#include "search.h"

static struct bid bid_of(const struct appraisal *appraisal)
{
    return (struct bid){.core = appraisal->core,
                        .arena = appraisal->arena,
                        .queue = appraisal->queue,
                        .demand = appraisal->demand,
                        .place = appraisal->place};
}

/* What a queue can have follows from its own cells and those above them. */
static struct plan plan_in_idle_tree(const struct bid *bid)
{
    struct saved_usage {
        struct cell *cell;
        quantity usage[LAYER_COUNT];
        struct saved_usage *next;
    } *saved = NULL;
    VECTOR_FOR_EACH (struct cell, own, &bid->queue->node->cells) {
        for (struct cell *cell = own; cell != NULL; cell = cell->parent) {
            struct saved_usage *entry = ARENA_NEW(bid->arena, struct saved_usage, 1);
            *entry = (struct saved_usage){.cell = cell, .next = saved};
            memcpy(entry->usage, cell->usage, sizeof cell->usage);
            memset(cell->usage, 0, sizeof cell->usage);
            saved = entry;
        }
    }
    struct plan plan = plan_bid(bid);
    for (; saved != NULL; saved = saved->next)
        memcpy(saved->cell->usage, saved->usage, sizeof saved->usage);
    return plan;
}

struct fit_report appraise_fit(const struct appraisal *appraisal)
{
    static const enum fitness by_outcome[] = {[OUTCOME_REFUSED] = FITNESS_LATER,
                                              [OUTCOME_SHORT] = FITNESS_LATER,
                                              [OUTCOME_DEFERRED] = FITNESS_WHEN_STOPPED,
                                              [OUTCOME_PREEMPT] = FITNESS_BY_PREEMPTING,
                                              [OUTCOME_ADMIT] = FITNESS_NOW};
    struct bid bid = bid_of(appraisal);
    bid.may_evict = true;
    struct plan plan = plan_bid(&bid);
    struct fit_report report = {.fitness = by_outcome[plan.outcome]};
    struct buffer text = {0};
    plan_explain(&bid, &plan, &text);
    report.message = arena_text(bid.arena, buffer_text(&text));
    buffer_release(&text);
    bid.may_evict = false;
    if (report.fitness == FITNESS_LATER && plan_in_idle_tree(&bid).outcome != OUTCOME_ADMIT)
        report.fitness = FITNESS_NEVER;
    for (const struct refusal *refusal = plan.refusals; refusal != NULL && report.resource == NULL;
         refusal = refusal->next)
        report.resource = refusal->resource;
    return report;
}

bool appraise_charges(const struct appraisal *appraisal, struct charges *charges)
{
    struct bid bid = bid_of(appraisal);
    struct plan plan = plan_bid(&bid);
    *charges = plan.charges;
    return plan.outcome == OUTCOME_ADMIT;
}

struct resource_list appraise_request(const struct appraisal *appraisal,
                                      const struct demand_set *set)
{
    struct bid bid = bid_of(appraisal);
    return total_request(&bid, set, set->min_count);
}

const char *appraise_nodes(const struct appraisal *appraisal, const struct demand_set *set,
                           const struct flavor_object *flavor)
{
    struct refusal refusal;
    if (!flavor_repels(flavor, set->shape, &refusal))
        return NULL;
    struct buffer text = {0};
    refusal_describe(&refusal, &text);
    const char *message = arena_text(appraisal->arena, buffer_text(&text));
    buffer_release(&text);
    return message;
}

bool appraise_entitlement(const struct appraisal *appraisal, const struct cell *cell,
                          quantity amount)
{
    struct bid bid = bid_of(appraisal);
    return is_entitled(&bid, cell, amount);
}

bool appraise_victims(const struct appraisal *appraisal, const struct cell *cell, quantity amount)
{
    struct bid bid = bid_of(appraisal);
    const struct charges charges = {&(struct charge){amount, (struct cell *)cell}, 1};
    bid.may_evict = true;
    return is_entitled(&bid, cell, amount) && victims_find(&bid, &charges, &charges).count > 0;
}

enum immunity appraise_holder(const struct appraisal *appraisal, const struct cell *cell,
                              const struct holding *holding)
{
    struct bid bid = bid_of(appraisal);
    enum immunity immunity = victim_immunity(&bid, holding);
    const struct charges lacking = {&(struct charge){0, (struct cell *)cell}, 1};
    const struct search search = {.bid = &bid, .lacking = &lacking};
    if (immunity != IMMUNITY_STOPPING && holding->queue != bid.queue &&
        !search_node_borrows(&search, holding->queue->node))
        return IMMUNITY_OWN_QUOTA;
    return immunity;
}
