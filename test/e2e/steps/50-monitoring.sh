# shellcheck shell=bash disable=SC2154
# The dashboard and the alerts, on what the step "scrape" has gathered from the steps since.
dashboard=$root/config/components/prometheus/dashboard.json
numbers=$'(-?[0-9][-+.e0-9]*\n?)+'

# shellcheck disable=SC2016 # These are Grafana's variables.
mapfile -t queries < <(jq -r '.panels[].targets[].expr' "$dashboard" |
  sed 's/$cluster_queue/.*/g; s/$resource/cpu/g; s/$__rate_interval/15m/g')
((${#queries[@]})) || die "the dashboard has no queries"
for expression in "${queries[@]}"; do becomes "$numbers" query "$expression"; done
while read -r metric label; do
  is "$numbers" query "count($metric{$label!=\"\"})"
done < <(jq -r '.templating.list[].query' "$dashboard" | sed -n 's/label_values(\(.*\), \(.*\))/\1 \2/p')
shown "each of the dashboard's ${#queries[@]} queries returns numbers"

becomes '' query 'sluice_cluster_queue_state{cluster_queue="doomed"}'
shown "the deleted queue's series are gone"

# Real causes for the alerts that a leader can report. None has to last, so they stay pending.
alerts() { prometheus_api alerts | jq -r '[.data.alerts[].labels.alertname] | unique | join(" ")'; }
new_namespace
object ClusterQueue frozen 'spec: {resourceGroups: [{coveredResources: [cpu],
  flavors: [{name: missing, resources: [{name: cpu, nominalQuota: 1}]}]}]}'
queue shrunk 1 any 'cohortName: e2e-shrunk'
submit running shrunk
runs running
queue shrunk 0 any 'cohortName: e2e-shrunk'
kubectl delete clusterqueue shrunk --wait=false >/dev/null
flavor unix "nodeLabels: {kubernetes.io/os: linux}"
queue idle 1 unix
POD='nodeSelector: {kubernetes.io/os: windows}' submit misfit idle
becomes 'SluiceCohortOvercommitted SluiceQueueFrozen SluiceQueueStuckTerminating SluiceWorkWaitsBesideIdleQuota' alerts
shown "four alerts see their causes"

for file in "$scratch"/forward-*.pid; do process_stop "${file%.pid}" TERM; done
becomes SluiceNoLeader alerts
shown "and the fifth sees the replicas go out of reach"
process_stop "$scratch/prometheus" TERM
here delete jobs --all >/dev/null
