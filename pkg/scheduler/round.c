/*
 * One round: every head is planned against the same ledger, and the plans are then carried out in
 * order, each if it still holds.
 */
#include "round.h"

/*
 * Shares in several resources can make queues preempt each other in a circle. So in one era a
 * Workload preempts only so often; more often to take back its queue's own quota, so that it wins.
 */
#define PREEMPTIONS_MAX 3
#define RECLAIMS_MAX 8

struct round {
    struct scheduler *scheduler;
    bool last_resort;
    struct charges kept; /* for heads that wait; charged until the round ends */
    const struct cluster_queue *keeper;
    size_t hopefuls; /* heads that could have quota, and have not been served */
    bool progressed, admitted, claimed, skipped;
};

static struct workload *workload_of(const struct contender *contender)
{
    return CONTAINER_OF(contender->class->head, struct workload, place);
}

static bool admission_is_blocked(const struct scheduler *scheduler)
{
    return scheduler->workloads->unready > 0;
}

static bool only_reclaims(const struct bid *bid, const struct plan *plan)
{
    for (size_t i = 0; i < plan->victims.count; i++) {
        if (plan->victims.items[i].holding->queue == bid->queue)
            return false;
    }
    return plan->borrowing == 0;
}

static bool is_one_too_many(const struct workload *workload, const struct bid *bid,
                            const struct plan *plan)
{
    return plan->outcome == OUTCOME_PREEMPT &&
           workload->preemptions >= (only_reclaims(bid, plan) ? RECLAIMS_MAX : PREEMPTIONS_MAX);
}

/* A restart must not set a circle turning again. */
static bool gave_up_before(const struct workload *workload)
{
    const struct condition *waiting =
        workload->stored == NULL
            ? NULL
            : conditions_find(&workload->stored->status.conditions, CONDITION_QUOTA_RESERVED);
    return waiting != NULL && strstr(waiting->message, GAVE_UP) != NULL;
}

static void enter_era(struct workload *workload, uint64_t era)
{
    if (workload->preemption_era != era)
        workload->preemptions =
            workload->preemption_era == 0 && gave_up_before(workload) ? RECLAIMS_MAX : 0;
    workload->preemption_era = era;
}

static struct plan plan_for(struct workload *workload, struct bid *bid)
{
    if (queue_can_preempt(bid->queue) || bid->is_claimant)
        enter_era(workload, cohort_root(bid->queue->node)->era);
    struct plan plan = plan_bid(bid);
    /* From here on, a refusal has other grounds than the ledger. */
    if (plan.outcome >= OUTCOME_PREEMPT)
        bid->questions = NULL;
    if (is_one_too_many(workload, bid, &plan)) {
        struct bid modest = *bid;
        modest.own_quota_only = modest.spares_own_queue = true;
        plan = plan_bid(&modest);
        if (plan.outcome != OUTCOME_PREEMPT || is_one_too_many(workload, bid, &plan)) {
            bid->may_evict = false;
            plan = plan_bid(bid);
            plan.gave_up = true;
        }
    }
    return bid->is_claimant ? plan : plan_behind_starving(bid, plan);
}

static void carry_out(struct scheduler *scheduler, struct workload *workload,
                      struct cluster_queue *queue, const struct plan *plan)
{
    if (scheduler->rehearsal != NULL) {
        rehearsal_grant(scheduler->rehearsal, workload, plan);
        return;
    }
    queue->decided_in_cycle = true;
    scheduler->last_chosen = workload;
    scheduler->decisions++;
    survey_forget(&scheduler->survey);
    log_debug(scheduler->core->logger,
              "Workload %s gets quota in ClusterQueue %s, borrowing at height %u, with %zu victims",
              workload->key, queue->node->name, plan->borrowing, plan->victims.count);
    if (plan->outcome == OUTCOME_ADMIT) {
        workload_assume(workload, queue, &plan->admission);
        return;
    }
    workload->preemptions++;
    workload_claim(workload, queue, &plan->charges);
    for (size_t i = 0; i < plan->victims.count; i++)
        workload_preempt(plan->victims.items[i].holding->workload, workload,
                         plan->victims.items[i].reason);
}

