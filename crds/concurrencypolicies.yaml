apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: concurrencypolicies.sluice.dev
  labels:
    app.kubernetes.io/name: sluice
spec:
  group: sluice.dev
  scope: Namespaced
  names:
    kind: ConcurrencyPolicy
    listKind: ConcurrencyPolicyList
    plural: concurrencypolicies
    singular: concurrencypolicy
    shortNames: [cpol]
  versions:
  - name: v1alpha1
    served: true
    storage: true
    subresources: {status: {}}
    additionalPrinterColumns:
    - {name: Group, type: string, jsonPath: .spec.group}
    - {name: Policy, type: string, jsonPath: .spec.policy}
    - {name: Limit, type: integer, jsonPath: .spec.limit}
    - {name: Active, type: string, jsonPath: '.status.conditions[?(@.type=="Active")].status'}
    - {name: Message, type: string, jsonPath: '.status.conditions[?(@.type=="Active")].message', priority: 1}
    - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
    schema:
      openAPIV3Schema:
        description: >-
          A ConcurrencyPolicy sorts the jobs of its namespace into groups, and limits how many of
          each group run at once. A job obeys every policy that selects it.
        type: object
        required: [spec]
        properties:
          apiVersion: {type: string}
          kind: {type: string}
          metadata: {type: object}
          spec:
            description: Which jobs, which group each is in, and what happens when a group is full.
            type: object
            x-kubernetes-validations:
            - rule: self.preemption == 'Never' || self.policy in ['Enqueue', 'KeepLatest']
              message: LowerPriority needs the policy Enqueue or KeepLatest
              fieldPath: .preemption
            properties:
              kinds:
                description: The kinds of job that it selects. By default, every enabled kind but TaskRun.
                type: array
                minItems: 1
                maxItems: 64
                x-kubernetes-list-type: set
                items: {type: string, maxLength: 63, pattern: '^[A-Z][A-Za-z0-9]*$'}
              selector:
                description: The jobs that it selects. By default, all of them.
                type: object
                x-kubernetes-map-type: atomic
                properties:
                  matchLabels:
                    description: Labels that the job must have.
                    type: object
                    additionalProperties: {type: string}
                  matchExpressions:
                    description: Tests of the job's labels, all of which must pass.
                    type: array
                    maxItems: 256
                    x-kubernetes-list-type: atomic
                    items:
                      type: object
                      required: [key, operator]
                      x-kubernetes-validations:
                      - rule: "(self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) > 0)"
                        message: In and NotIn need values, and the other operators take none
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
              group:
                description: >-
                  The name of a job's group. $(path) and $(path:-default) read a field of the job, or
                  parent.uid, parent.name, parent.kind or user.name. By default, the group is the
                  job's parent.
                type: string
                minLength: 1
                maxLength: 1024
              limit:
                description: How many jobs of a group may run at once. 0 pauses the groups.
                type: integer
                format: int32
                minimum: 0
                default: 1
              policy:
                description: >-
                  What a new job does in a full group. Allow starts. Enqueue waits its turn. Forbid is
                  refused. Replace cancels those that wait and the oldest that run. KeepLatest cancels
                  those that wait, and waits.
                type: string
                enum: [Allow, Enqueue, Forbid, Replace, KeepLatest]
                default: Enqueue
              order:
                description: The order of the line. Priority breaks ties by arrival.
                type: string
                enum: [Arrival, Priority]
                default: Arrival
              maxWait:
                description: Cancels a job that has waited longer for its slots.
                type: string
                maxLength: 32
                x-kubernetes-validations:
                - rule: "self.matches('^([0-9]+([.][0-9]+)?(ms|s|m|h))+$') && duration(self) > duration('0s')"
                  message: must be a duration above 0, such as 90s or 1h30m
              maxRunTime:
                description: Cancels a job that has held its slots longer.
                type: string
                maxLength: 32
                x-kubernetes-validations:
                - rule: "self.matches('^([0-9]+([.][0-9]+)?(ms|s|m|h))+$') && duration(self) > duration('0s')"
                  message: must be a duration above 0, such as 90s or 1h30m
              maxQueued:
                description: Cancels a new job that finds this many waiting in its group.
                type: integer
                format: int32
                minimum: 0
              preemption:
                description: >-
                  LowerPriority lets a job stop the running one of the lowest priority, if that is below
                  its own. It also orders the line by priority.
                type: string
                enum: [Never, LowerPriority]
                default: Never
          status:
            description: Written by the manager.
            type: object
            properties:
              conditions:
                description: Active is False, and names the fault, if the policy is not valid.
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
