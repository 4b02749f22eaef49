/* Routes a request, and carries out its verb on the store. */
#include "apiserver.h"

#include <inttypes.h>

#include "builtin.h"
#include "pod_rules.h"
#include "tree.h"

/* A quarter of a second past a whole one, as stored times lose the fraction. */
#define START_OF_TIME (INT64_C(1800000000) * SECOND + 250 * MILLISECOND)

struct call {
    struct apiserver *server;
    struct arena *arena;
    enum type_id type;
    const char *namespace, *name, *query;
    bool on_status, on_binding;
    const struct json *body;
    const struct json *stored;
};

static struct reply refuse(const struct call *call, int status, const char *reason,
                           const char *message)
{
    struct json *body = json_new(call->arena, JSON_OBJECT);
    json_put_text(body, "kind", "Status");
    json_put_text(body, "status", "Failure");
    json_put_text(body, "message", message);
    json_put_text(body, "reason", reason);
    json_put_int(body, "code", status);
    return (struct reply){.status = status, .body = body};
}

static struct reply refuse_invalid(const struct call *call, const char *cause)
{
    return refuse(call, HTTP_INVALID, "Invalid",
                  arena_format(call->arena, "%s \"%s\" is invalid: %s", type_get(call->type)->kind,
                               call->name, cause + (cause[0] == '.')));
}

static struct reply refuse_missing(const struct call *call, enum type_id type, const char *name)
{
    return refuse(call, HTTP_NOT_FOUND, "NotFound",
                  arena_format(call->arena, "%s \"%s\" not found", type_get(type)->plural, name));
}

static struct reply answer(const struct json *body)
{
    return (struct reply){.status = HTTP_OK, .body = body};
}

static char *unescape(char *text)
{
    char *out = text;
    for (const char *in = text; *in != '\0'; in++) {
        if (in[0] == '%' && in[1] != '\0' && in[2] != '\0') {
            *out++ = (char)strtol((const char[]){in[1], in[2], '\0'}, NULL, 16);
            in += 2;
        } else {
            *out++ = *in;
        }
    }
    *out = '\0';
    return text;
}

static const char *parameter(const struct call *call, const char *name)
{
    for (char *rest = arena_text(call->arena, call->query); rest != NULL;) {
        char *value = strsep(&rest, "&");
        if (text_equal(strsep(&value, "="), name) && value != NULL)
            return unescape(value);
    }
    return NULL;
}

static bool route_to(struct call *call, enum type_id id, const char *path)
{
    const struct type *type = type_get(id);
    const char *root = strchr(type->api_version, '/') != NULL ? "/apis/" : "/api/";
    size_t version_end = strlen(root) + strlen(type->api_version);
    if (!text_has_prefix(path, root) || !text_has_prefix(path + strlen(root), type->api_version) ||
        path[version_end] != '/' || strstr(path, type->plural) == NULL)
        return false;
    char *rest = arena_text(call->arena, path + version_end + 1);
    const char *segment = strsep(&rest, "/");
    call->namespace = NULL;
    if (type->namespaced && text_equal(segment, "namespaces") && rest != NULL) {
        call->namespace = unescape(strsep(&rest, "/"));
        segment = strsep(&rest, "/");
    }
    call->type = id;
    call->name = rest == NULL ? NULL : unescape(strsep(&rest, "/"));
    call->on_status = type->has_status && text_equal(rest, "status");
    call->on_binding = id == TYPE_POD && text_equal(rest, "binding");
    return text_equal(segment, type->plural) &&
           (rest == NULL || call->on_status || call->on_binding);
}

static const struct json *commit(const struct call *call, const struct json *object, bool deleted)
{
    struct apiserver *server = call->server;
    const struct json *stored = store_commit(&server->store, call->type, object, deleted);
    if (server->on_change != NULL)
        server->on_change(server->context,
                          vector_at(&server->store.history, server->store.history.count - 1));
    return stored;
}

