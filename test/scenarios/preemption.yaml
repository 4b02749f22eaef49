# Preemption without fair sharing.
name: With the default policies, nothing is preempted
objects: [{queue: q, cohort: all, cpu: 2}, {queue: guest, cohort: all, cpu: 0}]
steps:
- create:
  - {job: own, queue: q, priority: low, then: running}
  - {job: borrows, queue: guest, priority: low, then: running}
  - {job: urgent, queue: q, priority: high, then: waiting}
- expect: [{job: own, is: running}, {job: borrows, is: running}]
---
name: A higher priority preempts within its queue, and the victim is told who and why
objects: [{queue: q, cpu: 1, within: LowerPriority}]
steps:
- create:
  - {job: victim, queue: q, priority: low, then: running}
  - {job: peer, queue: q, priority: low, then: waiting}
  - {job: urgent, queue: q, priority: high, then: running}
- expect:
  - workloadOf: victim
    is: waiting
    conditions: {Evicted: [true, Preempted, job-urgent-], Preempted: [true, InClusterQueue, job-urgent-]}
    event: [Preempted, job-urgent-, ClusterQueue]
  - {metric: kueue_preempted_workloads_total, labels: {preempting_cluster_queue: q, reason: InClusterQueue}, value: 1}
- finish: [{job: peer}, {job: urgent}]
- expect: {job: victim, is: running, conditions: {Preempted: null}}
---
name: LowerOrNewerEqualPriority also preempts a newer Workload of the same priority
objects: [{queue: q, cpu: 2, within: LowerOrNewerEqualPriority}]
steps:
- create:
  - {job: blocker, queue: q, priority: high, then: running}
  - {job: older, queue: q, cpu: 2, then: waiting}
- wait: 1s
- create: {job: newer, queue: q, then: running}
- finish: {job: blocker}
- expect: [{job: older, is: running}, {job: newer, is: waiting}]
---
name: Preemption takes the lowest priorities first, and no victim that it does not need
objects: [{queue: q, cpu: 5, within: LowerPriority}]
steps:
- create:
  - {job: least, queue: q, then: running}
  - {job: large, queue: q, cpu: 3, priority: low, then: running}
  - {job: middling, queue: q, priority: mid, then: running}
  - {job: urgent, queue: q, cpu: 3, priority: high, then: running}
- expect:
  - {job: large, is: waiting}
  - {job: least, is: running, conditions: {Preempted: null}}
  - {job: middling, is: running}
  - {metric: kueue_preempted_workloads_total, value: 1}
---
name: Nothing is evicted unless that lets the preemptor in
objects: [{queue: q, cpu: 3, within: LowerPriority}]
steps:
- create:
  - {job: weak, queue: q, priority: low, then: running}
  - {job: strong, queue: q, priority: high, then: running}
  - {job: big, queue: q, cpu: 3, priority: mid, then: waiting}
- expect: [{job: weak, is: running}, {metric: kueue_preempted_workloads_total, absent: true}]
- finish: {job: strong}
- expect: [{job: big, is: running}, {job: weak, is: waiting}]
---
name: reclaimWithinCohort Any takes back lent quota, but only from those who borrow
objects:
- {queue: owner, cohort: all, cpu: 2, reclaim: Any}
- {queue: guest, cohort: all, cpu: 0}
- {queue: modest, cohort: all, cpu: 1}
steps:
- create:
  - {job: within-quota, queue: modest, then: running}
  - {job: borrows, queue: guest, cpu: 2, priority: high, then: running}
  - {job: owns, queue: owner, priority: low, then: running}
- expect:
  - {job: borrows, is: waiting, conditions: {Preempted: [true, InCohortReclamation, job-owns-]}}
  - {job: within-quota, is: running}
---
name: reclaimWithinCohort LowerPriority spares borrowers of the same priority
objects: [{queue: owner, cohort: all, cpu: 1, reclaim: LowerPriority}, {queue: guest, cohort: all, cpu: 0}]
steps:
- create:
  - {job: borrows, queue: guest, priority: mid, then: running}
  - {job: equal, queue: owner, priority: mid, then: waiting}
