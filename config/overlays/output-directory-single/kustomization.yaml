# For storage that only one node can mount: one replica, which stops before the next starts.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- ../output-directory
patches:
- target: {kind: PersistentVolumeClaim, name: sluice-output}
  patch: |
    - {op: replace, path: /spec/accessModes, value: [ReadWriteOnce]}
- target: {kind: Deployment, name: sluice-controller-manager}
  patch: |
    - {op: replace, path: /spec/replicas, value: 1}
    - {op: replace, path: /spec/strategy/rollingUpdate, value: {maxSurge: 0, maxUnavailable: 1}}
