/* Searches for the least raise of quota, or of borrowing limits, that admits a job. */
#include "situation.h"

/* More than anyone asks for, and still safe to add up. */
#define PLENTY (QUANTITY_HUGE >> 8)
#define MOST_DOUBLINGS 8

struct candidate {
    struct charges raise; /* on every cell of its flavors, some by nothing */
    double size;
};

bool trials_succeed(struct trials *trials, struct variation variation)
{
    if (trials->budget == 0)
        return false;
    variation.subject = trials->subject;
    variation.budget = trials->budget;
    size_t work = rehearsal_run(trials->rehearsal, &variation);
    trials->budget -= MIN_OF(work, trials->budget);
    struct forecast forecast = rehearsal_forecast(trials->rehearsal, trials->subject);
    if (forecast.prospect < PROSPECT_PREEMPTS || forecast.exposed)
        return false;
    trials->last = forecast;
    return true;
}

static void shift_nominal(const struct trials *trials, const struct charges *raise, int sign)
{
    for (size_t i = 0; i < raise->count; i++)
        raise->items[i].cell->nominal += sign * raise->items[i].amount;
    cohort_recount(cohort_root(trials->appraisal.queue->node));
}

static bool try_raise(struct trials *trials, const struct charges *raise, bool probing)
{
    shift_nominal(trials, raise, 1);
    bool admitted = trials_succeed(
        trials, (struct variation){.queues_edited = true, .ends_with_subject = probing});
    shift_nominal(trials, raise, -1);
    return admitted;
}

/* Under partial admission its fewest pods will do. */
static struct demand fewest_pods(const struct appraisal *appraisal)
{
    struct demand demand = *appraisal->demand;
    demand.sets = ARENA_NEW(appraisal->arena, struct demand_set, demand.set_count);
    for (size_t i = 0; i < demand.set_count; i++) {
        demand.sets[i] = appraisal->demand->sets[i];
        demand.sets[i].count = demand.sets[i].min_count;
    }
    return demand;
}

/* Gives plenty of each group's flavor of that index, or with SIZE_MAX of all, to see what it takes.
 */
static struct candidate *candidate_for(const struct trials *trials, size_t index)
{
    struct appraisal appraisal = trials->appraisal;
    struct demand demand = fewest_pods(&appraisal);
    struct charges plenty = {0}, charges;
    appraisal.demand = &demand;
    for (size_t g = 0; g < appraisal.queue->group_count; g++) {
        const struct quota_group *group = &appraisal.queue->groups[g];
        for (size_t i = 0; i < group->flavor_count * group->resource_count; i++)
            if (index == SIZE_MAX ||
                i / group->resource_count == MIN_OF(index, group->flavor_count - 1))
                charges_add(appraisal.arena, &plenty, group->cells[i], PLENTY);
    }
    shift_nominal(trials, &plenty, 1);
    bool fits = appraise_charges(&appraisal, &charges);
    shift_nominal(trials, &plenty, -1);
    if (!fits)
        return NULL;
    struct candidate *candidate = ARENA_NEW(appraisal.arena, struct candidate, 1);
    candidate->raise = charges;
    for (size_t i = 0; i < charges.count; i++) {
        struct charge *charge = &charges.items[i];
        quantity lack = MAX_OF(charge->amount - cell_available(charge->cell, LAYER_ALL), 0);
        if (lack > 0)
            candidate->size += quantity_to_double(lack) / quantity_to_double(charge->amount);
        charge->amount = lack;
    }
    return candidate;
}

static int compare_candidates(const void *a, const void *b)
{
    return COMPARE(((const struct candidate *)a)->size, ((const struct candidate *)b)->size);
}

/* The smallest first. */
static struct vector gather_candidates(const struct trials *trials)
{
    const struct cluster_queue *queue = trials->appraisal.queue;
    struct vector candidates = {0};
    size_t most = 0;
    for (size_t g = 0; g < queue->group_count; g++)
        most = MAX_OF(most, queue->groups[g].flavor_count);
    for (size_t index = 0; index <= most; index++) {
        struct candidate *candidate = candidate_for(trials, index < most ? index : SIZE_MAX);
        VECTOR_FOR_EACH (const struct candidate, known, &candidates)
            if (candidate != NULL && charges_equal(&known->raise, &candidate->raise) &&
                charges_equal(&candidate->raise, &known->raise))
                candidate = NULL;
        if (candidate != NULL)
            vector_push(&candidates, candidate);
    }
    vector_sort(&candidates, compare_candidates);
    return candidates;
}

