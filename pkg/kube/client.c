/*
 * The life of one call: waiting for credentials, sending, receiving and ending. libcurl's callbacks
 * only collect bytes; handlers run after it has returned, which is why they may call anything.
 */
#include "credentials.h"
#include "route.h"
#include "sluice/kube/transport.h"
#include "sluice/metrics.h"
#include "trouble.h"

#define DEFAULT_PATIENCE (30 * SECOND)
#define LONGEST_RETRY_AFTER_SECONDS 60
/* For a reply that is not streamed. */
#define MAX_REPLY_BYTES ((size_t)32 << 20)

struct kube {
    struct kube_options options;
    struct route route;
    struct credentials *credentials;
    struct transport lanes[KUBE_LANE_COUNT];
    ev_timer rest;
    struct list waiting;    /* for credentials */
    struct list sent;       /* with nothing new */
    struct list progressed; /* with something to hand on */
    int64_t leads_until, lease_margin;
    struct kube_trouble outage;
};

struct kube_call {
    struct kube *kube;
    struct link link;
    struct kube_request request;
    struct arena arena; /* the request's text */
    int64_t started_at;
    ev_timer silence;
    CURL *easy;
    struct curl_slist *headers;
    unsigned generation; /* of its credentials */
    struct buffer received;
    struct json_stream *stream; /* once a streamed call has been accepted */
    int status;                 /* once the headers have arrived */
    int64_t retry_after;
    const char *warnings;
    int64_t server_timeout; /* after which the server gives the request up, or 0 */
    bool resent, fenced, answered;
    bool in_handler, cancelled;
    char detail[CURL_ERROR_SIZE];
};

static void detach(struct kube_call *call)
{
    if (call->easy != NULL)
        curl_multi_remove_handle(call->kube->lanes[call->request.lane].multi, call->easy);
    curl_easy_cleanup(call->easy);
    curl_slist_free_all(call->headers);
    call->easy = NULL;
    call->headers = NULL;
    list_remove(&call->link);
}

static void destroy(struct kube_call *call)
{
    detach(call);
    ev_timer_stop(call->kube->options.loop, &call->silence);
    json_stream_free(call->stream);
    buffer_release(&call->received);
    arena_release(&call->arena);
    free(call);
}

void kube_cancel(struct kube_call *call)
{
    if (call != NULL && call->in_handler)
        call->cancelled = true;
    else if (call != NULL)
        destroy(call);
}

static void note_health(struct kube *kube, const struct reply *reply)
{
    if (trouble_is_shared(reply)) {
        struct error error;
        kube_explain(reply, &error);
        trouble_say(kube->options.logger, &kube->outage, error.message);
        return;
    }
    credentials_accepted(kube->credentials);
    if (kube_trouble_clear(&kube->outage))
        log_info(kube->options.logger, "the API server answers again");
}

static void answer(struct kube_call *call, const struct reply *reply)
{
    struct kube *kube = call->kube;
    const struct kube_request *request = &call->request;
    /* Load balancers cut watches; whether the server is gone shows at the next try. */
    bool open_watch = call->stream != NULL && request->mode == JSON_STREAM_WATCH;
    if (!call->fenced && !open_watch) {
        note_health(kube, reply);
        metrics_record_request(kube->options.metrics, request->method, request->resource,
                               reply->status, system_uptime() - call->started_at);
    }
    log_debug(kube->options.logger, "%s %s: %d%s%s", request->method, request->path, reply->status,
              reply->failure ? ", " : "", reply->failure ? reply->failure : "");
    call->answered = call->in_handler = true;
    request->done(request->context, reply);
}

static void fail(struct kube_call *call, const char *failure)
{
    detach(call);
    answer(call, &(struct reply){.failure = failure});
    destroy(call);
}

static void fail_at_server(struct kube_call *call, const char *what, const char *cause)
{
    struct error error;
    error_set(&error, "%s the API server at %s: %s", what, call->kube->options.config->server,
              cause);
    fail(call, error.message);
}

static void answer_with_body(void *context, const struct json *body)
{
    struct kube_call *call = context;
    if (!call->answered)
        answer(call, &(struct reply){.status = call->status,
                                     .body = body,
                                     .retry_after = call->retry_after,
                                     .warnings = call->warnings});
}

static void hand_on_item(void *context, const struct json *item)
{
    struct kube_call *call = context;
    if (!call->cancelled)
        call->request.item(call->request.context, item);
}

static bool is_streamed(const struct kube_call *call)
{
    return (call->request.item != NULL || call->request.bytes != NULL) && call->status == 200;
}

