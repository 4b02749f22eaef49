/* Planning one Workload's admission. Planning leaves the ledger as it found it. */
#ifndef SLUICE_SCHEDULER_PLAN_H
#define SLUICE_SCHEDULER_PLAN_H
#include "sluice/scheduler.h"
#include "sluice/scheduler/forecast.h"

/* Whether victims were sought for a cell, and whether the bid lacked anything else then. */
enum hunt { HUNT_NONE, HUNT_ALONE, HUNT_WITH_OTHERS };

/* Whether an amount fits a cell, and if not, who could make room for it. */
struct ledger_question {
    quantity amount;
    struct cell *cell;
    uint8_t hunt; /* an enum hunt */
    /* The answer, as a verdict keeps it: see cell_standing, and the changes of a root cell. */
    uint16_t standing;
    uint32_t checked_at;
};

/* All that a plan has asked of the ledger. */
struct questions {
    struct survey *survey;
    struct ledger_question *items;
    size_t count, capacity;
};

/* What is asked for, and on what terms. */
struct bid {
    struct core *core;
    struct arena *arena; /* for all that planning makes */
    struct cluster_queue *queue;
    const struct demand *demand;
    const struct queue_item *place;
    bool is_claimant;
    bool may_evict;
    bool own_quota_only; /* and only if its queue may always reclaim that */
    bool spares_own_queue;
    bool ignores_protection;
    bool now_or_never;           /* it counts on no work to stop */
    struct questions *questions; /* NULL if the plan is not to be remembered */
};

/* verdict.c */
void bid_note_question(const struct bid *bid, struct ledger_question question);

/* The layers in which the bid must fit once its victims have stopped. */
static inline unsigned future_layers(const struct bid *bid)
{
    /* A claimant waits for its victims however long they take. */
    return bid->is_claimant ? LAYER_PLANNED : LAYER_SOON | LAYER_PLANNED;
}

static inline bool queue_can_preempt(const struct cluster_queue *queue)
{
    const struct preemption_rules *rules = &queue->object->preemption;
    return rules->within_queue != PREEMPT_NEVER || rules->reclaim != PREEMPT_NEVER;
}

enum refusal_type {
    REFUSAL_NOT_COVERED,
    REFUSAL_TAINT,
    REFUSAL_AFFINITY,
    REFUSAL_OTHER_FLAVOR, /* it contradicts the flavor chosen for other resources */
    REFUSAL_CAPACITY,     /* more than the queue could ever have */
    REFUSAL_IN_USE,
};

struct refusal {
    quantity amount;
    enum refusal_type type;
    const struct demand_set *set;
    const char *flavor, *resource, *other_flavor;
    const struct taint *taint;
    const struct cell *cell;
    struct refusal *next;
};

struct victim {
    struct holding *holding;
    const char *reason;
};

struct victims {
    struct victim *items;
    size_t count;
    bool some_protected; /* the search met a minimum run time or the like */
};

#define GAVE_UP "it lost the quota each time it preempted, so it waits until some is freed"

enum outcome {
    OUTCOME_REFUSED,
    OUTCOME_SHORT,    /* quota that it is entitled to is in use, and it cannot take it */
    OUTCOME_DEFERRED, /* it fits once work that is stopping has stopped */
    OUTCOME_PREEMPT,
    OUTCOME_ADMIT,
};

struct plan {
    enum outcome outcome;
    unsigned borrowing; /* the height of the smallest subtree with quota for it; 0: its own queue */
    struct admission admission;
    struct charges charges;
    struct charges lacking; /* those of the charges that do not fit now */
    struct victims victims;
    struct refusal *refusals, *last_refusal;
    bool meets_protection; /* it would have victims, but for a minimum run time or the like */
    bool gave_up;          /* it could preempt, but has done so too often */
    const char *held_for;  /* whom the quota that is free is kept for, or NULL */
};

/* plan.c: tries all pods and then fewer. */
struct plan plan_bid(const struct bid *bid);

/* assign.c: chooses flavors for these counts of pods, one for each set. */
struct plan plan_counts(const struct bid *bid, const int32_t *counts);
struct resource_list total_request(const struct bid *bid, const struct demand_set *set,
                                   int32_t count);
/* Whether the flavor's nodes repel such pods, and why. */
bool flavor_repels(const struct flavor_object *flavor, const struct pod_shape *shape,
                   struct refusal *refusal);
/* Whether taking the amount from others is at all in order, whoever they are. */
bool is_entitled(const struct bid *bid, const struct cell *cell, quantity amount);
/* starvation.c: the plan that is left if the bid may not overtake a starving Workload. */
struct plan plan_behind_starving(const struct bid *bid, struct plan plan);
/* refusal.c */
void refusal_describe(const struct refusal *refusal, struct buffer *out);
void plan_explain(const struct bid *bid, const struct plan *plan, struct buffer *out);

/* victims.c: a minimal set whose eviction lets charges fit, or none. */
struct victims victims_find(const struct bid *bid, const struct charges *charges,
                            const struct charges *lacking);
/* Leaves aside whether its queue borrows. */
enum immunity victim_immunity(const struct bid *bid, const struct holding *holding);
void victims_apply(const struct victims *victims, int sign, unsigned layers);

/* How a branch would stand if a contender were admitted. */
struct standing {
    struct contender *contender;
    struct share share;
    bool borrows;
};

/* The head of a queue's first class, in one round. */
struct contender {
    struct bid bid;
    struct plan plan;
    struct queue_class *class;
    bool recalled;            /* its plan is that of its class's verdict */
    struct standing standing; /* of its queue, once the order has asked for it */
};

/* order.c: sorts, and then gives out the contenders one at a time, each when its turn has come. */
void order_begin(struct vector *contenders);
struct contender *order_take(struct vector *contenders, size_t taken, bool fair_sharing);
#endif
