# Scraping and alerts for the Prometheus operator, and a dashboard for Grafana's sidecar.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
- alerts.yaml
- monitor.yaml
labels:
- pairs:
    app.kubernetes.io/name: sluice
configMapGenerator:
- name: sluice-dashboard
  namespace: sluice-system
  files: [dashboard.json]
  options:
    disableNameSuffixHash: true
    labels: {grafana_dashboard: "1"}
