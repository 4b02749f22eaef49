/* Lists a collection in pages, watches it from there, and recovers from whatever ends either. */
#include "sluice/kube/timer.h"
#include "sluice/metrics.h"
#include "trouble.h"

#define PAGE_SIZE 500
#define LIST_PATIENCE (70 * SECOND)
#define LONG_WATCH_SECONDS 300
/* The server sends a bookmark 2 s before a watch is due to end, so this asks for one soon. */
#define SHORT_WATCH_SECONDS 3
/* The server sends a bookmark every minute. */
#define WATCH_PATIENCE (90 * SECOND)
/* A watch that ends sooner counts as a failure. */
#define STEADY_WATCH SECOND
#define METADATA_ONLY                                                                              \
    "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json"
#define METADATA_EVENTS                                                                            \
    "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1,application/json"
/* Between looks for an optional collection: just after its CRD was seen, and otherwise. */
#define EAGER_LOOK (50 * MILLISECOND)
#define IDLE_LOOK (30 * SECOND)
#define FORBIDDEN_TRIES 4

/*
 * The collection at one revision. A quiet watch is not told that the store has moved on, so it may
 * never reach that revision. But once it has passed the newest change among these objects it has
 * them all, and if the counts agree too it has no others.
 */
struct census {
    struct kube_call *call;
    ev_timer retry;
    struct kube_trouble trouble;
    bool complete;
    uint64_t revision, newest;
    int64_t count;
};

struct reflector {
    struct kube *kube;
    struct reflector_options options;
    struct arena arena; /* the options' text */
    struct kube_call *call;
    ev_timer retry, steady;
    struct kube_trouble trouble;
    bool listed;       /* the next step is a watch */
    uint64_t revision; /* up to which the handlers have heard */
    int64_t count;     /* of the objects at that revision */
    bool catching_up;
    bool absent, must_be_read;
    int64_t look_interval;
    struct census census;
};

static uint64_t revision_of(const struct json *object)
{
    int64_t revision = 0;
    bool ok = text_to_int64(json_text(json_at(object, "metadata.resourceVersion")), &revision);
    return ok && revision > 0 ? (uint64_t)revision : 0;
}

static void add_parameter(struct buffer *path, const char *name, const char *value)
{
    if (text_is_empty(value))
        return;
    buffer_format(path, "&%s=", name);
    buffer_add_url_escaped(path, value);
}

/* path holds the start of the query, and is released. */
static struct kube_call *ask(struct reflector *reflector, struct buffer *path,
                             struct kube_request *request)
{
    add_parameter(path, "labelSelector", reflector->options.label_selector);
    add_parameter(path, "fieldSelector", reflector->options.field_selector);
    request->path = buffer_text(path);
    request->resource = reflector->options.resource;
    request->lane = KUBE_LANE_WATCHES;
    request->context = reflector;
    struct kube_call *call = kube_call(reflector->kube, request);
    buffer_release(path);
    return call;
}

static struct kube_call *ask_for_page(struct reflector *reflector, const char *token,
                                      struct kube_request request)
{
    struct buffer path = {0};
    buffer_format(&path, "%s?limit=%d", reflector->options.path, PAGE_SIZE);
    add_parameter(&path, "continue", token);
    request.mode = JSON_STREAM_LIST;
    request.patience = LIST_PATIENCE;
    return ask(reflector, &path, &request);
}

static const char *next_page(const struct reply *reply)
{
    const char *token = json_text(json_at(reply->body, "metadata.continue"));
    return text_is_empty(token) ? NULL : token;
}

static bool is_page(const struct reply *reply)
{
    return reply->status == 200 && revision_of(reply->body) != 0;
}

