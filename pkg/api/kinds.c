/* The table of kinds, and their URLs. */
#include "sluice/api/concurrency.h"
#include "sluice/api/decode.h"
#include "sluice/api/placement.h"
#include "sluice/api/queued_pod.h"
#include "sluice/api/runner.h"

#define NAMED(kind, version, resource)                                                             \
    .name = (kind), .api_version = (version), .plural = (resource),                                \
    .status_resource = resource "/status"
#define KUEUE(kind, resource) NAMED(kind, KUEUE_API_VERSION, resource), .custom = true
#define OURS(kind, resource)                                                                       \
    NAMED(kind, SLUICE_API_VERSION, resource), .custom = true, .optional = true
#define TEKTON(kind, resource)                                                                     \
    NAMED(kind, "tekton.dev/v1", resource), .custom = true, .optional = true, .namespaced = true
#define PODS(selector) NAMED("Pod", "v1", "pods"), .namespaced = true, .label_selector = (selector)
#define AS(type, decoder) .size = sizeof(struct type), .decode = (decoder)

static const struct kind kinds[KIND_DESCRIBED] = {
    [KIND_NAMESPACE] = {NAMED("Namespace", "v1", "namespaces"),
                        AS(namespace_object, decode_labels_alone)},
    [KIND_LIMIT_RANGE] = {NAMED("LimitRange", "v1", "limitranges"), .namespaced = true,
                          AS(limit_range_object, decode_limit_range)},
    [KIND_RUNTIME_CLASS] = {NAMED("RuntimeClass", "node.k8s.io/v1", "runtimeclasses"),
                            AS(runtime_class_object, decode_runtime_class)},
    [KIND_PRIORITY_CLASS] = {NAMED("PriorityClass", "scheduling.k8s.io/v1", "priorityclasses"),
                             AS(priority_class_object, decode_priority_class)},
    [KIND_WORKLOAD_PRIORITY_CLASS] = {KUEUE("WorkloadPriorityClass", "workloadpriorityclasses"),
                                      AS(priority_class_object, decode_priority_class)},
    [KIND_RESOURCE_FLAVOR] = {KUEUE("ResourceFlavor", "resourceflavors"),
                              AS(flavor_object, decode_flavor)},
    [KIND_ADMISSION_CHECK] = {KUEUE("AdmissionCheck", "admissionchecks"),
                              AS(check_object, decode_check)},
    [KIND_COHORT] = {KUEUE("Cohort", "cohorts"), AS(cohort_object, decode_cohort)},
    [KIND_CLUSTER_QUEUE] = {KUEUE("ClusterQueue", "clusterqueues"),
                            AS(cluster_queue_object, decode_cluster_queue)},
    [KIND_LOCAL_QUEUE] = {KUEUE("LocalQueue", "localqueues"), .namespaced = true,
                          AS(local_queue_object, decode_local_queue)},
    [KIND_WORKLOAD] = {KUEUE("Workload", "workloads"), .namespaced = true,
                       AS(workload_object, decode_workload), .release = release_workload},
    [KIND_JOB] = {NAMED("Job", "batch/v1", "jobs"), .namespaced = true, JOB_KIND(&batch_adapter)},
    [KIND_POD] = {PODS(LABEL_POD_SET), AS(pod_object, decode_pod),
                  .field_selector = "status.phase!=Succeeded,status.phase!=Failed"},
    [KIND_CRD] = {NAMED("CustomResourceDefinition", "apiextensions.k8s.io/v1",
                        "customresourcedefinitions"),
                  .optional = true, .metadata_only = true, AS(crd_object, decode_labels_alone)},

    [KIND_CONCURRENCY_POLICY] = {OURS("ConcurrencyPolicy", "concurrencypolicies"),
                                 AS(concurrency_policy_object, decode_concurrency_policy),
                                 .namespaced = true},
    [KIND_CLUSTER_CONCURRENCY_POLICY] = {OURS("ClusterConcurrencyPolicy",
                                              "clusterconcurrencypolicies"),
                                         AS(concurrency_policy_object, decode_concurrency_policy)},
    [KIND_CONCURRENCY_GROUP] = {OURS("ConcurrencyGroup", "concurrencygroups"),
                                AS(concurrency_group_object, decode_concurrency_group),
                                .namespaced = true},

    [KIND_PLACEMENT_POLICY] = {OURS("PlacementPolicy", "placementpolicies"),
                               AS(placement_policy_object, decode_placement_policy)},

    [KIND_RUNNER_GROUP] = {OURS("JobRunnerGroup", "jobrunnergroups"), .owns_workloads = true,
                           AS(runner_group_object, decode_runner_group)},
    [KIND_RUNNER_JOB] = {OURS("RunnerJob", "runnerjobs"), .namespaced = true,
                         AS(runner_job_object, decode_runner_job),
                         .needs_document = runner_job_needs_document, .owns_workloads = true},
    [KIND_RUNNER_POD] = {PODS(LABEL_RUNNER_GROUP), AS(runner_pod_object, decode_runner_pod)},

    [KIND_QUEUED_POD] = {PODS(KUEUE_GROUP "/managed=true"), .owns_workloads = true,
                         AS(queued_pod, decode_queued_pod), .release = release_queued_pod,
                         .needs_document = queued_pod_needs_document},
    [KIND_STATEFUL_SET] = {NAMED("StatefulSet", "apps/v1", "statefulsets"), .namespaced = true,
                           .optional = true, .label_selector = LABEL_QUEUE_NAME,
                           AS(pod_parent, decode_stateful_set), .release = release_pod_parent},
    [KIND_LEADER_WORKER_SET] =
        {NAMED("LeaderWorkerSet", "leaderworkerset.x-k8s.io/v1", "leaderworkersets"),
         .namespaced = true, .custom = true, .optional = true, .label_selector = LABEL_QUEUE_NAME,
         AS(pod_parent, decode_leader_worker_set), .release = release_pod_parent},

    [KIND_PIPELINE] = {TEKTON("Pipeline", "pipelines"), .metadata_only = true,
                       AS(object, decode_nothing)},
    [KIND_PIPELINE_RUN] = {TEKTON("PipelineRun", "pipelineruns"), JOB_KIND(&pipeline_run_adapter)},
    [KIND_TASK_RUN] = {TEKTON("TaskRun", "taskruns"), JOB_KIND(&task_run_adapter)},
};

