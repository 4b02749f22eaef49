# The built-in descriptors. They are compiled in, and read like integrations.descriptors.

- name: jobset.x-k8s.io/jobset
  apiVersion: jobset.x-k8s.io/v1alpha2
  kind: JobSet
  plural: jobsets
  suspend: spec.suspend
  fixedAffinity: true
  podSets:
  - &replicated-jobs
    each: spec.replicatedJobs
    nameFrom: name
    template: template.spec.template
    count:
      product:
      - &replicas {path: replicas, default: 1}
      - &pods-per-job
        min:
        - &parallelism {path: template.spec.parallelism, default: 1}
        - {path: template.spec.completions, default: *parallelism}
    done: {in: status.replicatedJobsStatus, count: succeeded, times: *pods-per-job}
  active: {any: [active], over: status.replicatedJobsStatus}
  ready:
    atLeast:
    - {sum: [ready, succeeded], over: status.replicatedJobsStatus}
    - {sum: [*replicas], over: spec.replicatedJobs}
  succeeded: {condition: Completed}
  failed: {condition: Failed}

- &kubeflow
  name: kubeflow.org/mpijob
  apiVersion: kubeflow.org/v2beta1
  kind: MPIJob
  plural: mpijobs
  suspend: spec.runPolicy.suspend
  # The launcher's Job is made at once, and never takes a later affinity.
  fixedAffinity: true
  # Or workers and parameter servers would run on, and hold quota, after the job has ended.
  defaults: {runPolicy: {cleanPodPolicy: Running}}
  refuse:
  - field: spec.runPolicy.managedBy
    when: {path: spec.runPolicy.managedBy, in: [kueue.x-k8s.io/multikueue]}
    because: MultiKueue is not supported
  priorityClass: spec.runPolicy.schedulingPolicy.priorityClass
  podSets:
  - &roles {each: spec.mpiReplicaSpecs, order: [Launcher, Worker], template: template, count: *replicas}
  active: {any: [active], over: status.replicaStatuses}
  ready: {condition: Running}
  succeeded: {condition: Succeeded}
  failed: {condition: Failed}

- &training
  <<: *kubeflow
  name: kubeflow.org/pytorchjob
  apiVersion: kubeflow.org/v1
  kind: PyTorchJob
  plural: pytorchjobs
  fixedAffinity: false
  podSets: [{<<: *roles, each: spec.pytorchReplicaSpecs, order: [Master, Worker]}]

- <<: *training
  name: kubeflow.org/tfjob
  kind: TFJob
  plural: tfjobs
  podSets: [{<<: *roles, each: spec.tfReplicaSpecs, order: [Chief, Master, PS, Worker, Evaluator]}]

- <<: *training
  name: kubeflow.org/xgboostjob
  kind: XGBoostJob
  plural: xgboostjobs
  podSets: [{<<: *roles, each: spec.xgbReplicaSpecs, order: [Master, Worker]}]

- <<: *training
  name: kubeflow.org/paddlejob
  kind: PaddleJob
  plural: paddlejobs
  podSets: [{<<: *roles, each: spec.paddleReplicaSpecs, order: [Master, Worker]}]

- <<: *training
  name: kubeflow.org/jaxjob
  kind: JAXJob
  plural: jaxjobs
  podSets: [{<<: *roles, each: spec.jaxReplicaSpecs, order: [Worker]}]

