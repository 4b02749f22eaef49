# Jobs, and what their descriptors make of them. pods is NAME=COUNT, with -DONE where some are done.
# Each job that has pods is also placed and restored. One mapping is one case.
templates:
- &pod {spec: {containers: [{name: main, resources: {requests: {cpu: 1}}}]}}
- &own
  metadata: {labels: {app: a}}
  spec:
    containers: [{name: main, image: ray}]
    nodeSelector: {zone: a}
    tolerations: [{key: own, operator: Exists}]
    affinity:
      nodeAffinity:
        requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: own, operator: Exists}]}]}
- &job {spec: {template: *pod}}
- &trains {labels: {trainer.kubeflow.org/trainjob-ancestor-step: trainer}}
- &node {spec: {containers: [{name: node, resources: {limits: {cpu: 2}}}]}}

runtimes:
- kind: ClusterTrainingRuntime
  metadata: {name: torch}
  spec:
    mlPolicy: {numNodes: 2, torch: {}}
    template:
      spec:
        replicatedJobs:
        - {name: fetch, template: {spec: {template: *own}}}
        - {name: node, template: {metadata: *trains, spec: {template: *node}}}
- kind: TrainingRuntime
  metadata: {name: mpi, namespace: team}
  spec:
    mlPolicy: {numNodes: 1, mpi: {runLauncherAsNode: true}}
    template:
      spec:
        replicatedJobs:
        - {name: launcher, template: {metadata: *trains, spec: {template: *node}}}
        - {name: node, template: {spec: {template: *node}}}

cases:
- kind: JobSet
  spec:
    replicatedJobs: &replicated
    - {name: one, template: {spec: {template: *own}}}
    - {name: wide, replicas: 3, template: {spec: {parallelism: 4, template: *pod}}}
    - {name: short, replicas: 2, template: {spec: {parallelism: 4, completions: 3, template: *pod}}}
  status: {replicatedJobsStatus: [{name: one, succeeded: 2}, {name: wide, succeeded: 2, ready: 1, active: 1}]}
  pods: one=1 wide=12-8 short=6
  state: active
- kind: JobSet
  spec: {replicatedJobs: [{name: a, replicas: 2, template: *job}]}
  status: {replicatedJobsStatus: [{name: a, succeeded: 1, ready: 1, active: 1}]}
  pods: a=2-1
  state: active ready
- kind: JobSet
  spec: {suspend: true, replicatedJobs: [{name: a, template: *job}]}
  status: {conditions: [{type: Completed, status: "False"}, {type: Failed, status: "True", message: out of restarts}]}
  pods: a=1
  state: "suspended failed: out of restarts"
- kind: JobSet
  spec: {replicatedJobs: [{name: a, replicas: 65536, template: {spec: {parallelism: 65536, template: *pod}}}]}
  problem: "spec.replicatedJobs[0]: asks for more than 2147483647 pods"
- kind: JobSet
  spec: {replicatedJobs: [{name: a, replicas: "2", template: *job}]}
  problem: "spec.replicatedJobs[0].replicas: must be a whole number"
- {kind: JobSet, spec: {}, problem: "spec.replicatedJobs: is missing"}
- {kind: JobSet, spec: {replicatedJobs: many}, problem: "spec.replicatedJobs: must be a list or a mapping"}
- {kind: JobSet, spec: {replicatedJobs: [7]}, problem: "spec.replicatedJobs[0].name: must be the name of a pod set"}
- {kind: JobSet, spec: {replicatedJobs: [{name: a}]}, problem: "spec.replicatedJobs[0].template.spec.template: is missing"}
- kind: JobSet
  spec: {replicatedJobs: [&a {name: a, template: *job}, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a]}
  problem: "spec.replicatedJobs[18].template.spec.template: a job may have at most 18 pod sets"
- kind: JobSet
  spec: {replicatedJobs: [{name: a, template: {spec: {template: {spec: {containers: {name: main}}}}}}]}
  problem: "spec.replicatedJobs[0].template.spec.template: must be a pod template with spec.containers"
- {kind: JobSet, spec: {suspend: "true", replicatedJobs: [*a]}, problem: "spec.suspend: must be true or false"}

- kind: MPIJob
  spec:
    runPolicy: {schedulingPolicy: {priorityClass: urgent}}
    mpiReplicaSpecs: {Worker: {replicas: 4, template: *pod}, Launcher: {template: *own}}
  status: {replicaStatuses: {Launcher: {}, Worker: {active: 2}}, conditions: [{type: Running, status: "True"}]}
  pods: launcher=1 worker=4
  state: active ready class=urgent
- kind: PyTorchJob
  spec: {pytorchReplicaSpecs: {worker: {replicas: 2, template: *own}, master: {template: *pod}}}
  status: {replicaStatuses: {Worker: {active: 2}}, conditions: [{type: Succeeded, status: "True"}]}
  pods: master=1 worker=2
  state: succeeded
- kind: TFJob
  spec: {tfReplicaSpecs: {Evaluator: &role {template: *pod}, Worker: *role, PS: *role, Master: null, Chief: *role}}
  pods: chief=1 ps=1 worker=1 evaluator=1
