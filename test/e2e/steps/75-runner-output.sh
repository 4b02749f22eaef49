# shellcheck shell=bash disable=SC2154
# A 200 MB artifact and its log outlive their pod, in each store. The next step uninstalls.
[[ -n ${NODE_CLUSTER-} ]] || { shown "skipped: it needs the one-node cluster's disk and address"; exit 0; }
# shellcheck source=test/e2e/runner_verbs.sh
source "$root/test/e2e/runner_verbs.sh"
sluice() { PATH=${IMAGE_ARCHIVE%/*}:$PATH kubectl sluice "$1" --namespace "$namespace" "${@:2}"; }

peak_megabytes() { # PODS...: the most memory that a first process of theirs has had resident
  local id pid
  for id in $(kubectl get pods "$@" --output 'jsonpath={.items[*].status.containerStatuses[0].containerID}'); do
    pid=$(find /sys/fs/cgroup/pids -path "*/${id#*//}/cgroup.procs" -exec head -n 1 {} +)
    awk '/^VmHWM/ { print int($2 * 1024 / 1e6) + 1 }' "/proc/$pid/status"
  done | sort -n | tail -n 1
}

keeps() { # STORE LIST...
  local pod digest
  manager_ready
  sluice run --group "$namespace" --name "$1" --artifact 'out/*' -- sh -ec \
    'mkdir out; head -c 200000000 /dev/urandom >out/large; seq 100000; sha256sum out/large' >"$scratch/followed"
  is 'Stored 200000000' here get "runnerjob/$1" --output 'jsonpath={.status.output.state} {.status.output.artifactBytes}'
  pod=$(field "runnerjob/$1" .status.pod)
  becomes '' here get pod "$pod" --ignore-not-found --output name

  sluice logs "$1" >"$scratch/stored"
  cmp "$scratch/followed" "$scratch/stored"
  head -n 100000 "$scratch/stored" | cmp - <(seq 100000)
  sluice artifacts "$1" --to "$scratch/$1" >/dev/null
  digest=$(tail -n 1 "$scratch/stored")
  (cd "$scratch/$1" && sha256sum --check --quiet <<<"$digest")
  rm -r "${scratch:?}/$1"

  is '[0-9]{1,2}' peak_megabytes --namespace sluice-system --selector app.kubernetes.io/component=manager
  shown "from the $1, both come back intact after the pod has gone; no manager passed $seen MB"
  is '.*log.*' "${@:2}"
  here delete "runnerjob/$1" >/dev/null
  becomes '' "${@:2}"
}

new_namespace
mkdir -p "$scratch/volume" "$scratch/seaweed"
chmod 777 "$scratch/volume"
apply <<<"{apiVersion: v1, kind: PersistentVolume, metadata: {name: $namespace},
  spec: {capacity: {storage: 20Gi}, accessModes: [ReadWriteMany], hostPath: {path: $scratch/volume}}}"
install_from overlays/output-directory
node=$(kubectl get nodes --output 'jsonpath={.items[0].status.addresses[0].address}')
process_start "$scratch/seaweed" "$root/test/support/seaweed.sh" "$scratch/seaweed" "$node" 8333
runner_group 1
becomes '1 ready, 0 busy of 1' runners
# The executor answers before the kubelet has reported its container.
becomes '.+' here get pods --output 'jsonpath={.items[*].status.containerStatuses[0].containerID}'
is '[1-4]?[0-9]{6}' here exec --container main "$(here get pods --output name)" -- \
  stat -c %s /sluice-job-executor/sluice-executor
size=$seen
is '[1-5]' peak_megabytes --namespace "$namespace"
shown "the executor has $size bytes, and idles within $seen MB"
keeps directory find "$scratch/volume" -mindepth 1

s3() { # QUERY [ARGUMENT...]
  curl -sSf --noproxy '*' --aws-sigv4 aws:amz:us-east-1:s3 --user test:secret \
    --header 'x-amz-content-sha256: UNSIGNED-PAYLOAD' "http://$node:8333/sluice-output$1" "${@:2}"
}
bucket_keys() { s3 '?list-type=2' | awk -v RS='<' -F '>' '$1 == "Key" { print $2 }'; }
becomes '' s3 '' --request PUT --output /dev/null
manager create secret generic sluice-output-s3 --from-literal AWS_ACCESS_KEY_ID=test \
  --from-literal AWS_SECRET_ACCESS_KEY=secret >/dev/null
manifests overlays/output-s3 | sed "s|https://s3.example.com|http://$node:8333|" |
  kubectl apply --server-side -f - >/dev/null
keeps bucket bucket_keys

kubectl delete jobrunnergroup "$namespace" >/dev/null
no_complaints
process_stop "$scratch/seaweed" KILL
kubectl delete persistentvolume "$namespace" --wait=false >/dev/null