- name: ray.io/raycluster
  apiVersion: ray.io/v1
  kind: RayCluster
  plural: rayclusters
  suspend: spec.suspend
  refuse:
  - {field: spec.enableInTreeAutoscaling, because: &fixed-size a queued Ray cluster keeps the size that it was admitted with}
  podSets:
  - name: head
    template: spec.headGroupSpec.template
    charge:
    # A Job that cleans up Redis follows a fault-tolerant cluster, in the head's place.
    - &redis-cleanup
      when:
        any:
        - {exists: spec.gcsFaultToleranceOptions}
        - &fault-tolerant {path: "metadata.annotations['ray.io/ft-enabled']", in: ["true", "True", "TRUE"]}
      atLeast: {cpu: 200m, memory: 256Mi}
    # KubeRay 1.7 adds the history server's collector to every pod.
    - &cluster-collector
      when: {all: [{exists: spec.historyServerOptions.collectorOptions}, {not: &cluster-sized {exists: spec.historyServerOptions.collectorOptions.resources}}]}
      container: &collector {name: collector, resources: {requests: {cpu: 50m, memory: 64Mi}, limits: {cpu: 200m, memory: 256Mi}}}
    - &cluster-sized-collector
      when: *cluster-sized
      container: {name: collector, resources: {$path: spec.historyServerOptions.collectorOptions.resources}}
  - &ray-workers
    each: spec.workerGroupSpecs
    optional: true
    nameFrom: groupName
    template: template
    count:
      product:
      - max:
        - {path: minReplicas, default: 0}
        - min: [{path: replicas, default: 0}, {path: maxReplicas, default: 2147483647}]
      - max: [{path: numOfHosts, default: 1}, 1]
    charge: [*cluster-collector, *cluster-sized-collector]
  active: {path: status.state, in: [ready]}
  ready: {path: status.state, in: [ready]}

- name: ray.io/rayjob
  apiVersion: ray.io/v1
  kind: RayJob
  plural: rayjobs
  suspend: spec.suspend
  exempt: {all: [spec.clusterSelector, {not: {exists: spec.rayClusterSpec}}]}
  refuse:
  - {field: spec.clusterSelector, because: a RayJob with a rayClusterSpec cannot also use an existing cluster}
  - field: spec.shutdownAfterJobFinishes
    when: {not: spec.shutdownAfterJobFinishes}
    because: it must be true, or the cluster would outlive its quota
  - {field: spec.rayClusterSpec.enableInTreeAutoscaling, because: *fixed-size}
  podSets:
  - name: head
    template: spec.rayClusterSpec.headGroupSpec.template
    charge:
    - <<: *redis-cleanup
      when: {any: [{exists: spec.rayClusterSpec.gcsFaultToleranceOptions}, *fault-tolerant]}
    - when: {path: spec.submissionMode, in: [SidecarMode]}
      container: &submitter
        name: ray-job-submitter
        resources: {requests: {cpu: 500m, memory: 200Mi}, limits: {cpu: "1", memory: 1Gi}}
    - &job-collector
      when: {all: [{exists: spec.rayClusterSpec.historyServerOptions.collectorOptions}, {not: &job-sized {exists: spec.rayClusterSpec.historyServerOptions.collectorOptions.resources}}]}
      container: *collector
    - &job-sized-collector
      when: *job-sized
      container: {name: collector, resources: {$path: spec.rayClusterSpec.historyServerOptions.collectorOptions.resources}}
  - &ray-job-workers {<<: *ray-workers, each: spec.rayClusterSpec.workerGroupSpecs, charge: [*job-collector, *job-sized-collector]}
  - name: submitter
    when: {path: spec.submissionMode, in: ["", K8sJobMode]}
    template: spec.submitterPodTemplate
    defaultTemplate:
      spec:
        restartPolicy: Never
        containers:
        - <<: *submitter
          image: {$path: "spec.rayClusterSpec.headGroupSpec.template.spec.containers[0].image"}
  active: {not: {path: status.jobDeploymentStatus, in: ["", Suspended, Complete, Failed, ValidationFailed]}}
  ready: {path: status.rayClusterStatus.state, in: [ready]}
  succeeded:
    all:
    - &ray-job-ended {path: status.jobDeploymentStatus, in: [Complete, Failed, ValidationFailed]}
    - {path: status.jobStatus, in: [SUCCEEDED]}
  failed: *ray-job-ended
  message: status.message

