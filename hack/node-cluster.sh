#!/usr/bin/env bash
# A throwaway one-node Kubernetes cluster that runs real pods, without Docker or a network.
#
#   node-cluster.sh check                succeed if this machine can run one, or say why not
#   node-cluster.sh up DIR               start; DIR must be new or empty
#   node-cluster.sh exec DIR CMD...      run CMD on its network, as cluster admin
#   node-cluster.sh load DIR IMAGE.tar   import a Docker or OCI image archive
#   node-cluster.sh kill DIR CONTAINER   send SIGKILL to the container with this ID
#   node-cluster.sh down DIR             stop it and delete DIR
#
# Needs root, cgroup v1 or hybrid, overlayfs under DIR, and what `deps.sh node` installs.
# Limits: no cluster DNS, no route out, no image pulls (localhost/busybox:local is preloaded; do
# not tag images "latest"). Components share the admin identity. Not a security boundary.
# It all lives in private network, mount and PID namespaces, which end with their first process.
set -euo pipefail

root=$(realpath -- "$(dirname -- "$0")/..")
# shellcheck source=hack/process.sh
source "$root/hack/process.sh"

usage() { die "usage: ${0##*/} check | up|down DIR | exec DIR CMD... | load DIR IMAGE.tar | kill DIR CONTAINER"; }
check() {
  ((EUID == 0)) || die "must run as root"
  [[ -w /sys/fs/cgroup/cpuset ]] || die "needs a writable cgroup v1 or hybrid hierarchy"
  grep -qw overlay /proc/filesystems || die "needs overlayfs"
  unshare --net --mount --pid --fork true 2>/dev/null || die "may not create namespaces"
}
[[ $* != check ]] || { check; exit; }
(($# >= 2)) || usage
bin=${KUBE_BIN:-$root/.tools/bin} action=$1 state=$(realpath -m -- "$2")
shift 2
export PATH=$bin:$PATH:/usr/sbin:/sbin KUBECONFIG=$state/kubeconfig KUBECACHEDIR=$state/cache
node_ip=10.200.0.1 pod_net=10.201.0.0/24 svc_net=10.202.0.0/16 svc_ip=10.202.0.1
image=localhost/busybox:local sock=/run/containerd/containerd.sock pki=$state/pki
cgroup=node-cluster-$(sha256sum <<<"$state" | cut -c1-12)

# Sets $init to the namespaces' first process; its command line guards against a reused pid.
running() {
  init=$(cat "$state/init.pid" 2>/dev/null) && grep -qzxF "$cgroup" "/proc/$init/cmdline" 2>/dev/null
}
inside() { nsenter -t "$init" -n -m -p -- "$@"; }
start() { inside setsid -f "$@" </dev/null >"$state/log/$1.log" 2>&1; }
import() { inside ctr -n k8s.io images import - <"$1"; }
quietly() { "$@" >"$state/log/await.log" 2>&1; }
settle() { await 180 "$1" quietly "${@:2}"; }

cert() { # NAME SUBJECT [CA]; self-signed without CA
  local sign=()
  [[ -z ${3-} ]] || sign=(-CA "$pki/$3.crt" -CAkey "$pki/$3.key" -addext "basicConstraints=CA:FALSE"
    -addext "subjectAltName=IP:$node_ip,IP:$svc_ip,DNS:kubernetes,DNS:kubernetes.default.svc")
  openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 365 -subj "$2" \
    -keyout "$pki/$1.key" -out "$pki/$1.crt" "${sign[@]}" 2>>"$state/log/openssl.log"
}

configure() {
  cert ca /CN=ca; cert server /CN=server ca; cert admin /O=system:masters/CN=admin ca
  cert proxy-ca /CN=proxy-ca; cert proxy /CN=front-proxy proxy-ca; cert sa /CN=service-accounts
  cat >"$KUBECONFIG" <<E
clusters: [{name: local, cluster: {server: "https://$node_ip:6443", certificate-authority: $pki/ca.crt}}]
users: [{name: admin, user: {client-certificate: $pki/admin.crt, client-key: $pki/admin.key}}]
contexts: [{name: local, context: {cluster: local, user: admin}}]
current-context: local
E
  cat >"$state/containerd.toml" <<E
version = 2
[plugins."io.containerd.internal.v1.opt"]
path = "$state/opt"
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "localhost/pause:local"
restrict_oom_score_adj = true # works without CAP_SYS_RESOURCE
disable_apparmor = true
cni = {bin_dir = "/usr/lib/cni", conf_dir = "$state/cni"}
E
  cat >"$state/cni/pods.conflist" <<E
{"cniVersion": "1.0.0", "name": "pods", "plugins": [{"type": "bridge", "bridge": "cni0",
  "isDefaultGateway": true, "hairpinMode": true, "ipam": {"type": "host-local", "subnet": "$pod_net"}}]}
E
  cat >"$state/kubelet.yaml" <<E
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
authentication: {x509: {clientCAFile: $pki/ca.crt}}
tlsCertFile: $pki/server.crt
tlsPrivateKeyFile: $pki/server.key
containerRuntimeEndpoint: unix://$sock
cgroupRoot: /$cgroup
volumePluginDir: $state/volume-plugins
failCgroupV1: false
failSwapOn: false
oomScoreAdj: $(cat /proc/self/oom_score_adj)
resolvConf: ""
imageGCHighThresholdPercent: 100
evictionHard: {memory.available: 100Mi}
E
}

isolate() {
  local dir pair
  # The shell is PID 1 and reaps orphans. It reads its outer pid before /proc is replaced.
  # shellcheck disable=SC2016
  setsid -f unshare --net --mount --pid --fork bash -ec 'cd /; read -r pid _ </proc/self/stat
    mount -nt tmpfs tmpfs /run; mount --make-rshared /; mount -t proc proc /proc
    for d in lib log; do mount --bind "$1/var/$d" "/var/$d"; done
    echo "$pid" >"$1/init.pid"; while :; do sleep infinity || :; done' "$cgroup" "$state" \
    </dev/null >"$state/log/init.log" 2>&1
  settle "the namespaces" running
  # The kubelet insists on these machine-wide settings: show it files and leave the real ones alone.
  for pair in vm/overcommit_memory=1 vm/panic_on_oom=0 kernel/panic=10 kernel/panic_on_oops=1 \
    kernel/keys/root_maxkeys=1000000 kernel/keys/root_maxbytes=25000000; do
    echo "${pair#*=}" >"$state/sysctl/${pair##*/}"
    inside mount --bind "$state/sysctl/${pair##*/}" "/proc/sys/${pair%=*}"
  done
  for dir in /sys/fs/cgroup/*/; do mkdir -p "$dir$cgroup"; done
  for pair in cpus mems; do cat /sys/fs/cgroup/cpuset/cpuset.$pair >"/sys/fs/cgroup/cpuset/$cgroup/cpuset.$pair"; done
  printf '%s\n' "link set lo up" "link add node0 type bridge" "addr add $node_ip/32 dev node0" \
    "link set node0 up" "route add $svc_net dev node0 src $node_ip" | inside ip -batch -
}

build_images() {
  local files=$state/rootfs applet b=(inside buildah --root "$state/buildah" --storage-driver vfs)
  local -x CONTAINERS_CONF=$state/containers.conf # or buildah creates /etc/cni
  printf '[network]\nnetwork_config_dir = "%s"\n' "$state/buildah-net" >"$CONTAINERS_CONF"
  install -D "$(command -v busybox)" "$files/bin/busybox"
  install -d -m 1777 "$files/tmp"
  for applet in $(busybox --list); do [[ -e $files/bin/$applet ]] || ln -s busybox "$files/bin/$applet"; done
  "${b[@]}" from --name work scratch
  "${b[@]}" copy work "$files" /
  "${b[@]}" config --env PATH=/bin --cmd sh work
  "${b[@]}" commit work "docker-archive:$state/busybox.tar:$image"
  "${b[@]}" config --cmd "sleep 2147483647" work
  "${b[@]}" commit work "docker-archive:$state/pause.tar:localhost/pause:local"
}

up() {
  local tool common=(--kubeconfig="$KUBECONFIG" --leader-elect=false --secure-port=0)
  check
  require_programs etcd kubectl kubelet kube-{apiserver,controller-manager,scheduler,proxy} \
    containerd ctr runc /usr/lib/cni/bridge ip iptables busybox buildah openssl nsenter
  [[ $state =~ ^[[:alnum:]/._+-]+$ ]] || die "DIR may hold only letters, digits and /._+-"
  [[ ! :$bin/:$state/ =~ :/(run|var/lib|var/log)/ ]] || die "keep both directories out of /run, /var/lib and /var/log"
  [[ ! -e $state || -z $(ls -A "$state") ]] || die "$state is not empty; if it holds a cluster, run down first"
  mkdir -p "$state"/{log,pki,cni,sysctl,var/lib,var/log}
  chmod 700 "$state"
  touch "$state/.node-cluster"
  trap 'tail -n 5 "$state"/log/* >&2; stop; echo "node-cluster: up failed; see $state/log, then run down" >&2' EXIT
  configure
  isolate
  start etcd --data-dir="$state/etcd" --unsafe-no-fsync \
    --listen-client-urls=http://127.0.0.1:2379 --advertise-client-urls=http://127.0.0.1:2379 \
    --listen-peer-urls=http://127.0.0.1:2380 --initial-advertise-peer-urls=http://127.0.0.1:2380 \
    --initial-cluster=default=http://127.0.0.1:2380
  start kube-apiserver --etcd-servers=http://127.0.0.1:2379 --advertise-address=$node_ip \
    --service-cluster-ip-range=$svc_net --authorization-mode=RBAC --allow-privileged \
    --tls-cert-file="$pki/server.crt" --tls-private-key-file="$pki/server.key" --client-ca-file="$pki/ca.crt" \
    --service-account-issuer=https://kubernetes.default.svc --service-account-key-file="$pki/sa.crt" \
    --service-account-signing-key-file="$pki/sa.key" --kubelet-preferred-address-types=InternalIP \
    --kubelet-client-certificate="$pki/admin.crt" --kubelet-client-key="$pki/admin.key" \
    --kubelet-certificate-authority="$pki/ca.crt" --requestheader-client-ca-file="$pki/proxy-ca.crt" \
    --requestheader-allowed-names=front-proxy --requestheader-username-headers=X-Remote-User \
    --requestheader-group-headers=X-Remote-Group --requestheader-extra-headers-prefix=X-Remote-Extra- \
    --proxy-client-cert-file="$pki/proxy.crt" --proxy-client-key-file="$pki/proxy.key"
  start containerd --config "$state/containerd.toml"
  build_images >"$state/log/images.log" 2>&1
  settle containerd inside ctr version
  for tool in busybox pause; do import "$state/$tool.tar" >>"$state/log/images.log"; done
  settle "the API server" inside kubectl get --raw /readyz
  start kube-controller-manager "${common[@]}" --root-ca-file="$pki/ca.crt" \
    --service-account-private-key-file="$pki/sa.key" --flex-volume-plugin-dir="$state/volume-plugins"
  start kube-scheduler "${common[@]}"
  start kubelet --config="$state/kubelet.yaml" --kubeconfig="$KUBECONFIG" --hostname-override=node --node-ip=$node_ip
  settle "the node" inside kubectl wait --for=condition=Ready node/node --timeout=5s
  start kube-proxy --kubeconfig="$KUBECONFIG" --hostname-override=node --cluster-cidr=$pod_net \
    --conntrack-max-per-core=0 --conntrack-tcp-timeout-established=0 --conntrack-tcp-timeout-close-wait=0
  settle "the default ServiceAccount" inside kubectl get serviceaccount/default configmap/kube-root-ca.crt
  settle "Service routing" inside kubectl --server=https://$svc_ip --request-timeout=1s get --raw /readyz
  settle "the node's taints to clear" untainted
  trap - EXIT
  echo "node-cluster: up in ${SECONDS}s"
}
untainted() { [[ $(inside kubectl get node/node -o 'jsonpath=<{.spec.taints}>') == '<>' ]]; }

# Killing PID 1 makes the kernel end its whole namespace, and the mounts and network go with it.
stop() {
  if running; then
    kill -KILL "$init"
    settle "the processes to end" test ! -e "/proc/$init"
  fi
  settle "the cgroups to empty" find /sys/fs/cgroup -depth -type d -path "/sys/fs/cgroup/*/$cgroup*" -delete
}

case $action:$# in
  up:0) up ;;
  exec:[1-9]*) running || die "not up"; exec nsenter -t "$init" -n -- "$@" ;;
  load:1) running || die "not up"; import "$1" ;;
  kill:1) running || die "not up"; inside ctr -n k8s.io tasks kill --signal KILL "$1" ;;
  down:0)
    [[ -e $state ]] || exit 0
    [[ -e $state/.node-cluster ]] || die "$state is not a cluster's state directory"
    stop
    rm -rf --one-file-system "$state" ;;
  *) usage ;;
esac
