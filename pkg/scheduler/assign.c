/* Choosing a flavor for each resource group of each pod set. */
#include "plan.h"

/* Worst first. */
enum fit { FIT_NEVER, FIT_NO_VICTIMS, FIT_OWN_VICTIMS, FIT_RECLAIM, FIT_WHEN_STOPPED, FIT_NOW };

struct grade {
    enum fit fit;
    unsigned borrowing;
};

/* One pod set on its way through the resource groups. */
struct choosing {
    const struct bid *bid;
    struct plan *plan;
    const struct demand_set *set;
    struct resource_list request; /* of all its pods */
    struct pod_set_assignment *assignment;
    const struct flavor_object **chosen;     /* one for each group so far, or NULL */
    struct vector *banned;                   /* flavors that led to a dead end */
    const struct flavor_object *in_the_way;  /* of a later resource group */
    const struct flavor_object *by_eviction; /* chosen because victims seemed to be there */
};

static void refuse(struct choosing *choosing, struct refusal refusal)
{
    struct plan *plan = choosing->plan;
    struct refusal *copy = ARENA_NEW(choosing->bid->arena, struct refusal, 1);
    *copy = refusal;
    copy->set = choosing->set;
    *(plan->last_refusal == NULL ? &plan->refusals : &plan->last_refusal->next) = copy;
    plan->last_refusal = copy;
}

bool flavor_repels(const struct flavor_object *flavor, const struct pod_shape *shape,
                   struct refusal *refusal)
{
    *refusal = (struct refusal){.type = REFUSAL_AFFINITY, .flavor = flavor->meta.name};
    for (size_t i = 0; i < flavor->taint_count; i++) {
        const struct taint *taint = &flavor->taints[i];
        if (taint_repels(taint) && !tolerations_cover(&shape->tolerations, taint) &&
            !tolerations_cover(&flavor->tolerations, taint)) {
            refusal->type = REFUSAL_TAINT;
            refusal->taint = taint;
            return true;
        }
    }
    return !node_rules_allow(&shape->nodes, &flavor->nodes);
}

static bool suits(struct choosing *choosing, size_t group_index, const struct flavor_object *flavor)
{
    const struct pod_shape *shape = choosing->set->shape;
    const char *name = flavor->meta.name;
    struct refusal repulsion;
    if (flavor_repels(flavor, shape, &repulsion)) {
        refuse(choosing, repulsion);
        return false;
    }
    struct node_rules rules = shape->nodes;
    for (size_t g = 0; g < group_index; g++) {
        const struct flavor_object *other = choosing->chosen[g];
        struct error error;
        if (other != NULL &&
            (!node_rules_narrow(choosing->bid->arena, &rules, &other->nodes, &error) ||
             !node_rules_allow(&rules, &flavor->nodes))) {
            refuse(choosing, (struct refusal){.type = REFUSAL_OTHER_FLAVOR,
                                              .flavor = name,
                                              .other_flavor = other->meta.name});
            choosing->in_the_way = other;
            return false;
        }
    }
    return !vector_contains(choosing->banned, flavor);
}

static unsigned borrowing_for(const struct cell *cell, quantity amount)
{
    const struct cell *lender = cell_lender(cell, amount);
    return (lender != NULL ? lender : cell->root)->node->height;
}

/* To a queue that never preempts, work that is stopping is no different from work that runs. */
static bool counts_on_stopping_work(const struct bid *bid)
{
    return !bid->now_or_never && (bid->is_claimant || queue_can_preempt(bid->queue));
}

bool is_entitled(const struct bid *bid, const struct cell *cell, quantity amount)
{
    const struct preemption_rules *rules = &bid->queue->object->preemption;
    const struct cell *lender = cell_lender(cell, amount);
    return amount <= cell->nominal || (lender != NULL && lender->parent != NULL) ||
           rules->while_borrowing ||
           (bid->core->settings->fair_sharing && rules->reclaim != PREEMPT_NEVER);
}

static struct grade grade_by_victims(const struct bid *bid, struct cell *cell, quantity amount)
{
    const struct charges charges = {&(struct charge){amount, cell}, 1};
    struct victims victims = victims_find(bid, &charges, &charges);
    struct grade grade = {victims.count == 0 ? FIT_NO_VICTIMS : FIT_RECLAIM, 0};
    for (size_t i = 0; i < victims.count; i++) {
        if (victims.items[i].holding->queue == bid->queue)
            grade.fit = FIT_OWN_VICTIMS;
    }
    victims_apply(&victims, -1, LAYER_PLANNED);
    grade.borrowing = borrowing_for(cell, amount);
    victims_apply(&victims, 1, LAYER_PLANNED);
    return grade;
}

