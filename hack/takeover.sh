#!/usr/bin/env bash
# Replaces Kueue with Sluice in kubectl's current cluster, or Sluice with Kueue, while jobs run on.
# Each command is safe to run again. See docs/takeover.md.
#
#   takeover.sh stop-kueue DIR          save in DIR what the way back needs, and stop Kueue
#   takeover.sh start-sluice DIR IMAGE  start Sluice with Kueue's Configuration
#   takeover.sh stop-sluice
#   takeover.sh start-kueue DIR
#   takeover.sh resume                  let queued jobs be created again, as both starts do
#
# FORCE=1 stops a manager despite the blockers that kubectl sluice preflight lists.
set -euo pipefail

root=$(realpath -- "$(dirname -- "$0")/..")
# shellcheck source=hack/process.sh
source "$root/hack/process.sh"

kueue=app.kubernetes.io/name=kueue
kueue_manager=$kueue,app.kubernetes.io/component=controller
sluice=app.kubernetes.io/name=sluice
webhooks=mutatingwebhookconfigurations,validatingwebhookconfigurations
managed=kueue.x-k8s.io/managed
patience=600

usage() { die "usage: ${0##*/} stop-kueue DIR | start-sluice DIR IMAGE | stop-sluice | start-kueue DIR | resume"; }
say() { echo "== $*"; }
remove() { kubectl delete "$1" --selector "$2" | sed '/^No resources found/d'; }

preflight() {
  local status=0
  kubectl sluice preflight "$@" || status=$?
  ((status == 0)) || [[ $status == 3 && ${FORCE:-} == 1 ]] ||
    die "nothing was changed$( ((status != 3)) || echo "; FORCE=1 goes on despite the blockers")"
}

# Sets namespace, name and replicas.
find_manager() { # SELECTOR
  local found
  found=$(kubectl get deployments --all-namespaces --selector "$1" --output json |
    jq -r '.items[] | "\(.metadata.namespace) \(.metadata.name) \(.spec.replicas)"')
  [[ -n $found && $found != *$'\n'* ]] || die "exactly one Deployment must have the labels $1"
  read -r namespace name replicas <<<"$found"
}

is_stopped() { # SELECTOR
  local counts pods
  counts=$(kubectl get deployments --all-namespaces --selector "$1" --output json |
    jq '[.items[] | .spec.replicas, .status.replicas // 0] | add // 0') || return
  # A pod that is terminating still runs, and no Deployment counts it.
  pods=$(kubectl get pods --all-namespaces --selector "${1%%,*}" --output json |
    jq '[.items[] | select(.metadata.deletionTimestamp and .status.phase == "Running")] | length') || return
  ((counts + pods == 0))
}

stop_manager() { # SELECTOR
  find_manager "$1"
  kubectl scale deployment "$name" --namespace "$namespace" --replicas 0
  await $patience "$name to stop" is_stopped "$1"
}

await_manager() { # SELECTOR
  find_manager "$1"
  kubectl rollout status deployment "$name" --namespace "$namespace" --timeout ${patience}s
}

is_paused() {
  local answer
  answer=$(kubectl create --dry-run=server --namespace default --filename - 2>&1 <<<'{"apiVersion": "v1", "kind": "ConfigMap",
    "metadata": {"generateName": "probe-", "labels": {"kueue.x-k8s.io/queue-name": "probe"}}}') || :
  [[ $answer == *sluice-takeover* ]]
}

is_resumed() { ! is_paused; }

pause() {
  say "Refusing new queued jobs"
  kubectl apply --server-side --filename "$root/hack/takeover-pause.yaml"
  await 60 "the policy to take effect" is_paused
}

resume() {
  say "Accepting new queued jobs"
  kubectl delete --ignore-not-found --filename "$root/hack/takeover-pause.yaml"
  await 60 "the policy to go" is_resumed
}

kueue_crds() { # JQ_FILTER
  kubectl get crds --output json | jq -rc ".items[] | select(.spec.group == \"kueue.x-k8s.io\") | $1"
}