bool claims_own_quota(const struct claim *claim)
{
    for (size_t i = 0; i < claim->charges.count; i++) {
        if (cell_borrows(claim->charges.items[i].cell, 0))
            return false;
    }
    return claim->charges.count > 0 && claim->queue->object->preemption.reclaim == PREEMPT_ANY;
}

static void charge_unevicted_victims(const struct workload *preemptor, int sign)
{
    LEAVING_FOR_EACH (victim, preemptor->claim->queue->node) {
        if (!victim->evicted && text_equal(victim->preemptor, preemptor->key))
            charges_apply(&victim->charges, sign, LAYER_PLANNED);
    }
}

/* Its admission spares the victims that are not evicted yet, which other claims must survive. */
static bool fits_with_victims_spared(const struct workload *preemptor, const struct plan *plan)
{
    charge_unevicted_victims(preemptor, 1);
    bool fits = charges_fit(&plan->charges, LAYER_PLANNED);
    charge_unevicted_victims(preemptor, -1);
    return fits;
}

struct plan round_plan_claim(struct scheduler *scheduler, struct workload *workload,
                             struct cluster_queue *queue, bool own_quota_only)
{
    struct demand demand = workload_demand(workload);
    struct bid bid = {scheduler->core,
                      &scheduler->arena,
                      queue,
                      &demand,
                      &workload->place,
                      .is_claimant = true,
                      .own_quota_only = own_quota_only};
    struct plan plan = plan_bid(&bid);
    /*
     * Behind a victim that does not stop it keeps its place, but leaves no other quota idle. Only
     * the first time: or victims that are merely slow would take turns coming back.
     */
    if (plan.outcome != OUTCOME_ADMIT && workload->preemptions <= 1 &&
        workload_awaits_overdue_victim(workload))
        plan = (struct plan){.outcome = OUTCOME_DEFERRED};
    if (plan.outcome <= OUTCOME_SHORT) {
        bid.may_evict = true;
        bid.own_quota_only = false;
        plan = plan_for(workload, &bid);
    }
    if (plan.outcome == OUTCOME_ADMIT && !fits_with_victims_spared(workload, &plan))
        plan.outcome = OUTCOME_DEFERRED;
    return plan;
}

bool round_review_claim(struct scheduler *scheduler, struct claim *claim)
{
    struct workload *workload = claim->workload;
    bool own_quota_only = claims_own_quota(claim);
    struct charges before = {0};
    for (size_t i = 0; i < claim->charges.count; i++)
        charges_add(&scheduler->arena, &before, claim->charges.items[i].cell,
                    claim->charges.items[i].amount);
    /* Its status names the victims that it still waits for. */
    workload_wake(workload);
    workload_claim(workload, claim->queue, &(struct charges){0});
    struct plan plan = round_plan_claim(scheduler, workload, claim->queue, own_quota_only);
    /* Claims that were reviewed before this one saw what it kept then. */
    claim->queue->decided_in_cycle |= !charges_equal(&before, &plan.charges);
    if (plan.outcome <= OUTCOME_SHORT)
        workload_drop_claim(workload);
    else if (plan.outcome == OUTCOME_DEFERRED ||
             (plan.outcome == OUTCOME_ADMIT && admission_is_blocked(scheduler)))
        workload_claim(workload, claim->queue, &plan.charges);
    else
        carry_out(scheduler, workload, claim->queue, &plan);
    arena_reset(&scheduler->arena);
    return plan.outcome > OUTCOME_SHORT;
}

static void turn_away(struct round *round, const struct contender *contender, const char *reason,
                      const char *message)
{
    if (round->scheduler->rehearsal != NULL)
        rehearsal_deny(workload_of(contender), &contender->plan);
    else if (!contender->recalled)
        verdict_record(&round->scheduler->survey, contender);
    if (contender->bid.queue->object->strict_fifo) {
        queue_block(contender->class, reason, message);
    } else {
        queue_park(contender->class, reason, message);
        round->progressed = true;
    }
}

