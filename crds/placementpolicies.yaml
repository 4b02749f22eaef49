apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: placementpolicies.sluice.dev
  labels:
    app.kubernetes.io/name: sluice
spec:
  group: sluice.dev
  scope: Cluster
  names:
    kind: PlacementPolicy
    listKind: PlacementPolicyList
    plural: placementpolicies
    singular: placementpolicy
    shortNames: [placement, placements]
  versions:
  - name: v1alpha1
    served: true
    storage: true
    additionalPrinterColumns:
    - {name: Queues, type: string, jsonPath: .spec.queues}
    - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
    schema:
      openAPIV3Schema:
        description: >-
          A PlacementPolicy gives affinity, tolerations and spread constraints to the pods of the jobs
          that it selects, once, when each job is created. A job can narrow it, and not escape it.
        type: object
        required: [spec]
        properties:
          apiVersion: {type: string}
          kind: {type: string}
          metadata: {type: object}
          spec:
            description: Which jobs are placed, and where. A job must pass each selector that is given.
            type: object
            properties:
              selector: &selector
                description: Selects jobs by their labels. Leave it out for all.
                type: object
                x-kubernetes-map-type: atomic
                properties:
                  matchExpressions:
                    description: Tests of labels, all of which must pass.
                    type: array
                    maxItems: 64
                    x-kubernetes-list-type: atomic
                    items:
                      type: object
                      required: [key, operator]
                      properties:
                        key: &key
                          description: The label's key.
                          type: string
                          maxLength: 317
                          pattern: '^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'
                        operator:
                          description: How the label is compared with values.
                          type: string
                          enum: [In, NotIn, Exists, DoesNotExist]
                        values:
                          description: One or more for In and NotIn, else none.
                          type: array
                          x-kubernetes-list-type: atomic
                          items: &value
                            type: string
                            maxLength: 63
                            pattern: '^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$'
                  matchLabels:
                    description: Labels that must all be present, with these values.
                    type: object
                    additionalProperties: *value
              namespaceSelector:
                <<: *selector
                description: Selects jobs by the labels of their namespace. Leave it out for all.
              queues:
                description: >-
                  Selects the jobs in a LocalQueue of one of these names. Leave it out for all jobs,
                  also those in no queue.
                type: array
                maxItems: 1024
                x-kubernetes-list-type: set
                items: &name
                  type: string
                  maxLength: 253
                  pattern: '^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$'
              affinity:
                description: Required terms are ANDed with the pods' own, and preferred terms are added.
                type: object
                properties:
                  nodeAffinity:
                    description: The nodes that the pods must or should run on.
                    type: object
                    properties:
                      requiredDuringSchedulingIgnoredDuringExecution:
                        description: The nodes on which the pods may run.
                        type: object
                        required: [nodeSelectorTerms]
                        x-kubernetes-map-type: atomic
                        properties:
                          nodeSelectorTerms:
                            description: A node must match at least one of these.
                            type: array
                            minItems: 1
                            maxItems: 64
                            x-kubernetes-list-type: atomic
                            items: &term
                              type: object
                              x-kubernetes-map-type: atomic
                              properties:
                                matchExpressions:
                                  description: Tests of the node's labels, all of which must pass.
                                  type: array
                                  maxItems: 64
                                  x-kubernetes-list-type: atomic
                                  items:
                                    type: object
                                    required: [key, operator]
                                    properties:
                                      key: {<<: *key, description: The label's key.}
                                      operator:
                                        description: How the label is compared with values.
                                        type: string
                                        enum: [In, NotIn, Exists, DoesNotExist, Gt, Lt]
                                      values:
                                        description: >-
                                          One or more for In and NotIn, one integer for Gt and Lt, else none.
                                        type: array
                                        x-kubernetes-list-type: atomic
                                        items: *value
                                matchFields:
                                  description: Tests of the node's name, all of which must pass.
                                  type: array
                                  maxItems: 64
                                  x-kubernetes-list-type: atomic
                                  items:
                                    type: object
                                    required: [key, operator, values]
                                    properties:
                                      key: {description: The field., type: string, enum: [metadata.name]}
                                      operator: {description: The comparison., type: string, enum: [In, NotIn]}
                                      values:
                                        description: One node name.
                                        type: array
                                        minItems: 1
                                        maxItems: 1
                                        x-kubernetes-list-type: atomic
                                        items: {type: string}
                      preferredDuringSchedulingIgnoredDuringExecution:
                        description: The nodes that kube-scheduler should try first.
                        type: array
                        maxItems: 64
                        x-kubernetes-list-type: atomic
                        items:
                          type: object
                          required: [weight, preference]
                          properties:
                            weight:
                              description: What a match adds to a node's score.
                              type: integer
                              format: int32
                              minimum: 1
                              maximum: 100
                            preference:
                              <<: *term
                              description: The nodes that earn the weight.
                  podAffinity: &podAffinity
                    description: The pods that these must or should run next to.
                    type: object
                    properties:
                      requiredDuringSchedulingIgnoredDuringExecution:
                        description: All of these must hold.
                        type: array
                        maxItems: 64
                        x-kubernetes-list-type: atomic
                        items: &podTerm
                          type: object
                          required: [topologyKey]
                          properties:
                            topologyKey:
                              <<: *key
                              description: Nodes with the same value of this label count as one place.
                            labelSelector: {<<: *selector, description: Selects the other pods.}
                            namespaces:
                              description: Where the other pods are. By default, in the job's namespace.
                              type: array
                              maxItems: 64
                              x-kubernetes-list-type: atomic
                              items: *name
                            namespaceSelector: {<<: *selector, description: Selects more namespaces.}
                            matchLabelKeys: &keys
                              description: The other pods must have this pod's value of each of these labels.
                              type: array
                              maxItems: 64
                              x-kubernetes-list-type: atomic
                              items: *key
                            mismatchLabelKeys:
                              <<: *keys
                              description: The other pods must not have this pod's value of any of these labels.
                      preferredDuringSchedulingIgnoredDuringExecution:
                        description: What kube-scheduler should try first.
                        type: array
                        maxItems: 64
                        x-kubernetes-list-type: atomic
                        items:
                          type: object
                          required: [weight, podAffinityTerm]
                          properties:
                            weight:
                              description: How much the term counts in a node's score.
                              type: integer
                              format: int32
                              minimum: 1
                              maximum: 100
                            podAffinityTerm: {<<: *podTerm, description: The term that earns the weight.}
                  podAntiAffinity:
                    <<: *podAffinity
                    description: The pods that these must or should keep away from.
              tolerations:
                description: Added to the pods, so that they can run on tainted nodes.
                type: array
                maxItems: 64
                x-kubernetes-list-type: atomic
                items:
                  type: object
                  properties:
                    key:
                      <<: *key
                      description: The taint's key. Leave it out to match every key.
                      pattern: '^(([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$'
                    operator:
                      description: Equal, the default, compares the value too. Exists matches any value.
                      type: string
                      enum: ['', Equal, Exists]
                    value: {<<: *value, description: The taint's value.}
                    effect:
                      description: The taint's effect. Leave it out to match all three.
                      type: string
                      enum: ['', NoSchedule, PreferNoSchedule, NoExecute]
                    tolerationSeconds:
                      description: How long a pod may stay after a NoExecute taint appears. For ever if absent.
                      type: integer
                      format: int64
                  x-kubernetes-validations:
                  - rule: (has(self.key) && self.key != '') || (has(self.operator) && self.operator == 'Exists')
                    message: a toleration with no key needs operator Exists
                  - rule: "!has(self.value) || self.value == '' || !has(self.operator) || self.operator != 'Exists'"
                    message: operator Exists takes no value
                  - rule: "!has(self.tolerationSeconds) || (has(self.effect) && self.effect == 'NoExecute')"
                    message: tolerationSeconds needs effect NoExecute
              topologySpreadConstraints:
                description: >-
                  Added to the pods. Where they have a constraint of the same topologyKey and
                  whenUnsatisfiable, it may differ only in maxSkew, and the lower holds.
                type: array
                maxItems: 64
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [topologyKey, whenUnsatisfiable]
                items:
                  type: object
                  required: [maxSkew, topologyKey, whenUnsatisfiable]
                  properties:
                    maxSkew:
                      description: How many more pods one domain may have than the emptiest.
                      type: integer
                      format: int32
                      minimum: 1
                    topologyKey:
                      <<: *key
                      description: Nodes with the same value of this label form one domain.
                    whenUnsatisfiable:
                      description: Whether a pod that would pass maxSkew waits, or runs all the same.
                      type: string
                      enum: [DoNotSchedule, ScheduleAnyway]
                    labelSelector: {<<: *selector, description: Selects the pods that are counted.}
                    matchLabelKeys:
                      <<: *keys
                      description: Counts only the pods with this pod's value of each of these labels.
                    minDomains:
                      description: With fewer domains than this, the emptiest counts as having no pods.
                      type: integer
                      format: int32
                      minimum: 1
                    nodeAffinityPolicy:
                      description: Honor, the default, counts only the nodes that the pod's node affinity allows.
                      type: string
                      enum: [Honor, Ignore]
                    nodeTaintsPolicy:
                      description: Honor counts only the nodes whose taints the pod tolerates. Ignore is the default.
                      type: string
                      enum: [Honor, Ignore]
