/* ClusterQueues, LocalQueues and Cohorts: their states, finalizers and status. */
#ifndef SLUICE_CLUSTERQUEUE_H
#define SLUICE_CLUSTERQUEUE_H
#include "sluice/cohort.h"
#include "sluice/flavor.h"
#include "sluice/queue.h"

enum queue_state { QUEUE_MISSING, QUEUE_ACTIVE, QUEUE_SUSPENDED, QUEUE_FROZEN };

const char *queue_state_name(enum queue_state state);

/* A Workload in one of a queue's lists. It is woken when the queue's terms change. */
struct member {
    struct link link;
    struct task *task;
};

/* What the stored Workloads of a queue add up to. */
struct tally {
    size_t pending, reserving, admitted, finished; /* only a LocalQueue counts the first and last */
    struct tally_line {
        quantity reserved, admitted;
        const struct cell *cell;
    } * lines;
    size_t line_count;
};

/* Writes an object's status, but no more often than it is worth reading. */
struct status_writer {
    struct task task;
    struct write_slot slot;
    int64_t written_at;
};

/* A resource group, resolved. */
struct quota_group {
    size_t resource_count, flavor_count;
    struct referent **flavors;
    struct cell **cells; /* for each flavor in turn, one for each resource */
};

/* It exists while its object does, or something refers to its name. */
struct cluster_queue {
    const struct cluster_queue_object *object; /* NULL in QUEUE_MISSING */
    struct cohort_node *node;
    enum queue_state state;
    const char *reason; /* of its Active condition */
    char *cause;        /* what makes it inactive, as in "is stopped" */
    struct quota_group *groups;
    size_t group_count;

    struct queue line;
    struct list local_queues;
    struct list holders;   /* members with quota, stored or assumed */
    struct vector ranking; /* the same, as struct holding, the last to be preempted first */
    struct list claimants; /* members that wait for their victims to stop */
    struct tally tally;
    struct link frozen, contending;
    bool decided_in_cycle;

    struct cluster_queues *all;
    struct arena resolved;
    struct vector references; /* of struct referent */
    uint64_t terms;
    struct task task;
    struct status_writer status;
};

/* It exists while its object does, or a Workload names it. */
struct local_queue {
    char *key;
    const struct local_queue_object *object; /* or NULL */
    struct cluster_queue *cluster_queue;     /* NULL without an object */
    struct list members;
    struct tally tally;

    struct cluster_queues *all;
    struct link sibling;
    struct task task;
    struct status_writer status;
};

struct cluster_queues {
    struct core *core;
    struct ledger ledger;
    struct queue_commons lines;
    struct referents flavors, checks;
    struct map by_name, local_queues, cohorts;
    struct list frozen;
    struct list contending; /* queues with a head that has not been tried */
    struct task *scheduler; /* woken when there are such, or woken trees */
    struct task reshape, settle;
};

struct cluster_queues *cluster_queues_new(struct core *core);
/* No members may be left. */
void cluster_queues_free(struct cluster_queues *all);
/* For every change in the cache. */
void cluster_queues_changed(struct cluster_queues *all, const struct object *old,
                            const struct object *new);
void cluster_queues_report(const struct cluster_queues *all, const struct report_visitor *visitor);

/* Both make the record if there is none. Join one of its lists, or it goes again. */
struct cluster_queue *cluster_queue_open(struct cluster_queues *all, const char *name);
struct local_queue *local_queue_open(struct cluster_queues *all, const char *namespace,
                                     const char *name);
/* Call after its lists or its tally have changed. */
void cluster_queue_touch(struct cluster_queue *queue);
void local_queue_touch(struct local_queue *queue);
bool local_queue_is_active(const struct local_queue *queue);
/* Has the scheduler try this queue's new head. */
void cluster_queue_contend(struct cluster_queue *queue);
/* Has the scheduler try everything in this queue's tree again. */
void cluster_queue_wake_tree(struct cluster_queue *queue);

/* sign is 1 or -1. */
void tally_add(struct tally *tally, const struct charges *charges, bool admitted, int sign);
#endif
