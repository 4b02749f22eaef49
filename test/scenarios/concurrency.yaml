# Concurrency groups that annotations make.
name: A Job with a group and no queue runs in its turn, and says which group holds it
steps:
- create: [{job: a, group: g, then: started}, {job: b, group: g, then: held}, {job: c, group: g, then: held}]
- expect:
  - {job: a, conditions: {sluice.dev/Slots: [true, Granted, '"g"']}, workload: {spec: {queueName: null}}}
  - {job: b, why: ['concurrency group "g"'], event: [WaitingForSlot, '"g"']}
- finish: {job: a}
- expect: [{job: b, is: started}, {job: c, is: held}]
- fail: {job: b}
- expect: {job: c, is: started}
---
name: A Job in no group carries nothing of them
objects: [{queue: q, cpu: 1}, {policy: p, spec: {group: g, selector: {matchLabels: {stage: deploy}}}}]
steps:
- create: [{job: plain, suspend: false}, {job: a, queue: q, then: running}]
- expect:
  - {workloadOf: plain, absent: true}
  - {workloadOf: a, metadata: {annotations: {sluice.dev/concurrency-groups: null}}}
  - {workloadOf: a, status: {conditions: {$lacks: {type: sluice.dev/Slots}}}}
---
name: The limit lets that many run, and where members disagree the strictest holds
steps:
- create:
  - {job: a, group: g, limit: "2", then: started}
  - {job: b, group: g, limit: "2", then: started}
  - {job: c, group: g, limit: "3", then: held}
  - {job: d, group: g, limit: "3", then: held}
- finish: {job: a}
- expect: [{job: c, is: started}, {job: d, is: held}]
- finish: {job: b}
- create: {job: e, group: g, limit: "3", then: started}
- expect: {job: d, is: started}
---
name: The same name in two namespaces is two groups
objects: [{namespace: other}]
steps:
- create: [{job: a, group: g, then: started}, {job: other/a, group: g, then: started}]
- create: {job: other/b, group: g, then: held}
---
name: Enqueue keeps the order of arrival within one second and across restarts
steps:
- create: {job: z, group: g, then: started}
- create: [{job: "y", group: g}, {job: m, group: g}, {job: x, group: g}, {job: a, group: g}]
- expect: [{job: "y", is: held}, {job: m, is: held}, {job: x, is: held}, {job: a, is: held}]
- manager: kill
- patch: {job: "y", labels: {touched: last}}
- finish: {job: z}
- manager: start
- expect: [{job: "y", is: started}, {job: m, is: held}]
- manager: restart-writes-nothing
- finish: {job: "y"}
- expect: [{job: m, is: started}, {job: x, is: held}, {job: a, is: held}]
---
name: The webhook's stamp orders Jobs that no manager has seen, whatever was written to them since
steps:
- manager: kill
- create:
  - {job: z, group: g, annotations: {sluice.dev/arrival: "1001"}}
  - {job: a, group: g, annotations: {sluice.dev/arrival: "1002"}}
- patch: {job: z, labels: {touched: last}}
- manager: start
- expect: [{job: z, is: started}, {job: a, is: held}]
---
name: A Job that came before the webhook was registered stays ahead of those that it stamped
steps:
- manager: kill
- create: [{job: z, group: g}, {job: a, group: g, annotations: {sluice.dev/arrival: "1001"}}]
- manager: start
- expect: [{job: z, is: started}, {job: a, is: held}]
---
name: A forged stamp does not pass a Job of an earlier second
steps:
- create: [{job: a, group: g, then: started}, {job: b, group: g, then: held}]
- wait: 1100ms
- create: {job: cheat, group: g, annotations: {sluice.dev/arrival: "1"}, then: held}
- finish: {job: a}
- expect: [{job: b, is: started}, {job: cheat, is: held}]
---
name: Allow starts every Job, and only counts it
steps:
- create:
  - {job: a, group: g, policy: Allow, then: started}
  - {job: b, group: g, policy: Allow, suspend: false, then: started}
