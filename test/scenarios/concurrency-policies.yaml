# Concurrency groups that policies make.
name: A policy holds the Jobs that it selects, in groups that its template names
objects:
- policy: per-app
  spec:
    kinds: [Job]
    selector: {matchLabels: {stage: deploy}}
    group: $(metadata.namespace)-$(metadata.labels['app.kubernetes.io/name'])
steps:
- create:
  - {job: a, labels: {stage: deploy, app.kubernetes.io/name: shop}, then: started}
  - {job: b, labels: {stage: deploy, app.kubernetes.io/name: shop}, then: {is: held, why: ['"default-shop"']}}
  - {job: unselected, labels: {stage: test, app.kubernetes.io/name: shop}}
  - {job: c, labels: {stage: deploy, app.kubernetes.io/name: blog}, then: started}
- expect:
  - {workloadOf: unselected, absent: true}
  - {policy: per-app, conditions: {Active: [true, Ready]}, spec: {limit: 1, policy: Enqueue}}
  - {metric: sluice_concurrency_active_jobs, labels: {namespace: default, policy: per-app}, value: 2}
  - {metric: sluice_concurrency_queued_jobs, labels: {namespace: default, policy: per-app}, value: 1}
  - {metric: sluice_concurrency_wait_time_seconds_count, labels: {policy: per-app}, value: 2}
---
name: A template picks from lists, reads the parent and the user, and falls back on defaults
objects:
- policy: p
  spec: {group: "$(parent.kind)/$(parent.name)/$(parent.uid) $(user.name) $(spec.template.spec.containers[name=main].image) $(metadata.labels.tier:-none)"}
steps:
- create:
    job: a
    annotations: {sluice.dev/user: ada}
    metadata: {ownerReferences: [{apiVersion: batch/v1, kind: CronJob, name: nightly, uid: uid-1, controller: true}]}
    then: {conditions: {sluice.dev/Slots: [true, Granted, '"CronJob/nightly/uid-1 ada busybox none"']}}
---
name: With no group named, the group is the parent by UID, under the parent's name
objects: [{policy: p, spec: {limit: 1}}]
steps:
- create:
  - {job: a, metadata: {ownerReferences: [&old {apiVersion: batch/v1, kind: CronJob, name: nightly, uid: uid-1, controller: true}]}, then: started}
  - {job: b, metadata: {ownerReferences: [*old]}, then: {is: held, why: ['"nightly"']}}
  - {job: c, metadata: {ownerReferences: [{apiVersion: batch/v1, kind: CronJob, name: nightly, uid: uid-2, controller: true}]}, then: started}
  - {job: orphan, then: {is: held, why: [no group is named, has no parent]}}
---
name: A Job that lacks a path is held and says why, and falls into no shared group
objects: [{policy: p, spec: {group: $(metadata.labels.branch)}}]
steps:
- create: [{job: a}, {job: b, labels: {branch: ""}}, {job: c, labels: {branch: main}, then: started}]
- expect:
  - {job: a, is: held, why: [ConcurrencyPolicy/p, has no metadata.labels.branch]}
  - {job: b, is: held, conditions: {sluice.dev/Slots: [false, InvalidGroup]}}
- manager: restart-writes-nothing
- patch: {job: a, labels: {branch: fix}, then: started}
---
name: A group's name is fixed when the Job is first seen
objects: [{policy: p, spec: {group: $(metadata.labels.branch)}}]
steps:
- create: [{job: a, labels: {branch: main}, then: started}, {job: b, labels: {branch: main}, then: held}]
- patch: [{job: b, labels: {branch: elsewhere}}, {policy: p, spec: {group: x-$(metadata.labels.branch)}}]
- expect: {policy: p, status: {conditions: [{observedGeneration: 2}]}}
- manager: restart
- create: {job: c, labels: {branch: main}, then: {conditions: {sluice.dev/Slots: [true, Granted, '"x-main"']}}}
- expect: {job: b, is: held, why: ['"main"']}
---
name: A Job obeys every policy that selects it, and takes all its slots at once
objects:
- {policy: branch, spec: {group: $(metadata.labels.branch)}}
- {policy: all, spec: {group: wide, limit: 2}}
steps:
- create:
  - {job: a1, labels: {branch: a}, then: started}
  - {job: a2, labels: {branch: a}, then: {is: held, why: ['"a"']}}
  - {job: b1, labels: {branch: b}, then: started}
  - {job: c1, labels: {branch: c}, then: {is: held, why: ['"wide"']}}
