apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: paddlejobs.kubeflow.org}
spec:
  group: kubeflow.org
  names: {kind: PaddleJob, plural: paddlejobs}
  scope: Namespaced
  versions:
  - name: v1
    served: true
    storage: true
    subresources: {status: {}}
    schema:
      openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