# An empty patch stores an object anew. One that has gone meanwhile needs none.
rewrite() { # CRD
  local objects namespace names errors
  objects=$(kubectl get "$1" --all-namespaces --output json | jq -r '
    .items | group_by(.metadata.namespace)[] | "\(.[0].metadata.namespace // "default") \(map(.metadata.name) | join(" "))"')
  [[ -n $objects ]] || return 0
  while read -r namespace names; do
    errors=$(xargs kubectl patch "$1" --namespace "$namespace" --type merge --patch '{}' <<<"$names" 2>&1 >/dev/null) && continue
    errors=$(sed -E '/\(NotFound\)|^Warning:|^[EW][0-9]{4} /d' <<<"${errors:-kubectl failed}")
    [[ -z $errors ]] || die "cannot rewrite $1: $errors"
  done <<<"$objects"
}

store_as_v1beta2() {
  local crds crd
  crds=$(kueue_crds 'select(any(.spec.versions[]; .storage and .name != "v1beta2")) | .metadata.name')
  [[ -z $crds ]] || die "upgrade Kueue first, as these do not store v1beta2: ${crds//$'\n'/ }"
  crds=$(kueue_crds 'select(.status.storedVersions != ["v1beta2"]) | .metadata.name')
  for crd in $crds; do
    say "Storing $crd as v1beta2"
    rewrite "$crd"
    kubectl patch crd "$crd" --subresource status --type merge --patch '{"status": {"storedVersions": ["v1beta2"]}}'
  done
}

save_objects() { # KINDS
  kubectl get "$1" --selector $kueue --output json |
    jq 'del(.items[] | .status, (.metadata | .uid, .resourceVersion, .creationTimestamp, .generation, .managedFields))'
}

restore_objects() { # FILE
  [[ $(jq '.items | length' "$1") == 0 ]] || kubectl apply --server-side --force-conflicts --filename "$1"
}

cluster_id() { kubectl get namespace kube-system --output 'jsonpath={.metadata.uid}'; }

check_folder() {
  local here
  here=$(cluster_id)
  [[ ! -e $dir/cluster || $(<"$dir/cluster") == "$here" ]] || die "$dir belongs to another cluster"
}

# What a stopped Kueue has left must not replace what a running one had. One that has come back may
# have been changed since.
save() {
  [[ ! -e $dir/undone ]] || rm -f "$dir/manager" "$dir/undone"
  [[ ! -e $dir/manager ]] || return 0
  find_manager $kueue_manager
  ((replicas > 0)) || die "Kueue has been stopped already: name the folder that was used then"
  say "Saving Kueue's registrations in $dir"
  mkdir -p "$dir"
  cluster_id >"$dir/cluster"
  kubectl sluice preflight --print-config >"$dir/configuration.yaml"
  save_objects $webhooks >"$dir/webhooks.json"
  save_objects apiservices >"$dir/apiservices.json"
  kueue_crds 'select(.spec.conversion.strategy == "Webhook") | "\(.metadata.name) \(.spec.conversion)"' >"$dir/conversions"
  echo "$namespace $name $replicas" >"$dir/manager"
}

load() {
  [[ -e $dir/manager ]] || die "$dir was not written by stop-kueue"
  [[ ! -e $dir/undone ]] || die "$dir is of a takeover that has been undone"
  check_folder
  read -r namespace name replicas <"$dir/manager"
}

set_conversion() { # CRD CONVERSION SERVES_V1BETA1
  local patch
  patch=$(kubectl get crd "$1" --output json | jq -c --argjson conversion "$2" --argjson served "$3" '
    [.spec.versions | to_entries[] | select(.value.name == "v1beta1") |
      {op: "replace", path: "/spec/versions/\(.key)/served", value: $served}] |
    if length == 0 then error("the CRD has no v1beta1: apply the CRDs of Kueue again") else . end |
    . + [{op: "replace", path: "/spec/conversion", value: $conversion}]')
  kubectl patch crd "$1" --type json --patch "$patch"
}

replace_all() { [[ -z $1 ]] || kubectl replace --filename - <<<"$1" >/dev/null; } # OBJECTS

# The API server converts an object to the version that each of its writers last used. Without Kueue
# that fails, and with it every server-side apply.
restate_managed_fields() { # CRD
  local objects
  objects=$(kubectl get "$1" --all-namespaces --show-managed-fields --output json | jq -c '
    def is_old: .apiVersion == "kueue.x-k8s.io/v1beta1";
    def renamed: {"f:cohort": "f:cohortName", "f:admissionChecks": "f:admissionChecksStrategy"}[.] // .;
    .items[] | select(any(.metadata.managedFields[]?; is_old)) | .apiVersion as $version |
    (.metadata.managedFields[] | select(is_old)) |=
      (.apiVersion = $version | (.fieldsV1["f:spec"] | objects) |= with_entries(.key |= renamed)) |
    .metadata.managedFields |= [group_by([.manager, .operation, .subresource])[] | reduce .[] as $entry ({}; . * $entry)]') &&
    replace_all "$objects"
}

# Sluice sees a pod by the label managed. Kueue adds that label to the gated pod of a StatefulSet or
# LeaderWorkerSet only together with the name of its group, and queues a pod that has just the label alone.
label_ungrouped_pods() { # SELECTOR LABEL_CHANGE
  local namespace pod
  kubectl get pods --all-namespaces --selector "$1" --field-selector status.phase=Pending --output json | jq -r '
    .items[] | select(any(.spec.schedulingGates[]?; .name == "kueue.x-k8s.io/admission")) | .metadata |
    select(.annotations["kueue.x-k8s.io/pod-suspending-parent"] // "" | test("^(statefulset|leaderworkerset)")) |
    select(.labels + .annotations | has("kueue.x-k8s.io/pod-group-name") | not) | "\(.namespace) \(.name)"' |
    while read -r namespace pod; do kubectl label pod "$pod" --namespace "$namespace" "$2"; done
}

# Kueue clears a field by leaving it out of a server-side apply, which works only for a field that it
# alone owns. An admission that Sluice wrote would outlive an eviction, and forbid any other.
hand_over_admissions() {
  local workloads
  workloads=$(kubectl get workloads.kueue.x-k8s.io --all-namespaces --show-managed-fields --output json | jq -c '
    def of($manager): .manager == $manager and .subresource == "status";
    .items[] | select(any(.status.conditions[]?; .type == "Finished" and .status == "True") | not) |
    select(any(.metadata.managedFields[]?; of("sluice"))) |
    .metadata.managedFields |= map(select(of("sluice") or of("kueue-admission") | not)) + [
      reduce (.[] | select(of("kueue-admission")),
                    (select(of("sluice")) | .fieldsV1["f:status"] |= with_entries(select(.key | test("^f:(admission|requeueState|resourceRequests)$")))))
        as $entry ({}; . * $entry) | .manager = "kueue-admission" | .operation = "Apply"]') &&
    replace_all "$workloads"
}

# Kueue starts a TrainJob through an entry of runtimePatches that it adds only as the job is created.
hand_over_train_jobs() {
  local crd namespace job patch
  crd=$(kubectl get crd trainjobs.trainer.kubeflow.org --ignore-not-found --output 'jsonpath={.metadata.name}')
  [[ -n $crd ]] || return 0
  kubectl get "$crd" --all-namespaces --output json | jq -r --arg manager kueue.x-k8s.io/manager '
    .items[] | select(.spec.suspend and all(.spec.runtimePatches[]?; .manager != $manager)) |
    (.spec.runtimePatches + [{$manager, trainingRuntimeSpec: {template: {spec: {}}}}]) as $runtimePatches |
    "\(.metadata.namespace) \(.metadata.name) \({metadata: .metadata | {resourceVersion}, spec: {$runtimePatches}})"' |
    while read -r namespace job patch; do
      kubectl patch "$crd" "$job" --namespace "$namespace" --type merge --patch "$patch" ||
        say "Kueue cannot start the TrainJob $namespace/$job: run stop-sluice again, or create it anew"
    done
}

# Going on would refuse new jobs, with no start to follow.
exit_if_replaced() { # SELECTOR SUCCESSOR_SELECTOR
  if is_stopped "$1" && ! is_stopped "$2"; then
    say "It has been replaced already; nothing was changed"
    exit
  fi
}

stop-kueue() {
  local crd
  check_folder
  exit_if_replaced $kueue_manager $sluice
  preflight
  store_as_v1beta2
  save
  pause
  # Before the manager, as they fail closed: without it no pod could be made in the whole cluster.
  say "Removing Kueue's webhooks and APIServices"
  remove $webhooks,apiservices $kueue
  say "Stopping Kueue"
  stop_manager $kueue_manager
  say "Turning v1beta1 off"
  while read -r crd _; do
    set_conversion "$crd" '{"strategy": "None"}' false
    await 120 "$crd to be rewritten" restate_managed_fields "$crd"
  done <"$dir/conversions"
}

# Only the leader adds the caBundle, together with the webhooks for the enabled kinds.
sluice_is_registered() {
  kubectl get $webhooks --selector $sluice --output json |
    jq -e '.items | length > 0 and all(.[]; all(.webhooks[]; .clientConfig.caBundle))' >/dev/null
}

start-sluice() { # IMAGE
  load
  is_stopped $kueue_manager || die "Kueue still runs: use stop-kueue first"
  say "Starting Sluice"
  label_ungrouped_pods "!$managed" "$managed=true"
  jq -n --arg overlay "$(realpath --relative-to "$dir" "$root/config/overlays/takeover")" --arg namespace "$namespace" \
    --arg image "$1" '{
    resources: [$overlay], namespace: $namespace,
    patches: [{target: {kind: "Deployment"},
               patch: [{op: "replace", path: "/spec/template/spec/containers/0/image", value: $image}] | tojson}],
    configMapGenerator: [{name: "sluice-manager-config", namespace: "kueue-system", behavior: "replace",
                          files: ["configuration.yaml"], options: {disableNameSuffixHash: true}}]}' >"$dir/kustomization.yaml"
  kubectl apply --server-side --force-conflicts --kustomize "$dir"
  await_manager $sluice
  await $patience "Sluice to lead, and to register its webhooks" sluice_is_registered
  resume
}

# Unlike uninstall.sh this leaves the finalizers, which Kueue needs and would not put back.
stop-sluice() {
  exit_if_replaced $sluice $kueue_manager
  preflight --to-kueue
  find_manager $sluice
  pause
  say "Removing Sluice's webhooks and APIService"
  remove $webhooks,apiservices $sluice
  say "Stopping Sluice"
  stop_manager $sluice
  say "Handing the Workloads, pods and TrainJobs over"
  await 120 "the Workloads to be rewritten" hand_over_admissions
  label_ungrouped_pods "$managed" "$managed-"
  hand_over_train_jobs
}

start-kueue() {
  local crd conversion
  load
  is_stopped $sluice || die "Sluice still runs: use stop-sluice first"
  say "Turning v1beta1 on"
  while read -r crd conversion; do set_conversion "$crd" "$conversion" true; done <"$dir/conversions"
  say "Starting Kueue"
  kubectl scale deployment "$name" --namespace "$namespace" --replicas "$replicas"
  await_manager $kueue_manager
  say "Restoring Kueue's webhooks and APIServices"
  restore_objects "$dir/webhooks.json"
  restore_objects "$dir/apiservices.json"
  resume
  touch "$dir/undone"
}

case ${1:-}/$# in
  stop-kueue/2 | start-sluice/3 | start-kueue/2) dir=$(realpath -m -- "$2") ;;
  stop-sluice/1 | resume/1) ;;
  *) usage ;;
esac
for program in kubectl kubectl-sluice jq; do command -v $program >/dev/null || die "$program is not on the PATH"; done
"$1" "${@:3}"
