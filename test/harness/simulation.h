/* One seeded run of the core in a random world, under the oracle's eye. */
#ifndef HARNESS_SIMULATION_H
#define HARNESS_SIMULATION_H
#include "oracle.h"
#include "sluice/schema.h"

struct simulation_plan {
    const char *configuration; /* YAML: fields of the Configuration */
    bool preemption;
    bool faults; /* requests fail or are lost, watches stall or expire, and the core is killed */
    unsigned events;
};

/* On a failure, trace gets what the world did and where the Workloads stand. logger may be NULL. */
bool simulation_run(const struct schemas *schemas, const struct simulation_plan *plan,
                    uint64_t seed, const struct logger *logger, struct oracle_tally *tally,
                    struct buffer *trace, struct error *error);
#endif
