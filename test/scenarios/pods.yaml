# Plain pods, each queued by itself.
name: A pod waits at its gate, starts on its flavor, and frees its quota when it ends
config: {integrations: {frameworks: [batch/job, pod]}}
objects:
- {flavor: spot, nodeLabels: {pool: spot}, spec: {tolerations: [{key: spot, operator: Exists}]}}
- {queue: q, quota: {spot: {cpu: 1}}}
steps:
- create:
  - {pod: a, queue: q, gated: true, spec: {nodeSelector: {zone: a}, tolerations: [{key: own, operator: Exists}]}, then: running}
  - {pod: b, queue: q, gated: true, then: {is: waiting, why: insufficient unused quota}}
- expect:
    pod: a
    metadata:
      labels: {kueue.x-k8s.io/podset: main, kueue.x-k8s.io/local-queue-name: q, kueue.x-k8s.io/cluster-queue-name: q}
    spec:
      schedulingGates: null
      nodeSelector: {$exactly: {zone: a, pool: spot}}
      tolerations: {$contains: {key: spot}}
    workload:
      metadata: {ownerReferences: [{kind: Pod, name: a, controller: true}]}
      spec: {podSets: [{name: main, count: 1, template: {spec: {nodeSelector: {$exactly: {zone: a}}}}}]}
- expect: {metric: kueue_pod_scheduling_gate_removal_seconds_count, labels: {name: kueue.x-k8s.io/admission, is_group: "false", cluster_queue: q}, value: 1}
- run: {pod: a}
- manager: restart-writes-nothing
- finish: {pod: a}
- expect: [{pod: a, conditions: {Finished: [true, Succeeded]}, metadata: {finalizers: null}}, {pod: b, is: running}]
- fail: {pod: b}
- expect: [{pod: b, conditions: {Finished: [true, Failed]}, metadata: {finalizers: null}}, {queue: q, usage: {spot/cpu: 0}}]
---
name: A pod with required terms gets the one term of its flavor that suits it, and one without gets all
config: {integrations: {frameworks: [pod]}}
objects:
- flavor: fast
  spec:
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms:
        - matchExpressions: [&west {key: zone, operator: In, values: [west]}]
        - matchExpressions: [&turbo {key: turbo, operator: Exists}]
      preferredDuringSchedulingIgnoredDuringExecution: [{weight: 7, preference: {matchExpressions: [*turbo]}}]
- {queue: q, quota: {fast: {cpu: 2}}}
steps:
- create:
  - pod: a
    queue: q
    gated: true
    spec:
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
            - matchExpressions: [&east {key: zone, operator: In, values: [south, east]}]
            - matchFields: [&named {key: metadata.name, operator: In, values: [edge]}]
            - {}
  - {pod: b, queue: q, gated: true}
- expect:
  - pod: a
    is: running
    spec:
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
            - matchExpressions: [*east, *turbo]
            - {matchExpressions: [*turbo], matchFields: [*named]}
            - {matchExpressions: null}
          preferredDuringSchedulingIgnoredDuringExecution: [{weight: 7}]
  - pod: b
    is: running
    spec:
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms: [{matchExpressions: [*west]}, {matchExpressions: [*turbo]}]
---
name: The API server lets a gated pod's placement only narrow, and keeps a running pod until it stops
objects:
- pod: a
  spec:
    schedulingGates: [{name: example.com/gate}]
    nodeSelector: {zone: a}
    affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [&term {matchExpressions: [{key: x, operator: Exists}]}]}}}
steps:
- run: {pod: a, refused: [409, schedulingGates]}
- patch:
  - {pod: a, spec: {nodeSelector: {zone: b}}, refused: [422, only additions]}
  - {pod: a, spec: {schedulingGates: [{name: example.com/other}]}, refused: [422, only deletion]}
  - pod: a
    spec: {affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [*term, *term]}}}}
    refused: [422, no additions/deletions]
  - pod: a
    spec: {affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: z, operator: Exists}]}]}}}}
    refused: [422, only additions]
  - {pod: a, spec: {schedulingGates: null, nodeSelector: {pool: new}, activeDeadlineSeconds: 9}}
  - {pod: a, spec: {nodeSelector: {late: "yes"}}, refused: [422, may not change]}
  - {pod: a, spec: {activeDeadlineSeconds: 10}, refused: [422, previous value]}