- {kind: XGBoostJob, spec: {xgbReplicaSpecs: {Worker: *role, Master: *role}}, pods: master=1 worker=1}
- {kind: PaddleJob, spec: {paddleReplicaSpecs: {Worker: *role, Master: *role}}, pods: master=1 worker=1}
- {kind: JAXJob, spec: {jaxReplicaSpecs: {Worker: *role}}, pods: worker=1}

- kind: RayCluster
  spec: &cluster
    headGroupSpec: {template: *own}
    workerGroupSpecs:
    - {groupName: TPU, replicas: 2, numOfHosts: 4, template: *pod}
    - {groupName: raised, minReplicas: 3, template: *pod}
    - {groupName: capped, replicas: 9, maxReplicas: 5, numOfHosts: 0, template: *pod}
  status: {state: ready}
  pods: head=1 tpu=8 raised=3 capped=5
  state: active ready
- kind: RayCluster
  spec: {gcsFaultToleranceOptions: {}, headGroupSpec: {template: {spec: {containers: [{name: ray, resources: {limits: {cpu: 4}}}]}}}}
  pods: head=1
  containers: [{name: ray, resources: {limits: {cpu: 4}, requests: {memory: 256Mi}}}]
- kind: RayCluster
  spec: {historyServerOptions: {collectorOptions: {}}, headGroupSpec: {template: &bare {spec: {containers: [{name: ray}]}}}}
  pods: head=1
  containers: [{name: ray}, {name: collector, resources: {requests: {cpu: 50m, memory: 64Mi}, limits: {cpu: 200m, memory: 256Mi}}}]
- kind: RayCluster
  spec: &collected
    historyServerOptions: {collectorOptions: {resources: {requests: {cpu: 3}}}}
    headGroupSpec: {template: *bare}
    workerGroupSpecs: [{groupName: w, replicas: 1, template: *bare}]
  pods: head=1 w=1
  containers: &with-collector [{name: ray}, {name: collector, resources: {requests: {cpu: 3}}}]
- {kind: RayService, spec: {rayClusterConfig: *collected}, pods: head=1 w=1, containers: *with-collector}
- kind: RayJob
  spec: {shutdownAfterJobFinishes: true, submissionMode: HTTPMode, rayClusterSpec: *collected}
  pods: head=1 w=1
  containers: *with-collector
- kind: XGBoostJob
  spec: {xgbReplicaSpecs: {Master: {template: {spec: {containers: [{name: a, resources: {requests: {cpu: 0.5}, limits: {cpu: 2}}}]}}}}}
  pods: master=1
  containers: [{name: a, resources: {requests: {cpu: "0.5"}, limits: {cpu: 2}}}]
- kind: PyTorchJob
  spec: {runPolicy: {managedBy: kueue.x-k8s.io/multikueue}, pytorchReplicaSpecs: {Master: {template: *pod}}}
  problem: "spec.runPolicy.managedBy: MultiKueue is not supported"
- {kind: RayCluster, spec: {<<: *cluster, enableInTreeAutoscaling: true}, problem: "spec.enableInTreeAutoscaling: a queued Ray cluster keeps"}
- kind: RayCluster
  spec: {<<: *cluster, workerGroupSpecs: [{groupName: head, template: *pod}]}
  problem: 'spec.workerGroupSpecs[0].template: two pod sets are named "head"'
- kind: RayJob
  spec: &ray-job {shutdownAfterJobFinishes: true, rayClusterSpec: {headGroupSpec: {template: *own}}}
  status: {jobDeploymentStatus: Suspending}
  pods: head=1 submitter=1
  state: active
  containers: [{name: ray-job-submitter, image: ray, resources: &submitter {requests: {cpu: 500m, memory: 200Mi}, limits: {cpu: "1", memory: 1Gi}}}]
- kind: RayJob
  spec: {<<: *ray-job, submissionMode: K8sJobMode, submitterPodTemplate: *own}
  status: {jobDeploymentStatus: Running, jobStatus: SUCCEEDED, rayClusterStatus: {state: ready}}
  pods: head=1 submitter=1
  state: active ready
  containers: [{name: main, image: ray}]
- kind: RayJob
  spec: {<<: *ray-job, submissionMode: SidecarMode}
  status: {jobDeploymentStatus: Complete, jobStatus: STOPPED, message: stopped by its user}
  pods: head=1
  state: "failed: stopped by its user"
  containers: [{name: main, image: ray}, {name: ray-job-submitter, resources: *submitter}]
- {kind: RayJob, spec: {<<: *ray-job, submissionMode: HTTPMode}, pods: head=1}
- {kind: RayJob, spec: {<<: *ray-job, shutdownAfterJobFinishes: false}, problem: "spec.shutdownAfterJobFinishes: it must be true"}
- {kind: RayJob, spec: {<<: *ray-job, clusterSelector: {a: b}}, problem: "spec.clusterSelector: a RayJob with a rayClusterSpec"}
- {kind: RayJob, spec: {shutdownAfterJobFinishes: true}, problem: "spec.rayClusterSpec.headGroupSpec.template: is missing"}
- kind: RayService
  spec: {rayClusterConfig: {<<: *cluster, suspend: true}}
  status: {conditions: [{type: Ready, status: "True"}]}
  pods: head=1 tpu=8 raised=3 capped=5
  state: suspended active ready

