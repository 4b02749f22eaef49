/* Bodies that are made as fast as the client reads them, and that may wait for their next piece. */
#include "internal.h"

#define PIECE_BYTES ((size_t)16 << 10)

struct outflow {
    struct server *server;
    struct MHD_Connection *handle;
    struct live_source source;
    struct body_source finite; /* behind source, for a body that never waits */
    enum flow flow;
    struct buffer piece;
    size_t sent;      /* of the piece */
    struct link link; /* while it waits */
    ev_io leaving;
};

void outflow_wake(struct outflow *outflow)
{
    struct server *server = outflow->server;
    if (outflow->link.list == NULL)
        return;
    list_remove(&outflow->link);
    ev_io_stop(server->options.loop, &outflow->leaving);
    MHD_resume_connection(outflow->handle);
    timer_arm(server->options.loop, &server->timer, 0);
}

static void abandon(struct outflow *outflow)
{
    outflow->flow = FLOW_BROKEN;
    outflow_wake(outflow);
}

void outflow_abandon_all(struct server *server)
{
    server->abandoning = true;
    LIST_FOR_EACH (struct outflow, outflow, &server->waiting, link)
        abandon(outflow);
}

/* A client that waits for a body has nothing to send but its goodbye. */
static void on_leaving(struct ev_loop *loop, ev_io *io, int events)
{
    (void)loop, (void)events;
    abandon(io->data);
}

static void begin_waiting(struct outflow *outflow)
{
    struct server *server = outflow->server;
    server_allow_time(server, outflow->handle, TIME_NEVER);
    list_append(&server->waiting, &outflow->link);
    ev_io_init(
        &outflow->leaving, on_leaving,
        MHD_get_connection_info(outflow->handle, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd,
        EV_READ);
    outflow->leaving.data = outflow;
    ev_io_start(server->options.loop, &outflow->leaving);
    MHD_suspend_connection(outflow->handle);
}

static void refill(struct outflow *outflow)
{
    buffer_clear(&outflow->piece);
    outflow->sent = 0;
    if (outflow->flow == FLOW_WAIT)
        outflow->flow = FLOW_MORE;
    while (outflow->flow == FLOW_MORE && outflow->piece.length < PIECE_BYTES)
        outflow->flow = outflow->source.next(outflow->source.context, &outflow->piece);
}

static ssize_t pour(void *context, uint64_t position, char *out, size_t room)
{
    (void)position;
    struct outflow *outflow = context;
    if (outflow->sent == outflow->piece.length)
        refill(outflow);
    size_t size = MIN_OF(room, outflow->piece.length - outflow->sent);
    memcpy(out, buffer_text(&outflow->piece) + outflow->sent, size);
    outflow->sent += size;
    if (size > 0) {
        if (outflow->finite.next == NULL)
            server_allow_time(outflow->server, outflow->handle, SERVER_IDLE_TIMEOUT);
        return (ssize_t)size;
    }
    if (outflow->flow == FLOW_END)
        return MHD_CONTENT_READER_END_OF_STREAM;
    if (outflow->flow == FLOW_BROKEN || outflow->server->abandoning)
        return MHD_CONTENT_READER_END_WITH_ERROR;
    begin_waiting(outflow);
    return 0;
}

static void close_outflow(void *context)
{
    struct outflow *outflow = context;
    outflow->source.release(outflow->source.context);
    buffer_release(&outflow->piece);
    free(outflow);
}

static void open_outflow(struct outflow *outflow, struct exchange *exchange,
                         const char *content_type)
{
    outflow->server = exchange->server;
    outflow->handle = exchange->handle;
    exchange_respond(exchange, MHD_HTTP_OK, content_type,
                     MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, PIECE_BYTES, pour, outflow,
                                                       close_outflow));
}

struct outflow *exchange_reply_live(struct exchange *exchange, const char *content_type,
                                    struct live_source source)
{
    struct outflow *outflow = ALLOC(struct outflow);
    outflow->source = source;
    open_outflow(outflow, exchange, content_type);
    return outflow;
}

static enum flow next_finite(void *context, struct buffer *out)
{
    const struct body_source *source = context;
    return source->next(source->context, out) ? FLOW_MORE : FLOW_END;
}

static void release_finite(void *context)
{
    const struct body_source *source = context;
    source->release(source->context);
}

void exchange_reply_from(struct exchange *exchange, const char *content_type,
                         struct body_source source)
{
    struct outflow *outflow = ALLOC(struct outflow);
    outflow->finite = source;
    outflow->source = (struct live_source){next_finite, release_finite, &outflow->finite};
    open_outflow(outflow, exchange, content_type);
}
