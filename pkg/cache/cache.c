/* Keeps the newest version of each object, whichever way and in whichever order versions arrive. */
#include "sluice/cache.h"

struct shelf {
    struct map objects;
    uint64_t position; /* the lists and the watch have told everything up to this version */
    /* Even. Objects that the current list held carry it; others stored since it began, one less. */
    uint32_t list_number;
    bool listed;
};

struct cache {
    struct shelf shelves[KIND_COUNT];
    struct decoder decoder;
    cache_handler *handler;
    void *context;
    struct lookup lookup;
    size_t document_bytes;
    size_t unlisted; /* followed kinds that have never been listed */
    struct buffer text;
};

static const struct object *look_up(const void *cache, enum kind_id kind, const char *namespace,
                                    const char *name)
{
    return cache_find((struct cache *)cache, kind, namespace, name);
}

static void visit_each(const void *cache, enum kind_id kind,
                       void (*visit)(void *context, const struct object *object), void *context)
{
    MAP_FOR_EACH (const struct object, object, cache_objects(cache, kind))
        visit(context, object);
}

struct cache *cache_new(const struct settings *settings, cache_handler *handler, void *context)
{
    struct cache *cache = ALLOC(struct cache);
    cache->lookup = (struct lookup){settings, look_up, visit_each, cache};
    cache->decoder = (struct decoder){.settings = settings, .lookup = &cache->lookup};
    cache->handler = handler;
    cache->context = context;
    for (enum kind_id kind = 0; kind < KIND_COUNT; kind++) {
        cache->shelves[kind].list_number = 2;
        cache->unlisted += kind_followed(settings, kind) != NULL;
    }
    return cache;
}

void cache_free(struct cache *cache)
{
    for (size_t kind = 0; kind < KIND_COUNT; kind++) {
        MAP_FOR_EACH (struct object, object, &cache->shelves[kind].objects)
            object_free(object);
        map_release(&cache->shelves[kind].objects);
    }
    pod_shapes_release(&cache->decoder.shapes);
    buffer_release(&cache->text);
    free(cache);
}

static struct object *find(struct cache *cache, enum kind_id kind, const char *namespace,
                           const char *name)
{
    const struct kind *type = kind_followed(cache->lookup.settings, kind);
    if (name == NULL || type == NULL)
        return NULL;
    buffer_clear(&cache->text);
    if (type->namespaced) {
        buffer_add(&cache->text, namespace == NULL ? "" : namespace);
        buffer_add(&cache->text, "/");
    }
    buffer_add(&cache->text, name);
    return map_get(&cache->shelves[kind].objects, buffer_text(&cache->text));
}

static struct object *find_named_in(struct cache *cache, enum kind_id kind, const struct json *json)
{
    const struct json *metadata = json_get(json, "metadata");
    return find(cache, kind, json_text(json_get(metadata, "namespace")),
                json_text(json_get(metadata, "name")));
}

static void drop_document(struct cache *cache, struct object *object)
{
    if (object->document == NULL)
        return;
    cache->document_bytes -= strlen(object->document);
    free(object->document);
    object->document = NULL;
}

void cache_drop_document(struct cache *cache, const struct object *object)
{
    if (object->document != NULL)
        drop_document(cache, map_get(&cache->shelves[object->kind].objects, object->key));
}

static void keep_document(struct cache *cache, struct object *object, const struct json *json,
                          bool was_read)
{
    if (object->type->needs_document == NULL ||
        (!was_read && (cache->document_bytes >= CACHE_DOCUMENT_BYTES ||
                       !object->type->needs_document(cache->lookup.settings, object))))
        return;
    buffer_clear(&cache->text);
    json_write(&cache->text, json);
    object->document = text_copy(buffer_text(&cache->text));
    cache->document_bytes += cache->text.length;
}

static void discard(struct cache *cache, struct object *object)
{
    drop_document(cache, object);
    object_free(object);
}

static void forget(struct cache *cache, struct object *object)
{
    map_remove(&cache->shelves[object->kind].objects, object->key);
    cache->handler(cache->context, object, NULL);
    discard(cache, object);
}

