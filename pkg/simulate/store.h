/* The store's own operations, of which the core is not told. */
#ifndef SLUICE_SIMULATE_STORE_H
#define SLUICE_SIMULATE_STORE_H
#include "sluice/simulate/cluster.h"

/* Files an object that lives in stored's arena, with a new identity and version. */
void stored_create(struct virtual_cluster *cluster, struct stored *stored);
/* A merge patch, under a new version. */
void stored_merge(struct virtual_cluster *cluster, struct stored *stored, const struct json *patch);
/* Creates the Namespace of an object, if it has one that is missing. */
void ensure_namespace_of(struct virtual_cluster *cluster, const struct json *object);
#endif
