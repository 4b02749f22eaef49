# shellcheck shell=bash disable=SC2154
# With no manager at all, queued Jobs are refused and everything else goes on.
new_namespace
no_complaints
manager scale deployment sluice-controller-manager --replicas 0 >/dev/null
becomes '' manager_pods .metadata.name

refused 'failed calling webhook' submit queued later
SCRIPT=true submit unqueued ''
completes unqueued
object ClusterQueue later 'spec: {}'
shown "a queued Job is refused, an unqueued one runs, and an admin can still add a queue"

manager scale deployment sluice-controller-manager --replicas 2 >/dev/null
manager_ready
becomes Active field clusterqueue/later .status.state
