# Pods that are admitted together.
name: A group says how many pods it waits for, starts whole, and gives back quota as its pods succeed
config: {integrations: {frameworks: [batch/job, pod]}}
objects:
- {flavor: big, nodeLabels: {size: big}}
- {flavor: small, nodeLabels: {size: small}}
- {queue: q, quota: {big: {cpu: 2}, small: {cpu: 2}}}
steps:
- create:
  - {job: before, queue: q, then: running}
  - pod: driver
    queue: q
    cpu: 2
    gated: true
    podGroup: [g, 3]
    annotations: {kueue.x-k8s.io/role-hash: driver}
    then: {event: [ErrWorkloadCompose, waits for 2 more of its 3]}
  - {pod: w1, queue: q, gated: true, podGroup: [g, 3], annotations: &worker {kueue.x-k8s.io/role-hash: worker}}
- expect: [{pod: driver, event: [ErrWorkloadCompose, waits for 1 more]}, {workload: g, absent: true}]
- create: {pod: w2, queue: q, gated: true, podGroup: [g, 3], annotations: *worker, then: waiting}
- expect:
  - {pod: driver, is: waiting}
  - workload: g
    metadata: {annotations: {kueue.x-k8s.io/is-group-workload: "true"}, ownerReferences: [{name: driver, controller: null}, {name: w1}, {name: w2}]}
    spec: {podSets: [{name: driver, count: 1}, {name: worker, count: 2}]}
- finish: {job: before}
- expect:
  - {pod: driver, is: running, spec: {nodeSelector: {size: big}}, metadata: {labels: {kueue.x-k8s.io/podset: driver}}}
  - {pod: w1, is: running, spec: {nodeSelector: {size: small}}}
  - {pod: w2, is: running, spec: {nodeSelector: {size: small}}}
- finish: {pod: w1}
- delete: {pod: w1}
- expect: [{workload: g, status: {reclaimablePods: [{name: worker, count: 1}]}}, {queue: q, usage: {small/cpu: 1, big/cpu: 2}}]
- manager: restart-writes-nothing
- finish: [{pod: w2}, {pod: driver}]
- expect:
  - {workload: g, conditions: {Finished: [true, Succeeded, "Pods succeeded: 3/3."]}}
  - {pod: w1, absent: true}
  - {pod: driver, metadata: {finalizers: null}}
  - {queue: q, usage: {small/cpu: 0, big/cpu: 0}}
---
name: A failed pod keeps its place and its finalizer until it is replaced, and a surplus pod is deleted
config: {integrations: {frameworks: [pod]}}
objects: [{queue: q, cpu: 2}]
steps:
- create: [{pod: a, queue: q, gated: true, podGroup: [g, 2]}, {pod: b, queue: q, gated: true, podGroup: [g, 2], then: running}]
- create: {pod: extra, queue: q, gated: true, podGroup: [g, 2], then: {absent: true}}
- fail: {pod: b}
- expect:
  - {pod: b, metadata: {finalizers: [kueue.x-k8s.io/managed]}, conditions: {WaitingForReplacementPods: [true, PodsFailed]}}
  - {queue: q, usage: {cpu: 2}}
- create: {pod: c, queue: q, gated: true, podGroup: [g, 2], then: running}
- expect:
  - {pod: b, metadata: {finalizers: null}}
  - {workload: g, metadata: {ownerReferences: [{name: a}, {name: c}]}, conditions: {WaitingForReplacementPods: false}}
