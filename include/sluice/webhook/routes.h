/* The webhooks' paths on a server. */
#ifndef SLUICE_WEBHOOK_ROUTES_H
#define SLUICE_WEBHOOK_ROUTES_H
#include "sluice/webhook/review.h"

/* A review holds two versions of an object, and the API server takes 3 MiB for one. */
#define WEBHOOK_MAX_BODY JSON_MAX_BYTES

struct metrics;
struct server;

struct webhook_routes {
    struct webhook_view view;
    struct metrics *metrics; /* may be NULL */
    /* While it is false the answer is 503, and the webhook's failure policy decides. */
    bool (*can_decide)(const void *context);
    const void *context;
};

/* Borrows routes for as long as the server lives. */
void webhook_routes_add(struct webhook_routes *routes, struct server *server);
#endif
