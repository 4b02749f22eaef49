/* JobRunnerGroups and RunnerJobs: keeping pods warm, and deciding which job runs on which. */
#ifndef SLUICE_RUNNER_H
#define SLUICE_RUNNER_H
#include "sluice/api/runner.h"
#include "sluice/workload.h"

struct runners;

struct runners *runners_new(struct core *core, struct workloads *workloads);
/* Free it before the Workloads. */
void runners_free(struct runners *all);
/* For every change in the cache: after workloads_changed, but before it for a deletion. */
void runners_changed(struct runners *all, const struct object *old, const struct object *new);
/* Attaches to the pods and jobs that an earlier leader left. */
void runners_lead(struct runners *all);
/* Until there is a link, and it has told the setup, no pod is made and no job is started. */
void runners_link(struct runners *all, struct runner_link link);
void runners_hear(struct runners *all, const struct runner_news *news);
#endif
