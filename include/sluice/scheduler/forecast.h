/*
 * What the scheduler would do, asked of the code that does it. Nothing here leaves a trace, and it
 * works in a core that does not lead. No task before the scheduler's stage may be waiting.
 */
#ifndef SLUICE_SCHEDULER_FORECAST_H
#define SLUICE_SCHEDULER_FORECAST_H
#include "sluice/workload.h"

/* A cycle that is only rehearsed, for the tree of one queue. The core must not change meanwhile. */
struct rehearsal;

/* How one run differs from the truth. The caller may also edit quota and queues between runs. */
struct variation {
    const struct workload *subject; /* in line; or NULL */
    const struct demand *demand;    /* in place of the subject's own; or NULL */
    bool queues_edited;
    bool ends_with_subject; /* it does not go on to see whether others take the quota back */
    size_t budget;          /* of work, about one for each head tried; 0: no limit */
};

enum prospect {
    PROSPECT_UNSETTLED, /* it depends on others' preemptions, or the budget ran out */
    PROSPECT_WAITS,
    PROSPECT_PREEMPTS,
    PROSPECT_ADMITTED,
};

/* Valid until the next run. */
struct forecast {
    enum prospect prospect;
    bool awaits_pods;     /* of other Workloads, to be ready */
    const char *held_for; /* whom the quota that is free is kept for, or NULL */
    bool gave_up;         /* it has preempted too often in vain */
    /* These are only of the subject. */
    size_t victims;
    bool exposed; /* it preempts and borrows, so that its victims may take the quota back */
    const quantity *spare; /* for each cell of its queue, what was left once it had its quota */
};

struct rehearsal *rehearsal_new(struct workloads *workloads, struct cluster_queue *queue);
void rehearsal_free(struct rehearsal *rehearsal);
/* Returns the work that it took. */
size_t rehearsal_run(struct rehearsal *rehearsal, const struct variation *variation);
/* Of a Workload in line in that tree. */
struct forecast rehearsal_forecast(const struct rehearsal *rehearsal,
                                   const struct workload *workload);

/* One demand against the ledger as it is, whoever else waits. Results are in arena. */
struct appraisal {
    struct core *core;
    struct arena *arena;
    struct cluster_queue *queue;
    const struct demand *demand;
    const struct queue_item *place;
};

enum fitness {
    FITNESS_NEVER, /* not even if nothing ran anywhere */
    FITNESS_LATER,
    FITNESS_WHEN_STOPPED, /* once work that is stopping has stopped */
    FITNESS_BY_PREEMPTING,
    FITNESS_NOW,
};

struct fit_report {
    enum fitness fitness;
    const char *message;  /* as a condition has it; empty if it fits now */
    const char *resource; /* the first that is lacking, or NULL */
};

struct fit_report appraise_fit(const struct appraisal *appraisal);
/* Whether it fits now without preempting, and with which charges. */
bool appraise_charges(const struct appraisal *appraisal, struct charges *charges);
/* What the fewest pods that a set can do with take from the queue. */
struct resource_list appraise_request(const struct appraisal *appraisal,
                                      const struct demand_set *set);
/* Why the set's pods cannot go to the flavor's nodes, or NULL. */
const char *appraise_nodes(const struct appraisal *appraisal, const struct demand_set *set,
                           const struct flavor_object *flavor);
/* Whether it may preempt anyone at all for that much of a cell. */
bool appraise_entitlement(const struct appraisal *appraisal, const struct cell *cell,
                          quantity amount);

/* Whether there are victims for that much of a cell, were nothing else needed. */
bool appraise_victims(const struct appraisal *appraisal, const struct cell *cell, quantity amount);

/* What keeps a holder from being a candidate for preemption. */
enum immunity {
    IMMUNITY_NONE,
    IMMUNITY_POLICY,    /* the policy for its queue is Never */
    IMMUNITY_OWN_QUOTA, /* its queue borrows none of the cell */
    IMMUNITY_PRIORITY,
    IMMUNITY_STOPPING,
    IMMUNITY_PROTECTED, /* by a minimum run time or the like */
    IMMUNITY_COUNT
};

enum immunity appraise_holder(const struct appraisal *appraisal, const struct cell *cell,
                              const struct holding *holding);
#endif
