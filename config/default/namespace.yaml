apiVersion: v1
kind: Namespace
metadata:
  name: sluice-system
  labels:
    app.kubernetes.io/name: sluice
    pod-security.kubernetes.io/enforce: restricted
---
# Where a JobRunnerGroup that names no namespace runs.
apiVersion: v1
kind: Namespace
metadata:
  name: sluice-runners
  labels:
    app.kubernetes.io/name: sluice
