/* What a replica's webhooks know, shared by the files that keep it up. */
#ifndef SLUICE_WEBHOOK_STATE_H
#define SLUICE_WEBHOOK_STATE_H
#include "mirror.h"
#include "sluice/kube/timer.h"
#include "sluice/webhook.h"
#include "sluice/webhook/routes.h"

#define PHASE_COUNT 2

/* The user that the API server takes this replica for. */
struct identity {
    char *user; /* NULL while unknown */
    struct kube_call *call;
    ev_timer retry;
    struct kube_trouble trouble;
};

/* The self-managed certificate. */
struct rotation {
    struct mirror *secret;
    char *authorities; /* as stored, for caBundle; NULL unless the Secret is in order */
    char *served;
    char *successor; /* stored and trusted, but not served yet */
    int64_t trusted_since;
    bool complained;
};

struct webhook {
    const struct config *config;
    struct kube *kube;
    const struct manager *manager;
    struct server *server; /* NULL if the port is disabled */
    struct webhook_routes routes;
    struct identity identity;
    struct rotation rotation;
    struct mirror *configurations[PHASE_COUNT];
    struct mirror *default_queues; /* NULL until this replica leads */
    ev_prepare policy_watch;
    uint64_t policy_changes; /* as last seen */
    ev_timer tick;
    int64_t synced_at; /* by system_uptime; 0 until the core has been seen to be synced */
    const char *unready;
};

/* Has everything looked at again, in the loop's next turn. */
void webhook_wake(void *context);

void identity_start(struct webhook *webhook);
void identity_stop(struct webhook *webhook);

void rotation_start(struct webhook *webhook);
void rotation_stop(struct webhook *webhook);
/* Renews the Secret if it is due, and serves what it holds once that is safe. */
void rotation_step(struct webhook *webhook);
bool rotation_is_trusted(const struct webhook *webhook, const char *certificate);
#endif
