# What the manager reports: status, messages, Events and metrics.
name: ClusterQueues and LocalQueues show their counts, usage and what is borrowed
objects: [{queue: q, cohort: all, cpu: 2}, {queue: lender, cohort: all, cpu: 1}, {localQueue: other, queue: q}]
steps:
- create:
  - {job: a, queue: q, cpu: 2, then: running}
  - {job: b, queue: other, cpu: 500m, then: running}
  - {job: c, queue: other, then: waiting}
- expect:
  - queue: q
    status: {pendingWorkloads: 1, reservingWorkloads: 2, admittedWorkloads: 2}
    usage: {cpu: 2500m}
    reserved: {cpu: 2500m}
    borrowed: {cpu: 500m}
  - {localQueue: q, status: {pendingWorkloads: 0, admittedWorkloads: 1}, usage: {cpu: 2}}
  - localQueue: other
    status: {pendingWorkloads: 1, reservingWorkloads: 1, admittedWorkloads: 1}
    usage: {cpu: 500m}
    conditions: {Active: [true, Ready]}
- finish: {job: a}
- expect:
  - {queue: q, status: {pendingWorkloads: 0, admittedWorkloads: 2}, usage: {cpu: 1500m}, borrowed: {cpu: 0}}
  - {localQueue: q, status: {admittedWorkloads: 0}, usage: {cpu: 0}}
---
name: A pending Workload says what it lacks, and is not rewritten when a number moves
objects: [{queue: q, quota: {default: {cpu: 4, memory: 4Gi}}}]
steps:
- create:
  - {job: a, queue: q, then: running}
  - {job: b, queue: q, then: running}
  - {job: big, queue: q, requests: {cpu: 4, memory: 1Gi}}
- expect:
    workloadOf: big
    conditions: {QuotaReserved: [false, Pending, insufficient unused quota for cpu in flavor default]}
    status: {conditions: {$lacks: {message: {$contains: memory}}}}
- remember: {workloadOf: big}
- finish: {job: a}
- create: {job: c, queue: q, cpu: 2, then: running}
- expect: {queue: q, usage: {cpu: 3}}
- unchanged: {workloadOf: big}
---
name: A pending Workload's message follows what it lacks
objects: [{queue: q, quota: {default: {cpu: 1, memory: 1Gi}}}]
steps:
- create:
  - {job: a, queue: q, then: running}
  - {job: b, queue: q, requests: {cpu: 1, memory: 1Gi}, then: {why: cpu}}
  - {job: c, queue: q, requests: {memory: 1Gi}, then: running}
- finish: {job: a}
- expect: {job: b, is: waiting, why: memory}
---
name: Admission and eviction leave Events
objects: [{queue: q, cpu: 1}]
steps:
- create: {job: a, queue: q, then: {is: running, workload: {event: [Admitted, ClusterQueue q]}}}
- patch: {queue: q, stop: HoldAndDrain}
- expect: {job: a, event: [Stopped], workload: {event: [EvictedDueToClusterQueueStopped]}}
---
name: Metrics have Kueue's names and labels, and go with their queue
objects: [{queue: q, cohort: all, cpu: 2}]
steps:
- create: [{job: a, queue: q, cpu: 2, then: running}, {job: b, queue: q, then: waiting}]
- expect:
  - {metric: kueue_pending_workloads, labels: {cluster_queue: q}, value: 1}
  - {metric: kueue_admitted_active_workloads, labels: {cluster_queue: q}, value: 1}
  - {metric: kueue_reserving_active_workloads, labels: {cluster_queue: q}, value: 1}
  - {metric: kueue_admitted_workloads_total, labels: {cluster_queue: q}, value: 1}
  - {metric: kueue_quota_reserved_workloads_total, labels: {cluster_queue: q}, value: 1}
  - {metric: kueue_admission_wait_time_seconds_count, labels: {cluster_queue: q}, value: 1}
  - {metric: kueue_cluster_queue_status, labels: {cluster_queue: q, status: active}, value: 1}
  - {metric: kueue_cluster_queue_nominal_quota, labels: &cpu {cohort: all, flavor: default, resource: cpu}, value: 2}
  - {metric: kueue_cluster_queue_resource_usage, labels: *cpu, value: 2}
  - {metric: kueue_cluster_queue_resource_pending, labels: {cluster_queue: q, resource: cpu}, value: 1}
- patch: {queue: q, stop: HoldAndDrain}
- expect:
  - {metric: kueue_evicted_workloads_total, labels: {cluster_queue: q, reason: ClusterQueueStopped}, value: 1}
  - {metric: kueue_cluster_queue_resource_usage, labels: *cpu, value: 0}
  - {metric: kueue_workload_eviction_latency_seconds_count, labels: {reason: ClusterQueueStopped}, value: 1}
- delete: {queue: q}
- expect:
  - {metric: kueue_pending_workloads, labels: {cluster_queue: q}, absent: true}
  - {metric: kueue_admitted_workloads_total, labels: {cluster_queue: q}, absent: true}