/* Returns how long to wait. */
static int64_t note_failure(struct reflector *reflector, struct kube_trouble *trouble,
                            const char *verb, const struct reply *reply)
{
    const struct reflector_options *options = &reflector->options;
    struct error message;
    error_set(&message, "%s %s", verb, options->resource);
    if (reply->status == 404 && options->optional)
        return trouble_wait(trouble, 0);
    if (reply->status == 404 && options->crd != NULL) {
        error_set(&message, "the CRD %s is not installed, or does not serve %s", options->crd,
                  options->path);
        trouble_say(kube_logger(reflector->kube), trouble, message.message);
    } else if (kube_succeeded(reply)) {
        error_set(&message, "the reply to %s is not a Kubernetes list", options->path);
        trouble_say(kube_logger(reflector->kube), trouble, message.message);
    } else if (reply->status != 410) { /* An expired revision or continue token is routine. */
        return kube_trouble_note(reflector->kube, trouble, message.message, reply);
    }
    return trouble_wait(trouble, reply->retry_after);
}

static void forget_census(struct reflector *reflector)
{
    struct census *census = &reflector->census;
    kube_cancel(census->call);
    ev_timer_stop(kube_loop(reflector->kube), &census->retry);
    *census = (struct census){.retry = census->retry, .trouble = census->trouble};
}

static void announce_caught_up(struct reflector *reflector)
{
    if (!reflector->catching_up)
        return;
    reflector->catching_up = false;
    forget_census(reflector);
    if (reflector->options.caught_up != NULL)
        reflector->options.caught_up(reflector->options.context);
}

static void compare_with_census(struct reflector *reflector)
{
    const struct census *census = &reflector->census;
    bool passed = census->revision != 0 && reflector->revision >= census->revision;
    if (passed || (census->complete && reflector->revision >= census->newest &&
                   reflector->count == census->count))
        announce_caught_up(reflector);
}

static void on_census_item(void *context, const struct json *object)
{
    struct census *census = &((struct reflector *)context)->census;
    uint64_t revision = revision_of(object);
    census->newest = MAX_OF(census->newest, revision);
    census->count++;
}

static void ask_for_census(struct reflector *reflector, const char *token);

static void on_census_page(void *context, const struct reply *reply)
{
    struct reflector *reflector = context;
    struct census *census = &reflector->census;
    census->call = NULL;
    if (!is_page(reply)) {
        forget_census(reflector);
        timer_arm(kube_loop(reflector->kube), &census->retry,
                  note_failure(reflector, &census->trouble, "list", reply));
        return;
    }
    census->revision = revision_of(reply->body);
    census->complete = next_page(reply) == NULL;
    compare_with_census(reflector);
    if (reflector->catching_up && !census->complete)
        ask_for_census(reflector, next_page(reply));
}

static void ask_for_census(struct reflector *reflector, const char *token)
{
    reflector->census.call =
        ask_for_page(reflector, token,
                     (struct kube_request){
                         .accept = METADATA_ONLY, .item = on_census_item, .done = on_census_page});
}

static void on_census_retry(struct ev_loop *loop, ev_timer *timer, int events)
{
    (void)loop, (void)events;
    ask_for_census(timer->data, NULL);
}

static void end_watch(void *context, const struct reply *reply)
{
    struct reflector *reflector = context;
    struct ev_loop *loop = kube_loop(reflector->kube);
    reflector->call = NULL;
    bool brief = ev_is_active(&reflector->steady);
    if (brief && reflector->trouble.failures >= 2 && reply->body == NULL) {
        struct error message;
        error_set(&message, "each watch of %s ends as soon as it starts: %s",
                  reflector->options.resource, reply->failure ? reply->failure : "it is closed");
        trouble_say(kube_logger(reflector->kube), &reflector->trouble, message.message);
    }
    ev_timer_stop(loop, &reflector->steady);
    int64_t wait = 0;
    if (!kube_succeeded(reply))
        wait = note_failure(reflector, &reflector->trouble, "watch", reply);
    else if (brief)
        wait = trouble_wait(&reflector->trouble, 0);
    const char *fault = reply->status == 410 ? "expired" : "error";
    metrics_record_watch_restart(kube_metrics(reflector->kube), reflector->options.resource,
                                 kube_succeeded(reply) ? "closed" : fault);
    /* 504 is the answer to a revision from the future, as after etcd was restored. */
    if (reply->status == 410 || reply->status == 404 || reply->status == 504) {
        reflector->listed = false;
        forget_census(reflector);
    }
    timer_arm(loop, &reflector->retry, wait);
}

