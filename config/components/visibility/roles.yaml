# What people need for kubectl sluice and the visibility API.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluice-pass-creator-role
  labels:
    app.kubernetes.io/component: access
    rbac.kueue.x-k8s.io/batch-admin: "true"
    rbac.kueue.x-k8s.io/batch-user: "true"
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
rules:
- {apiGroups: [sluice.dev], resources: [passes], verbs: [create, delete]}
---
# The rest of what decides an admission, for diff and for answers while the manager is down.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluice-snapshot-reader-role
  labels:
    app.kubernetes.io/component: access
    rbac.kueue.x-k8s.io/batch-admin: "true"
rules:
- {apiGroups: [""], resources: [namespaces, limitranges, pods], verbs: [list]}
- {apiGroups: [apps], resources: [statefulsets], verbs: [list]}
- {apiGroups: [leaderworkerset.x-k8s.io], resources: [leaderworkersets], verbs: [list]}
- {apiGroups: [""], resources: [configmaps], resourceNames: [sluice-manager-config], verbs: [get]}
- {apiGroups: [node.k8s.io], resources: [runtimeclasses], verbs: [list]}
- {apiGroups: [scheduling.k8s.io], resources: [priorityclasses], verbs: [list]}
- {apiGroups: [tekton.dev], resources: [pipelines, pipelineruns, taskruns], verbs: [list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluice-pending-workloads-cq-viewer-role
  labels:
    app.kubernetes.io/component: access
    rbac.kueue.x-k8s.io/batch-admin: "true"
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
- apiGroups: [visibility.kueue.x-k8s.io]
  resources: [clusterqueues/pendingworkloads]
  verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluice-pending-workloads-lq-viewer-role
  labels:
    app.kubernetes.io/component: access
    rbac.kueue.x-k8s.io/batch-admin: "true"
    rbac.kueue.x-k8s.io/batch-user: "true"
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
- apiGroups: [visibility.kueue.x-k8s.io]
  resources: [localqueues/pendingworkloads]
  verbs: [get]
