# The order of a queue's line, and the choice of flavors.
name: A queue admits by priority, and then by age
objects: [{queue: q, cpu: 1}]
steps:
- create:
  - {job: first, queue: q, then: running}
  - {job: z-older, queue: q, priority: low, then: waiting}
  - {job: a-newer, queue: q, priority: low, then: waiting}
  - {job: urgent, queue: q, priority: high, then: waiting}
- finish: {job: first}
- expect: {job: urgent, is: running}
- finish: {job: urgent}
- expect: [{job: z-older, is: running}, {job: a-newer, is: waiting}]
---
name: StrictFIFO lets nothing pass a head that does not fit
objects: [{queue: q, cpu: 3, strategy: StrictFIFO}]
steps:
- create:
  - {job: a, queue: q, cpu: 2, then: running}
  - {job: big, queue: q, cpu: 3, then: waiting}
  - {job: small, queue: q}
- expect: [{queue: q, status: {pendingWorkloads: 2}}, {job: small, is: queued}]
- finish: {job: a}
- expect: [{job: big, is: running}, {job: small, is: waiting}]
---
name: StrictFIFO lets a higher priority become the head
objects: [{queue: q, cpu: 3, strategy: StrictFIFO}]
steps:
- create:
  - {job: big, queue: q, cpu: 4, then: waiting}
  - {job: urgent, queue: q, priority: high, then: running}
---
name: BestEffortFIFO lets smaller work pass a head that does not fit
objects: [{queue: q, cpu: 3}]
steps:
- create:
  - {job: a, queue: q, cpu: 2, then: running}
  - {job: big, queue: q, cpu: 3, then: waiting}
  - {job: small, queue: q, then: running}
- finish: [{job: a}, {job: small}]
- expect: {job: big, is: running}
---
name: A change from StrictFIFO to BestEffortFIFO frees the work behind the head
objects: [{queue: q, cpu: 1, strategy: StrictFIFO}]
steps:
- create: [{job: big, queue: q, cpu: 2, then: waiting}, {job: small, queue: q, then: queued}]
- patch: {queue: q, strategy: BestEffortFIFO}
- expect: {job: small, is: running}
---
name: A queue admits only from the namespaces that it selects, and follows their labels
objects:
- {namespace: research}
- {clusterQueue: q, cpu: 4, spec: {namespaceSelector: {matchLabels: {team: research}}}}
- {localQueue: research/q, queue: q}
steps:
- create: {job: research/a, queue: q, then: {is: waiting, why: namespace}}
- patch: {namespace: research, labels: {team: research}}
- expect: {job: research/a, is: running}
---
name: A queue with no namespaceSelector admits from nowhere
objects: [{queue: q, cpu: 4, spec: {namespaceSelector: null}}]
steps:
- create: {job: a, queue: q, then: {is: waiting, why: namespace}}
---
name: Each resource group chooses its own flavor, and one group's resources share one
objects:
- {flavor: large}
- {flavor: a100}
- queue: q
  quota:
  - {default: {cpu: 8, memory: 1Gi}, large: {cpu: 8, memory: 8Gi}}
  - {a100: {example.com/gpu: 1}}
steps:
- create:
  - job: a
    queue: q
    requests: {cpu: 1, memory: 2Gi, example.com/gpu: 1}
    then: {is: running, flavor: {cpu: large, memory: large, example.com/gpu: a100}}
  - {job: b, queue: q, requests: {cpu: 1, example.com/gpu: 1}, then: {why: [example.com/gpu, a100]}}
  - {job: c, queue: q, then: {is: running, flavor: default}}
---
name: A Job that asks for a resource that the queue does not cover waits, and names it
objects: [{queue: q, cpu: 4}]
steps:
- create: {job: a, queue: q, requests: {cpu: 1, memory: 1Gi}, then: {is: waiting, why: memory}}
---
name: The pods resource counts pods
objects: [{queue: q, quota: {default: {cpu: 100, pods: 3}}}]
steps:
- create:
  - {job: a, queue: q, pods: 2, then: running}
  - {job: b, queue: q, pods: 2, then: {is: waiting, why: pods}}
  - {job: c, queue: q, then: running}
- expect: {queue: q, usage: {pods: 3}}
---
name: Quantities are exact, whatever their notation
objects: [{queue: q, quota: {default: {cpu: 300m, memory: 1Gi}}}]
steps:
- create:
  - {job: a, queue: q, pods: 3, requests: {cpu: 100m}, then: running}
  - {job: b, queue: q, requests: {memory: "1073741824"}, then: running}
  - {job: c, queue: q, requests: {memory: "1"}, then: waiting}
  - {job: d, queue: q, requests: {cpu: 1m}, then: waiting}
