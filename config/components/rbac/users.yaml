# Roles for admins to bind, as Kueue has them. None may write a status, which is where quota is held.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluice-batch-admin-role
  labels:
    app.kubernetes.io/component: access
aggregationRule:
  clusterRoleSelectors:
  - matchLabels: {rbac.kueue.x-k8s.io/batch-admin: "true"}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluice-batch-user-role
  labels:
    app.kubernetes.io/component: access
aggregationRule:
  clusterRoleSelectors:
  - matchLabels: {rbac.kueue.x-k8s.io/batch-user: "true"}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluice-clusterqueue-editor-role
  labels:
    app.kubernetes.io/component: access
    rbac.kueue.x-k8s.io/batch-admin: "true"
rules:
- apiGroups: [kueue.x-k8s.io]
  resources: [clusterqueues]
  verbs: [get, list, watch, create, update, patch, delete]
- {apiGroups: [kueue.x-k8s.io], resources: [clusterqueues/status], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluice-clusterqueue-viewer-role
  labels:
    app.kubernetes.io/component: access
    rbac.authorization.k8s.io/aggregate-to-admin: "true"
rules:
- apiGroups: [kueue.x-k8s.io]
  resources: [clusterqueues]
  verbs: [get, list, watch]
- {apiGroups: [kueue.x-k8s.io], resources: [clusterqueues/status], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluice-cohort-editor-role
  labels:
    app.kubernetes.io/component: access
    rbac.kueue.x-k8s.io/batch-admin: "true"
rules:
- apiGroups: [kueue.x-k8s.io]
  resources: [cohorts]
  verbs: [get, list, watch, create, update, patch, delete]
- {apiGroups: [kueue.x-k8s.io], resources: [cohorts/status], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluice-cohort-viewer-role
  labels:
    app.kubernetes.io/component: access
    rbac.authorization.k8s.io/aggregate-to-admin: "true"
rules:
- apiGroups: [kueue.x-k8s.io]
  resources: [cohorts]
  verbs: [get, list, watch]
- {apiGroups: [kueue.x-k8s.io], resources: [cohorts/status], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluice-resourceflavor-editor-role
  labels:
    app.kubernetes.io/component: access
    rbac.kueue.x-k8s.io/batch-admin: "true"
rules:
- apiGroups: [kueue.x-k8s.io]
  resources: [resourceflavors]
  verbs: [get, list, watch, create, update, patch, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluice-resourceflavor-viewer-role
  labels:
    app.kubernetes.io/component: access
    rbac.authorization.k8s.io/aggregate-to-admin: "true"
rules:
- apiGroups: [kueue.x-k8s.io]
  resources: [resourceflavors]
  verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluice-localqueue-editor-role
  labels:
    app.kubernetes.io/component: access
    rbac.kueue.x-k8s.io/batch-admin: "true"
rules:
- apiGroups: [kueue.x-k8s.io]
  resources: [localqueues]
  verbs: [get, list, watch, create, update, patch, delete]
- {apiGroups: [kueue.x-k8s.io], resources: [localqueues/status], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluice-localqueue-viewer-role
  labels:
    app.kubernetes.io/component: access
    rbac.kueue.x-k8s.io/batch-user: "true"
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
- apiGroups: [kueue.x-k8s.io]
  resources: [localqueues]
  verbs: [get, list, watch]
- {apiGroups: [kueue.x-k8s.io], resources: [localqueues/status], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluice-workload-editor-role
  labels:
    app.kubernetes.io/component: access
    rbac.kueue.x-k8s.io/batch-admin: "true"
rules:
- apiGroups: [kueue.x-k8s.io]
  resources: [workloads]
  verbs: [get, list, watch, create, update, patch, delete]
- {apiGroups: [kueue.x-k8s.io], resources: [workloads/status], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluice-workload-viewer-role
  labels:
    app.kubernetes.io/component: access
    rbac.kueue.x-k8s.io/batch-user: "true"
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
- apiGroups: [kueue.x-k8s.io]
  resources: [workloads]
  verbs: [get, list, watch]
- {apiGroups: [kueue.x-k8s.io], resources: [workloads/status], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluice-job-editor-role
  labels:
    app.kubernetes.io/component: access
    rbac.kueue.x-k8s.io/batch-admin: "true"
    rbac.kueue.x-k8s.io/batch-user: "true"
rules:
- apiGroups: [batch]
  resources: [jobs]
  verbs: [get, list, watch, create, update, patch, delete]
- {apiGroups: [batch], resources: [jobs/status], verbs: [get]}
- apiGroups: [jobset.x-k8s.io]
  resources: [jobsets]
  verbs: [get, list, watch, create, update, patch, delete]
- apiGroups: [kubeflow.org]
  resources: [mpijobs, pytorchjobs, tfjobs, xgboostjobs, paddlejobs, jaxjobs]
  verbs: [get, list, watch, create, update, patch, delete]
- apiGroups: [ray.io]
  resources: [rayjobs, rayclusters, rayservices]
  verbs: [get, list, watch, create, update, patch, delete]
- apiGroups: [trainer.kubeflow.org]
  resources: [trainjobs]
  verbs: [get, list, watch, create, update, patch, delete]
- apiGroups: [workload.codeflare.dev]
  resources: [appwrappers]
  verbs: [get, list, watch, create, update, patch, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluice-job-viewer-role
  labels:
    app.kubernetes.io/component: access
rules:
- apiGroups: [batch]
  resources: [jobs]
  verbs: [get, list, watch]
- {apiGroups: [batch], resources: [jobs/status], verbs: [get]}
- apiGroups: [jobset.x-k8s.io]
  resources: [jobsets]
  verbs: [get, list, watch]
- apiGroups: [kubeflow.org]
  resources: [mpijobs, pytorchjobs, tfjobs, xgboostjobs, paddlejobs, jaxjobs]
  verbs: [get, list, watch]
- apiGroups: [ray.io]
  resources: [rayjobs, rayclusters, rayservices]
  verbs: [get, list, watch]
- apiGroups: [trainer.kubeflow.org]
  resources: [trainjobs]
  verbs: [get, list, watch]
- apiGroups: [workload.codeflare.dev]
  resources: [appwrappers]
  verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluice-policy-editor-role
  labels:
    app.kubernetes.io/component: access
    rbac.kueue.x-k8s.io/batch-admin: "true"
rules:
- apiGroups: [kueue.x-k8s.io]
  resources: [admissionchecks, workloadpriorityclasses]
  verbs: [get, list, watch, create, update, patch, delete]
- apiGroups: [sluice.dev]
  resources: [concurrencypolicies, clusterconcurrencypolicies, placementpolicies]
  verbs: [get, list, watch, create, update, patch, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluice-concurrency-viewer-role
  labels:
    app.kubernetes.io/component: access
    rbac.kueue.x-k8s.io/batch-admin: "true"
    rbac.kueue.x-k8s.io/batch-user: "true"
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
- apiGroups: [sluice.dev]
  resources: [concurrencygroups, concurrencypolicies]
  verbs: [get, list, watch]
---
# Whoever may write a JobRunnerGroup may run any pod in any namespace, so no aggregate role has this.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluice-runnergroup-editor-role
  labels:
    app.kubernetes.io/component: access
rules:
- apiGroups: [sluice.dev]
  resources: [jobrunnergroups]
  verbs: [get, list, watch, create, update, patch, delete]
- {apiGroups: [sluice.dev], resources: [jobrunnergroups/scale], verbs: [get, update, patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluice-runnergroup-viewer-role
  labels:
    app.kubernetes.io/component: access
    rbac.kueue.x-k8s.io/batch-admin: "true"
rules:
- {apiGroups: [sluice.dev], resources: [jobrunnergroups], verbs: [get, list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluice-runnerjob-editor-role
  labels:
    app.kubernetes.io/component: access
    rbac.kueue.x-k8s.io/batch-admin: "true"
    rbac.kueue.x-k8s.io/batch-user: "true"
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
rules:
- apiGroups: [sluice.dev]
  resources: [runnerjobs]
  verbs: [get, list, watch, create, update, patch, delete]
---
# Reading a RunnerJob includes its log and artifacts.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluice-runnerjob-viewer-role
  labels:
    app.kubernetes.io/component: access
rules:
- {apiGroups: [sluice.dev], resources: [runnerjobs], verbs: [get, list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluice-metrics-reader
  labels:
    app.kubernetes.io/component: access
rules:
- nonResourceURLs: [/metrics]
  verbs: [get]
