/* A client, and a loopback socket on which the test plays the API server, one request at a time. */
#ifndef SLUICE_TEST_KUBE_PEER_H
#define SLUICE_TEST_KUBE_PEER_H
#include <stdio.h>

#include "sluice/kube.h"
#include "support/loopback.h"

struct peer {
    int listener;
    char url[40];
    struct kubeconfig config;
    struct logger logger;
    struct buffer log;
    struct kube *kube;
    struct buffer request; /* the last one taken */
};

static inline void peer_start(struct peer *peer)
{
    int port;
    *peer = (struct peer){.listener = loopback_listen(&port)};
    snprintf(peer->url, sizeof peer->url, "http://127.0.0.1:%d", port);
    peer->config.server = peer->url;
    peer->logger = loopback_logger(&peer->log);
    peer->kube = kube_new(&(struct kube_options){
        .loop = EV_DEFAULT, .config = &peer->config, .logger = &peer->logger});
}

static inline void peer_stop(struct peer *peer)
{
    kube_free(peer->kube);
    close(peer->listener);
    buffer_release(&peer->log);
    buffer_release(&peer->request);
    ev_loop_destroy(EV_DEFAULT);
}

static inline bool peer_request_is_whole(const char *text)
{
    const char *end = strstr(text, "\r\n\r\n"), *length = strstr(text, "Content-Length: ");
    return end != NULL && (length == NULL || strlen(end + 4) >= strtoul(length + 16, NULL, 10));
}

/* Returns the connection of the next request, whichever it is. */
static inline int peer_take(struct peer *peer)
{
    int connection;
    RUN_UNTIL((connection = accept(peer->listener, NULL, NULL)) >= 0);
    buffer_clear(&peer->request);
    RUN_UNTIL(!loopback_receive(connection, &peer->request) ||
              peer_request_is_whole(buffer_text(&peer->request)));
    return connection;
}

static inline int peer_expect(struct peer *peer, const char *start)
{
    int connection = peer_take(peer);
    ck_assert_msg(text_has_prefix(buffer_text(&peer->request), start), "wanted '%s', got '%s'",
                  start, buffer_text(&peer->request));
    return connection;
}

/* Sends JSON that is written with single quotes. */
static inline void peer_send(int connection, const char *json)
{
    char *text = text_copy(json);
    for (char *quote = text; (quote = strchr(quote, '\'')) != NULL;)
        *quote = '"';
    loopback_send(connection, text);
    free(text);
}

/* status may go on with headers: "429 Busy\r\nRetry-After: 1". The body ends with the connection.
 */
static inline void peer_open(int connection, const char *status)
{
    char *head = text_format("HTTP/1.1 %s\r\nConnection: close\r\n\r\n", status);
    loopback_send(connection, head);
    free(head);
}

static inline void peer_answer(int connection, const char *status, const char *json)
{
    peer_open(connection, status);
    peer_send(connection, json);
    close(connection);
}

static inline size_t peer_count_in_log(const struct peer *peer, const char *text)
{
    size_t count = 0;
    for (const char *at = buffer_text(&peer->log); (at = strstr(at, text)) != NULL; at++)
        count++;
    return count;
}
#endif
