# docs/configuration.md lists every field.
apiVersion: config.kueue.x-k8s.io/v1beta2
kind: Configuration
health:
  healthProbeBindAddress: :8081
metrics:
  bindAddress: :8443
  enableClusterQueueResources: true
webhook:
  port: 9443
internalCertManagement:
  enable: true
  webhookServiceName: sluice-webhook-service
  webhookSecretName: sluice-webhook-server-cert
leaderElection:
  leaderElect: true
clientConnection:
  qps: 300
  burst: 500
integrations:
  frameworks: [batch/job]
