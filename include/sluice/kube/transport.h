/* One pool of libcurl connections, driven from libev. */
#ifndef SLUICE_KUBE_TRANSPORT_H
#define SLUICE_KUBE_TRANSPORT_H
#include <curl/curl.h>

#include "sluice/kube/timer.h"

struct transport {
    struct ev_loop *loop;
    CURLM *multi;
    ev_timer timer;
    ev_io sockets; /* an epoll set of its own, so that all can be put off at once */
    bool behind;   /* some were still ready when its time was up */
    /* Called outside libcurl, each time that it has worked. */
    void (*progressed)(void *context, CURLM *multi);
    void *context;
};

/* Set loop, progressed and context first. transport must not move afterwards. */
void transport_open(struct transport *transport);
/* Leaves the sockets alone until it is resumed, unless it is behind with them. */
void transport_pause(struct transport *transport);
/* Works at once on those that are ready. */
void transport_resume(struct transport *transport);
/* Remove every transfer first. */
void transport_close(struct transport *transport);
#endif