static bool feed_bytes(struct kube_call *call)
{
    call->in_handler = true;
    if (call->received.length > 0)
        call->request.bytes(call->request.context, call->received.data, call->received.length);
    buffer_release(&call->received);
    call->in_handler = false;
    if (!call->cancelled)
        return true;
    destroy(call);
    return false;
}

/* Hands on what a streamed call has received. Returns whether the call still exists. */
static bool feed(struct kube_call *call, bool last)
{
    const struct kube_request *request = &call->request;
    if (request->bytes != NULL)
        return feed_bytes(call);
    call->in_handler = true;
    if (call->stream == NULL) {
        call->stream = json_stream_new(request->mode, hand_on_item, call);
        if (request->mode == JSON_STREAM_WATCH) {
            note_health(call->kube, &(struct reply){.status = call->status});
            metrics_record_request(call->kube->options.metrics, request->method, request->resource,
                                   call->status, -1);
        }
        if (request->opened != NULL)
            request->opened(request->context);
    }
    struct error error;
    bool ok = json_stream_feed(call->stream, buffer_text(&call->received), call->received.length,
                               &error) &&
              (!last || json_stream_finish(call->stream, &error));
    buffer_release(&call->received);
    call->in_handler = false;
    if (call->cancelled) {
        destroy(call);
        return false;
    }
    if (!ok)
        fail_at_server(call, "cannot read the reply of", error.message);
    return ok;
}

static void keep_warnings(struct kube_call *call)
{
    struct buffer lines = {0};
    struct curl_header *header;
    for (size_t i = 0;
         curl_easy_header(call->easy, "Warning", i, CURLH_HEADER, -1, &header) == CURLHE_OK; i++)
        buffer_format(&lines, "%s\n", header->value);
    call->warnings = arena_text(&call->arena, lines.data);
    buffer_release(&lines);
}

static size_t on_header(char *line, size_t size, size_t count, void *context)
{
    struct kube_call *call = context;
    long status = 0;
    if (line[0] == '\r' || line[0] == '\n')
        curl_easy_getinfo(call->easy, CURLINFO_RESPONSE_CODE, &status);
    if (status >= 200) {
        curl_off_t seconds = 0;
        curl_easy_getinfo(call->easy, CURLINFO_RETRY_AFTER, &seconds);
        call->status = (int)status;
        keep_warnings(call);
        call->retry_after = MIN_OF(MAX_OF(seconds, 0), LONGEST_RETRY_AFTER_SECONDS) * SECOND;
        list_append(&call->kube->progressed, &call->link);
    }
    return size * count;
}

static size_t on_body(char *bytes, size_t size, size_t count, void *context)
{
    struct kube_call *call = context;
    if (!is_streamed(call) && call->received.length + size * count > MAX_REPLY_BYTES)
        return CURL_WRITEFUNC_ERROR;
    buffer_append(&call->received, bytes, size * count);
    list_append(&call->kube->progressed, &call->link);
    return size * count;
}

/* Runs once there is a connection, just before the first byte, and again if libcurl resends. */
static int check_lease(void *context, char *peer, char *local, int peer_port, int local_port)
{
    (void)peer, (void)local, (void)peer_port, (void)local_port;
    struct kube_call *call = context;
    const struct kube *kube = call->kube;
    call->fenced = !kube_leads(kube) || system_uptime() + call->server_timeout >
                                            time_add(kube->leads_until, kube->lease_margin);
    return call->fenced ? CURL_PREREQFUNC_ABORT : CURL_PREREQFUNC_OK;
}

static void add_header(struct kube_call *call, const char *name, const char *value)
{
    call->headers =
        curl_slist_append(call->headers, arena_format(&call->arena, "%s: %s", name, value));
}

static void set_body(struct kube_call *call)
{
    const struct kube_request *request = &call->request;
    const char *usual_type =
        text_equal(request->method, "PATCH") ? "application/merge-patch+json" : "application/json";
    add_header(call, "Content-Type", request->content_type ? request->content_type : usual_type);
    call->headers = curl_slist_append(call->headers, "Expect:");
    curl_easy_setopt(call->easy, CURLOPT_POSTFIELDS, request->body);
}

/* The server may sit on a write, which must not land once another replica can have the Lease. */
static const char *path_with_deadline(struct kube_call *call)
{
    const struct kube *kube = call->kube;
    const char *path = call->request.path;
    if (!call->request.needs_lease || kube->leads_until == TIME_NEVER)
        return path;
    call->server_timeout =
        MAX_OF(kube->leads_until - system_uptime() + kube->lease_margin / 2, MILLISECOND);
    return arena_format(&call->arena, "%s%ctimeout=%jdms", path,
                        strchr(path, '?') == NULL ? '?' : '&',
                        (intmax_t)(call->server_timeout / MILLISECOND));
}

