#!/usr/bin/env bash
# Shows borrowing, spill-over, and a queue that freezes and thaws, checking each claim as it goes.
# Usage: demo.sh MANAGER, with kubectl-sluice beside it
set -euo pipefail

root=$(realpath -- "$(dirname -- "$0")/..")
PATH=${KUBE_BIN:-$root/.tools/bin}:$PATH
# shellcheck source=hack/process.sh
source "$root/hack/process.sh"

(($# == 1)) || die "usage: ${0##*/} MANAGER"
PATH=$(realpath -- "$(dirname -- "$1")"):$PATH
dir=$(mktemp -u -t sluice-demo.XXXXXXXX)
export KUBECONFIG=$dir/kubeconfig KUBECACHEDIR=$dir/cache
bold='' plain=''
[[ ! -t 1 ]] || bold=$'\e[1m' plain=$'\e[0m'

clean_up() {
  local status=$?
  trap '' INT TERM
  [[ $status != 1 || ! -e $dir/sluice.log ]] || tail -n 20 "$dir/sluice.log" >&2
  "$root/hack/sandbox.sh" down "$dir"
}
trap clean_up EXIT
trap 'exit 130' INT TERM

heading() { printf '\n%s%s%s\n' "$bold" "$*" "$plain"; }
say() { printf '  %s\n' "$*"; }
show() { echo && say "\$ kubectl $*" && kubectl "$@" | sed 's/^/  /'; }

# Waits until the JSONPath of what `kubectl get ARGS` finds matches PATTERN, and leaves it in $seen.
expect() { await 30 "$2 of ${*:3} to match $1" matches "$@"; } # PATTERN JSONPATH ARGS...
matches() { seen=$(kubectl get "${@:3}" --output "jsonpath=$2") && [[ $seen =~ ^$1$ ]]; }

# A Job's name starts with its team's letter.
submit() {
  sed "s/generateName: .*/name: $1/" "$root/config/samples/jobs/job.yaml" |
    kubectl create --namespace "team-${1:0:1}" -f - >/dev/null
}

runs_on() { # JOB FLAVOR
  expect "false $2" '{.spec.suspend} {.spec.template.spec.nodeSelector.example\.com/cpu}' \
    --namespace "team-${1:0:1}" job "$1"
  say "Job $1 starts, with the node selector example.com/cpu=$2."
}

waits() { # JOB PATTERN
  local team=(--namespace "team-${1:0:1}") uid
  uid=$(kubectl get "${team[@]}" job "$1" --output 'jsonpath={.metadata.uid}')
  expect "$2" '{.items[*].status.conditions[?(@.type=="QuotaReserved")].message}' \
    "${team[@]}" workloads --selector "kueue.x-k8s.io/job-uid=$uid"
  say "Job $1 waits."
  expect true '{.spec.suspend}' "${team[@]}" job "$1"
}

queues() { # "STATE PENDING ADMITTED" of team-a, then of team-b
  expect "$1,$2," '{range .items[*]}{.status.state} {.status.pendingWorkloads} {.status.admittedWorkloads},{end}' \
    clusterqueues
  show sluice tree --resource cpu
}

# The API server here has no route to the manager, so the plugin works the answer out by itself.
explains() { # PATTERN ARGS...
  local status=0
  seen=$(kubectl sluice explain "${@:2}" --from-objects) || status=$?
  echo && say "\$ kubectl sluice explain ${*:2} --from-objects"
  printf '  %s\n' "${seen//$'\n'/$'\n'  }" && echo
  [[ $status == 3 && $seen =~ $1 ]] || die "explain exited with $status, and was to say: $1"
}

heading "Starting etcd, kube-apiserver and Sluice, and applying config/samples"
"$root/hack/sandbox.sh" up "$dir" "$1"
say "Each team owns 4 fast CPUs, and team-a also owns 4 slow ones. Every Job below asks for 4."
queues "Active 0 0" "Active 0 0"

heading "1. Borrowing: team-a submits two Jobs while team-b is idle"
submit a1
runs_on a1 fast
submit a2
runs_on a2 fast
expect 4 '{.status.flavorsUsage[?(@.name=="fast")].resources[?(@.name=="cpu")].borrowed}' clusterqueue team-a
say "team-a has borrowed $seen fast CPUs from team-b."

heading "2. Spill-over: the cohort's fast CPUs are all taken, and team-a submits a third"
submit a3
runs_on a3 slow
queues "Active 0 3" "Active 0 0"

heading "3. The loan comes back: team-b submits a Job"
submit b1
waits b1 '.*insufficient.*cpu.*fast.*'
explains 'job/a2 in team-a.*set preemption.reclaimWithinCohort' job/b1 -n team-b
"$root/hack/sandbox.sh" finish "$dir" team-a a2
say "Job a2 finishes."
runs_on b1 fast

heading "4. Freezing: team-b is given quota in the flavor spot, which does not exist"
kubectl patch clusterqueue team-b --type json --patch '[{op: add, path: /spec/resourceGroups/0/flavors/-,
  value: {name: spot, resources: [{name: cpu, nominalQuota: 4}, {name: memory, nominalQuota: 16Gi}]}}]' >/dev/null
expect '.*spot.*' '{.status.conditions[?(@.reason=="FlavorNotFound")].message}' clusterqueue team-b
explains 'is Frozen.*missing ResourceFlavor.*spot' clusterqueue/team-b
submit b2
waits b2 '.*team-b.*inactive.*'
expect false '{.spec.suspend}' --namespace team-b job b1
say "Job b1 runs on."
queues "Active 0 2" "Frozen 1 1"

heading "5. Thawing: the flavor is created"
kubectl create -f - >/dev/null <<E
apiVersion: kueue.x-k8s.io/v1beta2
kind: ResourceFlavor
metadata: {name: spot}
spec: {nodeLabels: {example.com/cpu: spot}}
E
runs_on b2 spot
queues "Active 0 2" "Active 0 2"
show sluice list --all-namespaces --from-objects

heading "That is all. To try your own kubectl on the same setup, run: make sandbox"
