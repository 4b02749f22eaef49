# Queues and flavors that are stopped, frozen or deleted.
name: A queue on Hold is Suspended, admits nothing, still lends, and lets its work run
objects: [{queue: q, cohort: all, cpu: 3}, {queue: guest, cohort: all, cpu: 0}]
steps:
- create: {job: a, queue: q, then: running}
- expect: {queue: q, status: {state: Active}, conditions: {Active: [true, Ready]}}
- patch: {queue: q, stop: Hold, then: {status: {state: Suspended}, conditions: {Active: [false, Stopped]}}}
- create:
  - {job: b, queue: q, then: {is: waiting, conditions: {QuotaReserved: [false, Inadmissible, q is inactive]}}}
  - {job: borrows, queue: guest, then: running}
- expect: [{job: a, is: running}, {localQueue: q, conditions: {Active: [false, ClusterQueueIsInactive]}}]
- patch: {queue: q, stop: None}
- expect: {job: b, is: running}
---
name: HoldAndDrain evicts, keeps the quota until the pods have stopped, and the work returns
objects: [{queue: q, cpu: 1}]
steps:
- create: [{job: a, queue: q, then: running}, {pod: a-0, of: a, phase: Running}]
- patch: [{job: a, status: {startTime: $now, active: 1}}, {queue: q, stop: HoldAndDrain}]
- expect: {job: a, is: stopping, conditions: {Evicted: [true, ClusterQueueStopped]}}
- delete: {pod: a-0}
- patch: {job: a, status: {active: 0, terminating: 1}}
- expect: [{queue: q, status: {state: Suspended}, reserved: {cpu: 1}}, {job: a, is: stopping}]
- patch: {job: a, status: {terminating: 0}, then: waiting}
- patch: {queue: q, stop: None}
- expect: {job: a, is: running, conditions: {Requeued: true}}
---
name: A LocalQueue on Hold admits nothing, and HoldAndDrain evicts only its own work
objects: [{queue: q, cpu: 9}, {localQueue: other, queue: q}]
steps:
- create: {job: a, queue: q, then: running}
- patch: {localQueue: q, stop: Hold, then: {conditions: {Active: [false, Stopped]}}}
- create:
  - {job: b, queue: q, then: {is: waiting, why: LocalQueue q is inactive}}
  - {job: c, queue: other, then: running}
- expect: {job: a, is: running}
- patch: {localQueue: q, stop: HoldAndDrain}
- expect: [{job: a, is: waiting, conditions: {Evicted: [true, LocalQueueStopped]}}, {job: c, is: running}]
- patch: {localQueue: q, stop: None}
- expect: [{job: a, is: running}, {job: b, is: running}]
---
name: A queue that names a missing flavor is Frozen, says which, and thaws when it appears
objects: [{queue: q, quota: {default: {cpu: 1}, h100: {cpu: 1}}}]
steps:
- expect: {queue: q, status: {state: Frozen}, conditions: {Active: [false, FlavorNotFound, h100]}}
- create: {job: a, queue: q, then: {is: waiting, why: [ClusterQueue q is inactive, h100]}}
- create: {flavor: h100}
- expect: [{queue: q, status: {state: Active}, conditions: {Active: [true, Ready]}}, {job: a, is: running}]
---
name: A Frozen queue leaves its cohort, and work that waits because of it names it
objects:
- {queue: lender, cohort: all, quota: {default: {cpu: 4}, h100: {cpu: 1}}}
- {queue: guest, cohort: all, cpu: 1}
steps:
- create: {job: a, queue: guest, cpu: 2, then: {is: waiting, why: [lender, Frozen]}}
- create: {flavor: h100}
- expect: {job: a, is: running}
---
name: What a Frozen queue has borrowed stays charged, and its work runs on
objects: [{queue: cold, cohort: all, cpu: 1}, {queue: lender, cohort: all, cpu: 4}]
steps:
- create: {job: a, queue: cold, cpu: 3, then: running}
- patch: {queue: cold, quota: {default: {cpu: 1}, h100: {cpu: 1}}, then: {status: {state: Frozen}}}
- create: [{job: b, queue: lender, cpu: 2, then: running}, {job: c, queue: lender, then: waiting}]
- expect: [{job: a, is: running}, {queue: cold, usage: {cpu: 3}}]
- finish: {job: a}
- expect: {job: c, is: running}
---
name: A queue that is both stopped and Frozen shows as Frozen
objects: [{queue: q, stop: Hold, quota: {h100: {cpu: 1}}}]
steps:
- expect: {queue: q, status: {state: Frozen}}
- create: {flavor: h100}
- expect: {queue: q, status: {state: Suspended}, conditions: {Active: [false, Stopped]}}
---
name: A deleted queue is Frozen, keeps its status current, and goes when its admitted work ends
objects: [{queue: q, cpu: 9}]
steps:
- create: [{job: a, queue: q, then: running}, {job: b, queue: q, then: running}]
- expect: {queue: q, metadata: {finalizers: [kueue.x-k8s.io/resource-in-use]}}
- delete: {queue: q, then: {status: {state: Frozen}, conditions: {Active: [false, Terminating]}}}
- create: {job: late, queue: q, then: waiting}
- finish: {job: a}
- expect:
  - {queue: q, usage: {cpu: 1}, status: {admittedWorkloads: 1, pendingWorkloads: 1}}
  - {job: b, is: running}