static struct grade grade_resource(struct choosing *choosing, struct cell *cell, quantity wanted)
{
    const struct bid *bid = choosing->bid;
    quantity amount = wanted + charges_on(&choosing->plan->charges, cell);
    bid_note_question(bid, (struct ledger_question){.amount = amount, .cell = cell});
    if (bid->own_quota_only && amount > 0 && cell_borrows(cell, amount))
        return (struct grade){FIT_NEVER, 0};
    if (amount <= cell_available(cell, LAYER_ALL))
        return (struct grade){FIT_NOW, borrowing_for(cell, amount)};
    if (amount <= cell_available(cell, LAYER_NOW))
        choosing->plan->held_for = "a workload that is preempting others";
    bool ever = amount <= cell_capacity(cell);
    refuse(choosing, (struct refusal){.type = ever ? REFUSAL_IN_USE : REFUSAL_CAPACITY,
                                      .flavor = cell->flavor,
                                      .resource = cell->resource,
                                      .cell = cell,
                                      .amount = amount});
    if (ever && counts_on_stopping_work(bid) && amount <= cell_available(cell, future_layers(bid)))
        return (struct grade){FIT_WHEN_STOPPED, borrowing_for(cell, amount)};
    return ever && is_entitled(bid, cell, amount) ? grade_by_victims(bid, cell, amount)
                                                  : (struct grade){FIT_NEVER, 0};
}

static bool is_better(struct grade a, struct grade b, const struct fungibility *fungibility)
{
    bool both_feasible = a.fit > FIT_NO_VICTIMS && b.fit > FIT_NO_VICTIMS;
    if (a.fit != b.fit &&
        (!both_feasible || !fungibility->prefer_preemption || a.borrowing == b.borrowing))
        return a.fit > b.fit;
    return a.fit != FIT_NEVER && a.borrowing < b.borrowing;
}

static bool ends_search(const struct bid *bid, struct grade grade)
{
    const struct fungibility *fungibility = &bid->queue->object->fungibility;
    if (grade.fit <= FIT_NO_VICTIMS || (grade.borrowing > 0 && fungibility->next_when_borrowing))
        return false;
    return grade.fit == FIT_NOW || !fungibility->next_when_preempting;
}

/* A flavor's cell for a resource that the pod set asks for. */
struct need {
    quantity amount;
    struct cell *cell;
    struct grade grade;
};

/* How a flavor would serve the pod set. */
struct offer {
    const struct flavor_object *flavor;
    struct need *needs;
    size_t count;
    struct grade grade; /* the worst of its needs */
};

static struct offer grade_flavor(struct choosing *choosing, const struct quota_group *group,
                                 size_t flavor)
{
    struct offer offer = {(const struct flavor_object *)group->flavors[flavor]->object,
                          ARENA_NEW(choosing->bid->arena, struct need, choosing->request.count),
                          .grade = {FIT_NOW, 0}};
    for (size_t r = 0; r < group->resource_count; r++) {
        struct cell *cell = group->cells[flavor * group->resource_count + r];
        const struct resource_amount *wanted =
            resource_list_find(&choosing->request, cell->resource);
        if (wanted == NULL)
            continue;
        struct grade grade = grade_resource(choosing, cell, wanted->amount);
        offer.needs[offer.count++] = (struct need){wanted->amount, cell, grade};
        if (is_better(offer.grade, grade, &choosing->bid->queue->object->fungibility))
            offer.grade = grade;
    }
    return offer;
}

static void take_offer(struct choosing *choosing, const struct offer *offer)
{
    struct plan *plan = choosing->plan;
    struct arena *arena = choosing->bid->arena;
    struct pod_set_assignment *assignment = choosing->assignment;
    for (const struct need *need = offer->needs; need < offer->needs + offer->count; need++) {
        assignment->resources[assignment->resource_count++] =
            (struct assigned_resource){need->amount, need->cell->resource, need->cell->flavor};
        charges_add(arena, &plan->charges, need->cell, need->amount);
        if (need->grade.fit != FIT_NOW)
            charges_add(arena, &plan->lacking, need->cell, need->amount);
        plan->borrowing = MAX_OF(plan->borrowing, need->grade.borrowing);
    }
}

static bool choose_flavor(struct choosing *choosing, size_t group_index)
{
    const struct bid *bid = choosing->bid;
    const struct quota_group *group = &bid->queue->groups[group_index];
    struct refusal *earlier = choosing->plan->last_refusal;
    struct offer best = {.grade = {FIT_NEVER, 0}};
    for (size_t f = 0; f < group->flavor_count; f++) {
        if (!suits(choosing, group_index, (const struct flavor_object *)group->flavors[f]->object))
            continue;
        struct offer offer = grade_flavor(choosing, group, f);
        bool last = ends_search(bid, offer.grade);
        if (last || is_better(offer.grade, best.grade, &bid->queue->object->fungibility))
            best = offer;
        if (last)
            break;
    }
    enum fit fit = best.grade.fit;
    if (fit == FIT_NEVER)
        return false;
    /* Flavors that were passed over for one that fits are no reason to wait. */
    if (fit == FIT_NOW) {
        *(earlier == NULL ? &choosing->plan->refusals : &earlier->next) = NULL;
        choosing->plan->last_refusal = earlier;
    }
    choosing->chosen[group_index] = best.flavor;
    if (fit > FIT_NO_VICTIMS && fit < FIT_NOW)
        choosing->by_eviction = best.flavor;
    take_offer(choosing, &best);
    return true;
}

