/* What keeps a Workload out of line, for those who explain. */
#ifndef SLUICE_WORKLOAD_HOLD_H
#define SLUICE_WORKLOAD_HOLD_H
#include "sluice/workload.h"

/* As its condition has it, or will. NULL if nothing does. Empties the core's scratch arena. */
const char *workload_hold(struct workload *workload, struct arena *arena);
#endif
