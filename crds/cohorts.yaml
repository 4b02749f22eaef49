apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: cohorts.kueue.x-k8s.io
  labels:
    app.kubernetes.io/name: sluice
spec:
  group: kueue.x-k8s.io
  scope: Cluster
  names:
    kind: Cohort
    listKind: CohortList
    plural: cohorts
    singular: cohort
    shortNames: [co]
  versions:
  - name: v1beta2
    served: true
    storage: true
    subresources: {status: {}}
    additionalPrinterColumns:
    - {name: Parent, type: string, jsonPath: .spec.parentName}
    - {name: Share, type: integer, jsonPath: .status.fairSharing.weightedShare, priority: 1}
    - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
    schema:
      openAPIV3Schema:
        description: >-
          A Cohort is a group of ClusterQueues, and of other Cohorts, that lend each other idle
          quota. The object is needed only to give a cohort a parent, quota, limits or a weight.
        type: object
        properties:
          apiVersion: {type: string}
          kind: {type: string}
          metadata: {type: object}
          spec:
            description: The cohort's place in its tree, and its own quota.
            type: object
            x-kubernetes-validations:
            - rule: >-
                has(self.parentName) || !has(self.resourceGroups) || self.resourceGroups.all(g,
                g.flavors.all(f, f.resources.all(r, !has(r.borrowingLimit) && !has(r.lendingLimit))))
              message: borrowingLimit and lendingLimit need a parentName
              fieldPath: .resourceGroups
            properties:
              parentName:
                description: >-
                  The cohort above this one, which needs no object. If parents form a cycle, every
                  ClusterQueue under them is Frozen.
                type: string
                maxLength: 253
                pattern: '^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$'
              resourceGroups:
                description: >-
                  Quota that the members share, on top of their own, and limits on what the whole
                  subtree borrows from and lends to the rest of the tree.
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
              fairSharing:
                description: The cohort's claim on its parent's idle quota, when fair sharing is on.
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
            description: Written by the manager.
            type: object
            properties:
              fairSharing:
                description: The cohort's standing, when fair sharing is on.
                type: object
                required: [weightedShare]
                properties:
                  weightedShare:
                    description: >-
                      The largest fraction borrowed of any resource that the cohort can lend, in thousandths,
                      divided by the weight. 0 when nothing is borrowed.
                    type: integer
                    format: int64
