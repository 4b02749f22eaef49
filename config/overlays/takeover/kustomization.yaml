# Sluice beside a stopped Kueue: in its namespace, and so on its Lease, and under its CRDs.
# hack/takeover.sh applies it. See docs/takeover.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: kueue-system
resources:
- ../../base
patches:
- target: {kind: CustomResourceDefinition, name: '.*\.kueue\.x-k8s\.io'}
  patch: |
    $patch: delete
    apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: any}
