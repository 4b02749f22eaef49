/* Charging a Workload's admission, or a preemptor's claim, to the ledger. */
#include "life.h"

/* How long a victim without pods may keep its tree waiting, should its writes be slow. */
#define LEAVING_PATIENCE (5 * SECOND)

/* Work is overdue this long after its pods' grace period, of which an hour at most counts. */
#define STOP_ALLOWANCE (60 * SECOND)
#define GRACE_SECONDS_MAX 3600

uint64_t demand_hash(struct workloads *all, const struct demand *demand)
{
    buffer_clear(&all->text);
    demand_key(&all->text, demand);
    return text_hash(all->text.data, all->text.length);
}

static int32_t charged_pods(const struct workload_object *stored,
                            const struct pod_set_assignment *assignment)
{
    int32_t done =
        stored == NULL ? 0 : workload_status_reclaimable(&stored->status, assignment->name);
    for (size_t i = 0; done > 0 && i < stored->spec.pod_set_count; i++) {
        const struct pod_set *pod_set = &stored->spec.pod_sets[i];
        if (strcmp(pod_set->name, assignment->name) == 0)
            return MIN_OF(assignment->count, MAX_OF(pod_set->count - done, 0));
    }
    return assignment->count;
}

struct charges admission_charges(struct arena *arena, struct cluster_queue *queue,
                                 const struct admission *admission,
                                 const struct workload_object *stored)
{
    struct charges charges = {0};
    for (size_t i = 0; i < admission->pod_set_count; i++) {
        const struct pod_set_assignment *assignment = &admission->pod_sets[i];
        int32_t pods = charged_pods(stored, assignment);
        for (size_t r = 0; r < assignment->resource_count; r++) {
            const struct assigned_resource *resource = &assignment->resources[r];
            quantity amount = pods < assignment->count ? resource->amount * pods / assignment->count
                                                       : resource->amount;
            charges_add(
                arena, &charges,
                ledger_cell(&queue->all->ledger, queue->node, resource->flavor, resource->resource),
                amount);
        }
    }
    return charges;
}

static void tally(struct holding *holding, int sign)
{
    tally_add(&holding->queue->tally, &holding->charges, holding->admitted, sign);
    cluster_queue_touch(holding->queue);
    if (holding->tallied_in != NULL) {
        tally_add(&holding->tallied_in->tally, &holding->charges, holding->admitted, sign);
        local_queue_touch(holding->tallied_in);
    }
    holding->tallied = sign > 0;
}

void holding_untally(struct holding *holding)
{
    if (holding != NULL && holding->tallied)
        tally(holding, -1);
}

static void set_layers(struct holding *holding, unsigned layers)
{
    charges_book(&holding->charges, -1, holding->layers & ~layers);
    charges_book(&holding->charges, 1, layers & ~holding->layers);
    holding->layers = layers;
}

static void set_unready(struct holding *holding, bool unready)
{
    struct workloads *all = holding->workload->all;
    const struct pods_ready_settings *settings = &all->core->settings->pods_ready;
    unready = unready && settings->enabled && settings->block_admission;
    all->unready += (size_t)(unready - holding->unready);
    if (holding->unready != unready)
        cluster_queue_wake_tree(holding->queue);
    holding->unready = unready;
}

static struct holding *new_holding(struct workload *workload, struct cluster_queue *queue,
                                   const struct admission *admission,
                                   const struct workload_object *stored)
{
    struct holding *holding = workload->holding = ALLOC(struct holding);
    holding->workload = workload;
    holding->queue = queue;
    holding->member.task = holding->departure.task = &workload->task;
    holding->departure.from = queue->node;
    holding->reserved_at = workload->all->core->agenda.now;
    holding->charges = admission_charges(&holding->arena, queue, admission, stored);
    holding->flavors = ARENA_NEW(&holding->arena, struct referent *, holding->charges.count);
    for (size_t i = 0; i < holding->charges.count; i++)
        holding->flavors[i] =
            referent_hold(&queue->all->flavors, holding->charges.items[i].cell->flavor, NULL);
    list_append(&queue->holders, &holding->member.link);
    set_layers(holding, LAYER_ALL);
    return holding;
}

void holding_drop(struct workload *workload)
{
    struct holding *holding = workload->holding;
    if (holding == NULL)
        return;
    holding_untally(holding);
    set_layers(holding, 0);
    set_unready(holding, false);
    for (size_t i = 0; i < holding->charges.count; i++)
        referent_let_go(holding->flavors[i], NULL);
    if (holding->assumed == NULL && holding->preempted_at == 0)
        ledger_begin_era(&workload->all->queues->ledger, holding->queue->node);
    ranking_remove(holding);
    list_remove(&holding->member.link);
    list_remove(&holding->assumed_link);
    list_remove(&holding->departure.link);
    cluster_queue_touch(holding->queue);
    cluster_queue_wake_tree(holding->queue);
    arena_release(&holding->arena);
    free(holding->preemptor);
    free(holding);
    workload->holding = NULL;
}

