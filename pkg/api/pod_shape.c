/* Decoding pod specs, which may come unchecked from a tenant, into shared shapes. */
#include "sluice/api/pod.h"

static const char *const spec_fields[] = {
    "resources",    "overhead",    "runtimeClassName",      "priorityClassName",
    "nodeSelector", "tolerations", "affinity.nodeAffinity", "resourceClaims"};

static void write_containers(struct buffer *key, const struct json *containers)
{
    if (!json_is(containers, JSON_ARRAY)) {
        buffer_add(key, containers == NULL ? "null" : "0");
        return;
    }
    buffer_add(key, "[");
    JSON_FOR_EACH (container, containers) {
        buffer_add(key, "{\"resources\":");
        json_write_sorted(key, json_get(container, "resources"));
        buffer_add(key, ",\"restartPolicy\":");
        json_write_sorted(key, json_get(container, "restartPolicy"));
        buffer_add(key, container->next == NULL ? "}" : "},");
    }
    buffer_add(key, "]");
}

/*
 * The fields that matter, as canonical JSON. A shape is decoded from this and nothing else, so it
 * is the same whichever of the specs that share it came first.
 */
static void write_key(struct buffer *key, const struct json *spec)
{
    buffer_clear(key);
    buffer_add(key, "{\"initContainers\":");
    write_containers(key, json_get(spec, "initContainers"));
    buffer_add(key, ",\"containers\":");
    write_containers(key, json_get(spec, "containers"));
    for (size_t i = 0; i < ARRAY_LENGTH(spec_fields); i++) {
        const struct json *value = json_at(spec, spec_fields[i]);
        if (value != NULL) {
            buffer_add(key, ",\"");
            buffer_add(key, spec_fields[i]);
            buffer_add(key, "\":");
            json_write_sorted(key, value);
        }
    }
    buffer_add(key, "}");
}

static bool decode_amounts(struct arena *arena, const struct json *json, struct resource_list *list,
                           struct error *error)
{
    if (!resource_list_decode(arena, json, list, error))
        return false;
    for (size_t i = 0; i < list->count; i++) {
        if (list->items[i].amount < 0)
            return error_set(error, "%s: must not be negative", list->items[i].name);
        if (strcmp(list->items[i].name, "pods") == 0)
            return error_set(error, "pods: is reserved for counting pods");
    }
    return true;
}

static bool decode_resources(struct arena *arena, const struct json *owner,
                             struct container *container, struct error *error)
{
    const struct json *resources = json_get(owner, "resources");
    if (resources != NULL && resources->type != JSON_OBJECT)
        return error_set(error, "resources: must be an object");
    if (!decode_amounts(arena, json_get(resources, "requests"), &container->requests, error))
        return error_prefix(error, "resources.requests: ");
    if (!decode_amounts(arena, json_get(resources, "limits"), &container->limits, error))
        return error_prefix(error, "resources.limits: ");
    return true;
}

static bool decode_containers(struct pod_shape *shape, const struct json *spec, const char *field,
                              enum container_role role, struct error *error)
{
    const struct json *list = json_get(spec, field);
    if (list != NULL && list->type != JSON_ARRAY)
        return error_set(error, "%s: must be a list", field);
    size_t index = 0;
    JSON_FOR_EACH (item, list) {
        struct container *container = &shape->containers[shape->container_count++];
        bool restarts = text_equal(json_text(json_get(item, "restartPolicy")), "Always");
        container->role = role == CONTAINER_INIT && restarts ? CONTAINER_SIDECAR : role;
        if (!decode_resources(&shape->arena, item, container, error))
            return error_prefix(error, "%s[%zu].", field, index);
        index++;
    }
    return true;
}

static const char *decode_name(struct arena *arena, const struct json *json)
{
    return text_is_empty(json_text(json)) ? NULL : arena_text(arena, json->text);
}

