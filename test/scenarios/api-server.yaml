# Played on both stages, these keep the in-memory API server honest.
name: The API server guards a patch by resourceVersion, and by UID but for a custom object's status
steps:
- manager: kill
- create: [{queue: q}, {job: a}]
- create: {job: a, refused: [409, already exists]}
- create: {job: nowhere/a, refused: [404, nowhere]}
- patch: {job: b, suspend: true, refused: [404]}
- patch: {job: a, metadata: {resourceVersion: "1", uid: other}, refused: [409]}
- patch: {job: a, metadata: {uid: other}, refused: [422, metadata.uid]}
- patch: {job: a, metadata: {uid: other}, status: {active: 1}, refused: [422, metadata.uid]}
- patch: {queue: q, metadata: {uid: other}, refused: [422, metadata.uid]}
- patch: {queue: q, metadata: {resourceVersion: "1"}, status: {pendingWorkloads: 1}, refused: [409]}
- patch: {queue: q, metadata: {uid: other}, status: {pendingWorkloads: 1}, then: {status: {pendingWorkloads: 1}}}
- delete: {job: a, preconditions: {uid: other}, refused: [409]}
---
name: The API server defaults objects, counts generations, and stores no write that changes nothing
steps:
- manager: kill
- create: [{queue: q}, {job: a, cpu: 2}]
- expect:
  - {queue: q, metadata: {generation: 1}, spec: {stopPolicy: None, preemption: {withinClusterQueue: Never}}}
  - job: a
    spec: {parallelism: 1, completions: 1, backoffLimit: 6, template: {metadata: {labels: {job-name: a}}}}
    pod: {containers: [{resources: {requests: {$exactly: {cpu: "2"}}}}]}
- patch: [{queue: q, labels: {a: b}}, {queue: q, status: {pendingWorkloads: 1}, then: {metadata: {generation: 1}}}]
- patch: {queue: q, stop: Hold, then: {metadata: {generation: 2}}}
- patch: {queue: q, stop: Sometimes, refused: [422, spec.stopPolicy]}
- remember: {queue: q}
- patch: [{queue: q, stop: Hold}, {queue: q, strategy: null}]
- unchanged: {queue: q}
- patch: {job: a, pod: {nodeSelector: {}, tolerations: []}, then: {restored: true, metadata: {generation: 1}}}
---
name: The API server holds a deleted object for its finalizers, and takes no new ones
steps:
- manager: kill
- create: {queue: q, metadata: {finalizers: [example.com/a]}}
- delete: {queue: q, then: {metadata: {generation: 2, deletionGracePeriodSeconds: 0}}}
- patch: {queue: q, metadata: {finalizers: [example.com/a, example.com/b]}, refused: [422, no new finalizers]}
- patch: {queue: q, metadata: {finalizers: []}, then: {absent: true}}
---
name: The API server lets a Job's template change only while it is suspended and has no start time
steps:
- manager: kill
- create: {job: a, pods: 2}
- patch: {job: a, cpu: 2, refused: [422, spec.template]}
- patch: {job: a, spec: {completions: 1}, refused: [422, spec.completions]}
- patch: {job: a, suspend: false, pod: {nodeSelector: {zone: a}}}
- patch: {job: a, status: {startTime: $now}}
- patch: {job: a, status: {startTime: null}, refused: [422, status.startTime]}
- patch: {job: a, suspend: true, pod: {nodeSelector: null}, refused: [422, spec.template]}
- patch: {job: a, suspend: true}
- patch: {job: a, pod: {nodeSelector: null}, refused: [422, spec.template]}
- patch: {job: a, status: {startTime: null}}
- patch: {job: a, pod: {nodeSelector: null}, then: {restored: true}}
---
name: The API server keeps a Workload's pod sets and queue while it has an admission
steps:
- manager: kill
- create: {workload: w, queue: q, cpu: 1}
- patch: {workload: w, cpu: 2}
- patch: {workload: w, status: {admission: {clusterQueue: q, podSetAssignments: [{name: main}]}}}
- patch: {workload: w, cpu: 3, refused: [422, spec.podSets]}
- patch: {workload: w, queue: other, refused: [422, spec.queueName]}
