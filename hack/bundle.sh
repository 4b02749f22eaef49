#!/usr/bin/env bash
# Gathers programs, the libraries that they load and the licences of both in a new folder.
# Usage: bundle.sh [--with-libc] DIR PROGRAM...
# The C library belongs to the host, so only an image's root takes it along.
set -euo pipefail

with_libc=false
[[ ${1-} != --with-libc ]] || { with_libc=true; shift; }
(($# >= 2)) || { echo "usage: ${0##*/} [--with-libc] DIR PROGRAM..." >&2; exit 1; }
dir=$1
shift
umask 022

licence() { # LIBRARY
  local package
  package=$(dpkg-query --search "*/${1##*/}" 2>/dev/null | sed -n '1s/:.*//p') || return 0
  [[ ! -e /usr/share/doc/$package/copyright ]] ||
    install -D -m 644 "/usr/share/doc/$package/copyright" "$dir/share/licenses/$package"
}

install -D -t "$dir/bin" "$@"
install -D -m 644 "$(dirname -- "$0")/../LICENSE" "$dir/share/licenses/sluice"
for program; do
  [[ $program != */sluice-executor ]] ||
    for library in lib{c,ev,mbedtls,nghttp2,protobuf-c,xxhash}.a; do licence "$library"; done
done
# For an S3 store behind HTTPS.
authorities=/etc/ssl/certs/ca-certificates.crt
if $with_libc && [[ -e $authorities ]]; then
  install -D -m 644 "$authorities" "$dir$authorities"
  licence update-ca-certificates
fi
libraries=$(ldd "$@" | awk '/^\t/ { for (i = 1; i <= NF; i++) if ($i ~ /^\//) print $i }' | sort -u)
while read -r library; do
  case ${library##*/} in
    ld-* | libc.so* | libm.so* | libdl.so* | libpthread.so* | libresolv.so* | librt.so*)
      $with_libc || continue
      install -D "$library" "$dir$library"
      ;;
    *) install -D -m 644 -t "$dir/lib/sluice" "$library" ;;
  esac
  licence "$library"
done <<<"$libraries"
