# Described kinds: an in-house one, and what is special to each built-in one.
name: An in-house kind from the Configuration is suspended, admitted, evicted, restored and finished
config:
  integrations:
    descriptors:
    - apiVersion: example.com/v1
      kind: Widget
      plural: widgets
      suspend: spec.suspend
      podSets:
      - {name: main, template: spec.template, count: {path: spec.size, default: 1}}
      active: status.running
      ready: {condition: Ready}
      succeeded: {path: status.phase, in: [Done]}
      failed: {path: status.phase, in: [Broken]}
objects:
- {flavor: spot, nodeLabels: {pool: spot}}
- {queue: q, quota: {spot: {cpu: 3}}, stop: Hold}
steps:
- create: {widget: a, queue: q, spec: {size: 3, template: &pod {spec: {containers: [{name: main, resources: {requests: {cpu: 1}}}]}}}}
- create: {widget: unqueued, spec: {template: *pod}}
- expect: {widget: a, is: waiting, workload: {metadata: {name: {$contains: widget-a-}}}}
- patch: {queue: q, stop: None}
- expect: [{widget: a, is: running, pod: {nodeSelector: {pool: spot}}}, {queue: q, usage: {spot/cpu: 3}}]
- patch: {widget: a, status: {running: 3}}
- patch: {queue: q, stop: HoldAndDrain}
- expect: {widget: a, is: stopping}
- patch: {widget: a, status: {running: 0}, then: {is: queued, spec: {template: {$exactly: *pod}}}}
- patch: {queue: q, stop: None}
- expect: {widget: a, is: running}
- patch: {widget: a, status: {phase: Broken}, then: {conditions: {Finished: [True, Failed]}}}
- expect: [{queue: q, usage: {spot/cpu: 0}}, {widget: unqueued, spec: {$exactly: {template: *pod}}}]
---
name: A path that misses fails that job by name, and no other, until the job is mended
config:
  integrations:
    descriptors:
    - {apiVersion: example.com/v1, kind: Widget, plural: widgets, suspend: spec.suspend, podSets: [{name: main, template: spec.template, count: spec.size}]}
objects: [{queue: q, cpu: 4, strategy: StrictFIFO}]
steps:
- create:
  - {widget: no-template, queue: q, spec: {size: 1}, then: {is: waiting, why: ["spec.template: is missing"]}}
  - widget: no-size
    queue: q
    spec: {template: &pod {spec: {containers: [{name: main, resources: {requests: {cpu: 1}}}]}}}
    then: {is: waiting, why: ["spec.size: is missing"]}
  - {widget: sound, queue: q, spec: {size: 1, template: *pod}, then: running}
  - {job: plain, queue: q, then: running}
- patch: {widget: no-size, spec: {size: 2}, then: running}
- expect: [{queue: q, usage: {cpu: 4}}, {widget: no-template, is: waiting}]
---
name: Kinds preempt each other, and quota is held until the victim's pods have gone
config: {integrations: {frameworks: [batch/job, ray.io/raycluster, kubeflow.org/pytorchjob]}}
objects: [{queue: q, cpu: 2, within: LowerPriority}, {podPriority: urgent, value: 5000}]
steps:
- create: {job: low, queue: q, priority: low, pods: 2, then: running}
- create:
    rayCluster: mid
    queue: q
    priority: mid
    spec: {suspend: true, headGroupSpec: {template: &pod {spec: {containers: [{name: main, resources: {requests: {cpu: 2}}}]}}}}
    then: running
- create: {pod: head, of: {rayCluster: mid}, labels: {kueue.x-k8s.io/podset: head}, phase: Running}
- create:
    pyTorchJob: top
    queue: q
    spec: {runPolicy: {suspend: true, schedulingPolicy: {priorityClass: urgent}}, pytorchReplicaSpecs: {Master: {template: *pod}}}
- expect: [{rayCluster: mid, is: stopping, conditions: {Evicted: [True, Preempted]}}, {pyTorchJob: top, is: waiting}]
- delete: {pod: head}
- expect: [{pyTorchJob: top, is: running, workload: {spec: {priority: 5000}}}, {rayCluster: mid, is: queued, restored: true}]
- patch: {pyTorchJob: top, status: {conditions: [{type: Succeeded, status: "True"}]}}
- expect: [{rayCluster: mid, is: running}, {job: low, is: queued}]
---
name: The children of a queued job, and theirs, are never queued or charged again
config:
  manageJobsWithoutQueueName: true
  integrations: {frameworks: [batch/job, pod, jobset.x-k8s.io/jobset, workload.codeflare.dev/appwrapper]}
objects: [{queue: q, cpu: 10}]
steps:
- create:
    appWrapper: top
    queue: q
    spec:
      suspend: true
      components:
      - template:
          apiVersion: jobset.x-k8s.io/v1alpha2
          kind: JobSet
          spec: &jobs
            replicatedJobs: [{name: w, replicas: 2, template: {spec: {template: {spec: {containers: [{name: main, resources: {requests: {cpu: 1}}}]}}}}}]
    then: running
