/* Judges the manager by the stored objects alone. */
#ifndef HARNESS_ORACLE_H
#define HARNESS_ORACLE_H
#include "facts.h"
#include "model.h"

/* How often each kind of check had something to judge. */
struct oracle_tally {
    size_t admissions, releases, waiters, preemptions, job_starts, pod_starts, runner_pods, checks;
};

/* Zeroed, but for store and tally. */
struct oracle {
    const struct store *store;
    struct oracle_tally *tally;
    struct vector views;  /* the states of the queues that a lagging manager may believe in */
    bool runners_go_free; /* it may believe that the runner group has no queue */
    struct error fault;   /* the first that oracle_notice saw; empty if none */
};

/* For on_change, with the oracle as context: checks limits, starts, and that quota outlasts pods.
 */
void oracle_notice(void *context, const struct version *change);
/* Whether objects of this type decide what a queue admits. */
bool oracle_shapes_queues(enum type_id type);
/* The manager has seen everything so far, and has no write under way. */
void oracle_caught_up(struct oracle *oracle);
void oracle_release(struct oracle *oracle);

/* For a manager at rest, with no pod left that should stop: Jobs, status, and who is waiting. */
bool oracle_check_rest(const struct oracle *oracle, struct error *error);
/*
 * For an idle manager that has chosen victims since it was at rest, whose pods all still run.
 * newcomer is the one Workload that has arrived since, or NULL.
 */
bool oracle_check_victims(const struct oracle *oracle, const struct json *newcomer,
                          struct error *error);

/* oracle_jobs.c: the part of oracle_check_rest that is about each job, pod and Workload. */
bool oracle_check_jobs(const struct store *store, struct error *error);
/* Whether it is a pod group's, and some of the pods are still to be made. */
bool oracle_lacks_pods(const struct store *store, const struct json *workload);
/* Whether its queue froze between its reservation and the answer of its check. */
bool oracle_awaits_thaw(const struct store *store, const struct json *workload);

/* test/explain reads Jobs by these names. */
#define oracle_job_runs fact_job_runs
#define oracle_workload_of fact_workload_of
#endif
