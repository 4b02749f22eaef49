/* Objects by name, as text, and merge patches on them. */
#include "yes_server.h"

#include <inttypes.h>
#include <malloc.h>

#include "measure.h"

struct stored {
    char *text;
    char name[];
};

struct json *yes_server_parse(struct yes_server *server, const char *text)
{
    struct error error = {0};
    struct json *json = json_parse(&server->arena, text, strlen(text), &error);
    measure_require(json != NULL, error.message);
    return json;
}

static struct json *original_of(struct yes_server *server, const char *name)
{
    return server->original == NULL ? NULL : server->original(&server->arena, name);
}

struct json *yes_server_load(struct yes_server *server, const char *name)
{
    const struct stored *stored = map_get(&server->objects, name);
    struct json *object = original_of(server, name);
    if (object == NULL)
        return stored == NULL ? NULL : yes_server_parse(server, stored->text);
    if (stored != NULL)
        json_merge(object, yes_server_parse(server, stored->text));
    return object;
}

static void store(struct yes_server *server, const char *name, const struct json *json)
{
    struct stored *stored = map_get(&server->objects, name);
    if (stored == NULL) {
        stored = alloc_zeroed(1, sizeof(*stored) + strlen(name) + 1);
        memcpy(stored->name, name, strlen(name));
        map_put(&server->objects, stored->name, stored);
        server->heap_bytes += malloc_usable_size(stored);
    }
    struct buffer text = {0};
    json_write(&text, json);
    server->heap_bytes -= malloc_usable_size(stored->text);
    text_replace(&stored->text, buffer_text(&text));
    server->heap_bytes += malloc_usable_size(stored->text);
    buffer_release(&text);
}

struct json *yes_server_save(struct yes_server *server, struct json *object)
{
    struct json *metadata = json_open_object(object, "metadata");
    const char *name = json_text(json_get(metadata, "name"));
    const struct json *original = original_of(server, name);
    const char *uid = json_text(json_at(original, "metadata.uid"));
    if (json_get(metadata, "uid") == NULL)
        json_put_text(metadata, "uid", uid != NULL ? uid : name);
    if (json_get(metadata, "creationTimestamp") == NULL)
        json_put_text(metadata, "creationTimestamp", time_format(server->now).text);
    json_put_text(metadata, "resourceVersion",
                  arena_format(&server->arena, "%" PRId64, ++server->version));
    store(server, name, original == NULL ? object : json_diff(&server->arena, original, object));
    return object;
}

static const char *name_in_path(struct arena *arena, const struct request *request)
{
    const char *path = buffer_text(&request->path);
    char *object = arena_bytes(arena, path, strcspn(path, "?"));
    if (strchr(request->resource, '/') != NULL)
        *strrchr(object, '/') = '\0';
    return strrchr(object, '/') + 1;
}

struct json *yes_server_answer(struct yes_server *server, const struct request *request)
{
    measure_require(request->method != METHOD_DELETE, "the core deleted an object");
    if (text_equal(request->resource, "pods"))
        return yes_server_parse(server, "{\"metadata\": {}, \"items\": []}");
    if (request->method == METHOD_POST) {
        struct json *body = yes_server_parse(server, buffer_text(&request->body));
        return text_equal(request->resource, "events") ? body : yes_server_save(server, body);
    }
    struct json *object = yes_server_load(server, name_in_path(&server->arena, request));
    measure_require(object != NULL, "the core asked for an object that does not exist");
    if (request->method == METHOD_GET)
        return object;
    json_merge(object, yes_server_parse(server, buffer_text(&request->body)));
    return yes_server_save(server, object);
}

void yes_server_release(struct yes_server *server)
{
    MAP_FOR_EACH (struct stored, stored, &server->objects) {
        free(stored->text);
        free(stored);
    }
    map_release(&server->objects);
    arena_release(&server->arena);
}