static void on_event(void *context, const struct json *event)
{
    struct reflector *reflector = context;
    const char *type = json_text(json_get(event, "type"));
    const struct json *object = json_get(event, "object");
    bool added = text_equal(type, "ADDED"), deleted = text_equal(type, "DELETED");
    if (text_equal(type, "ERROR")) {
        int64_t code = json_int(json_get(object, "code"), 0);
        int64_t seconds = json_int(json_at(object, "details.retryAfterSeconds"), 0);
        kube_cancel(reflector->call);
        end_watch(reflector,
                  &(struct reply){.status = code >= 400 && code < 600 ? (int)code : 500,
                                  .body = object,
                                  .retry_after = MIN_OF(MAX_OF(seconds, 0), 60) * SECOND});
        return;
    }
    uint64_t revision = revision_of(object);
    reflector->revision = MAX_OF(reflector->revision, revision);
    reflector->count += (int)added - (int)deleted;
    if ((added || deleted || text_equal(type, "MODIFIED")) && reflector->options.event != NULL)
        reflector->options.event(reflector->options.context, deleted, object);
    compare_with_census(reflector);
}

static void on_steady(struct ev_loop *loop, ev_timer *timer, int events)
{
    (void)loop, (void)events;
    struct reflector *reflector = timer->data;
    if (kube_trouble_clear(&reflector->trouble))
        log_info(kube_logger(reflector->kube), "now following %s", reflector->options.resource);
}

static void on_watch_opened(void *context)
{
    struct reflector *reflector = context;
    timer_arm(kube_loop(reflector->kube), &reflector->steady, STEADY_WATCH);
}

/* A census of many pages takes seconds, and a bookmark can end it early. */
static bool wants_bookmark(const struct reflector *reflector)
{
    return reflector->census.call != NULL && reflector->count > PAGE_SIZE;
}

static void watch(struct reflector *reflector)
{
    int64_t seconds = wants_bookmark(reflector)
                          ? SHORT_WATCH_SECONDS
                          : LONG_WATCH_SECONDS + system_random(LONG_WATCH_SECONDS);
    struct buffer path = {0};
    buffer_format(&path,
                  "%s?watch=1&allowWatchBookmarks=true&resourceVersion=%ju&timeoutSeconds=%jd",
                  reflector->options.path, (uintmax_t)reflector->revision, (intmax_t)seconds);
    reflector->call = ask(
        reflector, &path,
        &(struct kube_request){.mode = JSON_STREAM_WATCH,
                               .accept = reflector->options.metadata_only ? METADATA_EVENTS : NULL,
                               .patience = WATCH_PATIENCE,
                               .opened = on_watch_opened,
                               .item = on_event,
                               .done = end_watch});
}

static void on_list_item(void *context, const struct json *object)
{
    struct reflector *reflector = context;
    reflector->count++;
    if (reflector->options.list_item != NULL)
        reflector->options.list_item(reflector->options.context, object);
}

static void list_from(struct reflector *reflector, const char *token);

/*
 * Permissions are checked before the path, so a kind that nobody installed may answer 403. So may
 * any kind for a moment, while an API server starts.
 */
static bool is_absence(const struct reflector *reflector, const struct reply *reply)
{
    bool forbidden = reply->status == 403 && !reflector->must_be_read &&
                     reflector->trouble.failures >= FORBIDDEN_TRIES;
    return reflector->options.optional && (reply->status == 404 || forbidden);
}

static void take_as_empty(struct reflector *reflector, const struct reply *reply)
{
    int64_t wait = reflector->look_interval;
    if (reply->status == 403)
        wait = note_failure(reflector, &reflector->trouble, "list", reply);
    else if (!reflector->absent)
        log_debug(kube_logger(reflector->kube), "%s is not served", reflector->options.path);
    reflector->absent = true;
    timer_arm(kube_loop(reflector->kube), &reflector->retry, wait);
    reflector->look_interval = MIN_OF(2 * reflector->look_interval, IDLE_LOOK);
    if (reflector->options.list_end != NULL)
        reflector->options.list_end(reflector->options.context, 0);
    announce_caught_up(reflector);
}

