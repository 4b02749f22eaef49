# What a flavor adds to a Job's pods, and that eviction takes it off.
name: Admission adds the flavor's node labels and tolerations to the pod's own
objects:
- {flavor: spot, nodeLabels: {pool: spot}, spec: {tolerations: [{key: spot, operator: Exists}]}}
- {queue: q, quota: {spot: {cpu: 1}}}
steps:
- create: {job: a, queue: q, pod: {nodeSelector: {zone: a}, tolerations: [{key: own, operator: Exists}]}}
- expect:
    job: a
    is: running
    pod: {nodeSelector: {$exactly: {zone: a, pool: spot}}, tolerations: [{key: own}, {key: spot}]}
---
name: The flavor's required affinity is ANDed with the Job's, and preferred terms add up
objects:
- flavor: fast
  spec:
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms:
        - matchExpressions: [&new {key: cpu, operator: In, values: [new]}]
        - matchExpressions: [&turbo {key: turbo, operator: Exists}]
      preferredDuringSchedulingIgnoredDuringExecution: [{weight: 7, preference: {matchExpressions: [*turbo]}}]
- {queue: q, quota: {fast: {cpu: 1}}}
steps:
- create:
    job: a
    queue: q
    pod:
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
            - matchExpressions: [&east {key: zone, operator: In, values: [east]}]
            - matchExpressions: [&edge {key: edge, operator: Exists}]
          preferredDuringSchedulingIgnoredDuringExecution: [{weight: 3, preference: {matchExpressions: [*east]}}]
- expect:
    job: a
    is: running
    pod:
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
            - matchExpressions: [*east, *new]
            - matchExpressions: [*east, *turbo]
            - matchExpressions: [*edge, *new]
            - matchExpressions: [*edge, *turbo]
          preferredDuringSchedulingIgnoredDuringExecution: [{weight: 3}, {weight: 7}]
---
name: Fast CPUs first and then slow ones works as two flavors, and a contradicted flavor is skipped
objects:
- flavor: fast
  spec:
    nodeAffinity: &fast
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms: [{matchExpressions: [{key: speed, operator: In, values: [fast]}]}]
- flavor: slow
  spec:
    nodeAffinity: &slow
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms: [{matchExpressions: [{key: speed, operator: NotIn, values: [fast]}]}]
- {queue: q, quota: {fast: {cpu: 1}, slow: {cpu: 3}}}
steps:
- create:
  - {job: by-affinity, queue: q, pod: {affinity: {nodeAffinity: *slow}}, then: {flavor: slow}}
  - {job: by-selector, queue: q, pod: {nodeSelector: {speed: medium}}, then: {flavor: slow}}
  - {job: first, queue: q, then: {flavor: fast, pod: {affinity: {nodeAffinity: {$exactly: *fast}}}}}
  - {job: picky, queue: q, pod: {affinity: {nodeAffinity: *fast}}, then: {is: waiting, why: [fast, slow]}}
  - {job: spills, queue: q, then: {flavor: slow, pod: {affinity: {nodeAffinity: {$exactly: *slow}}}}}
---
name: Fast CPUs first and then slow ones works as one flavor with a preferred term
objects:
- flavor: any
  spec:
    nodeAffinity: &prefer-fast
      preferredDuringSchedulingIgnoredDuringExecution:
      - {weight: 100, preference: {matchExpressions: [{key: speed, operator: In, values: [fast]}]}}
- {queue: q, quota: {any: {cpu: 2}}}
steps:
- create:
  - {job: a, queue: q, then: {is: running, pod: {affinity: {nodeAffinity: {$exactly: *prefer-fast}}}}}
  - {job: b, queue: q, pod: {nodeSelector: {speed: slow}}, then: running}
---
name: Eviction restores the Job's own template, also after the flavor has changed and a restart
objects:
- flavor: spot
  nodeLabels: {pool: spot, zone: a}
  spec:
    tolerations: [{key: spot, operator: Exists}, {key: own, operator: Exists}]
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms: [{matchExpressions: [{key: speed, operator: Exists}]}]
- {queue: q, quota: {spot: {cpu: 2}}}
steps:
- create:
  - {job: bare, queue: q, then: {is: running, restored: false}}
  - job: own
    queue: q
    pod:
      nodeSelector: {zone: a}
      tolerations: [{key: own, operator: Exists}]
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms: [{matchExpressions: [{key: disk, operator: Exists}]}]
    then: running
- patch: [{job: own, status: {startTime: $now}}, {flavor: spot, nodeLabels: {pool: null, tier: cheap}}]
- manager: restart
- patch: {queue: q, stop: HoldAndDrain}
- expect:
  - {job: bare, is: waiting, restored: true}
  - {job: own, is: waiting, restored: true, status: {startTime: null}}
- patch: {queue: q, stop: None}
- expect: {job: own, is: running, pod: {nodeSelector: {$exactly: {zone: a, tier: cheap}}}}
