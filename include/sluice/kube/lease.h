/*
 * What one replica knows of a Lease, and what it would write there. It does no I/O. Expiry is
 * judged by the replica's own uptime, never by the times in the Lease, so clocks may differ.
 */
#ifndef SLUICE_KUBE_LEASE_H
#define SLUICE_KUBE_LEASE_H
#include "sluice/json.h"

/* Durations are nanoseconds. */
struct lease_settings {
    const char *namespace, *name;
    const char *identity; /* of this process, and never of another */
    int64_t duration, renew_deadline, retry_period;
};

/* Starts zeroed, but for settings. */
struct lease {
    struct lease_settings settings;
    struct arena arena;
    struct json *object; /* as last seen; NULL if it never was */
    bool exists;
    int64_t changed_at;
};

void lease_release(struct lease *lease);
/* object is NULL if there is no Lease. */
void lease_observe(struct lease *lease, const struct json *object, int64_t uptime);
/* The last holder seen, or NULL. */
const char *lease_holder(const struct lease *lease);
bool lease_is_ours(const struct lease *lease);
/* The uptime from which this replica may claim it. */
int64_t lease_free_at(const struct lease *lease);
/* Append the Lease as it should be, guarded by the revision last seen. now is Unix time. */
void lease_write_claim(const struct lease *lease, int64_t now, struct buffer *out);
void lease_write_surrender(const struct lease *lease, int64_t now, struct buffer *out);
#endif
