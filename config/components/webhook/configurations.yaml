# The leader adds what depends on the cluster: caBundle, the namespaceSelector of job.sluice.dev, the
# match condition not-the-manager, and further webhooks for the enabled kinds and for what policies
# select. Leave those out here, so that applying this file again keeps them. See docs/webhooks.md.
# Without the annotation, AKS and the leader would rewrite each other's namespaceSelectors for ever.
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: sluice-mutating-webhook-configuration
  annotations: {admissions.enforcer/disabled: "true"}
webhooks:
- name: job.sluice.dev
  clientConfig:
    service: {name: sluice-webhook-service, namespace: sluice-system, path: /mutate-job}
  admissionReviewVersions: [v1]
  sideEffects: None
  failurePolicy: Fail
  reinvocationPolicy: IfNeeded
  timeoutSeconds: 10
  rules:
  - {apiGroups: [batch], apiVersions: [v1], resources: [jobs], operations: [CREATE]}
  matchConditions:
  - name: asks-for-quota
    expression: >-
      [object, oldObject].exists(job, job != null && (
      job.metadata.?labels[?'kueue.x-k8s.io/queue-name'].hasValue() ||
      job.metadata.?labels[?'kueue.x-k8s.io/prebuilt-workload-name'].hasValue() ||
      job.metadata.?annotations[?'kueue.x-k8s.io/prebuilt-workload-name'].hasValue()))
- name: quota.sluice.dev
  clientConfig:
    service: {name: sluice-webhook-service, namespace: sluice-system, path: /mutate-quota}
  admissionReviewVersions: [v1]
  sideEffects: None
  failurePolicy: Ignore
  timeoutSeconds: 3
  rules:
  - apiGroups: [kueue.x-k8s.io]
    apiVersions: [v1beta2]
    resources: [clusterqueues, resourceflavors]
    operations: [CREATE]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: sluice-validating-webhook-configuration
  annotations: {admissions.enforcer/disabled: "true"}
webhooks:
- name: job.sluice.dev
  clientConfig:
    service: {name: sluice-webhook-service, namespace: sluice-system, path: /validate-job}
  admissionReviewVersions: [v1]
  sideEffects: None
  failurePolicy: Fail
  timeoutSeconds: 10
  rules:
  - {apiGroups: [batch], apiVersions: [v1], resources: [jobs], operations: [CREATE, UPDATE]}
  matchConditions:
  - name: asks-for-quota
    expression: >-
      [object, oldObject].exists(job, job != null && (
      job.metadata.?labels[?'kueue.x-k8s.io/queue-name'].hasValue() ||
      job.metadata.?labels[?'kueue.x-k8s.io/prebuilt-workload-name'].hasValue() ||
      job.metadata.?annotations[?'kueue.x-k8s.io/prebuilt-workload-name'].hasValue()))
  # Any other update, such as the garbage collector's, goes through while the manager is down.
  - name: touches-what-is-guarded
    expression: >-
      request.operation == 'CREATE' ||
      oldObject.spec.?suspend.orValue(false) && !object.spec.?suspend.orValue(false) ||
      oldObject.spec.?parallelism != object.spec.?parallelism ||
      oldObject.spec.?completions != object.spec.?completions ||
      ['labels', 'annotations'].exists(part, [oldObject, object].exists(job,
      job.metadata[?part].orValue({}).exists(key, key.startsWith('kueue.x-k8s.io/') &&
      oldObject.metadata[?part][?key] != object.metadata[?part][?key])))
- name: quota.sluice.dev
  clientConfig:
    service: {name: sluice-webhook-service, namespace: sluice-system, path: /validate-quota}
  admissionReviewVersions: [v1]
  sideEffects: None
  failurePolicy: Ignore
  timeoutSeconds: 3
  rules:
  - apiGroups: [kueue.x-k8s.io]
    apiVersions: [v1beta2]
    resources: [clusterqueues, cohorts, resourceflavors]
    operations: [CREATE, UPDATE]
  matchConditions:
  - name: touches-what-is-guarded
    expression: >-
      request.operation == 'CREATE' || oldObject.?spec != object.?spec ||
      oldObject.metadata.?annotations != object.metadata.?annotations
