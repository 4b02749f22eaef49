/* A cycle over one tree of queues: claims first, then rounds until nothing more fits. */
#include "round.h"

/* While admissions wait for pods to be ready, every queue competes with every other. */
static bool all_queues_compete(const struct scheduler *scheduler)
{
    const struct pods_ready_settings *pods_ready = &scheduler->core->settings->pods_ready;
    return pods_ready->enabled && pods_ready->block_admission;
}

void cycle_gather_scope(const struct scheduler *scheduler, struct cohort_node *root,
                        struct vector *scope)
{
    if (all_queues_compete(scheduler)) {
        MAP_FOR_EACH (struct cluster_queue, queue, &scheduler->workloads->queues->by_name)
            vector_push(scope, queue);
        return;
    }
    for (struct cohort_node *node = root; node != NULL; node = cohort_next(root, node)) {
        if (node->queue != NULL)
            vector_push(scope, node->queue);
    }
}

/* The same, but it may leave out queues in which nothing waits. */
static void gather_busy(const struct scheduler *scheduler, struct cohort_node *root,
                        struct vector *scope)
{
    if (all_queues_compete(scheduler)) {
        cycle_gather_scope(scheduler, root, scope);
        return;
    }
    LIST_FOR_EACH (struct cohort_node, node, &root->busy, busy_link)
        vector_push(scope, node->queue);
}

static int compare_claims(const void *a, const void *b)
{
    const struct queue_item *first = &((const struct claim *)a)->workload->place;
    const struct queue_item *second = &((const struct claim *)b)->workload->place;
    return a == b ? 0 : queue_item_before(first, second) ? -1 : 1;
}

void cycle_gather_claims(const struct vector *scope, struct vector *claims)
{
    VECTOR_FOR_EACH (struct cluster_queue, queue, scope) {
        LIST_FOR_EACH (struct claim, claim, &queue->claimants, member.link)
            vector_push(claims, claim);
    }
    vector_sort(claims, compare_claims);
}

static bool review_claims(struct scheduler *scheduler, const struct vector *scope)
{
    struct vector claims = {0};
    cycle_gather_claims(scope, &claims);
    bool all_stand = true;
    VECTOR_FOR_EACH (struct claim, claim, &claims)
        all_stand = all_stand && round_review_claim(scheduler, claim);
    vector_release(&claims);
    return all_stand;
}

/*
 * Victims without pods are a few writes from leaving, and each wakes the tree as it does. Deciding
 * meanwhile would hand out their quota by the order of those writes, not by the order of the line.
 */
static bool victims_are_leaving(struct cohort_node *root)
{
    LEAVING_FOR_EACH (holding, root) {
        if (holding->about_to_leave)
            return true;
    }
    return false;
}

enum ending {
    ENDING_PAUSED,
    ENDING_SETTLED,
    ENDING_SCREENED, /* after its last decision, every class was seen to be refused */
};

/*
 * The screen is tried when many classes are likely to be refused as before: in a tree that has been
 * woken, and after each decision. After one that fails, rounds do as much before the cycle pauses
 * or screens again. Or else screens would fill every slice of a long cycle.
 */
static enum ending play_rounds(struct scheduler *scheduler, struct cohort_node *root,
                               const struct vector *scope, bool woken)
{
    struct vector *queues = &scheduler->queues;
    bool screen_is_due = woken, screened = false;
    queues->count = 0;
    VECTOR_FOR_EACH (struct cluster_queue, queue, scope) {
        vector_push(queues, queue);
        screen_is_due |= queue->decided_in_cycle;
    }
    survey_forget(&scheduler->survey);
    scheduler->heads_tried = 0;
    size_t next_screen = 0;
    enum round_result result = ROUND_PROGRESS;
    bool awaits_victims = victims_are_leaving(root);
    while (result == ROUND_PROGRESS && !awaits_victims) {
        size_t tried = scheduler->heads_tried, decisions = scheduler->decisions;
        if (slice_is_spent(scheduler) && tried >= next_screen)
            return ENDING_PAUSED;
        if (screen_is_due && tried >= next_screen) {
            screened = screen_parks_all(scheduler, scope);
            screen_is_due = false;
            next_screen = 2 * scheduler->heads_tried - tried;
        }
        result = round_play(scheduler, queues, false);
        if (result == ROUND_STUCK)
            result = round_play(scheduler, queues, true);
        if (scheduler->decisions != decisions) {
            screen_is_due = true;
            awaits_victims = victims_are_leaving(root);
        }
    }
    return screened && !screen_is_due ? ENDING_SCREENED : ENDING_SETTLED;
}

