/* Lists a collection in pages, watches it from there, and recovers from whatever ends either. */
#include "reflector.h"

#include "sluice/metrics.h"

/* Of a quick start. A collection that is no larger is not worth a second request. */
#define FIRST_PAGE_SIZE 50
/* The server sends its cache in one reply, and gives that a minute. */
#define CACHED_LIST_MAX 100000
/* After a list from the cache. In a busy cluster the next change makes the census needless. */
#define CENSUS_GRACE (250 * MILLISECOND)
#define LIST_PATIENCE (70 * SECOND)
/* A quiet collection gets no bookmarks, so only the end of its watch breaks the silence. */
#define LONG_WATCH_SECONDS 60
#define WATCH_SPREAD_SECONDS 20
#define WATCH_PATIENCE ((LONG_WATCH_SECONDS + WATCH_SPREAD_SECONDS + 10) * SECOND)
/* The server sends a bookmark 2 s before a watch is due to end, so this asks for one soon. */
#define SHORT_WATCH_SECONDS 3
/* A watch that ends sooner counts as a failure. */
#define STEADY_WATCH SECOND
#define METADATA_EVENTS                                                                            \
    "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1,application/json"
/* Between looks for an optional collection: just after its CRD was seen, and otherwise. */
#define EAGER_LOOK (50 * MILLISECOND)
#define IDLE_LOOK (30 * SECOND)
#define FORBIDDEN_TRIES 4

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

struct kube_call *reflector_ask_for_list(struct reflector *reflector, int limit, const char *token,
                                         struct kube_request request)
{
    struct buffer path = {0};
    if (limit == WHOLE_CACHE)
        buffer_format(&path, "%s?resourceVersion=0", reflector->options.path);
    else
        buffer_format(&path, "%s?limit=%d", reflector->options.path, limit);
    add_parameter(&path, "continue", token);
    request.mode = JSON_STREAM_LIST;
    request.patience = LIST_PATIENCE;
    return ask(reflector, &path, &request);
}

