/* What Kubernetes 1.34 lets change on a pod, and how long it keeps a deleted one. */
#ifndef HARNESS_POD_RULES_H
#define HARNESS_POD_RULES_H
#include "sluice/json.h"

/* stored is NULL at creation. */
bool pod_rules_apply(struct json *pod, const struct json *stored, struct error *error);
/* The seconds that a deletion with these options leaves the pod. */
int64_t pod_rules_grace(const struct json *pod, const struct json *options);
/* Fails for a pod that cannot be given a node. */
bool pod_rules_bind(struct json *pod, const struct json *binding, struct error *error);
#endif