- create:
  - {jobSet: set, of: {appWrapper: top}, queue: q, spec: *jobs}
  - {job: set-w-0, of: {jobSet: set}, queue: q, suspend: false}
  - {job: set-w-1, of: {jobSet: set}}
  - {pod: set-w-0-0, of: set-w-0, queue: q, phase: Running}
  - {job: later, queue: q, then: running}
- manager: restart-writes-nothing
- expect:
  - {queue: q, usage: {cpu: 3}, status: {admittedWorkloads: 2, pendingWorkloads: 0}}
  - {jobSet: set, spec: {$exactly: *jobs}}
  - {job: set-w-0, spec: {suspend: false}}
  - {job: set-w-1, spec: {suspend: true}}
  - {workloadOf: set-w-0, absent: true}
  - {workloadOf: set-w-1, absent: true}
---
name: A RayJob on an existing cluster is left alone, and one that would outgrow its quota says why it waits
config: {integrations: {frameworks: [batch/job, ray.io/rayjob]}}
objects: [{queue: q, cpu: 10}]
steps:
- create:
  - {rayJob: guest, queue: q, spec: &guest {clusterSelector: {ray.io/cluster: shared}}}
  - rayJob: elastic
    queue: q
    spec:
      shutdownAfterJobFinishes: true
      rayClusterSpec: {enableInTreeAutoscaling: true, headGroupSpec: {template: {spec: {containers: [{name: ray}]}}}}
    then: {is: waiting, why: [spec.rayClusterSpec.enableInTreeAutoscaling]}
- expect: [{rayJob: guest, spec: {$exactly: *guest}}, {queue: q, status: {pendingWorkloads: 1}}]
---
name: A running RayCluster that is resized is queued again, and one that starts to autoscale is stopped
config: {integrations: {frameworks: [batch/job, ray.io/raycluster]}}
objects: [{flavor: spot, nodeLabels: {pool: spot}}, {queue: q, quota: {spot: {cpu: 3}}}]
steps:
- create:
    rayCluster: a
    queue: q
    spec: {headGroupSpec: {template: &pod {spec: {containers: [{name: ray, resources: {requests: {cpu: 1}}}]}}}}
    then: {is: running, spec: {headGroupSpec: {template: &placed {spec: {nodeSelector: {pool: spot}}}}}}
- patch: {rayCluster: a, spec: {workerGroupSpecs: [{groupName: more, replicas: 2, template: *pod}]}}
- expect: [{queue: q, usage: {spot/cpu: 3}}, {rayCluster: a, is: running, spec: {workerGroupSpecs: [{template: *placed}]}}]
- patch: {rayCluster: a, spec: {enableInTreeAutoscaling: true}}
- expect:
  - {rayCluster: a, is: waiting, why: [spec.enableInTreeAutoscaling], spec: {headGroupSpec: {template: {$exactly: *pod}}}}
  - {queue: q, usage: {spot/cpu: 0}}
---
name: Workers that kubectl apply writes back bare get their flavor again, and their cluster runs on
config: {integrations: {frameworks: [batch/job, ray.io/raycluster]}}
objects: [{flavor: spot, nodeLabels: {pool: spot}}, {queue: q, quota: {spot: {cpu: 3}}}]
steps:
- create:
    rayCluster: a
    queue: q
    spec:
      suspend: true
      headGroupSpec: {template: &pod {spec: {containers: [{name: ray, resources: {requests: {cpu: 1}}}]}}}
      workerGroupSpecs: &workers [{groupName: w, replicas: 2, template: *pod}]
    then: &placed
      is: running
      spec: {workerGroupSpecs: [{template: {metadata: {labels: {kueue.x-k8s.io/podset: w}}, spec: {nodeSelector: {pool: spot}}}}]}
- patch: {rayCluster: a, status: {state: ready}}
- patch: {rayCluster: a, spec: {workerGroupSpecs: *workers}, then: *placed}
- patch: {rayCluster: a, spec: {workerGroupSpecs: *workers}, then: *placed}
---
name: A flavor's affinity is written into a template that may change, and beside one that may not
config: {integrations: {frameworks: [batch/job, ray.io/raycluster, jobset.x-k8s.io/jobset]}}
objects:
- flavor: fast
  spec:
    nodeAffinity: &fast
      requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: turbo, operator: Exists}]}]}
- {queue: q, quota: {fast: {cpu: 2}}}
steps:
- create:
  - rayCluster: a
    queue: q
    spec: {suspend: true, headGroupSpec: {template: &pod {spec: {containers: [{name: main, resources: {requests: {cpu: 1}}}]}}}}
    then: {is: running, spec: {headGroupSpec: {template: {spec: {affinity: {nodeAffinity: *fast}}}}}}
  - {jobSet: b, queue: q, spec: {suspend: true, replicatedJobs: [{name: w, template: {spec: {template: *pod}}}]}, then: running}