static void transmit(struct kube_call *call)
{
    struct kube *kube = call->kube;
    const struct kube_request *request = &call->request;
    CURL *easy = call->easy = curl_easy_init();
    if (easy == NULL)
        abort();
    route_apply(&kube->route, path_with_deadline(call), easy, &call->headers);
    call->generation = credentials_apply(kube->credentials, easy, &call->headers);
    add_header(call, "Accept", request->accept ? request->accept : "application/json");
    if (request->header != NULL)
        call->headers = curl_slist_append(call->headers, request->header);
    if (request->body != NULL)
        set_body(call);
    curl_easy_setopt(easy, CURLOPT_CUSTOMREQUEST, request->method);
    curl_easy_setopt(easy, CURLOPT_HTTPHEADER, call->headers);
    curl_easy_setopt(easy, CURLOPT_USERAGENT, kube->options.user_agent);
    curl_easy_setopt(easy, CURLOPT_PRIVATE, call);
    curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, call->detail);
    curl_easy_setopt(easy, CURLOPT_HEADERFUNCTION, on_header);
    curl_easy_setopt(easy, CURLOPT_HEADERDATA, call);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, call);
    if (request->needs_lease) {
        curl_easy_setopt(easy, CURLOPT_PREREQFUNCTION, check_lease);
        curl_easy_setopt(easy, CURLOPT_PREREQDATA, call);
    }
    list_append(&kube->sent, &call->link);
    curl_multi_add_handle(kube->lanes[request->lane].multi, easy);
}

static void start(struct kube_call *call)
{
    call->status = 0;
    buffer_clear(&call->received);
    timer_arm(call->kube->options.loop, &call->silence, call->request.patience);
    if (credentials_ready(call->kube->credentials))
        transmit(call);
    else
        list_append(&call->kube->waiting, &call->link);
}

static void on_credentials(void *context, const char *failure)
{
    struct kube *kube = context;
    /* Calls that the handlers start from here on wait for the next run. */
    struct list waited = {0};
    LIST_FOR_EACH (struct kube_call, call, &kube->waiting, link)
        list_append(&waited, &call->link);
    for (struct kube_call *call; (call = LIST_POP(&waited, struct kube_call, link)) != NULL;) {
        if (failure != NULL)
            fail(call, failure);
        else
            transmit(call);
    }
}

static void on_silence(struct ev_loop *loop, ev_timer *timer, int events)
{
    (void)loop, (void)events;
    struct kube_call *call = timer->data;
    struct error cause;
    error_set(&cause, "%s for %s",
              call->easy != NULL ? "no answer" : "no word from the exec plugin",
              duration_format(call->request.patience).text);
    fail_at_server(call, "cannot reach", cause.message);
}

static void fail_transfer(struct kube_call *call, CURLcode code)
{
    long system_error = 0;
    curl_easy_getinfo(call->easy, CURLINFO_OS_ERRNO, &system_error);
    const char *cause = call->detail[0] != '\0' ? call->detail : curl_easy_strerror(code);
    /* libcurl's text for these two holds a time, so each try would look like a new fault. */
    if (code == CURLE_COULDNT_CONNECT && system_error != 0)
        cause = strerror((int)system_error);
    else if (code == CURLE_OPERATION_TIMEDOUT)
        cause = "the connection timed out";
    if (call->fenced)
        fail(call, "not sent, since this replica does not hold the Lease");
    else if (code == CURLE_WRITE_ERROR)
        fail_at_server(call, "cannot read the reply of", "it is larger than 32 MiB");
    else if (call->kube->options.config->proxy_url != NULL)
        fail_at_server(call, "cannot reach, through proxy-url,", cause);
    else if (call->kube->route.proxy != NULL)
        fail_at_server(call, "cannot reach, through the environment's proxy,", cause);
    else
        fail_at_server(call, "cannot reach", cause);
}

static void conclude(struct kube_call *call)
{
    detach(call);
    if (call->status == 401 && credentials_rejected(call->kube->credentials, call->generation) &&
        !call->resent) {
        call->resent = true;
        start(call);
        return;
    }
    if (is_streamed(call)) {
        if (!feed(call, true))
            return;
        bool list = call->request.mode == JSON_STREAM_LIST;
        answer_with_body(call, list ? json_stream_envelope(call->stream) : NULL);
    } else {
        struct json_stream *body = json_stream_new(JSON_STREAM_OBJECT, answer_with_body, call);
        struct error ignored;
        if (json_stream_feed(body, buffer_text(&call->received), call->received.length, &ignored))
            json_stream_finish(body, &ignored);
        json_stream_free(body);
        answer_with_body(call, NULL);
    }
    destroy(call);
}

