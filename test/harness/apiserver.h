/* A Kubernetes API server in memory. It runs no garbage collector and no Job controller. */
#ifndef HARNESS_APISERVER_H
#define HARNESS_APISERVER_H
#include "api.h"
#include "sluice/schema.h"
#include "store.h"

struct apiserver {
    const struct schemas *schemas;
    struct store store;
    int64_t now;        /* its owner moves it */
    bool trusts_status; /* for speed, no schema is applied to a write of a custom status */
    /* Called after each change, if set. */
    void (*on_change)(void *context, const struct version *change);
    void *context;
};

/* Borrows schemas. The namespace "default" exists. */
struct apiserver *apiserver_new(const struct schemas *schemas);
void apiserver_free(struct apiserver *server);
/* The reply's body is in arena or in the store. */
struct reply apiserver_handle(struct apiserver *server, struct arena *arena, enum method method,
                              const char *path, const struct json *body);
struct api apiserver_api(struct apiserver *server);
#endif
