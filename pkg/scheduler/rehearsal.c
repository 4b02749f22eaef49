/*
 * Plays the real rounds with stand-ins. Each queue's line is swapped for one of stand-ins, what
 * they are granted is charged to the ledger, and all is put back afterwards. It ends at the first
 * preemption, since what follows one depends on when its victims stop.
 */
#include "rehearsal.h"

static struct charges charge(struct rehearsal *rehearsal, const struct charges *charges, int sign,
                             unsigned layers)
{
    struct grant *grant = ARENA_NEW(&rehearsal->run, struct grant, 1);
    *grant = (struct grant){.layers = layers, .sign = sign, .next = rehearsal->grants};
    for (size_t i = 0; i < charges->count; i++)
        charges_add(&rehearsal->run, &grant->charges, charges->items[i].cell,
                    charges->items[i].amount);
    charges_apply(charges, sign, layers);
    rehearsal->grants = grant;
    return grant->charges;
}

/* Makes it someone whom later heads may choose as a victim. */
static const struct holding *rank(struct cast *cast, const struct queue_item *place,
                                  struct charges charges)
{
    struct cluster_queue *queue = cast->queue;
    if (!cast->ranking_swapped) {
        cast->ranking_swapped = true;
        cast->ranking = queue->ranking;
        queue->ranking = (struct vector){0};
        VECTOR_FOR_EACH (struct holding, holding, &cast->ranking)
            vector_push(&queue->ranking, holding);
    }
    struct holding *holding = ARENA_NEW(&cast->rehearsal->run, struct holding, 1);
    bool protected = !queue->object->interruptible || queue->object->min_run_time > 0;
    *holding =
        (struct holding){.queue = queue,
                         .charges = charges,
                         .layers = LAYER_ALL,
                         .seniority = {place->priority, cast->rehearsal->core.agenda.now / SECOND,
                                       place->since, place->sequence, place->key},
                         .protected_until = protected ? TIME_NEVER : 0};
    size_t at = queue->ranking.count;
    while (at > 0 && seniority_compare(&((struct holding *)queue->ranking.items[at - 1])->seniority,
                                       &holding->seniority) < 0)
        at--;
    vector_insert(&queue->ranking, at, holding);
    return holding;
}

static bool is_exposed(const struct rehearsal *rehearsal, const struct plan *plan)
{
    bool borrows = false, anyone_reclaims = false;
    victims_apply(&plan->victims, -1, LAYER_PLANNED);
    for (size_t i = 0; i < plan->charges.count; i++)
        borrows |= cell_borrows(plan->charges.items[i].cell, plan->charges.items[i].amount);
    victims_apply(&plan->victims, 1, LAYER_PLANNED);
    VECTOR_FOR_EACH (const struct cluster_queue, other, &rehearsal->scope)
        anyone_reclaims |=
            other->state == QUEUE_ACTIVE && other->object->preemption.reclaim != PREEMPT_NEVER;
    return borrows && anyone_reclaims;
}

static void note_subject(struct rehearsal *rehearsal, const struct cluster_queue *queue,
                         const struct plan *plan)
{
    const struct vector *cells = &queue->node->cells;
    quantity *spare = ARENA_NEW(&rehearsal->run, quantity, cells->count);
    for (size_t i = 0; i < cells->count; i++)
        spare[i] = cell_available(cells->items[i], LAYER_ALL);
    rehearsal->subject = (struct forecast){
        .prospect = plan->outcome == OUTCOME_ADMIT ? PROSPECT_ADMITTED : PROSPECT_PREEMPTS,
        .victims = plan->victims.count,
        .exposed = plan->outcome != OUTCOME_ADMIT && is_exposed(rehearsal, plan),
        .spare = spare};
    rehearsal->over |= rehearsal->variation.ends_with_subject || !rehearsal->anyone_preempts;
}

static void hold_back_others(struct rehearsal *rehearsal)
{
    const struct pods_ready_settings *pods_ready = &rehearsal->core.settings->pods_ready;
    rehearsal->workloads.unready += pods_ready->enabled && pods_ready->block_admission;
}

