#!/usr/bin/env bash
# A manager and config/samples on a throwaway control plane. It has no nodes, so no pod ever runs.
#
#   sandbox.sh up DIR MANAGER               start it, unless it is up, and leave it running
#   sandbox.sh finish DIR NAMESPACE JOB     mark a Job complete, as the Job controller would
#   sandbox.sh down DIR                     stop it and delete DIR
set -euo pipefail

root=$(realpath -- "$(dirname -- "$0")/..")
PATH=${KUBE_BIN:-$root/.tools/bin}:$PATH
# shellcheck source=hack/process.sh
source "$root/hack/process.sh"

usage() { die "usage: ${0##*/} up DIR MANAGER | finish DIR NAMESPACE JOB | down DIR"; }

ready() {
  process_require "$dir/sluice"
  curl -fs --noproxy '*' --max-time 5 "http://$1/readyz" >/dev/null
}

up() {
  local health
  process_running "$dir/sluice" && process_running "$dir/kube-apiserver" && return
  [[ ! -e $dir/.control-plane ]] || down
  "$root/hack/control-plane.sh" up "$dir"
  trap down EXIT
  "$root/hack/control-plane.sh" crds "$dir"
  health=127.0.0.1:$(free_port)
  cat >"$dir/sluice.yaml" <<E
apiVersion: config.kueue.x-k8s.io/v1beta2
kind: Configuration
namespace: sluice-system
health: {healthProbeBindAddress: "$health"}
metrics: {bindAddress: "127.0.0.1:$(free_port)", enableClusterQueueResources: true}
webhook: {port: -1}
visibilityServer: {bindAddress: 127.0.0.1, bindPort: 0}
internalCertManagement: {enable: false}
leaderElection: {leaderElect: false}
integrations: {frameworks: [batch/job]}
# No pod will ever be ready here.
featureGates: {DisableWaitForPodsReady: true}
E
  # Where kubectl sluice looks for it.
  kubectl create configmap --namespace sluice-system sluice-manager-config \
    --from-file "configuration.yaml=$dir/sluice.yaml" >/dev/null
  process_start "$dir/sluice" "$1" --kubeconfig "$KUBECONFIG" --config "$dir/sluice.yaml"
  await 60 "the manager" ready "$health"
  kubectl apply -f "$root/config/samples" >/dev/null
  trap - EXIT
}

finish() {
  local now
  now=$(date -u +%FT%TZ)
  kubectl patch job --namespace "$1" "$2" --subresource status --type merge --patch "
    status:
      startTime: '$now'
      completionTime: '$now'
      conditions:
      - {type: SuccessCriteriaMet, status: 'True', lastTransitionTime: '$now'}
      - {type: Complete, status: 'True', lastTransitionTime: '$now'}" >/dev/null
}

down() {
  process_stop "$dir/sluice" TERM
  "$root/hack/control-plane.sh" down "$dir"
}

(($# >= 2)) || usage
dir=$(realpath -m -- "$2")
export KUBECONFIG=$dir/kubeconfig KUBECACHEDIR=$dir/cache
case $1:$# in
  up:3 | finish:4 | down:2) "$1" "${@:3}" ;;
  *) usage ;;
esac
