/* Keeping verdicts, and checking their premises: for one class, or for a whole queue at once. */
#include "verdict.h"

#define CACHE_LINE 64
#define USUAL_BYTES 192 /* of a verdict */

/* Its premises are its plan's questions, with their answers. The plan's charges follow them. */
struct verdict {
    enum outcome outcome;
    unsigned borrowing;
    uint32_t charge_count, premise_count;
    struct ledger_question premises[];
};

/*
 * The premises of a queue's verdicts. Of those that differ only in the amount it keeps a pair, the
 * least and the most: as long as these two stand alike, so does every amount between them.
 */
struct premises {
    uint64_t recounts; /* of the queue's node, when they were gathered */
    int32_t priority;  /* the highest of the classes */
    uint32_t count;
    struct ledger_question pairs[][2];
};

static struct cluster_queue *queue_of(const struct queue_class *class)
{
    return CONTAINER_OF(class->queue, struct cluster_queue, line);
}

static bool still_stands(struct ledger_question *premise)
{
    uint32_t changes = premise->cell->root->changes;
    if (premise->checked_at != changes &&
        cell_standing(premise->cell, premise->amount) != premise->standing)
        return false;
    premise->checked_at = changes;
    return true;
}

static bool still_lacks_victims(struct survey *survey, const struct ledger_question *premise,
                                int32_t priority)
{
    return premise->hunt == HUNT_NONE || survey_finds_no_victims(survey, premise, priority);
}

static void add_premise(struct queue *line, const struct ledger_question *premise)
{
    struct premises *all = line->premises;
    for (uint32_t i = 0; i < all->count; i++) {
        struct ledger_question *pair = all->pairs[i];
        if (pair->cell != premise->cell || pair->standing != premise->standing ||
            pair->hunt != premise->hunt)
            continue;
        if (premise->amount < pair[0].amount)
            pair[0] = *premise;
        if (premise->amount > pair[1].amount)
            pair[1] = *premise;
        return;
    }
    all = line->premises =
        alloc_resize(all, 1, sizeof(*all) + (all->count + 1) * sizeof(all->pairs[0]));
    all->pairs[all->count][0] = all->pairs[all->count][1] = *premise;
    all->count++;
}

static void add_premises_of(const struct queue_class *class)
{
    for (uint32_t i = 0; i < class->verdict->premise_count; i++)
        add_premise(class->queue, &class->verdict->premises[i]);
    class->queue->premises->priority =
        MAX_OF(class->queue->premises->priority, class->demand->priority);
}

void verdicts_sum_up(struct cluster_queue *queue)
{
    struct queue *line = &queue->line;
    line->premises = alloc_resize(line->premises, 1, sizeof(struct premises));
    *line->premises = (struct premises){queue->node->recounts, INT32_MIN, 0};
    MAP_FOR_EACH (const struct queue_class, class, &line->classes) {
        if (class->verdict != NULL)
            add_premises_of(class);
    }
}

void verdicts_forget(struct cluster_queue *queue)
{
    MAP_FOR_EACH (struct queue_class, class, &queue->line.classes)
        queue_set_verdict(class, NULL);
    verdicts_sum_up(queue);
}

/* Every change of a spec that a plan reads, a flavor's too, has the queue's tree recounted. */
static void forget_if_recounted(struct cluster_queue *queue)
{
    if (queue->line.premises == NULL || queue->line.premises->recounts != queue->node->recounts)
        verdicts_forget(queue);
}

bool verdicts_all_hold(struct survey *survey, struct cluster_queue *queue)
{
    forget_if_recounted(queue);
    struct premises *all = queue->line.premises;
    if (queue->line.verdict_count < queue->line.classes.count)
        return false;
    for (uint32_t i = 0; i < all->count; i++) {
        struct ledger_question *pair = all->pairs[i];
        if (!still_stands(&pair[0]) || !still_stands(&pair[1]) ||
            !still_lacks_victims(survey, &pair[0], all->priority))
            return false;
    }
    return true;
}

