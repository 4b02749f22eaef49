# A pod that passed as a group's would be sent its jobs, and would run on its quota whatever its size.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: sluice-makes-runner-pods
spec:
  failurePolicy: Fail
  matchConstraints:
    objectSelector:
      matchExpressions: [{key: sluice.dev/runner-group, operator: Exists}]
    resourceRules:
    - {apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [pods, pods/status]}
  variables:
  - name: isRunner
    expression: >-
      'sluice.dev/runner-group' in object.metadata.?labels.orValue({}) &&
      object.metadata.?ownerReferences.orValue([]).exists(owner, owner.kind == 'JobRunnerGroup' && owner.?controller.orValue(false))
  - name: wasRunner
    expression: >-
      oldObject != null && 'sluice.dev/runner-group' in oldObject.metadata.?labels.orValue({}) &&
      oldObject.metadata.?ownerReferences.orValue([]).exists(owner, owner.kind == 'JobRunnerGroup' && owner.?controller.orValue(false))
  validations:
  - expression: >-
      !variables.isRunner || variables.wasRunner ||
      authorizer.group('sluice.dev').resource('jobrunnergroups').subresource('status').check('patch').allowed()
    reason: Forbidden
    message: only Sluice makes the pods of a JobRunnerGroup; remove metadata.ownerReferences from a copy
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: sluice-makes-runner-pods
spec:
  policyName: sluice-makes-runner-pods
  validationActions: [Deny]