void rehearsal_grant(struct rehearsal *rehearsal, struct workload *workload,
                     const struct plan *plan)
{
    const struct stand_in *stand_in = CONTAINER_OF(workload, struct stand_in, workload);
    struct troupe *troupe = stand_in->troupe;
    bool is_subject = stand_in->real == rehearsal->variation.subject;
    if (rehearsal->over)
        return;
    if (plan->outcome != OUTCOME_ADMIT) {
        rehearsal->over = rehearsal->unsettled = true;
        rehearsal->preemptor = stand_in->real;
        for (size_t i = 0; i < plan->victims.count; i++)
            if (plan->victims.items[i].holding == rehearsal->subject_holding)
                rehearsal->subject.prospect = PROSPECT_UNSETTLED;
        if (is_subject)
            note_subject(rehearsal, troupe->cast->queue, plan);
        return;
    }
    struct charges charges = charge(rehearsal, &plan->charges, 1, LAYER_ALL);
    const struct holding *holding =
        rehearsal->anyone_preempts ? rank(troupe->cast, &workload->place, charges) : NULL;
    if (is_subject) {
        rehearsal->subject_holding = holding;
        note_subject(rehearsal, troupe->cast->queue, plan);
    }
    hold_back_others(rehearsal);
    rehearsal->granted = true;
    troupe_call_next(troupe);
}

void rehearsal_deny(struct workload *workload, const struct plan *plan)
{
    struct troupe *troupe = CONTAINER_OF(workload, struct stand_in, workload)->troupe;
    troupe->forecast =
        (struct forecast){.awaits_pods = plan->outcome == OUTCOME_ADMIT,
                          .held_for = arena_text(&troupe->cast->rehearsal->run, plan->held_for),
                          .gave_up = plan->gave_up};
}

static void review_claims(struct rehearsal *rehearsal)
{
    struct vector claims = {0};
    cycle_gather_claims(&rehearsal->scope, &claims);
    VECTOR_FOR_EACH (struct claim, claim, &claims) {
        struct workload *workload = claim->workload;
        uint64_t era = workload->preemption_era;
        uint8_t preemptions = workload->preemptions;
        bool own_quota_only = claims_own_quota(claim);
        charge(rehearsal, &claim->charges, -1, LAYER_PLANNED);
        struct plan plan =
            round_plan_claim(&rehearsal->scheduler, workload, claim->queue, own_quota_only);
        workload->preemption_era = era;
        workload->preemptions = preemptions;
        bool admitted = plan.outcome == OUTCOME_ADMIT && rehearsal->workloads.unready == 0;
        if (plan.outcome == OUTCOME_ADMIT || plan.outcome == OUTCOME_DEFERRED)
            charge(rehearsal, &plan.charges, 1, admitted ? LAYER_ALL : LAYER_PLANNED);
        else
            rehearsal->over = rehearsal->unsettled = true;
        if (admitted)
            hold_back_others(rehearsal);
        /* It stays among its queue's claimants, where it may seem to hold up the line. */
        rehearsal->unsettled |= admitted && claim->queue->object->strict_fifo;
    }
    vector_release(&claims);
}

static size_t play_cycle(struct rehearsal *rehearsal, size_t work)
{
    struct scheduler *scheduler = &rehearsal->scheduler;
    struct vector queues = {0};
    VECTOR_FOR_EACH (struct cluster_queue, queue, &rehearsal->scope) {
        queue_unpark(&queue->line);
        vector_push(&queues, queue);
    }
    for (enum round_result result = ROUND_PROGRESS; result == ROUND_PROGRESS && !rehearsal->over;) {
        result = round_play(scheduler, &queues, false);
        if (result == ROUND_STUCK && !rehearsal->over)
            result = round_play(scheduler, &queues, true);
        /* Under fair sharing the order is found anew for each head. */
        work += queues.count * (rehearsal->core.settings->fair_sharing ? 1 + queues.count / 8 : 1);
        if (rehearsal->variation.budget > 0 && work > rehearsal->variation.budget) {
            rehearsal->over = rehearsal->unsettled = true;
            rehearsal->subject.prospect = PROSPECT_UNSETTLED;
        }
    }
    vector_release(&queues);
    return work;
}

