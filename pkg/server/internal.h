/* The state that the server's files share. */
#ifndef SLUICE_SERVER_INTERNAL_H
#define SLUICE_SERVER_INTERNAL_H
#include <gnutls/gnutls.h>
#include <microhttpd.h>

#include "sluice/kube/timer.h"
#include "sluice/server.h"

/* Kept until the last connection that shook hands with it has closed. */
struct certificate {
    gnutls_certificate_credentials_t credentials;
    size_t users;
};

struct certificate_files {
    char *chain_file, *key_file;
    uint64_t seen; /* a hash of what they last held */
    ev_timer timer;
};

struct server_route {
    const char *method, *path;
    server_handler *handler;
    void *context;
};

struct server {
    struct server_options options;
    struct MHD_Daemon *daemon;
    int port;
    ev_io io;
    ev_timer timer;
    struct arena arena; /* the routes */
    struct vector routes;
    struct list connections; /* the quietest first */
    struct list closing;
    struct list waiting; /* of struct outflow */
    size_t buffered;
    bool winding_down, abandoning;
    struct certificate *certificate;
    struct certificate_files files;
};

struct exchange {
    struct server *server;
    struct MHD_Connection *handle;
    const char *path;
    const struct server_route *route;
    struct buffer body;
    unsigned refusal; /* the status to give once the rest of the body has been thrown away */
    bool suspended;
    unsigned status;
    struct MHD_Response *response; /* until it is queued */
    void (*answered)(void *context);
    void *answered_context;
};

void exchange_respond(struct exchange *exchange, unsigned status, const char *content_type,
                      struct MHD_Response *response);
/* Whether the path matches a route's. */
bool route_matches(const char *pattern, const char *path);
/* Cuts off the bodies that are being waited for. */
void outflow_abandon_all(struct server *server);

/* Accepts NULL. */
void certificate_drop(struct certificate *certificate);
/* Stops following files, and drops the server's own use. */
void certificate_release_all(struct server *server);

/* Gives the connection this long, from now, to take its next step. */
void server_allow_time(struct server *server, struct MHD_Connection *handle, int64_t time);

/* libmicrohttpd's callbacks for one request; context is the server. */
enum MHD_Result exchange_advance(void *context, struct MHD_Connection *handle, const char *path,
                                 const char *method, const char *version, const char *upload,
                                 size_t *upload_size, void **state);
void exchange_end(void *context, struct MHD_Connection *handle, void **state,
                  enum MHD_RequestTerminationCode cause);
#endif
