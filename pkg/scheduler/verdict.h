/*
 * Refusals that are remembered, with what they rest on. A plan sees the ledger only by asking how
 * amounts stand in its queue's cells, and by searching for victims. While those answers are the
 * same, so is the plan, and its class need not be planned again.
 */
#ifndef SLUICE_SCHEDULER_VERDICT_H
#define SLUICE_SCHEDULER_VERDICT_H
#include "plan.h"

/* Who borrows what, as found since the ledger last changed. A zeroed survey knows nothing. */
struct survey {
    struct rivals *first;
    struct arena arena;
};

/* rivals.c */

void survey_forget(struct survey *survey);
/*
 * Whether a search for victims is bound to fail, even if it ignores protection. It may say no
 * where it cannot tell. What it says of an amount also holds for more, and for a lower priority.
 */
bool survey_finds_no_victims(struct survey *survey, const struct ledger_question *question,
                             int32_t priority);

/* verdict.c. The ledger must hold no trial charges. */

/* Replaces the class's verdict with the contender's plan, or with none if that cannot be relied on.
 */
void verdict_record(struct survey *survey, const struct contender *contender);
/* A recall mostly waits for memory. Calling this for several classes first overlaps the waits. */
void verdict_prefetch(const struct queue_class *class);
/* If the class's verdict still holds, fills in what a round needs of a plan that was refused. */
bool verdict_recall(struct survey *survey, struct queue_class *class, struct plan *plan);
/* Whether every class of the queue has a verdict that holds. Its cost does not grow with them. */
bool verdicts_all_hold(struct survey *survey, struct cluster_queue *queue);
/* Lets verdicts_all_hold stop asking after premises that no verdict has any longer. */
void verdicts_sum_up(struct cluster_queue *queue);
void verdicts_forget(struct cluster_queue *queue);
#endif
