# PlacementPolicies and the annotation sluice.dev/affinity.
name: A policy gives a Job all of affinity at creation, and keeps the Job's own
webhooks: true
objects:
- {queue: q, cpu: 1}
- placement: all
  spec:
    queues: [q]
    tolerations: &tolerations [{key: ci, operator: Exists, effect: NoSchedule}]
    topologySpreadConstraints: &spread [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: ScheduleAnyway, labelSelector: {}}]
    affinity:
      nodeAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
          nodeSelectorTerms:
          - matchExpressions: [&ci {key: pool, operator: In, values: [ci]}]
          - matchExpressions: [&spare {key: spare, operator: Exists}]
        preferredDuringSchedulingIgnoredDuringExecution:
        - &fast {weight: 100, preference: {matchExpressions: [{key: speed, operator: Gt, values: ['3']}]}}
      podAffinity: &near
        requiredDuringSchedulingIgnoredDuringExecution: [&cache {topologyKey: zone, labelSelector: {matchLabels: {app: cache}}}]
        preferredDuringSchedulingIgnoredDuringExecution: [{weight: 5, podAffinityTerm: *cache}]
      podAntiAffinity: &apart
        requiredDuringSchedulingIgnoredDuringExecution: [&peer {topologyKey: host, labelSelector: {matchLabels: {app: ci}}}]
        preferredDuringSchedulingIgnoredDuringExecution: [{weight: 7, podAffinityTerm: *peer}]
steps:
- create:
    job: a
    queue: q
    pod:
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms: [{matchExpressions: [&arm {key: arch, operator: In, values: [arm64]}]}]
          preferredDuringSchedulingIgnoredDuringExecution: [&own {weight: 1, preference: {matchExpressions: [*spare]}}]
    warned: []
    then:
      is: running
      metadata: {annotations: {sluice.dev/placement: all}}
      pod: &placed
        tolerations: *tolerations
        topologySpreadConstraints: *spread
        affinity:
          $exactly:
            podAffinity: *near
            podAntiAffinity: *apart
            nodeAffinity:
              requiredDuringSchedulingIgnoredDuringExecution:
                nodeSelectorTerms: [{matchExpressions: [*arm, *ci]}, {matchExpressions: [*arm, *spare]}]
              preferredDuringSchedulingIgnoredDuringExecution: [*own, *fast]
- patch: {workloadOf: a, active: false}
- expect: {job: a, restored: true, pod: *placed}
- delete: {placement: all}
- patch: {workloadOf: a, active: true}
- expect: {job: a, is: running, pod: *placed}
---
name: Policies select by namespace, labels and queue, also Jobs in no queue
webhooks: true
objects: [{namespace: ci, labels: {tier: ci}}, {queue: q, cpu: 9}]
steps:
- create:
  - {placement: by-namespace, spec: {namespaceSelector: {matchLabels: {tier: ci}}, tolerations: [{key: a}]}}
  - {placement: spelt-out, spec: {queues: [q], selector: {matchLabels: {of: none}}, tolerations: [{key: '', operator: Exists, value: '', effect: ''}]}}
  - {placement: by-label, spec: {selector: {matchLabels: {fast: 'yes'}}, tolerations: [{key: b}]}}
  - {placement: by-queue, spec: {queues: [q, r], tolerations: [{key: c}]}, warned: ['spec.queues[1]: no LocalQueue is named r']}
  - job: ci/both
    labels: {fast: 'yes'}
    suspend: false
    then: {metadata: {annotations: {sluice.dev/placement: 'by-label,by-namespace'}}, spec: {suspend: false}, pod: {tolerations: [{key: b}, {key: a}]}}
  - {job: queued, queue: q, then: {pod: {tolerations: [{key: c}]}}}
  - {job: none, then: {metadata: {annotations: null}, pod: {tolerations: null}}}
  - {job: kube-system/theirs, labels: {fast: 'yes'}, then: {pod: {tolerations: null}}}
  - {pod: ci/plain, labels: {fast: 'yes'}, then: {metadata: {annotations: null}}}
- manager: kill
- create:
  - {job: ci/selected, refused: [500, failed calling webhook]}
  - {job: unrelated, labels: {fast: 'no'}}
  - {pod: ci/unrelated, labels: {fast: 'yes'}}
---
name: A Job can neither forge the record of its policies nor undo them
webhooks: true
objects:
- {queue: q, cpu: 0}
- {queue: free, cpu: 0}
- placement: pool
  spec:
    queues: [q]
    affinity:
      nodeAffinity: &nodes
        requiredDuringSchedulingIgnoredDuringExecution:
          nodeSelectorTerms: [&term {matchExpressions: [&ci {key: pool, operator: In, values: [ci]}]}]
      podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: host}]}
steps:
- create:
  - {job: claims, queue: q, annotations: {sluice.dev/placement: pool}, then: {pod: {affinity: {nodeAffinity: *nodes}}}}
  - {job: copy, queue: q, pod: {affinity: {nodeAffinity: *nodes}}, then: {pod: {affinity: {nodeAffinity: {$exactly: *nodes}}}}}
  - {job: other, queue: free, annotations: {sluice.dev/placement: pool}, then: {metadata: {annotations: {sluice.dev/placement: null}}}}
  - {job: bound, queue: q, pod: {nodeName: mine}, refused: [403, PlacementPolicy pool, nodeName]}