- expect:
  - {group: g-0431899e33d6110f, spec: {policy: Allow}, status: {activeCount: 2, queuedCount: 0}}
  - {job: b, metadata: {generation: 1}}
- create: {job: c, group: g, then: held}
---
name: A Job that slips into a full Forbid group ends as AdmissionError
steps:
- create:
  - {job: a, group: my-custom-group, policy: Forbid, limit: "2", then: started}
  - {job: b, group: my-custom-group, policy: Forbid, limit: "2", then: started}
  - {job: c, group: my-custom-group, policy: Forbid, limit: "2"}
- expect:
    job: c
    spec: {suspend: true}
    status:
      conditions:
        $contains:
          type: Failed
          status: "True"
          reason: AdmissionError
          message: Cannot start new Job, concurrency group "my-custom-group" has 2 active Jobs but concurrency policy is Forbid
- finish: {job: a}
- create: {job: d, group: my-custom-group, policy: Forbid, limit: "2", then: started}
- expect: [{job: c, spec: {suspend: true}}, {metric: sluice_concurrency_cancelled_jobs_total, labels: {reason: AdmissionError}, value: 1}]
---
name: Of two Jobs that slip into an empty Forbid group unsuspended, the first runs
steps:
- manager: kill
- create: [{job: z, group: g, policy: Forbid, suspend: false}, {job: a, group: g, policy: Forbid, suspend: false}]
- manager: start
- expect: [{job: z, is: started}, {job: a, conditions: {sluice.dev/Cancelled: [true, AdmissionError]}}]
---
name: Replace cancels the running Job, and starts when it has really stopped
steps:
- create: [{job: a, group: g, policy: Replace, then: started}, {pod: a-0, of: a, phase: Running}]
- patch: {job: a, status: {startTime: $now, active: 1}}
- create: {job: b, group: g, policy: Replace, then: held}
- expect:
    job: a
    status: {conditions: {$contains: {type: FailureTarget, reason: Replaced, message: Replaced by Job b in concurrency group "g"}}}
- create: {job: c, group: g, policy: Replace, then: held}
- expect: {job: b, conditions: {sluice.dev/Cancelled: [true, Replaced, Job c]}, spec: {suspend: true}}
- manager: restart-writes-nothing
- expect: {job: c, is: held}
- delete: {pod: a-0}
- fail: {job: a}
- expect: [{job: c, is: started}, {job: a, is: finished}, {job: b, spec: {suspend: true}}]
---
name: Replace cancels as few of the oldest as it needs, counting those already stopping
objects: [{policy: p, spec: {group: g, limit: 3, policy: Replace}}]
steps:
- create: [{job: a, then: started}, {job: b, then: started}, {job: c, then: started}, {job: d, then: held}]
- expect: {job: a, conditions: {sluice.dev/Cancelled: [true, Replaced]}}
- create: {job: e, then: held}
- expect: [{job: d, conditions: {sluice.dev/Cancelled: [true, Replaced]}}, {job: b, is: started}, {job: c, is: started}]
- fail: {job: a}
- expect: [{job: e, is: started}, {job: b, is: started}, {job: c, is: started}]
---
name: KeepLatest cancels those that wait, and never one that has started
steps:
- create:
  - {job: a, group: g, policy: KeepLatest, then: started}
  - {job: b, group: g, policy: KeepLatest, then: held}
  - {job: c, group: g, policy: KeepLatest, then: held}
- expect:
  - {job: a, is: started}
  - {job: b, status: {conditions: {$contains: {type: FailureTarget, reason: Superseded, message: Superseded by Job c in concurrency group "g"}}}}
