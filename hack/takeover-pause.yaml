# While no manager's webhooks are registered, a new job would start without quota. So it is refused.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: sluice-takeover
  labels: {app.kubernetes.io/name: sluice-takeover}
spec:
  failurePolicy: Ignore
  matchConstraints:
    resourceRules:
    - {apiGroups: ["*"], apiVersions: ["*"], resources: ["*"], operations: [CREATE], scope: Namespaced}
    excludeResourceRules:
    - {apiGroups: [kueue.x-k8s.io], apiVersions: ["*"], resources: ["*"], operations: [CREATE]}
  validations:
  # What has the label podset is part of a job that has been admitted.
  - expression: >-
      object.metadata.?labels[?'kueue.x-k8s.io/podset'].hasValue() ||
      ![object.metadata.?labels.orValue({}), object.metadata.?annotations.orValue({})].exists(marks,
      ['queue-name', 'prebuilt-workload-name', 'pod-suspending-parent'].exists(key, 'kueue.x-k8s.io/' + key in marks))
    message: the queue manager is being replaced; try again in a minute
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: sluice-takeover
  labels: {app.kubernetes.io/name: sluice-takeover}
spec:
  policyName: sluice-takeover
  validationActions: [Deny]