- expect: {group: wide-fc4f168879181290, status: {activeCount: 2, queued: [{name: a2}, {name: c1}]}}
- finish: {job: a1}
- expect: [{job: a2, is: started}, {job: c1, is: held}]
- finish: {job: b1}
- expect: {job: c1, is: started}
---
name: A group of one stays in order while its next Job waits for a wider group
objects: [{policy: all, spec: {group: wide, limit: 2, selector: {matchLabels: {heavy: "yes"}}}}]
steps:
- create:
  - {job: x, labels: {heavy: "yes"}, then: started}
  - {job: z, labels: {heavy: "yes"}, then: started}
  - {job: plan, group: g, labels: {heavy: "yes"}, then: {is: held, why: ['"wide"']}}
  - {job: apply, group: g, then: {is: held, why: ['"g"']}}
- finish: {job: x}
- expect: [{job: plan, is: started}, {job: apply, is: held}]
---
name: Groups that order the same Jobs differently do not deadlock
objects: [{policy: by-age, spec: {group: g}}, {policy: by-rank, spec: {group: h, order: Priority}}]
steps:
- create: [{job: a, then: started}, {job: b, priority: low, then: held}, {job: c, priority: high, then: held}]
- finish: {job: a}
- expect: [{job: b, is: started}, {job: c, is: held}]
- finish: {job: b}
- expect: {job: c, is: started}
---
name: An annotation can join a policy's group, but never changes its terms
objects: [{policy: p, spec: {group: prod, selector: {matchLabels: {stage: deploy}}}}]
steps:
- create:
  - {job: a, group: prod, limit: "5", then: started}
  - {job: b, group: prod, limit: "5", policy: Replace, then: held}
  - {job: c, group: prod, policy: Allow, suspend: false, then: held}
  - {job: d, group: mine, labels: {stage: deploy}, then: {is: held, why: ['"prod"']}}
- expect:
  - {job: a, is: started}
  - {group: prod-b61c04ffdbc266c0, spec: {limit: 1, policy: Enqueue, source: ConcurrencyPolicy/p}, status: {queuedCount: 3}}
---
name: Two policies and an annotation that name one group cost one slot, under the lower limit
objects: [{policy: loose, spec: {group: g, limit: 3}}, {policy: strict, spec: {group: g, limit: 2}}]
steps:
- create: [{job: a, group: g, then: started}, {job: b, then: started}, {job: c, then: held}]
- expect: {group: g-0431899e33d6110f, spec: {limit: 2, source: ConcurrencyPolicy/strict}, status: {activeCount: 2}}
---
name: A cluster policy spans namespaces, no annotation joins it, and a tenant learns no other's names
objects:
- {namespace: east, labels: {tier: prod}}
- {namespace: west, labels: {tier: prod}}
- {namespace: sluice-system}
- {clusterPolicy: one, spec: {group: prod, policy: Replace, namespaceSelector: {matchLabels: {tier: prod}}}}
steps:
- create: [{job: east/a, then: started}, {job: annotated, group: prod, then: started}, {job: west/secret, then: held}]
- expect:
  - {job: east/a, workload: {status: {conditions: {$contains: {type: sluice.dev/Cancelled, message: Replaced by a job of another namespace in concurrency group "prod"}}}}}
  - {job: annotated, is: started}
  - group: sluice-system/cluster.prod-b61c04ffdbc266c0
    spec: {source: ClusterConcurrencyPolicy/one}
    status: {active: [{namespace: east, name: a}], queued: [{namespace: west, name: secret}]}
  - {metric: sluice_concurrency_queued_jobs, labels: {namespace: "", policy: one}, value: 1}
