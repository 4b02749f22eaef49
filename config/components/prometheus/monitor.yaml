apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: sluice
  namespace: sluice-system
spec:
  # Makes the label job="sluice", which the alerts and the dashboard select.
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels: {app.kubernetes.io/name: sluice, app.kubernetes.io/component: metrics}
  endpoints:
  - port: https
    scheme: https
    path: /metrics
    interval: 30s
    # A LocalQueue's series have a namespace label of their own.
    honorLabels: true
    bearerTokenFile: /var/run/secrets/kubernetes.io/serviceaccount/token
    tlsConfig:
      # By default each replica signs its own certificate. docs/monitoring.md shows how to verify.
      insecureSkipVerify: true
