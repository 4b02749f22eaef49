# shellcheck shell=bash disable=SC2154
# A pod group starts together or not at all, a Deployment scales only as far as its quota, and a
# StatefulSet is admitted whole.
new_namespace
flavor gated 'nodeLabels: {kubernetes.io/os: linux}'
queue pods 3 gated

spec="automountServiceAccountToken: false, terminationGracePeriodSeconds: 1,
  containers: [{name: main, image: '${POD_IMAGE:-busybox:1.37}', resources: {requests: {cpu: 10m}}, command: [sleep, '600']}]"
member() { # NAME
  apply <<<"{apiVersion: v1, kind: Pod, spec: {restartPolicy: Never, $spec}, metadata: {name: $1,
    labels: {app: group, kueue.x-k8s.io/queue-name: pods, kueue.x-k8s.io/pod-group-name: group},
    annotations: {kueue.x-k8s.io/pod-group-total-count: '2'}}}"
}
replicated() { # KIND NAME REPLICAS
  apply <<<"{apiVersion: apps/v1, kind: $1, metadata: {name: $2, labels: {kueue.x-k8s.io/queue-name: pods}},
    spec: {replicas: $3, selector: {matchLabels: {app: $2}}, template: {metadata: {labels: {app: $2}}, spec: {$spec}}}}"
}
states() { here get pods --selector "app=$1" --no-headers 2>/dev/null | awk '{ print $3 }' | sort | xargs; }

replicated Deployment web 4
becomes 'Running Running Running SchedulingGated' states web
shown "a Deployment of 4 replicas runs the 3 that its quota allows"

here scale deployment/web --replicas 2 >/dev/null
becomes 'Running Running' states web
member first
becomes '.*waits for 1 more.*' field pod/first '.status.conditions[?(@.type=="sluice.dev/HeldBack")].message'
member second
becomes '.*insufficient.*' field workload/group '.status.conditions[?(@.type=="QuotaReserved")].message'
is 'SchedulingGated SchedulingGated' states group
shown "with room for one pod, neither pod of a group of two starts"

here delete deployment/web >/dev/null
becomes 'Running Running' states group
is linux field pod/second '.spec.nodeSelector.kubernetes\.io/os'
shown "both start, on their flavor, once there is room for both"

replicated StatefulSet db 2
becomes SchedulingGated states db
here delete workload/group --wait=false >/dev/null
becomes 'Running Running' states db
is '' states group
shown "deleting the group's Workload deletes its pods, and then a StatefulSet of two starts"

here delete statefulset/db --wait=false >/dev/null
for name in old new; do
  apply <<<"{apiVersion: v1, kind: Pod, spec: {restartPolicy: Always, $spec}, metadata: {name: $name,
    annotations: {sluice.dev/concurrency-group: preview, sluice.dev/concurrency-policy: Replace}}}"
  becomes Running field "pod/$name" .status.phase
done
is Failed field pod/old .status.phase
shown "Replace has the kubelet fail a running pod before its successor starts"

here delete pods old new --wait=false >/dev/null
becomes '' here get pods,workloads --output name
shown "no pod and no Workload is left behind"
