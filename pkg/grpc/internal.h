/* What a connection and its calls know of each other. */
#ifndef SLUICE_GRPC_INTERNAL_H
#define SLUICE_GRPC_INTERNAL_H
#include <ev.h>
#include <nghttp2/nghttp2.h>

#include "sluice/grpc.h"

struct grpc_connection {
    struct grpc_options options;
    nghttp2_session *session;
    ev_io reader, writer;
    ev_timer pulse;
    struct buffer out;
    size_t sent; /* of out */
    struct list calls;
    unsigned silent_beats;
    bool secured, open;
    bool working;   /* one of its watchers is on the stack */
    bool abandoned; /* and frees it on the way out */
};

/* Has the connection send what it can on the next turn of the loop. */
void connection_flush_soon(struct grpc_connection *connection);
void calls_register(nghttp2_session_callbacks *callbacks);
/* Hears of each whole frame. */
void calls_take_frame(struct grpc_connection *connection, const nghttp2_frame *frame);
/* Tells every call's owner that it is over. */
void calls_abandon(struct grpc_connection *connection, const char *cause);
void calls_free(struct grpc_connection *connection);
#endif
