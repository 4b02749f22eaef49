/* A pod that waits behind a scheduling gate, and the StatefulSet or LeaderWorkerSet above it. */
#ifndef SLUICE_API_QUEUED_POD_H
#define SLUICE_API_QUEUED_POD_H
#include "sluice/api/job.h"
#include "sluice/api/names.h"

#define LABEL_MANAGED KUEUE_GROUP "/managed"
#define FINALIZER_MANAGED KUEUE_GROUP "/managed"
#define GATE_ADMISSION KUEUE_GROUP "/admission"
#define LABEL_POD_GROUP KUEUE_GROUP "/pod-group-name" /* or an annotation */
#define ANNOTATION_POD_GROUP_SIZE KUEUE_GROUP "/pod-group-total-count"
#define ANNOTATION_FAST_ADMISSION KUEUE_GROUP "/pod-group-fast-admission"
#define ANNOTATION_SERVING KUEUE_GROUP "/pod-group-serving"
#define ANNOTATION_RETRIABLE KUEUE_GROUP "/retriable-in-group"
#define ANNOTATION_ROLE KUEUE_GROUP "/role-hash"
#define ANNOTATION_SUSPENDING_PARENT KUEUE_GROUP "/pod-suspending-parent"
#define CONDITION_TERMINATION_TARGET "TerminationTarget"

/* The values of ANNOTATION_SUSPENDING_PARENT. */
#define FRAMEWORK_DEPLOYMENT "deployment"
#define FRAMEWORK_STATEFUL_SET "statefulset"
#define FRAMEWORK_LEADER_WORKER_SET "leaderworkerset.x-k8s.io/leaderworkerset"

/* On the Workload of a group. */
#define ANNOTATION_IS_GROUP KUEUE_GROUP "/is-group-workload"
#define ANNOTATION_OWNER_KIND KUEUE_GROUP "/job-owner-gvk"
#define ANNOTATION_OWNER_NAME KUEUE_GROUP "/job-owner-name"
#define ANNOTATION_GROUP_INDEX KUEUE_GROUP "/component-workload-index"
#define CONDITION_REPLACEMENT_PODS "WaitingForReplacementPods"

/* The StatefulSet or LeaderWorkerSet that says how many pods a group has. */
struct pod_parent_name {
    enum kind_id kind; /* KIND_COUNT if there is none */
    const char *name;
    const char *uid; /* NULL where only the name is known */
    int32_t index;   /* of the group, in a LeaderWorkerSet */
};

struct queued_pod {
    struct object meta;
    struct workload_spec wanted; /* the Workload that it would ask for alone */
    struct pod_set pod_set;      /* without labels and annotations, as in Kueue */
    struct job_traits traits;
    struct labels annotations, copied_labels;
    const char *prebuilt;
    bool labelled; /* with a queue name, valid or not */
    bool managed;
    bool has_suspending_parent; /* a controller will make it again, so it needs no finalizer */
    const char *maker;          /* "Deployment", "StatefulSet", "LeaderWorkerSet" or NULL */
    struct pod_parent_name parent;
    bool is_worker; /* of a LeaderWorkerSet */

    const char *group, *role; /* NULL for a pod that stands alone */
    int32_t group_size;
    bool fast_admission, serving, unretriable;

    bool gated;
    const char **other_gates;
    size_t other_gate_count;
    bool bound;  /* to a node */
    bool forced; /* deleted with no grace period left, so nothing of it runs */
    bool ready;
    int64_t deadline_seconds; /* 0: none */
    enum job_outcome outcome;
    const char *outcome_reason, *outcome_message;
    struct conditions conditions;
};

struct pod_parent {
    struct object meta;
    struct workload_spec terms; /* its queue, priority and gates */
    struct pod_set pod_set;     /* of the StatefulSet's pods, or of the workers */
    struct labels copied_labels;
    int32_t groups, group_size;
    bool has_leader_template;
    /* The workers' template, where they are made only after their leader has started. Or NULL. */
    const struct json *late_workers;
};

kind_decoder decode_queued_pod, decode_stateful_set, decode_leader_worker_set;
void release_queued_pod(struct object *object);
void release_pod_parent(struct object *object);
bool queued_pod_needs_document(const struct settings *settings, const struct object *object);

/* NULL if it is not in the cache, or the name has gone to another. */
const struct pod_parent *pod_parent_find(const struct lookup *lookup, const char *namespace,
                                         const struct pod_parent_name *name);
/* NULL while that depends on a LeaderWorkerSet that is not in the cache. */
const char *queued_pod_workload_name(struct arena *arena, const struct lookup *lookup,
                                     const struct queued_pod *pod);
bool queued_pod_asks_for_quota(const struct lookup *lookup, const struct queued_pod *pod);
/* Whether it runs on the quota of a job above it. */
bool queued_pod_is_child(const struct lookup *lookup, const struct queued_pod *pod);
/* False for the pods of a job or a Tekton run, which takes the slots for them. */
bool queued_pod_takes_slots(const struct lookup *lookup, const struct queued_pod *pod);
enum concurrency_scope queued_pod_scope(const struct lookup *lookup, const struct queued_pod *pod);

/* Whether it names each owner in an array of references. Accepts NULL. */
bool workload_has_references(const struct workload_object *workload, const struct json *references);

/* The fields of a pod spec that make its role. They equal Kueue's, and so does their hash. */
struct json *pod_role_fields(struct arena *arena, const struct json *spec);
const char *pod_role_hash(struct arena *arena, const struct json *spec);
#endif
