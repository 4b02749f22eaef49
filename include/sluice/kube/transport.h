/* One pool of libcurl connections, driven from libev. */
#ifndef SLUICE_KUBE_TRANSPORT_H
#define SLUICE_KUBE_TRANSPORT_H
#include <curl/curl.h>

#include "sluice/kube/timer.h"

struct transport {
    struct ev_loop *loop;
    CURLM *multi;
    ev_timer timer;
    struct list sockets;
    /* Called outside libcurl, each time that it has worked. */
    void (*progressed)(void *context, CURLM *multi);
    void *context;
};

/* Set loop, progressed and context first. transport must not move afterwards. */
void transport_open(struct transport *transport);
/* Remove every transfer first. */
void transport_close(struct transport *transport);
#endif