- kind: AppWrapper
  spec:
    components:
    - template: {apiVersion: v1, kind: ConfigMap}
    - template: {apiVersion: v1, kind: Pod, <<: *own}
    - template: {apiVersion: batch/v1, kind: Job, spec: {parallelism: 5, completions: 2, template: *pod}}
    - template: {apiVersion: apps/v1, kind: Deployment, spec: {replicas: 3, template: *pod}}
    - template: {apiVersion: jobset.x-k8s.io/v1alpha2, kind: JobSet, spec: {replicatedJobs: *replicated}}
    - template: {apiVersion: kubeflow.org/v1, kind: PyTorchJob, spec: {pytorchReplicaSpecs: {Worker: {replicas: 7, template: *pod}, Master: *role}}}
    - template: {apiVersion: ray.io/v1, kind: RayJob, spec: *ray-job}
    - template: {apiVersion: example.com/v1, kind: Other, spec: {list: [{pods: *pod}]}}
      podSets: [{path: "template.spec.list[0].pods", replicas: 9}]
  status: {phase: Failed, conditions: [{type: QuotaReserved, status: "True"}, {type: ResourcesDeployed, status: "True"}]}
  pods: a-b-0=1 a-b-1=2 a-b-2=3 a-b-3=1 a-b-4=12 a-b-5=6 a-b-6=1 a-b-7=7 a-b-8=1 a-b-9=9
  state: active
- kind: AppWrapper
  spec:
    components:
    - template:
        apiVersion: v1
        kind: Pod
        spec:
          containers:
          - {name: a, image: "host:5000/app", args: [x], ports: [{containerPort: 80}], env: [{name: A}]}
          - {name: b, image: "app:1", terminationMessagePolicy: FallbackToLogsOnError}
          - {name: c, image: "app@sha256:0"}
          - {name: d, image: "app:latest"}
  pods: a-b-0=1
  containers:
  - {name: a, image: "host:5000/app", args: [x], imagePullPolicy: Always, <<: &log {terminationMessagePath: /dev/termination-log, terminationMessagePolicy: File}}
  - {<<: *log, name: b, image: "app:1", imagePullPolicy: IfNotPresent, terminationMessagePolicy: FallbackToLogsOnError}
  - {<<: *log, name: c, image: "app@sha256:0", imagePullPolicy: IfNotPresent}
  - {<<: *log, name: d, image: "app:latest", imagePullPolicy: Always}
- {kind: AppWrapper, spec: {components: [{template: {apiVersion: v1, kind: ConfigMap}}]}, problem: "spec.components: none has pods"}
- kind: AppWrapper
  spec: {components: [{template: {}, podSets: [{path: template.spec.pods}]}]}
  problem: "spec.components[0].template.spec.pods: is missing"
- {kind: AppWrapper, spec: {components: [{template: {}, podSets: [{path: spec}]}]}, problem: "podSets[0].path: must start with template"}

- kind: TrainJob
  spec: {runtimeRef: {name: torch}}
  status: {jobsStatus: [{name: fetch, succeeded: 1}, {name: node, ready: 0, active: 1}]}
  pods: fetch=1-1 node=2
  state: active
  containers: [{name: node, resources: {limits: {cpu: 2}}}]
- kind: TrainJob
  spec:
    runtimeRef: {name: torch}
    trainer: &trainer {numNodes: 4, resourcesPerNode: {limits: {memory: 1Gi}}}
    runtimePatches:
    - manager: example.com/user
      trainingRuntimeSpec:
        template: {spec: {replicatedJobs: [{name: node, template: {spec: {template: {spec: {nodeSelector: {disk: ssd}, containers: [{name: node}]}}}}}]}}
  status: {jobsStatus: [{name: fetch, succeeded: 1}, {name: node, ready: 1, active: 1}]}
  pods: fetch=1-1 node=4
  state: active ready
  containers: &sized [{name: node, resources: {limits: {cpu: 2, memory: 1Gi}}}]
- {kind: TrainJob, spec: {runtimeRef: {kind: TrainingRuntime, name: mpi}, trainer: *trainer}, pods: launcher=1 node=3, containers: *sized}
- kind: TrainJob
  spec: {runtimeRef: {name: torch}, trainer: {resourcesPerNode: {requests: {cpu: 3}}}}
  pods: fetch=1 node=2
  containers: [{name: node, resources: {limits: {}, requests: {cpu: 3}}}]
- {kind: TrainJob, spec: {runtimeRef: {name: mpi}}, problem: "spec.runtimeRef: ClusterTrainingRuntime mpi doesn't exist"}
- {kind: TrainJob, spec: {runtimeRef: {name: torch}, podTemplateOverrides: [{}]}, problem: "spec.podTemplateOverrides: Sluice needs Trainer 2.2"}
