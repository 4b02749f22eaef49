/* The parts of a pod template that an admission changes. */
#ifndef SLUICE_API_DIRECTIVES_H
#define SLUICE_API_DIRECTIVES_H
#include "sluice/api/workload.h"

struct directives {
    struct labels labels, annotations;
    struct node_rules nodes;
    struct tolerations tolerations;
};

enum placing {
    PLACED,
    PLACING_OUTDATED,   /* a flavor has changed since the admission */
    PLACING_IMPOSSIBLE, /* a check's updates contradict the pod */
};

/* Borrows from pod_set. */
struct directives directives_of(const struct pod_set *pod_set);
/* Adds those of the flavors and checks of one pod set, if there is an admission. */
enum placing directives_add_admission(struct arena *arena, const struct lookup *lookup,
                                      const struct workload_status *status, size_t index,
                                      struct directives *directives, struct error *error);
#endif
