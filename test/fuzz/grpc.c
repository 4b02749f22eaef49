/*
 * Both ends of gRPC, on a wire in memory, with the executor's messages: a call ends exactly once.
 * The first byte picks the method, the end, and how much framing is put around the rest.
 */
#include "sluice/grpc.h"

#include <ev.h>
#include <executor.pb-c.h>
#include <unistd.h>

#include "kit/fuzz.h"

enum { AS_SERVER = 0x80, IN_DATA_FRAME = 0x40, WITH_PREFIX = 0x20, IN_SMALL_PIECES = 0x10 };
enum { FRAME_DATA = 0, FRAME_HEADERS = 1, FRAME_SETTINGS = 4, END_STREAM = 1, END_HEADERS = 4 };

struct peer {
    struct grpc_wire wire;
    struct buffer says;
    size_t said, piece;
    bool was_greeted, closed;
    int ends;
};

static ssize_t shake_hands(struct grpc_wire *wire)
{
    (void)wire;
    return 0;
}

static ssize_t speak(struct grpc_wire *wire, void *bytes, size_t room)
{
    struct peer *peer = CONTAINER_OF(wire, struct peer, wire);
    size_t count = MIN_OF(MIN_OF(room, peer->piece), peer->says.length - peer->said);
    if (count == 0 || !peer->was_greeted)
        return WIRE_WANTS_READ;
    memcpy(bytes, peer->says.data + peer->said, count);
    peer->said += count;
    return (ssize_t)count;
}

static ssize_t listen_to(struct grpc_wire *wire, const void *bytes, size_t length)
{
    (void)bytes;
    CONTAINER_OF(wire, struct peer, wire)->was_greeted = true;
    return (ssize_t)length;
}

static void hang_up(struct grpc_wire *wire)
{
    CONTAINER_OF(wire, struct peer, wire)->closed = true;
}

static void on_message(void *context, const ProtobufCMessage *message)
{
    REQUIRE(((struct peer *)context)->ends == 0 && protobuf_c_message_check(message));
}

static void on_call(void *context, struct grpc_call *call, const char *method,
                    const ProtobufCMessage *request)
{
    on_message(context, request);
    grpc_send(call, request);
    grpc_finish(call, GRPC_OK, method);
}

static void on_done(void *context, enum grpc_status status, const char *message)
{
    REQUIRE(status <= 16 && message != NULL);
    ((struct peer *)context)->ends++;
}

static void on_open(void *context)
{
    (void)context;
}

static void on_close(void *context, const char *cause)
{
    (void)context;
    REQUIRE(cause[0] != '\0');
}

/* Takes the payload. */
static void add_frame(struct buffer *out, char type, char flags, struct buffer *payload)
{
    size_t size = payload->length;
    const uint8_t head[] = {
        size >> 16, size >> 8, size, type, flags, 0, 0, 0, type != FRAME_SETTINGS};
    buffer_append(out, (const char *)head, sizeof head);
    buffer_append(out, buffer_text(payload), size);
    buffer_release(payload);
}

/* As HPACK writes a literal. */
static void add_header(struct buffer *block, const char *name, const char *value)
{
    buffer_append(block, "", 1);
    buffer_format(block, "%c%s%c%s", (int)strlen(name), name, (int)strlen(value), value);
}

static void compose(struct buffer *out, int mode, const char *path, const char *rest, size_t size)
{
    struct buffer payload = {0};
    buffer_add(out, mode & AS_SERVER ? "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n" : "");
    add_frame(out, FRAME_SETTINGS, 0, &payload);
    if (mode & AS_SERVER) {
        add_header(&payload, ":method", "POST");
        add_header(&payload, ":scheme", "https");
        add_header(&payload, ":authority", "a");
        add_header(&payload, ":path", path);
    } else {
        add_header(&payload, ":status", "200");
    }
    add_frame(out, FRAME_HEADERS, END_HEADERS, &payload);
    if (!(mode & IN_DATA_FRAME)) {
        buffer_append(out, rest, size);
        return;
    }
    if (mode & WITH_PREFIX)
        buffer_append(&payload, (const char *)(uint8_t[]){0, 0, 0, size >> 8, size}, 5);
    buffer_append(&payload, rest, size);
    add_frame(out, FRAME_DATA, 0, &payload);
    char tail[24] = {0};
    memcpy(tail, rest, MIN_OF(size, sizeof tail - 1));
    add_header(&payload, "grpc-status", size % 2 == 0 ? "0" : "99");
    add_header(&payload, "grpc-message", tail[0] == '\0' ? "a" : tail);
    add_frame(out, FRAME_HEADERS, END_HEADERS | END_STREAM, &payload);
}

void fuzz_one(struct arena *arena, const char *input, size_t length)
{
    if (length == 0)
        return;
    const ProtobufCServiceDescriptor *service = &sluice__v1__executor__descriptor;
    int mode = (unsigned char)input[0];
    const ProtobufCMethodDescriptor *method = &service->methods[(mode & 7) % service->n_methods];
    /* The loop is never run, so the descriptor is only a name for the watchers. */
    struct peer peer = {.wire = {STDIN_FILENO, {""}, shake_hands, speak, listen_to, hang_up},
                        .piece = mode & IN_SMALL_PIECES ? 3 : WIRE_RECORD_BYTES};
    compose(&peer.says, mode, arena_format(arena, "/%s/%s", service->name, method->name), input + 1,
            length - 1);
    struct ev_loop *loop = ev_loop_new(EVBACKEND_POLL);
    struct grpc_connection *connection = grpc_connection_new(&(struct grpc_options){
        loop, &peer.wire, service, mode & AS_SERVER ? on_call : NULL, on_open, on_close, &peer});
    if (!(mode & AS_SERVER)) {
        ProtobufCMessage *request = arena_alloc(arena, 1, method->input->sizeof_message);
        protobuf_c_message_init(method->input, request);
        grpc_start(connection, method->name, request,
                   (struct grpc_listener){on_message, on_done, &peer});
    }
    while (!peer.closed && peer.said < peer.says.length) {
        ev_feed_fd_event(loop, peer.wire.socket, EV_READ);
        ev_invoke_pending(loop);
    }
    if (!peer.closed)
        grpc_connection_free(connection);
    REQUIRE(peer.closed && peer.ends == !(mode & AS_SERVER));
    ev_loop_destroy(loop);
    buffer_release(&peer.says);
}
