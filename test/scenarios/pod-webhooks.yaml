# What the webhooks do to pods, and to the kinds that are queued through their pods.
name: A labelled pod gets its gate at creation, and nobody but Sluice takes it or its quota away
webhooks: true
config: {integrations: {frameworks: [batch/job, pod]}}
objects: [{queue: q, cpu: 1}]
steps:
- create:
  - {pod: a, queue: q, then: running}
  - pod: b
    queue: q
    then:
      is: waiting
      metadata: {labels: {kueue.x-k8s.io/managed: "true"}, finalizers: [kueue.x-k8s.io/managed], annotations: {sluice.dev/user: tester}}
  - {pod: free, then: {spec: {schedulingGates: null}, metadata: {labels: null}}}
  - {pod: lost, queue: typo, warned: [LocalQueue typo doesn't exist]}
  - {pod: pinned, queue: q, spec: {nodeName: node}, refused: [403, spec.nodeName]}
  - {pod: no-size, queue: q, labels: {kueue.x-k8s.io/pod-group-name: g}, refused: [403, pod-group-total-count, is required]}
  - {pod: no-name, queue: q, annotations: {kueue.x-k8s.io/pod-group-total-count: "2"}, refused: [403, pod-group-name, is required]}
  - {pod: bad-size, queue: q, podGroup: [g, 0], refused: [403, whole number above 0]}
  - {pod: bad-name, queue: q, podGroup: [G_1, 2], refused: [403, cannot be the name of a Workload]}
  - {pod: member, queue: q, podGroup: [g, 2], annotations: {kueue.x-k8s.io/retriable-in-group: "false"}}
- patch:
  - {pod: b, spec: {schedulingGates: null}, refused: [403, once the Pod is admitted]}
  - {pod: a, labels: {kueue.x-k8s.io/managed: null}, refused: [403, cannot be removed]}
  - {pod: a, queue: other, refused: [403, once the Pod has started]}
  - {pod: a, priority: high, refused: [403, once the Pod has started]}
  - {pod: free, queue: q, refused: [403, only as it is created]}
  - {pod: member, labels: {kueue.x-k8s.io/pod-group-name: h}, refused: [403, cannot be changed]}
  - {pod: member, annotations: {kueue.x-k8s.io/retriable-in-group: null}, refused: [403, not retriable]}
  - {pod: b, priority: high, then: {workload: {spec: {priority: 1000}}}}
- resize: [{pod: a, cpu: 500m}, {pod: a, cpu: 2, refused: [403, cannot grow]}]
- expect: {pod: a, is: running}
- manager: kill
- create: [{pod: unlabelled}, {pod: late, queue: q, refused: [500, failed calling webhook]}]
- patch: {pod: b, metadata: {finalizers: null}, labels: {mine: "yes"}}
---
name: A default queue catches a pod, but not that of a Job
webhooks: true
config: {integrations: {frameworks: [batch/job, pod]}}
objects: [{job: old, suspend: false}]
steps:
- create:
  - {queue: default, cpu: 2}
  - {pod: a, then: {is: running, metadata: {labels: {kueue.x-k8s.io/queue-name: default}}}}
  - {job: j, then: running}
  - {pod: j-1, of: j, queue: default, then: {spec: {schedulingGates: null}, metadata: {finalizers: null}}}
  - {pod: old-1, of: old, then: {spec: {schedulingGates: null}, metadata: {finalizers: null}}}
- expect: {queue: default, usage: {cpu: 2}, status: {pendingWorkloads: 0}}
---
name: A pod as GitLab Runner makes it is charged for its containers, placed by policy, and freed when the runner deletes it
webhooks: true
config: {integrations: {frameworks: [pod]}}
objects:
- {flavor: old, nodeLabels: {cpu: old}}
- {flavor: new, nodeLabels: {cpu: new}}
- {queue: ci, quota: {old: {cpu: 2, memory: 4Gi}, new: {cpu: 2, memory: 4Gi}}}
- placement: fast
  spec:
    queues: [ci]
    affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: cpu, operator: In, values: [new]}]}]}}}
