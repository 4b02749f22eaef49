apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: trainingruntimes.trainer.kubeflow.org}
spec:
  group: trainer.kubeflow.org
  names: {kind: TrainingRuntime, plural: trainingruntimes}
  scope: Namespaced
  versions:
  - name: v1alpha1
    served: true
    storage: true
    schema:
      openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