- finish: {job: a}
- expect: [{job: c, is: started}, {job: b, spec: {suspend: true}}]
---
name: A Job that runs without its slot is stopped, and takes up room until it has
steps:
- create: {job: a, group: g, then: started}
- manager: kill
- create: [{job: b, group: g, suspend: false, status: {startTime: $now, active: 1}}, {job: c, group: g}]
- manager: start
- expect: [{job: b, spec: {suspend: true}}, {job: c, is: held}]
- finish: {job: a}
- expect: [{job: a, is: finished}, {job: c, is: held}]
- patch: {job: b, status: {active: 0}}
- expect: [{job: b, is: started}, {job: c, is: held}]
---
name: A deleted Job keeps its slot until its pods have stopped
steps:
- create: [{job: a, group: g, then: started}, {pod: a-0, of: a, phase: Running}, {job: b, group: g, then: held}]
- delete: {job: a}
- expect: {group: g-0431899e33d6110f, status: {active: [{name: a, state: Stopping}]}}
- manager: restart-writes-nothing
- expect: {job: b, is: held}
- delete: {pod: a-0}
- expect: {job: b, is: started}
---
name: A deleted waiter leaves the line
steps:
- create: [{job: a, group: g, then: started}, {job: b, group: g, then: held}, {job: c, group: g, then: held}]
- delete: {job: b}
- finish: {job: a}
- expect: {job: c, is: started}
---
name: A Job whose Workload is deleted keeps its place in line
objects: [{policy: p, spec: {group: wide, limit: 2, selector: {matchLabels: {heavy: "yes"}}}}]
steps:
- create:
  - {job: x, labels: {heavy: "yes"}, then: started}
  - {job: z, labels: {heavy: "yes"}, then: started}
  - {job: plan, group: g, labels: {heavy: "yes"}, then: held}
  - {job: apply, group: g, then: held}
- delete: {workloadOf: plan}
- finish: {job: x}
- expect: [{job: plan, is: started}, {job: apply, is: held}]
---
name: A deactivated Job gives its slot back, and returns to its place in line
steps:
- create: [{job: a, group: g, then: started}, {job: b, group: g, then: held}, {job: c, group: g, then: held}]
- patch: {workloadOf: a, active: false}
- expect: [{job: a, spec: {suspend: true}}, {job: b, is: started}]
- patch: {workloadOf: a, active: true}
- expect: {job: a, is: held}
- finish: {job: b}
- expect: [{job: a, is: started}, {job: c, is: held}]
---
name: A holder whose pod does not stop says so, and an admin can free its slot
only: memory
steps:
- create: [{job: a, group: g, then: started}, {pod: a-0, of: a, phase: Running}, {job: b, group: g, then: held}]
- delete: {job: a}
- wait: 80s
- expect: [{workloadOf: a, conditions: {sluice.dev/Stuck: null}}, {metric: sluice_concurrency_stuck_jobs, value: 0}]
- wait: 15s
- expect:
  - {workloadOf: a, conditions: {sluice.dev/Stuck: [true, PodsNotStopping, '"g"']}, event: [SlotStuck]}
  - {metric: sluice_concurrency_stuck_jobs, labels: {namespace: default, policy: ""}, value: 1}
  - {group: g-0431899e33d6110f, status: {active: [{name: a, state: Stuck}]}}
- manager: restart-writes-nothing
- patch: {workloadOf: a, annotations: {sluice.dev/release-slots: node-7 is dead}}
- expect: [{job: b, is: started}, {metric: sluice_concurrency_stuck_jobs, value: 0}]
---
name: A running Job whose pod hangs on a dead node is stuck, until the pod goes
only: memory
steps:
- create: [{job: a, group: g, then: started}, {pod: a-0, of: a, phase: Running, metadata: {finalizers: [example.com/node]}}]
- delete: {pod: a-0}
- wait: 95s
- expect: {job: a, is: started, conditions: {sluice.dev/Stuck: true}}
- patch: {pod: a-0, metadata: {finalizers: null}}
- expect: {job: a, is: started, conditions: {sluice.dev/Stuck: null}}
---
name: A holder is stuck a minute after its grace period
only: real
steps:
- create: [{job: a, group: g, then: started}, {pod: a-0, of: a, phase: Running}, {job: b, group: g, then: held}]
- patch:
    workloadOf: a
    status:
      conditions:
      - {type: sluice.dev/Slots, status: "True", reason: Granted, message: "", lastTransitionTime: "2020-01-01T00:00:00Z"}
      - {type: sluice.dev/Cancelled, status: "True", reason: Replaced, message: long ago, lastTransitionTime: "2020-01-01T00:00:00Z"}