- patch: {namespace: west, labels: {tier: test}}
- expect: {job: west/secret, is: started}
---
name: Priority order goes by priority, then arrival
objects: [{policy: p, spec: {group: g, order: Priority}}]
steps:
- create:
  - {job: a, priority: low, then: started}
  - {job: b, priority: low, then: held}
  - {job: d, priority: high, then: held}
  - {job: c, priority: high, then: held}
- expect: {job: a, is: started}
- finish: {job: a}
- expect: [{job: d, is: started}, {group: g-0431899e33d6110f, status: {queued: [{name: c}, {name: b}]}}]
---
name: LowerPriority requeues the lowest running Job, and waits for its pods
objects: [{policy: p, spec: {group: g, limit: 2, preemption: LowerPriority}}]
steps:
- create:
  - {job: a, priority: low, then: started}
  - {pod: a-0, of: a, phase: Running}
  - {job: b, priority: mid, then: started}
  - {job: peer, priority: low, then: held}
  - {job: c, priority: high, then: held}
- expect:
  - {job: a, spec: {suspend: true}, conditions: {Evicted: [true, Preempted, Job c, '"g"'], sluice.dev/Slots: [true, Preempted]}}
- manager: restart-writes-nothing
- expect: [{job: b, is: started}, {job: c, is: held}]
- delete: {pod: a-0}
- expect: [{job: c, is: started}, {job: a, is: held, restored: true}, {job: b, is: started}]
- finish: {job: c}
- expect: [{job: a, is: started, conditions: {Evicted: null}}, {job: peer, is: held}]
---
name: maxWait cancels what has waited longer, and maxRunTime what has held its slot longer
objects:
- {policy: wait, spec: {group: g, maxWait: 100ms, selector: {matchLabels: {in: g}}}}
- {policy: run, spec: {group: h, maxRunTime: 100ms, selector: {matchLabels: {in: h}}}}
steps:
- create: [{job: a, labels: {in: g}, then: started}, {job: b, labels: {in: g}}, {job: c, labels: {in: h}}]
- expect:
  - {job: a, is: started}
  - {job: b, status: {conditions: {$contains: {type: FailureTarget, reason: MaxWaitExceeded}}}, conditions: {sluice.dev/Cancelled: [true, null, '"g"', 100ms]}}
  - {job: c, status: {conditions: {$contains: {type: FailureTarget, reason: MaxRunTimeExceeded}}}}
