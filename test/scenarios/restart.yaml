# Managers that are killed and started again.
name: After kill -9 and a restart, nothing is admitted twice, evicted or rewritten
objects:
- {flavor: spot, nodeLabels: {pool: spot}}
- {cohort: all, quota: {spot: {cpu: 1}}}
- {queue: q, cohort: all, quota: {spot: {cpu: 2}}}
- {queue: held, cpu: 1, stop: Hold}
- {queue: cold, cohort: all, quota: {h100: {cpu: 1}}}
steps:
- create: {job: done, queue: q, then: running}
- finish: {job: done, then: finished}
- create:
  - {job: a, queue: q, cpu: 3, then: running}
  - {job: b, queue: q, then: waiting}
  - {job: c, queue: held, then: waiting}
  - {job: d, queue: cold, then: waiting}
  - {job: e, queue: lost, then: waiting}
  - {job: f, queue: q, priority: lost, then: waiting}
- manager: restart-writes-nothing
- expect: [{job: a, is: running}, {job: b, is: waiting}, {queue: q, usage: {spot/cpu: 3}}]
---
name: A kill in the middle of admitting passes no limit and loses no Job
objects: [{queue: q, cpu: 3}]
steps:
- create: [{job: a, queue: q}, {job: b, queue: q}]
- manager: restart
- create: [{job: c, queue: q}, {job: d, queue: q}, {job: e, queue: q}]
- manager: restart
- expect: {queue: q, usage: {cpu: 3}, status: {admittedWorkloads: 3, pendingWorkloads: 2}}
---
name: What happened while the manager was down is caught up with
objects: [{queue: q, cpu: 2}]
steps:
- create:
  - {job: finished, queue: q, then: running}
  - {job: deleted, queue: q, then: running}
  - {job: old, queue: q, then: waiting}
- manager: kill
- finish: {job: finished}
- delete: {job: deleted}
- create: {job: new, queue: q}
- manager: start
- expect: [{job: old, is: running}, {job: new, is: running}, {queue: q, usage: {cpu: 2}}]
---
name: The order of the line survives a restart
objects: [{queue: q, cpu: 0}]
steps:
- create:
  - {job: m, queue: q, then: waiting}
  - {job: z, queue: q, then: waiting}
  - {job: a, queue: q, then: waiting}
- patch: [{job: m, labels: {touched: last}}, {workloadOf: m, labels: {touched: last}}]
- manager: restart
- patch: {queue: q, cpu: 1}
- expect: {job: m, is: running}
- patch: {queue: q, cpu: 2}
- expect: [{job: z, is: running}, {job: a, is: waiting}]
---
name: An eviction that a kill interrupts is carried through
objects: [{flavor: spot, nodeLabels: {pool: spot}}, {queue: q, quota: {spot: {cpu: 1}}}]
steps:
- create: {job: a, queue: q, then: running}
- patch: [{job: a, status: {startTime: $now, active: 1}}, {queue: q, stop: HoldAndDrain}]
- manager: restart
- expect: {job: a, is: stopping}
- manager: kill
- patch: {job: a, status: {active: 0}}
- manager: start
- expect: {job: a, is: waiting, restored: true}