- manager: restart-writes-nothing
- finish: {job: b}
- expect: [{queue: q, absent: true}, {job: late, is: waiting}]
---
name: A deleted queue does not wait for pending work, which says so and runs if the queue comes back
objects: [{queue: q, cpu: 1}]
steps:
- create: {job: a, queue: q, cpu: 2, then: waiting}
- expect: {queue: q, metadata: {finalizers: [kueue.x-k8s.io/resource-in-use]}}
- delete: {queue: q, then: {absent: true}}
- expect:
  - {job: a, conditions: {QuotaReserved: [false, Inadmissible, ClusterQueue q doesn't exist]}}
  - {localQueue: q, conditions: {Active: [false, ClusterQueueDoesNotExist]}}
- create: {clusterQueue: q, cpu: 2}
- expect: {job: a, is: running}
---
name: HoldAndDrain hurries the deletion of a queue, and deletes no work
objects: [{queue: q, cpu: 1}]
steps:
- create: {job: a, queue: q, then: running}
- expect: {queue: q, metadata: {finalizers: [kueue.x-k8s.io/resource-in-use]}}
- delete: {queue: q, then: {status: {state: Frozen}}}
- patch: {queue: q, stop: HoldAndDrain, then: {absent: true}}
- expect: {job: a, is: waiting, why: ClusterQueue q doesn't exist}
---
name: A deleted queue lends nothing
objects: [{queue: lender, cohort: all, cpu: 4}, {queue: guest, cohort: all, cpu: 1}]
steps:
- create: {job: a, queue: lender, then: running}
- expect: {queue: lender, metadata: {finalizers: [kueue.x-k8s.io/resource-in-use]}}
- delete: {queue: lender, then: {status: {state: Frozen}}}
- create: [{job: b, queue: guest, then: running}, {job: c, queue: guest, then: {is: waiting, why: lender}}]
---
name: Work stays charged when its LocalQueue is deleted
objects: [{queue: q, cpu: 1}, {localQueue: other, queue: q}]
steps:
- create: {job: a, queue: q, then: running}
- delete: {localQueue: q}
- create: {job: b, queue: other, then: waiting}
- expect: {job: a, is: running}
- finish: {job: a}
- expect: {job: b, is: running}
---
name: A flavor keeps its finalizer while a ClusterQueue or Cohort names it
objects:
- {flavor: of-queue}
- {flavor: of-cohort}
- {flavor: unused}
- {queue: q, quota: {of-queue: {cpu: 1}}}
- {cohort: all, quota: {of-cohort: {cpu: 1}}}
steps:
- expect:
  - {flavor: of-queue, metadata: &held {finalizers: [kueue.x-k8s.io/resource-in-use]}}
  - {flavor: of-cohort, metadata: *held}
- delete: [{flavor: of-queue}, {flavor: of-cohort}, {flavor: unused, then: {absent: true}}]
- expect: [{flavor: of-queue, metadata: *held}, {flavor: of-cohort, metadata: *held}]
- patch: {queue: q, cpu: 1}
- expect: [{flavor: of-queue, absent: true}, {flavor: of-cohort, metadata: *held}]
- delete: {cohort: all}
- expect: {flavor: of-cohort, absent: true}
---
name: A flavor keeps its finalizer while an admitted Workload uses it
objects: [{flavor: old}, {queue: q, quota: {old: {cpu: 1}}}]
steps:
- create: {job: a, queue: q, then: running}
- expect: {flavor: old, metadata: &held {finalizers: [kueue.x-k8s.io/resource-in-use]}}
- delete: {flavor: old}
- patch: {queue: q, cpu: 1}
- create: {job: b, queue: q, then: {flavor: default}}
- expect: [{flavor: old, metadata: *held}, {job: a, is: running}]
- finish: {job: a}
- expect: {flavor: old, absent: true}
