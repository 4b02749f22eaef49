# shellcheck shell=bash disable=SC2154
# The leader dies while a backlog drains, and no more Jobs ever run than the quota allows. A
# RunnerJob runs meanwhile: the next leader finds it, and does not start it again.
# shellcheck source=test/e2e/runner_verbs.sh
source "$root/test/e2e/runner_verbs.sh"
new_namespace
runner_group 1 'reusePods: true'
runner_job survives "$held; exit 7"
has_started survives
queue draining 3 any
record_jobs
for number in {1..15}; do SCRIPT='sleep 1' job_text "job-$number" draining; done | here create -f - >/dev/null
becomes '[1-9]' completed

changed() { [[ $(holder) != "$old" ]]; }
old=$(holder)
pod=${old%_*}
no_complaints
if [[ -n ${NODE_CLUSTER-} ]]; then
  container=$(manager get pod "$pod" --output 'jsonpath={.status.containerStatuses[0].containerID}')
  "$root/hack/node-cluster.sh" kill "$NODE_CLUSTER" "${container#*://}"
  becomes 137 manager get pod "$pod" --output 'jsonpath={.status.containerStatuses[0].lastState.terminated.exitCode}'
  shown "the leader got SIGKILL with $(completed) of 15 Jobs completed"
else
  manager delete pod "$pod" --grace-period 0 --force >/dev/null 2>&1
fi
await 60 "another leader" changed

audit 15 3
shown "under the next leader all 15 completed: each started once, and at most 3 ran at a time"

let_go survives
becomes 'Failed Error 7' outcome survives
is started on_runner survives cat /tmp/starts
runner_job next true
becomes 'Succeeded Completed 0' outcome next
is "$(field runnerjob/survives .status.podUID)" field runnerjob/next .status.podUID
shown "a RunnerJob that ran across the change started once and kept its exit code, and its pod took another"
kubectl delete jobrunnergroup "$namespace" >/dev/null
manager_ready
