/* The webhooks that the leader derives from the shipped ones. */
#ifndef SLUICE_WEBHOOK_INTERCEPTION_H
#define SLUICE_WEBHOOK_INTERCEPTION_H
#include "sluice/webhook/registration.h"

/* The shipped webhooks of one configuration. Either may be NULL. */
struct models {
    struct json *job, *quota;
};

bool interception_owns(const struct json *webhook);
/* Brings the models up to date, and appends the derived webhooks. */
void interception_complete(const struct registration *wanted, enum webhook_phase phase,
                           const struct models *models, struct json *webhooks);
#endif
