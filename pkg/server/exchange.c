/* One request: finds its route, gathers its body within the limits, and sends its answer. */
#include "internal.h"

static void drop_body(struct exchange *exchange)
{
    exchange->server->buffered -= exchange->body.length;
    buffer_release(&exchange->body);
}

void exchange_respond(struct exchange *exchange, unsigned status, const char *content_type,
                      struct MHD_Response *response)
{
    assert(exchange->status == 0);
    if (response == NULL)
        abort();
    exchange->status = status;
    exchange->response = response;
    MHD_add_response_header(exchange->response, MHD_HTTP_HEADER_CONTENT_TYPE, content_type);
    MHD_add_response_header(exchange->response, "X-Content-Type-Options", "nosniff");
    if (status == MHD_HTTP_UNAUTHORIZED)
        MHD_add_response_header(exchange->response, MHD_HTTP_HEADER_WWW_AUTHENTICATE, "Bearer");
    if (exchange->server->winding_down)
        MHD_add_response_header(exchange->response, MHD_HTTP_HEADER_CONNECTION, "close");
    drop_body(exchange);
    if (exchange->suspended) {
        exchange->suspended = false;
        MHD_resume_connection(exchange->handle);
        timer_arm(exchange->server->options.loop, &exchange->server->timer, 0);
    }
    if (exchange->answered != NULL)
        exchange->answered(exchange->answered_context);
}

void exchange_on_reply(struct exchange *exchange, void (*answered)(void *context), void *context)
{
    exchange->answered = answered;
    exchange->answered_context = context;
}

void exchange_reply(struct exchange *exchange, unsigned status, const char *content_type,
                    struct buffer *body)
{
    size_t length = body->length;
    exchange_respond(
        exchange, status, content_type,
        MHD_create_response_from_buffer(length, buffer_take(body), MHD_RESPMEM_MUST_FREE));
}

void exchange_reply_text(struct exchange *exchange, unsigned status, const char *text)
{
    struct buffer body = {0};
    buffer_format(&body, "%s\n", text);
    exchange_reply(exchange, status, "text/plain; charset=utf-8", &body);
}

static void refuse(struct exchange *exchange)
{
    struct error message;
    if (exchange->refusal == MHD_HTTP_CONTENT_TOO_LARGE)
        error_set(&message, "the body is larger than %zu bytes",
                  exchange->server->options.max_body);
    else
        error_set(&message, "%s", MHD_get_reason_phrase_for(exchange->refusal));
    exchange_reply_text(exchange, exchange->refusal, message.message);
}

/* Returns 0, or the status that the headers alone have earned. */
static unsigned inspect(struct exchange *exchange, const char *method)
{
    unsigned refusal = MHD_HTTP_NOT_FOUND;
    VECTOR_FOR_EACH (const struct server_route, route, &exchange->server->routes) {
        if (!route_matches(route->path, exchange->path))
            continue;
        refusal = MHD_HTTP_METHOD_NOT_ALLOWED;
        if (text_equal(route->method, text_equal(method, "HEAD") ? "GET" : method))
            exchange->route = route;
    }
    if (exchange->route == NULL)
        return refusal;
    const char *declared = exchange_header(exchange, MHD_HTTP_HEADER_CONTENT_LENGTH);
    int64_t length = 0;
    if (declared != NULL && (!text_to_int64(declared, &length) ||
                             (uint64_t)length > exchange->server->options.max_body))
        return MHD_HTTP_CONTENT_TOO_LARGE;
    return 0;
}

static void gather(struct exchange *exchange, const char *bytes, size_t size)
{
    struct server *server = exchange->server;
    if (exchange->refusal != 0)
        return;
    if (exchange->body.length + size > server->options.max_body)
        exchange->refusal = MHD_HTTP_CONTENT_TOO_LARGE;
    else if (server->buffered + size > SERVER_MAX_BUFFERED_BYTES)
        exchange->refusal = MHD_HTTP_SERVICE_UNAVAILABLE;
    if (exchange->refusal != 0) {
        drop_body(exchange);
        return;
    }
    buffer_append(&exchange->body, bytes, size);
    server->buffered += size;
}

static enum MHD_Result send_response(struct exchange *exchange)
{
    server_allow_time(exchange->server, exchange->handle,
                      exchange->server->options.request_timeout);
    enum MHD_Result result =
        MHD_queue_response(exchange->handle, exchange->status, exchange->response);
    MHD_destroy_response(exchange->response);
    exchange->response = NULL;
    return result;
}

/* Called for the headers, for each piece of the body, at its end, and after a deferred reply. */
enum MHD_Result exchange_advance(void *context, struct MHD_Connection *handle, const char *path,
                                 const char *method, const char *version, const char *upload,
                                 size_t *upload_size, void **state)
{
    (void)version;
    struct exchange *exchange = *state;
    if (exchange == NULL) {
        *state = exchange = ALLOC(struct exchange);
        *exchange = (struct exchange){.server = context, .handle = handle, .path = path};
        exchange->refusal = inspect(exchange, method);
        if (exchange->refusal == 0)
            return MHD_YES;
    } else if (*upload_size > 0) {
        gather(exchange, upload, *upload_size);
        *upload_size = 0;
        return MHD_YES;
    }
    if (exchange->status == 0 && exchange->refusal != 0)
        refuse(exchange);
    else if (exchange->status == 0)
        exchange->route->handler(exchange->route->context, exchange);
    if (exchange->status != 0)
        return exchange->response != NULL ? send_response(exchange) : MHD_YES;
    server_allow_time(exchange->server, handle, exchange->server->options.request_timeout);
    exchange->suspended = true;
    MHD_suspend_connection(handle);
    return MHD_YES;
}

void exchange_end(void *context, struct MHD_Connection *handle, void **state,
                  enum MHD_RequestTerminationCode cause)
{
    struct exchange *exchange = *state;
    if (cause == MHD_REQUEST_TERMINATED_COMPLETED_OK)
        server_allow_time(context, handle, SERVER_IDLE_TIMEOUT);
    if (exchange == NULL)
        return;
    if (exchange->response != NULL)
        MHD_destroy_response(exchange->response);
    drop_body(exchange);
    free(exchange);
    *state = NULL;
}
