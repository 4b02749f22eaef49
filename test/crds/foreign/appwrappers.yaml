apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: appwrappers.workload.codeflare.dev}
spec:
  group: workload.codeflare.dev
  names: {kind: AppWrapper, plural: appwrappers}
  scope: Namespaced
  versions:
  - name: v1beta2
    served: true
    storage: true
    subresources: {status: {}}
    schema:
      openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
