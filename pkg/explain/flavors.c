/* For each flavor: what a job needs, what is free, which limit binds, and who holds the rest. */
#include "situation.h"

struct holder {
    const struct holding *holding;
    quantity amount;
    enum immunity immunity;
};

/* One resource in one flavor, of which too little is free. */
struct shortage {
    struct inquiry *inquiry;
    const struct appraisal *appraisal;
    const struct cell *cell, *bound;
    quantity needs;
    struct vector holders; /* below the bound, the largest first */
};

static const char *const immunity_names[IMMUNITY_COUNT] = {
    [IMMUNITY_NONE] = "Preemptible",   [IMMUNITY_POLICY] = "Policy",
    [IMMUNITY_OWN_QUOTA] = "OwnQuota", [IMMUNITY_PRIORITY] = "Priority",
    [IMMUNITY_STOPPING] = "Stopping",  [IMMUNITY_PROTECTED] = "Protected"};

static int compare_holders(const void *first, const void *second)
{
    const struct holder *a = first, *b = second;
    return a->amount != b->amount ? COMPARE(b->amount, a->amount)
                                  : strcmp(a->holding->workload->key, b->holding->workload->key);
}

static void gather_holders(struct shortage *shortage)
{
    const struct cell *cell = shortage->cell;
    const struct cohort_node *top = shortage->bound->node;
    for (const struct cohort_node *node = top; node != NULL; node = cohort_next(top, node)) {
        const struct cell *held = cohort_find_cell(node, cell->flavor, cell->resource);
        if (node->queue == NULL || held == NULL)
            continue;
        LIST_FOR_EACH (struct holding, holding, &node->queue->holders, member.link) {
            quantity amount = charges_on(&holding->charges, held);
            if (amount == 0)
                continue;
            struct holder *holder = ARENA_NEW(shortage->inquiry->arena, struct holder, 1);
            *holder = (struct holder){holding, amount,
                                      appraise_holder(shortage->appraisal, cell, holding)};
            vector_push(&shortage->holders, holder);
        }
    }
    vector_sort(&shortage->holders, compare_holders);
}

static void put_holders(const struct shortage *shortage, struct json *object)
{
    const char *resource = shortage->cell->resource;
    struct json *named = json_open_array(object, "holders");
    struct {
        size_t count;
        quantity amount;
    } rest[2] = {0}; /* in its own queue, and in others */
    VECTOR_FOR_EACH (const struct holder, holder, &shortage->holders) {
        const struct holding *holding = holder->holding;
        struct identity identity = identity_of(object->arena, holding->workload);
        bool elsewhere = holding->queue != shortage->appraisal->queue;
        if (json_count(named) == NAMED_MAX ||
            !inquiry_may_name(shortage->inquiry, identity.namespace)) {
            rest[elsewhere].count++;
            rest[elsewhere].amount += holder->amount;
            continue;
        }
        struct json *item = json_open_object(named, NULL);
        identity_put(&identity, item);
        json_put_text(item, "clusterQueue", holding->queue->node->name);
        json_put_int(item, "priority", holding->seniority.priority);
        put_quantity(item, "amount", holder->amount, resource);
        json_put_text(item, "preemption", immunity_names[holder->immunity]);
    }
    for (size_t i = 0; i < ARRAY_LENGTH(rest); i++) {
        if (rest[i].count == 0)
            continue;
        struct json *item = json_open_object(object, i == 0 ? "othersInQueue" : "othersInCohort");
        json_put_int(item, "count", (int64_t)rest[i].count);
        put_quantity(item, "amount", rest[i].amount, resource);
    }
}

/* Quota that is idle below the bound, but that its owners do not lend to this queue. */
static quantity withheld(const struct shortage *shortage, bool frozen)
{
    const struct cohort_node *top = shortage->bound->node;
    quantity total = 0;
    for (const struct cohort_node *node = cohort_next(top, top); node != NULL;
         node = cohort_next(top, node)) {
        const struct cell *cell =
            cohort_find_cell(node, shortage->cell->flavor, shortage->cell->resource);
        const struct cell *own = shortage->cell;
        while (own != NULL && own != cell)
            own = own->parent;
        if (cell != NULL && own == NULL && node->frozen == frozen)
            total += MAX_OF(cell->kept - cell_usage(cell, LAYER_NOW), 0);
    }
    return total;
}

static void put_limit(const struct shortage *shortage, struct json *object)
{
    const struct cell *bound = shortage->bound;
    struct json *limit = json_open_object(object, "limit");
    json_put_text(limit, "kind", bound->node->queue != NULL ? "ClusterQueue" : "Cohort");
    json_put_text(limit, "name", bound->node->name);
    if (bound->parent != NULL) {
        json_put_text(limit, "field", "borrowingLimit");
        put_quantity(limit, "value", bound->borrowing_limit, bound->resource);
    } else {
        json_put_text(limit, "field", bound->node->queue != NULL ? "nominalQuota" : "sharedQuota");
        put_quantity(limit, "value", bound->subtree, bound->resource);
    }
    if (withheld(shortage, false) > 0)
        put_quantity(limit, "keptByLendingLimits", withheld(shortage, false), bound->resource);
    if (withheld(shortage, true) > 0)
        put_quantity(limit, "keptByFrozenQueues", withheld(shortage, true), bound->resource);
}

