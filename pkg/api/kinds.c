/* The table of kinds, and their URLs. */
#include "sluice/api.h"

#define KUEUE(kind, resource)                                                                      \
    .name = (kind), .plural = (resource), .api_version = KUEUE_API_VERSION, .custom = true

static const struct kind kinds[KIND_COUNT] = {
    [KIND_NAMESPACE] = {.name = "Namespace", .api_version = "v1", .plural = "namespaces"},
    [KIND_LIMIT_RANGE] = {.name = "LimitRange",
                          .api_version = "v1",
                          .plural = "limitranges",
                          .namespaced = true},
    [KIND_RUNTIME_CLASS] = {.name = "RuntimeClass",
                            .api_version = "node.k8s.io/v1",
                            .plural = "runtimeclasses"},
    [KIND_PRIORITY_CLASS] = {.name = "PriorityClass",
                             .api_version = "scheduling.k8s.io/v1",
                             .plural = "priorityclasses"},
    [KIND_WORKLOAD_PRIORITY_CLASS] = {KUEUE("WorkloadPriorityClass", "workloadpriorityclasses")},
    [KIND_RESOURCE_FLAVOR] = {KUEUE("ResourceFlavor", "resourceflavors")},
    [KIND_ADMISSION_CHECK] = {KUEUE("AdmissionCheck", "admissionchecks")},
    [KIND_COHORT] = {KUEUE("Cohort", "cohorts")},
    [KIND_CLUSTER_QUEUE] = {KUEUE("ClusterQueue", "clusterqueues")},
    [KIND_LOCAL_QUEUE] = {KUEUE("LocalQueue", "localqueues"), .namespaced = true},
    [KIND_WORKLOAD] = {KUEUE("Workload", "workloads"), .namespaced = true},
    [KIND_JOB] = {.name = "Job", .api_version = "batch/v1", .plural = "jobs", .namespaced = true},
    [KIND_POD] = {.name = "Pod",
                  .api_version = "v1",
                  .plural = "pods",
                  .namespaced = true,
                  .label_selector = LABEL_POD_SET,
                  .field_selector = "status.phase!=Succeeded,status.phase!=Failed"},
};

const struct kind *kind_get(enum kind_id id)
{
    assert(id < KIND_COUNT);
    return &kinds[id];
}

void kind_path(struct buffer *out, enum kind_id id, const char *namespace, const char *name)
{
    const struct kind *kind = kind_get(id);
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