- expect:
    jobSet: b
    spec:
      replicatedJobs:
      - template: {spec: {template: {metadata: {annotations: {sluice.dev/late-placement: {$contains: turbo}}}, spec: {affinity: null}}}}
- patch: {queue: q, stop: HoldAndDrain}
- expect: [{rayCluster: a, is: queued, restored: true}, {jobSet: b, is: queued, restored: true}]
---
name: A TrainJob waits for its runtime, and follows a change of it
config: {integrations: {frameworks: [batch/job, trainer.kubeflow.org/trainjob]}}
objects:
- {flavor: old, nodeLabels: {pool: old}}
- {flavor: new, nodeLabels: {pool: new}}
- {queue: q, quota: {old: {cpu: 2}}}
steps:
- create:
    trainJob: a
    queue: q
    spec: {suspend: true, runtimeRef: {kind: TrainingRuntime, name: own}}
    then: {is: waiting, why: ["spec.runtimeRef: TrainingRuntime own doesn't exist"]}
- create:
    trainingRuntime: own
    spec: &runtime
      mlPolicy: {numNodes: 3}
      template:
        spec:
          replicatedJobs:
          - name: node
            template:
              metadata: {labels: {trainer.kubeflow.org/trainjob-ancestor-step: trainer}}
              spec: {template: {spec: {containers: [{name: node, resources: {requests: {cpu: 1}}}]}}}
- expect: {trainJob: a, is: waiting, why: [cpu], workload: {spec: {podSets: [{name: node, count: 3}]}}}
- patch: {trainingRuntime: own, spec: {mlPolicy: {numNodes: 2}}}
- expect: [{trainJob: a, is: running}, {queue: q, usage: {old/cpu: 2}}]
- delete: {trainingRuntime: own}
- expect: [{trainJob: a, is: waiting, why: ["doesn't exist"]}, {queue: q, usage: {old/cpu: 0}}]
- patch: {queue: q, quota: {new: {cpu: 3}}}
- create: {trainingRuntime: own, spec: *runtime}
- expect: [{trainJob: a, is: running}, {queue: q, usage: {new/cpu: 3}}]
---
name: The Workload of an external framework is admitted and evicted, and its own controller frees the quota
config: {integrations: {externalFrameworks: [Widget.v1.example.com]}}
objects: [{queue: q, cpu: 1, within: LowerPriority}]
steps:
- create:
  - {widget: a}
  - {workload: a, of: {widget: a}, queue: q, then: running}
  - {job: child, of: {widget: a}, queue: q, suspend: false}
  - {job: urgent, queue: q, priority: high}
- expect: [{workload: a, is: stopping}, {job: urgent, is: waiting}, {job: child, spec: {suspend: false}}]
- delete: {job: child}
- patch:
    workload: a
    status:
      admission: null
      conditions:
      - {type: Evicted, status: "True", reason: Preempted, message: "", lastTransitionTime: $now}
      - {type: QuotaReserved, status: "False", reason: Pending, message: "", lastTransitionTime: $now}
- expect: {job: urgent, is: running}
- finish: {job: urgent}
- expect: {workload: a, is: running}
---
name: A running child is not stopped because its parent has yet to be seen, but is once that has gone
only: memory
config: {integrations: {frameworks: [batch/job, jobset.x-k8s.io/jobset]}}
objects: [{queue: q, cpu: 10}]
steps:
- stall: JobSet
- create:
  - {jobSet: set, queue: q, spec: {replicatedJobs: [{name: w, template: {spec: {template: {spec: {containers: [{name: main}]}}}}}]}}
  - {job: set-w-0, of: {jobSet: set}, queue: q, suspend: false}
- wait: 1m
- expect: {job: set-w-0, spec: {suspend: false}}
- resume: JobSet
- delete: {jobSet: set}
- expect: {job: set-w-0, is: waiting, why: [The job that controls it has gone]}
---
name: A TrainJob gets its flavor on a replicated job whose name has capitals
config: {integrations: {frameworks: [batch/job, trainer.kubeflow.org/trainjob]}}
objects:
- {flavor: spot, nodeLabels: {pool: spot}}
- {queue: q, quota: {spot: {cpu: 1}}}
- trainingRuntime: own
  spec: {template: {spec: {replicatedJobs: [{name: Fetch, template: {spec: {template: {spec: {
    containers: [{name: main, resources: {requests: {cpu: 1}}}]}}}}}]}}}
steps:
- create: {trainJob: a, queue: q, spec: {suspend: true, runtimeRef: {kind: TrainingRuntime, name: own}}, then: running}
- expect:
    trainJob: a
    spec: {runtimePatches: [{trainingRuntimeSpec: {template: {spec: {replicatedJobs: [
      {name: Fetch, template: {spec: {template: {spec: {nodeSelector: {pool: spot}}}}}}]}}}}]}
