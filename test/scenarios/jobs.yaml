# Batch Jobs and their Workloads.
name: A Job that fits starts, and owns one Workload with Kueue's conditions
objects: [{queue: q, cpu: 4}]
steps:
- create: {job: a, queue: q, pods: 2, cpu: 1500m, then: running}
- expect:
    job: a
    conditions: {QuotaReserved: [true, QuotaReserved], Admitted: [true, Admitted]}
    spec:
      template:
        metadata:
          labels:
            kueue.x-k8s.io/podset: main
            kueue.x-k8s.io/local-queue-name: q
            kueue.x-k8s.io/cluster-queue-name: q
    workload:
      metadata:
        name: {$contains: job-a-}
        ownerReferences: [{apiVersion: batch/v1, kind: Job, name: a, controller: true}]
        finalizers: [kueue.x-k8s.io/resource-in-use]
      spec: {queueName: q, podSets: [{name: main, count: 2}]}
      status:
        admission:
          clusterQueue: q
          podSetAssignments: [{name: main, count: 2, flavors: {cpu: default}, resourceUsage: {cpu: 3}}]
---
name: A Job with no queue name is left alone
objects: [{queue: q, cpu: 1}]
steps:
- create: [{job: free, suspend: false}, {job: parked}]
- create: {job: a, queue: q, then: running}
- expect:
  - {job: free, spec: {suspend: false}}
  - {job: parked, spec: {suspend: true}}
  - {workloadOf: free, absent: true}
  - {workloadOf: parked, absent: true}
---
name: Priority comes from the WorkloadPriorityClass, or else from the pod's PriorityClass
objects: [{queue: q, cpu: 4}, {podPriority: urgent, value: 77}]
steps:
- create:
  - {job: labelled, queue: q, priority: high}
  - {job: by-pod, queue: q, pod: {priorityClassName: urgent}}
  - {job: both, queue: q, priority: low, pod: {priorityClassName: urgent}}
  - {job: neither, queue: q}
- expect:
  - {workloadOf: labelled, spec: {priority: 1000, priorityClassRef: {kind: WorkloadPriorityClass, name: high}}}
  - {workloadOf: by-pod, spec: {priority: 77, priorityClassRef: {kind: PriorityClass, name: urgent}}}
  - {workloadOf: both, spec: {priority: 10}}
  - {workloadOf: neither, spec: {priority: 0, priorityClassRef: null}}
---
name: A Job that names no priority class gets the cluster's default one
objects: [{queue: q, cpu: 1}, {podPriority: usual, value: 5, globalDefault: true}]
steps:
- create: {job: a, queue: q, then: {workload: {spec: {priority: 5}}}}
---
name: A Job that succeeds or fails frees its quota
objects: [{queue: q, cpu: 1}]
steps:
- create: [{job: a, queue: q, then: running}, {job: b, queue: q, then: waiting}]
- finish: {job: a}
- expect:
  - {workloadOf: a, conditions: {Finished: [true, Succeeded]}, metadata: {finalizers: null}}
  - {job: b, is: running}
- create: {job: c, queue: q, then: waiting}
- fail: {job: b}
- expect: [{job: b, conditions: {Finished: [true, Failed]}}, {job: c, is: running}]
---
name: A finished Job keeps its quota until its pods have stopped
objects: [{queue: q, cpu: 1}]
steps:
- create:
  - {job: a, queue: q, then: running}
  - {pod: a-0, of: a, phase: Running}
  - {job: b, queue: q, then: waiting}
- fail: {job: a}
- create: {job: c, queue: q, then: waiting}
- expect: {job: b, is: waiting}
- manager: restart-writes-nothing
- expect: {job: b, is: waiting}
- patch: {pod: a-0, phase: Failed}
- expect: [{job: a, is: finished}, {job: b, is: running}]
---
name: A deleted Job frees its quota once its pods have gone, with no garbage collector
objects: [{queue: q, cpu: 1}]
steps:
- create:
  - {job: a, queue: q, then: running}
  - {pod: a-0, of: a, phase: Running}
  - {job: b, queue: q, then: waiting}