const char *round_explain(struct scheduler *scheduler, const struct contender *contender)
{
    buffer_clear(&scheduler->text);
    if (scheduler->rehearsal == NULL)
        plan_explain(&contender->bid, &contender->plan, &scheduler->text);
    return buffer_text(&scheduler->text);
}

static void refuse(struct round *round, const struct contender *contender)
{
    if (contender->recalled)
        turn_away(round, contender, NULL, NULL);
    else
        turn_away(round, contender, "Pending", round_explain(round->scheduler, contender));
}

static void keep(struct round *round, struct cell *cell, quantity amount)
{
    amount = MAX_OF(amount, 0);
    charges_add(&round->scheduler->arena, &round->kept, cell, amount);
    cell_charge(cell, amount, LAYER_ALL);
}

/* Those after it in the round must not take the quota that it is waiting to get back. */
static void keep_for(struct round *round, const struct contender *contender)
{
    const struct plan *plan = &contender->plan;
    if (plan->outcome == OUTCOME_SHORT &&
        contender->bid.queue->object->preemption.reclaim == PREEMPT_ANY && !plan->meets_protection)
        return;
    if (round->keeper == NULL)
        round->keeper = contender->bid.queue;
    for (size_t i = 0; i < plan->charges.count; i++) {
        struct cell *cell = plan->charges.items[i].cell;
        quantity amount = plan->charges.items[i].amount;
        quantity own_left = cell->nominal - cell_usage(cell, LAYER_PLANNED);
        if (plan->borrowing == 0)
            amount = MIN_OF(amount, own_left);
        else if (cell->borrowing_limit != QUOTA_UNLIMITED)
            amount = MIN_OF(amount, own_left + cell->borrowing_limit);
        keep(round, cell, amount);
    }
}

static bool still_holds(const struct contender *contender)
{
    const struct plan *plan = &contender->plan;
    unsigned layers = plan->outcome == OUTCOME_ADMIT ? LAYER_ALL : future_layers(&contender->bid);
    victims_apply(&plan->victims, -1, layers);
    bool fits = charges_fit(&plan->charges, layers);
    victims_apply(&plan->victims, 1, layers);
    return fits;
}

/* Returns whether it can do without the quota that is kept for others, or has a right to it. */
static bool plan_around_kept(const struct round *round, struct contender *contender)
{
    struct workload *workload = workload_of(contender);
    /* Kept quota looks like borrowing, which would make victims of work that borrows nothing. */
    struct bid around = contender->bid;
    around.may_evict = false;
    contender->plan = plan_for(workload, &around);
    if (contender->plan.outcome == OUTCOME_ADMIT)
        return true;
    if (contender->plan.held_for == NULL && round->keeper != NULL)
        contender->plan.held_for = arena_format(
            around.arena, "the head of StrictFIFO ClusterQueue %s", round->keeper->node->name);

    contender->bid.own_quota_only = true;
    charges_apply(&round->kept, -1, LAYER_ALL);
    struct plan promised = plan_for(workload, &contender->bid);
    charges_apply(&round->kept, 1, LAYER_ALL);
    if (promised.outcome >= OUTCOME_PREEMPT)
        contender->plan = promised;
    return promised.outcome >= OUTCOME_PREEMPT;
}

static void serve(struct round *round, struct contender *contender)
{
    struct plan *plan = &contender->plan;
    if (plan->outcome < OUTCOME_PREEMPT) {
        keep_for(round, contender);
        return;
    }
    round->hopefuls--;
    /* Another's victims may have made this one's needless, so it plans again in the next round. */
    if (plan->outcome == OUTCOME_PREEMPT && round->claimed) {
        keep_for(round, contender);
        return;
    }
    if (!still_holds(contender)) {
        if (!round->last_resort || round->progressed) {
            round->skipped = true;
            return;
        }
        if (!plan_around_kept(round, contender)) {
            struct cohort_node *root = cohort_root(contender->bid.queue->node);
            contender->bid.queue->decided_in_cycle |= !root->contested;
            root->contested = true;
            refuse(round, contender);
            return;
        }
    }
    if (plan->outcome == OUTCOME_ADMIT && admission_is_blocked(round->scheduler)) {
        turn_away(round, contender, "Waiting",
                  "waiting for all admitted workloads to be in PodsReady condition");
        return;
    }
    carry_out(round->scheduler, workload_of(contender), contender->bid.queue, plan);
    round->progressed = true;
    round->admitted |= plan->outcome == OUTCOME_ADMIT;
    round->claimed |= plan->outcome == OUTCOME_PREEMPT;
}

