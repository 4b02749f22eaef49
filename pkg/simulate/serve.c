/* Answers the core's requests from the store. */
#include "store.h"

enum { HTTP_OK = 200, HTTP_CREATED = 201, HTTP_NOT_FOUND = 404, HTTP_CONFLICT = 409 };

struct target {
    enum kind_id kind; /* KIND_COUNT for Events */
    const char *namespace, *name;
    struct stored *stored;
};

static bool serves(const struct kind *kind, const char *api_version, size_t length,
                   const char *plural)
{
    return kind != NULL && strcmp(kind->plural, plural) == 0 &&
           strncmp(kind->api_version, api_version, length) == 0 &&
           kind->api_version[length] == '\0';
}

/* Stored names need no escaping. Pods are of several kinds, so the one that has the name wins. */
static struct target aim(struct virtual_cluster *cluster, const struct request *request)
{
    struct target target = {.kind = KIND_COUNT};
    const char *path = buffer_text(&request->path);
    bool grouped = text_has_prefix(path, "/apis/");
    const char *api_version = path + strlen(grouped ? "/apis/" : "/api/");
    const char *end = strchr(grouped ? strchr(api_version, '/') + 1 : api_version, '/');
    char *rest = arena_bytes(&cluster->scratch, end + 1, strcspn(end + 1, "?"));
    const char *plural = strsep(&rest, "/");
    if (text_equal(plural, "namespaces") && rest != NULL && strchr(rest, '/') != NULL) {
        target.namespace = strsep(&rest, "/");
        plural = strsep(&rest, "/");
    }
    target.name = strsep(&rest, "/");
    for (enum kind_id kind = 0; kind < KIND_COUNT && target.stored == NULL; kind++) {
        if (!serves(kind_followed(cluster->settings, kind), api_version,
                    (size_t)(end - api_version), plural))
            continue;
        target.kind = kind;
        if (target.name == NULL)
            break;
        target.stored = virtual_cluster_find(cluster, kind, target.namespace, target.name);
    }
    return target;
}

static struct json *parse_body(struct arena *arena, const struct request *request)
{
    struct error error;
    return json_parse(arena, buffer_text(&request->body), request->body.length, &error);
}

static int create(struct virtual_cluster *cluster, const struct request *request,
                  struct target *target)
{
    struct stored *stored = ALLOC(struct stored);
    stored->kind = target->kind;
    stored->json = parse_body(&stored->arena, request);
    if (stored->json == NULL ||
        virtual_cluster_find(cluster, target->kind, target->namespace,
                             json_text(json_at(stored->json, "metadata.name"))) != NULL) {
        arena_release(&stored->arena);
        free(stored);
        return HTTP_CONFLICT;
    }
    stored_create(cluster, stored);
    target->stored = stored;
    return HTTP_CREATED;
}

static int patch(struct virtual_cluster *cluster, const struct request *request,
                 struct stored *stored)
{
    struct json *body = parse_body(&cluster->scratch, request);
    const struct json *guard = json_at(body, "metadata.resourceVersion");
    if (body == NULL ||
        (guard != NULL && !json_equal(guard, json_at(stored->json, "metadata.resourceVersion"))))
        return HTTP_CONFLICT;
    json_remove(json_open_object(body, "metadata"), "uid");
    stored_merge(cluster, stored, body);
    return HTTP_OK;
}

static int mark_deleted(struct virtual_cluster *cluster, struct stored *stored)
{
    struct json *change = json_new(&cluster->scratch, JSON_OBJECT);
    json_put_text(json_open_object(change, "metadata"), "deletionTimestamp",
                  time_format(cluster->now).text);
    stored_merge(cluster, stored, change);
    return HTTP_OK;
}

bool stored_is_gone(const struct stored *stored)
{
    const struct json *metadata = json_get(stored->json, "metadata");
    return json_get(metadata, "deletionTimestamp") != NULL &&
           json_count(json_get(metadata, "finalizers")) == 0;
}

static void answer(struct virtual_cluster *cluster, struct request *request)
{
    struct target target = aim(cluster, request);
    enum method method = request->method;
    struct reply reply = {.status = HTTP_OK};
    if (target.kind == KIND_COUNT) {
        reply.status = HTTP_CREATED;
    } else if (method == METHOD_POST) {
        reply.status = create(cluster, request, &target);
    } else if (target.name == NULL) {
        /* The core lists only to look for pods that its watch may have missed. */
        struct json *none = json_new(&cluster->scratch, JSON_OBJECT);
        json_open_object(none, "metadata");
        reply.body = none;
    } else if (target.stored == NULL) {
        reply.status = HTTP_NOT_FOUND;
    } else if (method != METHOD_GET) {
        reply.status = method == METHOD_PATCH ? patch(cluster, request, target.stored)
                                              : mark_deleted(cluster, target.stored);
    }
    struct stored *stored = reply.status == HTTP_CONFLICT ? NULL : target.stored;
    if (stored != NULL)
        reply.body = stored->json;
    /* The core keeps what a reply holds, so no watch event needs to repeat it. */
    manager_request_done(cluster->manager, request, &reply, cluster->now);
    arena_reset(&cluster->scratch);
    if (stored == NULL || method == METHOD_GET)
        return;
    if (method == METHOD_DELETE)
        manager_watch_event(cluster->manager, stored->kind, false, stored->json);
    if (cluster->written != NULL)
        cluster->written(cluster->context, stored);
    if (stored_is_gone(stored))
        virtual_cluster_remove(cluster, stored);
}

static bool may_wait(const struct request *request)
{
    static const enum kind_id kinds[] = {KIND_CLUSTER_QUEUE, KIND_LOCAL_QUEUE, KIND_COHORT};
    for (size_t i = 0; i < ARRAY_LENGTH(kinds); i++) {
        if (text_equal(request->resource, kind_get(kinds[i])->status_resource))
            return true;
    }
    return false;
}

static int64_t serve(struct virtual_cluster *cluster, bool defers)
{
    for (;;) {
        struct request *request = manager_next_request(cluster->manager, cluster->now);
        if (request != NULL && defers && may_wait(request))
            vector_push(&cluster->deferred, request);
        else if (request != NULL)
            answer(cluster, request);
        else if (manager_next_wake(cluster->manager) > cluster->now)
            return manager_next_wake(cluster->manager);
    }
}

int64_t virtual_cluster_settle(struct virtual_cluster *cluster)
{
    return serve(cluster, true);
}

void virtual_cluster_publish(struct virtual_cluster *cluster)
{
    VECTOR_FOR_EACH (struct request, request, &cluster->deferred)
        answer(cluster, request);
    cluster->deferred.count = 0;
    serve(cluster, false);
}
