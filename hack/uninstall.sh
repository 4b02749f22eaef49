#!/usr/bin/env bash
# Removes Sluice from kubectl's current cluster, however it was installed, and leaves no object
# waiting on its finalizer. It is safe to run again.
#
#   uninstall.sh           keep the CRDs, and so the queues and Workloads
#   uninstall.sh --purge   delete those too, and the namespace sluice-runners if the manager made it
set -euo pipefail

ours=(--selector app.kubernetes.io/name=sluice)
finalizer=kueue.x-k8s.io/resource-in-use

# Prints "NAMESPACE POSITION NAME" for each object of a kind that has the finalizer.
holders() {
  # shellcheck disable=SC2016 # These are the template's variables.
  kubectl get "$1" --all-namespaces --output go-template='
    {{- range .items}}{{$m := .metadata}}{{range $i, $f := $m.finalizers}}{{if eq $f "'"$finalizer"'"}}
    {{- or $m.namespace "-"}} {{$i}} {{$m.name}}{{"\n"}}{{end}}{{end}}{{end}}'
}

release() {
  local found namespace position names
  for _ in 1 2 3 4 5; do # An object may change or go between the list and the patch.
    found=$(holders "$1")
    [[ -n $found ]] || return 0
    echo "removing the finalizer from $(wc -l <<<"$found") $1"
    awk '{ names[$1 " " $2] = names[$1 " " $2] " " $3 } END { for (key in names) print key names[key] }' <<<"$found" |
      while read -r namespace position names; do
        xargs kubectl patch "$1" --namespace "${namespace/#-/default}" --type json --patch "[
          {op: test, path: /metadata/finalizers/$position, value: $finalizer},
          {op: remove, path: /metadata/finalizers/$position}]" <<<"$names" >/dev/null || :
      done
  done
  echo "${0##*/}: $1 still have $finalizer; is another manager putting it back?" >&2
  exit 1
}

remove() { kubectl delete --all-namespaces "${ours[@]}" "$@" | sed '/^No resources found/d'; }

[[ $# == 0 || $* == --purge ]] || { echo "usage: ${0##*/} [--purge]" >&2; exit 1; }
crds=$(kubectl get crds --output 'jsonpath={range .items[?(@.spec.group=="kueue.x-k8s.io")]}{.metadata.name}{"\n"}{end}')
crds+=" $(kubectl get crd jobrunnergroups.sluice.dev --ignore-not-found --output 'jsonpath={.metadata.name}')"

# Webhooks go first, as they refuse queued Jobs once the manager is gone. The manager goes next, as
# it would put the finalizers back.
remove mutatingwebhookconfigurations,validatingwebhookconfigurations,apiservices
remove deployments --cascade=foreground
remove pods
remove validatingadmissionpolicybindings,validatingadmissionpolicies
for crd in $crds; do release "$crd"; done
finalizer=kueue.x-k8s.io/managed release pods

for kind in {servicemonitors,prometheusrules}.monitoring.coreos.com {certificates,issuers}.cert-manager.io; do
  [[ -z $(kubectl get crd "$kind" --ignore-not-found --output name) ]] || remove "$kind"
done
remove services,poddisruptionbudgets,configmaps,secrets,serviceaccounts,roles,rolebindings
# Kubernetes may bring an aggregate role back, without its labels, if a part of it goes at the same
# time. So they go before their parts, and by name too, in case Helm has already caused that.
kubectl get clusterroles "${ours[@]}" --output 'jsonpath={.items[?(@.aggregationRule)].metadata.name}' |
  xargs kubectl delete clusterroles --ignore-not-found sluice-batch-admin-role sluice-batch-user-role
remove clusterroles,clusterrolebindings
# Kueue's namespace may hold more than Sluice.
remove namespaces --field-selector metadata.name=sluice-system
[[ $# == 0 ]] || remove crds
[[ $# == 0 ]] || remove namespaces --field-selector metadata.name=sluice-runners --wait=false