- finish: [{pod: a}, {pod: c, then: finished}]
---
name: A replacement waits until the pod that it replaces has stopped
config: {integrations: {frameworks: [pod]}}
objects: [{queue: q, cpu: 2}]
steps:
- create: [{pod: a, queue: q, gated: true, podGroup: [g, 2]}, {pod: b, queue: q, gated: true, podGroup: [g, 2], then: running}]
- run: {pod: b}
- delete: {pod: b}
- create: {pod: c, queue: q, gated: true, podGroup: [g, 2]}
- expect: [{workload: g, metadata: {ownerReferences: {$contains: {name: c}}}}, {pod: c, spec: {schedulingGates: [{}]}}]
- fail: {pod: b}
- expect: [{pod: b, absent: true}, {pod: c, is: running}]
---
name: A preempted group keeps its quota until its pods stop, and starts again once all are replaced
config: {integrations: {frameworks: [batch/job, pod]}}
objects: [{queue: q, cpu: 2, within: LowerPriority}]
steps:
- create: [{pod: a, queue: q, gated: true, podGroup: [g, 2], then: {event: [ErrWorkloadCompose]}}, {pod: b, queue: q, gated: true, podGroup: [g, 2]}]
- expect: [{pod: a, is: running}, {pod: b, is: running}]
- run: [{pod: a}, {pod: b}]
- create: {job: urgent, queue: q, priority: high}
- expect: [{pod: a, metadata: {deletionGracePeriodSeconds: 30}}, {pod: b, metadata: {deletionGracePeriodSeconds: 30}}]
- fail: {pod: a}
- expect: {job: urgent, is: waiting, why: have not stopped}
- finish: {pod: b}
- expect:
  - {job: urgent, is: running}
  - {workload: g, is: waiting, why: waits for 2 more, conditions: {WaitingForReplacementPods: [true, Preempted]}}
- manager: restart-writes-nothing
- finish: {job: urgent}
- create: {pod: c, queue: q, gated: true, podGroup: [g, 2], then: {is: waiting, why: waits for 1 more}}
- create: {pod: d, queue: q, gated: true, podGroup: [g, 2]}
- expect: [{pod: c, is: running}, {pod: d, is: running}, {pod: a, absent: true}, {pod: b, absent: true}]
---
name: A group that is not retriable finishes when its last pod ends, and its name can be used again
config: {integrations: {frameworks: [pod]}}
objects: [{queue: q, cpu: 2}]
steps:
- create:
  - {pod: a, queue: q, gated: true, podGroup: [g, 2], annotations: {kueue.x-k8s.io/retriable-in-group: "false"}}
  - {pod: b, queue: q, gated: true, podGroup: [g, 2]}
- expect: [{pod: a, is: running}, {pod: b, is: running}]
- fail: {pod: a, then: {conditions: {WaitingForReplacementPods: true, Finished: null}}}
- finish: {pod: b}
- expect:
  - {workload: g, conditions: {Finished: [true, null, "Pods succeeded: 1/2."]}}
  - {pod: a, metadata: {finalizers: null}}
  - {pod: b, metadata: {finalizers: null}}
- create: {pod: c, queue: q, gated: true, podGroup: [g, 1], then: running}
- expect: {queue: q, usage: {cpu: 1}}
---
name: With fast admission the first pod reserves for all, and a serving group never finishes
config: {integrations: {frameworks: [pod]}}
objects: [{queue: q, cpu: 2}]
steps:
- create:
    pod: a
    queue: q
    gated: true
    podGroup: [g, 2]
    annotations: &serving {kueue.x-k8s.io/pod-group-fast-admission: "true", kueue.x-k8s.io/pod-group-serving: "true"}
    then: running
- expect: {queue: q, usage: {cpu: 2}}
- create: {pod: b, queue: q, gated: true, podGroup: [g, 2], annotations: *serving, then: running}
- finish: [{pod: a}, {pod: b}]
- expect: {workload: g, is: running, status: {reclaimablePods: null}, conditions: {WaitingForReplacementPods: true}}
- create: {pod: c, queue: q, gated: true, podGroup: [g, 2], annotations: *serving, then: running}
---
name: Deleting a group's Workload deletes the pods that are left, and frees all of their finalizer
config: {integrations: {frameworks: [pod]}}
objects: [{queue: q, cpu: 3}]
steps:
- create: [{pod: a, queue: q, gated: true, podGroup: [g, 3]}, {pod: b, queue: q, gated: true, podGroup: [g, 3]}, {pod: c, queue: q, gated: true, podGroup: [g, 3]}]
- expect: [{pod: a, is: running}, {pod: b, is: running}, {pod: c, is: running}]
- finish: {pod: a}
- fail: {pod: b}
- delete: {workload: g}
- expect:
  - {workload: g, absent: true}
  - {pod: a, metadata: {finalizers: null}}
  - {pod: b, metadata: {finalizers: null}}
  - {pod: c, absent: true}
  - {queue: q, usage: {cpu: 0}}
