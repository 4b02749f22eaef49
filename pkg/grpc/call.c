/* One call as an HTTP/2 stream: its headers, its length-prefixed messages and its status. */
#include <ctype.h>
#include <stdio.h>

#include "internal.h"

/* A flag for compression, then the length in four bytes. */
#define PREFIX_BYTES 5

struct grpc_call {
    struct grpc_connection *connection;
    struct link link;
    int32_t stream;
    const ProtobufCMethodDescriptor *method;
    struct grpc_listener listener;
    struct grpc_source source;
    struct buffer in, out;
    size_t sent;   /* of out */
    bool finished; /* this end sends nothing after out */
    bool has_status;
    enum grpc_status status;
    struct error message;
};

static bool serves(const struct grpc_call *call)
{
    return call->connection->options.called != NULL;
}

static nghttp2_nv header(const char *name, const char *value)
{
    return (nghttp2_nv){(uint8_t *)name, (uint8_t *)value, strlen(name), strlen(value), 0};
}

static struct grpc_call *add_call(struct grpc_connection *connection)
{
    struct grpc_call *call = ALLOC(struct grpc_call);
    call->connection = connection;
    list_append(&connection->calls, &call->link);
    return call;
}

static void free_call(struct grpc_call *call)
{
    list_remove(&call->link);
    buffer_release(&call->in);
    buffer_release(&call->out);
    free(call);
}

static void tell_end(struct grpc_call *call, enum grpc_status status, const char *message)
{
    struct grpc_listener listener = call->listener;
    struct grpc_source source = call->source;
    call->listener = (struct grpc_listener){0};
    call->source = (struct grpc_source){0};
    if (listener.done != NULL)
        listener.done(listener.context, status, message);
    if (source.gone != NULL)
        source.gone(source.context);
}

void grpc_wake(struct grpc_call *call)
{
    nghttp2_session_resume_data(call->connection->session, call->stream);
    connection_flush_soon(call->connection);
}

static void queue_message(struct grpc_call *call, const ProtobufCMessage *message)
{
    size_t size = protobuf_c_message_get_packed_size(message);
    uint8_t *bytes = alloc_zeroed(PREFIX_BYTES + size, 1);
    for (int i = 1; i < PREFIX_BYTES; i++)
        bytes[i] = (uint8_t)(size >> (8 * (PREFIX_BYTES - 1 - i)));
    protobuf_c_message_pack(message, bytes + PREFIX_BYTES);
    buffer_append(&call->out, (const char *)bytes, PREFIX_BYTES + size);
    free(bytes);
}

void grpc_send(struct grpc_call *call, const ProtobufCMessage *message)
{
    if (call->finished)
        return;
    queue_message(call, message);
    grpc_wake(call);
}

void grpc_finish(struct grpc_call *call, enum grpc_status status, const char *message)
{
    if (call->finished)
        return;
    call->finished = true;
    call->status = status;
    error_set(&call->message, "%s", message);
    grpc_wake(call);
}

void grpc_stream(struct grpc_call *call, struct grpc_source source)
{
    call->source = source;
    grpc_wake(call);
}

static void send_status(const struct grpc_call *call)
{
    char status[12];
    struct buffer message = {0};
    snprintf(status, sizeof status, "%d", (int)call->status);
    buffer_add_url_escaped(&message, call->message.message);
    const nghttp2_nv trailers[] = {header("grpc-status", status),
                                   header("grpc-message", buffer_text(&message))};
    nghttp2_submit_trailer(call->connection->session, call->stream, trailers,
                           ARRAY_LENGTH(trailers));
    buffer_release(&message);
}

static ssize_t pour(nghttp2_session *session, int32_t stream, uint8_t *bytes, size_t room,
                    uint32_t *flags, nghttp2_data_source *source, void *context)
{
    (void)session, (void)stream, (void)context;
    struct grpc_call *call = source->ptr;
    if (call->sent == call->out.length) {
        buffer_clear(&call->out);
        call->sent = 0;
        if (!call->finished && call->source.drained != NULL)
            call->source.drained(call->source.context);
    }
    size_t count = MIN_OF(room, call->out.length - call->sent);
    memcpy(bytes, buffer_text(&call->out) + call->sent, count);
    call->sent += count;
    if (!call->finished || call->sent < call->out.length)
        return count > 0 ? (ssize_t)count : NGHTTP2_ERR_DEFERRED;
    *flags |= NGHTTP2_DATA_FLAG_EOF;
    if (serves(call)) {
        *flags |= NGHTTP2_DATA_FLAG_NO_END_STREAM;
        send_status(call);
    }
    return (ssize_t)count;
}