int64_t reflector_note_failure(struct reflector *reflector, struct kube_trouble *trouble,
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
        wait = reflector_note_failure(reflector, &reflector->trouble, "watch", reply);
    else if (brief)
        wait = trouble_wait(&reflector->trouble, 0);
    const char *fault = reply->status == 410 ? "expired" : "error";
    metrics_record_watch_restart(kube_metrics(reflector->kube), reflector->options.resource,
                                 kube_succeeded(reply) ? "closed" : fault);
    /* 504 is the answer to a revision from the future, as after etcd was restored. */
    if (reply->status == 410 || reply->status == 404 || reply->status == 504) {
        reflector->listed = false;
        census_forget(reflector);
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
    census_compare(reflector);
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

static void watch(struct reflector *reflector)
{
    int64_t seconds = census_wants_bookmark(reflector)
                          ? SHORT_WATCH_SECONDS
                          : LONG_WATCH_SECONDS + system_random(WATCH_SPREAD_SECONDS);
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

static void list_from(struct reflector *reflector, int limit, const char *token);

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
        wait = reflector_note_failure(reflector, &reflector->trouble, "list", reply);
    else if (!reflector->absent)
        log_debug(kube_logger(reflector->kube), "%s is not served", reflector->options.path);
    reflector->absent = true;
    timer_arm(kube_loop(reflector->kube), &reflector->retry, wait);
    reflector->look_interval = MIN_OF(2 * reflector->look_interval, IDLE_LOOK);
    if (reflector->options.list_end != NULL)
        reflector->options.list_end(reflector->options.context, 0);
    census_conclude(reflector);
}

static void begin_list(struct reflector *reflector, enum list_stage stage, int limit)
{
    reflector->count = 0;
    reflector->stage = stage;
    list_from(reflector, limit, NULL);
    if (reflector->options.list_begin != NULL)
        reflector->options.list_begin(reflector->options.context);
}

static void end_list(struct reflector *reflector, uint64_t revision)
{
    bool asked_before_list = reflector->catching_up, from_cache = reflector->stage == LIST_CACHED;
    if (reflector->absent)
        log_info(kube_logger(reflector->kube), "%s are now served", reflector->options.resource);
    reflector->absent = reflector->may_list_cache = false;
    reflector->listed = reflector->must_be_read = true;
    reflector->revision = revision;
    if (reflector->options.list_end != NULL)
        reflector->options.list_end(reflector->options.context, revision);
    if (asked_before_list && from_cache)
        census_begin(reflector, CENSUS_GRACE);
    else if (asked_before_list)
        census_conclude(reflector);
    watch(reflector);
}

/*
 * From etcd, the server decodes each custom object anew, which costs five times as much. Its cache
 * may be behind, so the revision of the first page, which is current, is the one to catch up with.
 */
static void list_the_rest(struct reflector *reflector, const struct reply *reply)
{
    int64_t left = json_int(json_at(reply->body, "metadata.remainingItemCount"), INT64_MAX);
    if (reflector->stage == LIST_FIRST_PAGE && left <= CACHED_LIST_MAX) {
        reflector->goal = revision_of(reply->body);
        begin_list(reflector, LIST_CACHED, WHOLE_CACHE);
    } else {
        list_from(reflector, PAGE_SIZE, next_page(reply));
    }
}

static void on_list_page(void *context, const struct reply *reply)
{
    struct reflector *reflector = context;
    reflector->call = NULL;
    if (is_absence(reflector, reply)) {
        take_as_empty(reflector, reply);
    } else if (!is_page(reply)) {
        reflector->may_list_cache &= reflector->stage != LIST_CACHED;
        timer_arm(kube_loop(reflector->kube), &reflector->retry,
                  reflector_note_failure(reflector, &reflector->trouble, "list", reply));
    } else if (next_page(reply) != NULL) {
        list_the_rest(reflector, reply);
    } else {
        end_list(reflector, revision_of(reply->body));
    }
}

static void list_from(struct reflector *reflector, int limit, const char *token)
{
    if (token != NULL && reflector->stage == LIST_FIRST_PAGE)
        reflector->stage = LIST_PAGES;
    reflector->call = reflector_ask_for_list(
        reflector, limit, token,
        (struct kube_request){.accept = reflector->options.metadata_only ? METADATA_ONLY : NULL,
                              .item = on_list_item,
                              .done = on_list_page});
}

static void on_retry(struct ev_loop *loop, ev_timer *timer, int events)
{
    (void)loop, (void)events;
    struct reflector *reflector = timer->data;
    if (reflector->listed)
        watch(reflector);
    else if (reflector->may_list_cache)
        begin_list(reflector, LIST_FIRST_PAGE, FIRST_PAGE_SIZE);
    else
        begin_list(reflector, LIST_PAGES, PAGE_SIZE);
}

struct reflector *reflector_new(struct kube *kube, const struct reflector_options *options)
{
    struct reflector *reflector = ALLOC(struct reflector);
    struct arena *arena = &reflector->arena;
    reflector->kube = kube;
    reflector->options = *options;
    reflector->look_interval = IDLE_LOOK;
    reflector->may_list_cache = options->quick_start;
    reflector->first_page_size = options->quick_start ? FIRST_PAGE_SIZE : PAGE_SIZE;
    reflector->options.path = arena_text(arena, options->path);
    reflector->options.crd = arena_text(arena, options->crd);
    reflector->options.label_selector = arena_text(arena, options->label_selector);
    reflector->options.field_selector = arena_text(arena, options->field_selector);
    timer_prepare(&reflector->retry, on_retry, reflector);
    timer_prepare(&reflector->steady, on_steady, reflector);
    census_prepare(reflector);
    timer_arm(kube_loop(kube), &reflector->retry, 0);
    return reflector;
}

void reflector_free(struct reflector *reflector)
{
    if (reflector == NULL)
        return;
    census_forget(reflector);
    kube_cancel(reflector->call);
    ev_timer_stop(kube_loop(reflector->kube), &reflector->retry);
    ev_timer_stop(kube_loop(reflector->kube), &reflector->steady);
    arena_release(&reflector->arena);
    free(reflector);
}

void reflector_catch_up(struct reflector *reflector)
{
    reflector->catching_up = true;
    reflector->goal = 0;
    census_forget(reflector);
    if (reflector->listed)
        census_begin(reflector, 0);
    /* A list that began earlier proves nothing, and a long watch gives no early bookmark. */
    if (reflector->absent ||
        (reflector->call != NULL && (!reflector->listed || census_wants_bookmark(reflector)))) {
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