static void on_list_page(void *context, const struct reply *reply)
{
    struct reflector *reflector = context;
    reflector->call = NULL;
    if (is_absence(reflector, reply)) {
        take_as_empty(reflector, reply);
    } else if (!is_page(reply)) {
        timer_arm(kube_loop(reflector->kube), &reflector->retry,
                  note_failure(reflector, &reflector->trouble, "list", reply));
    } else if (next_page(reply) != NULL) {
        list_from(reflector, next_page(reply));
    } else {
        bool asked_before_list = reflector->catching_up;
        if (reflector->absent)
            log_info(kube_logger(reflector->kube), "%s are now served",
                     reflector->options.resource);
        reflector->absent = false;
        reflector->listed = reflector->must_be_read = true;
        reflector->revision = revision_of(reply->body);
        watch(reflector);
        if (reflector->options.list_end != NULL)
            reflector->options.list_end(reflector->options.context, reflector->revision);
        if (asked_before_list)
            announce_caught_up(reflector);
    }
}

static void list_from(struct reflector *reflector, const char *token)
{
    reflector->call = ask_for_page(
        reflector, token,
        (struct kube_request){.accept = reflector->options.metadata_only ? METADATA_ONLY : NULL,
                              .item = on_list_item,
                              .done = on_list_page});
}

static void on_retry(struct ev_loop *loop, ev_timer *timer, int events)
{
    (void)loop, (void)events;
    struct reflector *reflector = timer->data;
    if (reflector->listed) {
        watch(reflector);
        return;
    }
    reflector->count = 0;
    list_from(reflector, NULL);
    if (reflector->options.list_begin != NULL)
        reflector->options.list_begin(reflector->options.context);
}

struct reflector *reflector_new(struct kube *kube, const struct reflector_options *options)
{
    struct reflector *reflector = ALLOC(struct reflector);
    struct arena *arena = &reflector->arena;
    reflector->kube = kube;
    reflector->options = *options;
    reflector->look_interval = IDLE_LOOK;
    reflector->options.path = arena_text(arena, options->path);
    reflector->options.crd = arena_text(arena, options->crd);
    reflector->options.label_selector = arena_text(arena, options->label_selector);
    reflector->options.field_selector = arena_text(arena, options->field_selector);
    timer_prepare(&reflector->retry, on_retry, reflector);
    timer_prepare(&reflector->steady, on_steady, reflector);
    timer_prepare(&reflector->census.retry, on_census_retry, reflector);
    timer_arm(kube_loop(kube), &reflector->retry, 0);
    return reflector;
}

void reflector_free(struct reflector *reflector)
{
    if (reflector == NULL)
        return;
    forget_census(reflector);
    kube_cancel(reflector->call);
    ev_timer_stop(kube_loop(reflector->kube), &reflector->retry);
    ev_timer_stop(kube_loop(reflector->kube), &reflector->steady);
    arena_release(&reflector->arena);
    free(reflector);
}

void reflector_catch_up(struct reflector *reflector)
{
    reflector->catching_up = true;
    forget_census(reflector);
    if (reflector->listed)
        ask_for_census(reflector, NULL);
    /* A list that began earlier proves nothing, and a long watch gives no early bookmark. */
    if (reflector->absent ||
        (reflector->call != NULL && (!reflector->listed || wants_bookmark(reflector)))) {
        kube_cancel(reflector->call);
        reflector->call = NULL;
        timer_arm(kube_loop(reflector->kube), &reflector->retry, 0);
    }
}

void reflector_look_again(struct reflector *reflector, bool must_be_read)
{
    reflector->must_be_read |= must_be_read;
    if (reflector->listed)
        return;
    reflector->look_interval = EAGER_LOOK;
    if (reflector->absent && reflector->call == NULL)
        timer_arm(kube_loop(reflector->kube), &reflector->retry, 0);
}
