apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: concurrencygroups.sluice.dev
  labels:
    app.kubernetes.io/name: sluice
spec:
  group: sluice.dev
  scope: Namespaced
  names:
    kind: ConcurrencyGroup
    listKind: ConcurrencyGroupList
    plural: concurrencygroups
    singular: concurrencygroup
    shortNames: [cgroup, cgroups]
  versions:
  - name: v1alpha1
    served: true
    storage: true
    additionalPrinterColumns:
    - {name: Group, type: string, jsonPath: .spec.group}
    - {name: Policy, type: string, jsonPath: .spec.policy}
    - {name: Limit, type: integer, jsonPath: .spec.limit}
    - {name: Active, type: integer, jsonPath: .status.activeCount}
    - {name: Queued, type: integer, jsonPath: .status.queuedCount}
    - {name: Source, type: string, jsonPath: .spec.source, priority: 1}
    - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
    schema:
      openAPIV3Schema:
        description: >-
          A ConcurrencyGroup shows a group that has jobs. The manager writes all of it, so editing or
          deleting one changes nothing. Those of ClusterConcurrencyPolicies are in the manager's
          namespace.
        type: object
        properties:
          apiVersion: {type: string}
          kind: {type: string}
          metadata: {type: object}
          spec:
            description: The terms in force.
            type: object
            properties:
              group: {description: "The group's name, or its parent's if it has none.", type: string}
              limit: {description: How many of its jobs may run at once., type: integer, format: int32}
              policy: {description: What a new job does when it is full., type: string}
              source:
                description: Where the terms come from, as KIND/NAME of a policy, or "annotations".
                type: string
          status:
            description: Its jobs.
            type: object
            properties:
              activeCount: {description: How many hold a slot., type: integer}
              queuedCount: {description: How many wait for one., type: integer}
              active:
                description: The first 100 that hold a slot, oldest first.
                type: array
                x-kubernetes-list-type: atomic
                items: &job
                  type: object
                  properties:
                    kind: {description: The job's kind., type: string}
                    namespace: {description: "Its namespace, in a group that spans several.", type: string}
                    name: {description: Its name., type: string}
                    workload: {description: The name of its Workload., type: string}
                    state:
                      description: Waiting, WaitingForQuota, Running, Stopping or Stuck.
                      type: string
              queued:
                description: The first 100 that wait, in the order of the line.
                type: array
                x-kubernetes-list-type: atomic
                items: *job
              parentCount: {description: How many parents have jobs in it., type: integer}
              parents:
                description: The same for each of the first 20 parents, such as CronJobs and Pipelines.
                type: array
                x-kubernetes-list-type: atomic
                items:
                  type: object
                  properties:
                    kind: {description: The parent's kind., type: string}
                    namespace: {description: "Its namespace, in a group that spans several.", type: string}
                    name: {description: Its name., type: string}
                    activeCount: {description: How many of its jobs hold a slot., type: integer}
                    queuedCount: {description: How many of its jobs wait for one., type: integer}
                    active:
                      description: The names of the first 10 that hold a slot.
                      type: array
                      x-kubernetes-list-type: atomic
                      items: {type: string}
                    queued:
                      description: The names of the first 10 that wait.
                      type: array
                      x-kubernetes-list-type: atomic
                      items: {type: string}
