/* What the manager answers on its gateway: list, explain, and Kueue's visibility API. */
#ifndef SLUICE_VISIBILITY_H
#define SLUICE_VISIBILITY_H
#include "sluice/config.h"

struct gateway;
struct kube;
struct manager;

/*
 * Opens the gateway and adds these routes; free it with gateway_free. *gateway is NULL if the port
 * is turned off, or if it is the default one and is taken. Borrows all three arguments.
 */
bool visibility_open(const struct config *config, struct kube *kube, struct manager *manager,
                     struct gateway **gateway, struct error *error);
#endif
