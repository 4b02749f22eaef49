/* Jobs of every kind with an adapter: giving each its Workload, and starting, stopping and
 * restoring it as that says. */
#ifndef SLUICE_JOB_H
#define SLUICE_JOB_H
#include "sluice/workload.h"

struct jobs;

struct jobs *jobs_new(struct core *core, struct workloads *workloads);
/* Free the Workloads first. */
void jobs_free(struct jobs *all);
/* For every change in the cache: after workloads_changed, but before it for a deletion. */
void jobs_changed(struct jobs *all, const struct object *old, const struct object *new);
/* Tells Jobs what a manager that did not lead could not. */
void jobs_lead(struct jobs *all);
#endif
