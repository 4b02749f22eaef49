# Pods in concurrency groups.
name: Pods take turns in a concurrency group, with a queue or without
config: {integrations: {frameworks: [batch/job, pod]}}
objects: [{queue: q, cpu: 4}]
steps:
- create:
  - {pod: a, group: deploy, gated: true, then: {is: started, metadata: {labels: {kueue.x-k8s.io/podset: null}}}}
  - {pod: b, group: deploy, queue: q, gated: true, then: held}
  - {job: c, group: deploy, then: held}
- run: {pod: a}
- delete: {pod: a}
- manager: restart-writes-nothing
- expect: [{pod: b, is: held}, {queue: q, usage: {cpu: 0}}]
- fail: {pod: a}
- expect: [{pod: b, is: running}, {job: c, is: held}]
- finish: {pod: b}
- expect: {job: c, is: started}
---
name: A pod group takes one slot
config: {integrations: {frameworks: [pod]}}
objects: [{queue: q, cpu: 4}]
steps:
- create:
  - {pod: a1, group: deploy, queue: q, gated: true, podGroup: [a, 2]}
  - {pod: a2, group: deploy, queue: q, gated: true, podGroup: [a, 2]}
- expect: [{pod: a1, is: running}, {pod: a2, is: running}]
- create: [{pod: b1, group: deploy, gated: true, podGroup: [b, 2]}, {pod: b2, group: deploy, gated: true, podGroup: [b, 2], then: held}]
- finish: [{pod: a1, then: {workload: {status: {reclaimablePods: [{count: 1}]}}}}]
- expect: {pod: b1, is: held}
- finish: {pod: a2}
- expect: [{pod: b1, is: started}, {pod: b2, is: started}]
---
name: Replace has the kubelet stop a running pod, fails one that has no node, and deletes neither
config: {integrations: {frameworks: [pod]}}
steps:
- create: {pod: a, group: preview, policy: Replace, gated: true, then: started}
- run: {pod: a}
- create: {pod: b, group: preview, policy: Replace, gated: true, then: held}
- expect:
    pod: a
    metadata: {deletionTimestamp: null}
    spec: {activeDeadlineSeconds: 1}
    status: {phase: Running, conditions: {$contains: {type: TerminationTarget, reason: Replaced}}}
- create: {pod: c, group: preview, policy: Replace, gated: true, then: held}
- expect: {pod: b, status: {phase: Failed, reason: Replaced}, metadata: {finalizers: null}, is: finished}
- manager: restart-writes-nothing
- expect: {pod: c, is: held}
- fail: {pod: a}
- expect: [{pod: a, is: finished, metadata: {finalizers: null}}, {pod: c, is: started}]
- create: {pod: d, group: preview, policy: Replace, gated: true, then: started}
- expect: {pod: c, status: {phase: Failed, reason: Replaced}}
---
name: A cancelled group fails whole
config: {integrations: {frameworks: [pod]}}
steps:
- create:
  - {pod: holder, group: deploy, gated: true, then: started}
  - {pod: a, group: deploy, policy: Forbid, gated: true, podGroup: [g, 2]}
  - {pod: b, group: deploy, policy: Forbid, gated: true, podGroup: [g, 2]}
- expect:
  - {pod: a, status: {phase: Failed, reason: AdmissionError}, metadata: {finalizers: null}}
  - {pod: b, status: {phase: Failed, reason: AdmissionError}, metadata: {finalizers: null}}
  - {workload: g, is: finished}
---
name: A pod that is only counted is not held, and keeps the next from its slot
config: {integrations: {frameworks: [pod]}}
steps:
- create:
  - {pod: a, group: deploy, policy: Allow, labels: {kueue.x-k8s.io/managed: "true"}, then: started}
  - {pod: b, group: deploy, gated: true, then: held}
- finish: {pod: a}
- expect: {pod: b, is: started}
---
name: A policy names a pod's group from its fields, and lets it go when it is deleted
config: {integrations: {frameworks: [pod]}}
objects: [{policy: per-app, spec: {kinds: [Pod], group: "$(metadata.labels.app)", limit: 1}}]
steps:
- create:
  - {pod: a, labels: {app: web}, gated: true, then: started}
  - {pod: b, labels: {app: db}, gated: true, then: started}
  - {pod: c, labels: {app: web}, gated: true, then: held}
- delete: {policy: per-app}
- expect: {pod: c, is: started}
---
name: The pod of a Tekton run takes quota, and does not wait for its own run's slot
config: {integrations: {frameworks: [pod, tekton.dev/taskrun]}}
objects: [{queue: q, cpu: 1}]
steps:
- create:
  - {taskRun: t, queue: q, group: deploy, then: started}
  - {pod: t-pod, of: {taskRun: t}, gated: true, then: {is: running, conditions: {sluice.dev/Slots: null}}}
- expect: {queue: q, usage: {cpu: 1}}
---
name: A policy for Deployments selects their pods, and no others
config: {integrations: {frameworks: [pod, deployment]}}
objects: [{queue: q, cpu: 4}, {policy: replicas, spec: {kinds: [Deployment], group: replicas, limit: 1}}]
steps:
- create:
  - {pod: a, queue: q, gated: true, annotations: &replica {kueue.x-k8s.io/pod-suspending-parent: deployment}, then: running}
  - {pod: b, queue: q, gated: true, annotations: *replica, then: held}
  - {pod: c, queue: q, gated: true, then: running}
