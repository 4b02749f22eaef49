/* The manager's health probes and its /metrics, each on the port that the Configuration gives. */
#ifndef SLUICE_SERVER_ENDPOINTS_H
#define SLUICE_SERVER_ENDPOINTS_H
#include "sluice/config.h"

struct endpoints;
struct kube;
struct manager;

/* All is borrowed. */
struct endpoints_options {
    const struct config *config;
    struct kube *kube; /* also gives the loop, the logger and the metrics */
    const struct manager *manager;
    bool metrics_secure;
    const char *metrics_certificate_folder; /* NULL for Kueue's, if that applies */
    /* Why the replica should get no traffic, or NULL if it is ready. */
    const char *(*unready)(void *context);
    void *context;
};

struct endpoints *endpoints_new(const struct endpoints_options *options, struct error *error);
/* Accepts NULL. */
void endpoints_free(struct endpoints *endpoints);
#endif