static struct reply list_objects(const struct call *call)
{
    const char *labels = parameter(call, "labelSelector");
    const char *fields = parameter(call, "fieldSelector");
    int64_t limit = INT64_MAX;
    (void)text_to_int64(parameter(call, "limit"), &limit);
    struct json *list = json_new(call->arena, JSON_OBJECT);
    json_put_text(tree_open(list, "metadata"), "resourceVersion",
                  arena_format(call->arena, "%zu", call->server->store.history.count));
    struct json *items = json_open_array(list, "items");
    struct vector objects = store_list(&call->server->store, call->type);
    VECTOR_FOR_EACH (const struct json, object, &objects)
        if (items->length < limit && store_selects(object, labels, fields) &&
            (call->namespace == NULL ||
             text_equal(call->namespace, tree_text(object, "metadata.namespace"))))
            json_put(items, NULL, object);
    vector_release(&objects);
    return answer(list);
}

static void keep_fault(void *error, uint32_t line, const char *message)
{
    (void)line;
    error_set(error, "%s", message);
}

/* Other projects' kinds keep whatever they are given. */
static bool apply_schema(const struct call *call, struct json *object, struct error *error)
{
    const struct type *type = type_get(call->type);
    const struct schema *schema =
        schemas_find(call->server->schemas, type->api_version, type->kind);
    bool strict = text_equal(parameter(call, "fieldValidation"), "Strict");
    return schema == NULL || schema_enforce(schema, object, call->stored,
                                            &(struct schema_faults){keep_fault, error, !strict});
}

static bool admit(const struct call *call, struct json *object, struct error *error)
{
    static const char *const collections[] = {"labels", "annotations", "finalizers",
                                              "ownerReferences"};
    struct json *metadata = tree_open(object, "metadata");
    for (size_t i = 0; i < ARRAY_LENGTH(collections); i++)
        if (json_count(json_get(metadata, collections[i])) == 0)
            json_remove(metadata, collections[i]);
    if (!builtin_check_metadata(metadata, error))
        return false;
    if (type_get(call->type)->custom)
        return apply_schema(call, object, error);
    return builtin_apply(call->type, object, call->stored, error);
}

static bool is_object_name(const char *name)
{
    enum { MAX_NAME_BYTES = 253 };
    return !text_is_empty(name) && strlen(name) <= MAX_NAME_BYTES &&
           name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789-.")] == '\0';
}

static struct reply create_object(struct call *call)
{
    const struct store *store = &call->server->store;
    const struct type *type = type_get(call->type);
    if (!text_equal(tree_text(call->body, "kind"), type->kind) ||
        !text_equal(tree_text(call->body, "apiVersion"), type->api_version))
        return refuse(call, HTTP_BAD_REQUEST, "BadRequest", "the body is of another kind");
    if (type->namespaced && store_get(store, TYPE_NAMESPACE, NULL, call->namespace) == NULL)
        return refuse_missing(call, TYPE_NAMESPACE, call->namespace);
    call->name = tree_text(call->body, "metadata.name");
    if (!is_object_name(call->name))
        return refuse(call, HTTP_INVALID, "Invalid", "metadata.name: Invalid value");

    struct json *object = json_copy(call->arena, call->body);
    struct json *metadata = tree_open(object, "metadata");
    if (type->namespaced)
        json_put_text(metadata, "namespace", call->namespace);
    /* Scrambled, so that no order can rest on UIDs by accident. */
    uint64_t serial = store->history.count + 1;
    json_put_text(metadata, "uid",
                  arena_format(call->arena, "%08" PRIx32 "-0000-4000-8000-%012" PRIx64,
                               (uint32_t)(serial * UINT32_C(2654435761)), serial));
    json_put_text(metadata, "creationTimestamp", time_format(call->server->now).text);
    if (type->custom || type->has_status)
        json_put_int(metadata, "generation", 1);
    if (type->has_status)
        json_remove(object, "status");
    struct error error = {0};
    if (!admit(call, object, &error))
        return refuse_invalid(call, error.message);
    if (store_get(store, call->type, call->namespace, call->name) != NULL)
        return refuse(call, HTTP_CONFLICT, "AlreadyExists",
                      arena_format(call->arena, "\"%s\" already exists", call->name));
    return (struct reply){.status = HTTP_CREATED, .body = commit(call, object, false)};
}

