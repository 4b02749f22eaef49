# shellcheck shell=bash disable=SC2154
# RunnerJobs end in each way on warm pods, which take quota and scale both ways.
# shellcheck source=test/e2e/runner_verbs.sh
source "$root/test/e2e/runner_verbs.sh"
new_namespace
kubectl label namespace "$namespace" pod-security.kubernetes.io/enforce=restricted >/dev/null
queue runners 2 any
apply <<<"{apiVersion: sluice.dev/v1alpha1, kind: JobRunnerGroup, metadata: {name: plain},
  spec: {cluster: e2e, image: '${POD_IMAGE:-busybox:1.37}', scaling: {manual: {desiredPods: 1}}}}"
runner_group 1 'queueName: runners'
becomes '1 ready, 0 busy of 1' runners
kubectl scale jobrunnergroup "$namespace" --replicas 3 >/dev/null
becomes '2 ready, 0 busy of 2' runners
becomes WaitingForQuota why_not_ready
shown "scaled to 3, two non-root pods are ready under the restricted profile, and the third waits for quota"

becomes 1 field jobrunnergroup/plain .status.readyPods
is 'pod/plain-.*' kubectl get pods --namespace sluice-runners --output name
kubectl delete jobrunnergroup plain --wait=false >/dev/null
shown "a group that names no namespace is ready in sluice-runners, which the manager made"

queue runners 3 any
# shellcheck disable=SC2016 # The runner's shell expands it.
runner_job succeeds 'test "$GREETING" = hello' 'env: [{name: GREETING, value: hello}]'
runner_job fails 'exit 42'
runner_job overruns 'sleep 600' 'timeout: 1s'
runner_job cancelled "$held"
runner_job killed "$held"
runner_job outlasts "$held"
becomes 'Succeeded Completed 0' outcome succeeds
becomes NotKept field runnerjob/succeeds .status.output.state
becomes 'Failed Error 42' outcome fails
becomes 'Failed TimedOut .*' outcome overruns
shown "a job succeeds, one fails with its exit code, and one times out"

has_started cancelled
here patch runnerjob cancelled --type merge --patch '{"spec": {"cancel": true}}' >/dev/null
has_started killed
here delete pod "$(field runnerjob/killed .status.pod)" --wait=false >/dev/null
becomes 'Canceled Canceled .*' outcome cancelled
becomes 'Failed RunnerLost .*' outcome killed
has_started outlasts
becomes '2 ready, 1 busy of 3' runners
is '' here get workloads --output 'jsonpath={.items[*].status.conditions[?(@.type=="Evicted")].type}'
shown "one is cancelled and one loses its pod; each used pod was replaced on the same quota"

kubectl scale jobrunnergroup "$namespace" --replicas 0 >/dev/null
becomes '0 ready, 1 busy of 1' runners
kubectl delete jobrunnergroup "$namespace" --wait=false >/dev/null
becomes Terminating why_not_ready
let_go outlasts
becomes 'Succeeded Completed 0' outcome outlasts
becomes '' here get pods,workloads --output name
becomes '' kubectl get jobrunnergroup "$namespace" --ignore-not-found --output name
no_complaints
shown "scaling to 0 and deleting the group let the last job finish, and leave no pod or Workload"