struct grpc_call *grpc_start(struct grpc_connection *connection, const char *method,
                             const ProtobufCMessage *request, struct grpc_listener listener)
{
    const ProtobufCServiceDescriptor *service = connection->options.service;
    struct grpc_call *call = add_call(connection);
    call->method = protobuf_c_service_descriptor_get_method_by_name(service, method);
    assert(call->method != NULL && call->method->input == request->descriptor);
    call->listener = listener;
    queue_message(call, request);
    call->finished = true;
    char *path = text_format("/%s/%s", service->name, method);
    const nghttp2_nv headers[] = {header(":method", "POST"),
                                  header(":scheme", "https"),
                                  header(":path", path),
                                  header(":authority", "sluice-executor"),
                                  header("content-type", "application/grpc"),
                                  header("te", "trailers")};
    call->stream = nghttp2_submit_request(connection->session, NULL, headers, ARRAY_LENGTH(headers),
                                          &(nghttp2_data_provider){{.ptr = call}, pour}, call);
    if (call->stream < 0) /* Its stream numbers are used up. */
        nghttp2_session_terminate_session(connection->session, NGHTTP2_NO_ERROR);
    free(path);
    connection_flush_soon(connection);
    return call;
}

void grpc_cancel(struct grpc_call *call)
{
    if (call == NULL)
        return;
    call->listener = (struct grpc_listener){0};
    nghttp2_submit_rst_stream(call->connection->session, 0, call->stream, NGHTTP2_CANCEL);
    connection_flush_soon(call->connection);
}

static void reject(struct grpc_call *call, enum grpc_status status, const char *message)
{
    buffer_clear(&call->in);
    if (serves(call)) {
        grpc_finish(call, status, message);
    } else {
        tell_end(call, status, message);
        grpc_cancel(call);
    }
}

/* Gives NULL until the first message has arrived whole, and after rejecting the call. */
static ProtobufCMessage *take_message(struct grpc_call *call,
                                      const ProtobufCMessageDescriptor *type)
{
    uint8_t *bytes = (uint8_t *)call->in.data;
    size_t size = 0;
    if (call->in.length < PREFIX_BYTES)
        return NULL;
    for (int i = 1; i < PREFIX_BYTES; i++)
        size = size << 8 | bytes[i];
    if (bytes[0] != 0) {
        reject(call, GRPC_UNIMPLEMENTED, "compression is not supported");
    } else if (size > GRPC_MAX_MESSAGE_BYTES) {
        reject(call, GRPC_RESOURCE_EXHAUSTED, "a message is larger than 4 MiB");
    } else if (call->in.length >= PREFIX_BYTES + size) {
        ProtobufCMessage *message =
            protobuf_c_message_unpack(type, NULL, size, bytes + PREFIX_BYTES);
        size_t rest = call->in.length - PREFIX_BYTES - size;
        memmove(bytes, bytes + PREFIX_BYTES + size, rest);
        buffer_truncate(&call->in, rest);
        if (message == NULL)
            reject(call, GRPC_INTERNAL, "a message cannot be decoded");
        return message;
    }
    return NULL;
}

static void take_request(struct grpc_call *call)
{
    const struct grpc_options *options = &call->connection->options;
    const ProtobufCMethodDescriptor *method = call->method;
    ProtobufCMessage *request = take_message(call, method->input);
    if (request == NULL)
        return;
    call->method = NULL;
    buffer_release(&call->in);
    options->called(options->context, call, method->name, request);
    protobuf_c_message_free_unpacked(request, NULL);
}

static int on_data(nghttp2_session *session, uint8_t flags, int32_t stream, const uint8_t *bytes,
                   size_t length, void *context)
{
    (void)flags;
    const struct grpc_connection *connection = context;
    struct grpc_call *call = nghttp2_session_get_stream_user_data(session, stream);
    if (call == NULL || connection->abandoned ||
        (serves(call) ? call->method == NULL || call->finished : call->listener.done == NULL))
        return 0;
    buffer_append(&call->in, (const char *)bytes, length);
    if (serves(call))
        take_request(call);
    ProtobufCMessage *reply;
    while (call->listener.done != NULL &&
           (reply = take_message(call, call->method->output)) != NULL) {
        call->listener.message(call->listener.context, reply);
        protobuf_c_message_free_unpacked(reply, NULL);
    }
    return 0;
}

static int on_headers_begin(nghttp2_session *session, const nghttp2_frame *frame, void *context)
{
    if (frame->hd.type == NGHTTP2_HEADERS && frame->headers.cat == NGHTTP2_HCAT_REQUEST) {
        struct grpc_call *call = add_call(context);
        call->stream = frame->hd.stream_id;
        nghttp2_session_set_stream_user_data(session, call->stream, call);
    }
    return 0;
}

