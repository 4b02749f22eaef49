# shellcheck shell=bash disable=SC2154
# Starts a Prometheus on this machine that scrapes both replicas until the step "monitoring".
new_namespace
here create serviceaccount prometheus >/dev/null
apply <<<"{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding,
  metadata: {name: sluice-e2e-prometheus, labels: {sluice.dev/e2e: 'true'}},
  roleRef: {kind: ClusterRole, name: sluice-metrics-reader},
  subjects: [{kind: ServiceAccount, name: prometheus, namespace: $namespace}]}"
here create token prometheus >"$scratch/token"

targets=()
for pod in $(manager_pods .metadata.name); do
  port=$(free_port)
  process_start "$scratch/forward-$pod" kubectl --namespace sluice-system port-forward --address 127.0.0.1 "$pod" "$port:metrics"
  targets+=("127.0.0.1:$port")
done

scrape_status() { curl -sk --noproxy '*' -o /dev/null -w '%{http_code}' "https://${targets[0]}/metrics" "$@"; }
becomes 200 scrape_status -H "Authorization: Bearer $(<"$scratch/token")"
is 401 scrape_status
is 403 scrape_status -H "Authorization: Bearer $(here create token default)"
shown "/metrics wants a token that is bound to sluice-metrics-reader"

sed '1,/^spec:/d' "$root/config/components/prometheus/alerts.yaml" >"$scratch/rules.yaml"
cat >"$scratch/prometheus.yaml" <<E
global: {scrape_interval: 2s, evaluation_interval: 2s}
rule_files: [rules.yaml]
scrape_configs:
- job_name: sluice
  scheme: https
  honor_labels: true
  authorization: {credentials_file: token}
  tls_config: {insecure_skip_verify: true}
  static_configs: [{targets: ["${targets[0]}", "${targets[1]}"]}]
E
echo "127.0.0.1:$(free_port)" >"$scratch/prometheus.address"
process_start "$scratch/prometheus" prometheus --config.file "$scratch/prometheus.yaml" \
  --storage.tsdb.path "$scratch/tsdb" --web.listen-address "$(<"$scratch/prometheus.address")"
becomes 2 query 'sum(up)'
is 1 query 'sum(sluice_leader)'
shown "Prometheus scrapes both replicas, and one leads"
