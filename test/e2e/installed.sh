#!/usr/bin/env bash
# Checks that sluice admits a Job when it is installed outside the checkout: from the release
# tarball, and by `make install` in a clone that is then deleted. Usage: installed.sh TARBALL
set -euo pipefail

root=$(realpath -- "$(dirname -- "$0")/../..")
PATH=${KUBE_BIN:-$root/.tools/bin}:$PATH
# shellcheck source=hack/process.sh
source "$root/hack/process.sh"

scratch=$(mktemp -d -t sluice-installed.XXXXXX)
trap '"$root/hack/sandbox.sh" down "$scratch/sandbox"; rm -rf "$scratch"' EXIT
export KUBECONFIG=$scratch/sandbox/kubeconfig KUBECACHEDIR=$scratch/cache

mkdir "$scratch/tarball"
tar -xzf "$1" -C "$scratch/tarball" --strip-components 1
[[ $(ldd "$scratch/tarball/bin/sluice") =~ $scratch/tarball/[^\ ]*libcurl ]] ||
  die "the tarball's program does not load the tarball's libraries"

git clone --quiet "$root" "$scratch/source"
env -u MAKEFLAGS -u MAKELEVEL -u BUILD make -C "$scratch/source" install PREFIX="$scratch/clone" >/dev/null
rm -rf "$scratch/source"

cd /
for way in tarball clone; do
  "$root/hack/sandbox.sh" up "$scratch/sandbox" "$scratch/$way/bin/sluice"
  job=$(kubectl create --namespace team-a -f "$root/config/samples/jobs/job.yaml" --output name)
  kubectl wait --namespace team-a "$job" --for 'jsonpath={.spec.suspend}=false' --timeout 60s >/dev/null
  echo "from the $way, $("$scratch/$way/bin/sluice" --version) admitted $job"
  "$root/hack/sandbox.sh" down "$scratch/sandbox"
done