static void store(struct cache *cache, enum kind_id kind, struct object *old,
                  const struct json *json, bool was_read, bool listed)
{
    struct shelf *shelf = &cache->shelves[kind];
    struct object *new = object_decode(&cache->decoder, kind, json);
    if (text_is_empty(new->name)) {
        object_free(new);
        return;
    }
    if (old != NULL && strcmp(old->uid, new->uid) != 0) {
        forget(cache, old);
        old = NULL;
    }
    listed = listed || (old != NULL && old->list_number == shelf->list_number);
    new->list_number = shelf->list_number - !listed;
    new->first_version = old == NULL ? new->resource_version : old->first_version;
    keep_document(cache, new, json, was_read);
    map_put_record(&shelf->objects, new);
    cache->handler(cache->context, old, new);
    if (old != NULL)
        discard(cache, old);
}

void cache_list_begin(struct cache *cache, enum kind_id kind)
{
    cache->shelves[kind].list_number += 2;
}

/*
 * Only a reply that arrived after the list began can be newer than the list. Any other higher
 * version is from before the cluster was restored from a backup.
 */
static bool is_ahead_of_list(const struct shelf *shelf, const struct object *object,
                             uint64_t version)
{
    return object->list_number >= shelf->list_number - 1 && object->resource_version > version;
}

void cache_list_item(struct cache *cache, enum kind_id kind, const struct json *json)
{
    struct shelf *shelf = &cache->shelves[kind];
    struct object *old = find_named_in(cache, kind, json);
    uint64_t version = object_version_of(json);
    /* A restored cluster hands out its versions a second time, perhaps to another object. */
    bool known = old != NULL && old->resource_version == version &&
                 text_equal(old->uid, json_text(json_at(json, "metadata.uid")));
    if (known || (old != NULL && is_ahead_of_list(shelf, old, version)))
        old->list_number = shelf->list_number;
    else
        store(cache, kind, old, json, false, true);
}

void cache_list_end(struct cache *cache, enum kind_id kind, uint64_t resource_version)
{
    struct shelf *shelf = &cache->shelves[kind];
    struct vector gone = {0};
    MAP_FOR_EACH (struct object, object, &shelf->objects) {
        if (object->list_number != shelf->list_number &&
            !is_ahead_of_list(shelf, object, resource_version))
            vector_push(&gone, object);
    }
    VECTOR_FOR_EACH (struct object, object, &gone)
        forget(cache, object);
    vector_release(&gone);
    shelf->position = resource_version;
    cache->unlisted -= !shelf->listed && kind_followed(cache->lookup.settings, kind) != NULL;
    shelf->listed = true;
}

void cache_watch_event(struct cache *cache, enum kind_id kind, bool deleted,
                       const struct json *json)
{
    struct shelf *shelf = &cache->shelves[kind];
    struct object *old = find_named_in(cache, kind, json);
    uint64_t version = object_version_of(json);
    shelf->position = MAX_OF(shelf->position, version);
    if (!deleted && (old == NULL || version > old->resource_version))
        store(cache, kind, old, json, false, false);
    else if (deleted && old != NULL && version >= old->resource_version)
        forget(cache, old);
}

void cache_reply(struct cache *cache, enum kind_id kind, const struct json *json, bool was_read)
{
    struct object *old = find_named_in(cache, kind, json);
    uint64_t version = object_version_of(json);
    /* If the watch has passed this version and the object is not here, it has been deleted. */
    if (old == NULL ? version <= cache->shelves[kind].position : version < old->resource_version)
        return;
    /* An equal version may differ: the reply to removing a last finalizer keeps the old one. */
    store(cache, kind, old, json, was_read, false);
}

bool cache_is_synced(const struct cache *cache)
{
    return cache->unlisted == 0;
}

struct decoder *cache_decoder(struct cache *cache)
{
    return &cache->decoder;
}

const struct lookup *cache_lookup(const struct cache *cache)
{
    return &cache->lookup;
}

const struct object *cache_get(const struct cache *cache, enum kind_id kind, const char *key)
{
    return map_get(&cache->shelves[kind].objects, key);
}

const struct object *cache_find(struct cache *cache, enum kind_id kind, const char *namespace,
                                const char *name)
{
    return find(cache, kind, namespace, name);
}

const struct map *cache_objects(const struct cache *cache, enum kind_id kind)
{
    return &cache->shelves[kind].objects;
}
