/* One pool of libcurl connections, driven from libev. */
#ifndef SLUICE_KUBE_TRANSPORT_H
#define SLUICE_KUBE_TRANSPORT_H
#include <curl/curl.h>

#include "sluice/kube/timer.h"

struct transport {
    struct ev_loop *loop;
    CURLM *multi;
    ev_timer timer, rest;
    ev_io sockets; /* an epoll set of its own, so that all can be put off at once */
    bool behind;   /* some were still ready when its time was up */
    /* Called outside libcurl, each time that it has worked. */
    void (*progressed)(void *context, CURLM *multi);
    void *context;
};

/* Set loop, progressed and context first. transport must not move afterwards. */
void transport_open(struct transport *transport);
/* Leaves the sockets alone for this long, unless it is behind with them or rests already. */
void transport_rest(struct transport *transport, int64_t duration);
/* Remove every transfer first. */
void transport_close(struct transport *transport);
#endif
