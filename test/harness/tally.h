/* How often each of the simulation's checks had something to judge. */
#ifndef HARNESS_TALLY_H
#define HARNESS_TALLY_H
#include "group_oracle.h"

struct simulation_tally {
    struct oracle_tally quota;
    struct group_tally groups;
    size_t steps, writes, runner_jobs, fail_overs;
};

void simulation_tally_add(struct simulation_tally *sum, const struct simulation_tally *more);
/* Returns whether every count is above 0. */
bool simulation_tally_describe(const struct simulation_tally *tally, struct buffer *out);
#endif
