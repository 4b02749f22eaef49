# shellcheck shell=bash disable=SC2154
# The manifests give two locked-down replicas, and can be applied again.
size=$(stat -c %s "$IMAGE_ARCHIVE")
((size < 30000000)) || die "the image has $size bytes"
shown "the image has $((size / 1000000)) MB, uncompressed"

install_from default
manager_ready
is 'sluice-controller-manager sluice-controller-manager' manager_pods .spec.serviceAccountName
shown "two replicas are ready under their own ServiceAccount, in a namespace that enforces the restricted profile"

new_namespace
flavor any
queue default 1 any
becomes true suspended_at_creation "$namespace" ''
install_from default
is true suspended_at_creation "$namespace" ''
shown "applying again keeps the certificate authority and the namespaces with a default queue"