- delete: {job: a}
- create: {job: c, queue: q, then: waiting}
- expect: [{job: b, is: waiting}, {workloadOf: a, conditions: {Finished: null}}]
- delete: {pod: a-0}
- expect:
  - {job: b, is: running}
  - {workloadOf: a, conditions: {Finished: [true, OwnerNotFound]}, metadata: {finalizers: null}}
---
name: The garbage collector's deletion of a Workload waits for the Job's pods
objects: [{queue: q, cpu: 1}]
steps:
- create:
  - {job: a, queue: q, then: running}
  - {pod: a-0, of: a, phase: Running}
- delete: [{job: a}, {workloadOf: a}]
- create: {job: b, queue: q, then: waiting}
- delete: {pod: a-0}
- expect: [{workloadOf: a, absent: true}, {job: b, is: running}]
---
name: A waiting Job that is deleted leaves the line
objects: [{queue: q, cpu: 1, strategy: StrictFIFO}]
steps:
- create: [{job: big, queue: q, cpu: 2, then: waiting}, {job: small, queue: q, then: queued}]
- delete: {job: big}
- expect: [{job: small, is: running}, {queue: q, status: {pendingWorkloads: 0}}]
---
name: A Job that reuses a name gets a Workload of its own, and inherits no admission
objects: [{queue: q, cpu: 2}]
steps:
- create: {job: a, queue: q, then: running}
- manager: kill
- delete: {job: a}
- create: {job: a, queue: q, cpu: 3}
- manager: start
- expect: [{job: a, is: waiting}, {queue: q, usage: {cpu: 0}, status: {pendingWorkloads: 1}}]
---
name: A Job found running without admission is suspended, and starts in its turn
objects: [{queue: q, cpu: 1}]
steps:
- create: [{job: a, queue: q, then: running}, {job: b, queue: q, suspend: false, then: waiting}]
- patch: {job: b, suspend: false, then: waiting}
- finish: {job: a}
- expect: {job: b, is: running}
---
name: A Job that ran without admission still gets its flavor's node labels
objects:
- {flavor: spot, nodeLabels: {pool: spot}}
- {queue: q, quota: {spot: {cpu: 1}}}
- {job: a, queue: q, suspend: false, status: {startTime: $now}}
steps:
- expect: {job: a, is: running, pod: {nodeSelector: {pool: spot}}}
---
name: A running Job whose Workload is deleted is queued again, and charged once
objects: [{queue: q, cpu: 2}]
steps:
- create: {job: a, queue: q, then: running}
- delete: {workloadOf: a}
- expect:
  - {job: a, is: running, workload: {metadata: {deletionTimestamp: null}}}
  - {queue: q, usage: {cpu: 1}}
---
name: A waiting Job follows a change of queue
objects: [{queue: small, cpu: 1}, {queue: large, cpu: 4}]
steps:
- create: {job: a, queue: small, cpu: 2, then: waiting}
- patch: {job: a, queue: large, then: running}
- expect:
  - {workloadOf: a, spec: {queueName: large}, status: {admission: {clusterQueue: large}}}
  - {queue: small, status: {pendingWorkloads: 0}}
---
name: A waiting Job follows a change of priority
objects: [{queue: q, cpu: 1}]
steps:
- create:
  - {job: a, queue: q, then: running}
  - {job: b, queue: q, priority: mid, then: waiting}
  - {job: c, queue: q, priority: low, then: waiting}
