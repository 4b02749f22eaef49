/* Moves objects and replies into the core, and its requests out, once on each turn of the loop. */
#include "sluice/kube/pump.h"

#include "sluice/kube/timer.h"
#include "sluice/manager.h"
#include "sluice/metrics.h"

/* After a 429 that names no time. */
#define DEFAULT_PAUSE SECOND
#define LONGEST_REST (100 * MILLISECOND)

struct feed {
    struct pump *pump;
    enum kind_id kind;
    struct reflector *reflector; /* NULL for a kind that is turned off */
    char *crd;
    bool behind;
};

struct flight {
    struct pump *pump;
    struct link link;
    struct request *request;
    struct kube_call *call;
    int64_t sent_at;
};

struct pump {
    struct kube *kube;
    struct manager *manager;
    struct limiter limiter;
    struct feed feeds[KIND_COUNT];
    size_t feeds_behind;
    struct list flights;
    int64_t reply_time; /* a moving average */
    ev_prepare turn;
    ev_timer wake;
    bool has_news, leading, stopped;
};

/* The core, for giving it an input. */
static struct manager *inform(struct pump *pump)
{
    pump->has_news = true;
    return pump->manager;
}

static void on_list_begin(void *context)
{
    const struct feed *feed = context;
    manager_list_begin(inform(feed->pump), feed->kind);
}

static void notice_definition(const struct feed *feed, const struct json *object)
{
    if (feed->kind != KIND_CRD)
        return;
    const char *name = json_text(json_at(object, "metadata.name"));
    for (size_t i = 0; i < KIND_COUNT; i++) {
        const struct feed *defined = &feed->pump->feeds[i];
        /* Going on without a kind of job leaves those waiting; without a policy, passes a limit. */
        if (defined->crd != NULL && text_equal(defined->crd, name))
            reflector_look_again(defined->reflector, kind_is_policy(defined->kind));
    }
}

static void on_list_item(void *context, const struct json *object)
{
    const struct feed *feed = context;
    notice_definition(feed, object);
    manager_list_item(inform(feed->pump), feed->kind, object);
}

static void on_list_end(void *context, uint64_t resource_version)
{
    const struct feed *feed = context;
    struct pump *pump = feed->pump;
    bool was_synced = manager_is_synced(pump->manager);
    manager_list_end(inform(pump), feed->kind, resource_version);
    if (!was_synced && manager_is_synced(pump->manager))
        log_info(kube_logger(pump->kube), "caches are synced");
}

static void on_event(void *context, bool deleted, const struct json *object)
{
    const struct feed *feed = context;
    notice_definition(feed, object);
    manager_watch_event(inform(feed->pump), feed->kind, deleted, object);
}

static void on_caught_up(void *context)
{
    struct feed *feed = context;
    struct pump *pump = feed->pump;
    feed->behind = false;
    inform(pump);
    /* The watch's news of a Workload that we create is the quickest proof that it is current. */
    if (--pump->feeds_behind == 1 && pump->feeds[KIND_WORKLOAD].behind)
        manager_await_workloads(pump->manager);
    if (pump->feeds_behind > 0)
        return;
    pump->leading = true;
    manager_lead(pump->manager);
    log_info(kube_logger(pump->kube), "caught up; admitting work");
}

static void on_reply(void *context, const struct reply *reply)
{
    struct flight *flight = context;
    struct pump *pump = flight->pump;
    pump->reply_time += (system_uptime() - flight->sent_at - pump->reply_time) / 8;
    if (reply->status == 429)
        limiter_pause(&pump->limiter,
                      system_uptime() + (reply->retry_after ? reply->retry_after : DEFAULT_PAUSE));
    manager_request_done(inform(pump), flight->request, reply, system_now());
    list_remove(&flight->link);
    free(flight);
}

static void launch(struct pump *pump, struct request *request)
{
    struct flight *flight = ALLOC(struct flight);
    flight->pump = pump;
    flight->request = request;
    flight->sent_at = system_uptime();
    list_append(&pump->flights, &flight->link);
    flight->call = kube_call(
        pump->kube, &(struct kube_request){.method = method_name(request->method),
                                           .path = buffer_text(&request->path),
                                           .resource = request->resource,
                                           .body = request->body.length ? request->body.data : NULL,
                                           .needs_lease = true,
                                           .done = on_reply,
                                           .context = flight});
}

/* Returns how long the limiter holds the next one back, or TIME_NEVER if it does not. */
static int64_t send_requests(struct pump *pump, int64_t now)
{
    while (!pump->stopped && pump->flights.count < PUMP_MAX_IN_FLIGHT && kube_leads(pump->kube)) {
        int64_t uptime = system_uptime(), wait = limiter_wait(&pump->limiter, uptime);
        if (wait > 0)
            return wait;
        struct request *request = manager_next_request(pump->manager, now);
        if (request == NULL)
            break;
        limiter_take(&pump->limiter, uptime);
        launch(pump, request);
    }
    return TIME_NEVER;
}

