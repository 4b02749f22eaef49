/*
 * Serves one part of a job's output, a page at a time as the caller takes it: from the pod while
 * the job runs, and from the store afterwards. It reads the RunnerJob live, so any replica can.
 */
#include "sluice/server/gateway.h"
#include "state.h"

#define PAGE_BYTES ((int64_t)512 << 10)
#define MAX_READINGS 128
#define MIN_PAUSE (20 * MILLISECOND)
#define MAX_PAUSE SECOND
/* For a pod that does not answer a caller who does not follow. Under the server's own limit. */
#define PATIENCE (8 * SECOND)
#define ROUTE "/v1/namespaces/*/runnerjobs/*/"

enum source { SOURCE_UNKNOWN, SOURCE_POD, SOURCE_STORE };

struct reading {
    struct relay *relay; /* NULL once that has gone */
    struct link link;
    struct channel_user user;
    struct visit *visit; /* until the answer begins */
    struct outflow *outflow;
    struct arena arena;
    const char *namespace, *name, *uid;
    char *pod_uid;
    enum store_part part;
    int64_t offset, end;
    bool follow;
    enum source source;
    struct kube_call *lookup;
    struct grpc_call *call;
    struct store_task *task;
    int64_t asked; /* the size of the page that is on its way */
    struct buffer page;
    enum flow after_page;
    int64_t stuck_since;
};

static void stop(struct reading *reading)
{
    if (reading->relay == NULL)
        return;
    kube_cancel(reading->lookup);
    grpc_cancel(reading->call);
    store_cancel(reading->task);
    reading->call = NULL;
    channel_leave(&reading->user);
    ev_timer_stop(reading->relay->loop, &reading->user.step);
    list_remove(&reading->link);
    reading->relay = NULL;
}

static void release(void *context)
{
    struct reading *reading = context;
    stop(reading);
    buffer_release(&reading->page);
    arena_release(&reading->arena);
    free(reading->pod_uid);
    free(reading);
}

static enum flow next(void *context, struct buffer *out)
{
    struct reading *reading = context;
    if (reading->page.length == 0 || reading->call != NULL)
        return reading->after_page;
    buffer_append(out, reading->page.data, reading->page.length);
    buffer_release(&reading->page);
    if (reading->relay != NULL)
        relay_wake(reading->relay, &reading->user.step);
    return FLOW_MORE;
}

/* Begins the answer, or moves it on. */
static void flow(struct reading *reading, enum flow after_page)
{
    reading->after_page = after_page;
    if (after_page != FLOW_WAIT)
        stop(reading);
    if (reading->visit == NULL) {
        outflow_wake(reading->outflow);
        return;
    }
    struct exchange *exchange = reading->visit->exchange;
    reading->visit = NULL;
    reading->outflow = exchange_reply_live(
        exchange, reading->part == STORE_INDEX ? "application/json" : "application/octet-stream",
        (struct live_source){next, release, reading});
}

/* An answer that has begun is cut, and the caller learns why by asking for the rest. */
static void fail(struct reading *reading, unsigned status, const char *message)
{
    if (reading->visit == NULL) {
        flow(reading, FLOW_BROKEN);
        return;
    }
    visit_refuse(reading->visit, status, "%s", message);
    release(reading);
}

static void look_again_later(struct reading *reading, const char *cause)
{
    int64_t stuck = system_uptime() - reading->stuck_since;
    reading->source = SOURCE_UNKNOWN;
    if (!reading->follow && stuck > PATIENCE) {
        fail(reading, 503, cause);
        return;
    }
    timer_arm(reading->relay->loop, &reading->user.step,
              MIN_OF(MAX_OF(stuck / 4, MIN_PAUSE), MAX_PAUSE));
    if (reading->follow)
        flow(reading, FLOW_WAIT);
}

static void add_to_page(struct reading *reading, const void *bytes, size_t length)
{
    length = MIN_OF(length, (size_t)reading->asked - reading->page.length);
    if (length > 0)
        buffer_append(&reading->page, bytes, length);
    reading->offset += (int64_t)length;
    reading->stuck_since = system_uptime();
}

static bool page_is_last(const struct reading *reading)
{
    return (int64_t)reading->page.length < reading->asked || reading->offset == reading->end;
}

static void on_stored_page(void *context, const struct store_result *result)
{
    struct reading *reading = context;
    reading->task = NULL;
    if (result->status == STORE_ABSENT) {
        fail(reading, 410, "the store does not have this job's output");
    } else if (result->status == STORE_FAILED) {
        fail(reading, 502, result->message);
    } else {
        add_to_page(reading, result->bytes, result->length);
        flow(reading, page_is_last(reading) ? FLOW_END : FLOW_WAIT);
    }
}