- patch: {job: c, priority: high, then: {workload: {spec: {priority: 1000}}}}
- finish: {job: a}
- expect: [{job: c, is: running}, {job: b, is: waiting}]
---
name: A waiting Job follows a change of parallelism
objects: [{queue: q, cpu: 2}]
steps:
- create: {job: a, queue: q, pods: 4, then: waiting}
- patch: {job: a, spec: {parallelism: 2}, then: running}
- expect: [{workloadOf: a, spec: {podSets: [{count: 2}]}}, {queue: q, usage: {cpu: 2}}]
---
name: A running Job that raises its parallelism is stopped and queued again
objects: [{queue: q, cpu: 2}]
steps:
- create: {job: a, queue: q, spec: {parallelism: 2, completions: 8}, then: running}
- patch: {job: a, spec: {parallelism: 4}, then: waiting}
- expect: [{workloadOf: a, spec: {podSets: [{count: 4}]}}, {queue: q, usage: {cpu: 0}}]
---
name: A Job is charged for no more pods than it has completions
objects: [{queue: q, cpu: 2}]
steps:
- create: {job: a, queue: q, spec: {parallelism: 5, completions: 2}, then: running}
- expect: {queue: q, usage: {cpu: 2}}
---
name: Partial admission starts as many pods as fit, and eviction gives the rest back
objects: [{queue: q, cpu: 3}]
steps:
- create: {job: a, queue: q, pods: 5, min: "2", then: running}
- expect:
    job: a
    spec: {parallelism: 3}
    workload:
      spec: {podSets: [{count: 5, minCount: 2}]}
      status: {admission: {podSetAssignments: [{count: 3, resourceUsage: {cpu: 3}}]}}
- manager: restart-writes-nothing
- patch: {queue: q, stop: HoldAndDrain}
- expect: {job: a, is: waiting, spec: {parallelism: 5}}
---
name: Partial admission goes no lower than the minimum
objects: [{queue: q, cpu: 3}]
steps:
- create: {job: a, queue: q, pods: 5, min: "4", then: {is: waiting, spec: {parallelism: 5}}}
---
name: A pod's request counts init containers, sidecars, and limits that stand in for requests
objects: [{queue: q, cpu: 100}]
steps:
- create:
  - job: init
    queue: q
    pod:
      initContainers:
      - {name: sidecar, image: busybox, restartPolicy: Always, resources: {requests: {cpu: 2}}}
      - {name: setup, image: busybox, resources: {requests: {cpu: 5}}}
  - {job: limits, queue: q, pod: {containers: [{name: main, image: busybox, resources: {limits: {cpu: 3}}}]}}
- expect:
  - {workloadOf: init, status: {admission: {podSetAssignments: [{resourceUsage: {cpu: 7}}]}}}
  - {workloadOf: limits, status: {admission: {podSetAssignments: [{resourceUsage: {cpu: 3}}]}}}
---
name: A Workload that a user creates is admitted, and frees its quota when it is deleted
objects: [{queue: q, cpu: 2}]
steps:
- create: [{workload: w, queue: q, cpu: 2, then: running}, {job: a, queue: q, then: waiting}]
- delete: {workload: w}
- expect: [{workload: w, absent: true}, {job: a, is: running}]
---
name: The pod sets of one Workload share the queue's quota
objects: [{flavor: spare}, {queue: q, quota: {default: {cpu: 3}, spare: {cpu: 3}}}]
steps:
- create:
    workload: w
    queue: q
    spec:
      podSets:
      - {name: lead, count: 2, template: &pod {spec: {containers: [{name: main, resources: {requests: {cpu: 1}}}]}}}
      - {name: rest, count: 2, template: *pod}
    then: {status: {admission: {podSetAssignments: [{flavors: {cpu: default}}, {flavors: {cpu: spare}}]}}}
---
name: A Workload of a job kind that Sluice lacks waits, and says why
objects: [{queue: q, cpu: 2}]
steps:
- create:
    workload: w
    queue: q
    metadata:
      ownerReferences: [{apiVersion: ray.io/v1, kind: RayJob, name: r, uid: r-uid, controller: true}]
    then: {is: waiting, why: RayJob}
---
name: An admitted Workload of a job kind that Sluice lacks stays charged
objects:
- {queue: q, cpu: 2}
- workload: w
  queue: q
  cpu: 2
  metadata:
    ownerReferences: [{apiVersion: ray.io/v1, kind: RayJob, name: r, uid: r-uid, controller: true}]
  status:
    admission:
      clusterQueue: q
      podSetAssignments: [{name: main, count: 1, flavors: {cpu: default}, resourceUsage: {cpu: "2"}}]
    conditions:
    - {type: QuotaReserved, status: "True", reason: QuotaReserved, message: "", lastTransitionTime: $now}
    - {type: Admitted, status: "True", reason: Admitted, message: "", lastTransitionTime: $now}
