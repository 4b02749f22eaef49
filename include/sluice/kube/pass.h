/*
 * A Pass tells the manager who calls it. The API server's proxy forwards no identity, so the caller
 * stores one that admission has checked, under the hash of a secret, and then shows the secret.
 */
#ifndef SLUICE_KUBE_PASS_H
#define SLUICE_KUBE_PASS_H
#include "sluice/json.h"

#define PASS_API_VERSION "sluice.dev/v1alpha1"
#define PASS_KIND "Pass"
#define PASS_PLURAL "passes"
/* Its value is NAMESPACE/SECRET. */
#define PASS_HEADER "Sluice-Pass"
#define PASS_SECRET_LENGTH 64
/* In details.kind of each Status that the manager itself answers with. */
#define GATEWAY_STATUS_KIND "Gateway"
#define GATEWAY_SERVICE "sluice-visibility-server"

const char *pass_new_secret(struct arena *arena);
const char *pass_name(struct arena *arena, const char *secret);
/* user is a Kubernetes UserInfo. */
struct json *pass_new(struct arena *arena, const char *name, const struct json *user);
/* The URL path. namespace and name may each be NULL, for a collection. */
const char *pass_path(struct arena *arena, const char *namespace, const char *name);
#endif
