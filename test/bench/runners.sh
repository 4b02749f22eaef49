#!/usr/bin/env bash
# Installs IMAGE on a throwaway one-node cluster, and runs runners.py there. Usage: runners.sh ARCHIVE
set -euo pipefail

root=$(realpath -- "$(dirname -- "$0")/../..")
cluster=$root/hack/node-cluster.sh
trap 'exit 130' INT TERM
"$cluster" check
"$root/hack/deps.sh" node
state=$(mktemp -d -t sluice-node.XXXXXX)
trap '"$cluster" down "$state"' EXIT
"$cluster" up "$state"
"$cluster" load "$state" "$1" >/dev/null

kubectl() { "$cluster" exec "$state" kubectl "$@"; }
kubectl kustomize "$root/config/default" | sed "s|image: localhost/sluice:dev$|image: ${IMAGE:?}|" |
  kubectl apply --server-side -f - >/dev/null
kubectl --namespace sluice-system rollout status deployment/sluice-controller-manager --timeout 180s >/dev/null
"$cluster" exec "$state" "${PYTHON:-python3}" "$root/test/bench/runners.py"
