apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clusterqueues.kueue.x-k8s.io
  labels:
    app.kubernetes.io/name: sluice
spec:
  group: kueue.x-k8s.io
  scope: Cluster
  names:
    kind: ClusterQueue
    listKind: ClusterQueueList
    plural: clusterqueues
    singular: clusterqueue
    shortNames: [cq]
  versions:
  - name: v1beta2
    served: true
    storage: true
    subresources: {status: {}}
    additionalPrinterColumns:
    - {name: State, type: string, jsonPath: .status.state}
    - {name: Reason, type: string, jsonPath: '.status.conditions[?(@.type=="Active")].reason'}
    - {name: Cohort, type: string, jsonPath: .spec.cohortName}
    - {name: Strategy, type: string, jsonPath: .spec.queueingStrategy, priority: 1}
    - {name: Pending Workloads, type: integer, jsonPath: .status.pendingWorkloads}
    - {name: Admitted Workloads, type: integer, jsonPath: .status.admittedWorkloads}
    - {name: Message, type: string, jsonPath: '.status.conditions[?(@.type=="Active")].message', priority: 1}
    - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
    schema:
      openAPIV3Schema:
        description: >-
          A ClusterQueue holds quota and admits Workloads against it. Users reach it through a
          LocalQueue in their namespace. ClusterQueues in one cohort lend each other what they are
          not using.
        type: object
        properties:
          apiVersion: {type: string}
          kind: {type: string}
          metadata: {type: object}
          spec:
            description: The quota, who may use it, and in what order.
            type: object
            x-kubernetes-validations:
            - rule: >-
                has(self.cohortName) || !has(self.resourceGroups) || self.resourceGroups.all(g,
                g.flavors.all(f, f.resources.all(r, !has(r.borrowingLimit) && !has(r.lendingLimit))))
              message: borrowingLimit and lendingLimit need a cohortName
              fieldPath: .resourceGroups
            properties:
              resourceGroups:
                description: >-
                  The quota. Each resource and each flavor belongs to one group at most. Work that
                  requests a resource in no group is not admitted.
                type: array
                maxItems: 16
                x-kubernetes-list-type: atomic
                items:
                  type: object
                  required: [coveredResources, flavors]
                  x-kubernetes-validations:
                  - rule: self.flavors.all(f, f.resources.map(r, r.name) == self.coveredResources)
                    message: each flavor must list exactly the coveredResources, in the same order
                    fieldPath: .flavors
                  properties:
                    coveredResources:
                      description: >-
                        Resources that a pod set takes from one and the same flavor, such as cpu and
                        memory. The resource "pods" counts pods.
                      type: array
                      minItems: 1
                      maxItems: 64
                      x-kubernetes-list-type: atomic
                      items: {type: string, maxLength: 317}
                    flavors:
                      description: The flavors on offer, in the order in which they are tried.
                      type: array
                      x-kubernetes-list-type: map
                      x-kubernetes-list-map-keys: [name]
                      minItems: 1
                      maxItems: 64
                      items:
                        type: object
                        required: [name, resources]
                        properties:
                          name:
                            description: The name of a ResourceFlavor.
                            type: string
                            maxLength: 253
                            pattern: '^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$'
                          resources:
                            description: This flavor's quota of each covered resource.
                            type: array
                            x-kubernetes-list-type: map
                            x-kubernetes-list-map-keys: [name]
                            minItems: 1
                            maxItems: 64
                            items:
                              type: object
                              required: [name, nominalQuota]
                              properties:
                                name: {description: The resource's name., type: string, maxLength: 317}
                                nominalQuota: &amount
                                  description: >-
                                    The amount owned here. Others in the cohort may borrow what is idle.
                                    Lowering it evicts nothing.
                                  anyOf: [{type: integer}, {type: string}]
                                  x-kubernetes-int-or-string: true
                                  pattern: '^[+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+))?$'
                                  minimum: 0
                                borrowingLimit:
                                  <<: *amount
                                  description: >-
                                    The most that may be used beyond what is owned. No limit if absent.
                                lendingLimit:
                                  <<: *amount
                                  description: >-
                                    The most that others may borrow; the rest is kept free for the owner.
                                    Everything may be lent if absent.
              cohortName:
                description: >-
                  The cohort in which this queue lends and borrows. No Cohort object has to exist.
                  Without a cohort, the queue has just its own quota.
                type: string
                maxLength: 253
                pattern: '^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$'
              queueingStrategy:
                description: >-
                  Work is ordered by priority, then age. With StrictFIFO, a Workload that does not fit
                  holds back those behind it. With BestEffortFIFO, they may pass it.
                type: string
                enum: [StrictFIFO, BestEffortFIFO]
                default: BestEffortFIFO
              namespaceSelector:
                description: >-
                  The namespaces whose work may be admitted. {} selects all of them, and leaving the
                  field out selects none.
                type: object
                x-kubernetes-map-type: atomic
                properties:
                  matchLabels:
                    description: Labels that the namespace must have.
                    type: object
                    additionalProperties: {type: string}
                  matchExpressions:
                    description: Tests of the namespace's labels, all of which must pass.
                    type: array
                    x-kubernetes-list-type: atomic
                    items:
                      type: object
                      required: [key, operator]
                      properties:
                        key: {description: The label's key., type: string}
                        operator:
                          description: How the label is compared with values.
                          type: string
                          enum: [In, NotIn, Exists, DoesNotExist]
                        values:
                          description: One or more for In and NotIn, else none.
                          type: array
                          x-kubernetes-list-type: atomic
                          items: {type: string}
              flavorFungibility:
                description: Whether to settle for a flavor that takes borrowing or preemption.
                type: object
                default: {}
                x-kubernetes-validations:
                - rule: >-
                    !has(self.preference) ||
                    (self.whenCanBorrow == 'TryNextFlavor' && self.whenCanPreempt == 'TryNextFlavor')
                  message: preference needs both whenCanBorrow and whenCanPreempt to be TryNextFlavor
                properties:
                  whenCanBorrow:
                    description: >-
                      MayStopSearch takes a flavor in which the work fits by borrowing. TryNextFlavor
                      first looks for a later one in which it fits without.
                    type: string
                    enum: [MayStopSearch, TryNextFlavor]
                    default: MayStopSearch
                  whenCanPreempt:
                    description: >-
                      MayStopSearch takes a flavor in which the work fits by preempting. TryNextFlavor
                      first looks for a later one in which it fits without.
                    type: string
                    enum: [MayStopSearch, TryNextFlavor]
                    default: TryNextFlavor
                  preference:
                    description: >-
                      Which to choose when one flavor takes borrowing and another takes preemption.
                      Borrowing, if absent.
                    type: string
                    enum: [BorrowingOverPreemption, PreemptionOverBorrowing]
              preemption:
                description: Which admitted Workloads a pending one of this queue may evict to make room.
                type: object
                default: {}
                x-kubernetes-validations:
                - rule: >-
                    !has(self.borrowWithinCohort) || self.borrowWithinCohort.policy == 'Never' ||
                    self.reclaimWithinCohort != 'Never'
                  message: borrowWithinCohort needs a reclaimWithinCohort other than Never
                properties:
                  withinClusterQueue:
                    description: >-
                      Victims in this queue: none, those of lower priority, or also newer ones of equal
                      priority.
                    type: string
                    enum: [Never, LowerPriority, LowerOrNewerEqualPriority]
                    default: Never
                  reclaimWithinCohort:
                    description: >-
                      Victims in the cohort's queues that are borrowing: none, those of lower priority,
                      or any.
                    type: string
                    enum: [Never, LowerPriority, Any]
                    default: Never
                  borrowWithinCohort:
                    description: >-
                      Lets a Workload that must itself borrow evict work in other queues. It has no
                      effect under fair sharing.
                    type: object
                    default: {}
                    properties:
                      policy:
                        description: "The victims: none, or those of lower priority."
                        type: string
                        enum: [Never, LowerPriority]
                        default: Never
                      maxPriorityThreshold:
                        description: Work of higher priority than this is spared.
                        type: integer
                        format: int32
              fairSharing:
                description: The queue's claim on its cohort's idle quota, when fair sharing is on.
                type: object
                properties:
                  weight:
                    description: >-
                      Twice the weight earns twice the share. With 0, any borrowing counts as more than
                      everyone else's.
                    default: 1
                    anyOf: [{type: integer}, {type: string}]
                    x-kubernetes-int-or-string: true
                    pattern: '^[+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+))?$'
                    minimum: 0
              admissionChecksStrategy:
                description: Checks that a Workload must pass between reserving quota and starting.
                type: object
                required: [admissionChecks]
                properties:
                  admissionChecks:
                    description: The checks. While one is missing or inactive, the queue is Frozen.
                    type: array
                    x-kubernetes-list-type: map
                    x-kubernetes-list-map-keys: [name]
                    minItems: 1
                    maxItems: 64
                    items:
                      type: object
                      required: [name]
                      properties:
                        name:
                          description: The name of an AdmissionCheck.
                          type: string
                          minLength: 1
                          maxLength: 316
                        onFlavors:
                          description: Check only the work given one of these flavors. All work, if empty.
                          type: array
                          maxItems: 64
                          x-kubernetes-list-type: set
                          items:
                            type: string
                            maxLength: 253
                            pattern: '^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$'
              stopPolicy:
                description: >-
                  Hold admits nothing new and lets admitted work run on. HoldAndDrain also evicts the
                  admitted work, which waits in the queue again. None is normal service.
                type: string
                enum: [None, Hold, HoldAndDrain]
                default: None
              admissionScope:
                description: Asks for admission fair sharing between LocalQueues, which Sluice does not do.
                type: object
                required: [admissionMode]
                properties:
                  admissionMode:
                    description: UsageBasedAdmissionFairSharing makes the queue Frozen.
                    type: string
                    enum: [UsageBasedAdmissionFairSharing, NoAdmissionFairSharing]
              concurrentAdmissionPolicy:
                description: >-
                  Asks for admission to several flavors at once, which Sluice does not do: it makes the
                  queue Frozen.
                type: object
                required: [migration]
                properties:
                  migration:
                    description: Whether admitted work moves to a better flavor. Unsupported.
                    type: object
                    required: [mode]
                    properties:
                      mode:
                        description: Move, or stay on the first flavor. Unsupported.
                        type: string
                        enum: [TryPreferredFlavors, RetainFirstAdmission]
                      constraints:
                        description: Bounds on such moves. Unsupported.
                        type: object
                        properties:
                          lastAcceptableFlavorName:
                            description: The worst flavor that is worth a move. Unsupported.
                            type: string
                            maxLength: 253
                            pattern: '^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$'
          status:
            description: The queue's state and usage, written by the manager.
            type: object
            properties:
              state:
                description: >-
                  Active admits, lends and borrows. Suspended, by stopPolicy, admits nothing but still
                  lends. Frozen, by a fault or by deletion, neither admits nor lends; the Active condition
                  says why. Kueue has no such field.
                type: string
                enum: [Active, Suspended, Frozen]
              conditions:
                description: Active says whether the queue admits work and, if not, why.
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
              pendingWorkloads: {description: Workloads that wait for quota., type: integer, format: int32}
              reservingWorkloads:
                description: Workloads that hold quota, admitted or still waiting for admission checks.
                type: integer
                format: int32
              admittedWorkloads: {description: Admitted Workloads that have not finished., type: integer, format: int32}
              flavorsReservation: &usage
                description: The quota held by the reserving Workloads, by flavor.
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [name]
                maxItems: 1024
                items:
                  type: object
                  x-kubernetes-map-type: atomic
                  required: [name, resources]
                  properties:
                    name:
                      description: The name of the ResourceFlavor.
                      type: string
                      maxLength: 253
                      pattern: '^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$'
                    resources:
                      description: The amount of each resource.
                      type: array
                      x-kubernetes-list-type: map
                      x-kubernetes-list-map-keys: [name]
                      maxItems: 64
                      items:
                        type: object
                        required: [name]
                        properties:
                          name: {description: The resource's name., type: string}
                          total: &quantity
                            description: All that is held, borrowed quota included.
                            anyOf: [{type: integer}, {type: string}]
                            x-kubernetes-int-or-string: true
                            pattern: '^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+))?$'
                          borrowed:
                            <<: *quantity
                            description: The part of total that is above the nominal quota.
              flavorsUsage:
                <<: *usage
                description: The quota held by the admitted Workloads, by flavor.
              fairSharing:
                description: The queue's standing, when fair sharing is on.
                type: object
                required: [weightedShare]
                properties:
                  weightedShare:
                    description: >-
                      The largest fraction borrowed of any resource that the cohort can lend, in thousandths,
                      divided by the weight. 0 when nothing is borrowed.
                    type: integer
                    format: int64
