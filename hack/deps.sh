#!/usr/bin/env bash
# Installs what a make target needs, if it is missing.
#
#   deps.sh GROUP...
#
#   libraries  the compiler and the C libraries
#   test       openssl, curl, jq, PyYAML; etcd, kube-apiserver, kube-scheduler, kubectl
#   runners    grpcurl, SeaweedFS
#   lint       clang-format, clang-tidy, shellcheck
#   fuzz       Clang, with libFuzzer and the sanitizers
#   valgrind   Valgrind
#   browser    Chromium
#   helm       helm
#   image      buildah
#   monitoring Prometheus, jq
#   node       containerd and its helpers; the rest of Kubernetes
#
# Packages come from apt, through sudo unless run as root. The other programs go in
# $KUBE_BIN (default .tools/bin): from conda-forge if micromamba is installed, else from PATH, else
# from their projects' releases, verified against the checksums published beside them.
set -euo pipefail

root=$(realpath -- "$(dirname -- "$0")/..")
bin=${KUBE_BIN:-$root/.tools/bin}
kubernetes_version=1.34.3 etcd_version=3.6.5 helm_version=3.19.0
grpcurl_version=1.9.3 seaweedfs_version=4.18
kubernetes_releases=${KUBERNETES_RELEASES:-https://dl.k8s.io/release}
etcd_releases=${ETCD_RELEASES:-https://github.com/etcd-io/etcd/releases/download}
helm_releases=${HELM_RELEASES:-https://get.helm.sh}
grpcurl_releases=${GRPCURL_RELEASES:-https://github.com/fullstorydev/grpcurl/releases/download}
seaweedfs_releases=${SEAWEEDFS_RELEASES:-https://github.com/seaweedfs/seaweedfs/releases/download}
PATH=$PATH:/usr/sbin:/sbin
read -ra compiler <<<"${CC:-cc}"

die() { echo "deps: $*" >&2; exit 1; }

# NEED is a header, a Python module, a path or a command.
present() {
  case $1 in
    *.h) echo "#include <$1>" | "${compiler[@]}" -E - ;;
    *.py) python3 -c "import ${1%.py}" || /usr/bin/python3 -c "import ${1%.py}" ;;
    /*) test -e "$1" ;;
    *) command -v "$1" ;;
  esac >/dev/null 2>&1
}

packages() { # NEED=PACKAGE...
  local pair missing=() as_root=()
  for pair; do present "${pair%=*}" || missing+=("${pair#*=}"); done
  ((${#missing[@]})) || return 0
  present apt-get || die "install your system's equivalents of these Debian packages: ${missing[*]}"
  if ((EUID != 0)); then
    present sudo || die "as root, run: apt-get install ${missing[*]}"
    as_root=(sudo)
  fi
  echo "deps: installing ${missing[*]}"
  "${as_root[@]}" apt-get -qq update
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get -qq install --no-install-recommends "${missing[@]}" >/dev/null
}

conda_package() {
  case $1 in
    etcd | grpcurl) echo "$1" ;;
    weed) echo seaweedfs ;;
    helm) echo kubernetes-helm ;;
    kubectl) echo "kubernetes-client=$kubernetes_version" ;;
    kubelet | kube-proxy) echo "kubernetes-node=$kubernetes_version" ;;
    *) echo "kubernetes-server=$kubernetes_version" ;;
  esac
}

from_conda() { # PROGRAM...
  local program specs=() prefix=$root/.tools/conda verb=create
  for program; do specs+=("$(conda_package "$program")"); done
  [[ ! -d $prefix/conda-meta ]] || verb=install
  echo "deps: fetching $* from conda-forge"
  micromamba "$verb" --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge \
    "${specs[@]}" >/dev/null || return
  for program; do ln -sfr "$prefix/bin/$program" "$bin/$program"; done
}

# Leaves URL's content in $scratch/download. SUMS holds a bare digest, or "digest name" lines.
download() { # URL SUMS [MD5]
  local want got digest=sha256sum
  [[ ${3-} != MD5 ]] || digest=md5sum
  curl -fsSL --retry 3 -o "$scratch/download" "$1" || die "cannot download $1"
  curl -fsSL --retry 3 -o "$scratch/sums" "$2" || die "cannot download $2"
  want=$(awk -v name="${1##*/}" 'NF == 1 || $2 == name { print $1 }' "$scratch/sums")
  got=$("$digest" <"$scratch/download" | cut -d' ' -f1)
  [[ $got == "$want" ]] || die "$1 has ${3:-SHA-256} $got, but $2 says ${want:-nothing of it}"
}

from_release() { # PROGRAM
  local arch url folder
  arch=$(uname -m | sed 's/x86_64/amd64/; s/aarch64/arm64/')
  echo "deps: downloading $1"
  case $1 in
    etcd)
      folder=etcd-v$etcd_version-linux-$arch url=$etcd_releases/v$etcd_version
      download "$url/$folder.tar.gz" "$url/SHA256SUMS"
      tar -xzOf "$scratch/download" "$folder/etcd" >"$scratch/$1"
      ;;
    helm)
      url=$helm_releases/helm-v$helm_version-linux-$arch.tar.gz
      download "$url" "$url.sha256sum"
      tar -xzOf "$scratch/download" "linux-$arch/helm" >"$scratch/$1"
      ;;
    grpcurl)
      url=$grpcurl_releases/v$grpcurl_version/grpcurl_$grpcurl_version
      download "${url}_linux_${arch/amd64/x86_64}.tar.gz" "${url}_checksums.txt"
      tar -xzOf "$scratch/download" grpcurl >"$scratch/$1"
      ;;
    weed)
      url=$seaweedfs_releases/$seaweedfs_version/linux_$arch.tar.gz
      download "$url" "$url.md5" MD5
      tar -xzOf "$scratch/download" weed >"$scratch/$1"
      ;;
    *)
      url=$kubernetes_releases/v$kubernetes_version/bin/linux/$arch/$1
      download "$url" "$url.sha256"
      mv "$scratch/download" "$scratch/$1"
      ;;
  esac
  install "$scratch/$1" "$bin/$1"
}

