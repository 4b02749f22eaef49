#!/usr/bin/env bash
# Fails unless a program is position-independent, has read-only relocations and a stack that cannot
# run, and its own code has stack protectors and fortified calls.
#
#   check-hardening.sh PROGRAM OBJECT...
#
# The last two are read from the objects, as a static C library would bring the same symbols.
set -euo pipefail
(($# >= 2)) || { echo "usage: ${0##*/} PROGRAM OBJECT..." >&2; exit 2; }
program=$1 status=0
headers=$(LC_ALL=C readelf --wide --program-headers --dynamic "$program")
imports=$(nm --undefined-only "${@:2}")

need() { # WHAT PATTERN TEXT
  grep -qE "$2" <<<"$3" || { echo "$program lacks $1" >&2; status=1; }
}
need 'position independence' 'FLAGS_1.* PIE' "$headers"
need 'read-only relocations' GNU_RELRO "$headers"
need 'immediate binding' 'FLAGS.*NOW' "$headers"
need 'a stack that cannot run' 'GNU_STACK.* RW ' "$headers"
need 'stack protectors' '__stack_chk_fail' "$imports"
need 'fortified calls' '__[a-z]+_chk$' "$imports"
exit "$status"