static void on_progress(void *context, CURLM *multi)
{
    struct kube *kube = context;
    struct kube_call *call;
    while ((call = LIST_POP(&kube->progressed, struct kube_call, link)) != NULL) {
        list_append(&kube->sent, &call->link);
        timer_arm(kube->options.loop, &call->silence, call->request.patience);
        if (is_streamed(call))
            feed(call, false);
    }
    int left;
    for (const CURLMsg *message; (message = curl_multi_info_read(multi, &left)) != NULL;) {
        char *owner = NULL;
        curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &owner);
        call = (void *)owner;
        if (message->data.result == CURLE_OK)
            conclude(call);
        else
            fail_transfer(call, message->data.result);
    }
}

struct kube_call *kube_call(struct kube *kube, const struct kube_request *request)
{
    struct kube_call *call = ALLOC(struct kube_call);
    struct kube_request *copy = &call->request;
    call->kube = kube;
    call->started_at = system_uptime();
    *copy = *request;
    copy->method = arena_text(&call->arena, request->method ? request->method : "GET");
    copy->path = arena_text(&call->arena, request->path);
    copy->body = arena_text(&call->arena, request->body);
    copy->content_type = arena_text(&call->arena, request->content_type);
    copy->accept = arena_text(&call->arena, request->accept);
    copy->header = arena_text(&call->arena, request->header);
    if (copy->patience == 0)
        copy->patience = DEFAULT_PATIENCE;
    timer_prepare(&call->silence, on_silence, call);
    start(call);
    return call;
}

static void on_rested(struct ev_loop *loop, ev_timer *timer, int events)
{
    (void)loop, (void)events;
    struct kube *kube = timer->data;
    transport_resume(&kube->lanes[KUBE_LANE_REQUESTS]);
    transport_resume(&kube->lanes[KUBE_LANE_WATCHES]);
}

struct kube *kube_new(const struct kube_options *options)
{
    curl_global_init(CURL_GLOBAL_DEFAULT);
    struct kube *kube = ALLOC(struct kube);
    kube->options = *options;
    timer_prepare(&kube->rest, on_rested, kube);
    kube->route = route_make(options->config);
    kube->credentials = credentials_new(&kube->options, on_credentials, kube);
    for (size_t i = 0; i < KUBE_LANE_COUNT; i++) {
        kube->lanes[i] =
            (struct transport){.loop = options->loop, .progressed = on_progress, .context = kube};
        transport_open(&kube->lanes[i]);
    }
    return kube;
}

void kube_free(struct kube *kube)
{
    if (kube == NULL)
        return;
    struct list *lists[] = {&kube->waiting, &kube->sent, &kube->progressed};
    for (size_t i = 0; i < ARRAY_LENGTH(lists); i++)
        LIST_FOR_EACH (struct kube_call, call, lists[i], link)
            destroy(call);
    for (size_t i = 0; i < KUBE_LANE_COUNT; i++)
        transport_close(&kube->lanes[i]);
    ev_timer_stop(kube->options.loop, &kube->rest);
    credentials_free(kube->credentials);
    route_release(&kube->route);
    free(kube);
    curl_global_cleanup();
}

struct ev_loop *kube_loop(const struct kube *kube)
{
    return kube->options.loop;
}

const struct logger *kube_logger(const struct kube *kube)
{
    return kube->options.logger;
}

struct metrics *kube_metrics(const struct kube *kube)
{
    return kube->options.metrics;
}

int64_t kube_rest(struct kube *kube, int64_t duration)
{
    if (!ev_is_active(&kube->rest))
        timer_arm(kube->options.loop, &kube->rest, duration);
    transport_pause(&kube->lanes[KUBE_LANE_REQUESTS]);
    transport_pause(&kube->lanes[KUBE_LANE_WATCHES]);
    return (int64_t)(ev_timer_remaining(kube->options.loop, &kube->rest) * (double)SECOND);
}

void kube_lead_until(struct kube *kube, int64_t uptime)
{
    kube->leads_until = uptime;
}

void kube_set_lease_margin(struct kube *kube, int64_t margin)
{
    kube->lease_margin = margin;
}

bool kube_leads(const struct kube *kube)
{
    return system_uptime() < kube->leads_until;
}
