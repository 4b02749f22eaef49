/* How libcurl reaches the API server: address, TLS name, proxy and socket options. */
#ifndef SLUICE_KUBE_ROUTE_H
#define SLUICE_KUBE_ROUTE_H
#include <curl/curl.h>

#include "sluice/kube/kubeconfig.h"

struct route {
    const struct kubeconfig *config;
    char *base_url;
    char *proxy; /* or NULL */
    /* Both are set only for a tls-server-name, which takes the host's place in base_url. */
    struct curl_slist *connect_to;
    char *host_header;
};

struct route route_make(const struct kubeconfig *config);
void route_release(struct route *route);
/* Adds to the options and the headers. */
void route_apply(const struct route *route, const char *path, CURL *easy,
                 struct curl_slist **headers);
#endif