- expect:
  - {job: a, conditions: {sluice.dev/Stuck: [true, PodsNotStopping, '"g"']}}
  - {metric: sluice_concurrency_stuck_jobs, value: 1}
  - {job: b, is: held}
---
name: Releasing frees the slot of a holder that is stopping, and of no other
steps:
- create: [{job: a, group: g, then: started}, {pod: a-0, of: a, phase: Running}, {job: b, group: g, then: held}]
- patch: {workloadOf: a, annotations: {sluice.dev/release-slots: too soon}}
- expect:
  - {workloadOf: a, event: [ReleaseRefused], metadata: {annotations: {sluice.dev/release-slots: null}}}
  - {job: a, is: started}
  - {job: b, is: held}
- delete: {job: a}
- expect: {group: g-0431899e33d6110f, status: {active: [{name: a, state: Stopping}]}}
- patch: {workloadOf: a, annotations: {sluice.dev/release-slots: node-7 is dead}}
- expect:
  - {workloadOf: a, event: [SlotsReleased, node-7 is dead], metadata: {annotations: {sluice.dev/release-slots: null}}}
  - {job: b, is: started}
---
name: A ConcurrencyGroup lists its jobs in order and by parent, comes back if deleted, and goes when empty
steps:
- create:
  - {job: a, group: g, metadata: {ownerReferences: [&nightly {apiVersion: batch/v1, kind: CronJob, name: nightly, uid: uid-1, controller: true}]}, then: started}
  - {job: c, group: g, metadata: {ownerReferences: [{apiVersion: batch/v1, kind: CronJob, name: hourly, uid: uid-2, controller: true}]}, then: held}
  - {job: b, group: g, metadata: {ownerReferences: [*nightly]}, then: held}
- expect: &listed
    group: g-0431899e33d6110f
    spec: {group: g, limit: 1, policy: Enqueue, source: annotations}
    status:
      activeCount: 1
      queuedCount: 2
      active: [{kind: Job, name: a, state: Running, workload: {$contains: job-a-}}]
      queued: [{name: c, state: Waiting}, {name: b}]
      parentCount: 2
      parents:
      - {kind: CronJob, name: nightly, activeCount: 1, queuedCount: 1, active: [a], queued: [b]}
      - {kind: CronJob, name: hourly, activeCount: 0, queuedCount: 1, queued: [c]}
- remember: {workloadOf: b}
- delete: {group: g-0431899e33d6110f}
- expect: *listed
- patch: {group: g-0431899e33d6110f, spec: {limit: 9}}
- expect: *listed
- unchanged: {workloadOf: b}
- delete: [{job: b}, {job: c}]
- finish: {job: a}
- expect: {group: g-0431899e33d6110f, absent: true}
---
name: A group's name may be any text
steps:
- create: [{job: a, group: 'Ünï code/Ω "x"', then: started}, {job: b, group: 'Ünï code/Ω "x"', then: held}]
- create: {job: c, group: 'ünï code/Ω "x"', then: started}
- expect: {group: n-code-x-6cf997b3488bdb6b, spec: {group: 'Ünï code/Ω "x"'}, status: {queuedCount: 1}}
---
name: Bad annotations hold their Job, with the position of the fault, and no other
steps:
- create:
  - {job: template, group: "deploy-$(metadata.labels['x]"}
  - {job: limit, group: g, limit: many}
  - {job: policy, group: g, policy: Serial}
  - {job: fine, group: g, then: started}
- expect:
  - {job: template, is: held, why: [sluice.dev/concurrency-group, at character 26, never closed]}
  - {job: limit, is: held, why: [sluice.dev/concurrency-limit, '"many" is not a whole number']}
  - {job: policy, is: held, event: [InvalidConcurrencyGroup, '"Serial" is not one of']}
- patch: {job: limit, group: h, limit: "1", then: started}