static quantity common_divisor(quantity a, quantity b)
{
    while (b != 0) {
        quantity rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

/* The step in which a raise of the cell can matter to the queue's line. */
static quantity step_for(const struct cluster_queue *queue, const struct charge *raise)
{
    const char *resource = raise->cell->resource;
    quantity step = text_equal(resource, "pods") ? QUANTITY_ONE : 0;
    MAP_FOR_EACH (const struct queue_class, class, &queue->line.classes) {
        for (size_t s = 0; s < class->demand->set_count; s++) {
            const struct resource_amount *request =
                resource_list_find(&class->demand->sets[s].request, resource);
            step = common_divisor(step, request == NULL ? 0 : request->amount);
        }
    }
    return common_divisor(common_divisor(step, raise->cell->nominal), raise->amount);
}

/* Lowers each amount as far as the job is still admitted. Most are at their least already. */
static void shrink(struct trials *trials, struct charges *raise)
{
    for (size_t i = 0; i < raise->count; i++) {
        struct charge *charge = &raise->items[i];
        if (charge->amount == 0)
            continue;
        quantity step = step_for(trials->appraisal.queue, charge);
        quantity enough = charge->amount / step, too_little = -1;
        for (quantity guess = enough - 1; guess > too_little && trials->budget > 0;
             guess = too_little + (enough - too_little) / 2) {
            charge->amount = guess * step;
            *(try_raise(trials, raise, false) ? &enough : &too_little) = guess;
        }
        charge->amount = enough * step;
    }
}

static size_t index_of(const struct cell *cell)
{
    size_t index = 0;
    while (cell->node->cells.items[index] != cell)
        index++;
    return index;
}

/* For when others take a raise first: sees how much of plenty is used by the job's turn. */
static bool raise_past_others(struct trials *trials, struct charges *raise)
{
    for (size_t i = 0; i < raise->count; i++)
        raise->items[i].amount = PLENTY;
    if (!try_raise(trials, raise, true))
        return false;
    for (size_t i = 0; i < raise->count; i++)
        raise->items[i].amount =
            MAX_OF(PLENTY - trials->last.spare[index_of(raise->items[i].cell)], 0);
    for (int doublings = 0; !try_raise(trials, raise, false); doublings++) {
        if (doublings == MOST_DOUBLINGS || trials->budget == 0)
            return false;
        for (size_t i = 0; i < raise->count; i++) {
            struct charge *charge = &raise->items[i];
            quantity borrowed = cell_usage(charge->cell, LAYER_NOW) - charge->cell->nominal;
            quantity more = MAX_OF(charge->amount, step_for(trials->appraisal.queue, charge));
            charge->amount += MIN_OF(MAX_OF(more, borrowed), PLENTY >> MOST_DOUBLINGS);
        }
    }
    return true;
}

static struct charges every_cell(const struct trials *trials)
{
    struct charges all = {0};
    VECTOR_FOR_EACH (struct cell, cell, &trials->appraisal.queue->node->cells)
        if (cell->declared)
            charges_add(trials->appraisal.arena, &all, cell, 0);
    return all;
}

static struct charges without_zeros(struct arena *arena, const struct charges *charges)
{
    struct charges kept = {0};
    for (size_t i = 0; i < charges->count; i++)
        if (charges->items[i].amount > 0)
            charges_add(arena, &kept, charges->items[i].cell, charges->items[i].amount);
    return kept;
}

struct charges quota_search(struct trials *trials)
{
    struct vector candidates = gather_candidates(trials);
    struct charges *found = NULL, all = every_cell(trials);
    VECTOR_FOR_EACH (struct candidate, candidate, &candidates)
        if (found == NULL && candidate->size > 0 && try_raise(trials, &candidate->raise, false))
            found = &candidate->raise;
    VECTOR_FOR_EACH (struct candidate, candidate, &candidates)
        if (found == NULL && raise_past_others(trials, &candidate->raise))
            found = &candidate->raise;
    /* Those ahead of it may lack something that it does not need itself. */
    if (found == NULL && candidates.count > 0 && raise_past_others(trials, &all))
        found = &all;
    vector_release(&candidates);
    if (found == NULL)
        return (struct charges){0};
    shrink(trials, found);
    return without_zeros(trials->appraisal.arena, found);
}

static bool try_limits(struct trials *trials, const struct charges *raise)
{
    for (size_t i = 0; i < raise->count; i++)
        raise->items[i].cell->borrowing_limit += raise->items[i].amount;
    cohort_recount(cohort_root(trials->appraisal.queue->node));
    bool admitted = trials_succeed(trials, (struct variation){.queues_edited = true});
    for (size_t i = 0; i < raise->count; i++)
        raise->items[i].cell->borrowing_limit -= raise->items[i].amount;
    cohort_recount(cohort_root(trials->appraisal.queue->node));
    return admitted;
}

/* A queue that may not be interrupted borrows nothing, whatever its limit says. */
static bool is_borrowing_limit(const struct cell *bound)
{
    const struct cluster_queue *queue = bound->node->queue;
    return bound->parent != NULL && (queue == NULL || queue->object->interruptible);
}

struct charges limit_search(struct trials *trials)
{
    struct vector candidates = gather_candidates(trials);
    struct charges found = {0};
    VECTOR_FOR_EACH (const struct candidate, candidate, &candidates) {
        struct charges lacks = without_zeros(trials->appraisal.arena, &candidate->raise);
        bool possible = found.count == 0 && lacks.count > 0;
        for (size_t i = 0; i < lacks.count; i++) {
            lacks.items[i].cell = (struct cell *)cell_bound(lacks.items[i].cell);
            possible = possible && is_borrowing_limit(lacks.items[i].cell);
        }
        if (possible && try_limits(trials, &lacks))
            found = lacks;
    }
    vector_release(&candidates);
    return found;
}
