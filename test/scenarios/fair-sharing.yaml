# Shares, and the admissions and preemptions that follow from them.
name: Shares are dominant, weighted, and shown for queues and cohorts in status and metrics
config: {fairSharing: {preemptionStrategies: [LessThanOrEqualToFinalShare, LessThanInitialShare]}}
objects:
- {cohort: root, quota: {default: {cpu: 10, memory: 10Gi}}}
- {cohort: team, parent: root, weight: 4}
- {queue: a, cohort: root, quota: &none {default: {cpu: 0, memory: 0}}}
- {queue: b, cohort: team, quota: *none, weight: 2}
steps:
- create:
  - {job: one, queue: a, requests: {cpu: 1, memory: 3Gi}, then: running}
  - {job: two, queue: b, requests: {cpu: 4, memory: 1Gi}, then: running}
- expect:
  - {queue: a, status: {fairSharing: {weightedShare: 300}}}
  - {queue: b, status: {fairSharing: {weightedShare: 200}}}
  - {cohort: team, status: {fairSharing: {weightedShare: 100}}}
  - {metric: kueue_cluster_queue_weighted_share, labels: {cluster_queue: a}, value: 300}
  - {metric: kueue_cohort_weighted_share, labels: {cohort: team}, value: 100}
- finish: {job: one}
- expect: {queue: a, status: {fairSharing: {weightedShare: 0}}}
---
name: The queue with the lowest share is served first, whatever the priority and age
config: {fairSharing: {preemptionStrategies: [LessThanOrEqualToFinalShare]}}
objects: [{cohort: all, cpu: 3}, {queue: greedy, cohort: all, cpu: 0}, {queue: modest, cohort: all, cpu: 0}]
steps:
- create:
  - {job: g1, queue: greedy, cpu: 2, then: running}
  - {job: g2, queue: greedy, then: running}
  - {job: g3, queue: greedy, priority: high, then: waiting}
  - {job: m1, queue: modest, then: waiting}
- finish: {job: g2}
- expect: [{job: m1, is: running}, {job: g3, is: waiting}]
---
name: A heavier queue is served first though it uses more
config: {fairSharing: {preemptionStrategies: [LessThanOrEqualToFinalShare]}}
objects: [{cohort: all, cpu: 3}, {queue: heavy, cohort: all, cpu: 0, weight: 4}, {queue: light, cohort: all, cpu: 0}]
steps:
- create:
  - {job: h1, queue: heavy, cpu: 2, then: running}
  - {job: h2, queue: heavy, then: running}
  - {job: l1, queue: light, then: waiting}
  - {job: h3, queue: heavy, then: waiting}
- finish: {job: h2}
- expect: [{job: h3, is: running}, {job: l1, is: waiting}]
---
name: A queue of weight 0 borrows what is idle, and yields it to any other
config: {fairSharing: {preemptionStrategies: [LessThanOrEqualToFinalShare, LessThanInitialShare]}}
objects:
- {cohort: all, cpu: 4}
- {queue: scavenger, cohort: all, cpu: 0, weight: 0, reclaim: Any}
- {queue: q, cohort: all, cpu: 0, reclaim: Any}
steps:
- create: {job: scraps, queue: scavenger, then: running}
- expect: {queue: scavenger, status: {fairSharing: {weightedShare: 9223372036854775807}}}
- create: {job: everything, queue: q, cpu: 4, then: running}
- expect: {job: scraps, is: waiting, conditions: {Preempted: [true, InCohortFairSharing]}}
---
name: Preemption evens out the shares, and then stops
config: {fairSharing: {preemptionStrategies: [LessThanOrEqualToFinalShare, LessThanInitialShare]}}
objects:
- {cohort: all, cpu: 4}
- {queue: a, cohort: all, cpu: 0, reclaim: Any}
- {queue: b, cohort: all, cpu: 0, reclaim: Any}
steps:
- create: [{job: a1, queue: a}, {job: a2, queue: a}, {job: a3, queue: a}, {job: a4, queue: a}]
- expect: {queue: a, usage: {cpu: 4}}
- create: [{job: b1, queue: b}, {job: b2, queue: b}, {job: b3, queue: b}]
- expect:
  - {queue: a, usage: {cpu: 2}, status: {pendingWorkloads: 2}}
  - {queue: b, usage: {cpu: 2}, status: {pendingWorkloads: 1}}
  - {metric: kueue_preempted_workloads_total, labels: {reason: InCohortFairSharing}, value: 2}