const struct kind *kind_get(enum kind_id id)
{
    assert(id < KIND_DESCRIBED);
    return &kinds[id];
}

static bool is_turned_on(const struct settings *settings, enum kind_id id)
{
    if (id == KIND_PIPELINE || id == KIND_PIPELINE_RUN)
        return settings->pipeline_runs;
    if (id == KIND_TASK_RUN)
        return settings->task_runs;
    if (id == KIND_STATEFUL_SET)
        return settings->stateful_sets;
    if (id == KIND_LEADER_WORKER_SET)
        return settings->leader_worker_sets;
    return id != KIND_QUEUED_POD || settings->pods;
}

const struct kind *kind_followed(const struct settings *settings, enum kind_id id)
{
    if (id < KIND_DESCRIBED)
        return kinds[id].decode != NULL && is_turned_on(settings, id) ? &kinds[id] : NULL;
    size_t index = (size_t)id - KIND_DESCRIBED;
    return index < settings->described_kind_count ? &settings->described_kinds[index] : NULL;
}

const struct kind *kind_known(const struct settings *settings, enum kind_id id)
{
    return id < KIND_DESCRIBED ? kind_get(id) : kind_followed(settings, id);
}

static bool same_group(const char *a, const char *b)
{
    size_t length = strcspn(a, "/");
    return a[length] == '\0' ? strchr(b, '/') == NULL : strncmp(a, b, length + 1) == 0;
}

enum kind_id kind_of_job(const struct settings *settings, const char *api_version, const char *name)
{
    size_t end = api_version == NULL ? 0 : KIND_DESCRIBED + settings->described_kind_count;
    for (enum kind_id id = KIND_JOB; id < end; id++) {
        const struct kind *kind = kind_followed(settings, id);
        if (kind != NULL && kind->owns_workloads && text_equal(kind->name, name) &&
            same_group(kind->api_version, api_version) && (id != KIND_JOB || settings->batch_jobs))
            return id;
    }
    return KIND_COUNT;
}

void kind_path(struct buffer *out, const struct kind *kind, const char *namespace, const char *name)
{
    buffer_add(out, strchr(kind->api_version, '/') == NULL ? "/api/" : "/apis/");
    buffer_add(out, kind->api_version);
    if (kind->namespaced && namespace != NULL) {
        buffer_add(out, "/namespaces/");
        buffer_add_url_escaped(out, namespace);
    }
    buffer_add(out, "/");
    buffer_add(out, kind->plural);
    if (name != NULL) {
        buffer_add(out, "/");
        buffer_add_url_escaped(out, name);
    }
}