steps:
- create:
  - pod: runner-t1-project-7-concurrent-0-a1b2c3d4
    labels: &labels
      pod: runner-t1-project-7-concurrent-0
      job.runner.gitlab.com/pod: runner-t1-project-7-concurrent-0
      project.runner.gitlab.com/id: "7"
      kueue.x-k8s.io/queue-name: ci
      kueue.x-k8s.io/priority-class: mid
    annotations: {job.runner.gitlab.com/id: "41", job.runner.gitlab.com/ref: main}
    spec: &build
      activeDeadlineSeconds: 3601
      volumes: [{name: scripts, emptyDir: {}}, {name: logs, emptyDir: {}}, {name: repo, emptyDir: {}}]
      initContainers: [{name: init-permissions, image: helper, resources: &helper {requests: {cpu: 100m, memory: 128Mi}}}]
      containers:
      - {name: build, image: alpine, stdin: true, resources: {requests: {cpu: 1, memory: 2Gi}}}
      - {name: helper, image: helper, stdin: true, resources: *helper}
      - {name: svc-0, image: postgres, resources: {requests: {cpu: 250m, memory: 512Mi}}}
    then: {is: running, flavor: new, spec: {nodeSelector: {cpu: new}}, metadata: {annotations: {sluice.dev/placement: fast}}, workload: {spec: {priority: 100}}}
  - {pod: runner-t1-project-7-concurrent-1-e5f6a7b8, labels: *labels, spec: *build, then: {is: waiting, status: {phase: Pending}}}
- expect: {queue: ci, usage: {new/cpu: 1350m, new/memory: 2688Mi, old/cpu: 0}}
- run: {pod: runner-t1-project-7-concurrent-0-a1b2c3d4}
- delete: {pod: runner-t1-project-7-concurrent-0-a1b2c3d4}
- fail: {pod: runner-t1-project-7-concurrent-0-a1b2c3d4, then: {absent: true}}
- expect: {pod: runner-t1-project-7-concurrent-1-e5f6a7b8, is: running}
---
name: A Deployment hands its queue to its pods, and cannot leave it
webhooks: true
config: {integrations: {frameworks: [deployment]}}
objects: [{queue: q, cpu: 1}]
steps:
- create:
  - deployment: web
    queue: q
    priority: low
    spec: &spec
      selector: {matchLabels: {app: web}}
      template: {metadata: {labels: {app: web}}, spec: {restartPolicy: Always, containers: [{name: main, image: busybox, resources: {requests: {cpu: 1}}}]}}
  - {pod: web-a, of: {deployment: web}, then: {is: running, metadata: {finalizers: null}, workload: {spec: {priority: 10}}}}
  - {pod: web-b, of: {deployment: web}, then: waiting}
  - {deployment: bad, queue: Not_A_Queue, spec: *spec, refused: [403, cannot be the name of a LocalQueue]}
  - {deployment: bad, group: deploy, limit: many, spec: *spec, refused: [403, concurrency-limit]}
  - {deployment: bad, annotations: {sluice.dev/affinity: "nodeAffinity: 7"}, spec: *spec, refused: [403, sluice.dev/affinity]}
  - {pod: plain, queue: q, warned: [runs without quota], then: {spec: {schedulingGates: null}, metadata: {finalizers: null}}}
  - {deployment: solo, group: deploy, spec: *spec}
  - {pod: solo-a, of: {deployment: solo}, then: started}
  - {pod: solo-b, of: {deployment: solo}, then: held}
- patch:
  - {deployment: web, priority: null, then: {spec: {template: {metadata: {labels: {kueue.x-k8s.io/priority-class: null}}}}}}
  - {deployment: web, status: {replicas: 2, readyReplicas: 1}}
  - {deployment: web, queue: other, refused: [403, while a replica is ready]}
  - {deployment: web, queue: null, refused: [403, cannot be removed]}
  - {deployment: web, spec: {replicas: 9}}
