# A ClusterQueue's annotations: min-run-time, interruptible and starvation-timeout.
name: min-run-time puts off a preemption, and the preemptor is woken when it ends
objects: [{queue: q, cpu: 1, within: LowerPriority, annotations: {sluice.dev/min-run-time: 2s}}]
steps:
- create: [{job: victim, queue: q, priority: low, then: running}, {job: urgent, queue: q, priority: high, then: running}]
---
name: min-run-time protects a queue's Workloads from other queues too, and survives a restart
only: memory
objects:
- {queue: owner, cohort: all, cpu: 1, reclaim: Any}
- {queue: guest, cohort: all, cpu: 0, annotations: {sluice.dev/min-run-time: 10m}}
steps:
- create: [{job: borrows, queue: guest, then: running}, {job: owns, queue: owner, then: waiting}]
- wait: 5m
- manager: restart-writes-nothing
- wait: 4m30s
- expect: {job: borrows, is: running}
- wait: 30s
- expect: [{job: owns, is: running}, {job: borrows, is: waiting}]
---
name: A Workload is told of protection only if that is what keeps it from preempting
objects:
- {queue: owner, cohort: all, cpu: 1, reclaim: Any}
- {queue: idle, cohort: all, cpu: 1}
- {queue: guest, cohort: all, cpu: 0, annotations: {sluice.dev/min-run-time: 10m}}
steps:
- create: {job: protected, queue: guest, cpu: 2, then: running}
- create: [{job: owns, queue: owner}, {job: borrows, queue: owner, cpu: 2}]
- expect:
  - {job: owns, is: waiting, why: workloads that hold it may not be preempted now}
  - {job: borrows, is: waiting, workload: {status: {conditions: {$contains: {message: "couldn't assign flavors to pod set main: insufficient unused quota for cpu in flavor default"}}}}}
---
name: Removing min-run-time lets a waiting preemptor in
objects: [{queue: q, cpu: 1, within: LowerPriority, annotations: {sluice.dev/min-run-time: 10m}}]
steps:
- create: [{job: victim, queue: q, priority: low, then: running}, {job: urgent, queue: q, priority: high, then: waiting}]
- expect: {job: victim, is: running}
- patch: {queue: q, annotations: {sluice.dev/min-run-time: null}}
- expect: {job: urgent, is: running}
---
name: The Workloads of a queue that is not interruptible never borrow and are never preempted
objects:
- {queue: q, cohort: all, cpu: 1, within: LowerPriority, annotations: {sluice.dev/interruptible: "false"}}
- {queue: lender, cohort: all, cpu: 9}
steps:
- create: [{job: apply, queue: q, priority: low, then: running}, {job: urgent, queue: q, priority: high, then: waiting}]
- expect: {job: apply, is: running}
- finish: {job: apply}
- expect: {job: urgent, is: running}
---
name: Work that is not interruptible is not reclaimed after its quota was lowered
objects:
- {queue: q, cohort: all, cpu: 1, annotations: {sluice.dev/interruptible: "false"}}
- {queue: owner, cohort: all, cpu: 0, reclaim: Any}
steps:
- create: {job: apply, queue: q, then: running}
- patch: [{queue: q, cpu: 0}, {queue: owner, cpu: 1}]
- expect: {queue: q, borrowed: {cpu: 1}}
- create: {job: owns, queue: owner, then: waiting}
- expect: {job: apply, is: running}
---
name: After starvation-timeout, a Workload is overtaken only by higher priorities
objects: [{queue: q, cpu: 3, annotations: {sluice.dev/starvation-timeout: 1s}}]
steps:
- create: [{job: a, queue: q, then: running}, {job: big, queue: q, cpu: 3, priority: mid, then: waiting}]
- wait: 2s
- create:
  - {job: equal, queue: q, priority: mid, then: queued}
  - {job: higher, queue: q, priority: high, then: running}
- expect: {job: equal, is: queued}
- finish: [{job: a}, {job: higher}]
- expect: [{job: big, is: running}, {job: equal, is: waiting}]
---
name: Before starvation-timeout a Workload is overtaken, and its wait survives a restart
only: memory
objects: [{queue: q, cpu: 3, annotations: {sluice.dev/starvation-timeout: 20m}}]
steps:
- create: [{job: a, queue: q, then: running}, {job: big, queue: q, cpu: 3, then: waiting}]
- wait: 19m
- create: {job: early, queue: q, then: running}
- manager: restart-writes-nothing
- wait: 1m
- create: {job: late, queue: q, then: queued}
- delete: {job: big}
- expect: {job: late, is: running}
---
name: A Workload that could not fit in the empty queue starves no other
only: memory
objects: [{queue: q, cpu: 3, annotations: {sluice.dev/starvation-timeout: 1m}}]
steps:
- create: {job: huge, queue: q, cpu: 4, then: waiting}
- wait: 2m
- create: {job: small, queue: q, then: running}
---
name: Time spent running does not count towards starvation-timeout
only: memory
objects: [{queue: q, cpu: 3, within: LowerPriority, annotations: {sluice.dev/starvation-timeout: 10m}}]
steps:
- create: {job: big, queue: q, cpu: 3, priority: low, then: running}
- wait: 15m
- create: {job: urgent, queue: q, priority: high, then: running}
- expect: {job: big, is: waiting}
- create: {job: small, queue: q, priority: low, then: running}
