/* An HTTP or HTTPS server on one port, driven from libev, that no client can hold up. */
#ifndef SLUICE_SERVER_H
#define SLUICE_SERVER_H
#include "sluice/base.h"

/* At the limit, a new connection closes the one that has been quiet for longest. */
#define SERVER_MAX_CONNECTIONS 256
/* For the request line and the headers together. */
#define SERVER_MAX_HEADER_BYTES ((size_t)32 << 10)
/* For the bodies of all unanswered requests together; past it the answer is 503. */
#define SERVER_MAX_BUFFERED_BYTES ((size_t)32 << 20)
/* To send a request whole; then again to be answered and to read the answer. */
#define SERVER_REQUEST_TIMEOUT (10 * SECOND)
/* Between requests. Longer than Go clients keep a connection, so that it is they who close it. */
#define SERVER_IDLE_TIMEOUT (120 * SECOND)

struct ev_loop;
struct server;
/* One request and its answer. */
struct exchange;

struct server_options {
    struct ev_loop *loop;
    const struct logger *logger; /* borrowed; may be NULL */
    const char *host;            /* "" for every address; an IPv6 address has no brackets */
    int port;                    /* 0 for any free one */
    bool tls;                    /* handshakes fail until there is a certificate */
    bool tls13_only;             /* otherwise TLS 1.2 too */
    bool asks_for_certificate;   /* of the client, which may still show none */
    size_t max_body;             /* past it the answer is 413 */
    int64_t request_timeout;     /* 0 is SERVER_REQUEST_TIMEOUT */
};

struct server *server_new(const struct server_options *options, struct error *error);
/* Every exchange must have been answered. Accepts NULL. */
void server_free(struct server *server);
int server_port(const struct server *server);
/*
 * From now on each answer closes its connection, so that a client never sends a request on one
 * that is about to be cut. Returns whether no connection is left.
 */
bool server_wind_down(struct server *server);

/* Must lead to one exchange_reply, at once or later. */
typedef void server_handler(void *context, struct exchange *exchange);
/* Matches the whole path, which it copies; * is any one segment. A GET route also serves HEAD. */
void server_route(struct server *server, const char *method, const char *path,
                  server_handler *handler, void *context);

/* PEM. New connections get it, open ones go on. After a failure the old one stays. */
bool server_set_certificate(struct server *server, const char *chain, const char *key,
                            struct error *error);
/*
 * Loads the two files now, and returns how that went. Either way it looks at them every second
 * from then on, and takes each new pair that fits together.
 */
bool server_follow_certificate(struct server *server, const char *chain_file, const char *key_file,
                               struct error *error);
/* For a port whose clients do not verify it. */
bool server_sign_own_certificate(struct server *server, const char *name, struct error *error);
bool server_has_certificate(const struct server *server);

/* These results last until the reply. */
const char *exchange_path(const struct exchange *exchange);
/* NULL if absent. */
const char *exchange_header(const struct exchange *exchange, const char *name);
/* Calls visit with each header in turn. */
void exchange_each_header(const struct exchange *exchange,
                          void (*visit)(void *context, const char *name, const char *value),
                          void *context);
/* A parameter of the query, decoded. NULL if absent. */
const char *exchange_query(const struct exchange *exchange, const char *name);
/* What the route's * of this index, from 0, stands for. */
const char *exchange_wildcard(const struct exchange *exchange, size_t index, struct arena *arena);
bool exchange_has_certificate(const struct exchange *exchange);
/* The common name of the client's certificate, if one of authorities (PEM) vouches for it. */
const char *exchange_verified_name(const struct exchange *exchange, const char *authorities,
                                   struct arena *arena);
/* Has answered called as the reply is given. */
void exchange_on_reply(struct exchange *exchange, void (*answered)(void *context), void *context);
const struct buffer *exchange_body(const struct exchange *exchange);
/* Takes the contents of body, and ends the exchange. The client may have left meanwhile. */
void exchange_reply(struct exchange *exchange, unsigned status, const char *content_type,
                    struct buffer *body);
/* The same, with one line of plain text. */
void exchange_reply_text(struct exchange *exchange, unsigned status, const char *text);

/* A body that is made piece by piece, as fast as the client reads it. */
struct body_source {
    bool (*next)(void *context,
                 struct buffer *out); /* appends something, or is false from then on */
    void (*release)(void *context);   /* by server_free at the latest */
    void *context;
};

/* Answers 200, and ends the exchange. */
void exchange_reply_from(struct exchange *exchange, const char *content_type,
                         struct body_source source);

enum flow {
    FLOW_MORE,   /* something was appended */
    FLOW_WAIT,   /* nothing yet: outflow_wake will say when to ask again */
    FLOW_END,    /* nothing, and the body is whole */
    FLOW_BROKEN, /* nothing, and the connection is cut so that the client knows */
};

/* A body that may have to wait for its pieces, for any time. */
struct live_source {
    enum flow (*next)(void *context, struct buffer *out);
    /* After the end, or once the client has left; never from inside a call to the server. */
    void (*release)(void *context);
    void *context;
};

struct outflow;

/* Answers 200, and ends the exchange. The result lasts until the source is released. */
struct outflow *exchange_reply_live(struct exchange *exchange, const char *content_type,
                                    struct live_source source);
/* Harmless if the source is not being waited for. */
void outflow_wake(struct outflow *outflow);
#endif
