/* What a change would do to a cluster, beyond what would happen anyway. */
#ifndef SLUICE_SIMULATE_FORECAST_H
#define SLUICE_SIMULATE_FORECAST_H
#include "sluice/simulate/cluster.h"

/* Long enough for every preemption to play out, and too short for most deadlines. */
#define FORECAST_HORIZON (10 * SECOND)

/*
 * Plays two open copies of one cluster, of which only the second has had the change. Returns
 * {clusterQueues, jobs} with those that fare differently; docs/simulate.md lists the fields.
 */
struct json *forecast_compare(struct virtual_cluster *unchanged, struct virtual_cluster *changed,
                              struct arena *arena);
#endif