---
name: A queued StatefulSet keeps its size and its shape, but may change its image
webhooks: true
config: {integrations: {frameworks: [statefulset]}}
objects: [{queue: q, cpu: 2}]
steps:
- create:
  - statefulSet: db
    queue: q
    spec:
      replicas: 2
      selector: {matchLabels: {app: db}}
      template: {metadata: {labels: {app: db}}, spec: {restartPolicy: Always, containers: [{name: main, image: busybox, resources: {requests: {cpu: 1}}}]}}
  - {pod: db-0, of: {statefulSet: db}, then: {is: running, workload: {spec: {podSets: [{count: 2}]}}}}
- patch:
  - {statefulSet: db, spec: {replicas: 3}, refused: [403, spec.replicas, scale to 0 first]}
  - {statefulSet: db, spec: {template: {spec: {nodeSelector: {zone: a}}}}, refused: [403, spec.template.spec.nodeSelector]}
  - {statefulSet: db, spec: {template: {spec: {containers: [{name: main, image: busybox, resources: {requests: {cpu: 2}}}]}}}, refused: [403, spec.template.spec.containers]}
  - {statefulSet: db, spec: {template: {spec: {containers: [{name: main, image: alpine, resources: {requests: {cpu: 1}}}]}}}}
  - {statefulSet: db, spec: {replicas: 0}}
  - {statefulSet: db, spec: {replicas: 1}}
---
name: A LeaderWorkerSet marks both its templates, and its StatefulSets are not queued again
webhooks: true
config: {integrations: {frameworks: [statefulset, leaderworkerset.x-k8s.io/leaderworkerset]}}
objects: [{queue: q, cpu: 2}]
steps:
- create:
  - leaderWorkerSet: llm
    queue: q
    spec:
      leaderWorkerTemplate:
        size: 2
        leaderTemplate: &template {spec: &pod {restartPolicy: Always, containers: [{name: main, image: busybox, resources: {requests: {cpu: 1}}}]}}
        workerTemplate: *template
    then:
      spec:
        leaderWorkerTemplate:
          leaderTemplate: &marked
            metadata: {labels: {kueue.x-k8s.io/queue-name: q}, annotations: &marks {kueue.x-k8s.io/pod-suspending-parent: leaderworkerset.x-k8s.io/leaderworkerset}}
          workerTemplate: *marked
  - statefulSet: llm
    of: {leaderWorkerSet: llm}
    queue: q
    spec:
      selector: {matchLabels: {app: llm}}
      template:
        metadata:
          labels: {app: llm, kueue.x-k8s.io/queue-name: q, leaderworkerset.sigs.k8s.io/name: llm, leaderworkerset.sigs.k8s.io/group-index: "0"}
          annotations: *marks
        spec: *pod
    then: {spec: {template: {metadata: {annotations: *marks}}}}
  - {pod: llm-0, of: {statefulSet: llm}}
  - {pod: llm-0-1, of: {statefulSet: llm}, annotations: {leaderworkerset.sigs.k8s.io/leader-name: llm-0}, then: running}
- expect: [{pod: llm-0, is: running}, {queue: q, usage: {cpu: 2}, status: {admittedWorkloads: 1, pendingWorkloads: 0}}]
- patch:
  - {leaderWorkerSet: llm, spec: {leaderWorkerTemplate: {size: 3}}, refused: [403, spec.leaderWorkerTemplate.size]}
  - {leaderWorkerSet: llm, spec: {replicas: 3}}
  - {statefulSet: llm, spec: {replicas: 3}}
---
name: A concurrency group gates a pod, only marks one that it counts, and forbids at creation
webhooks: true
config: {integrations: {frameworks: [pod, tekton.dev/taskrun]}}
objects: [{queue: q, cpu: 1}, {placement: spread, spec: {tolerations: [{key: ci, operator: Exists}]}}]
steps:
- create:
  - {pod: a, group: deploy, policy: Allow, then: {is: started, metadata: {finalizers: null}}}
  - {pod: b, group: deploy, then: held}
  - {pod: c, group: deploy, policy: Forbid, refused: [403, concurrency policy is Forbid]}
  - {pod: d, group: deploy, limit: many, refused: [403, concurrency-limit]}
  - {taskRun: t, queue: q, group: build, policy: Forbid, then: started}
  - {pod: t-pod, of: {taskRun: t}, then: {is: running, spec: {tolerations: {$contains: {key: ci}}}}}
