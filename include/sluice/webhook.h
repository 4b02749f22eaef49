/* The admission webhooks of one replica: their port, their certificate and their registration. */
#ifndef SLUICE_WEBHOOK_H
#define SLUICE_WEBHOOK_H
#include "sluice/config.h"

struct kube;
struct manager;
struct webhook;

/* Borrows its arguments. Fails only if it cannot listen. With the port disabled it does nothing. */
struct webhook *webhook_new(const struct config *config, struct kube *kube,
                            const struct manager *manager, struct error *error);
/* Accepts NULL. Call it before kube_free. */
void webhook_free(struct webhook *webhook);
/* Why requests should not be routed to this replica yet, or NULL. Once NULL, it stays so. */
const char *webhook_unready(const struct webhook *webhook);
/* From now on this replica keeps the webhook configurations up to date. */
void webhook_lead(struct webhook *webhook);
/* Goes on answering, but keeps no connection open. Returns whether none is left. */
bool webhook_wind_down(struct webhook *webhook);
#endif
