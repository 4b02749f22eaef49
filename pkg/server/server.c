/*
 * Runs libmicrohttpd from libev, and bounds the number of connections and the time each takes.
 * It uses libmicrohttpd's select mode, since the epoll mode spins on a stalled TLS handshake.
 */
#include <gnutls/abstract.h>
#include <sys/socket.h>

#include "internal.h"
#include "listener.h"

/* Room for those that have been told to close, and have not yet done so. */
#define CLOSING_CONNECTIONS 16

struct connection {
    struct link link;
    ev_io io;
    ev_timer deadline;
    struct certificate *certificate;
};

static void watch(struct ev_loop *loop, ev_io *io, const fd_set *reading, const fd_set *writing)
{
    int events =
        (FD_ISSET(io->fd, reading) ? EV_READ : 0) | (FD_ISSET(io->fd, writing) ? EV_WRITE : 0);
    if (events == (ev_is_active(io) ? io->events & (EV_READ | EV_WRITE) : 0))
        return;
    ev_io_stop(loop, io);
    ev_io_set(io, io->fd, events);
    if (events != 0)
        ev_io_start(loop, io);
}

static void run(struct server *server)
{
    struct ev_loop *loop = server->options.loop;
    MHD_run(server->daemon);
    fd_set reading, writing, failing;
    FD_ZERO(&reading);
    FD_ZERO(&writing);
    FD_ZERO(&failing);
    MHD_get_fdset(server->daemon, &reading, &writing, &failing, NULL);
    watch(loop, &server->io, &reading, &writing);
    const struct list *lists[] = {&server->connections, &server->closing};
    for (size_t i = 0; i < ARRAY_LENGTH(lists); i++)
        LIST_FOR_EACH (struct connection, connection, lists[i], link)
            watch(loop, &connection->io, &reading, &writing);
    MHD_UNSIGNED_LONG_LONG milliseconds;
    if (MHD_get_timeout(server->daemon, &milliseconds) == MHD_YES)
        timer_arm(loop, &server->timer, (int64_t)milliseconds * MILLISECOND);
}

/* The timer has the lowest priority, so one run serves all the sockets that are ready. */
static void on_ready(struct ev_loop *loop, ev_io *io, int events)
{
    (void)events;
    ev_feed_event(loop, &((struct server *)io->data)->timer, EV_TIMER);
}

static void on_due(struct ev_loop *loop, ev_timer *timer, int events)
{
    (void)loop, (void)events;
    run(timer->data);
}

/* libmicrohttpd sees the end of the socket, and cleans up as if the client had left. */
static void hang_up(struct connection *connection)
{
    struct server *server = connection->io.data;
    list_append(&server->closing, &connection->link);
    shutdown(connection->io.fd, SHUT_RDWR);
}

/* libmicrohttpd's own timeout starts over with each byte, so a trickle would never meet it. */
static void on_deadline(struct ev_loop *loop, ev_timer *timer, int events)
{
    (void)loop, (void)events;
    hang_up(timer->data);
}

static void allow_time(struct server *server, struct connection *connection, int64_t time)
{
    list_remove(&connection->link);
    list_append(&server->connections, &connection->link);
    timer_arm(server->options.loop, &connection->deadline, time);
}

