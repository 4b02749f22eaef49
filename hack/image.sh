#!/usr/bin/env bash
# Builds hack/Containerfile from files compiled on the host, with the first of Docker, Podman and
# buildah that works, and saves the image. Usage: image.sh CONTEXT IMAGE ARCHIVE
set -euo pipefail

hack=$(dirname -- "$0")
(($# == 3)) || { echo "usage: ${0##*/} CONTEXT IMAGE ARCHIVE" >&2; exit 1; }
image=$2 archive=$3
build=(build --quiet --file "$hack/Containerfile" --target from-host --tag "$image" "$1")

if [[ -z ${ENGINE-} ]]; then
  ENGINE=buildah
  for engine in podman docker; do
    ! command -v "$engine" >/dev/null || ! "$engine" info >/dev/null 2>&1 || ENGINE=$engine
  done
fi

rm -f "$archive"
if [[ $ENGINE == buildah ]]; then
  "$hack/deps.sh" image
  # A store of its own needs no overlay mounts, and leaves nothing behind.
  store=$(mktemp -d)
  trap 'chmod -R u+w "$store"; rm -rf "$store"' EXIT
  buildah=(buildah --root "$store/root" --runroot "$store/run" --storage-driver vfs)
  "${buildah[@]}" "${build[@]}" >/dev/null
  "${buildah[@]}" push --quiet "$image" "docker-archive:$archive:$image"
else
  "$ENGINE" "${build[@]}" >/dev/null
  "$ENGINE" save --output "$archive" "$image"
fi
echo "$image: $(($(stat -c %s "$archive") / 1000000)) MB, saved as $archive"
