/* Opens a listening socket. */
#include "listener.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <unistd.h>

static void set_option(int socket, int level, int name, int value)
{
    setsockopt(socket, level, name, &value, sizeof value);
}

static int bind_to(const struct addrinfo *place, int *port, struct error *error)
{
    int listener = socket(place->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (listener < 0) {
        error_set(error, "%s", strerror(errno));
        return -1;
    }
    set_option(listener, SOL_SOCKET, SO_REUSEADDR, 1);
    set_option(listener, IPPROTO_TCP, TCP_NODELAY, 1);
    if (place->ai_family == AF_INET6)
        set_option(listener, IPPROTO_IPV6, IPV6_V6ONLY, 0);
    struct sockaddr_in6 bound = {0}; /* The port lies at the same place in both families. */
    socklen_t size = sizeof bound;
    if (bind(listener, place->ai_addr, place->ai_addrlen) != 0 ||
        listen(listener, SOMAXCONN) != 0 ||
        getsockname(listener, (struct sockaddr *)&bound, &size) != 0) {
        error_set(error, "%s", strerror(errno));
        close(listener);
        return -1;
    }
    *port = ntohs(bound.sin6_port);
    return listener;
}

static int open_host(const char *host, int *port, struct error *error)
{
    char service[16];
    (void)snprintf(service, sizeof service, "%d", *port);
    struct addrinfo *places = NULL;
    const struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    int code = getaddrinfo(host, service, &hints, &places);
    if (code != 0 || places == NULL) {
        error_set(error, "%s", gai_strerror(code));
        return -1;
    }
    /* Like Go, prefer a name's IPv4 address. */
    const struct addrinfo *place = places;
    while (place != NULL && place->ai_family != AF_INET)
        place = place->ai_next;
    int listener = bind_to(place != NULL ? place : places, port, error);
    freeaddrinfo(places);
    return listener;
}

int listener_open(const char *host, int *port, struct error *error)
{
    bool everywhere = text_is_empty(host);
    int listener = open_host(everywhere ? "::" : host, port, error);
    if (listener < 0 && everywhere) /* The machine may have no IPv6. */
        listener = open_host("0.0.0.0", port, error);
    if (listener < 0)
        error_prefix(error, "cannot listen on %s:%d: ", everywhere ? "" : host, *port);
    return listener;
}
