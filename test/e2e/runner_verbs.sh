# shellcheck shell=bash disable=SC2154
# What the steps about runners are written in. Groups are cluster-scoped, so they bear the step's name.

runner_group() { # PODS [SPEC]
  apply <<E
apiVersion: sluice.dev/v1alpha1
kind: JobRunnerGroup
metadata: {name: $namespace}
spec: {
  cluster: e2e, namespace: $namespace, image: "${POD_IMAGE:-busybox:1.37}", scaling: {manual: {desiredPods: $1}},
  podTemplate: {spec: {automountServiceAccountToken: false, terminationGracePeriodSeconds: 5,
    securityContext: {runAsNonRoot: true, runAsUser: 1000, seccompProfile: {type: RuntimeDefault}},
    containers: [{name: main, resources: {requests: {cpu: 10m}},
      securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}}]}}, ${2-}}
E
}
runner_job() { # NAME SCRIPT [SPEC]
  apply <<<"{apiVersion: sluice.dev/v1alpha1, kind: RunnerJob, metadata: {name: $1},
    spec: {runnerGroup: $namespace, script: '$2', ${3-}}}"
}
outcome() { here get "runnerjob/$1" --output 'jsonpath={.status.phase} {.status.reason} {.status.exitCode}'; }
runners() { here get "jobrunnergroup/$namespace" --output 'jsonpath={.status.readyPods} ready, {.status.busyPods} busy of {.status.pods}'; }
why_not_ready() { field "jobrunnergroup/$namespace" '.status.conditions[0].reason'; }

# A script that notes each start, and runs until `let_go`.
# shellcheck disable=SC2034 # The steps use it.
held='echo started >>/tmp/starts; until [ -e /tmp/done ]; do sleep 0.1; done'
on_runner() { here exec --container main "$(field "runnerjob/$1" .status.pod)" -- "${@:2}"; } # JOB CMD...
has_started() { becomes started on_runner "$1" cat /tmp/starts; }
let_go() { on_runner "$1" touch /tmp/done 2>/dev/null || :; }
