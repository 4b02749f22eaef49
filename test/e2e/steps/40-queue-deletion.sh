# shellcheck shell=bash disable=SC2154
# A deleted ClusterQueue admits nothing, lets its pod finish, and then goes.
new_namespace
queue doomed 2 any
submit running doomed
runs running
pod=$(pods running .metadata.uid)

kubectl delete clusterqueue doomed --wait=false >/dev/null
becomes Frozen field clusterqueue/doomed .status.state
submit late doomed
waits late '.*inactive.*'
is "$pod" pods running .metadata.uid
is '' pods running .metadata.deletionTimestamp
shown "the queue is Frozen, its pod runs on, and a new Job waits"

release running
completes running
becomes '' here get clusterqueue doomed --ignore-not-found
waits late ".*ClusterQueue doomed doesn't exist.*"
shown "the queue goes when the pod has finished"
