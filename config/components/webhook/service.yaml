apiVersion: v1
kind: Service
metadata:
  name: sluice-webhook-service
  namespace: sluice-system
spec:
  selector: {app.kubernetes.io/name: sluice, app.kubernetes.io/component: manager}
  ports:
  - {name: https, port: 443, targetPort: webhook}
---
# The manager fills it in. It is made here so that the manager needs no right to create Secrets.
apiVersion: v1
kind: Secret
metadata:
  name: sluice-webhook-server-cert
  namespace: sluice-system
