# What the manager may do: the requests that it sends, and no others.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: sluice-controller-manager
  namespace: sluice-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluice-manager-role
rules:
- apiGroups: [""]
  resources: [namespaces, limitranges, pods]
  verbs: [list, watch]
# It opens the gates of queued pods, deletes those that are evicted, and fails those that are cancelled.
- apiGroups: [""]
  resources: [pods]
  verbs: [get, patch, delete]
- apiGroups: [""]
  resources: [pods/status]
  verbs: [patch]
- apiGroups: [""]
  resources: [pods/finalizers]
  verbs: [update]
- apiGroups: [apps]
  resources: [statefulsets]
  verbs: [list, watch]
- apiGroups: [leaderworkerset.x-k8s.io]
  resources: [leaderworkersets]
  verbs: [list, watch]
- apiGroups: [""]
  resources: [events]
  verbs: [create]
- apiGroups: [node.k8s.io]
  resources: [runtimeclasses]
  verbs: [list, watch]
- apiGroups: [scheduling.k8s.io]
  resources: [priorityclasses]
  verbs: [list, watch]
# It deletes a Job only under objectRetentionPolicies.
- apiGroups: [batch]
  resources: [jobs]
  verbs: [get, list, watch, patch, delete]
- apiGroups: [batch]
  resources: [jobs/status]
  verbs: [patch]
# OwnerReferencesPermissionEnforcement asks this of whoever makes a Job the owner of a Workload.
- apiGroups: [batch]
  resources: [jobs/finalizers]
  verbs: [update]
- apiGroups: [kueue.x-k8s.io]
  resources: [workloadpriorityclasses]
  verbs: [list, watch]
- apiGroups: [kueue.x-k8s.io]
  resources: [cohorts, localqueues]
  verbs: [get, list, watch]
- apiGroups: [kueue.x-k8s.io]
  resources: [admissionchecks, clusterqueues, resourceflavors]
  verbs: [get, list, watch, patch]
- apiGroups: [kueue.x-k8s.io]
  resources: [workloads]
  verbs: [get, list, watch, create, patch, delete]
- apiGroups: [kueue.x-k8s.io]
  resources:
  - admissionchecks/status
  - clusterqueues/status
  - cohorts/status
  - localqueues/status
  - workloads/status
  verbs: [patch]
# To notice a job kind that is installed later. Only metadata is read.
- apiGroups: [apiextensions.k8s.io]
  resources: [customresourcedefinitions]
  verbs: [list, watch]
- apiGroups: [sluice.dev]
  resources: [concurrencypolicies, clusterconcurrencypolicies, placementpolicies]
  verbs: [get, list, watch]
- apiGroups: [sluice.dev]
  resources: [concurrencypolicies/status, clusterconcurrencypolicies/status]
  verbs: [patch]
- apiGroups: [sluice.dev]
  resources: [concurrencygroups]
  verbs: [get, list, watch, create, patch, delete]
- apiGroups: [sluice.dev]
  resources: [jobrunnergroups]
  verbs: [get, list, watch, patch]
# It deletes a RunnerJob only under ttlSecondsAfterFinished.
- apiGroups: [sluice.dev]
  resources: [runnerjobs]
  verbs: [get, list, watch, delete]
- apiGroups: [sluice.dev]
  resources: [jobrunnergroups/status, runnerjobs/status]
  verbs: [patch]
- apiGroups: [sluice.dev]
  resources: [jobrunnergroups/finalizers, runnerjobs/finalizers]
  verbs: [update]
# The pods of JobRunnerGroups, and the namespace of those that name none.
- apiGroups: [""]
  resources: [pods, namespaces]
  verbs: [create]
- apiGroups: [""]
  resources: [namespaces]
  resourceNames: [sluice-runners]
  verbs: [get]
- apiGroups: [tekton.dev]
  resources: [pipelines]
  verbs: [list, watch]
- apiGroups: [tekton.dev]
  resources: [pipelineruns, taskruns]
  verbs: [get, list, watch, patch]
- apiGroups: [tekton.dev]
  resources: [pipelineruns/finalizers, taskruns/finalizers]
  verbs: [update]
# The kinds that built-in descriptors serve.
- apiGroups: [jobset.x-k8s.io]
  resources: [jobsets]
  verbs: [get, list, watch, patch, delete]
- apiGroups: [kubeflow.org]
  resources: [mpijobs, pytorchjobs, tfjobs, xgboostjobs, paddlejobs, jaxjobs]
  verbs: [get, list, watch, patch, delete]
- apiGroups: [ray.io]
  resources: [rayjobs, rayclusters, rayservices]
  verbs: [get, list, watch, patch, delete]
- apiGroups: [trainer.kubeflow.org]
  resources: [trainjobs]
  verbs: [get, list, watch, patch, delete]
- apiGroups: [workload.codeflare.dev]
  resources: [appwrappers]
  verbs: [get, list, watch, patch, delete]
- apiGroups: [jobset.x-k8s.io]
  resources: [jobsets/finalizers]
  verbs: [update]
- apiGroups: [kubeflow.org]
  resources:
  - mpijobs/finalizers
  - pytorchjobs/finalizers
  - tfjobs/finalizers
  - xgboostjobs/finalizers
  - paddlejobs/finalizers
  - jaxjobs/finalizers
  verbs: [update]
- apiGroups: [ray.io]
  resources: [rayjobs/finalizers, rayclusters/finalizers, rayservices/finalizers]
  verbs: [update]
- apiGroups: [trainer.kubeflow.org]
  resources: [trainjobs/finalizers]
  verbs: [update]
- apiGroups: [workload.codeflare.dev]
  resources: [appwrappers/finalizers]
  verbs: [update]
- apiGroups: [trainer.kubeflow.org]
  resources: [clustertrainingruntimes, trainingruntimes]
  verbs: [list, watch]
- apiGroups: [admissionregistration.k8s.io]
  resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
  resourceNames: [sluice-mutating-webhook-configuration, sluice-validating-webhook-configuration]
  verbs: [list, watch, patch]
# To check who asks for /metrics.
- apiGroups: [authentication.k8s.io]
  resources: [tokenreviews]
  verbs: [create]
- apiGroups: [authorization.k8s.io]
  resources: [subjectaccessreviews]
  verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: sluice-manager-rolebinding
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: sluice-manager-role}
subjects:
- {kind: ServiceAccount, name: sluice-controller-manager, namespace: sluice-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: sluice-manager-role
  namespace: sluice-system
rules:
# RBAC cannot limit create to a name.
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [create]
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  resourceNames: [c1f6bfd2.kueue.x-k8s.io]
  verbs: [get, update]
- apiGroups: [""]
  resources: [secrets]
  resourceNames: [sluice-webhook-server-cert, sluice-runner-authority]
  verbs: [list, watch, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: sluice-manager-rolebinding
  namespace: sluice-system
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: sluice-manager-role}
subjects:
- {kind: ServiceAccount, name: sluice-controller-manager, namespace: sluice-system}
