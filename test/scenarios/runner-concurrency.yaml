# RunnerJobs in concurrency groups.
name: RunnerJobs share a concurrency group with Jobs, and take no pod while they wait
only: memory
steps:
- create: {runnerGroup: ci, pods: 2, reuse: true}
- create: {job: first, group: deploy, then: started}
- create: {runnerJob: a, group: deploy, then: {status: {phase: Queued, reason: WaitingForSlot, message: {$contains: deploy}}}}
- create: [{runnerJob: b, group: deploy}, {runnerJob: free}]
- runners: {running: [free]}
- finish: {job: first}
- runners: {running: [a, free], end: free}
- manager: restart
- runners: {running: [a], end: a}
- runners: {running: [b]}
---
name: Replace stops a running RunnerJob before its successor starts
only: memory
steps:
- create: [{runnerGroup: ci, pods: 2}, {runnerJob: a, group: preview, policy: Replace}]
- runners: {running: [a], stopping: slow}
- create: {runnerJob: b, group: preview, policy: Replace, then: {status: {phase: Queued}}}
- runners: {running: [a], stopping: prompt}
- runners: {running: [b]}
- expect: {runnerJob: a, status: {phase: Canceled, reason: Replaced, message: {$contains: preview}}}
---
name: Forbid fails a RunnerJob that slipped through
only: memory
steps:
- create: [{runnerGroup: ci, pods: 2}, {runnerJob: a, group: one, policy: Forbid}]
- runners: {running: [a]}
- create: {runnerJob: b, group: one, policy: Forbid, then: {status: {phase: Failed, reason: AdmissionError, pod: null}}}
---
name: A job that was deleted while nobody led keeps its slot until its pod has stopped
only: memory
steps:
- create: [{runnerGroup: ci, pods: 2}, {runnerJob: a, group: deploy}, {runnerJob: b, group: deploy}]
- runners: {running: [a], stopping: slow}
- manager: kill
- delete: {runnerJob: a}
- manager: start
- wait: 20s
- runners: {running: [a], stopping: prompt}
- runners: {running: [b]}
---
name: A policy names the group from a RunnerJob's fields
only: memory
objects:
- {policy: per-target, spec: {kinds: [RunnerJob], group: '$(spec.env[name=TARGET].value)', limit: 1}}
steps:
- create:
  - {runnerGroup: ci, pods: 3}
  - {runnerJob: a, spec: {env: [{name: TARGET, value: prod}]}}
  - {runnerJob: b, spec: {env: [{name: TARGET, value: prod}]}}
  - {runnerJob: c, spec: {env: [{name: TARGET, value: test}]}}
- runners: {running: [a, c]}
- delete: {policy: per-target}
- runners: {running: [a, b, c]}
---
name: A policy that is newer than a running RunnerJob counts it, and lets it run
only: memory
steps:
- create: [{runnerGroup: ci, pods: 2}, {runnerJob: a}]
- runners: {running: [a]}
- create: {policy: one, spec: {group: all, limit: 1}}
- wait: 2s
- create: {runnerJob: b, then: {status: {reason: WaitingForSlot}}}
- runners: {running: [a], end: a}
- runners: {running: [b]}
---
name: The webhook stamps a RunnerJob's creator, and refuses one that its group forbids
webhooks: true
steps:
- create: {runnerGroup: ci, pods: 0}
- create:
    runnerJob: a
    group: one
    policy: Forbid
    then: {metadata: {annotations: {sluice.dev/user: tester}}, status: {reason: WaitingForRunner}}
- create: {runnerJob: b, group: one, policy: Forbid, refused: [403, concurrency policy is Forbid]}
