# How kubectl sluice reaches the manager: through the API server's proxy, with a Pass.
apiVersion: v1
kind: Service
metadata:
  name: sluice-visibility-server
  namespace: sluice-system
spec:
  selector: {app.kubernetes.io/name: sluice, app.kubernetes.io/component: manager}
  ports:
  - {name: https, port: 443, targetPort: visibility}
---
# Anyone may knock. The manager authenticates and authorizes each call.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: sluice-visibility-proxy
  namespace: sluice-system
rules:
- apiGroups: [""]
  resources: [services/proxy]
  resourceNames: ["https:sluice-visibility-server:https"]
  verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: sluice-visibility-proxy
  namespace: sluice-system
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: sluice-visibility-proxy}
subjects:
- {apiGroup: rbac.authorization.k8s.io, kind: Group, name: "system:authenticated"}
---
# The manager tries this policy with each Pass, and trusts none while it is not in force.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: sluice-pass-names-its-creator
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - {apiGroups: [sluice.dev], apiVersions: ["*"], operations: [CREATE], resources: [passes]}
  validations:
  - expression: >-
      object.spec.username == request.userInfo.username &&
      object.spec.?uid.orValue('') == request.userInfo.?uid.orValue('') &&
      object.spec.?groups.orValue([]) == request.userInfo.?groups.orValue([]) &&
      object.spec.?extra.orValue({}) == request.userInfo.?extra.orValue({})
    message: spec must be the creator's own identity
  - expression: "!has(object.metadata.finalizers)"
    message: a Pass has no finalizers
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: sluice-pass-names-its-creator
spec:
  policyName: sluice-pass-names-its-creator
  validationActions: [Deny]
---
# The manager creates a Pass only in a dry run, to try the policy.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluice-manager-passes
rules:
- {apiGroups: [sluice.dev], resources: [passes], verbs: [get, list, create, delete]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: sluice-manager-passes
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: sluice-manager-passes}
subjects:
- {kind: ServiceAccount, name: sluice-controller-manager, namespace: sluice-system}
