/* A Job controller whose pods stop at once. */
#ifndef SLUICE_SIMULATE_CONTROLLER_H
#define SLUICE_SIMULATE_CONTROLLER_H
#include "sluice/simulate/cluster.h"

/* Carries out a suspension or a cancellation, if the Job has one. */
void controller_stop_job(struct virtual_cluster *cluster, struct stored *job);
#endif
