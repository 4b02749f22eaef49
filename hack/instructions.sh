#!/usr/bin/env bash
# Counts the core's instructions in a small run of its benchmark, and holds them to limits.
#
#   instructions.sh PROGRAM
set -euo pipefail
(($# == 1)) || { echo "usage: ${0##*/} PROGRAM" >&2; exit 2; }
program=$1
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# FUNCTION is in test/support/rig.c. Each limit is a quarter above what GCC 12 gives on x86-64.
check() {
  local mode=$1 function=$2 limit=$3 what=$4 millions
  rm -f "$scratch"/*
  valgrind --quiet --tool=callgrind --callgrind-out-file="$scratch/%p" --toggle-collect="$function*" \
    "$program" 800 "$mode" queues=8 finishes=40 >/dev/null
  millions=$(awk '$1 == "totals:" { sum += $2 } END { printf "%d", sum / 1e6 }' "$scratch"/*)
  printf '%-5s %-28s %5d million instructions, of %d at most\n' "$mode" "$what" "$millions" "$limit"
  ((millions <= limit)) || { echo "instructions: $what has become more costly" >&2; return 1; }
  ((millions > limit / 3)) || { echo "instructions: the limit is too loose, or $function was not found" >&2; return 1; }
}

check plain feed 560 decoding
check plain work_for_requests 143 'deciding and writing'
check fair work_for_requests 378 'deciding and writing'