static void end_cycle(struct cohort_node *root, const struct vector *scope, enum ending ending)
{
    /* An admission changes what others lack, whom they may preempt, and which flavors they try. */
    bool blocked = false, affects_others = ending != ENDING_SCREENED;
    VECTOR_FOR_EACH (const struct cluster_queue, queue, scope) {
        blocked |= queue->line.blocker != NULL;
        affects_others |= queue->claimants.count > 0;
    }
    VECTOR_FOR_EACH (struct cluster_queue, queue, scope) {
        if (queue->decided_in_cycle && affects_others)
            cluster_queue_wake_tree(queue);
        queue->decided_in_cycle = false;
        if (queue->line.classes.count + queue->claimants.count == 0 &&
            queue->contending.list == NULL)
            list_remove(&queue->node->busy_link);
    }
    root->contested &= blocked;
}

static void run_cycle(struct scheduler *scheduler, struct cohort_node *root, bool woken)
{
    struct vector *scope = &scheduler->scope;
    scope->count = 0;
    gather_busy(scheduler, root, scope);
    VECTOR_FOR_EACH (struct cluster_queue, queue, scope) {
        list_remove(&queue->contending);
        if (woken)
            queue_unpark(&queue->line);
    }
    struct cluster_queue *any = vector_at(scope, 0);
    if (woken && !review_claims(scheduler, scope)) {
        /* The former claimant takes its place in line first. */
        cluster_queue_wake_tree(any);
        return;
    }
    enum ending ending = play_rounds(scheduler, root, scope, woken);
    if (ending == ENDING_PAUSED)
        cluster_queue_contend(any);
    else
        end_cycle(root, scope, ending);
}

static void run(struct task *task)
{
    struct scheduler *scheduler = CONTAINER_OF(task, struct scheduler, task);
    struct cluster_queues *all = scheduler->workloads->queues;
    if (!scheduler->core->leading)
        return;
    if (!workloads_review_assumptions(scheduler->workloads)) {
        struct cluster_queue *queue =
            LIST_ITEM(all->contending.first, struct cluster_queue, contending);
        struct cohort_node *root =
            queue != NULL ? cohort_root(queue->node)
                          : LIST_ITEM(all->ledger.woken.first, struct cohort_node, woken);
        if (root == NULL)
            return;
        bool woken = root->woken.list != NULL;
        list_remove(&root->woken);
        run_cycle(scheduler, root, woken);
    }
    agenda_wake(&scheduler->core->agenda, task);
}

struct scheduler *scheduler_new(struct core *core, struct workloads *workloads)
{
    struct scheduler *scheduler = ALLOC(struct scheduler);
    scheduler->core = core;
    scheduler->workloads = workloads;
    scheduler->task = (struct task){.run = run, .stage = STAGE_SCHEDULER};
    workloads->queues->scheduler = &scheduler->task;
    return scheduler;
}

void scheduler_free(struct scheduler *scheduler)
{
    agenda_cancel(&scheduler->core->agenda, &scheduler->task);
    arena_release(&scheduler->arena);
    arena_release(&scheduler->survey.arena);
    vector_release(&scheduler->scope);
    vector_release(&scheduler->queues);
    buffer_release(&scheduler->text);
    free(scheduler);
}

bool scheduler_audit(struct scheduler *scheduler, struct error *error)
{
    struct agenda *agenda = &scheduler->core->agenda;
    MAP_FOR_EACH (struct workload, workload, &scheduler->workloads->by_key)
        workload_wake(workload);
    MAP_FOR_EACH (struct cluster_queue, queue, &scheduler->workloads->queues->by_name) {
        if (!screen_audit(scheduler, queue, error))
            return false;
        verdicts_forget(queue);
        cluster_queue_wake_tree(queue);
    }
    scheduler->last_chosen = NULL;
    while (scheduler->last_chosen == NULL && agenda_step(agenda, STAGE_COUNT))
        arena_reset(&scheduler->core->scratch);
    return scheduler->last_chosen == NULL ||
           error_set(error, "Workload %s was left waiting though it could run",
                     scheduler->last_chosen->key);
}
