/* A Workload's spec and status. */
#ifndef SLUICE_API_WORKLOAD_H
#define SLUICE_API_WORKLOAD_H
#include "sluice/api/object.h"

struct pod_set {
    const char *name;
    struct pod_shape *shape;
    /* Of the template, without those that the Job controller or an admission adds. */
    struct labels labels, annotations;
    int32_t count;
    int32_t grace_seconds; /* that its pods have to stop */
    int32_t min_count;     /* 0: all or nothing */
    bool has_pod_affinity;
};

enum __attribute__((packed)) priority_source {
    PRIORITY_UNNAMED,
    PRIORITY_FROM_POD_CLASS,
    PRIORITY_FROM_WORKLOAD_CLASS,
};

struct workload_spec {
    const char *queue_name;     /* or NULL */
    const char *priority_class; /* or NULL */
    const char *gated_by;       /* or NULL */
    const struct pod_set *pod_sets;
    uint32_t pod_set_count;
    int32_t priority;
    int32_t max_execution_seconds; /* 0: no limit */
    enum priority_source priority_source;
    bool has_priority;
    bool inactive;
};

struct assigned_resource {
    quantity amount; /* for all pods of the set */
    const char *resource, *flavor;
};

struct pod_set_assignment {
    const char *name;
    int32_t count;
    struct assigned_resource *resources;
    size_t resource_count;
};

struct admission {
    const char *cluster_queue;
    struct pod_set_assignment *pod_sets;
    size_t pod_set_count;
};

enum check_verdict { CHECK_PENDING, CHECK_READY, CHECK_RETRY, CHECK_REJECTED };

struct check_state {
    const char *name, *message;
    enum check_verdict verdict;
    int64_t changed_at;
    int64_t requeue_after_seconds, retry_count; /* negative: absent */
    const struct json *pod_set_updates;
};

struct pod_count {
    const char *pod_set;
    int32_t count;
};

struct eviction_count {
    const char *reason, *cause;
    int64_t count;
};

/* A copy shares the lists: replace one to change it. */
struct workload_status {
    struct conditions conditions;
    const struct admission *admission;
    const struct check_state *checks;
    const struct pod_count *reclaimable;
    const struct eviction_count *evictions;
    uint32_t check_count, reclaimable_count, eviction_count;
    int32_t requeue_count;
    int64_t requeue_at; /* 0: none */
    int64_t past_execution_seconds;
};

struct workload_object {
    struct object meta;
    struct workload_spec spec;
    struct workload_status status;
    const char *owner_uid;           /* NULL for a Workload that stands alone */
    const char *job_name;            /* that its owner reference names, or NULL */
    const char *foreign_owner;       /* the kind of an owner that Sluice cannot run, or NULL */
    const struct json *other_owners; /* owner references that control nothing, or NULL */
    const char *groups, *release_by; /* its annotations for concurrency groups, or NULL */
    uint64_t sequence;               /* 0 unless Sluice made it */
    enum kind_id owner_kind;         /* KIND_COUNT if it has no owner that Sluice can run */
    int32_t group_index;             /* in a LeaderWorkerSet */
    bool external; /* a foreign owner gives back the quota itself after an eviction */
    bool of_pod_group;
    bool gated; /* its job may not run without its slots */
};

bool pod_set_equal(const struct pod_set *a, const struct pod_set *b);
struct admission *admission_copy(struct arena *arena, const struct admission *admission);
/* How many of a pod set's pods are done for good. */
int32_t workload_status_reclaimable(const struct workload_status *status, const char *pod_set);
/* The merge patch between two statuses, or NULL if they are equal. */
struct json *workload_status_diff(struct arena *arena, const struct workload_status *from,
                                  const struct workload_status *to);
/* For a status and a copy of it: a list that was replaced counts as changed. */
bool workload_status_equal(const struct workload_status *a, const struct workload_status *b);
bool workload_is_finished(const struct workload_object *workload);
/* Whether it has quota: it is admitted, or waits for its checks, or for its pods to stop. */
bool workload_is_reserving(const struct workload_object *workload);
/* Whether it has the slots of its concurrency groups. */
bool workload_has_slots(const struct workload_object *workload);
/* Whether it has quota or slots, which are kept until its job has stopped. */
bool workload_is_holding(const struct workload_object *workload);
/* Whether its job may run. One that names no queue needs only its slots. */
bool workload_may_run(const struct workload_object *workload);
/* Why its job is to be cancelled, or NULL. */
const struct condition *workload_cancellation(const struct workload_object *workload);
/* The name that Kueue gives the Workload of this job. */
const char *workload_name_for(struct arena *arena, const struct kind *kind, const char *name,
                              const char *uid);
#endif
