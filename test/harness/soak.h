/* Plays a range of seeds in processes of their own, and shrinks those that fail. */
#ifndef HARNESS_SOAK_H
#define HARNESS_SOAK_H
#include "tally.h"

struct soak_plan {
    int64_t first, count, jobs;
    int64_t shrinks;    /* how many failures of each sort are shrunk */
    const char *folder; /* for those, as SEED.yaml */
    bool stops_at_failure;
};

/* Prints each failure and a summary, and adds to tally. Returns whether every seed passed. */
bool soak_play(const struct soak_plan *plan, struct simulation_tally *tally);
#endif