static void on_turn(struct ev_loop *loop, ev_prepare *turn, int events)
{
    (void)events;
    struct pump *pump = turn->data;
    if (!pump->has_news)
        return;
    pump->has_news = false;
    int64_t now = system_now(), began = system_uptime();
    /* Asking a busy core for a request would only run a second slice. */
    int64_t wait = manager_run(pump->manager, now) > now ? send_requests(pump, now) : 0;
    metrics_record_run(kube_metrics(pump->kube), system_uptime() - began);
    int64_t due = manager_next_wake(pump->manager);
    if (due != TIME_NEVER)
        wait = MIN_OF(wait, due - now);
    /* The server has enough to do, and waking for each reply or alarm would double our CPU time. */
    if (pump->flights.count == PUMP_MAX_IN_FLIGHT && wait > 0) {
        int64_t rest = kube_rest(pump->kube, MIN_OF(pump->reply_time * 2 / 3, LONGEST_REST));
        wait = MAX_OF(wait, rest);
    }
    if (wait == TIME_NEVER)
        ev_timer_stop(loop, &pump->wake);
    else
        timer_arm(loop, &pump->wake, wait);
}

static void on_wake(struct ev_loop *loop, ev_timer *timer, int events)
{
    (void)loop, (void)events;
    inform(timer->data);
}

static void follow(struct pump *pump, enum kind_id id)
{
    const struct kind *kind = kind_followed(manager_lookup(pump->manager)->settings, id);
    if (kind == NULL)
        return;
    struct feed *feed = &pump->feeds[id];
    struct buffer path = {0};
    kind_path(&path, kind, NULL, NULL);
    char *crd = text_format("%s.%.*s", kind->plural, (int)strcspn(kind->api_version, "/"),
                            kind->api_version);
    *feed = (struct feed){.pump = pump, .kind = id, .crd = crd};
    feed->reflector = reflector_new(
        pump->kube, &(struct reflector_options){.path = buffer_text(&path),
                                                .resource = kind->plural,
                                                .crd = kind->custom ? crd : NULL,
                                                .label_selector = kind->label_selector,
                                                .field_selector = kind->field_selector,
                                                .optional = kind->optional,
                                                .metadata_only = kind->metadata_only,
                                                .quick_start = id == KIND_WORKLOAD,
                                                .list_begin = on_list_begin,
                                                .list_item = on_list_item,
                                                .list_end = on_list_end,
                                                .event = on_event,
                                                .caught_up = on_caught_up,
                                                .context = feed});
    buffer_release(&path);
}

struct pump *pump_new(struct kube *kube, struct manager *manager, struct limiter limiter)
{
    struct pump *pump = ALLOC(struct pump);
    *pump = (struct pump){.kube = kube, .manager = manager, .limiter = limiter};
    for (int id = 0; id < KIND_COUNT; id++)
        follow(pump, (enum kind_id)id);
    timer_prepare(&pump->wake, on_wake, pump);
    ev_prepare_init(&pump->turn, on_turn);
    pump->turn.data = pump;
    ev_prepare_start(kube_loop(kube), &pump->turn);
    return pump;
}

void pump_free(struct pump *pump)
{
    if (pump == NULL)
        return;
    for (size_t i = 0; i < KIND_COUNT; i++) {
        reflector_free(pump->feeds[i].reflector);
        free(pump->feeds[i].crd);
    }
    LIST_FOR_EACH (struct flight, flight, &pump->flights, link) {
        kube_cancel(flight->call);
        free(flight);
    }
    ev_prepare_stop(kube_loop(pump->kube), &pump->turn);
    ev_timer_stop(kube_loop(pump->kube), &pump->wake);
    free(pump);
}

void pump_lead(struct pump *pump)
{
    pump->feeds_behind = 0;
    for (size_t i = 0; i < KIND_COUNT; i++) {
        if (pump->feeds[i].reflector == NULL)
            continue;
        pump->feeds_behind++;
        pump->feeds[i].behind = true;
        reflector_catch_up(pump->feeds[i].reflector);
    }
}

void pump_wake(struct pump *pump)
{
    inform(pump);
}

bool pump_is_leading(const struct pump *pump)
{
    return pump->leading;
}

void pump_stop(struct pump *pump)
{
    pump->stopped = true;
}

size_t pump_in_flight(const struct pump *pump)
{
    return pump->flights.count;
}
