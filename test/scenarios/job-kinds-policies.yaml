# Described kinds under concurrency and placement policies.
name: Jobs of different kinds take turns in one concurrency group, with or without a queue
config: {integrations: {frameworks: [batch/job, jobset.x-k8s.io/jobset, kubeflow.org/mpijob]}}
objects: [{queue: q, cpu: 10}]
steps:
- create:
    jobSet: first
    group: deploy
    spec:
      suspend: true
      replicatedJobs: [{name: w, template: {spec: {template: &pod {spec: {containers: [{name: main, resources: {requests: {cpu: 1}}}]}}}}}]
    then: started
- create:
  - {job: first-w-0, of: {jobSet: first}, group: deploy, suspend: false}
  - {mpiJob: second, group: deploy, queue: q, spec: {runPolicy: {suspend: true}, mpiReplicaSpecs: {Launcher: {template: *pod}}}, then: held}
  - {job: third, group: deploy, then: held}
- expect: [{job: first-w-0, spec: {suspend: false}}, {workloadOf: first-w-0, absent: true}, {queue: q, usage: {cpu: 0}}]
- patch: {jobSet: first, status: {conditions: [{type: Completed, status: "True"}]}}
- expect: [{mpiJob: second, is: running}, {job: third, is: held}]
- patch: {mpiJob: second, status: {conditions: [{type: Failed, status: "True"}]}}
- expect: {job: third, is: started}
---
name: A replaced RayCluster stays suspended, and keeps its slot until it has stopped
config: {integrations: {frameworks: [batch/job, ray.io/raycluster]}}
objects: [{queue: q, cpu: 10}]
steps:
- create:
    rayCluster: old
    queue: q
    group: preview
    policy: Replace
    spec: &cluster {suspend: true, headGroupSpec: {template: {spec: {containers: [{name: ray, resources: {requests: {cpu: 1}}}]}}}}
    then: running
- patch: {rayCluster: old, status: {state: ready}, then: {conditions: {PodsReady: [True]}}}
- create: {rayCluster: new, queue: q, group: preview, policy: Replace, spec: *cluster}
- expect: [{rayCluster: old, spec: {suspend: true}}, {rayCluster: new, is: held}]
- patch: {rayCluster: old, status: {state: suspended}}
- expect: [{rayCluster: new, is: running}, {rayCluster: old, conditions: {Finished: [True, Replaced]}}, {queue: q, usage: {cpu: 1}}]
- delete: {rayCluster: new}
- expect: [{queue: q, usage: {cpu: 0}}, {rayCluster: old, spec: {suspend: true}}]
---
name: A PlacementPolicy reaches every pod set of every kind, and outlasts an eviction
webhooks: true
config:
  integrations:
    frameworks:
    - batch/job
    - jobset.x-k8s.io/jobset
    - kubeflow.org/mpijob
    - kubeflow.org/pytorchjob
    - ray.io/rayjob
    - ray.io/raycluster
    - ray.io/rayservice
    - trainer.kubeflow.org/trainjob
    - workload.codeflare.dev/appwrapper
    descriptors:
    - {apiVersion: example.com/v1, kind: Widget, plural: widgets, suspend: spec.suspend, podSets: [{name: main, template: spec.template}]}
objects:
- {flavor: spot, nodeLabels: {pool: spot}}
- {queue: q, quota: {spot: {cpu: 100, memory: 1Gi}}}
- placement: apart
  spec:
    affinity: &apart
      podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: a}}}]}
    tolerations: [{key: batch, operator: Exists}]
- clusterTrainingRuntime: plain
  spec:
    template:
      spec:
        replicatedJobs: &jobs
        - {name: a, template: &job {spec: {template: &pod {spec: {containers: [{name: main, resources: {requests: {cpu: 1}}}]}}}}}
        - {name: b, template: *job}
