/*
 * Asynchronous calls to the API server, and reflectors that follow a collection.
 *
 * Everything runs on libev's default loop. No handler is called from inside the function that
 * registers it, and any handler may start or cancel calls. Durations are nanoseconds.
 */
#ifndef SLUICE_KUBE_H
#define SLUICE_KUBE_H
#include "sluice/api/request.h"
#include "sluice/kube/kubeconfig.h"
#include "sluice/kube/system.h"

struct ev_loop;
struct kube;
struct kube_call;
struct metrics;

struct kube_options {
    struct ev_loop *loop;
    const struct kubeconfig *config; /* borrowed */
    const struct logger *logger;     /* borrowed; may be NULL */
    const char *user_agent;
    struct metrics *metrics; /* borrowed; may be NULL */
};

struct kube *kube_new(const struct kube_options *options);
/* Cancels the calls that remain. Free reflectors, pumps and elections first. Accepts NULL. */
void kube_free(struct kube *kube);
struct ev_loop *kube_loop(const struct kube *kube);
const struct logger *kube_logger(const struct kube *kube);
struct metrics *kube_metrics(const struct kube *kube);

/* Each lane has connections of its own, so that a busy one cannot hold up another. */
enum kube_lane { KUBE_LANE_REQUESTS, KUBE_LANE_WATCHES, KUBE_LANE_LEASE, KUBE_LANE_COUNT };

/* Only path, resource and done are required. kube_call copies all but resource. */
struct kube_request {
    const char *method;       /* NULL is GET */
    const char *path;         /* escaped, with its query */
    const char *resource;     /* such as "secrets", for logs and metrics; never freed */
    const char *body;         /* JSON text */
    const char *content_type; /* NULL is a merge patch for PATCH, and otherwise plain JSON */
    const char *accept;
    const char *header; /* one more, as "Name: value" */
    enum kube_lane lane;
    int64_t patience; /* how long the server may stay silent; 0 is 30 s */
    bool needs_lease; /* fails, unsent, unless this replica leads at the moment of sending */
    /* If set, a successful reply is streamed through it, and a list's reply.body is its envelope.
     */
    json_stream_handler *item;
    enum json_stream_mode mode;
    /* If set in place of item, a successful reply is handed on as it arrives, unparsed. */
    void (*bytes)(void *context, const char *bytes, size_t length);
    void (*opened)(void *context); /* if set, hears that the server has accepted a streamed call */
    /* Called once, unless the call is cancelled. It ends the call; reply lasts until it returns. */
    void (*done)(void *context, const struct reply *reply);
    void *context;
};

/* Retries nothing, but for one resend with fresh credentials after a 401. */
struct kube_call *kube_call(struct kube *kube, const struct kube_request *request);
/* Accepts NULL, and a call whose item handler is running. Forget a call once it is done. */
void kube_cancel(struct kube_call *call);
/*
 * Lets replies and watch events gather for this long, so that many are taken in one go. A rest that
 * has begun is not prolonged. Returns what is left of it.
 */
int64_t kube_rest(struct kube *kube, int64_t duration);
/* Calls with needs_lease may be sent until this time of system_uptime. At first, never. */
void kube_lead_until(struct kube *kube, int64_t uptime);
/* How long after that another replica may lead. The server is told to end such calls before. */
void kube_set_lease_margin(struct kube *kube, int64_t margin);
bool kube_leads(const struct kube *kube);

bool kube_succeeded(const struct reply *reply);
/* Says why a call failed: "cannot reach the API server: …", "missing permission: …". */
void kube_explain(const struct reply *reply, struct error *error);

/* A fault that may repeat: spaces the tries, and keeps the log short. A zeroed one is clear. */
struct kube_trouble {
    unsigned failures;
    uint64_t said; /* a hash of the last message */
    int64_t said_at;
};

/*
 * Logs "cannot <action>: <cause>" unless it just did, and returns how long to wait before the next
 * try. An unreachable server and refused credentials are said once for the whole client.
 */
int64_t kube_trouble_note(struct kube *kube, struct kube_trouble *trouble, const char *action,
                          const struct reply *reply);
/* Returns whether the log had told of this trouble. */
bool kube_trouble_clear(struct kube_trouble *trouble);

/* A reflector lists a collection, watches it, and lists again whenever it has lost its place. */
struct reflector;

/* Handlers may be NULL, and must not free the reflector. Objects last until they return. */
struct reflector_options {
    const char *path;     /* of the collection, escaped, with no query; copied */
    const char *resource; /* its plural; never freed */
    const char *crd;      /* the name of the CRD that serves it, or NULL; copied */
    const char *label_selector, *field_selector; /* or NULL; copied */
    bool optional; /* a collection that is not served, or was never permitted, is an empty list */
    bool metadata_only;
    bool quick_start; /* the first list may come from the server's cache, and so be out of date */
    void (*list_begin)(void *context); /* also when a list starts over */
    void (*list_item)(void *context, const struct json *object);
    void (*list_end)(void *context, uint64_t resource_version);
    void (*event)(void *context, bool deleted, const struct json *object);
    void (*caught_up)(void *context);
    void *context;
};

struct reflector *reflector_new(struct kube *kube, const struct reflector_options *options);
/* Accepts NULL. */
void reflector_free(struct reflector *reflector);
/* Calls caught_up, once, when the handlers have seen everything that was stored before now. */
void reflector_catch_up(struct reflector *reflector);
/* For an optional collection whose CRD has been seen. With must_be_read, a 403 is waited out. */
void reflector_look_again(struct reflector *reflector, bool must_be_read);
#endif
