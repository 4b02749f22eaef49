# JobRunnerGroups, their pods and their quota.
name: A group keeps its pods, made from the template with the executor added
only: memory
steps:
- create:
    runnerGroup: ci
    pods: 2
    spec:
      labels: {env: bar, note: not a pod label}
      podTemplate:
        metadata: {labels: {team: a}}
        spec:
          initContainers: [{name: prepare, image: git}]
          volumes: [{name: cache, emptyDir: {}}]
          containers:
          - {name: db, image: postgres}
          - {name: main, command: [sleep], args: ['1'], resources: {limits: {cpu: '2', example.com/gpu: '1'}}}
    then: {status: {pods: 2, readyPods: 2, busyPods: 0, queuedJobs: 0}, conditions: {Ready: [True, Ready]}}
- runners:
    made: 2
    workloads: []
    pod:
      metadata:
        labels: {$exactly: {team: a, env: bar, sluice.dev/runner-group: ci}}
        annotations: {sluice.dev/runner-labels: '{"env":"bar","note":"not a pod label"}'}
        ownerReferences: [{kind: JobRunnerGroup, name: ci, controller: true}]
      spec:
        restartPolicy: Never
        volumes: [{name: cache}, {name: sluice-job-executor}]
        initContainers:
        - {name: prepare}
        - {name: sluice-job-executor-init, image: executor, resources: {$exactly: {limits: {cpu: '2'}}}}
        containers:
        - {name: db, image: postgres, command: null, volumeMounts: null}
        - name: main
          image: busybox
          command: [/sluice-job-executor/sluice-executor, serve, /sluice-job-executor]
          args: null
          volumeMounts: [{name: sluice-job-executor}]
---
name: With no container named main the first is the main one, and with no template there is one
only: memory
steps:
- create: {runnerGroup: ci, spec: {podTemplate: {spec: {containers: [{name: build}, {name: db, image: postgres}]}}}}
- runners: {pod: {spec: {containers: [{image: busybox, command: {$contains: serve}}, {command: null}]}}}
- patch: {runnerGroup: ci, spec: {podTemplate: null}}
- runners: {made: 2, pod: {spec: {containers: [{name: main, image: busybox}]}}}
---
name: A manager with a cluster name runs only its own groups, and says so of the others
config: {runners: {clusterName: prod-eu}}
steps:
- create: {runnerGroup: ci, spec: {cluster: prod-us}}
- expect:
    runnerGroup: ci
    conditions: {Ready: [False, OtherCluster, prod-us, prod-eu]}
    status: {pods: 0}
    metadata: {finalizers: null}
- create: {runnerJob: a, then: {status: {phase: Queued, reason: RunnerGroupInactive, message: {$contains: prod-us}}}}
- create: {runnerGroup: own, pods: 0, spec: {cluster: prod-eu}, then: {metadata: {finalizers: [kueue.x-k8s.io/resource-in-use]}}}
---
name: A group waits for the namespace that it names, and only the default one is created for it
only: memory
config: {runners: {clusterName: here}}
steps:
- create: {runnerGroup: foreign, spec: {cluster: there, namespace: ''}, then: {conditions: {Ready: [False, OtherCluster]}}}
- create: {runnerGroup: ci, spec: {cluster: here, namespace: later}, then: {conditions: {Ready: [False, NamespaceNotFound, later]}}}
- wait: 1m
- expect: [{namespace: later, absent: true}, {namespace: sluice-runners, absent: true}]
- create: {namespace: later}
- runners: {pods: 1, pod: {metadata: {namespace: later}}}
- create: {runnerGroup: plain, spec: {cluster: here, namespace: ''}}
- runners: {pods: 2, pod: {metadata: {namespace: sluice-runners}}}
- expect: {namespace: sluice-runners, metadata: {labels: {app.kubernetes.io/name: sluice}}}
---
name: A group that asks for quota by a label is told to use queueName
steps:
- create:
    runnerGroup: ci
    spec: {podTemplate: {metadata: {labels: {kueue.x-k8s.io/queue-name: q}}}}
    then: {status: {pods: 0}, conditions: {Ready: [False, Invalid, spec.podTemplate.metadata.labels, spec.queueName]}}
