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
simulation: {late: 25}
steps:
- create: {flavor: fast, nodeLabels: {pool: fast}}
- create: {clusterQueue: q0, quota: {fast: {cpu: 4, memory: 4}}}
- create: {localQueue: q0, queue: q0}
- check: caught-up
- create: {runnerGroup: ci, pods: 4, queue: q0}
- turns: [200, 37]
- patch: {runnerGroup: ci, pods: 0}
- turns: [200, 37]
- check: rest
---
name: Pods whose Workload is deleted keep their slot until they have stopped
only: memory
simulation: {refused: 7, dropped: 8, late: 8, audits: false, schemas: false}
config: {integrations: {frameworks: [batch/job, pod, deployment, statefulset, tekton.dev/pipelinerun, tekton.dev/taskrun]}}
steps:
- create: {policy: wide, spec: {selector: {matchExpressions: [{key: wide, operator: Exists}]}, group: 'wide-$(metadata.labels.wide)', policy: Enqueue, limit: 1, order: Arrival, preemption: LowerPriority, maxQueued: null}}
- check: caught-up
- create: {runnerJob: x0, priority: low, group: a0, limit: '1', policy: Forbid, labels: {serial: '3', annotated: a0, limit: '1', global: all, wide: all}}
- turns: [23, 733]
- create: {pod: g2-5, gated: true, podGroup: [g2, 2], priority: mid, annotations: {sluice.dev/arrival: '4'}, labels: {serial: '4', branch: b0, wide: all}}
- create: {pod: g2-6, gated: true, podGroup: [g2, 2], priority: mid, annotations: {sluice.dev/arrival: '4'}, labels: {serial: '4', branch: b0, wide: all}}
- turns: [42, 194]
- delete: {workloadOf: g2-6}
- create: {pipelineRun: f13, labels: {family: 'yes'}}
- create: {job: f19, labels: {serial: '19', family: null, wide: all, global: all}, annotations: {sluice.dev/arrival: '19', sluice.dev/held: 'true'}, of: {pipelineRun: f13}}
- wait: 1077ms
---
name: A run that lost its Workload keeps its slot while its groups are named again
only: memory
simulation: {refused: 4, dropped: 8, expired: 2, audits: false, schemas: false}
config: {integrations: {frameworks: [batch/job, pod, deployment, statefulset, tekton.dev/pipelinerun, tekton.dev/taskrun]}}
steps:
- create: {flavor: fast, nodeLabels: {pool: fast}}
- create: {flavor: slow, nodeLabels: {pool: slow}}
- create: {flavor: roomy, nodeLabels: {size: roomy}}
- create: {check: budget}
- create: {clusterQueue: q0, cohort: c1, quota: [{fast: {cpu: {nominalQuota: 5, lendingLimit: 5}}, slow: {cpu: {nominalQuota: 1, lendingLimit: 1}}}, {roomy: {memory: {nominalQuota: 7}}}], strategy: StrictFIFO, fungibility: {whenCanPreempt: MayStopSearch}, weight: 0, within: Never, reclaim: Any, borrowWithin: {policy: LowerPriority, maxPriorityThreshold: 10}, spec: {admissionChecksStrategy: null}}
- create: {localQueue: q0, queue: q0}
- create: {clusterQueue: q2, cohort: c2, quota: [{slow: {cpu: {nominalQuota: 4, lendingLimit: 4}, memory: {nominalQuota: 0}}, fast: {cpu: {nominalQuota: 7, borrowingLimit: 0}, memory: {nominalQuota: 0, borrowingLimit: 2}}}], strategy: BestEffortFIFO, fungibility: {whenCanBorrow: TryNextFlavor}, weight: 1, within: Never, reclaim: LowerPriority, borrowWithin: {policy: Never}, checks: [{name: budget}]}
- create: {localQueue: q2, queue: q2}
- create: {policy: wide, spec: {selector: {matchExpressions: [{key: wide, operator: Exists}]}, group: 'wide-$(metadata.labels.wide)', policy: Replace, limit: 2, order: Arrival, preemption: Never, maxQueued: null}}
- create: {runnerGroup: ci, pods: 2, queue: q2, labels: {kueue.x-k8s.io/priority-class: mid}, reuse: false}
- check: caught-up
- create: {pipelineRun: r3, held: true, priority: mid, queue: q2, annotations: {sluice.dev/arrival: '10', sluice.dev/held: 'true'}, labels: {serial: '10', wide: all}}
- turns: [16, 487]
- create: {pod: p5, gated: true, cpu: 2, priority: high, queue: q0, annotations: {sluice.dev/arrival: '11'}, labels: {serial: '11', branch: b1, wide: all}}
- controllers: [60, 372]
- turns: [54, 350]
- create: {runnerJob: x4, priority: low, group: a1, limit: '2', policy: Enqueue, labels: {serial: '12', annotated: a1, limit: '2', wide: all}}
- delete: {workloadOf: r3}
- turns: [52, 31]
---
name: A reservation whose check passes in a Frozen queue waits for the thaw
only: memory
simulation: {audits: false, schemas: false}
config: {integrations: {frameworks: [batch/job]}}
steps:
- create: {flavor: fast, nodeLabels: {pool: fast}}
- create: {flavor: slow, nodeLabels: {pool: slow}}
- create: {flavor: roomy, nodeLabels: {size: roomy}}
- create: {check: budget}
- create: {cohort: c0, parent: c1, quota: [{fast: {cpu: {nominalQuota: 5}, memory: {nominalQuota: 6, borrowingLimit: 0}}, slow: {cpu: {nominalQuota: 4, borrowingLimit: 2}, memory: {nominalQuota: 0, borrowingLimit: 5}}}]}
- create: {clusterQueue: q1, cohort: c0, quota: [{fast: {cpu: {nominalQuota: 2, lendingLimit: 1}}, slow: {cpu: {nominalQuota: 2, lendingLimit: 2}}}, {roomy: {memory: {nominalQuota: 4, lendingLimit: 1}}}], strategy: BestEffortFIFO, fungibility: {whenCanBorrow: MayStopSearch}, checks: [{name: budget}]}
- create: {localQueue: q1, queue: q1}
- create: {job: j19, requests: {cpu: 1, memory: 2}, spec: {completions: 9, parallelism: 1}, priority: mid, queue: q1, labels: {serial: '3'}}
- turns: [20, 108]
- create: {cohort: c1, parent: c0, quota: [{fast: {cpu: {nominalQuota: 3}}, slow: {cpu: {nominalQuota: 3}}}, {roomy: {memory: {nominalQuota: 2, borrowingLimit: 1}}}]}
- check: rest
---
name: A TrainJob that is listed before its runtime keeps its place
only: memory
simulation: {}
config: {integrations: {frameworks: [batch/job, trainer.kubeflow.org/trainjob, jobset.x-k8s.io/jobset]}}
steps:
- create: {flavor: fast, nodeLabels: {pool: fast}}
- create: {clusterQueue: q0, strategy: StrictFIFO, quota: {fast: {cpu: 1, memory: 4}}}
- create: {localQueue: q0, queue: q0}
- create: {clusterTrainingRuntime: torch, spec: {mlPolicy: {numNodes: 1}, template: {spec: {replicatedJobs: [{name: node, template: {metadata: {labels: {trainer.kubeflow.org/trainjob-ancestor-step: trainer}}, spec: {template: {spec: {containers: [{name: node}]}}}}}]}}}}
- create: {trainJob: a0, queue: q0, spec: {suspend: true, runtimeRef: {name: torch}, trainer: {numNodes: 2, resourcesPerNode: {requests: {cpu: 1}}}}}
- check: rest
- wait: 2s
- create: {job: j1, queue: q0}
- check: restart
- check: restart
---
name: An evicted pod that exits with 0 leaves its group waiting for a replacement
only: memory
simulation: {audits: false, schemas: false}
config: {integrations: {frameworks: [batch/job, trainer.kubeflow.org/trainjob, jobset.x-k8s.io/jobset, pod, tekton.dev/pipelinerun]}}
steps:
- create: {flavor: fast, nodeLabels: {pool: fast}}
- create: {flavor: slow, nodeLabels: {pool: slow}}
- create: {clusterQueue: q0, cohort: c1, quota: [{fast: {cpu: {nominalQuota: 0}, memory: {nominalQuota: 6}}, slow: {cpu: {nominalQuota: 6}, memory: {nominalQuota: 0}}}], strategy: BestEffortFIFO, fungibility: {whenCanBorrow: TryNextFlavor}, weight: 1, within: Never, reclaim: LowerPriority, borrowWithin: {policy: LowerPriority, maxPriorityThreshold: 10}, spec: {admissionChecksStrategy: null}}
- create: {localQueue: q0, queue: q0}
- create: {clusterQueue: q1, cohort: c0, quota: [{fast: {cpu: {nominalQuota: 2, borrowingLimit: 3}, memory: {nominalQuota: 3}}}], strategy: StrictFIFO, fungibility: {whenCanBorrow: MayStopSearch}, weight: 0, within: LowerOrNewerEqualPriority, reclaim: Any, borrowWithin: {policy: LowerPriority}, spec: {admissionChecksStrategy: null}}
- create: {localQueue: q1, queue: q1}
- create: {policy: branch, spec: {selector: {matchExpressions: [{key: branch, operator: Exists}]}, group: 'branch-$(metadata.labels.branch)', policy: Enqueue, limit: 2, order: Arrival, preemption: LowerPriority, maxQueued: null}}
- create: {job: f5, labels: {serial: '5', branch: b0}, annotations: {sluice.dev/arrival: '5', sluice.dev/held: 'true'}, queue: q1, cpu: 3, priority: mid}
- create: {job: f6, labels: {serial: '6', branch: b0}, annotations: {sluice.dev/arrival: '6', sluice.dev/held: 'true'}, queue: q1, cpu: 3, priority: mid}
- turns: [69, 576]
- patch: {policy: branch, spec: {selector: {matchExpressions: [{key: branch, operator: Exists}]}, group: 'branch-$(metadata.labels.branch)', policy: Allow, limit: 3, order: Arrival, preemption: Never, maxQueued: null}}
- turns: [43, 55]
- create: {pod: g1-10, gated: true, podGroup: [g1, 2], priority: low, queue: q0, annotations: {sluice.dev/arrival: '9'}, labels: {serial: '9', branch: b0}}
- create: {pod: g1-11, gated: true, podGroup: [g1, 2], priority: low, queue: q0, annotations: {sluice.dev/arrival: '9'}, labels: {serial: '9', branch: b0}}
- turns: [35, 46]
- controllers: [60, 764]
- end: {pod: g1-11}
- patch: {workloadOf: g1-10, active: false}
- patch: {clusterQueue: q0, cohort: c0, quota: [{slow: {cpu: {nominalQuota: 5, borrowingLimit: 1}, memory: {nominalQuota: 0}}, fast: {cpu: {nominalQuota: 2, borrowingLimit: 1}, memory: {nominalQuota: 4}}}], strategy: BestEffortFIFO, fungibility: {whenCanPreempt: MayStopSearch}, weight: 0, within: LowerPriority, reclaim: LowerPriority, borrowWithin: {policy: LowerPriority, maxPriorityThreshold: 10}, spec: {admissionChecksStrategy: null}}
- end: {pod: g1-10}
- check: restart
- check: drain
---
name: A pod that starts as its LeaderWorkerSet is deleted keeps its quota until it stops
only: memory
simulation: {late: 25, audits: false, schemas: false}
config: {integrations: {frameworks: [batch/job, kubeflow.org/pytorchjob, deployment, statefulset, leaderworkerset.x-k8s.io/leaderworkerset]}}
steps:
- create: {flavor: fast, nodeLabels: {pool: fast}}
- create: {flavor: slow, nodeLabels: {pool: slow}}
- create: {flavor: roomy, nodeLabels: {size: roomy}}
- create: {clusterQueue: q0, cohort: c1, quota: [{slow: {cpu: {nominalQuota: 4, lendingLimit: 3}}}, {roomy: {memory: {nominalQuota: 2}}}], strategy: BestEffortFIFO, fungibility: {whenCanPreempt: MayStopSearch}, weight: 0, within: LowerPriority, reclaim: Any, borrowWithin: {policy: Never}, spec: {admissionChecksStrategy: null}}
- create: {localQueue: q0, queue: q0}
- turns: [30, 872]
- create: {statefulSet: db, queue: q1, priority: mid, spec: {replicas: 2, template: {metadata: {labels: {kueue.x-k8s.io/queue-name: q1, kueue.x-k8s.io/priority-class: mid}, annotations: {kueue.x-k8s.io/pod-suspending-parent: statefulset}}, spec: {restartPolicy: Always}}}}
- turns: [38, 458]
- create: {leaderWorkerSet: llm, queue: q0, priority: high, spec: {replicas: 2, leaderWorkerTemplate: {size: 2, workerTemplate: &pod {spec: {containers: [{name: main, image: busybox, resources: {requests: {cpu: 1}}}]}}}}}
- turns: [50, 517]
- pause: 1s
- turns: [18, 780]
- manager: restart
- turns: [47, 406]
- turns: [20, 65]
- controllers: [60, 737]
- turns: [3, 313]
- turns: [23, 78]
- create: {job: j4, requests: {cpu: 1, memory: 1}, spec: {completions: 9, parallelism: 2}, min: '1', priority: low, queue: q0, labels: {serial: '2'}}
- pause: 1s
- turns: [19, 823]
- delete: {leaderWorkerSet: llm}
- pause: 1s
- turns: [48, 46]
---
name: Replicas whose queue is missing are replaced only now and then
only: memory
simulation: {dropped: 2, audits: false, schemas: false}
config: {integrations: {frameworks: [batch/job, deployment, statefulset, leaderworkerset.x-k8s.io/leaderworkerset]}, fairSharing: {preemptionStrategies: [LessThanOrEqualToFinalShare, LessThanInitialShare]}}
steps:
- create: {statefulSet: db, queue: q1, priority: mid, spec: {replicas: 2, template: {metadata: {labels: {kueue.x-k8s.io/queue-name: q1, kueue.x-k8s.io/priority-class: mid}, annotations: {kueue.x-k8s.io/pod-suspending-parent: statefulset}}, spec: {restartPolicy: Always}}}}
- controllers: [60, 679]
- create: {deployment: web, queue: q1, priority: mid, spec: {replicas: 2, template: {metadata: {labels: {kueue.x-k8s.io/queue-name: q1, kueue.x-k8s.io/priority-class: mid}, annotations: {kueue.x-k8s.io/pod-suspending-parent: deployment}}, spec: {restartPolicy: Always}}}}
- delete: {cohort: c0}
- controllers: [60, 95]
- patch: {deployment: web, spec: {replicas: 3}}
- check: rest
---
name: A Workload that lands after its runner group has left its queue is deleted
only: memory
simulation: {late: 25, audits: false, schemas: false}
config: {integrations: {frameworks: [batch/job, pod, deployment, statefulset, leaderworkerset.x-k8s.io/leaderworkerset, tekton.dev/pipelinerun, tekton.dev/taskrun]}, fairSharing: {preemptionStrategies: [LessThanOrEqualToFinalShare, LessThanInitialShare]}}
steps:
- create: {runnerGroup: ci, pods: 2, queue: q0, labels: {kueue.x-k8s.io/priority-class: low}, reuse: false}
- check: caught-up
- patch: {runnerGroup: ci, pods: 3}
- turns: [50, 944]
- patch: {runnerGroup: ci, queue: null}
- turns: [36, 616]
- check: rest
---
name: A look for pods may be answered after both the job and its Workload have gone
only: memory
simulation: {dropped: 8, lost: 6, expired: 1, audits: false, schemas: false}
config: {integrations: {frameworks: [batch/job, pod, tekton.dev/pipelinerun, tekton.dev/taskrun]}, fairSharing: {preemptionStrategies: [LessThanOrEqualToFinalShare, LessThanInitialShare]}}
steps:
- create: {flavor: fast, nodeLabels: {pool: fast}}
- create: {flavor: slow, nodeLabels: {pool: slow}}
- create: {clusterQueue: q0, cohort: c0, quota: [{fast: {cpu: {nominalQuota: 5, borrowingLimit: 0}, memory: {nominalQuota: 5, borrowingLimit: 2, lendingLimit: 4}}}], strategy: BestEffortFIFO, fungibility: {whenCanBorrow: TryNextFlavor}, weight: 0, within: LowerPriority, reclaim: Any, borrowWithin: {policy: Never}, spec: {admissionChecksStrategy: null}}
- create: {localQueue: q0, queue: q0}
- create: {clusterQueue: q1, cohort: c0, quota: [{fast: {cpu: {nominalQuota: 1}, memory: {nominalQuota: 6}}}], strategy: BestEffortFIFO, fungibility: {whenCanPreempt: MayStopSearch}, weight: 2, within: Never, reclaim: Any, borrowWithin: {policy: Never}, spec: {admissionChecksStrategy: null}}
- create: {localQueue: q1, queue: q1}
- create: {clusterQueue: q2, cohort: c0, quota: [{fast: {cpu: {nominalQuota: 3}, memory: {nominalQuota: 5}}, slow: {cpu: {nominalQuota: 2, borrowingLimit: 2}, memory: {nominalQuota: 2, borrowingLimit: 5}}}], strategy: BestEffortFIFO, fungibility: {whenCanBorrow: MayStopSearch}, weight: 0, within: LowerOrNewerEqualPriority, reclaim: LowerPriority, borrowWithin: {policy: LowerPriority, maxPriorityThreshold: 10}, spec: {admissionChecksStrategy: null}}
- create: {localQueue: q2, queue: q2}
- check: caught-up
- create: {job: j1, requests: {cpu: 2}, spec: {completions: 9, parallelism: 3}, priority: mid, queue: q0, labels: {serial: '1'}}
- patch: {localQueue: q2, stop: HoldAndDrain}
- turns: [30, 753]
- create: {pipelineRun: r3, held: true, priority: low, queue: q0, labels: {serial: '2'}}
- turns: [33, 251]
- end: {pipelineRun: r3}
- turns: [69, 762]
- create: {job: j20, requests: {cpu: 1, memory: 2}, spec: {completions: 9, parallelism: 1}, priority: mid, queue: q0, labels: {serial: '3'}}
- manager: fail-over
- turns: [12, 302]
- end: {job: j1}
- turns: [11, 368]
- patch: {clusterQueue: q1, stop: Hold}
- manager: fail-over
- create: {pipelineRun: r5, held: true, priority: low, queue: q0, labels: {serial: '5'}}
- wait: 1828ms
- controllers: [60, 820]
- end: {job: j20}
- patch: {clusterQueue: q0, cohort: c0, quota: [{fast: {cpu: {nominalQuota: 5}, memory: {nominalQuota: 3, borrowingLimit: 5, lendingLimit: 2}}}], strategy: BestEffortFIFO, fungibility: {whenCanPreempt: MayStopSearch}, weight: 1, within: LowerPriority, reclaim: Never, borrowWithin: {policy: Never}, spec: {admissionChecksStrategy: null}}
- create: {job: j21, requests: {cpu: 1, memory: 2}, spec: {completions: 9, parallelism: 1}, min: '1', priority: high, queue: q2, labels: {serial: '6'}}
- controllers: [60, 764]
- create: {pipelineRun: r4, held: true, priority: mid, queue: q2, labels: {serial: '7'}}
- delete: {pipelineRun: r3}
- create: {pipelineRun: r3, held: true, priority: low, queue: q2, labels: {serial: '8'}}
- delete: {workloadOf: r5}
- create: {job: j8, requests: {cpu: 1, memory: 1}, spec: {completions: 9, parallelism: 1}, priority: mid, queue: q1, labels: {serial: '9'}}
- create: {job: j2, requests: {cpu: 1, memory: 2}, spec: {completions: 9, parallelism: 2}, priority: mid, queue: q0, labels: {serial: '10'}}
- delete: {job: j2}
- create: {job: j2, requests: {cpu: 3}, spec: {completions: 9, parallelism: 2}, priority: high, queue: q0, labels: {serial: '11'}}
- create: {job: j11, requests: {cpu: 1, memory: 2}, spec: {completions: 9, parallelism: 3}, min: '1', priority: mid, queue: q0, labels: {serial: '12'}, suspend: false}
- patch: {clusterQueue: q2, cohort: c0, quota: [{slow: {cpu: {nominalQuota: 7, lendingLimit: 4}, memory: {nominalQuota: 5}}}], strategy: BestEffortFIFO, fungibility: {whenCanPreempt: MayStopSearch}, weight: 1, within: LowerPriority, reclaim: Any, borrowWithin: {policy: LowerPriority}, spec: {admissionChecksStrategy: null}}
- controllers: [60, 127]
- delete: {job: j8}
- create: {job: j8, requests: {cpu: 1, memory: 2}, spec: {completions: 9, parallelism: 1}, pod: {nodeSelector: {pool: fast}}, priority: mid, queue: q1, labels: {serial: '13', pool: fast}}
- end: {job: j8, failed: true}
- create: {job: j19, requests: {cpu: 1}, spec: {completions: 9, parallelism: 1}, priority: mid, queue: q0, labels: {serial: '14'}}
- wait: 465ms
- turns: [4, 927]
- probe: {job: j16, requests: {cpu: 1}, spec: {completions: 9, parallelism: 1}, pod: {nodeSelector: {pool: slow}}, priority: low, queue: q2, labels: {serial: '15', pool: slow}}
- delete: {job: j21}
- probe: {job: j21, requests: {cpu: 3}, spec: {completions: 9, parallelism: 1}, priority: low, queue: q1, labels: {serial: '16'}}
- check: restart
- check: clear
---
name: A run that is ending keeps its slot though its Workload is deleted
only: memory
simulation: {refused: 7, dropped: 7, late: 3, expired: 2, audits: false, schemas: false}
config: {integrations: {frameworks: [batch/job, pod, tekton.dev/pipelinerun, tekton.dev/taskrun]}}
steps:
- create: {policy: branch, spec: {selector: {matchExpressions: [{key: branch, operator: Exists}]}, group: 'branch-$(metadata.labels.branch)', policy: Enqueue, limit: 1, order: Arrival, preemption: LowerPriority, maxQueued: null}}
- create: {job: j16, requests: {cpu: 3}, spec: {completions: 9, parallelism: 1}, priority: low, queue: q2, annotations: {sluice.dev/arrival: '2', sluice.dev/held: 'true'}, labels: {serial: '2', branch: b0, wide: all}}
- create: {pipelineRun: r3, held: true, priority: low, queue: q0, annotations: {sluice.dev/arrival: '3', sluice.dev/held: 'true'}, labels: {serial: '3', branch: b1}}
- check: rest
- create: {pipelineRun: r1, held: true, priority: mid, queue: q1, group: a0, limit: '3', policy: KeepLatest, annotations: {sluice.dev/arrival: '4', sluice.dev/held: 'true'}, labels: {serial: '4', annotated: a0, limit: '3', global: all}}
- create: {pipelineRun: r2, held: true, priority: high, queue: q0, group: a0, limit: '3', policy: Enqueue, annotations: {sluice.dev/arrival: '5', sluice.dev/held: 'true'}, labels: {serial: '5', annotated: a0, limit: '3', branch: b1, global: all}}
- create: {pipelineRun: f6, labels: {family: 'yes'}}
- create: {job: f7, labels: {serial: '7', family: null, builder: 'yes'}, annotations: {sluice.dev/arrival: '7', sluice.dev/held: 'true'}, of: {pipelineRun: f6}, queue: q1, cpu: 3, priority: high}
- create: {job: f8, labels: {serial: '8', family: null, builder: 'yes'}, annotations: {sluice.dev/arrival: '8', sluice.dev/held: 'true'}, of: {pipelineRun: f6}, queue: q1, cpu: 3, priority: high}
- create: {job: f9, labels: {serial: '9', branch: b0}, annotations: {sluice.dev/arrival: '9', sluice.dev/held: 'true'}, queue: q1, cpu: 3, priority: mid}
- check: caught-up
- create: {job: f10, labels: {serial: '10', family: null, branch: b0}, annotations: {sluice.dev/arrival: '10', sluice.dev/held: 'true'}, of: {pipelineRun: f6}}
- delete: {workloadOf: r3}
- controllers: [60, 32]
- check: restart
---
name: A preemptor tries again when one of its candidates ends
only: memory
simulation: {refused: 8, expired: 1, audits: true, schemas: false}
config: {integrations: {frameworks: [batch/job, kubeflow.org/pytorchjob, pod]}}
steps:
- create: {flavor: slow, nodeLabels: {pool: slow}}
- create: {flavor: roomy, nodeLabels: {size: roomy}}
- create: {cohort: c1, parent: c0, quota: [{fast: {cpu: {nominalQuota: 2}}}, {roomy: {memory: {nominalQuota: 0, lendingLimit: 0}}}], weight: 1}
- create: {cohort: c2, parent: c0, quota: [{fast: {cpu: {nominalQuota: 6}, memory: {nominalQuota: 1, borrowingLimit: 3, lendingLimit: 0}}}], weight: 3}
- create: {clusterQueue: q0, cohort: c1, quota: [{slow: {cpu: {nominalQuota: 2}}}, {roomy: {memory: {nominalQuota: 1}}}], strategy: BestEffortFIFO, fungibility: {whenCanPreempt: MayStopSearch}, weight: 1, within: Never, reclaim: LowerPriority, borrowWithin: {policy: LowerPriority}, spec: {admissionChecksStrategy: null}}
- create: {localQueue: q0, queue: q0}
- create: {clusterQueue: q1, cohort: c2, quota: [{slow: {cpu: {nominalQuota: 3}}}, {roomy: {memory: {nominalQuota: 5}}}], strategy: BestEffortFIFO, fungibility: {whenCanPreempt: MayStopSearch}, weight: 2, within: LowerPriority, reclaim: Any, borrowWithin: {policy: LowerPriority, maxPriorityThreshold: 10}, spec: {admissionChecksStrategy: null}}
- create: {localQueue: q1, queue: q1}
- turns: [31, 658]
- create: {pyTorchJob: b2, spec: {runPolicy: {suspend: true}, pytorchReplicaSpecs: {Master: {template: {spec: {containers: [{name: main, image: busybox, resources: {requests: {cpu: 1}}}]}}}, Worker: {replicas: 2, template: {spec: {containers: [{name: main, image: busybox, resources: {requests: {cpu: 1}}}]}}}}}, priority: low, queue: q1, labels: {serial: '11', cpus: '3'}}
- create: {pyTorchJob: b0, spec: {runPolicy: {suspend: true}, pytorchReplicaSpecs: {Master: {template: {spec: {containers: [{name: main, image: busybox, resources: {requests: {cpu: 1}}}]}}}, Worker: {replicas: 2, template: {spec: {containers: [{name: main, image: busybox, resources: {requests: {cpu: 1}}}]}}}}}, priority: mid, queue: q0, labels: {serial: '17', cpus: '3'}}
- turns: [68, 494]
- create: {pod: p0, gated: true, cpu: 2, priority: low, queue: q1, labels: {serial: '20'}}
- turns: [47, 223]
- end: {pod: p0, failed: true}
- turns: [17, 968]
---
name: A pod group that is not whole counts as pending once its policy has gone
only: memory
simulation: {late: 25, audits: false, schemas: false}
config: {integrations: {frameworks: [batch/job, kubeflow.org/mpijob, kubeflow.org/tfjob, pod, deployment, statefulset, leaderworkerset.x-k8s.io/leaderworkerset, tekton.dev/pipelinerun]}, fairSharing: {preemptionStrategies: [LessThanOrEqualToFinalShare, LessThanInitialShare]}}
steps:
- create: {cohort: c1, parent: c0, quota: [{slow: {cpu: {nominalQuota: 4, borrowingLimit: 2}}}, {roomy: {memory: {nominalQuota: 2}}}], weight: 3}
- create: {clusterQueue: q0, cohort: null, quota: [{slow: {cpu: {nominalQuota: 6}}, fast: {cpu: {nominalQuota: 5}}}, {roomy: {memory: {nominalQuota: 3}}}], strategy: BestEffortFIFO, fungibility: {whenCanBorrow: MayStopSearch}, weight: 1, within: LowerOrNewerEqualPriority, reclaim: Any, borrowWithin: {policy: LowerPriority, maxPriorityThreshold: 10}, checks: [{name: budget}]}
- create: {localQueue: q0, queue: q0}
- create: {policy: wide, spec: {selector: {matchExpressions: [{key: wide, operator: Exists}]}, group: 'wide-$(metadata.labels.wide)', policy: Enqueue, limit: 1, order: Arrival, preemption: Never, maxQueued: null}}
- create: {runnerGroup: ci, pods: 2, queue: q0, labels: {kueue.x-k8s.io/priority-class: low}, reuse: true}
- turns: [42, 719]
- create: {pod: g1-4, gated: true, podGroup: [g1, 2], priority: mid, queue: q0, annotations: {sluice.dev/arrival: '3'}, labels: {serial: '3', wide: all}}
- create: {pod: g1-5, gated: true, podGroup: [g1, 2], priority: mid, queue: q0, annotations: {sluice.dev/arrival: '3'}, labels: {serial: '3', wide: all}}
- turns: [54, 51]
- delete: {policy: wide}
- delete: {pod: g1-4}
- check: rest
---
name: A check's Retry that is dated in the future waits no longer than it asks
only: memory
simulation: {refused: 6, dropped: 7, expired: 2, audits: false, schemas: false}
config: {integrations: {frameworks: [batch/job, kubeflow.org/paddlejob, trainer.kubeflow.org/trainjob, jobset.x-k8s.io/jobset, pod, deployment, statefulset, leaderworkerset.x-k8s.io/leaderworkerset]}, fairSharing: {preemptionStrategies: [LessThanOrEqualToFinalShare, LessThanInitialShare]}}
steps:
- create: {flavor: fast, nodeLabels: {pool: fast}}
- create: {flavor: slow, nodeLabels: {pool: slow}}
- create: {check: budget}
- create: {clusterQueue: q1, cohort: c0, quota: [{slow: {cpu: {nominalQuota: 5, borrowingLimit: 6}, memory: {nominalQuota: 7, borrowingLimit: 5}}, fast: {cpu: {nominalQuota: 4, borrowingLimit: 1, lendingLimit: 1}, memory: {nominalQuota: 0, borrowingLimit: 6, lendingLimit: 0}}}], strategy: BestEffortFIFO, fungibility: {whenCanPreempt: MayStopSearch}, weight: 2, within: LowerPriority, reclaim: LowerPriority, borrowWithin: {policy: Never}, checks: [{name: budget}]}
- create: {localQueue: q1, queue: q1}
- clock: -10m
- create: {job: j16, requests: {cpu: 1, memory: 2}, spec: {completions: 9, parallelism: 1}, priority: mid, queue: q1, labels: {serial: '2'}}
- delete: {cohort: c2}
- answer: {workloadOf: j16, check: budget, state: Retry, requeueAfterSeconds: 5}
- probe: {job: j22, requests: {cpu: 1, memory: 1}, spec: {completions: 9, parallelism: 3}, priority: mid, queue: q1, labels: {serial: '5'}}
---
name: A restart does not take a runner pod that replaced a failed one for failing
only: memory
simulation: {dropped: 5, late: 4, expired: 1, audits: false, schemas: false}
config: {integrations: {frameworks: [batch/job, kubeflow.org/tfjob]}}
steps:
- create: {flavor: fast, nodeLabels: {pool: fast}}
- create: {flavor: roomy, nodeLabels: {size: roomy}}
- create: {clusterQueue: q0, cohort: null, quota: [{fast: {cpu: {nominalQuota: 2}}}, {roomy: {memory: {nominalQuota: 3}}}], strategy: BestEffortFIFO, fungibility: {whenCanBorrow: MayStopSearch}, spec: {admissionChecksStrategy: null}}
- create: {localQueue: q0, queue: q0}
- create: {runnerGroup: ci, pods: 2, queue: q0, labels: {kueue.x-k8s.io/priority-class: mid}, reuse: false}
- wait: 872ms
- patch: {runnerGroup: ci, pods: 1}
- patch: {runnerGroup: ci, pods: 3}
- turns: [32, 961]
- pause: 3m
- check: restart
---
name: A new reason for waiting is told at once after the clock was set back
only: memory
simulation: {dropped: 1, lost: 3, late: 6, expired: 1, audits: false, schemas: false}
config: {integrations: {frameworks: [batch/job, pod, tekton.dev/pipelinerun, tekton.dev/taskrun]}}
steps:
- create: {flavor: fast, nodeLabels: {pool: fast}}
- create: {flavor: slow, nodeLabels: {pool: slow}}
- create: {flavor: roomy, nodeLabels: {size: roomy}}
- create: {clusterQueue: q0, cohort: null, quota: [{fast: {cpu: {nominalQuota: 5}, memory: {nominalQuota: 1}}, slow: {cpu: {nominalQuota: 0}, memory: {nominalQuota: 6}}}], strategy: BestEffortFIFO, fungibility: {whenCanBorrow: TryNextFlavor}, weight: 1, within: Never, reclaim: Any, borrowWithin: {policy: LowerPriority, maxPriorityThreshold: 10}, spec: {admissionChecksStrategy: null}}
- create: {localQueue: q0, queue: q0}
- create: {job: j11, requests: {cpu: 3}, spec: {completions: 9, parallelism: 1}, min: '1', priority: high, queue: q2, group: line, annotations: {sluice.dev/arrival: '1', sluice.dev/held: 'true'}, labels: {serial: '1', annotated: line, limit: '1'}}
- turns: [61, 239]
- turns: [11, 503]
- create: {pipelineRun: r5, held: true, priority: high, queue: q0, annotations: {sluice.dev/arrival: '2', sluice.dev/held: 'true'}, labels: {serial: '2', branch: b1, global: all, wide: all}}
- turns: [18, 805]
- create: {job: j12, requests: {cpu: 1, memory: 1}, spec: {completions: 9, parallelism: 2}, priority: low, queue: q0, annotations: {sluice.dev/arrival: '3', sluice.dev/held: 'true'}, labels: {serial: '3', wide: all}}
- turns: [44, 735]
- manager: restart
- wait: 254ms
- controllers: [60, 947]
- clock: -10m
- create: {job: j13, requests: {cpu: 1}, spec: {completions: 9, parallelism: 3}, priority: mid, queue: q0, annotations: {sluice.dev/arrival: '5', sluice.dev/held: 'true'}, labels: {serial: '5', global: all, wide: all}}
- wait: 1527ms
---
name: An evicted pod group keeps an owner when its only replacement is deleted
only: memory
simulation: {refused: 5, dropped: 4, lost: 8, late: 1, audits: false, schemas: false}
config: {integrations: {frameworks: [batch/job, pod]}}
steps:
- create: {flavor: fast, nodeLabels: {pool: fast}}
- create: {flavor: slow, nodeLabels: {pool: slow}}
- create: {flavor: roomy, nodeLabels: {size: roomy}}
- create: {clusterQueue: q0, cohort: c0, quota: [{fast: {cpu: {nominalQuota: 2, borrowingLimit: 5, lendingLimit: 1}}, slow: {cpu: {nominalQuota: 4, borrowingLimit: 1}}}, {roomy: {memory: {nominalQuota: 0, borrowingLimit: 4}}}], strategy: BestEffortFIFO, fungibility: {whenCanBorrow: MayStopSearch}, weight: 2, within: LowerOrNewerEqualPriority, reclaim: Any, borrowWithin: {policy: LowerPriority}, spec: {admissionChecksStrategy: null}}
- create: {localQueue: q0, queue: q0}
- create: {clusterQueue: q1, cohort: c1, quota: [{slow: {cpu: {nominalQuota: 1}}}, {roomy: {memory: {nominalQuota: 7}}}], strategy: StrictFIFO, fungibility: {whenCanPreempt: MayStopSearch}, weight: 2, within: LowerPriority, reclaim: LowerPriority, borrowWithin: {policy: LowerPriority}, spec: {admissionChecksStrategy: null}}
- create: {localQueue: q1, queue: q1}
- create: {pod: g2-2, gated: true, podGroup: [g2, 2], priority: mid, queue: q0, labels: {serial: '1'}}
- create: {job: j22, requests: {cpu: 1, memory: 2}, spec: {completions: 9, parallelism: 1}, min: '1', priority: mid, queue: q1, labels: {serial: '3'}}
- turns: [8, 813]
- create: {pod: g1-5, gated: true, podGroup: [g1, 2], priority: low, queue: q0, labels: {serial: '4'}}
- create: {pod: g1-6, gated: true, podGroup: [g1, 2], priority: low, queue: q0, labels: {serial: '4'}}
- turns: [68, 541]
- create: {job: j5, requests: {cpu: 3}, spec: {completions: 9, parallelism: 1}, priority: high, queue: q1, labels: {serial: '7'}}
- create: {job: j7, requests: {cpu: 3}, spec: {completions: 9, parallelism: 1}, priority: high, queue: q0, labels: {serial: '15'}}
- create: {job: j6, requests: {cpu: 1}, spec: {completions: 9, parallelism: 1}, min: '1', priority: low, queue: q1, labels: {serial: '16'}}
- turns: [36, 242]
- controllers: [60, 860]
- create: {job: j23, requests: {cpu: 3}, spec: {completions: 9, parallelism: 1}, min: '1', priority: mid, queue: q1, labels: {serial: '18'}}
- create: {pod: g2-19, gated: true, podGroup: [g2, 2], priority: mid, queue: q0, labels: {serial: '1'}}
- patch: {cohort: c2, parent: null, quota: [{slow: {cpu: {nominalQuota: 5}}}, {roomy: {memory: {nominalQuota: 1}}}], weight: 1}
- create: {job: j11, requests: {cpu: 1}, spec: {completions: 9, parallelism: 1}, priority: mid, queue: q0, labels: {serial: '20'}}
- create: {pod: g1-21, gated: true, podGroup: [g1, 2], priority: low, queue: q0, labels: {serial: '4'}}
- controllers: [60, 65]
- delete: {pod: g1-21}
- create: {job: j2, requests: {cpu: 3}, spec: {completions: 9, parallelism: 1}, priority: high, queue: q0, labels: {serial: '23'}}
- create: {job: j19, requests: {cpu: 2}, spec: {completions: 9, parallelism: 3}, min: '1', priority: low, queue: q1, labels: {serial: '26'}}
- probe: {job: j12, requests: {cpu: 1}, spec: {completions: 9, parallelism: 1}, pod: {nodeSelector: {pool: fast}}, priority: mid, queue: q0, labels: {serial: '29', pool: fast}}
---
name: A queue that borrows by an unsent admission can be preempted by its share
only: memory
simulation: {refused: 7, dropped: 1, expired: 1, audits: false, schemas: false}
config: {integrations: {frameworks: [batch/job, trainer.kubeflow.org/trainjob, jobset.x-k8s.io/jobset, deployment, statefulset, leaderworkerset.x-k8s.io/leaderworkerset]}, fairSharing: {preemptionStrategies: [LessThanOrEqualToFinalShare, LessThanInitialShare]}}
steps:
- create: {flavor: fast, nodeLabels: {pool: fast}}
- create: {flavor: slow, nodeLabels: {pool: slow}}
- create: {check: budget}
- create: {clusterQueue: q0, cohort: c2, quota: [{fast: {cpu: {nominalQuota: 7}, memory: {nominalQuota: 2}}, slow: {cpu: {nominalQuota: 5, lendingLimit: 3}, memory: {nominalQuota: 1}}}], strategy: BestEffortFIFO, fungibility: {whenCanPreempt: MayStopSearch}, weight: 2, within: Never, reclaim: Any, borrowWithin: {policy: Never}, spec: {admissionChecksStrategy: null}}
- create: {localQueue: q0, queue: q0}
- create: {clusterQueue: q1, cohort: c2, quota: [{fast: {cpu: {nominalQuota: 4}, memory: {nominalQuota: 5}}}], strategy: BestEffortFIFO, fungibility: {whenCanBorrow: MayStopSearch}, weight: 2, within: Never, reclaim: Any, borrowWithin: {policy: LowerPriority, maxPriorityThreshold: 10}, checks: [{name: budget}]}
- create: {localQueue: q1, queue: q1}
- create: {clusterTrainingRuntime: torch, spec: {mlPolicy: {numNodes: 1}, template: {spec: {replicatedJobs: [{name: node, template: {metadata: {labels: {trainer.kubeflow.org/trainjob-ancestor-step: trainer}}, spec: {template: {spec: {containers: [{name: node}]}}}}}]}}}}
- create: {job: j19, requests: {cpu: 1}, spec: {completions: 9, parallelism: 1}, pod: {nodeSelector: {pool: fast}}, priority: high, queue: q0, labels: {serial: '2', pool: fast}}
- create: {trainJob: b3, spec: {suspend: true, runtimeRef: {name: torch}, trainer: {numNodes: 3, resourcesPerNode: {requests: {cpu: 1}}}}, priority: high, queue: q0, labels: {serial: '3', cpus: '3'}}
- create: {job: j1, requests: {cpu: 3}, spec: {completions: 9, parallelism: 1}, priority: mid, queue: q1, labels: {serial: '4'}}
- create: {job: j20, requests: {cpu: 1, memory: 2}, spec: {completions: 9, parallelism: 3}, min: '1', priority: low, queue: q1, labels: {serial: '10'}}
- create: {job: j2, requests: {cpu: 3}, spec: {completions: 9, parallelism: 1}, priority: high, queue: q0, labels: {serial: '13'}}
- patch: {job: j1, spec: {parallelism: 3}}
- create: {job: j18, requests: {cpu: 2}, spec: {completions: 9, parallelism: 2}, priority: low, queue: q1, labels: {serial: '16'}}
- probe: {job: j10, requests: {cpu: 3}, spec: {completions: 9, parallelism: 3}, min: '1', priority: high, queue: q0, labels: {serial: '18'}}
---
name: A preemptor goes ahead of its overdue victim on quota that was kept for a head
only: memory
simulation: {audits: false, schemas: false}
config: {integrations: {frameworks: [batch/job, kubeflow.org/tfjob, pod, deployment, statefulset, leaderworkerset.x-k8s.io/leaderworkerset]}, fairSharing: {preemptionStrategies: [LessThanOrEqualToFinalShare, LessThanInitialShare]}}
steps:
- create: {flavor: fast, nodeLabels: {pool: fast}}
- create: {flavor: slow, nodeLabels: {pool: slow}}
- create: {flavor: roomy, nodeLabels: {size: roomy}}
- create: {check: budget}
- create: {cohort: c2, parent: c1, spec: {resourceGroups: null}, weight: 0}
- create: {clusterQueue: q0, cohort: c1, quota: [{fast: {cpu: {nominalQuota: 7, borrowingLimit: 5}}}, {roomy: {memory: {nominalQuota: 2}}}], strategy: StrictFIFO, fungibility: {whenCanBorrow: MayStopSearch}, weight: 1, within: Never, reclaim: Never, borrowWithin: {policy: Never}, checks: [{name: budget}]}
- create: {localQueue: q0, queue: q0}
- create: {clusterQueue: q1, cohort: c2, quota: [{fast: {cpu: {nominalQuota: 3, borrowingLimit: 6}}, slow: {cpu: {nominalQuota: 7, borrowingLimit: 6}}}, {roomy: {memory: {nominalQuota: 3}}}], strategy: StrictFIFO, fungibility: {whenCanBorrow: TryNextFlavor}, weight: 2, within: Never, reclaim: Any, borrowWithin: {policy: LowerPriority, maxPriorityThreshold: 10}, spec: {admissionChecksStrategy: null}}
- create: {localQueue: q1, queue: q1}
- create: {clusterQueue: q2, cohort: c2, quota: [{fast: {cpu: {nominalQuota: 3, borrowingLimit: 4}, memory: {nominalQuota: 0, lendingLimit: 0}}}], strategy: BestEffortFIFO, fungibility: {whenCanBorrow: MayStopSearch}, weight: 1, within: LowerPriority, reclaim: Any, borrowWithin: {policy: Never}, spec: {admissionChecksStrategy: null}}
- create: {localQueue: q2, queue: q2}
- create: {clusterQueue: q3, cohort: c2, quota: [{fast: {cpu: {nominalQuota: 3, lendingLimit: 1}, memory: {nominalQuota: 3, borrowingLimit: 6}}, slow: {cpu: {nominalQuota: 4}, memory: {nominalQuota: 2, lendingLimit: 1}}}], strategy: BestEffortFIFO, fungibility: {whenCanBorrow: TryNextFlavor}, weight: 1, within: LowerOrNewerEqualPriority, reclaim: Any, borrowWithin: {policy: LowerPriority, maxPriorityThreshold: 10}, spec: {admissionChecksStrategy: null}}
- create: {localQueue: q3, queue: q3}
- turns: [2, 907]
- turns: [15, 729]
- create: {pod: p2, gated: true, cpu: 2, priority: low, queue: q0, labels: {serial: '3'}}
- turns: [34, 562]
- create: {tfJob: b2, spec: {runPolicy: {suspend: true}, tfReplicaSpecs: {Master: {template: {spec: {containers: [{name: main, image: busybox, resources: {requests: {cpu: 1}}}]}}}, Worker: {replicas: 2, template: {spec: {containers: [{name: main, image: busybox, resources: {requests: {cpu: 1}}}]}}}}}, priority: mid, queue: q0, labels: {serial: '4', cpus: '3'}}
- turns: [66, 441]
- controllers: [60, 916]
- turns: [66, 39]
- create: {job: j12, requests: {cpu: 3}, spec: {completions: 9, parallelism: 1}, min: '1', pod: {nodeSelector: {pool: slow}}, priority: high, queue: q1, labels: {serial: '5', pool: slow}}
- turns: [61, 520]
- controllers: [60, 69]
- create: {pod: p4, gated: true, cpu: 2, priority: low, queue: q0, labels: {serial: '6'}}
- create: {pod: p5, gated: true, cpu: 2, priority: mid, queue: q1, labels: {serial: '7'}}
- create: {job: j19, requests: {cpu: 1, memory: 1}, spec: {completions: 9, parallelism: 1}, priority: mid, queue: q3, labels: {serial: '8'}}
- create: {job: j13, requests: {cpu: 3}, spec: {completions: 9, parallelism: 1}, priority: mid, queue: q3, labels: {serial: '9'}}
- turns: [67, 490]
- delete: {pod: p2}
- create: {job: j10, requests: {cpu: 1, memory: 2}, spec: {completions: 9, parallelism: 1}, priority: mid, queue: q1, labels: {serial: '10'}}
- create: {job: j20, requests: {cpu: 2}, spec: {completions: 9, parallelism: 1}, priority: high, queue: q1, labels: {serial: '11'}}
- turns: [45, 17]
- patch: {workloadOf: b2, active: false}
- create: {job: j21, requests: {cpu: 1, memory: 1}, spec: {completions: 9, parallelism: 1}, min: '1', priority: mid, queue: q2, labels: {serial: '12'}}
- create: {statefulSet: db, queue: q2, priority: low, spec: {replicas: 2, template: {metadata: {labels: {kueue.x-k8s.io/queue-name: q2, kueue.x-k8s.io/priority-class: low}, annotations: {kueue.x-k8s.io/pod-suspending-parent: statefulset}}, spec: {restartPolicy: Always}}}}
- turns: [10, 682]
- create: {tfJob: b5, spec: {runPolicy: {suspend: true}, tfReplicaSpecs: {Master: {template: {spec: {containers: [{name: main, image: busybox, resources: {requests: {cpu: 2}}}]}}}, Worker: {replicas: 1, template: {spec: {containers: [{name: main, image: busybox, resources: {requests: {cpu: 2}}}]}}}}}, priority: low, queue: q0, labels: {serial: '13', cpus: '4'}}
- create: {tfJob: b3, spec: {runPolicy: {suspend: true}, tfReplicaSpecs: {Master: {template: {spec: {containers: [{name: main, image: busybox, resources: {requests: {cpu: 1}}}]}}}, Worker: {replicas: 2, template: {spec: {containers: [{name: main, image: busybox, resources: {requests: {cpu: 1}}}]}}}}}, priority: low, queue: q1, labels: {serial: '14', cpus: '3'}}
- create: {job: j18, requests: {cpu: 2}, spec: {completions: 9, parallelism: 1}, priority: high, queue: q1, labels: {serial: '16'}}
- turns: [4, 172]
- create: {leaderWorkerSet: llm, queue: q3, priority: mid, spec: {replicas: 2, leaderWorkerTemplate: {size: 2, workerTemplate: &pod {spec: {containers: [{name: main, image: busybox, resources: {requests: {cpu: 1}}}]}}, leaderTemplate: *pod}}}
- create: {pod: p3, gated: true, priority: high, queue: q1, labels: {serial: '17'}}
- controllers: [60, 244]
- probe: {job: j2, requests: {cpu: 2}, spec: {completions: 9, parallelism: 1}, priority: high, queue: q1, labels: {serial: '18'}}
