#!/usr/bin/env bash
# Plants each bug in a copy of its file, and requires the quick set to fail. Run by `make planted`.
# Usage: COMPILE=COMMAND LINK=ARGUMENTS planted.sh FOLDER PATCH...
set -euo pipefail

folder=$1
shift
read -ra compile <<<"${COMPILE:?}"
read -ra link <<<"${LINK:?}"
mkdir -p "$folder"
missed=0
for patch in "$@"; do
  name=$(basename "$patch" .patch)
  source=$(sed -n 's|^+++ b/||p' "$patch")
  copy=$folder/$name
  patch --silent --fuzz=0 --reject-file=- --output="$copy.c" "$source" "$patch"
  # The copy comes before the library, so the linker leaves the original out.
  "${compile[@]}" -iquote "$(dirname "$source")" -o "$copy" "$copy.c" "${link[@]}"
  CK_RUN_CASE=quick "$copy" >"$copy.log" 2>&1 || true
  if failure=$(grep -m 1 '^FAIL seed' "$copy.log"); then
    printf 'caught %s by %.120s\n' "$name" "${failure#FAIL }"
  else
    echo "MISSED $name; see $copy.log"
    missed=$((missed + 1))
  fi
done
echo "$(($# - missed)) of $# planted bugs caught"
test "$missed" -eq 0
