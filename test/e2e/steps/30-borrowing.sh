# shellcheck shell=bash disable=SC2154
# One queue runs a pod on another's idle quota, and the owner gets it back.
new_namespace
queue borrower 1 any 'cohortName: e2e'
queue lender 1 any 'cohortName: e2e'

submit own borrower
submit borrowed borrower
runs own
runs borrowed
becomes 10m field clusterqueue/borrower '.status.flavorsUsage[0].resources[0].borrowed'
shown "two pods run in a queue with quota for one"

submit owner lender
waits owner
release borrowed
runs owner
shown "the lender's Job waits, and runs when the loan is back"
here delete jobs --all >/dev/null