---
name: A group whose pods are all deleted is over, and one that was never whole leaves nothing behind
config: {integrations: {frameworks: [pod]}}
objects: [{queue: q, cpu: 2}]
steps:
- create: [{pod: a, queue: q, gated: true, podGroup: [g, 2]}, {pod: b, queue: q, gated: true, podGroup: [g, 2]}, {pod: c, queue: q, gated: true, podGroup: [h, 2]}]
- expect: [{pod: a, is: running}, {pod: b, is: running}]
- delete: [{pod: a}, {pod: b}, {pod: c}]
- expect: [{pod: a, absent: true}, {pod: b, absent: true}, {pod: c, absent: true}, {workload: g, is: finished}, {queue: q, usage: {cpu: 0}}]
---
name: A deleted pod of a group is not kept once its queue is gone
config: {integrations: {frameworks: [pod]}}
objects: [{queue: q, cpu: 2}]
steps:
- create: [{pod: a, queue: q, gated: true, podGroup: [g, 2]}, {pod: b, queue: q, gated: true, podGroup: [g, 2]}]
- expect: [{pod: a, is: running}, {pod: b, is: running}]
- delete: {pod: b, then: {conditions: {WaitingForReplacementPods: true}}}
- delete: {localQueue: q}
- expect: [{pod: b, absent: true}, {pod: a, is: running}]
---
name: A deleted pod of a group does not hold up the deletion of its namespace
only: memory
config: {integrations: {frameworks: [pod]}}
objects: [{namespace: team, metadata: {finalizers: [kubernetes]}}, {clusterQueue: q, cpu: 2}, {localQueue: team/q, queue: q}]
steps:
- create: [{pod: team/a, queue: q, gated: true, podGroup: [g, 2]}, {pod: team/b, queue: q, gated: true, podGroup: [g, 2]}]
- expect: [{pod: team/a, is: running}, {pod: team/b, is: running}]
- delete: {pod: team/b, then: {conditions: {WaitingForReplacementPods: true}}}
- delete: {namespace: team}
- expect: {pod: team/b, absent: true}
---
name: A group that loses a pod while its checks run gives its quota back, and starts none
config: {integrations: {frameworks: [pod]}}
objects: [{check: budget}, {queue: q, cpu: 2, checks: [{name: budget}]}]
steps:
- create: [{pod: a, queue: q, gated: true, podGroup: [g, 2]}, {pod: b, queue: q, gated: true, podGroup: [g, 2], then: reserved}]
- delete: {pod: b, then: {absent: true}}
- expect: [{pod: a, is: waiting, why: waits for 1 more}, {queue: q, reserved: {cpu: 0}}]
---
name: If one pod of a group cannot be placed, none starts
config: {integrations: {frameworks: [pod]}}
objects: [{check: budget}, {queue: q, cpu: 2, checks: [{name: budget}]}]
steps:
- create:
  - {pod: a, queue: q, gated: true, podGroup: [g, 2], annotations: &role {kueue.x-k8s.io/role-hash: all}}
  - {pod: b, queue: q, gated: true, podGroup: [g, 2], annotations: *role, cpu: 8, then: reserved}
- answer: {workload: g, check: budget, state: Ready}
- expect:
  - {workload: g, conditions: {Finished: [true, FailedToStart, Pod b, requests more than]}}
  - {pod: a, status: {phase: Failed}, spec: {schedulingGates: [{}]}, metadata: {finalizers: null}}
  - {pod: b, status: {phase: Failed}, metadata: {finalizers: null}}
---
name: A replacement that does not suit its group says why, and stays at its gate
config: {integrations: {frameworks: [pod]}}
objects: [{queue: q, cpu: 2}, {queue: other, cpu: 2}]
steps:
- create:
  - {pod: a, queue: q, gated: true, podGroup: [g, 2], annotations: &role {kueue.x-k8s.io/role-hash: all}}
  - {pod: b, queue: q, gated: true, podGroup: [g, 2], annotations: *role}
