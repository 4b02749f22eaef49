/* Which proxy the environment names for a server, by kubectl's rules, which are not libcurl's. */
#ifndef SLUICE_KUBE_PROXY_H
#define SLUICE_KUBE_PROXY_H
#include <stdbool.h>

/* A URL for libcurl, or NULL for none. An IPv6 host may be in brackets. The caller frees it. */
char *proxy_from_environment(bool secure, const char *host, const char *port);
#endif
