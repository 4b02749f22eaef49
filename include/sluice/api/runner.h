/* JobRunnerGroups, their pods, and RunnerJobs. */
#ifndef SLUICE_API_RUNNER_H
#define SLUICE_API_RUNNER_H
#include "sluice/api/job.h"
#include "sluice/api/runner_link.h"

#define DEFAULT_RUNNER_NAMESPACE "sluice-runners"
#define RUNNER_PODS_MAX 10000

/* On runner pods. */
#define LABEL_RUNNER_GROUP "sluice.dev/runner-group"
#define ANNOTATION_RUNNER_LABELS "sluice.dev/runner-labels"
#define ANNOTATION_RUNNER_REVISION "sluice.dev/runner-revision"
/* How many pods in a row failed before this one, and how the last did. */
#define ANNOTATION_RUNNER_FAILURES "sluice.dev/runner-failures"
#define ANNOTATION_RUNNER_LAST_FAILURE "sluice.dev/runner-last-failure"

struct runner_group_status {
    int64_t pods, ready, busy, queued; /* negative: absent */
    struct conditions conditions;
};

struct runner_group_object {
    struct object meta;
    const struct json *labels, *annotations; /* of its metadata, or NULL */
    struct labels copied_labels;             /* for its Workloads */
    const char *cluster, *namespace;
    const char *image, *queue_name;      /* or NULL */
    const struct json *notes, *template; /* spec.labels and spec.podTemplate, or NULL */
    int64_t job_timeout;                 /* 0: none */
    int32_t desired_pods;
    bool reuse_pods;
    struct runner_group_status status;
};

struct runner_pod_object {
    struct object meta;
    /* Both NULL unless it has the label, and a JobRunnerGroup controls it. */
    const char *group_name, *group_uid;
    const char *revision, *last_failure; /* or NULL */
    const char *trouble;                 /* why it has ended or cannot start, or NULL */
    struct executor_address address;
    int32_t failures;
    bool has_address;
    bool queued;    /* it was made on the admission of a Workload */
    bool running;   /* its main container is */
    bool ended;     /* it or its main container has */
    bool stopped;   /* all of its containers have */
    bool preempted; /* by kube-scheduler */
};

enum runner_phase {
    RUNNER_PHASE_NONE,
    RUNNER_PHASE_QUEUED,
    RUNNER_PHASE_RUNNING,
    RUNNER_PHASE_SUCCEEDED,
    RUNNER_PHASE_FAILED,
    RUNNER_PHASE_CANCELED,
};

/* What is absent is NULL, or 0, or for the exit code -1. */
struct runner_job_status {
    enum runner_phase phase;
    int exit_code;
    const char *reason, *message, *pod, *pod_uid;
    int64_t queued_at, started_at, finished_at;
    uint64_t sequence;
    struct runner_job_output {
        const char *state, *message;
        int64_t log_bytes, artifacts, artifact_bytes;
    } output;
};

struct runner_job_object {
    struct object meta;
    const char *group_name;
    const char *priority_class; /* or NULL */
    struct job_traits traits;
    struct labels copied_labels; /* for its Workload */
    struct runner_task task;     /* with its own timeout; empty once it needs no pod any more */
    int64_t time_to_live;        /* TIME_NEVER: for ever */
    struct runner_job_status status;
};

kind_decoder decode_runner_group, decode_runner_pod, decode_runner_job;
bool runner_job_needs_document(const struct settings *settings, const struct object *object);

/* The one named main, or else the first, or NULL. */
const struct json *runner_main_container(const struct json *pod_spec);
const char *runner_phase_name(enum runner_phase phase);
static inline bool runner_phase_is_final(enum runner_phase phase)
{
    return phase >= RUNNER_PHASE_SUCCEEDED;
}
/* Whether it has been given a pod, and the pod is not yet through with it. */
bool runner_job_occupies_pod(const struct runner_job_object *job);
/* The merge patches between two statuses, or NULL if they are equal. */
struct json *runner_job_status_diff(struct arena *arena, const struct runner_job_status *from,
                                    const struct runner_job_status *to);
struct json *runner_group_status_diff(struct arena *arena, const struct runner_group_status *from,
                                      const struct runner_group_status *to);
#endif