---
name: LessThanOrEqualToFinalShare does not push a victim's queue below the preemptor's
config: {fairSharing: {preemptionStrategies: [LessThanOrEqualToFinalShare]}}
objects: [{cohort: all, cpu: 4}, {queue: a, cohort: all, cpu: 0}, {queue: b, cohort: all, cpu: 0, reclaim: Any}]
steps:
- create: [{job: big, queue: a, cpu: 4, then: running}, {job: small, queue: b, then: waiting}]
- expect: {job: big, is: running}
---
name: LessThanInitialShare preempts a queue whose share is higher, however low that leaves it
config: {fairSharing: {preemptionStrategies: [LessThanInitialShare]}}
objects: [{cohort: all, cpu: 4}, {queue: a, cohort: all, cpu: 0}, {queue: b, cohort: all, cpu: 0, reclaim: Any}]
steps:
- create: [{job: big, queue: a, cpu: 4, then: running}, {job: small, queue: b, then: running}]
- expect: {job: big, is: waiting, conditions: {Preempted: [true, InCohortFairSharing]}}
---
name: In a tree, the shares of sibling cohorts decide, and not those of their queues
config: {fairSharing: {preemptionStrategies: [LessThanOrEqualToFinalShare]}}
objects:
- {cohort: root, cpu: 4}
- {cohort: many, parent: root}
- {cohort: few, parent: root}
- {queue: a, cohort: many, cpu: 0}
- {queue: b, cohort: many, cpu: 0}
- {queue: c, cohort: few, cpu: 0}
steps:
- create:
  - {job: a1, queue: a, cpu: 2, then: running}
  - {job: a2, queue: a, then: running}
  - {job: c1, queue: c, then: running}
  - {job: b1, queue: b, then: waiting}
  - {job: c2, queue: c, then: waiting}
- finish: {job: a2}
- expect: [{job: c2, is: running}, {job: b1, is: waiting}]
---
name: Work within its nominal quota wins a circle in which its victims were of its own queue
config: {fairSharing: {preemptionStrategies: [LessThanOrEqualToFinalShare, LessThanInitialShare]}}
objects:
- {queue: a, cohort: all, quota: {default: {cpu: 7, memory: 6}}, weight: 0, within: LowerPriority, reclaim: Any}
- {queue: b, cohort: all, quota: {default: {cpu: 7, memory: 3}}, reclaim: Any}
steps:
- create:
  - {job: a-high, queue: a, priority: high, requests: {cpu: 3, memory: 3}, then: running}
  - {job: a-mid, queue: a, priority: mid, requests: {cpu: 2, memory: 4}, then: running}
  - {job: b-own, queue: b, priority: high, cpu: 6, then: running}
  - {job: b-borrows, queue: b, priority: low, cpu: 3, then: running}
- manager: kill
- create:
  - {job: a-low, queue: a, priority: low, requests: {cpu: 2, memory: 2}}
  - {job: within, queue: a, priority: high}
  - {job: b-new, queue: b, priority: high, cpu: 3}
- manager: start
- expect: {job: within, is: running}
---
name: A waiting preemptor looks again when the order of possible victims changes
only: memory
config: {fairSharing: {preemptionStrategies: [LessThanOrEqualToFinalShare, LessThanInitialShare]}}
objects:
- {queue: a, cohort: all, cpu: 7, weight: 2, reclaim: Any}
- {queue: b, cohort: all, quota: {default: {cpu: {nominalQuota: 6, lendingLimit: 5}}}}
- {queue: c, cohort: all, quota: {default: {cpu: {nominalQuota: 4, lendingLimit: 1}}}}
steps:
- create: [{job: b-big, queue: b, cpu: 6, then: running}, {job: c-big, queue: c, cpu: 9, then: running}]
- wait: 2s
- create: [{job: b-small, queue: b, cpu: 2, then: running}, {job: late, queue: a, cpu: 9, then: waiting}]
- wait: 2s
- patch:
    workloadOf: b-big
    status:
      conditions:
      - {type: QuotaReserved, status: 'True', reason: QuotaReserved, message: '', lastTransitionTime: $now}
      - {type: Admitted, status: 'True', reason: Admitted, message: '', lastTransitionTime: $now}
- expect: {job: late, is: running}