- expect: {job: borrows, is: running}
- create: {job: higher, queue: owner, priority: high, then: running}
---
name: Work that must borrow preempts only under borrowWithinCohort, and up to its threshold
objects:
- {queue: q, cohort: all, cpu: 1, reclaim: Any}
- {queue: guest, cohort: all, cpu: 0}
- {cohort: all, cpu: 1}
steps:
- create:
  - {job: borrows, queue: guest, cpu: 2, priority: mid, then: running}
  - {job: urgent, queue: q, cpu: 2, priority: high, then: waiting}
- patch:
    queue: q
    borrowWithin: {policy: LowerPriority, maxPriorityThreshold: 99}
    then: {status: {conditions: {$contains: {observedGeneration: 2}}}}
- expect: {job: borrows, is: running}
- patch: {queue: q, borrowWithin: {maxPriorityThreshold: 100}}
- expect:
  - {job: urgent, is: running}
  - {job: borrows, is: waiting, conditions: {Preempted: [true, InCohortReclaimWhileBorrowing]}}
---
name: In a tree, a queue reclaims from another branch, and spares a branch that is within its quota
objects:
- {cohort: left, parent: root}
- {cohort: middle, parent: root, cpu: 1}
- {cohort: right, parent: root}
- {queue: owner, cohort: left, cpu: 2, reclaim: Any}
- {queue: sheltered, cohort: middle, cpu: 0}
- {queue: outside, cohort: right, cpu: 0}
steps:
- create:
  - {job: at-home, queue: sheltered, priority: low, then: running}
  - {job: borrows, queue: outside, cpu: 2, priority: high, then: running}
  - {job: owns, queue: owner, then: running}
- expect: [{job: borrows, is: waiting}, {job: at-home, is: running, conditions: {Preempted: null}}]
---
name: whenCanPreempt chooses between preempting in the first flavor and trying the next
objects:
- {flavor: spare}
- {queue: mild, quota: {default: {cpu: 1}, spare: {cpu: 1}}, within: LowerPriority}
- queue: fierce
  quota: {default: {cpu: 1}, spare: {cpu: 1}}
  within: LowerPriority
  fungibility: {whenCanPreempt: MayStopSearch}
steps:
- create:
  - {job: stays, queue: mild, priority: low, then: running}
  - {job: a, queue: mild, priority: high, then: {flavor: spare}}
  - {job: moves, queue: fierce, priority: low, then: running}
  - {job: b, queue: fierce, priority: high, then: {flavor: default}}
- expect: [{job: stays, is: running, flavor: default}, {job: moves, is: running, flavor: spare}]
---
name: preference chooses between preempting in one flavor and borrowing another
objects:
- {flavor: spare}
- {queue: lender, cohort: all, quota: {spare: {cpu: 9}}}
- queue: borrows
  cohort: all
  quota: &quota {default: {cpu: {nominalQuota: 1, borrowingLimit: 0}}, spare: {cpu: 0}}
  within: LowerPriority
  fungibility: {whenCanBorrow: TryNextFlavor, whenCanPreempt: TryNextFlavor, preference: BorrowingOverPreemption}
- queue: preempts
  cohort: all
  quota: *quota
  within: LowerPriority
  fungibility: {whenCanBorrow: TryNextFlavor, whenCanPreempt: TryNextFlavor, preference: PreemptionOverBorrowing}
steps:
- create:
  - {job: stays, queue: borrows, priority: low, then: {flavor: default}}
  - {job: moves, queue: preempts, priority: low, then: {flavor: default}}
  - {job: a, queue: borrows, priority: high, then: {flavor: spare}}
  - {job: b, queue: preempts, priority: high, then: {flavor: default}}
---
name: A victim runs later on another flavor, with no trace of the first
objects:
- {flavor: fast, nodeLabels: {speed: fast}, spec: {tolerations: [{key: fast, operator: Exists}]}}
- {flavor: slow, nodeLabels: {tier: slow}}
- {queue: q, quota: {fast: {cpu: 1}, slow: {cpu: 1}}, within: LowerPriority, fungibility: {whenCanPreempt: MayStopSearch}}
steps:
- create: {job: victim, queue: q, priority: low, then: {is: running, flavor: fast}}
- patch: {job: victim, status: {startTime: $now}}
- create: {job: urgent, queue: q, priority: high, then: {is: running, flavor: fast}}
- expect: {job: victim, is: running, flavor: slow, pod: {nodeSelector: {$exactly: {tier: slow}}, tolerations: null}}
---
name: A victim stays charged until its pods are gone, and its quota then goes to the preemptor
objects: [{queue: q, cohort: all, cpu: 2, within: LowerPriority}, {queue: guest, cohort: all, cpu: 0}]
steps:
- create:
  - {job: quick, queue: q, priority: low, then: running}
  - {job: slow, queue: q, priority: low, then: running}
  - {pod: slow-0, of: slow, phase: Running}
  - {job: urgent, queue: q, cpu: 2, priority: mid}
