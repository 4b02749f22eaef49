#!/usr/bin/env bash
# Holds the #include lines of each module to the table in docs/architecture.md, whose rows are
#
#   | layer | `module` | `peer`, `peer` | job |
#
# A module may include lower layers, and those peers in its own layer that its row names. The layer
# "edge" is the highest, and only it may include network headers. Usage: check-layers.sh [ROOT]
set -euo pipefail
cd -- "${1:-$(dirname -- "$0")/..}"
mapfile -t files < <(find pkg include/sluice -name '*.[ch]' | sort)

# Prints "user used" for each include of a peer, and faults on standard error.
peers=$(awk -F '|' -v edge=1000 '
  function fault(text) { print FILENAME ":" FNR ": " text > "/dev/stderr"; failed = 1 }
  function module_of(path) { sub(/^(pkg|include\/sluice|sluice)\//, "", path); sub(/[\/.].*/, "", path); return path }

  FILENAME == ARGV[1] {
    gsub(/[ `]/, "")
    if ($2 !~ /^([0-9]+|edge)$/) next
    for (i = split($3, names, ","); i > 0; i--) {
      layer[names[i]] = $2 == "edge" ? edge : $2 + 0
      named[names[i]] = "," $4 ","
    }
    next
  }
  FNR == 1 {
    user = module_of(FILENAME)
    if (!(user in layer) && !reported[user]++) fault(user " has no row in " ARGV[1])
  }
  !(user in layer) || !/^[ \t]*#[ \t]*include/ || !match($0, /["<][^">]+/) { next }
  { header = substr($0, RSTART + 1, RLENGTH - 1) }
  header ~ /\.\.\// { fault(header " reaches outside its module") }
  layer[user] < edge && header ~ /^(curl\/|gnutls\/|netinet\/|arpa\/|(ev|microhttpd|netdb|poll|sys\/(socket|un|epoll))\.h)/ {
    fault(user " is in the core, so it may not include " header)
  }
  header ~ /^sluice\// && (used = module_of(header)) != user && used in layer {
    if (layer[used] > layer[user]) fault(user " includes " used ", which is in a higher layer")
    else if (layer[used] < layer[user]) next
    else if (index(named[user], "," used ",")) print user, used
    else fault(user " includes its peer " used ", which " ARGV[1] " does not name for it")
  }
  END { exit failed }
' docs/architecture.md "${files[@]}")
tsort <<<"$peers" >/dev/null
