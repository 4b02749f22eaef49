/* The labels, annotations and other names that Sluice shares with its users and with Kueue. */
#ifndef SLUICE_API_NAMES_H
#define SLUICE_API_NAMES_H

#define KUEUE_GROUP "kueue.x-k8s.io"
#define KUEUE_API_VERSION KUEUE_GROUP "/v1beta2"
#define FINALIZER_IN_USE KUEUE_GROUP "/resource-in-use"
#define SLUICE_API_VERSION "sluice.dev/v1alpha1"
#define DEFAULT_LOCAL_QUEUE "default"
#define DEFAULT_POD_SET "main"

/* On jobs. */
#define LABEL_QUEUE_NAME KUEUE_GROUP "/queue-name"
#define LABEL_PRIORITY_CLASS KUEUE_GROUP "/priority-class"
#define LABEL_MAX_EXECUTION_TIME KUEUE_GROUP "/max-exec-time-seconds"
#define LABEL_PREBUILT_WORKLOAD KUEUE_GROUP "/prebuilt-workload-name" /* or an annotation */
#define ANNOTATION_MIN_PARALLELISM KUEUE_GROUP "/job-min-parallelism"
#define ANNOTATION_COMPLETIONS_FOLLOW KUEUE_GROUP "/job-completions-equal-parallelism"
#define ANNOTATION_GATED_BY KUEUE_GROUP "/admission-gated-by"
#define ANNOTATION_ORIGINAL "sluice.dev/original"
#define ANNOTATION_ELASTIC KUEUE_GROUP "/elastic-job"
#define ANNOTATION_GROUP "sluice.dev/concurrency-group"
#define ANNOTATION_GROUP_POLICY "sluice.dev/concurrency-policy"
#define ANNOTATION_GROUP_LIMIT "sluice.dev/concurrency-limit"
#define ANNOTATION_USER "sluice.dev/user"
#define ANNOTATION_ARRIVAL "sluice.dev/arrival"
#define ANNOTATION_HELD "sluice.dev/held"
#define ANNOTATION_CANCELLED "sluice.dev/cancelled"

/* On Workloads. */
#define LABEL_JOB_UID KUEUE_GROUP "/job-uid"
#define ANNOTATION_SEQUENCE "sluice.dev/sequence"
#define ANNOTATION_GROUPS "sluice.dev/concurrency-groups"
#define ANNOTATION_GATED "sluice.dev/gated"
#define ANNOTATION_RELEASE_SLOTS "sluice.dev/release-slots"

/* On the pods of an admitted job. */
#define LABEL_POD_SET KUEUE_GROUP "/podset"
#define LABEL_LOCAL_QUEUE KUEUE_GROUP "/local-queue-name"
#define LABEL_CLUSTER_QUEUE KUEUE_GROUP "/cluster-queue-name"
#define ANNOTATION_WORKLOAD KUEUE_GROUP "/workload"
#define LABEL_CONTROLLER_UID "batch.kubernetes.io/controller-uid"
#define LABEL_OWNER_UID "sluice.dev/job-uid"

/* On ClusterQueues. */
#define ANNOTATION_MIN_RUN_TIME "sluice.dev/min-run-time"
#define ANNOTATION_INTERRUPTIBLE "sluice.dev/interruptible"
#define ANNOTATION_STARVATION_TIMEOUT "sluice.dev/starvation-timeout"

/* Condition types. */
#define CONDITION_ACTIVE "Active"
#define CONDITION_QUOTA_RESERVED "QuotaReserved"
#define CONDITION_ADMITTED "Admitted"
#define CONDITION_PODS_READY "PodsReady"
#define CONDITION_EVICTED "Evicted"
#define CONDITION_PREEMPTED "Preempted"
#define CONDITION_REQUEUED "Requeued"
#define CONDITION_FINISHED "Finished"
#define CONDITION_DEACTIVATION_TARGET "DeactivationTarget"
#define CONDITION_PREEMPTING "sluice.dev/Preempting"
#define CONDITION_SLOTS "sluice.dev/Slots"
#define CONDITION_CANCELLED "sluice.dev/Cancelled"
#endif
