# shellcheck shell=bash disable=SC2154
# A preemptor starts only when its victim's pod has gone, and the victim moves to another flavor.
new_namespace
flavor first 'nodeLabels: {kubernetes.io/os: linux}, tolerations: [{key: example.com/first, operator: Exists}]'
flavor second 'nodeTaints: [{key: example.com/second, effect: NoSchedule}], nodeAffinity: {
  preferredDuringSchedulingIgnoredDuringExecution: [
    {weight: 7, preference: {matchExpressions: [{key: example.com/second, operator: Exists}]}}]}'
object WorkloadPriorityClass urgent 'value: 100'
queue preempting 1 'first second' 'preemption: {withinClusterQueue: LowerPriority}'

GRACE=600 POD='tolerations: [{key: example.com/second, operator: Exists}]' submit victim preempting
runs victim
is '.*example.com/first.*' pods victim .spec.tolerations
old_pod=$(pods victim .metadata.name)

LABELS='kueue.x-k8s.io/priority-class: urgent' submit preemptor preempting
becomes Preempted condition victim Evicted reason
becomes 1 field job/victim .status.terminating
waits preemptor '.+'
shown "while the victim's pod is stopping, the preemptor has none"

release victim
runs preemptor
is '|Succeeded|Failed' here get pod "$old_pod" --ignore-not-found --output 'jsonpath={.status.phase}'
runs victim
is 7 pods victim '.spec.affinity.nodeAffinity.preferredDuringSchedulingIgnoredDuringExecution[*].weight'
is '' pods victim .spec.nodeSelector
is '' pods victim '.spec.tolerations[?(@.key=="example.com/first")]'
shown "then the preemptor runs, and so does the victim, on the second flavor with no trace of the first"
release victim
release preemptor
