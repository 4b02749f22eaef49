# Deployments, StatefulSets and LeaderWorkerSets.
name: A Deployment scales only as far as its quota
config: {integrations: {frameworks: [deployment]}}
objects:
- {flavor: spot, nodeLabels: {pool: spot}}
- {queue: q, quota: {spot: {cpu: 2}}, within: LowerPriority}
- deployment: web
  queue: q
  spec:
    selector: {matchLabels: {app: web}}
    template:
      metadata: {labels: {app: web, kueue.x-k8s.io/queue-name: q}, annotations: {kueue.x-k8s.io/pod-suspending-parent: deployment}}
      spec: {restartPolicy: Always, containers: [{name: main, image: busybox, resources: {requests: {cpu: 1}}}]}
steps:
- create:
  - {pod: web-a, of: {deployment: web}, gated: true, then: {is: running, spec: {nodeSelector: {pool: spot}}}}
  - {pod: web-b, of: {deployment: web}, gated: true, then: running}
  - {pod: web-c, of: {deployment: web}, gated: true, then: waiting}
- delete: {pod: web-a}
- expect: [{workloadOf: web-a, is: finished}, {pod: web-c, is: running}]
- create: {workload: urgent, queue: q, cpu: 2, spec: {priority: 100}, then: running}
- expect: [{pod: web-b, absent: true}, {pod: web-c, absent: true}]
- create: {pod: web-d, of: {deployment: web}, gated: true, then: waiting}
- delete: {workload: urgent}
- expect: {pod: web-d, is: running}
---
name: A StatefulSet is one Workload, which outlives its pods until it is scaled to zero
config: {integrations: {frameworks: [batch/job, statefulset]}}
objects:
- {flavor: spot, nodeLabels: {pool: spot}}
- {queue: q, quota: {spot: {cpu: 2}}, within: LowerPriority}
steps:
- create:
  - {job: before, queue: q, priority: mid, then: running}
  - statefulSet: db
    queue: q
    priority: low
    spec:
      replicas: 2
      selector: {matchLabels: {app: db}}
      template:
        metadata: {labels: {app: db}, annotations: {kueue.x-k8s.io/pod-suspending-parent: statefulset}}
        spec: {restartPolicy: Always, containers: [{name: main, image: busybox, resources: {requests: {cpu: 1}}}]}
  - {pod: db-0, of: {statefulSet: db}, gated: true, then: waiting}
- expect:
    workloadOf: db
    metadata: {ownerReferences: [{kind: StatefulSet}], annotations: {kueue.x-k8s.io/job-owner-gvk: "apps/v1, Kind=StatefulSet"}}
    spec: {priority: 10, podSets: [{name: main, count: 2}]}