static void on_output(void *context, const ProtobufCMessage *reply)
{
    struct reading *reading = context;
    const Sluice__V1__Output *output = (const Sluice__V1__Output *)reply;
    add_to_page(reading, output->data.data, output->data.len);
    if (output->last)
        reading->end = reading->offset;
}

static void on_live_page(void *context, enum grpc_status status, const char *message)
{
    struct reading *reading = context;
    reading->call = NULL;
    if (reading->offset == reading->end ||
        (status == GRPC_OK && !reading->follow && page_is_last(reading)))
        flow(reading, FLOW_END);
    else if (reading->page.length > 0)
        flow(reading, FLOW_WAIT);
    else if (status == GRPC_OUT_OF_RANGE)
        fail(reading, 416, message);
    else
        look_again_later(reading, "the job's pod does not give its log");
}

static void ask_pod(struct reading *reading)
{
    const struct channel *channel = reading->user.channel;
    if (channel == NULL || !channel->open) {
        look_again_later(reading, channel != NULL ? channel->trouble.message : "the pod has gone");
        return;
    }
    Sluice__V1__FollowRequest request = SLUICE__V1__FOLLOW_REQUEST__INIT;
    request.job_id = (char *)reading->uid;
    request.offset = (uint64_t)reading->offset;
    request.max_bytes = (uint64_t)reading->asked;
    request.until = reading->follow ? SLUICE__V1__FOLLOW_REQUEST__UNTIL__NEWS
                                    : SLUICE__V1__FOLLOW_REQUEST__UNTIL__CAUGHT_UP;
    reading->call = grpc_start(channel->connection, "Follow", &request.base,
                               (struct grpc_listener){on_output, on_live_page, reading});
    if (reading->follow)
        flow(reading, FLOW_WAIT);
}

static void read_from(struct reading *reading, enum source source)
{
    reading->source = source;
    relay_wake(reading->relay, &reading->user.step);
}

static void look_up(struct reading *reading, const char *root, const char *plural, const char *name,
                    void (*done)(void *context, const struct reply *reply))
{
    struct buffer path = {0};
    buffer_format(&path, "%s/namespaces/", root);
    buffer_add_url_escaped(&path, reading->namespace);
    buffer_format(&path, "/%s/", plural);
    buffer_add_url_escaped(&path, name);
    reading->lookup =
        kube_call(reading->relay->options.kube,
                  &(struct kube_request){
                      .path = path.data, .resource = plural, .done = done, .context = reading});
    buffer_release(&path);
}

static void on_pod(void *context, const struct reply *reply)
{
    struct reading *reading = context;
    struct executor_address address;
    reading->lookup = NULL;
    if (!text_equal(json_text(json_at(reply->body, "metadata.uid")), reading->pod_uid) ||
        !executor_address_decode(reply->body, &address)) {
        look_again_later(reading, "the job's pod cannot be read, and its output is not stored yet");
        return;
    }
    channel_join(channel_get(reading->relay, reading->pod_uid, &address), &reading->user);
    read_from(reading, SOURCE_POD);
}

static void find_pod(struct reading *reading, const char *name, const char *uid)
{
    struct channel *channel = map_get(&reading->relay->channels, uid);
    text_replace(&reading->pod_uid, uid);
    channel_leave(&reading->user);
    if (channel == NULL) {
        look_up(reading, "/api/v1", "pods", name, on_pod);
        return;
    }
    channel_join(channel, &reading->user);
    read_from(reading, SOURCE_POD);
}

static void choose_source(struct reading *reading, const struct json *status)
{
    const char *state = json_text(json_at(status, "output.state"));
    const char *message = json_text(json_at(status, "output.message"));
    const char *phase = json_text(json_get(status, "phase"));
    const char *pod = json_text(json_get(status, "pod"));
    const char *pod_uid = json_text(json_get(status, "podUID"));
    bool has_pod = !text_is_empty(pod) && !text_is_empty(pod_uid);
    bool queued = phase == NULL || text_equal(phase, "Queued");
    bool nothing_stored = text_equal(state, "Failed") &&
                          !json_int(json_at(status, "output.logBytes"), 0) &&
                          !json_int(json_at(status, "output.artifacts"), 0);
    if (text_equal(state, "NotKept") || nothing_stored)
        fail(reading, 410, message != NULL ? message : "the output was not kept");
    else if (state != NULL && reading->relay->store == NULL)
        fail(reading, 410, "the manager no longer has a store (runners.output)");
    else if (state != NULL)
        read_from(reading, SOURCE_STORE);
    else if (reading->part != STORE_LOG)
        fail(reading, has_pod || queued ? 409 : 410,
             has_pod || queued ? "artifacts are stored once the job has ended"
                               : "the job never ran");
    else if (has_pod)
        find_pod(reading, pod, pod_uid);
    else if (queued && reading->follow)
        look_again_later(reading, "");
    else
        flow(reading, FLOW_END);
}

