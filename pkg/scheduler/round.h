/* The scheduler's state, and one round of a cycle. */
#ifndef SLUICE_SCHEDULER_ROUND_H
#define SLUICE_SCHEDULER_ROUND_H
#include "verdict.h"

/* After this many heads a cycle pauses, so that the loop can turn. */
#define SLICE_HEADS 1024

struct scheduler {
    struct core *core;
    struct workloads *workloads;
    struct task task;
    struct arena arena; /* for one round */
    struct buffer text;
    struct survey survey;
    struct vector scope, queues; /* of a cycle: all its queues, and those that still have heads */
    size_t heads_tried;          /* in this slice */
    size_t decisions;
    const struct workload *last_chosen; /* for the audit */
    struct rehearsal *rehearsal; /* if set, it hears of decisions in place of the Workloads */
};

static inline bool slice_is_spent(const struct scheduler *scheduler)
{
    return scheduler->heads_tried >= SLICE_HEADS;
}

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
/* In the round's arena. Its bid keeps its questions only if the ledger alone refuses it. */
struct contender *round_plan_head(struct scheduler *scheduler, struct cluster_queue *queue,
                                  struct queue_class *class);
/* The message of its refusal, until the next call. */
const char *round_explain(struct scheduler *scheduler, const struct contender *contender);
void round_notice_attempt(struct scheduler *scheduler, bool admitted);
/* The preemptor's plan as things stand. Its claim's own charges must be out of the ledger. */
struct plan round_plan_claim(struct scheduler *scheduler, struct workload *workload,
                             struct cluster_queue *queue, bool own_quota_only);
/* Whether it must not use its turn ahead of everyone to borrow what is kept for others. */
bool claims_own_quota(const struct claim *claim);
/* Admits the preemptor if its victims have stopped. Returns false if it must go back in line. */
bool round_review_claim(struct scheduler *scheduler, struct claim *claim);

/* screen.c: if no class can have quota, does what rounds would, but for blocking StrictFIFO heads.
 */
bool screen_parks_all(struct scheduler *scheduler, const struct vector *queues);
/* Checks each of the queue's verdicts that holds against a new plan. */
bool screen_audit(struct scheduler *scheduler, struct cluster_queue *queue, struct error *error);

/* cycle.c: appends the queues that compete with those below root. */
void cycle_gather_scope(const struct scheduler *scheduler, struct cohort_node *root,
                        struct vector *scope);
/* Appends their claims, in the order in which they are reviewed. */
void cycle_gather_claims(const struct vector *scope, struct vector *claims);

/* rehearsal.c. Each workload is a stand-in. */
void rehearsal_grant(struct rehearsal *rehearsal, struct workload *workload,
                     const struct plan *plan);
void rehearsal_deny(struct workload *workload, const struct plan *plan);
#endif
