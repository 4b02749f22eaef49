/* Leader election on a Lease. It keeps kube_lead_until current. */
#ifndef SLUICE_KUBE_ELECTION_H
#define SLUICE_KUBE_ELECTION_H
#include "sluice/kube.h"
#include "sluice/kube/lease.h"

struct election;

/* Each handler is called at most once, and must not free the election. */
struct election_options {
    struct lease_settings lease; /* its text is borrowed; a NULL identity is made up */
    void (*won)(void *context);
    void (*lost)(void *context, const char *cause);
    void *context;
};

struct election *election_new(struct kube *kube, const struct election_options *options);
/* Accepts NULL. */
void election_free(struct election *election);
/* Stops leading at once, and frees the Lease if this replica holds it. Calls no handler. */
void election_resign(struct election *election);
/* Whether it has lost, or has finished resigning. */
bool election_is_over(const struct election *election);
#endif
