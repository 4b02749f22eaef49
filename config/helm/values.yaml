# With these values the chart renders what config/base does. The objects' names are fixed, since a
# cluster has one queue manager.

image: localhost/sluice:dev
imagePullPolicy: IfNotPresent
imagePullSecrets: []
replicas: 2
# Merged over the requests and limits in components/manager/manager.yaml.
resources: {}
nodeSelector: {}
tolerations: []
priorityClassName: ""
podAnnotations: {}
# Added to the manager's flags.
args: []
# Merged over components/manager/configuration.yaml. A change restarts the pods, one at a time.
configuration: {}

# Where the logs and artifacts of RunnerJobs are kept. See docs/runner-output.md.
output:
  # A PersistentVolumeClaim that every replica can mount.
  claimName: ""
  # A Secret with the keys of the bucket that configuration.runners.output.s3 names.
  s3SecretName: ""
crds:
  # They are upgraded with the chart, and kept when it is uninstalled.
  enabled: true
certManager:
  # Take the serving certificate from cert-manager, which must be installed.
  enabled: false
visibilityAPI:
  # Register Kueue's visibility API. While no manager answers, deleting a namespace then hangs.
  enabled: false
prometheus:
  # Add a ServiceMonitor, alert rules and a Grafana dashboard. Needs the Prometheus operator.
  enabled: false
  # For the operator's selectors, such as {release: kube-prometheus-stack}.
  labels: {}
