apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: sluice-output
  namespace: sluice-system
  labels: {app.kubernetes.io/name: sluice}
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests: {storage: 20Gi}
