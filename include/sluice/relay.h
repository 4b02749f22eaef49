/*
 * The manager's end of the runner pods: carries out the core's runner_link, keeps the jobs' output,
 * and serves it. It asks nothing of the API server until a group or a reader needs it.
 */
#ifndef SLUICE_RELAY_H
#define SLUICE_RELAY_H
#include "sluice/config.h"

struct gateway;
struct kube;
struct manager;
struct pump;
struct relay;

/* All is borrowed. */
struct relay_options {
    const struct config *config;
    struct kube *kube;
    struct manager *manager; /* gets the link, and the news */
    struct pump *pump;
    struct gateway *gateway; /* or NULL */
};

/* Fails for a bucket whose keys are not in the environment. */
struct relay *relay_new(const struct relay_options *options, struct error *error);
/* Before all that it borrows. Jobs run on. Accepts NULL. */
void relay_free(struct relay *relay);
#endif
