#!/usr/bin/env bash
# Installs IMAGE on a cluster that runs pods, and plays steps/*.sh in order. `make e2e` calls it.
#
#   run.sh [STEP...]    a STEP is a part of a file's name; the first file, which installs, always runs
#
# With KUBECONFIG set it uses that cluster, which must have neither Sluice nor Kueue, and must be
# able to get IMAGE and POD_IMAGE (any busybox); kind is handed IMAGE_ARCHIVE. Without, it starts
# hack/node-cluster.sh. KEEP=1 leaves everything as it is at the end.
set -euo pipefail

root=$(realpath -- "$(dirname -- "$0")/../..")
PATH=${KUBE_BIN:-$root/.tools/bin}:$PATH
# shellcheck source=hack/process.sh
source "$root/hack/process.sh"
trap 'exit 130' INT TERM
: "${IMAGE:?}" "${IMAGE_ARCHIVE:?}"

if [[ -z ${KUBECONFIG-} ]]; then
  cluster=$root/hack/node-cluster.sh
  "$cluster" check
  # The steps run inside the cluster's network, which has no way out.
  "$root/hack/deps.sh" node runners
  state=$(mktemp -d -t sluice-node.XXXXXX)
  if [[ -n ${KEEP-} ]]; then echo "keeping the cluster in $state"; else trap '"$cluster" down "$state"' EXIT; fi
  "$cluster" up "$state"
  "$cluster" load "$state" "$IMAGE_ARCHIVE" >/dev/null
  NODE_CLUSTER=$state POD_IMAGE=localhost/busybox:local "$cluster" exec "$state" "$0" "$@"
  exit
fi

context=$(kubectl config current-context)
kinds=$(kubectl api-resources --api-group kueue.x-k8s.io --output name)
[[ -z $kinds ]] || die "$context has Kueue's or Sluice's CRDs, which this test would delete"
[[ $context != kind-* ]] || kind load image-archive --name "${context#kind-}" "$IMAGE_ARCHIVE"

scratch=$(mktemp -d -t sluice-e2e.XXXXXX)
# shellcheck source=test/e2e/verbs.sh
source "$root/test/e2e/verbs.sh"

finish() {
  local status=$? file
  if ((status == 1)); then
    here get clusterqueues,workloads,jobs,pods --output wide || :
    MANAGER_NAMESPACE=$(kubectl get pods --all-namespaces --selector app.kubernetes.io/name=sluice \
      --output 'jsonpath={.items[0].metadata.namespace}') || :
    manager logs --selector app.kubernetes.io/name=sluice --prefix --tail 25 || :
    echo "== ${name-} FAILED: $(cat "$scratch/cause" 2>/dev/null)"
  fi >&2
  for file in "$scratch"/*.pid; do process_stop "${file%.pid}" TERM; done
  if [[ -z ${KEEP-} && -z ${NODE_CLUSTER-} ]]; then
    "$root/hack/uninstall.sh" --purge >/dev/null
    kubectl delete namespaces,clusterrolebindings --selector sluice.dev/e2e >/dev/null
  fi
  [[ -n ${KEEP-} ]] || rm -rf "$scratch"
}
trap finish EXIT

wanted=$(IFS='|' && echo "$*")
steps=("$root"/test/e2e/steps/*.sh)
for step in "${steps[@]}"; do
  name=$(basename "$step" .sh) start=$SECONDS
  [[ $step == "${steps[0]}" || $name =~ ${wanted:-.} ]] || continue
  echo "== $name"
  namespace=e2e-${name#*-}
  rm -f "$scratch/cause"
  # shellcheck source=/dev/null
  (source "$step")
  echo "   passed in $((SECONDS - start)) s"
done
