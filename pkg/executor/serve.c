/* The main container's process: listens, takes signals as PID 1 must, and knows when to leave. */
#include <arpa/inet.h>
#include <errno.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "identity.h"
#include "state.h"

/* Of those that have not shown a certificate yet. A new one closes the oldest. */
#define MAX_STRANGERS 32
/* How long a stopping pod waits for output to be asked for. */
#define LINGER_SECONDS 3.
#define LEAVING_CHECK_SECONDS .02

struct host {
    struct executor executor;
    struct identity *identity;
    ev_io listener;
    ev_signal signals[3];
    ev_timer leaving;
    struct list strangers, clients;
    bool expects_reader; /* the job was still running when the pod was told to stop */
};

struct peer {
    struct host *host;
    struct link link;
    struct grpc_connection *connection;
};

union address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
};

static void drop_peer(struct peer *peer)
{
    list_remove(&peer->link);
    grpc_connection_free(peer->connection);
    free(peer);
}

static void on_closed(void *context, const char *cause)
{
    (void)cause;
    drop_peer(context);
}

static void on_opened(void *context)
{
    struct peer *peer = context;
    list_append(&peer->host->clients, &peer->link);
}

static void on_called(void *context, struct grpc_call *call, const char *method,
                      const ProtobufCMessage *request)
{
    const struct peer *peer = context;
    service_answer(&peer->host->executor, call, method, request);
}

static void on_connection(struct ev_loop *loop, ev_io *io, int events)
{
    (void)events;
    struct host *host = io->data;
    int socket = accept4(io->fd, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (socket < 0)
        return;
    setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    if (host->strangers.count == MAX_STRANGERS)
        drop_peer(LIST_ITEM(host->strangers.first, struct peer, link));
    struct peer *peer = ALLOC(struct peer);
    peer->host = host;
    list_append(&host->strangers, &peer->link);
    peer->connection =
        grpc_connection_new(&(struct grpc_options){.loop = loop,
                                                   .wire = identity_wrap(host->identity, socket),
                                                   .service = &sluice__v1__executor__descriptor,
                                                   .called = on_called,
                                                   .opened = on_opened,
                                                   .closed = on_closed,
                                                   .context = peer});
}

static bool may_leave(const struct host *host)
{
    const struct executor *executor = &host->executor;
    const struct job *job = &executor->job;
    if (job_is_running(job))
        return false;
    bool awaited = (job->globs.count > 0 && !job->artifacts_were_fetched) ||
                   (host->expects_reader && !job->log_was_read) || executor->echo.length > 0;
    LIST_FOR_EACH (const struct peer, peer, &host->clients, link)
        awaited |= !grpc_connection_is_idle(peer->connection);
    return !awaited || ev_now(executor->loop) - executor->last_asked > LINGER_SECONDS;
}

static void on_leaving(struct ev_loop *loop, ev_timer *timer, int events)
{
    (void)events;
    if (may_leave(timer->data))
        ev_break(loop, EVBREAK_ALL);
}

static void on_signal(struct ev_loop *loop, ev_signal *watcher, int events)
{
    (void)events;
    struct host *host = watcher->data;
    if (watcher->signum == SIGCHLD) {
        job_reap(&host->executor);
    } else if (!host->executor.stopping) {
        host->executor.stopping = true;
        host->expects_reader = job_is_running(&host->executor.job);
        job_stop(&host->executor, JOB_STATE(INTERRUPTED));
        ev_timer_start(loop, &host->leaving);
    }
}

/* Returns the socket, or -1 with errno. */
static int listen_at(const char *ip, int port)
{
    union address address = {.v6 = {.sin6_family = AF_INET6, .sin6_port = htons((uint16_t)port)}};
    if (inet_pton(AF_INET6, ip, &address.v6.sin6_addr) != 1) {
        address.v4 = (struct sockaddr_in){.sin_family = AF_INET, .sin_port = htons((uint16_t)port)};
        if (inet_pton(AF_INET, ip, &address.v4.sin_addr) != 1) {
            errno = EINVAL;
            return -1;
        }
    }
    int fd = socket(address.any.sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return -1;
    setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    if (address.any.sa_family == AF_INET6)
        setsockopt(fd, IPPROTO_IPV6, IPV6_V6ONLY, &(int){0}, sizeof(int));
    if (bind(fd, &address.any, sizeof address) == 0 && listen(fd, SOMAXCONN) == 0 &&
        getsockname(fd, &address.any, &(socklen_t){sizeof address}) == 0) {
        fprintf(stderr, "sluice-executor: listening on port %d\n", ntohs(address.v4.sin_port));
        return fd;
    }
    int cause = errno;
    close(fd);
    errno = cause;
    return -1;
}

static bool open_port(struct host *host, struct error *error)
{
    const struct executor_options *options = host->executor.options;
    int fd = listen_at(options->host != NULL ? options->host : "::", options->port);
    if (fd < 0 && options->host == NULL && errno != EADDRINUSE)
        fd = listen_at("0.0.0.0", options->port);
    if (fd < 0)
        return error_set(error, "cannot listen on port %d: %s", options->port, strerror(errno));
    ev_io_init(&host->listener, on_connection, fd, EV_READ);
    host->listener.data = host;
    ev_io_start(host->executor.loop, &host->listener);
    return true;
}

static void prepare(struct host *host)
{
    static const int numbers[] = {SIGCHLD, SIGTERM, SIGINT};
    signal(SIGPIPE, SIG_IGN);
    for (size_t i = 0; i < ARRAY_LENGTH(numbers); i++) {
        ev_signal_init(&host->signals[i], on_signal, numbers[i]);
        host->signals[i].data = host;
        ev_signal_start(host->executor.loop, &host->signals[i]);
    }
    ev_timer_init(&host->leaving, on_leaving, 0., LEAVING_CHECK_SECONDS);
    host->leaving.data = host;
    output_prepare(&host->executor);
    service_prepare(&host->executor);
}

static void release(struct host *host)
{
    LIST_FOR_EACH (struct peer, peer, &host->strangers, link)
        drop_peer(peer);
    LIST_FOR_EACH (struct peer, peer, &host->clients, link)
        drop_peer(peer);
    for (size_t i = 0; i < ARRAY_LENGTH(host->signals); i++)
        ev_signal_stop(host->executor.loop, &host->signals[i]);
    job_discard(&host->executor.job);
    service_release(&host->executor);
    buffer_release(&host->executor.echo);
    identity_free(host->identity);
    ev_loop_destroy(host->executor.loop);
}

bool executor_serve(const struct executor_options *options, struct error *error)
{
    /* Not the default loop, which would reap by itself. */
    struct host host = {.executor = {.options = options, .loop = ev_loop_new(EVFLAG_NOENV)}};
    if (host.executor.loop == NULL)
        return error_set(error, "cannot start the event loop");
    /* Orphans come to us also where the pod shares its processes, and we are not PID 1. */
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    /* Jobs run as the same user, and must not read the key out of our memory. */
    prctl(PR_SET_DUMPABLE, 0);
    prepare(&host);
    host.identity = identity_load(options, error);
    bool ok = host.identity != NULL && open_port(&host, error);
    if (ok) {
        ev_run(host.executor.loop, 0);
        close(host.listener.fd);
    }
    release(&host);
    prctl(PR_SET_DUMPABLE, 1);
    return ok;
}
