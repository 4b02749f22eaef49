apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: workloads.kueue.x-k8s.io
  labels:
    app.kubernetes.io/name: sluice
spec:
  group: kueue.x-k8s.io
  scope: Namespaced
  names:
    kind: Workload
    listKind: WorkloadList
    plural: workloads
    singular: workload
    shortNames: [kwl, kueueworkload, kueueworkloads]
  versions:
  - name: v1beta2
    served: true
    storage: true
    selectableFields:
    - jsonPath: .status.admission.clusterQueue
    subresources: {status: {}}
    additionalPrinterColumns:
    - {name: Queue, type: string, jsonPath: .spec.queueName}
    - {name: Reserved in, type: string, jsonPath: .status.admission.clusterQueue}
    - {name: Admitted, type: string, jsonPath: '.status.conditions[?(@.type=="Admitted")].status'}
    - {name: Finished, type: string, jsonPath: '.status.conditions[?(@.type=="Finished")].status'}
    - {name: Priority, type: integer, jsonPath: .spec.priority, priority: 1}
    - {name: Message, type: string, jsonPath: '.status.conditions[?(@.type=="QuotaReserved")].message', priority: 1}
    - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
    schema:
      openAPIV3Schema:
        description: >-
          A Workload is a request for quota, granted as a whole. The manager makes one for each
          queued Job, and its status says why the Job waits or what it was given.
        type: object
        # What is written whole is marked atomic, which halves managedFields: the API server decodes
        # and encodes those several times for each write.
        # The API server runs these on every write, so they test status.admission and scan no lists.
        x-kubernetes-validations:
        - rule: >-
            !has(oldSelf.status) || !has(oldSelf.status.admission) ||
            (has(self.spec.podSets) && self.spec.podSets == oldSelf.spec.podSets)
          message: cannot change while quota is reserved
          fieldPath: .spec.podSets
        - rule: >-
            !has(oldSelf.status) || !has(oldSelf.status.admission) ||
            (has(self.spec.queueName) == has(oldSelf.spec.queueName) &&
            (!has(self.spec.queueName) || self.spec.queueName == oldSelf.spec.queueName))
          message: cannot change while quota is reserved
          fieldPath: .spec.queueName
        - rule: >-
            !has(oldSelf.status) || !has(oldSelf.status.admission) ||
            (has(self.spec.priorityClassRef) == has(oldSelf.spec.priorityClassRef) &&
            (!has(self.spec.priorityClassRef) || self.spec.priorityClassRef == oldSelf.spec.priorityClassRef ||
            (self.spec.priorityClassRef.kind == 'WorkloadPriorityClass' &&
            oldSelf.spec.priorityClassRef.kind == 'WorkloadPriorityClass')))
          message: while quota is reserved, it can change only from one WorkloadPriorityClass to another
          fieldPath: .spec.priorityClassRef
        - rule: >-
            self.?spec.?maximumExecutionTimeSeconds.orValue(0) == oldSelf.?spec.?maximumExecutionTimeSeconds.orValue(0) ||
            !has(oldSelf.status) || !has(oldSelf.status.conditions) ||
            !oldSelf.status.conditions.exists(c, c.type == 'Admitted' && c.status == 'True')
          message: cannot change while the Workload is admitted
          fieldPath: .spec.maximumExecutionTimeSeconds
        - rule: >-
            !has(self.status) || !has(self.status.admission) ||
            size(self.status.admission.podSetAssignments) == size(self.spec.podSets)
          message: needs one assignment for each of spec.podSets
          fieldPath: .status.admission.podSetAssignments
        properties:
          apiVersion: {type: string}
          kind: {type: string}
          metadata: {type: object}
          spec:
            description: What is asked for, and of which queue.
            type: object
            x-kubernetes-validations:
            - rule: "!has(self.priorityClassRef) || has(self.priority)"
              message: is required with priorityClassRef
              fieldPath: .priority
            properties:
              queueName:
                description: The LocalQueue, in this namespace. Fixed while quota is reserved.
                type: string
                maxLength: 253
                pattern: '^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$'
              podSets:
                description: Groups of identical pods. Fixed while quota is reserved.
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [name]
                minItems: 1
                maxItems: 18
                items:
                  type: object
                  x-kubernetes-map-type: atomic
                  required: [template]
                  x-kubernetes-validations:
                  - rule: "!has(self.minCount) || self.minCount <= self.count"
                    message: must not exceed count
                    fieldPath: .minCount
                  properties:
                    name:
                      description: The pod set's name.
                      default: main
                      type: string
                      maxLength: 63
                      pattern: '^[a-z0-9]([-a-z0-9]*[a-z0-9])?$'
                    count: {description: The number of pods., type: integer, format: int32, minimum: 0, default: 1}
                    minCount:
                      description: Accept as few pods as this when count does not fit. For one pod set at most.
                      type: integer
                      format: int32
                      minimum: 1
                    template:
                      description: >-
                        A pod template, as in `kubectl explain job.spec.template`. The manager reads its
                        requests and placement; the API server does not check it.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                      x-kubernetes-map-type: atomic
                    topologyRequest:
                      description: For topology-aware scheduling, which Sluice does not do.
                      type: object
                      properties:
                        required: {description: The level that must hold all the pods., type: string, maxLength: 63}
                        preferred: {description: The level that should hold them., type: string, maxLength: 63}
                        unconstrained: {description: Any placement will do., type: boolean}
                        podIndexLabel: {description: The label with a pod's index., type: string, maxLength: 317}
                        subGroupIndexLabel: {description: The label with its subgroup., type: string, maxLength: 317}
                        subGroupCount: {description: The number of subgroups., type: integer, format: int32}
                        podSetGroupName: {description: Joins pod sets for placement., type: string, maxLength: 256}
                        podSetSliceRequiredTopology:
                          description: The level that must hold each slice.
                          type: string
                          maxLength: 63
                        podSetSliceSize: {description: The pods in a slice., type: integer, format: int32}
                        podsetSliceRequiredTopologyConstraints:
                          description: Nested slices, outermost first.
                          type: array
                          maxItems: 3
                          x-kubernetes-list-type: atomic
                          items:
                            type: object
                            required: [topology, size]
                            properties:
                              topology: {description: The level., type: string, minLength: 1, maxLength: 63}
                              size: {description: The pods in a slice., type: integer, format: int32, minimum: 1}
              priority:
                description: Higher goes first, and may preempt lower. 0 if absent.
                type: integer
                format: int32
              priorityClassRef:
                description: The class from which priority was taken.
                type: object
                required: [group, kind, name]
                x-kubernetes-validations:
                - rule: (self.group == 'kueue.x-k8s.io') == (self.kind == 'WorkloadPriorityClass')
                  message: WorkloadPriorityClass is in group kueue.x-k8s.io, and PriorityClass in scheduling.k8s.io
                properties:
                  group: {description: The class's API group., type: string, enum: [kueue.x-k8s.io, scheduling.k8s.io]}
                  kind: {description: The class's kind., type: string, enum: [WorkloadPriorityClass, PriorityClass]}
                  name:
                    description: The class's name.
                    type: string
                    maxLength: 253
                    pattern: '^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$'
              active:
                description: Set it to false to evict the Workload and keep it out of its queue.
                type: boolean
                default: true
              maximumExecutionTimeSeconds:
                description: The Workload is deactivated once it has been admitted this long in total.
                type: integer
                format: int32
                minimum: 1
              preemptionGates:
                description: Gates by which MultiKueue holds back preemption. Sluice lacks MultiKueue.
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [name]
                maxItems: 8
                items:
                  type: object
                  required: [name]
                  properties:
                    name: &gate {description: The gate's name., type: string, minLength: 1, maxLength: 63}
          status:
            description: What was decided. Written by the manager and by admission check controllers.
            type: object
            x-kubernetes-validations:
            - rule: "!has(self.clusterName) || !has(self.nominatedClusterNames) || size(self.nominatedClusterNames) == 0"
              message: clusterName and nominatedClusterNames exclude each other
            properties:
              conditions:
                description: >-
                  QuotaReserved says why the Workload waits. Admitted lets its job start. Evicted,
                  Preempted and Requeued say why it was stopped. PodsReady and Finished follow its job.
                type: array
                maxItems: 16
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [type]
                items:
                  type: object
                  x-kubernetes-map-type: atomic
                  required: [type, status, reason, message, lastTransitionTime]
                  properties:
                    type:
                      description: What the condition is about.
                      type: string
                      maxLength: 316
                      pattern: '^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$'
                    status: {description: Whether it holds., type: string, enum: ["True", "False", Unknown]}
                    reason:
                      description: The cause, as one word for programs to match.
                      type: string
                      minLength: 1
                      maxLength: 1024
                      pattern: '^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$'
                    message: {description: The cause in full., type: string, maxLength: 32768}
                    lastTransitionTime: {description: When status last changed., type: string, format: date-time}
                    observedGeneration:
                      description: The metadata.generation that was judged.
                      type: integer
                      format: int64
                      minimum: 0
              admission:
                description: The quota that the Workload holds. Usage is the sum of these.
                type: object
                x-kubernetes-map-type: atomic
                properties:
                  clusterQueue:
                    description: The ClusterQueue that is charged.
                    type: string
                    maxLength: 253
                    pattern: '^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$'
                  podSetAssignments:
                    description: What each pod set was given.
                    type: array
                    x-kubernetes-list-type: map
                    x-kubernetes-list-map-keys: [name]
                    maxItems: 18
                    items:
                      type: object
                      properties:
                        name:
                          description: The pod set's name.
                          default: main
                          type: string
                          maxLength: 63
                          pattern: '^[a-z0-9]([-a-z0-9]*[a-z0-9])?$'
                        count:
                          description: The pods admitted, which partial admission may have lowered.
                          type: integer
                          format: int32
                          minimum: 0
                        flavors:
                          description: The ResourceFlavor of each resource.
                          type: object
                          additionalProperties:
                            type: string
                            maxLength: 253
                            pattern: '^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$'
                        resourceUsage: &resources
                          description: The amount of each resource, for all the pods together.
                          type: object
                          additionalProperties:
                            anyOf: [{type: integer}, {type: string}]
                            x-kubernetes-int-or-string: true
                            pattern: '^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+))?$'
                        topologyAssignment:
                          description: From topology-aware scheduling. Sluice does not write it.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                          x-kubernetes-map-type: atomic
                        delayedTopologyRequest:
                          description: From topology-aware scheduling. Sluice does not write it.
                          type: string
                          enum: [Pending, Ready]
              admissionChecks:
                description: The checks that must be Ready before the Workload is admitted.
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [name]
                maxItems: 8
                items:
                  type: object
                  required: [name, state, message, lastTransitionTime]
                  properties:
                    name: {description: The AdmissionCheck., type: string, minLength: 1, maxLength: 316}
                    state:
                      description: >-
                        The controller's answer. Retry gives up the quota and queues the Workload again.
                        Rejected deactivates it.
                      type: string
                      enum: [Pending, Ready, Retry, Rejected]
                    message: {description: The reason for the answer., type: string, maxLength: 32768}
                    lastTransitionTime: &changed {description: When it last changed., type: string, format: date-time}
                    requeueAfterSeconds:
                      description: With Retry, the wait before queueing again, from lastTransitionTime.
                      type: integer
                      format: int32
                      minimum: 0
                    retryCount: {description: The retries so far., type: integer, format: int32, minimum: 0}
                    podSetUpdates:
                      description: What the controller wants added to the pods when the job starts.
                      type: array
                      maxItems: 18
                      x-kubernetes-list-type: atomic
                      items:
                        type: object
                        required: [name]
                        properties:
                          name: &podset
                            description: The pod set's name.
                            type: string
                            maxLength: 63
                            pattern: '^[a-z0-9]([-a-z0-9]*[a-z0-9])?$'
                          labels: {description: Labels to add., type: object, additionalProperties: {type: string}}
                          annotations:
                            description: Annotations to add.
                            type: object
                            additionalProperties: {type: string}
                          nodeSelector:
                            description: Node labels to require.
                            type: object
                            additionalProperties: {type: string}
                          tolerations:
                            description: Tolerations to add.
                            type: array
                            maxItems: 8
                            x-kubernetes-list-type: atomic
                            items:
                              type: object
                              properties:
                                key: {description: The taint's key. Leave it out to match every key., type: string}
                                operator:
                                  description: Equal, the default, compares the value too. Exists matches any value.
                                  type: string
                                  enum: [Equal, Exists]
                                value: {description: The taint's value., type: string}
                                effect:
                                  description: The taint's effect. Leave it out to match all three.
                                  type: string
                                  enum: [NoSchedule, PreferNoSchedule, NoExecute]
                                tolerationSeconds:
                                  description: How long a pod may stay after a NoExecute taint appears. For ever if absent.
                                  type: integer
                                  format: int64
                              x-kubernetes-validations:
                              - rule: has(self.key) || (has(self.operator) && self.operator == 'Exists')
                                message: a toleration with no key needs operator Exists
                              - rule: "!has(self.value) || !has(self.operator) || self.operator != 'Exists'"
                                message: operator Exists takes no value
                              - rule: "!has(self.tolerationSeconds) || (has(self.effect) && self.effect == 'NoExecute')"
                                message: tolerationSeconds needs effect NoExecute
              reclaimablePods:
                description: Pods that are no longer needed, whose quota has been given back.
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [name]
                maxItems: 18
                items:
                  type: object
                  required: [name, count]
                  properties:
                    name: *podset
                    count: {description: The number of pods., type: integer, format: int32, minimum: 0}
              resourceRequests:
                description: What a waiting Workload needs, after defaults and transformations.
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [name]
                maxItems: 18
                items:
                  type: object
                  x-kubernetes-map-type: atomic
                  required: [name]
                  properties:
                    name: *podset
                    resources: *resources
              requeueState:
                description: The backoff after an eviction.
                type: object
                properties:
                  count: {description: The times it has backed off., type: integer, format: int32, minimum: 0}
                  requeueAt: {description: When it may queue again., type: string, format: date-time}
              accumulatedPastExecutionTimeSeconds:
                description: The time spent admitted before the present admission.
                type: integer
                format: int32
              schedulingStats:
                description: The Workload's history.
                type: object
                properties:
                  evictions:
                    description: Its evictions, by reason and cause.
                    type: array
                    maxItems: 256
                    x-kubernetes-list-type: map
                    x-kubernetes-list-map-keys: [reason, underlyingCause]
                    items:
                      type: object
                      required: [reason, underlyingCause, count]
                      properties:
                        reason: {description: The Evicted condition's reason., type: string, maxLength: 316}
                        underlyingCause: {description: A finer cause or empty., type: string, maxLength: 316}
                        count: {description: How many times., type: integer, format: int32, minimum: 0}
              clusterName:
                description: The cluster that MultiKueue chose. Sluice does not write it.
                type: string
                maxLength: 256
                x-kubernetes-validations:
                - rule: self == oldSelf
                  message: is immutable
              nominatedClusterNames:
                description: The clusters that MultiKueue is trying. Sluice does not write it.
                type: array
                maxItems: 20
                x-kubernetes-list-type: atomic
                items: {type: string, maxLength: 256}
              preemptionGates:
                description: The positions of spec.preemptionGates. Sluice does not write it.
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [name]
                maxItems: 8
                items:
                  type: object
                  required: [name, position, lastTransitionTime]
                  properties:
                    name: *gate
                    position: {description: Open lets the Workload preempt., type: string, enum: [Closed, Open]}
                    lastTransitionTime: *changed
              unhealthyNodes:
                description: Failed nodes, from topology-aware scheduling. Sluice does not write it.
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [name]
                maxItems: 8
                items:
                  type: object
                  required: [name]
                  properties:
                    name: {description: The node's name., type: string, maxLength: 63}
