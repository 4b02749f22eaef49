# The condition PodsReady, and waitForPodsReady.
name: PodsReady is False from admission, and True once every pod is ready or has succeeded
objects: [{queue: q, cpu: 2}]
steps:
- create: {job: a, queue: q, pods: 2, then: {is: running, conditions: {PodsReady: [false, WaitForStart]}}}
- patch: {job: a, status: {active: 2, ready: 1}, then: {conditions: {PodsReady: false}}}
- patch: {job: a, status: {active: 1, succeeded: 1}, then: {conditions: {PodsReady: [true, Started]}}}
---
name: A Job whose pods are not ready in time is evicted, and backs off while others run
config: {waitForPodsReady: {timeout: 1s, requeuingStrategy: {backoffBaseSeconds: 3600}}}
objects: [{queue: q, cpu: 1, strategy: StrictFIFO}]
steps:
- create: {job: a, queue: q, priority: high}
- expect:
    job: a
    is: waiting
    conditions: {Evicted: [true, PodsReadyTimeout], Requeued: false}
    workload: {status: {requeueState: {count: 1}}, event: [EvictedDueToPodsReadyTimeout]}
- create: {job: b, queue: q, then: {conditions: {Evicted: [true, PodsReadyTimeout]}}}
- expect: {job: a, is: waiting, workload: {status: {requeueState: {count: 1}}}}
---
name: Past the backoff limit, the Workload is deactivated
config: {waitForPodsReady: {timeout: 1s, requeuingStrategy: {backoffBaseSeconds: 1, backoffLimitCount: 1}}}
objects: [{queue: q, cpu: 1}]
steps:
- create: {job: a, queue: q}
- expect:
  - job: a
    is: queued
    conditions: {Evicted: [true, DeactivatedDueToRequeuingLimitExceeded]}
    workload: {spec: {active: false}}
  - {metric: kueue_admitted_workloads_total, value: 2}
---
name: The timeout is 30 minutes by default, and survives a restart
only: memory
objects: [{queue: q, cpu: 2}]
steps:
- create: [{job: late, queue: q, then: running}, {job: ready, queue: q, then: running}]
- patch: {job: ready, status: {active: 1, ready: 1}}
- wait: 20m
- manager: restart-writes-nothing
- wait: 9m30s
- expect: {job: late, is: running}
- wait: 30s
- expect: [{job: late, is: waiting, conditions: {Evicted: [true, PodsReadyTimeout]}}, {job: ready, is: running}]
---
name: The backoff doubles up to its maximum, and survives a restart
only: memory
config: {waitForPodsReady: {timeout: 10m, requeuingStrategy: {backoffBaseSeconds: 600, backoffMaxSeconds: 1500}}}
objects: [{queue: q, cpu: 1}]
steps:
- create: {job: a, queue: q}
- wait: 15m
- manager: restart-writes-nothing
- wait: 4m
- expect: {job: a, is: waiting} # from minute 10 to 20
- wait: 2m
- expect: {job: a, is: running}
- wait: 28m
- expect: {job: a, is: waiting, workload: {status: {requeueState: {count: 2}}}} # from 30 to 50
- wait: 2m
- expect: {job: a, is: running}
- wait: 33m
- expect: {job: a, is: waiting} # from 60 to 85
- wait: 2m
- expect: {job: a, is: running}
---
name: A Job whose pod does not recover in time is evicted
only: memory
config: {waitForPodsReady: {timeout: 1h, recoveryTimeout: 5m, requeuingStrategy: {backoffBaseSeconds: 3600}}}
objects: [{queue: q, cpu: 1}]
steps:
- create: {job: a, queue: q, then: running}
- patch: {job: a, status: {active: 1, ready: 1}, then: {conditions: {PodsReady: true}}}
- patch: {job: a, status: {ready: 0}, then: {conditions: {PodsReady: [false, WaitForRecovery]}}}
- wait: 4m
- patch: {job: a, status: {ready: 1}, then: {conditions: {PodsReady: [true, Recovered]}}}
- patch: {job: a, status: {ready: 0, active: 0}}
- wait: 2m
- manager: restart-writes-nothing
- wait: 2m30s
- expect: {job: a, is: running}
- wait: 30s
- expect: {job: a, is: waiting, conditions: {Evicted: [true, PodsReadyTimeout]}}
---
name: blockAdmission admits one Job at a time, in any queue, until its pods are ready
config: {waitForPodsReady: {timeout: 1h, blockAdmission: true}}
objects: [{queue: q, cpu: 9}, {queue: other, cpu: 9}]
steps:
- create: [{job: a, queue: q, then: running}, {job: b, queue: other, then: {is: waiting, why: PodsReady}}]
- patch: {job: a, status: {active: 1, ready: 1}}
- expect: {job: b, is: running}
- create: {job: c, queue: q, then: waiting}
- delete: {job: b}
- expect: {job: c, is: running}
---
name: A Job that timed out goes to the back of the line
only: memory
config: {waitForPodsReady: {timeout: 10m, requeuingStrategy: {backoffBaseSeconds: 5}}}
objects: [{queue: q, cpu: 1}]
steps:
- create: [{job: a, queue: q, then: running}, {job: b, queue: q, then: waiting}, {job: c, queue: q, then: waiting}]
- wait: 11m
- finish: {job: b}
- expect: [{job: c, is: running}, {job: a, is: waiting}]
---
name: With the Creation timestamp, a Job that timed out keeps its place
only: memory
config: {waitForPodsReady: {timeout: 10m, requeuingStrategy: {timestamp: Creation, backoffBaseSeconds: 5}}}
objects: [{queue: q, cpu: 1}]
steps:
- create: [{job: a, queue: q, then: running}, {job: b, queue: q, then: waiting}, {job: c, queue: q, then: waiting}]
- wait: 11m
- finish: {job: b}
- expect: [{job: a, is: running}, {job: c, is: waiting}]
---
name: A victim that is not ready and never stops blocks only its preemptor, under blockAdmission too
only: memory
config: {waitForPodsReady: {timeout: 10m, blockAdmission: true}}
objects: [{queue: q, cpu: 1, within: LowerPriority}, {queue: other, cpu: 1}]
steps:
- create: [{job: victim, queue: q, priority: low, then: running}, {pod: stuck, of: victim, phase: Pending}]
- create: {job: urgent, queue: q, priority: high}
- expect: {job: victim, is: stopping}
- create: {job: bystander, queue: other}
- wait: 5m
- expect: {job: bystander, is: running}
---
name: An admitted Workload of a job kind that Sluice lacks does not block admission for ever
only: memory
config: {waitForPodsReady: {timeout: 10m, blockAdmission: true}}
objects:
- {queue: q, cpu: 9}
- workload: w
  queue: q
  metadata:
    ownerReferences: [{apiVersion: ray.io/v1, kind: RayJob, name: r, uid: r-uid, controller: true}]
  status:
    admission:
      clusterQueue: q
      podSetAssignments: [{name: main, count: 1, flavors: {cpu: default}, resourceUsage: {cpu: "1"}}]
    conditions:
    - {type: QuotaReserved, status: "True", reason: QuotaReserved, message: "", lastTransitionTime: $now}
    - {type: Admitted, status: "True", reason: Admitted, message: "", lastTransitionTime: $now}
steps:
- create: {job: a, queue: q}
- wait: 11m
- expect: {job: a, spec: {suspend: false}}
