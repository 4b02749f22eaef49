apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: workloadpriorityclasses.kueue.x-k8s.io
  labels:
    app.kubernetes.io/name: sluice
spec:
  group: kueue.x-k8s.io
  scope: Cluster
  names:
    kind: WorkloadPriorityClass
    listKind: WorkloadPriorityClassList
    plural: workloadpriorityclasses
    singular: workloadpriorityclass
    shortNames: [wpc]
  versions:
  - name: v1beta2
    served: true
    storage: true
    additionalPrinterColumns:
    - {name: Value, type: integer, jsonPath: .value}
    - {name: Description, type: string, jsonPath: .description, priority: 1}
    - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
    schema:
      openAPIV3Schema:
        description: >-
          A WorkloadPriorityClass sets a Job's priority for queueing and preemption, and leaves the
          priority of its pods alone. A Job names it in the label kueue.x-k8s.io/priority-class.
        type: object
        required: [value]
        properties:
          apiVersion: {type: string}
          kind: {type: string}
          metadata: {type: object}
          value: {description: The priority. Higher goes first., type: integer, format: int32}
          description: {description: A note for users on when to use this class., type: string, maxLength: 2048}
