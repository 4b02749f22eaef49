# All of Sluice but its namespace. The Helm chart renders the same files.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- ../../crds
- ../components/manager
- ../components/rbac
- ../components/visibility
- ../components/webhook
labels:
- pairs:
    app.kubernetes.io/name: sluice
