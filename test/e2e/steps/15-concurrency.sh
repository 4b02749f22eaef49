# shellcheck shell=bash disable=SC2154
# Starts two CronJobs in one group, which wait for their minute while other steps run.
new_namespace
process_start "$scratch/$namespace" kubectl --namespace "$namespace" get pods --watch --output-watch-events \
  --output 'jsonpath={.type} {.object.metadata.name} {.object.status.phase}{"\n"}'

for name in backup restore; do
  SCRIPT='sleep 2' job_text "$name" '' |
    kubectl annotate --local -f - --output json sluice.dev/concurrency-group=database |
    jq '{apiVersion, kind: "CronJob", metadata: {name: .metadata.name}, spec: {schedule: "* * * * *",
      jobTemplate: {metadata: {annotations: .metadata.annotations}, spec}}}' | apply
done