- expect: [{pod: a, is: running}, {pod: b, is: running}]
- fail: {pod: b}
- create:
  - {pod: moved, queue: other, gated: true, podGroup: [g, 2], annotations: *role, then: {event: [ErrWorkloadCompose, differ in, queue-name]}}
  - {pod: resized, queue: q, gated: true, podGroup: [g, 3], annotations: *role, then: {event: [ErrWorkloadCompose, differ in, total-count]}}
  - {pod: odd, queue: q, gated: true, podGroup: [g, 2], then: {event: [ErrWorkloadCompose, no role like]}}
  - {pod: greedy, queue: q, cpu: 2, gated: true, podGroup: [g, 2], annotations: *role, then: {event: [ErrWorkloadCompose, requests more than]}}
  - {pod: right, queue: q, gated: true, podGroup: [g, 2], annotations: *role, then: running}
- expect: [{pod: moved, spec: {schedulingGates: [{}]}}, {queue: q, usage: {cpu: 2}}]
---
name: A group with a bad size, or with the name of another's Workload, says so
config: {integrations: {frameworks: [pod]}}
objects: [{queue: q, cpu: 2}, {workload: theirs, queue: q}]
steps:
- create:
  - {pod: a, queue: q, gated: true, podGroup: [g, none], then: {event: [ErrWorkloadCompose, "Pod a: metadata.annotations[", whole number]}}
  - {pod: b, queue: q, gated: true, podGroup: [theirs, 1], then: {event: [ErrWorkloadCompose, belongs to another job]}}
- delete: [{pod: a, then: {absent: true}}, {pod: b, then: {absent: true}}]
- expect: {workload: theirs, is: running}
---
name: A group is ready when each of its pods is ready or has succeeded
config: {integrations: {frameworks: [pod]}, waitForPodsReady: {timeout: 5m}}
objects: [{queue: q, cpu: 2}]
steps:
- create: [{pod: a, queue: q, gated: true, podGroup: [g, 2]}, {pod: b, queue: q, gated: true, podGroup: [g, 2]}]
- expect: [{pod: a, is: running}, {pod: b, is: running}]
- finish: {pod: a, then: {conditions: {PodsReady: false}, workload: {status: {reclaimablePods: [{count: 1}]}}}}
- run: {pod: b, then: {conditions: {PodsReady: true}}}
---
name: A group of too many roles says so on its first pod, to which the others point
only: memory
config: {integrations: {frameworks: [pod]}}
objects: [{queue: q, cpu: 200}]
steps:
- create:
  - {pod: p01, queue: q, cpu: 1, gated: true, podGroup: [g, 19]}
  - {pod: p02, queue: q, cpu: 2, gated: true, podGroup: [g, 19]}
  - {pod: p03, queue: q, cpu: 3, gated: true, podGroup: [g, 19]}
  - {pod: p04, queue: q, cpu: 4, gated: true, podGroup: [g, 19]}
  - {pod: p05, queue: q, cpu: 5, gated: true, podGroup: [g, 19]}
  - {pod: p06, queue: q, cpu: 6, gated: true, podGroup: [g, 19]}
  - {pod: p07, queue: q, cpu: 7, gated: true, podGroup: [g, 19]}
  - {pod: p08, queue: q, cpu: 8, gated: true, podGroup: [g, 19]}
  - {pod: p09, queue: q, cpu: 9, gated: true, podGroup: [g, 19]}
  - {pod: p10, queue: q, cpu: 10, gated: true, podGroup: [g, 19]}
  - {pod: p11, queue: q, cpu: 11, gated: true, podGroup: [g, 19]}
  - {pod: p12, queue: q, cpu: 12, gated: true, podGroup: [g, 19]}
  - {pod: p13, queue: q, cpu: 13, gated: true, podGroup: [g, 19]}
  - {pod: p14, queue: q, cpu: 14, gated: true, podGroup: [g, 19]}
  - {pod: p15, queue: q, cpu: 15, gated: true, podGroup: [g, 19]}
  - {pod: p16, queue: q, cpu: 16, gated: true, podGroup: [g, 19]}
  - {pod: p17, queue: q, cpu: 17, gated: true, podGroup: [g, 19]}
  - {pod: p18, queue: q, cpu: 18, gated: true, podGroup: [g, 19]}
  - {pod: p19, queue: q, cpu: 19, gated: true, podGroup: [g, 19]}
- expect:
  - {pod: p01, event: [ErrWorkloadCompose, more than 18 roles]}
  - {pod: p18, event: [ErrWorkloadCompose, Pod p01 says why]}
