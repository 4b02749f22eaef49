# Two pods of 2 CPUs each: kubectl create -n team-a -f config/samples/jobs/job.yaml
apiVersion: batch/v1
kind: Job
metadata:
  generateName: sample-
  labels:
    kueue.x-k8s.io/queue-name: main
spec:
  suspend: true # Where Sluice's webhooks are installed, they add this.
  parallelism: 2
  completions: 2
  template:
    spec:
      restartPolicy: Never
      containers:
      - name: main
        image: busybox:1.37
        command: [sleep, "30"]
        resources:
          requests: {cpu: 2, memory: 1Gi}
