apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: resourceflavors.kueue.x-k8s.io
  labels:
    app.kubernetes.io/name: sluice
spec:
  group: kueue.x-k8s.io
  scope: Cluster
  names:
    kind: ResourceFlavor
    listKind: ResourceFlavorList
    plural: resourceflavors
    singular: resourceflavor
    shortNames: [flavor, flavors, rf]
  versions:
  - name: v1beta2
    served: true
    storage: true
    additionalPrinterColumns:
    - {name: Node Labels, type: string, jsonPath: .spec.nodeLabels, priority: 1}
    - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
    schema:
      openAPIV3Schema:
        description: >-
          A ResourceFlavor is one variety of capacity, such as a CPU generation, a GPU model or spot
          machines. ClusterQueues and Cohorts hold quota in it, and the pods of work admitted to it
          are steered to its nodes. An empty flavor suits a cluster whose nodes are all alike.
        type: object
        properties:
          apiVersion: {type: string}
          kind: {type: string}
          metadata: {type: object}
          spec:
            description: Which nodes the flavor stands for, and who may use it.
            type: object
            x-kubernetes-validations:
            - rule: "!has(self.topologyName) || (has(self.nodeLabels) && size(self.nodeLabels) > 0)"
              message: topologyName needs at least one of nodeLabels
            - rule: >-
                !has(oldSelf.topologyName) || (has(self.topologyName) && self.topologyName == oldSelf.topologyName &&
                has(self.nodeLabels) && self.nodeLabels == oldSelf.nodeLabels &&
                has(self.tolerations) == has(oldSelf.tolerations) &&
                (!has(self.tolerations) || self.tolerations == oldSelf.tolerations))
              message: topologyName, nodeLabels and tolerations cannot change once topologyName is set
            properties:
              nodeLabels:
                description: >-
                  Labels of the flavor's nodes. Admission adds them to the pods' node selector. Work
                  whose own selector or required affinity contradicts them skips this flavor.
                type: object
                maxProperties: 8
                x-kubernetes-map-type: atomic
                additionalProperties: {type: string}
              nodeTaints:
                description: >-
                  Work skips this flavor unless its pods, or the tolerations below, tolerate each
                  NoSchedule and NoExecute taint here. Nothing is written to the nodes.
                type: array
                maxItems: 8
                x-kubernetes-list-type: atomic
                items:
                  type: object
                  required: [key, effect]
                  properties:
                    key: {description: The taint's key., type: string}
                    value: {description: The taint's value., type: string}
                    effect:
                      description: PreferNoSchedule keeps no work out; the other two do.
                      type: string
                      enum: [NoSchedule, PreferNoSchedule, NoExecute]
                    timeAdded: {description: Has no bearing on admission., type: string, format: date-time}
              tolerations:
                description: Admission adds these to the pods, so that they can run on tainted nodes.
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
              nodeAffinity:
                description: >-
                  Admission adds this to the pods, ANDed with their own node affinity. Work whose own
                  placement contradicts the required terms skips this flavor. Kueue has no such field.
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
                                  key: {description: The label's key., type: string, minLength: 1}
                                  operator:
                                    description: How the label is compared with values.
                                    type: string
                                    enum: [In, NotIn, Exists, DoesNotExist, Gt, Lt]
                                  values:
                                    description: >-
                                      One or more for In and NotIn, one integer for Gt and Lt, else none.
                                    type: array
                                    x-kubernetes-list-type: atomic
                                    items: {type: string}
                                x-kubernetes-validations:
                                - rule: >-
                                    self.operator in ['In', 'NotIn'] ? has(self.values) && size(self.values) > 0 :
                                    self.operator in ['Gt', 'Lt'] ? has(self.values) && size(self.values) == 1 :
                                    !has(self.values) || size(self.values) == 0
                                  message: In and NotIn need values, Gt and Lt need exactly one, and the rest take none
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
              topologyName:
                description: >-
                  Asks for topology-aware scheduling, which Sluice does not do: a ClusterQueue that
                  names this flavor is Frozen.
                type: string
                maxLength: 253
                pattern: '^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$'