size_t rehearsal_run(struct rehearsal *rehearsal, const struct variation *variation)
{
    size_t unready = rehearsal->workloads.unready;
    arena_reset(&rehearsal->run);
    rehearsal->variation = *variation;
    rehearsal->subject = (struct forecast){0};
    rehearsal->subject_holding = NULL;
    rehearsal->preemptor = NULL;
    rehearsal->over = rehearsal->unsettled = false;
    size_t work = rehearsal_set_the_stage(rehearsal);
    review_claims(rehearsal);
    for (rehearsal->granted = true; rehearsal->granted && !rehearsal->over;) {
        rehearsal->granted = false;
        work = play_cycle(rehearsal, work);
    }
    rehearsal_clear_the_stage(rehearsal);
    rehearsal->workloads.unready = unready;
    return work;
}

struct forecast rehearsal_forecast(const struct rehearsal *rehearsal,
                                   const struct workload *workload)
{
    const struct variation *variation = &rehearsal->variation;
    if (workload == variation->subject && rehearsal->subject.spare != NULL)
        return rehearsal->subject;
    if (workload == rehearsal->preemptor)
        return (struct forecast){.prospect = PROSPECT_PREEMPTS};
    const struct cast *cast =
        map_get(&rehearsal->casts, workload->local_queue->cluster_queue->node->name);
    const struct troupe *troupe = map_get(&cast->troupes, workload->place.class->demand->key);
    if (workload != variation->subject &&
        (troupe->waiting == NULL ||
         queue_item_before(&workload->place, &troupe->waiting->real->place)))
        return (struct forecast){.prospect = PROSPECT_ADMITTED};
    struct forecast forecast = troupe->forecast;
    forecast.prospect = rehearsal->unsettled ? PROSPECT_UNSETTLED : PROSPECT_WAITS;
    return forecast;
}

struct rehearsal *rehearsal_new(struct workloads *workloads, struct cluster_queue *queue)
{
    struct rehearsal *rehearsal = ALLOC(struct rehearsal);
    rehearsal->core = (struct core){.settings = workloads->core->settings,
                                    .agenda.now = workloads->core->agenda.now};
    rehearsal->lines.agenda = &rehearsal->agenda;
    rehearsal->workloads =
        (struct workloads){.queues = workloads->queues, .unready = workloads->unready};
    rehearsal->scheduler = (struct scheduler){
        .core = &rehearsal->core, .workloads = &rehearsal->workloads, .rehearsal = rehearsal};
    cycle_gather_scope(&rehearsal->scheduler, cohort_root(queue->node), &rehearsal->scope);
    VECTOR_FOR_EACH (struct cluster_queue, member, &rehearsal->scope) {
        struct cast *cast = ARENA_NEW(&rehearsal->arena, struct cast, 1);
        *cast = (struct cast){.rehearsal = rehearsal, .queue = member};
        map_put(&rehearsal->casts, member->node->name, cast);
        MAP_FOR_EACH (const struct queue_class, class, &member->line.classes) {
            struct troupe *troupe = ARENA_NEW(&rehearsal->arena, struct troupe, 1);
            troupe->cast = cast;
            troupe->class = class;
            troupe->demand = class->demand;
            troupe->key = class->demand->key;
            map_put(&cast->troupes, class->demand->key, troupe);
        }
    }
    return rehearsal;
}

void rehearsal_free(struct rehearsal *rehearsal)
{
    MAP_FOR_EACH (struct cast, cast, &rehearsal->casts) {
        MAP_FOR_EACH (struct troupe, troupe, &cast->troupes)
            vector_release(&troupe->members);
        map_release(&cast->troupes);
    }
    map_release(&rehearsal->casts);
    vector_release(&rehearsal->scope);
    agenda_release(&rehearsal->agenda);
    arena_release(&rehearsal->scheduler.arena);
    buffer_release(&rehearsal->scheduler.text);
    arena_release(&rehearsal->run);
    arena_release(&rehearsal->arena);
    free(rehearsal);
}
