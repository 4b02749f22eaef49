apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: admissionchecks.kueue.x-k8s.io
  labels:
    app.kubernetes.io/name: sluice
spec:
  group: kueue.x-k8s.io
  scope: Cluster
  names:
    kind: AdmissionCheck
    listKind: AdmissionCheckList
    plural: admissionchecks
    singular: admissioncheck
    shortNames: [ac]
  versions:
  - name: v1beta2
    served: true
    storage: true
    subresources: {status: {}}
    additionalPrinterColumns:
    - {name: Controller, type: string, jsonPath: .spec.controllerName}
    - {name: Active, type: string, jsonPath: '.status.conditions[?(@.type=="Active")].status'}
    - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
    schema:
      openAPIV3Schema:
        description: >-
          An AdmissionCheck gives an outside controller a say in admission. In a ClusterQueue that
          lists it, a Workload reserves quota and then starts only when that controller has set the
          check to Ready in the Workload's status.
        type: object
        properties:
          apiVersion: {type: string}
          kind: {type: string}
          metadata: {type: object}
          spec:
            description: Who performs the check.
            type: object
            required: [controllerName]
            properties:
              controllerName:
                description: >-
                  The name by which a controller knows its checks. It cannot be changed. Sluice lacks
                  the controllers built into Kueue, for provisioning requests and MultiKueue.
                type: string
                minLength: 1
                maxLength: 253
                x-kubernetes-validations:
                - rule: self == oldSelf
                  message: is immutable; create another AdmissionCheck
              parameters:
                description: An object that holds settings for the controller. Sluice does not read it.
                type: object
                required: [apiGroup, kind, name]
                properties:
                  apiGroup:
                    description: The object's API group.
                    type: string
                    maxLength: 253
                    pattern: '^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$'
                  kind:
                    description: The object's kind.
                    type: string
                    maxLength: 63
                    pattern: '^[A-Za-z]([-A-Za-z0-9]*[A-Za-z0-9])?$'
                  name:
                    description: The object's name.
                    type: string
                    maxLength: 63
                    pattern: '^[a-z0-9]([-a-z0-9]*[a-z0-9])?$'
          status:
            description: Written by the check's controller.
            type: object
            properties:
              conditions:
                description: Until Active is True, ClusterQueues that list the check are Frozen.
                type: array
                maxItems: 16
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [type]
                items:
                  type: object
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
