apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: localqueues.kueue.x-k8s.io
  labels:
    app.kubernetes.io/name: sluice
spec:
  group: kueue.x-k8s.io
  scope: Namespaced
  names:
    kind: LocalQueue
    listKind: LocalQueueList
    plural: localqueues
    singular: localqueue
    shortNames: [queue, queues, lq]
  versions:
  - name: v1beta2
    served: true
    storage: true
    subresources: {status: {}}
    additionalPrinterColumns:
    - {name: ClusterQueue, type: string, jsonPath: .spec.clusterQueue}
    - {name: Pending Workloads, type: integer, jsonPath: .status.pendingWorkloads}
    - {name: Admitted Workloads, type: integer, jsonPath: .status.admittedWorkloads}
    - {name: Reason, type: string, jsonPath: '.status.conditions[?(@.type=="Active")].reason'}
    - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
    schema:
      openAPIV3Schema:
        description: >-
          A LocalQueue is a namespace's way in to a ClusterQueue. A Job joins it with the label
          kueue.x-k8s.io/queue-name. One named "default" also takes its namespace's unlabelled Jobs.
        type: object
        properties:
          apiVersion: {type: string}
          kind: {type: string}
          metadata: {type: object}
          spec:
            description: Where the queue's work goes.
            type: object
            properties:
              clusterQueue:
                description: The ClusterQueue whose quota the work uses. It cannot be changed.
                type: string
                maxLength: 253
                pattern: '^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$'
                x-kubernetes-validations:
                - rule: self == oldSelf
                  message: is immutable; create another LocalQueue
              stopPolicy:
                description: >-
                  Hold admits nothing new and lets admitted work run on. HoldAndDrain also evicts the
                  admitted work, which waits in the queue again. None is normal service.
                type: string
                enum: [None, Hold, HoldAndDrain]
                default: None
              fairSharing:
                description: Used only by admission fair sharing, which Sluice does not do.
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
          status:
            description: This queue's part of its ClusterQueue's usage, written by the manager.
            type: object
            properties:
              conditions:
                description: Active says whether the queue's work can be admitted and, if not, why.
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
                          total:
                            description: All that is held, borrowed quota included.
                            anyOf: [{type: integer}, {type: string}]
                            x-kubernetes-int-or-string: true
                            pattern: '^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+))?$'
              flavorsUsage:
                <<: *usage
                description: The quota held by the admitted Workloads, by flavor.
              fairSharing:
                description: Belongs to admission fair sharing. Sluice does not write it.
                type: object
                required: [weightedShare]
                properties:
                  weightedShare: {description: The share of usage by weight., type: integer, format: int64}
                  admissionFairSharingStatus:
                    description: Past usage.
                    type: object
                    required: [consumedResources, lastUpdate]
                    properties:
                      consumedResources:
                        description: Decayed usage, by resource.
                        type: object
                        additionalProperties:
                          anyOf: [{type: integer}, {type: string}]
                          x-kubernetes-int-or-string: true
                          pattern: '^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+))?$'
                      lastUpdate: {description: When it was sampled., type: string, format: date-time}
