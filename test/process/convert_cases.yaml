# v1beta1 objects, and what Kueue v0.19.2 converts them to, but for the counts of 0 that it adds to a status.
- from:
    kind: ClusterQueue
    metadata: {name: a, labels: {"on": "yes"}, annotations: {note: "two\nlines: é"}}
    spec:
      cohort: all
      admissionChecks: [first, second]
      flavorFungibility: {whenCanBorrow: Borrow, whenCanPreempt: Preempt}
      fairSharing: {weight: "2"}
      namespaceSelector: {}
      resourceGroups: &groups
      - coveredResources: [cpu]
        flavors: [{name: f, resources: [{name: cpu, nominalQuota: "9", borrowingLimit: 500m}]}]
    status:
      pendingWorkloads: 1
      pendingWorkloadsStatus: {lastChangeTime: "2030-01-01T00:00:00Z"}
      fairSharing: &share
        weightedShare: 3
        admissionFairSharingStatus: {consumedResources: {cpu: "1"}, lastUpdate: "2030-01-01T00:00:00Z"}
  to:
    spec:
      cohortName: all
      admissionChecksStrategy: {admissionChecks: [{name: first}, {name: second}]}
      flavorFungibility: {whenCanBorrow: MayStopSearch, whenCanPreempt: MayStopSearch}
      fairSharing: {weight: "2"}
      namespaceSelector: {}
      resourceGroups: *groups
    status: {pendingWorkloads: 1, fairSharing: {weightedShare: 3}}
- from:
    kind: ClusterQueue
    metadata: {name: b}
    spec:
      cohort: ""
      admissionChecks: []
      admissionChecksStrategy: &strategy {admissionChecks: [{name: first, onFlavors: [f]}]}
      flavorFungibility: &next {whenCanBorrow: TryNextFlavor, whenCanPreempt: TryNextFlavor}
  to:
    spec: {admissionChecksStrategy: *strategy, flavorFungibility: *next}
- from:
    kind: Cohort
    metadata: {name: all}
    spec: &cohort {parentName: root, resourceGroups: *groups}
    status: {fairSharing: *share}
  to:
    spec: *cohort
    status: {fairSharing: {weightedShare: 3}}
- from:
    kind: LocalQueue
    metadata: {name: a, namespace: default}
    spec: &local {clusterQueue: a, stopPolicy: Hold}
    status:
      flavorUsage: &usage [{name: f, resources: [{name: cpu, total: "1"}]}]
      flavors: [{name: f}]
      fairSharing: *share
  to:
    spec: *local
    status: {flavorsUsage: *usage, fairSharing: *share}
- from:
    kind: Workload
    metadata: {name: a, namespace: default}
    spec:
      priorityClassName: high
      priorityClassSource: kueue.x-k8s.io/workloadpriorityclass
      priority: 7
      podSets: &sets [{name: main, count: 2, template: {spec: {containers: [{name: c, image: none}]}}}]
    status: {accumulatedPastExexcutionTimeSeconds: 5}
  to:
    spec:
      priorityClassRef: {group: kueue.x-k8s.io, kind: WorkloadPriorityClass, name: high}
      priority: 7
      podSets: *sets
    status: {accumulatedPastExecutionTimeSeconds: 5}
- from:
    kind: Workload
    metadata: {name: b, namespace: default}
    spec: {priorityClassName: high, priorityClassSource: scheduling.k8s.io/priorityclass, podSets: *sets}
  to:
    spec: {priorityClassRef: {group: scheduling.k8s.io, kind: PriorityClass, name: high}, podSets: *sets}
- from:
    kind: Workload
    metadata: {name: c, namespace: default}
    spec: {priorityClassName: high, podSets: *sets}
  to:
    spec: {podSets: *sets}
- from:
    kind: MultiKueueCluster
    metadata: {name: a}
    spec: {kubeConfig: &secret {location: worker, locationType: Secret}}
  to:
    spec: {clusterSource: {kubeConfig: *secret}}
# These two have no webhook: the API server changes the version, and prunes.
- from:
    kind: AdmissionCheck
    metadata: {name: first}
    spec: {controllerName: example.com/check, retryDelayMinutes: 3}
  to:
    spec: {controllerName: example.com/check}
- from:
    kind: ResourceFlavor
    metadata: {name: f}
    spec: &flavor {nodeLabels: {pool: "1"}}
  to:
    spec: *flavor
