/* What the core tells those who only read it: things that happened, and the state as it is. */
#ifndef SLUICE_API_REPORT_H
#define SLUICE_API_REPORT_H
#include "sluice/api/quantity.h"

enum occurrence_type {
    OCCURRENCE_ADMISSION_ATTEMPT, /* reason: "success" or "inadmissible"; names no queue */
    OCCURRENCE_QUOTA_RESERVED,    /* wait: since it was queued */
    OCCURRENCE_ADMITTED,          /* wait: since it was queued; stage_wait: for checks, or -1 */
    OCCURRENCE_PODS_READY,        /* wait: since it was queued; stage_wait: since admission */
    OCCURRENCE_EVICTED,   /* reason, cause, first; stage_wait: since its pods were ready, or -1 */
    OCCURRENCE_RELEASED,  /* after an eviction; reason; stage_wait: since the eviction */
    OCCURRENCE_PREEMPTED, /* reason; cluster_queue is the preemptor's */
    OCCURRENCE_FINISHED,
    OCCURRENCE_GATE_OPENED, /* cause: the gate; reason: "true" in a group; wait: since admission */
    OCCURRENCE_SLOTS_GRANTED, /* policy; wait: for the slots */
    OCCURRENCE_CANCELLED,     /* policy, reason */
    OCCURRENCE_CLUSTER_QUEUE_DELETED,
    OCCURRENCE_LOCAL_QUEUE_DELETED,
};

/* Strings are never NULL, and valid only during the call. Waits are nanoseconds. */
struct occurrence {
    enum occurrence_type type;
    const char *cluster_queue, *namespace, *local_queue, *priority_class;
    const char *reason, *cause;
    const char *policy; /* as in a concurrency_report, with namespace */
    bool first;         /* the Workload's first eviction for this reason and cause */
    int64_t wait, stage_wait;
};

struct observer {
    void (*notice)(void *context, const struct occurrence *occurrence);
    void *context;
};

/* Amounts are in the resource's own unit. */
struct quota_report {
    const char *flavor, *resource;
    double nominal;
    double borrowing_limit, lending_limit; /* negative: none */
    double reserved, admitted;             /* of a cohort: summed over the queues below it */
    double subtree_quota;                  /* its own quota and all that its children lend it */
};

struct workload_counts {
    size_t pending_active, pending_inadmissible;
    size_t reserving; /* includes the admitted */
    size_t admitted, finished;
};

/* The part that ClusterQueues, LocalQueues and cohorts share. Strings are never NULL. */
struct usage_report {
    const char *name;
    struct workload_counts counts;
    const struct quota_report *quotas;
    size_t quota_count;
};

struct cluster_queue_report {
    struct usage_report usage;
    struct resource_list pending; /* what those in line request, of each resource that it covers */
    const char *cohort, *root_cohort;
    const char *state;  /* "Active", "Suspended" or "Frozen" */
    const char *reason; /* of the Active condition */
    bool terminating;
    double weighted_share; /* negative where fair sharing is off; may be infinite */
};

struct local_queue_report {
    struct usage_report usage;
    const char *namespace;
    bool active;
};

struct cohort_report {
    struct usage_report usage;
    const char *parent, *root;
    double weighted_share;
};

/* The jobs in the groups of one policy. */
struct concurrency_report {
    const char *namespace; /* "" for a ClusterConcurrencyPolicy */
    const char *policy;    /* "" for the annotations of a namespace */
    size_t active, queued, stuck;
};

/* Each report is valid only during its call. A NULL function is skipped. */
struct report_visitor {
    void (*cluster_queue)(void *context, const struct cluster_queue_report *report);
    void (*local_queue)(void *context, const struct local_queue_report *report);
    void (*cohort)(void *context, const struct cohort_report *report);
    void (*concurrency)(void *context, const struct concurrency_report *report);
    void *context;
    /* If parts is set, queues and cohorts are divided among so many by name, and one is visited. */
    unsigned part, parts;
};
#endif
