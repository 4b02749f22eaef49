/* Makes up a simulation from one seed: its mix of features and faults, and then its steps. */
#ifndef HARNESS_STORY_H
#define HARNESS_STORY_H
#include <stdio.h>

#include "simulation.h"

/* Plays it. script, which may be NULL, gets it as a scenario, each step before that is taken. */
bool story_play(const struct simulation_setting *setting, uint64_t seed, FILE *script,
                struct error *error);
#endif
