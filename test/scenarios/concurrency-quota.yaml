# Jobs that need both a slot and quota.
name: A Job that waits for a slot holds no quota and blocks no queue
objects: [{queue: q, cpu: 2, strategy: StrictFIFO}]
steps:
- create:
  - {job: a, queue: q, group: g, then: running}
  - {job: b, queue: q, group: g, then: {is: held, why: ['"g"']}}
  - {job: c, queue: q, then: running}
- expect: {queue: q, reserved: {cpu: 2}, status: {pendingWorkloads: 0}}
---
name: A Job takes its slots and then waits for quota, in its place of arrival
objects: [{queue: q, cpu: 1}]
steps:
- create:
  - {job: x, queue: q, then: running}
  - {job: a, queue: q, group: g, then: {is: waiting, why: [insufficient], conditions: {sluice.dev/Slots: true}}}
  - {job: b, queue: q, group: g, then: held}
  - {job: later, queue: q, then: waiting}
- expect: {group: g-0431899e33d6110f, status: {active: [{name: a, state: WaitingForQuota}]}}
- finish: {job: x}
- expect: {job: a, is: running}
- finish: {job: a}
- expect: [{job: b, is: running}, {job: later, is: waiting}]
---
name: An evicted Job keeps its slots, and KeepLatest does not cancel it
objects: [{queue: q, cpu: 1, within: LowerPriority}]
steps:
- create: [{job: a, queue: q, priority: low, group: g, policy: KeepLatest, then: running}, {job: boss, queue: q, priority: high, then: running}]
- create: {job: b, queue: q, priority: mid, group: g, policy: KeepLatest, then: held}
- expect: {job: a, is: waiting, conditions: {sluice.dev/Slots: true, sluice.dev/Cancelled: null}}
- finish: {job: boss}
- expect: [{job: a, is: running}, {job: b, is: held}]
---
name: KeepLatest cancels a member that waits for quota
objects: [{queue: q, cpu: 1}]
steps:
- create:
  - {job: x, queue: q, then: running}
  - {job: a, queue: q, group: g, policy: KeepLatest, then: {is: waiting, conditions: {sluice.dev/Slots: true}}}
  - {job: b, queue: q, group: g, policy: KeepLatest, then: {is: waiting, conditions: {sluice.dev/Slots: true}}}
- expect: {job: a, conditions: {sluice.dev/Cancelled: [true, Superseded]}}
- finish: {job: x}
- expect: [{job: b, is: running}, {job: a, spec: {suspend: true}}]
---
name: KeepLatest cancels a member that waits for an admission check, and frees its quota
objects: [{check: budget}, {queue: q, cpu: 1, checks: [{name: budget}]}]
steps:
- create:
  - {job: a, queue: q, group: g, policy: KeepLatest, then: reserved}
  - {job: b, queue: q, group: g, policy: KeepLatest, then: reserved}
- expect: {job: a, is: queued, conditions: {sluice.dev/Cancelled: [true, Superseded]}}
---
name: A replaced Job keeps its quota and its slot until it has stopped
objects: [{queue: q, cpu: 2}]
steps:
- create: [{job: a, queue: q, group: g, policy: Replace, then: running}, {job: b, queue: q, group: g, policy: Replace, then: held}]
- expect: [{job: a, conditions: {sluice.dev/Cancelled: [true, Replaced]}}, {queue: q, reserved: {cpu: 1}}]
- fail: {job: a}
- expect: [{job: b, is: running}, {queue: q, reserved: {cpu: 1}}]
---
name: LowerPriority takes quota and slot from a queued Job, which returns
objects: [{queue: q, cpu: 2}, {policy: p, spec: {group: g, preemption: LowerPriority}}]
steps:
- create: [{job: a, queue: q, priority: low, then: running}, {pod: a-0, of: a, phase: Running}]
- create: {job: b, queue: q, priority: high, then: held}
- expect: {job: a, is: stopping, conditions: {Evicted: [true, Preempted, Job b]}}
- delete: {pod: a-0}
- expect: [{job: b, is: running}, {job: a, is: held, restored: true}, {queue: q, reserved: {cpu: 1}}]
- finish: {job: b}
- expect: {job: a, is: running}
---
name: A Job that waits for quota obeys a new policy
objects: [{queue: q, cpu: 1}, {queue: r, cpu: 1}]
steps:
- create:
  - {job: x, queue: q, then: running}
  - {job: a, queue: r, labels: {env: prod}, then: running}
  - {job: b, queue: q, group: g, labels: {env: prod}, then: {is: waiting, conditions: {sluice.dev/Slots: true}}}
  - {policy: p, spec: {group: prod, selector: {matchLabels: {env: prod}}}}
