/* The objects of a virtual cluster, and the changes that its owner makes to them. */
#include "store.h"

#include <inttypes.h>
#include <stdio.h>

#define PATCHES_BEFORE_COMPACTING 12
#define LABEL_NAMESPACE_NAME "kubernetes.io/metadata.name"

struct virtual_cluster *virtual_cluster_new(const struct settings *settings, int64_t now)
{
    struct virtual_cluster *cluster = ALLOC(struct virtual_cluster);
    cluster->settings = settings;
    cluster->now = now;
    cluster->manager = manager_new(settings, NULL);
    for (enum kind_id kind = 0; kind < KIND_COUNT; kind++) {
        if (kind_followed(settings, kind) != NULL)
            manager_list_begin(cluster->manager, kind);
    }
    return cluster;
}

void virtual_cluster_open(struct virtual_cluster *cluster)
{
    for (enum kind_id kind = 0; kind < KIND_COUNT; kind++) {
        if (kind_followed(cluster->settings, kind) != NULL)
            manager_list_end(cluster->manager, kind, cluster->version);
    }
    manager_lead(cluster->manager);
}

static void stored_free(struct stored *stored)
{
    arena_release(&stored->arena);
    free(stored->key);
    free(stored);
}

void virtual_cluster_free(struct virtual_cluster *cluster)
{
    if (cluster == NULL)
        return;
    manager_free(cluster->manager);
    for (size_t kind = 0; kind < KIND_COUNT; kind++) {
        MAP_FOR_EACH (struct stored, stored, &cluster->objects[kind])
            stored_free(stored);
        map_release(&cluster->objects[kind]);
    }
    vector_release(&cluster->deferred);
    arena_release(&cluster->scratch);
    buffer_release(&cluster->text);
    free(cluster);
}

static const char *key_of(struct virtual_cluster *cluster, const char *namespace, const char *name)
{
    buffer_clear(&cluster->text);
    if (namespace != NULL) {
        buffer_add(&cluster->text, namespace);
        buffer_add(&cluster->text, "/");
    }
    buffer_add(&cluster->text, name == NULL ? "" : name);
    return buffer_text(&cluster->text);
}

static const char *metadata_text(const struct json *object, const char *field)
{
    return json_text(json_get(json_get(object, "metadata"), field));
}

struct stored *virtual_cluster_find(struct virtual_cluster *cluster, enum kind_id kind,
                                    const char *namespace, const char *name)
{
    return map_get(&cluster->objects[kind], key_of(cluster, namespace, name));
}

const struct object *virtual_cluster_decoded(const struct virtual_cluster *cluster,
                                             const struct stored *stored)
{
    return manager_find(cluster->manager, stored->kind, metadata_text(stored->json, "namespace"),
                        metadata_text(stored->json, "name"));
}

static void file_away(struct virtual_cluster *cluster, struct stored *stored)
{
    stored->key = text_copy(key_of(cluster, metadata_text(stored->json, "namespace"),
                                   metadata_text(stored->json, "name")));
    struct stored *replaced = map_remove(&cluster->objects[stored->kind], stored->key);
    if (replaced != NULL)
        stored_free(replaced);
    map_put(&cluster->objects[stored->kind], stored->key, stored);
}

static struct stored *copy_in(enum kind_id kind, const struct json *object)
{
    struct stored *stored = ALLOC(struct stored);
    stored->kind = kind;
    stored->json = json_copy(&stored->arena, object);
    return stored;
}

void virtual_cluster_import(struct virtual_cluster *cluster, enum kind_id kind,
                            const struct json *object)
{
    file_away(cluster, copy_in(kind, object));
    cluster->version = MAX_OF(cluster->version, object_version_of(object));
    manager_list_item(cluster->manager, kind, object);
}

static void stamp_version(struct virtual_cluster *cluster, struct stored *stored)
{
    char version[24];
    (void)snprintf(version, sizeof(version), "%" PRIu64, ++cluster->version);
    json_put_text(json_open_object(stored->json, "metadata"), "resourceVersion", version);
}

void stored_create(struct virtual_cluster *cluster, struct stored *stored)
{
    struct json *metadata = json_open_object(stored->json, "metadata");
    stamp_version(cluster, stored);
    char uid[32];
    (void)snprintf(uid, sizeof(uid), "virtual-%012" PRIu64, cluster->version);
    json_put_text(metadata, "uid", uid);
    json_put_text(metadata, "creationTimestamp", time_format(cluster->now).text);
    json_put_int(metadata, "generation", 1);
    file_away(cluster, stored);
}

static void raise_generation(struct json *object)
{
    struct json *metadata = json_open_object(object, "metadata");
    json_put_int(metadata, "generation", json_int(json_get(metadata, "generation"), 0) + 1);
}

static void replace(struct stored *stored, const struct json *object)
{
    struct arena old = stored->arena;
    stored->arena = (struct arena){0};
    stored->json = json_copy(&stored->arena, object);
    stored->patches = 0;
    arena_release(&old);
}

