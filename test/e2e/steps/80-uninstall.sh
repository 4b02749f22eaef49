# shellcheck shell=bash disable=SC2154
# Uninstalling in mid-run leaves the pods alone, and nothing waiting on a finalizer.
# shellcheck source=test/e2e/runner_verbs.sh
source "$root/test/e2e/runner_verbs.sh"
new_namespace
runner_group 0
becomes Ready why_not_ready
queue last 1 any
submit running last
runs running
submit waiting last
waits waiting
here patch clusterqueue last --type json --patch '[{op: add, path: /metadata/finalizers/0, value: example.com/other}]' >/dev/null
kubectl delete resourceflavor any --wait=false >/dev/null

"$root/hack/uninstall.sh" >/dev/null
is ' *example.com/other *' kubectl get clusterqueues,resourceflavors,workloads,jobrunnergroups --all-namespaces \
  --output 'jsonpath={.items[*].metadata.finalizers[*]}'
is '' here get resourceflavor any --ignore-not-found
is Running pods running
shown "only someone else's finalizer is left, and the pod still runs"

here patch clusterqueue last --type merge --patch '{"metadata": {"finalizers": null}}' >/dev/null
"$root/hack/uninstall.sh" --purge >/dev/null
is '' kubectl get -f <(manifests default) --ignore-not-found --output name
is '(Terminating)?' kubectl get namespace sluice-runners --ignore-not-found --output 'jsonpath={.status.phase}'
kubectl delete jobs --all --namespace "$namespace" >/dev/null
shown "with --purge, no object of the manifests is left"