static struct queue_class *class_to_try(struct cluster_queue *queue)
{
    struct queue_class *first = queue->state == QUEUE_ACTIVE ? queue_first(&queue->line) : NULL;
    if (first == NULL || !queue->object->strict_fifo)
        return first;
    LIST_FOR_EACH (struct claim, claim, &queue->claimants, member.link) {
        if (queue_item_before(&claim->workload->place, first->head)) {
            queue_unblock(&queue->line);
            return NULL;
        }
    }
    return first;
}

struct contender *round_plan_head(struct scheduler *scheduler, struct cluster_queue *queue,
                                  struct queue_class *class)
{
    struct contender *contender = ARENA_NEW(&scheduler->arena, struct contender, 1);
    scheduler->heads_tried++;
    queue->all->ledger.heads_tried++;
    contender->class = class;
    contender->bid = (struct bid){scheduler->core, &scheduler->arena, queue,
                                  class->demand,   class->head,       .may_evict = true};
    if (scheduler->rehearsal == NULL) {
        contender->recalled = verdict_recall(&scheduler->survey, class, &contender->plan);
        if (contender->recalled)
            return contender;
        contender->bid.questions = ARENA_NEW(&scheduler->arena, struct questions, 1);
        contender->bid.questions->survey = &scheduler->survey;
    }
    contender->plan = plan_for(workload_of(contender), &contender->bid);
    return contender;
}

static void plan_heads(struct round *round, struct vector *queues, struct vector *contenders)
{
    struct scheduler *scheduler = round->scheduler;
    VECTOR_FOR_EACH (const struct cluster_queue, queue, queues) {
        if (queue_first(&queue->line) != NULL)
            verdict_prefetch(queue_first(&queue->line));
    }
    size_t kept = 0;
    for (size_t i = 0; i < queues->count; i++) {
        struct cluster_queue *queue = queues->items[i];
        struct queue_class *class = class_to_try(queue);
        if (class == NULL)
            continue;
        queues->items[kept++] = queue;
        struct contender *contender = round_plan_head(scheduler, queue, class);
        if (contender->plan.outcome < OUTCOME_PREEMPT)
            refuse(round, contender);
        else
            round->hopefuls++;
        if (contender->plan.outcome != OUTCOME_REFUSED)
            vector_push(contenders, contender);
    }
    queues->count = kept;
}

void round_notice_attempt(struct scheduler *scheduler, bool admitted)
{
    core_notice(scheduler->core,
                (struct occurrence){.type = OCCURRENCE_ADMISSION_ATTEMPT,
                                    .reason = admitted ? "success" : "inadmissible",
                                    .stage_wait = -1});
}

enum round_result round_play(struct scheduler *scheduler, struct vector *queues, bool last_resort)
{
    struct round round = {.scheduler = scheduler, .last_resort = last_resort};
    struct vector contenders = {0};
    plan_heads(&round, queues, &contenders);
    if (round.hopefuls > 0)
        order_begin(&contenders);
    for (size_t taken = 0; round.hopefuls > 0; taken++)
        serve(&round, order_take(&contenders, taken, scheduler->core->settings->fair_sharing));
    charges_apply(&round.kept, -1, LAYER_ALL);
    vector_release(&contenders);
    arena_reset(&scheduler->arena);
    arena_reset(&scheduler->core->scratch);
    if (queues->count > 0)
        round_notice_attempt(scheduler, round.admitted);
    return round.progressed ? ROUND_PROGRESS : round.skipped ? ROUND_STUCK : ROUND_SETTLED;
}