static struct charge *charges_of(struct verdict *verdict)
{
    return (struct charge *)(void *)&verdict->premises[verdict->premise_count];
}

void verdict_prefetch(const struct queue_class *class)
{
    for (size_t offset = 0; class->verdict != NULL && offset < USUAL_BYTES; offset += CACHE_LINE)
        __builtin_prefetch((const char *)class->verdict + offset);
}

bool verdict_recall(struct survey *survey, struct queue_class *class, struct plan *plan)
{
    forget_if_recounted(queue_of(class));
    struct verdict *verdict = class->verdict;
    if (verdict == NULL)
        return false;
    for (uint32_t i = 0; i < verdict->premise_count; i++) {
        if (!still_stands(&verdict->premises[i]) ||
            !still_lacks_victims(survey, &verdict->premises[i], class->demand->priority))
            return false;
    }
    plan->outcome = verdict->outcome;
    plan->borrowing = verdict->borrowing;
    plan->charges = (struct charges){charges_of(verdict), verdict->charge_count};
    return true;
}

/* The message names Frozen queues by how much they use, which is no part of any premise. */
static bool shares_tree_with_frozen(const struct cluster_queue *queue)
{
    LIST_FOR_EACH (struct cluster_queue, frozen, &queue->all->frozen, frozen) {
        if (cohort_root(frozen->node) == cohort_root(queue->node))
            return true;
    }
    return false;
}

/* NULL if nothing short of another search could tell that it holds. */
static struct verdict *verdict_new(struct survey *survey, const struct bid *bid,
                                   const struct plan *plan)
{
    if (bid->questions == NULL || shares_tree_with_frozen(bid->queue))
        return NULL;
    size_t count = bid->questions->count;
    for (size_t i = 0; i < count; i++) {
        if (!still_lacks_victims(survey, &bid->questions->items[i], bid->demand->priority))
            return NULL;
    }
    size_t charge_count = plan->outcome == OUTCOME_REFUSED ? 0 : plan->charges.count;
    struct verdict *verdict =
        alloc_zeroed(1, sizeof(*verdict) + count * sizeof(struct ledger_question) +
                            charge_count * sizeof(struct charge));
    *verdict =
        (struct verdict){plan->outcome, plan->borrowing, (uint32_t)charge_count, (uint32_t)count};
    for (size_t i = 0; i < count; i++) {
        struct ledger_question *premise = &verdict->premises[i];
        *premise = bid->questions->items[i];
        premise->standing = cell_standing(premise->cell, premise->amount);
        premise->checked_at = premise->cell->root->changes;
    }
    for (size_t i = 0; i < charge_count; i++)
        charges_of(verdict)[i] = plan->charges.items[i];
    return verdict;
}

void verdict_record(struct survey *survey, const struct contender *contender)
{
    struct queue_class *class = contender->class;
    forget_if_recounted(contender->bid.queue);
    queue_set_verdict(class, verdict_new(survey, &contender->bid, &contender->plan));
    if (class->verdict != NULL)
        add_premises_of(class);
}

void bid_note_question(const struct bid *bid, struct ledger_question question)
{
    struct questions *all = bid->questions;
    if (all == NULL)
        return;
    for (size_t i = 0; i < all->count; i++) {
        struct ledger_question *known = &all->items[i];
        if (known->cell == question.cell && known->amount == question.amount) {
            known->hunt = MAX_OF(known->hunt, question.hunt);
            return;
        }
    }
    if (all->count == all->capacity) {
        all->capacity = MAX_OF(2 * all->capacity, 4);
        struct ledger_question *items =
            ARENA_NEW(bid->arena, struct ledger_question, all->capacity);
        for (size_t i = 0; i < all->count; i++)
            items[i] = all->items[i];
        all->items = items;
    }
    all->items[all->count++] = question;
}
