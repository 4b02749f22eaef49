/* What the two webhook configurations hold, and what they should. No I/O. */
#ifndef SLUICE_WEBHOOK_REGISTRATION_H
#define SLUICE_WEBHOOK_REGISTRATION_H
#include "sluice/api/settings.h"
#include "sluice/webhook/review.h"

struct registration {
    const struct lookup *lookup; /* for the settings and the policies */
    const char *authorities;     /* PEM; NULL leaves caBundle to others */
    const char *manager_user;    /* NULL leaves the match condition as it is */
    struct vector namespaces;    /* the names of those with a default LocalQueue, sorted */
};

/* The merge patch that brings a configuration up to date, guarded by its version, or NULL. */
struct json *registration_patch(struct arena *arena, const struct registration *wanted,
                                enum webhook_phase phase, const struct json *configuration);

/* These accept a NULL configuration. */

/* Adds the hosts at which the API server calls its webhooks, where hosts lacks them. */
void registration_hosts(struct arena *arena, const struct json *configuration,
                        struct vector *hosts);
/* Appends the PEM text of each caBundle. */
void registration_authorities(const struct json *configuration, struct buffer *out);
/* Whether every one of its webhooks would accept this certificate, dates apart. */
bool registration_trusts(const struct json *configuration, const char *certificate);
#endif
