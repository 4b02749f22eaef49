apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
- apiservice.yaml
labels:
- pairs:
    app.kubernetes.io/name: sluice