static void on_job(void *context, const struct reply *reply)
{
    struct reading *reading = context;
    const char *uid = json_text(json_at(reply->body, "metadata.uid"));
    struct error error;
    reading->lookup = NULL;
    if (reading->uid == NULL)
        reading->uid = arena_text(&reading->arena, uid);
    if (reply->status == 404 || (kube_succeeded(reply) && !text_equal(uid, reading->uid))) {
        fail(reading, 404, "no such RunnerJob");
    } else if (!kube_succeeded(reply) || uid == NULL) {
        kube_explain(reply, &error);
        look_again_later(reading, error.message);
    } else {
        choose_source(reading, json_get(reply->body, "status"));
    }
}

static void on_step(struct ev_loop *loop, ev_timer *timer, int events)
{
    (void)loop, (void)events;
    struct reading *reading = timer->data;
    if (reading->lookup != NULL || reading->call != NULL || reading->task != NULL ||
        reading->page.length > 0)
        return;
    reading->asked = MIN_OF(PAGE_BYTES, reading->end - reading->offset);
    if (reading->source == SOURCE_UNKNOWN)
        look_up(reading, "/apis/sluice.dev/v1alpha1", "runnerjobs", reading->name, on_job);
    else if (reading->source == SOURCE_POD)
        ask_pod(reading);
    else
        reading->task =
            store_read(reading->relay->store, reading->uid, reading->part, reading->offset,
                       (size_t)reading->asked, on_stored_page, reading);
}

/* Leaves *value if the parameter is absent. */
static bool read_size(const struct visit *visit, const char *name, int64_t least, int64_t *value)
{
    const char *text = exchange_query(visit->exchange, name);
    return text == NULL ||
           (text_to_int64(text, value) && *value >= least && *value <= INT64_MAX / 2);
}

static void begin(struct visit *visit)
{
    struct relay *relay = visit->context;
    const char *last = strrchr(exchange_path(visit->exchange), '/') + 1;
    int64_t offset = 0, length = INT64_MAX / 2;
    if (!read_size(visit, "offset", 0, &offset) || !read_size(visit, "length", 1, &length)) {
        visit_refuse(visit, 400, "offset and length are counts of bytes, from 0 and from 1");
        return;
    }
    if (relay->readings.count == MAX_READINGS) {
        visit_refuse(visit, 429, "this replica already serves %d logs and artifacts", MAX_READINGS);
        return;
    }
    struct reading *reading = ALLOC(struct reading);
    *reading =
        (struct reading){.relay = relay,
                         .visit = visit,
                         .part = text_equal(last, "log")         ? STORE_LOG
                                 : text_equal(last, "artifacts") ? STORE_INDEX
                                                                 : STORE_ARTIFACTS,
                         .offset = offset,
                         .end = offset + length,
                         .follow = text_equal(exchange_query(visit->exchange, "follow"), "true"),
                         .after_page = FLOW_WAIT,
                         .stuck_since = system_uptime()};
    reading->namespace = exchange_wildcard(visit->exchange, 0, &reading->arena);
    reading->name = exchange_wildcard(visit->exchange, 1, &reading->arena);
    reading->uid = arena_text(&reading->arena, exchange_query(visit->exchange, "uid"));
    timer_prepare(&reading->user.step, on_step, reading);
    list_append(&relay->readings, &reading->link);
    read_from(reading, SOURCE_UNKNOWN);
}

static void authorize(struct visit *visit)
{
    visit_require(
        visit,
        &(struct access){.verb = "get",
                         .group = "sluice.dev",
                         .resource = "runnerjobs",
                         .namespace = exchange_wildcard(visit->exchange, 0, &visit->arena),
                         .name = exchange_wildcard(visit->exchange, 1, &visit->arena)},
        begin);
}

void readings_route(struct relay *relay)
{
    gateway_route(relay->options.gateway, ROUTE "log", authorize, relay);
    gateway_route(relay->options.gateway, ROUTE "artifacts", authorize, relay);
    gateway_route(relay->options.gateway, ROUTE "artifact-bytes", authorize, relay);
}

void readings_break(struct relay *relay)
{
    LIST_FOR_EACH (struct reading, reading, &relay->readings, link)
        fail(reading, 503, "this replica is stopping");
}