---
name: Neither deadline comes early, a restart does not reset them, and waiting is not run time
only: memory
objects: [{policy: p, spec: {group: g, maxWait: 2h, maxRunTime: 3h}}]
steps:
- create: [{job: a, then: started}, {job: b, then: held}]
- wait: 1h
- create: {job: c, then: held}
- manager: restart
- wait: 59m
- expect: {job: b, conditions: {sluice.dev/Cancelled: null}}
- wait: 2m
- expect: [{job: b, conditions: {sluice.dev/Cancelled: [true, MaxWaitExceeded]}}, {job: a, is: started}]
- finish: {job: a}
- expect: {job: c, is: started}
- wait: 179m
- expect: {job: c, is: started}
- wait: 2m
- expect: {job: c, conditions: {sluice.dev/Cancelled: [true, MaxRunTimeExceeded]}}
---
name: maxQueued sheds new arrivals, and none that already wait
objects: [{policy: p, spec: {group: g, maxQueued: 2}}]
steps:
- create: [{job: a, then: started}, {job: b, then: held}, {job: c, then: held}, {job: d}]
- expect: {job: d, conditions: {sluice.dev/Cancelled: [true, QueueFull, '"g"', maxQueued]}}
- patch: {policy: p, spec: {maxQueued: 0}, then: {status: {conditions: [{observedGeneration: 2}]}}}
- manager: restart-writes-nothing
- finish: {job: a}
- expect: [{job: b, is: started}, {job: c, is: held, conditions: {sluice.dev/Cancelled: null}}]
---
name: Limit 0 pauses a group, and cancels nothing that runs
objects: [{policy: p, spec: {group: g, policy: Replace}}]
steps:
- create: {job: a, then: started}
- patch: {policy: p, spec: {limit: 0}, then: {status: {conditions: [{observedGeneration: 2}]}}}
- create: {job: b, then: {is: held, why: [paused]}}
- expect: {job: a, is: started}
- finish: {job: a}
- expect: [{job: a, is: finished}, {job: b, is: held}]
- patch: {policy: p, spec: {limit: 1}}
- expect: {job: b, is: started}
---
name: A lowered limit stops nothing that runs
objects: [{policy: p, spec: {group: g, limit: 2}}]
steps:
- create: [{job: a, then: started}, {job: b, then: started}, {job: c, then: held}]
- patch: {policy: p, spec: {limit: 1}, then: {status: {conditions: [{observedGeneration: 2}]}}}
- finish: {job: a}
- expect: [{job: a, is: finished}, {job: b, is: started}, {job: c, is: held}]
- finish: {job: b}
- expect: {job: c, is: started}
---
name: A deleted policy releases its waiters, also while no manager runs
objects:
- {policy: p, spec: {group: g, selector: {matchLabels: {by: p}}}}
- {policy: q, spec: {group: h, limit: 0, selector: {matchLabels: {by: q}}}}
steps:
- create: [{job: a, labels: {by: p}, then: started}, {job: b, labels: {by: p}, then: held}, {job: c, labels: {by: q}, then: held}]
- delete: {policy: p}
- expect: [{job: a, is: started}, {job: b, is: started}, {job: c, is: held}, {group: g-0431899e33d6110f, absent: true}]
- manager: kill
- delete: {policy: q}
- manager: start
- expect: {job: c, is: started}
---
name: A new policy counts the Jobs that run already, and stops none
objects: [{queue: q, cpu: 2}]
steps:
- create:
  - {job: free, suspend: false, labels: {env: prod}}
  - {job: queued, queue: q, labels: {env: prod}, then: running}
  - {policy: p, spec: {group: $(metadata.labels.env)}, then: {conditions: {Active: true}}}
  - {job: new, labels: {env: prod}, then: held}
- expect: [{job: free, is: started, metadata: {generation: 1}}, {job: queued, is: running}]
- finish: {job: queued}
- expect: [{job: queued, is: finished}, {job: new, is: held}]
- finish: {job: free}
- expect: {job: new, is: started}
---
name: A new policy does not resume a Job that its user had started and paused
steps:
- create:
  - {job: paused, status: {startTime: $now}}
  - {policy: p, spec: {group: g}, then: {conditions: {Active: true}}}
  - {job: new, then: started}
- finish: {job: new}
- expect: [{job: new, is: finished}, {job: paused, spec: {suspend: true}}]
---
name: A faulty policy names its fault, and holds only the Jobs that it selects
objects: [{policy: p, spec: {group: deploy-$(metdata.name), selector: {matchLabels: {stage: deploy}}}}]
steps:
- expect: {policy: p, conditions: {Active: [false, InvalidSpec, "spec.group: at character 10"]}}
- create:
  - {job: a, labels: {stage: deploy}, then: {is: held, why: [ConcurrencyPolicy/p is not valid]}}
  - {job: b, group: g, then: started}
