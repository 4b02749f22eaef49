# Jobs that name a Workload made beforehand.
name: A prebuilt Workload frees its quota when its Job was deleted with orphaning while no manager ran
objects: [{queue: q, cpu: 1}]
steps:
- create:
  - {workload: booked, queue: q, then: running}
  - {job: a, queue: q, labels: {kueue.x-k8s.io/prebuilt-workload-name: booked}, then: running}
- patch: {job: a, status: {active: 1, ready: 1}, then: {conditions: {PodsReady: [true]}}}
- manager: kill
- patch: {workload: booked, metadata: {ownerReferences: null}}
- delete: {job: a}
- manager: start
- create: {job: b, queue: q}
- expect: [{workload: booked, is: finished}, {job: b, is: running}]
---
name: Eviction takes a check's labels off a Job with a prebuilt Workload
objects: [{check: budget}, {queue: q, cpu: 1, checks: [{name: budget}]}]
steps:
- create:
  - {workload: booked, queue: q, then: reserved}
  - {job: a, queue: q, labels: {kueue.x-k8s.io/prebuilt-workload-name: booked}, then: reserved}
- answer: {workload: booked, check: budget, state: Ready, podSetUpdates: [{name: main, annotations: {order: "1"}}]}
- expect: {job: a, is: running}
- patch: {queue: q, stop: HoldAndDrain}
- expect: {job: a, is: waiting}
- patch: {queue: q, stop: None}
- expect: {job: a, is: reserved}
- answer: {workload: booked, check: budget, state: Ready, podSetUpdates: [{name: main, annotations: {order: "2"}}]}
- expect: {job: a, is: running, spec: {template: {metadata: {annotations: {order: "2"}}}}}
---
name: A prebuilt Workload follows the queue label of its waiting Job
objects: [{queue: full, cpu: 0}, {queue: q, cpu: 1}]
steps:
- create:
  - {workload: booked, queue: full, then: waiting}
  - {job: a, queue: full, labels: {kueue.x-k8s.io/prebuilt-workload-name: booked}, then: waiting}
- patch: {job: a, queue: q, then: running}
---
name: A gated Job does not start on its prebuilt Workload
objects: [{queue: q, cpu: 0}]
steps:
- create:
  - {workload: booked, queue: q, then: waiting}
  - job: a
    queue: q
    labels: {kueue.x-k8s.io/prebuilt-workload-name: booked}
    annotations: {kueue.x-k8s.io/admission-gated-by: example.com/one}
    then: waiting
- patch: {queue: q, cpu: 1}
- create: {job: b, queue: q, then: running}
---
name: A Job that asks for what Sluice does not do waits though its prebuilt Workload is admitted
objects: [{queue: q, cpu: 2}]
steps:
- create:
  - {workload: booked, queue: q, then: running}
  - job: a
    queue: q
    labels: {kueue.x-k8s.io/prebuilt-workload-name: booked}
    annotations: {kueue.x-k8s.io/elastic-job: "true"}
  - {job: b, queue: q, then: running}
- expect: {job: a, spec: {suspend: true}}
---
name: A Job's maximum execution time is not lost on a prebuilt Workload
only: memory
objects: [{queue: q, cpu: 2}]
steps:
- create:
  - {workload: booked, queue: q, then: running}
  - {job: a, queue: q, labels: {kueue.x-k8s.io/prebuilt-workload-name: booked, kueue.x-k8s.io/max-exec-time-seconds: "60"}}
- wait: 5m
- expect: {job: a, spec: {suspend: true}}
---
name: A Job whose prebuilt Workload has finished says why it waits
objects: [{queue: q, cpu: 9}]
steps:
- create:
  - {workload: booked, queue: q, then: running}
  - {job: a, queue: q, cpu: 5, labels: {kueue.x-k8s.io/prebuilt-workload-name: booked}}
- expect: {job: a, event: [FinishedWorkload]}
---
name: A prebuilt Workload is not deleted when its Job stops naming it
objects: [{queue: q, cpu: 0}]
steps:
- create: [{workload: booked, queue: q}, {job: a, labels: {kueue.x-k8s.io/prebuilt-workload-name: booked}, then: waiting}]
- patch: {job: a, labels: {kueue.x-k8s.io/prebuilt-workload-name: null}}
- create: {job: b, queue: q, then: waiting}
- expect: {workload: booked, is: waiting}
