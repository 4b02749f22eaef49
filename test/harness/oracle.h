/* Judges the manager by the stored objects alone. */
#ifndef HARNESS_ORACLE_H
#define HARNESS_ORACLE_H
#include "model.h"

/* How often each kind of check had something to judge. */
struct oracle_tally {
    size_t admissions, releases, waiters, preemptions;
};

/* Zeroed, but for store and tally. */
struct oracle {
    const struct store *store;
    struct oracle_tally *tally;
    struct vector views; /* the states of the queues that a lagging manager may believe in */
    struct error fault;  /* the first that oracle_notice saw; empty if none */
};

/* For on_change, with the oracle as context: checks limits, starts, and that quota outlasts pods.
 */
void oracle_notice(void *context, const struct version *change);
/* The manager has seen everything so far, and has no write under way. */
void oracle_caught_up(struct oracle *oracle);
void oracle_release(struct oracle *oracle);

/* For a manager at rest, with no pod left that should stop: Jobs, status, and who is waiting. */
bool oracle_check_rest(const struct oracle *oracle, struct error *error);
/* For an idle manager that has chosen victims since it was at rest, whose pods all still run. */
bool oracle_check_victims(const struct oracle *oracle, struct error *error);

/* The Job that owns a Workload or a pod, or NULL if it is gone. */
const struct json *oracle_owner(const struct store *store, const struct json *object);
/* NULL if the Job has none; one that holds quota if it has several. */
const struct json *oracle_workload_of(const struct store *store, const struct json *job);
bool oracle_job_ended(const struct json *job);
/* Neither gone, suspended, cancelled nor ended. */
bool oracle_job_runs(const struct json *job);
#endif
