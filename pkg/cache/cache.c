/* Keeps the newest version of each object, whichever way and in whichever order versions arrive. */
#include "sluice/cache.h"

/* The most objects that one step of a sweep looks at. */
#define SWEEP_LOOKS 256

/* What the last list that ended has yet to settle: the objects with a number below its own. */
struct sweep {
    uint32_t list_number;
    size_t left;
    uint64_t version;
    size_t cursor;
};

struct shelf {
    struct map objects;
    uint64_t position; /* the lists and the watch have told everything up to this version */
    /* Even. Objects that the current list held carry it; others stored since it began, one less. */
    uint32_t list_number;
    size_t held; /* the objects that carry list_number */
    struct sweep sweep;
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
    struct shelf *shelf = &cache->shelves[object->kind];
    shelf->held -= object->list_number == shelf->list_number;
    map_remove(&shelf->objects, object->key);
    cache->handler(cache->context, object, NULL);
    discard(cache, object);
}

/*
 * Only a reply that arrived after the list began can be newer than the list. Any other higher
 * version is from before the cluster was restored from a backup.
 */
static bool is_ahead_of_list(const struct object *object, uint32_t list_number, uint64_t version)
{
    return object->list_number >= list_number - 1 && object->resource_version > version;
}

/* Forgets the object if the last list showed that it has gone. Returns whether it stays. */
static bool settle(struct cache *cache, struct object *object)
{
    struct sweep *sweep = &cache->shelves[object->kind].sweep;
    if (object->list_number >= sweep->list_number)
        return true;
    sweep->left--;
    bool stays = is_ahead_of_list(object, sweep->list_number, sweep->version);
    if (stays)
        object->list_number = sweep->list_number;
    else
        forget(cache, object);
    return stays;
}

/* Input meets each object as it will be after the sweep, however far that has come. */
static struct object *find_named_in(struct cache *cache, enum kind_id kind, const struct json *json)
{
    const struct json *metadata = json_get(json, "metadata");
    struct object *object = find(cache, kind, json_text(json_get(metadata, "namespace")),
                                 json_text(json_get(metadata, "name")));
    return object != NULL && settle(cache, object) ? object : NULL;
}

static void mark_held(struct shelf *shelf, struct object *object)
{
    shelf->held += object->list_number != shelf->list_number;
    object->list_number = shelf->list_number;
}

/* old is NULL, or has the same UID. */
static void replace(struct cache *cache, struct object *old, struct object *new,
                    const struct json *json, bool was_read)
{
    new->first_version = old == NULL ? new->resource_version : old->first_version;
    keep_document(cache, new, json, was_read);
    map_put_record(&cache->shelves[new->kind].objects, new);
    cache->handler(cache->context, old, new);
    if (old != NULL)
        discard(cache, old);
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
    bool was_held = old != NULL && old->list_number == shelf->list_number;
    new->list_number = shelf->list_number - !was_held;
    if (listed)
        mark_held(shelf, new);
    replace(cache, old, new, json, was_read);
}

static void renumber(struct shelf *shelf)
{
    shelf->list_number += 2;
    shelf->held = 0;
}

void cache_list_begin(struct cache *cache, enum kind_id kind)
{
    renumber(&cache->shelves[kind]);
}

void cache_list_item(struct cache *cache, enum kind_id kind, const struct json *json)
{
    struct shelf *shelf = &cache->shelves[kind];
    struct object *old = find_named_in(cache, kind, json);
    uint64_t version = object_version_of(json);
    /* A restored cluster hands out its versions a second time, perhaps to another object. */
    bool known = old != NULL && old->resource_version == version &&
                 text_equal(old->uid, json_text(json_at(json, "metadata.uid")));
    if (known || (old != NULL && is_ahead_of_list(old, shelf->list_number, version)))
        mark_held(shelf, old);
    else
        store(cache, kind, old, json, false, true);
}

bool cache_list_end(struct cache *cache, enum kind_id kind, uint64_t resource_version)
{
    struct shelf *shelf = &cache->shelves[kind];
    /* It takes over whatever an earlier sweep has left. */
    shelf->sweep = (struct sweep){.list_number = shelf->list_number,
                                  .left = shelf->objects.count - shelf->held,
                                  .version = resource_version};
    renumber(shelf); /* What is stored from here on is no concern of the sweep. */
    shelf->position = resource_version;
    cache->unlisted -= !shelf->listed && kind_followed(cache->lookup.settings, kind) != NULL;
    shelf->listed = true;
    return shelf->sweep.left > 0;
}

/* Input may move objects behind the cursor, so it goes round until the count says that it is done.
 */
static void sweep_shelf(struct cache *cache, struct shelf *shelf)
{
    struct sweep *sweep = &shelf->sweep;
    for (size_t looks = 0; looks < SWEEP_LOOKS && sweep->left > 0; looks++) {
        struct object *object = map_next(&shelf->objects, &sweep->cursor);
        if (object == NULL) {
            sweep->cursor = 0;
        } else if (!settle(cache, object)) {
            sweep->cursor--; /* Another may have moved into its slot. */
            return;
        }
    }
}

bool cache_sweep(struct cache *cache)
{
    for (size_t kind = 0; kind < KIND_COUNT; kind++) {
        if (cache->shelves[kind].sweep.left > 0) {
            sweep_shelf(cache, &cache->shelves[kind]);
            return true;
        }
    }
    return false;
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

bool cache_decode_again(struct cache *cache, const struct object *object)
{
    struct arena arena = {0};
    struct error error;
    const char *text = object->document;
    struct json *json = text == NULL ? NULL : json_parse(&arena, text, strlen(text), &error);
    if (json != NULL) {
        json->truncated = object->truncated;
        struct object *new = object_decode(&cache->decoder, object->kind, json);
        new->list_number = object->list_number; /* This is no news from the server. */
        replace(cache, map_get(&cache->shelves[new->kind].objects, new->key), new, json, true);
    }
    arena_release(&arena);
    return json != NULL;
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
