# shellcheck shell=bash
# What the steps are written in. run.sh sources this, and then each step in a subshell, with a
# $namespace of its own.
: "${root:?}" "${scratch:?}" "${namespace:=}"

# run.sh repeats the cause below the state of the cluster, where a reader of a long log looks.
die() { echo "$*" | tee "$scratch/cause" >&2; exit 1; }
shown() { echo "   - $*"; }
here() { kubectl --namespace "$namespace" "$@"; }
manager() { kubectl --namespace "${MANAGER_NAMESPACE:-sluice-system}" "$@"; }
apply() { here apply -f - >/dev/null; }

# These compare the output of CMD with a regular expression: `is` now, and `becomes` within 2 minutes.
matches() { # PATTERN CMD...
  seen=$("${@:2}" 2>"$scratch/errors") || seen+=$(<"$scratch/errors")
  [[ $seen =~ ^($1)$ ]]
}
is() { matches "$@" || die "${*:2}: got '$seen', want '$1'"; }
becomes() { (await 120 "${*:2}" matches "$@") || is "$@"; }
refused() { # PATTERN CMD...
  if seen=$("${@:2}" 2>&1); then die "${*:2}: was accepted"; fi
  [[ $seen =~ $1 ]] || die "${*:2}: got '$seen', want '$1'"
}

field() { here get "$1" --output "jsonpath={$2}"; } # KIND/NAME PATH
pods() { here get pods --selector "job-name=$1" --output "jsonpath={.items[*]${2:-.status.phase}}"; } # JOB [PATH]
condition() { # JOB TYPE FIELD, of the Job's Workload
  here get workloads --selector "kueue.x-k8s.io/job-uid=$(field "job/$1" .metadata.uid)" \
    --output "jsonpath={.items[*].status.conditions[?(@.type==\"$2\")].$3}"
}
runs() { becomes Running pods "$1"; }
waits() { # JOB [MESSAGE]
  becomes "${2:-.*insufficient.*}" condition "$1" QuotaReserved message
  is true field "job/$1" .spec.suspend
  is '' pods "$1"
}

new_namespace() {
  apply <<<"{apiVersion: v1, kind: Namespace, metadata: {name: $namespace, labels: {sluice.dev/e2e: 'true'}}}"
  becomes default field serviceaccount/default .metadata.name
}

object() { apply <<<"{apiVersion: kueue.x-k8s.io/v1beta2, kind: $1, metadata: {name: $2}, $3}"; } # KIND NAME FIELDS
flavor() { object ResourceFlavor "$1" "spec: {${2-}}"; }                                          # NAME [SPEC]

# A ClusterQueue and a LocalQueue, with room for SLOTS of the Jobs below in each flavor.
queue() { # NAME SLOTS "FLAVOR..." [SPEC]
  local name quotas=''
  for name in $3; do quotas+="{name: $name, resources: [{name: cpu, nominalQuota: $(($2 * 10))m}]},"; done
  object ClusterQueue "$1" "spec: {namespaceSelector: {},
    resourceGroups: [{coveredResources: [cpu], flavors: [$quotas]}], ${4-}}"
  object LocalQueue "$1" "spec: {clusterQueue: $1}"
  becomes Active field "clusterqueue/$1" .status.state
}

# A plain Job, not suspended. Unless SCRIPT is set, its pod ignores SIGTERM and runs until `release`.
job_text() { # NAME QUEUE; LABELS and POD add fields
  cat <<E
---
apiVersion: batch/v1
kind: Job
metadata: {name: $1, labels: {${2:+kueue.x-k8s.io/queue-name: $2,} ${LABELS-}}}
spec:
  template:
    spec: {
      restartPolicy: Never, automountServiceAccountToken: false, terminationGracePeriodSeconds: ${GRACE:-1},
      containers: [{name: main, image: "${POD_IMAGE:-busybox:1.37}", resources: {requests: {cpu: 10m}},
        command: [sh, -c, '${SCRIPT:-until [ -e /tmp/done ]; do sleep 0.2; done}']}], ${POD-}}
E
}
submit() { job_text "$@" | here create -f - >/dev/null; }
# The container may end before exec has reported back.
release() { here exec "$(pods "$1" .metadata.name)" -- touch /tmp/done 2>/dev/null || :; }
completes() { becomes True field "job/$1" '.status.conditions[?(@.type=="Complete")].status'; }
completed() { here get jobs --output json | jq '[.items[] | select(.status.completionTime)] | length'; }

# Records every change of the namespace's Jobs, in the order stored, for `audit`.
record_jobs() {
  process_start "$scratch/$namespace" kubectl --namespace "$namespace" get jobs --watch --output \
    'jsonpath={.metadata.name} {.spec.suspend} {.status.completionTime}{"\n"}'
}

# Checks that COUNT Jobs each started once and completed, and that SLOTS and no more ran at a time.
audit() { # COUNT SLOTS
  # shellcheck disable=SC2016 # These are awk's fields.
  becomes "started $1, completed $1, stopped 0, peak $2" awk '
    { running = $2 == "false" && NF == 2 }
    running && !was[$1] { started++; if (++now > peak) peak = now }
    !running && was[$1] { now--; NF == 3 ? completed++ : stopped++ }
    { was[$1] = running }
    END { printf "started %d, completed %d, stopped %d, peak %d", started, completed, stopped, peak }
  ' "$scratch/$namespace.log"
  process_stop "$scratch/$namespace" TERM
}

holder() { manager get lease c1f6bfd2.kueue.x-k8s.io --output 'jsonpath={.spec.holderIdentity}'; }
manager_pods() { manager get pods --selector app.kubernetes.io/component=manager --output "jsonpath={.items[*]$1}"; }

# Waits for two ready replicas, a leader, and webhooks that answer.
manager_ready() {
  manager rollout status deployment/sluice-controller-manager --timeout 180s >/dev/null
  becomes 'true true' manager_pods '.status.containerStatuses[0].ready'
  becomes 'sluice-controller-manager-.*' holder
  becomes true suspended_at_creation default any
}
suspended_at_creation() { # NAMESPACE QUEUE
  job_text probe "$2" | kubectl create --namespace "$1" --dry-run=server -f - --output 'jsonpath={.spec.suspend}'
}

no_complaints() {
  local logs
  logs=$(manager logs --selector app.kubernetes.io/component=manager --tail -1)
  ! grep -iE 'forbidden|missing permission' <<<"$logs" || die "the manager lacks a permission"
}

manifests() { kubectl kustomize "$root/config/$1" | sed "s|image: localhost/sluice:dev$|image: $IMAGE|"; }
install_from() { manifests "$1" | kubectl apply --server-side -f - >/dev/null; }

prometheus_api() { curl -sS --noproxy '*' "http://$(<"$scratch/prometheus.address")/api/v1/$1" "${@:2}"; }
query() { prometheus_api query --data-urlencode "query=$1" | jq -r '.error // .data.result[].value[1]'; }
