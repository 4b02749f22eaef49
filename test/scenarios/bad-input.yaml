# Objects that are invalid or name what is missing: each says so, and harms no other.
name: A Job that names a missing LocalQueue waits, says so, and starts when it appears
objects: [{clusterQueue: q, cpu: 1}]
steps:
- create: {job: a, queue: lost, then: {conditions: {QuotaReserved: [false, Inadmissible, LocalQueue lost doesn't exist]}}}
- create: {localQueue: lost, queue: q}
- expect: {job: a, is: running}
---
name: A Job that names a missing priority class waits, says so, and starts when it appears
objects: [{queue: q, cpu: 2}]
steps:
- create:
  - {job: a, queue: q, priority: vip, then: {is: waiting, why: WorkloadPriorityClass vip doesn't exist}}
  - {job: b, queue: q, pod: {priorityClassName: rush}, then: {is: waiting, why: PriorityClass rush doesn't exist}}
- create: [{priority: vip, value: 7}, {podPriority: rush, value: 8}]
- expect:
  - {job: a, is: running, workload: {spec: {priority: 7}}}
  - {job: b, is: running, workload: {spec: {priority: 8}}}
---
name: A queue that asks for what Sluice does not do is Frozen with the field's path
objects:
- {queue: usage, cpu: 1, spec: {admissionScope: {admissionMode: UsageBasedAdmissionFairSharing}}}
- {queue: concurrent, cpu: 1, spec: {concurrentAdmissionPolicy: {migration: {mode: TryPreferredFlavors}}}}
- {flavor: racks, nodeLabels: {pool: racks}, spec: {topologyName: racks}}
- {queue: topology, quota: {racks: {cpu: 1}}}
steps:
- expect:
  - {queue: usage, status: {state: Frozen}, conditions: {Active: [false, Unsupported, spec.admissionScope.admissionMode]}}
  - {queue: concurrent, status: {state: Frozen}, conditions: {Active: [false, Unsupported, spec.concurrentAdmissionPolicy]}}
  - {queue: topology, status: {state: Frozen}, conditions: {Active: [false, Unsupported, spec.topologyName, racks]}}
- create: {job: a, queue: usage, then: {is: waiting, why: spec.admissionScope.admissionMode}}
- patch: {queue: usage, spec: {admissionScope: null}}
- expect: {job: a, is: running}
---
name: A default or inert value never freezes a queue
objects:
- queue: q
  cpu: 1
  weight: 2
  within: Never
  reclaim: Never
  borrowWithin: {policy: Never}
  fungibility: {whenCanBorrow: MayStopSearch, whenCanPreempt: MayStopSearch}
  spec: {admissionScope: {admissionMode: NoAdmissionFairSharing}}
steps:
- create: {job: a, queue: q, then: running}
- expect: {queue: q, status: {state: Active}}
---
name: A queue with an invalid spec is Frozen with the field's path, and harms no other
objects:
- {queue: good, cohort: all, cpu: 1}
- {queue: generous, cohort: all, cpu: {nominalQuota: 1, lendingLimit: 2}}
- {queue: twice, quota: [{default: {cpu: 1}}, {default: {memory: 1}}]}
steps:
- expect:
  - {queue: generous, status: {state: Frozen}, conditions: {Active: [false, InvalidSpec, "spec.resourceGroups[0]", lendingLimit]}}
  - {queue: twice, status: {state: Frozen}, conditions: {Active: [false, InvalidSpec, "spec.resourceGroups[1]"]}}
- create: {job: a, queue: good, then: running}
---
name: A Job that asks for what Sluice does not do waits, names it, and holds up no other
objects: [{queue: q, cpu: 9, strategy: StrictFIFO}]
steps:
- create:
  - job: elastic
    queue: q
    annotations: {kueue.x-k8s.io/elastic-job: "true"}
    then: {is: waiting, why: [kueue.x-k8s.io/elastic-job, not supported]}
  - job: topology
    queue: q
    spec: {template: {metadata: {annotations: {kueue.x-k8s.io/podset-required-topology: rack}}}}
    then: {is: waiting, why: [kueue.x-k8s.io/podset-required-topology, not supported]}
  - job: devices
    queue: q
    pod: {resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}]}
    then: {is: waiting, why: [resourceClaims, not supported]}
  - {job: plain, queue: q, then: running}
- patch: {job: elastic, annotations: {kueue.x-k8s.io/elastic-job: null}, then: running}
---
name: A Job with a bad minimum parallelism or execution time waits, and names it
objects: [{queue: q, cpu: 9}]
steps:
- create:
  - {job: words, queue: q, pods: 2, min: some, then: {is: waiting, why: kueue.x-k8s.io/job-min-parallelism}}
  - {job: more, queue: q, pods: 2, min: "3", then: {is: waiting, why: kueue.x-k8s.io/job-min-parallelism}}
  - job: never
    queue: q
    labels: {kueue.x-k8s.io/max-exec-time-seconds: soon}
    then: {is: waiting, why: kueue.x-k8s.io/max-exec-time-seconds}
- patch: {job: words, min: "1", then: running}
---
name: A Workload with a malformed template waits, names the field, and frees no quota
objects: [{queue: q, cpu: 1}]
steps:
- create:
  - {workload: words, queue: q, cpu: plenty, then: {is: waiting, why: ["spec.podSets[0]", cpu]}}
  - {workload: negative, queue: q, cpu: "-5", then: {is: waiting, why: ["spec.podSets[0]", cpu]}}
  - {job: a, queue: q, then: running}
  - {job: b, queue: q, then: waiting}
---
name: A huge request waits, and does not wrap around
objects: [{queue: q, quota: {default: {memory: 1Gi}}}]
steps:
- create: {job: a, queue: q, pods: 100000, requests: {memory: 7Ei}, then: {is: waiting, why: memory}}
---
name: A bad duration or switch in a queue's annotations is refused by name
objects:
- {queue: a, cpu: 1, annotations: {sluice.dev/min-run-time: ten minutes}}
- {queue: b, cpu: 1, annotations: {sluice.dev/starvation-timeout: -1h}}
- {queue: c, cpu: 1, annotations: {sluice.dev/interruptible: maybe}}
steps:
- expect:
  - {queue: a, conditions: {Active: [false, InvalidSpec, sluice.dev/min-run-time]}}
  - {queue: b, conditions: {Active: [false, InvalidSpec, sluice.dev/starvation-timeout]}}
  - {queue: c, conditions: {Active: [false, InvalidSpec, sluice.dev/interruptible]}}
- patch: {queue: a, annotations: {sluice.dev/min-run-time: 10m}, then: {status: {state: Active}}}
---
name: A bad preemption policy is refused by name
steps:
- create: {queue: a, cpu: 1, within: Always, refused: [422, spec.preemption.withinClusterQueue]}
---
name: A negative weight is refused by name
only: real
steps:
- create: {queue: a, cpu: 1, weight: "-1", refused: [422, spec.fairSharing.weight]}
