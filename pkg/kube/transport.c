/* Ties libcurl's multi-socket interface to libev. */
#include "sluice/kube/transport.h"

/* libcurl's own limit follows the number of transfers, so a lull would close the connections. */
#define KEPT_CONNECTIONS 32L

struct socket_watch {
    ev_io io;
    struct link link;
};

static void work(struct transport *transport, curl_socket_t socket, int readiness)
{
    int running;
    curl_multi_socket_action(transport->multi, socket, readiness, &running);
    transport->progressed(transport->context, transport->multi);
}

static void on_ready(struct ev_loop *loop, ev_io *io, int events)
{
    (void)loop;
    work(io->data, io->fd,
         (events & EV_READ ? CURL_CSELECT_IN : 0) | (events & EV_WRITE ? CURL_CSELECT_OUT : 0));
}

static void on_due(struct ev_loop *loop, ev_timer *timer, int events)
{
    (void)loop, (void)events;
    work(timer->data, CURL_SOCKET_TIMEOUT, 0);
}

static void forget_socket(struct transport *transport, struct socket_watch *watch)
{
    ev_io_stop(transport->loop, &watch->io);
    list_remove(&watch->link);
    free(watch);
}

static int watch_socket(CURL *easy, curl_socket_t socket, int wanted, void *context, void *assigned)
{
    (void)easy;
    struct transport *transport = context;
    struct socket_watch *watch = assigned;
    if (wanted == CURL_POLL_REMOVE) {
        if (watch != NULL)
            forget_socket(transport, watch);
        return 0;
    }
    if (watch == NULL) {
        watch = ALLOC(struct socket_watch);
        list_append(&transport->sockets, &watch->link);
        curl_multi_assign(transport->multi, socket, watch);
    }
    ev_io_stop(transport->loop, &watch->io);
    ev_io_init(&watch->io, on_ready, socket,
               (wanted & CURL_POLL_IN ? EV_READ : 0) | (wanted & CURL_POLL_OUT ? EV_WRITE : 0));
    watch->io.data = transport;
    ev_io_start(transport->loop, &watch->io);
    return 0;
}

static int set_timer(CURLM *multi, long milliseconds, void *context)
{
    (void)multi;
    struct transport *transport = context;
    if (milliseconds < 0)
        ev_timer_stop(transport->loop, &transport->timer);
    else
        timer_arm(transport->loop, &transport->timer, milliseconds * MILLISECOND);
    return 0;
}

void transport_open(struct transport *transport)
{
    timer_prepare(&transport->timer, on_due, transport);
    transport->multi = curl_multi_init();
    if (transport->multi == NULL)
        abort();
    curl_multi_setopt(transport->multi, CURLMOPT_SOCKETFUNCTION, watch_socket);
    curl_multi_setopt(transport->multi, CURLMOPT_SOCKETDATA, transport);
    curl_multi_setopt(transport->multi, CURLMOPT_TIMERFUNCTION, set_timer);
    curl_multi_setopt(transport->multi, CURLMOPT_TIMERDATA, transport);
    curl_multi_setopt(transport->multi, CURLMOPT_MAXCONNECTS, KEPT_CONNECTIONS);
}

void transport_close(struct transport *transport)
{
    curl_multi_cleanup(transport->multi);
    ev_timer_stop(transport->loop, &transport->timer);
    LIST_FOR_EACH (struct socket_watch, watch, &transport->sockets, link)
        forget_socket(transport, watch);
}