static const char *policy_excuse(const bool own[IMMUNITY_COUNT], const bool other[IMMUNITY_COUNT])
{
    if (own[IMMUNITY_POLICY] && other[IMMUNITY_POLICY])
        return "withinClusterQueue and reclaimWithinCohort are Never";
    if (own[IMMUNITY_POLICY] || other[IMMUNITY_POLICY])
        return own[IMMUNITY_POLICY] ? "withinClusterQueue is Never"
                                    : "reclaimWithinCohort is Never";
    return NULL;
}

static const char *why_not_preempt(const struct shortage *shortage)
{
    const struct appraisal *appraisal = shortage->appraisal;
    bool own[IMMUNITY_COUNT] = {0}, other[IMMUNITY_COUNT] = {0};
    quantity within_reach = cell_available(shortage->cell, LAYER_PLANNED);
    VECTOR_FOR_EACH (const struct holder, holder, &shortage->holders) {
        (holder->holding->queue == appraisal->queue ? own : other)[holder->immunity] = true;
        within_reach += holder->immunity == IMMUNITY_NONE ? holder->amount : 0;
    }
    bool anyone = own[IMMUNITY_NONE] || other[IMMUNITY_NONE];
    bool entitled = appraise_entitlement(appraisal, shortage->cell, shortage->needs);
    const char *sharing = appraisal->core->settings->fair_sharing
                              ? "taking from the borrowers would not even out the shares enough"
                              : "it may take from other borrowers only as far as their queues "
                                "borrow, and while borrowing itself only by borrowWithinCohort";
    const char *excuses[] = {
        policy_excuse(own, other),
        anyone && !entitled ? "it needs more than its queue's nominal quota, and "
                              "borrowWithinCohort is Never"
                            : NULL,
        own[IMMUNITY_PRIORITY] || other[IMMUNITY_PRIORITY] ? "holders have no lower priority"
                                                           : NULL,
        other[IMMUNITY_OWN_QUOTA] ? "other queues are within their own quota" : NULL,
        own[IMMUNITY_PROTECTED] || other[IMMUNITY_PROTECTED] ? "holders may not be interrupted now"
                                                             : NULL,
        own[IMMUNITY_STOPPING] || other[IMMUNITY_STOPPING] ? "holders are already stopping" : NULL,
        anyone && within_reach < shortage->needs ? "those that it may preempt hold too little"
                                                 : NULL,
        entitled && other[IMMUNITY_NONE] && within_reach >= shortage->needs ? sharing : NULL,
    };
    const char *text = NULL;
    for (size_t i = 0; i < ARRAY_LENGTH(excuses); i++)
        if (excuses[i] != NULL)
            text = text == NULL ? excuses[i]
                                : arena_format(appraisal->arena, "%s; %s", text, excuses[i]);
    return text;
}

static void put_shortage(struct shortage *shortage, struct json *object)
{
    shortage->bound = cell_bound(shortage->cell);
    put_limit(shortage, object);
    if (shortage->needs > cell_capacity(shortage->cell))
        return;
    gather_holders(shortage);
    put_holders(shortage, object);
    const char *excuse = appraise_victims(shortage->appraisal, shortage->cell, shortage->needs)
                             ? NULL
                             : why_not_preempt(shortage);
    if (excuse != NULL)
        json_put_text(object, "cannotPreempt", excuse);
    vector_release(&shortage->holders);
}

static void put_flavor(struct inquiry *inquiry, const struct appraisal *appraisal,
                       const struct demand_set *set, const struct quota_group *group, size_t index,
                       struct json *flavors)
{
    struct resource_list request = appraise_request(appraisal, set);
    const char *misfit =
        appraise_nodes(appraisal, set, (const struct flavor_object *)group->flavors[index]->object);
    for (size_t r = 0; r < group->resource_count; r++) {
        const struct cell *cell = group->cells[index * group->resource_count + r];
        const struct resource_amount *wanted = resource_list_find(&request, cell->resource);
        if (wanted == NULL)
            continue;
        struct json *item = json_open_object(flavors, NULL);
        quantity free = cell_available(cell, LAYER_ALL);
        json_put_text(item, "podSet", set->name);
        json_put_text(item, "flavor", cell->flavor);
        json_put_text(item, "resource", cell->resource);
        put_quantity(item, "needs", wanted->amount, cell->resource);
        put_quantity(item, "free", free, cell->resource);
        put_quantity(item, "most", cell_capacity(cell), cell->resource);
        json_put_bool(item, "fits", misfit == NULL && wanted->amount <= free);
        if (misfit != NULL)
            json_put_text(item, "unsuitable", misfit);
        else if (wanted->amount > free)
            put_shortage(&(struct shortage){inquiry, appraisal, cell, .needs = wanted->amount},
                         item);
    }
}

void flavors_put(struct inquiry *inquiry, const struct workload *workload, struct json *answer)
{
    const struct appraisal appraisal = appraisal_of(inquiry, workload);
    const struct cluster_queue *queue = appraisal.queue;
    struct json *flavors = json_open_array(answer, "flavors");
    for (size_t s = 0; s < appraisal.demand->set_count; s++)
        for (size_t g = 0; g < queue->group_count; g++)
            for (size_t f = 0; f < queue->groups[g].flavor_count; f++)
                put_flavor(inquiry, &appraisal, &appraisal.demand->sets[s], &queue->groups[g], f,
                           flavors);
}
