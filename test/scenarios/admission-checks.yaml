name: Quota is reserved first, and the Job starts when every check is Ready, with their updates
objects: [{check: budget}, {check: nodes}, {queue: q, cpu: 1, checks: [{name: budget}, {name: nodes}]}]
steps:
- create: [{job: a, queue: q, then: reserved}, {job: b, queue: q, then: waiting}]
- expect:
  - {workloadOf: a, event: [QuotaReserved], status: {admissionChecks: [{state: Pending}, {state: Pending}]}}
  - {queue: q, reserved: {cpu: 1}, usage: {cpu: 0}, status: {reservingWorkloads: 1, admittedWorkloads: 0}}
- answer: {workloadOf: a, check: budget, state: Ready}
- manager: restart-writes-nothing
- expect: {job: a, is: reserved}
- answer:
    workloadOf: a
    check: nodes
    state: Ready
    podSetUpdates:
    - {name: main, labels: {paid: "yes"}, annotations: {order: "7"}, nodeSelector: {pool: new}, tolerations: [{key: new, operator: Exists}]}
- expect:
    job: a
    is: running
    spec: {template: {metadata: {labels: {paid: "yes"}, annotations: {order: "7"}}}}
    pod: {nodeSelector: {pool: new}, tolerations: [{key: new}]}
- patch: {queue: q, stop: HoldAndDrain}
- expect: {job: a, is: waiting, restored: true}
---
name: A check applies only on its flavors
objects:
- {flavor: cloud}
- {check: budget}
- {queue: q, quota: {default: {cpu: 1}, cloud: {cpu: 1}}, checks: [{name: budget, onFlavors: [cloud]}]}
steps:
- create: [{job: a, queue: q, then: running}, {job: b, queue: q, then: {is: reserved, flavor: cloud}}]
---
name: Retry evicts, frees the quota, and starts the checks afresh
objects: [{check: budget}, {queue: q, cpu: 1, checks: [{name: budget}]}]
steps:
- create: {job: a, queue: q, then: reserved}
- answer: {workloadOf: a, check: budget, state: Ready}
- expect: {job: a, is: running}
- create: {job: b, queue: q, priority: high, then: waiting}
- answer: {workloadOf: a, check: budget, state: Retry}
- expect:
  - {job: b, is: reserved}
  - job: a
    is: waiting
    conditions: {Evicted: [true, AdmissionCheck]}
    workload: {spec: {active: true}, status: {admissionChecks: [{state: Pending}]}}
- delete: {job: b}
- expect: {job: a, is: reserved}
---
name: Retry waits for as long as the check asks, across a restart
only: memory
objects: [{check: budget}, {queue: q, cpu: 1, checks: [{name: budget}]}]
steps:
- create: {job: a, queue: q, then: reserved}
- answer: {workloadOf: a, check: budget, state: Retry, requeueAfterSeconds: 600}
- wait: 5m
- manager: restart-writes-nothing
- wait: 4m30s
- expect: {job: a, is: waiting}
- wait: 30s
- expect: {job: a, is: reserved}
---
name: Rejected deactivates the Workload and frees its quota
objects: [{check: budget}, {queue: q, cpu: 1, checks: [{name: budget}]}]
steps:
- create: [{job: a, queue: q, then: reserved}, {job: b, queue: q, then: waiting}]
- answer: {workloadOf: a, check: budget, state: Rejected, message: no money}
- expect:
  - {job: a, is: queued, conditions: {Evicted: [true, null, budget]}, workload: {spec: {active: false}}}
  - {job: b, is: reserved}
---
name: A check that is taken off the queue no longer holds a Workload back
objects: [{check: budget}, {queue: q, cpu: 1, checks: [{name: budget}]}]
steps:
- create: {job: a, queue: q, then: reserved}
- patch: {queue: q, spec: {admissionChecksStrategy: null}}
- expect: {job: a, is: running}
---
name: A missing or inactive check freezes its queue
objects: [{queue: q, cpu: 1, checks: [{name: budget}]}]
steps:
- expect: {queue: q, status: {state: Frozen}, conditions: {Active: [false, AdmissionCheckNotFound, budget]}}
- create: [{check: budget, status: null}, {job: a, queue: q, then: waiting}]
- expect: {queue: q, status: {state: Frozen}, conditions: {Active: [false, AdmissionCheckInactive, budget]}}
- patch:
    check: budget
    status: {conditions: [{type: Active, status: "True", reason: Active, message: "", lastTransitionTime: $now}]}
- expect: {job: a, is: reserved}
---
name: A check keeps its finalizer while a queue names it
objects: [{check: budget}, {queue: q, cpu: 1, checks: [{name: budget}]}]
steps:
- expect: {check: budget, metadata: &held {finalizers: [kueue.x-k8s.io/resource-in-use]}}
- delete: {check: budget, then: {metadata: *held}}
- patch: {queue: q, spec: {admissionChecksStrategy: null}}
- expect: {check: budget, absent: true}
---
name: A check whose controller lives inside Kueue is inactive, and says that it is unsupported
objects:
- {check: provision, spec: {controllerName: kueue.x-k8s.io/provisioning-request}}
- {check: multi, spec: {controllerName: kueue.x-k8s.io/multikueue}, status: null}
- {queue: q, cpu: 1, checks: [{name: provision}]}
steps:
- expect:
  - {check: provision, conditions: {Active: [false, null, not supported]}}
  - {check: multi, conditions: {Active: [false, null, not supported]}}
  - {queue: q, status: {state: Frozen}, conditions: {Active: [false, AdmissionCheckInactive, provision]}}