programs() { # PROGRAM...
  local program missing=()
  for program; do [[ -x $bin/$program ]] || missing+=("$program"); done
  ((${#missing[@]})) || return 0
  mkdir -p "$bin"
  if present micromamba; then
    from_conda "${missing[@]}" && return
    echo "deps: conda-forge failed; trying PATH and the official releases" >&2
  fi
  for program in "${missing[@]}"; do
    if present "$program"; then
      ln -sf "$(command -v "$program")" "$bin/$program"
    else
      packages curl=curl
      ! present apt-get || packages /etc/ssl/certs/ca-certificates.crt=ca-certificates
      from_release "$program"
    fi
  done
}

(($#)) || die "usage: ${0##*/} libraries|test|runners|lint|fuzz|valgrind|browser|helm|image|monitoring|node..."
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
# A parallel make may run several of these, and neither apt nor micromamba shares its work.
exec {lock}<"$0"
flock "$lock"

for group; do
  case $group in
    libraries)
      packages "${compiler[0]}=gcc" stdio.h=libc6-dev pkg-config=pkgconf curl/curl.h=libcurl4-gnutls-dev \
        ev.h=libev-dev yajl/yajl_parse.h=libyajl-dev yaml.h=libyaml-dev \
        microhttpd.h=libmicrohttpd-dev gnutls/gnutls.h=libgnutls28-dev nettle/sha2.h=nettle-dev \
        xxhash.h=libxxhash-dev pcre2posix.h=libpcre2-dev check.h=check mimalloc.h=libmimalloc-dev \
        nghttp2/nghttp2.h=libnghttp2-dev protobuf-c/protobuf-c.h=libprotobuf-c-dev \
        protoc-c=protobuf-c-compiler mbedtls/ssl.h=libmbedtls-dev
      ;;
    test)
      packages openssl=openssl curl=curl jq=jq yaml.py=python3-yaml
      programs etcd kube-apiserver kube-scheduler kubectl
      ;;
    runners) programs grpcurl weed ;;
    lint) packages clang-format=clang-format clang-tidy=clang-tidy shellcheck=shellcheck ;;
    fuzz)
      packages clang=clang llvm-symbolizer=llvm
      packages "$(clang -print-runtime-dir)/libclang_rt.fuzzer-$(uname -m).a=libclang-rt-dev"
      ;;
    valgrind) packages valgrind=valgrind ;;
    browser) packages chromium=chromium ;;
    helm) programs helm ;;
    image) packages buildah=buildah ;;
    monitoring) packages prometheus=prometheus jq=jq ;;
    node)
      packages containerd=containerd runc=runc /usr/lib/cni/bridge=containernetworking-plugins \
        ip=iproute2 iptables=iptables busybox=busybox-static buildah=buildah openssl=openssl
      programs etcd kubectl kubelet kube-{apiserver,controller-manager,scheduler,proxy}
      ;;
    *) die "unknown group: $group" ;;
  esac
done
