/* Cuts a failing simulation down to the steps that its failure needs. */
#ifndef HARNESS_SHRINK_H
#define HARNESS_SHRINK_H
#include "simulation.h"

/* A simulation that takes more CPU time than this does not return. */
#define SHRINK_HANG_SECONDS 20

/*
 * Every try is made in a process of its own, so that a crash or a hang is a failure like any other.
 * Returns false if the seed passes. Otherwise scenario gets a file for scenario-runner, and error
 * the failure that this gives.
 */
bool shrink_seed(const struct simulation_setting *setting, uint64_t seed, struct buffer *scenario,
                 struct error *error);
/* What failures of one kind share: the message without its names, numbers and quoted requests. */
void shrink_sort_of(const char *message, struct error *sort);
/* Ends this process with SIGVTALRM unless it is called again in time. */
void shrink_watch_for_hang(void);
#endif
