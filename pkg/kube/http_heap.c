/* In a file of its own, so that only a program that calls it loads mimalloc. */
#include "sluice/kube/http_heap.h"

#include <curl/curl.h>
#include <mimalloc.h>

void http_heap_install(void)
{
    /* The sanitizer sees only what goes through malloc. */
#ifndef __SANITIZE_ADDRESS__
    curl_global_init_mem(CURL_GLOBAL_DEFAULT, mi_malloc, mi_free, mi_realloc, mi_strdup, mi_calloc);
#endif
}
