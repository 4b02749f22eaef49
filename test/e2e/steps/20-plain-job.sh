# shellcheck shell=bash disable=SC2154
# A Job without `suspend: true` has no pod until it is admitted, and then has its flavor's placement.
new_namespace
flavor linux 'nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [
  {matchExpressions: [{key: kubernetes.io/os, operator: In, values: [linux]}]}]}}'
queue plain 1 linux

submit first plain
runs first
POD='affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [
        {matchExpressions: [{key: kubernetes.io/arch, operator: Exists}]}]}}}' submit second plain
waits second
shown "the first Job runs, and the second has no pod: $(condition second QuotaReserved message)"

refused 'denied the request' here patch job second --patch '{"spec": {"suspend": false}}'
refused 'denied the request' here label job first kueue.x-k8s.io/queue-name=other --overwrite
shown "unsuspending by hand, and moving a running Job, are refused"

release first
completes first
runs second
term='.spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms[0]'
is 'kubernetes.io/arch kubernetes.io/os|kubernetes.io/os kubernetes.io/arch' pods second "$term.matchExpressions[*].key"
shown "the second runs when the first has completed, with the flavor's affinity ANDed to its own"
release second
completes second
