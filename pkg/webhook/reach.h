/* Which jobs each policy, of concurrency or of placement, can select. */
#ifndef SLUICE_WEBHOOK_REACH_H
#define SLUICE_WEBHOOK_REACH_H
#include "sluice/api.h"

struct reach {
    const struct object *policy;
    const struct selector *namespaces; /* NULL for a policy that has only its own */
    const struct selector *selector;
    bool kinds[KIND_COUNT];
    bool tekton_pods;
    bool needs_queue; /* it selects only jobs with the queue label */
};

/* Of every policy, in a fixed order. The caller releases the vector. */
struct vector reach_list(const struct lookup *lookup, struct arena *arena);
/* The keys in their selectors, each once. The caller releases the vector. */
struct vector reach_label_keys(const struct vector *reaches);
/* labels may be NULL. */
bool reach_has_namespace(const struct reach *reach, const char *name, const struct labels *labels);
#endif
