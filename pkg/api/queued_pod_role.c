/* The role of a pod in its group: a hash of the fields that decide its quota and its nodes. */
#include "sluice/api/queued_pod.h"

#include <nettle/sha2.h>

static void put_containers(struct json *fields, const struct json *spec, const char *key)
{
    json_put(fields, key, NULL);
    JSON_FOR_EACH (container, json_get(spec, key)) {
        struct json *item = json_open_object(json_open_array(fields, key), NULL);
        json_put(item, "ports", json_get(container, "ports"));
        json_put(json_open_object(item, "resources"), "requests",
                 json_at(container, "resources.requests"));
    }
}

struct json *pod_role_fields(struct arena *arena, const struct json *spec)
{
    /* The hash depends on this order, and below it on the order in which the API server writes. */
    static const char *const keys[] = {
        "affinity",         "containers",  "initContainers",           "nodeSelector",
        "overhead",         "priority",    "resourceClaims",           "resources",
        "runtimeClassName", "tolerations", "topologySpreadConstraints"};
    struct json *fields = json_new(arena, JSON_OBJECT);
    for (size_t i = 0; i < ARRAY_LENGTH(keys); i++) {
        const struct json *value = json_get(spec, keys[i]);
        if (strcmp(keys[i], "containers") == 0 || strcmp(keys[i], "initContainers") == 0)
            put_containers(fields, spec, keys[i]);
        else if (strcmp(keys[i], "resources") != 0)
            json_put(fields, keys[i], value);
        else if (value != NULL)
            json_put(fields, keys[i], json_get(value, "requests"));
    }
    return fields;
}

const char *pod_role_hash(struct arena *arena, const struct json *spec)
{
    struct arena scratch = {0};
    struct buffer text = {0};
    buffer_add(&text, "{\"spec\":");
    json_write(&text, pod_role_fields(&scratch, spec));
    buffer_add(&text, "}");
    struct sha256_ctx hash;
    uint8_t digest[4];
    sha256_init(&hash);
    sha256_update(&hash, text.length, (const uint8_t *)text.data);
    sha256_digest(&hash, sizeof(digest), digest);
    buffer_release(&text);
    arena_release(&scratch);
    return arena_format(arena, "%02x%02x%02x%02x", digest[0], digest[1], digest[2], digest[3]);
}
