/* Which jobs each policy, of concurrency or of placement, can select. */
#ifndef SLUICE_WEBHOOK_REACH_H
#define SLUICE_WEBHOOK_REACH_H
#include "sluice/api.h"

struct reach {
    const struct object *policy;
    const struct selector *namespaces; /* NULL for a policy that has only its own */
    const struct selector *selector;
    bool kinds[KIND_COUNT];
    bool tekton_pods, plain_pods; /* that it places although they are in no queue */
    bool needs_queue;             /* it selects only jobs with the queue label */
};

/* Of every policy, in a fixed order. The caller releases the vector. */
struct vector reach_list(const struct lookup *lookup, struct arena *arena);

/* Policies that differ only in their namespace. */
struct reach_bundle {
    struct reach reach;
    struct json *namespaces; /* their names; empty for policies of the cluster */
};

/* The API server goes through all webhooks for each request, and each holds the caBundle. */
#define REACH_BUNDLES_MAX 32

/* Past the limit, selectors are dropped, so that few bundles are left. The caller releases the
 * vector. */
struct vector reach_bundle(const struct vector *reaches, struct arena *arena);
/* The keys in their selectors, each once. The caller releases the vector. */
struct vector reach_label_keys(const struct vector *reaches);
/* labels may be NULL. */
bool reach_has_namespace(const struct reach *reach, const char *name, const struct labels *labels);
#endif