- patch:
  - {job: claims, pod: {affinity: {nodeAffinity: null}}, refused: [403, 'spec.template: was placed by PlacementPolicy pool']}
  - job: claims
    pod:
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms: [*term, {matchExpressions: [&any {key: any, operator: Exists}]}]
    refused: [403, can only be added to]
  - {job: claims, annotations: {sluice.dev/placement: null}, refused: [403, 'annotations[sluice.dev/placement]: cannot be changed']}
  - {job: other, queue: q, refused: [403, would bring the Job under PlacementPolicy pool]}
  - job: claims
    pod:
      affinity:
        nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [*ci, *any]}]}}
  - {job: claims, queue: free}
  - {job: claims, queue: q}
---
name: The affinity annotation takes JSON or YAML, on a Job or on a pod
webhooks: true
steps:
- create:
  - job: yaml
    annotations:
      sluice.dev/affinity: |
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
          - topologyKey: host
    then: {pod: {affinity: &apart {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: host}]}}}}
  - pod: json
    annotations: {sluice.dev/affinity: '{"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [{"topologyKey": "host"}]}}'}
    then: {spec: {affinity: *apart}}
  - job: bad-weight
    annotations: {sluice.dev/affinity: 'nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 0}]}'}
    refused: [403, 'metadata.annotations[sluice.dev/affinity]: nodeAffinity.preferredDuringSchedulingIgnoredDuringExecution[0].weight: ']
  - {pod: bad-text, annotations: {sluice.dev/affinity: "a: b\n c: d"}, refused: [403, 'line 2: ']}
- patch: {job: yaml, annotations: {sluice.dev/affinity: '{}'}, refused: [403, cannot be changed after creation]}
---
name: A bad PlacementPolicy is refused with the path of its fault
webhooks: true
steps:
- create:
  - placement: operator
    spec:
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: Is}]}]}
    refused: [422, 'nodeSelectorTerms[0].matchExpressions[0].operator']
  - placement: weight
    spec: {affinity: {podAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 101, podAffinityTerm: {topologyKey: a}}]}}}
    refused: [422, 'podAffinity.preferredDuringSchedulingIgnoredDuringExecution[0].weight']
  - placement: key
    spec: {topologySpreadConstraints: [{maxSkew: 1, topologyKey: a b, whenUnsatisfiable: DoNotSchedule}]}
    refused: [422, 'topologySpreadConstraints[0].topologyKey']
  - placement: values
    spec:
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: Gt, values: [x]}]}]}
    refused: [403, 'spec.affinity.nodeAffinity.', 'matchExpressions[0].values: Gt takes one integer']
  - placement: impossible
    spec:
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms: [{matchExpressions: [{key: a, operator: Exists}, {key: a, operator: DoesNotExist}]}]
    refused: [403, no node can match]
---
name: An invalid policy that was stored in an outage stops only the jobs that it selects
webhooks: true
objects: [{placement: bad, spec: {selector: {matchLabels: {a: b}}, topologySpreadConstraints: [{maxSkew: 1, topologyKey: a, whenUnsatisfiable: ScheduleAnyway, minDomains: 2}]}}]
steps:
- create:
  - {job: selected, labels: {a: b}, refused: [403, 'PlacementPolicy bad is invalid: spec.topologySpreadConstraints[0].minDomains']}
  - {job: other}
---
name: A Job that its policy and the flavors leave no node says so, and holds no quota
webhooks: true
objects:
- {flavor: east, nodeLabels: {zone: east}}
- {flavor: west, nodeLabels: {zone: west}}
- {queue: q, quota: {east: {cpu: 1}, west: {cpu: 1}}}
- {queue: plain, cpu: 1}
- placement: not-east
  spec:
    affinity:
      nodeAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
          nodeSelectorTerms: [{matchExpressions: [{key: zone, operator: NotIn, values: [east]}]}]
steps:
- create:
  - job: not-west
    queue: q
    annotations:
      sluice.dev/affinity: >-
        nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution:
        {nodeSelectorTerms: [{matchExpressions: [{key: zone, operator: NotIn, values: [west]}]}]}}
    then: {is: waiting, why: [flavor east doesn't match node affinity, flavor west doesn't match node affinity]}
  - job: only-east
    queue: plain
    pod: {nodeSelector: {zone: east}}
    warned: [no node can match both the pods' own placement and PlacementPolicy not-east]
    then: {is: waiting, why: [node affinity]}
- expect: [{queue: q, reserved: {east/cpu: 0, west/cpu: 0}}, {queue: plain, reserved: {cpu: 0}}]
- create: {job: fits, queue: q, then: {is: running, flavor: west}}
---
name: Tekton's pods are placed, and its affinity assistant is kept to their nodes
webhooks: true
config: {integrations: {frameworks: [tekton.dev/pipelinerun, tekton.dev/taskrun]}}
objects:
- placement: ci
  spec:
    selector: {matchLabels: {stage: build}}
    affinity:
      nodeAffinity: &nodes
        requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: ci, operator: Exists}]}]}
      podAntiAffinity: &apart {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: host}]}