void stored_merge(struct virtual_cluster *cluster, struct stored *stored, const struct json *patch)
{
    json_merge(stored->json, patch);
    if (json_count(json_at(patch, "metadata.finalizers")) == 0 &&
        json_at(patch, "metadata.finalizers") != NULL)
        json_remove(json_open_object(stored->json, "metadata"), "finalizers");
    if (json_get(patch, "spec") != NULL)
        raise_generation(stored->json);
    stamp_version(cluster, stored);
    if (++stored->patches == PATCHES_BEFORE_COMPACTING)
        replace(stored, stored->json);
}

void virtual_cluster_patch(struct virtual_cluster *cluster, struct stored *stored,
                           const struct json *patch)
{
    stored_merge(cluster, stored, patch);
    manager_watch_event(cluster->manager, stored->kind, false, stored->json);
}

void virtual_cluster_assert(struct virtual_cluster *cluster, struct stored *stored,
                            const char *type, const char *reason)
{
    struct arena arena = {0};
    struct json *patch = json_new(&arena, JSON_OBJECT);
    struct json *conditions = json_open_array(json_open_object(patch, "status"), "conditions");
    JSON_FOR_EACH (condition, json_at(stored->json, "status.conditions")) {
        if (!text_equal(json_text(json_get(condition, "type")), type))
            json_put(conditions, NULL, condition);
    }
    struct json *condition = json_open_object(conditions, NULL);
    json_put_text(condition, "type", type);
    json_put_text(condition, "status", "True");
    json_put_text(condition, "reason", reason);
    json_put_text(condition, "lastTransitionTime", time_format(cluster->now).text);
    virtual_cluster_patch(cluster, stored, patch);
    arena_release(&arena);
}

void virtual_cluster_remove(struct virtual_cluster *cluster, struct stored *stored)
{
    map_remove(&cluster->objects[stored->kind], stored->key);
    stamp_version(cluster, stored);
    manager_watch_event(cluster->manager, stored->kind, true, stored->json);
    stored_free(stored);
}

static void inherit_amounts(struct json *limit, const char *to, const char *from)
{
    JSON_FOR_EACH (amount, json_get(limit, from)) {
        if (json_get(json_get(limit, to), amount->key) == NULL)
            json_put(json_open_object(limit, to), amount->key, amount);
    }
}

/* The defaults that Kubernetes sets in code, and that the core relies on. */
static void complete(struct stored *stored)
{
    if (stored->kind == KIND_NAMESPACE)
        json_put_text(json_open_object(json_open_object(stored->json, "metadata"), "labels"),
                      LABEL_NAMESPACE_NAME, metadata_text(stored->json, "name"));
    const struct json *limits =
        stored->kind == KIND_LIMIT_RANGE ? json_at(stored->json, "spec.limits") : NULL;
    for (struct json *limit = limits ? limits->first : NULL; limit != NULL; limit = limit->next) {
        if (text_equal(json_text(json_get(limit, "type")), "Container")) {
            inherit_amounts(limit, "default", "max");
            inherit_amounts(limit, "defaultRequest", "default");
            inherit_amounts(limit, "defaultRequest", "min");
        }
    }
}

static void update(struct virtual_cluster *cluster, struct stored *stored,
                   const struct json *object)
{
    static const char *const kept[] = {"uid", "generation", "creationTimestamp",
                                       "deletionTimestamp", "finalizers"};
    struct arena arena = {0};
    struct json *merged = json_copy(&arena, object);
    for (size_t i = 0; i < ARRAY_LENGTH(kept); i++)
        json_put(json_open_object(merged, "metadata"), kept[i],
                 json_get(json_get(stored->json, "metadata"), kept[i]));
    json_put(merged, "status", json_get(stored->json, "status"));
    if (!json_equal(json_get(merged, "spec"), json_get(stored->json, "spec")))
        raise_generation(merged);
    replace(stored, merged);
    stamp_version(cluster, stored);
    arena_release(&arena);
}

void ensure_namespace_of(struct virtual_cluster *cluster, const struct json *object)
{
    const char *name = metadata_text(object, "namespace");
    if (name == NULL || virtual_cluster_find(cluster, KIND_NAMESPACE, NULL, name) != NULL)
        return;
    struct arena arena = {0};
    struct json *namespace = json_new(&arena, JSON_OBJECT);
    json_put_text(json_open_object(namespace, "metadata"), "name", name);
    virtual_cluster_put(cluster, KIND_NAMESPACE, namespace);
    arena_release(&arena);
}

struct stored *virtual_cluster_put(struct virtual_cluster *cluster, enum kind_id kind,
                                   const struct json *object)
{
    ensure_namespace_of(cluster, object);
    struct stored *stored = virtual_cluster_find(cluster, kind, metadata_text(object, "namespace"),
                                                 metadata_text(object, "name"));
    if (stored != NULL) {
        update(cluster, stored, object);
    } else {
        stored = copy_in(kind, object);
        stored_create(cluster, stored);
    }
    complete(stored);
    manager_watch_event(cluster->manager, kind, false, stored->json);
    return stored;
}
