# ../manager/configuration.yaml, but with the certificate read from a folder.
apiVersion: config.kueue.x-k8s.io/v1beta2
kind: Configuration
health:
  healthProbeBindAddress: :8081
metrics:
  bindAddress: :8443
  enableClusterQueueResources: true
webhook:
  port: 9443
  certDir: /etc/certificate
internalCertManagement:
  enable: false
  webhookServiceName: sluice-webhook-service
  webhookSecretName: sluice-webhook-server-cert
leaderElection:
  leaderElect: true
clientConnection:
  qps: 300
  burst: 500
integrations:
  frameworks:
  - batch/job
  - pod
  - deployment
  - statefulset
  - leaderworkerset.x-k8s.io/leaderworkerset
  - jobset.x-k8s.io/jobset
  - kubeflow.org/mpijob
  - ray.io/rayjob
  - ray.io/raycluster
  - ray.io/rayservice
  - trainer.kubeflow.org/trainjob
  - workload.codeflare.dev/appwrapper
  - tekton.dev/pipelinerun
  - tekton.dev/taskrun
