/* Moves the bytes of one HTTP/2 session over its wire, a bounded amount on each turn. */
#include "internal.h"

#define RECORDS_PER_TURN 16
#define BEAT_SECONDS 10.
#define MAX_SILENT_BEATS 3
#define WINDOW_BYTES (1 << 20)
#define MAX_CALLS 100

void connection_flush_soon(struct grpc_connection *connection)
{
    if (connection->secured && !connection->abandoned)
        ev_io_start(connection->options.loop, &connection->writer);
}

static bool receive(struct grpc_connection *connection)
{
    struct grpc_wire *wire = connection->options.wire;
    uint8_t record[WIRE_RECORD_BYTES];
    for (int i = 0; i < RECORDS_PER_TURN && !connection->abandoned; i++) {
        ssize_t count = wire->read(wire, record, sizeof record);
        if (count < 0)
            return count != WIRE_FAILED;
        if (count == 0)
            return error_set(&wire->error, "the connection was closed");
        connection->silent_beats = 0;
        count = nghttp2_session_mem_recv(connection->session, record, (size_t)count);
        if (count < 0)
            return error_set(&wire->error, "HTTP/2: %s", nghttp2_strerror((int)count));
    }
    return true;
}

/* Gathers small frames, so that a reply and its status leave in one record. */
static bool gather(struct grpc_connection *connection)
{
    buffer_clear(&connection->out);
    connection->sent = 0;
    while (connection->out.length < 4 * WIRE_RECORD_BYTES && !connection->abandoned) {
        const uint8_t *frame;
        ssize_t count = nghttp2_session_mem_send(connection->session, &frame);
        if (count < 0)
            return error_set(&connection->options.wire->error, "HTTP/2: %s",
                             nghttp2_strerror((int)count));
        if (count == 0)
            break;
        buffer_append(&connection->out, (const char *)frame, (size_t)count);
    }
    return true;
}

static bool transmit(struct grpc_connection *connection)
{
    struct grpc_wire *wire = connection->options.wire;
    struct buffer *out = &connection->out;
    for (int i = 0; i < RECORDS_PER_TURN; i++) {
        if (connection->sent == out->length && !gather(connection))
            return false;
        if (out->length == 0) {
            ev_io_stop(connection->options.loop, &connection->writer);
            return nghttp2_session_want_read(connection->session) ||
                   error_set(&wire->error, "the connection was closed");
        }
        ssize_t count = wire->write(wire, out->data + connection->sent,
                                    MIN_OF(out->length - connection->sent, WIRE_RECORD_BYTES));
        if (count == WIRE_FAILED)
            return false;
        if (count < 0)
            break;
        connection->sent += (size_t)count;
    }
    connection_flush_soon(connection);
    return true;
}

static bool advance(struct grpc_connection *connection)
{
    if (!connection->secured) {
        ssize_t result = connection->options.wire->shake_hands(connection->options.wire);
        if (result == WIRE_WANTS_READ)
            ev_io_stop(connection->options.loop, &connection->writer);
        else
            ev_io_start(connection->options.loop, &connection->writer);
        if (result < 0)
            return result != WIRE_FAILED;
        connection->secured = true;
    }
    return receive(connection) && transmit(connection);
}

static void destroy(struct grpc_connection *connection)
{
    ev_io_stop(connection->options.loop, &connection->reader);
    ev_io_stop(connection->options.loop, &connection->writer);
    ev_timer_stop(connection->options.loop, &connection->pulse);
    nghttp2_session_del(connection->session);
    calls_free(connection);
    connection->options.wire->free(connection->options.wire);
    buffer_release(&connection->out);
    free(connection);
}

static void break_off(struct grpc_connection *connection, const char *cause)
{
    connection->working = true;
    calls_abandon(connection, cause);
    if (!connection->abandoned)
        connection->options.closed(connection->options.context, cause);
    destroy(connection);
}

static void on_ready(struct ev_loop *loop, ev_io *io, int events)
{
    (void)loop, (void)events;
    struct grpc_connection *connection = io->data;
    connection->working = true;
    bool alive = advance(connection);
    connection->working = false;
    if (!alive || connection->abandoned)
        break_off(connection, connection->options.wire->error.message);
}

static void on_pulse(struct ev_loop *loop, ev_timer *timer, int events)
{
    (void)loop, (void)events;
    struct grpc_connection *connection = timer->data;
    if (!connection->open || ++connection->silent_beats > MAX_SILENT_BEATS) {
        break_off(connection,
                  connection->open ? "no answer" : "no answer; a NetworkPolicy may be in the way");
        return;
    }
    nghttp2_submit_ping(connection->session, NGHTTP2_FLAG_NONE, NULL);
    connection_flush_soon(connection);
}

static int on_frame(nghttp2_session *session, const nghttp2_frame *frame, void *context)
{
    (void)session;
    struct grpc_connection *connection = context;
    if (connection->abandoned)
        return 0;
    if (frame->hd.type == NGHTTP2_SETTINGS && !connection->open) {
        connection->open = true;
        connection->options.opened(connection->options.context);
    } else {
        calls_take_frame(connection, frame);
    }
    return 0;
}

static void open_session(struct grpc_connection *connection)
{
    nghttp2_session_callbacks *callbacks;
    if (nghttp2_session_callbacks_new(&callbacks) != 0)
        abort();
    nghttp2_session_callbacks_set_on_frame_recv_callback(callbacks, on_frame);
    calls_register(callbacks);
    bool serves = connection->options.called != NULL;
    if ((serves ? nghttp2_session_server_new
                : nghttp2_session_client_new)(&connection->session, callbacks, connection) != 0)
        abort();
    nghttp2_session_callbacks_del(callbacks);
    const nghttp2_settings_entry settings[] = {
        {NGHTTP2_SETTINGS_INITIAL_WINDOW_SIZE, WINDOW_BYTES},
        {NGHTTP2_SETTINGS_MAX_CONCURRENT_STREAMS, serves ? MAX_CALLS : 0},
        {NGHTTP2_SETTINGS_ENABLE_PUSH, 0},
    };
    nghttp2_submit_settings(connection->session, 0, settings, ARRAY_LENGTH(settings));
    nghttp2_session_set_local_window_size(connection->session, 0, 0, 2 * WINDOW_BYTES);
}

struct grpc_connection *grpc_connection_new(const struct grpc_options *options)
{
    struct grpc_connection *connection = ALLOC(struct grpc_connection);
    connection->options = *options;
    open_session(connection);
    ev_io_init(&connection->reader, on_ready, options->wire->socket, EV_READ);
    ev_io_init(&connection->writer, on_ready, options->wire->socket, EV_WRITE);
    ev_timer_init(&connection->pulse, on_pulse, BEAT_SECONDS, BEAT_SECONDS);
    connection->reader.data = connection->writer.data = connection->pulse.data = connection;
    ev_io_start(options->loop, &connection->reader);
    ev_io_start(options->loop, &connection->writer);
    ev_timer_start(options->loop, &connection->pulse);
    return connection;
}

void grpc_connection_free(struct grpc_connection *connection)
{
    if (connection == NULL || connection->abandoned)
        return;
    connection->abandoned = true;
    calls_abandon(connection, "the connection was closed");
    if (!connection->working)
        destroy(connection);
}

bool grpc_connection_is_idle(const struct grpc_connection *connection)
{
    return connection->calls.count == 0 && connection->sent == connection->out.length;
}
