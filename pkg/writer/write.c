/* The paths and bodies of requests. */
#include "exchange.h"

#include <inttypes.h>

#define FIELD_MANAGER "?fieldManager=sluice"
#define EVENT_MESSAGE_MAX 1024

void exchange_aim(struct exchange *exchange, enum method method, const char *subresource)
{
    struct request *request = &exchange->request;
    request->method = method;
    const struct kind *kind = kind_known(exchange->writer->core->settings, exchange->kind);
    request->resource =
        subresource != NULL && kind->status_resource != NULL ? kind->status_resource : kind->plural;
    buffer_clear(&request->path);
    kind_path(&request->path, kind, exchange->namespace,
              method == METHOD_POST ? NULL : exchange->name);
    if (subresource != NULL)
        buffer_add(&request->path, subresource);
    if (method == METHOD_POST || method == METHOD_PATCH)
        buffer_add(&request->path, FIELD_MANAGER);
}

static struct exchange *begin(struct write *write, enum method method, enum kind_id kind,
                              const char *namespace, const char *name, const char *subresource)
{
    assert(write->exchange == NULL);
    struct exchange *exchange = write->exchange = exchange_new(write->writer);
    exchange->kind = kind;
    exchange->namespace = text_copy(namespace);
    exchange->name = text_copy(name);
    exchange_aim(exchange, method, subresource);
    if (method != METHOD_GET)
        write->body = json_new(&write->writer->core->scratch, JSON_OBJECT);
    return exchange;
}

static struct json *begin_patch(struct write *write, const struct object *object,
                                const char *subresource)
{
    begin(write, METHOD_PATCH, object->kind, object->namespace, object->name, subresource)->guard =
        object->resource_version;
    struct json *metadata = json_open_object(write->body, "metadata");
    json_put_text(metadata, "uid", object->uid);
    json_put_text(metadata, "resourceVersion",
                  arena_format(write->body->arena, "%" PRIu64, object->resource_version));
    return write->body;
}

struct json *write_patch(struct write *write, const struct object *object)
{
    return begin_patch(write, object, NULL);
}

struct json *write_status(struct write *write, const struct object *object,
                          const struct json *changes)
{
    return json_put(begin_patch(write, object, "/status"), "status", changes);
}

struct json *write_finalizer(struct write *write, const struct object *object, bool present)
{
    struct json *body = write_patch(write, object);
    struct json *finalizers = json_open_array(json_open_object(body, "metadata"), "finalizers");
    for (size_t i = 0; i < object->finalizer_count; i++) {
        if (strcmp(object->finalizers[i], FINALIZER_IN_USE) != 0)
            json_put_text(finalizers, NULL, object->finalizers[i]);
    }
    if (present)
        json_put_text(finalizers, NULL, FINALIZER_IN_USE);
    return body;
}

static struct json *describe(struct json *json, const char *api_version, const char *kind,
                             const char *namespace, const char *name)
{
    json_put_text(json, "apiVersion", api_version);
    json_put_text(json, "kind", kind);
    struct json *metadata = json_open_object(json, "metadata");
    json_put_text(metadata, "name", name);
    if (namespace != NULL)
        json_put_text(metadata, "namespace", namespace);
    return json;
}

struct json *write_create(struct write *write, enum kind_id kind, const char *namespace,
                          const char *name)
{
    begin(write, METHOD_POST, kind, namespace, name, NULL);
    return describe(write->body, kind_get(kind)->api_version, kind_get(kind)->name, namespace,
                    name);
}

void write_strictly(struct write *write)
{
    buffer_add(&write->exchange->request.path, "&fieldValidation=Strict");
}

void write_delete(struct write *write, const struct object *object)
{
    begin(write, METHOD_DELETE, object->kind, object->namespace, object->name, NULL);
    json_put_text(write->body, "propagationPolicy", "Background");
    struct json *preconditions = json_open_object(write->body, "preconditions");
    json_put_text(preconditions, "uid", object->uid);
    json_put_text(preconditions, "resourceVersion",
                  arena_format(write->body->arena, "%" PRIu64, object->resource_version));
}

void write_read(struct write *write, enum kind_id kind, const char *namespace, const char *name)
{
    begin(write, METHOD_GET, kind, namespace, name, NULL);
}

void write_probe(struct write *write, enum kind_id kind, const char *namespace,
                 const char *label_selector)
{
    struct exchange *exchange = begin(write, METHOD_GET, kind, namespace, NULL, NULL);
    exchange->is_probe = true;
    struct buffer *path = &exchange->request.path;
    buffer_add(path, "?limit=1&labelSelector=");
    buffer_add_url_escaped(path, label_selector);
    if (kind_get(kind)->field_selector != NULL) {
        buffer_add(path, "&fieldSelector=");
        buffer_add_url_escaped(path, kind_get(kind)->field_selector);
    }
}

static struct json *event_body(struct writer *writer, const struct object *about,
                               const char *namespace)
{
    struct arena *arena = &writer->core->scratch;
    int64_t now = writer->core->agenda.now;
    /* A name of our own makes a repeated request harmless. */
    const char *name = arena_format(arena, "%.200s.%" PRIx64 "%" PRIx64, about->name, (uint64_t)now,
                                    ++writer->events_made);
    struct json *event = describe(json_new(arena, JSON_OBJECT), "v1", "Event", namespace, name);
    struct json *subject = json_open_object(event, "involvedObject");
    json_put_text(subject, "apiVersion", about->type->api_version);
    json_put_text(subject, "kind", about->type->name);
    json_put_text(subject, "name", about->name);
    json_put_text(subject, "uid", about->uid);
    if (about->namespace != NULL)
        json_put_text(subject, "namespace", about->namespace);
    json_put_text(json_open_object(event, "source"), "component", "sluice");
    json_put_text(event, "firstTimestamp", time_format(now).text);
    json_put_text(event, "lastTimestamp", time_format(now).text);
    json_put_int(event, "count", 1);
    return event;
}

void writer_event(struct writer *writer, const struct object *about, bool warning,
                  const char *reason, const char *message)
{
    if (!writer->core->leading || writer->core->terse)
        return;
    log_debug(writer->core->logger, "%s %s: %s: %s", about->type->name, about->key, reason,
              message);
    const char *namespace = about->namespace == NULL ? "default" : about->namespace;
    struct json *event = event_body(writer, about, namespace);
    json_put_text(event, "type", warning ? "Warning" : "Normal");
    json_put_text(event, "reason", reason);
    json_put_text(
        event, "message",
        arena_bytes(event->arena, message, text_prefix_length(message, EVENT_MESSAGE_MAX)));

    struct exchange *exchange = exchange_new(writer);
    exchange->is_event = true;
    exchange->request.method = METHOD_POST;
    exchange->request.resource = "events";
    kind_path(&exchange->request.path, kind_get(KIND_NAMESPACE), NULL, namespace);
    buffer_add(&exchange->request.path, "/events" FIELD_MANAGER);
    json_write(&exchange->request.body, event);
    list_append(&writer->events, &exchange->link);
    if (writer->events.count > WRITER_EVENTS_MAX)
        exchange_free(LIST_POP(&writer->events, struct exchange, link));
}
