# shellcheck shell=bash disable=SC2154
# The chart installs, and an upgrade that replaces both replicas under load loses nothing.
"$root/hack/uninstall.sh" --purge >/dev/null
MANAGER_NAMESPACE=$namespace-system
chart() {
  helm "$1" sluice "$root/config/helm" --namespace "$MANAGER_NAMESPACE" --set "image=$IMAGE" "${@:2}" \
    >"$scratch/helm.log" 2>&1 || die "$(<"$scratch/helm.log")"
}
namespace=$MANAGER_NAMESPACE new_namespace
chart install
manager_ready
shown "installed in $MANAGER_NAMESPACE"

new_namespace
flavor any
queue default 4 any
becomes true suspended_at_creation "$namespace" ''
record_jobs
old_pods=$(manager_pods .metadata.name)
replaced() { [[ ! $(manager_pods .metadata.name) =~ ${old_pods// /|} ]]; }

# No request is tried twice, so one that the webhooks drop fails the step. The dry runs come in
# between to keep the webhooks busier than the node could keep up with.
count=0
load() {
  SCRIPT='sleep 2' submit "job-$((++count))" ''
  for _ in {1..20}; do job_text probe default; done | here create --dry-run=server -f - >/dev/null
}
# These run until released, so the queue fills however slowly they come.
while ((count < 4)); do submit "job-$((++count))" ''; done
for number in {1..4}; do runs "job-$number"; done
load
for number in {1..4}; do release "job-$number"; done
chart upgrade --set configuration.clientConnection.qps=301 &
upgrade=$! deadline=$((SECONDS + 180))
until replaced; do
  ((SECONDS < deadline)) || die "the upgrade did not replace the pods"
  load
done
wait "$upgrade"
audit "$count" 4
no_complaints
shown "$count Jobs and $((count * 20)) dry runs came during the upgrade: none was refused, lost or run past quota"

helm uninstall sluice --namespace "$MANAGER_NAMESPACE" >/dev/null
is Active field clusterqueue/default .status.state
"$root/hack/uninstall.sh" --purge >/dev/null
is '' kubectl get -f <(manifests default) --ignore-not-found --output name
shown "helm uninstall keeps the queues, and uninstall.sh --purge leaves nothing"
