/* The kinds of object that the core follows, and where the API server keeps them. */
#ifndef SLUICE_API_KINDS_H
#define SLUICE_API_KINDS_H
#include "sluice/base.h"

enum kind_id {
    KIND_NAMESPACE,
    KIND_LIMIT_RANGE,
    KIND_RUNTIME_CLASS,
    KIND_PRIORITY_CLASS,
    KIND_WORKLOAD_PRIORITY_CLASS,
    KIND_RESOURCE_FLAVOR,
    KIND_ADMISSION_CHECK,
    KIND_COHORT,
    KIND_CLUSTER_QUEUE,
    KIND_LOCAL_QUEUE,
    KIND_WORKLOAD,
    KIND_JOB,
    KIND_POD,
    KIND_COUNT
};

struct kind {
    const char *name;        /* "ClusterQueue" */
    const char *api_version; /* "kueue.x-k8s.io/v1beta2", "v1" */
    const char *plural;
    bool namespaced;
    bool custom; /* served by a CRD */
    /* Sent with every list and watch, where not NULL. */
    const char *label_selector, *field_selector;
};

const struct kind *kind_get(enum kind_id id);
/* Appends the URL path, escaped. namespace and name may each be NULL, for a collection. */
void kind_path(struct buffer *out, enum kind_id id, const char *namespace, const char *name);
#endif
