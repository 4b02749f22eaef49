# Admission checks: quota is reserved first, and the checks decide the start.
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
---
name: A Retry that arrives while the pods stop does not hold the Workload for ever
objects: [{check: budget}, {check: nodes}, {queue: q, cpu: 1, checks: [{name: budget}, {name: nodes}]}]
steps:
- create: {job: a, queue: q, then: reserved}
- answer: {workloadOf: a, check: budget, state: Ready}
- answer: {workloadOf: a, check: nodes, state: Ready}
- expect: {job: a, is: running}
- create: {pod: a-0, of: a, phase: Running}
- answer: {workloadOf: a, check: budget, state: Retry}
- expect: {job: a, is: stopping}
- answer: {workloadOf: a, check: nodes, state: Retry}
- delete: {pod: a-0}
- expect: {job: a, is: reserved, workload: {status: {admissionChecks: [{state: Pending}, {state: Pending}]}}}
---
name: A second check's Retry during the backoff lengthens it, and the Workload then returns
only: memory
objects: [{check: budget}, {check: nodes}, {queue: q, cpu: 1, checks: [{name: budget}, {name: nodes}]}]
steps:
- create: {job: a, queue: q, then: reserved}
- answer: {workloadOf: a, check: budget, state: Retry, requeueAfterSeconds: 60}
- expect: {job: a, is: waiting}
- answer: {workloadOf: a, check: nodes, state: Retry, requeueAfterSeconds: 600}
- wait: 5m
- expect: {job: a, is: waiting, why: backoff}
- wait: 6m
- expect: {job: a, is: reserved}
---
name: A check that rejects a waiting Workload deactivates it
objects: [{check: budget}, {queue: q, cpu: 1, checks: [{name: budget}]}]
steps:
- create: {job: a, queue: q, cpu: 2, then: waiting}
- answer: {workloadOf: a, check: budget, state: Rejected}
- expect: {workloadOf: a, spec: {active: false}}
---
name: A Ready that was given for an evicted reservation does not admit the next one
objects:
- {flavor: cloud}
- {check: budget}
- {queue: q, quota: {default: {cpu: 1}}, checks: [{name: budget}]}
steps:
- create: {job: a, queue: q, then: reserved}
- answer: {workloadOf: a, check: budget, state: Ready}
- expect: {job: a, is: running}
- create: {pod: a-0, of: a, phase: Running}
- patch: {queue: q, stop: HoldAndDrain}
- expect: {job: a, is: stopping, workload: {status: {admissionChecks: [{state: Pending}]}}}
- answer: {workloadOf: a, check: budget, state: Ready}
- delete: {pod: a-0}
- expect: {job: a, is: waiting}
- patch: {queue: q, stop: None, quota: {cloud: {cpu: 1}}}
- expect: {job: a, is: reserved, flavor: cloud}
---
name: A maximum execution time that is set while checks are pending is followed
only: memory
objects: [{check: budget}, {queue: q, cpu: 1, checks: [{name: budget}]}]
steps:
- create: {job: a, queue: q, then: reserved}
- patch: {job: a, labels: {kueue.x-k8s.io/max-exec-time-seconds: "60"}}
- expect: {job: a, is: reserved, workload: {spec: {maximumExecutionTimeSeconds: 60}}}
---
name: A priority class that is named while checks are pending is followed
objects: [{check: budget}, {queue: q, cpu: 1, checks: [{name: budget}]}]
steps:
- create: {job: a, queue: q, then: reserved}
- patch: {job: a, priority: high}
- expect: {job: a, is: reserved, workload: {spec: {priority: 1000}}}
---
name: podSetUpdates for a pod set that does not exist are not silently ignored
objects: [{check: budget}, {queue: q, cpu: 1, checks: [{name: budget}]}]
steps:
- create: {job: a, queue: q, then: reserved}
- answer: {workloadOf: a, check: budget, state: Ready, podSetUpdates: [{name: wrong, nodeSelector: {pool: new}}]}
- expect: {job: a, spec: {suspend: true}}
---
name: A check whose podSetUpdates conflict finishes the Workload with FailedToStart
objects: [{check: budget}, {queue: q, cpu: 1, checks: [{name: budget}]}]
steps:
- create: {job: a, queue: q, pod: {nodeSelector: {pool: old}}, then: reserved}
- answer: {workloadOf: a, check: budget, state: Ready, podSetUpdates: [{name: main, nodeSelector: {pool: new}}]}
- expect: {job: a, conditions: {Finished: [true, FailedToStart]}}
---
name: A rejection is told in an Event
objects: [{check: budget}, {queue: q, cpu: 1, checks: [{name: budget}]}]
steps:
- create: {job: a, queue: q, then: reserved}
- answer: {workloadOf: a, check: budget, state: Rejected}
- expect: {workloadOf: a, event: [AdmissionCheckRejected, budget]}
---
name: An evicted Workload with checks says that they are unsatisfied
objects: [{check: budget}, {queue: q, cpu: 1, checks: [{name: budget}]}]
steps:
- create: {job: a, queue: q, then: reserved}
- answer: {workloadOf: a, check: budget, state: Ready}
- expect: {job: a, is: running}
- patch: {queue: q, stop: HoldAndDrain}
- expect: {job: a, conditions: {Admitted: [false, NoReservationUnsatisfiedChecks]}}
---
name: A queue with more checks on one flavor than a Workload can list is Frozen, and says so
objects:
- queue: q
  cpu: 1
  checks: [{name: a}, {name: b}, {name: c}, {name: d}, {name: e}, {name: f}, {name: g}, {name: h}, {name: i, onFlavors: [default]}]
steps:
- expect: {queue: q, conditions: {Active: [false, InvalidSpec, spec.admissionChecksStrategy, flavor default]}}