static bool is_claimed(const struct holding *holding)
{
    const struct workload *preemptor = map_get(&holding->workload->all->by_key, holding->preemptor);
    return preemptor != NULL && preemptor->claim != NULL &&
           cohort_root(preemptor->claim->queue->node) == cohort_root(holding->queue->node);
}

void holding_follow(struct workload *workload)
{
    const struct workload_object *stored = workload->stored;
    const struct admission *admission = stored->status.admission;
    struct cluster_queue *queue =
        cluster_queue_open(workload->all->queues, admission->cluster_queue);
    struct charges charges =
        admission_charges(&workload->all->core->scratch, queue, admission, stored);
    struct holding *holding = workload->holding;
    if (holding == NULL || holding->queue != queue || !charges_equal(&holding->charges, &charges)) {
        holding_drop(workload);
        holding = new_holding(workload, queue, admission, stored);
        cluster_queue_wake_tree(queue);
    }
    holding->assumed = NULL;
    list_remove(&holding->assumed_link);
    const struct condition *reserved =
        conditions_true(&stored->status.conditions, CONDITION_QUOTA_RESERVED);
    holding->reserved_at = reserved == NULL ? stored->meta.created_at : reserved->changed_at;

    bool admitted = conditions_true(&stored->status.conditions, CONDITION_ADMITTED) != NULL;
    if (!holding->tallied || holding->admitted != admitted) {
        holding_untally(holding);
        holding->admitted = admitted;
        holding->tallied_in = workload->local_queue;
        tally(holding, 1);
    }
    if (!is_claimed(holding) && !writer_is_busy(&workload->slot))
        text_replace(&holding->preemptor, NULL);
}

/* Stored times are cut to whole seconds, so one more keeps the promise whole. */
static int64_t protection_end(const struct holding *holding, int64_t start)
{
    const struct cluster_queue_object *object = holding->queue->object;
    if (object != NULL && !object->interruptible)
        return TIME_NEVER;
    return object == NULL || object->min_run_time == 0
               ? 0
               : time_add(start + SECOND, object->min_run_time);
}

int64_t time_to_stop(const struct workload_spec *spec)
{
    int32_t grace = 0;
    for (size_t i = 0; i < spec->pod_set_count; i++)
        grace = MAX_OF(grace, spec->pod_sets[i].grace_seconds);
    return MIN_OF(grace, GRACE_SECONDS_MAX) * SECOND + STOP_ALLOWANCE;
}

static unsigned layers_for(struct view *view)
{
    struct holding *holding = view->workload->holding;
    const struct workload_owner *owner = view->workload->owner;
    const struct condition *evicted =
        view->reserving
            ? conditions_true(&view->workload->stored->status.conditions, CONDITION_EVICTED)
            : NULL;
    /* A job that has ended and stopped is one write from freeing its quota for whoever is next. */
    bool ending =
        owner != NULL &&
        (owner->finish_reason != NULL || status_true(view, CONDITION_CANCELLED) != NULL) &&
        (!owner->stopped || holding->layers != LAYER_ALL);
    if (evicted == NULL && !ending && holding->preemptor == NULL &&
        (!view->reserving || status_true(view, CONDITION_EVICTED) == NULL)) {
        list_remove(&holding->departure.link);
        return LAYER_ALL;
    }
    if (evicted != NULL || holding->departure.link.list == NULL)
        holding->leaving_since = evicted != NULL ? evicted->changed_at : view->core->agenda.now;
    cohort_list_departure(&holding->departure);
    return view_reached(view, holding->leaving_since + time_to_stop(&view->spec))
               ? LAYER_NOW | LAYER_SOON
               : LAYER_NOW;
}

static bool has_no_pods(const struct workload *workload)
{
    return workload->owner == NULL || !workload->owner->has_pods;
}

