/* A heap apart for libcurl, whose many short-lived blocks are slow to place among the cache's. */
#ifndef SLUICE_KUBE_HTTP_HEAP_H
#define SLUICE_KUBE_HTTP_HEAP_H

/* Call before any other use of libcurl. */
void http_heap_install(void);
#endif
