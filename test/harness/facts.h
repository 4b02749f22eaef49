/* What the stored objects say of jobs, pods and Workloads, to the oracle and to the world. */
#ifndef HARNESS_FACTS_H
#define HARNESS_FACTS_H
#include "job_kinds.h"
#include "store.h"

#define SLOTS "sluice.dev/Slots"
#define CANCELLED "sluice.dev/Cancelled"
#define SET_INDEX_LABEL "leaderworkerset.sigs.k8s.io/group-index"
#define SET_INDEX_ANNOTATION "kueue.x-k8s.io/component-workload-index"
#define POD_GROUP_LABEL "kueue.x-k8s.io/pod-group-name"

/* Each accepts NULL. */
const char *fact_name(const struct json *object);
const char *fact_label(const struct json *object, const char *key);
const char *fact_annotation(const struct json *object, const char *key);
/* Of a label; 0 if there is none. */
int64_t fact_number(const struct json *object, const char *key);
bool fact_is(const struct json *object, enum type_id type);
bool fact_is_deleted(const struct json *object);
bool fact_is_tekton(const struct json *object);

/* The first owner that still exists, or NULL. */
const struct json *fact_owner(const struct store *store, const struct json *object);
bool fact_owns(const struct json *owner, const struct json *object);
/* NULL if the job has none; one that holds quota if it has several. */
const struct json *fact_workload_of(const struct store *store, const struct json *job);

/* A job here is of any kind, and may be a pod. */
bool fact_job_ended(const struct json *job);
/* Neither gone, suspended, gated, cancelled nor ended. Never true of a RunnerJob. */
bool fact_job_runs(const struct json *job);

/* Whether it was made with Sluice's gate. */
bool fact_pod_is_queued(const struct json *pod);
bool fact_pod_is_gated(const struct json *pod);
/* Whether it has not ended, and runs on what this Workload holds. */
bool fact_pod_runs_on(const struct json *pod, const struct json *workload);
#endif