- finish: {job: before}
- expect: [{pod: db-0, is: running, spec: {nodeSelector: {pool: spot}}}, {queue: q, usage: {spot/cpu: 2}}]
- delete: {pod: db-0}
- expect: {workloadOf: db, is: running, conditions: {WaitingForReplacementPods: true}}
- manager: restart-writes-nothing
- create: [{pod: db-0, of: {statefulSet: db}, gated: true, then: running}, {pod: db-1, of: {statefulSet: db}, gated: true, then: running}]
- patch: {statefulSet: db, spec: {replicas: 3}}
- create: {pod: db-2, of: {statefulSet: db}, gated: true, then: {event: [ErrWorkloadCompose, room for only 2]}}
- delete: {pod: db-2}
- patch: {statefulSet: db, spec: {replicas: 2}}
- run: {pod: db-0}
- create: {job: urgent, queue: q, priority: high}
- expect: [{pod: db-1, absent: true}, {pod: db-0, metadata: {deletionGracePeriodSeconds: 30}}, {job: urgent, is: waiting}]
- fail: {pod: db-0}
- expect: [{job: urgent, is: running}, {workloadOf: db, is: waiting, why: to make its pods}]
- create: {pod: db-0, of: {statefulSet: db}, gated: true, then: {is: waiting, why: insufficient}}
- finish: {job: urgent}
- expect: {pod: db-0, is: running}
- patch: {statefulSet: db, spec: {replicas: 0}}
- delete: {pod: db-0}
- expect: [{workloadOf: db, absent: true}, {queue: q, usage: {spot/cpu: 0}}]
- patch: {statefulSet: db, spec: {replicas: 1}}
- create: {pod: db-0, of: {statefulSet: db}, gated: true, then: running}
- expect: {queue: q, usage: {spot/cpu: 1}}
- delete: [{statefulSet: db}, {pod: db-0}]
- expect: [{workloadOf: db, absent: true}, {queue: q, usage: {spot/cpu: 0}}]
---
name: A LeaderWorkerSet is admitted group by group
config: {integrations: {frameworks: [leaderworkerset.x-k8s.io/leaderworkerset]}}
objects:
- {flavor: spot, nodeLabels: {pool: spot}}
- {queue: q, quota: {spot: {cpu: 4}}}
- statefulSet: llm
  spec:
    selector: {matchLabels: {app: llm}}
    template: &template
      metadata:
        labels: {app: llm, leaderworkerset.sigs.k8s.io/name: llm}
        annotations: {kueue.x-k8s.io/pod-suspending-parent: leaderworkerset.x-k8s.io/leaderworkerset}
      spec: {restartPolicy: Always, containers: [{name: main, image: busybox, resources: {requests: {cpu: 1}}}]}
steps:
- create:
  - pod: llm-0
    of: &set {statefulSet: llm}
    gated: true
    cpu: 2
    labels: &first {leaderworkerset.sigs.k8s.io/group-index: "0"}
    then: {event: [ErrWorkloadCompose, Waiting to see LeaderWorkerSet llm]}
  - {leaderWorkerSet: llm, queue: q, spec: {replicas: 2, leaderWorkerTemplate: {size: 3, leaderTemplate: *template, workerTemplate: *template}}}
  - {pod: llm-0-1, of: *set, gated: true, labels: *first, annotations: &worker {leaderworkerset.sigs.k8s.io/leader-name: llm}, then: running}
  - {pod: llm-0-2, of: *set, gated: true, labels: *first, annotations: *worker, then: running}
  - {pod: llm-1, of: *set, gated: true, cpu: 2, labels: &second {leaderworkerset.sigs.k8s.io/group-index: "1"}}
  - {pod: llm-1-1, of: *set, gated: true, labels: *second, annotations: *worker, then: waiting}
- expect:
  - pod: llm-0
    is: running
    spec: {nodeSelector: {pool: spot}}
    metadata: {labels: {kueue.x-k8s.io/podset: leader}}
    workload: {metadata: {ownerReferences: [{kind: LeaderWorkerSet}]}, spec: {podSets: [{name: leader, count: 1}, {name: worker, count: 2}]}}
  - {pod: llm-0-2, spec: {nodeSelector: {pool: spot}}, metadata: {labels: {kueue.x-k8s.io/podset: worker}}}
  - {queue: q, usage: {spot/cpu: 4}}
- manager: restart-writes-nothing
- patch: {queue: q, quota: {spot: {cpu: 8}}}
- expect: [{pod: llm-1, is: running}, {pod: llm-1-1, is: running}, {queue: q, usage: {spot/cpu: 8}}]
- patch: {leaderWorkerSet: llm, spec: {replicas: 1}}
- delete: [{pod: llm-1}, {pod: llm-1-1}]
- expect: {queue: q, usage: {spot/cpu: 4}, status: {pendingWorkloads: 0}}
- patch: {queue: q, stop: HoldAndDrain}
- expect: [{pod: llm-0, absent: true}, {pod: llm-0-1, absent: true}, {pod: llm-0-2, absent: true}, {queue: q, usage: {spot/cpu: 0}}]
- patch: {queue: q, stop: None}
- create:
  - {pod: llm-0, of: *set, gated: true, cpu: 2, labels: *first}
  - {pod: llm-0-1, of: *set, gated: true, labels: *first, annotations: *worker, then: running}