---
name: Dead pods are replaced ever more slowly, also across a restart, and the group says why
only: memory
steps:
- create: {runnerGroup: ci, image: crashing, then: {conditions: {Ready: [False, PodsFailing, exited with 137, OOMKilled]}}}
- wait: 40s
- runners: {made: 6}
- manager: restart
- wait: 10s
- runners: {made: 6}
- wait: 20s
- runners: {made: 7}
- patch: {runnerGroup: ci, image: busybox, then: {conditions: {Ready: [True]}}}
- runners: {made: 8, pod: {metadata: {annotations: {sluice.dev/runner-failures: null}}}}
---
name: A pod that cannot pull its image is left to the kubelet, and the group says why
only: memory
steps:
- create: {runnerGroup: ci, image: unpullable, then: {conditions: {Ready: [False, PodsFailing, ErrImagePull, no such image]}}}
- wait: 10m
- runners: {made: 1}
---
name: A pod that the manager cannot reach is replaced, and the group says why at once
only: memory
steps:
- create: {runnerGroup: ci, image: unreachable}
- runners: {made: 1}
- wait: 3s
- expect: {runnerGroup: ci, conditions: {Ready: [False, PodsFailing, no route to it]}}
- runners: {made: 1}
- wait: 58s
- runners: {made: 2, pods: 1, pod: {metadata: {annotations: {sluice.dev/runner-last-failure: no route to it}}}}
---
name: Scaling down takes idle pods first, and lets running jobs finish
only: memory
steps:
- create: [{runnerGroup: ci, pods: 3, reuse: true}, {runnerJob: a}, {runnerJob: b}]
- runners: {running: [a, b], pods: 3}
- patch: {runnerGroup: ci, pods: 1}
- runners: {running: [a, b], pods: 2}
- create: {runnerJob: c, then: {status: {phase: Queued}}}
- runners: {end: a}
- runners: {running: [b], pods: 1}
- runners: {end: b}
- runners: {running: [c], pods: 1, made: 3}
- patch: {runnerGroup: ci, pods: 2, then: {status: {pods: 2, readyPods: 1, busyPods: 1}}}
---
name: A changed template replaces idle pods at once, and busy ones after their job
only: memory
steps:
- create: [{runnerGroup: ci, pods: 2, reuse: true}, {runnerJob: a}]
- runners: {running: [a], pods: 2}
- patch: {runnerGroup: ci, spec: {jobTimeout: 1h}}
- runners: {made: 2}
- patch: {runnerGroup: ci, image: alpine}
- runners: {running: [a], pods: 2, made: 3}
- runners: {end: a}
- runners: {pods: 2, made: 4, pod: {spec: {containers: [{image: alpine}]}}}
- expect: {runnerJob: a, status: {phase: Succeeded}}
---
name: Pods are replaced when the manager's authority changes
only: memory
steps:
- create: {runnerGroup: ci}
- runners: {made: 1, authority: another}
- runners: {made: 2, pods: 1, pod: {spec: {containers: [{env: {$contains: {value: another}}}]}}}
---
name: A deleted group stays until its running jobs have finished, and starts no others
only: memory
objects: [{queue: q, cpu: 2}]
steps:
- create: [{runnerGroup: ci, pods: 2, queue: q}, {runnerJob: a}]
- runners: {running: [a], pods: 2}
- delete: {runnerGroup: ci, then: {conditions: {Ready: [False, Terminating]}, status: {pods: 1}}}
- create: {runnerJob: b, then: {status: {phase: Queued, reason: RunnerGroupInactive}}}
- runners: {end: a}
- expect:
  - {runnerGroup: ci, absent: true}
  - {runnerJob: a, status: {phase: Succeeded}}
  - {runnerJob: b, status: {reason: RunnerGroupNotFound}}
  - {queue: q, usage: {cpu: 0}}
- runners: {pods: 0, workloads: []}
---
name: The pods and Workloads of a group that was removed by force are cleared away
only: memory
objects: [{queue: q, cpu: 1}]
steps:
- create: {runnerGroup: ci, queue: q, then: {status: {readyPods: 1}}}
- manager: kill
- patch: {runnerGroup: ci, metadata: {finalizers: null}}
- delete: {runnerGroup: ci}
- manager: start
- runners: {pods: 0, workloads: []}
---
name: A pod that only claims to be a group's is deleted
only: memory
steps:
- create: {runnerGroup: ci, pods: 0}
- create: {pod: labelled, labels: {sluice.dev/runner-group: ci}}
- create: {pod: forged, of: {runnerGroup: ci}, labels: {sluice.dev/runner-group: ci}, then: {absent: true}}
- expect: {pod: labelled, metadata: {deletionTimestamp: null}}
---
name: Without quota, a replacement does not wait for the old pod to go
only: memory
steps:
- create: [{runnerGroup: ci}, {runnerJob: a}, {runnerJob: b}]
- runners: {stopping: slow, end: a}
- runners: {running: [b], pods: 2}
---
name: Runner pods take quota, wait for it, and get their flavor's placement
only: memory
objects:
- {flavor: spot, nodeLabels: {pool: spot}, spec: {tolerations: [{key: spot, operator: Exists}]}}
- {queue: q, quota: {spot: {cpu: 2}}}
steps:
- create: {job: first, queue: q, then: running}
- create: {runnerGroup: ci, pods: 2, queue: q}
- expect:
  - {runnerGroup: ci, status: {pods: 1, readyPods: 1}, conditions: {Ready: [False, WaitingForQuota, insufficient]}}
  - {queue: q, usage: {spot/cpu: 2}}
