# For a cluster that ran Kueue: its namespace, and so its Lease, and its names for the roles that
# people are bound to.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: kueue-system
resources:
- ../../default
replacements:
- source: {kind: Namespace, options: {delimiter: "-", index: 0}}
  targets:
  - select: {kind: ClusterRole, labelSelector: app.kubernetes.io/component=access}
    options: {delimiter: "-", index: 0}