void server_allow_time(struct server *server, struct MHD_Connection *handle, int64_t time)
{
    struct connection *connection =
        MHD_get_connection_info(handle, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
    if (connection != NULL && connection->link.list == &server->connections)
        allow_time(server, connection, time);
}

static struct connection *greet(struct server *server, struct MHD_Connection *handle)
{
    if (server->connections.count >= SERVER_MAX_CONNECTIONS)
        hang_up(LIST_ITEM(server->connections.first, struct connection, link));
    struct connection *connection = ALLOC(struct connection);
    ev_io_init(&connection->io, on_ready,
               MHD_get_connection_info(handle, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd, 0);
    connection->io.data = server;
    timer_prepare(&connection->deadline, on_deadline, connection);
    allow_time(server, connection, server->options.request_timeout);
    if (server->options.tls && server->certificate != NULL) {
        connection->certificate = server->certificate;
        connection->certificate->users++;
        gnutls_session_t session =
            MHD_get_connection_info(handle, MHD_CONNECTION_INFO_GNUTLS_SESSION)->tls_session;
        gnutls_credentials_set(session, GNUTLS_CRD_CERTIFICATE,
                               connection->certificate->credentials);
        if (server->options.asks_for_certificate)
            gnutls_certificate_server_set_request(session, GNUTLS_CERT_REQUEST);
    }
    return connection;
}

static void on_connection(void *context, struct MHD_Connection *handle, void **state,
                          enum MHD_ConnectionNotificationCode code)
{
    struct server *server = context;
    if (code == MHD_CONNECTION_NOTIFY_STARTED) {
        *state = greet(server, handle);
        return;
    }
    struct connection *connection = *state;
    list_remove(&connection->link);
    ev_io_stop(server->options.loop, &connection->io);
    ev_timer_stop(server->options.loop, &connection->deadline);
    certificate_drop(connection->certificate);
    free(connection);
    *state = NULL;
}

static void *on_request_line(void *context, const char *target, struct MHD_Connection *handle)
{
    (void)target;
    struct server *server = context;
    server_allow_time(server, handle, server->options.request_timeout);
    return NULL;
}

/* Reached only by a connection that greet had no certificate for. */
static int refuse_handshake(gnutls_session_t session, const gnutls_datum_t *authorities,
                            int authority_count, const gnutls_pk_algorithm_t *algorithms,
                            int algorithm_count, gnutls_pcert_st **chain, unsigned *chain_length,
                            gnutls_privkey_t *key)
{
    (void)session, (void)authorities, (void)authority_count, (void)algorithms;
    (void)algorithm_count, (void)chain, (void)chain_length, (void)key;
    return -1;
}

static struct MHD_Daemon *start_daemon(struct server *server, int listener)
{
    bool tls = server->options.tls;
    const char *priorities = server->options.tls13_only
                                 ? "NORMAL:-VERS-ALL:+VERS-TLS1.3"
                                 : "NORMAL:-VERS-ALL:+VERS-TLS1.3:+VERS-TLS1.2:-RSA:-SHA1";
    struct MHD_OptionItem tls_options[] = {
        {MHD_OPTION_HTTPS_CERT_CALLBACK, 0, (void *)refuse_handshake},
        {MHD_OPTION_HTTPS_PRIORITIES, 0, (void *)priorities},
        {MHD_OPTION_END, 0, NULL},
    };
    struct MHD_OptionItem options[] = {
        {MHD_OPTION_LISTEN_SOCKET, listener, NULL},
        {MHD_OPTION_CONNECTION_LIMIT, SERVER_MAX_CONNECTIONS + CLOSING_CONNECTIONS, NULL},
        {MHD_OPTION_CONNECTION_MEMORY_LIMIT, SERVER_MAX_HEADER_BYTES, NULL},
        {MHD_OPTION_NOTIFY_CONNECTION, (intptr_t)on_connection, server},
        {MHD_OPTION_URI_LOG_CALLBACK, (intptr_t)on_request_line, server},
        {MHD_OPTION_NOTIFY_COMPLETED, (intptr_t)exchange_end, server},
        {tls ? MHD_OPTION_ARRAY : MHD_OPTION_END, 0, tls_options},
        {MHD_OPTION_END, 0, NULL},
    };
    unsigned flags = MHD_ALLOW_SUSPEND_RESUME | (tls ? MHD_USE_TLS : 0);
    return MHD_start_daemon(flags, 0, NULL, NULL, exchange_advance, server, MHD_OPTION_ARRAY,
                            options, MHD_OPTION_END);
}

struct server *server_new(const struct server_options *options, struct error *error)
{
    struct server *server = ALLOC(struct server);
    server->options = *options;
    server->port = options->port;
    if (options->request_timeout == 0)
        server->options.request_timeout = SERVER_REQUEST_TIMEOUT;
    int listener = listener_open(options->host, &server->port, error);
    if (listener >= 0)
        server->daemon = start_daemon(server, listener);
    if (server->daemon == NULL) {
        if (listener >= 0)
            error_set(error, "cannot start an HTTP server on port %d", server->port);
        free(server);
        return NULL;
    }
    timer_prepare(&server->timer, on_due, server);
    ev_set_priority(&server->timer, EV_MINPRI);
    ev_io_init(&server->io, on_ready, listener, EV_READ);
    server->io.data = server;
    ev_io_start(options->loop, &server->io);
    return server;
}

void server_free(struct server *server)
{
    if (server == NULL)
        return;
    outflow_abandon_all(server);
    MHD_run(server->daemon); /* Sends the last deferred answers. */
    ev_io_stop(server->options.loop, &server->io);
    MHD_stop_daemon(server->daemon);
    ev_timer_stop(server->options.loop, &server->timer);
    certificate_release_all(server);
    vector_release(&server->routes);
    arena_release(&server->arena);
    free(server);
}

int server_port(const struct server *server)
{
    return server->port;
}

bool server_wind_down(struct server *server)
{
    server->winding_down = true;
    return server->connections.count == 0;
}

void server_route(struct server *server, const char *method, const char *path,
                  server_handler *handler, void *context)
{
    struct server_route *route = ARENA_NEW(&server->arena, struct server_route, 1);
    *route = (struct server_route){arena_text(&server->arena, method),
                                   arena_text(&server->arena, path), handler, context};
    vector_push(&server->routes, route);
}