- name: ray.io/rayservice
  apiVersion: ray.io/v1
  kind: RayService
  plural: rayservices
  suspend: spec.rayClusterConfig.suspend
  # KubeRay 1.7 heeds that only as it makes a cluster, and has this one. 1.6's CRD prunes it.
  alsoSuspend: spec.suspend
  refuse:
  - {field: spec.rayClusterConfig.enableInTreeAutoscaling, because: *fixed-size}
  podSets:
  - name: head
    template: spec.rayClusterConfig.headGroupSpec.template
    charge:
    - <<: *redis-cleanup
      when: {any: [{exists: spec.rayClusterConfig.gcsFaultToleranceOptions}, *fault-tolerant]}
    - &service-collector
      when: {all: [{exists: spec.rayClusterConfig.historyServerOptions.collectorOptions}, {not: &service-sized {exists: spec.rayClusterConfig.historyServerOptions.collectorOptions.resources}}]}
      container: *collector
    - &service-sized-collector
      when: *service-sized
      container: {name: collector, resources: {$path: spec.rayClusterConfig.historyServerOptions.collectorOptions.resources}}
  - {<<: *ray-workers, each: spec.rayClusterConfig.workerGroupSpecs, charge: [*service-collector, *service-sized-collector]}
  active: {condition: Ready}
  ready: {condition: Ready}

- name: trainer.kubeflow.org/trainjob
  apiVersion: trainer.kubeflow.org/v1alpha1
  kind: TrainJob
  plural: trainjobs
  suspend: spec.suspend
  fixedAffinity: true
  refuse:
  - {field: spec.podTemplateOverrides, because: &old-trainer "Sluice needs Trainer 2.2 or later, which has runtimePatches instead"}
  - {field: spec.podSpecOverrides, because: *old-trainer}
  # Its podSets see spec.replicatedJobs as the TrainJob's JobSet will have it.
  layout: TrainJob
  podSets:
  - <<: *replicated-jobs
    done: {in: status.jobsStatus, count: succeeded, times: *pods-per-job}
  active: {any: [active], over: status.jobsStatus}
  ready:
    all:
    - status.jobsStatus
    - {all: [{atLeast: [{sum: [ready, succeeded]}, {max: [active, 1]}]}], over: status.jobsStatus}
  succeeded: {condition: Complete}
  failed: {condition: Failed}

- name: workload.codeflare.dev/appwrapper
  apiVersion: workload.codeflare.dev/v1beta2
  kind: AppWrapper
  plural: appwrappers
  suspend: spec.suspend
  fixedAffinity: true
  layout: AppWrapper
  # For components that declare no podSets: the ones that AppWrapper infers, in its order.
  podSets:
  - {name: pod, when: {type: v1/Pod}, template: .}
  - name: replicas
    when: {any: [{type: apps/v1/Deployment}, {type: apps/v1/StatefulSet}]}
    template: spec.template
    count: {path: spec.replicas, default: 1}
  - name: job
    when: {type: batch/v1/Job}
    template: spec.template
    count: {min: [&job-parallelism {path: spec.parallelism, default: 1}, {path: spec.completions, default: *job-parallelism}]}
  - {<<: *replicated-jobs, when: {type: jobset.x-k8s.io/v1alpha2/JobSet}, done: null}
  - {<<: *roles, when: {type: kubeflow.org/v1/PyTorchJob}, each: spec.pytorchReplicaSpecs, order: [Master, Worker]}
  - {name: head, when: {type: ray.io/v1/RayCluster}, template: spec.headGroupSpec.template}
  - {<<: *ray-workers, when: {type: ray.io/v1/RayCluster}}
  - {name: head, when: {type: ray.io/v1/RayJob}, template: spec.rayClusterSpec.headGroupSpec.template}
  - {<<: *ray-job-workers, when: {type: ray.io/v1/RayJob}}
  active: {condition: QuotaReserved}
  ready: {condition: PodsReady}
  succeeded: {path: status.phase, in: [Succeeded]}
  failed: {all: [{path: status.phase, in: [Failed]}, {not: {condition: ResourcesDeployed}}]}
