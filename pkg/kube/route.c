/* How libcurl reaches the API server: address, TLS name, proxy and socket options. */
#include "route.h"

#include <netinet/in.h>
#include <netinet/tcp.h>

#include "sluice/kube/proxy.h"

#define CONNECT_SECONDS 10L
#define KEEPALIVE_IDLE_SECONDS 15L
#define KEEPALIVE_INTERVAL_SECONDS 5L
#define UNACKNOWLEDGED_MILLISECONDS 30000

static const char *url_part(struct arena *arena, CURLU *url, CURLUPart part)
{
    char *text = NULL;
    curl_url_get(url, part, &text, part == CURLUPART_PORT ? CURLU_DEFAULT_PORT : 0);
    const char *copy = arena_text(arena, text == NULL ? "" : text);
    curl_free(text);
    return copy;
}

struct route route_make(const struct kubeconfig *config)
{
    struct arena arena = {0};
    CURLU *url = curl_url();
    curl_url_set(url, CURLUPART_URL, config->server, 0);
    const char *host = url_part(&arena, url, CURLUPART_HOST);
    const char *port = url_part(&arena, url, CURLUPART_PORT);
    const char *prefix = url_part(&arena, url, CURLUPART_PATH);
    bool secure = text_has_prefix(config->server, "https://");
    struct route route = {.config = config,
                          .proxy = config->proxy_url != NULL
                                       ? text_copy(config->proxy_url)
                                       : proxy_from_environment(secure, host, port)};
    if (config->tls_server_name != NULL && secure) {
        route.base_url = text_format("https://%s:%s%s", config->tls_server_name, port,
                                     text_equal(prefix, "/") ? "" : prefix);
        route.connect_to = curl_slist_append(NULL, arena_format(&arena, "::%s:%s", host, port));
        route.host_header = text_format("Host: %s:%s", host, port);
    } else {
        route.base_url = text_copy(config->server);
    }
    curl_url_cleanup(url);
    arena_release(&arena);
    return route;
}

void route_release(struct route *route)
{
    free(route->base_url);
    free(route->proxy);
    free(route->host_header);
    curl_slist_free_all(route->connect_to);
}

/* Also bounds how long keepalive probes may go unanswered. */
static int tune_socket(void *context, curl_socket_t socket, curlsocktype purpose)
{
    (void)context, (void)purpose;
    int timeout = UNACKNOWLEDGED_MILLISECONDS;
    setsockopt(socket, IPPROTO_TCP, TCP_USER_TIMEOUT, &timeout, sizeof timeout);
    return CURL_SOCKOPT_OK;
}

void route_apply(const struct route *route, const char *path, CURL *easy,
                 struct curl_slist **headers)
{
    const struct kubeconfig *config = route->config;
    char *url = text_format("%s%s", route->base_url, path);
    curl_easy_setopt(easy, CURLOPT_URL, url);
    free(url);
    curl_easy_setopt(easy, CURLOPT_PATH_AS_IS, 1L);
    curl_easy_setopt(easy, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    curl_easy_setopt(easy, CURLOPT_SSLVERSION, (long)CURL_SSLVERSION_TLSv1_2);
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(easy, CURLOPT_CONNECTTIMEOUT, CONNECT_SECONDS);
    /* Or giving up on a slow name look-up would block the loop until that ends. */
    curl_easy_setopt(easy, CURLOPT_QUICK_EXIT, 1L);
    curl_easy_setopt(easy, CURLOPT_TCP_NODELAY, 1L);
    curl_easy_setopt(easy, CURLOPT_TCP_KEEPALIVE, 1L);
    curl_easy_setopt(easy, CURLOPT_TCP_KEEPIDLE, KEEPALIVE_IDLE_SECONDS);
    curl_easy_setopt(easy, CURLOPT_TCP_KEEPINTVL, KEEPALIVE_INTERVAL_SECONDS);
    curl_easy_setopt(easy, CURLOPT_SOCKOPTFUNCTION, tune_socket);
    curl_easy_setopt(easy, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    if (config->insecure) {
        curl_easy_setopt(easy, CURLOPT_SSL_VERIFYPEER, 0L);
        curl_easy_setopt(easy, CURLOPT_SSL_VERIFYHOST, 0L);
    }
    /* Empty texts keep libcurl from reading the environment. */
    curl_easy_setopt(easy, CURLOPT_PROXY, route->proxy != NULL ? route->proxy : "");
    curl_easy_setopt(easy, CURLOPT_NOPROXY, "");
    if (route->connect_to != NULL) {
        curl_easy_setopt(easy, CURLOPT_CONNECT_TO, route->connect_to);
        *headers = curl_slist_append(*headers, route->host_header);
    }
    for (const char **header = config->headers; header != NULL && *header != NULL; header++)
        *headers = curl_slist_append(*headers, *header);
}
