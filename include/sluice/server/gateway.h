/*
 * The port on which the manager answers people. It learns who each caller is, from a Pass or from
 * the API server's front proxy, and asks the API server what they may do.
 */
#ifndef SLUICE_SERVER_GATEWAY_H
#define SLUICE_SERVER_GATEWAY_H
#include "sluice/json.h"
#include "sluice/server.h"

struct gateway;
struct kube;

/* A GET by a known caller. It is freed when its exchange is answered. */
struct visit {
    struct exchange *exchange;
    const struct json *user; /* a Kubernetes UserInfo */
    struct arena arena;      /* for the handler's use too */
    void *context;           /* the route's */
    bool allowed;            /* the answer to the last visit_ask */
};

/* Must lead to one answer, at once or later. */
typedef void visit_handler(struct visit *visit);

/* What a SubjectAccessReview asks. The last three may be NULL. */
struct access {
    const char *verb, *group, *resource;
    const char *subresource, *namespace, *name;
};

/* Borrows kube. options gives the address and the TLS versions. */
struct gateway *gateway_new(struct kube *kube, struct server_options options, struct error *error);
/* Visits that wait for a handler must have been answered. Accepts NULL. */
void gateway_free(struct gateway *gateway);
struct server *gateway_server(const struct gateway *gateway);
/* path is as server_route takes it. */
void gateway_route(struct gateway *gateway, const char *path, visit_handler *handler,
                   void *context);

/* Sets visit->allowed and goes on with next. If there is no verdict it answers 503 instead. */
void visit_ask(struct visit *visit, const struct access *access, visit_handler *next);
/* The same, but it answers 403 unless that is allowed. */
void visit_require(struct visit *visit, const struct access *access, visit_handler *next);
/* For an answer that takes work: those go one by one, in half of the loop's time at most. */
void visit_take_turn(struct visit *visit, visit_handler *next);
void visit_reply(struct visit *visit, const struct json *body);
/* Answers with a Status, which the plugin can tell from one of the API server's. */
void visit_refuse(struct visit *visit, unsigned status, const char *format, ...) PRINTF_LIKE(3, 4);
#endif