steps:
- create: {job: a, queue: q, then: waiting}
- expect: [{workload: w, is: running}, {queue: q, usage: {cpu: 2}}]
---
name: Quota that a reserved Job holds is given up when it is gated
objects: [{check: budget}, {queue: q, cpu: 1, checks: [{name: budget}]}]
steps:
- create: {job: a, queue: q, then: reserved}
- patch: {job: a, annotations: {kueue.x-k8s.io/admission-gated-by: example.com/one}}
- expect: {job: a, is: waiting}
---
name: The child Job of a waiting job of a kind that Sluice lacks is not started by itself
objects:
- {queue: q, cpu: 2}
- workload: w
  queue: q
  metadata:
    ownerReferences: [{apiVersion: jobset.x-k8s.io/v1alpha2, kind: JobSet, name: s, uid: s-uid, controller: true}]
steps:
- create:
  - {localQueue: default, queue: q}
  - job: child
    metadata:
      ownerReferences: [{apiVersion: jobset.x-k8s.io/v1alpha2, kind: JobSet, name: s, uid: s-uid, controller: true}]
  - {job: b, queue: q, then: running}
- expect: {job: child, is: waiting, why: part of a waiting job}
- create:
    job: pretender
    queue: q
    suspend: false
    metadata:
      ownerReferences: [{apiVersion: jobset.x-k8s.io/v1alpha2, kind: JobSet, name: s, uid: s-uid, controller: true}]
    then: waiting
---
name: An admission that was written by hand gets QuotaReserved
objects: [{queue: q, cpu: 1}]
steps:
- create: {job: a, queue: q, cpu: 2, then: waiting}
- patch: {workloadOf: a, status: {admission: {clusterQueue: q, podSetAssignments: [{name: main, count: 1, flavors: {cpu: default}, resourceUsage: {cpu: "2"}}]}}}
- expect: {job: a, conditions: {Admitted: [true], QuotaReserved: [true]}}
---
name: Partial admission gives back a parallelism that is above the completions
objects: [{queue: q, cpu: 3}]
steps:
- create: {job: a, queue: q, min: "2", spec: {parallelism: 10, completions: 5}, then: running}
- patch: {queue: q, stop: HoldAndDrain}
- expect: {job: a, is: waiting, spec: {parallelism: 10}}
---
name: A deleted Job whose pods linger says why its quota is still charged
objects: [{queue: q, cpu: 1}]
steps:
- create: [{job: a, queue: q, then: running}, {pod: a-0, of: a, phase: Running}]
- delete: {job: a}
- expect: {workloadOf: a, conditions: {QuotaReserved: [true, QuotaReserved, pods]}}
---
name: A running Job that is suspended and given another queue in one change moves there
objects: [{queue: q, cpu: 1}, {queue: other, cpu: 1}]
steps:
- create: {job: a, queue: q, then: running}
- patch: {job: a, queue: other, suspend: true}
- expect: [{job: a, is: running}, {queue: other, usage: {cpu: 1}}, {queue: q, usage: {cpu: 0}}]
---
name: A Job that is suspended and taken out of its queue frees its quota once its pods have stopped
objects: [{queue: q, cpu: 1}]
steps:
- create: [{job: a, queue: q, then: running}, {pod: a-0, of: a}, {job: b, queue: q, then: waiting}]
- patch: {job: a, status: {active: 1, startTime: $now}}
- patch: {job: a, labels: {kueue.x-k8s.io/queue-name: null}, spec: {suspend: true}}
- expect: [{job: a, spec: {suspend: true}}, {job: b, is: waiting}]
- patch: {job: a, status: {active: 0}}
- delete: {pod: a-0}
- expect: [{job: b, is: running}, {job: a, spec: {suspend: true}, restored: true}]
---
name: A Job that names another Job as its owner needs its own quota, and its own slot
objects: [{queue: q, cpu: 1}]
steps:
- create: [{job: parent, queue: q, then: running}, {job: holder, group: g, then: started}]
- create: {job: child, of: parent, queue: q, suspend: false, then: waiting}
- create: {job: member, of: parent, group: g, suspend: false, then: held}