static bool decode_spec(struct pod_shape *shape, const struct json *spec, struct error *error)
{
    struct arena *arena = &shape->arena;
    shape->runtime_class = decode_name(arena, json_get(spec, "runtimeClassName"));
    shape->priority_class = decode_name(arena, json_get(spec, "priorityClassName"));
    shape->tolerations = tolerations_decode(arena, json_get(spec, "tolerations"));
    const struct json *selector = json_get(spec, "nodeSelector");
    shape->nodes.selector = labels_decode(arena, selector);
    if (selector != NULL &&
        (selector->type != JSON_OBJECT || shape->nodes.selector.count != json_count(selector)))
        return error_set(error, "nodeSelector: must map label keys to strings");
    if (!node_affinity_decode(arena, json_get(spec, "affinity.nodeAffinity"), &shape->nodes, error))
        return error_prefix(error, "affinity.nodeAffinity");

    size_t count =
        json_count(json_get(spec, "initContainers")) + json_count(json_get(spec, "containers"));
    if (count > POD_CONTAINERS_MAX)
        return error_set(error, "containers: there are more than %d", POD_CONTAINERS_MAX);
    shape->containers = ARENA_NEW(arena, struct container, count);
    if (!decode_containers(shape, spec, "initContainers", CONTAINER_INIT, error) ||
        !decode_containers(shape, spec, "containers", CONTAINER_MAIN, error) ||
        !decode_resources(arena, spec, &shape->whole_pod, error))
        return false;
    if (!decode_amounts(arena, json_get(spec, "overhead"), &shape->overhead, error))
        return error_prefix(error, "overhead: ");
    shape->problem_is_unsupported = json_count(json_get(spec, "resourceClaims")) > 0;
    return !shape->problem_is_unsupported ||
           error_set(error, "resourceClaims: dynamic resource allocation is not supported");
}

struct pod_shape *pod_shape_decode(struct pod_shapes *pool, const struct json *pod_spec)
{
    write_key(&pool->key, pod_spec);
    struct pod_shape *shape = map_get(&pool->by_key, buffer_text(&pool->key));
    if (shape == NULL) {
        shape = ALLOC(struct pod_shape);
        shape->pool = pool;
        shape->id = ++pool->made;
        shape->key = arena_text(&shape->arena, buffer_text(&pool->key));
        struct error error;
        struct arena scratch = {0};
        const struct json *spec = json_parse(&scratch, shape->key, pool->key.length, &error);
        if (spec == NULL || !decode_spec(shape, spec, &error))
            shape->problem = arena_text(&shape->arena, error.message);
        arena_release(&scratch);
        map_put(&pool->by_key, shape->key, shape);
    }
    return pod_shape_retain(shape);
}

struct pod_shape *pod_shape_retain(struct pod_shape *shape)
{
    shape->references++;
    return shape;
}

void pod_shape_release(struct pod_shape *shape)
{
    if (shape == NULL || --shape->references > 0)
        return;
    map_remove(&shape->pool->by_key, shape->key);
    arena_release(&shape->arena);
    free(shape);
}

void pod_shapes_release(struct pod_shapes *pool)
{
    assert(pool->by_key.count == 0);
    map_release(&pool->by_key);
    buffer_release(&pool->key);
}

static bool same_container(const struct container *a, const struct container *b)
{
    return a->role == b->role && resource_list_equal(&a->requests, &b->requests) &&
           resource_list_equal(&a->limits, &b->limits);
}

bool pod_shape_same_resources(const struct pod_shape *a, const struct pod_shape *b)
{
    if (a == b)
        return true;
    if (a->container_count != b->container_count || !text_equal(a->problem, b->problem))
        return false;
    for (size_t i = 0; i < a->container_count; i++) {
        if (!same_container(&a->containers[i], &b->containers[i]))
            return false;
    }
    return same_container(&a->whole_pod, &b->whole_pod) &&
           text_equal(a->runtime_class, b->runtime_class) &&
           resource_list_equal(&a->overhead, &b->overhead);
}

bool pod_shape_equal(const struct pod_shape *a, const struct pod_shape *b)
{
    if (a == b)
        return true;
    struct arena arena = {0};
    bool equal = pod_shape_same_resources(a, b) &&
                 labels_equal(&a->nodes.selector, &b->nodes.selector) &&
                 json_equal(node_affinity_encode(&arena, &a->nodes),
                            node_affinity_encode(&arena, &b->nodes)) &&
                 json_equal(tolerations_encode(&arena, &a->tolerations),
                            tolerations_encode(&arena, &b->tolerations));
    arena_release(&arena);
    return equal;
}
