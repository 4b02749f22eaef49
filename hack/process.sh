# shellcheck shell=bash
# Starting, awaiting and stopping background processes. Sourced by the other scripts.
# A process is named by a path STEM: its output goes to STEM.log and its identity to STEM.pid.

die() { echo "${0##*/}: $*" >&2; exit 1; }

require_programs() {
  local program
  for program; do command -v "$program" >/dev/null || die "$program is missing: run make deps"; done
}

await() { # SECONDS WHAT CMD...
  local end=$((SECONDS + $1))
  until "${@:3}"; do
    ((SECONDS < end)) || die "waited $1 s in vain for $2"
    sleep 0.2
  done
}

# Picks below the kernel's ephemeral range, so no outgoing connection takes the port meanwhile.
free_port() {
  local port
  while port=$((10000 + SRANDOM % 20000)); do
    grep -qs ":$(printf %04X "$port") " /proc/net/tcp /proc/net/tcp6 || break
  done
  echo "$port"
}

# The pid and start time of a live process: unlike the pid alone, the pair is never reused.
process_identity() {
  local stat fields
  read -r stat 2>/dev/null <"/proc/$1/stat" || return
  read -ra fields <<<"${stat##*) }"
  [[ ${fields[0]} != Z || ${fields[17]} -gt 1 ]] && echo "$1 ${fields[19]}"
}

process_start() { # STEM CMD...
  setsid "${@:2}" </dev/null >>"$1.log" 2>&1 &
  process_identity $! >"$1.pid" || :
  disown
}

process_running() {
  local identity
  [[ -s $1.pid ]] && identity=$(<"$1.pid") && [[ $(process_identity "${identity% *}") == "$identity" ]]
}

process_ended() { ! process_running "$1"; }

process_require() {
  process_running "$1" || die "${1##*/} exited:"$'\n'"$(tail -n 15 "$1.log")"
}

process_stop() { # STEM SIGNAL
  process_running "$1" || return 0
  kill -s "$2" "$(cut -d' ' -f1 "$1.pid")" 2>/dev/null || :
  await 60 "${1##*/} to end" process_ended "$1"
}
