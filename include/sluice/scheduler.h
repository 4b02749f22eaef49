/* The cycle: which pending Workloads get quota, in which flavors, and at whose expense. */
#ifndef SLUICE_SCHEDULER_H
#define SLUICE_SCHEDULER_H
#include "sluice/workload.h"

struct scheduler;

/* It runs from the agenda, whenever the queues wake it. */
struct scheduler *scheduler_new(struct core *core, struct workloads *workloads);
void scheduler_free(struct scheduler *scheduler);
/* For an idle core: tries everything again, and fails if that admits or preempts anything. */
bool scheduler_audit(struct scheduler *scheduler, struct error *error);
#endif