---
name: Flavors are tried in order
objects: [{flavor: fast}, {flavor: slow}, {queue: q, quota: {fast: {cpu: 2}, slow: {cpu: 2}}}]
steps:
- create:
  - {job: a, queue: q, then: {flavor: fast}}
  - {job: b, queue: q, cpu: 2, then: {flavor: slow}}
  - {job: c, queue: q, then: {flavor: fast}}
  - {job: d, queue: q, then: {why: [cpu in flavor fast, cpu in flavor slow]}}
---
name: A tainted flavor takes only pods that tolerate it, by themselves or through the flavor
objects:
- {flavor: spot, spec: {nodeTaints: [{key: spot, value: "true", effect: NoSchedule}]}}
- {flavor: soft, spec: {nodeTaints: [{key: soft, effect: PreferNoSchedule}]}}
- flavor: lenient
  spec: {nodeTaints: [{key: old, effect: NoExecute}], tolerations: [{key: old, operator: Exists}]}
- {queue: q, quota: {spot: {cpu: 9}, soft: {cpu: 1}, lenient: {cpu: 1}}}
steps:
- create:
  - {job: a, queue: q, pod: {tolerations: [{key: spot, operator: Equal, value: "true"}]}, then: {flavor: spot}}
  - {job: b, queue: q, then: {flavor: soft}}
  - {job: c, queue: q, pod: {tolerations: [{key: spot, operator: Equal, value: "false"}]}, then: {flavor: lenient}}
  - {job: d, queue: q, then: {is: waiting, why: [taint, spot]}}
- patch: {flavor: spot, spec: {nodeTaints: null}}
- expect: {job: d, is: running, flavor: spot}
---
name: A pod's node selector and affinity rule out the flavors that they contradict
objects:
- {flavor: x86, nodeLabels: {arch: x86}}
- {flavor: arm, nodeLabels: {arch: arm}}
- {queue: q, quota: {x86: {cpu: 9}, arm: {cpu: 9}}}
steps:
- create:
  - {job: selects, queue: q, pod: {nodeSelector: {arch: arm}}, then: {flavor: arm}}
  - {job: unrelated, queue: q, pod: {nodeSelector: {zone: a}}, then: {flavor: x86}}
  - {job: nowhere, queue: q, pod: {nodeSelector: {arch: mips}}, then: {is: waiting, why: [x86, arm]}}
  - job: avoids
    queue: q
    pod:
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms: [{matchExpressions: [{key: arch, operator: NotIn, values: [x86]}]}]
    then: {flavor: arm}
---
name: whenCanBorrow chooses between borrowing the first flavor and trying the next
objects:
- {flavor: spare}
- {queue: lender, cohort: all, cpu: 9}
- {queue: eager, cohort: all, quota: {default: {cpu: 0}, spare: {cpu: 1}}}
- {queue: shy, cohort: all, quota: {default: {cpu: 0}, spare: {cpu: 1}}, fungibility: {whenCanBorrow: TryNextFlavor}}
steps:
- create:
  - {job: a, queue: eager, then: {flavor: default}}
  - {job: b, queue: shy, then: {flavor: spare}}
  - {job: c, queue: shy, then: {flavor: default}}
---
name: In a cohort, work that fits its own quota goes before work that borrows
objects: [{queue: owner, cohort: all, cpu: 1}, {queue: guest, cohort: all, cpu: 0}]
steps:
- create:
  - {job: first, queue: owner, then: running}
  - {job: borrows, queue: guest, priority: high, then: waiting}
  - {job: owns, queue: owner, priority: low, then: waiting}
- finish: {job: first}
- expect: [{job: owns, is: running}, {job: borrows, is: waiting}]
---
name: A StrictFIFO head that waits for its lent quota keeps others from borrowing it meanwhile
objects: [{queue: owner, cohort: all, cpu: 2, strategy: StrictFIFO}, {queue: guest, cohort: all, cpu: 0}]
steps:
- create:
  - {job: g1, queue: guest, then: running}
  - {job: g2, queue: guest, then: running}
  - {job: head, queue: owner, cpu: 2, then: waiting}
  - {job: g3, queue: guest, then: queued}
- finish: {job: g1}
- expect: [{queue: guest, status: {admittedWorkloads: 1, pendingWorkloads: 1}}, {job: g3, is: queued}]
- finish: {job: g2}
- expect: [{job: head, is: running}, {job: g3, is: waiting}]
---
name: Quota that a StrictFIFO head kept is lent again when the head leaves
objects: [{queue: owner, cohort: all, cpu: 2, strategy: StrictFIFO}, {queue: guest, cohort: all, cpu: 0}]
steps:
- create:
  - {job: g1, queue: guest, then: running}
  - {job: head, queue: owner, cpu: 2, then: waiting}
  - {job: g2, queue: guest, then: queued}
- delete: {job: head}
- expect: {job: g2, is: running}
