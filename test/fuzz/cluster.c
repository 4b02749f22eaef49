/*
 * The core on a list of objects, which may have a Configuration with descriptors: it starts what it
 * can, and restores it after an eviction, with its ledger right throughout.
 */
#include "sluice/simulate/cluster.h"

#include "kit/kinds.h"

FUZZ_TREES;

static void settle(struct virtual_cluster *cluster)
{
    struct error error;
    virtual_cluster_settle(cluster);
    virtual_cluster_publish(cluster);
    virtual_cluster_settle(cluster);
    if (!manager_audit(cluster->manager, &error))
        fuzz_fail(__FILE__, __LINE__, "the audit:", error.message);
    cluster->now += 60 * SECOND;
}

/* No server stores an object without these. */
static bool has_identity(const struct kind *kind, const struct json *object)
{
    const char *name = json_text(json_at(object, "metadata.name"));
    const char *namespace = json_text(json_at(object, "metadata.namespace"));
    return name != NULL && name_is_valid(name) &&
           (kind->namespaced ? namespace != NULL && name_is_valid(namespace) : namespace == NULL);
}

static void patch_all(struct arena *arena, struct virtual_cluster *cluster, enum kind_id kind,
                      const char *patch)
{
    struct vector keys = {0};
    MAP_FOR_EACH (const struct stored, stored, &cluster->objects[kind])
        vector_push(&keys, arena_text(arena, stored->key));
    VECTOR_FOR_EACH (const char, key, &keys) {
        struct stored *stored = map_get(&cluster->objects[kind], key);
        if (stored != NULL)
            virtual_cluster_patch(cluster, stored, fuzz_yaml(arena, patch));
    }
    vector_release(&keys);
    settle(cluster);
}

void fuzz_one(struct arena *arena, const char *input, size_t length)
{
    const struct json *objects = fuzz_tree(arena, input, length);
    struct config *config = NULL;
    struct error error;
    JSON_FOR_EACH (object, objects) {
        if (config == NULL && text_equal(json_text(json_get(object, "kind")), "Configuration")) {
            const char *text = fuzz_show(arena, object);
            config = config_parse("file", text, strlen(text), NULL, NULL, &error);
        }
    }
    const struct settings *settings = config != NULL ? &config->settings : fuzz_settings();
    struct virtual_cluster *cluster = virtual_cluster_new(settings, VIRTUAL_EPOCH);
    virtual_cluster_open(cluster);
    JSON_FOR_EACH (object, objects) {
        enum kind_id id = fuzz_kind_of(settings, object, 0);
        if (id == KIND_POD && settings->pods)
            id = KIND_QUEUED_POD;
        if (id == KIND_COUNT || !has_identity(kind_followed(settings, id), object))
            continue;
        struct json *reviewed = json_copy(arena, object);
        virtual_cluster_review(cluster, reviewed, NULL, NULL, NULL);
        virtual_cluster_put(cluster, id, reviewed);
    }
    settle(cluster);
    patch_all(arena, cluster, KIND_WORKLOAD, "spec: {active: false}");
    virtual_cluster_free(cluster);
    config_free(config);
}