- finish: {job: first}
- runners:
    pods: 2
    pod:
      metadata: {labels: {kueue.x-k8s.io/cluster-queue-name: q}}
      spec: {nodeSelector: {pool: spot}, tolerations: [{key: spot}]}
- patch: {runnerGroup: ci, pods: 1}
- expect: {queue: q, usage: {spot/cpu: 1}}
---
name: A PlacementPolicy reaches runner pods before their flavor is chosen
only: memory
objects:
- {flavor: east, nodeLabels: {zone: east}}
- {flavor: west, nodeLabels: {zone: west}}
- {queue: q, quota: {east: {cpu: 1}, west: {cpu: 1}}}
- placement: west
  spec:
    queues: [q]
    affinity:
      nodeAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
          nodeSelectorTerms: [{matchExpressions: [{key: zone, operator: In, values: [west]}]}]
steps:
- create: {runnerGroup: ci, queue: q}
- runners: {pod: {metadata: {annotations: {sluice.dev/placement: {$contains: west}}}, spec: {nodeSelector: {zone: west}}}}
---
name: A replacement keeps its pod's quota, and waits for that pod to go
only: memory
objects: [{queue: q, cpu: 1}]
steps:
- create: [{runnerGroup: ci, queue: q}, {runnerJob: a}, {runnerJob: b}]
- runners: {running: [a], stopping: slow}
- create: {job: rival, queue: q, priority: high, then: waiting}
- runners: {end: a}
- expect: {runnerJob: a, status: {phase: Succeeded}}
- runners: {made: 1, stopping: prompt}
- runners: {made: 2, running: [b]}
- patch: {runnerGroup: ci, image: alpine}
- runners: {end: b}
- runners: {made: 3}
- expect: {job: rival, is: waiting}
---
name: A template that asks for more goes back in line, once its job has finished
only: memory
objects: [{queue: q, cpu: 1}]
steps:
- create: [{runnerGroup: ci, queue: q}, {runnerJob: a}]
- runners: {running: [a]}
- patch: {runnerGroup: ci, spec: {podTemplate: {spec: {containers: [{name: main, resources: {requests: {cpu: 2}}}]}}}}
- runners: {end: a}
- expect: [{runnerGroup: ci, conditions: {Ready: [False, WaitingForQuota]}}, {queue: q, usage: {cpu: 0}}]
- patch: {queue: q, cpu: 2, then: {usage: {cpu: 2}}}
- runners: {made: 2, pods: 1}
---
name: A group can join a queue, change it and leave it
only: memory
objects: [{queue: q, cpu: 1}, {queue: r, cpu: 1}]
steps:
- create: [{runnerGroup: ci, reuse: true}, {runnerJob: a}]
- runners: {running: [a]}
- patch: {runnerGroup: ci, queue: q}
- runners: {end: a}
- expect: {queue: q, usage: {cpu: 1}}
- runners: {made: 2}
- patch: {runnerGroup: ci, queue: r}
- expect: [{queue: q, usage: {cpu: 0}}, {queue: r, usage: {cpu: 1}}]
- runners: {made: 3}
- patch: {runnerGroup: ci, queue: null}
- runners: {made: 4, pods: 1, workloads: []}
---
name: Preemption takes idle pods first, and then fails the job of a busy one
only: memory
objects: [{queue: q, cpu: 3, within: LowerPriority}]
steps:
- create: {runnerGroup: ci, queue: q, reuse: true, then: {status: {readyPods: 1}}}
- create: {runnerJob: early}
- wait: 5s
- patch: {runnerGroup: ci, pods: 3}
- create: [{runnerJob: a}, {runnerJob: b}]
- runners: {running: [a, b, early], end: early}
- expect: {runnerGroup: ci, status: {readyPods: 1}}
- create: {job: urgent, queue: q, priority: high, then: running}
- runners: {running: [a, b], pods: 2, stopping: slow}
- create: {job: huge, queue: q, cpu: 2, priority: high, then: waiting}
- wait: 1m
- expect: {job: huge, is: waiting}
- runners: {stopping: prompt}
- expect:
  - {job: huge, is: running}
  - {runnerJob: a, status: {phase: Failed, reason: Preempted, message: {$contains: Preempted to accommodate}}}
  - {runnerJob: b, status: {phase: Failed, reason: Preempted}}
