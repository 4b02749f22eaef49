#!/usr/bin/env bash
# A throwaway etcd and kube-apiserver on free loopback ports, with RBAC and no controllers.
#
#   control-plane.sh up DIR       start them; DIR must be new or empty
#   control-plane.sh crds DIR     apply crds/ and wait until they are served
#   control-plane.sh stop DIR     kill the API server alone; etcd keeps the objects
#   control-plane.sh start DIR    start it again, on the same port
#   control-plane.sh restart-etcd DIR   stop etcd, and start it again on its data
#   control-plane.sh down DIR     kill both and delete DIR
#   control-plane.sh with CMD...  up, crds, CMD with KUBECONFIG and CONTROL_PLANE (DIR) set, down
#
# DIR holds: kubeconfig (an admin's, by token), token, server (the URL), ca.crt and ca.key (they
# sign the server's certificate, and the server accepts client certificates that they sign),
# admin.crt and admin.key (one such), front-ca.* and front.* (the same for its front proxy), and the
# logs. The namespace sluice-system exists.
# etcd, kube-apiserver and kubectl are taken from $KUBE_BIN (default .tools/bin), then PATH.
set -euo pipefail

root=$(realpath -- "$(dirname -- "$0")/..")
PATH=${KUBE_BIN:-$root/.tools/bin}:$PATH
# shellcheck source=hack/process.sh
source "$root/hack/process.sh"

usage() { die "usage: ${0##*/} up|crds|stop|start|restart-etcd|down DIR, or ${0##*/} with CMD..."; }
admin() { kubectl --kubeconfig "$dir/kubeconfig" --cache-dir "$dir/cache" "$@"; }

certificate() { # NAME SUBJECT [OPENSSL_FLAG...]
  openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 365 -subj "$2" \
    -keyout "$dir/$1.key" -out "$dir/$1.crt" "${@:3}" 2>>"$dir/openssl.log"
}

write_credentials() {
  local signed=(-CA "$dir/ca.crt" -CAkey "$dir/ca.key" -addext basicConstraints=CA:FALSE)
  certificate ca /CN=throwaway-ca
  certificate server /CN=kube-apiserver "${signed[@]}" -addext subjectAltName=IP:127.0.0.1,DNS:localhost
  certificate admin /O=system:masters/CN=admin "${signed[@]}"
  certificate accounts /CN=service-accounts
  certificate front-ca /CN=throwaway-front-ca
  certificate front /CN=front-proxy -CA "$dir/front-ca.crt" -CAkey "$dir/front-ca.key" -addext basicConstraints=CA:FALSE
  printf %s "$(openssl rand -hex 16)" >"$dir/token"
  printf %s "https://127.0.0.1:$(free_port)" >"$dir/server"
  echo "$(<"$dir/token"),admin,admin,system:masters" >"$dir/tokens.csv"
  cat >"$dir/kubeconfig" <<E
apiVersion: v1
kind: Config
current-context: local
clusters:
- name: local
  cluster:
    server: $(<"$dir/server")
    certificate-authority-data: $(base64 -w0 "$dir/ca.crt")
users:
- name: admin
  user:
    token: "$(<"$dir/token")"
contexts:
- name: local
  context: {cluster: local, user: admin}
E
}

start_etcd() {
  local store peer
  [[ -e $dir/store ]] || echo "http://127.0.0.1:$(free_port)" >"$dir/store"
  store=$(<"$dir/store") peer=http://127.0.0.1:$(free_port)
  process_start "$dir/etcd" etcd --data-dir="$dir/data" --unsafe-no-fsync \
    --listen-client-urls="$store" --advertise-client-urls="$store" --listen-peer-urls="$peer" \
    --initial-advertise-peer-urls="$peer" --initial-cluster="default=$peer"
}

request() { # PATH [CURL_FLAG...]
  curl -fsS --noproxy '*' --max-time 10 --cacert "$dir/ca.crt" --cert "$dir/admin.crt" \
    --key "$dir/admin.key" "$(<"$dir/server")$1" "${@:2}"
}

ready() {
  process_require "$dir/etcd"
  process_require "$dir/kube-apiserver"
  request /readyz >/dev/null 2>&1 && request /api/v1/namespaces/default >/dev/null 2>&1
}

start() {
  local server
  server=$(<"$dir/server")
  process_running "$dir/kube-apiserver" ||
    process_start "$dir/kube-apiserver" kube-apiserver --etcd-servers="$(<"$dir/store")" \
      --bind-address=127.0.0.1 --advertise-address=127.0.0.1 --secure-port="${server##*:}" \
      --tls-cert-file="$dir/server.crt" --tls-private-key-file="$dir/server.key" \
      --client-ca-file="$dir/ca.crt" --token-auth-file="$dir/tokens.csv" --authorization-mode=RBAC \
      --requestheader-client-ca-file="$dir/front-ca.crt" --requestheader-allowed-names=front-proxy \
      --requestheader-username-headers=X-Remote-User --requestheader-group-headers=X-Remote-Group \
      --requestheader-extra-headers-prefix=X-Remote-Extra- \
      --proxy-client-cert-file="$dir/front.crt" --proxy-client-key-file="$dir/front.key" \
      --service-account-key-file="$dir/accounts.crt" --service-account-issuer=https://localhost \
      --service-account-signing-key-file="$dir/accounts.key" --endpoint-reconciler-type=none \
      --service-cluster-ip-range=10.96.0.0/24 --disable-admission-plugins=ServiceAccount
  await 180 "the API server" ready
}

# Without fsync, only a clean stop keeps all that it has acknowledged.
restart-etcd() {
  process_stop "$dir/etcd" TERM
  start_etcd
  await 180 "the API server" ready
}

up() {
  require_programs etcd kube-apiserver openssl curl
  [[ ! -e $dir || -z $(ls -A "$dir") ]] || die "$dir is not empty"
  mkdir -p "$dir"
  chmod 700 "$dir"
  touch "$dir/.control-plane"
  trap down EXIT
  write_credentials
  start_etcd
  start
  request /api/v1/namespaces -H 'Content-Type: application/json' \
    -d '{"metadata": {"name": "sluice-system"}}' >/dev/null
  trap - EXIT
}

crds() {
  admin apply --server-side -k "$root/crds" >/dev/null
  await 60 "the CRDs" established
}

established() {
  ! admin get crd -o jsonpath='{range .items[*]}is{.status.conditions[?(@.type=="Established")].status}{"\n"}{end}' 2>&1 |
    grep -vx isTrue >/dev/null
}

down() {
  process_stop "$dir/kube-apiserver" KILL
  process_stop "$dir/etcd" KILL
  rm -rf "$dir"
}

(($# >= 2)) || usage
if [[ $1 == with ]]; then
  dir=$(mktemp -d -t sluice-control-plane.XXXXXX)
  up
  trap down EXIT
  crds
  KUBECONFIG=$dir/kubeconfig KUBECACHEDIR=$dir/cache CONTROL_PLANE=$dir "${@:2}"
  exit
fi

(($# == 2)) || usage
dir=$(realpath -m -- "$2")
case $1 in
  up) ;;
  down) [[ -e $dir ]] || exit 0 ;&
  crds | stop | start | restart-etcd) [[ -e $dir/.control-plane ]] || die "$dir does not hold a control plane" ;;
  *) usage ;;
esac
if [[ $1 == stop ]]; then process_stop "$dir/kube-apiserver" KILL; else "$1"; fi
