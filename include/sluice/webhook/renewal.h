/* What the Secret of the self-managed certificate should hold at a given time. No I/O. */
#ifndef SLUICE_WEBHOOK_RENEWAL_H
#define SLUICE_WEBHOOK_RENEWAL_H
#include "sluice/json.h"
#include "sluice/x509.h"

#define RENEWAL_DAY (SECOND * 3600 * 24)
#define RENEWAL_AUTHORITY_LIFE (3650 * RENEWAL_DAY)
#define RENEWAL_SERVING_LIFE (365 * RENEWAL_DAY)
/* How long an authority stays trusted after its successor was made. */
#define RENEWAL_OVERLAP (3600 * SECOND)

/* Any of the four texts may be NULL, or rubbish, until renewal_apply has passed over them. */
struct renewal_keys {
    struct x509_pair authority; /* the signer's certificate comes first, then its predecessors' */
    struct x509_pair serving;
};

struct renewal_terms {
    struct vector hosts;
    const char *trusted; /* PEM of the authorities that running replicas may still depend on */
    int64_t now;
};

/* secret may be NULL. */
struct renewal_keys renewal_keys_decode(const struct json *secret);
void renewal_keys_encode(const struct renewal_keys *keys, struct json *secret);
void renewal_keys_release(struct renewal_keys *keys);
/* Replaces what is missing, unusable or in the last third of its life, and says whether any was. */
bool renewal_apply(struct renewal_keys *keys, const struct renewal_terms *terms, bool *changed,
                   struct error *error);
bool renewal_has_expired(const char *certificate, int64_t now);
#endif
