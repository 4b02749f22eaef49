/* The table of what the API server serves. */
#include "types.h"

#define KUEUE "kueue.x-k8s.io/v1beta2"

static const struct type types[TYPE_COUNT] = {
    [TYPE_NAMESPACE] = {"Namespace", "v1", "namespaces"},
    [TYPE_LIMIT_RANGE] = {"LimitRange", "v1", "limitranges", .namespaced = true},
    [TYPE_RUNTIME_CLASS] = {"RuntimeClass", "node.k8s.io/v1", "runtimeclasses"},
    [TYPE_PRIORITY_CLASS] = {"PriorityClass", "scheduling.k8s.io/v1", "priorityclasses"},
    [TYPE_WORKLOAD_PRIORITY_CLASS] = {"WorkloadPriorityClass", KUEUE, "workloadpriorityclasses",
                                      .custom = true},
    [TYPE_FLAVOR] = {"ResourceFlavor", KUEUE, "resourceflavors", .custom = true},
    [TYPE_CHECK] = {"AdmissionCheck", KUEUE, "admissionchecks", .custom = true, .has_status = true},
    [TYPE_COHORT] = {"Cohort", KUEUE, "cohorts", .custom = true, .has_status = true},
    [TYPE_CLUSTER_QUEUE] = {"ClusterQueue", KUEUE, "clusterqueues", .custom = true,
                            .has_status = true},
    [TYPE_LOCAL_QUEUE] = {"LocalQueue", KUEUE, "localqueues", .namespaced = true, .custom = true,
                          .has_status = true},
    [TYPE_WORKLOAD] = {"Workload", KUEUE, "workloads", .namespaced = true, .custom = true,
                       .has_status = true},
    [TYPE_JOB] = {"Job", "batch/v1", "jobs", .namespaced = true, .has_status = true},
    [TYPE_POD] = {"Pod", "v1", "pods", .namespaced = true, .has_status = true},
    [TYPE_EVENT] = {"Event", "v1", "events", .namespaced = true},
};

const struct type *type_get(enum type_id id)
{
    assert(id < TYPE_COUNT);
    return &types[id];
}

enum type_id type_of_kind(const char *kind)
{
    enum type_id id = 0;
    while (id < TYPE_COUNT && !text_equal(types[id].kind, kind))
        id++;
    return id;
}

char *type_path(struct arena *arena, enum type_id id, const char *namespace, const char *name)
{
    const struct type *type = type_get(id);
    bool scoped = type->namespaced && namespace != NULL;
    return arena_format(arena, "/%s/%s/%s%s%s%s%s%s",
                        strchr(type->api_version, '/') != NULL ? "apis" : "api", type->api_version,
                        scoped ? "namespaces/" : "", scoped ? namespace : "", scoped ? "/" : "",
                        type->plural, name != NULL ? "/" : "", name != NULL ? name : "");
}