- expect: {job: b, is: held, why: ['"prod"']}
- finish: {job: x}
- expect: [{job: x, is: finished}, {job: b, is: held}]
- finish: {job: a}
- expect: {job: b, is: running}
---
name: A holder that has not started yields its slot to the child of a running parent
config: {integrations: {frameworks: [batch/job, tekton.dev/pipelinerun]}}
objects: [{queue: q, cpu: 1}]
steps:
- create:
  - {pipelineRun: parent}
  - {job: builder, queue: q, of: {pipelineRun: parent}, then: running}
  - {job: holder, queue: q, group: g, then: {is: waiting, conditions: {sluice.dev/Slots: true}}}
  - {job: next, queue: q, group: g, then: held}
  - {job: child, of: {pipelineRun: parent}, group: g, then: started}
- expect: {job: holder, is: held}
- finish: [{job: child}, {job: builder}]
- expect: [{job: holder, is: running}, {job: next, is: held}]
---
name: Where no member needs quota or another group, a child waits its turn like any other
config: {integrations: {frameworks: [batch/job, tekton.dev/pipelinerun]}}
steps:
- create:
  - {pipelineRun: parent}
  - {job: a, group: g, then: started}
  - {job: b, group: g, then: held}
  - {job: child, of: {pipelineRun: parent}, group: g, then: held}
- finish: {job: a}
- expect: [{job: b, is: started}, {job: child, is: held}]
---
name: A child passes a Job that waits for its parent's group
config: {integrations: {frameworks: [batch/job, tekton.dev/pipelinerun]}}
objects: [{policy: p, spec: {group: h, selector: {matchLabels: {in: h}}}}]
steps:
- create:
  - {pipelineRun: parent, held: "true", group: g, then: started}
  - {job: both, group: g, labels: {in: h}, then: held}
  - {job: child, of: {pipelineRun: parent}, labels: {in: h}, then: started}
---
name: A child never waits on its own parent's slot, and others do
config: {integrations: {frameworks: [batch/job, tekton.dev/pipelinerun]}}
objects: [{policy: p, spec: {kinds: [PipelineRun, Job], group: g}}]
steps:
- create:
  - {pipelineRun: parent, held: "true", then: started}
  - {job: stranger, then: held}
  - {job: child, of: {pipelineRun: parent}, then: started}
- manager: restart-writes-nothing
- finish: {pipelineRun: parent}
- expect: [{pipelineRun: parent, is: finished}, {job: stranger, is: held}]
- finish: {job: child}
- expect: {job: stranger, is: started}
---
name: A pause also holds a Job that has its slot and waits for quota
objects: [{queue: q, cpu: 1}, {policy: p, spec: {group: g, selector: {matchLabels: {stage: deploy}}}}]
steps:
- create: [{job: filler, queue: q, then: running}, {job: deploy, queue: q, labels: {stage: deploy}, then: waiting}]
- expect: {job: deploy, conditions: {sluice.dev/Slots: true}}
- patch: {policy: p, spec: {limit: 0}}
- expect: {job: deploy, is: held, why: [paused]}
- finish: {job: filler}
- expect: [{job: filler, is: finished}, {job: deploy, is: held}]
- patch: {policy: p, spec: {limit: 1}}
- expect: {job: deploy, is: running}