- finish: {job: huge}
- expect: {runnerGroup: ci, status: {readyPods: 2}}
---
name: Replacing a used pod does not count against waitForPodsReady
only: memory
config: {waitForPodsReady: {timeout: 30s, recoveryTimeout: 5s}}
objects: [{queue: q, cpu: 1}]
steps:
- create: [{runnerGroup: ci, queue: q}, {runnerJob: a}]
- runners: {stopping: slow, end: a}
- wait: 1m
- runners: {workloads: [{status: {conditions: {$lacks: {type: Evicted}}}}]}
---
name: A deleted Workload stops its pod's job, and is made again
only: memory
objects: [{queue: q, cpu: 1}]
steps:
- create: [{runnerGroup: ci, queue: q}, {runnerJob: a}]
- runners: {running: [a]}
- delete: {workloadOf: ci}
- expect: {runnerJob: a, status: {phase: Failed, reason: Preempted}}
- runners: {made: 2, pods: 1, workloads: [{metadata: {deletionTimestamp: null}}]}
---
name: A runner pod waits for its admission checks, and gets their updates
only: memory
objects: [{check: budget}, {queue: q, cpu: 1, checks: [{name: budget}]}]
steps:
- create: {runnerGroup: ci, queue: q, then: {conditions: {Ready: [False, WaitingForQuota, admission checks]}}}
- answer: {workloadOf: ci, check: budget, state: Ready, podSetUpdates: [{name: main, labels: {paid: 'yes'}}]}
- runners: {pod: {metadata: {labels: {paid: 'yes'}}}}
---
name: Pods are created as quota comes, and go with their group
objects: [{queue: q, cpu: 1}]
steps:
- create: {runnerGroup: ci, pods: 2, queue: q, then: {status: {pods: 1}, conditions: {Ready: [False, WaitingForQuota]}}}
- patch: {queue: q, cpu: 2}
- expect: [{runnerGroup: ci, status: {pods: 2}}, {queue: q, usage: {cpu: 2}}]
- manager: restart-writes-nothing
- delete: {runnerGroup: ci}
- expect: [{runnerGroup: ci, absent: true}, {queue: q, usage: {cpu: 0}}]
---
name: A preempted pod gives up its quota once it has gone, and comes back
objects: [{queue: q, cpu: 1, within: LowerPriority}]
steps:
- create: {runnerGroup: ci, queue: q, then: {status: {pods: 1}}}
- create: {job: urgent, queue: q, priority: high, then: running}
- expect: {runnerGroup: ci, status: {pods: 0}, conditions: {Ready: [False, WaitingForQuota]}}
- finish: {job: urgent}
- expect: [{runnerGroup: ci, status: {pods: 1}}, {queue: q, usage: {cpu: 1}}]
---
name: A group needs no setting and no namespace
steps:
- create: {runnerGroup: ci, spec: {namespace: ''}, then: {status: {pods: 1}}}
---
name: A misspelt field of the template is refused by name, until it is mended
only: real
steps:
- create:
    runnerGroup: ci
    spec: {podTemplate: {spec: {nodeSelecter: {pool: spot}}}}
    then: {status: {pods: 0}, conditions: {Ready: [False, PodsFailing, unknown field, spec.nodeSelecter]}}
- patch:
    runnerGroup: ci
    spec: {podTemplate: {spec: {nodeSelecter: null}}}
    then: {status: {pods: 1}, conditions: {Ready: [False, PodsStarting]}}
---
name: Runner pods are not queued a second time as plain pods
webhooks: true
config: {integrations: {frameworks: [batch/job, pod]}}
objects: [{queue: default, cpu: 4}, {queue: q, cpu: 1}]
steps:
- create: {runnerGroup: ci, queue: q, then: {status: {pods: 1}}}
- create: {pod: plain}
- expect: [{queue: default, usage: {cpu: 1}}, {queue: q, usage: {cpu: 1}}]
