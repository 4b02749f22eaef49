# shellcheck shell=bash disable=SC2154
# What batch users, batch admins and the manager may and may not do.
new_namespace
here create rolebinding user --clusterrole sluice-batch-user-role --user e2e-user >/dev/null
apply <<<"{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding,
  metadata: {name: sluice-e2e-admin, labels: {sluice.dev/e2e: 'true'}},
  roleRef: {kind: ClusterRole, name: sluice-batch-admin-role}, subjects: [{kind: User, name: e2e-admin}]}"

may() { here auth can-i --as "$@" 2>/dev/null; }
while read -r answer who request; do
  # shellcheck disable=SC2086 # The request is several words.
  becomes "$answer" may "${who/manager/system:serviceaccount:sluice-system:sluice-controller-manager}" $request
done <<E
yes e2e-user create jobs
yes e2e-user list workloads
yes e2e-user get localqueues
no e2e-user patch workloads
no e2e-user patch workloads --subresource status
no e2e-user patch jobs --subresource status
no e2e-user create localqueues
no e2e-user patch clusterqueues
yes e2e-admin create clusterqueues
yes e2e-admin create workloadpriorityclasses
yes e2e-admin patch workloads
no e2e-admin patch workloads --subresource status
no e2e-admin update workloads --subresource status
yes manager patch workloads --subresource status
no manager create jobs
no manager create pods --subresource exec
no manager get secrets --namespace sluice-system
no manager patch mutatingwebhookconfigurations/another
E
shown "users submit and read, admins edit queues, and only the manager writes a Workload's status"
