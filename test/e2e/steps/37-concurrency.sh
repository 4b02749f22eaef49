# shellcheck shell=bash disable=SC2154
# Replace stops a pod before the next is made, and the CronJobs started earlier never have pods together.

# From every change of the namespace's pods, in the order stored.
pods_together() { # PATTERN of their names
  # shellcheck disable=SC2016 # These are awk's fields.
  awk -v names="$1" '$2 ~ names {
      alive = $1 != "DELETED" && $3 != "Succeeded" && $3 != "Failed"
      if (!($2 in was)) made++
      if ((now += alive - was[$2]) > peak) peak = now
      was[$2] = alive
    }
    END { printf "made %d, peak %d", made, peak }' "$scratch/$namespace.log"
}
preview() { # NAME
  job_text "$1" '' | kubectl annotate --local -f - --output json sluice.dev/concurrency-group=preview \
    sluice.dev/concurrency-policy=Replace | here create -f - >/dev/null
}

GRACE=600 preview preview-old
runs preview-old
preview preview-new
becomes 1 field job/preview-old .status.terminating
waits preview-new '.*concurrency group "preview".*'
release preview-old
runs preview-new
is Replaced field job/preview-old '.status.conditions[?(@.type=="Failed")].reason'
becomes 'made 2, peak 1' pods_together ^preview
release preview-new
shown "Replace fails the old Job, and the new one has no pod until the old one's has gone"

for name in backup restore; do becomes '.+' field "cronjob/$name" .status.lastSuccessfulTime; done
becomes 'made ([2-9]|[1-9][0-9]), peak 1' pods_together '^(backup|restore)'
shown "two CronJobs that fire in the same second never have pods together"
process_stop "$scratch/$namespace" TERM
here delete cronjobs --all >/dev/null