/* The index of the group that covers the resource, or the number of groups. */
static size_t group_of(const struct cluster_queue *queue, const char *resource)
{
    for (size_t g = 0; g < queue->group_count; g++) {
        const struct quota_group *group = &queue->groups[g];
        for (size_t r = 0; group->flavor_count > 0 && r < group->resource_count; r++) {
            if (strcmp(group->cells[r]->resource, resource) == 0)
                return g;
        }
    }
    return queue->group_count;
}

static bool choose_flavors(struct choosing *choosing)
{
    const struct bid *bid = choosing->bid;
    size_t group_count = bid->queue->group_count;
    bool *needed = ARENA_NEW(bid->arena, bool, group_count + 1);
    bool possible = true;
    for (size_t i = 0; i < choosing->request.count; i++) {
        const struct resource_amount *wanted = &choosing->request.items[i];
        size_t g = group_of(bid->queue, wanted->name);
        needed[g] = true;
        if (g == group_count && wanted->amount > 0 &&
            !bid->core->settings->ignore_undeclared_resources) {
            refuse(choosing,
                   (struct refusal){.type = REFUSAL_NOT_COVERED, .resource = wanted->name});
            possible = false;
        }
    }
    choosing->chosen = ARENA_NEW(bid->arena, const struct flavor_object *, group_count);
    choosing->assignment->resources =
        ARENA_NEW(bid->arena, struct assigned_resource, choosing->request.count);
    choosing->assignment->resource_count = 0;
    for (size_t g = 0; g < group_count; g++)
        possible = (!needed[g] || choose_flavor(choosing, g)) && possible;
    return possible;
}

struct resource_list total_request(const struct bid *bid, const struct demand_set *set,
                                   int32_t count)
{
    struct resource_list total = {0};
    for (size_t i = 0; i < set->request.count; i++)
        *resource_list_slot(bid->arena, &total, set->request.items[i].name) =
            quantity_times(set->request.items[i].amount, count);
    if (group_of(bid->queue, "pods") < bid->queue->group_count)
        *resource_list_slot(bid->arena, &total, "pods") = count * QUANTITY_ONE;
    return total;
}

static void seek_victims(const struct bid *bid, struct plan *plan)
{
    plan->victims = victims_find(bid, &plan->charges, &plan->lacking);
    plan->outcome = plan->victims.count > 0 ? OUTCOME_PREEMPT : OUTCOME_SHORT;
    if (plan->outcome == OUTCOME_SHORT && plan->victims.some_protected) {
        struct bid ruthless = *bid;
        ruthless.ignores_protection = true;
        plan->meets_protection = victims_find(&ruthless, &plan->charges, &plan->lacking).count > 0;
    }
}

/* Returns a flavor that proved a dead end, if one did. */
static const struct flavor_object *assign_sets(const struct bid *bid, const int32_t *counts,
                                               struct vector *banned, struct plan *plan)
{
    const struct demand *demand = bid->demand;
    *plan = (struct plan){
        .admission = {bid->queue->node->name,
                      ARENA_NEW(bid->arena, struct pod_set_assignment, demand->set_count),
                      demand->set_count}};
    const struct flavor_object *by_eviction = NULL;
    for (size_t i = 0; i < demand->set_count; i++) {
        const struct demand_set *set = &demand->sets[i];
        struct pod_set_assignment *assignment = &plan->admission.pod_sets[i];
        *assignment = (struct pod_set_assignment){.name = set->name, .count = counts[i]};
        struct choosing choosing = {.bid = bid,
                                    .plan = plan,
                                    .set = set,
                                    .request = total_request(bid, set, counts[i]),
                                    .assignment = assignment,
                                    .banned = banned};
        if (!choose_flavors(&choosing))
            return choosing.in_the_way;
        by_eviction = choosing.by_eviction != NULL ? choosing.by_eviction : by_eviction;
    }
    if (plan->lacking.count == 0)
        plan->outcome = OUTCOME_ADMIT;
    else if (counts_on_stopping_work(bid) && charges_fit(&plan->charges, future_layers(bid)))
        plan->outcome = OUTCOME_DEFERRED;
    else
        seek_victims(bid, plan);
    /* Victims for each resource alone do not always add up to victims for all. */
    return plan->outcome == OUTCOME_SHORT ? by_eviction : NULL;
}

struct plan plan_counts(const struct bid *bid, const int32_t *counts)
{
    struct vector banned = {0};
    struct plan first;
    const struct flavor_object *dead_end = assign_sets(bid, counts, &banned, &first);
    struct plan plan = first;
    while (dead_end != NULL) {
        vector_push(&banned, (void *)dead_end);
        dead_end = assign_sets(bid, counts, &banned, &plan);
    }
    vector_release(&banned);
    return plan.outcome > first.outcome ? plan : first;
}