steps:
- create:
  - {jobSet: a, queue: q, spec: {replicatedJobs: *jobs}, then: running}
  - {mpiJob: a, queue: q, spec: {mpiReplicaSpecs: {Launcher: &role {template: *pod}, Worker: *role}}, then: running}
  - {pyTorchJob: a, queue: q, spec: {pytorchReplicaSpecs: {Master: *role, Worker: *role}}, then: running}
  - {rayCluster: a, queue: q, spec: &ray {headGroupSpec: *role, workerGroupSpecs: [{groupName: w, replicas: 1, template: *pod}]}, then: running}
  - {rayJob: a, queue: q, spec: {shutdownAfterJobFinishes: true, rayClusterSpec: *ray}, then: running}
  - {rayService: a, queue: q, spec: {rayClusterConfig: *ray}, then: running}
  - {trainJob: a, queue: q, spec: {runtimeRef: {name: plain}}, then: running}
  - {appWrapper: a, queue: q, spec: {components: [{template: {apiVersion: batch/v1, kind: Job, <<: *job}}]}, then: running}
  - {widget: a, queue: q, spec: *role, then: running}
  - {rayCluster: elastic, queue: q, spec: {<<: *ray, enableInTreeAutoscaling: true}, refused: [403, spec.enableInTreeAutoscaling]}
- patch: {queue: q, stop: HoldAndDrain}
- expect:
  - jobSet: a
    is: queued
    spec:
      replicatedJobs: &placed-jobs
      - &placed-job {template: {spec: &placed {template: {spec: {affinity: *apart, tolerations: [{key: batch}], nodeSelector: null}}}}}
      - *placed-job
  - {mpiJob: a, is: queued, spec: {mpiReplicaSpecs: {Launcher: *placed, Worker: *placed}}}
  - {pyTorchJob: a, is: queued, spec: {pytorchReplicaSpecs: {Master: *placed, Worker: *placed}}}
  - {rayCluster: a, is: queued, spec: &placed-ray {headGroupSpec: *placed, workerGroupSpecs: [*placed]}}
  - {rayJob: a, is: queued, spec: {rayClusterSpec: *placed-ray, submitterPodTemplate: {spec: {affinity: *apart}}}}
  - {rayService: a, is: queued, spec: {rayClusterConfig: *placed-ray}}
  - trainJob: a
    is: queued
    spec: {runtimePatches: {$contains: {manager: sluice.dev/placement, trainingRuntimeSpec: {template: {spec: {replicatedJobs: *placed-jobs}}}}}}
  - {appWrapper: a, is: queued, spec: {components: [*placed-job]}}
  - {widget: a, is: queued, spec: *placed}
- patch: {mpiJob: a, spec: {runPolicy: {suspend: false}}, refused: [403, spec.runPolicy.suspend]}
---
name: A pod gets the flavor's affinity that its JobSet could not take
webhooks: true
config: {integrations: {frameworks: [batch/job, jobset.x-k8s.io/jobset]}}
objects:
- flavor: fast
  spec:
    nodeAffinity: &fast
      requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: turbo, operator: Exists}]}]}
- {queue: q, quota: {fast: {cpu: 1}}}
steps:
- create:
    jobSet: a
    queue: q
    spec: {replicatedJobs: [{name: w, template: {spec: {template: {spec: {containers: [{name: main, resources: {requests: {cpu: 1}}}]}}}}}]}
- expect:
    jobSet: a
    is: running
    spec:
      replicatedJobs:
      - template:
          spec:
            template:
              metadata: &handed-down
                labels: {kueue.x-k8s.io/podset: w}
                annotations:
                  sluice.dev/late-placement: '{"nodeAffinity":{"requiredDuringSchedulingIgnoredDuringExecution":{"nodeSelectorTerms":[{"matchExpressions":[{"key":"turbo","operator":"Exists"}]}]}}}'
- create:
  - {job: a-w-0, of: {jobSet: a}, queue: q, suspend: false, spec: {template: {metadata: *handed-down}}, then: {spec: {suspend: false}}}
  - {pod: a-w-0-0, of: a-w-0, then: {spec: {affinity: {nodeAffinity: *fast}}}}