void holding_classify(struct view *view)
{
    struct workload *workload = view->workload;
    struct holding *holding = workload->holding;
    const struct condition *admitted = status_true(view, CONDITION_ADMITTED);
    bool foreign = workload->stored != NULL && workload->stored->foreign_owner != NULL &&
                   !workload->stored->external;
    bool beyond_reach = foreign ||
                        (workload->owner != NULL && workload->owner->finish_reason != NULL) ||
                        status_true(view, CONDITION_CANCELLED) != NULL || view->meta->deleting;
    int64_t protected_until =
        beyond_reach ? TIME_NEVER
                     : protection_end(holding, admitted != NULL ? admitted->changed_at
                                                                : holding->reserved_at);
    if (view_reached(view, protected_until))
        protected_until = 0;
    unsigned layers = layers_for(view);
    bool about_to_leave = holding->about_to_leave && layers == LAYER_NOW && has_no_pods(workload) &&
                          !view_reached(view, holding->preempted_at + LEAVING_PATIENCE);
    /* Whether a search finds enough victims can depend on the order that it meets them in. */
    bool reranked = ranking_place(holding);
    if (reranked || layers != holding->layers || about_to_leave != holding->about_to_leave ||
        (protected_until == 0) != (holding->protected_until == 0))
        cluster_queue_wake_tree(holding->queue);
    bool evicted = view->reserving &&
                   conditions_true(&workload->stored->status.conditions, CONDITION_EVICTED) != NULL;
    /* Its preemptor may have been waiting for only that. */
    if (evicted && !holding->evicted && holding->preemptor != NULL)
        cluster_queue_wake_tree(holding->queue);
    holding->evicted = evicted;
    holding->about_to_leave = about_to_leave;
    holding->protected_until = protected_until;
    set_layers(holding, layers);
    bool ready = view->reserving && conditions_true(&workload->stored->status.conditions,
                                                    CONDITION_PODS_READY) != NULL;
    /* No timeout would end the wait for work that is stopping, or is of another kind. */
    set_unready(holding,
                layers == LAYER_ALL && !foreign &&
                    (!view->reserving || ((holding->admitted || admitted != NULL) && !ready)));
}

/* Of the demand that the scheduler has decided on. */
static uint64_t decided_hash(const struct workload *workload)
{
    if (workload->claim != NULL)
        return workload->claim->demand_hash;
    const char *key = workload->place.class->demand->key;
    return text_hash(key, strlen(key));
}

static void leave_contention(struct workload *workload)
{
    workload->claim_is_ours = true;
    workload_leave_line(workload);
    workload_wake(workload);
}

void workload_assume(struct workload *workload, struct cluster_queue *queue,
                     const struct admission *admission)
{
    struct workloads *all = workload->all;
    struct holding *holding = new_holding(workload, queue, admission, NULL);
    holding->assumed = admission_copy(&holding->arena, admission);
    holding->ledger_revision = queue->all->ledger.revision;
    ranking_place(holding);
    holding->protected_until = protection_end(holding, holding->reserved_at);
    list_append(&all->assumed, &holding->assumed_link);
    set_unready(holding, true);
    holding->demand_hash = decided_hash(workload);
    leave_contention(workload);
    if (workload->claim != NULL)
        claim_free(workload);
    /* Its template is now needed sooner. */
    if (workload->owner != NULL && workload->owner->templates == NULL &&
        workload_needs_document(workload))
        agenda_wake(&all->core->agenda, workload->owner->task);
}

void claim_begin(struct workload *workload, struct cluster_queue *queue, uint64_t hash)
{
    struct claim *claim = workload->claim = ALLOC(struct claim);
    claim->workload = workload;
    claim->queue = queue;
    claim->member.task = &workload->task;
    claim->demand_hash = hash;
    list_append(&queue->claimants, &claim->member.link);
}

void workload_claim(struct workload *workload, struct cluster_queue *queue,
                    const struct charges *charges)
{
    workload->claim_is_ours = true;
    if (workload->claim == NULL) {
        claim_begin(workload, queue, decided_hash(workload));
        leave_contention(workload);
    }
    struct claim *claim = workload->claim;
    charges_book(&claim->charges, -1, LAYER_PLANNED);
    arena_release(&claim->arena);
    claim->charges = (struct charges){0};
    for (size_t i = 0; i < charges->count; i++)
        charges_add(&claim->arena, &claim->charges, charges->items[i].cell,
                    charges->items[i].amount);
    charges_book(&claim->charges, 1, LAYER_PLANNED);
}

void wake_victims(const struct workload *preemptor)
{
    LEAVING_FOR_EACH (holding, preemptor->claim->queue->node) {
        if (text_equal(holding->preemptor, preemptor->key))
            workload_wake(holding->workload);
    }
}

void claim_free(struct workload *workload)
{
    struct claim *claim = workload->claim;
    /* Those not yet evicted are spared. */
    wake_victims(workload);
    charges_book(&claim->charges, -1, LAYER_PLANNED);
    list_remove(&claim->member.link);
    cluster_queue_touch(claim->queue);
    arena_release(&claim->arena);
    free(claim);
    workload->claim = NULL;
}

void workload_drop_claim(struct workload *workload)
{
    workload->claim_is_ours = true;
    claim_free(workload);
    workload_wake(workload);
}

void workload_preempt(struct workload *victim, struct workload *preemptor, const char *reason)
{
    struct holding *holding = victim->holding;
    text_replace(&holding->preemptor, preemptor->key);
    holding->preemption_reason = reason;
    holding->preempted_at = holding->leaving_since = victim->all->core->agenda.now;
    holding->about_to_leave = has_no_pods(victim);
    cohort_list_departure(&holding->departure);
    set_layers(holding, LAYER_NOW);
    workload_wake(victim);
    workload_wake(preemptor);
}
