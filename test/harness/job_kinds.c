/* One small specimen of each kind of job. Kept apart from the core's descriptors. */
#include "job_kinds.h"

#include "tree.h"

#define IS(type, status) "conditions: [{type: " type ", status: '" status "'}]"
#define TRAINING(type, word, framework, roles)                                                     \
    {                                                                                              \
        type, word, "kubeflow.org/" framework, "spec.runPolicy.suspend",                           \
            "{runPolicy: {suspend: true}, " roles "}", "replicaStatuses: {Worker: {active: 1}}",   \
            "replicaStatuses: null", IS("Succeeded", "True")                                       \
    }
#define WORKERS "Worker: {replicas: $N, template: $POD}"
#define MASTER_AND_WORKERS "{Master: {template: $POD}, " WORKERS "}"
#define RAY                                                                                        \
    "headGroupSpec: {template: $POD}, workerGroupSpecs: [{groupName: w, replicas: $N, template: "  \
    "$POD}]"

static const struct job_kind kinds[] = {
    {TYPE_JOB, "job", "batch/job", "spec.suspend", NULL, "", "", NULL},
    {TYPE_JOB_SET, "jobSet", "jobset.x-k8s.io/jobset", "spec.suspend",
     "{suspend: true, replicatedJobs: [{name: head, template: {spec: {template: $POD}}},"
     " {name: w, replicas: $N, template: {spec: {template: $POD}}}]}",
     "replicatedJobsStatus: [{name: w, active: 1}]", "replicatedJobsStatus: null",
     IS("Completed", "True")},
    TRAINING(TYPE_MPI_JOB, "mpiJob", "mpijob",
             "mpiReplicaSpecs: {Launcher: {template: $POD}, " WORKERS "}"),
    TRAINING(TYPE_PYTORCH_JOB, "pyTorchJob", "pytorchjob",
             "pytorchReplicaSpecs: " MASTER_AND_WORKERS),
    TRAINING(TYPE_TF_JOB, "tfJob", "tfjob", "tfReplicaSpecs: " MASTER_AND_WORKERS),
    TRAINING(TYPE_XGBOOST_JOB, "xgboostJob", "xgboostjob", "xgbReplicaSpecs: " MASTER_AND_WORKERS),
    TRAINING(TYPE_PADDLE_JOB, "paddleJob", "paddlejob", "paddleReplicaSpecs: " MASTER_AND_WORKERS),
    TRAINING(TYPE_JAX_JOB, "jaxJob", "jaxjob",
             "jaxReplicaSpecs: {Worker: {replicas: $ALL, template: $POD}}"),
    {TYPE_RAY_CLUSTER, "rayCluster", "ray.io/raycluster", "spec.suspend",
     "{suspend: true, " RAY "}", "state: ready", "state: suspended", NULL},
    {TYPE_RAY_JOB, "rayJob", "ray.io/rayjob", "spec.suspend",
     "{suspend: true, shutdownAfterJobFinishes: true, submissionMode: HTTPMode,"
     " rayClusterSpec: {" RAY "}}",
     "jobDeploymentStatus: Running", "jobDeploymentStatus: Suspended",
     "jobDeploymentStatus: Complete, jobStatus: SUCCEEDED"},
    {TYPE_RAY_SERVICE, "rayService", "ray.io/rayservice", "spec.rayClusterConfig.suspend",
     "{rayClusterConfig: {suspend: true, " RAY "}}", IS("Ready", "True"), IS("Ready", "False"),
     NULL},
    {TYPE_APP_WRAPPER, "appWrapper", "workload.codeflare.dev/appwrapper", "spec.suspend",
     "{suspend: true, components: [{template: {apiVersion: batch/v1, kind: Job, spec: {template: "
     "$POD}}}, {template: {apiVersion: apps/v1, kind: Deployment, spec: {replicas: $N, template: "
     "$POD}}}]}",
     IS("QuotaReserved", "True"), IS("QuotaReserved", "False"), "phase: Succeeded"},
    {TYPE_TRAIN_JOB, "trainJob", "trainer.kubeflow.org/trainjob", "spec.suspend",
     "{suspend: true, runtimeRef: {name: torch}, trainer: {numNodes: $ALL, resourcesPerNode: "
     "{requests: {cpu: $CPU}}}}",
     "jobsStatus: [{name: node, active: 1}]", "jobsStatus: null", IS("Complete", "True")},
};

size_t job_kind_count(void)
{
    return ARRAY_LENGTH(kinds);
}

const struct job_kind *job_kind_at(size_t index)
{
    return index < ARRAY_LENGTH(kinds) ? &kinds[index] : NULL;
}

const struct job_kind *job_kind_of(const struct json *object)
{
    const char *name = json_text(json_get(object, "kind"));
    for (size_t i = 0; name != NULL && i < ARRAY_LENGTH(kinds); i++)
        if (strcmp(type_get(kinds[i].type)->kind, name) == 0)
            return &kinds[i];
    return NULL;
}

/* A template has metadata and a spec; an AppWrapper keeps the same fields side by side. */
static size_t find_stamps(const struct json *node, struct pod_stamp stamps[], size_t count)
{
    const struct json *metadata = json_get(node, "metadata");
    const struct json *marks = metadata != NULL ? metadata : node;
    if (json_get(json_get(marks, "labels"), POD_SET_LABEL) != NULL) {
        assert(count < JOB_MAX_POD_SETS);
        stamps[count] = (struct pod_stamp){
            json_get(marks, "labels"), json_get(marks, "annotations"),
            json_get(metadata != NULL ? json_get(node, "spec") : node, "nodeSelector")};
        return count + 1;
    }
    JSON_FOR_EACH (child, node)
        count = find_stamps(child, stamps, count);
    return count;
}

size_t job_pod_stamps(const struct json *job, struct pod_stamp stamps[static JOB_MAX_POD_SETS])
{
    return find_stamps(json_get(job, "spec"), stamps, 0);
}