- delete: [{leaderWorkerSet: llm}, {pod: llm-0}, {pod: llm-0-1}]
- expect: [{workloadOf: llm, absent: true}, {queue: q, usage: {spot/cpu: 0}}]
---
name: A leader whose workers come later reserves for them by their template
config: {integrations: {frameworks: [leaderworkerset.x-k8s.io/leaderworkerset]}}
objects:
- {queue: q, cpu: 5}
- statefulSet: llm
  spec:
    selector: {matchLabels: {app: llm}}
    template: &template
      metadata:
        labels: {app: llm, leaderworkerset.sigs.k8s.io/name: llm, leaderworkerset.sigs.k8s.io/group-index: "0"}
        annotations: {kueue.x-k8s.io/pod-suspending-parent: leaderworkerset.x-k8s.io/leaderworkerset}
      spec: {restartPolicy: Always, containers: [{name: main, image: busybox, resources: {requests: {cpu: 1}}}]}
- leaderWorkerSet: llm
  queue: q
  spec:
    startupPolicy: LeaderReady
    leaderWorkerTemplate:
      size: 3
      leaderTemplate: *template
      workerTemplate: {spec: {containers: [{name: main, image: busybox, resources: {limits: {cpu: 2}}}]}}
steps:
- create: {pod: llm-0, of: {statefulSet: llm}, gated: true, then: running}
- expect: {queue: q, usage: {cpu: 5}}
- create: {pod: llm-0-1, of: {statefulSet: llm}, gated: true, cpu: 2, annotations: {leaderworkerset.sigs.k8s.io/leader-name: llm-0}, then: running}
---
name: A StatefulSet that Kueue admitted goes on, and a pod that Kueue gated gets its place
config: {integrations: {frameworks: [statefulset]}}
objects:
- {queue: q, cpu: 2}
- statefulSet: db
  queue: q
  spec:
    replicas: 2
    selector: {matchLabels: {app: db}}
    template:
      metadata: {labels: {app: db}, annotations: {kueue.x-k8s.io/pod-suspending-parent: statefulset}}
      spec: &spec {restartPolicy: Always, containers: [{name: main, image: busybox, resources: {requests: {cpu: 1}}}]}
- workload: statefulset-db-1a2b3
  queue: q
  annotations: {kueue.x-k8s.io/is-group-workload: "true"}
  spec: {priority: 0, podSets: [{name: main, count: 2, template: {spec: *spec}}]}
  status:
    admission: {clusterQueue: q, podSetAssignments: [{name: main, count: 2, flavors: {cpu: default}, resourceUsage: {cpu: 2}}]}
    conditions:
    - {type: QuotaReserved, status: "True", reason: QuotaReserved, message: "", lastTransitionTime: $now}
    - {type: Admitted, status: "True", reason: Admitted, message: "", lastTransitionTime: $now}
- pod: db-0
  of: {statefulSet: db}
  labels: {kueue.x-k8s.io/managed: "true", kueue.x-k8s.io/queue-name: q}
  annotations: &kueues
    kueue.x-k8s.io/pod-group-name: statefulset-db-1a2b3
    kueue.x-k8s.io/prebuilt-workload-name: statefulset-db-1a2b3
    kueue.x-k8s.io/pod-group-total-count: "2"
    kueue.x-k8s.io/role-hash: main
- pod: db-1
  of: {statefulSet: db}
  gated: true
  annotations: *kueues
  spec: {schedulingGates: [{name: kueue.x-k8s.io/admission}, {name: kueue.x-k8s.io/topology}]}
steps:
- expect:
  - {pod: db-1, spec: {schedulingGates: null}}
  - {pod: db-0, metadata: {deletionTimestamp: null}}
  - {workload: statefulset-db-1a2b3, is: running, metadata: {ownerReferences: [{kind: StatefulSet}]}}
  - {queue: q, usage: {cpu: 2}, status: {pendingWorkloads: 0}}
