/* The scheduler's state, and one round of a cycle. */
#ifndef SLUICE_SCHEDULER_ROUND_H
#define SLUICE_SCHEDULER_ROUND_H
#include "plan.h"

struct scheduler {
    struct core *core;
    struct workloads *workloads;
    struct task task;
    struct arena arena; /* for one round */
    struct buffer text;
    size_t heads_tried;
    const struct workload *last_chosen; /* for the audit */
};

enum round_result {
    ROUND_SETTLED, /* another round would do the same */
    ROUND_STUCK,   /* some heads would fit, but for quota kept for heads that do not */
    ROUND_PROGRESS,
};

/*
 * Tries the head of each queue once, and drops from queues those that have none. In the last resort
 * a head that is in the way of kept quota tries its other flavors, and is refused if none fits.
 */
enum round_result round_play(struct scheduler *scheduler, struct vector *queues, bool last_resort);
/* Admits the preemptor if its victims have stopped. Returns false if it must go back in line. */
bool round_review_claim(struct scheduler *scheduler, struct claim *claim);
#endif
