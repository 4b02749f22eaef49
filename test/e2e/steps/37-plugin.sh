# shellcheck shell=bash disable=SC2154
# kubectl sluice reaches the installed manager through the API server, and so does the visibility API.
new_namespace
PATH=$(dirname -- "$IMAGE_ARCHIVE"):$PATH
here create rolebinding user --clusterrole sluice-batch-user-role --user e2e-asker >/dev/null
flavor asked
queue asked 1 asked
submit holder asked
runs holder
submit waiter asked
waits waiter

asker() { kubectl sluice "$@" --namespace "$namespace" --as e2e-asker; }
becomes '.*job/holder +asked +Admitted.*job/waiter +asked +Pending +1 .*not enough cpu' asker list
refused 'held by job/holder.*for cpu in flavor asked from 10m to 20m' asker explain job/waiter
refused 'cannot list workloads.* at the cluster scope' asker list --all-namespaces
shown "a batch user lists and explains through the service proxy, in their namespace alone"

# The manager would log a complaint if it were called before its RoleBinding is in force.
overlay=$root/config/components/visibility-api/apiservice.yaml
sed '/^---/q' "$overlay" | kubectl apply --server-side -f - >/dev/null
becomes yes kubectl auth can-i get configmaps/extension-apiserver-authentication --namespace kube-system \
  --as system:serviceaccount:sluice-system:sluice-controller-manager
kubectl apply --server-side -f "$overlay" >/dev/null
becomes '.*"name":"waiter".*"positionInLocalQueue":0.*' kubectl --as e2e-asker get --raw \
  "/apis/visibility.kueue.x-k8s.io/v1beta2/namespaces/$namespace/localqueues/asked/pendingworkloads"
kubectl delete apiservice v1beta2.visibility.kueue.x-k8s.io >/dev/null
shown "the optional APIService serves Kueue's visibility API"

is '.*1 deleted' asker purge localqueue/asked --yes
is holder here get jobs --output 'jsonpath={.items[*].metadata.name}'
here delete job holder >/dev/null
no_complaints
kubectl delete --ignore-not-found -f "$overlay" >/dev/null
shown "purge deletes the Job that waits, and not the one that runs"
