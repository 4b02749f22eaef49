# Failures that the simulation has found, as it shrank them. See docs/testing.md.
name: A ConcurrencyGroup does not go on listing a pod group by a pod that has gone
only: memory
simulation: {refused: 4, lost: 4, expired: 2, audits: false, schemas: false}
config: {integrations: {frameworks: [batch/job, ray.io/rayjob, pod, tekton.dev/pipelinerun]}, fairSharing: {preemptionStrategies: [LessThanOrEqualToFinalShare, LessThanInitialShare]}}
steps:
- create: {policy: branch, spec: {selector: {matchExpressions: [{key: branch, operator: Exists}]}, group: 'branch-$(metadata.labels.branch)', policy: Enqueue, limit: 3, order: Priority, preemption: LowerPriority, maxQueued: null}}
- create: {pod: g0-2, gated: true, podGroup: [g0, 3], priority: mid, queue: q0, annotations: {sluice.dev/arrival: '1'}, labels: {serial: '1', branch: b0}}
- turns: [31, 164]
- create: {pod: g0-8, gated: true, podGroup: [g0, 3], priority: mid, queue: q0, annotations: {sluice.dev/arrival: '1'}, labels: {serial: '1', branch: b0}}
- create: {pod: g0-9, gated: true, podGroup: [g0, 3], priority: mid, queue: q0, annotations: {sluice.dev/arrival: '1'}, labels: {serial: '1', branch: b0}}
- turns: [49, 228]
- delete: {pod: g0-2}
- check: restart
---
name: A RunnerJob whose Workload is deleted runs on under a new one
only: memory
simulation: {audits: false, schemas: false}
config: {integrations: {frameworks: [batch/job, tekton.dev/pipelinerun]}, fairSharing: {preemptionStrategies: [LessThanOrEqualToFinalShare, LessThanInitialShare]}}
steps:
- create: {flavor: fast, nodeLabels: {pool: fast}}
- create: {clusterQueue: q2, cohort: c2, quota: [{fast: {cpu: {nominalQuota: 3}, memory: {nominalQuota: 7}}}], strategy: BestEffortFIFO, fungibility: {whenCanBorrow: TryNextFlavor}, weight: 1, within: Never, reclaim: LowerPriority, borrowWithin: {policy: LowerPriority, maxPriorityThreshold: 10}, spec: {admissionChecksStrategy: null}}
- create: {localQueue: q2, queue: q2}
- create: {policy: branch, spec: {selector: {matchExpressions: [{key: branch, operator: Exists}]}, group: 'branch-$(metadata.labels.branch)', policy: Enqueue, limit: 2, order: Arrival, preemption: Never, maxQueued: null}}
- create: {runnerGroup: ci, pods: 2, queue: q2, labels: {kueue.x-k8s.io/priority-class: mid}, reuse: false}
- check: caught-up
- create: {runnerJob: x2, priority: mid, labels: {serial: '10', branch: b1}}
- turns: [25, 365]
- delete: {workloadOf: x2}
- check: restart
---
name: A runner's quota is held while the create of its pod may still be carried out
only: memory
simulation: {refused: 4, dropped: 7, lost: 4, late: 7, expired: 1, audits: false, schemas: false}
config: {integrations: {frameworks: [batch/job, pod, deployment, statefulset]}, fairSharing: {preemptionStrategies: [LessThanOrEqualToFinalShare, LessThanInitialShare]}}
steps:
- create: {flavor: fast, nodeLabels: {pool: fast}}
- create: {flavor: slow, nodeLabels: {pool: slow}}
- create: {flavor: roomy, nodeLabels: {size: roomy}}
- create: {check: budget}
- create: {cohort: c2, parent: c0, quota: [{slow: {cpu: {nominalQuota: 1}}, fast: {cpu: {nominalQuota: 4, borrowingLimit: 6, lendingLimit: 0}}}, {roomy: {memory: {nominalQuota: 0}}}], weight: 3}
- create: {clusterQueue: q0, cohort: c2, quota: [{slow: {cpu: {nominalQuota: 2}, memory: {nominalQuota: 3, borrowingLimit: 3}}, fast: {cpu: {nominalQuota: 2, borrowingLimit: 4}, memory: {nominalQuota: 4}}}], strategy: BestEffortFIFO, fungibility: {whenCanBorrow: MayStopSearch}, weight: 0, within: LowerOrNewerEqualPriority, reclaim: LowerPriority, borrowWithin: {policy: LowerPriority, maxPriorityThreshold: 10}, checks: [{name: budget}]}
- create: {localQueue: q0, queue: q0}
- create: {clusterQueue: q1, cohort: c1, quota: [{fast: {cpu: {nominalQuota: 3, borrowingLimit: 6}}}, {roomy: {memory: {nominalQuota: 3}}}], strategy: StrictFIFO, fungibility: {whenCanBorrow: TryNextFlavor}, weight: 1, within: LowerPriority, reclaim: LowerPriority, borrowWithin: {policy: LowerPriority, maxPriorityThreshold: 10}, checks: [{name: budget}]}
- create: {localQueue: q1, queue: q1}
- create: {runnerGroup: ci, pods: 2, queue: q0, labels: {kueue.x-k8s.io/priority-class: low}, reuse: true}
- controllers: [60, 724]
- create: {job: j20, requests: {cpu: 2}, spec: {completions: 9, parallelism: 1}, priority: high, queue: q1, labels: {serial: '1'}}
- patch: {clusterQueue: q2, stop: Hold}
- create: {job: j6, requests: {cpu: 1, memory: 2}, spec: {completions: 9, parallelism: 1}, min: '1', priority: low, queue: q2, labels: {serial: '2'}}
- turns: [63, 471]
- create: {runnerJob: x4, priority: high, labels: {serial: '3'}}
- turns: [12, 774]
- create: {runnerJob: x3, priority: mid, labels: {serial: '4'}}
- turns: [50, 153]
- manager: standby
- wait: 1897ms
- create: {pod: g1-6, gated: true, podGroup: [g1, 2], priority: low, queue: q0, labels: {serial: '5'}}
- manager: fail-over
- turns: [7, 778]
- controllers: [60, 358]
- turns: [10, 729]
- create: {pod: g2-8, gated: true, podGroup: [g2, 2], priority: high, queue: q0, labels: {serial: '7'}}
- turns: [1, 403]
- controllers: [60, 487]
- turns: [8, 983]
- create: {job: j18, requests: {cpu: 3}, spec: {completions: 9, parallelism: 1}, priority: low, queue: q0, labels: {serial: '10'}}
- turns: [11, 557]
- create: {job: j2, requests: {cpu: 1}, spec: {completions: 9, parallelism: 1}, priority: mid, queue: q0, labels: {serial: '11'}}
- turns: [33, 331]
- patch: {runnerGroup: ci, pods: 1}
- turns: [37, 808]
