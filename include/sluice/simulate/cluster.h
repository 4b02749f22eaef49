/*
 * A cluster in memory: the real core, and a store that accepts its writes at once. The store checks
 * no schema and runs no controller, and its owner sets the time.
 */
#ifndef SLUICE_SIMULATE_CLUSTER_H
#define SLUICE_SIMULATE_CLUSTER_H
#include "sluice/api.h"
#include "sluice/manager.h"

/* 2030-01-01, for a cluster that has no time of its own. */
#define VIRTUAL_EPOCH (INT64_C(1893456000) * SECOND)

struct stored {
    struct json *json;
    enum kind_id kind;
    char *key;
    void *data; /* for the cluster's owner */
    struct arena arena;
    unsigned patches; /* since the arena was last cleared of what they replaced */
};

/* It has been deleted and has no finalizer, so it is about to be freed. */
bool stored_is_gone(const struct stored *stored);

struct virtual_cluster {
    const struct settings *settings;
    struct manager *manager;
    int64_t now;
    /* Hears of each object that the core has written, once the core knows. May change any. */
    void (*written)(void *context, struct stored *stored);
    void *context;

    struct map objects[KIND_COUNT]; /* of struct stored */
    uint64_t version;
    struct vector deferred; /* requests for the status of queues */
    struct arena scratch;
    struct buffer text;
};

/* Borrows settings. Import what it starts with, and then open it. */
struct virtual_cluster *virtual_cluster_new(const struct settings *settings, int64_t now);
/* Accepts NULL. */
void virtual_cluster_free(struct virtual_cluster *cluster);
/* Copies an object that a real server has stored. */
void virtual_cluster_import(struct virtual_cluster *cluster, enum kind_id kind,
                            const struct json *object);
void virtual_cluster_open(struct virtual_cluster *cluster);

/* namespace is NULL for a kind without one. */
struct stored *virtual_cluster_find(struct virtual_cluster *cluster, enum kind_id kind,
                                    const char *namespace, const char *name);
/* As the core has decoded it. Valid until the next change. */
const struct object *virtual_cluster_decoded(const struct virtual_cluster *cluster,
                                             const struct stored *stored);
/*
 * Creates a copy of an object, and its Namespace if that is missing. One that exists keeps its
 * identity, finalizers and status.
 */
struct stored *virtual_cluster_put(struct virtual_cluster *cluster, enum kind_id kind,
                                   const struct json *object);
/* A merge patch. */
void virtual_cluster_patch(struct virtual_cluster *cluster, struct stored *stored,
                           const struct json *patch);
/* Adds a True condition to its status, in place of any of that type. */
void virtual_cluster_assert(struct virtual_cluster *cluster, struct stored *stored,
                            const char *type, const char *reason);
/* Frees it, whatever finalizers it has. */
void virtual_cluster_remove(struct virtual_cluster *cluster, struct stored *stored);

/*
 * Lets the core decide and write until it rests, and returns when it next wants to run. Nothing
 * depends on the status of queues and cohorts, so those writes wait for virtual_cluster_publish.
 */
int64_t virtual_cluster_settle(struct virtual_cluster *cluster);
void virtual_cluster_publish(struct virtual_cluster *cluster);

/* Hears a webhook's "field.path: cause". */
typedef void review_listener(void *context, bool refusal, const char *message);

/*
 * Passes an object through the mutating webhooks, in place, and then, if there is a listener, the
 * validating ones. old is NULL for a new object.
 */
void virtual_cluster_review(struct virtual_cluster *cluster, struct json *object,
                            const struct json *old, review_listener *listener, void *context);
#endif
