/*
 * gRPC on libev, for both ends: calls with one request and any number of replies. No handler is
 * called from inside a function here, except where that is said. Any handler may call any of them.
 */
#ifndef SLUICE_GRPC_H
#define SLUICE_GRPC_H
#include <protobuf-c/protobuf-c.h>

#include "sluice/grpc/wire.h"

#define GRPC_MAX_MESSAGE_BYTES ((size_t)4 << 20)

enum grpc_status {
    GRPC_OK = 0,
    GRPC_UNKNOWN = 2,
    GRPC_INVALID_ARGUMENT = 3,
    GRPC_NOT_FOUND = 5,
    GRPC_RESOURCE_EXHAUSTED = 8,
    GRPC_FAILED_PRECONDITION = 9,
    GRPC_OUT_OF_RANGE = 11,
    GRPC_UNIMPLEMENTED = 12,
    GRPC_INTERNAL = 13,
    GRPC_UNAVAILABLE = 14, /* the connection has broken */
};

struct ev_loop;
struct grpc_call;
struct grpc_connection;

struct grpc_options {
    struct ev_loop *loop;
    struct grpc_wire *wire; /* taken; its socket may still be connecting */
    const ProtobufCServiceDescriptor *service;
    /* Makes this end the server. request lasts until it returns; grpc_finish must follow. */
    void (*called)(void *context, struct grpc_call *call, const char *method,
                   const ProtobufCMessage *request);
    void (*opened)(void *context);
    /* After every call has been told. The connection is freed when it returns. */
    void (*closed)(void *context, const char *cause);
    void *context;
};

/* Closes by itself unless it opens in ten seconds, and when the peer stops answering pings. */
struct grpc_connection *grpc_connection_new(const struct grpc_options *options);
/* Ends its calls, whose done and gone handlers it calls at once, but not closed. Accepts NULL. */
void grpc_connection_free(struct grpc_connection *connection);
/* Whether it has no call, and nothing to send. */
bool grpc_connection_is_idle(const struct grpc_connection *connection);

/* The client's end of a call. */
struct grpc_listener {
    void (*message)(void *context, const ProtobufCMessage *reply);
    void (*done)(void *context, enum grpc_status status, const char *message); /* ends the call */
    void *context;
};

struct grpc_call *grpc_start(struct grpc_connection *connection, const char *method,
                             const ProtobufCMessage *request, struct grpc_listener listener);
/* Ends a call that is not done, with no further word to its listener. Accepts NULL. */
void grpc_cancel(struct grpc_call *call);

/* The server's end of a call that is not finished at once. */
struct grpc_source {
    /* All so far has left: it may send or finish. If it does neither, it waits for grpc_wake. */
    void (*drained)(void *context);
    void (*gone)(void *context); /* once, however the call ends */
    void *context;
};

void grpc_stream(struct grpc_call *call, struct grpc_source source);
void grpc_wake(struct grpc_call *call);
void grpc_send(struct grpc_call *call, const ProtobufCMessage *message);
/* Only the first one counts. */
void grpc_finish(struct grpc_call *call, enum grpc_status status, const char *message);
#endif