static bool guard_fails(const struct call *call, const struct json *guards, const char *key)
{
    return json_get(guards, key) != NULL &&
           !json_equal(json_get(guards, key), json_get(json_get(call->stored, "metadata"), key));
}

static void raise_generation(struct json *object)
{
    const struct json *generation = json_at(object, "metadata.generation");
    if (generation != NULL)
        json_put_int(tree_open(object, "metadata"), "generation", json_int(generation, 0) + 1);
}

static bool differs_beyond_metadata(const struct call *call, const struct json *object)
{
    JSON_FOR_EACH (member, call->body)
        if (!text_equal(member->key, "metadata") && !text_equal(member->key, "status") &&
            !json_equal(json_get(call->stored, member->key), json_get(object, member->key)))
            return true;
    return false;
}

static struct json *merge_patch(const struct call *call)
{
    static const char *const kept[] = {"resourceVersion", "generation", "creationTimestamp",
                                       "deletionTimestamp"};
    struct json *object = json_copy(call->arena, call->stored);
    json_merge(object, call->body);
    for (size_t i = 0; i < ARRAY_LENGTH(kept); i++)
        tree_set(tree_open(object, "metadata"), kept[i],
                 json_get(json_get(call->stored, "metadata"), kept[i]));
    if (call->on_status) {
        tree_set(object, "spec", json_get(call->stored, "spec"));
        /* So on the status of a custom object, a UID guards nothing. */
        if (type_get(call->type)->custom)
            tree_set(object, "metadata", json_get(call->stored, "metadata"));
    } else if (type_get(call->type)->has_status) {
        tree_set(object, "status", json_get(call->stored, "status"));
    }
    return object;
}

/* Nothing but the status can change, so the rest is neither copied nor checked. */
static struct reply patch_trusted_status(const struct call *call)
{
    const struct json *old = json_get(call->stored, "status");
    struct json *object = tree_share(call->arena, call->stored);
    if (old != NULL)
        json_put(object, "status", old);
    struct json *status = json_open_object(object, "status");
    json_merge(status, json_get(call->body, "status"));
    return answer(json_equal(status, old) ? call->stored : commit(call, object, false));
}

static struct reply patch_object(const struct call *call)
{
    if (guard_fails(call, json_get(call->body, "metadata"), "resourceVersion"))
        return refuse(call, HTTP_CONFLICT, "Conflict", "the object has been modified");
    if (call->server->trusts_status && call->on_status && type_get(call->type)->custom &&
        json_get(call->body, "status") != NULL)
        return patch_trusted_status(call);
    struct json *object = merge_patch(call);
    struct error error = {0};
    if (guard_fails(call, json_get(object, "metadata"), "uid"))
        return refuse_invalid(call, "metadata.uid: Invalid value: field is immutable");
    if (!admit(call, object, &error))
        return refuse_invalid(call, error.message);
    if (json_at(object, "metadata.deletionTimestamp") != NULL) {
        const struct json *finalizers = json_at(object, "metadata.finalizers");
        JSON_FOR_EACH (finalizer, finalizers)
            if (!tree_has_text(json_at(call->stored, "metadata.finalizers"), finalizer->text))
                return refuse_invalid(call, "metadata.finalizers: Forbidden: no new finalizers "
                                            "can be added if the object is being deleted");
        if (finalizers == NULL &&
            json_int(json_at(object, "metadata.deletionGracePeriodSeconds"), 0) == 0) {
            commit(call, call->stored, true);
            return answer(object);
        }
    }
    if (json_equal(object, call->stored))
        return answer(call->stored);
    if (differs_beyond_metadata(call, object))
        raise_generation(object);
    return answer(commit(call, object, false));
}