steps:
- create:
  - pod: step
    labels: {stage: build, tekton.dev/taskRun: t}
    then: {metadata: {annotations: {sluice.dev/placement: ci}}, spec: {affinity: {nodeAffinity: *nodes, podAntiAffinity: *apart}}}
  - pod: assistant
    labels: {stage: build, app.kubernetes.io/component: affinity-assistant}
    then: {spec: {affinity: {nodeAffinity: *nodes, podAntiAffinity: null}}}
  - {pod: other-stage, labels: {tekton.dev/taskRun: t}, then: {spec: {affinity: null}}}
  - {taskRun: bad, annotations: {sluice.dev/affinity: 'nodeAfinity: {}'}, refused: [403, 'did you mean nodeAffinity?']}
- manager: kill
- create: {pod: not-tektons, labels: {stage: build}}
---
name: Where pod is enabled, a policy with a selector also places pods in no queue, but no job's or DaemonSet's
webhooks: true
config: {integrations: {frameworks: [batch/job, pod]}}
objects:
- {namespace: ci, labels: {tier: ci}}
- {job: ci/older, suspend: false}
- {placement: by-namespace, spec: {namespaceSelector: {matchLabels: {tier: ci}}, tolerations: [{key: a}]}}
- {placement: every-job, spec: {tolerations: [{key: b}]}}
steps:
- create:
  - pod: ci/plain
    then: &placed
      metadata: {annotations: {$exactly: {sluice.dev/placement: by-namespace}}, labels: null, finalizers: null}
      spec: {schedulingGates: null, tolerations: {$contains: {key: a}}}
  - {pod: ci/replica, metadata: {ownerReferences: [&set {apiVersion: apps/v1, kind: ReplicaSet, name: s, uid: u, controller: true}]}, then: *placed}
  - {pod: ci/asks, of: older, annotations: {sluice.dev/affinity: '{}'}, then: {metadata: {annotations: {sluice.dev/placement: null}}}}
- manager: kill
- create:
  - {pod: ci/late, refused: [500, failed calling webhook]}
  - {pod: ci/of-a-job, of: older}
  - {pod: ci/daemon, metadata: {ownerReferences: [{<<: *set, kind: DaemonSet}]}}
  - {pod: elsewhere}
---
name: The pods of a group that a policy or their annotation places apart get flavors of their own
webhooks: true
config: {integrations: {frameworks: [pod]}}
objects:
- {flavor: east, nodeLabels: {zone: east}}
- {flavor: west, nodeLabels: {zone: west}}
- {flavor: south, nodeLabels: {zone: south}}
- {queue: q, quota: {east: {cpu: 3}, west: {cpu: 3}, south: {cpu: 3}}}
- placement: workers
  spec:
    selector: {matchLabels: {part: worker}}
    affinity:
      nodeAffinity:
        requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: zone, operator: In, values: [west]}]}]}
steps:
- create:
  - {pod: driver, queue: q, podGroup: [g, 3]}
  - {pod: worker, queue: q, podGroup: [g, 3], labels: {part: worker}}
  - pod: cache
    queue: q
    podGroup: [g, 3]
    annotations:
      sluice.dev/affinity: >-
        nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution:
        {nodeSelectorTerms: [{matchExpressions: [{key: zone, operator: In, values: [south]}]}]}}
- expect:
  - {pod: driver, spec: {schedulingGates: null, nodeSelector: {zone: east}}}
  - {pod: worker, spec: {schedulingGates: null, nodeSelector: {zone: west}}}
  - {pod: cache, spec: {schedulingGates: null, nodeSelector: {zone: south}}}
- patch: {placement: workers, spec: {tolerations: [{key: new}]}}
- fail: {pod: worker}
- create: {pod: again, queue: q, podGroup: [g, 3], labels: {part: worker}, then: {spec: {schedulingGates: null, nodeSelector: {zone: west}}}}
---
name: A Job that no webhook saw is warned of the placement that it lacks
objects: [{queue: q, cpu: 2}, {placement: pool, spec: {queues: [q], tolerations: [{key: a}]}}]
steps:
- create: {job: first, queue: q, then: running}
- create:
  - {job: selected, queue: q, then: {event: [NotPlaced, PlacementPolicy pool selects it]}}
  - {job: asks, annotations: {sluice.dev/affinity: '{}'}, then: {event: [NotPlaced, It has sluice.dev/affinity]}}
---
name: A Job is warned of a policy that the watch shows only after it
only: memory
objects: [{queue: q, cpu: 2}]
steps:
- create: {job: first, queue: q, then: running}
- stall: PlacementPolicy
- create: [{placement: pool, spec: {tolerations: [{key: a}]}}, {job: a, queue: q, then: running}]
- resume: PlacementPolicy
- expect: {job: a, event: [NotPlaced, PlacementPolicy pool selects it]}