- patch: {policy: p, spec: {group: deploy}, then: {conditions: {Active: true}}}
- expect: {job: a, is: started}
---
name: The API server itself refuses a bad limit, policy, deadline or preemption
only: real
steps:
- create:
  - {policy: p, spec: {limit: -1}, refused: [422, spec.limit]}
  - {policy: p, spec: {policy: Serial}, refused: [422, spec.policy]}
  - {policy: p, spec: {maxWait: 2 days}, refused: [422, spec.maxWait, such as 90s]}
  - {clusterPolicy: p, spec: {maxRunTime: 0s}, refused: [422, spec.maxRunTime]}
  - {clusterPolicy: p, spec: {policy: Forbid, preemption: LowerPriority}, refused: [422, spec.preemption]}
  - {policy: p, spec: {selector: {matchExpressions: [{key: a, operator: In}]}}, refused: [422, need values]}
  - {policy: p, spec: {namespaceSelector: {}}, refused: [400, namespaceSelector]}
---
name: A running Job that comes under a policy by an edit is counted, and not stopped
objects:
- {namespace: late}
- {namespace: sluice-system}
- {policy: p, spec: {group: g, policy: Forbid, selector: {matchLabels: {env: prod}}}}
- {clusterPolicy: c, spec: {group: h, namespaceSelector: {matchLabels: {tier: prod}}}}
steps:
- create:
  - {job: relabelled, suspend: false}
  - {job: reselected, suspend: false, labels: {env: test}}
  - {job: late/a, suspend: false}
  - {job: late/b, suspend: false}
  - {job: seen, group: other, then: started}
- expect: {job: seen, is: started}
- patch:
  - {job: relabelled, labels: {env: prod}}
  - {policy: p, spec: {selector: {matchLabels: null, matchExpressions: [{key: env, operator: Exists}]}}}
  - {namespace: late, labels: {tier: prod}}
- expect: &untouched
  - {job: relabelled, is: started, metadata: {generation: 1}}
  - {job: reselected, is: started, metadata: {generation: 1}}
  - {job: late/a, is: started, metadata: {generation: 1}}
  - {job: late/b, is: started, metadata: {generation: 1}}
- manager: restart
- create: {job: late/c, then: held}
- expect: *untouched
---
name: A Job that is seen before its policy is stopped all the same
only: memory
steps:
- stall: ConcurrencyPolicy
- create: [{policy: p, spec: {group: g, limit: 0}}, {job: a, suspend: false}]
- expect: {workloadOf: a, absent: true}
- resume: ConcurrencyPolicy
- expect: {job: a, is: held}
---
name: A policy that is made again counts the Jobs that ran under the old one
objects: [{policy: p, spec: {group: g}}]
steps:
- create: [{job: a, then: started}, {job: b, then: held}]
- manager: kill
- delete: {policy: p}
- create: {policy: p, spec: {group: g}}
- manager: start
- expect: [{policy: p, conditions: {Active: true}}, {job: a, is: started}, {job: b, is: held}]
- finish: {job: a}
- expect: {job: b, is: started}
---
name: A Job that one group refuses replaces and preempts nobody in another
objects:
- {policy: full, spec: {group: wide, limit: 2, maxQueued: 0, selector: {matchLabels: {wide: "yes"}}}}
- {policy: ranked, spec: {group: r, preemption: LowerPriority, selector: {matchLabels: {ranked: "yes"}}}}
steps:
- create:
  - {job: a, group: g, policy: Replace, labels: {wide: "yes"}, then: started}
  - {job: b, priority: low, labels: {wide: "yes", ranked: "yes"}, then: started}
  - {job: replacer, group: g, policy: Replace, labels: {wide: "yes"}, then: &shed {conditions: {sluice.dev/Cancelled: [true, QueueFull]}}}
  - {job: preemptor, priority: high, labels: {wide: "yes", ranked: "yes"}, then: *shed}
- expect:
  - {job: a, is: started, conditions: {sluice.dev/Cancelled: null}}
  - {job: b, is: started, metadata: {generation: 2}}