static struct reply delete_object(const struct call *call)
{
    const struct json *guards = json_get(call->body, "preconditions");
    if (guard_fails(call, guards, "uid") || guard_fails(call, guards, "resourceVersion"))
        return refuse(call, HTTP_CONFLICT, "Conflict", "the precondition does not match");
    int64_t grace = call->type == TYPE_POD ? pod_rules_grace(call->stored, call->body) : 0;
    if (json_int(json_at(call->stored, "metadata.deletionGracePeriodSeconds"), INT64_MAX) <= grace)
        return answer(call->stored);
    struct json *object = json_copy(call->arena, call->stored);
    struct json *metadata = tree_open(object, "metadata");
    /* Unless told otherwise, a Job waits for the garbage collector to orphan its pods. */
    if (call->type == TYPE_JOB && json_get(call->body, "propagationPolicy") == NULL)
        json_put_text(json_open_array(metadata, "finalizers"), NULL, "orphan");
    if (json_get(metadata, "finalizers") == NULL && grace == 0) {
        commit(call, object, true);
        return answer(tree_yaml(call->arena, "{kind: Status, metadata: {}, status: Success}"));
    }
    json_put_text(metadata, "deletionTimestamp", time_format(call->server->now).text);
    json_put_int(metadata, "deletionGracePeriodSeconds", grace);
    raise_generation(object);
    return answer(commit(call, object, false));
}

static struct reply bind_pod(const struct call *call)
{
    struct json *pod = json_copy(call->arena, call->stored);
    struct error error;
    if (!pod_rules_bind(pod, call->body, &error))
        return refuse(call, HTTP_CONFLICT, "Conflict", error.message);
    return (struct reply){.status = HTTP_CREATED, .body = commit(call, pod, false)};
}

struct reply apiserver_handle(struct apiserver *server, struct arena *arena, enum method method,
                              const char *path, const struct json *body)
{
    struct call call = {.server = server, .arena = arena, .body = body};
    char *query = arena_text(arena, path);
    path = strsep(&query, "?");
    call.query = query;
    enum type_id id = 0;
    while (id < TYPE_COUNT && !route_to(&call, id, path))
        id++;
    if (id == TYPE_COUNT)
        return refuse(&call, HTTP_NOT_FOUND, "NotFound", "could not find the requested resource");
    if (call.name == NULL && method == METHOD_GET)
        return list_objects(&call);
    if ((call.name == NULL || call.on_binding) != (method == METHOD_POST) ||
        (method != METHOD_GET && !json_is(body, JSON_OBJECT)))
        return refuse(&call, HTTP_BAD_REQUEST, "BadRequest", "wrong method or body");
    if (call.name == NULL)
        return create_object(&call);
    call.stored = store_get(&server->store, id, call.namespace, call.name);
    if (call.stored == NULL)
        return refuse_missing(&call, id, call.name);
    if (call.on_binding)
        return bind_pod(&call);
    if (method == METHOD_GET)
        return answer(call.stored);
    return method == METHOD_PATCH ? patch_object(&call) : delete_object(&call);
}

struct apiserver *apiserver_new(const struct schemas *schemas)
{
    struct apiserver *server = ALLOC(struct apiserver);
    server->schemas = schemas;
    server->now = START_OF_TIME;
    struct arena arena = {0};
    apiserver_handle(
        server, &arena, METHOD_POST, "/api/v1/namespaces",
        tree_yaml(&arena, "{apiVersion: v1, kind: Namespace, metadata: {name: default}}"));
    arena_release(&arena);
    return server;
}

void apiserver_free(struct apiserver *server)
{
    if (server != NULL)
        store_release(&server->store);
    free(server);
}

static struct reply send_to(void *server, struct arena *arena, enum method method, const char *path,
                            const struct json *body)
{
    return apiserver_handle(server, arena, method, path, body);
}

static int64_t time_of(void *server)
{
    return ((const struct apiserver *)server)->now;
}

struct api apiserver_api(struct apiserver *server)
{
    return (struct api){.send = send_to, .now = time_of, .context = server};
}