- run: {pod: a}
- delete: {pod: a, then: {metadata: {deletionGracePeriodSeconds: 30}}}
- fail: {pod: a, then: {absent: true}}
---
name: A preempted pod is told why and deleted, and keeps its quota until it has stopped
config: {integrations: {frameworks: [batch/job, pod]}}
objects: [{queue: q, cpu: 1, within: LowerPriority}]
steps:
- create: {pod: a, queue: q, priority: low, gated: true, then: running}
- run: {pod: a}
- create: {job: b, queue: q, priority: high}
- expect:
  - pod: a
    metadata: {deletionGracePeriodSeconds: 30, finalizers: null}
    status: {conditions: [{type: Ready}, {type: TerminationTarget, status: "True", reason: WorkloadEvicted}]}
    event: [Stopped, Preempted to accommodate]
    conditions: {Evicted: [true, Preempted]}
  - {job: b, is: waiting, why: have not stopped}
- manager: restart-writes-nothing
- expect: {job: b, is: waiting}
- fail: {pod: a}
- expect: [{pod: a, absent: true}, {job: b, is: running}, {workloadOf: a, is: finished}]
---
name: A pod that is evicted before it starts goes back in line, and starts with its checks' updates
config: {integrations: {frameworks: [pod]}}
objects: [{check: budget}, {queue: q, cpu: 1, checks: [{name: budget}]}]
steps:
- create: {pod: a, queue: q, gated: true, spec: {schedulingGates: [{name: example.com/gate}, {name: kueue.x-k8s.io/admission}]}, then: reserved}
- patch: {workloadOf: a, active: false}
- expect: {pod: a, is: waiting, conditions: {Evicted: [true, Deactivated]}}
- patch: {workloadOf: a, active: true}
- expect: {pod: a, is: reserved}
- answer:
    workloadOf: a
    check: budget
    state: Ready
    podSetUpdates:
    - {name: main, labels: {paid: "yes"}, annotations: {order: "7"}, nodeSelector: {pool: new}, tolerations: [{key: new, operator: Exists}]}
- expect:
    pod: a
    is: running
    metadata: {labels: {paid: "yes"}, annotations: {order: "7"}}
    spec: {schedulingGates: [{name: example.com/gate}], nodeSelector: {pool: new}, tolerations: {$contains: {key: new}}}
---
name: A pod whose checks contradict it fails, and is not left at its gate
config: {integrations: {frameworks: [pod]}}
objects: [{check: budget}, {queue: q, cpu: 1, checks: [{name: budget}]}]
steps:
- create: {pod: a, queue: q, gated: true, spec: {nodeSelector: {pool: old}}, then: reserved}
- answer: {workloadOf: a, check: budget, state: Ready, podSetUpdates: [{name: main, nodeSelector: {pool: new}}]}
- expect:
  - pod: a
    status: {phase: Failed, reason: FailedToStart}
    metadata: {finalizers: null}
    conditions: {Finished: [true, FailedToStart, "nodeSelector[pool]"]}
  - {queue: q, reserved: {cpu: 0}}