static const ProtobufCMethodDescriptor *method_at(const ProtobufCServiceDescriptor *service,
                                                  const char *path)
{
    size_t length = strlen(service->name);
    if (path[0] != '/' || !text_has_prefix(path + 1, service->name) || path[length + 1] != '/')
        return NULL;
    return protobuf_c_service_descriptor_get_method_by_name(service, path + length + 2);
}

static void unescape(const char *text, struct error *out)
{
    size_t length = 0;
    for (; *text != '\0' && length + 1 < sizeof out->message; text++) {
        char byte = *text;
        if (byte == '%' && isxdigit((unsigned char)text[1]) && isxdigit((unsigned char)text[2])) {
            byte = (char)strtol((const char[]){text[1], text[2], '\0'}, NULL, 16);
            text += 2;
        }
        out->message[length++] = byte;
    }
    out->message[length] = '\0';
}

static int on_header(nghttp2_session *session, const nghttp2_frame *frame, const uint8_t *name,
                     size_t name_length, const uint8_t *value, size_t value_length, uint8_t flags,
                     void *context)
{
    (void)name_length, (void)value_length, (void)flags, (void)context;
    struct grpc_call *call = nghttp2_session_get_stream_user_data(session, frame->hd.stream_id);
    const char *key = (const char *)name, *text = (const char *)value;
    int64_t status;
    if (call == NULL)
        return 0;
    if (serves(call)) {
        if (text_equal(key, ":path"))
            call->method = method_at(call->connection->options.service, text);
    } else if (text_equal(key, "grpc-status") && text_to_int64(text, &status)) {
        call->has_status = true;
        call->status = status >= 0 && status <= 16 ? (enum grpc_status)status : GRPC_UNKNOWN;
    } else if (text_equal(key, "grpc-message")) {
        unescape(text, &call->message);
    }
    return 0;
}

void calls_take_frame(struct grpc_connection *connection, const nghttp2_frame *frame)
{
    struct grpc_call *call =
        nghttp2_session_get_stream_user_data(connection->session, frame->hd.stream_id);
    bool headers = frame->hd.type == NGHTTP2_HEADERS;
    if (call == NULL || !serves(call) || (!headers && frame->hd.type != NGHTTP2_DATA))
        return;
    if (headers && frame->headers.cat == NGHTTP2_HCAT_REQUEST) {
        const nghttp2_nv reply[] = {header(":status", "200"),
                                    header("content-type", "application/grpc")};
        nghttp2_submit_response(connection->session, call->stream, reply, ARRAY_LENGTH(reply),
                                &(nghttp2_data_provider){{.ptr = call}, pour});
        if (call->method == NULL)
            grpc_finish(call, GRPC_UNIMPLEMENTED, "no such method");
    }
    if ((frame->hd.flags & NGHTTP2_FLAG_END_STREAM) != 0 && call->method != NULL)
        grpc_finish(call, GRPC_INVALID_ARGUMENT, "the call has no request");
}

static int on_stream_closed(nghttp2_session *session, int32_t stream, uint32_t code, void *context)
{
    (void)context;
    struct grpc_call *call = nghttp2_session_get_stream_user_data(session, stream);
    if (call == NULL)
        return 0;
    if (call->has_status)
        tell_end(call, call->status, call->message.message);
    else
        tell_end(call, code == NGHTTP2_REFUSED_STREAM ? GRPC_UNAVAILABLE : GRPC_INTERNAL,
                 "the call ended without a status");
    nghttp2_session_set_stream_user_data(session, stream, NULL);
    free_call(call);
    return 0;
}

void calls_register(nghttp2_session_callbacks *callbacks)
{
    nghttp2_session_callbacks_set_on_begin_headers_callback(callbacks, on_headers_begin);
    nghttp2_session_callbacks_set_on_header_callback(callbacks, on_header);
    nghttp2_session_callbacks_set_on_data_chunk_recv_callback(callbacks, on_data);
    nghttp2_session_callbacks_set_on_stream_close_callback(callbacks, on_stream_closed);
}

void calls_abandon(struct grpc_connection *connection, const char *cause)
{
    for (struct link *link = connection->calls.first; link != NULL; link = link->next)
        tell_end(LIST_ITEM(link, struct grpc_call, link), GRPC_UNAVAILABLE, cause);
}

void calls_free(struct grpc_connection *connection)
{
    LIST_FOR_EACH (struct grpc_call, call, &connection->calls, link)
        free_call(call);
}
