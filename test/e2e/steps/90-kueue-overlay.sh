# shellcheck shell=bash disable=SC2154
# The overlay for former users of Kueue works in Kueue's namespace, on Kueue's Lease.
"$root/hack/uninstall.sh" --purge >/dev/null
# shellcheck disable=SC2034 # The verbs read it.
MANAGER_NAMESPACE=kueue-system
install_from overlays/kueue
manager_ready
new_namespace
here create rolebinding user --clusterrole kueue-batch-user-role --user e2e-user >/dev/null
becomes yes here auth can-i --as e2e-user list workloads

flavor any
queue migrated 1 any
SCRIPT=true job_text job migrated | here create --as e2e-user -f - >/dev/null
completes job
is True condition job Admitted status
no_complaints
shown "a user bound to kueue-batch-user-role runs a Job"
