/* Follows the objects of one name, and writes to one of them without racing its own watch. */
#include "mirror.h"

#include "sluice/kube/timer.h"

/* Keeps a fight with another writer cool. */
#define WRITE_PAUSE (100 * MILLISECOND)

struct copy {
    struct arena arena;
    char *namespace; /* "" if it has none */
    const struct json *json;
};

struct mirror {
    struct kube *kube;
    struct mirror_options options;
    struct arena arena; /* the options' text */
    struct reflector *reflector;
    struct map copies, incoming; /* by namespace; incoming is a list under way */
    bool listed;

    struct kube_call *call;
    bool creating;
    bool behind; /* the last write was stored, or lost a race, and the watch has yet to say so */
    ev_timer pause;
    struct kube_trouble trouble;
};

static void copy_free(struct copy *copy)
{
    if (copy != NULL)
        arena_release(&copy->arena);
    free(copy);
}

static void forget_all(struct map *copies)
{
    MAP_FOR_EACH (struct copy, copy, copies)
        copy_free(copy);
    map_release(copies);
    *copies = (struct map){0};
}

static void store(const struct mirror *mirror, struct map *copies, bool deleted,
                  const struct json *object)
{
    const char *namespace = json_text(json_at(object, "metadata.namespace"));
    namespace = namespace == NULL ? "" : namespace;
    copy_free(map_remove(copies, namespace));
    if (deleted)
        return;
    struct copy *copy = ALLOC(struct copy);
    copy->namespace = arena_text(&copy->arena, namespace);
    if (!mirror->options.presence_only)
        copy->json = json_copy(&copy->arena, object);
    map_put(copies, copy->namespace, copy);
}

static void announce(struct mirror *mirror)
{
    mirror->behind = false;
    mirror->options.changed(mirror->options.context);
}

static void on_list_begin(void *context)
{
    forget_all(&((struct mirror *)context)->incoming);
}

static void on_list_item(void *context, const struct json *object)
{
    struct mirror *mirror = context;
    store(mirror, &mirror->incoming, false, object);
}

static void on_list_end(void *context, uint64_t resource_version)
{
    (void)resource_version;
    struct mirror *mirror = context;
    forget_all(&mirror->copies);
    mirror->copies = mirror->incoming;
    mirror->incoming = (struct map){0};
    mirror->listed = true;
    announce(mirror);
}

static void on_event(void *context, bool deleted, const struct json *object)
{
    struct mirror *mirror = context;
    size_t count = mirror->copies.count;
    store(mirror, &mirror->copies, deleted, object);
    if (!mirror->options.presence_only || count != mirror->copies.count)
        announce(mirror);
}

static void on_pause_over(struct ev_loop *loop, ev_timer *timer, int events)
{
    (void)loop, (void)events;
    struct mirror *mirror = timer->data;
    mirror->options.changed(mirror->options.context);
}

struct mirror *mirror_new(struct kube *kube, const struct mirror_options *options)
{
    struct mirror *mirror = ALLOC(struct mirror);
    mirror->kube = kube;
    mirror->options = *options;
    mirror->options.path = arena_text(&mirror->arena, options->path);
    mirror->options.name = arena_text(&mirror->arena, options->name);
    timer_prepare(&mirror->pause, on_pause_over, mirror);
    /* With this selector, RBAC that is limited to the name allows the list and the watch. */
    const struct reflector_options following = {
        .path = options->path,
        .resource = options->resource,
        .field_selector = arena_format(&mirror->arena, "metadata.name=%s", options->name),
        .list_begin = on_list_begin,
        .list_item = on_list_item,
        .list_end = on_list_end,
        .event = on_event,
        .context = mirror};
    mirror->reflector = reflector_new(kube, &following);
    return mirror;
}

void mirror_free(struct mirror *mirror)
{
    if (mirror == NULL)
        return;
    reflector_free(mirror->reflector);
    kube_cancel(mirror->call);
    ev_timer_stop(kube_loop(mirror->kube), &mirror->pause);
    forget_all(&mirror->copies);
    forget_all(&mirror->incoming);
    arena_release(&mirror->arena);
    free(mirror);
}

bool mirror_is_listed(const struct mirror *mirror)
{
    return mirror != NULL && mirror->listed;
}

const struct json *mirror_object(const struct mirror *mirror)
{
    size_t cursor = 0;
    const struct copy *copy = map_next(&mirror->copies, &cursor);
    return copy == NULL ? NULL : copy->json;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(a, b);
}

void mirror_namespaces(const struct mirror *mirror, struct vector *namespaces)
{
    MAP_FOR_EACH (struct copy, copy, &mirror->copies)
        vector_push(namespaces, copy->namespace);
    vector_sort(namespaces, compare_names);
}

bool mirror_can_write(const struct mirror *mirror)
{
    return mirror->listed && mirror->call == NULL && !mirror->behind &&
           !ev_is_active(&mirror->pause);
}

static void on_written(void *context, const struct reply *reply)
{
    struct mirror *mirror = context;
    const struct mirror_options *options = &mirror->options;
    int64_t wait = WRITE_PAUSE;
    mirror->call = NULL;
    if (kube_succeeded(reply)) {
        kube_trouble_clear(&mirror->trouble);
        log_info(kube_logger(mirror->kube), "%s %s/%s", mirror->creating ? "created" : "updated",
                 options->resource, options->name);
    } else if (reply->status != 409) {
        char *action = text_format("%s %s/%s", mirror->creating ? "create" : "update",
                                   options->resource, options->name);
        wait = kube_trouble_note(mirror->kube, &mirror->trouble, action, reply);
        free(action);
        mirror->behind = false;
    }
    timer_arm(kube_loop(mirror->kube), &mirror->pause, wait);
}

void mirror_write(struct mirror *mirror, const struct json *body)
{
    struct buffer path = {0}, text = {0};
    mirror->creating = mirror_object(mirror) == NULL;
    buffer_add(&path, mirror->options.path);
    if (!mirror->creating) {
        buffer_add(&path, "/");
        buffer_add_url_escaped(&path, mirror->options.name);
    }
    json_write(&text, body);
    mirror->behind = true;
    mirror->call = kube_call(mirror->kube,
                             &(struct kube_request){.method = mirror->creating ? "POST" : "PATCH",
                                                    .path = buffer_text(&path),
                                                    .resource = mirror->options.resource,
                                                    .body = buffer_text(&text),
                                                    .needs_lease = mirror->options.needs_lease,
                                                    .done = on_written,
                                                    .context = mirror});
    buffer_release(&path);
    buffer_release(&text);
}
