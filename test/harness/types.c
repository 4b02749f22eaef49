/* The table of what the API server serves. */
#include "types.h"

#define KUEUE "kueue.x-k8s.io/v1beta2"
#define OURS "sluice.dev/v1alpha1"
#define CUSTOM_JOB .namespaced = true, .custom = true, .has_status = true, .is_job = true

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
    [TYPE_JOB] = {"Job", "batch/v1", "jobs", .namespaced = true, .has_status = true,
                  .is_job = true},
    [TYPE_POD] = {"Pod", "v1", "pods", .namespaced = true, .has_status = true},
    [TYPE_EVENT] = {"Event", "v1", "events", .namespaced = true},
    [TYPE_DEPLOYMENT] = {"Deployment", "apps/v1", "deployments", .namespaced = true,
                         .has_status = true},
    [TYPE_STATEFUL_SET] = {"StatefulSet", "apps/v1", "statefulsets", .namespaced = true,
                           .has_status = true},
    [TYPE_CONCURRENCY_POLICY] = {"ConcurrencyPolicy", OURS, "concurrencypolicies",
                                 .namespaced = true, .custom = true, .has_status = true},
    [TYPE_CLUSTER_CONCURRENCY_POLICY] = {"ClusterConcurrencyPolicy", OURS,
                                         "clusterconcurrencypolicies", .custom = true,
                                         .has_status = true},
    [TYPE_CONCURRENCY_GROUP] = {"ConcurrencyGroup", OURS, "concurrencygroups", .namespaced = true,
                                .custom = true},
    [TYPE_PLACEMENT_POLICY] = {"PlacementPolicy", OURS, "placementpolicies", .custom = true,
                               .has_status = true},
    [TYPE_RUNNER_GROUP] = {"JobRunnerGroup", OURS, "jobrunnergroups", .custom = true,
                           .has_status = true},
    [TYPE_RUNNER_JOB] = {"RunnerJob", OURS, "runnerjobs", .namespaced = true, .custom = true,
                         .has_status = true},
    [TYPE_PIPELINE] = {"Pipeline", "tekton.dev/v1", "pipelines", .namespaced = true, .custom = true,
                       .has_status = true},
    [TYPE_PIPELINE_RUN] = {"PipelineRun", "tekton.dev/v1", "pipelineruns", CUSTOM_JOB},
    [TYPE_TASK_RUN] = {"TaskRun", "tekton.dev/v1", "taskruns", CUSTOM_JOB},
    [TYPE_JOB_SET] = {"JobSet", "jobset.x-k8s.io/v1alpha2", "jobsets", CUSTOM_JOB},
    [TYPE_MPI_JOB] = {"MPIJob", "kubeflow.org/v2beta1", "mpijobs", CUSTOM_JOB},
    [TYPE_PYTORCH_JOB] = {"PyTorchJob", "kubeflow.org/v1", "pytorchjobs", CUSTOM_JOB},
    [TYPE_TF_JOB] = {"TFJob", "kubeflow.org/v1", "tfjobs", CUSTOM_JOB},
    [TYPE_XGBOOST_JOB] = {"XGBoostJob", "kubeflow.org/v1", "xgboostjobs", CUSTOM_JOB},
    [TYPE_PADDLE_JOB] = {"PaddleJob", "kubeflow.org/v1", "paddlejobs", CUSTOM_JOB},
    [TYPE_JAX_JOB] = {"JAXJob", "kubeflow.org/v1", "jaxjobs", CUSTOM_JOB},
    [TYPE_RAY_JOB] = {"RayJob", "ray.io/v1", "rayjobs", CUSTOM_JOB},
    [TYPE_RAY_CLUSTER] = {"RayCluster", "ray.io/v1", "rayclusters", CUSTOM_JOB},
    [TYPE_RAY_SERVICE] = {"RayService", "ray.io/v1", "rayservices", CUSTOM_JOB},
    [TYPE_APP_WRAPPER] = {"AppWrapper", "workload.codeflare.dev/v1beta2", "appwrappers",
                          CUSTOM_JOB},
    [TYPE_TRAIN_JOB] = {"TrainJob", "trainer.kubeflow.org/v1alpha1", "trainjobs", CUSTOM_JOB},
    [TYPE_TRAINING_RUNTIME] = {"TrainingRuntime", "trainer.kubeflow.org/v1alpha1",
                               "trainingruntimes", .namespaced = true, .custom = true,
                               .has_status = true},
    [TYPE_CLUSTER_TRAINING_RUNTIME] = {"ClusterTrainingRuntime", "trainer.kubeflow.org/v1alpha1",
                                       "clustertrainingruntimes", .custom = true,
                                       .has_status = true},
    [TYPE_LEADER_WORKER_SET] = {"LeaderWorkerSet", "leaderworkerset.x-k8s.io/v1",
                                "leaderworkersets", .namespaced = true, .custom = true,
                                .has_status = true},
    [TYPE_WIDGET] = {"Widget", "example.com/v1", "widgets", CUSTOM_JOB},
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
