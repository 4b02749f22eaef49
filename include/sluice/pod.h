/* Pods and pod groups: giving each its Workload, and letting them past their gate as that says. */
#ifndef SLUICE_POD_H
#define SLUICE_POD_H
#include "sluice/workload.h"

struct pods;

struct pods *pods_new(struct core *core, struct workloads *workloads);
/* Free the Workloads first. */
void pods_free(struct pods *all);
/* For every change in the cache: after workloads_changed, but before it for a deletion. */
void pods_changed(struct pods *all, const struct object *old, const struct object *new);
/* Why a gated pod waits, where its Workload cannot say so or it has none. Otherwise NULL. */
const char *pods_why_waiting(const struct pods *all, const struct object *pod);
#endif