---
name: A gated pod's Workload follows its queue, its priority and its node selector
config: {integrations: {frameworks: [pod]}}
objects: [{flavor: east, nodeLabels: {zone: east}}, {flavor: west, nodeLabels: {zone: west}}, {queue: q, quota: {east: {cpu: 1}, west: {cpu: 1}}}]
steps:
- create: {pod: a, queue: typo, gated: true, then: {is: waiting, why: LocalQueue typo doesn't exist}}
- patch: {pod: a, priority: high, spec: {nodeSelector: {zone: west}}}
- patch: {pod: a, queue: q, then: {is: running, flavor: west, workload: {spec: {priority: 1000}}}}
---
name: A deleted pod goes, whether it waited or ran, and its Workload finishes
config: {integrations: {frameworks: [pod]}}
objects: [{queue: q, cpu: 1}]
steps:
- create: [{pod: a, queue: q, gated: true, then: running}, {pod: b, queue: q, gated: true, then: waiting}, {pod: c, queue: q, gated: true, then: waiting}]
- run: {pod: a}
- delete: [{pod: b, then: {absent: true}}, {pod: a}]
- expect: [{workloadOf: b, conditions: {Finished: [true, OwnerNotFound]}}, {pod: a, metadata: {finalizers: null}}, {pod: c, is: waiting}]
- manager: kill
- fail: {pod: a, then: {absent: true}}
- manager: start
- expect: [{workloadOf: a, is: finished, metadata: {finalizers: null}}, {pod: c, is: running}]
---
name: Deleting its Workload deletes a pod, whether it waits or runs
config: {integrations: {frameworks: [pod]}}
objects: [{queue: q, cpu: 1}]
steps:
- create: [{pod: a, queue: q, gated: true, then: running}, {pod: b, queue: q, gated: true, then: waiting}]
- run: {pod: a}
- delete: [{workloadOf: b}, {workloadOf: a}]
- expect:
  - {pod: b, absent: true}
  - {workloadOf: b, absent: true}
  - {pod: a, metadata: {deletionGracePeriodSeconds: 30}, status: {conditions: {$contains: {reason: WorkloadDeleted}}}}
  - {queue: q, usage: {cpu: 1}}
- fail: {pod: a}
- expect: [{pod: a, absent: true}, {workloadOf: a, absent: true}, {queue: q, usage: {cpu: 0}}]
---
name: Where a Workload was forced away, a running pod is stopped and a gated one gets another
config: {integrations: {frameworks: [pod]}}
objects: [{queue: q, cpu: 1}]
steps:
- create: [{pod: a, queue: q, gated: true, then: running}, {pod: b, queue: q, gated: true, then: waiting}]
- manager: kill
- patch: [{workloadOf: a, metadata: {finalizers: null}}, {workloadOf: b, metadata: {finalizers: null}}]
- delete: [{workloadOf: a}, {workloadOf: b}]
- manager: start
- expect: [{pod: a, absent: true}, {pod: b, is: running}]
---
name: A pod whose gate is opened by hand is stopped
config: {integrations: {frameworks: [pod]}}
objects: [{queue: q, cpu: 0}]
steps:
- create: {pod: a, queue: q, gated: true, then: waiting}
- patch: {pod: a, spec: {schedulingGates: null}, then: {absent: true}}
---
name: A pod fails soon after its queue is deleted, later if that never came, and one that runs goes on
only: memory
config: {integrations: {frameworks: [pod]}}
objects: [{queue: q, cpu: 1}]
steps:
- create:
  - {pod: a, queue: q, gated: true, then: running}
  - {pod: b, queue: q, gated: true, then: waiting}
  - {pod: c, queue: q, gated: true, podGroup: [g, 2]}
  - {pod: d, queue: q, gated: true, annotations: {kueue.x-k8s.io/pod-suspending-parent: deployment}}
- delete: {localQueue: q}
- expect: {pod: b, why: LocalQueue q doesn't exist}
- wait: 10s
- create: [{localQueue: q, queue: q}, {pod: e, queue: q, gated: true, then: waiting}]
- patch: {pod: e, queue: typo, then: {why: LocalQueue typo doesn't exist}}
- expect: {pod: b, why: insufficient}
- delete: {localQueue: q}
- expect: {pod: b, why: LocalQueue q doesn't exist}
- wait: 10s
- expect: {pod: b, status: {phase: Pending}}
- wait: 5s
- expect:
  - {pod: b, status: {phase: Failed, reason: QueueNotFound}, metadata: {finalizers: null}, is: finished}
  - {pod: c, status: {phase: Failed, reason: QueueNotFound}, metadata: {finalizers: null}}
  - {pod: d, absent: true}
  - {pod: a, is: running}
- wait: 4m
- expect: {pod: e, status: {phase: Pending}}
- wait: 1m
- expect: {pod: e, status: {phase: Failed, reason: QueueNotFound}}
- finish: {pod: a, then: {is: finished, metadata: {finalizers: null}}}
---
name: The pod of a queued Job is let go and not charged again, and so is one in an unmanaged namespace
config:
  integrations: {frameworks: [batch/job, pod]}
  managedJobsNamespaceSelector: {matchExpressions: [{key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system, sluice-system, wild]}]}
objects: [{queue: q, cpu: 1}, {namespace: wild}]
steps:
- create: {job: a, queue: q, then: running}
- manager: kill
- create: [{pod: a-1, of: a, queue: q, gated: true}, {pod: wild/b, queue: q, gated: true}]
- manager: start
- expect:
  - {pod: a-1, spec: {schedulingGates: null}, metadata: {finalizers: null, labels: {kueue.x-k8s.io/managed: null}}}
  - {pod: wild/b, spec: {schedulingGates: null}, metadata: {finalizers: null}}
  - {workloadOf: a-1, absent: true}
  - {queue: q, usage: {cpu: 1}, status: {pendingWorkloads: 0}}
---
name: A pod takes a prebuilt Workload, and fails if it asks for more than that has
config: {integrations: {frameworks: [pod]}}
objects: [{queue: q, cpu: 4}]
steps:
- create:
  - pod: a
    gated: true
    labels: {kueue.x-k8s.io/prebuilt-workload-name: w}
    then: {event: [ErrWorkloadCompose, The prebuilt Workload w doesn't exist]}
  - {workload: w, queue: q}
  - {workload: small, queue: q, then: running}
  - {pod: b, cpu: 2, gated: true, labels: {kueue.x-k8s.io/prebuilt-workload-name: small}}
- expect:
  - {pod: a, is: running, workload: {metadata: {name: w}}}
  - {pod: b, status: {phase: Failed}}
  - {workload: small, is: finished}
  - {queue: q, usage: {cpu: 1}}
---
name: A pod with a bad label says so, and holds up no other
config: {integrations: {frameworks: [pod]}}
objects: [{queue: q, cpu: 1}]
steps:
- create:
  - {pod: a, queue: q, gated: true, labels: {kueue.x-k8s.io/max-exec-time-seconds: soon}, then: {is: waiting, why: [Pod a, max-exec-time-seconds]}}
  - pod: b
    queue: q
    gated: true
    annotations: {kueue.x-k8s.io/podset-required-topology: rack}
    then: {is: waiting, why: ["Pod b: metadata.annotations[", not supported]}
  - {pod: c, queue: q, gated: true, then: running}
---
name: A pod that does not get ready in time is evicted
only: memory
config: {integrations: {frameworks: [pod]}, waitForPodsReady: {timeout: 5m}}
objects: [{queue: q, cpu: 2}]
steps:
- create: [{pod: a, queue: q, gated: true, then: running}, {pod: b, queue: q, gated: true, then: running}]
- run: {pod: a, then: {conditions: {PodsReady: true}}}
- wait: 5m
- expect: [{pod: a, is: running}, {pod: b, absent: true}, {queue: q, usage: {cpu: 1}}]
---
name: A pod's Workload keeps its quota while the watch has not shown the pod
only: memory
config: {integrations: {frameworks: [pod]}}
objects: [{queue: q, cpu: 1}]
steps:
- stall: Pod
- create:
  - {pod: a, gated: true, labels: {kueue.x-k8s.io/prebuilt-workload-name: w}}
  - {workload: w, queue: q, of: {pod: a}}
- expect: {pod: a, is: running}
- resume: Pod
---
name: A pod that is resized past its quota is evicted
only: real
config: {integrations: {frameworks: [pod]}}
objects: [{queue: q, cpu: 4}]
steps:
- create: {pod: a, queue: q, gated: true, then: running}
- resize: {pod: a, cpu: 2, then: {absent: true}}
