/* What the gateway's files share. */
#ifndef SLUICE_SERVER_GUEST_H
#define SLUICE_SERVER_GUEST_H
#include "sluice/kube.h"
#include "sluice/kube/limiter.h"
#include "sluice/kube/timer.h"
#include "sluice/server/gateway.h"

struct gateway {
    struct kube *kube;
    struct server *server;
    struct arena routes;
    struct list calling; /* guests that wait for the API server */
    struct list waiting; /* guests that wait for their turn */
    ev_timer turn;
    struct limiter limiter; /* of the calls that strangers can cause */
    struct kube_trouble trouble;

    /* The data of the ConfigMap in which the API server describes its front proxy, or NULL. */
    const struct json *front_proxy;
    struct arena front_proxy_arena;
    int64_t front_proxy_read_at;

    ev_timer sweep;
    struct kube_call *sweeping;
    struct vector stale; /* the paths of Passes that the sweep has yet to delete */
};

/* A visit, as the gateway sees it. */
struct guest {
    struct visit visit;
    struct gateway *gateway;
    visit_handler *next;
    struct link link;
    struct kube_call *call;
    void (*heard)(struct guest *guest, const struct reply *reply);
    const char *pass_namespace, *pass_name;
    struct access access;
    bool required;
};

/* body may be NULL. */
void guest_call(struct guest *guest, struct kube_request request, const struct json *body,
                void (*heard)(struct guest *guest, const struct reply *reply));
/* Answers 429 and is false if strangers have caused too many calls of late. */
bool guest_may_call(struct guest *guest);
/* Logs the failure of a call, and answers 503. */
void guest_give_up(struct guest *guest, const char *action, const struct reply *reply);

/* Each sets visit.user and goes on with next, or answers. */
void guest_check_pass(struct guest *guest, const char *header);
void guest_check_front_proxy(struct guest *guest);

/* Deletes, now and then, the Passes that were never used. */
void passes_start_sweeping(struct gateway *gateway);
void passes_stop_sweeping(struct gateway *gateway);
#endif