- expect: [{job: quick, is: waiting}, {job: slow, is: stopping}, {job: urgent, is: waiting}]
- create: [{job: next, queue: q, priority: low, then: queued}, {job: borrows, queue: guest, priority: high, then: queued}]
- manager: restart-writes-nothing
- expect: [{queue: q, reserved: {cpu: 1}}, {job: borrows, is: queued}, {job: urgent, is: waiting}]
- delete: {pod: slow-0}
- expect: [{job: urgent, is: running}, {job: borrows, is: waiting}, {job: next, is: waiting}]
---
name: A victim whose pods never stop blocks only its preemptor, and both say so
objects: [{flavor: spare}, {queue: q, quota: [{default: {cpu: 2}}, {spare: {memory: 1Gi}}], within: LowerPriority}]
steps:
- create:
  - {job: stuck, queue: q, then: running}
  - {pod: stuck-0, of: stuck, phase: Running}
  - {job: spared, queue: q, priority: low, then: running}
  - {job: urgent, queue: q, priority: high}
- expect:
  - {job: urgent, is: waiting, why: preempt, conditions: {sluice.dev/Preempting: true}}
  - {job: stuck, is: stopping, workload: {status: {conditions: {$contains: {message: {$contains: pods}}}}}}
- create: {job: unrelated, queue: q, requests: {memory: 1Gi}, then: running}
- expect: {job: spared, is: running, conditions: {Preempted: null}}
---
name: A preemptor names the victims in its cohort that have not stopped
objects:
- {queue: q, cpu: 3, cohort: c, reclaim: Any}
- {queue: guest, cpu: 0, cohort: c}
- {queue: visitor, cpu: 0, cohort: c}
steps:
- create:
  - {job: first, queue: guest, then: running}
  - {job: second, queue: guest, then: running}
  - {job: third, queue: visitor, then: running}
  - {pod: first-0, of: first, phase: Running}
  - {pod: second-0, of: second, phase: Running}
  - {pod: third-0, of: third, phase: Running}
- create: {job: owner, queue: q, cpu: 3}
- expect: [{job: first, is: stopping}, {job: third, is: stopping}, {job: owner, why: [of 3 workload, job-first]}]
- delete: {pod: first-0}
- expect: {job: owner, why: [of 2 workload, job-second, job-third]}
- patch: {clusterQueue: visitor, cohort: another}
- expect: {job: owner, why: [of 1 workload, job-second]}
- delete: {pod: second-0}
- expect: {job: owner, is: running}
---
name: Quota that was kept for a preemptor is released when the preemptor is deleted
objects: [{queue: q, cpu: 2, within: LowerPriority}]
steps:
- create:
  - {job: victim, queue: q, priority: low, then: running}
  - {pod: victim-0, of: victim, phase: Running}
  - {job: urgent, queue: q, cpu: 2, priority: high}
- expect: {job: victim, is: stopping}
- create: {job: next, queue: q, priority: low, then: queued}
- delete: {job: urgent}
- expect: {job: next, is: running}
---
name: Work in a Frozen queue that runs on borrowed quota can be reclaimed
objects: [{queue: owner, cohort: all, cpu: 2, reclaim: Any}, {queue: cold, cohort: all, cpu: 1}]
steps:
- create:
  - {job: own, queue: cold, priority: high, then: running}
  - {job: borrows, queue: cold, cpu: 2, then: running}
- patch: {queue: cold, quota: {default: {cpu: 1}, h100: {cpu: 1}}, then: {status: {state: Frozen}}}
- create: {job: owns, queue: owner, cpu: 2, then: running}
- expect: [{job: borrows, is: waiting}, {job: own, is: running}]
---
name: A search that stopped at a flavor where no victims will do goes on to one that fits
objects:
- {flavor: spare}
- queue: q
  cohort: all
  quota: {default: {cpu: 1, memory: 0}, spare: {cpu: 1, memory: 1}}
  reclaim: Any
  fungibility: {whenCanPreempt: MayStopSearch}
