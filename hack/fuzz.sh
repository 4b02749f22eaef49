#!/usr/bin/env bash
# Runs one fuzz target that `make fuzz` has built, and prints one line, or what it found.
#
#   fuzz.sh FOLDER NAME SECONDS
#
# FOLDER/corpus/NAME keeps what earlier runs learnt, and FOLDER/found the inputs that failed.
set -euo pipefail
(($# == 3)) || { echo "usage: ${0##*/} FOLDER NAME SECONDS" >&2; exit 2; }
folder=$1 name=$2 seconds=$3

# The dictionary is the short strings in the sources of the parser, and some words of its own.
seeds=("$folder/seeds/$name") sources=() words=() max_bytes=8192
objects=(pkg/api/*.c pkg/descriptor/*.c include/sluice/api/*.h)
case $name in
  admission) sources=("${objects[@]}" pkg/webhook/*.c) ;;
  affinity) sources=(pkg/api/placement_rules.c include/sluice/api/placement.h) ;;
  artifact) max_bytes=2048 words=(.. / '**') ;;
  cel) max_bytes=256 sources=(pkg/schema/cel_parse.c) ;;
  cluster) sources=("${objects[@]}") ;;
  config) sources=(pkg/config/*.c) ;;
  group_template) max_bytes=1100 sources=(pkg/api/concurrency_template.c) words=("\$(" ':-' "['" "']") ;;
  grpc) max_bytes=512 words=('%41' grpc-status grpc-message) ;;
  json | json_stream)
    seeds=("$folder/seeds/cluster") max_bytes=1024
    words=('\"items\":[' '\"object\":' '\"metadata\":{' '\"managedFields\":' '\\ud83d' '\\u0000' 1e9 null)
    ;;
  json_path) max_bytes=256 words=(spec. status. '[name=b]' "['" "']" '[0]') ;;
  kubeconfig) sources=(pkg/kube/{access,kubeconfig,route}.c) ;;
  manifest)
    seeds=(config/samples) max_bytes=1024 sources=(pkg/manifest/*.c)
    words=('\xef\xbb\xbf' '\xff\xfe' '\x0d\x0a' '\x0a---\x0a')
    ;;
  object) sources=("${objects[@]}") ;;
  quantity) max_bytes=96 words=(Ki Ei e-9 e18 9223372036854775807) ;;
  schema) seeds=("$folder/seeds/object") sources=("${objects[@]}") ;;
  terminal) max_bytes=128 words=('\x1b[' '1;31m' '\xe2\x80\xae' '\xc2\x9b' '\x0d\x0a') ;;
  time) max_bytes=96 words=(2030-01-01T00:00:00Z +23:59 2-01:30:00 2562047h 9223372036854775807) ;;
  validate) seeds=("$folder/seeds/cluster") sources=("${objects[@]}") ;;
  yaml)
    seeds=(config/samples) max_bytes=1024 sources=(pkg/json/yaml*.c)
    words=('&a ' '*a' '<<: ' '!!str ' '!!int ' '!!float ' '!!binary ' '? ' '|-' 0x 0o 1e3 '\x0a---\x0a' '\xff\xfe')
    ;;
esac

mkdir -p "$folder/corpus/$name" "$folder/found" "$folder/logs" "${seeds[@]}"
dictionary=$folder/logs/$name.dict log=$folder/logs/$name.log
{
  printf '"%s"\n' name "${words[@]}"
  ((${#sources[@]} == 0)) || grep -ohE '"[[:alnum:]/][[:alnum:]./_-]{0,62}"' "${sources[@]}" | grep -v '\.h"$'
} | sort -u >"$dictionary"

if ! "$folder/bin/$name" -max_total_time="$seconds" -max_len="$max_bytes" -timeout=25 -print_funcs=0 \
  -dict="$dictionary" -artifact_prefix="$folder/found/$name-" "$folder/corpus/$name" "${seeds[@]}" \
  >"$log" 2>&1; then
  grep -v '^#[0-9]' "$log" | cut -c1-2000 >&2
  echo "fuzz: $name failed; replay the input with $folder/bin/$name FILE" >&2
  exit 1
fi
awk -v name="$name" '$2 == "DONE" { edges = $4 }
  /^Done / { printf "%-15s %5d s %10d executions %6d edges\n", name, $5, $2, edges }' "$log"
