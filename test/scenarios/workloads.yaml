# A Workload's life: early release, deactivation, time limits and its end.
name: A Job's finished pods give their quota back early
objects: [{queue: q, cpu: 3}]
steps:
- create: [{job: a, queue: q, spec: {parallelism: 3, completions: 4}, then: running}, {job: b, queue: q, then: waiting}]
- patch: {job: a, status: {succeeded: 1, active: 3}}
- expect: [{queue: q, usage: {cpu: 3}}, {job: b, is: waiting}]
- patch: {job: a, status: {succeeded: 2, active: 2}}
- expect:
  - {job: a, is: running, workload: {status: {reclaimablePods: [{name: main, count: 1}]}}}
  - {job: b, is: running}
  - {queue: q, usage: {cpu: 3}}
---
name: A Job that is requeued asks only for the pods that it still needs
objects: [{queue: q, cpu: 3}]
steps:
- create: {job: a, queue: q, pods: 3, then: running}
- patch: {job: a, status: {succeeded: 2}, then: {workload: {status: {reclaimablePods: [{count: 2}]}}}}
- patch: {queue: q, stop: HoldAndDrain}
- expect: {job: a, is: waiting}
- patch: {queue: q, stop: None, cpu: 1}
- expect: [{job: a, is: running}, {queue: q, usage: {cpu: 1}}]
---
name: A deactivated Workload is evicted and stays out of the line until it is activated
objects: [{queue: q, cpu: 1, strategy: StrictFIFO}]
steps:
- create: {job: a, queue: q, priority: high, then: running}
- patch: {workloadOf: a, active: false}
- expect: {job: a, is: queued, restored: true, conditions: {Evicted: [true, Deactivated]}}
- create: {job: b, queue: q, then: running}
- finish: {job: b, then: finished}
- expect: [{queue: q, status: {pendingWorkloads: 0, admittedWorkloads: 0}}, {job: a, is: queued}]
- patch: {workloadOf: a, active: true}
- expect: {job: a, is: running}
---
name: A Job that passes its maximum execution time is deactivated
objects: [{queue: q, cpu: 1}]
steps:
- create: {job: a, queue: q, labels: {kueue.x-k8s.io/max-exec-time-seconds: "1"}}
- expect:
    job: a
    is: queued
    conditions: {Evicted: [true, DeactivatedDueToMaximumExecutionTimeExceeded]}
    workload: {spec: {active: false, maximumExecutionTimeSeconds: 1}}
---
name: Execution time adds up over admissions, and survives a restart
only: memory
objects: [{queue: q, cpu: 1}]
steps:
- create: {job: a, queue: q, labels: {kueue.x-k8s.io/max-exec-time-seconds: "600"}, then: running}
- wait: 6m
- patch: {queue: q, stop: HoldAndDrain}
- wait: 1h
- patch: {queue: q, stop: None}
- wait: 2m
- manager: restart-writes-nothing
- wait: 1m30s
- expect: {job: a, is: running}
- wait: 30s
- expect: {job: a, is: queued, workload: {spec: {active: false}}}
---
name: A finished Workload is deleted after its retention, and its Job stays
config: {objectRetentionPolicies: {workloads: {afterFinished: 1s}}}
objects: [{queue: q, cpu: 1}]
steps:
- create: {job: a, queue: q, then: running}
- finish: {job: a}
- expect: {workloadOf: a, absent: true}
- create: {job: b, queue: q, then: running}
- expect: [{job: a}, {workloadOf: a, absent: true}]
---
name: Retention deletes a Job that Sluice deactivated, and not one that a user did
config: {objectRetentionPolicies: {workloads: {afterDeactivatedByKueue: 1s}}}
objects: [{queue: q, cpu: 2}]
steps:
- create: {job: paused, queue: q, then: running}
- patch: {workloadOf: paused, active: false, then: queued}
- create: {job: overdue, queue: q, labels: {kueue.x-k8s.io/max-exec-time-seconds: "1"}}
- expect: [{job: overdue, absent: true}, {job: paused, is: queued}]
---
name: Retention survives a restart
only: memory
config: {objectRetentionPolicies: {workloads: {afterFinished: 1h}}}
objects: [{queue: q, cpu: 1}]
steps:
- create: {job: a, queue: q, then: running}
- finish: {job: a}
- wait: 30m
- manager: restart-writes-nothing
- wait: 29m30s
- expect: {job: a, is: finished}
- wait: 30s
- expect: {workloadOf: a, absent: true}
---
name: A Job waits for its prebuilt Workload, adopts it, and makes no other
objects: [{queue: q, cpu: 2}]
steps:
- create:
  - {job: a, queue: q, labels: {kueue.x-k8s.io/prebuilt-workload-name: booked}}
  - {job: b, queue: q, then: running}
- expect: [{job: a, spec: {suspend: true}}, {workloadOf: a, absent: true}]
- create: {workload: booked, queue: q}
- expect: [{job: a, is: running, workload: {metadata: {name: booked}}}, {queue: q, usage: {cpu: 2}}]
- finish: {job: a}
- expect: {workload: booked, is: finished}
---
name: A Job that is larger than its prebuilt Workload does not start
objects: [{queue: q, cpu: 9}]
steps:
- create:
  - {workload: booked, queue: q, then: running}
  - {job: a, queue: q, cpu: 5, labels: {kueue.x-k8s.io/prebuilt-workload-name: booked}}
- expect: [{workload: booked, conditions: {Finished: [true, OutOfSync]}}, {job: a, spec: {suspend: true}}]
---
name: A gated Job stays out of the line until its last gate is removed
objects: [{queue: q, cpu: 2, strategy: StrictFIFO}]
steps:
- create:
  - job: a
    queue: q
    annotations: {kueue.x-k8s.io/admission-gated-by: "example.com/one,example.com/two"}
    then: {is: waiting, conditions: {QuotaReserved: [false, AdmissionGated, example.com/one]}}
  - {job: b, queue: q, then: running}
- patch:
    job: a
    annotations: {kueue.x-k8s.io/admission-gated-by: example.com/two}
    then: {is: waiting, workload: {metadata: {annotations: {kueue.x-k8s.io/admission-gated-by: example.com/two}}}}
- patch: {job: a, annotations: {kueue.x-k8s.io/admission-gated-by: null}, then: running}
---
name: Retention of a deactivated Workload survives its Job's deletion while no manager runs
only: memory
config: {objectRetentionPolicies: {workloads: {afterDeactivatedByKueue: 1h}}}
objects: [{check: budget}, {queue: q, cpu: 1, checks: [{name: budget}]}]
steps:
- create: {job: a, queue: q, then: reserved}
- answer: {workloadOf: a, check: budget, state: Rejected}
- expect: {job: a, is: waiting, workload: {spec: {active: false}}}
- manager: kill
- delete: {job: a}
- wait: 2h
- manager: start
- expect: {workloadOf: a, is: finished}
---
name: A Job is not run again because its Workload was marked Finished
objects: [{queue: q, cpu: 1}]
steps:
- create: {job: a, queue: q, cpu: 2, then: waiting}
- patch: {workloadOf: a, status: {conditions: [{type: Finished, status: "True", reason: Failed, message: "", lastTransitionTime: $now}]}}
- expect: {workloadOf: a, is: finished}
