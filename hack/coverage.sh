#!/usr/bin/env bash
# Prints the line coverage of each module of the core: those with a numbered layer in
# docs/architecture.md. Leaves each source, with its counts, in FOLDER/lines. Fails at 90% or less.
#
#   coverage.sh FOLDER
set -euo pipefail
folder=${1:?usage: ${0##*/} FOLDER}

rm -rf "$folder/lines"
awk -F '[|` ]+' '$2 ~ /^[0-9]+$/ && /^\| [0-9]+ \| `/ { print $3 }' docs/architecture.md |
  while read -r module; do
    mkdir -p "$folder/lines/$module"
    for source in "pkg/$module"/*.c; do
      # A source that no test links has no counts, and gcov then takes its lines as not run.
      "${GCOV:-gcov}" --stdout --object-directory "$folder/obj/pkg/$module" "$source" 2>/dev/null |
        awk -F : -v source="$source" '$2 + 0 == 0 && $3 == "Source" { own = $4 == source } own' \
          >"$folder/lines/$module/${source##*/}"
    done
    awk -F : -v module="$module" '$1 !~ /-$/ { lines++ } $1 ~ /[0-9]/ { run++ }
      END { print module, run + 0, lines + 0 }' "$folder/lines/$module"/*
  done |
  awk 'function row(name, run, lines) { printf "%-14s %6d of %6d lines %6.1f%%\n", name, run, lines, 100 * run / lines }
    { row($1, $2, $3); run += $2; lines += $3 } END {
      row("core", run, lines)
      if (run <= 0.9 * lines) { print "coverage: the core must be above 90%" >"/dev/stderr"; exit 1 }
    }'