- {queue: guest, cohort: all, quota: {default: {cpu: 0, memory: 1}}}
steps:
- create:
  - {job: borrows, queue: guest, then: running}
  - {job: a, queue: q, requests: {cpu: 1, memory: 1}, then: running}
---
name: A queue gets its nominal quota back also while what is free is kept for a StrictFIFO head
objects:
- {queue: owner, cohort: all, cpu: 1, reclaim: Any}
- {queue: patient, cohort: all, cpu: 2, strategy: StrictFIFO}
- {queue: guest, cohort: all, cpu: 0}
steps:
- create:
  - {job: borrows, queue: guest, cpu: 2, then: running}
  - {job: head, queue: patient, cpu: 2, priority: high, then: waiting}
  - {job: owns, queue: owner, then: running}
---
name: Quota kept for a preemptor whose victim never stops can be reclaimed by its owner
only: memory
objects:
- {queue: q, cohort: c, cpu: 2, within: LowerPriority, reclaim: Any, borrowWithin: {policy: LowerPriority}}
- {queue: lender, cohort: c, cpu: 2, reclaim: Any}
steps:
- create: [{job: victim, queue: q, priority: low, then: running}, {pod: stuck, of: victim, phase: Running}]
- create: {job: urgent, queue: q, cpu: 4, priority: high}
- expect: {job: victim, is: stopping}
- create: {job: own, queue: lender, cpu: 2}
- wait: 10m
- expect: {job: own, is: running}
---
name: Quota kept for a preemptor yields to a Workload of higher priority
only: memory
objects: [{queue: q, cpu: 10, within: LowerPriority}]
steps:
- create: [{job: victim, queue: q, priority: low, then: running}, {pod: stuck, of: victim, phase: Running}]
- create: {job: preemptor, queue: q, cpu: 10, priority: mid}
- expect: {job: victim, is: stopping}
- create: {job: top, queue: q, priority: high}
- wait: 20m
- expect: {job: top, is: running}
---
name: A victim whose pods never stop does not keep free quota idle for ever
only: memory
objects: [{queue: q, cpu: 10, within: LowerPriority}]
steps:
- create: [{job: victim, queue: q, priority: low, then: running}, {pod: stuck, of: victim, phase: Running}]
- create: {job: urgent, queue: q, cpu: 10, priority: mid}
- expect: {job: victim, is: stopping}
- create: {job: small, queue: q, priority: low}
- wait: 20m
- expect: {job: small, is: running}
---
name: A queue reclaims its nominal quota in a later flavor when what it could borrow is kept for another
objects:
- {flavor: spare}
- {queue: owner, cohort: all, quota: {default: {cpu: 0}, spare: {cpu: 1}}, reclaim: Any}
- {queue: patient, cohort: all, cpu: 2, strategy: StrictFIFO}
- {queue: guest, cohort: all, quota: {default: {cpu: 0}, spare: {cpu: 0}}}
- {queue: other, cohort: all, quota: {spare: {cpu: 0}}}
steps:
- create:
  - {job: on-default, queue: guest, then: {flavor: default}}
  - {job: on-spare, queue: other, then: running}
  - {job: head, queue: patient, cpu: 2, then: waiting}
  - {job: owns, queue: owner, then: {is: running, flavor: spare}}
---
name: A queue reclaims in every resource group when borrowing in one would forbid reclaiming in another
objects:
- {flavor: spare}
- {flavor: roomy}
- {queue: owner, cohort: all, quota: [{default: {cpu: 0}, spare: {cpu: 1}}, {roomy: {memory: 1}}], reclaim: Any}
- {queue: lender, cohort: all, cpu: 1}
- {queue: guest, cohort: all, quota: [{spare: {cpu: 0}}, {roomy: {memory: 0}}]}
steps:
- create:
  - {job: borrows, queue: guest, requests: {cpu: 1, memory: 1}, then: running}
  - {job: owns, queue: owner, requests: {cpu: 1, memory: 1}, then: running}
