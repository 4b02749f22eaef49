/* Ties libcurl's multi-socket interface to libev. */
#include "sluice/kube/transport.h"

#include <sys/epoll.h>
#include <unistd.h>

#include "sluice/kube/system.h"

/*
 * libcurl's own limit follows the number of transfers, so a lull would close the connections.
 * Keep it above PUMP_MAX_IN_FLIGHT.
 */
#define KEPT_CONNECTIONS 48L
/* Of reading, before the loop turns to others. */
#define SLICE (5 * MILLISECOND)
#define SOCKETS_AT_ONCE 32

static void work(struct transport *transport, curl_socket_t socket, int readiness)
{
    int running;
    curl_multi_socket_action(transport->multi, socket, readiness, &running);
    transport->progressed(transport->context, transport->multi);
}

/* libcurl takes one TLS record at a time, so a socket can be ready many times over. */
static void on_ready(struct ev_loop *loop, ev_io *io, int events)
{
    (void)loop, (void)events;
    struct transport *transport = io->data;
    int64_t end = system_uptime() + SLICE;
    struct epoll_event ready[SOCKETS_AT_ONCE];
    for (int count = 1; count > 0 && !(transport->behind = system_uptime() >= end);) {
        count = epoll_wait(io->fd, ready, SOCKETS_AT_ONCE, 0);
        for (int i = 0; i < count; i++)
            work(transport, ready[i].data.fd,
                 (ready[i].events & ~(uint32_t)EPOLLOUT ? CURL_CSELECT_IN : 0) |
                     (ready[i].events & EPOLLOUT ? CURL_CSELECT_OUT : 0));
    }
}

static void await_events(struct transport *transport, int events)
{
    if ((transport->sockets.events & events) != 0)
        return;
    ev_io_stop(transport->loop, &transport->sockets);
    ev_io_modify(&transport->sockets, events);
    ev_io_start(transport->loop, &transport->sockets);
}

/* An epoll set is never writable. Stopping the watcher would not do: libev wakes once more. */
void transport_pause(struct transport *transport)
{
    if (!transport->behind)
        await_events(transport, EV_WRITE);
}

void transport_resume(struct transport *transport)
{
    await_events(transport, EV_READ);
    on_ready(transport->loop, &transport->sockets, EV_READ);
}

static void on_due(struct ev_loop *loop, ev_timer *timer, int events)
{
    (void)loop, (void)events;
    work(timer->data, CURL_SOCKET_TIMEOUT, 0);
}

static int watch_socket(CURL *easy, curl_socket_t socket, int wanted, void *context, void *assigned)
{
    (void)easy, (void)assigned;
    struct transport *transport = context;
    int set = transport->sockets.fd;
    struct epoll_event event = {.events = (wanted & CURL_POLL_IN ? (uint32_t)EPOLLIN : 0) |
                                          (wanted & CURL_POLL_OUT ? (uint32_t)EPOLLOUT : 0),
                                .data.fd = socket};
    if (wanted == CURL_POLL_REMOVE) {
        epoll_ctl(set, EPOLL_CTL_DEL, socket, NULL);
        return 0;
    }
    if (epoll_ctl(set, EPOLL_CTL_ADD, socket, &event) != 0)
        epoll_ctl(set, EPOLL_CTL_MOD, socket, &event);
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
    int set = epoll_create1(EPOLL_CLOEXEC);
    if (transport->multi == NULL || set < 0)
        abort();
    ev_io_init(&transport->sockets, on_ready, set, EV_READ);
    transport->sockets.data = transport;
    ev_io_start(transport->loop, &transport->sockets);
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
    ev_io_stop(transport->loop, &transport->sockets);
    close(transport->sockets.fd);
}
