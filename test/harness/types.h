/* What the API server serves. Kept apart from the core's table, so that a wrong path there fails.
 */
#ifndef HARNESS_TYPES_H
#define HARNESS_TYPES_H
#include "sluice/json.h"

enum type_id {
    TYPE_NAMESPACE,
    TYPE_LIMIT_RANGE,
    TYPE_RUNTIME_CLASS,
    TYPE_PRIORITY_CLASS,
    TYPE_WORKLOAD_PRIORITY_CLASS,
    TYPE_FLAVOR,
    TYPE_CHECK,
    TYPE_COHORT,
    TYPE_CLUSTER_QUEUE,
    TYPE_LOCAL_QUEUE,
    TYPE_WORKLOAD,
    TYPE_JOB,
    TYPE_POD,
    TYPE_EVENT,
    TYPE_DEPLOYMENT,
    TYPE_STATEFUL_SET,
    TYPE_CONCURRENCY_POLICY,
    TYPE_CLUSTER_CONCURRENCY_POLICY,
    TYPE_CONCURRENCY_GROUP,
    TYPE_PLACEMENT_POLICY,
    TYPE_RUNNER_GROUP,
    TYPE_RUNNER_JOB,
    TYPE_PIPELINE,
    TYPE_PIPELINE_RUN,
    TYPE_TASK_RUN,
    TYPE_JOB_SET,
    TYPE_MPI_JOB,
    TYPE_PYTORCH_JOB,
    TYPE_TF_JOB,
    TYPE_XGBOOST_JOB,
    TYPE_PADDLE_JOB,
    TYPE_JAX_JOB,
    TYPE_RAY_JOB,
    TYPE_RAY_CLUSTER,
    TYPE_RAY_SERVICE,
    TYPE_APP_WRAPPER,
    TYPE_TRAIN_JOB,
    TYPE_TRAINING_RUNTIME,
    TYPE_CLUSTER_TRAINING_RUNTIME,
    TYPE_LEADER_WORKER_SET,
    TYPE_WIDGET,
    TYPE_COUNT
};

struct type {
    const char *kind, *api_version, *plural;
    bool namespaced, custom, has_status;
    bool is_job; /* it has a Workload of its own */
};

const struct type *type_get(enum type_id id);
/* TYPE_COUNT for an unknown kind. */
enum type_id type_of_kind(const char *kind);
/* namespace and name may each be NULL, for a collection. */
char *type_path(struct arena *arena, enum type_id id, const char *namespace, const char *name);
#endif
