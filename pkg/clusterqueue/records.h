/* What the files of this module share. */
#ifndef SLUICE_CLUSTERQUEUE_RECORDS_H
#define SLUICE_CLUSTERQUEUE_RECORDS_H
#include "sluice/clusterqueue.h"

/* A Cohort object. The ledger also has a node for each cohort that is only named. */
struct cohort {
    const struct cohort_object *object;
    struct cluster_queues *all;
    struct vector references;
    struct status_writer status;
};

void cluster_queue_changed(struct cluster_queues *all, const struct object *old,
                           const struct object *new);
void cluster_queue_free(struct cluster_queue *queue);
/* Sets state, reason and cause from the object and all that it names. */
void cluster_queue_judge(struct cluster_queue *queue);
/* The pending Workloads of its LocalQueues, and those that have finished. */
struct workload_counts cluster_queue_counts(const struct cluster_queue *queue);

void local_queue_changed(struct cluster_queues *all, const struct object *old,
                         const struct object *new);
void local_queue_free(struct local_queue *queue);
/* Wakes its members, since the terms on which they wait or run have changed. */
void local_queue_wake_members(struct local_queue *queue);

void cohort_changed(struct cluster_queues *all, const struct object *old, const struct object *new);
void cohort_free(struct cohort *cohort);

void let_go_of_all(struct vector *references, struct task *watcher);
/* Zero where there is none. */
struct tally_line tally_line_of(const struct tally *tally, const struct cell *cell);

void cluster_queue_status_init(struct cluster_queue *queue);
void local_queue_status_init(struct local_queue *queue);
void cohort_status_init(struct cohort *cohort);
void status_touch(struct core *core, struct status_writer *status);
void status_drop(struct core *core, struct status_writer *status);
#endif
